"""What built-in and library calls compute. A `Behaviour` row names one of these operations.

In a row, `arg` selects the thing operated on, and `key` and `value` what else the operation takes.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from codecourt.analysis.flow import conditions, formatting, operators, patterns, scripts
from codecourt.analysis.flow.guards import NO_GUARDS, Proof, guarded
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.members import caught
from codecourt.analysis.flow.objects import Hook, functions_in
from codecourt.analysis.flow.taint import HOLE, Mark, Step, Taint
from codecourt.analysis.flow.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    VARIES,
    Value,
    blend,
    collection,
    concatenate,
    constant,
    join,
    join_all,
    mapping,
    marked,
    merge,
    of,
    read,
    sequence,
    write,
)
from codecourt.analysis.libraries.rows import Behaviour

Operation = Callable[[Invocation, Behaviour], Value]
OPERATIONS: dict[str, Operation] = {}


def _operation(function: Operation) -> Operation:
    OPERATIONS[function.__name__.lstrip("_")] = function
    return function


def _the(call: Invocation, selector: str, default: Value = UNKNOWN) -> Value:
    return call.first(selector) or default


# Data in, data out.


@_operation
def _same(call: Invocation, row: Behaviour) -> Value:
    """The input, near enough that a check on one holds for the other."""
    value = _the(call, row.arg, HARMLESS)
    return value if value.const is VARIES else value.but(const=VARIES, firm=False)


@_operation
def _text(call: Invocation, row: Behaviour) -> Value:
    value = _the(call, row.arg, constant(""))
    if value.fields is None and value.text is not None:
        return value
    return marked(value.flat, Mark("text", call.site)).but(refs=(), const=VARIES, firm=False, text=HOLE)


@_operation
def _derive(call: Invocation, row: Behaviour) -> Value:
    return blend(call.pick(row.arg), f"{call.name}()")


@_operation
def _decode(call: Invocation, row: Behaviour) -> Value:
    return marked(blend(call.pick(row.arg), f"{call.name}()"), Mark("decoded", call.site, detail=call.name))


@_operation
def _clean(call: Invocation, row: Behaviour) -> Value:
    return conditions.verdict(call.inputs())


@_operation
def _length(call: Invocation, row: Behaviour) -> Value:
    value = _the(call, row.arg)
    return constant(len(value.const)) if value.firm and type(value.const) is str else HARMLESS


@_operation
def _fill(call: Invocation, row: Behaviour) -> Value:
    """Stores `value` through the pointers in `arg`."""
    call.fill(row.arg, _the(call, row.value))
    return UNKNOWN


@_operation
def _result(call: Invocation, row: Behaviour) -> Value:
    """One of several results, which are members `%0`, `%1` and so on. A library's are not told apart."""
    results, key = _the(call, row.arg), _the(call, row.key).key
    if results.fields and key in results.fields:
        return results.fields[key].loosened()
    return results if key == "%0" else results.but(firm=False, proof=None)


@_operation
def _run_query(call: Invocation, row: Behaviour) -> Value:
    """A cursor remembers whose rows it was asked for."""
    cursor = _the(call, row.arg).but(taints=conditions.identities(call.arguments()))
    call.alter(row.arg, cursor)
    return cursor.but(refs=())


@_operation
def _allow_entities(call: Invocation, row: Behaviour) -> Value:
    call.alter(
        row.arg,
        _the(call, row.arg).but(taints=(Taint("entities", call.site, trail=(Step(call.site, "read"),)),)),
    )
    return NONE


@_operation
def _exit(call: Invocation, row: Behaviour) -> Value:
    call.record("raise", blend(call.arguments()))
    call.frame.live = False
    return NONE


# Text.


@_operation
def _format(call: Invocation, row: Behaviour) -> Value:
    operands = sequence(call.pick(row.value))
    for name, value in call.keywords.items():
        operands = write(operands, name, value)
    if call.spread is not None:
        operands = write(operands, None, call.spread)
    return formatting.braces(_the(call, row.arg), operands, call.built)


@_operation
def _printf(call: Invocation, row: Behaviour) -> Value:
    operands = call.pick(row.value)
    return formatting.printf(
        _the(call, row.arg), sequence(operands) if call.spread is None else call.spread, call.built
    )


