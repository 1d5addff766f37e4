"""What a language must offer the engine, and the parts of a lowering that all languages share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax
from tree_sitter import Parser

from codecourt.analysis import ir

NOTHING = ir.Opaque([])


class Resolver(Protocol):
    """Finds the project's own modules. It is built once, from the text of every file by path."""

    def resolve(self, importer: str, module: str) -> str | None:
        """The file, or folder of a package, that `module` names in `importer`; None for a library."""


@dataclass(frozen=True)
class Language:
    name: str  # also the folder of its library data
    suffixes: tuple[str, ...]
    lower: Callable[[str, bytes], ir.Module]  # from a path and its UTF-8 text
    resolver: Callable[[Mapping[str, str]], Resolver]
    implicit_receiver: bool = False  # a bare name in a method may mean a member of its class


class Lowering:
    """One pass over a syntax tree. A subclass has a method `on_KIND` for each kind of node it models."""

    _handlers: ClassVar[dict[str, Callable[[Any, Syntax], ir.Node]]]

    def __init_subclass__(cls) -> None:
        cls._handlers = {name[3:]: getattr(cls, name) for name in dir(cls) if name.startswith("on_")}

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.imports: list[ir.Import] = []
        self.stored: set[str] = set()
        self.namespace: str | None = None
        self._temporaries = 0

    def module(self, grammar: Grammar) -> ir.Module:
        root = Parser(grammar).parse(self.source).root_node
        body = self.top_level(root)
        error_at = _first_error(root).start_byte if root.has_error else None
        return ir.Module(body, self.imports, sorted(self.stored), error_at, self.namespace)

    def top_level(self, root: Syntax) -> list[ir.Node]:
        return self.each(root)

    def lower(self, node: Syntax | None) -> ir.Node:
        if node is None:
            return NOTHING
        handler = self._handlers.get(node.type)
        return handler(self, node) if handler else ir.Opaque(self.each(node))

    def field(self, node: Syntax, name: str) -> ir.Node:
        return self.lower(node.child_by_field_name(name))

    def optional(self, node: Syntax, name: str) -> ir.Node | None:
        child = node.child_by_field_name(name)
        return None if child is None else self.lower(child)

    def each(self, node: Syntax | None) -> list[ir.Node]:
        """The node's named children, lowered."""
        return [] if node is None else [self.lower(child) for child in children(node)]

    def text(self, node: Syntax | None) -> str:
        return "" if node is None else self.source[node.start_byte : node.end_byte].decode()

    def temporary(self) -> ir.Name:
        self._temporaries += 1
        return ir.Name(f"%{self._temporaries}")

    def load(self, module: str, name: str | None, node: Syntax) -> ir.Import:
        self.imports.append(ir.Import(module, name, node.start_byte, node.end_byte))
        return self.imports[-1]

    def assign(self, target: ir.Node, value: ir.Node, node: Syntax, declares: bool = True) -> ir.Assign:
        if isinstance(target, ir.Attr):
            self.stored.add(target.name)
        return ir.Assign(target, value, node.start_byte, node.end_byte, declares)

    def number(self, node: Syntax) -> ir.Node:
        digits = self.text(node).replace("_", "").rstrip("lLn")
        try:
            value = int(digits, 0) if "." not in digits else float(digits)
        except ValueError:
            value = 0.5  # an exotic spelling: still a literal, though not one to compute with
        return ir.Const(value if abs(value) < 2**63 else 2.0**63, node.start_byte, node.end_byte)


def children(node: Syntax) -> list[Syntax]:
    """The named children, less comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def _first_error(node: Syntax) -> Syntax:
    while not node.is_error and (inner := next((c for c in node.children if c.has_error), None)):
        node = inner
    return node
