"""Finds what a call calls, and hands it to a summary or to library rows."""

from __future__ import annotations

import re
from dataclasses import replace

from codecourt.analysis import ir
from codecourt.analysis.flow import operators, stores, summaries
from codecourt.analysis.flow.classes import class_member, lineage_of, prototype_of
from codecourt.analysis.flow.dispatch import fitting, implementations
from codecourt.analysis.flow.frames import Frame
from codecourt.analysis.flow.guards import guarded
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.library import call_library, call_own, call_unmodelled
from codecourt.analysis.flow.members import bound, declared_members, foreign_member
from codecourt.analysis.flow.objects import (
    Bound,
    Func,
    Hook,
    Instance,
    Klass,
    Lib,
    Module,
    Ref,
    Subject,
    is_known,
)
from codecourt.analysis.flow.promises import claimed, promises_safety
from codecourt.analysis.flow.taint import Mark
from codecourt.analysis.flow.values import UNKNOWN, Value, blend, join, join_all, marked, of, write

_DISTINCTIVE = re.compile(r"[a-z]_[a-z]|[a-z][A-Z]")


def evaluate_call(node: ir.Call, frame: Frame) -> Value:
    evaluate = frame.engine.evaluate
    func = node.func
    receiver = None
    if type(func) is ir.Attr:
        name = func.name
        if type(func.obj) is ir.Name and func.obj.id == ir.SUPER:
            return _call_inherited(node, name, frame)
        receiver = evaluate(func.obj, frame)
        callee = _method(receiver, func, frame)
    else:
        name = func.id if type(func) is ir.Name else ""
        callee = evaluate(func, frame)
    result = call_value(callee, _invocation(node, name, receiver, frame))
    return guarded(result, frame.guards) if frame.guards else result


def call_value(callee: Value, call: Invocation) -> Value:
    refs = callee.refs if len(callee.refs) < 2 else fitting(callee.refs, call)
    if len(refs) == 1:
        result = _call_ref(refs[0], call)
    elif not refs:
        result = call_unmodelled(None, call)
    else:
        frame, results, live = call.frame, [], False
        held = frame.guards
        for ref in [ref for ref in refs if type(ref) is not Lib or ref.symbol.described] or refs[:1]:
            frame.live, frame.guards = True, held
            results.append(_call_ref(ref, call))
            live |= frame.live
        frame.live, frame.guards = live, held
        result = join_all(results)
    if promises_safety(call.name) and not any(type(ref) is Lib and ref.symbol.described for ref in refs):
        return claimed(result, call)
    return result


def _invocation(node: ir.Call, name: str, receiver: Value | None, frame: Frame) -> Invocation:
    evaluate = frame.engine.evaluate
    call = Invocation(frame, node, name, receiver, [], {})
    for arg in node.args:
        if type(arg) is not ir.Spread:
            call.args.append(evaluate(arg, frame))
        elif (items := evaluate(arg.value, frame)).length is not None:
            call.args += items.members()
        else:
            call.spread = operators.element(items, frame)
    for entry in node.keywords:
        value = evaluate(entry.value, frame)
        if type(entry.key) is ir.Const:
            call.keywords[str(entry.key.value)] = value
            stores.announce(str(entry.key.value), value, entry, frame)
            continue
        call.keywords |= {key: item for key, item in (value.fields or {}).items() if type(key) is str}
        if value.fields is None or value.taints or value.other is not None:
            rest = operators.element(value.but(fields=None), frame)
            call.spread = rest if call.spread is None else join(call.spread, rest)
    return call


def _method(receiver: Value, node: ir.Attr, frame: Frame) -> Value:
    name = node.name
    if receiver.fields is not None and name in receiver.fields:
        found = frame.engine.modules.follow(receiver.fields[name])
    else:
        found = join_all(declared_members(receiver, name, node, frame)) if receiver.refs else UNKNOWN
    if is_known(found):
        return found
    symbol = frame.unit.catalogue.anything.members.get(name)
    if symbol is not None:
        return of(Lib(symbol))
    if not receiver.refs and receiver.text is None and _DISTINCTIVE.search(name):
        return _only_method(name, frame) or found
    return found


def _only_method(name: str, frame: Frame) -> Value | None:
    """A distinctive name that few classes define is taken to mean their method."""
    owners = frame.engine.modules.owners(name, 2)
    found = [method for klass in owners if (method := class_member(klass, name))]
    return join_all(found) if found else None


