"""Looks through one file for every shape of secret."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import re2

from codecourt.intake.snapshot import File
from codecourt.vault.calls import CALLS, COMMANDS, INSERTS, OWN_FUNCTIONS
from codecourt.vault.formats import DRIVER_STRINGS, HASHES, PRIVATE_KEYS, URLS, by_position
from codecourt.vault.named import NAMED
from codecourt.vault.names import name_ending_at
from codecourt.vault.patterns import line_before, narrow, sweep_options
from codecourt.vault.providers import TOKENS
from codecourt.vault.sighting import Sighting, Use

# Where two shapes see the same text, the earlier one says what it is.
_SHAPES = (PRIVATE_KEYS, TOKENS, HASHES, URLS, DRIVER_STRINGS, CALLS, OWN_FUNCTIONS, COMMANDS, INSERTS, NAMED)
_ASSIGNMENT = re.compile(r"""(?<=\w)["'\]]{0,2} ?(?:=>|:?=|:) ?["'`]?$""")
_URL_START = re.compile(r"""(?:\b(?:jdbc:)?[\w+]{1,30}://[^\s"']*|(?<=["'`=])[\w.-]{1,60}:)$""")


@cache
def _sieve() -> Any:
    """Tells in one pass which shapes a file holds. Most hold none or one."""
    sieve = re2.Set.SearchSet(sweep_options())
    for shape in _SHAPES:
        sieve.Add(shape.sweep.pattern)
    sieve.Compile()
    return sieve


def search(file: File) -> tuple[Sighting, ...]:
    """The file's sightings, in order and not overlapping."""
    data = narrow(file.text)
    shapes = (_SHAPES[index] for index in sorted(_sieve().Match(data) or ()))
    found = [sighting for shape in shapes for sighting in shape.read(file, shape.sweep.spans(data))]
    found += by_position(file)
    return tuple(_with_name(file.text, sighting) for sighting in _merged(found))


def _merged(found: list[Sighting]) -> Iterable[Sighting]:
    merged: list[tuple[int, Sighting]] = []
    for rank, sighting in sorted(enumerate(found), key=lambda ranked: ranked[1].start):
        if merged and sighting.start < merged[-1][1].end:
            (rank, best), (_, other) = sorted([merged.pop(), (rank, sighting)], key=lambda ranked: ranked[0])
            sighting = replace(
                best,
                start=min(best.start, other.start),
                end=max(best.end, other.end),
                prefix=best.prefix if best.start <= other.start else 0,
                name=best.name or other.name,
                use=other.use if best.use in (Use.WRITTEN, Use.ASSIGNED) else best.use,
            )
        merged.append((rank, sighting))
    return (sighting for _, sighting in merged)


def _with_name(text: str, sighting: Sighting) -> Sighting:
    """Names a value that was found by its format after the setting that holds it."""
    if sighting.name:
        return sighting
    before = _URL_START.sub("", line_before(text, sighting.start))
    assignment = _ASSIGNMENT.search(before)
    return replace(sighting, name=name_ending_at(before, assignment.start())) if assignment else sighting
