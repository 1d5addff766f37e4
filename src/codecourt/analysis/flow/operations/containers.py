"""Lists, maps and objects."""

from __future__ import annotations

from codecourt.analysis.flow import operators
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.operations.registry import operation, the
from codecourt.analysis.flow.taint import Step, Taint
from codecourt.analysis.flow.values import (
    HARMLESS,
    UNKNOWN,
    Value,
    blend,
    collection,
    constant,
    join,
    join_all,
    mapping,
    merge,
    read,
    sequence,
    write,
)
from codecourt.analysis.libraries.rows import Behaviour


@operation
def _get(call: Invocation, row: Behaviour) -> Value:
    """The item of `arg` under `key`, or else `value`."""
    found = operators.item(the(call, row.arg), the(call, row.key), call.node, call.frame)
    default = call.first(row.value)
    return found if default is None else join(found, default)


@operation
def _put(call: Invocation, row: Behaviour) -> Value:
    holder, key, value = the(call, row.arg), the(call, row.key), the(call, row.value)
    call.frame.engine.store(holder, key, value, call.node, call.frame)
    call.alter(row.arg, write(operators.with_key(holder, key), key.key, value))
    return value


@operation
def _with(call: Invocation, row: Behaviour) -> Value:
    """Like `put`, but its result is the holder, for a chain of calls."""
    return write(the(call, row.arg), the(call, row.key).key, _put(call, row))


@operation
def _set(call: Invocation, row: Behaviour) -> Value:
    """A setter. `value` is kept under the setter's name, where later rows can ask for it."""
    holder = the(call, row.arg)
    holder = write(holder, call.name, the(call, row.value)).but(text=holder.text)
    call.alter(row.arg, holder)
    return holder


@operation
def _setting(call: Invocation, row: Behaviour) -> Value:
    """What the project's settings files give `key`, or else the operator does."""
    key = the(call, row.key).literal or ""
    if values := call.frame.unit.settings.get(key):
        return join_all(map(constant, values)).loosened()
    return Value(0, (Taint("operator", "settings", (key,), trail=(Step(call.site, "read", key),)),))


@operation
def _append(call: Invocation, row: Behaviour) -> Value:
    holder, items = the(call, row.arg), call.pick(row.value)
    if holder.length is not None:
        holder = sequence(holder.members() + items)
    else:
        holder = write(holder, None, join_all(items))
    call.alter(row.arg, holder)
    return HARMLESS


@operation
def _extend(call: Invocation, row: Behaviour) -> Value:
    holder = _concat(call, row)
    call.alter(row.arg, holder)
    return holder


@operation
def _shuffle(call: Invocation, row: Behaviour) -> Value:
    """Moves the items of a list to positions that we do not follow, and adds those in `value`."""
    holder, added = the(call, row.arg), call.pick(row.value)
    if holder.fields is None and not added:
        return holder
    items = [*holder.members(), *added]
    holder = holder.but(fields={}, length=None, other=join_all(items) if items else None)
    call.alter(row.arg, holder)
    return holder


@operation
def _put_default(call: Invocation, row: Behaviour) -> Value:
    """Like `get`, but it also stores what it returns."""
    holder, found = the(call, row.arg), _get(call, row)
    call.alter(row.arg, write(holder, the(call, row.key).key, found))
    return found


@operation
def _concat(call: Invocation, row: Behaviour) -> Value:
    result = the(call, row.arg)
    for value in call.pick(row.value):
        result = operators.add(result, value, call.built)
    return result


@operation
def _pop(call: Invocation, row: Behaviour) -> Value:
    """Removes the item under `key`: the last if there is no such argument, the first if `key` is empty."""
    holder = the(call, row.arg)
    key = the(call, row.key, constant(-1 if row.key else 0))
    if holder.length is None:
        return _get(call, row) if call.args else read(holder, None)
    items = holder.members()
    if type(key.const) is int and -len(items) <= key.const < len(items):
        removed = items.pop(key.const)
        call.alter(row.arg, sequence(items))
        return removed
    call.alter(row.arg, collection(join_all(items)))
    return join_all(items)


@operation
def _list(call: Invocation, row: Behaviour) -> Value:
    """The items of `arg` in any order; an empty list without it."""
    holder = call.first(row.arg)
    if holder is None:
        return sequence([])
    return holder if holder.fields is None else collection(operators.element(holder, call.frame))


@operation
def _of(call: Invocation, row: Behaviour) -> Value:
    return sequence(call.args)


@operation
def _keys(call: Invocation, row: Behaviour) -> Value:
    holder = the(call, row.arg)
    known = holder.fields is not None and holder.other is None
    keys = blend([holder.but(fields=None, other=None) if known else holder], "keys()")
    return collection(keys if holder.other is None else join(keys, UNKNOWN))  # computed keys are not kept


@operation
def _items(call: Invocation, row: Behaviour) -> Value:
    return collection(sequence([read(_keys(call, row), None), read(the(call, row.arg), None)]))


@operation
def _numbered(call: Invocation, row: Behaviour) -> Value:
    return collection(sequence([HARMLESS, operators.element(the(call, row.arg), call.frame)]))


@operation
def _map(call: Invocation, row: Behaviour) -> Value:
    """A new map of the arguments' members and the keywords."""
    listed = call.args and call.args[0].fields is not None and str not in map(type, call.args[0].fields)
    pair = read(call.args[0], None) if listed else None
    if pair is not None and pair.length == 2:  # a list of keys with values
        return write(mapping(), None, read(pair, 1))
    return merged(mapping(), call.args, call)


@operation
def _update(call: Invocation, row: Behaviour) -> Value:
    holder = merged(the(call, row.arg), call.pick(row.value), call)
    call.alter(row.arg, holder)
    return holder


def merged(target: Value, sources: list[Value], call: Invocation) -> Value:
    for source in sources:
        target = merge(target, source)
    for name, value in call.keywords.items():
        target = write(target, name, value)
    return target if call.spread is None else write(target, None, call.spread)
