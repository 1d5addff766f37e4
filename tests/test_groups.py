import json

import pytest

import codecourt
from codecourt.reports import render
from codecourt.settings import SuppressRule
from tests.court.fakes import SinkWitness, seat, token
from tests.test_gate import IGNORE, against_baseline, compare, since_commit  # noqa: F401

MEDIUM = "@unsafe_by_construction\n"


class GroupingWitness(SinkWitness):
    def charges(self, file):
        return (charge.model_copy(update={"group": "one fix"}) for charge in super().charges(file))


@pytest.fixture(autouse=True)
def fakes(monkeypatch):
    seat(monkeypatch, GroupingWitness())


def places(findings):
    return [[f"{at.path}:{at.line}" for at in (f.place, *f.others)] for f in findings]


def test_the_most_severe_conviction_leads_and_the_rest_are_its_places(write_tree):
    tree = {"a.py": MEDIUM + "sink(a)\n@untraced\nsink(b)\nsink(c)", "b.py": "sink(d)\nsink(e)"}
    case = codecourt.audit(write_tree(tree))
    assert places(case.findings) == [["b.py:1", "a.py:2", "b.py:2"], ["a.py:4"], ["a.py:5"]]
    assert case.findings[0].remedy.minutes == 40
    assert case.gate.failing == (case.findings[0].id,)


def test_every_report_lists_the_places_masked(write_tree):
    case = codecourt.audit(write_tree({"a.py": "sink(a)", "b.py": f"sink('{token()}')"}))
    assert "Also at b.py:1" in render(case, "text")
    assert "**Also at:** `b.py:1`" in render(case, "markdown")
    (result,) = json.loads(render(case, "sarif"))["runs"][0]["results"]
    assert result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "b.py"
    assert token()[4:] not in render(case, "json")


@pytest.mark.parametrize(
    ("excluded", "left"), [("a.py", ["b.py:1", "c.py:1"]), ("b.py", ["a.py:1", "c.py:1"])]
)
def test_a_filter_takes_out_only_its_own_places(write_tree, excluded, left):
    tree = write_tree(dict.fromkeys(("a.py", "b.py", "c.py"), "sink(x)"))
    assert places(codecourt.audit(tree, exclude=[excluded]).findings) == [left]


def test_a_comment_suppresses_one_place_and_an_id_the_whole_finding(write_tree):
    tree = write_tree({"a.py": f"sink(a){IGNORE}ours\nsink(b)\nsink(c)"})
    assert places(codecourt.audit(tree, trust_target=True).findings) == [["a.py:2", "a.py:3"], ["a.py:1"]]
    accepted = SuppressRule(id=codecourt.audit(tree).findings[0].id, reason="ours")
    (finding,) = codecourt.audit(tree, suppress=[accepted]).findings
    assert finding.suppression and len(finding.others) == 2


@pytest.mark.parametrize(
    ("after", "changes", "fixed", "exit_code"),
    [
        ({"a.py": "sink(a)\nsink(b)"}, ["still_open"], [], 0),
        ({"a.py": "sink(b)"}, ["still_open"], [], 0),
        ({"a.py": "sink(a)"}, ["still_open"], [], 0),
        ({"moved.py": "sink(a)\nsink(b)"}, ["still_open"], [], 0),
        ({"a.py": "sink(a)\nsink(b)\nsink(c)"}, ["new"], [], 1),
        ({"a.py": "sink(c)\nsink(a)\nsink(b)"}, ["new"], [], 1),
        ({"a.py": "sink(a)\nsink(c)"}, ["new"], [], 1),
        ({"a.py": f"sink(a)\nsink(b)\n{MEDIUM}sink(c)"}, ["new"], [], 0),
        ({"a.py": "pass"}, [], [["a.py:1", "a.py:2"]], 0),
    ],
)
def test_each_place_is_compared_on_its_own(compare, after, changes, fixed, exit_code):  # noqa: F811
    case = compare({"a.py": "sink(a)\nsink(b)"}, after)
    assert [finding.change for finding in case.findings] == changes
    assert (places(case.comparison.fixed), case.exit_code) == (fixed, exit_code)
    assert all(finding.remedy.minutes == 35 for finding in case.comparison.fixed)
