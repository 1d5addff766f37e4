"""Chooses the functions to run among those that no entry point has reached."""

from __future__ import annotations

from codecourt.analysis.cues import CHARGED_UNTRACED, INPUT, Cue, Words, words_in
from codecourt.analysis.flow.frames import Hit, Run, Slot
from codecourt.analysis.flow.objects import Func, Klass
from codecourt.analysis.sources import Sources


class Agenda:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._asked: Words = set()  # the names of functions whose callers we want to see
        self._in_file: dict[str, dict[bytes, list[Cue]]] = {}
        self._words: dict[object, Words] = {}
        self._runs_seen = 0

    def has_cue(self, defined: Func | Klass) -> bool:
        path, node = defined.scope.path, defined.node
        if type(defined) is Klass and defined.scope.engine.modules.extensions(defined):
            return True  # its methods are written elsewhere, and each is asked in its turn
        in_file = self._sources.words(path)
        if path not in self._in_file:
            self._in_file[path] = self._sources.cues(defined.scope.unit.language).in_file(in_file)
        cues = self._in_file[path]
        if not cues and self._asked.isdisjoint(in_file):
            return False
        if node not in self._words:
            self._words[node] = words_in(self._sources.encoded(path)[node.start : node.stop])
        words = self._words[node]
        if defined.scope.unit.shipped and not self._asked.isdisjoint(words):
            return True
        return (bool(cues and node.decorators) and type(defined) is Klass) or any(
            not cue.near or not cue.anchors.isdisjoint(words)
            for word in words & cues.keys()
            for cue in cues[word]
        )

    def ask_for_callers(self, runs: list[Run]) -> bool:
        """Adds the functions that return input, or that hand a parameter to a sink. Says if any was new."""
        before = len(self._asked)
        for run in runs[self._runs_seen :]:
            func = run.func
            if func is None or not func.scope.unit.shipped:
                continue
            returns_input = any(
                t.origin in INPUT and type(t.root) is not Slot for t in run.result.flat.taints
            )
            if (
                returns_input
                or not run.result.origins().isdisjoint(("random", "digest"))
                or (not run.entrances and _passes_on(run, 4))
            ):
                named = (
                    func.owner.name
                    if func.owner and func.node.name in ("__init__", "constructor")
                    else func.node.name
                )
                if (
                    len(named) > 7 or not named.islower() or not func.owner
                ):  # `get` or `save` would bring in everything
                    self._asked.add(named.encode())
        self._runs_seen = len(runs)
        return len(self._asked) > before


def _passes_on(run: Run, depth: int) -> bool:
    for event in run.events:
        if type(event) is Hit:
            if event.tag in CHARGED_UNTRACED and "parameter" in event.value.origins():
                return True
        elif type(event) is Run and depth and _takes_parameter(event) and _passes_on(event, depth - 1):
            return True
    return False


def _takes_parameter(run: Run) -> bool:
    return any(group[0].origin == "parameter" for entrance in run.entrances[:1] for group in entrance.inputs)
