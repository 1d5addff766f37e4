"""Counsel select the facts that bear on a charge. The outcome follows from the arguments left standing."""

from collections.abc import Collection, Iterable

from codecourt.record import Argument, Charge, Counsel, Exhibit, Fact, FactKind, Outcome, Remedy, Rule

# The strongest first.
PROOFS = (
    FactKind.INPUT_REACHES,
    FactKind.UNSAFE_AS_WRITTEN,
    FactKind.REAL_FORMAT,
    FactKind.USED_AS_CREDENTIAL,
    FactKind.UNSAFE_BY_CONSTRUCTION,
)
ALIBIS = (
    FactKind.CONSTANT,
    FactKind.SANITISED,
    FactKind.GUARDED,
    FactKind.TRUSTED_INPUT,
    FactKind.NOT_SECURITY_USE,
    FactKind.PLACEHOLDER,
    FactKind.PUBLIC_BY_DESIGN,
    FactKind.COMPENSATED,
)
MITIGATIONS = (
    FactKind.BEHIND_LOGIN,
    FactKind.BEHIND_ROLE,
    FactKind.INDIRECT_INPUT,
    FactKind.NO_CALLER,
    FactKind.TEST_CODE,
    FactKind.EXAMPLE_CODE,
    FactKind.DEVELOPMENT_ONLY,
)
REBUTS = {
    FactKind.WRONG_SANITISER: (FactKind.SANITISED,),
    FactKind.GUARD_PASSABLE: (FactKind.GUARDED,),
    FactKind.PLACEHOLDER_USED: (FactKind.PLACEHOLDER,),
    FactKind.SHIPPED: (FactKind.TEST_CODE, FactKind.EXAMPLE_CODE),
}

# Who raises each kind of fact, in the order in which they speak.
_RAISED_BY = {
    **dict.fromkeys(
        (*PROOFS, FactKind.UNTRACED, FactKind.ENTRY_POINT, FactKind.NO_LOGIN), Counsel.PROSECUTION
    ),
    **dict.fromkeys((*ALIBIS, *MITIGATIONS), Counsel.DEFENCE),
    **dict.fromkeys(REBUTS, Counsel.REBUTTAL),
    FactKind.CALLERS: Counsel.TECH_LEAD,
}
_TURN = {kind: turn for turn, kind in enumerate(_RAISED_BY)}

CALLERS_TO_DOUBLE_THE_WORK = 10


def argue(facts: Collection[Fact]) -> tuple[Argument, ...]:
    rebutted = {kind for fact in facts for kind in REBUTS.get(fact.kind, ())}
    return tuple(
        Argument(
            counsel=_RAISED_BY[fact.kind],
            kind=fact.kind,
            statement=fact.statement,
            exhibits=fact.exhibits,
            stands=fact.kind not in rebutted,
        )
        for fact in sorted(facts, key=lambda fact: _TURN[fact.kind])
    )


def standing(arguments: Iterable[Argument], kinds: Collection[FactKind]) -> list[Argument]:
    return [argument for argument in arguments if argument.stands and argument.kind in kinds]


def decide(arguments: Collection[Argument]) -> tuple[Outcome, str]:
    """The outcome, and the statement that settled it or all that leave it in doubt."""
    if alibis := standing(arguments, ALIBIS):
        return Outcome.ACQUITTED, alibis[0].statement
    if proofs := standing(arguments, PROOFS):
        return Outcome.CONVICTED, proofs[0].statement
    if doubts := standing(arguments, (FactKind.UNTRACED, *REBUTS)):
        return Outcome.UNPROVEN, " ".join(dict.fromkeys(doubt.statement for doubt in doubts))
    return Outcome.UNPROVEN, "No evidence either proves this or rules it out."


def only_by_construction(arguments: Iterable[Argument]) -> bool:
    return {proof.kind for proof in standing(arguments, PROOFS)} == {FactKind.UNSAFE_BY_CONSTRUCTION}


def flow(charge: Charge) -> tuple[Exhibit, ...]:
    """The path that was proven, or else the one that a person should check."""
    proven = _cited(charge, FactKind.INPUT_REACHES) or _cited(charge, FactKind.UNSAFE_BY_CONSTRUCTION)
    doubted = _cited(charge, FactKind.UNTRACED)
    return proven or (doubted if doubted and all(step.note for step in doubted) else ())


def advise(charge: Charge, rule: Rule) -> Remedy:
    """The tech lead's part. Each caller has to be checked too, up to as much work again."""
    callers = min(len(_cited(charge, FactKind.CALLERS)), CALLERS_TO_DOUBLE_THE_WORK)
    minutes = rule.minutes + round(rule.minutes * callers / CALLERS_TO_DOUBLE_THE_WORK)
    return Remedy(advice=charge.remedy or rule.fix, minutes=minutes)


def _cited(charge: Charge, kind: FactKind) -> tuple[Exhibit, ...]:
    return next((fact.exhibits for fact in charge.facts if fact.kind is kind), ())
