"""What the interpreter knows of a value, and how two such pieces of knowledge combine."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import reduce
from os.path import commonprefix
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from codecourt.analysis.flow.taint import (
    ANY_KEY,
    HOLE,
    SOME_MEMBER,
    Mark,
    Step,
    Taint,
    Taints,
    clip,
    distinct,
)
from codecourt.analysis.libraries.rows import EVERY_HAZARD

if TYPE_CHECKING:
    from codecourt.analysis.flow.guards import Proof
    from codecourt.analysis.flow.objects import Ref

VARIES: Any = object()
_MOST_REFS = 96
_MOST_FIELDS = 2000
_MOST_TAINTED_FIELDS = 100
_MOST_POSITIONS = 400
_MOST_REPLACED = 8
_LARGEST_MEMBER = 300
_LARGEST_TAINTED = 40  # input is copied wherever it goes, so what holds it stays small


class Value(Struct, eq=False):
    """Never changed once made, but for the two caches at its end."""

    doubt: int = EVERY_HAZARD  # the hazards posed by data in it whose origin is unknown
    taints: Taints = ()  # of the value as a whole, and so of members that are not listed
    refs: tuple[Ref, ...] = ()  # the functions, classes, modules or library objects that it may be
    text: str | None = None  # if it is a string: what is known of it, with holes
    const: Any = VARIES
    firm: bool = False  # the constant is local, so a branch that it rules out is dead
    fields: dict[Hashable, Value] | None = None
    other: Value | None = None  # what is under keys that are not known
    length: int | None = None  # of a list whose every position is in `fields`
    size: int = 1
    proof: Proof | None = None  # what its being true or false shows
    shape: int = 0
    flattened: Value | None = None

    @property
    def flat(self) -> Value:
        """The value with its members' data as its own."""
        if self.fields is None:
            return self
        if self.flattened is None:
            parts = [member.flat for member in self.members()]
            doubt, taints = self.doubt, self.taints
            for part in parts:
                doubt |= part.doubt
                taints += part.taints
            self.flattened = Value(doubt, distinct(taints) if len(taints) > 1 else taints)
        return self.flattened

    @property
    def literal(self) -> str | None:
        """The string, if all of it is known."""
        return self.text if self.text is not None and HOLE not in self.text else None

    @property
    def key(self) -> Hashable | None:
        """The value as a key or an index, if it is known."""
        return self.const if type(self.const) is int else self.literal

    @property
    def truth(self) -> bool | None:
        return bool(self.const) if self.firm else None

    def members(self) -> list[Value]:
        listed = list(self.fields.values()) if self.fields else []
        return listed if self.other is None else [*listed, self.other]

    def origins(self) -> set[str]:
        return {taint.origin for taint in self.flat.taints}

    def but(self, **changes: Any) -> Value:
        return replace(self, shape=0, flattened=None, **changes)

    def collapsed(self) -> Value:
        """Without its members. What is read from it later may not be the member that held the input."""
        if self.fields is None:
            return Value(self.doubt, self.taints, self.refs)
        taints = self.flat.taints
        if taints and self.fields and self.length is None:
            taints = tuple(
                [taint if taint in self.taints else taint.descend(SOME_MEMBER) for taint in taints]
            )
        return Value(self.flat.doubt, taints, self.refs)

    def all_taints(self) -> Taints:
        """Of the value and its members, however many there are."""
        if self.fields is None or not self.flat.taints:
            return self.taints
        return self.taints + tuple([taint for member in self.members() for taint in member.all_taints()])

    def loosened(self) -> Value:
        """As read from a place that other code may have changed."""
        return self.but(firm=False) if self.firm else self


UNKNOWN = Value()
HARMLESS = Value(0)  # a number, a truth value, or something made of literals
NONE = Value(0, const=None, firm=True)


def constant(value: object) -> Value:
    return Value(0, (), (), clip(value) if type(value) is str else None, value, True)


def of(*refs: Ref) -> Value:
    return Value(0, (), refs)


