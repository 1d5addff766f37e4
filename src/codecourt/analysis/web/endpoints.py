"""Turns the registrations that the interpreter noted into endpoints with full URLs and middleware."""

from __future__ import annotations

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from codecourt.analysis import ir
from codecourt.analysis.flow.classes import class_member, lineage_of, members_of
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Frame, Run, Unit
from codecourt.analysis.flow.invocation import Invocation, describe
from codecourt.analysis.flow.objects import Func, Instance, Klass, Lib, Module, Subject, functions_in
from codecourt.analysis.flow.registrations import Mounting, Registration
from codecourt.analysis.flow.taint import HOLE, Site
from codecourt.analysis.flow.values import Value, of
from codecourt.analysis.libraries.rows import Style
from codecourt.analysis.web.generic_views import inherited_handlers

ERROR_NAMES = ("e", "err", "error", "exc", "exception")
_AFTERWARDS = "afterwards"  # the style of a mount whose middleware gets the response or the error
_DEEPEST_MOUNT = 8
_EDGE_FUNCTION = re.compile(r"supabase/functions/([^/]+)/")
_CLASS_SETTINGS = ("permission_classes", "decorators", "method_decorators", "throttle_classes")


class Layer(NamedTuple):
    """Something that a request passes on its way to the handler."""

    value: Value
    site: Site
    wraps: bool = False  # a decorator, which is given the handler and returns what is called
    shared: bool = False  # set on a router or the application, rather than on this endpoint


@dataclass(eq=False)
class Endpoint:
    methods: tuple[str, ...]
    url: str
    handler: Value
    style: Style
    unit: Unit
    site: Site  # of the registration
    layers: list[Layer]
    router: Subject | None = None
    klass: Klass | None = None
    run: Run | None = None  # stands for the framework as it calls the handler
    afterwards: list[Value] = field(default_factory=list)  # handlers of its response, or of its errors
    layer_runs: list[tuple[Layer, Run]] = field(default_factory=list)

    @property
    def func(self) -> Func:
        return functions_in(self.handler)[0]

    @property
    def name(self) -> str:
        return f"{self.klass.name}.{self.func.node.name}" if self.klass else self.func.name or "(anonymous)"

    @property
    def key(self) -> object:
        return (
            self.site,
            self.func.site,
            self.methods,
            self.klass and self.klass.node,
            self.url.rpartition("/")[2],
        )

    @property
    def detail(self) -> tuple[int, int]:
        """Grows as more is learnt of the routers above it."""
        return len(self.url), sum(layer.shared for layer in self.layers)

    @property
    def title(self) -> str:
        return f"{'/'.join(self.methods)} {self.url}"


class _Place(NamedTuple):
    """Where a router hangs."""

    parent: Subject | None
    url: str
    layers: list[Layer]
    order: int


class _Use(NamedTuple):
    layer: Layer
    url: str
    order: int


