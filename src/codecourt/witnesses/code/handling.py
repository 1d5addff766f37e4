"""What happens when one endpoint is called."""

import re
from collections.abc import Iterator
from functools import cached_property

from codecourt.analysis.flow.frames import Hit, Run
from codecourt.analysis.flow.taint import Site, Taint
from codecourt.analysis.flow.traces import Tracer
from codecourt.analysis.flow.values import Value
from codecourt.analysis.program import Program
from codecourt.analysis.web.data import DataAccess, accesses
from codecourt.analysis.web.endpoints import Endpoint
from codecourt.analysis.words import words
from codecourt.witnesses.code.names import is_password

_DEPTH = 5
_READ_ONLY = {"GET", "HEAD", "OPTIONS", "WEBSOCKET"}
_LOGIN = re.compile(r"\b(log ?in|sign ?in|authenticate|auth|token|session)s?\b")
_CHECKER = re.compile(
    r"(check|verify|compare|match|is valid) password|(validate|check|verify) (login|credentials)"
)
_SIGNUP = re.compile(r"\b(sign ?up|regist\w+|create|change|update|edit)\b")


class Handling:
    def __init__(self, endpoint: Endpoint, program: Program) -> None:
        assert endpoint.run is not None
        self.endpoint = endpoint
        self.access = program.access(endpoint)
        self.root = endpoint.run
        self.tags = program.conduct.tags(endpoint.run)
        self._program = program

    @cached_property
    def run(self) -> Run:
        """The handler's own."""
        return next((event for event in reversed(self.root.events) if type(event) is Run), self.root)

    @cached_property
    def words(self) -> str:
        """Of its URL and its handler's name."""
        return words(f"{self.endpoint.url} {self.endpoint.name}")

    @property
    def place(self) -> Site:
        """Where a missing guard would be added: among the middleware, or on the handler."""
        return self.endpoint.site if self.endpoint.style.ordered else self.endpoint.func.site

    @property
    def read_only_method(self) -> bool:
        return _READ_ONLY.issuperset(self.endpoint.methods)

    @cached_property
    def data(self) -> list[DataAccess]:
        return accesses(self.endpoint, self._program.conduct)

    @cached_property
    def writes(self) -> list[DataAccess]:
        return [each for each in self.data if each.writes]

    @cached_property
    def runs(self) -> set[Run]:
        roots = (self.root, *(run for _, run in self.endpoint.layer_runs))
        return {run for root in roots for run in self._program.conduct.reach(root, _DEPTH + 1)}

    @cached_property
    def password_check(self) -> Site | None:
        """Where it compares a password that it was sent, if it is a login."""
        if any(
            hit.tag == "password-check"
            for _, run in self.endpoint.layer_runs
            for hit in self._program.conduct.hits(run, "password-check")
        ):
            return self.endpoint.site
        if self.access.login and not _LOGIN.search(self.words) and "session-write" not in self.tags:
            return None
        for hit in self.hits("password-check"):
            return hit.site
        if _SIGNUP.search(self.words):
            return None
        if checkers := sorted(
            run.func.site for run in self.runs if run.func and _CHECKER.fullmatch(words(run.func.node.name))
        ):
            return checkers[0]
        for hit in self.hits("compared"):
            sent = (
                [
                    any(is_password(t) and t.origin == "request" for t in self.taints(arg, hit.run))
                    for arg in hit.call.args
                ]
                if hit.call
                else []
            )
            if sent.count(True) == 1:
                return hit.site
        reads = (each.hit for each in self.data if not each.writes)
        return next((hit.site for hit in reads if any(map(is_password, self.inputs(hit)))), None)

    @cached_property
    def takes_password(self) -> bool:
        return any(is_password(taint) for hit in self.hits("named") for taint in self.inputs(hit))

    def hits(self, *tags: str) -> Iterator[Hit]:
        return self._program.conduct.hits(self.root, *tags, depth=_DEPTH + 1)

    def taints(self, value: Value, run: Run) -> list[Taint]:
        return [trace.taint for trace in self._tracer.traces(value, run)]

    def inputs(self, hit: Hit) -> list[Taint]:
        return [taint for taint in self.taints(hit.value, hit.run) if taint.origin == "request"]

    def uses_session(self) -> bool:
        """Whether the browser proves who the caller is, by a cookie that it sends on its own."""
        runs = (self.root, *(run for _, run in self.endpoint.layer_runs))
        if any("verifies-token" in self._program.conduct.tags(run) for run in runs):
            return False
        return bool(self.access.login) and not re.search(
            "jwt|token|bearer|api.?key|basic|httpauth|oauth", " ".join(self.access.middleware), re.I
        )

    def site_in_handler(self, taint: Taint, sink: Site) -> Site:
        """The last place on the way to `sink` that is still in the handler."""
        func = self.endpoint.func
        inside = [
            site
            for site in (*(step.site for step in taint.trail), sink)
            if site.path == func.scope.path and func.node.start <= site.start < func.node.stop
        ]
        return inside[-1] if inside else sink

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self.runs)


def handlings(program: Program) -> list[Handling]:
    """One for each handler and method; of the URLs that share them, the least protected."""
    units = program.sources.units
    found: dict[object, Handling] = {}
    for endpoint in program.endpoints:
        if endpoint.run is not None and units[endpoint.site.path].shipped:
            handling = Handling(endpoint, program)
            key = endpoint.func.site, endpoint.methods
            if key not in found or (found[key].access.login and not handling.access.login):
                found[key] = handling
    return sorted(found.values(), key=lambda each: each.place)
