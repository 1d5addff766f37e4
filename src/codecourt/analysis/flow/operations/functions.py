"""Calls that take a function as an argument."""

from __future__ import annotations

from codecourt.analysis.flow import conditions, operators
from codecourt.analysis.flow.guards import NO_GUARDS, Proof, both, for_every_item, guarded, shown_by
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.objects import Hook, functions_in
from codecourt.analysis.flow.operations.registry import operation, the
from codecourt.analysis.flow.origins import caught
from codecourt.analysis.flow.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    Value,
    collection,
    join,
    join_all,
    of,
    read,
    sequence,
)
from codecourt.analysis.libraries.rows import Behaviour


@operation
def _each(call: Invocation, row: Behaviour) -> Value:
    """What `key` returns for each item of `arg`."""
    holder = the(call, row.arg)
    return collection(
        call.back(the(call, row.key), [operators.element(holder, call.frame), HARMLESS, holder])
    )


@operation
def _filter(call: Invocation, row: Behaviour) -> Value:
    return collection(_find(call, row))


@operation
def _find(call: Invocation, row: Behaviour) -> Value:
    item, test = operators.element(the(call, row.arg), call.frame), the(call, row.key)
    passed = call.back(test, [item, HARMLESS]) if functions_in(test) else UNKNOWN
    shown = shown_by(passed, True) or NO_GUARDS
    own = {(taint.root, taint.path) for taint in item.taints}  # one item's passing clears no other
    of_others = {datum: marks for datum, marks in shown.items() if datum not in own}
    return guarded(item, shown).but(proof=passed.proof and Proof(NO_GUARDS, of_others), firm=False)


@operation
def _any(call: Invocation, row: Behaviour) -> Value:
    found = _find(call, row) if call.first(row.key) else operators.element(the(call, row.arg), call.frame)
    return conditions.verdict([found], found.proof)


@operation
def _all(call: Invocation, row: Behaviour) -> Value:
    passed = operators.element(the(call, row.arg), call.frame)
    if test := call.first(row.key):
        passed = call.back(test, [passed, HARMLESS])
    shown = shown_by(passed, True) or NO_GUARDS
    return conditions.verdict(
        [passed], Proof(NO_GUARDS, both(shown, for_every_item(shown))) if shown else None
    )


@operation
def _reduce(call: Invocation, row: Behaviour) -> Value:
    item = operators.element(the(call, row.arg), call.frame)
    return call.back(the(call, row.key), [the(call, row.value, item).loosened(), item, HARMLESS])


@operation
def _then(call: Invocation, row: Behaviour) -> Value:
    """A promise is its value. `key` receives that, and `value` an error."""
    promised = the(call, row.arg)
    failed, done = call.first(row.value), call.first(row.key)
    recovered = failed and call.back(failed, [caught(call.site)])
    result = promised if done is None else call.back(done, [promised])
    return join(result, recovered) if recovered and "request" in recovered.origins() else result


@operation
def _promise(call: Invocation, row: Behaviour) -> Value:
    results: list[Value] = []

    def resolve(args: list[Value]) -> Value:
        results.extend(args[:1])
        return NONE

    call.back(the(call, row.key), [of(Hook(resolve)), UNKNOWN])
    return join_all(results).loosened()


@operation
def _promisify(call: Invocation, row: Behaviour) -> Value:
    """Turns a function that answers through `callback(error, value)` into one that returns the value."""
    function = the(call, row.arg)

    def promised(args: list[Value]) -> Value:
        results: list[Value] = []

        def answer(given: list[Value]) -> Value:
            results.extend(given[1:2])
            return NONE

        call.back(function, [*args, of(Hook(answer))])
        return join_all(results).loosened()

    return of(Hook(promised)) if functions_in(function) else function


@operation
def _invoke(call: Invocation, row: Behaviour) -> Value:
    """Calls `arg` on the receiver `key`, with the arguments in `value`."""
    return call.back(the(call, row.arg), call.pick(row.value), call.first(row.key))


@operation
def _apply(call: Invocation, row: Behaviour) -> Value:
    """Like `invoke`, with the arguments in one list."""
    listed = the(call, row.value, sequence([]))
    args = listed.members() if listed.length is not None else [read(listed, None)] * 4
    return call.back(the(call, row.arg), args, call.first(row.key))


@operation
def _partial(call: Invocation, row: Behaviour) -> Value:
    function, given = the(call, row.arg), call.pick(row.value)
    return of(Hook(lambda args: call.back(function, given + args))) if given else function
