"""Starts git so that the target can make it run nothing, ask nothing and wait for nothing."""

import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from codecourt.record import CourtError

# These outrank the repository's config. The first defence is the choice of commands: none of ours
# reads the index or a working tree, so none consults filters, attributes, hooks or a monitor.
_OVERRIDES = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.askPass=",
    "core.commitGraph=false",  # a cache that could misstate a commit's tree or parents
    "credential.interactive=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
# How the user reaches their servers. Other GIT_ variables, as a hook has them, name another repository.
_INHERITED = ("GIT_SSH", "GIT_SSL", "GIT_CONFIG_", "GIT_PROXY", "GIT_HTTP", "GIT_EXEC_PATH")
_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "LC_ALL": "C",
}


@contextmanager
def start(
    git_dir: Path,
    arguments: Sequence[str],
    seconds: float,
    *,
    protocols: str = "",
    watch: Callable[[], str | None] = lambda: None,
    stderr: int = subprocess.DEVNULL,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Git and its children end with the block, after `seconds`, or when `watch` gives a reason.

    With no `protocols`, every transport is off, whatever the repository's config allows.
    """
    # A relative entry in PATH could find a `git` in the target.
    search = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    program = shutil.which("git", path=search)
    if program is None or not os.path.isabs(program):
        raise CourtError("git is not installed; a git URL, --ref and --since need it")
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_INHERITED)}
    options = [part for override in _OVERRIDES for part in ("-c", override)]
    process = subprocess.Popen(
        [program, "--no-pager", f"--git-dir={git_dir}", *options, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        cwd=git_dir.anchor,
        env={**inherited, **_ENVIRONMENT, "PATH": search, "GIT_ALLOW_PROTOCOL": protocols},
        start_new_session=True,  # leaves ssh no terminal to prompt on
    )
    done = threading.Event()
    stopped: list[str] = []

    def guard() -> None:
        deadline = time.monotonic() + seconds
        while not done.wait(min(seconds, 0.5)):
            reason = f"git did not finish in {seconds:g} s" if time.monotonic() >= deadline else watch()
            if reason:
                stopped.append(reason)
                _kill(process)
                return

    try:
        threading.Thread(target=guard, daemon=True).start()
        yield process
    except CourtError:
        if not stopped:  # otherwise it is only the effect of stopping git
            raise
    finally:
        done.set()
        _kill(process)
        with suppress(BrokenPipeError), process:
            pass  # closes the pipes
        process.wait()
    if stopped:
        raise CourtError(stopped[0])


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            if hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGKILL)
            else:
                process.kill()
