"""Calls that ask a question about a value."""

from __future__ import annotations

from codecourt.analysis.flow import conditions
from codecourt.analysis.flow.guards import NO_GUARDS, guarded
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.operations.registry import OPERATIONS, Operation, operation, the
from codecourt.analysis.flow.values import (
    HARMLESS,
    Value,
    blend,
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
    return conditions.suffix(the(call, row.arg), call.site)


def _matcher(from_start: bool, to_end: bool) -> Operation:
    def match(call: Invocation, row: Behaviour) -> Value:
        pattern, text = the(call, row.key), the(call, row.arg)
        if pattern.literal is not None and text.flat.taints:
            call.record("matched", text.flat.but(text=pattern.literal))
        proof = conditions.matching(pattern, text, call.site, from_start, to_end)
        groups = blend([text], f"{call.name}()")
        return guarded(groups, proof.if_true or NO_GUARDS).but(proof=proof) if proof else groups

    return match


OPERATIONS |= {
    "search": _matcher(False, False),
    "match": _matcher(True, False),
    "fullmatch": _matcher(True, True),
}