def mapping(members: dict[Hashable, Value] | None = None) -> Value:
    fields = {key: _bounded(member) for key, member in members.items()} if members else {}
    return Value(0, fields=fields, size=_size(fields, None))


def sequence(items: list[Value]) -> Value:
    if len(items) > _MOST_POSITIONS:
        return collection(join_all(items))
    fields: dict[Hashable, Value] = {index: _bounded(item) for index, item in enumerate(items)}
    return Value(0, fields=fields, length=len(items), size=_size(fields, None))


def collection(item: Value) -> Value:
    item = _bounded(item)
    return Value(0, fields={}, other=item, size=1 + item.size)


def join(a: Value, b: Value) -> Value:
    """A value that may be either."""
    if a is b:
        return a
    if a.const is None or b.const is None:
        rest = b if a.const is None else a
        return rest if rest.const is VARIES and rest.proof is None else _or_none(rest, a.firm and b.firm)
    value = Value(a.doubt | b.doubt, _merged(a.taints, b.taints), a.refs)
    if b.refs and b.refs != a.refs:
        value.refs = tuple(dict.fromkeys(a.refs + b.refs))[:_MOST_REFS]
    if a.const is not VARIES and a.const == b.const:
        value.const, value.firm = a.const, a.firm and b.firm
    if a.text == b.text:
        value.text = a.text
    elif a.text is not None and b.text is not None:
        value.text = _either_text(a.text, b.text)
    elif HOLE in (text := a.text or b.text or ""):
        value.text = HOLE + text  # still assembled on one path, though its start is no longer certain
    if a.fields is not None or b.fields is not None:
        _join_members(value, a, b)
    return value


def join_all(values: Iterable[Value], default: Value = UNKNOWN) -> Value:
    listed = list(values)
    return reduce(join, listed) if listed else default


def blend(values: Iterable[Value], via: str = "") -> Value:
    """Data computed from all of these; `via` names the computation."""
    doubt = 0
    taints: Taints = ()
    for value in values:
        flat = value.flat
        doubt |= flat.doubt
        taints += flat.taints
    if not taints:
        return UNKNOWN if doubt == EVERY_HAZARD else Value(doubt)
    return Value(doubt, distinct([taint.descend(via) for taint in taints] if via else taints))


def concatenate(parts: list[Value], step: Callable[[], Step]) -> Value:
    if all(part.firm for part in parts):
        whole = "".join([str(part.const) for part in parts])
        return constant(whole) if len(whole) < 100_000 else Value(0, text=clip(whole))
    text, doubt = "", 0
    taints: list[Taint] = []
    for part in parts:
        # The text of a record that a library made is not that of all its members.
        flat = part if part.refs and part.taints else part.flat
        doubt |= flat.doubt
        for t in flat.taints:
            placed = Taint(t.origin, t.root, t.path, t.marks, clip(text + t.before), t.trail)
            taints.append(placed if t.trail and t.trail[-1].action == "built" else placed.stepped(step()))
        text = clip(text + (part.text if part.text is not None else _spelt(part)))
    return Value(doubt, distinct(taints) if taints else (), (), text)


def read(value: Value, key: Hashable | None) -> Value:
    """The member under a key, or under any key if it is None."""
    fields = value.fields
    if fields is None:
        return _unlisted(value, key)
    if key is None:
        members = value.members()
        if len(members) > _MOST_REFS:
            return value.collapsed().but(refs=())
        if value.taints or value.doubt or not members:
            members.append(_unlisted(value.but(other=None), None))
        return join_all(members).loosened()
    if type(key) is int and key < 0 and value.length is not None:
        key += value.length
    found = fields.get(key)
    return _unlisted(value, key) if found is None else found.loosened()