@_operation
def _join(call: Invocation, row: Behaviour) -> Value:
    """The items of `arg`, with `key` between them."""
    items, separator = _the(call, row.arg), _the(call, row.key, constant(","))
    listed = items.members() if items.fields is not None else [items]
    if items.fields is not None and (items.taints or items.doubt):
        listed.append(items.but(fields=None, other=None))
    parts = [part for item in listed for part in (separator, item.loosened())][1:]
    if items.length is None:
        parts.append(Value(0, text=HOLE))
    return concatenate(parts, call.built)


@_operation
def _path(call: Invocation, row: Behaviour) -> Value:
    """Joins the parts of a path."""
    given = [*call.pick(row.arg), *call.pick(row.value), *filter(None, [call.spread])]
    parts = [part for item in given for part in (constant("/"), item)][1:]
    return concatenate(parts, call.built).but(const=VARIES, firm=False)


@_operation
def _normalise(call: Invocation, row: Behaviour) -> Value:
    return marked(_path(call, row), Mark("normalised", call.site, detail=call.name))


@_operation
def _url(call: Invocation, row: Behaviour) -> Value:
    """`arg` resolved against the base `key`, which input in `arg` may overrule."""
    url, base = _the(call, row.arg), call.first(row.key)
    return blend([url] if base is None or url.taints else [base], f"{call.name}()")


@_operation
def _local_url(call: Invocation, row: Behaviour) -> Value:
    """The address of one of the application's own routes."""
    return Value(0, text=f"/route/{HOLE}")


@_operation
def _render(call: Invocation, row: Behaviour) -> Value:
    """Renders the template named by `arg` with `value` and the keywords."""
    context = _merged(mapping(), call.pick(row.value), call)
    replace(call, args=[_the(call, row.arg), context]).record("render", context)
    return HARMLESS


@_operation
def _slice(call: Invocation, row: Behaviour) -> Value:
    return operators.cut(_the(call, row.arg), call.first(row.key), call.first(row.value))


@_operation
def _write(call: Invocation, row: Behaviour) -> Value:
    """Adds text to a buffer."""
    buffer = _the(call, row.arg)
    start = Value(0, text="") if buffer.text is None and not buffer.taints else buffer
    grown = concatenate([start, *call.pick(row.value)], call.built).but(refs=buffer.refs)
    call.alter(row.arg, grown)
    return grown


@_operation
def _replace(call: Invocation, row: Behaviour) -> Value:
    """Replaces every `key` in `arg` with `value`. `key` is literal text, or a compiled pattern."""
    old = _the(call, row.key)
    removed = _found_by(old) if old.refs else frozenset({old.literal or ""}) & (patterns.SPECIAL | {".."})
    return _replaced(call, row, removed)


@_operation
def _replace_first(call: Invocation, row: Behaviour) -> Value:
    old = _the(call, row.key)
    return _replaced(call, row, _found_by(old) if old.refs else frozenset())


@_operation
def _substitute(call: Invocation, row: Behaviour) -> Value:
    return _replaced(call, row, _found_by(_the(call, row.key)))


def _found_by(pattern: Value) -> frozenset[str]:
    if pattern.literal is None or pattern.literal.startswith(patterns.FIRST_MATCH_ONLY):
        return frozenset()
    return patterns.always_found(pattern.literal) - {"../"}  # removing it from `....//` leaves it


def _replaced(call: Invocation, row: Behaviour, removed: frozenset[str]) -> Value:
    text, new = _the(call, row.arg), _the(call, row.value, HARMLESS)
    if functions_in(new):
        new = call.back(new, [blend([text], "match()")])
    if text.taints:
        text = (
            marked(text.flat, Mark("sanitiser", call.site, excludes=removed, detail=call.name))
            if removed
            else text
        )
    if new.flat.taints or new.flat.doubt:
        return concatenate([text, new], call.built)
    return Value(text.flat.doubt, text.flat.taints, text=text.text and text.text + HOLE)


@_operation
def _pattern(call: Invocation, row: Behaviour) -> Value:
    """Compiles a pattern. If `key` selects flags, it replaces only once unless they hold `g`."""
    pattern, flags = _the(call, row.arg), call.first(row.key)
    once = flags is not None and "g" not in (flags.literal or "g")
    text = patterns.FIRST_MATCH_ONLY * once + pattern.const if type(pattern.const) is str else pattern.text
    return Value(pattern.doubt, pattern.taints, text=text)


# Tests.


@_operation
def _equals(call: Invocation, row: Behaviour) -> Value:
    return conditions.equality(_the(call, row.arg), _the(call, row.key), call.node, call.frame)


@_operation
def _contains(call: Invocation, row: Behaviour) -> Value:
    return conditions.membership(_the(call, row.key), _the(call, row.arg), call.node, call.frame)


