"""Chooses the functions to run among those that no entry point has reached."""

from __future__ import annotations

from codecourt.analysis import ir
from codecourt.analysis.cues import INPUT, Words, words_in
from codecourt.analysis.flow.frames import Hit, Run, Slot
from codecourt.analysis.flow.objects import Func, Klass
from codecourt.analysis.libraries.rows import HAZARD_BITS
from codecourt.analysis.sources import Sources

_CHARGED_UNTRACED = {"sql-injection", "command-injection", "code-injection", "unsafe-deserialisation", "ldap-injection", "xpath-injection", "template-injection"}


class Agenda:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._asked: Words = set()  # the names of functions whose callers we want to see
        self._in_file: dict[str, Words] = {}
        self._words: dict[object, Words] = {}
        self._runs_seen = 0

    def has_cue(self, defined: Func | Klass) -> bool:
        path, node = defined.scope.path, defined.node
        if path not in self._in_file:
            words = self._sources.words(path)
            self._in_file[path] = self._sources.cues(defined.scope.unit.language).in_file(words) | (words & self._asked)
        cues = self._in_file[path]
        if cues and node not in self._words:
            self._words[node] = words_in(self._sources.encoded(path)[node.start : node.stop])
        return bool(cues) and (bool(node.decorators and type(defined) is Klass) or not cues.isdisjoint(self._words[node]))

    def ask_for_callers(self, runs: list[Run]) -> bool:
        """Adds the functions that return input, or that hand a parameter to a sink. Says if any was new."""
        before = len(self._asked)
        for run in runs[self._runs_seen :]:
            func = run.func
            if func is None or not func.scope.unit.shipped:
                continue
            returns_input = any(t.origin in INPUT and type(t.root) is not Slot for t in run.result.flat.taints)
            if returns_input or not run.result.origins().isdisjoint(("random", "digest")) or (not run.entrances and _passes_on(run, 4)):
                named = func.owner.name if func.owner and func.node.name in ("__init__", "constructor") else func.node.name
                self._asked.add(named.encode())
        self._runs_seen = len(runs)
        if len(self._asked) > before:
            self._in_file.clear()
        return len(self._asked) > before


def _passes_on(run: Run, depth: int) -> bool:
    for event in run.events:
        if type(event) is Hit:
            if event.tag in _CHARGED_UNTRACED and "parameter" in event.value.origins():
                return True
        elif type(event) is Run and depth and _takes_parameter(event) and _passes_on(event, depth - 1):
            return True
    return False


def _takes_parameter(run: Run) -> bool:
    return any(group[0].origin == "parameter" for entrance in run.entrances[:1] for group in entrance.inputs)
