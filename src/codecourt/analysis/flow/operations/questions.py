"""Calls that ask a question about a value."""

from __future__ import annotations

from codecourt.analysis.flow import conditions, patterns
from codecourt.analysis.flow.guards import NO_GUARDS, both, guarded, shown_by
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.operations.registry import OPERATIONS, Operation, operation, the
from codecourt.analysis.flow.operations.text import reads_lines
from codecourt.analysis.flow.values import (
    HARMLESS,
    Value,
    blend,
    constant,
)
from codecourt.analysis.libraries.rows import Behaviour


@operation
def _equals(call: Invocation, row: Behaviour) -> Value:
    return conditions.equality(the(call, row.arg), the(call, row.key), call.node, call.frame)


@operation
def _contains(call: Invocation, row: Behaviour) -> Value:
    return conditions.membership(the(call, row.key), the(call, row.arg), call.node, call.frame)


@operation
def _index_of(call: Invocation, row: Behaviour) -> Value:
    found = _contains(call, row)
    return found.but(proof=found.proof._replace(positional=True)) if found.proof else HARMLESS


@operation
def _starts_with(call: Invocation, row: Behaviour) -> Value:
    return conditions.prefix(the(call, row.arg), the(call, row.key), call.site)


@operation
def _ends_with(call: Invocation, row: Behaviour) -> Value:
    return conditions.suffix(the(call, row.arg), the(call, "-1"), call.site)


@operation
def _demand_start(call: Invocation, row: Behaviour) -> Value:
    """Raises unless `arg` starts with `key`, and gives the rest."""
    shown = shown_by(_starts_with(call, row), True)
    call.frame.guards = both(call.frame.guards, shown) or call.frame.guards
    return blend(call.pick(row.arg), f"{call.name}()")


def _matcher(from_start: bool, to_end: bool) -> Operation:
    def match(call: Invocation, row: Behaviour) -> Value:
        pattern, text = the(call, row.key), the(call, row.arg)
        if pattern.literal is not None and text.flat.taints:
            call.record("matched", text.flat.but(text=pattern.literal))
        if pattern.literal is not None and reads_lines(call):
            pattern = constant(patterns.EACH_LINE + pattern.literal)
        proof = conditions.matching(pattern, text, call.site, from_start, to_end)
        groups = blend([text], f"{call.name}()")
        return guarded(groups, proof.if_true or NO_GUARDS).but(proof=proof) if proof else groups

    return match


OPERATIONS |= {
    "search": _matcher(False, False),
    "match": _matcher(True, False),
    "fullmatch": _matcher(True, True),
}
