import pytest

import codecourt
from tests.court.fakes import SinkWitness, seat


@pytest.fixture
def audit(monkeypatch, write_tree):
    seat(monkeypatch, SinkWitness())
    return lambda text, trust=True: codecourt.audit(write_tree({"app.py": text}), trust_target=trust)


@pytest.mark.parametrize(
    "comment",
    [
        "# codecourt: ignore sql-injection -- a fixed, well-known list",
        "#codecourt:ignore sql-injection--a fixed, well-known list  ",
        "// CodeCourt: Ignore [xss, SQL-Injection] a fixed, well-known list",
        "// codecourt: ignore[sql-injection]: a fixed, well-known list",
        "# codecourt: ignore(sql-injection) - a fixed, well-known list",
        "# noqa: S608  # codecourt: ignore xss,sql-injection: a fixed, well-known list",
        "/* codecourt: ignore sql-injection \N{EM DASH} a fixed, well-known list */",
        "{/* codecourt: ignore sql-injection -- a fixed, well-known list */}",
        "<!-- codecourt: ignore sql-injection -- a fixed, well-known list -->",
    ],
)
@pytest.mark.parametrize("layout", ["sink(x)  {}\n", "  {}\r\n  sink(x)\r\n"])
def test_a_comment_with_a_reason_suppresses(audit, comment, layout):
    case = audit(layout.format(comment))
    (finding,) = case.findings
    assert finding.suppression.model_dump() == {"reason": "a fixed, well-known list", "origin": "app.py:1"}
    assert (finding.outcome, case.ruling, case.risk, case.exit_code) == ("convicted", "not_guilty", 0, 0)
    assert case.notices == ()


@pytest.mark.parametrize(
    ("comment", "why"),
    [
        ("# codecourt: ignore sql-injection", "gives no reason"),
        ("# codecourt: ignore [sql-injection] -- ", "gives no reason"),
        ("<!-- codecourt: ignore sql-injection -->", "gives no reason"),
        ("# codecourt: ignore sql-injection xss", "gives no reason"),
        ("# codecourt: ignore -- it is fine", "does not name the rule sql-injection"),
        ("# codecourt: ignore sql -- it is fine", "does not name the rule sql-injection"),
    ],
)
def test_a_void_comment_is_explained(audit, comment, why):
    case = audit(f"sink(x)  {comment}\n")
    (notice,) = case.notices
    assert notice.startswith("app.py:1: ") and why in notice
    assert case.exit_code == 1


@pytest.mark.parametrize(
    "text",
    [
        "y = 1  # {}\nsink(x)\n",
        "# {}\n\nsink(x)\n",
        "sink(x)\n# {}\n",
        "sink(x); log('{}')\n",
        "sink(x * 2, '{}')\n",
        "sink(x, 'http://host/ {}')\n",
    ],
)
def test_a_comment_reaches_no_other_line_and_a_string_is_no_comment(audit, text):
    assert audit(text.format("codecourt: ignore sql-injection -- fine")).exit_code == 1


def test_an_untrusted_target_cannot_suppress(audit):
    case = audit("sink(x)  # codecourt: ignore sql-injection -- fine\n", trust=False)
    assert case.exit_code == 1
    assert case.notices == ("The target's ignore comments count only with --trust-target.",)
