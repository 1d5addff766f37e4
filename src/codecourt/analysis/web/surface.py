"""The attack surface, as the case record holds it."""

from __future__ import annotations

from codecourt.analysis.program import Program
from codecourt.analysis.web.data import accesses
from codecourt.analysis.web.generic_views import served_model
from codecourt.record import Route


def attack_surface(program: Program) -> tuple[Route, ...]:
    routes = []
    for endpoint in program.endpoints:
        if not program.sources.units[endpoint.site.path].shipped:
            continue
        access, site = program.access(endpoint), endpoint.func.site
        touched = accesses(endpoint, program.conduct, program.sources)
        reads = {each.model for each in touched if not each.writes}
        writes = {each.model for each in touched if each.writes}
        if model := served_model(endpoint.klass, endpoint.func):
            (reads if endpoint.methods == ("GET",) else writes).add(model.name)
        routes.append(
            Route(
                methods=endpoint.methods,
                url=endpoint.url,
                handler=endpoint.name,
                path=site.path,
                line=program.sources.line(site),
                middleware=access.middleware,
                login=bool(access.login),
                role=bool(access.role),
                csrf=bool(access.csrf),
                reads=tuple(sorted(reads - {""})),
                writes=tuple(sorted(writes - {""})),
            )
        )
    return tuple(sorted(routes, key=lambda route: (route.url, route.methods, route.path, route.line)))
