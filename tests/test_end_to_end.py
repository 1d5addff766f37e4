"""The verdict depends on the code alone: not on how it was delivered, nor on how the audit was run."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import codecourt
from codecourt.analysis import lowering
from tests.flows.handlers import express_app, flask_app

FILES = {
    **flask_app("""
        from store import find

        find(title=x, author=y, year=request.cookies["year"], shelf=request.form["shelf"])

        if re.search(r"[;|&]", x):
            abort(400)
        os.system("ls " + x)
        os.system("ls " + shlex.quote(y))
        return f"<p>{x} {y}</p>"
    """),
    **express_app("fs.readFileSync(path.join(x, y));\nres.redirect(y);"),
    "store.py": """
        import sqlite3
        def find(**wanted):
            sqlite3.connect("shop.db").execute("select * from books where " + " and ".join(wanted.values()))
    """,
}


@pytest.fixture
def app(write_tree):
    return write_tree(FILES)


def _findings(target, **options):
    findings = codecourt.audit(target, only=["code"], **options).model_dump(mode="json")["findings"]
    convicted = {each["rule"] for each in findings if each["outcome"] == "convicted"}
    assert convicted >= {"sql-injection", "command-injection", "xss", "path-traversal", "open-redirect"}
    return findings


def test_a_folder_a_zip_and_a_repository_agree(app, tmp_path):
    expected = _findings(app)
    assert _findings(shutil.make_archive(tmp_path / "flat", "zip", app)) == expected
    assert _findings(shutil.make_archive(tmp_path / "wrapped", "zip", tmp_path, app.name)) == expected
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run(git + command, cwd=app, env=environment, check=True, capture_output=True)
    assert _findings(app.as_uri()) == expected


def test_the_number_of_processes_does_not_matter(app, monkeypatch):
    monkeypatch.setattr(lowering, "_POOL_PAYS_FROM", 0)
    monkeypatch.setattr(lowering, "_BATCH", 1)
    assert _findings(app, jobs=2) == _findings(app, jobs=1)


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_the_hash_seed_does_not_matter(app, seed):
    done = subprocess.run(
        [sys.executable, "-m", "codecourt", "audit", app, "--only", "code", "--format", "json"],
        env=os.environ | {"PYTHONHASHSEED": seed},
        capture_output=True,
        check=False,
    )
    assert done.returncode == 1
    assert json.loads(done.stdout)["findings"] == _findings(app)
