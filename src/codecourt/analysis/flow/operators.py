"""Binary operators, indexing and slicing."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from codecourt.analysis import ir
from codecourt.analysis.flow import conditions, guards
from codecourt.analysis.flow.classes import lineage_of, members_of
from codecourt.analysis.flow.formatting import printf
from codecourt.analysis.flow.frames import Frame
from codecourt.analysis.flow.guards import NO_GUARDS, Proof
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.members import member
from codecourt.analysis.flow.modules import MOST_CANDIDATES
from codecourt.analysis.flow.objects import Instance, Klass, Lib, Module
from codecourt.analysis.flow.taint import HOLE, Mark, Site, Step
from codecourt.analysis.flow.values import (
    VARIES,
    Value,
    blend,
    collection,
    concatenate,
    constant,
    join,
    join_all,
    marked,
    merge,
    read,
    sequence,
)
from codecourt.analysis.libraries.rows import EVERY_HAZARD, HAZARD_BITS

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def operate(node: ir.Op, frame: Frame) -> Value:
    op = node.op
    left = frame.engine.evaluate(node.left, frame)
    if op in ("and", "or"):
        return _short_circuit(node, left, frame)
    right = frame.engine.evaluate(node.right, frame)
    if op == "==" and right.taints and _is_column(node.left, left):
        # An ORM's `Model.column == value` is a filter, which binds the value as a parameter.
        bound = marked(
            right.flat,
            Mark(
                "sanitiser",
                frame.site(node),
                HAZARD_BITS["sql-injection"] | HAZARD_BITS["nosql-injection"],
                detail="==",
            ),
        )
        return bound.but(refs=(), text=None)
    if op in ("==", "is"):
        return conditions.equality(left, right, node, frame)
    if op == "!=":
        return conditions.negation(conditions.equality(left, right, node, frame))
    if op == "in":
        return conditions.membership(left, right, node, frame)
    if _is_number(left) and _is_number(right) and op in _ARITHMETIC and (right.const or op not in "//%"):
        result = _ARITHMETIC[op](left.const, right.const)
        if abs(result) < 2**63:
            return constant(result).but(firm=left.firm and right.firm)
    if op in ("<", "<=", ">", ">="):
        return conditions.ordering(op, left, right)

    def built() -> Step:
        return Step(frame.site(node), "built")

    if op == "+":
        return add(left, right, built)
    if (op == "%" and not _is_number(right)) or (op == "%" and left.text is not None):
        return printf(left, right, built)
    if op == "/" and not _is_number(left) and not _is_number(right):
        return join_paths([left, right], built, restarts=True).but(refs=left.refs or right.refs)
    if op == "-" and left.fields is not None:  # the difference of two sets
        return collection(read(left, None))
    if op in ("|", "&") and not _is_number(right):
        return (
            merge(left, right)
            if left.fields is not None
            else blend([left, right]).but(refs=left.refs + right.refs)
        )
    if op == "*" and frame.unit.language.name == "python":  # it repeats text
        return blend([left, right])
    return marked(
        blend([left, right]), Mark("sanitiser", frame.site(node), EVERY_HAZARD, detail="arithmetic")
    ).but(doubt=0)


def negate(node: ir.Not, frame: Frame) -> Value:
    return conditions.negation(frame.engine.evaluate(node.operand, frame))


def item(holder: Value, key: Value, node: ir.Spanned, frame: Frame) -> Value:
    if key.length is not None and holder.refs and type(holder.refs[0]) is Lib:  # `Annotated[T, extra]`
        return key
    if type(key.const) is int:
        if holder.firm and key.firm and type(holder.const) is str and abs(key.const) < len(holder.const):
            return constant(holder.const[key.const])
        return (
            read(holder, key.const)
            if holder.fields is not None or not holder.refs
            else member(holder, None, node, frame)
        )
    if key.text is not None and HOLE in key.text and (named := _members_like(holder, key.text, frame)):
        return join_all(member(holder, name, node, frame) for name in named)
    found = member(holder, key.literal, node, frame)
    if key.taints and key.literal is None:
        Invocation(frame, node, "", holder, [key], {}).record("computed-read", key)
    return found


def with_key(holder: Value, key: Value) -> Value:
    """Computed keys are not kept, so a map with input among them no longer counts as made of constants."""
    return holder.but(doubt=EVERY_HAZARD) if key.taints and not holder.doubt else holder


def element(holder: Value, frame: Frame) -> Value:
    if (
        holder.fields
        and holder.length is None
        and all(type(key) is str for key in holder.fields)
        and not holder.refs
    ):
        return join(read(holder, None), Value(0))  # a map may yield its keys
    return member(holder, None, frame.run.func.node if frame.run.func else Site(frame.path, 0, 0), frame)


def cut(value: Value, low: Value | None, high: Value | None) -> Value:
    bounds = [None if bound is None else bound.const for bound in (low, high)]
    if all(bound is None or type(bound) is int for bound in bounds):
        if value.firm and type(value.const) is str:
            return constant(value.const[slice(*bounds)])
        if value.length is not None:
            return sequence([read(value, index) for index in range(value.length)[slice(*bounds)]])
    if value.fields is not None:
        return collection(read(value, None))
    span = ":".join(str(bound) if type(bound) is int and abs(bound) < 1000 else "" for bound in bounds)
    piece = blend([value], "slice()")
    return piece if span == ":" else blend([piece], f"[{span}]")  # a check on one piece clears no other


def _short_circuit(node: ir.Op, left: Value, frame: Frame) -> Value:
    goes_on = node.op == "and"  # the truth of `left` on which `right` is evaluated
    if left.firm:
        return frame.engine.evaluate(node.right, frame) if bool(left.const) == goes_on else left
    held = frame.guards
    assumed = guards.shown_by(left, goes_on) or NO_GUARDS
    frame.guards = guards.both(held, assumed) or NO_GUARDS
    right = frame.engine.evaluate(node.right, frame)
    frame.guards, frame.live = held, True
    # A falsy value carries no payload, but the identity that was tested still matters.
    result = join(conditions.verdict([left]) if goes_on else left, right)
    if left.proof is None and right.proof is None:
        return result
    through = guards.both(assumed, guards.shown_by(right, goes_on))
    stopped = guards.either(
        guards.shown_by(left, not goes_on), guards.both(assumed, guards.shown_by(right, not goes_on))
    )
    return result.but(proof=Proof(stopped, through) if goes_on else Proof(through, stopped))


def add(left: Value, right: Value, built: Callable[[], Step]) -> Value:
    if left.fields is not None and right.text is None and not left.refs:
        if left.length is not None and right.length is not None:
            return sequence(left.members() + right.members())
        return collection(
            join_all([*left.members(), *(right.members() if right.fields is not None else [right])])
        )
    if (_is_number(left) and right.text is None) or (_is_number(right) and left.text is None):
        return blend([left, right])
    return concatenate([left, right], built)


def join_paths(given: list[Value], built: Callable[[], Step], restarts: bool) -> Value:
    """With `restarts`, an absolute part discards those before it: nothing is sure to precede input there."""
    parts = [part for item in given for part in (constant("/"), item)][1:]
    joined = concatenate(parts, built).but(const=VARIES, firm=False)
    if restarts and joined.taints:
        leading = {(t.root, t.path) for part in given for t in part.flat.taints if not t.before}
        taints = [replace(t, before="") if (t.root, t.path) in leading else t for t in joined.taints]
        return joined.but(taints=tuple(taints))
    return joined


def _is_column(node: ir.Node, value: Value) -> bool:
    holder = node.obj if type(node) is ir.Attr else None
    name = holder.id if type(holder) is ir.Name else holder.name if type(holder) is ir.Attr else ""
    on_class = name[:1].isupper() and not name.isupper() and type(node) is ir.Attr and node.name.islower()
    return on_class and not value.taints and value.text is None


def _is_number(value: Value) -> bool:
    return type(value.const) in (int, float)


def _members_like(holder: Value, template: str, frame: Frame) -> list[str]:
    """The members that a name such as `do_{action}` may mean."""
    if template == HOLE:
        return []
    names = [key for key in holder.fields or () if type(key) is str]
    for ref in holder.refs:
        if type(ref) is Module:
            names += frame.engine.modules.names(ref)
        elif isinstance(ref, Klass | Instance):
            names += [
                name
                for klass in lineage_of(ref if isinstance(ref, Klass) else ref.klass)
                for name in members_of(klass)
            ]
    pattern = re.compile(".*".join(map(re.escape, re.split(f"{HOLE}+", template, maxsplit=3))))
    return list(dict.fromkeys(filter(pattern.fullmatch, names)))[:MOST_CANDIDATES]
