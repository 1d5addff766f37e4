"""The jury decides severity: ballots, cross-examination, and a weighted median."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import fsum

from codecourt.court.counsel import MITIGATIONS, PROOFS, only_by_construction, standing
from codecourt.record import Argument, Ballot, Charge, CrossExamination, FactKind, Rule, Severity

Weights = Mapping[str, float]  # trust by caster; 1 for any that is not named

QUORUM = 3
TOLERANCE = 0.25  # how far from the mean a ballot may lie unquestioned
BAND = 0.2

# Each juror's own facts, and how far each moves its ballot from the rule's impact. A fact that should
# lower the severity unaided must move it beyond the tolerance: only a challenge sways another ballot.
JURORS: dict[str, dict[FactKind, float]] = {
    "code": {
        FactKind.INPUT_REACHES: +0.05,
        FactKind.UNSAFE_BY_CONSTRUCTION: 0.0,  # already counted in what is at stake
        FactKind.UNTRACED: -0.2,
        FactKind.INDIRECT_INPUT: -0.45,
        FactKind.NO_CALLER: -0.45,
        FactKind.TEST_CODE: -0.45,
        FactKind.EXAMPLE_CODE: -0.45,
    },
    "web": {
        FactKind.ENTRY_POINT: 0.0,
        FactKind.NO_LOGIN: +0.1,
        FactKind.BEHIND_LOGIN: -0.1,
        FactKind.BEHIND_ROLE: -0.25,
    },
    "config": {FactKind.DEVELOPMENT_ONLY: -0.5},
}

ROLE_BARS_INPUT = -0.45  # in place of the web juror's usual move for a role
_SENT_BY_THE_VICTIM = (79, 352, 601)  # CWEs whose attacker needs no role: the victim's browser has it

_REASONS_TO_SCORE_LOWER = (FactKind.UNTRACED, FactKind.UNSAFE_BY_CONSTRUCTION, *MITIGATIONS)


def deliberate(
    charge: Charge, rule: Rule, arguments: Sequence[Argument], weights: Weights
) -> tuple[float, tuple[Ballot, ...]]:
    """The score, and the ballots as they stood after cross-examination."""
    stake, stake_reason = _at_stake(rule, arguments)
    cast = (_juror_ballot(juror, stake, rule, arguments, weights) for juror in JURORS)
    ballots = [ballot for ballot in cast if ballot]
    ballots.append(_witness_ballot(charge, rule, arguments, weights))
    if len(ballots) < QUORUM:
        reason = f"Fewer than {QUORUM} ballots were cast, so {stake_reason} counts as one."
        ballots.append(Ballot(caster="rule", score=stake, weight=weights.get("rule", 1.0), reason=reason))
    barred = _role_bars_input(rule, arguments) and any(ballot.caster == "web" for ballot in ballots)
    examined = cross_examine(ballots, challenged=barred)
    return weighted_median(examined), examined


def _at_stake(rule: Rule, arguments: Sequence[Argument]) -> tuple[float, str]:
    if not only_by_construction(arguments):
        return rule.impact, "the rule's impact"
    just_below_its_band = Severity.of(rule.impact).floor - 0.01
    lowered = _score(min(rule.impact - BAND, just_below_its_band))
    return lowered, "the rule's impact, a band lower as no input was traced,"


def _role_bars_input(rule: Rule, arguments: Sequence[Argument]) -> bool:
    """Whether only someone who is already trusted with a role can send the harmful input."""
    needed = (FactKind.INPUT_REACHES, FactKind.BEHIND_ROLE)
    return rule.cwe not in _SENT_BY_THE_VICTIM and all(standing(arguments, (kind,)) for kind in needed)


def _juror_ballot(
    juror: str, stake: float, rule: Rule, arguments: Sequence[Argument], weights: Weights
) -> Ballot | None:
    moves = JURORS[juror]
    if FactKind.BEHIND_ROLE in moves and _role_bars_input(rule, arguments):
        moves = moves | {FactKind.BEHIND_ROLE: ROLE_BARS_INPUT}
    heard = standing(arguments, moves)
    if not heard:
        return None
    kinds = {argument.kind for argument in heard}
    shifts = [shift for kind, shift in moves.items() if kind in kinds]
    # Only the largest move each way counts: that nothing calls a test says no more than that it is a test.
    return Ballot(
        caster=juror,
        score=_score(stake + max(0, *shifts) + min(0, *shifts)),
        weight=weights.get(juror, 1.0),
        reason=" ".join(dict.fromkeys(argument.statement for argument in heard)),
        exhibits=tuple(argument.exhibits[0] for argument in heard),
    )


def _witness_ballot(charge: Charge, rule: Rule, arguments: Sequence[Argument], weights: Weights) -> Ballot:
    """It cites only the facts that speak for its score, so a score with none behind it can be overturned."""
    caster = f"witness:{charge.witness}"
    proofs = () if _role_bars_input(rule, arguments) else PROOFS  # a path does not show who can take it
    support = standing(arguments, _REASONS_TO_SCORE_LOWER if charge.score < rule.impact else proofs)
    return Ballot(
        caster=caster,
        score=charge.score,
        weight=weights.get(caster, 1.0),
        reason="The witness's own score.",
        exhibits=tuple(argument.exhibits[0] for argument in support),
    )


def cross_examine(cast: Sequence[Ballot], *, challenged: bool = False) -> tuple[Ballot, ...]:
    """Questions each ballot far from the mean once, the furthest first.

    One that cites an exhibit holds, and so challenges every ballot that cites none. One that
    cites none concedes, and takes the mean of the others. `challenged` opens with a challenge made.
    """
    ballots = list(cast)
    while True:
        mean = fsum(ballot.score for ballot in ballots) / len(ballots)
        due = [
            (distance, -ballot.score, seat)  # of two as far, the lower answers first
            for seat, ballot in enumerate(ballots)
            for distance in [round(abs(ballot.score - mean), 6)]
            if ballot.cross_examination is None
            and (distance > TOLERANCE or (challenged and not ballot.exhibits))
        ]
        if not due:
            return tuple(ballots)
        *_, seat = max(due)
        ballot = ballots[seat]
        conceded = not ballot.exhibits
        challenged = challenged or not conceded
        others = (mean * len(ballots) - ballot.score) / (len(ballots) - 1)
        record = CrossExamination(first_score=ballot.score, mean=_score(mean), conceded=conceded)
        score = _score(others) if conceded else ballot.score
        ballots[seat] = ballot.model_copy(update={"score": score, "cross_examination": record})


def weighted_median(ballots: Sequence[Ballot]) -> float:
    """The highest score that has half of the weight at or above it, so that a tie goes to the higher."""
    ranked = sorted(ballots, key=lambda ballot: ballot.score, reverse=True)
    half = fsum(ballot.weight for ballot in ballots) / 2
    reached = accumulate(ballot.weight for ballot in ranked)
    return next(b.score for b, weight in zip(ranked, reached, strict=True) if round(weight - half, 9) >= 0)


def _score(value: float) -> float:
    """Rounded, or 0.9 - 0.2 could fall either side of a band's floor."""
    return round(min(max(value, 0.0), 1.0), 3)
