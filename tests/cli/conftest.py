from typing import NamedTuple

import pytest

import codecourt
from codecourt.cli import run


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs a command in this process."""
    return lambda *arguments: Ran(run([str(argument) for argument in arguments]), *capsys.readouterr())


@pytest.fixture
def audit_gives(monkeypatch):
    """Puts a fixed case or error in place of the pipeline, and returns the calls that it gets."""

    def arrange(result):
        calls = []

        def audit(target, **options):
            calls.append({"target": target, **options})
            if isinstance(result, BaseException):
                raise result
            return result

        monkeypatch.setattr(codecourt, "audit", audit)
        return calls

    return arrange
