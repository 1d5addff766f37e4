"""Follows taints up through callers, from a run's slots to where the data came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from codecourt.analysis.flow.frames import Run, Slot
from codecourt.analysis.flow.taint import Site, Taint, distinct
from codecourt.analysis.flow.values import Value

_ROOM = 4  # times what a value may hold
_MOST_CALLS = 40
_DEEPEST = 60


class Trace(NamedTuple):
    taint: Taint  # whole, from its source
    top: Run  # the outermost run that it passes through


class Tracer:
    def __init__(self, within: Container[Run] | None = None) -> None:
        self._within = within  # follow only the calls that these runs make
        self._slots: dict[Slot, list[Trace]] = {}
        self._depth = 0

    def traces(self, value: Value, run: Run) -> list[Trace]:
        return [trace for taint in value.all_taints() for trace in self.of(taint, run)]

    def of(self, taint: Taint, run: Run) -> list[Trace]:
        if type(taint.root) is not Slot:
            return [Trace(taint, run)]
        return [Trace(given.then(taint), top) for given, top in self._resolve(taint.root)]

    def _resolve(self, slot: Slot) -> list[Trace]:
        if slot in self._slots or self._depth >= _DEEPEST:
            return self._slots.get(slot, [])
        self._slots[slot] = []  # recursion brings nothing new
        self._depth += 1
        by_call: dict[Site | None, dict[Taint, Run]] = defaultdict(dict)
        for entrance in slot.run.entrances:
            if self._within is None or entrance.caller in self._within:
                for given in entrance.inputs[slot.position]:
                    for taint, top in self.of(given, entrance.caller):
                        by_call[entrance.step.site][taint.stepped(entrance.step)] = top
        self._depth -= 1
        if self._depth or len(by_call) > _MOST_CALLS:  # only the nearest calls are told apart
            by_call = {None: {taint: top for tops in by_call.values() for taint, top in tops.items()}}
        self._slots[slot] = [
            Trace(taint, tops[taint]) for tops in by_call.values() for taint in distinct(tops, _ROOM)
        ]
        return self._slots[slot]
