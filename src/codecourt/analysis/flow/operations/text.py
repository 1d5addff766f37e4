"""Building and rewriting strings, paths and addresses."""

from __future__ import annotations

import re

from codecourt.analysis.flow import formatting, operators, patterns
from codecourt.analysis.flow.invocation import Invocation, describe
from codecourt.analysis.flow.objects import functions_in
from codecourt.analysis.flow.operations.registry import operation, the
from codecourt.analysis.flow.taint import HOLE, Mark
from codecourt.analysis.flow.values import (
    HARMLESS,
    Value,
    blend,
    concatenate,
    constant,
    marked,
    sequence,
    write,
)
from codecourt.analysis.libraries.rows import HAZARD_BITS, Behaviour

_WHAT_MATCHED = re.compile(r"\\\d|\\g<|\$[&\d]")
_LEADING_DOTS = re.compile(
    r"\^\((\?:)?\\\.\\\..*\)[+*]$"
)  # once a path is normalised, any `..` is at its start
_MEANT_AS_DEFENCE = re.compile(r"<\w|\.\\?\.|;")
_PLAIN = re.compile(r"[\w.,+@-]+")


@operation
def _format(call: Invocation, row: Behaviour) -> Value:
    operands = sequence(call.pick(row.value))
    for name, value in call.keywords.items():
        operands = write(operands, name, value)
    if call.spread is not None:
        operands = write(operands, None, call.spread)
    return formatting.braces(the(call, row.arg), operands, call.built)


@operation
def _printf(call: Invocation, row: Behaviour) -> Value:
    operands = call.pick(row.value)
    return formatting.printf(
        the(call, row.arg), sequence(operands) if call.spread is None else call.spread, call.built
    )


@operation
def _join(call: Invocation, row: Behaviour) -> Value:
    """The items of `arg`, with `key` between them."""
    items, separator = the(call, row.arg), the(call, row.key, constant(","))
    listed = items.members() if items.fields is not None else [items]
    if items.fields is not None and (items.taints or items.doubt):
        listed.append(items.but(fields=None, other=None))
    parts = [part for item in listed for part in (separator, item.loosened())][1:]
    if items.length is None:
        parts.append(Value(0, text=HOLE))
    return concatenate(parts, call.built)


@operation
def _path(call: Invocation, row: Behaviour) -> Value:
    """Joins the parts of a path."""
    return operators.join_paths(_parts(call, row), call.built, restarts=False)


@operation
def _resolve(call: Invocation, row: Behaviour) -> Value:
    """Like `path`, but an absolute part discards those before it."""
    return operators.join_paths(_parts(call, row), call.built, restarts=True)


@operation
def _normalise(call: Invocation, row: Behaviour) -> Value:
    return marked(_path(call, row), Mark("normalised", call.site, detail=call.name))


@operation
def _resolve_fully(call: Invocation, row: Behaviour) -> Value:
    return marked(_resolve(call, row), Mark("normalised", call.site, detail=call.name))


def _parts(call: Invocation, row: Behaviour) -> list[Value]:
    return [*call.pick(row.arg), *call.pick(row.value), *filter(None, [call.spread])]


@operation
def _url(call: Invocation, row: Behaviour) -> Value:
    """`arg` resolved against the base `key`, which input in `arg` may overrule."""
    url, base = the(call, row.arg), call.first(row.key)
    return blend([url] if base is None or url.taints else [base], f"{call.name}()")


@operation
def _local_url(call: Invocation, row: Behaviour) -> Value:
    """The address of one of the application's own routes."""
    return Value(0, text=f"/route/{HOLE}")


@operation
def _slice(call: Invocation, row: Behaviour) -> Value:
    return operators.cut(the(call, row.arg), call.first(row.key), call.first(row.value))


