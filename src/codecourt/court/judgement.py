"""The chief justice: the ruling, the risk score and the gate. It never changes a vote."""

from collections.abc import Iterable
from math import fsum

from codecourt.record import Change, Finding, Gate, Outcome, Ruling, Severity

_OUTCOME_RANK = {Outcome.ACQUITTED: 0, Outcome.CHARGED: 1, Outcome.UNPROVEN: 2, Outcome.CONVICTED: 3}

_UNPROVEN_COUNTS_AS = {
    Severity.CRITICAL: Severity.MEDIUM,
    Severity.HIGH: Severity.MEDIUM,
    Severity.MEDIUM: Severity.LOW,
    Severity.LOW: Severity.INFO,
    Severity.INFO: Severity.INFO,
}

_RISK_RANGE = dict(zip(Severity, ((90, 100), (70, 89), (40, 69), (10, 39), (0, 9)), strict=True))
_RISK_WEIGHT = dict(zip(Severity, (256, 64, 16, 4, 1), strict=True))
_FINDINGS_TO_HALF_THE_RANGE = 5


def gravity(finding: Finding) -> tuple[int, float]:
    """Orders findings by outcome, then by severity."""
    return _OUTCOME_RANK[finding.outcome], finding.severity.floor


def by_urgency(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    def key(f: Finding) -> tuple[str | float, ...]:
        settled = (-_OUTCOME_RANK[f.outcome], f.suppression is not None)
        return (*settled, -f.score, f.path, f.line, f.place.column, f.id)

    return tuple(sorted(findings, key=key))


def rule_on(findings: Iterable[Finding], *, complete: bool) -> Ruling:
    bands = set(_bands_that_count(findings))
    if bands & {Severity.CRITICAL, Severity.HIGH}:
        return Ruling.GUILTY
    if not complete:
        return Ruling.INCONCLUSIVE
    return Ruling.MIXED if Severity.MEDIUM in bands else Ruling.NOT_GUILTY


def risk_of(findings: Iterable[Finding]) -> int:
    """The worst finding picks the range, and all the others move the score towards the top of it."""
    bands = _bands_that_count(findings)
    if not bands:
        return 0
    worst = max(bands, key=lambda band: band.floor)
    others = fsum(_RISK_WEIGHT[band] for band in bands) / _RISK_WEIGHT[worst] - 1
    bottom, top = _RISK_RANGE[worst]
    return bottom + round((top - bottom) * others / (others + _FINDINGS_TO_HALF_THE_RANGE))


def gate_on(places: Iterable[Finding], findings: Iterable[Finding], fail_on: Severity | None) -> Gate:
    """`places` are the findings before they were joined: a new, mild place does not make old ones fail."""
    failing = {
        place.id
        for place in places
        if fail_on is not None
        and place.outcome is Outcome.CONVICTED
        and place.severity.floor >= fail_on.floor
        and place.suppression is None
        and place.change is not Change.STILL_OPEN
    }
    ids = (f.id for f in findings if f.id in failing or any(other.id in failing for other in f.others))
    return Gate(fail_on=fail_on, failing=tuple(ids))


def _bands_that_count(findings: Iterable[Finding]) -> list[Severity]:
    return [
        finding.severity if finding.outcome is Outcome.CONVICTED else _UNPROVEN_COUNTS_AS[finding.severity]
        for finding in findings
        if finding.suppression is None and finding.outcome in (Outcome.CONVICTED, Outcome.UNPROVEN)
    ]
