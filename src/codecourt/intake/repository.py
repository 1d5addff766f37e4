"""Commits and their trees, read from git's object store with no checkout."""

import hashlib
import io
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from codecourt.intake import git, limits, names
from codecourt.intake.reading import read_entry
from codecourt.intake.snapshot import File
from codecourt.intake.tree import Entry, Kind, nest
from codecourt.intake.walk import walk
from codecourt.record import CourtError, Skip

_KINDS = {b"120000": Kind.LINK, b"160000": Kind.SUBMODULE}
_BARE_FOLDERS = frozenset(
    {"objects", "refs", "reftable", "hooks", "info", "branches", "logs", "worktrees", "lfs", "modules"}
)
_INCOMPLETE = (
    "the repository lacks some of this commit's files (a partial or damaged clone); use a full clone"
)
_DEEPEN = "run `git fetch --unshallow`, or set `fetch-depth: 0` for actions/checkout"


def check_ref(ref: str) -> None:
    """Refuses what git would take for an option, a refspec, a range or a search."""
    if not re.fullmatch(r"[^-+^:*?\[\\\s][^:*?\[\\\s]*", ref) or ".." in ref or not ref.isprintable():
        raise CourtError(f"{ref!r} is not a branch, tag or commit")


def is_bare(folder: Path) -> bool:
    """A folder that also holds anything else is a delivery, and git's files in it must not hide that."""
    if not ((folder / "HEAD").is_file() and (folder / "objects").is_dir() and (folder / "refs").is_dir()):
        return False
    return all(
        child.name in _BARE_FOLDERS if child.is_dir() else not names.is_source(child.name)
        for child in folder.iterdir()
    )


@dataclass(frozen=True)
class Repository:
    git_dir: Path
    inside: str = ""  # the target's path from the repository's root
    file_name: str | None = None  # if that path is one file, the name that it goes by
    seconds: float = limits.GIT_SECONDS

    @classmethod
    def around(cls, path: Path, name: str) -> "Repository | None":
        """The repository that holds a resolved path. Git is not asked: its config can misstate that."""
        if is_bare(path):
            return cls(path)
        root = next((folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None)
        if root is None:
            return None
        return cls(root / ".git", "/".join(path.relative_to(root).parts), name if path.is_file() else None)

    def find(self, ref: str) -> str | None:
        # A clone made for a pipeline knows most branches only as the remote's.
        for name in (ref, f"refs/remotes/origin/{ref}"):
            if commit := self._ask("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}"):
                return commit
        return None

    def commit(self, ref: str) -> str:
        if commit := self.find(ref):
            return commit
        if self._is_shallow():
            raise CourtError(f"{ref} is not in this shallow clone; fetch it: {_DEEPEN}")
        if self._ask("rev-parse", "--git-dir") is None:
            raise CourtError("git cannot read the target's repository")
        if ref == "HEAD":
            raise CourtError("the repository has no commit on its default branch; name another with --ref")
        raise CourtError(f"the repository has no branch, tag or commit named {ref}")

    def merge_base(self, since: str, commit: str) -> str:
        if base := self._ask("merge-base", self.commit(since), commit):
            return base
        if self._is_shallow():
            raise CourtError(f"this shallow clone lacks the commit that the change began from; {_DEEPEN}")
        raise CourtError(f"{since} shares no history with the audited commit")

    @contextmanager
    def entries(self, commit: str) -> Iterator[list[Entry]]:
        """The target's entries at a commit: none, if its path did not exist then."""
        with git.start(self.git_dir, ["cat-file", "--batch"], self.seconds) as blobs:
            yield nest(self._listing(commit, blobs))

    def holds(self, commit: str, files: Mapping[str, File], skipped: tuple[Skip, ...]) -> bool:
        """Whether reading the commit would give exactly these files."""
        unread = {skip.path for skip in skipped}
        matched = 0
        with self.entries(commit) as top:
            for path, entry in (found for found in walk(top) if not isinstance(found, Skip)):
                if path in files:
                    text = files[path].text
                    # The ids differ for a file stored with CRLF or a BOM, so then the texts are compared.
                    if entry.checksum != _blob_id(text) and read_entry(path, entry) != text:
                        return False
                    matched += 1
                elif (path not in unread or names.is_text(path)) and isinstance(read_entry(path, entry), str):
                    return False
        return matched == len(files)

    def _listing(self, commit: str, blobs: "subprocess.Popen[bytes]") -> Iterator[tuple[list[str], Entry]]:
        depth = len(self.inside.split("/")) if self.inside else 0
        # -t lists folders too, so that a bomb made only of folders meets the limit.
        arguments = ["ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit]
        with git.start(self.git_dir, arguments + ["--", self.inside] * bool(depth), self.seconds) as process:
            assert process.stdout
            rows = _rows(process.stdout)
            if process.wait():
                raise CourtError(_INCOMPLETE)
        for row in rows:
            details, _, path = row.partition(b"\t")
            mode, type, id, size = details.split()
            if type == b"tree":
                continue
            if type == b"blob" and not size.isdigit():
                raise CourtError(_INCOMPLETE)
            parts = names.clean(path).split("/")[depth:]
            if self.file_name is not None:
                parts = [] if parts else [self.file_name]
            if parts:
                kind, length = _KINDS.get(mode, Kind.FILE), int(size) if size.isdigit() else 0
                kind = Kind.FILE if length > limits.FILE_BYTES else kind  # no real link is that long
                yield (
                    parts[:-1],
                    Entry(parts[-1], kind, length, partial(_blob, blobs, id), checksum=id.decode()),
                )

    def _is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository") == "true"

    def _ask(self, *arguments: str) -> str | None:
        with git.start(self.git_dir, arguments, self.seconds) as process:
            answer, _ = process.communicate()
        return None if process.returncode else os.fsdecode(answer).strip()


def _rows(stream: IO[bytes]) -> list[bytes]:
    output, count = bytearray(), 0
    while chunk := stream.read(1 << 16):
        output += chunk
        count += chunk.count(0)
        if count > limits.LISTED_ENTRIES or len(output) > limits.TEXT_BYTES:
            raise CourtError(f"the commit has more than {limits.LISTED_ENTRIES:,} entries")
    return bytes(output).split(b"\0")[:-1]


def _blob(process: "subprocess.Popen[bytes]", id: bytes) -> IO[bytes]:
    assert process.stdin and process.stdout
    try:
        process.stdin.write(id + b"\n")
        process.stdin.flush()
    except OSError:
        raise CourtError(_INCOMPLETE) from None
    match process.stdout.readline().split():
        case [_, b"blob", size]:
            data = process.stdout.read(int(size))
            if process.stdout.read(1) == b"\n":
                return io.BytesIO(data)
    raise CourtError(_INCOMPLETE)


def _blob_id(text: str) -> str:
    data = text.encode()
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
