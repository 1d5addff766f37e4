import os
import subprocess
import tempfile
import warnings
import zipfile

import pytest

from codecourt.record import CourtError


@pytest.fixture
def git(monkeypatch):
    """Runs git in a folder, untouched by the user's own configuration."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    def run(folder, *arguments, input=None):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, input=input, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    return run


@pytest.fixture
def repo(tmp_path, git):
    git(tmp_path, "init", "-b", "main", "repo")
    return tmp_path / "repo"


@pytest.fixture
def commit(repo, git, write_tree):
    """Writes files into `repo`, commits everything, and returns the commit."""

    def make(files):
        write_tree(files, repo.name)
        git(repo, "add", "--all", "--force")
        git(repo, "commit", "--allow-empty", "-m", "change")
        return git(repo, "rev-parse", "HEAD")

    return make


@pytest.fixture
def write_zip(tmp_path):
    def write(files, name="delivery.zip", method=zipfile.ZIP_DEFLATED):
        with (
            zipfile.ZipFile(tmp_path / name, "w", method) as archive,
            warnings.catch_warnings(action="ignore"),
        ):
            for path, content in files.items() if isinstance(files, dict) else files:
                archive.writestr(path, content)
        return tmp_path / name

    return write


@pytest.fixture
def ssh(tmp_path, monkeypatch):
    """Replaces ssh with a script. By default it serves this machine's repositories."""

    def install(body='eval "$2"'):
        script = tmp_path / "ssh.sh"
        script.write_text(f"#!/bin/sh\n{body}\n")
        monkeypatch.setenv("GIT_SSH_COMMAND", f"sh {script}")
        monkeypatch.setenv("GIT_SSH_VARIANT", "simple")

    install()
    return install


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The temporary folder of the code under test."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def refusal():
    """The message with which a call is refused, checked to be one line."""

    def message(function, target, *arguments, **options):
        with pytest.raises(CourtError) as caught:
            function(str(target), *arguments, **options)
        assert str(caught.value).isprintable()
        return str(caught.value)

    return message
