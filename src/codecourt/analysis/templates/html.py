"""Where in a page's markup a template writes, which decides whether HTML escaping is enough."""

from __future__ import annotations

import re
from bisect import bisect_right
from enum import StrEnum
from functools import cached_property

from codecourt.analysis.templates.syntax.building import Syntax

SHOWN = "_"  # stands for each character of an output; it is a name in a script

_SCRIPT = re.compile(
    r"""<(?:!--.*?(?:-->|\Z)|script\b((?:[^<>"']|"[^"<]*"|'[^'<]*')*+)>(.*?)(?:</script|\Z))""",
    re.DOTALL | re.IGNORECASE,
)
_OTHER_TYPE = re.compile(
    r"""\btype\s*=\s*["']?+(?!module|(?:text|application)/(?:javascript|babel|ecmascript))\w""", re.IGNORECASE
)
_SCRIPT_TEXT = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`]*+`?""", re.DOTALL
)
_OPEN_ATTRIBUTE = re.compile(
    r"""<([a-z][\w-]*+)(?:[^<>"'=]|=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'>]++(?=\s)))*?"""
    r"""(?<![\w:@.-])([\w:@.-]++)=(?:"([^"]*+)|'([^']*+)|[^\s"'>]*+)\Z""",
    re.IGNORECASE,
)
_ELEMENT = re.compile(r"<(?:/?[a-zA-Z][a-zA-Z0-9]*[\s/>]|!(?i:doctype))")
_LINKS = {
    ("a", "href"),
    ("form", "action"),
    ("button", "formaction"),
    ("iframe", "src"),
    ("script", "src"),
    ("object", "data"),
}
_LONGEST_TAG = 1500


class Place(StrEnum):
    """Each finishes the sentence "Input reaches ..."."""

    TEXT = "unescaped HTML"
    SCRIPT = "a script's code, where HTML escaping does not help"
    HANDLER = "an event handler, where the browser undoes HTML escaping"
    UNQUOTED = "an attribute without quotes, which a space ends"
    LINK = "the start of a link, where `javascript:` runs a script"


class Page:
    def __init__(self, text: str, syntax: Syntax) -> None:
        self.outputs: list[int] = []  # where each starts
        self._strings: dict[tuple[int, int], list[tuple[int, int]]] = {}  # of each script
        self.markup = syntax.tag.sub(self._blank, text)  # of the same length, without the template's tags

    @cached_property
    def has_elements(self) -> bool:
        return _ELEMENT.search(self.markup) is not None

    @cached_property
    def scripts(self) -> list[tuple[int, int]]:
        return [found.span(2) for found in scripts_in(self.markup)]

    def place(self, offset: int) -> Place:
        if script := _span_around(self.scripts, offset):
            quoted = _span_around(self._quoted(script), offset)
            return Place.TEXT if quoted and self.markup[quoted[0]] != "`" else Place.SCRIPT
        attribute = self._attribute(offset)
        if attribute is None:
            return Place.TEXT
        element, name, before = attribute[1].lower(), attribute[2].lower(), attribute[3]
        before = attribute[4] if before is None else before
        if before is None:
            return Place.UNQUOTED
        if name.startswith("on") or before.startswith("javascript:"):
            return Place.HANDLER
        return Place.LINK if not before and (element, name) in _LINKS else Place.TEXT

    def quote(self, offset: int) -> str:
        """The quotation mark that would end the attribute around this place."""
        attribute = self._attribute(offset)
        return (
            "" if attribute is None else '"' if attribute[3] is not None else "'" * (attribute[4] is not None)
        )

    def _attribute(self, offset: int) -> re.Match[str] | None:
        opening = self.markup.rfind("<", max(offset - _LONGEST_TAG, 0), offset)
        if opening < 0 or self.markup[offset - 1] == ">":
            return None
        return _OPEN_ATTRIBUTE.match(self.markup, opening, offset)

    def _quoted(self, script: tuple[int, int]) -> list[tuple[int, int]]:
        if script not in self._strings:
            self._strings[script] = [found.span() for found in _SCRIPT_TEXT.finditer(self.markup, *script)]
        return self._strings[script]

    def _blank(self, tag: re.Match[str]) -> str:
        if tag["shown"] is None:
            return " " * len(tag[0])
        self.outputs.append(tag.start())
        return SHOWN * len(tag[0])


def scripts_in(markup: str) -> list[re.Match[str]]:
    """The elements that hold JavaScript: their attributes, then their code."""
    return [found for found in _SCRIPT.finditer(markup) if found[2] and not _OTHER_TYPE.search(found[1])]


def _span_around(spans: list[tuple[int, int]], offset: int) -> tuple[int, int] | None:
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return spans[index - 1] if index and offset < spans[index - 1][1] else None
