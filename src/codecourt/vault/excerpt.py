"""Rewrites the lines of an exhibit, keeping its columns on the span that they pointed at."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from codecourt.record import Exhibit
from codecourt.vault.sighting import Span

MASK = "********"
_CUT = "…"
_WIDEST = 400  # characters of a line that is still shown whole
_MARGIN = 100


def has_source_columns(exhibit: Exhibit) -> bool:
    """Whether a masked exhibit's columns, which count in its quote, are those of the file too."""
    return MASK not in exhibit.quote and _CUT not in exhibit.quote


def united(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start < end:
            result.append((start, end))
    return result


class MaskedLine:
    def __init__(self, line: str, hidden: Iterable[Span]) -> None:
        self._hidden = united(hidden)
        self._moved: list[int] = []  # where each mask starts in `text`
        pieces, done, length = [], 0, 0
        for start, end in self._hidden:
            pieces += [line[done:start], MASK]
            self._moved.append(length + start - done)
            done, length = end, self._moved[-1] + len(MASK)
        self.text = "".join([*pieces, line[done:]])

    def offset(self, original: int, *, closing: bool) -> int:
        """Where an offset lands. One inside a secret moves outwards, and so tells nothing of its length."""
        index = bisect_right(self._hidden, original, key=lambda span: span[0]) - 1
        if index < 0:
            return min(original, len(self.text))
        (start, end), moved = self._hidden[index], self._moved[index]
        if original >= end:
            return min(moved + len(MASK) + original - end, len(self.text))
        return moved + len(MASK) if closing and original > start else moved


def requoted(exhibit: Exhibit, lines: Sequence[MaskedLine]) -> dict[str, object]:
    """The exhibit's quote and columns, given its masked lines. Long lines are clipped around the span."""
    start = lines[0].offset(exhibit.column - 1, closing=False)
    end = lines[-1].offset(exhibit.end_column - 1, closing=True)
    texts = [line.text for line in lines]
    for index, text in enumerate(texts):
        if len(text) <= _WIDEST:
            continue
        first, last = index == 0, index == len(texts) - 1
        left = max(0, start - _MARGIN) if first else 0
        right = min(left + _WIDEST - 2, end + _MARGIN if last else len(text), len(text))
        texts[index] = _CUT * (left > 0) + text[left:right] + _CUT * (right < len(text))
        shift = left - 1 if left else 0
        start = start - shift if first else start
        end = min(end, right) - shift if last else end
    return {"quote": "\n".join(texts), "column": start + 1, "end_column": end + 1}
