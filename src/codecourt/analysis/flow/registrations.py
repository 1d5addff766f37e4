"""Notes where the code registers handlers and middleware. `analysis/web` turns the notes into routes."""

from __future__ import annotations

from typing import NamedTuple

from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.objects import Hook, Lib, Subject
from codecourt.analysis.flow.values import UNKNOWN, Value, of
from codecourt.analysis.libraries import rows


class Registration(NamedTuple):
    row: rows.Route
    call: Invocation
    handlers: list[Value]
    order: int


class Mounting(NamedTuple):
    row: rows.Mount
    call: Invocation
    made: Subject | None  # the router that the call created
    middleware: list[Value]
    order: int


def route(row: rows.Route, call: Invocation) -> Value:
    engine = call.frame.engine

    def register(handlers: list[Value]) -> Value:
        engine.registrations.append(Registration(row, call, handlers, _order(call)))
        return handlers[0] if handlers else UNKNOWN

    handlers = call.pick(row.handlers)
    if not handlers:
        return of(Hook(register, registers=True))
    register(handlers)
    return call.receiver or UNKNOWN


def mount(row: rows.Mount, call: Invocation) -> Subject | None:
    made = Subject("", call.site) if row.routers == "result" else None
    call.frame.engine.mountings.append(Mounting(row, call, made, call.pick(row.middleware), _order(call)))
    return made or call.subject


def decorate(decorator: Value, call: Invocation) -> bool:
    """Applies a decorator if it registers what it decorates, and says whether it did."""
    for ref in decorator.refs:
        registers = type(ref) is Lib and any(
            isinstance(row, rows.Route | rows.Mount) for row in ref.symbol.rows
        )
        if registers or (type(ref) is Hook and ref.registers):
            call.frame.engine.call(of(ref), call)
            return True
    return False


def _order(call: Invocation) -> int:
    engine = call.frame.engine
    return len(engine.registrations) + len(engine.mountings)
