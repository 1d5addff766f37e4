import inspect
import shutil
import subprocess
import sys

import pytest

import codecourt
from codecourt import CourtError, witnesses
from codecourt.record import FindingDecided, Route, Skip, StateChanged
from codecourt.settings import Settings, SuppressRule
from tests.court.fakes import SinkWitness, rule, seat, token

APP = {
    "api/views.py": "def a():\n    @input_reaches no_login\n    sink(x)\n    @untraced\n    sink(y)\n",
    "lib/db.py": "@input_reaches sanitised\nsink(x)\n@unsafe_by_construction\nsink(q)",
}
XSS = rule("xss", witness="other", cwe=79, impact=0.7)


class Broken(SinkWitness):
    def testify(self, scene):
        raise RuntimeError(f"choked on {token()}")


@pytest.fixture(autouse=True)
def witness(monkeypatch):
    fake = SinkWitness()
    seat(monkeypatch, fake, SinkWitness(XSS, "echo"))
    return fake


def ids(case):
    return [finding.id for finding in case.findings]


def test_a_case_from_start_to_finish(write_tree):
    events = []
    case = codecourt.audit(write_tree(APP), on_event=events.append)
    assert [(f.outcome, f.severity, f.path, f.line) for f in case.findings] == [
        ("convicted", "critical", "api/views.py", 3),
        ("convicted", "medium", "lib/db.py", 4),
        ("unproven", "medium", "api/views.py", 5),
        ("acquitted", "high", "lib/db.py", 2),
    ]
    assert (case.ruling, case.risk, case.exit_code) == ("guilty", 90, 1)
    assert (case.coverage.files, case.coverage.lines, list(case.rules)) == (2, 9, ["sql-injection"])
    assert [e.state if isinstance(e, StateChanged) else e.type for e in events] == [
        "initializing",
        "scanning",
        *["witness_called", "witness_heard"] * 2,
        "screening",
        "debate",
        *["finding_decided"] * 4,
        "finalizing",
        "complete",
    ]
    assert tuple(e.finding for e in events if isinstance(e, FindingDecided)) == case.findings
    assert codecourt.Case.model_validate_json(case.model_dump_json()) == case


def test_the_findings_are_the_same_wherever_and_however_the_code_comes(write_tree, tmp_path):
    expected = codecourt.audit(write_tree(APP)).findings
    windows = {path: text.replace("\n", "\r\n").encode("utf-16") for path, text in APP.items()}
    assert codecourt.audit(write_tree(windows, "elsewhere")).findings == expected
    archive = shutil.make_archive(str(tmp_path / "app"), "zip", tmp_path / "target")
    assert codecourt.audit(archive).findings == expected


def test_evidence_only_gives_charges_and_no_verdict(write_tree):
    case = codecourt.audit(write_tree(APP), evidence_only=True)
    assert [f.severity for f in case.findings] == ["high", "high", "medium", "medium"]
    assert {(f.outcome, f.arguments, f.ballots) for f in case.findings} == {("charged", (), ())}
    assert (case.ruling, case.risk, case.exit_code) == (None, None, 0)
    assert set(ids(case)) == set(ids(codecourt.audit(write_tree(APP))))


def test_a_broken_witness_leaves_the_case_incomplete_and_the_others_heard(monkeypatch, write_tree):
    seat(monkeypatch, Broken(XSS), SinkWitness())
    events = []
    case = codecourt.audit(write_tree({"a.py": "@unsafe_by_construction\nsink(x)"}), on_event=events.append)
    assert (case.state, case.ruling, case.exit_code, len(case.findings)) == ("partial", "inconclusive", 3, 1)
    assert "RuntimeError: choked on" in case.coverage.witnesses[0].failure
    assert all(token() not in record.model_dump_json() for record in (case, *events))


def test_paths_filter_the_report_and_not_the_analysis(monkeypatch, write_tree):
    routes = tuple(Route(methods=("GET",), url="/", handler="a", path=path, line=1) for path in APP)
    gaps = (Skip(path="api/", reason="unknown framework", gap=True), Skip(path="lib/db.py", reason="odd"))
    fake = SinkWitness(routes=routes, skipped=gaps)
    seat(monkeypatch, fake)
    whole = codecourt.audit(write_tree(APP))
    for options in ({"include": ["lib"]}, {"exclude": ["api/**"]}):
        case = codecourt.audit(write_tree(APP), **options)
        assert case.findings == tuple(f for f in whole.findings if f.path == "lib/db.py")
        assert (case.routes, case.coverage.skipped, case.exit_code) == (routes[1:], gaps[1:], 0)
        assert list(fake.scenes[-1].snapshot.files) == list(APP)
    assert codecourt.audit(write_tree(APP), include=["views.py"]).coverage.skipped == gaps[:1]


