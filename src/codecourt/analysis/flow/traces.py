"""Follows taints up through callers, from a run's slots to where the data came from."""

from __future__ import annotations

from typing import NamedTuple

from codecourt.analysis.flow.frames import Run, Slot
from codecourt.analysis.flow.taint import Taint, distinct
from codecourt.analysis.flow.values import Value

_MOST_TRACES = 24
_DEEPEST = 60


class Trace(NamedTuple):
    taint: Taint  # whole, from its source
    top: Run  # the outermost run that it passes through


class Tracer:
    def __init__(self) -> None:
        self._slots: dict[Slot, list[Trace]] = {}
        self._depth = 0

    def traces(self, value: Value, run: Run) -> list[Trace]:
        return [trace for taint in value.flat.taints for trace in self.of(taint, run)]

    def of(self, taint: Taint, run: Run) -> list[Trace]:
        if type(taint.root) is not Slot:
            return [Trace(taint, run)]
        return [Trace(given.then(taint), top) for given, top in self._resolve(taint.root)]

    def _resolve(self, slot: Slot) -> list[Trace]:
        if slot in self._slots or self._depth >= _DEEPEST:
            return self._slots.get(slot, [])
        self._slots[slot] = []  # recursion brings nothing new
        self._depth += 1
        tops = {
            trace.taint.stepped(entrance.step): trace.top
            for entrance in slot.run.entrances
            for given in entrance.inputs[slot.position]
            for trace in self.of(given, entrance.caller)
        }
        self._depth -= 1
        self._slots[slot] = [Trace(taint, tops[taint]) for taint in distinct(tops, _MOST_TRACES)]
        return self._slots[slot]
