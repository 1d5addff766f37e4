"""Go's expressions and types."""

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import (
    NOTHING,
    Lowering,
    after,
    children,
    effects,
    first,
    last_name,
    operator,
    perhaps,
    typed,
)
from codecourt.analysis.languages.go import idioms
from codecourt.analysis.languages.literals import Escapes

_ESCAPES = Escapes(r"|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}", {"a": "\a"}, "")
_OPERATORS = {"&&": "and", "||": "or", "/": "//", "&^": "&"}
LISTS = ("slice_type", "array_type", "implicit_length_array_type")


class Expressions(Lowering):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self.underlying: dict[str, Syntax] = {}  # of the types that this file declares
        self.embedded: set[str] = set()  # the types that its structs embed
        self.scalars: set[str] = set()  # local variables that start as a constant
        self.content_type: ir.Node | None = None  # of the response, if the code so far has set it
        self._escaping: list[ir.Node] = []

    on_int_literal = on_float_literal = Lowering.number
    on_parenthesized_expression = on_parenthesized_type = on_literal_element = Lowering.transparent
    on_type_identifier = on_package_identifier = Lowering.on_identifier
    on_iota = on_type_arguments = Lowering.ignored

    def on_nil(self, node: Syntax) -> ir.Node:
        return ir.Const(None, node.start_byte, node.end_byte)

    def on_interpreted_string_literal(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        return ir.Const(_ESCAPES.decode(self.text(node)[1:-1]), start, end)

    on_rune_literal = on_interpreted_string_literal

    def on_raw_string_literal(self, node: Syntax) -> ir.Node:
        return ir.Const(self.text(node)[1:-1], node.start_byte, node.end_byte)

    # Types

    def type_of(self, node: Syntax | None) -> ir.Node | None:
        """The name of a type, or of what it points to. None for a type without a name."""
        while node is not None and node.type in ("pointer_type", "generic_type", "parenthesized_type"):
            node = first(node)
        return self.lower(node) if node and node.type in ("type_identifier", "qualified_type") else None

    def on_qualified_type(self, node: Syntax) -> ir.Node:
        name = self.text(node.child_by_field_name("name"))
        return ir.Attr(self.field(node, "package"), name, node.start_byte, node.end_byte)

    def on_type_assertion_expression(self, node: Syntax) -> ir.Node:
        return typed(self.field(node, "operand"), self.type_of(node.child_by_field_name("type")))

    def on_type_conversion_expression(self, node: Syntax) -> ir.Node:
        operand, name = self.field(node, "operand"), self.type_of(node.child_by_field_name("type"))
        # `f[T](x)` parses as a conversion too.
        return operand if name is None else ir.Call(name, [operand], [], node.start_byte, node.end_byte)

    def on_type_instantiation_expression(self, node: Syntax) -> ir.Node:
        return self.type_of(node.child_by_field_name("type")) or NOTHING

    # Operators

    def on_selector_expression(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        read = ir.Attr(self.field(node, "operand"), self.text(node.child_by_field_name("field")), start, end)
        return ir.Call(read, [], [], start, end) if read.name in idioms.REFUSALS else read

    def on_index_expression(self, node: Syntax) -> ir.Node:
        return ir.Index(self.field(node, "operand"), self.field(node, "index"), *node.byte_range)

    def on_slice_expression(self, node: Syntax) -> ir.Node:
        low, high = (self.optional(node.child_by_field_name(bound)) for bound in ("start", "end"))
        return ir.Slice(self.field(node, "operand"), low, high)

    def on_unary_expression(self, node: Syntax) -> ir.Node:
        op, operand = operator(node), self.field(node, "operand")
        if op == "!":
            return ir.Not(condition(operand))
        if op == "<-":
            return ir.Element(operand)
        if op == "&" and type(operand) is ir.Name and operand.id in self.scalars:
            self._escaping.append(ir.Assign(operand, NOTHING, operand.start, operand.end, False))
        return operand if op in ("&", "*") else self.signed("~" if op == "^" else op, operand, node)

    def on_binary_expression(self, node: Syntax) -> ir.Node:
        op = operator(node)
        if op == "+":
            return self.addition(node)
        left, right = self.field(node, "left"), self.field(node, "right")
        if op in ("&&", "||"):
            left, right = condition(left), condition(right)
        return ir.Op(_OPERATORS.get(op, op), left, right, node.start_byte, node.end_byte)

    # Calls

    def on_variadic_argument(self, node: Syntax) -> ir.Node:
        return ir.Spread(self.lower(first(node)))

    def on_call_expression(self, node: Syntax) -> ir.Node:
        func, listed = self.field(node, "function"), node.child_by_field_name("arguments")
        if type(func) is ir.Name and func.id in ("new", "make"):
            return self._made(func.id, children(listed))
        args = self.each(listed)
        start, end = node.byte_range
        call = ir.Call(func, args, [], start, end)
        if type(func) is ir.Attr:
            call = idioms.rewritten(call, func)
            if type(content_type := idioms.content_type_set_by(call)) is ir.Const:
                self.content_type = content_type
            elif self.content_type is not None:
                idioms.tell_content_type(call, self.content_type)
        elif type(func) is ir.Name and args:
            if func.id == "panic":
                return ir.Raise(args[0], start, end)
            if func.id == "append" and type(args[0]) is ir.Attr:  # a field's items are seldom all known
                return ir.Seq([ir.Spread(args[0]), *args[1:]])
            if func.id == "append":
                return ir.Op("+", args[0], ir.Seq(args[1:]), start, end)
        if not self._escaping:
            return call
        # The callee may change a variable whose address it is given, so that is a constant no longer.
        steps, self._escaping = self._escaping, []
        return after([perhaps(effects(steps), node)], call)

    def _made(self, builtin: str, args: list[Syntax]) -> ir.Node:
        if not args:
            return NOTHING
        if builtin == "new":
            return typed(NOTHING, self.type_of(args[0]))
        return ir.Seq([]) if len(args) > 1 and self.text(args[1]) == "0" else ir.Map([])

    # Composite literals

    def on_composite_literal(self, node: Syntax) -> ir.Node:
        return self._composite(node.child_by_field_name("type"), node.child_by_field_name("body"), node)

    def _composite(self, kind: Syntax | None, body: Syntax | None, node: Syntax) -> ir.Node:
        name = self.type_of(kind)
        shape = self.underlying.get(name.id, kind) if type(name) is ir.Name else kind
        is_map, is_list = (shape is not None and shape.type in kinds for kinds in (("map_type",), LISTS))
        inner = shape.child_by_field_name("value" if is_map else "element") if shape else None
        items, entries = list[ir.Node](), list[ir.Entry]()
        for element in children(body):
            if element.type != "keyed_element":
                items.append(self._element(element, inner))
                continue
            key = first(element.child_by_field_name("key"))
            value = self._element(element.child_by_field_name("value"), inner)
            if is_map or is_list or key is None or key.type != "identifier":
                entries.append(self.entry(self.lower(key), value, element))
                is_map = True
                continue
            field = self.text(key)
            if field in self.embedded or (type(value) is ir.Call and last_name(value.func) == field):
                steps: list[ir.Node] = []  # an embedded struct lends its fields to the outer one
                kept = self.reusable(value, element, steps)
                entries.insert(0, self.entry(None, after(steps, kept), element))
                value = kept
            entries.append(self.entry(ir.Const(field), value, element))
        if name is None or is_map or is_list:
            return ir.Map(entries) if entries or is_map else ir.Seq(items)
        return ir.Call(name, items, entries, node.start_byte, node.end_byte)

    def _element(self, node: Syntax | None, kind: Syntax | None) -> ir.Node:
        value = first(node)
        if value is not None and value.type == "literal_value":
            return self._composite(kind, value, value)
        return self.lower(value)


def condition(test: ir.Node) -> ir.Node:
    """`allowed[name]` is true only if the map holds the name."""
    if type(test) is ir.Index and type(test.obj) is not ir.Call and type(test.key) is not ir.Const:
        return ir.Op(
            "and", ir.Op("in", test.key, test.obj, test.start, test.end), NOTHING, test.start, test.end
        )
    return test
