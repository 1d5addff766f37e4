"""Works out what kind of target the user named, and makes its snapshot."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from codecourt.intake import folder, limits, names, reading, remote
from codecourt.intake.content_hash import content_hash
from codecourt.intake.repository import Repository, check_ref, is_bare
from codecourt.intake.snapshot import Snapshot
from codecourt.intake.tree import Entry
from codecourt.record import CourtError, Subject


def take(target: str, ref: str | None = None, *, offline: bool = False) -> Snapshot:
    """The snapshot of a folder, a file, a zip or a git URL."""
    with _readable(target):
        if ref is not None or remote.is_url(target) or is_bare(_locate(target)[0]):
            snapshot = _take_commit(target, ref, None, offline)
        else:
            snapshot = _take_path(*_locate(target))
    if not any(file.text for file in snapshot.files.values()):
        raise CourtError(_why_empty(snapshot))
    return snapshot


def take_base(target: str, ref: str | None, since: str, *, offline: bool = False) -> Snapshot:
    """The target as it was where the audited commit left `since`: at their merge base.

    What `since` has gained meanwhile is no part of the change. The snapshot has no files if the
    target's path did not exist yet.
    """
    with _readable(target):
        return _take_commit(target, ref, since, offline)


@contextmanager
def _readable(target: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CourtError(f"cannot read {_shown(target)}: {error.strerror}") from None


def _shown(target: str) -> str:
    """One line, with no credentials even if the target is a mistyped URL."""
    may_hold_login = re.search(r":/|^[^/@]+@", target) and not os.path.lexists(target)
    text = names.clean(os.fsencode(remote.shown(target) if may_hold_login else target))
    return text if text.isprintable() else repr(text)


def _locate(target: str) -> tuple[Path, str]:
    """The real path, and the name that the user knows it by. Only this link is ever followed."""
    if not target:
        raise CourtError("the target is an empty string; name a folder, a file, a zip or a git URL")
    given = target if os.path.lexists(target) else os.path.expanduser(target)
    try:
        mode = os.stat(given).st_mode
    except (FileNotFoundError, ValueError):
        raise CourtError(f"{_shown(target)} does not exist") from None
    if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
        raise CourtError(f"{_shown(target)} is not a folder or a regular file")
    return Path(given).resolve(), names.clean(os.fsencode(os.path.basename(os.path.abspath(given))))


def _is_zip(path: Path, name: str) -> bool:
    return name.lower().endswith(".zip") and path.is_file()


def _take_path(path: Path, name: str) -> Snapshot:
    if _is_zip(path, name):
        from codecourt.intake import archive

        with archive.entries(path, name) as top:
            return _snapshot(top, name, "zip")
    if path.is_dir():
        snapshot = _snapshot(folder.entries(str(path)), name, "folder")
    else:
        snapshot = _snapshot([folder.entry(str(path), name)], name, "file")
    # The files can be judged without git, and whatever state their repository is in.
    with suppress(CourtError):
        if repository := Repository.around(path, name):
            snapshot = _placed(snapshot, repository)
            repository = replace(repository, seconds=limits.COMMIT_CHECK_SECONDS)
            commit = repository.find("HEAD")
            if commit and repository.holds(commit, snapshot.files, snapshot.skipped):
                return replace(snapshot, subject=snapshot.subject.model_copy(update={"commit": commit}))
    return snapshot


def _take_commit(target: str, ref: str | None, since: str | None, offline: bool) -> Snapshot:
    for given in (ref, since):
        if given is not None:
            check_ref(given)
    with _repository(target, ref, since, offline) as (repository, commit, name):
        if since:
            commit = repository.merge_base(since, commit)
        with repository.entries(commit) as top:
            return _placed(_snapshot(top, name, "git", commit), repository)


def _placed(snapshot: Snapshot, repository: Repository) -> Snapshot:
    inside = names.clean(os.fsencode(repository.inside))
    folder = inside if repository.file_name is None else inside.rpartition("/")[0]
    return replace(snapshot, subject=snapshot.subject.model_copy(update={"folder": folder}))


@contextmanager
def _repository(
    target: str, ref: str | None, since: str | None, offline: bool
) -> Iterator[tuple[Repository, str, str]]:
    """The target's repository, the audited commit and the target's name."""
    if remote.is_url(target) and not target.startswith("file://"):
        with remote.fetch(target, ref, since, offline) as (fetched, commit):
            yield fetched, commit, names.clean(os.fsencode(remote.project_name(target)))
        return
    # A file:// URL is read in place: cloning it would start git inside the target.
    path, name = _locate(_file_url_path(target) if remote.is_url(target) else target)
    needs = "--since" if since else "--ref" if ref else "a file:// URL"
    if _is_zip(path, name):
        raise CourtError(f"{needs} needs a git repository, and {name} is a zip")
    repository = Repository.around(path, name)
    if repository is None:
        raise CourtError(f"{needs} needs a git repository, and {_shown(target)} is not in one")
    yield repository, repository.commit(ref or "HEAD"), name.removesuffix(".git") or path.parent.name


def _file_url_path(url: str) -> str:
    parts = urlsplit(url)
    if parts.netloc not in ("", "localhost"):
        raise CourtError("a file:// URL needs an absolute path, as in file:///srv/app")
    path = unquote(parts.path, errors="surrogateescape")
    return path.removeprefix("/") if os.name == "nt" else path


def _snapshot(
    top: list[Entry], name: str, kind: Literal["folder", "file", "zip", "git"], commit: str | None = None
) -> Snapshot:
    files, skipped = reading.read(top)
    subject = Subject(name=name, kind=kind, commit=commit, content_hash=content_hash(files.values()))
    return Snapshot(subject, files, skipped)


def _why_empty(snapshot: Snapshot) -> str:
    subject = snapshot.subject
    name = f"{subject.name} at commit {subject.commit[:12]}" if subject.commit else subject.name
    if not snapshot.skipped:
        return f"{name} is empty: there is nothing to audit"
    reasons = list(dict.fromkeys(skip.reason for skip in snapshot.skipped))
    return f"{name} has no text file to audit (skipped: {'; '.join(reasons[:3])})"
