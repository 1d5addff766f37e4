"""What a lowered template is, and the parts of a lowering that all template languages share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING
from codecourt.analysis.templates.syntax.expressions import Expressions, unmarked

# The calls by which a template acts. `page.toml` describes them.
WRITE = "%write"
INCLUDE = "%include"
IMPORT = "%import"

# `default` leaves it to the application's settings.
Escaping = Literal["raw", "escaped", "default"]

_DEEPEST_BLOCK = 60
_ASSIGNMENT = re.compile(r"(?<![\w$.>])(\$?[A-Za-z_]\w*+)\s*+(\+|\.)?=(?![=>])([^;\n]*)")


class Template(NamedTuple):
    body: list[ir.Node]
    outputs: dict[int, Escaping]  # by where each starts


@dataclass(frozen=True)
class Syntax:
    """A template language. Its patterns let us judge a file without lowering it."""

    lower: Callable[[str], Template]
    tag: re.Pattern[str]  # any tag; the group `shown` matches in one that writes something
    raw: re.Pattern[str]  # found in every file that has an unescaped output
    link: re.Pattern[str]  # a use of another template: its `name`, and `parent` if that is a layout
    host: str  # the language of the applications that use it
    ready: re.Pattern[str] = re.compile(r"include\b")  # outputs of markup that a library has made and escaped


class _Block(NamedTuple):
    name: str
    body: list[ir.Node]
    branch: ir.If | None = None


class Builder:
    """Collects statements into nested blocks. Tags that do not pair up are tolerated."""

    def __init__(self, text: str, php: bool = False) -> None:
        self.text = text
        self._php = php
        self._outputs: dict[int, Escaping] = {}
        self._blocks = [_Block("", [])]

    def finish(self) -> Template:
        return Template(self._blocks[0].body, self._outputs)

    def read(self, start: int, end: int) -> Expressions:
        return Expressions(self.text, start, end, self._php)

    def add(self, node: ir.Node) -> None:
        self._blocks[-1].body.append(node)

    def write(self, value: ir.Node, span: tuple[int, int], escaping: Escaping) -> None:
        inner = unmarked(value)
        self._outputs[span[0]] = escaping if inner is None else "raw"
        self.add(ir.Call(ir.Name(WRITE), [inner or value], [], *span))

    def include(self, name: ir.Node, variables: list[ir.Node], span: tuple[int, int]) -> None:
        self.add(ir.Call(ir.Name(INCLUDE), [name, *variables], [], *span))

    def assign(self, name: str, value: ir.Node, span: tuple[int, int]) -> None:
        self.add(ir.Assign(ir.Name(name, *span), value, *span))

    def assignments(self, start: int, end: int) -> None:
        """Of a piece of the host language, what matters most: the variables that it sets."""
        for found in _ASSIGNMENT.finditer(self.text, start, end):
            value = self.read(*found.span(3)).expression()
            value = ir.Text([ir.Name(found[1]), value], *found.span()) if found[2] else value
            self.assign(found[1], value, found.span())

    def block(self, name: str) -> None:
        """One that always runs."""
        self._open(_Block(name, self._blocks[-1].body))

    def branch(self, name: str, test: ir.Node, span: tuple[int, int]) -> None:
        node = ir.If(test, [], [], *span)
        self.add(node)
        self._open(_Block(name, node.then, node))

    def otherwise(self, test: ir.Node | None, span: tuple[int, int]) -> None:
        name, _, branch = self._blocks[-1]
        if branch is None:
            return
        self._blocks[-1] = _Block(name, branch.orelse)
        if test is not None:
            inner = ir.If(test, [], [], *span)
            self.add(inner)
            self._blocks[-1] = _Block(name, inner.then, inner)

    def loop(self, name: str, variables: list[str], items: ir.Node, span: tuple[int, int]) -> None:
        """Several variables unpack each item. One pass shows all that a template's loop can write."""
        self.branch(name, NOTHING, span)
        item = ir.Element(items)
        for position, variable in enumerate(variables):
            self.assign(variable, ir.Index(item, ir.Const(position), *span) if variables[1:] else item, span)

    def macro(self, block: str, name: str, params: list[str], span: tuple[int, int]) -> None:
        node = ir.Function(name, [ir.Param(param, *span) for param in params], [], *span, len(self.text))
        self.assign(name, node, span)
        self._open(_Block(block, node.body))

    def close(self, name: str = "") -> None:
        """Ends the innermost block of this name, or of any name."""
        for depth in range(len(self._blocks) - 1, 0, -1):
            if name in ("", self._blocks[depth].name):
                del self._blocks[depth:]
                return

    def _open(self, block: _Block) -> None:
        if len(self._blocks) < _DEEPEST_BLOCK:
            self._blocks.append(block)


def between(opening: str, closing: str, group: str = "") -> str:
    """A pattern for a tag. One that is never closed takes the rest, so that a search stays linear."""
    return rf"{opening}({f'?P<{group}>' if group else '?:'}.*?)(?:{closing}|\Z)"


def pattern(*options: str) -> re.Pattern[str]:
    return re.compile("|".join(options), re.DOTALL | re.ASCII)


def parameters(reader: Expressions) -> Iterator[str]:
    """The names in `(a, b=1)`."""
    reader.take("(")
    plain, optional = reader.arguments(")")
    yield from (each.id for each in plain if type(each) is ir.Name)
    yield from (str(each.key.value) for each in optional if type(each.key) is ir.Const)