def write(value: Value, key: Hashable | None, member: Value) -> Value:
    """The value after `member` is stored under a key, or under some unknown key."""
    fields = value.fields or {}
    member = _bounded(member)
    size = value.size + member.size
    if key is None or (
        len(fields) >= (_MOST_TAINTED_FIELDS if member.taints else _MOST_FIELDS) and key not in fields
    ):
        other = member if value.other is None else _bounded(join(value.other, member))
        if member.flat.taints and len(fields) < _MOST_REPLACED:  # it may have replaced any of them
            fields = {name: join(old, member.flat) for name, old in fields.items()}
        return Value(
            value.doubt, value.taints, value.refs, fields=fields, other=other, size=_size(fields, other)
        )
    length = value.length if key in fields else None
    size -= fields[key].size if key in fields else 0
    fields = {**fields, key: member}
    return Value(
        value.doubt, value.taints, value.refs, fields=fields, other=value.other, length=length, size=size
    )


def merge(target: Value, source: Value) -> Value:
    """`target` with every member of `source` copied in."""
    fields = target.fields or {}
    if source.taints:
        fields = {key: join(member, _unlisted(source, key)) for key, member in fields.items()}
    others = [value.other for value in (target, source) if value.other is not None]
    return Value(
        target.doubt | source.doubt,
        _merged(target.taints, source.taints),
        target.refs,
        fields={**fields, **(source.fields or {})},
        other=join_all(others) if others else None,
        size=target.size + source.size,
    )


def retaint(value: Value, change: Callable[[Taints], Taints]) -> Value:
    """The value with its taints changed, at every depth."""
    if not value.flat.taints:
        return value
    copy = value.but(taints=change(value.taints) if value.taints else ())
    if value.fields:
        copy.fields = {key: retaint(member, change) for key, member in value.fields.items()}
    if value.other is not None:
        copy.other = retaint(value.other, change)
    return copy


def marked(value: Value, mark: Mark) -> Value:
    return retaint(value, lambda taints: tuple(taint.marked(mark) for taint in taints))


def _unlisted(value: Value, key: Hashable | None) -> Value:
    if value.taints:
        name = key if type(key) is str else ANY_KEY if key is None else f"[{key}]"
        own = Value(value.doubt, tuple([taint.descend(name) for taint in value.taints]))
        return own if value.other is None else join(own, value.other)
    if value.other is not None:
        return join(value.other, UNKNOWN) if value.doubt else value.other.loosened()
    if value.fields is None and not value.refs and value.doubt != EVERY_HAZARD:
        return Value(value.doubt)
    return UNKNOWN


def _join_members(value: Value, a: Value, b: Value) -> None:
    ours, theirs = a.fields or {}, b.fields or {}
    fields = {**ours, **theirs}
    for key, member in fields.items():
        if key in ours and key in theirs:
            fields[key] = _bounded(join(ours[key], member))
        elif (lacking := b if key in ours else a).taints or lacking.doubt or lacking.other is not None:
            fields[key] = join(member, _unlisted(lacking, key))
    others = [side.other for side in (a, b) if side.other is not None]
    value.fields = fields
    value.other = _bounded(join_all(others)) if others else None
    value.length = a.length if a.length == b.length else None
    value.size = _size(fields, value.other)


def _or_none(value: Value, firm: bool) -> Value:
    if value.const is None:
        return NONE if firm else NONE.loosened()
    return value.but(const=VARIES, firm=False, proof=None)


def _either_text(a: str, b: str) -> str:
    """Their common start, then what follows in the one that says more."""
    shared = commonprefix([a, b])  # noqa: RUF071 (these are not paths)
    if HOLE not in a and HOLE not in b:
        return shared + HOLE
    fuller = max((text for text in (a, b) if HOLE in text), key=len)
    return clip(shared + HOLE + fuller[len(shared) :].lstrip(HOLE))


def _merged(a: Taints, b: Taints) -> Taints:
    if not a or not b or a is b:
        return a or b
    new = [taint for taint in b if taint not in a]
    return distinct([*a, *new]) if new else a


def _bounded(member: Value) -> Value:
    if member.size <= _LARGEST_TAINTED or (member.size <= _LARGEST_MEMBER and not member.flat.taints):
        return member
    return member.collapsed()


def _size(fields: dict[Hashable, Value], other: Value | None) -> int:
    return sum([member.size for member in fields.values()], 1 if other is None else 1 + other.size)


def _spelt(value: Value) -> str:
    return str(value.const) if type(value.const) is int else HOLE
