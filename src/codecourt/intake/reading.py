"""Reads a target's entries into text files, and says why each of the others was not read."""

import codecs
import io
import posixpath
import re
from collections.abc import Iterator, Mapping

import webencodings

from codecourt.intake import limits, names, roles
from codecourt.intake.snapshot import File
from codecourt.intake.tree import Entry, Kind
from codecourt.intake.walk import walk
from codecourt.record import CourtError, Skip

_HEAD_BYTES = 8000  # as far as git looks for a NUL
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".7z", ".rar")
_SUBMODULE_PATH = re.compile(r'^[ \t]*path[ \t]*=[ \t]*"?([^"\n]*[^"\s/])', re.MULTILINE)


def read(top: list[Entry]) -> tuple[dict[str, File], tuple[Skip, ...]]:
    """The files and the skips, each in the order of their paths."""
    entries: dict[str, Entry] = {}
    skips: list[Skip] = []
    for found in walk(top):
        if isinstance(found, Skip):
            skips.append(found)
            continue
        path, entry = found
        earlier = entries.get(path)
        if earlier and not (entry.checksum and entry.checksum == earlier.checksum):
            reason = "several entries have this name; only the last was examined"
            skips.append(Skip(path=path, reason=reason, gap=names.is_source(path)))
        entries[path] = entry

    _check_size(sum(e.size for p, e in entries.items() if e.size <= limits.FILE_BYTES and names.is_text(p)))
    texts: dict[str, str] = {}
    size = 0
    for path, entry in sorted(entries.items()):
        result = read_entry(path, entry)
        if isinstance(result, Skip):
            skips.append(result)
        else:
            texts[path] = result
            size += entry.size
            _check_size(size)

    skips += _absent_submodules(texts, entries)
    files = {path: File(path, texts[path], role) for path, role in roles.assign(texts).items()}
    return files, tuple(sorted(dict.fromkeys(skips), key=lambda skip: skip.path))


def read_entry(path: str, entry: Entry) -> str | Skip:
    try:
        match entry.kind:
            case Kind.FILE:
                return _read_file(path, entry)
            case Kind.LINK:
                return _link(path, entry)
            case Kind.SUBMODULE:
                return _submodule(path)
            case Kind.OUTSIDE:
                return Skip(path=path, reason="its name leads outside the target", gap=names.is_source(path))
            case _:
                return Skip(path=path, reason="a FIFO, socket or device", gap=names.is_source(path))
    except OSError as error:
        return Skip(path=path, reason=f"unreadable: {error.strerror}", gap=names.is_text(path))


def _check_size(size: int) -> None:
    if size > limits.TEXT_BYTES:
        raise CourtError(
            f"the target has more than {limits.TEXT_BYTES // limits.MB:,} MB of text; audit a part of it"
        )


def _read_file(path: str, entry: Entry) -> str | Skip:
    is_archive = path.lower().endswith(_ARCHIVES)
    if entry.size > limits.FILE_BYTES:
        gap = names.is_source(path) or (is_archive and roles.in_own_source(path))
        return Skip(path=path, reason=f"larger than {limits.FILE_BYTES // limits.MB} MB", gap=gap)
    with entry.open() as stream:
        data = stream.read(_HEAD_BYTES)
        if data.startswith(_LFS_POINTER):
            return Skip(path=path, reason="a Git LFS pointer without its content", gap=names.is_source(path))
        if _is_binary(path, data) and not is_archive:
            return Skip(path=path, reason="binary")
        if len(data) == _HEAD_BYTES:
            data += stream.read(max(entry.size - _HEAD_BYTES, 0))
    if is_archive:
        gap = roles.in_own_source(path) and _may_hold_code(data)
        return Skip(path=path, reason="an archive inside the target, not unpacked", gap=gap)
    text: str = webencodings.decode(data, "utf-8")[0]
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _is_binary(path: str, head: bytes) -> bool:
    if head.startswith(b"%PDF-") and not names.is_text(path):
        return True
    if b"\0" not in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"#!")):
        return False
    # Two binary formats borrow a source suffix: macOS's `._name` companions, and MPEG video.
    if head.startswith(b"\0\5\x16\7") and names.base_name(path).startswith("._"):
        return True
    if head.startswith((b"G@\0", b"G@\x11")) and path.endswith(".ts"):
        return True
    return not names.is_text(path)


def _may_hold_code(archive: bytes) -> bool:
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as listing:
            return any(name.lower().endswith((*names.CODE, *_ARCHIVES)) for name in listing.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return True  # other formats cannot be listed without unpacking them


def _link(path: str, entry: Entry) -> Skip:
    with entry.open() as stream:
        written = names.clean(stream.read(_HEAD_BYTES))
    leads_to = posixpath.normpath(posixpath.join(posixpath.dirname(path), written))
    if leads_to.split("/")[0] not in ("", ".."):
        # What it leads to is examined under its own name, but as code only if that name says so.
        gap = path.endswith(names.CODE) and not names.is_source(leads_to)
        return Skip(path=path, reason="a link within the target, not followed", gap=gap)
    name = names.base_name(path)
    may_be_folder = "." not in name and not name.isupper()
    gap = roles.in_own_source(path) and (may_be_folder or names.is_source(path))
    return Skip(path=path, reason="a link that leads outside the target", gap=gap)


def _submodule(path: str) -> Skip:
    folder = f"{path}/"
    return Skip(path=folder, reason="a git submodule whose files are absent", gap=roles.in_own_source(folder))


def _absent_submodules(texts: Mapping[str, str], entries: Mapping[str, Entry]) -> Iterator[Skip]:
    """A zip or a fresh clone has an empty folder in a submodule's place, and only .gitmodules tells."""
    if declared := _SUBMODULE_PATH.findall(texts.get(".gitmodules", "")):
        filled = {path[: slash.start()] for path in entries for slash in re.finditer("/", path)}
        yield from (_submodule(path) for path in declared if path not in filled)
