"""What the tests passed so far show about tainted data."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from codecourt.analysis.flow.taint import ANY_KEY, HOLE, Mark, Taint, Taints
from codecourt.analysis.flow.values import Value, retaint

Datum = tuple[Hashable, tuple[str, ...]]  # a taint's root and path
Guards = dict[Datum, tuple[Mark, ...]]  # never changed in place
NO_GUARDS: Guards = {}
_MOST_GUARDS = 64

HOST_PARTS = frozenset({"netloc", "host", "hostname", "origin", "Host", "getHost()", "Hostname()"})
SUFFIX_PARTS = frozenset({"suffix", "ext", "extension", "extname()", "splitext()", "rsplit()", "Ext()"})
_CUTS = frozenset({"slice()", "substr()", "charAt()", "search()", "match()", "replace()", "basename()"})
# The start of an address after which no text can change the host.
FIXED_HOST = re.compile(
    rf"(\w+:)?//[^/?#]*[/?#]|{HOLE}(?![^/?#]*:?//$|:/)[^/?#]*[/?#]|{HOLE}://[^/?#]+[/?#]"
    rf"|/[^/\\{HOLE}]|[\w.-]*[?#]|[\w.-]+/"
)
INSIDE = "%inside"  # before one of a mark's `excludes`: it may still be the first or the last character
UNRESOLVED = "%unresolved"  # among a prefix mark's `excludes`: the text tested could still hold `..`


class Proof(NamedTuple):
    """The guards that hold if a value is false, and if it is true. None where it cannot be."""

    if_false: Guards | None
    if_true: Guards | None
    positional: bool = False  # the value is an index, and "false" is -1

    def given(self, truth: bool) -> Guards | None:
        if self.positional:  # both 0 and the other indexes mean "found"
            return NO_GUARDS
        return self.if_true if truth else self.if_false

    def negated(self) -> "Proof":
        return Proof(self.if_true, self.if_false)


def shown_by(value: Value, truth: bool) -> Guards | None:
    if value.firm and bool(value.const) != truth:
        return None
    return NO_GUARDS if value.proof is None else value.proof.given(truth)


def on_value(value: Value, mark: Mark) -> Guards:
    """Guards this very data, and whatever is derived from it."""
    return {(taint.root, taint.path): (mark,) for taint in value.flat.taints}


def on_whole(value: Value, mark: Mark) -> Guards:
    """Guards the input that this was cut or parsed from: checking a URL's host vouches for the URL."""
    return {(taint.root, _whole(taint.path)): (mark,) for taint in value.flat.taints}


def on_uncut(value: Value, mark: Mark) -> Guards:
    """Guards the input that this is all of. What a piece lacks, the rest may have."""
    return {(taint.root, _uncut(taint.path)): (mark,) for taint in value.flat.taints}


def both(a: Guards | None, b: Guards | None) -> Guards | None:
    if a is None or b is None:
        return None
    if not a or not b or len(a) > _MOST_GUARDS:
        return a or b
    return {**a, **{datum: tuple(dict.fromkeys(a.get(datum, ()) + marks)) for datum, marks in b.items()}}


def either(a: Guards | None, b: Guards | None) -> Guards | None:
    if a is None or b is None or a is b:
        return b if a is None else a
    common = {datum: _common(marks, b[datum]) for datum, marks in a.items() if datum in b}
    return {datum: marks for datum, marks in common.items() if marks}


def for_every_item(guards: Guards) -> Guards:
    """A test that each item of a loop had to pass vouches for the collection."""
    return {
        (root, _whole(path[:-1])): marks for (root, path), marks in guards.items() if path[-1:] == (ANY_KEY,)
    }


def guarded(value: Value, guards: Guards) -> Value:
    def marks_for(taint: Taint) -> list[Mark]:
        return [
            mark
            for (root, path), marks in guards.items()
            if root == taint.root and taint.path[: len(path)] == path
            for mark in marks
            if mark not in taint.marks
        ]

    def apply(taints: Taints) -> Taints:
        result = []
        for taint in taints:
            for mark in marks_for(taint):
                taint = taint.marked(mark)
            result.append(taint)
        return tuple(result)

    return retaint(value, apply) if any(map(marks_for, value.flat.taints)) else value


def _common(ours: tuple[Mark, ...], theirs: tuple[Mark, ...]) -> tuple[Mark, ...]:
    """The weaker of each two like marks: `x == "a" or x == "b"` guards as each side does."""
    return tuple(
        dict.fromkeys(
            mark._replace(clears=mark.clears & other.clears, excludes=mark.excludes & other.excludes)
            for mark in ours
            for other in theirs
            if mark == other
            or mark.clears & other.clears
            or mark.excludes & other.excludes
            or mark.kind == other.kind != "check"
        )
    )


def _whole(path: tuple[str, ...]) -> tuple[str, ...]:
    while path and (
        path[-1].endswith(")") or path[-1] in HOST_PARTS or path[-1] in SUFFIX_PARTS or _is_piece(path)
    ):
        path = path[:-1]
    return path


def _uncut(path: tuple[str, ...]) -> tuple[str, ...]:
    while path and path[-1].endswith(")") and path[-1] not in _CUTS and path[-1] not in SUFFIX_PARTS:
        path = path[:-1]
    return path


def _is_piece(path: tuple[str, ...]) -> bool:
    """An index into the result of a call such as `split()`."""
    return len(path) > 1 and path[-1].startswith("[") and path[-2].endswith(")")
