"""The plain sentences that the reports for people share. Each renderer escapes them for its own format."""

from collections import Counter
from collections.abc import Sequence

from codecourt.record import (
    Argument,
    Ballot,
    Case,
    Change,
    Exhibit,
    Finding,
    Outcome,
    Route,
    Rule,
    Ruling,
    Severity,
    Skip,
)
from codecourt.reports.sorting import group, suppressed, to_fix, with_outcome

RULINGS = {
    Ruling.GUILTY: ("Guilty", "The code has serious security flaws. Fix them before it is used."),
    Ruling.INCONCLUSIVE: ("Inconclusive", "Part of the code could not be examined, so it cannot be cleared."),
    Ruling.MIXED: ("Mixed", "No serious flaw was proven, but some findings need a fix or a closer look."),
    Ruling.NOT_GUILTY: ("Not guilty", "The checks that ran found no serious or medium flaw."),
    None: ("No ruling", "These charges were not tried, so some may be false alarms."),
}
CHANGES = {Change.NEW: "new", Change.STILL_OPEN: "still open"}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], limit: int | None) -> str:
    shown = names[:limit]
    return ", ".join(shown) + (f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else "")


def duration(minutes: int) -> str:
    if minutes < 90:
        return count(minutes, "minute")
    return f"{round(minutes / 30) / 2:,g} hours"


def where(place: Exhibit | Finding) -> str:
    return f"{place.path}:{place.line}"


def also_at(finding: Finding) -> list[str]:
    """Its further places, the new ones first."""
    new = [f"{where(other)} (new)" for other in finding.others if other.change is Change.NEW]
    old = [where(other) for other in finding.others if other.change is not Change.NEW]
    return list(dict.fromkeys((*new, *old)))


def every_place(findings: Sequence[Finding]) -> list[str]:
    return [where(place) for finding in findings for place in (finding.place, *finding.others)]


def rule_tags(rule: Rule) -> str:
    return f"{rule.id}, CWE-{rule.cwe}" if rule.cwe else rule.id


def verdict(case: Case) -> list[str]:
    """What someone must hear even if they never open the report."""
    return [line for line in (f"{headline(case)}.", tally(case), changes(case), *notices(case)) if line]


def headline(case: Case) -> str:
    name, _ = RULINGS[case.ruling]
    return name if case.risk is None else f"{name}: risk {case.risk} of 100"


def meaning(case: Case) -> str:
    _, text = RULINGS[case.ruling]
    return f"{text} Suppressed findings are not counted." if suppressed(case) else text


def noun(case: Case) -> str:
    """What the findings to fix are called."""
    return "proven flaw" if case.ruling else "charge"


def judged(case: Case) -> str:
    subject, coverage = case.subject, case.coverage
    version = f"commit {subject.commit[:12]}" if subject.commit else f"content {subject.content_hash[:12]}"
    checks = ", ".join(witness.name for witness in coverage.witnesses) or "none"
    return (
        f"{subject.name} ({subject.kind}, {version}): {count(coverage.files, 'file')}, "
        f"{count(coverage.lines, 'line')}. Checks: {checks}."
    )


def severities(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(f"{counts[severity]:,} {severity}" for severity in Severity if counts[severity])


def tally(case: Case) -> str:
    findings = to_fix(case)
    flaws = (
        f"{count(len(findings), noun(case))} ({severities(findings)})" if findings else f"No {noun(case)}s"
    )
    others = {
        "unproven": with_outcome(case, Outcome.UNPROVEN),
        "acquitted": with_outcome(case, Outcome.ACQUITTED),
        "suppressed": suppressed(case),
    }
    return ", ".join([flaws, *(f"{len(some):,} {name}" for name, some in others.items() if some)]) + "."


def changes(case: Case) -> str:
    if not case.comparison:
        return ""
    counts = Counter(finding.change for finding in to_fix(case))
    text = (
        f"Compared with {case.comparison.against}: {counts[Change.NEW]:,} new, "
        f"{counts[Change.STILL_OPEN]:,} still open, {len(case.comparison.fixed):,} fixed."
    )
    if doubts := sum(finding.change is Change.NEW for finding in with_outcome(case, Outcome.UNPROVEN)):
        text += f" Also {count(doubts, 'new unproven finding')}, which a person should look at."
    return text


def attack_surface(routes: Sequence[Route]) -> str:
    if not routes:
        return ""
    without_login = sum(not route.login for route in routes)
    return f"{count(len(routes), 'web route')}, {without_login:,} with no login check found."


def protection(route: Route) -> str:
    checks = {"login": route.login, "role": route.role, "CSRF": route.csrf}
    return ", ".join(name for name, present in checks.items() if present) or "none found"


def narrowed(case: Case) -> str:
    options = [f"--{name} {value}" for name, values in case.coverage.narrowed_by.items() for value in values]
    return f"This audit was narrowed by {', '.join(options)}; it says nothing of the rest." if options else ""


def exit_reason(case: Case) -> str:
    gate = case.gate
    gated = f"new {noun(case)}" if case.comparison else noun(case)
    if case.ruling is None:
        reason = "charges that were not tried cannot fail the audit (--evidence-only)"
    elif gate.fail_on is None:
        reason = "no finding can fail the audit (--fail-on never)"
    else:
        failing = count(len(gate.failing), gated) if gate.failing else f"no {gated}"
        reason = f"{failing} of {gate.fail_on} severity or above (--fail-on {gate.fail_on})"
    if not case.coverage.complete:
        reason += f", {'and' if gate.failing else 'but'} part of the code was not examined"
    return f"Exit code {case.exit_code}: {reason}."


def notices(case: Case) -> list[str]:
    revealed = ["Credentials are not masked (--reveal). Take care who sees this report."]
    return [*filter(None, [narrowed(case)]), *case.notices, *(revealed if case.revealed else ())]


def failures(case: Case) -> list[str]:
    failed = (witness for witness in case.coverage.witnesses if witness.failure)
    return [f"The {witness.name} check failed: {witness.failure}" for witness in failed]


def paths_by_reason(skips: Sequence[Skip]) -> dict[str, list[str]]:
    by_reason = group(skips, lambda skip: skip.reason.rstrip("."))
    return {reason: [skip.path for skip in alike] for reason, alike in by_reason.items()}


def suppression(finding: Finding) -> str:
    return f"{finding.suppression.reason} (from {finding.suppression.origin})" if finding.suppression else ""


def argued(argument: Argument) -> str:
    counsel = argument.counsel.replace("_", " ").capitalize()
    rebutted = "" if argument.stands else " (rebutted)"
    return f"{counsel}{rebutted}: {argument.statement}{_cited(argument.exhibits)}"


def voted(ballot: Ballot) -> str:
    weight = "" if ballot.weight == 1 else f", weight {ballot.weight:g}"
    text = f"{ballot.caster} votes {ballot.score:.2f}{weight}: {ballot.reason}{_cited(ballot.exhibits)}"
    if cross := ballot.cross_examination:
        answer = "conceded" if cross.conceded else "held to it on the evidence"
        text += f" Cross-examined on {cross.first_score:.2f} against a mean of {cross.mean:.2f}; {answer}."
    return text


def _cited(exhibits: Sequence[Exhibit]) -> str:
    places = dict.fromkeys(map(where, exhibits))
    return f" ({', '.join(places)})" if places else ""
