"""Audits small programs whose lines say what should be found on them.

A line that ends in a comment `!rule` must be convicted under that rule, `?rule` must be unproven, and
`~rule` must be acquitted. No other line may be convicted under a rule that is being checked.
"""

import re
import textwrap

import codecourt

_OUTCOMES = {"!": "convicted", "?": "unproven", "~": "acquitted"}
_MARK = re.compile(r"(?<=[\s#/*-])([!?~])([a-z][a-z-]*[a-z])(?=\s|$)")
_COMMENT = re.compile(r"(#|//|<!--|--|/\*)\s*[!?~][a-z].*")


def check_marks(root, rules=None):
    """`rules` defaults to those that the marks name."""
    expected = {
        (file.relative_to(root).as_posix(), number, rule, _OUTCOMES[sign])
        for file in root.rglob("*")
        if file.is_file()
        for number, line in enumerate(textwrap.dedent(file.read_text()).split("\n"), 1)
        if (comment := _COMMENT.search(line))
        for sign, rule in _MARK.findall(comment[0])
    }
    rules = set(rules or (rule for _, _, rule, _ in expected))
    assert rules, "nothing to check"
    case = codecourt.audit(root, only=["code"])
    assert [witness.failure for witness in case.coverage.witnesses] == [None]
    assert not [skip for skip in case.coverage.skipped if "fault of ours" in skip.reason]
    found = {
        (place.path, place.line, finding.rule, finding.outcome.value)
        for finding in case.findings
        if finding.rule in rules
        for place in (finding, *finding.others)
    }
    judged = {each for each in found if each[3] == "convicted" or each in expected}
    assert judged == expected, f"extra: {sorted(judged - expected)}; missing: {sorted(expected - judged)}"
    return case
