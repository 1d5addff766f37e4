"""Finds what a member of a value refers to."""

from __future__ import annotations

from codecourt.analysis import ir
from codecourt.analysis.flow.classes import class_member, lineage_of, prototype_of
from codecourt.analysis.flow.frames import Frame
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.objects import Bound, Func, Instance, Klass, Lib, Module, Ref, Subject, is_known
from codecourt.analysis.flow.origins import library_value
from codecourt.analysis.flow.taint import ANY_KEY, Mark, Site
from codecourt.analysis.flow.values import (
    UNKNOWN,
    VARIES,
    Value,
    join,
    join_all,
    marked,
    of,
    read,
)
from codecourt.analysis.libraries.catalogue import CALLED
from codecourt.analysis.libraries.rows import EVERY_HAZARD


def member(value: Value, name: str | None, node: ir.Spanned, frame: Frame) -> Value:
    """`value.name`, or any item of it if `name` is None."""
    found = _member(value, name, node, frame)
    symbol = frame.unit.catalogue.attributes.get(name or "")
    if symbol is None or is_known(found) or found.fields is not None or found.origins() - {"parameter"}:
        return found
    klass = next((ref for ref in value.refs if type(ref) is Klass), None)
    return library_value(Lib(symbol, Subject(klass.name, klass.site, klass) if klass else None), node, frame)


def _member(value: Value, name: str | None, node: ir.Spanned, frame: Frame) -> Value:
    if not value.refs or (value.fields is not None and name in value.fields):
        return frame.engine.modules.follow(read(value, name))
    found = declared_members(value, name or ANY_KEY, node, frame)
    if value.taints or value.other is not None or (name is None and value.fields):
        data = read(value, name)
        if not found:
            return data
        if type(value.refs[0]) is Instance and _is_number(found[0]):  # the model's class has converted it
            return marked(data, Mark("sanitiser", frame.site(node), EVERY_HAZARD, detail="a number"))
        if type(value.refs[0]) is Instance and (check := _validator(value.refs[0].klass, name)):
            return marked(data, Mark("claimed", check, detail="a validator"))
        if found[0].taints and len(found) == 1:
            same = value.taints and value.taints[0].origin == found[0].taints[0].origin == "stored"
            return value.but(refs=found[0].refs, fields=None) if same else found[0]
        refs = tuple(
            ref
            for each in found
            for ref in each.refs
            if type(ref) is not Lib or ref.symbol.described or ref.subject
        )
        return join_all([data.but(refs=data.refs + refs), *(each for each in found if each.flat.taints)])
    return join_all(found)


def declared_members(value: Value, name: str, node: ir.Spanned, frame: Frame) -> list[Value]:
    """What the value's types say of a member, whatever data it holds."""
    return [found for ref in value.refs if (found := _member_of(ref, value, name, node, frame)) is not None]


def foreign_member(
    klass: Klass, name: str, on_instance: bool, node: ir.Spanned, frame: Frame
) -> Value | None:
    """A member inherited from a library's class."""
    lineage_of(klass)
    symbols = [
        (lib.symbol.member(CALLED) if on_instance else lib.symbol).member(name) for lib in klass.foreign
    ]
    symbol = next((symbol for symbol in symbols if symbol.described), None)
    return library_value(Lib(symbol, Subject(klass.name, klass.site, klass)), node, frame) if symbol else None


def bound(found: Value, receiver: Value, node: ir.Spanned, frame: Frame) -> Value:
    if not found.refs:
        return found.loosened()
    first = found.refs[0]
    if type(first) is Func and first.node.getter:
        return frame.engine.call(
            found, Invocation(frame, frame.site(node), first.node.name, receiver, [], {})
        )
    return found.but(refs=tuple([Bound(ref, receiver) if type(ref) is Func else ref for ref in found.refs]))


def _member_of(ref: Ref, value: Value, name: str, node: ir.Spanned, frame: Frame) -> Value | None:
    if type(ref) is Lib:
        klass = ref.subject and ref.subject.klass
        if (
            klass
            and value.taints
            and (own := class_member(klass, name))
            and own.refs
            and type(own.refs[0]) is Func
        ):
            return bound(own, value, node, frame)  # a method of the model that this record belongs to
        symbol = ref.symbol.member(name)
        return library_value(Lib(symbol, ref.subject), node, frame)
    if type(ref) is Instance:
        return _instance_member(ref.klass, value, name, node, frame)
    if type(ref) is Module:
        modules = frame.engine.modules
        if name == ANY_KEY:
            return join_all(filter(None, (modules.member(ref, each) for each in modules.names(ref))))
        return modules.member(ref, name)
    if type(ref) is Klass:
        found = class_member(ref, name)
        if found is None:
            return value if name == "prototype" else foreign_member(ref, name, False, node, frame)
        first = found.refs[0] if found.refs else None
        if type(first) is Func and _is_class_method(first.node):
            return bound(found, value, node, frame)
        if type(first) is Lib and first.subject is None:  # a manager or a column: it belongs to this model
            return found.but(refs=(Lib(first.symbol, Subject(ref.name, ref.site, ref)),))
        return join(found, UNKNOWN) if name in frame.engine.stored and not found.refs else found.loosened()
    if type(ref) is Func:
        if name == "prototype":
            return of(prototype_of(ref))
        return class_member(ref.prototype, name) if ref.prototype else None
    return None


def _instance_member(klass: Klass, value: Value, name: str, node: ir.Spanned, frame: Frame) -> Value | None:
    found = class_member(klass, name)
    if found is not None and found.refs and type(found.refs[0]) is Func:
        return bound(found, value, node, frame)
    if found is None and (inherited := foreign_member(klass, name, True, node, frame)) is not None:
        return inherited
    # An object parsed from a request holds what the client sent, whatever other instances hold.
    if name not in frame.engine.stored or any(taint.origin == "request" for taint in value.taints):
        return found and found.loosened()
    lineage = lineage_of(klass)
    if not any(name in each.heap for each in lineage):
        for ref in (class_member(klass, ir.CONSTRUCTOR) or UNKNOWN).refs:
            if type(ref) is Func and not frame.engine.run_counts[ref.node]:
                frame.engine.explore(ref)
    kept = [each.heap[name] for each in lineage if name in each.heap]
    known = join_all([*kept, found] if found else kept)
    if not klass.foreign and not known.origins().isdisjoint(("request", "browser")):
        # A framework's handler is one object through a request. Of other classes, it may be another instance.
        known = marked(known, Mark("elsewhere", frame.site(node)))
    return known if known.refs or known.flat.taints else join(known, UNKNOWN)


def _validator(klass: Klass, field: str | None) -> Site | None:
    """A method whose decorator names the field, as Pydantic's validators do."""
    for each in lineage_of(klass):
        for node in each.node.body:
            method = node.value if type(node) is ir.Assign else None
            for decorator in method.decorators if type(method) is ir.Function else ():
                if type(decorator) is ir.Call and any(
                    type(arg) is ir.Const and arg.value == field for arg in decorator.args
                ):
                    return each.scope.site(decorator)
    return None


def _is_number(declared: Value) -> bool:
    if declared.const is not VARIES:
        return isinstance(declared.const, int | float)
    return (
        not (declared.doubt or declared.refs or declared.taints)
        and declared.text is None
        and declared.fields is None
    )


def _is_class_method(node: ir.Function) -> bool:
    return node.receiver == "this" or any(
        type(d) is ir.Name and d.id == "classmethod" for d in node.decorators
    )