def test_a_credential_reaches_neither_the_output_nor_a_fingerprint(write_tree):
    def audit(secret, **options):
        text = f"sink(x, '{secret}')  # codecourt: ignore sql-injection -- {secret} is revoked"
        return codecourt.audit(write_tree({"a.py": text}), trust_target=True, **options)

    events = []
    case = audit(token(), on_event=events.append)
    assert all(token()[4:] not in record.model_dump_json() for record in (case, *events))
    revealed = audit(token(), reveal=True)
    assert token() in revealed.findings[0].place.quote
    assert ids(case) == ids(revealed) == ids(audit(token()[:4] + token()[:3:-1], only=["fake"]))


def test_keywords_overrule_the_config_file_which_overrules_the_targets_own(write_tree, tmp_path):
    target = write_tree({**APP, "codecourt.toml": 'fail_on = "never"\nexclude = ["lib"]'})
    config = tmp_path / "mine.toml"
    config.write_text('fail_on = "low"')

    def settled(**options):
        case = codecourt.audit(target, **options)
        return case.gate.fail_on, len(case.findings)

    assert settled() == ("high", 4)
    assert settled(trust_target=True) == (None, 2)
    assert settled(trust_target=True, config=config) == ("low", 2)
    assert settled(trust_target=True, config=config, fail_on="never", exclude=[]) == (None, 4)


def test_a_suppressed_finding_stays_visible(write_tree):
    case = codecourt.audit(write_tree(APP), suppress=[SuppressRule(path="api/", reason="Retired.")])
    suppressed = [(f.path, f.suppression.reason) for f in case.findings if f.suppression]
    assert suppressed == [("api/views.py", "Retired.")] * 2
    assert (case.ruling, case.exit_code) == ("mixed", 0)


def test_only_the_chosen_witnesses_are_called(write_tree, witness):
    for options in ({"only": ["other"]}, {"only": "other"}, {"skip": ["fake"]}):
        assert [w.name for w in codecourt.audit(write_tree(APP), **options).coverage.witnesses] == ["other"]
    assert witness.scenes == []
    codecourt.audit(write_tree(APP), jobs=3)
    assert witness.scenes[0].jobs == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": ["fkae"]}, "no witness named 'fkae'; the witnesses are fake, other"),
        ({"skip": ["fkae"]}, "no witness named 'fkae'"),
        ({"only": ["fake"], "skip": ["fake"]}, "no witness to run"),
        ({"baseline": "a.json", "since": "main"}, "not both"),
        ({"since": "main", "evidence_only": True}, "compare verdicts"),
        ({"include": ["absent/**"]}, "no file to report on"),
        ({"fail_on": "severe"}, "--fail-on must be one of"),
        ({"jobs": 0}, "--jobs must"),
        ({"config": "absent.toml"}, "cannot read the config file"),
    ],
)
def test_bad_options_abort_before_any_witness_is_called(write_tree, witness, options, message):
    events = []
    with pytest.raises(CourtError, match=message):
        codecourt.audit(write_tree(APP), on_event=events.append, **options)
    assert [event.state for event in events] == ["initializing", "aborted"]
    assert witness.scenes == []


def test_every_setting_but_the_config_files_rules_is_a_keyword():
    assert set(Settings.model_fields) - {"rules"} <= set(inspect.signature(codecourt.audit).parameters)


def test_the_real_witnesses_own_their_rules(monkeypatch):
    monkeypatch.undo()
    summoned = [witnesses.summon(name) for name in witnesses.WITNESS_NAMES]
    assert tuple(witness.name for witness in summoned) == witnesses.WITNESS_NAMES
    assert all(rule.witness == witness.name for witness in summoned for rule in witness.rules.values())
    assert len(witnesses.all_rules()) == sum(len(witness.rules) for witness in summoned)


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, codecourt, codecourt.witnesses; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
    assert not hasattr(codecourt, "absent")


def test_a_config_file_that_is_not_obeyed_is_pointed_out(write_tree):
    root = write_tree({**APP, "codecourt.toml": 'fail_on = "never"'})
    assert codecourt.audit(root).notices == ("The target's codecourt.toml counts only with --trust-target.",)
    assert codecourt.audit(root, trust_target=True).notices == ()
    assert codecourt.audit(root, config=root / "codecourt.toml").notices == ()
