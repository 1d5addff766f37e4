"""The command line over the real pipeline."""

import json
import re
import subprocess
from pathlib import Path

import pytest

BOOKSHOP = Path(__file__).parents[2] / "examples/bookshop"
# What the README's table says in words, and the rule that each row is about.
ROWS = {
    "into an SQL query": "sql-injection",
    "shell command": "command-injection",
    "leave its folder": "path-traversal",
    "signs sessions": "hardcoded-key",
    "password can be tried": "no-rate-limit",
    "sort column": "sql-injection",
    "into a page": "xss",
}
FLAWED = "import os\nfrom flask import request\ndef view(): os.system(request.args['x'])\n"


def test_the_example_gets_the_verdicts_that_its_readme_promises(cli):
    rows = re.findall(r"^\| (?:.* )?`(.*?)` \| (.*) \| (\w+) \|$", (BOOKSHOP / "README.md").read_text(), re.M)
    promised = {
        (path, next(rule for words, rule in ROWS.items() if words in what), verdict)
        for path, what, verdict in rows
    }
    code, out, _ = cli("audit", BOOKSHOP, "--format", "json")
    found = {(each["path"], each["rule"], each["outcome"]) for each in json.loads(out)["findings"]}
    assert (code, len(promised)) == (1, len(ROWS))
    assert promised <= found
    assert {each for each in found if each[2] == "convicted"} <= promised


@pytest.mark.parametrize("format", ["text", "markdown", "sarif"])
def test_a_narrowed_audit_says_so(cli, write_tree, format):
    root = write_tree({"a.py": FLAWED, "b.py": "x = 1"})
    out = cli("audit", root, "--exclude", "a.py", "--skip", "secrets", "--format", format).out
    assert "narrowed by --skip secrets, --exclude a.py" in " ".join(out.split())
    assert "narrowed" not in cli("audit", root, "--format", format).out


@pytest.mark.parametrize("option", [("--jobs", "0"), ("--fail-on", "grave"), ("--only", "code,")])
def test_an_error_names_the_option(cli, option):
    assert cli("audit", "nowhere", *option).err.startswith(f"codecourt: {option[0]} must")


@pytest.mark.parametrize("target", ["", "services", "services/api/a.py"])
def test_sarif_paths_start_at_the_repositorys_root(cli, write_tree, target):
    root = write_tree({"services/api/a.py": FLAWED})
    subprocess.run(["git", "init", "-q", root], check=True)
    out = cli("audit", root / target, "--format", "sarif").out
    assert set(re.findall(r'"uri": "(.*?)"', out)) == {"services/api/a.py"}
