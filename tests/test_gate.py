import json
import os
import random
import shutil
import subprocess

import pytest

import codecourt
from codecourt import CourtError
from codecourt.record import Skip
from codecourt.settings import SuppressRule
from tests.court.fakes import SinkWitness, rule, seat, token

IGNORE = "  # codecourt: ignore sql-injection -- "


@pytest.fixture(autouse=True)
def fakes(monkeypatch):
    seat(monkeypatch, SinkWitness(), SinkWitness(rule("xss", witness="other", cwe=79), "echo"))


@pytest.fixture
def against_baseline(write_tree, tmp_path):
    def compare(before, after, first=None, **options):
        for name in ("before", "after"):
            shutil.rmtree(tmp_path / name, ignore_errors=True)
        baseline = tmp_path / "case.json"
        baseline.write_text(codecourt.audit(write_tree(before, "before"), **first or {}).model_dump_json())
        return codecourt.audit(write_tree(after, "after"), baseline=baseline, **options)

    return compare


@pytest.fixture
def since_commit(write_tree):
    def compare(before, after, **options):
        root = write_tree(before, "repository")
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        git = ["git", "-C", root, "-c", "user.name=t", "-c", "user.email=t@example.com"]
        for command in ("init -q", "add -A", "commit -q -m base"):
            subprocess.run([*git, *command.split()], check=True, env=env)
        for path in before:
            (root / path).unlink()
        return codecourt.audit(write_tree(after, "repository"), since="HEAD", **options)

    return compare


@pytest.fixture(params=["against_baseline", "since_commit"])
def compare(request):
    return request.getfixturevalue(request.param)


def summary(case):
    """The lines that are new, and those that were fixed."""
    new = sorted(f.line for f in case.findings if f.change == "new")
    return new, sorted(f.line for f in case.comparison.fixed)


@pytest.mark.parametrize(
    ("before", "after", "new", "fixed", "exit_code"),
    [
        ("sink(x)", "\n\nsink(\n  x,\n)", [], [], 0),
        ("sink(x)", "sink(x)\nsink(y)", [2], [], 1),
        ("sink(x)\nsink(y)", "sink(y)", [], [1], 0),
        ("@input_reaches sanitised\nsink(x)", "@input_reaches\nsink(x)", [2], [], 1),
        ("@input_reaches\nsink(x)", "@input_reaches sanitised\nsink(x)", [], [2], 0),
        ("@untraced\nsink(x)", "@input_reaches\nsink(x)", [2], [], 1),
        ("@input_reaches\nsink(x)", "@untraced\nsink(x)", [], [], 0),
        ("@input_reaches\nsink(x)", "@input_reaches no_login\nsink(x)", [2], [], 1),
        ("@input_reaches no_login\nsink(x)", "@input_reaches\nsink(x)", [], [], 0),
        ("pass", "@untraced\nsink(x)", [2], [], 0),
        ("sink(x)", "sink(x)\nsink(x)", [2], [], 1),
        ("a = sink(x)", "b = sink(x)\na = sink(x)", [1], [], 1),
        ("sink(x)", "@input_reaches no_login\nsink(x)\n@input_reaches\nsink(x)", [2], [], 1),
        ("sink(x)", "@constant\nsink(x)\n@input_reaches\nsink(x)", [], [], 0),
        ("a = sink(x)\nb = sink(x)", "b = sink(x)", [], [1], 0),
        ("def old():\n sink(x)", "def new():\n sink(x)", [], [], 0),
        ("def a():\n sink(x)", "def b():\n sink(x)\ndef a():\n sink(x)", [2], [], 1),
    ],
)
def test_only_the_new_fails_the_gate(compare, before, after, new, fixed, exit_code):
    case = compare({"a.py": before}, {"a.py": after})
    assert (summary(case), case.exit_code) == ((new, fixed), exit_code)


def test_as_many_are_new_as_twins_were_added(against_baseline):
    rng = random.Random(5)

    def twin():
        kinds = rng.choice(["input_reaches", "input_reaches no_login", "untraced"])
        return f"@{kinds}\n{rng.choice('ab')} = sink(x)\n"

    for _ in range(25):
        before, added = ([twin() for _ in range(rng.randint(1, 4))] for _ in range(2))
        after = rng.sample(before + added, len(before + added))
        case = against_baseline({"a.py": "".join(before)}, {"a.py": "".join(after)})
        new, fixed = summary(case)
        assert (len(new), fixed) == (len(added), [])
        assert len(case.gate.failing) == sum("input_reaches" in text for text in added)


def test_a_moved_file_is_not_new_but_a_copy_is(compare):
    case = compare(
        {"a.py": "sink(x)", "b.py": "sink(y)"}, {"c/a.py": "sink(x)", "b.py": "sink(y)", "a2.py": "sink(y)"}
    )
    assert [f.path for f in case.findings if f.change == "new"] == ["a2.py"]
    assert (case.ruling, case.comparison.fixed) == ("guilty", ())


def test_a_file_moved_out_of_sight_is_not_fixed(compare):
    case = compare({"a.py": "sink(x)"}, {"old/a.py": "sink(x)", "b.py": "pass"}, exclude=["old"])
    assert summary(case) == ([], [])


@pytest.mark.parametrize("options", [{"include": ["b.py"]}, {"only": ["other"]}])
def test_what_was_not_looked_at_is_not_fixed(compare, options):
    assert summary(compare({"a.py": "sink(x)"}, {"a.py": "pass", "b.py": "pass"}, **options)) == ([], [])


def test_a_file_that_can_no_longer_be_read_is_not_fixed(compare):
    case = compare({"a.py": "sink(x)"}, {"a.py": b"sink(x)" + bytes(range(256)), "b.py": "pass"})
    assert case.comparison.fixed == ()


