import re

import pytest
from rich.cells import cell_len

from codecourt.record import Change, Comparison, Gate, Outcome, Route, Skip, Suppression
from codecourt.reports import Screen, render
from codecourt.reports.excerpt import excerpt
from tests.reports.cases import case, case_that_says, exhibit, finding


def section(report, title):
    return re.search(rf"(?ms)^== {title} =*\n(.*?)(?=^== |\Z)", report)[1]


def rows(place, width=80):
    return [row.text for row in excerpt(place, width)]


def test_a_conviction_shows_its_span_its_path_and_its_fix():
    source = exhibit("  q = request.args['q']", "request.args", path="views.py", line=3, note="input enters")
    report = render(case(finding(scope="search", flow=(source, exhibit(note="it runs")))), "text")
    assert section(report, "1 proven flaw").startswith("""
HIGH      SQL injection (sql-injection, CWE-89)
          app.py:7 (search)

  7 | rows = db.execute(query)
    |        ^^^^^^^^^^^^^^^^^
  What    A case of sql-injection.
  Path    1. views.py:3  input enters
             q = request.args['q']
          2. app.py:7  it runs
  Fix     Mend this sql-injection. (About 20 minutes.)
""")


def test_a_clean_case_says_what_was_judged_and_why_it_passes():
    report = " ".join(render(case(), "text").split())
    assert report.startswith("== Not guilty: risk 0 of 100")
    assert "shop (folder, content c0ffeec0ffee): 3 files, 1,200 lines. Checks: code." in report
    assert report.endswith("Exit code 0: no proven flaw of high severity or above (--fail-on high).")


def test_fix_first_names_three_problems_that_differ_in_rule_and_line():
    findings = [
        finding(score=0.95, line=1),
        finding(score=0.94, line=2),
        finding("xss", 0.93, line=1),
        finding("ssrf", 0.8, line=3),
        finding("open-redirect", 0.5, line=4),
        finding("untidy", 0.2, line=5),
    ]
    assert re.findall(
        r"(?m)^[A-Z]+ +(.*)\n +(.*)", section(render(case(*findings), "text"), "Fix first")
    ) == [
        ("SQL injection", "app.py:1 and 1 more"),
        ("Server-side request forgery", "app.py:3"),
        ("Open redirect", "app.py:4"),
    ]


def test_findings_on_one_line_share_an_excerpt():
    report = render(case(finding(), finding("xss")), "text")
    assert report.count("rows = db.execute(query)") == 1
    assert "A case of sql-injection." in report
    assert "A case of xss." in report


def test_the_last_screen_of_a_long_report_holds_the_verdict_and_the_gaps():
    gap = Skip(path="api/main.go", reason="Go is not modelled", gap=True)
    report = render(case(*(finding(line=n) for n in range(1, 2001)), skipped=(gap,)), "text")
    last_screen = "\n".join(report.splitlines()[-23:])
    for expected in ("Guilty: risk 80", "app.py:1 and 1,999 more", "api/main.go", "Exit code 1: 2,000"):
        assert expected in last_screen


def test_the_reasoning_and_acquittals_need_verbose():
    full = case_that_says("words")
    brief, verbose = render(full, "text"), " ".join(render(full, "text", verbose=True).split())
    for expected in ("Prosecution: words", "code votes 0.80", "a mean of 0.60; conceded", "Open redirect"):
        assert expected in verbose
        assert expected not in brief


def test_a_suppression_stays_visible_with_its_reason():
    accepted = finding(suppression=Suppression(reason="Only staff call this", origin="ci.toml"))
    report = render(case(accepted), "text")
    assert "Only staff call this (from ci.toml)" in section(report, "1 suppressed")
    assert "Suppressed findings are not counted." in " ".join(report.split())
    assert "Fix first" not in report


def test_long_secondary_lists_are_cut_short_and_say_so():
    doubts = [finding(line=n, outcome=Outcome.UNPROVEN, reason=f"Doubt {n // 2}.") for n in range(2, 37)]
    images = tuple(Skip(path=f"{n}.png", reason="binary") for n in range(40))
    report = render(case(*doubts, skipped=images), "text")
    assert "app.py:2, app.py:3\n          Doubt 1." in report
    assert "and 15 more, which -v lists" in report
    assert "binary: 0.png, 1.png and 38 more" in report
    assert "39.png" in render(case(skipped=images), "text", verbose=True)


