"""Turns what a check found into a charge, with the circumstances that the jury needs."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from codecourt.analysis.flow.frames import Hit, Run
from codecourt.analysis.flow.objects import Func
from codecourt.analysis.flow.taint import Site, Step, Taint
from codecourt.analysis.web.endpoints import Endpoint
from codecourt.analysis.words import words
from codecourt.record import Charge, Exhibit, Fact, FactKind, Rule, Severity
from codecourt.witnesses.base import Scene
from codecourt.witnesses.code.handling import Handling, handlings
from codecourt.witnesses.code.names import is_intact

_DOUBTFUL = {FactKind.UNTRACED, FactKind.UNSAFE_BY_CONSTRUCTION}
_UNSHIPPED = {FactKind.TEST_CODE, FactKind.EXAMPLE_CODE}
# Flaws that come from one habit, and are mended together.
_ONE_FIX_A_FILE = {
    "plaintext-password",
    "insecure-cookie",
    "scriptable-cookie",
    "secret-in-log",
    "log-injection",
    "error-exposure",
    "jwt-unverified",
    "no-rate-limit",
    "csrf",
    "user-enumeration",
}
_MOST_CALLERS_SHOWN = 5


class Charging:
    def __init__(self, scene: Scene, rules: Mapping[str, Rule]) -> None:
        self._scene = scene
        self._rules = rules
        self._program = scene.program
        self._sources = scene.sources

    @cached_property
    def handlings(self) -> list[Handling]:
        return handlings(self._program)

    @cached_property
    def poisoned_keys(self) -> set[str]:
        """The keys of the session under which request input is stored."""
        hits = self._program.hits("session-poisoning")
        return {
            words(hit.label)
            for hit in hits
            if any(t.origin == "request" and is_intact(t) for t in hit.value.taints)
        } - {""}

    @cached_property
    def handlings_by_site(self) -> dict[Site, list[Handling]]:
        found = defaultdict(list)
        for handling in self.handlings:
            found[handling.endpoint.func.site].append(handling)
        return found

    def charge(self, rule: str, site: Site, run: Run | None, message: str, facts: Iterable[Fact]) -> Charge:
        place = self._sources.exhibit(site)
        facts = (*facts, *self._scene.standing(place), *self._callers(run))
        kinds = {fact.kind for fact in facts}
        score = self._rules[rule].impact - 0.2 * bool(kinds & _DOUBTFUL)
        score -= 0.4 * (bool(kinds & _UNSHIPPED) and FactKind.SHIPPED not in kinds)
        score = round(max(score, 0.05), 2)
        return Charge(
            rule=rule,
            witness="code",
            cwe=self._rules[rule].cwe,
            place=place,
            scope=self.scope(site),
            message=message,
            score=score,
            label=Severity.of(score),
            facts=facts,
            group=site.path if rule in _ONE_FIX_A_FILE else "",
        )

    def as_written(self, rule: str, hit: Hit, message: str, *facts: Fact) -> Charge:
        """A flaw that the line itself shows."""
        proof = self.fact(FactKind.UNSAFE_AS_WRITTEN, message, hit.site)
        return self.charge(rule, hit.site, hit.run, message, (proof, *facts))

    def fact(self, kind: FactKind, statement: str, *sites: Site) -> Fact:
        return Fact(kind=kind, statement=statement, exhibits=tuple(map(self._sources.exhibit, sites)))

    def flow(self, kind: FactKind, statement: str, taint: Taint, sink: Site) -> Fact:
        """One exhibit for each line that the data passes."""
        steps: list[Exhibit] = []
        for step in (step for step in taint.trail if step.action != "served"):  # the framework's own call
            exhibit = self._sources.exhibit(step.site, _note(step))
            if step.site.end and (
                not steps or (steps[-1].path, steps[-1].line) != (exhibit.path, exhibit.line)
            ):
                steps.append(exhibit)
        last = self._sources.exhibit(sink, "used here")
        if len(steps) > 1 and (steps[-1].path, steps[-1].line) == (last.path, last.line):
            steps.pop()
        return Fact(kind=kind, statement=statement, exhibits=(*steps, last))

    def exposure(self, run: Run) -> tuple[Fact, ...]:
        """The least protected endpoint that leads to this run."""
        endpoints = self._program.endpoints_reaching(run)
        access = self._program.access
        weakest = min(
            endpoints, key=lambda e: (bool(access(e).login), bool(access(e).role), e.site), default=None
        )
        return () if weakest is None else self.exposure_of(weakest)

    def exposure_of(self, endpoint: Endpoint) -> tuple[Fact, ...]:
        access, title = self._program.access(endpoint), endpoint.title
        entry = self.fact(FactKind.ENTRY_POINT, f"{title} leads here.", endpoint.site)
        if access.role:
            return entry, self.fact(FactKind.BEHIND_ROLE, f"{title} checks the caller's role.", access.role)
        if access.login:
            return entry, self.fact(FactKind.BEHIND_LOGIN, f"{title} requires a login.", access.login)
        return entry, self.fact(FactKind.NO_LOGIN, f"We found no login check on {title}.", endpoint.func.site)

    def quote(self, site: Site) -> str:
        """A short piece of code, for use inside a sentence."""
        text = " ".join(self._sources.text(site).split())
        head = text.partition("(")[0]
        return f"`{text}`" if len(text) <= 48 else f"`{head}(…)`" if len(head) <= 48 else f"`{head[:44]}…`"

    def callee(self, hit: Hit) -> str:
        name = "the response" if hit.label == "return" else hit.label.removeprefix("%jsx-").partition("%")[0]
        return name if hit.label == "return" else f"`{name}`" if name else "this call"

    def scope(self, site: Site) -> str:
        """The innermost function around the place."""
        funcs = self._functions.get(site.path, [])
        before = funcs[: bisect_right(funcs, site.start, key=lambda func: func.node.start)]
        return next((func.name for func in reversed(before) if site.start < func.node.stop), "")

    @cached_property
    def _functions(self) -> dict[str, list[Func]]:
        found: defaultdict[str, dict[int, Func]] = defaultdict(dict)
        for run in self._program.engine.runs:
            if run.func and run.func.node.end:
                found[run.path].setdefault(run.func.node.start, run.func)
        return {path: [funcs[start] for start in sorted(funcs)] for path, funcs in found.items()}

    def _callers(self, run: Run | None) -> Iterator[Fact]:
        if run is None or run.func is None or not run.func.node.name:
            return
        own = run.func.site
        sites = sorted(
            {entrance.step.site for each in run.func.runs.values() for entrance in each.entrances} - {own}
        )
        if len(sites) > 1:
            statement = f"`{run.func.name}` is called from {len(sites)} places."
            yield self.fact(FactKind.CALLERS, statement, *sites[:_MOST_CALLERS_SHOWN])


def _note(step: Step) -> str:
    if step.action == "passed":
        return f"passed to {step.name or 'a callback'}"
    if step.action == "returned":
        return f"returned by {step.name or 'a callback'}"
    return "comes from here" if step.action == "read" else "joined into text"
