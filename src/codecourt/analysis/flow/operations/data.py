"""Data passed on, converted, loaded or put into a page."""

from __future__ import annotations

from dataclasses import replace

from codecourt.analysis.flow import conditions, scripts
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.operations.containers import merged
from codecourt.analysis.flow.operations.registry import operation, the
from codecourt.analysis.flow.taint import HOLE, Mark, Step, Taint
from codecourt.analysis.flow.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    VARIES,
    Value,
    blend,
    constant,
    mapping,
    marked,
)
from codecourt.analysis.libraries.rows import Behaviour


@operation
def _fetch(call: Invocation, row: Behaviour) -> Value:
    """Whoever chooses the whole address in `arg` chooses the response."""
    sent = (taint for taint in the(call, row.arg).taints if taint.origin == "request")
    return UNKNOWN.but(
        taints=tuple(taint.descend("fetch()") for taint in sent if not taint.before and not taint.marks)
    )


@operation
def _open(call: Invocation, row: Behaviour) -> Value:
    """A file, which is known by its path. What is read from it is not."""
    return UNKNOWN.but(fields={"%path": Value(0, text=the(call, row.arg).text)})


@operation
def _same(call: Invocation, row: Behaviour) -> Value:
    """The input, near enough that a check on one holds for the other."""
    value = the(call, row.arg, HARMLESS)
    return value if value.const is VARIES else value.but(const=VARIES, firm=False)


@operation
def _text(call: Invocation, row: Behaviour) -> Value:
    value = the(call, row.arg, constant(""))
    if value.fields is None and value.text is not None:
        return value
    return marked(value.flat, Mark("text", call.site)).but(refs=(), const=VARIES, firm=False, text=HOLE)


@operation
def _derive(call: Invocation, row: Behaviour) -> Value:
    return blend(call.pick(row.arg), f"{call.name}()")


@operation
def _decode(call: Invocation, row: Behaviour) -> Value:
    return marked(blend(call.pick(row.arg), f"{call.name}()"), Mark("decoded", call.site, detail=call.name))


@operation
def _clean(call: Invocation, row: Behaviour) -> Value:
    return conditions.verdict(call.inputs())


@operation
def _length(call: Invocation, row: Behaviour) -> Value:
    value = the(call, row.arg)
    return constant(len(value.const)) if value.firm and type(value.const) is str else HARMLESS


@operation
def _fill(call: Invocation, row: Behaviour) -> Value:
    """Stores `value` through the pointers in `arg`."""
    call.fill(row.arg, the(call, row.value))
    return UNKNOWN


@operation
def _result(call: Invocation, row: Behaviour) -> Value:
    """One of several results, which are members `%0`, `%1` and so on. A library's are not told apart."""
    results, key = the(call, row.arg), the(call, row.key).key
    if results.fields and key in results.fields:
        return results.fields[key].loosened()
    return results if key == "%0" else results.but(firm=False, proof=None)


@operation
def _run_query(call: Invocation, row: Behaviour) -> Value:
    """A cursor remembers whose rows it was asked for."""
    cursor = the(call, row.arg).but(taints=conditions.identities(call.arguments()))
    call.alter(row.arg, cursor)
    return cursor.but(refs=())


@operation
def _allow_entities(call: Invocation, row: Behaviour) -> Value:
    call.alter(
        row.arg,
        the(call, row.arg).but(taints=(Taint("entities", call.site, trail=(Step(call.site, "read"),)),)),
    )
    return NONE


@operation
def _exit(call: Invocation, row: Behaviour) -> Value:
    call.record("raise", blend(call.arguments()))
    call.frame.live = False
    return NONE


@operation
def _import(call: Invocation, row: Behaviour) -> Value:
    name, modules = the(call, row.arg), call.frame.engine.modules
    if name.literal:
        return modules.load(name.literal, call.frame.unit)
    return modules.load_like(name.text, call.frame.unit) if name.text else UNKNOWN


@operation
def _include(call: Invocation, row: Behaviour) -> Value:
    return scripts.include(the(call, row.arg), call)


@operation
def _render(call: Invocation, row: Behaviour) -> Value:
    """Renders the template named by `arg` with `value` and the keywords."""
    context = merged(mapping(), call.pick(row.value), call)
    replace(call, args=[the(call, row.arg), context]).record("render", context)
    return HARMLESS
