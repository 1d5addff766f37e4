"""Takes one count through counsel and jury to its finding."""

from collections.abc import Mapping

from codecourt.court import counsel, jury
from codecourt.court.indictment import Count
from codecourt.court.judgement import gravity
from codecourt.record import Argument, Ballot, Charge, Counsel, Finding, Outcome, Rule, Severity


def try_count(count: Count, rules: Mapping[str, Rule], weights: jury.Weights | None = None) -> Finding:
    """Each charge is tried apart and the gravest stands, so one's defence cannot acquit another's proof."""
    tried = [_try_charge(count.id, charge, rules[charge.rule], weights or {}) for charge in count.charges]
    gravest = max(tried, key=lambda finding: (gravity(finding), finding.score))
    if len(tried) == 1:
        return gravest
    corroboration = (
        argument
        for finding in tried
        if finding.outcome is gravest.outcome
        for argument in finding.arguments
        if argument.counsel is Counsel.PROSECUTION
    )
    arguments = tuple(dict.fromkeys((*gravest.arguments, *corroboration)))
    return gravest.model_copy(update={"arguments": arguments})


def leave_untried(count: Count, rules: Mapping[str, Rule]) -> Finding:
    """The count as its witness filed it, for `--evidence-only`."""
    charge = max(count.charges, key=lambda charge: charge.score)
    reason = f"Filed by the {charge.witness} witness, and not tried."
    return _finding(count.id, charge, rules[charge.rule], Outcome.CHARGED, reason, charge.score)


def _try_charge(id: str, charge: Charge, rule: Rule, weights: jury.Weights) -> Finding:
    arguments = counsel.argue(charge.facts)
    outcome, reason = counsel.decide(arguments)
    score, ballots = jury.deliberate(charge, rule, arguments, weights)
    return _finding(id, charge, rule, outcome, reason, score, arguments, ballots)


def _finding(
    id: str,
    charge: Charge,
    rule: Rule,
    outcome: Outcome,
    reason: str,
    score: float,
    arguments: tuple[Argument, ...] = (),
    ballots: tuple[Ballot, ...] = (),
) -> Finding:
    return Finding(
        id=id,
        rule=charge.rule,
        witness=charge.witness,
        cwe=charge.cwe,
        severity=Severity.of(score),
        score=score,
        outcome=outcome,
        reason=reason,
        path=charge.place.path,
        line=charge.place.line,
        message=charge.message,
        place=charge.place,
        scope=charge.scope,
        group=charge.group,
        flow=counsel.flow(charge),
        remedy=counsel.advise(charge, rule),
        arguments=arguments,
        ballots=ballots,
    )