@_operation
def _index_of(call: Invocation, row: Behaviour) -> Value:
    found = _contains(call, row)
    return found.but(proof=found.proof._replace(positional=True)) if found.proof else HARMLESS


@_operation
def _starts_with(call: Invocation, row: Behaviour) -> Value:
    return conditions.prefix(_the(call, row.arg), _the(call, row.key), call.site)


@_operation
def _ends_with(call: Invocation, row: Behaviour) -> Value:
    return conditions.suffix(_the(call, row.arg), call.site)


def _matcher(from_start: bool, to_end: bool) -> Operation:
    def match(call: Invocation, row: Behaviour) -> Value:
        pattern, text = _the(call, row.key), _the(call, row.arg)
        if pattern.literal is not None and text.flat.taints:
            call.record("matched", text.flat.but(text=pattern.literal))
        proof = conditions.matching(pattern, text, call.site, from_start, to_end)
        groups = blend([text], f"{call.name}()")
        return guarded(groups, proof.if_true or NO_GUARDS).but(proof=proof) if proof else groups

    return match


OPERATIONS |= {
    "search": _matcher(False, False),
    "match": _matcher(True, False),
    "fullmatch": _matcher(True, True),
}


# Containers and objects.


@_operation
def _get(call: Invocation, row: Behaviour) -> Value:
    """The item of `arg` under `key`, or else `value`."""
    found = operators.item(_the(call, row.arg), _the(call, row.key), call.node, call.frame)
    default = call.first(row.value)
    return found if default is None else join(found, default)


@_operation
def _put(call: Invocation, row: Behaviour) -> Value:
    holder, key, value = _the(call, row.arg), _the(call, row.key), _the(call, row.value)
    call.frame.engine.store(holder, key, value, call.node, call.frame)
    call.alter(row.arg, write(holder, key.key, value))
    return value


@_operation
def _with(call: Invocation, row: Behaviour) -> Value:
    """Like `put`, but its result is the holder, for a chain of calls."""
    return write(_the(call, row.arg), _the(call, row.key).key, _put(call, row))


@_operation
def _set(call: Invocation, row: Behaviour) -> Value:
    """A setter. `value` is kept under the setter's name, where later rows can ask for it."""
    holder = _the(call, row.arg)
    holder = write(holder, call.name, _the(call, row.value)).but(text=holder.text)
    call.alter(row.arg, holder)
    return holder


@_operation
def _setting(call: Invocation, row: Behaviour) -> Value:
    """What the project's settings files give `key`, or else the operator does."""
    key = _the(call, row.key).literal or ""
    if values := call.frame.unit.settings.get(key):
        return join_all(map(constant, values)).loosened()
    return Value(0, (Taint("operator", "settings", (key,), trail=(Step(call.site, "read", key),)),))


@_operation
def _append(call: Invocation, row: Behaviour) -> Value:
    holder, items = _the(call, row.arg), call.pick(row.value)
    if holder.length is not None:
        holder = sequence(holder.members() + items)
    else:
        holder = write(holder, None, join_all(items))
    call.alter(row.arg, holder)
    return HARMLESS


@_operation
def _extend(call: Invocation, row: Behaviour) -> Value:
    holder = _concat(call, row)
    call.alter(row.arg, holder)
    return holder


@_operation
def _concat(call: Invocation, row: Behaviour) -> Value:
    result = _the(call, row.arg)
    for value in call.pick(row.value):
        result = operators.add(result, value, call.built)
    return result


@_operation
def _pop(call: Invocation, row: Behaviour) -> Value:
    """Removes the item under `key`: the last if there is no such argument, the first if `key` is empty."""
    holder = _the(call, row.arg)
    key = _the(call, row.key, constant(-1 if row.key else 0))
    if holder.length is None:
        return _get(call, row) if call.args else read(holder, None)
    items = holder.members()
    if type(key.const) is int and -len(items) <= key.const < len(items):
        removed = items.pop(key.const)
        call.alter(row.arg, sequence(items))
        return removed
    call.alter(row.arg, collection(join_all(items)))
    return join_all(items)


@_operation
def _list(call: Invocation, row: Behaviour) -> Value:
    """The items of `arg` in any order; an empty list without it."""
    holder = call.first(row.arg)
    if holder is None:
        return sequence([])
    return holder if holder.fields is None else collection(operators.element(holder, call.frame))


@_operation
def _of(call: Invocation, row: Behaviour) -> Value:
    return sequence(call.args)


