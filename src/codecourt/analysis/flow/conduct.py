"""What a run does, by itself or through anything that it calls."""

from __future__ import annotations

from collections.abc import Iterator

from codecourt.analysis.flow.frames import Hit, Run


class Conduct:
    def __init__(self) -> None:
        self._tags: dict[Run, frozenset[str]] = {}
        self._called: dict[Run, set[Run]] = {}

    def tags(self, run: Run) -> frozenset[str]:
        found = self._tags.get(run)
        if found is None:
            self._tags[run] = frozenset()  # recursion adds nothing
            own = frozenset(event.tag for event in run.events if type(event) is Hit)
            found = self._tags[run] = own.union(
                *{self.tags(event) for event in run.events if type(event) is Run}
            )
        return found

    def reach(self, run: Run, depth: int) -> set[Run]:
        reached, frontier = {run}, {run}
        for _ in range(depth):
            frontier = {callee for each in frontier for callee in self._callees(each)} - reached
            reached |= frontier
        return reached

    def _callees(self, run: Run) -> set[Run]:
        if run not in self._called:
            self._called[run] = {event for event in run.events if type(event) is Run}
        return self._called[run]

    def hits(self, run: Run, *tags: str, depth: int = 12) -> Iterator[Hit]:
        """In the order in which they happen, at most `depth` calls down."""
        seen = {run}

        def walk(current: Run, left: int) -> Iterator[Hit]:
            for event in current.events:
                if isinstance(event, Hit):
                    if event.tag in tags:
                        yield event
                elif left and event not in seen and not self.tags(event).isdisjoint(tags):
                    seen.add(event)
                    yield from walk(event, left - 1)

        return walk(run, depth)