@operation
def _write(call: Invocation, row: Behaviour) -> Value:
    """Adds text to a buffer."""
    buffer = the(call, row.arg)
    start = Value(0, text="") if buffer.text is None and not buffer.taints else buffer
    grown = concatenate([start, *call.pick(row.value)], call.built).but(refs=buffer.refs)
    call.alter(row.arg, grown)
    return grown


@operation
def _replace(call: Invocation, row: Behaviour) -> Value:
    """Replaces every `key` in `arg` with `value`. `key` is literal text, or a compiled pattern."""
    old = the(call, row.key)
    removed = _found_by(old) if old.refs else frozenset({old.literal or ""}) & (patterns.SPECIAL | {".."})
    return _replaced(call, row, removed)


@operation
def _replace_first(call: Invocation, row: Behaviour) -> Value:
    old = the(call, row.key)
    return _replaced(call, row, _found_by(old) if old.refs else frozenset())


@operation
def _substitute(call: Invocation, row: Behaviour) -> Value:
    pattern, text = the(call, row.key).literal, the(call, row.arg).flat
    if pattern is not None and text.taints:
        call.record("matched", text.but(text=pattern))
    limited = "count" in call.keywords
    return _replaced(call, row, frozenset() if limited else _found_by(the(call, row.key)))


def _found_by(pattern: Value) -> frozenset[str]:
    if pattern.literal is None or pattern.literal.startswith(patterns.FIRST_MATCH_ONLY):
        return frozenset()
    return patterns.always_found(pattern.literal) - {"../"}  # removing it from `....//` leaves it


def _replaced(call: Invocation, row: Behaviour, removed: frozenset[str]) -> Value:
    text, new = the(call, row.arg), the(call, row.value, HARMLESS)
    old = the(call, row.key).literal or ""
    if text.taints:
        # A check on what is left holds for the original only if nothing dangerous was taken out.
        same = _PLAIN.fullmatch(old) or text.taints[0].path[-1:] == ("replace()",)
        text = blend([text], "" if same else "replace()").but(text=text.text)
        removed = _not_put_back(removed, new.literal or "")
        if old == "&lt;" and new.literal == "<":
            text = marked(text, Mark("decoded", call.site, detail=call.name))
        elif _LEADING_DOTS.search(old) and all(taint.has("normalised") for taint in text.taints):
            text = marked(text, Mark("sanitiser", call.site, HAZARD_BITS["path-traversal"], detail=call.name))
        elif removed or _MEANT_AS_DEFENCE.search(old):
            text = marked(text, Mark("sanitiser", call.site, excludes=removed, detail=call.name))
    if functions_in(new):
        new = call.back(new, [blend([text], "match()")])
    if new.flat.taints or new.flat.doubt:
        return concatenate([text, new], call.built)
    return Value(text.flat.doubt, text.flat.taints, text=text.text and text.text + HOLE)


def _not_put_back(removed: frozenset[str], new: str) -> frozenset[str]:
    """A character that the replacement holds is still there, unless it is now escaped or doubled."""
    if "\\" in _WHAT_MATCHED.sub("", new) or new in ("''", '""'):
        return removed
    return frozenset() if _WHAT_MATCHED.search(new) else removed - set(new)


@operation
def _pattern(call: Invocation, row: Behaviour) -> Value:
    """Compiles a pattern. If `key` selects flags, it replaces only once unless they hold `g`."""
    pattern, flags = the(call, row.arg), call.first(row.key)
    letters = flags.literal if flags else "" if row.key else "g"
    once = letters is not None and "g" not in letters
    start = patterns.FIRST_MATCH_ONLY * once + patterns.EACH_LINE * (
        "m" in (letters or "") or reads_lines(call)
    )
    text = start + pattern.const if type(pattern.const) is str else pattern.text
    return Value(pattern.doubt, pattern.taints, text=text)


def reads_lines(call: Invocation) -> bool:
    """Whether the call is given the flag by which `^` and `$` match at every line."""
    return any(flag.refs and re.search(r"\.(M|MULTILINE)\b", describe(flag)) for flag in call.arguments())
