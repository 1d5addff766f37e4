"""Sorts a case's findings into the lists that reports show. Each keeps the case's order of urgency."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from codecourt.record import Case, Finding, Outcome

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def group(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def with_outcome(case: Case, *outcomes: Outcome) -> list[Finding]:
    return [finding for finding in case.findings if finding.outcome in outcomes and not finding.suppression]


def to_fix(case: Case) -> list[Finding]:
    """The convictions that stand or, where there was no trial, the charges."""
    return with_outcome(case, Outcome.CONVICTED, Outcome.CHARGED)


def suppressed(case: Case) -> list[Finding]:
    return [finding for finding in case.findings if finding.suppression]


def by_line(findings: Iterable[Finding]) -> list[list[Finding]]:
    return list(group(findings, lambda finding: (finding.path, finding.line)).values())


def problems(case: Case) -> list[list[Finding]]:
    """What there is to fix, one list for each rule, beginning with what fails the gate."""
    failing = set(case.gate.failing)
    findings = sorted(to_fix(case), key=lambda finding: finding.id not in failing)
    return list(group(findings, lambda finding: finding.rule).values())


def fix_first(case: Case) -> list[list[Finding]]:
    """The three most urgent problems that differ in both rule and line."""
    at_each_line = group(problems(case), lambda problem: (problem[0].path, problem[0].line))
    return [problem for problem, *_ in at_each_line.values()][:3]
