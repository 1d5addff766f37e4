"""The value of each kind of IR node."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from codecourt.analysis import ir
from codecourt.analysis.flow import calls, declarations, operators, statements, stores
from codecourt.analysis.flow.frames import Frame
from codecourt.analysis.flow.guards import guarded
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.members import member
from codecourt.analysis.flow.objects import Func, Klass, Lib, Link, Module, Wrapper
from codecourt.analysis.flow.origins import caught
from codecourt.analysis.flow.registrations import decorate
from codecourt.analysis.flow.scopes import outer_name
from codecourt.analysis.flow.taint import Step
from codecourt.analysis.flow.values import (
    HARMLESS,
    UNKNOWN,
    Value,
    blend,
    collection,
    concatenate,
    constant,
    join,
    join_all,
    mapping,
    merge,
    of,
    sequence,
    write,
)


def evaluate(node: ir.Node, frame: Frame) -> Value:
    return _HANDLERS[type(node)](node, frame)


def _const(node: ir.Const, frame: Frame) -> Value:
    return constant(node.value)


def _name(node: ir.Name, frame: Frame) -> Value:
    value = frame.env.get(node.id) or outer_name(node, frame)
    if value.refs and (type(value.refs[0]) is Link or type(value.refs[-1]) is Link):
        value = frame.engine.modules.follow(value)
    return guarded(value, frame.guards) if frame.guards else value


def _attr(node: ir.Attr, frame: Frame) -> Value:
    value = member(evaluate(node.obj, frame), node.name, node, frame)
    return guarded(value, frame.guards) if frame.guards else value


def _index(node: ir.Index, frame: Frame) -> Value:
    value = operators.item(evaluate(node.obj, frame), evaluate(node.key, frame), node, frame)
    return guarded(value, frame.guards) if frame.guards else value


def _slice(node: ir.Slice, frame: Frame) -> Value:
    value = evaluate(node.obj, frame)
    low, high = (None if bound is None else evaluate(bound, frame) for bound in (node.low, node.high))
    return operators.cut(value, low, high)


def _element(node: ir.Element, frame: Frame) -> Value:
    return operators.element(evaluate(node.obj, frame), frame)


def _spread(node: ir.Spread, frame: Frame) -> Value:
    return operators.element(evaluate(node.value, frame), frame)


def _seq(node: ir.Seq, frame: Frame) -> Value:
    items = [evaluate(item, frame) for item in node.items]
    if any(type(item) is ir.Spread for item in node.items):
        return collection(join_all(items))
    return sequence(items)


def _map(node: ir.Map, frame: Frame) -> Value:
    result = None
    fields: dict[Hashable, Value] = {}
    for entry in node.entries:
        value = evaluate(entry.value, frame)
        written = UNKNOWN if entry.key is None else evaluate(entry.key, frame)
        key = written.key
        if key is not None:
            if type(key) is str:
                stores.announce(key, value, entry, frame)
            fields[key] = value
            continue
        result = mapping(fields) if result is None else merge(result, mapping(fields))
        result, fields = (
            merge(result, value)
            if entry.key is None
            else write(operators.with_key(result, written), None, value),
            {},
        )
    return mapping(fields) if result is None else merge(result, mapping(fields))


def _text(node: ir.Text, frame: Frame) -> Value:
    return concatenate(
        [evaluate(part, frame) for part in node.parts], lambda: Step(frame.site(node), "built")
    )


def _opaque(node: ir.Opaque, frame: Frame) -> Value:
    return join(blend([evaluate(part, frame) for part in node.parts]), UNKNOWN) if node.parts else UNKNOWN


def _typed(node: ir.Typed, frame: Frame) -> Value:
    return declarations.typed(evaluate(node.value, frame), node.type, frame)


def _import(node: ir.Import, frame: Frame) -> Value:
    return frame.engine.modules.follow(_link(node, frame))


def _link(node: ir.Import, frame: Frame) -> Value:
    value = frame.engine.modules.load(node.module, frame.unit)
    ref = value.refs[0] if value.refs else None
    if node.name is None or ref is None:
        return value
    if node.name == "*":
        if type(ref) is Module:
            frame.unit.stars.append(ref)
        elif type(ref) is Lib:
            frame.unit.foreign_stars.append(ref.symbol)
        return HARMLESS
    if type(ref) is Module:
        return of(Link(ref, node.name))
    if node.name == "default":
        return value
    return member(value, node.name, node, frame)


def _assign(node: ir.Assign, frame: Frame) -> Value:
    value = _link(node.value, frame) if type(node.value) is ir.Import else evaluate(node.value, frame)
    stores.assign(node, value, frame)
    return value


def _block(node: ir.Block, frame: Frame) -> Value:
    return statements.execute(node.body, frame, wanted=True)


def _caught(node: ir.Caught, frame: Frame) -> Value:
    return caught(frame.site(node))


def _function(node: ir.Function, frame: Frame) -> Value:
    scope = frame.parent if frame.klass and frame.parent else frame  # a method does not see its class's names
    return _define(Func(node, scope, frame.klass), frame)


def _class(node: ir.Class, frame: Frame) -> Value:
    frame.engine.classes.append(Klass(node, frame))
    return _define(frame.engine.classes[-1], frame)


def _define(defined: Func | Klass, frame: Frame) -> Value:
    """Decorators apply from the inside out, so a route sees only the ones beneath it."""
    for node in reversed(defined.node.decorators):
        decorator = evaluate(node, frame)
        site = frame.site(node if isinstance(node, ir.Name | ir.Attr | ir.Call) else defined.node)
        if not decorate(decorator, Invocation(frame, site, "", None, [of(defined)], {})):
            wrappers = (*defined.wrappers, Wrapper(decorator, site))
            if type(defined) is Func:
                defined = replace(defined, wrappers=wrappers)
            else:
                defined.wrappers = wrappers
    frame.engine.defined.append(defined)
    return of(defined)


_HANDLERS: dict[type, Callable[[Any, Frame], Value]] = {
    ir.Const: _const,
    ir.Name: _name,
    ir.Attr: _attr,
    ir.Index: _index,
    ir.Slice: _slice,
    ir.Element: _element,
    ir.Call: calls.evaluate_call,
    ir.Spread: _spread,
    ir.Seq: _seq,
    ir.Map: _map,
    ir.Text: _text,
    ir.Op: operators.operate,
    ir.Not: operators.negate,
    ir.Opaque: _opaque,
    ir.Typed: _typed,
    ir.Import: _import,
    ir.Assign: _assign,
    ir.Block: _block,
    ir.If: statements.branch,
    ir.Switch: statements.switch,
    ir.Loop: statements.loop,
    ir.Caught: _caught,
    ir.Try: statements.attempt,
    ir.Return: statements.finish,
    ir.Raise: statements.fail,
    ir.Jump: statements.jump,
    ir.Function: _function,
    ir.Class: _class,
}