@_operation
def _keys(call: Invocation, row: Behaviour) -> Value:
    holder = _the(call, row.arg)
    known = holder.fields is not None and holder.other is None
    return collection(blend([holder.but(fields=None, other=None) if known else holder], "keys()"))


@_operation
def _items(call: Invocation, row: Behaviour) -> Value:
    return collection(sequence([read(_keys(call, row), None), read(_the(call, row.arg), None)]))


@_operation
def _numbered(call: Invocation, row: Behaviour) -> Value:
    return collection(sequence([HARMLESS, operators.element(_the(call, row.arg), call.frame)]))


@_operation
def _map(call: Invocation, row: Behaviour) -> Value:
    """A new map of the arguments' members and the keywords."""
    return _merged(mapping(), call.args, call)


@_operation
def _update(call: Invocation, row: Behaviour) -> Value:
    holder = _merged(_the(call, row.arg), call.pick(row.value), call)
    call.alter(row.arg, holder)
    return holder


def _merged(target: Value, sources: list[Value], call: Invocation) -> Value:
    for source in sources:
        target = merge(target, source)
    for name, value in call.keywords.items():
        target = write(target, name, value)
    return target if call.spread is None else write(target, None, call.spread)


@_operation
def _import(call: Invocation, row: Behaviour) -> Value:
    name, modules = _the(call, row.arg), call.frame.engine.modules
    if name.literal:
        return modules.load(name.literal, call.frame.unit)
    return modules.load_like(name.text, call.frame.unit) if name.text else UNKNOWN


@_operation
def _include(call: Invocation, row: Behaviour) -> Value:
    return scripts.include(_the(call, row.arg), call)


# Functions as arguments.


@_operation
def _each(call: Invocation, row: Behaviour) -> Value:
    """What `key` returns for each item of `arg`."""
    holder = _the(call, row.arg)
    return collection(
        call.back(_the(call, row.key), [operators.element(holder, call.frame), HARMLESS, holder])
    )


@_operation
def _filter(call: Invocation, row: Behaviour) -> Value:
    return collection(_find(call, row))


@_operation
def _find(call: Invocation, row: Behaviour) -> Value:
    item, test = operators.element(_the(call, row.arg), call.frame), _the(call, row.key)
    passed = call.back(test, [item, HARMLESS]) if functions_in(test) else UNKNOWN
    kept = guarded(item, passed.proof.if_true or NO_GUARDS) if passed.proof else item
    return kept.but(proof=passed.proof and Proof(NO_GUARDS, passed.proof.if_true), firm=False)


@_operation
def _any(call: Invocation, row: Behaviour) -> Value:
    found = _find(call, row) if call.first(row.key) else operators.element(_the(call, row.arg), call.frame)
    return conditions.verdict([found], found.proof)


@_operation
def _reduce(call: Invocation, row: Behaviour) -> Value:
    item = operators.element(_the(call, row.arg), call.frame)
    return call.back(_the(call, row.key), [_the(call, row.value, item).loosened(), item, HARMLESS])


@_operation
def _then(call: Invocation, row: Behaviour) -> Value:
    """A promise is its value. `key` receives that, and `value` an error."""
    promised = _the(call, row.arg)
    if failed := call.first(row.value):
        call.back(failed, [caught(call.site)])
    done = call.first(row.key)
    return promised if done is None else call.back(done, [promised])


@_operation
def _promise(call: Invocation, row: Behaviour) -> Value:
    results: list[Value] = []

    def resolve(args: list[Value]) -> Value:
        results.extend(args[:1])
        return NONE

    call.back(_the(call, row.key), [of(Hook(resolve)), UNKNOWN])
    return join_all(results).loosened()


@_operation
def _invoke(call: Invocation, row: Behaviour) -> Value:
    """Calls `arg` on the receiver `key`, with the arguments in `value`."""
    return call.back(_the(call, row.arg), call.pick(row.value), call.first(row.key))


@_operation
def _apply(call: Invocation, row: Behaviour) -> Value:
    """Like `invoke`, with the arguments in one list."""
    listed = _the(call, row.value, sequence([]))
    args = listed.members() if listed.length is not None else [read(listed, None)] * 4
    return call.back(_the(call, row.arg), args, call.first(row.key))


@_operation
def _partial(call: Invocation, row: Behaviour) -> Value:
    function, given = _the(call, row.arg), call.pick(row.value)
    return of(Hook(lambda args: call.back(function, given + args))) if given else function