class Routers:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._made: dict[Subject, _Place] = {}
        self._hung: dict[Subject, _Place] = {}
        self._uses: defaultdict[Subject | None, list[_Use]] = defaultdict(list)
        self._afterwards: defaultdict[object, list[Value]] = defaultdict(list)
        for mounting in list(engine.mountings):
            self._mount(mounting)
        for registration in list(engine.registrations):
            for url, handlers in _entries(registration):
                for ref in handlers[-1].refs if handlers else ():
                    if type(ref) is Module and engine.modules.frame(ref.path):  # an included file of routes
                        self._hung[_file(ref.path)] = _Place(
                            _router(registration.call), url, [], registration.order
                        )

    def endpoints(self, registration: Registration) -> Iterator[Endpoint]:
        row, call = registration.row, registration.call
        style = call.frame.unit.catalogue.styles[row.style]
        for url, listed in _entries(registration):
            handlers = [self._engine.modules.exported(value) for value in _flattened(listed)]
            if not handlers:
                continue
            if any(
                type(ref) is Lib and ref.symbol.rows for ref in handlers[-1].refs[:1]
            ):  # a library's handler
                handlers.append(_stand_in("", call.site, call.frame))
            if edge := _EDGE_FUNCTION.search(call.frame.path):
                url = url or f"/functions/v1/{edge[1]}"
            url, layers = self._above(_router(call), url, registration.order if style.ordered else None)
            layers += [
                Layer(value, call.site) for value in (*_flattened(call.pick(row.middleware)), *handlers[:-1])
            ]
            endpoint = Endpoint(
                _methods(registration),
                url,
                handlers[-1],
                style,
                call.frame.unit,
                call.site,
                layers,
                _router(call),
                afterwards=self._afterwards.pop(call.frame.unit.language, []),  # once is enough
            )
            yield from expand(endpoint)

    def _mount(self, mounting: Mounting) -> None:
        row, call = mounting.row, mounting.call
        url = _text(call.first(row.url))
        parent = call.subject
        given = [self._engine.modules.exported(value) for value in _flattened(mounting.middleware)]
        late = [value for value in given if row.style == _AFTERWARDS or _handles_errors(value)]
        self._afterwards[call.frame.unit.language] += late
        given = [value for value in given if value not in late]
        layers = [
            Layer(value, call.site, shared=True) for value in given if value.refs and not _routers_in(value)
        ]
        if mounting.made is not None:
            self._made[mounting.made] = _Place(parent, url, layers, mounting.order)
            return
        children = [
            each
            for value in call.pick(row.routers)
            for each in _routers_in(self._engine.modules.exported(value))
        ]
        for child in children:
            self._hung.setdefault(child, _Place(parent, url, layers, mounting.order))
        if not children:
            self._uses[parent or _file(call.frame.path)] += [
                _Use(layer, url, mounting.order) for layer in layers
            ]

    def _above(self, router: Subject | None, url: str, order: int | None) -> tuple[str, list[Layer]]:
        """The full URL, and the middleware of every router on the way to it."""
        layers: list[Layer] = []
        for _ in range(_DEEPEST_MOUNT):
            if router is None:
                break
            uses = self._uses.get(router, ())
            layers[:0] = [
                use.layer
                for use in uses
                if (order is None or use.order < order) and _joined("", url).startswith(use.url.rstrip("*/"))
            ]
            made, hung = self._made.get(router), self._hung.get(router)
            for place in filter(None, (made, hung)):
                url = _joined(place.url, url)
                layers[:0] = place.layers
            nearest = hung or made
            router, order = (nearest.parent, order and nearest.order) if nearest else (None, None)
        return _joined("", url), layers


def expand(endpoint: Endpoint) -> Iterator[Endpoint]:
    """One endpoint for each function that the handler may be, or for each method of its class."""
    for ref in endpoint.handler.refs:
        klass = ref.klass if type(ref) is Instance else ref if type(ref) is Klass else None
        if klass is not None:
            yield from _of_class(endpoint, klass)
        elif functions_in(handler := of(ref)):
            owner = functions_in(handler)[0].owner
            layers = [*endpoint.layers, *(_class_layers(owner) if owner else ()), *_wrappers(handler)]
            yield replace(endpoint, handler=handler, layers=layers, layer_runs=[])


def _of_class(endpoint: Endpoint, klass: Klass) -> Iterator[Endpoint]:
    layers = [*endpoint.layers, *_class_layers(klass)]
    methods = _handler_names(endpoint.style, klass)
    found = {name: value for name in methods if (value := class_member(klass, name)) and functions_in(value)}
    for name in inherited_handlers(klass):
        found.setdefault(name, _stand_in(name, klass.site, klass.scope))
    for name, value in found.items():
        if not methods.get(name):
            layers += [*_wrappers(value), Layer(value, functions_in(value)[0].site)]
    for name, value in found.items():
        if method := methods.get(name):
            yield replace(
                endpoint,
                methods=(method,),
                handler=value,
                layers=[*layers, *_wrappers(value)],
                klass=klass,
                layer_runs=[],
            )


