"""Endpoints that no code registers: Next.js finds them by file, Connexion by an OpenAPI document."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from codecourt.analysis import ir
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Unit
from codecourt.analysis.flow.members import lineage_of
from codecourt.analysis.flow.objects import Module, functions_in
from codecourt.analysis.flow.values import UNKNOWN, Value, of
from codecourt.analysis.libraries.rows import Style
from codecourt.analysis.sources import Sources
from codecourt.analysis.web.endpoints import Endpoint, Layer, expand

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_NEXT_ROUTE = re.compile(
    r"(?P<root>(?:.*/)?)(?:app(?P<app>(?:/.*)?)/(?P<kind>route|page)|pages(?P<pages>/api/.*?)(?:/index)?)\.[jt]sx?"
)


def conventional_endpoints(sources: Sources, engine: Engine) -> Iterator[Endpoint]:
    imported = {
        node.module.partition("/")[0] for unit in sources.units.values() for node in unit.module.imports
    }
    if "connexion" in imported:
        yield from _from_openapi(sources, engine)
    for unit in sources.units.values():
        if unit.shipped and unit.language.name == "javascript":
            yield from _from_next(unit, engine)
    yield from _from_scripts(sources, engine)


def unregistered_handlers(engine: Engine, known: Iterable[Endpoint]) -> Iterator[Endpoint]:
    """Handler classes whose registration we did not see. Their URLs, and what guards those, are unknown."""
    served = {each for endpoint in known if endpoint.klass for each in lineage_of(endpoint.klass)}
    for klass in list(engine.classes):
        unit = klass.scope.unit
        if klass in served or not klass.node.bases or not unit.shipped:
            continue
        for style in unit.catalogue.styles.values():
            if (
                style.bases
                and lineage_of(klass)
                and any(lib.symbol.name in style.bases for lib in klass.foreign)
            ):
                yield from expand(
                    Endpoint(("ANY",), f"({klass.name})", of(klass), style, unit, klass.site, [])
                )


def _from_scripts(sources: Sources, engine: Engine) -> Iterator[Endpoint]:
    """Scripts that read the request, or include one that does. What is included is only a part of a page."""
    tops = {
        path: unit.frame.env
        for path, unit in sources.units.items()
        if unit.shipped and unit.frame and ir.SCRIPT in unit.frame.env
    }
    parts = {
        path: [
            part
            for node in sources.units[path].module.imports
            for part in engine.modules.included(path, node.module)
        ]
        for path in tops
    }
    included = {part for path in tops for part in parts[path] if part != path}
    for path, top in tops.items():
        if path not in included and any(ir.PAGE in tops.get(each, ()) for each in (path, *parts[path])):
            site = functions_in(top[ir.SCRIPT])[0].site
            yield from expand(
                Endpoint(("ANY",), f"/{path}", top[ir.SCRIPT], Style(), sources.units[path], site, [])
            )


def _from_next(unit: Unit, engine: Engine) -> Iterator[Endpoint]:
    def exported(name: str, path: str = unit.path) -> Value:
        return engine.modules.member(Module(path, path, "./"), name) or UNKNOWN

    def endpoints(name: str, method: str, url: str, style: str, root: str | None) -> Iterator[Endpoint]:
        handler = exported(name)
        for func in functions_in(handler)[:1]:
            gates = (f"{root}{stem}.{suffix}" for stem in ("middleware", "proxy") for suffix in ("ts", "js"))
            found = (
                exported(each, path)
                for path in gates
                if path in engine.modules.units
                for each in ("middleware", "proxy", "default")
            )
            layers = [Layer(value, func.site, shared=True) for value in found if value.refs]
            yield from expand(
                Endpoint((method,), url, handler, unit.catalogue.styles[style], unit, func.site, layers)
            )

    first = unit.module.body[0] if unit.module.body else None
    if type(first) is ir.Const and first.value == "use server":
        for name in engine.modules.names(Module(unit.path, unit.path, "./")):
            yield from endpoints(name, "POST", f"action:{name}", "action", None)
    elif match := _NEXT_ROUTE.fullmatch(unit.path):
        url = re.sub(r"/\([^/]*\)", "", match["app"] or match["pages"] or "") or "/"
        if match["kind"] == "route":
            for method in _METHODS:
                yield from endpoints(method, method, url, "fetch", match["root"])
        elif match["kind"] == "page":
            if not (type(first) is ir.Const and first.value == "use client"):
                yield from endpoints("default", "GET", url, "action", match["root"])
        else:
            yield from endpoints("default", "ANY", url, "express", match["root"])


def _from_openapi(sources: Sources, engine: Engine) -> Iterator[Endpoint]:
    import yaml

    importer = next(
        unit
        for unit in sources.units.values()
        if any(n.module.startswith("connexion") for n in unit.module.imports)
    )
    for path, file in sources.snapshot.files.items():
        if not path.endswith((".yml", ".yaml", ".json")) or "operationId" not in file.text:
            continue
        try:
            operations = [
                (url, method.upper(), str(operation["operationId"]))
                for url, item in yaml.load(file.text, yaml.CSafeLoader)["paths"].items()
                for method, operation in item.items()
                if method.upper() in _METHODS and "operationId" in operation
            ]
        except (yaml.YAMLError, LookupError, TypeError, AttributeError):
            continue  # not an OpenAPI document after all
        for url, method, operation_id in operations:
            spelling, _, name = operation_id.rpartition(".")
            module = sources.resolve(importer.path, spelling) if spelling else None
            handler = module and engine.modules.member(Module(module, importer.path, spelling), name)
            if handler and (funcs := functions_in(handler)):
                style = importer.catalogue.styles["flask"]
                yield from expand(Endpoint((method,), str(url), handler, style, importer, funcs[0].site, []))
