"""The entries of a zip. They are read into memory; nothing is unpacked to disk."""

import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from codecourt.intake import limits, names
from codecourt.intake.tree import Entry, Kind, nest
from codecourt.intake.walk import LITTER
from codecourt.record import CourtError

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # bits of an entry's flags
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)

_CODE_FOLDERS = frozenset({"src", "app", "apps", "lib", "api", "pages", "cmd", "pkg", "internal", "public"})
_PROJECT_ROOT = re.compile(
    r"readme.*|licen[cs]e.*|\.git.*|package\.json|pyproject\.toml|setup\.py|requirements\.txt|manage\.py"
    r"|go\.mod|pom\.xml|composer\.json|dockerfile",
    re.IGNORECASE,
)


@contextmanager
def entries(path: Path, name: str) -> Iterator[list[Entry]]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check(archive.infolist(), path.stat().st_size, name)
            listing = (_entry(archive, info) for info in archive.infolist() if not _is_folder(info))
            yield _unwrapped(nest(listing), Path(name).stem)
    except _DAMAGE as error:
        raise CourtError(f"{name} is not a readable zip: {str(error) or 'it ends too soon'}") from None


def _check(infos: list[zipfile.ZipInfo], packed: int, name: str) -> None:
    if len(infos) > limits.LISTED_ENTRIES:
        raise CourtError(f"{name} has more than {limits.LISTED_ENTRIES:,} entries")
    if any(info.flag_bits & _ENCRYPTED for info in infos):
        raise CourtError(f"{name} is encrypted; unpack it with its password and audit the folder")
    # zipfile bounds its output only for these two methods, so the others could hide a bomb.
    if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in infos):
        raise CourtError(
            f"{name} is compressed by a method other than Deflate; unpack it and audit the folder"
        )
    unpacked = sum(info.file_size for info in infos)
    if unpacked > max(limits.RATIO_COUNTS_FROM, packed * limits.PACKING_RATIO):
        raise CourtError(f"{name} looks like a zip bomb: it unpacks to {unpacked // packed:,} times its size")
    if unpacked > limits.UNPACKED_BYTES:
        raise CourtError(f"{name} unpacks to more than {limits.UNPACKED_BYTES // limits.MB:,} MB")


def _is_folder(info: zipfile.ZipInfo) -> bool:
    return info.filename.endswith(("/", "\\")) or (
        stat.S_ISDIR(info.external_attr >> 16) and not info.file_size
    )


def _entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> tuple[list[str], Entry]:
    path = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # Finder and Info-ZIP write UTF-8 without setting the flag
            path = path.encode("cp437").decode()
    path = re.sub(r"^[A-Za-z]:/", "/", names.clean(path.encode()).replace("\\", "/"))
    *folders, name = re.sub(r"^(\./+)+|(?<=/)(\.?/)+", "", path).split("/")
    kind = Kind.LINK if stat.S_ISLNK(info.external_attr >> 16) else Kind.FILE
    checksum = f"{info.CRC}:{info.file_size}"
    return folders, Entry(name, kind, info.file_size, partial(_open, archive, info), checksum=checksum)


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if not 0 <= info.header_offset < archive.start_dir:
        raise zipfile.BadZipFile(f"bad position for {info.filename!r}")
    return archive.open(info)


def _unwrapped(top: list[Entry], stem: str) -> list[Entry]:
    """Drops a single top folder that only wraps the project, but keeps one that is a part of it."""
    real = [entry for entry in top if entry.name not in LITTER and entry.kind is not Kind.OUTSIDE]
    if len(real) != 1 or real[0].kind is not Kind.FOLDER:
        return top
    name, children = real[0].name, real[0].children()
    inside = {child.name for child in children}
    holds_code = (
        name in _CODE_FOLDERS or name.startswith(".") or (name.isidentifier() and "__init__.py" in inside)
    )
    if holds_code and name != stem and not any(map(_PROJECT_ROOT.fullmatch, inside)):
        return top
    return children + [entry for entry in top if entry.kind is Kind.OUTSIDE]
