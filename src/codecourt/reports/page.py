"""Lays out lines for a terminal. All text passes through `inert`, and nothing in it is read as markup.

Rich supplies the colours only: its layout engine takes seconds over a few thousand findings.
"""

import textwrap

from rich.style import Style

from codecourt.reports import Screen
from codecourt.reports.inert import inert, without_ci_commands


class Page:
    def __init__(self, screen: Screen) -> None:
        self.width = screen.width
        self._colour = screen.colour
        self._lines: list[str] = []

    def __len__(self) -> int:
        return len(self._lines)

    def blank(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def heading(self, title: str, style: str = "bold") -> None:
        self.blank()
        self.line(f"== {title} ".ljust(self.width, "="), style=style)
        self.blank()

    def line(self, text: str, style: str = "") -> None:
        """One line, never wrapped."""
        self._lines.append(self._paint(inert(text).rstrip(), style))

    def paragraph(self, text: str, label: str = "", style: str = "", label_style: str = "bold") -> None:
        """Wrapped text that hangs from a label. A label of spaces is an indent."""
        if not text:
            return
        text, label = inert(text), inert(label)
        room = max(self.width - len(label), 20)
        # A path is never broken, so that it can be clicked and copied.
        fits = len(text) <= room
        lines = [text] if fits else textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
        margin = self._paint(label, label_style) if label.strip() else label
        for line in lines:
            self._lines.append(margin + self._paint(line, style))
            margin = " " * len(label)

    def text(self) -> str:
        return without_ci_commands("\n".join(self._lines).rstrip("\n") + "\n")

    def _paint(self, text: str, style: str) -> str:
        return Style.parse(style).render(text) if self._colour and style else text
