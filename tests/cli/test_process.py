"""The real command in its own process, on a real target."""

import json
import os
import pty
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import jsonschema
import pytest

DOCS = Path(__file__).parents[2] / "docs"
KEY = "marmaladequill"


@pytest.fixture
def audit(write_tree):
    source = f"from flask import Flask\napp = Flask(__name__)\napp.secret_key = '{KEY}'\n"
    return "audit", str(write_tree({"caf\u00e9.py": source})), "--only", "secrets", "--fail-on", "low"


def codecourt(*arguments, python=(), stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
    inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    command = [sys.executable, *python, "-m", "codecourt", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=stderr, env=inherited | variables, text=True)


def test_version_needs_none_of_the_court():
    done = codecourt("--version", python=("-X", "importtime"))
    assert done.stdout == f"codecourt {version('codecourt')}\n"
    assert "codecourt.intake" not in done.stderr


def test_json_matches_the_published_schema_and_needs_no_rich(audit):
    done = codecourt(*audit, "--format", "json", python=("-X", "importtime"))
    jsonschema.validate(json.loads(done.stdout), json.loads((DOCS / "case.schema.json").read_text()))
    assert done.returncode == 1
    assert not re.search(r"(?m)\| +rich$", done.stderr)


def test_a_pipe_in_ascii_gets_the_whole_report_without_colour_or_progress(audit):
    done = codecourt(*audit, PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (1, "")
    assert "caf\\xe9.py:3" in done.stdout
    assert "\x1b" not in done.stdout
    assert KEY not in done.stdout


def test_a_closed_pipe_is_quiet_and_keeps_the_verdict(audit):
    reader, writer = os.pipe()
    os.close(reader)
    done = codecourt(*audit, "--fail-on", "never", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_progress_and_colour_unless_told_otherwise(audit, no_color, coloured):
    screen, terminal = pty.openpty()
    codecourt(*audit, stdout=terminal, stderr=terminal, TERM="xterm", NO_COLOR=no_color)
    os.write(terminal, b"THE END")
    shown = b""
    while not shown.endswith(b"THE END"):
        shown += os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert b"Reaching the verdict" in shown
    assert bool(re.search(rb"\x1b\[[\d;]*3\dm", shown)) == coloured