def test_one_file_says_nothing_of_the_others(against_baseline, tmp_path):
    tree = {"a.py": "sink(x)", "b.py": "sink(y)"}
    against_baseline(tree, tree)
    assert summary(codecourt.audit(tmp_path / "after/b.py", baseline=tmp_path / "case.json")) == ([], [])


class Fragile(SinkWitness):
    def testify(self, scene):
        if "trap.py" in scene.snapshot.files:
            raise RuntimeError
        return super().testify(scene)


def test_a_failed_witness_fixes_nothing(compare, monkeypatch):
    seat(monkeypatch, Fragile())
    case = compare({"a.py": "sink(x)"}, {"a.py": "sink(x)", "trap.py": "pass"})
    assert (summary(case), case.exit_code) == (([], []), 3)


def test_a_skipped_folder_fixes_nothing(compare, monkeypatch):
    seat(monkeypatch, SinkWitness(skipped=(Skip(path="api/", reason="unknown framework", gap=True),)))
    assert summary(compare({"api/a.py": "sink(x)", "b.py": "\nsink(y)"}, {"b.py": "pass"})) == ([], [2])


def test_an_incomplete_base_hides_nothing(compare, monkeypatch):
    seat(monkeypatch, Fragile())
    case = compare({"a.py": "sink(x)", "trap.py": "pass"}, {"a.py": "sink(x)"})
    assert case.exit_code == 1
    assert "was not examined in full" in case.notices[0]


def test_a_fixed_finding_brings_its_rule_and_not_its_credential(compare):
    case = compare({"a.py": f"echo('{token()}')"}, {"a.py": "pass"})
    assert (len(case.comparison.fixed), list(case.rules)) == (1, ["xss"])
    assert token() not in case.model_dump_json()


def test_a_revealed_baseline_leaks_nothing(against_baseline):
    before = {"a.py": "password = 'tr0ub4dor&3'\nsink('tr0ub4dor&3')", "b.py": f"sink('{token()}')"}
    case = against_baseline(before, {**before, "a.py": "pass"}, first={"reveal": True})
    assert summary(case) == ([], [2])
    assert "tr0ub4dor" not in case.model_dump_json()


def test_a_twin_cannot_shelter_under_anothers_suppressed_id(since_commit, write_tree):
    before, after = {"a.py": "a = sink(x)"}, {"a.py": "b = sink(x)\na = sink(x)"}
    (old,) = codecourt.audit(write_tree(before)).findings
    assert since_commit(before, after, suppress=[SuppressRule(id=old.id, reason="Accepted.")]).exit_code == 1


@pytest.mark.parametrize(
    ("before", "after", "reasons", "exit_code"),
    [
        (f"sink(x){IGNORE}old", f"\nsink(x){IGNORE}edited", ["old"], 0),
        ("pass", f"sink(x){IGNORE}new", [None], 1),
        ("sink(x)", f"sink(x){IGNORE}new", [None], 0),
        ("@untraced\nsink(x)", f"sink(x){IGNORE}new", [None], 1),
        (f"sink(x){IGNORE}old", f"sink(x){IGNORE}old\nsink(x){IGNORE}old", [None, "old"], 1),
    ],
)
def test_comments_come_from_the_base_commit(since_commit, before, after, reasons, exit_code):
    case = since_commit({"a.py": before}, {"a.py": after}, trust_target=True)
    assert [f.suppression and f.suppression.reason for f in case.findings] == reasons
    assert case.exit_code == exit_code
    assert ["does not count yet" in notice for notice in case.notices] == [True] * reasons.count(None)


def test_config_comes_from_the_base_commit(since_commit):
    before = {"a.py": "pass", "codecourt.toml": '[[suppress]]\npath = "b.py"\nreason = "Retired."'}
    after = {"a.py": "sink(x)", "b.py": "sink(x)", "codecourt.toml": 'fail_on = "never"'}
    case = since_commit(before, after, trust_target=True)
    assert [f.path for f in case.findings if f.id in case.gate.failing] == ["a.py"]
    assert "codecourt.toml does not count yet" in case.notices[0]


def test_since_leaves_fingerprints_as_they_are(since_commit, tmp_path):
    case = since_commit({"a.py": "sink(x)"}, {"a.py": "sink(x)\nsink(x)\nsink(y)"})
    assert [f.id for f in case.findings] == [f.id for f in codecourt.audit(tmp_path / "repository").findings]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_may_be_saved_as_windows_saves_it(write_tree, tmp_path, encoding):
    target = write_tree({"a.py": "sink(é)"})
    (tmp_path / "case.json").write_text(codecourt.audit(target).model_dump_json(), encoding=encoding)
    assert codecourt.audit(target, baseline=str(tmp_path / "case.json")).exit_code == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda case: None, "cannot read the baseline"),
        (lambda case: "", "not valid JSON"),
        (lambda case: "[" * 100_000, "not valid JSON"),
        (lambda case: "[]", "not a codecourt case"),
        (lambda case: {"version": "2.1.0", "runs": []}, "not a codecourt case"),
        (lambda case: {**case, "schema_version": 2}, "newer codecourt"),
        (lambda case: {**case, "findings": 3}, "'findings'"),
        (lambda case: {**case, "ruling": None}, "--evidence-only"),
        (lambda case: {**case, "rules": {}}, "lacks a rule"),
    ],
)
def test_a_bad_baseline_is_refused(write_tree, tmp_path, spoil, message):
    target = write_tree({"a.py": "sink(x)"})
    content = spoil(codecourt.audit(target).model_dump(mode="json"))
    if content is not None:
        (tmp_path / "case.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(CourtError, match=message):
        codecourt.audit(target, baseline=tmp_path / "case.json")
