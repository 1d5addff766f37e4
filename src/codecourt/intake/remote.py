"""Git URLs: telling them from paths, showing them without credentials, and fetching them."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from codecourt.intake import git, limits
from codecourt.intake.repository import Repository
from codecourt.record import CourtError

_PROTOCOLS = ("https", "http", "ssh", "git")
_SCHEME = re.compile(r"([A-Za-z][\w+.-]*)(://|::)")
# user@host:repo, host:team/repo or host:repo.git; but not C:/app, and not a mistyped app.py:12.
_SCP_LIKE = re.compile(r"[^/]+@[\w.-]+:.+|[\w.-]{2,}:(.*/.*|.+\.git)")

_AUDITED = "refs/codecourt/audited"
_EVERYTHING = ("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")

# Git's own words can quote a part of a password, so they are only matched.
_CAUSES = {
    "resolve host|resolve proxy": "the host was not found",
    "connection refused|failed to connect|t connect to|unable to connect|unreachable": "no connection",
    "timed out": "the connection timed out",
    "host key": "its SSH host key is not known; connect with ssh once",
    "certificate|ssl|tls": "the TLS connection or its certificate failed",
    "authentication|could not read (username|password)|denied|error: 40[13]": (
        "it does not exist, or needs credentials that git does not have"
    ),
    "cannot run ssh|ssh: (command )?not found": "ssh is not installed",
    "not found|not appear to be a git|not valid|does not exist": "there is no git repository at that address",
    "no space left": "the temporary folder's disk is full",
}
_REF_REFUSED = re.compile("find remote ref|not our ref|unadvertised|invalid refspec|not support shallow")


def is_url(target: str) -> bool:
    return not os.path.lexists(target) and bool(_SCHEME.match(target) or _SCP_LIKE.fullmatch(target))


def shown(url: str) -> str:
    """The URL without its user, password and query, any of which can be a token."""
    scheme = match[0] if (match := _SCHEME.match(url)) else ""
    login, _, address = url.removeprefix(scheme).rpartition("@")
    if re.search(r"/.*\?", login):  # the @ may be inside a query
        return f"{scheme}..."
    return scheme + re.split(r"[?#\s]", address)[0]


def project_name(url: str) -> str:
    return re.split("[/:]", shown(url).rstrip("/").removesuffix(".git").rstrip("/"))[-1]


@contextmanager
def fetch(url: str, ref: str | None, since: str | None, offline: bool) -> Iterator[tuple[Repository, str]]:
    """A temporary repository, and the commit that `ref` names in it. With `since` it has history."""
    _check(url)
    if offline:
        raise CourtError(f"cannot fetch {shown(url)} while offline; audit a local clone, or go online")
    with _temporary_folder() as folder:
        repository = Repository(folder)
        _run(url, folder, "init", "--bare", "--quiet", "--template=")

        def download(*refspecs: str, shallow: bool = False) -> bool:
            options = ["--quiet", "--no-tags", "--no-recurse-submodules", *["--depth=1"] * shallow]
            return _run(url, folder, "fetch", *options, "--", url, *refspecs)

        wanted = f"{ref or 'HEAD'}:{_AUDITED}"
        if since or not download(wanted, shallow=True):
            # History, a short commit id and `main~2` can only be resolved here.
            download(*_EVERYTHING)
            download(wanted)
        commit = repository.find(_AUDITED) or repository.commit(ref or "HEAD")
        (folder / "HEAD").write_text(f"{commit}\n")  # so that `--since HEAD~1` counts from it
        yield repository, commit


def _check(url: str) -> None:
    scheme = _SCHEME.match(url)
    if scheme and (scheme[2] == "::" or scheme[1] not in _PROTOCOLS):
        raise CourtError(f"{scheme[0]} is not supported; a git URL uses {', '.join(_PROTOCOLS)} or file")
    address = url[scheme.end() :] if scheme else url
    if address.startswith("-") or "@-" in address or " " in url or not url.isprintable():
        raise CourtError("the git URL is not valid: it has a space, a control character or a leading -")


def _run(url: str, folder: Path, *arguments: str) -> bool:
    """False if the server does not offer the ref in the way that it was asked for."""
    try:
        with git.start(
            folder,
            arguments,
            limits.DOWNLOAD_SECONDS,
            protocols=":".join(_PROTOCOLS),
            watch=lambda: _too_large(folder),
            stderr=subprocess.STDOUT,
        ) as process:
            assert process.stdout
            tail = b""
            while chunk := process.stdout.read(1 << 16):  # a server can send messages without end
                tail = tail[-4096:] + chunk
            failed = process.wait()
    except CourtError as error:
        raise CourtError(f"cannot fetch {shown(url)}: {error}") from None
    if not failed:
        return True
    complaint = re.sub(r"'\w+://\S*", "", tail.decode(errors="replace").lower())
    if _REF_REFUSED.search(complaint):
        return False
    cause = next((cause for sign, cause in _CAUSES.items() if re.search(sign, complaint)), None)
    raise CourtError(
        f"cannot fetch {shown(url)}: {cause or 'git failed; `git ls-remote` on it will say why'}"
    )


def _too_large(folder: Path) -> str | None:
    with suppress(FileNotFoundError):  # git renames files as it works
        if sum(path.stat().st_size for path in folder.rglob("*")) > limits.DOWNLOAD_BYTES:
            return f"the download is larger than {limits.DOWNLOAD_BYTES // limits.MB:,} MB"
    return None


@contextmanager
def _temporary_folder() -> Iterator[Path]:
    """Removed on SIGTERM and SIGHUP too, which by default end Python without unwinding."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
                if signal.getsignal(number) is signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.SIG_DFL)
                    signal.signal(number, lambda number, _: sys.exit(128 + number))
        yield Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="codecourt-"))).resolve()
