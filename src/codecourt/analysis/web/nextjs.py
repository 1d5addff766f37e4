"""Next.js: routes and pages by their files, server actions by their directive, and `middleware.ts`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codecourt.analysis import ir
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Unit
from codecourt.analysis.flow.objects import Func, Module, functions_in
from codecourt.analysis.flow.values import UNKNOWN, Value, of, read
from codecourt.analysis.sources import Sources
from codecourt.analysis.web.endpoints import Endpoint, Layer, expand

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_ROUTE = re.compile(
    r"(?P<root>(?:.*/)?)(?:app(?P<app>(?:/.*)?)/(?P<kind>route|page)|pages(?P<pages>/api/.*?)(?:/index)?)\.[jt]sx?"
)
_MIDDLEWARE_FILES = ("middleware.ts", "middleware.js", "proxy.ts", "proxy.js")
_ALL_BUT = re.compile(r"/\(\(\?!(.*)")  # as in `/((?!api|_next/static).*)`


def next_endpoints(unit: Unit, engine: Engine, sources: Sources) -> Iterator[Endpoint]:
    def endpoints(
        handler: Value, method: str, url: str, style: str, before: list[Value]
    ) -> Iterator[Endpoint]:
        for func in functions_in(handler)[:1]:
            layers = [Layer(value, func.site, shared=True) for value in before]
            yield from expand(
                Endpoint((method,), url, handler, unit.catalogue.styles[style], unit, func.site, layers)
            )

    if _directive(unit.module.body) == "use server":
        for name in engine.modules.names(Module(unit.path, unit.path, "./")):
            yield from endpoints(_exported(name, unit.path, engine), "POST", f"action:{name}", "action", [])
        return
    middleware: list[Value] = []
    if match := _ROUTE.fullmatch(unit.path):
        url = re.sub(r"/\([^/]*\)", "", match["app"] or match["pages"] or "") or "/"
        middleware = _middleware(match["root"], url, engine)
        for name, method, style in _handlers(match["kind"], unit):
            yield from endpoints(_exported(name, unit.path, engine), method, url, style, middleware)
    if b"use server" in sources.encoded(unit.path):
        for action, component in _inline_actions(unit, engine):
            # An action may close over the user whom its component has checked.
            before = [*middleware, of(component)]
            yield from endpoints(of(action), "POST", f"action:{action.node.name}", "action", before)


def _handlers(kind: str | None, unit: Unit) -> list[tuple[str, str, str]]:
    """The exports that serve requests, each with its method and style."""
    if kind == "route":
        return [(method, method, "fetch") for method in METHODS]
    if kind == "page":
        return [] if _directive(unit.module.body) == "use client" else [("default", "GET", "action")]
    return [("default", "ANY", "express")]


def _inline_actions(unit: Unit, engine: Engine) -> Iterator[tuple[Func, Func]]:
    for name in engine.modules.names(Module(unit.path, unit.path, "./")):
        for component in functions_in(_exported(name, unit.path, engine))[:1]:
            assigned = (node.value for node in component.node.body if type(node) is ir.Assign)
            for node in assigned if component.scope.unit is unit else ():
                if type(node) is ir.Function and _directive(node.body) == "use server":
                    yield Func(node, component.scope), component


def _middleware(root: str, url: str, engine: Engine) -> list[Value]:
    paths = [root + name for name in _MIDDLEWARE_FILES if root + name in engine.modules.units]
    found = (
        _exported(name, path, engine)
        for path in paths
        if _covers(read(_exported("config", path, engine), "matcher"), url)
        for name in ("middleware", "proxy", "default")
    )
    return [value for value in found if value.refs]


def _covers(matcher: Value, url: str) -> bool:
    """A matcher that is absent, or that we cannot read, covers everything."""
    patterns = [each.literal for each in matcher.members() or [matcher]]
    return any(pattern is None or _fits(pattern, url) for pattern in patterns)


def _fits(pattern: str, url: str) -> bool:
    """By the pattern's fixed start: the audited code's own expressions are never run."""
    if excluded := _ALL_BUT.match(pattern):
        starts = re.findall(r"(?:^|\|)([\w/-]+)(?=[|)])", excluded[1])
        return not url[1:].startswith(tuple(starts))
    fixed = re.split(r"[:(*]", pattern)[0]
    return url == pattern if fixed == pattern else f"{url}/".startswith(fixed)


def _exported(name: str, path: str, engine: Engine) -> Value:
    return engine.modules.member(Module(path, path, "./"), name) or UNKNOWN


def _directive(body: list[ir.Node]) -> object:
    return body[0].value if body and type(body[0]) is ir.Const else None
