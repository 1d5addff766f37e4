"""Where a command's results go: the standard streams, or a file."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from codecourt.record import CourtError
from codecourt.reports import PLAIN, Screen
from codecourt.reports.inert import inert, without_ci_commands

WIDEST_READABLE = 110


def screen() -> Screen:
    """What standard output can show. Rich knows the conventions: NO_COLOR, FORCE_COLOR, TERM=dumb."""
    from rich.console import Console

    console = Console()
    if not console.is_terminal:
        return PLAIN
    colour = bool(console.color_system) and not console.no_color and not console.legacy_windows
    return Screen(width=min(console.width, WIDEST_READABLE), colour=colour)


def show(text: str, encoding: str | None = None) -> None:
    """Writes to standard output. A character that its encoding lacks is spelt out as an escape."""
    with _writing("standard output"):
        try:
            sys.stdout.buffer.write(text.encode(encoding or sys.stdout.encoding, "backslashreplace"))
            sys.stdout.buffer.flush()
        except OSError as error:
            # Otherwise Python would fail again on what is left in the buffer as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):  # a reader such as `head` has seen enough
                raise


def warn(message: str) -> None:
    print(without_ci_commands(f"codecourt: {inert(message)}"), file=sys.stderr)


def destination(file: Path | None, *inputs: Path | None) -> Path | None:
    """The file that `--output` names, or None for standard output. Fails now, so that no work is wasted."""
    if file is None or file in (Path("-"), Path("/dev/stdout")):
        return None
    with _writing(str(file)):
        if file.is_dir():
            raise IsADirectoryError("it is a folder")
        if not _is_device(file):
            tempfile.TemporaryFile(dir=file.parent).close()
    if any(each and os.path.realpath(each) == os.path.realpath(file) for each in inputs):
        raise CourtError(f"--output would overwrite {file}, which the audit reads")
    return file


def save(text: str, file: Path) -> None:
    """Replaces the file whole or not at all. A link is replaced too: the audited code may have planted it."""
    content = text.encode()
    with _writing(str(file)):
        if _is_device(file):
            file.write_bytes(content)
            return
        with tempfile.TemporaryDirectory(prefix=".codecourt-", dir=file.parent) as folder:
            draft = Path(folder, file.name)
            draft.write_bytes(content)
            if file.is_file() and not file.is_symlink():
                shutil.copymode(file, draft)
            draft.replace(file)


def _is_device(file: Path) -> bool:
    """Such as /dev/null or a named pipe, which must be written to and never replaced."""
    return file.is_relative_to("/dev") or (file.is_fifo() and not file.is_symlink())


@contextmanager
def _writing(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CourtError(f"cannot write to {name}: {error.strerror or error}") from error
