"""Endpoints that no code registers: Next.js finds them by file, Connexion by an OpenAPI document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from codecourt.analysis import ir
from codecourt.analysis.flow.classes import lineage_of
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.objects import Module, functions_in
from codecourt.analysis.flow.values import of
from codecourt.analysis.libraries.rows import Style
from codecourt.analysis.sources import Sources
from codecourt.analysis.web.endpoints import Endpoint, expand
from codecourt.analysis.web.nextjs import METHODS, next_endpoints


def conventional_endpoints(sources: Sources, engine: Engine) -> Iterator[Endpoint]:
    imported = {
        node.module.partition("/")[0] for unit in sources.units.values() for node in unit.module.imports
    }
    if "connexion" in imported:
        yield from _from_openapi(sources, engine)
    for unit in sources.units.values():
        if unit.shipped and unit.language.name == "javascript":
            yield from next_endpoints(unit, engine, sources)
    yield from _from_scripts(sources, engine)


def unregistered_handlers(engine: Engine, known: Iterable[Endpoint]) -> Iterator[Endpoint]:
    """Handlers whose registration we did not see. Their URLs, and what guards those, are unknown."""
    served = {each for endpoint in known if endpoint.klass for each in lineage_of(endpoint.klass)}
    for func in dict.fromkeys(run.func for run in engine.runs if run.func):
        unit = func.scope.unit
        for style in unit.catalogue.styles.values() if unit.shipped and len(func.node.params) == 2 else ():
            if style.signature == [param.name for param in func.node.params]:
                yield Endpoint(("ANY",), f"({func.name})", of(func), style, unit, func.site, [])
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
                if method.upper() in METHODS and "operationId" in operation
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
