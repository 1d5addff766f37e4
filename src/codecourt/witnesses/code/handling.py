"""What happens when one endpoint is called."""

import re
from collections.abc import Iterator
from functools import cached_property

from codecourt.analysis.flow.frames import Hit, Run
from codecourt.analysis.flow.objects import Func, Lib
from codecourt.analysis.flow.taint import Site, Taint
from codecourt.analysis.flow.traces import Tracer
from codecourt.analysis.flow.values import Value
from codecourt.analysis.program import Program
from codecourt.analysis.web.data import DataAccess, accesses
from codecourt.analysis.web.endpoints import Endpoint
from codecourt.analysis.words import words
from codecourt.witnesses.code.names import is_password, key_of, source_of

_DEPTH = 5
_READ_ONLY = {"GET", "HEAD", "OPTIONS", "WEBSOCKET"}
_LOGIN = re.compile(r"\b(log ?in|sign ?in|authenticate|auth|token|session)s?\b")
_CHECKER = re.compile(
    r"(check|verify|compare|match|is valid) password|(validate|check|verify) (login|credentials)"
)
_SIGNUP = re.compile(r"\b(sign ?up|regist\w+|create|change|update|edit)\b")
_STRING_OR_COMMENT = re.compile(
    rb"""(?s:"{3}.*?(?:"{3}|\Z)|/\*.*?(?:\*/|\Z))|(?P<string>"[^"\n]*"|'[^'\n]*'|`[^`\n]*`)|(?:#|//).*"""
)
_SUPABASE_TABLES = ("%Table", "%supabase.from")
_SERVICE_CLIENT = re.compile("admin|service", re.I)
_SERVICE_KEY = re.compile(rb"SERVICE_(ROLE|KEY)|SUPABASE_SECRET|create(Admin|Service)")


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

    @cached_property
    def code(self) -> str:
        """The handler's, without comments."""
        return code_of(self.endpoint.func, self._program).decode(errors="replace")

    @property
    def place(self) -> Site:
        """Where a missing guard would be added: among the middleware, or on the handler."""
        return self.endpoint.site if self.endpoint.style.ordered else self.endpoint.func.site

    @property
    def read_only_method(self) -> bool:
        return _READ_ONLY.issuperset(self.endpoint.methods)

    @cached_property
    def data(self) -> list[DataAccess]:
        """What it reads and writes, but for what the database's own policies guard."""
        found = accesses(self.endpoint, self._program.conduct, self._program.sources)
        return [each for each in found if not self._is_under_policies(each.hit)]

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
        if any("password-check" in self._program.conduct.tags(run) for _, run in self.endpoint.layer_runs):
            return self.endpoint.site
        if self.access.login and not _LOGIN.search(self.words) and "session-write" not in self.tags:
            return None
        if checks := [hit.site for hit in self.hits("password-check") if not _is_by_token(hit)]:
            return checks[0]
        return None if _SIGNUP.search(self.words) else next(self._own_password_checks(), None)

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
        conduct = self._program.conduct
        if any("verifies-token" in conduct.tags(run) for run in runs):
            checks = (hit for run in runs for hit in conduct.hits(run, "verifies-token", depth=_DEPTH + 1))
            return any("cookie" in source_of(taint) for hit in checks for taint in self.inputs(hit))
        return bool(self.access.login) and not self.access.by_token

    def site_in_handler(self, taint: Taint, sink: Site) -> Site:
        """The last place on the way to `sink` that is still in the handler."""
        func = self.endpoint.func
        inside = [
            site
            for site in (*(step.site for step in taint.trail), sink)
            if site.path == func.scope.path and func.node.start <= site.start < func.node.stop
        ]
        return inside[-1] if inside else sink

    def sends_stored(self, key: re.Pattern[str] | None = None) -> bool:
        """Whether the response holds stored data, under such a name if one is given."""
        sent = (taint for hit in self.hits("responds") for taint in self.taints(hit.value, hit.run))
        return any(taint.origin == "stored" and (not key or key.search(key_of(taint))) for taint in sent)

    def _own_password_checks(self) -> Iterator[Site]:
        """By a helper's name, by a comparison, or by a query for the user who has this password."""
        funcs = (run.func for run in self.runs if run.func)
        yield from sorted(func.site for func in funcs if _CHECKER.fullmatch(words(func.node.name)))
        for hit in self.hits("compared"):
            if hit.call and sum(self._is_sent_password(side, hit.run) for side in hit.call.args) == 1:
                yield hit.site
        for hit in (each.hit for each in self.data if not each.writes):
            if self._is_sent_password(hit.value, hit.run) or self._matches_a_digest(hit):
                yield hit.site

    def _is_sent_password(self, value: Value, run: Run) -> bool:
        return any(taint.origin == "request" and is_password(taint) for taint in self.taints(value, run))

    def _matches_a_digest(self, query: Hit) -> bool:
        hashed = self.hits("weak-hash", "fast-hash", "hashes")
        return "digest" in query.value.origins() and any(
            self._is_sent_password(hit.value, hit.run) for hit in hashed
        )

    def _is_under_policies(self, hit: Hit) -> bool:
        """Supabase applies row-level security to every client but one with the service key."""
        refs = hit.call.receiver.refs if hit.call and hit.call.receiver else ()
        if not any(type(ref) is Lib and ref.symbol.name.startswith(_SUPABASE_TABLES) for ref in refs):
            return False
        sources = self._program.sources
        client = sources.text(hit.site).partition("(")[0]
        return not _SERVICE_CLIENT.search(client) and not _SERVICE_KEY.search(sources.encoded(hit.site.path))

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self.runs)


def code_of(func: Func, program: Program) -> bytes:
    """Its text with the comments blanked, for they prove nothing. Offsets are kept."""
    source = program.sources.encoded(func.scope.path)[func.node.start : func.node.stop]
    return _STRING_OR_COMMENT.sub(lambda found: found["string"] or b" " * len(found[0]), source)


def _is_by_token(check: Hit) -> bool:
    """Django's `authenticate` takes any credentials, and a link's token cannot be guessed."""
    return check.call is not None and "token" in check.call.keywords


def handlings(program: Program) -> list[Handling]:
    """One for each handler and method; of the URLs that share them, the least protected."""
    units = program.sources.units
    found: dict[object, Handling] = {}
    for endpoint in program.endpoints:
        if endpoint.run is not None and units[endpoint.site.path].shipped:
            handling = Handling(endpoint, program)
            key = endpoint.func.site, endpoint.func.node.name, endpoint.methods
            if key not in found or (found[key].access.login and not handling.access.login):
                found[key] = handling
    return sorted(found.values(), key=lambda each: each.place)
