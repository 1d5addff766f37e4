"""The order in which code is run: top levels, then endpoints, then what else is worth it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal

from codecourt.analysis import ir
from codecourt.analysis.cues import CHARGED_UNTRACED, INPUT, Cue, Words, words_in
from codecourt.analysis.flow.classes import members_of
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Hit, Run, Slot
from codecourt.analysis.flow.objects import Func, Klass, functions_in
from codecourt.analysis.sources import Sources
from codecourt.analysis.templates.running import run_templates
from codecourt.analysis.web.conventions import conventional_endpoints, unregistered_handlers
from codecourt.analysis.web.endpoints import Endpoint, Routers
from codecourt.analysis.web.serving import serve
from codecourt.record import Skip

_TRACED_BACK = frozenset({*INPUT, "random", "digest"})
_LIBRARYS_OWN_ROUTES = 2  # a package may have a small server among its tools


class Agenda:
    def __init__(self, sources: Sources, engine: Engine) -> None:
        self.endpoints: dict[object, Endpoint] = {}
        self.failures: list[Skip] = []
        self.is_library = False
        self._sources = sources
        self._engine = engine
        self._passed_over: list[Func | Klass] = []
        self._asked: Words = set()  # the names of functions whose callers we want to see
        self._passers: Words = set()  # those of them that hand a parameter to a sink
        self._cues: dict[str, dict[bytes, list[Cue]]] = {}
        self._words: dict[object, Words] = {}
        self._runs_seen = 0
        self._registrations_seen = (0, 0)

    def work_through(self) -> None:
        """Entry points go first, so that functions are seen with their real arguments."""
        sources, engine = self._sources, self._engine
        self._load(shipped=True)
        self._serve(list(conventional_endpoints(sources, engine)))
        self._follow_up()
        self._serve(list(unregistered_handlers(engine, self.endpoints.values())))
        self._serve_again()
        self.is_library = len(self.endpoints) <= _LIBRARYS_OWN_ROUTES and sources.publishes_a_package()
        if self.is_library:
            engine.defined += [*self._passed_over, *(run.func for run in engine.runs if run.func)]
        self._follow_up()
        self._load(shipped=False)
        self._follow_up()
        run_templates(engine, sources, self._attempt)

    def is_open(self, func: Func) -> bool:
        """Whether other programs may call it, whoever else does."""
        unit, name = func.scope.unit, func.node.name
        if not self.is_library or not unit.shipped or unit.frame is None:
            return False
        exports = unit.frame.env.get(ir.EXPORTS)
        if exports is None:
            return func.scope.parent is None and (not name.startswith("_") or name.endswith("__"))
        return func.owner is not None or any(
            each.node is func.node for value in (exports, *exports.members()) for each in functions_in(value)
        )

    def _load(self, shipped: bool) -> None:
        for path, unit in self._sources.units.items():
            if unit.shipped == shipped:
                self._attempt(path, partial(self._engine.modules.frame, path))

    def _follow_up(self) -> None:
        """Twice, for the routes of application factories, which nothing in the project calls."""
        engine = self._engine
        for _ in range(2):
            if (seen := (len(engine.registrations), len(engine.mountings))) != self._registrations_seen:
                self._registrations_seen = seen
                routers = Routers(engine)
                self._serve(
                    [each for noted in list(engine.registrations) for each in routers.endpoints(noted)]
                )
                self._run_middleware()
            self._explore()

    def _run_middleware(self) -> None:
        """What comes after every route, as an error handler does, is part of no endpoint."""
        engine = self._engine
        for value in [value for mounting in engine.mountings for value in mounting.middleware]:
            for func in functions_in(engine.modules.exported(value)):
                if not engine.run_counts[func.node]:
                    self._attempt(func.scope.path, partial(engine.explore, func))

    def _serve(self, endpoints: list[Endpoint]) -> None:
        for endpoint in endpoints:
            known = self.endpoints.get(endpoint.key)
            if known is None or endpoint.detail > known.detail:
                self.endpoints[endpoint.key] = endpoint
                self._attempt(endpoint.func.scope.path, partial(serve, endpoint, self._engine))

    def _serve_again(self) -> None:
        """What one handler keeps in a global, those that ran before it must see too."""
        names = {name.encode() for name in self._engine.filled_globals}
        if not names:
            return
        stale = [
            run for run in self._engine.runs if run.func and not names.isdisjoint(self._words_of(run.func))
        ]
        for run in stale:  # grows with the callers
            if run.func and run.func.runs:
                run.func.runs.clear()
                stale += [entrance.caller for entrance in run.entrances if entrance.caller.func]
        for endpoint in self.endpoints.values():
            if not endpoint.func.runs:
                self._attempt(endpoint.func.scope.path, partial(serve, endpoint, self._engine))

    def _words_of(self, defined: Func | Klass) -> Words:
        node = defined.node
        if node not in self._words:
            self._words[node] = words_in(self._sources.encoded(defined.scope.path)[node.start : node.stop])
        return self._words[node]

    def _explore(self) -> None:
        """Runs what has a cue; then, while that raises questions for its callers, what may call it."""
        engine = self._engine
        while engine.defined:
            while engine.defined:
                defined = engine.defined.popleft()
                if (
                    isinstance(defined, Func)
                    and engine.run_counts[defined.node]
                    and not self.is_open(defined)
                ):
                    continue
                interest = self._interest(defined)
                if interest is None:
                    self._passed_over.append(defined)
                elif isinstance(defined, Func):
                    self._attempt(
                        defined.scope.path, partial(engine.explore, defined, interest == "parameters")
                    )
                else:
                    self._attempt(defined.scope.path, partial(members_of, defined))
            if self._ask_for_callers():
                engine.defined += self._passed_over
                self._passed_over = []

    def _interest(self, defined: Func | Klass) -> Literal["parameters", "body"] | None:
        """Whether it is worth running; and if so, whether it matters where its parameters go."""
        unit, node = defined.scope.unit, defined.node
        if self._sources.whole or (self.is_library and unit.shipped):
            return "parameters"
        if isinstance(defined, Klass) and unit.language.structural:  # its methods are declared elsewhere
            return "body"
        in_file = self._sources.words(unit.path)
        if unit.path not in self._cues:
            self._cues[unit.path] = self._sources.cues(unit.language).in_file(in_file)
        cues = self._cues[unit.path]
        if not cues and self._asked.isdisjoint(in_file):
            return None
        words = self._words_of(defined)
        found = [
            cue for word in words & cues.keys() for cue in cues[word] if not cue.near or cue.anchors & words
        ]
        if any(cue.sink for cue in found) or (unit.shipped and not self._passers.isdisjoint(words)):
            return "parameters"
        decorated = cues and node.decorators and isinstance(defined, Klass)  # those lie outside its span
        return "body" if found or decorated or (unit.shipped and not self._asked.isdisjoint(words)) else None

    def _ask_for_callers(self) -> bool:
        """Of the functions that return input, or that hand a parameter to a sink. Says if any was new."""
        before, runs = len(self._asked), self._engine.runs
        for run in runs[self._runs_seen :]:
            func = run.func
            if func is None or not func.scope.unit.shipped:
                continue
            returns_input = any(
                t.origin in _TRACED_BACK and type(t.root) is not Slot for t in run.result.flat.taints
            )
            passes_on = not run.entrances and _passes_on(run, 4)
            if returns_input or passes_on:
                name = func.node.name
                name = func.owner.name if func.owner and name in ("__init__", "constructor") else name
                if len(name) > 7 or not name.islower() or not func.owner:  # `get` would bring in everything
                    self._asked.add(name.encode())
                    if passes_on:
                        self._passers.add(name.encode())
        self._runs_seen = len(runs)
        return len(self._asked) > before

    def _attempt(self, path: str, work: Callable[[], object]) -> None:
        """Whatever goes wrong costs this one piece of work, and the case says so."""
        try:
            work()
        except RecursionError:
            self.failures.append(Skip(path=path, reason="nested too deeply to analyse in full", gap=True))
        except Exception as error:
            reason = f"not analysed in full, through a fault of ours ({type(error).__name__})"
            self.failures.append(Skip(path=path, reason=reason, gap=True))


def _passes_on(run: Run, depth: int) -> bool:
    for event in run.events:
        if isinstance(event, Hit):
            if event.tag in CHARGED_UNTRACED and "parameter" in event.value.origins():
                return True
        elif depth and _takes_parameter(event) and _passes_on(event, depth - 1):
            return True
    return False


def _takes_parameter(run: Run) -> bool:
    return any(group[0].origin == "parameter" for entrance in run.entrances[:1] for group in entrance.inputs)
