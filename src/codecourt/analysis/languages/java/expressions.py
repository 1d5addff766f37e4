"""Java's expressions."""

import re
import textwrap

from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import (
    LONGEST_CHAIN,
    NOTHING,
    after,
    children,
    first,
    last_name,
    operator,
    typed,
)
from codecourt.analysis.languages.java.names import FUNCTION_TYPE, THIS, Names
from codecourt.analysis.languages.java.settings import ESCAPES

_OPERATORS = {"&&": "and", "||": "or", ">>>": ">>", "/": "//"}
_PACKAGE = re.compile(r"([a-z_]\w*)(?:\s*\.\s*[a-z_]\w*)*")
# `Type::name` does not say whether the method is static. These names are read as called on the argument.
_ACCESSOR = re.compile(r"(get|is|has)[A-Z]\w*|to(String|\w+Case|Path|File)|trim|strip|length|name|stream")


class Expressions(Names):
    on_parenthesized_expression = Names.transparent
    on_decimal_integer_literal = on_hex_integer_literal = Names.number
    on_octal_integer_literal = on_binary_integer_literal = Names.number

    # Literals

    def on_decimal_floating_point_literal(self, node: Syntax) -> ir.Node:
        try:
            return ir.Const(float(self.text(node).rstrip("fFdD")), *node.byte_range)
        except ValueError:
            return NOTHING

    def on_null_literal(self, node: Syntax) -> ir.Node:
        return ir.Const(None, *node.byte_range)

    def on_string_literal(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        text = self.source[start:end].decode()
        if text.startswith('"""'):
            # The closing quotes count towards the indentation that is stripped.
            text = textwrap.dedent(text.replace("\r\n", "\n").partition("\n")[2])[:-3]
        else:
            text = text[1:-1]
        return ir.Const(ESCAPES.decode(text), start, end)

    on_character_literal = on_string_literal

    def on_class_literal(self, node: Syntax) -> ir.Node:
        return self.class_named(first(node))

    def on_array_initializer(self, node: Syntax) -> ir.Node:
        return ir.Seq(self.each(node))

    on_element_value_array_initializer = on_array_initializer

    def on_array_creation_expression(self, node: Syntax) -> ir.Node:
        items = node.child_by_field_name("value")
        return ir.Seq([ir.Spread(ir.Const(None))]) if items is None else self.lower(items)

    # Members and calls

    def on_field_access(self, node: Syntax) -> ir.Node:
        holder, name = node.child_by_field_name("object"), self.text(node.child_by_field_name("field"))
        start, end = node.byte_range
        if holder is None:
            return NOTHING
        if name == THIS:
            return ir.Typed(NOTHING, self.named(self.dotted(holder), holder))
        if holder.type in (THIS, "super") and self.owners:
            owner = self.owners[-1]
            return ir.Attr(self.on_this(holder), owner.key(name), start, end)
        if name[:1].isupper():
            package = _PACKAGE.fullmatch(self.text(holder))
            if package and not self.is_value(package[1]):
                return self.named(f"{self.dotted(holder)}.{name}", node)
        member = ir.Attr(self.lower(holder), name, start, end)
        return ir.Typed(member, ir.Name("int", start, end)) if name == "length" else member

    def on_array_access(self, node: Syntax) -> ir.Node:
        return ir.Index(self.field(node, "array"), self.field(node, "index"), *node.byte_range)

    def on_method_invocation(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        holder, name = node.child_by_field_name("object"), node.child_by_field_name("name")
        if name is None:
            return self.unmodelled(node)
        callee = self.method_named(self.text(name), name) if holder is None else self.lower(holder)
        is_function = type(callee) is ir.Name and last_name(self.variables.get(callee.id)) == FUNCTION_TYPE
        if holder is not None and not is_function:
            callee = ir.Attr(callee, self.text(name), start, name.end_byte)
        return ir.Call(callee, self.each(node.child_by_field_name("arguments")), [], start, end)

    def on_explicit_constructor_invocation(self, node: Syntax) -> ir.Node:
        callee = ir.Attr(self.field(node, "constructor"), ir.CONSTRUCTOR, *node.byte_range)
        return ir.Call(callee, self.each(node.child_by_field_name("arguments")), [], *node.byte_range)

    def on_method_reference(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        holder, name = first(node), self.text(node.children[-1])
        if name == "new":
            return self.class_named(holder)
        spelling = self.text(holder)
        if spelling[:1].isupper() and not self.is_value(spelling) and _ACCESSOR.fullmatch(name):
            item = self.invent()
            call = ir.Call(ir.Attr(ir.Name(item, start, end), name, start, end), [], [], start, end)
            return ir.Function(
                "", [ir.Param(item, start, end)], [ir.Return(call, start, end)], start, end, end
            )
        return ir.Attr(self.lower(holder), name, start, end)

    # Operators

    def on_binary_expression(self, node: Syntax) -> ir.Node:
        op = operator(node)
        if op == "+":
            return self.addition(node)
        links = [node]
        while (head := links[-1].child_by_field_name("left")) and head.kind_id == node.kind_id:
            if operator(head) != op:
                break
            links.append(head)
        total = self.lower(head)
        if len(links) > LONGEST_CHAIN:
            return ir.Opaque([total, *(self.field(link, "right") for link in reversed(links))])
        for link in reversed(links):
            right = self.field(link, "right")
            exact = op == "/" and (_is_float(total) or _is_float(right))
            total = ir.Op(op if exact else _OPERATORS.get(op, op), total, right, *link.byte_range)
        return total

    def on_unary_expression(self, node: Syntax) -> ir.Node:
        op, operand = operator(node), self.field(node, "operand")
        return ir.Not(operand) if op == "!" else self.signed(op, operand, node)

    def on_update_expression(self, node: Syntax) -> ir.Node:
        op = "+" if any(child.type == "++" for child in node.children) else "-"
        stored = self.augment(self.transparent(node), op, ir.Const(1), node, declares=True)
        if node.children[0].is_named:  # `i++` has the value from before
            return ir.Block(
                [stored, ir.Op("-", self.transparent(node), ir.Const(int(f"{op}1")), *node.byte_range)]
            )
        return stored

    def on_assignment_expression(self, node: Syntax) -> ir.Node:
        op, target, value = operator(node)[:-1], self.field(node, "left"), self.field(node, "right")
        if type(target) is ir.Typed:
            target = target.value
        if op:
            return self.augment(target, _OPERATORS.get(op, op), value, node, declares=True)
        declared = self.variables.get(target.id) if type(target) is ir.Name else None
        return self.assign(target, as_type(value, declared), node)

    def on_ternary_expression(self, node: Syntax) -> ir.Node:
        branch = self.branch(node.child_by_field_name("condition"), [], [])
        branch.then, branch.orelse = [self.field(node, "consequence")], [self.field(node, "alternative")]
        return branch

    def on_cast_expression(self, node: Syntax) -> ir.Node:
        return as_type(self.field(node, "value"), self.declared_type(node.child_by_field_name("type")))

    def on_instanceof_expression(self, node: Syntax) -> ir.Node:
        steps: list[ir.Node] = []
        value = self.reusable(self.field(node, "left"), node, steps)
        if name := node.child_by_field_name("name"):
            steps.append(self.declare(name, node.child_by_field_name("right"), value, node))
        steps += self.destructure(node.child_by_field_name("pattern"), value)
        return after(steps, self.builtin("%instanceof", [value], node))

    # Variables

    def declare(self, name: Syntax | None, kind: Syntax | None, value: ir.Node, node: Syntax) -> ir.Node:
        if name is None:
            return value
        declared = ir.Name(FUNCTION_TYPE) if type(value) is ir.Function else self.declared_type(kind)
        variable = ir.Name(self.text(name), *name.byte_range)
        self.variables[variable.id] = declared
        return self.assign(variable, as_type(value, declared), node)

    def destructure(self, pattern: Syntax | None, value: ir.Node) -> list[ir.Node]:
        """Binds the variables of a pattern. A record's components are taken to be any of its members."""
        parts = children(pattern)
        if pattern is not None and pattern.type in ("type_pattern", "record_pattern_component") and parts:
            return [self.declare(parts[-1], parts[0], value, pattern)]
        if pattern is not None and pattern.type == "record_pattern_body":
            value = ir.Element(value)
        return [step for part in parts for step in self.destructure(part, value)]


def as_type(value: ir.Node, declared: ir.Node | None) -> ir.Node:
    return value if type(value) is ir.Const else typed(value, declared)


def _is_float(node: ir.Node) -> bool:
    return type(node) is ir.Const and type(node.value) is float
