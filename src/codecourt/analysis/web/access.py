"""What protects an endpoint. The project's own helpers count, and are known by what they do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import commonpath

from codecourt.analysis import ir
from codecourt.analysis.flow.conduct import Conduct
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Hit, Run
from codecourt.analysis.flow.invocation import describe
from codecourt.analysis.flow.objects import Klass, Lib, functions_in
from codecourt.analysis.flow.taint import Site, Taint
from codecourt.analysis.flow.values import Value
from codecourt.analysis.libraries.rows import Effect
from codecourt.analysis.sources import Sources
from codecourt.analysis.web.endpoints import Endpoint, Layer
from codecourt.analysis.words import words

ROLE_WORDS = re.compile(
    r"admin|role|staff|superuser|perm|privilege|scope|\bcan|authori[sz]e|manager|moderator", re.I
)
_NOT_A_LOGIN = re.compile(r"csrf|xsrf|nonce|flash|theme|locale|lang|cart|message|next|return", re.I)
_IS_LOGGED_IN = re.compile(
    r"\(?\s*[\w.$:>()-]*(authenticated|check|logged_?in|signed_?in|user(_?id)?)(\(\))?\s*(\)?$|&&|and\b)",
    re.I,
)
_TOKEN_NAMES = re.compile("jwt|token|bearer|api.?key|basic|httpauth|oauth", re.I)
_ASKS_FOR_ABSENCE = re.compile(r"!|\b(not|none|null|nil|undefined|false|empty)\b|anonymous|guest", re.I)
# By the words of a middleware's name.
_NAMES = {
    "login": re.compile(
        r"\b(auth|authn|authenticat\w+|authori[sz]\w+|log(ged)? ?in|signed in|protect(ed)?|guard|jwt"
        r"|token|api ?key"
        r"|current (\w+ )?user|require (user|session))\b"
    ),
    "role": re.compile(r"\b(admin|role|staff|superuser|permission|rbac|acl|casbin)s?\b"),
    "csrf": re.compile(r"[cx]srf(?!.?exempt)"),
    "rate-limit": re.compile(r"limit|throttl|brute|slow ?down|captcha"),
}
_BY_TAG = {
    "login-required": "login",
    "verifies-token": "login",
    "role-required": "role",
    "csrf": "csrf",
    "csrf-exempt": "csrf-exempt",
    "rate-limit": "rate-limit",
    "only-post": "only-post",
    "open-to-all": "open-to-all",
}


@dataclass(frozen=True)
class Access:
    controls: dict[str, Site]  # one of the values of `_BY_TAG` -> where it is applied
    middleware: tuple[str, ...]
    by_token: bool  # the caller may prove who it is by something that a browser does not send unasked

    @property
    def login(self) -> Site | None:
        return self.controls.get("login") or self.controls.get("role")

    @property
    def role(self) -> Site | None:
        return self.controls.get("role")

    @property
    def csrf(self) -> Site | None:
        return None if "csrf-exempt" in self.controls else self.controls.get("csrf")


def access_of(endpoint: Endpoint, conduct: Conduct, engine: Engine, sources: Sources) -> Access:
    controls: dict[str, Site] = {}
    delegated = _guards_of_delegates(endpoint.run, conduct, sources) if endpoint.run else []
    names = []
    for layer, run in endpoint.layer_runs:
        names.append(_name_of(layer, sources))
        for control in _of_layer(layer, names[-1], run, conduct, sources):
            controls.setdefault(control, layer.site)
    if endpoint.run is not None:
        for control, site in _of_code(endpoint.run, conduct, sources, in_handler=True):
            controls.setdefault(control, site)
    if delegated:
        controls.setdefault("login", delegated[0])
    controls = _by_url(endpoint, engine) | controls
    for control in ("login", "role", "csrf", "rate-limit"):
        for hit in engine.hits.get(f"{control}-everywhere", ()):
            covers = not isinstance(hit.row, Effect) or hit.row.only_with in " ".join(names)
            if "open-to-all" in controls and control in ("login", "role"):
                continue
            if covers and sources.units[hit.site.path].language is endpoint.unit.language:
                controls.setdefault(control, hit.site)
    if engine.hits.get("csrf-off") and controls.get("csrf") in [
        hit.site for hit in engine.hits["csrf-everywhere"]
    ]:
        del controls["csrf"]
    by_token = controls.get("login") in delegated or any(
        _TOKEN_NAMES.search(name) and (not layer.shared or layer.site in controls.values())
        for name, (layer, _) in zip(names, endpoint.layer_runs, strict=True)
    )
    return Access(controls, tuple(dict.fromkeys(filter(None, names))), by_token)


def is_about_role(taint: Taint) -> bool:
    return any(ROLE_WORDS.search(key) for key in taint.path)


def _guards_of_delegates(run: Run, conduct: Conduct, sources: Sources) -> list[Site]:
    """A view may only choose between others, which have the decorators."""
    called = conduct.reach(run, 2) - conduct.reach(run, 1)
    wrappers = (wrapper for each in called if each.func for wrapper in each.func.wrappers)
    layers = (Layer(wrapper.value, wrapper.site, wraps=True) for wrapper in wrappers)
    return sorted(layer.site for layer in layers if _NAMES["login"].search(words(_name_of(layer, sources))))


def _by_url(endpoint: Endpoint, engine: Engine) -> dict[str, Site]:
    """A table of URL patterns, as in a filter chain: the first line that matches decides."""

    def order(hit: Hit) -> tuple[int, str, int]:  # of several applications' tables, the nearest comes first
        return -len(commonpath([hit.site.path, endpoint.site.path])), hit.site.path, hit.site.end

    hits = (hit for tag in ("urls-open", "urls-login", "urls-role") for hit in engine.hits.get(tag, ()))
    for hit in sorted(hits, key=order):
        listed = hit.call.receiver if hit.call else None
        if listed is not None and listed.fields is not None and _matches(listed, endpoint):
            return {} if hit.tag == "urls-open" else {hit.tag.removeprefix("urls-"): hit.site}
    return {}


def _matches(listed: Value, endpoint: Endpoint) -> bool:
    """Perhaps an HTTP method, then patterns. With none, every URL matches."""
    words = [describe(each) for item in listed.members() for each in item.members() or [item]]
    method = re.search(r"\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$", words[0]) if words else None
    if method and method[0] not in endpoint.methods:
        return False
    patterns, url = words[bool(method) :], endpoint.url
    return not patterns or any(fnmatchcase(url, each) or each == f"{url}/**" for each in patterns)


def _of_layer(layer: Layer, name: str, run: Run, conduct: Conduct, sources: Sources) -> Iterator[str]:
    described = False
    for ref in layer.value.refs:
        if type(ref) is Lib:
            tags = [row.tag for row in ref.symbol.rows if type(row) is Effect]
            yield from (_BY_TAG[tag] for tag in tags if tag in _BY_TAG)
            described |= bool(tags)
    refuses = any(conduct.hits(run, "raise", "refuses", depth=2 if layer.shared else 5))
    if layer.shared and _lets_strangers_by(run, conduct, sources):
        refuses = False
    only_looks_up = layer.shared and not refuses
    for control, _ in _of_code(run, conduct, sources, in_handler=not layer.shared):
        if not (only_looks_up and control in ("login", "role")):
            yield control
    # Where we cannot see what it does, or see only that it can refuse, its name has to serve.
    named = (
        [] if described else [control for control, pattern in _NAMES.items() if pattern.search(words(name))]
    )
    for control in ["csrf"] if "csrf" in named else named:
        if refuses or not functions_in(layer.value) or control not in ("login", "role"):
            yield control


def _of_code(run: Run, conduct: Conduct, sources: Sources, in_handler: bool) -> Iterator[tuple[str, Site]]:
    direct = {event for event in run.events if type(event) is Run}
    for hit in conduct.hits(run, "gate", *_BY_TAG, depth=5):
        if hit.tag != "gate":
            yield _BY_TAG[hit.tag], hit.site
        elif _refuses_only_users(hit, sources, in_handler):
            continue
        elif (in_handler and _is_within(hit, direct)) or not conduct.tags(hit.run).isdisjoint(
            ("raise", "refuses")
        ):
            for taint in hit.value.taints:
                if taint.origin == "identity" and not any(map(_NOT_A_LOGIN.search, taint.path)):
                    yield "role" if is_about_role(taint) else "login", hit.site
                elif any(_NAMES["csrf"].search(key.lower()) for key in taint.path):
                    yield "csrf", hit.site


def _refuses_only_users(gate: Hit, sources: Sources, in_handler: bool) -> bool:
    """A login page turns away those who are logged in, and a hook may turn away the banned."""
    if gate.label != "refuses":
        return False
    condition = sources.text(gate.site)
    return bool(_IS_LOGGED_IN.match(condition)) or not (in_handler or _ASKS_FOR_ABSENCE.search(condition))


def _lets_strangers_by(run: Run, conduct: Conduct, sources: Sources) -> bool:
    """Whether its checks all lie under `if logged_in():`."""
    own = (hit for hit in conduct.hits(run, "gate", "test", depth=1) if "identity" in hit.value.origins())
    first = next(own, None)
    if first is None or first.tag != "test" or _ASKS_FOR_ABSENCE.search(sources.text(first.site)):
        return False
    func = first.run.func
    last = func.node.body[-1] if func else None
    return type(last) is ir.If and last.start == first.site.start and not last.orelse


def _is_within(hit: Hit, runs: set[Run]) -> bool:
    """Whether the hit is in one of these functions, or in a callback that one of them defines."""
    run: Run | None = hit.run
    while run is not None and run not in runs:
        run = run.func.scope.run if run.func else None
    return run is not None


def _name_of(layer: Layer, sources: Sources) -> str:
    for func in functions_in(layer.value):
        if func.name:
            return func.name
    for ref in layer.value.refs:
        if type(ref) is Klass:
            return ref.name
        if type(ref) is Lib:
            return ref.symbol.name.removeprefix("global.")
    return sources.text(layer.site).partition("(")[0].strip("@ ")[:80] if layer.wraps else ""
