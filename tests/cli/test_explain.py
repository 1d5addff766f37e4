from pathlib import Path

import pytest

from codecourt.cli.docs import COMMAND, generated_docs
from codecourt.witnesses import all_rules


def test_with_no_argument_it_lists_every_rule(cli):
    listed = [line.split()[0] for line in cli("explain").out.splitlines() if line]
    assert set(all_rules()) <= set(listed)


@pytest.mark.parametrize(
    "name", ["sql-injection", "SQL injection", "sql_injection", "CWE-89", "cwe-089", "89"]
)
def test_a_rule_is_found_as_people_type_it(cli, name):
    rule = all_rules()["sql-injection"]
    code, out, _ = cli("explain", name)
    assert code == 0
    for text in (rule.why, rule.fix, rule.unsafe_example, rule.safe_example):
        assert " ".join(text.split()) in " ".join(out.split())


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("sql-injecton", "Did you mean sql-injection"),
        ("redirect", "open-redirect"),
        ("CWE-1", "lists them all"),
    ],
)
def test_an_unknown_rule_gets_a_hint(cli, name, hint):
    code, out, error = cli("explain", name)
    assert (code, out) == (2, "")
    assert hint in error


def test_the_generated_docs_are_current():
    for path, text in generated_docs().items():
        assert (Path(__file__).parents[2] / path).read_text(encoding="utf-8") == text, f"run: {COMMAND}"