def _call_inherited(node: ir.Call, name: str, frame: Frame) -> Value:
    scope: Frame | None = frame
    while scope and not (scope.run.func and scope.run.func.owner):
        scope = scope.parent
    func = scope.run.func if scope else None
    if func is None or func.owner is None:
        return call_unmodelled(None, _invocation(node, name, None, frame))
    own_name = ir.Name(func.node.receiver or "")
    receiver = frame.engine.evaluate(own_name, frame)
    callee = class_member(func.owner, name, skip=1) or foreign_member(func.owner, name, True, node, frame)
    as_written = ir.Call(
        ir.Attr(own_name, name, node.start, node.end), node.args, node.keywords, node.start, node.end
    )
    return call_value(
        bound(callee or UNKNOWN, receiver, node, frame), _invocation(as_written, name, receiver, frame)
    )


def _call_ref(ref: Ref, call: Invocation) -> Value:
    if type(ref) is Lib:
        return call_library(ref, call) if ref.symbol.described else call_unmodelled(ref, call)
    if type(ref) is Bound:
        return _call_function(ref.func, call.receiver or ref.receiver, call)
    if type(ref) is Func:
        if type(call.node) is ir.Call and call.node.new:
            return _construct(prototype_of(ref), call)
        through_class = (
            call.receiver and call.receiver.refs and isinstance(call.receiver.refs[0], Klass | Module)
        )
        return _call_function(
            ref, None if through_class and ref.node.receiver != "this" else call.receiver, call
        )
    if type(ref) is Klass:
        return _construct(ref, call)
    if type(ref) is Hook:
        return ref.call(call.args)
    if (
        type(ref) is Module
        and type((exported := call.frame.engine.modules.exported(of(ref))).refs[0]) is not Module
    ):
        return call_value(exported, call)
    if type(ref) is Instance and (method := class_member(ref.klass, "__call__")):
        return call_value(
            method.but(refs=tuple(r for r in method.refs if type(r) is Func)), replace(call, receiver=of(ref))
        )
    return call_unmodelled(None, call)


def _call_function(func: Func, receiver: Value | None, call: Invocation) -> Value:
    if overriding := implementations(func, receiver):
        return call_value(of(*overriding), replace(call, receiver=None))
    result, changed = summaries.enter(func, summaries.bind(func, call, receiver), call)
    node = call.node
    if changed and type(node) is ir.Call:
        shifted = receiver is None and func.node.receiver not in (None, "this")
        holder = node.func.obj if type(node.func) is ir.Attr and receiver is call.receiver else None
        places = node.args if shifted else [holder, *node.args]
        for position, value in changed.items():
            if position < len(places) and (place := places[position]) is not None:
                call.frame.engine.rebind(place, value, call.frame)
    return call_own(func, result, call) if func.node.name in func.scope.unit.catalogue.own.by_name else result


def _construct(klass: Klass, call: Invocation) -> Value:
    made = Value(0, refs=(Instance(klass),), fields={})
    lineage_of(klass)
    for lib in klass.foreign:
        if lib.symbol.rows:
            made = made.but(
                taints=call_library(Lib(lib.symbol, Subject(klass.name, klass.site, klass)), call).taints
            )
    constructors = fitting((class_member(klass, ir.CONSTRUCTOR) or UNKNOWN).refs, call)
    constructor = next((ref for ref in constructors if type(ref) is Func), None)
    if constructor is not None:
        result, changed = summaries.enter(constructor, summaries.bind(constructor, call, made), call)
        call.frame.live = True
        return changed.get(0) or (result if result.fields else made)
    if klass.foreign and call.args:  # a library's constructor: the arguments may end up in any member
        made = made.but(
            taints=made.taints
            + marked(blend(call.args), Mark("unmodelled", call.site, detail=klass.name)).taints
        )
    elif call.args:  # a data class: the arguments fill its fields in order
        names = [
            name
            for name, value in (klass.members or {}).items()
            if not value.refs or type(value.refs[0]) is not Func
        ]
        call = replace(call, keywords=dict(zip(names, call.args, strict=False)) | call.keywords)
    for name, value in call.keywords.items():
        made = write(made, name, value)
    if call.spread is not None and call.spread.fields is None:  # so that each field is a datum of its own
        return made.but(taints=made.taints + call.spread.taints, doubt=call.spread.doubt)
    return made if call.spread is None else write(made, None, call.spread)
