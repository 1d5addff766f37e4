"""One call, and the selectors by which library rows pick its arguments."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from codecourt.analysis import ir
from codecourt.analysis.flow.frames import Frame, Hit
from codecourt.analysis.flow.objects import Instance, Lib, Subject
from codecourt.analysis.flow.taint import Site, Step
from codecourt.analysis.flow.values import VARIES, Value
from codecourt.analysis.libraries.rows import Row


@dataclass(slots=True, eq=False)
class Invocation:
    frame: Frame
    node: ir.Spanned  # a `Call`, or whatever stands in for one
    name: str  # the callee's last name, as written
    receiver: Value | None
    args: list[Value]
    keywords: dict[str, Value]
    spread: Value | None = None  # an item of `*args` or `**kwargs`: it may land in any parameter
    subject: Subject | None = None

    @property
    def site(self) -> Site:
        return self.frame.site(self.node)

    def built(self) -> Step:
        return Step(self.site, "built")

    def arguments(self) -> list[Value]:
        given = [*self.args, *self.keywords.values()]
        return given if self.spread is None else [*given, self.spread]

    def inputs(self) -> list[Value]:
        return self.arguments() if self.receiver is None else [self.receiver, *self.arguments()]

    def back(self, callback: Value, args: list[Value], receiver: Value | None = None) -> Value:
        """Calls a function that this call was given. It may never run, so its checks do not last."""
        frame = self.frame
        held = frame.guards, frame.live
        result = frame.engine.call(callback, Invocation(frame, self.site, "", receiver, args, {}))
        frame.guards, frame.live = held
        return result

    def alter(self, selector: str, value: Value) -> None:
        """The receiver, or the argument at this position, has become `value`."""
        node = self.node
        if type(node) is not ir.Call:
            return
        if selector == "self" and type(node.func) is ir.Attr:
            self.frame.engine.rebind(node.func.obj, value, self.frame)
        elif selector.isdigit() and int(selector) < len(node.args):
            self.frame.engine.rebind(node.args[int(selector)], value, self.frame)

    def fill(self, selector: str, data: Value) -> None:
        """The arguments at `1` or `1:` are out-parameters: each keeps its type, and now holds `data`."""
        for position in range(len(self.args))[int(selector.rstrip(":")) :][: None if ":" in selector else 1]:
            self.alter(str(position), data.but(refs=data.refs or self.args[position].refs))

    def record(self, tag: str, value: Value, row: Row | None = None) -> None:
        frame = self.frame
        frame.record(Hit(tag, self.site, frame.run, value, self.name, self, row, frame.branches > 0))

    def pick(self, selector: str) -> list[Value]:
        """The values of the first alternative in `0|sql|options.url` that the call has."""
        for head, *keys in _alternatives(selector):
            found = self._pick(head)
            for key in keys:
                found = [value.fields[key] for value in found if value.fields and key in value.fields]
            if found:
                return found
        return []

    def first(self, selector: str) -> Value | None:
        return next(iter(self.pick(selector)), None)

    def satisfies(self, row: Row) -> bool:
        if not row.when and not row.unless:
            return True
        return all(self._holds(*condition) for condition in row.when.items()) and not any(
            self._holds(*condition) for condition in row.unless.items()
        )

    def _pick(self, head: str | int | slice) -> list[Value]:
        if isinstance(head, slice):
            return self.args[head]
        if isinstance(head, int):
            if -len(self.args) <= head < len(self.args):
                return [self.args[head]]
            return [self.spread] if self.spread is not None and head == len(self.args) else []
        if head == "self":
            return [] if self.receiver is None else [self.receiver]
        if head == "*":
            return self.arguments()
        if head == "**":
            return [] if self.spread is None else [self.spread]
        if head in self.keywords:
            return [self.keywords[head]]
        return [arg.fields[head] for arg in self.args if arg.fields and head in arg.fields]  # an options map

    def _holds(self, selector: str, expected: bool | str) -> bool:
        """True and false ask for such a constant; a string is searched for in the value's text or name."""
        for value in self.pick(selector):
            if isinstance(expected, bool):
                if value.const is not VARIES and value.const is not None and bool(value.const) == expected:
                    return True
            elif re.search(expected, describe(value), re.IGNORECASE | re.DOTALL):
                return True
        return False


def describe(value: Value) -> str:
    if value.text is not None:
        return value.text
    if value.const is not VARIES:
        return str(value.const)
    if value.fields is not None and not (value.refs and type(value.refs[0]) is Instance):
        return f"[{' '.join(map(describe, value.members()[:32]))}]"
    bases = [lib for ref in value.refs if type(ref) is Instance for lib in ref.klass.foreign]
    return " ".join(ref.symbol.name for ref in (*value.refs, *bases) if type(ref) is Lib)


@cache
def _alternatives(selector: str) -> list[tuple[str | int | slice, ...]]:
    return [tuple(map(_step, option.split("."))) for option in selector.split("|") if option]


def _step(word: str) -> str | int | slice:
    if word.endswith(":"):
        return slice(int(word[:-1]), None)
    return int(word) if word.lstrip("-").isdigit() else word
