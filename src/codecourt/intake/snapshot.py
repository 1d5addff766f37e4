"""The read-only copy of the target that every later stage works from."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from codecourt.record import Exhibit, Skip, Subject


class Role(StrEnum):
    """What a file's name and content suggest. Shipped code that imports the file overrules this."""

    SOURCE = "source"
    TEST = "test"
    EXAMPLE = "example"
    VENDORED = "vendored"  # only its folder's name says so
    GENERATED = "generated"
    MINIFIED = "minified"
    THIRD_PARTY = "third_party"  # recognisably someone else's library: never shipped code

    @property
    def set_aside(self) -> bool:
        return self not in (Role.SOURCE, Role.TEST, Role.EXAMPLE)


@dataclass(frozen=True)
class File:
    """A text file. Its path is relative, with `/`; its text has `\\n` line ends and no BOM."""

    path: str
    text: str
    role: Role = Role.SOURCE

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def lines(self, first: int, last: int) -> str:
        starts = self.line_starts
        return self.text[starts[first - 1] : starts[last] - 1 if last < len(starts) else None]

    def exhibit(self, start: int, end: int, note: str = "") -> Exhibit:
        """The span between two offsets into `text`."""
        line, end_line = self.line_at(start), self.line_at(end)
        return Exhibit(
            path=self.path,
            line=line,
            column=start - self.line_starts[line - 1] + 1,
            end_line=end_line,
            end_column=end - self.line_starts[end_line - 1] + 1,
            quote=self.lines(line, end_line),
            note=note,
        )


@dataclass(frozen=True)
class Snapshot:
    """Held in memory, so it cannot change during the trial and leaves nothing on disk."""

    subject: Subject
    files: Mapping[str, File]  # sorted by path
    skipped: tuple[Skip, ...] = ()
