"""Which functions a call may run, where one name has several: overloads and implementations."""

from __future__ import annotations

from codecourt.analysis.flow.classes import class_member, lineage_of, members_of
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.objects import Bound, Func, Instance, Klass, Lib, Ref, functions_in
from codecourt.analysis.flow.values import UNKNOWN, Value, of

_MOST_IMPLEMENTATIONS = 8
_MOST_NAMESAKES = 64


def fitting(refs: tuple[Ref, ...], call: Invocation) -> tuple[Ref, ...]:
    """Of one class's overloads, those that take arguments like these."""
    funcs = functions_in(of(*refs))
    if len(funcs) != len(refs) or not all(func.owner for func in funcs):
        return refs
    if len({(func.owner, func.node.name) for func in funcs}) == len(funcs):
        return refs
    given = len(call.args)
    fit = [(ref, func) for ref, func in zip(refs, funcs, strict=True) if _takes(func, given)]
    closer = [(ref, func) for ref, func in fit if not _wants_object_for_text(func, call)]
    return tuple(ref for ref, _ in closer or fit) or refs


def implementations(func: Func, receiver: Value | None) -> list[Bound]:
    """What a method without a body stands for, if few classes give it one."""
    node, modules = func.node, func.scope.engine.modules
    if node.stop != node.end or func.owner is None:
        return []
    found = [
        Bound(method, (receiver or UNKNOWN).but(refs=(Instance(klass),)))
        for klass in modules.owners(node.name, _MOST_NAMESAKES)
        if _implements(klass, func.owner)
        for method in functions_in(members_of(klass).get(node.name, UNKNOWN))
        if method.node.stop != method.node.end and _takes(method, len(node.params))
    ]
    return found if len(found) <= _MOST_IMPLEMENTATIONS else []


def _wants_object_for_text(func: Func, call: Invocation) -> bool:
    return any(
        param.type is not None
        and all(type(ref) is Lib and ref.symbol.sources for ref in arg.refs)
        and (arg.text is not None or "request" in arg.origins())
        for param, arg in zip(func.node.params, call.args, strict=False)
    )


def _implements(klass: Klass, interface: Klass) -> bool:
    if klass.scope.unit.language.structural:
        return all(class_member(klass, name) for name in members_of(interface))
    return interface in lineage_of(klass)[1:]


def _takes(func: Func, count: int) -> bool:
    params = func.node.params
    return count >= len(params) - 1 if params and params[-1].kind == "rest" else count == len(params)
