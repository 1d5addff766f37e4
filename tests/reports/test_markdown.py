import re

import pytest

from codecourt.record import Outcome, Route, Skip
from codecourt.reports import render
from codecourt.reports.gfm import prose
from tests.reports.cases import case, case_that_says, finding


def test_a_full_case_has_every_section_in_order():
    assert re.findall(r"(?m)^## (.*)", render(case_that_says("words"), "markdown")) == [
        "Fix first",
        "High severity",
        "Remediation plan",
        "Unproven",
        "Fixed",
        "Attack surface",
        "Acquitted",
        "Suppressed",
        "What was not examined",
    ]


def test_a_clean_case_has_no_empty_sections():
    assert re.findall(r"(?m)^## (.*)", render(case(), "markdown")) == ["What was not examined"]


def test_a_finding_has_its_impact_fix_and_effort():
    report = render(case(finding()), "markdown")
    assert "### SQL injection at `app.py:7`" in report
    assert "- **Impact:** Why sql-injection matters.\n- **Fix:** Mend this sql-injection.\n" in report
    assert "- **Effort:** about 20 minutes" in report


def test_the_plan_adds_up_the_effort_of_what_stands():
    injections = [finding(line=n) for n in range(1, 7)]
    report = render(case(*injections, finding("xss", 0.5), finding(outcome=Outcome.ACQUITTED)), "markdown")
    assert "| 1 | SQL injection | 6 high | The usual fix for sql-injection. | 2 hours |" in report
    assert "the whole plan takes about 2.5 hours" in report


def test_a_route_is_listed_with_its_protection():
    route = Route(methods=("GET", "PUT"), url="/a/<id>", handler="edit", path="a.py", line=4, login=True)
    assert "| `GET,PUT /a/<id>` | `edit` at `a.py:4` | login |" in render(case(routes=(route,)), "markdown")


def test_a_gap_is_announced_before_the_findings():
    gap = Skip(path="api/", reason="Go is not modelled", gap=True)
    report = render(case(finding(), skipped=(gap,)), "markdown")
    assert report.index("incomplete") < report.index("Fix first")
    assert "- `api/`: Go is not modelled" in report


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("Plain words, (and more).", "Plain words, (and more)."),
        ("It calls find_book.", "It calls `find_book`."),
        ("It runs `a + b`, twice.", "It runs `a + b`, twice."),
        ("Seen (app.py:3, db.py:4)", "Seen (`app.py:3`, `db.py:4`)"),
    ],
)
def test_prose_stays_readable(text, markdown):
    assert prose(text) == markdown
