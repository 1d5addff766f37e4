"""Auditing from inside a target must not import its modules in place of Python's own."""

import subprocess
import sys
from pathlib import Path

import pytest

COMMANDS = {
    "script": [Path(sys.executable).with_name("codecourt")],
    "module": [sys.executable, "-m", "codecourt"],
}


@pytest.mark.parametrize("door", COMMANDS)
def test_no_process_imports_from_the_working_directory(write_tree, tmp_path, door):
    trace = tmp_path / "imported"
    impostor = f"open({str(trace)!r}, 'a').write(__name__ + ' ')\n"
    names = ("loky/__init__", "pickle", "msgspec", "signal", "random", "typer", "tree_sitter")
    enough_for_a_pool = {f"part{number}.py": "total = 1\n" * 20_000 for number in range(4)}
    root = write_tree({f"{name}.py": impostor for name in names} | enough_for_a_pool)

    done = subprocess.run([*COMMANDS[door], "audit", ".", "--jobs", "2"], cwd=root, capture_output=True)

    assert not trace.exists(), trace.read_text()
    assert done.returncode == 0, done.stderr
