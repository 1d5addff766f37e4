"""Finds the line of a value in a TOML text, which `tomllib` does not keep."""

import tomllib
from bisect import bisect_left
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

Keys = tuple[str | int, ...]

_ENDINGS = ("", "]", "]}]", "]}", '"""', "'''", '"""}]', "'''}]")  # close what a cut can leave open


def line_of(text: str, keys: Keys) -> int:
    """The first line at which the text, if it were cut there, would already hold the value."""
    lines = text.split("\n")

    def holds(count: int) -> bool:
        cuts = (_parsed("\n".join(lines[:cut])) for cut in range(count, len(lines) + 1))
        try:
            reduce(getitem, keys, next(table for table in cuts if table is not None))
        except LookupError:
            return False
        return True

    return bisect_left(range(len(lines)), True, lo=1, key=holds)


def _parsed(start: str) -> Any:
    for ending in _ENDINGS:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(f"{start}\n{ending}")
    return None
