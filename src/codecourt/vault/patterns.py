"""The two kinds of pattern that the vault uses.

RE2 sweeps whole files, in linear time. Python's `re` then reads only what stands at a hit, with bounded
or possessive repeats, so that hostile text cannot make it backtrack far.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import re2

from codecourt.intake.snapshot import File
from codecourt.vault.sighting import Sighting, Span


def narrow(text: str) -> bytes:
    """One byte for each character, so that RE2's offsets are offsets into the text."""
    return text.encode("ascii", "replace")


def sweep_options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.longest_match = True
    options.never_capture = True
    options.log_errors = False
    options.max_mem = 32 << 20
    return options


class Sweep:
    """An RE2 pattern, compiled when it is first needed."""

    def __init__(self, pattern: str) -> None:
        self.pattern = narrow(pattern)

    @cached_property
    def _compiled(self) -> Any:
        return re2.compile(self.pattern, sweep_options())

    def spans(self, data: bytes) -> Iterator[Span]:
        return (match.span() for match in self._compiled.finditer(data))


@dataclass(frozen=True)
class Shape:
    """One way in which secrets are written: where to look, and how to read what is there."""

    sweep: Sweep
    read: Callable[[File, Iterator[Span]], Iterator[Sighting]]


_STRING = r'''(?:[bBrRuUfLN@]|[bB][rR]|[rR][bB])?(?:
    """(?P<a>(?:[^"]|"(?!""))*+)""" | \'\'\'(?P<b>(?:[^']|'(?!\'\'))*+)\'\'\'
  | "(?P<c>(?:[^"\\\n]|\\.)*+)" | '(?P<d>(?:[^'\\\n]|\\.|\'\')*+)' | `(?P<e>[^`\n]*+)`
  | \\"(?P<f>[^"\\\n]*+)\\" | \\'(?P<g>[^'\\\n]*+)\\'
)'''
_LITERAL = re.compile(_STRING, re.VERBOSE)
_CONTINUATION = re.compile(r"(?:\s{0,80}+\+|[ ]?\\?\n)\s{0,80}+" + _STRING + r"(?![ ]?[:=])", re.VERBOSE)

# Calls that only change a string's type.
WRAPPER = r"""(?:(?:new\ )?(?:\[\]byte|Buffer\.from|bytes(?:\.fromhex)?|str|String|Secret(?:Str|Bytes)?
    |(?:\w{1,20}\.)?\w{0,8}b64decode|TextEncoder\(\)\.encode|[\w.]{1,30}\.(?:GetBytes|Utf8\.parse))?\(\s{0,80}+)"""


def literal_at(text: str, offset: int, *, joined: bool = False) -> Span | None:
    """The inside of the string literal that starts here; if `joined`, through those that continue it."""
    match = _LITERAL.match(text, offset)
    if not match:
        return None
    start = match.start(match.lastindex or 0)
    while joined and (more := _CONTINUATION.match(text, match.end())):
        match = more
    return start, match.end(match.lastindex or 0)


def line_before(text: str, offset: int) -> str:
    """What precedes the offset on its line, as far back as is worth reading."""
    return text[max(0, offset - 200) : offset].rpartition("\n")[2]
