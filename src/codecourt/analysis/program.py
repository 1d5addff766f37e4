"""The analysed program: runs the interpreter over a snapshot, and answers questions about the result."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import cached_property, partial

from codecourt.analysis.agenda import Agenda
from codecourt.analysis.flow.conduct import Conduct
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Hit, Run
from codecourt.analysis.flow.members import members_of
from codecourt.analysis.flow.objects import Func, Klass
from codecourt.analysis.flow.traces import Tracer
from codecourt.analysis.lowering import room_for_trees
from codecourt.analysis.sources import Sources
from codecourt.analysis.templates.running import run_templates
from codecourt.analysis.web.access import Access, access_of
from codecourt.analysis.web.conventions import conventional_endpoints
from codecourt.analysis.web.endpoints import Endpoint, Routers
from codecourt.analysis.web.serving import serve
from codecourt.record import Skip


class Program:
    def __init__(self, sources: Sources, whole: bool = False) -> None:
        self._whole = whole or sources.whole
        self._agenda = Agenda(sources)
        self._passed_over: list[Func | Klass] = []
        self.sources = sources
        self.engine = Engine(sources.units, sources.resolve, self._whole)
        self.tracer = Tracer()
        self.conduct = Conduct()
        self.endpoints: list[Endpoint] = []
        self.skipped: list[Skip] = list(sources.skipped)
        with room_for_trees():
            self._run()
            run_templates(self.engine, sources, self._attempt)

    def hits(self, *tags: str) -> list[Hit]:
        return [hit for tag in tags for hit in self.engine.hits.get(tag, ())]

    def endpoints_reaching(self, run: Run) -> list[Endpoint]:
        seen, queue = {run}, deque([run])
        found: dict[Endpoint, None] = {}
        while queue:
            current = queue.popleft()
            if current in self._served:
                found[self._served[current]] = None
            callers = [entrance.caller for entrance in current.entrances]
            if current.func and not callers:  # a closure that we explored belongs to what defined it
                callers = [current.func.scope.run]
            queue += [caller for caller in callers if caller not in seen]
            seen.update(callers)
        return list(found)

    @cached_property
    def is_library(self) -> bool:
        """With no routes of its own, its input is what other programs pass to its functions."""
        return not any(self.sources.units[endpoint.site.path].shipped for endpoint in self.endpoints)

    def access(self, endpoint: Endpoint) -> Access:
        return self._access[endpoint]

    @cached_property
    def _access(self) -> dict[Endpoint, Access]:
        with room_for_trees():
            return {
                endpoint: access_of(endpoint, self.conduct, self.engine, self.sources)
                for endpoint in self.endpoints
            }

    def is_called(self, func: Func) -> bool:
        """Whether shipped code, or a framework, is seen to call it."""
        return func.node in self._called

    @cached_property
    def _served(self) -> dict[Run, Endpoint]:
        return {run: e for e in self.endpoints for run in (e.run, *(run for _, run in e.layer_runs)) if run}

    @cached_property
    def _called(self) -> set[object]:
        units = self.sources.units
        return {
            run.func.node
            for run in self.engine.runs
            if run.func
            and any(
                units[each.caller.path].shipped and each.caller.func is not run.func for each in run.entrances
            )
        }

    def _run(self) -> None:
        """Entry points first, so that functions are seen with their real arguments; then whatever is left."""
        for shipped in (True, False):
            for path, unit in self.sources.units.items():
                if unit.shipped == shipped:
                    self._attempt(path, partial(self.engine.modules.frame, path))
            if shipped:
                self._conventional = list(conventional_endpoints(self.sources, self.engine))
            self._serve()
            self._explore()
            self._serve()  # the routes of application factories, which nothing in the project calls
            self._explore()

    def _serve(self) -> None:
        registrations = list(self.engine.registrations)
        routers = Routers(self.engine)
        registered = [
            endpoint for registration in registrations for endpoint in routers.endpoints(registration)
        ]
        known = {endpoint.key: endpoint for endpoint in self.endpoints}
        for endpoint in (*self._conventional, *registered):
            old = known.get(endpoint.key)
            if old is None or endpoint.detail > old.detail:
                known[endpoint.key] = endpoint
                self._attempt(endpoint.func.scope.path, partial(serve, endpoint, self.engine))
        self.endpoints = list(known.values())

    def _explore(self) -> None:
        """Runs what has a cue; then, while that raises questions for its callers, what may call it."""
        engine = self.engine
        while engine.defined:
            passed_over = []
            while engine.defined:
                defined = engine.defined.popleft()
                if type(defined) is Func and engine.run_counts[defined.node]:
                    continue
                if not self._whole and not self._agenda.has_cue(defined):
                    passed_over.append(defined)
                else:
                    work = (
                        partial(engine.explore, defined)
                        if type(defined) is Func
                        else partial(members_of, defined)
                    )
                    self._attempt(defined.scope.path, work)
            self._passed_over += passed_over
            if self._agenda.ask_for_callers(engine.runs):
                engine.defined += self._passed_over
                self._passed_over = []

    def _attempt(self, path: str, work: Callable[[], object]) -> None:
        try:
            work()
        except RecursionError:
            self.skipped.append(Skip(path=path, reason="nested too deeply to analyse in full", gap=True))
