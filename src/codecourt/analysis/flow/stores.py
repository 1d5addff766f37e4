"""Assignment, and change in place. Values are immutable, so a change rebinds what holds the value."""

from __future__ import annotations

from collections.abc import Hashable

from codecourt.analysis import ir
from codecourt.analysis.flow.classes import members_of, prototype_of
from codecourt.analysis.flow.frames import Frame, Hit
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.library import call_library
from codecourt.analysis.flow.objects import Func, Instance, Klass, Lib, Module
from codecourt.analysis.flow.operators import with_key
from codecourt.analysis.flow.shapes import coarse
from codecourt.analysis.flow.values import UNKNOWN, Value, constant, join, write

_MOST_ALIASES_SOUGHT = 100


def assign(node: ir.Assign, value: Value, frame: Frame) -> None:
    target = node.target
    if type(target) is ir.Name:
        announce(target.id, value, node, frame)
        if frame.assigned is not None and value.taints:
            frame.assigned[target.id] = join(frame.assigned.get(target.id, value), value)
        if node.declares:
            frame.env[target.id] = value
        else:
            _set_name(target.id, value, frame, in_place=False)
    elif isinstance(target, ir.Attr | ir.Index):
        holder = frame.engine.evaluate(target.obj, frame)
        key = (
            constant(target.name) if isinstance(target, ir.Attr) else frame.engine.evaluate(target.key, frame)
        )
        store(holder, key, value, node, frame)
        _set_member(target.obj, with_key(holder, key), key.key, value, frame)


def store(holder: Value, key: Value, value: Value, node: ir.Spanned, frame: Frame) -> None:
    """Tells library rows of `holder[key] = value`, as a call of `name=` or of `[]=`."""
    name = key.literal
    call = None
    for ref in holder.refs:
        if type(ref) is Lib and ref.symbol.described:
            for symbol in (ref.symbol.member(f"{name}="), ref.symbol.member("[]=")):
                if symbol.rows:
                    call = call or Invocation(frame, node, name or "", holder, [value, key], {})
                    call_library(Lib(symbol, ref.subject), call)
    if name is not None:
        announce(name, value, node, frame, holder)
    elif key.taints:
        Invocation(frame, node, "", holder, [value, key], {}).record("computed-store", key)


def announce(name: str, value: Value, node: ir.Spanned, frame: Frame, holder: Value | None = None) -> None:
    """Notes that a value goes by this name: a variable, a member, a key or a keyword."""
    symbol = frame.unit.catalogue.stores.get(name)
    if symbol is not None:
        call_library(Lib(symbol), Invocation(frame, node, name, holder, [value], {}))
    if value.taints and (len(value.taints) > 1 or value.taints[0].origin != "parameter"):
        call = Invocation(frame, node, name, holder, [value], {}) if holder else None
        frame.record(Hit("named", frame.site(node), frame.run, value, name, call))


def rebind(node: ir.Node, value: Value, frame: Frame) -> None:
    """The object that `node` evaluated to has become `value`."""
    if type(node) is ir.Name:
        _set_name(node.id, value, frame, in_place=True)
    elif isinstance(node, ir.Attr | ir.Index) and _is_plain(node.obj):
        key = node.name if isinstance(node, ir.Attr) else frame.engine.evaluate(node.key, frame).key
        _set_member(node.obj, frame.engine.evaluate(node.obj, frame), key, value, frame)
    elif type(node) is ir.Call and type(node.func) is ir.Attr and value.text is not None:
        rebind(node.func.obj, value, frame)  # a chain of appends


def _set_name(name: str, value: Value, frame: Frame, in_place: bool) -> None:
    env = frame.env
    old = env.get(name)
    if old is not None:
        if in_place:
            shared = old.fields is not None and len(env) < _MOST_ALIASES_SOUGHT
            for alias in [other for other, held in env.items() if held is old] if shared else [name]:
                env[alias] = value
                frame.altered.add(alias)
            if shared and value.flat.taints and not old.flat.taints:
                _update_holders(old, value, frame)
        else:
            env[name] = value
        return
    func = frame.run.func
    if frame.unit.language.implicit_receiver and func and func.node.receiver:
        rebind(ir.Attr(ir.Name(func.node.receiver), name, 0, 0), value, frame)
        return
    scope = frame
    while name not in scope.env and scope.parent is not None:
        scope = scope.parent
    old = scope.env.get(name)
    if old is None and scope is not frame and name != ir.EXPORTS:
        env[name] = value
    if scope.parent is None and "request" in value.origins() and not (old and "request" in old.origins()):
        frame.engine.filled_globals.add(name)
    # We cannot tell whether, or when, this function runs: the old value stays possible.
    scope.env[name] = (
        value
        if old is None or (in_place and old.refs == value.refs and not old.flat.taints)
        else join(old, value)
    )


def _update_holders(old: Value, value: Value, frame: Frame) -> None:
    """An object that has gained input may be a member of others."""
    for name, holder in frame.env.items():
        if holder.fields and len(holder.fields) < _MOST_ALIASES_SOUGHT and holder is not value:
            for key in [key for key, member in holder.fields.items() if member is old]:
                frame.env[name] = write(frame.env[name], key, value)
                frame.altered.add(name)


def _set_member(node: ir.Node, holder: Value, key: Hashable | None, value: Value, frame: Frame) -> None:
    if type(key) is str:
        for ref in holder.refs:
            if type(ref) is Instance:
                _add(ref.klass.heap, key, coarse(value) if value.fields and value.flat.taints else value)
            elif type(ref) is Klass:
                _add(members_of(ref), key, value)
            elif type(ref) is Func:
                members = members_of(prototype_of(ref))
                added = value.fields or {} if key == "prototype" else {key: value}
                for name, each in added.items():
                    _add(members, str(name), each)
            elif type(ref) is Module and (top := frame.engine.modules.frame(ref.path)):
                _add(top.env, key, value)
    if not holder.refs or not isinstance(holder.refs[0], Klass | Func | Module):
        rebind(node, write(holder, key, value), frame)


def _add(members: dict[str, Value], name: str, value: Value) -> None:
    old = members.get(name, UNKNOWN)
    members[name] = value.loosened() if old is UNKNOWN else join(old, value.loosened())


def _is_plain(node: ir.Node) -> bool:
    """Whether evaluating it again is free of calls."""
    while isinstance(node, ir.Attr | ir.Index):
        node = node.obj
    return type(node) is ir.Name
