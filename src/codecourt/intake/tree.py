"""The one shape in which a folder, a zip and a commit offer their entries."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import IO

from codecourt.intake import limits
from codecourt.record import CourtError


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()  # its content is the path that it leads to
    SUBMODULE = auto()
    SPECIAL = auto()  # a FIFO, socket or device
    OUTSIDE = auto()  # its name leads out of the target


@dataclass(slots=True)
class Entry:
    """Nothing is listed or read until it is asked for."""

    name: str
    kind: Kind
    size: int = 0
    open: Callable[[], IO[bytes]] = io.BytesIO
    children: Callable[[], list["Entry"]] = list
    checksum: str = ""  # where the container states one


def check_depth(depth: int, path: str) -> None:
    if depth > limits.DEPTH:
        raise CourtError(f"folders are nested more than {limits.DEPTH} deep, under {path[:60]!r}")


def nest(listing: Iterable[tuple[Sequence[str], Entry]]) -> list[Entry]:
    """Turns a flat listing of (the folders above an entry, the entry) into the entries at its top."""
    contents: defaultdict[tuple[str, ...], list[Entry]] = defaultdict(list, {(): []})

    def folder(path: tuple[str, ...]) -> list[Entry]:
        if path not in contents:
            check_depth(len(path), "/".join(path))
            folder(path[:-1]).append(Entry(path[-1], Kind.FOLDER, children=partial(list, contents[path])))
            if len(contents) > limits.ENTRIES:
                raise CourtError(f"the target has more than {limits.ENTRIES:,} folders; audit a part of it")
        return contents[path]

    for folders, entry in listing:
        if set(folders) & {"", ".", ".."} or entry.name in ("", ".", ".."):
            contents[()].append(Entry("/".join((*folders, entry.name)), Kind.OUTSIDE))
        else:
            folder(tuple(folders)).append(entry)
    return contents[()]
