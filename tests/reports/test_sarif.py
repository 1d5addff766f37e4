import gzip
import json
import random

import pytest

from codecourt.record import Change, Outcome, Skip, Suppression
from codecourt.reports import render, sarif
from codecourt.vault import Vault
from tests.reports.cases import case, exhibit, finding
from tests.vault.fakes import snapshot_of


def run_of(judged):
    log = json.loads(render(judged, "sarif"))
    assert log["version"] == "2.1.0"
    [run] = log["runs"]
    return run


def notifications(run):
    return [note["message"]["text"] for note in run["invocations"][0]["toolExecutionNotifications"]]


def test_only_convictions_that_stand_are_results():
    run = run_of(
        case(
            finding(),
            finding("xss", suppression=Suppression(reason="accepted", origin="ci.toml")),
            finding("ssrf", outcome=Outcome.UNPROVEN),
            finding("open-redirect", outcome=Outcome.ACQUITTED),
        )
    )
    assert [result["ruleId"] for result in run["results"]] == ["sql-injection"]


def test_with_no_trial_the_charges_are_results():
    assert len(run_of(case(finding(outcome=Outcome.CHARGED), ruling=None, risk=None))["results"]) == 1


def test_rules_and_results_hold_what_github_requires():
    run = run_of(case(finding("xss"), finding(), finding("untidy", 0.2)))
    rules = run["tool"]["driver"]["rules"]
    assert run["columnKind"] == "unicodeCodePoints"
    assert {rule["id"]: rule["properties"]["tags"] for rule in rules} == {
        "sql-injection": ["security", "external/cwe/cwe-89"],
        "xss": ["security", "external/cwe/cwe-79"],
        "untidy": ["security"],
    }
    assert all(rule[key]["text"] for rule in rules for key in ("shortDescription", "fullDescription", "help"))
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert result["partialFingerprints"] == {"primaryLocationLineHash": f"{result['ruleId']}-7"}
        region = result["locations"][0]["physicalLocation"]["region"]
        assert region == {"startLine": 7, "startColumn": 12, "endLine": 7, "endColumn": 29}


@pytest.mark.parametrize(
    ("scores", "severity"),
    [([0.2, 0.95], "9.5"), ([0.899], "8.9"), ([0.7], "7.0"), ([0.57], "5.7"), ([0], "0.1"), ([1], "10.0")],
)
def test_a_rule_takes_the_band_of_its_worst_finding(scores, severity):
    [rule] = run_of(case(*(finding(score=score) for score in scores)))["tool"]["driver"]["rules"]
    assert rule["properties"]["security-severity"] == severity


def test_a_path_becomes_a_relative_uri():
    [result] = run_of(case(finding(place=exhibit(path="c:d/caf\u00e9 #1?%[id].py"))))["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri == "c%3Ad/caf%C3%A9%20%231%3F%25%5Bid%5D.py"


@pytest.mark.parametrize(
    ("message", "escaped"),
    [("f'{0}' args[0]", "f'{{0}}' args[0]"), (r"\[a](1)", r"\\\[a\](1)")],
)
def test_a_message_holds_no_placeholder_or_link(message, escaped):
    [result] = run_of(case(finding(message=message)))["results"]
    assert result["message"]["text"].startswith(escaped + " ")


@pytest.mark.parametrize(("length", "kept"), [(1, 1), (3, 3), (1500, 999)])
def test_a_flow_keeps_its_input_and_its_sink_within_the_limit(length, kept):
    flow = [exhibit(line=n, note=f"step {n}") for n in range(1, length + 1)]
    [result] = run_of(case(finding(flow=flow)))["results"]
    steps = [
        step["location"]["message"]["text"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]
    ]
    assert (len(steps), steps[0], steps[-1]) == (kept, "step 1", f"step {length}")


def test_a_comparison_sets_the_baseline_state():
    run = run_of(case(finding(change=Change.NEW), finding("xss", change=Change.STILL_OPEN)))
    assert [result["baselineState"] for result in run["results"]] == ["new", "unchanged"]


def test_gaps_and_failures_are_notifications():
    skipped = (Skip(path="a.go", reason="Go", gap=True), Skip(path="a.png", reason="binary"))
    run = run_of(case(skipped=skipped, failure="no memory"))
    assert notifications(run) == ["The code check failed: no memory", "a.go was not examined: Go"]
    assert run["invocations"][0]["executionSuccessful"] is False


def test_too_many_results_lose_the_least_severe(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 2)
    run = run_of(case(*(finding(score=score) for score in (0.2, 0.95, 0.1, 0.5, 0.3))))
    assert [result["properties"]["severity"] for result in run["results"]] == ["critical", "medium"]
    assert "The 3 least severe results were left out" in notifications(run)[0]


def test_too_large_a_log_loses_the_least_severe(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_GZIPPED_BYTES", 20_000)
    noise = random.Random(1)
    judged = case(*(finding(score=n / 100, message=noise.randbytes(500).hex()) for n in range(100)))
    assert 10_000 < len(gzip.compress(render(judged, "sarif").encode())) <= 20_000
    run = run_of(judged)
    assert run["results"][0]["properties"]["security-severity"] == "9.9"
    assert f"The {100 - len(run['results'])} least severe" in notifications(run)[0]


@pytest.mark.parametrize(
    "before", ["a = 1; " * 100, 'password = "a-rather-long-one-7"; '], ids=["long", "masked"]
)
def test_columns_that_the_quote_has_moved_are_left_out(before):
    snapshot = snapshot_of({"app.py": before + "run(x)"})
    place = Vault(snapshot).mask(snapshot.files["app.py"].exhibit(len(before), len(before) + 6))
    [result] = run_of(case(finding(place=place)))["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 1, "endLine": 1}
