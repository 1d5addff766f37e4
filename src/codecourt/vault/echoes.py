"""Finds known secrets where they are repeated without their tell-tale name."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from os.path import commonprefix

from codecourt.vault.patterns import Sweep, narrow
from codecourt.vault.sighting import Span

_HEAD = 16  # a longer value is known by its start, so a message that cuts it short is caught as well
_BATCH = 10_000  # values in one pattern, to stay within RE2's memory limit
_LONGEST = 1000


class Echoes:
    def __init__(self, values: Iterable[str]) -> None:
        pieces = {value[at : at + _LONGEST] for value in values for at in range(0, len(value), _LONGEST)}
        self._values = sorted(piece for piece in pieces if len(piece) >= 4)
        heads = sorted({_pattern(value) for value in self._values})
        self._sweeps = [Sweep("|".join(heads[at : at + _BATCH])) for at in range(0, len(heads), _BATCH)]

    def spans(self, text: str) -> Iterator[Span]:
        for sweep in self._sweeps:
            done = 0
            for start, end in sweep.spans(narrow(text)):
                if end > done:
                    done = max(end, start + self._longest_at(text, start)) if end - start == _HEAD else end
                    yield start, done

    def _longest_at(self, text: str, start: int) -> int:
        ahead = text[start : start + _LONGEST]
        at = bisect_left(self._values, ahead)
        neighbours = self._values[max(0, at - 1) : at + 1]
        return max(len(commonprefix([ahead, value])) for value in neighbours)  # noqa: RUF071


def _pattern(value: str) -> str:
    """A short word counts only as a whole word."""
    head = re.sub(r"[^A-Za-z0-9]", lambda char: f"\\x{narrow(char[0])[0]:02x}", value[:_HEAD])
    return (
        rf"\b{head}\b"
        if len(value) < 12 and value.isascii() and (value.isalpha() or value.isdigit())
        else head
    )