def _stand_in(name: str, site: Site, scope: Frame) -> Value:
    """For a handler whose code is in a library."""
    return of(Func(ir.Function(name, [], [], site.start, site.end, site.end), scope))


def _handles_errors(middleware: Value) -> bool:
    """Express tells an error handler by its four parameters."""
    return any(
        len(func.node.params) == 4 and func.node.params[0].name.lstrip("_") in ERROR_NAMES
        for func in functions_in(middleware)
    )


def _handler_names(style: Style, klass: Klass) -> dict[str, str]:
    """The style's methods, where a name such as `resolve_*` stands for the members that fit it."""
    return {
        name: method
        for pattern, method in style.methods.items()
        for name in (fnmatch.filter(members_of(klass), pattern) if "*" in pattern else [pattern])
    }


def _class_layers(klass: Klass) -> list[Layer]:
    layers = [
        Layer(wrapper.value, wrapper.site, wraps=True)
        for each in lineage_of(klass)
        for wrapper in each.wrappers
    ]
    layers += [Layer(of(lib), klass.site) for lib in klass.foreign]
    layers += [  # dependencies that are declared as members
        Layer(value, each.site)
        for each in lineage_of(klass)
        for value in members_of(each).values()
        if value.refs
        and type(value.refs[0]) is Func
        and value.refs[0].owner is None
        and not value.refs[0].node.receiver
        and each.scope.unit.language.name == "python"
    ]
    settings = filter(None, (class_member(klass, name) for name in _CLASS_SETTINGS))
    return layers + [Layer(value, klass.site, wraps=True) for value in _flattened(list(settings))]


def _wrappers(handler: Value) -> list[Layer]:
    wrappers = reversed(functions_in(handler)[0].wrappers)
    return [
        Layer(value, wrapper.site, wraps=True)
        for wrapper in wrappers
        for value in _flattened([wrapper.value])
    ]


def _entries(registration: Registration) -> list[tuple[str, list[Value]]]:
    """The URLs with their handlers: one, or a table of pairs."""
    if registration.row.url == "%keys":
        return [entry for table in registration.handlers for entry in _by_key("", table)]
    pairs = [
        (_text(pair.members()[0]), pair.members()[1:2])
        for table in registration.handlers
        for pair in table.members()
        if pair.length and pair.members()[0].text is not None
    ]
    return pairs or [(_text(registration.call.first(registration.row.url)), registration.handlers)]


def _by_key(url: str, table: Value) -> list[tuple[str, list[Value]]]:
    if table.fields is None:
        return [(url, [table])]
    return [entry for key, value in table.fields.items() for entry in _by_key(f"{url}/{key}", value)]


def _methods(registration: Registration) -> tuple[str, ...]:
    selector, call = registration.row.methods, registration.call
    if selector == "%name":
        words = re.findall("get|post|put|patch|del|websocket", call.name.lower()) or ["any"]
    elif selector.startswith("="):
        words = selector[1:].split()
    else:
        words = [
            value.literal or describe(value).rpartition(".")[2] or "any"
            for value in _flattened(call.pick(selector))
        ] or ["get"]
    return tuple(
        dict.fromkeys({"DEL": "DELETE", "*": "ANY"}.get(word.upper(), word.upper()) for word in words)
    )


def _flattened(values: list[Value]) -> list[Value]:
    return [
        item
        for value in values
        for item in (_flattened(value.members()) if value.length is not None else [value])
    ]


def _routers_in(value: Value) -> list[Subject]:
    return [
        ref.subject
        for ref in value.refs
        if type(ref) is Lib and ref.subject and ref.symbol.described and not ref.subject.name
    ]


def _router(call: Invocation) -> Subject:
    return call.subject or _file(call.frame.path)


def _file(path: str) -> Subject:
    return Subject("", Site(path, 0, 0))


def _text(value: Value | None) -> str:
    return "" if value is None or value.text is None else re.sub(f"{HOLE}+", "*", value.text).strip("^$")


def _joined(prefix: str, url: str) -> str:
    return f"{prefix.rstrip('/')}/{url.lstrip('/')}" if url else prefix or "/"
