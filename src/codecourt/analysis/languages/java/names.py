"""What a name means in Java: a variable, a member of an enclosing class, an import or a type."""

import re
from dataclasses import dataclass, field

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, Lowering, children, first

THIS = "this"
FUNCTION_TYPE = "%function"  # a variable that holds a lambda: its one method calls it

_QUALIFIED = re.compile(r"((?:[a-z_]\w*\.)+)([A-Z]\w*)(.*)")
_NUMBERS = {"int", "long", "short", "float", "double", "boolean"}
# What is known of such values is in the values themselves; their type adds nothing.
_PLAIN = {
    "var", "void", "char", "byte", "Object", "String", "CharSequence", "StringBuilder", "StringBuffer",
    "List", "ArrayList", "Map", "HashMap", "Set", "HashSet", "Collection", "Optional", "Enumeration",
    "InputStream", "Reader",
}  # fmt: skip
_FUNCTIONS = {
    "Runnable", "Callable", "Supplier", "Consumer", "BiConsumer", "Function", "BiFunction", "UnaryOperator",
}  # fmt: skip


@dataclass
class Owner:
    """A class whose body is being lowered. Each of its members is mapped to whether it is static."""

    name: str
    fields: dict[str, bool] = field(default_factory=dict)
    methods: dict[str, bool] = field(default_factory=dict)
    annotations: dict[str, ir.Call] = field(default_factory=dict)
    registrations: list[ir.Node] = field(default_factory=list)  # run once the class is defined

    def key(self, name: str) -> str:
        """The IR has one namespace for members, so a field makes way for a method of its name."""
        return f"%{name}" if name in self.methods else name


class Names(Lowering):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self.package = ""
        self.header: list[ir.Node] = []  # the imports that the file turns out to need
        self.variables: dict[str, ir.Node | None] = {}  # those in scope, with their declared types
        self.owners: list[Owner] = []
        self.has_receiver = False
        self._imported: dict[str, str] = {}
        self._imports_members = False
        self._loaded: set[str] = set()

    on_line_comment = on_block_comment = on_module_declaration = Lowering.ignored

    def on_package_declaration(self, node: Syntax) -> ir.Node:
        self.package = self.dotted(next((c for c in node.named_children if "identifier" in c.type), None))
        return NOTHING

    def on_import_declaration(self, node: Syntax) -> ir.Node:
        name = self.dotted(first(node))
        if any(child.type == "asterisk" for child in node.named_children):
            self._imports_members |= node.children[1].type == "static"
            self.header.append(self.load(name, "*", node))
        else:
            self._imported[name.rpartition(".")[2]] = name
        return NOTHING

    def dotted(self, node: Syntax | None) -> str:
        return "".join(self.text(node).split())

    def forget_variables(self, keep: int) -> None:
        """Ends a block. Java forbids a variable to shadow another, so the newest simply go."""
        while len(self.variables) > keep:
            self.variables.popitem()

    def on_identifier(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        name = self.source[start:end].decode()
        if name in self.variables:
            return ir.Name(name, start, end)
        for owner in reversed(self.owners):
            if name in owner.fields:
                return ir.Attr(self.holder(owner, owner.fields[name], node), owner.key(name), start, end)
        if name[:1].islower() and name not in self._imported and name != "log" and self._may_be_inherited():
            return ir.Attr(ir.Name(THIS, start, end), name, start, end)
        return self.named(name, node)

    def method_named(self, name: str, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        for owner in reversed(self.owners):
            if name in owner.methods:
                return ir.Attr(self.holder(owner, owner.methods[name], node), name, start, end)
        if name not in self._imported and self._may_be_inherited():
            return ir.Attr(ir.Name(THIS, start, end), name, start, end)
        return self.named(name, node)

    def _may_be_inherited(self) -> bool:
        return self.has_receiver and not self._imports_members

    def holder(self, owner: Owner, static: bool, node: Syntax) -> ir.Node:
        """What a member is read from. Outside the class's own methods, any instance has to serve."""
        start, end = node.byte_range
        if static:
            return ir.Name(owner.name, start, end)
        if self.has_receiver and owner is self.owners[-1]:
            return ir.Name(THIS, start, end)
        return ir.Typed(NOTHING, ir.Name(owner.name, start, end))

    def on_this(self, node: Syntax) -> ir.Node:
        return self.holder(self.owners[-1], False, node) if self.owners else NOTHING

    def on_super(self, node: Syntax) -> ir.Node:
        return ir.Name(ir.SUPER, node.start_byte, node.end_byte)

    def is_value(self, name: str) -> bool:
        return name in self.variables or name == THIS or any(name in owner.fields for owner in self.owners)

    def named(self, dotted: str, node: Syntax) -> ir.Node:
        """A type or one of its static members, by a simple or a qualified name."""
        start, end = node.byte_range
        head, dot, rest = dotted.partition(".")
        if head in self._imported:
            dotted = f"{self._imported[head]}{dot}{rest}"
        elif not dot:
            return ir.Name(dotted, start, end)
        if match := _QUALIFIED.fullmatch(dotted):
            head, members = match[1] + match[2], match[3].split(".")[1:]
            if head not in self._loaded:
                self._loaded.add(head)
                imported = self.load(match[1][:-1], match[2], node)
                self.header.append(ir.Assign(ir.Name(head, start, end), imported, start, end))
        else:
            head, *members = dotted.split(".")
        found: ir.Node = ir.Name(head, start, end)
        for member in members:
            found = ir.Attr(found, member, start, end)
        return found

    def type_name(self, node: Syntax | None) -> str:
        """As written, less type arguments and annotations."""
        while node is not None and node.type in ("generic_type", "annotated_type"):
            node = first(node) if node.type == "generic_type" else children(node)[-1]
        return self.dotted(node)

    def class_named(self, node: Syntax | None) -> ir.Node:
        return NOTHING if node is None else self.named(self.type_name(node), node)

    on_type_identifier = on_scoped_type_identifier = on_generic_type = class_named

    def declared_type(self, node: Syntax | None) -> ir.Node | None:
        """None unless the type may tell the engine something."""
        if node is None or node.type == "array_type":
            return None
        name = self.type_name(node)
        simple = name.rpartition(".")[2]
        if simple in _PLAIN:
            return None
        if simple in _NUMBERS:
            return ir.Name("int", node.start_byte, node.end_byte)
        return ir.Name(FUNCTION_TYPE) if simple in _FUNCTIONS else self.named(name, node)
