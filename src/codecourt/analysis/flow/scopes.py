"""Finds a name that is not local: in an enclosing scope, in another file, or in a library."""

from __future__ import annotations

from codecourt.analysis import ir
from codecourt.analysis.flow.classes import class_member
from codecourt.analysis.flow.frames import Frame
from codecourt.analysis.flow.members import member
from codecourt.analysis.flow.modules import exports_of
from codecourt.analysis.flow.objects import Func, Lib
from codecourt.analysis.flow.origins import library_value
from codecourt.analysis.flow.taint import Step, Taint
from codecourt.analysis.flow.values import (
    UNKNOWN,
    Value,
    collection,
    join,
    join_all,
    of,
)


def outer_name(node: ir.Name, frame: Frame) -> Value:
    """A name that is not local."""
    name, engine = node.id, frame.engine
    scope = frame
    while True:
        if frame.unit.language.implicit_receiver and (found := _implicit(node, scope)) is not None:
            return found
        if scope.parent is None:
            break
        scope = scope.parent
        if (found := scope.env.get(name)) is not None:
            reassigned = not found.refs and name in frame.unit.module.stored
            return join(found, UNKNOWN) if reassigned else found.loosened()
    if name == "arguments" and frame.run.func:
        return _arguments(frame.run.func, frame)
    if name == ir.EXPORTS:
        return exports_of(scope)
    if (found := engine.modules.unqualified(frame.unit, name)) is not None:
        return found
    symbols = [
        frame.unit.catalogue.globals.member(name),
        *(star.member(name) for star in frame.unit.foreign_stars),
    ]
    symbol = next((symbol for symbol in symbols if symbol.described), None)
    symbol = symbol or frame.unit.catalogue.parameters.get(name, symbols[0])
    return library_value(Lib(symbol), node, frame)


def _arguments(func: Func, frame: Frame) -> Value:
    """JavaScript's list of them. A function that declares none may be given anything."""
    if func.node.params:
        return collection(join_all(frame.env.get(param.name, UNKNOWN) for param in func.node.params))
    step = Step(func.site, "read", "arguments")
    return UNKNOWN.but(taints=(Taint("parameter", (func, "arguments"), trail=(step,)),))


def _implicit(node: ir.Name, scope: Frame) -> Value | None:
    func = scope.run.func
    owner = scope.klass or (func.owner if func and scope.parent is func.scope else None)
    if owner is None or class_member(owner, node.id) is None:
        return None
    receiver = scope.env.get(func.node.receiver or "") if func else None
    return member(receiver or of(owner), node.id, node, scope)
