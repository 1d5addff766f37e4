"""The examples that `codecourt explain` prints are judged as they say."""

import pytest

import codecourt
from codecourt.witnesses import all_rules

PATHS = {
    "python": "app.py",
    "javascript": "app.js",
    "sql": "supabase/migrations/1_start.sql",
    "firebase": "firestore.rules",
}
RULES = [rule for rule in all_rules().values() if rule.witness == "code"]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_examples(rule, write_tree):
    def outcomes(example, name):
        case = codecourt.audit(write_tree({PATHS[rule.language]: example}, name), only=["code"])
        return {each.outcome.value for each in case.findings if each.rule == rule.id}

    assert "convicted" in outcomes(rule.unsafe_example, "unsafe")
    assert outcomes(rule.safe_example, "safe") <= {"acquitted"}
