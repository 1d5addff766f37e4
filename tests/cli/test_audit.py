"""The door itself: options in, report and exit code out."""

import json
import os
import stat
from pathlib import Path

import pytest

from codecourt.record import CourtError
from tests.reports.cases import case, finding


def test_an_absent_option_is_left_to_the_config_file(cli, audit_gives):
    calls = audit_gives(case())
    cli("audit", "shop")
    assert {name for name, value in calls[0].items() if value is not None} == {"target"}


def test_every_option_reaches_the_pipeline(cli, audit_gives):
    calls = audit_gives(case())
    cli(
        *("audit", "shop", "--ref", "v1", "--only", "code, secrets", "--only", "deps", "--skip", "web"),
        *("--include", "a,b/**", "--include", "c", "--exclude", "d", "--fail-on", "low", "--evidence-only"),
        *("--baseline", "old.json", "--since", "main", "--config", "ci.toml", "--trust-target"),
        *("--offline", "--jobs", "3", "--reveal"),
    )
    assert calls[0] == {
        "target": "shop",
        "ref": "v1",
        "only": ["code", "secrets", "deps"],
        "skip": ["web"],
        "include": ["a,b/**", "c"],
        "exclude": ["d"],
        "fail_on": "low",
        "evidence_only": True,
        "baseline": Path("old.json"),
        "since": "main",
        "config": Path("ci.toml"),
        "trust_target": True,
        "offline": True,
        "jobs": 3,
        "reveal": True,
        "on_event": None,
    }


@pytest.mark.parametrize(
    ("result", "code"),
    [
        (case(), 0),
        (case(finding()), 1),
        (case(finding(), failure="no memory"), 1),
        (case(failure="no memory"), 3),
        (CourtError("no such folder"), 2),
        (ZeroDivisionError(), 2),
        (EOFError(), 2),
        (SystemExit(1), 2),
        (KeyboardInterrupt(), 130),
    ],
)
def test_exit_codes(cli, audit_gives, result, code):
    audit_gives(result)
    assert cli("audit", "shop").code == code


def test_a_refusal_is_one_inert_line(cli, audit_gives):
    audit_gives(CourtError("a\n\x1b[2Jb does not exist"))
    assert cli("audit", "shop") == (2, "", "codecourt: a\\n\\x1b[2Jb does not exist\n")


def test_a_crash_does_not_repeat_what_the_exception_quotes(cli, audit_gives):
    audit_gives(ValueError("a line of the audited code"))
    error = cli("audit", "shop").err
    assert "ValueError" in error
    assert "a line of the audited code" not in error


@pytest.mark.parametrize(
    "arguments", [["audit"], ["audit", ".", "--formt"], ["audit", ".", "--jobs", "x"], ["x"]]
)
def test_misuse_is_one_line_and_exit_2(cli, arguments):
    code, out, error = cli(*arguments)
    assert (code, out, error.count("\n")) == (2, "", 1)


def test_standard_output_holds_the_json_and_nothing_else(cli, audit_gives):
    audit_gives(case(finding()))
    _, out, error = cli("audit", "shop", "--format", "JSON", "--output", "-")
    assert json.loads(out)["ruling"] == "guilty"
    assert "Exit code 1" in error


@pytest.mark.parametrize(
    ("name", "options", "opening"),
    [
        ("a.json", [], '{\n  "schema_version"'),
        ("a.SARIF", [], '{\n  "$schema"'),
        ("a.sarif.json", [], '{\n  "$schema"'),
        ("a.md", [], "# Security audit"),
        ("a.txt", [], "== Guilty"),
        ("report", [], "== Guilty"),
        ("a.json", ["--format", "sarif"], '{\n  "$schema"'),
    ],
)
def test_the_suffix_implies_the_format(cli, audit_gives, tmp_path, name, options, opening):
    audit_gives(case(finding()))
    code, out, _ = cli("audit", "shop", "--output", tmp_path / name, *options)
    assert (tmp_path / name).read_text().startswith(opening)
    assert os.listdir(tmp_path) == [name]
    assert code == 1
    assert out.startswith("Guilty: risk 80 of 100.\n1 proven flaw (1 high).\n")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format", "html"], "cannot write 'html' reports"),
        (["--output", "a.pdf"], "cannot write 'pdf' reports"),
        (["--output", "a.xml"], "implies no format"),
        (["--output", "absent/a.json"], "cannot write to absent/a.json"),
        (["--output", "."], "it is a folder"),
        (["--output", "./notes.md"], "would overwrite"),
    ],
)
def test_a_report_that_cannot_be_written_is_refused_before_the_audit(
    cli, audit_gives, tmp_path, monkeypatch, options, cause
):
    monkeypatch.chdir(tmp_path)
    calls = audit_gives(case())
    code, _, error = cli("audit", "notes.md", *options)
    assert (code, calls, os.listdir()) == (2, [], [])
    assert cause in error


def test_an_earlier_report_outlives_a_failure_and_keeps_its_permissions(cli, audit_gives, tmp_path):
    report = tmp_path / "a.json"
    report.write_text("earlier")
    report.chmod(0o600)
    audit_gives(CourtError("no such folder"))
    cli("audit", "shop", "--output", report)
    assert report.read_text() == "earlier"
    audit_gives(case())
    cli("audit", "shop", "--output", report)
    assert json.loads(report.read_text())["risk"] == 0
    assert stat.S_IMODE(report.stat().st_mode) == 0o600


def test_a_link_in_place_of_the_report_is_not_followed(cli, audit_gives, tmp_path):
    precious = tmp_path / "precious"
    precious.write_text("mine")
    (tmp_path / "a.json").symlink_to(precious)
    audit_gives(case())
    assert cli("audit", "shop", "--output", tmp_path / "a.json").code == 0
    assert precious.read_text() == "mine"


def test_a_named_pipe_is_written_to_and_not_replaced(cli, audit_gives, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    audit_gives(case())
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        cli("audit", "shop", "--output", pipe)
        assert reader.read().startswith("== Not guilty")
