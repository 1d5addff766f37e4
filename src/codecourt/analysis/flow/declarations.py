"""Declared and conventional types, which stand in where a value's own type is unknown."""

from __future__ import annotations

from codecourt.analysis import ir
from codecourt.analysis.flow.classes import lineage_of
from codecourt.analysis.flow.frames import Frame
from codecourt.analysis.flow.objects import Instance, Klass, Lib, is_known
from codecourt.analysis.flow.origins import library_value
from codecourt.analysis.flow.taint import Mark, Site
from codecourt.analysis.flow.values import VARIES, Value, marked, read
from codecourt.analysis.libraries.catalogue import CALLED
from codecourt.analysis.libraries.rows import EVERY_HAZARD, Sanitiser


def declare(param: ir.Param, value: Value, scope: Frame) -> Value:
    """What a parameter holds, given this argument."""
    if param.type is not None:
        value = typed(value, param.type, scope)
    symbol = scope.unit.catalogue.parameters.get(param.name)
    if symbol is None or is_known(value) or value.const is not VARIES or value.text is not None:
        return value
    if value.fields is not None or any(taint.origin != "parameter" for taint in value.taints):
        return value
    return library_value(Lib(symbol), param, scope)


def typed(value: Value, annotation: ir.Node, scope: Frame) -> Value:
    if is_known(value) or value.const is not VARIES or not isinstance(annotation, ir.Name | ir.Attr):
        return value
    declared = scope.engine.evaluate(annotation, scope)
    for ref in (read(declared, 0) if declared.length else declared).refs:
        if (
            type(ref) is Klass
            and ref.node.bases
            and lineage_of(ref)
            and any(lib.symbol.name.startswith("enum.") for lib in ref.foreign)
        ):
            return _harmless(value, scope.site(annotation), ref.name)
        if type(ref) is Klass:
            return value.but(refs=(Instance(ref),))
        if type(ref) is not Lib:
            continue
        if any(
            type(row) is Sanitiser and row.mask == EVERY_HAZARD for row in ref.symbol.rows
        ):  # a number, say
            return _harmless(value, scope.site(annotation), ref.symbol.name)
        instance = ref.symbol.member(CALLED)
        if instance.members or instance.base or instance.sources:
            found = library_value(Lib(instance), annotation, scope)
            kept = tuple(taint for taint in value.taints if taint.origin != "parameter")
            return found if found.taints or not kept else value.but(refs=found.refs, taints=kept)
    return value


def _harmless(value: Value, site: Site, kind: str) -> Value:
    return marked(value.flat, Mark("sanitiser", site, EVERY_HAZARD, detail=kind)).but(doubt=0)
