"""Calls whose name promises safety, such as `sanitise` or `is_valid`."""

from __future__ import annotations

import re
from functools import lru_cache

from codecourt.analysis.flow import guards
from codecourt.analysis.flow.frames import Hit, Run
from codecourt.analysis.flow.guards import NO_GUARDS, Proof
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.taint import Mark
from codecourt.analysis.flow.values import Value, blend, marked

_PROMISES_SAFETY = re.compile(
    r"saniti[sz]|escape|(?<!un)safe|secure|clean(?!up|ed)|purif|quote|valid|allow|slug", re.I
)


@lru_cache(maxsize=4096)
def promises_safety(name: str) -> bool:
    return _PROMISES_SAFETY.search(name) is not None


def _is_seen_through(result: Value, given: Value, call: Invocation) -> bool:
    """Whether we saw which characters the function deals with, and nothing in it that we could not follow."""
    shown = (result.proof and result.proof.if_true) or NO_GUARDS
    marks = {mark for each in (*shown.values(), *(t.marks for t in result.flat.taints)) for mark in each}
    marks -= {mark for taint in given.taints for mark in taint.marks}
    if marks:
        return all(any(mark.excludes) for mark in marks)
    run = next(reversed(call.frame.run.events), None)
    if type(run) is not Run or run.func is None or run.func.node.name != call.name:
        return False
    tests_nothing = all(type(event) is Hit and event.tag == "named" for event in run.events)
    return tests_nothing and len(run.exits) < 2 and (bool(result.flat.taints) or result.const in (True, None))


def claimed(result: Value, call: Invocation) -> Value:
    """A name is no proof, but it is a reason for doubt: such flows end unproven, not convicted."""
    given = blend(call.arguments())
    if not given.taints or _is_seen_through(result, given, call):
        return result
    mark = Mark("claimed", call.site, detail=call.name)
    shown = guards.on_whole(given, mark)
    if result.const is None:  # it answers by raising
        call.frame.guards = guards.both(call.frame.guards, shown) or NO_GUARDS
    proof = result.proof or Proof(NO_GUARDS, NO_GUARDS)
    return marked(result, mark).but(proof=Proof(proof.if_false, guards.both(proof.if_true, shown)))
