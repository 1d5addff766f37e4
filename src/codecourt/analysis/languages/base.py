"""What a language must offer the engine, and the parts of a lowering that all languages share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax
from tree_sitter import Parser

from codecourt.analysis import ir
from codecourt.analysis.languages import literals

NOTHING = ir.Opaque([])
LITERAL_TYPE = "%literal"  # a type that lists its few constant values
LONGEST_CHAIN = 20  # a longer one is flattened, as its depth would exhaust the stack of whoever reads it

_ERROR_KIND = 0xFFFF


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
    submodules: bool = False  # a member of a module may be another module
    implicit_receiver: bool = False  # a bare name in a method may mean a member of its class
    structural: bool = False  # a class implements every interface whose methods it has
    # From the text of every file by path: the values that each key has in the project's settings files.
    settings: Callable[[Mapping[str, str]], Mapping[str, list[str]]] = lambda texts: {}


class Lowering:
    """One pass over a syntax tree. A subclass has a method `on_KIND` for each kind of node it models.

    After a syntax error any child may be absent, so the helpers here accept None.
    """

    def __init__(self, source: bytes, grammar: Grammar) -> None:
        self.source = source
        self.grammar = grammar
        self.imports: list[ir.Import] = []
        self.stored: set[str] = set()
        self.namespace: str | None = None
        self.renamed: dict[str, str] = {}  # variables whose scope is narrower than their function
        self._handlers = self._handlers_for(grammar)
        self._invented = 0

    @classmethod
    @cache
    def _handlers_for(cls, grammar: Grammar) -> dict[int, Callable[[Any, Syntax], ir.Node]]:
        """By the number of each kind of node, which is cheaper to ask for than its name."""
        return {
            kind: getattr(cls, f"on_{grammar.node_kind_for_id(kind)}", cls.unmodelled)
            if grammar.node_kind_is_named(kind)
            else cls.ignored
            for kind in (*range(grammar.node_kind_count), _ERROR_KIND)
        }

    def module(self) -> ir.Module:
        root = Parser(self.grammar).parse(self.source).root_node
        body = self.top_level(root)
        error_at = _first_error(root).start_byte if root.has_error else None
        return ir.Module(body, self.imports, sorted(self.stored), error_at, self.namespace)

    def top_level(self, root: Syntax) -> list[ir.Node]:
        return self.statements(root)

    # Reading the tree

    def lower(self, node: Syntax | None) -> ir.Node:
        return NOTHING if node is None else self._handlers[node.kind_id](self, node)

    def field(self, node: Syntax, name: str) -> ir.Node:
        child = node.child_by_field_name(name)
        return NOTHING if child is None else self._handlers[child.kind_id](self, child)

    def optional(self, node: Syntax | None) -> ir.Node | None:
        return None if node is None else self.lower(node)

    def each(self, node: Syntax | None) -> list[ir.Node]:
        """The node's named children, lowered."""
        if node is None:
            return []
        handlers = self._handlers
        return [handlers[c.kind_id](self, c) for c in node.named_children if not c.is_extra or c.is_error]

    def statements(self, node: Syntax | None) -> list[ir.Node]:
        """The node's named children, lowered for their effects alone."""
        if node is None:
            return []
        handlers = self._handlers
        return effects([handlers[child.kind_id](self, child) for child in node.named_children])

    def text(self, node: Syntax | None) -> str:
        return "" if node is None else self.source[node.start_byte : node.end_byte].decode()

    # Handlers that several kinds of node share

    def unmodelled(self, node: Syntax) -> ir.Node:
        return ir.Opaque(self.each(node))

    def ignored(self, node: Syntax) -> ir.Node:
        return NOTHING

    def transparent(self, node: Syntax) -> ir.Node:
        return self.lower(first(node))

    def number(self, node: Syntax) -> ir.Node:
        value = literals.number(self.text(node))
        return NOTHING if value is None else ir.Const(value, node.start_byte, node.end_byte)

    on_comment = ignored

    def on_ERROR(self, node: Syntax) -> ir.Node:
        # A `return` that has lost its function must not end the code around it.
        parts = self.each(node)
        return ir.Opaque([(p.value or NOTHING) if isinstance(p, ir.Return | ir.Raise) else p for p in parts])

    def on_identifier(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        name = self.source[start:end].decode()
        return ir.Name(self.renamed.get(name, name), start, end)

    def on_true(self, node: Syntax) -> ir.Node:
        return ir.Const(True, node.start_byte, node.end_byte)

    def on_false(self, node: Syntax) -> ir.Node:
        return ir.Const(False, node.start_byte, node.end_byte)

    def on_return_statement(self, node: Syntax) -> ir.Node:
        return ir.Return(self.optional(first(node)), node.start_byte, node.end_byte)

    def on_yield_expression(self, node: Syntax) -> ir.Node:
        value = self.optional(first(node))
        if value is not None and node.children[1].type in ("from", "*"):
            value = ir.Element(value)
        return ir.Return(value, node.start_byte, node.end_byte, resumes=True)

    def on_break_statement(self, node: Syntax) -> ir.Node:
        return ir.Jump("break")

    def on_continue_statement(self, node: Syntax) -> ir.Node:
        return ir.Jump("continue")

    def on_while_statement(self, node: Syntax) -> ir.Node:
        return ir.Loop(self.field(node, "condition"), self.substatements(node))

    def on_do_statement(self, node: Syntax) -> ir.Node:
        body = self.substatements(node)
        body.append(self.branch(first(node.child_by_field_name("condition")), [], [ir.Jump("break")]))
        return ir.Loop(ir.Const(True), body)

    # Building the IR

    def substatements(self, node: Syntax, field: str = "body") -> list[ir.Node]:
        return effects([self.field(node, field)])

    def invent(self, stem: str = "") -> str:
        """A name that no source can spell."""
        self._invented += 1
        return f"{stem}%{self._invented}"

    def keep(self, value: ir.Node, node: Syntax, steps: list[ir.Node]) -> ir.Name:
        """A temporary that holds `value` once the step added to `steps` has run."""
        name = ir.Name(self.invent(), node.start_byte, node.end_byte)
        steps.append(ir.Assign(name, value, name.start, name.end))
        return name

    def reusable(self, value: ir.Node, node: Syntax, steps: list[ir.Node]) -> ir.Node:
        """`value` in a form that may appear twice without running twice."""
        return value if _is_plain(value) else self.keep(value, node, steps)

    def load(self, module: str, name: str | None, node: Syntax) -> ir.Import:
        self.imports.append(ir.Import(module, name, node.start_byte, node.end_byte))
        return self.imports[-1]

    def assign(self, target: ir.Node, value: ir.Node, node: Syntax, declares: bool = True) -> ir.Node:
        if type(target) is ir.Name:
            _christen(value, target.id)
            if not declares and not is_exports(target):
                self.stored.add(target.id)
        elif type(target) is ir.Attr:
            _christen(value, target.name)
            if not is_exports(target.obj):
                self.stored.add(target.name)
        elif type(target) is ir.Index:
            _christen(value, string_of(target.key))
        else:
            return ir.Opaque([target, value])
        return ir.Assign(target, value, node.start_byte, node.end_byte, declares)

    def augment(self, target: ir.Node, op: str, operand: ir.Node, node: Syntax, declares: bool) -> ir.Node:
        """`target op= operand`."""
        steps: list[ir.Node] = []
        if isinstance(target, ir.Attr | ir.Index):
            target.obj = self.reusable(target.obj, node, steps)
        if isinstance(target, ir.Index):
            target.key = self.reusable(target.key, node, steps)
        if not _is_plain(target):
            return ir.Opaque([target, operand])
        value = ir.Op(op, target, operand, node.start_byte, node.end_byte)
        return after(steps, self.assign(target, value, node, declares))

    def entry(self, key: ir.Node | None, value: ir.Node, node: Syntax) -> ir.Entry:
        _christen(value, string_of(key))
        return ir.Entry(key, value, node.start_byte, node.end_byte)

    def builtin(self, name: str, args: list[ir.Node], node: Syntax) -> ir.Call:
        """Syntax that acts as a call."""
        start, end = node.byte_range
        return ir.Call(ir.Name(name, start, end), args, [], start, end)

    def branch(self, test: Syntax | None, then: list[ir.Node], orelse: list[ir.Node]) -> ir.If:
        start, end = (0, 0) if test is None else test.byte_range
        return ir.If(self.lower(test), then, orelse, start, end)

    def signed(self, op: str, operand: ir.Node, node: Syntax) -> ir.Node:
        """`-x`, `+x` or `~x`. What matters most is that the result is a number."""
        start, end = node.byte_range
        if op == "~":
            return ir.Op("^", ir.Const(-1), operand, start, end)
        if isinstance(operand, ir.Const) and isinstance(operand.value, int | float):
            return ir.Const(-operand.value if op == "-" else operand.value, start, end)
        return ir.Op("-", ir.Const(0), operand, start, end)

    def addition(self, node: Syntax) -> ir.Node:
        """A whole chain `a + b + ...` at once. It is `Text` from its first string onwards."""
        kind, start = node.kind_id, node.start_byte
        links: list[Syntax] = []
        head: Syntax | None = node
        while head is not None and head.kind_id == kind and operator(head) == "+":
            links.append(head)
            head = head.child_by_field_name("left")
        links.reverse()
        total = self.lower(head)
        terms = [self.field(link, "right") for link in links]
        if len(terms) > LONGEST_CHAIN:
            terms.insert(0, total)
            return joined(terms, start, node.end_byte) if any(map(_is_text, terms)) else ir.Opaque(terms)
        for i, term in enumerate(terms):
            if _is_text(total) or _is_text(term):
                return joined([total, *terms[i:]], start, node.end_byte)
            total = ir.Op("+", total, term, start, links[i].end_byte)
        return total


def upwards(folder: str) -> Iterator[str]:
    """A folder and those above it, ending with the root, which is the empty path."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def children(node: Syntax | None) -> list[Syntax]:
    """The named children, less comments."""
    return [] if node is None else [c for c in node.named_children if not c.is_extra or c.is_error]


def first(node: Syntax | None) -> Syntax | None:
    """The first named child that is neither a comment nor an error."""
    if node is None or not node.named_child_count:
        return None
    child = node.named_child(0)
    if child is not None and not child.is_extra:
        return child
    return next((child for child in node.named_children if not child.is_extra), None)


def operator(node: Syntax) -> str:
    token = node.child_by_field_name("operator")
    return "" if token is None else token.type


def effects(nodes: Iterable[ir.Node]) -> list[ir.Node]:
    """A flat list of statements, less those that do nothing."""
    kept: list[ir.Node] = []
    for node in nodes:
        if type(node) is ir.Block:
            kept += effects(node.body)
        elif type(node) is ir.Opaque:
            if node.parts:
                kept += effects(node.parts)
        elif type(node) is not ir.Const and type(node) is not ir.Name:
            kept.append(node)
    return kept


def after(steps: list[ir.Node], value: ir.Node) -> ir.Node:
    return ir.Block([*steps, value]) if steps else value


def perhaps(body: list[ir.Node], node: Syntax) -> ir.If:
    """Statements that may or may not run."""
    return ir.If(NOTHING, body, [], node.start_byte, node.start_byte)


def typed(value: ir.Node, declared: ir.Node | None) -> ir.Node:
    return value if declared is None or type(value) is ir.Function else ir.Typed(value, declared)


def one_type(options: list[ir.Node | None]) -> ir.Node | None:
    """The type of a union, once its null has been left out."""
    return options[0] if len(options) == 1 or {*map(last_name, options)} == {LITERAL_TYPE} else None


def joined(parts: list[ir.Node], start: int, end: int) -> ir.Node:
    """The concatenation of `parts`: a `Const` if all are literal text."""
    flat = [inner for part in parts for inner in (part.parts if type(part) is ir.Text else [part])]
    strings = [part.value for part in flat if type(part) is ir.Const and type(part.value) is str]
    if len(strings) == len(flat):
        return ir.Const("".join(strings), start, end)
    return ir.Text([part for part in flat if type(part) is not ir.Const or part.value != ""], start, end)


def string_of(node: ir.Node | None) -> str:
    """The value of a string literal; empty for anything else."""
    return node.value if type(node) is ir.Const and type(node.value) is str else ""


def last_name(node: ir.Node | None) -> str:
    """`c` for `c` and for `a.b.c`; empty for anything else."""
    return node.id if type(node) is ir.Name else node.name if type(node) is ir.Attr else ""


def is_exports(node: ir.Node) -> bool:
    return type(node) is ir.Name and node.id == ir.EXPORTS


def _christen(value: ir.Node, name: str) -> None:
    while type(value) is ir.Assign:  # `merge = module.exports = function () {}`
        value = value.value
    if (type(value) is ir.Function or type(value) is ir.Class) and not value.name:
        value.name = name.partition("%")[0]


def _is_text(node: ir.Node) -> bool:
    return type(node) is ir.Text or (type(node) is ir.Const and type(node.value) is str)


def _is_plain(node: ir.Node) -> bool:
    if isinstance(node, ir.Index):
        return _is_plain(node.obj) and _is_plain(node.key)
    return _is_plain(node.obj) if isinstance(node, ir.Attr) else isinstance(node, ir.Name | ir.Const)


def _first_error(node: Syntax) -> Syntax:
    while not node.is_error and (inner := next((c for c in node.children if c.has_error), None)):
        node = inner
    return node