def test_a_comparison_sorts_findings_into_new_still_open_and_fixed():
    old, new = finding(score=0.95, change=Change.STILL_OPEN), finding("xss", line=9, change=Change.NEW)
    report = render(case(old, new, comparison=Comparison(against="main", fixed=(finding("ssrf"),))), "text")
    assert "Compared with main: 1 new, 1 still open, 1 fixed." in report
    assert "Cross-site scripting" in section(report, "1 proven flaw, new")
    assert "SQL injection" in section(report, "1 proven flaw, still open")
    assert "request forgery" in section(report, "1 fixed")
    assert section(report, "Fix first").split()[:2] == ["HIGH", "Cross-site"]


def test_routes_are_counted():
    routes = [
        Route(methods=("GET",), url="/", handler="h", path="a.py", line=1, login=n < 1) for n in range(3)
    ]
    assert "3 web routes, 2 with no login check found." in render(case(routes=routes), "text")


@pytest.mark.parametrize(
    ("judged", "reason"),
    [
        (case(finding()), "1: 1 proven flaw of high severity or above (--fail-on high)."),
        (case(failure="no memory"), "(--fail-on high), but part of the code was not examined."),
        (case(finding(), gate=Gate(fail_on=None, failing=())), "0: no finding can fail the audit"),
        (case(finding(outcome=Outcome.CHARGED), ruling=None, risk=None), "0: charges that were not tried"),
        (case(comparison=Comparison(against="main", fixed=())), "0: no new proven flaw"),
    ],
)
def test_the_exit_code_is_explained(judged, reason):
    assert reason in " ".join(render(judged, "text").split())


@pytest.mark.parametrize("width", [60, 80, 110])
def test_the_report_is_ascii_and_fits_the_screen(width):
    report = render(case_that_says("a long run of words " * 20), "text", True, Screen(width))
    assert report.isascii()
    assert max(map(len, report.splitlines())) <= width


def test_colour_changes_nothing_but_colour():
    coloured = render(case_that_says("words"), "text", True, Screen(colour=True))
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == render(case_that_says("words"), "text", True)


def test_the_underline_follows_tabs_wide_characters_and_escapes():
    code, underline = rows(exhibit("\tf(\t'\u672c\u202e', query)", "query"))
    assert underline.index("^") == cell_len(code[: code.index("query")])
    assert underline.count("^") == len("query")


def test_a_long_line_is_cut_around_its_span():
    code, underline = rows(exhibit("a" * 100_000 + "eval(x)" + "b" * 100_000, "eval(x)"))
    assert len(code) <= 80
    assert code[underline.index("^") : len(underline)] == "eval(x)"
    assert code.startswith("7 | ...")
    assert code.endswith("...")


def test_a_span_of_many_lines_shows_its_first():
    span = "run(\n" + "        x,\n" * 8 + "    )"
    shown = rows(exhibit("    y = " + span, span, line=8))
    assert shown[:4] == [" 8 | y = run(", "   |     ^^^^", " 9 |     x,", "   |     ^^"]
    assert shown[-1] == "   | ... to line 17"


def test_a_path_within_the_flagged_line_is_not_spelt_out():
    report = render(case(finding(flow=(exhibit(note="input enters"), exhibit(note="it runs")))), "text")
    assert "Path" not in report


def test_new_unproven_findings_are_counted_and_listed_before_the_old():
    doubt = {"outcome": Outcome.UNPROVEN}
    old = [finding(line=n, reason=f"Doubt {n}.", change=Change.STILL_OPEN, **doubt) for n in range(1, 13)]
    new = finding(line=20, change=Change.NEW, **doubt)
    compared = case(*old, new, comparison=Comparison(against="main", fixed=()))
    report = render(compared, "text")
    assert "0 fixed. Also 1 new unproven finding" in " ".join(report.split())
    assert section(report, "13 unproven: a person should look").split()[3:5] == ["[new]", "app.py:20"]
    assert "| SQL injection (new) | `app.py:20` |" in render(compared, "markdown")
