"""Which calls can share one run: those whose arguments have the same shape."""

from __future__ import annotations

from collections.abc import Hashable
from enum import IntEnum

from codecourt.analysis.flow.objects import Bound, Func, Hook, Lib, Ref
from codecourt.analysis.flow.taint import Taints
from codecourt.analysis.flow.values import HARMLESS, NONE, UNKNOWN, Value
from codecourt.analysis.libraries.rows import EVERY_HAZARD

_EXACT_BYTES = 2000  # how much of a function's text may be interpreted for exact arguments
_MOST_COARSE_RUNS = 8
_LEAST_RUNS_WITH_CALLBACKS = 40
_CALLBACK_BYTES = 120_000  # a small wrapper may be given every handler there is
_MINOR_ORIGINS = frozenset({"operator", "error", "parameter", "random", "digest"})


class Detail(IntEnum):
    """The more often a function has been run, the less of its arguments the next run is told."""

    EXACT = 3
    COARSE = 2  # no constants; only the members that hold input or objects
    FLAT = 1  # no classes, and fields only of a record that holds a request's input
    BARE = 0  # no callbacks either


def detail_for(runs: int, size: int, recursive: bool) -> Detail:
    if runs < max(2, _EXACT_BYTES // size) and not recursive:
        return Detail.EXACT
    if runs < _MOST_COARSE_RUNS and not recursive:
        return Detail.COARSE
    return Detail.FLAT if runs < max(_LEAST_RUNS_WITH_CALLBACKS, _CALLBACK_BYTES // size) else Detail.BARE


def blurred(value: Value, detail: Detail) -> Value:
    if detail is Detail.COARSE:
        return coarse(value)
    flat = value if value.fields is None else value.collapsed()
    taints = flat.taints and tuple([taint for taint in flat.taints if taint.origin not in _MINOR_ORIGINS])
    refs = value.refs and tuple([kept for ref in value.refs if (kept := _plain(ref, detail))])
    if not taints and not refs:
        return UNKNOWN if flat.doubt or flat.taints else HARMLESS
    return Value(EVERY_HAZARD if flat.doubt or len(taints) < len(flat.taints) else 0, taints, refs)


def input_only(record: Value, otherwise: Value) -> Value:
    """Keeps apart the fields that hold input, or a query builder's arguments would become its SQL."""
    if record.length is not None or record.taints or record.other or "request" not in record.origins():
        return otherwise
    kept = {
        key: item.collapsed().but(refs=())
        for key, item in (record.fields or {}).items()
        if not _MINOR_ORIGINS.issuperset(item.origins())
    }
    return UNKNOWN.but(refs=otherwise.refs, fields=kept, size=len(kept) + 1) if kept else otherwise


def coarse(value: Value) -> Value:
    if value.fields is None:
        return Value(value.doubt, value.taints, value.refs)
    kept = {key: item.collapsed() for key, item in value.fields.items() if item.refs or item.flat.taints}
    if not kept and value.other is None:
        return Value(value.flat.doubt, value.taints, value.refs)
    other = value.other and value.other.collapsed()
    return Value(value.doubt, value.taints, value.refs, fields=kept, other=other, size=len(kept) + 2)


def shape(value: Value, shapes: dict[Hashable, int]) -> int:
    """A number that is equal for values that a function cannot tell apart."""
    if not value.shape:
        members = None
        if value.fields is not None:
            other = value.other and shape(value.other, shapes)
            members = (
                other,
                value.length,
                *[(key, shape(item, shapes)) for key, item in value.fields.items()],
            )
        refs = value.refs and tuple(
            [ref for ref in value.refs if type(ref) is not Lib or ref.symbol.described]
        )
        origins = tuple(by_origin(value.taints)) if value.taints else ()
        key = (value.doubt, origins, refs, value.text, value.const, value.firm, members)
        value.shape = shapes.setdefault(key, len(shapes) + 1)
    return value.shape


def _number_shared_values() -> dict[Hashable, int]:
    shapes: dict[Hashable, int] = {}
    for value in (UNKNOWN, HARMLESS, NONE):
        shape(value, shapes)
    return shapes


# These values outlive an audit and remember their numbers, so every audit's table starts with them.
FIRST_SHAPES = _number_shared_values()


def by_origin(taints: Taints) -> dict[str, Taints]:
    if len(taints) == 1:
        return {taints[0].origin: taints}
    origins = sorted({taint.origin for taint in taints})
    return {origin: tuple([taint for taint in taints if taint.origin == origin]) for origin in origins}


def _plain(ref: Ref, detail: Detail) -> Ref | None:
    if type(ref) is Lib:
        return Lib(ref.symbol) if ref.symbol.described else None
    return ref if detail is Detail.FLAT and isinstance(ref, Func | Bound | Hook) else None
