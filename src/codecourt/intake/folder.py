"""The entries of a folder on disk. Links are never followed."""

import io
import os
import stat
from functools import partial
from typing import IO

from codecourt.intake import names
from codecourt.intake.tree import Entry, Kind

# A file can turn into a link or a FIFO between the listing and the reading.
_CAREFUL = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_JUNCTION = 0xA0000003  # Windows's link to a folder, which lstat reports as a folder


def entries(folder: str) -> list[Entry]:
    return [entry(os.path.join(folder, name), name) for name in sorted(os.listdir(folder))]


def entry(path: str, name: str) -> Entry:
    name = names.clean(os.fsencode(name))
    try:
        status = os.lstat(path)
    except OSError:  # opening it fails in the same way, and is reported
        return Entry(name, Kind.FILE, open=partial(_open, path))
    if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION:
        return Entry(name, Kind.LINK, open=lambda: io.BytesIO(os.fsencode(os.readlink(path))))
    if stat.S_ISDIR(status.st_mode):
        return Entry(name, Kind.FOLDER, children=partial(entries, path))
    if stat.S_ISREG(status.st_mode):
        return Entry(name, Kind.FILE, status.st_size, partial(_open, path))
    return Entry(name, Kind.SPECIAL)


def _open(path: str) -> IO[bytes]:
    return open(path, "rb", opener=lambda path, flags: os.open(path, flags | _CAREFUL))
