"""Calls an endpoint's middleware and handler as its framework would."""

from __future__ import annotations

import re

from codecourt.analysis import ir
from codecourt.analysis.flow.declarations import typed
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Frame, Hit, Run
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.objects import Func, Instance, Lib, functions_in, is_known
from codecourt.analysis.flow.origins import caught, library_value
from codecourt.analysis.flow.taint import Mark, Site, Step, Taint
from codecourt.analysis.flow.values import UNKNOWN, Value, marked, of, read
from codecourt.analysis.libraries.rows import EVERY_HAZARD
from codecourt.analysis.web.endpoints import ERROR_NAMES, Endpoint, Layer

_DEEPEST_DEPENDENCY = 6


def serve(endpoint: Endpoint, engine: Engine) -> None:
    endpoint.layer_runs.clear()
    for layer in endpoint.layers:
        _pass_through(layer, endpoint, engine)
    frame = engine.top_level(endpoint.unit)
    endpoint.run = frame.run
    _call(endpoint.handler, endpoint, frame, handed_on=_handed_on(endpoint))
    _send_result(endpoint.func, endpoint, frame)
    for handler in endpoint.afterwards:
        for func in functions_in(handler)[:1]:
            _run_afterwards(func, endpoint, engine)


def _send_result(func: Func, endpoint: Endpoint, frame: Frame) -> None:
    """What the function that `frame` has just called returns is the response."""
    handled = next((event for event in reversed(frame.run.events) if type(event) is Run), None)
    for site, value in handled.exits if handled else ():
        body = read(value, 0) if value.length in (2, 3) else value  # with a status or headers
        inner = Frame(frame.engine, func.scope.unit, handled or frame.run, None)
        inner.record(Hit("responds", site, inner.run, body.flat, "return"))
        if endpoint.style.returns_html and body.fields is None and not is_known(body):
            inner.record(Hit("xss", site, inner.run, body, "return"))
        elif endpoint.style.signature:  # its type is in a header, but markup speaks for itself
            for taint in (taint for taint in value.flat.taints if "<" in taint.before):
                built = next((step.site for step in taint.trail if step.action == "built"), site)
                inner.record(Hit("xss", built, inner.run, Value(0, (taint,)), "return"))


def _run_afterwards(func: Func, endpoint: Endpoint, engine: Engine) -> None:
    frame = engine.top_level(func.scope.unit)
    types = map(endpoint.unit.catalogue.find, endpoint.style.params)
    others = (library_value(Lib(symbol), func.node, frame) for symbol in types)
    args = [
        caught(frame.site(param)) if param.name.lstrip("_") in ERROR_NAMES else next(others, UNKNOWN)
        for param in func.node.params
    ]
    engine.call(of(func), Invocation(frame, func.node, "", None, args, {}))
    _send_result(func, endpoint, frame)


def _pass_through(layer: Layer, endpoint: Endpoint, engine: Engine, depth: int = 0) -> Value:
    frame = engine.top_level(endpoint.unit)
    endpoint.layer_runs.append((layer, frame.run))
    value = layer.value
    if (layer.wraps or endpoint.style.wrapping) and functions_in(value):
        onward = of(Lib(endpoint.unit.catalogue.find("%next")))
        value = engine.call(value, Invocation(frame, functions_in(value)[0].node, "", None, [onward], {}))
    return _call(value, endpoint, frame, depth) if functions_in(value) else UNKNOWN


def _handed_on(endpoint: Endpoint) -> Invocation | None:
    """How the innermost of the project's decorators calls the handler: it may add the user, say."""
    for layer, run in reversed(endpoint.layer_runs):
        for inner in reversed(run.events) if layer.wraps else ():
            for event in reversed(inner.events) if isinstance(inner, Run) else ():
                if isinstance(event, Hit) and event.tag == "next":
                    return event.call
    return None


def _call(
    callee: Value, endpoint: Endpoint, frame: Frame, depth: int = 0, handed_on: Invocation | None = None
) -> Value:
    func = functions_in(callee)[0]
    frame.unit, frame.path = func.scope.unit, func.scope.path
    params = [param for param in func.node.params if param.kind == "plain"]
    types = [endpoint.unit.catalogue.find(name) for name in endpoint.style.params]
    args = [library_value(Lib(symbol), func.node, frame) for symbol in types]
    added = handed_on.keywords if handed_on else {}
    args += handed_on.args[len(args) : len(params)] if handed_on else []
    args += [
        added.get(param.name) or _argument(param, func, endpoint, frame, depth)
        for param in params[len(args) :]
    ]
    owner = endpoint.klass or func.owner
    receiver = of(Instance(owner)) if owner and func.node.receiver and type(callee.refs[0]) is Func else None
    rest = next((param for param in func.node.params if param.kind == "keywords"), None)
    spread = (rest and endpoint.style.others == "input" and _input(rest, func, endpoint)) or None
    return frame.engine.call(callee, Invocation(frame, func.node, "", receiver, args, {}, spread))


def _argument(param: ir.Param, func: Func, endpoint: Endpoint, frame: Frame, depth: int) -> Value:
    if endpoint.style.others == "unknown" or param.name in endpoint.style.supplied:
        return UNKNOWN
    engine = frame.engine
    extras = [
        engine.evaluate(node, func.scope) for node in (*param.decorators, param.default) if node is not None
    ]
    if param.type is not None:
        extras += engine.evaluate(param.type, func.scope).members()[1:]
    for extra in filter(is_known, extras):  # a dependency: the framework calls it, and passes the result
        if extra.taints:
            return extra
        layer = Layer(extra, Site(func.scope.path, param.start, param.end))
        return _pass_through(layer, endpoint, engine, depth + 1) if depth < _DEEPEST_DEPENDENCY else UNKNOWN
    declared = UNKNOWN if param.type is None else typed(UNKNOWN, param.type, func.scope)
    is_object = declared.refs and (type(declared.refs[0]) is Lib or endpoint.style.others == "plain")
    if is_object or (param.name in ("request", "req") and not param.decorators):
        return declared
    return _input(param, func, endpoint)


def _input(param: ir.Param, func: Func, endpoint: Endpoint) -> Value:
    site = Site(func.scope.path, param.start, param.end)
    value = Value(0, (Taint("request", func, (param.name,), trail=(Step(site, "read", param.name),)),))
    name = re.escape(param.name)
    if re.search(
        rf"<(int|float|uuid|slug):{name}>|\?P<{name}>(\\d|\[0-9\])|\{{{name}:(int|\\d)", endpoint.url
    ):
        return marked(value, Mark("sanitiser", endpoint.site, EVERY_HAZARD, detail="the route's pattern"))
    if (
        re.search(rf"<(str:|string:)?{name}>|\{{{name}\}}", endpoint.url)
        and func.scope.unit.language.name == "python"
    ):
        return marked(value, Mark("segment", endpoint.site))
    return value
