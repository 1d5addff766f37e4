"""The analysed program: runs the interpreter over a snapshot, and answers questions about the result."""

from __future__ import annotations

from collections import deque
from functools import cached_property

from codecourt.analysis.agenda import Agenda
from codecourt.analysis.flow.conduct import Conduct
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Hit, Run
from codecourt.analysis.flow.objects import Func
from codecourt.analysis.flow.traces import Tracer
from codecourt.analysis.lowering import room_for_trees
from codecourt.analysis.sources import Sources
from codecourt.analysis.web.access import Access, access_of
from codecourt.analysis.web.endpoints import Endpoint


class Program:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.engine = Engine(sources.units, sources.resolve, sources.whole)
        self.tracer = Tracer()
        self.conduct = Conduct()
        agenda = Agenda(sources, self.engine)
        with room_for_trees():
            agenda.work_through()
        self.endpoints = list(agenda.endpoints.values())
        self.skipped = [*sources.skipped, *dict.fromkeys(agenda.failures)]
        self.is_library = agenda.is_library  # if so, its input is what other programs pass to it
        self.is_open = agenda.is_open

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
