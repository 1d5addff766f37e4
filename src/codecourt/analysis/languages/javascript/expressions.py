"""JavaScript's expressions, and the targets that they are assigned to."""

from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import (
    Lowering,
    after,
    children,
    first,
    is_exports,
    joined,
    operator,
    string_of,
)
from codecourt.analysis.languages.literals import Escapes

_ESCAPES = Escapes(r"|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,8}\}", {}, "")
_OPERATORS = {"===": "==", "!==": "!=", "&&": "and", "||": "or", "??": "or", ">>>": ">>"}
_DEFAULTED = ("assignment_pattern", "object_assignment_pattern")


class Expressions(Lowering):
    on_number = Lowering.number
    on_html_comment = on_hash_bang_line = on_type_arguments = on_type_annotation = Lowering.ignored
    on_parenthesized_expression = on_await_expression = on_template_substitution = Lowering.transparent
    on_as_expression = on_satisfies_expression = on_non_null_expression = Lowering.transparent
    on_instantiation_expression = on_computed_property_name = on_decorator = Lowering.transparent
    on_this = on_type_identifier = Lowering.on_identifier
    on_shorthand_property_identifier = on_shorthand_property_identifier_pattern = Lowering.on_identifier

    def on_type_assertion(self, node: Syntax) -> ir.Node:
        return self.lower(children(node)[-1])

    def on_super(self, node: Syntax) -> ir.Node:
        return ir.Name(ir.SUPER, node.start_byte, node.end_byte)

    def on_meta_property(self, node: Syntax) -> ir.Node:
        return ir.Name(self.text(node), node.start_byte, node.end_byte)

    # Literals

    def on_null(self, node: Syntax) -> ir.Node:
        return ir.Const(None, node.start_byte, node.end_byte)

    on_undefined = on_null

    def on_string(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        return ir.Const(self._decoded(start + 1, end - 1), start, end)

    def _decoded(self, start: int, end: int) -> str:
        # An unclosed string may end mid-character.
        return _ESCAPES.decode(self.source[start:end].decode(errors="replace"))

    def on_template_string(self, node: Syntax) -> ir.Node:
        return joined(self._template(node), node.start_byte, node.end_byte)

    def _template(self, node: Syntax) -> list[ir.Node]:
        """Literal text and substitutions in turn, starting and ending with text."""
        parts: list[ir.Node] = []
        low, high = node.start_byte + 1, node.end_byte - 1
        for child in node.named_children:
            if child.type == "template_substitution":
                parts.append(ir.Const(self._decoded(low, child.start_byte), low, child.start_byte))
                parts.append(self.lower(child))
                low = child.end_byte
        return [*parts, ir.Const(self._decoded(low, high), low, max(low, high))]

    def on_regex(self, node: Syntax) -> ir.Node:
        parts = node.child_by_field_name("pattern"), node.child_by_field_name("flags")
        return self.builtin("RegExp", [ir.Const(self.text(p), *(p or node).byte_range) for p in parts], node)

    def on_array(self, node: Syntax) -> ir.Node:
        return ir.Seq(self.each(node))

    def on_spread_element(self, node: Syntax) -> ir.Node:
        return ir.Spread(self.transparent(node))

    def on_property_identifier(self, node: Syntax) -> ir.Node:
        """As the key of a pair or a member."""
        start, end = node.byte_range
        return ir.Const(self.source[start:end].decode(), start, end)

    on_private_property_identifier = on_property_identifier

    # Access and calls

    def on_member_expression(self, node: Syntax) -> ir.Node:
        obj, name = self.field(node, "object"), self.text(node.child_by_field_name("property"))
        if name == "exports" and type(obj) is ir.Name and obj.id == "module":
            return ir.Name(ir.EXPORTS, node.start_byte, node.end_byte)
        return ir.Attr(obj, name, node.start_byte, node.end_byte)

    on_nested_identifier = on_member_expression

    def on_subscript_expression(self, node: Syntax) -> ir.Node:
        return ir.Index(self.field(node, "object"), self.field(node, "index"), node.start_byte, node.end_byte)

    on_import = Lowering.on_identifier

    def on_call_expression(self, node: Syntax) -> ir.Node:
        func, arguments = self.field(node, "function"), node.child_by_field_name("arguments")
        if arguments is not None and arguments.type == "template_string":
            return self._tagged(func, arguments, node)
        args = self.each(arguments)
        start, end = node.byte_range
        if type(func) is ir.Name:
            if func.id in ("require", "import"):
                if args and (module := string_of(args[0])):
                    return self.load(module, None, node)
                func.id = "require"
            elif func.id == ir.SUPER:
                func = ir.Attr(func, ir.CONSTRUCTOR, func.start, func.end)
        elif type(func) is ir.Not:  # the TypeScript grammar reads `!f<T>(x)` as `(!f)<T>(x)`
            return ir.Not(ir.Call(func.operand, args, [], start, end))
        return ir.Call(func, args, [], start, end)

    def _tagged(self, tag: ir.Node, template: Syntax, node: Syntax) -> ir.Node:
        parts = self._template(template)
        return ir.Call(tag, [ir.Seq(parts[::2]), *parts[1::2]], [], node.start_byte, node.end_byte)

    def on_new_expression(self, node: Syntax) -> ir.Node:
        func, args = self.field(node, "constructor"), self.each(node.child_by_field_name("arguments"))
        return ir.Call(func, args, [], node.start_byte, node.end_byte, new=True)

    def load(self, module: str, name: str | None, node: Syntax) -> ir.Import:
        return super().load(module.removeprefix("node:"), name, node)

    # Operators

    def on_binary_expression(self, node: Syntax) -> ir.Node:
        op = operator(node)
        if op == "+":
            return self.addition(node)
        left, right = self.field(node, "left"), node.child_by_field_name("right")
        if op == "instanceof":
            return self.builtin("%instanceof", [left, self.lower(right)], node)
        if op == ">" and type(left) is ir.Op and left.op == "<" and right and right.type == "template_string":
            return self._tagged(left.left, right, node)  # the grammar reads tag<T>`..` as two comparisons
        return ir.Op(_OPERATORS.get(op, op), left, self.lower(right), node.start_byte, node.end_byte)

    def on_unary_expression(self, node: Syntax) -> ir.Node:
        op, operand = operator(node), self.field(node, "argument")
        match op:
            case "!":
                return ir.Not(operand)
            case "typeof":
                return self.builtin("%typeof", [operand], node)
            case "void":
                return ir.Block([operand, self.on_undefined(node)])
            case "delete":
                return ir.Opaque([operand])
        return self.signed(op, operand, node)

    def on_ternary_expression(self, node: Syntax) -> ir.Node:
        then, orelse = self.field(node, "consequence"), self.field(node, "alternative")
        return self.branch(node.child_by_field_name("condition"), [then], [orelse])

    def on_sequence_expression(self, node: Syntax) -> ir.Node:
        return ir.Block(self.each(node))

    # Targets

    def on_assignment_expression(self, node: Syntax) -> ir.Node:
        return self.bind(node.child_by_field_name("left"), self.field(node, "right"), node, declares=False)

    def on_augmented_assignment_expression(self, node: Syntax) -> ir.Node:
        op = operator(node)[:-1]
        target, operand = self.field(node, "left"), self.field(node, "right")
        return self.augment(target, _OPERATORS.get(op, op), operand, node, declares=False)

    def on_update_expression(self, node: Syntax) -> ir.Node:
        return self.augment(
            self.field(node, "argument"), operator(node)[:1], ir.Const(1), node, declares=False
        )

    def bind(self, target: Syntax | None, value: ir.Node, node: Syntax, declares: bool) -> ir.Node:
        """Stores `value` into a target or a pattern of targets, and has that value."""
        if target is None:
            return value
        kind = target.type
        if kind in _DEFAULTED:
            value = ir.Op("or", value, self.field(target, "right"), target.start_byte, target.end_byte)
            return self.bind(target.child_by_field_name("left"), value, node, declares)
        if kind not in ("object_pattern", "array_pattern"):
            place = self.lower(target)
            return self.assign(place, value, node, declares and not is_exports(place))
        steps: list[ir.Node] = []
        whole = self.keep(value, node, steps)
        position = 0
        for part in target.children:
            if not part.is_named or part.is_extra:
                position += part.type == ","
            elif part.type == "rest_pattern":
                rest = ir.Slice(whole, ir.Const(position), None) if kind == "array_pattern" else whole
                steps.append(self.bind(first(part), rest, node, declares))
            elif kind == "array_pattern":
                item = ir.Index(whole, ir.Const(position), *part.byte_range)
                steps.append(self.bind(part, item, node, declares))
            else:
                inner = part.child_by_field_name("value") or part
                steps.append(self.bind(inner, self._picked(whole, part), node, declares))
        return after(steps, whole)

    def _picked(self, whole: ir.Node, part: Syntax) -> ir.Node:
        """The property that one part of an object pattern reads."""
        start, end = part.byte_range
        if part.type != "pair_pattern":
            return ir.Attr(whole, self.text(part.child_by_field_name("left") or part), start, end)
        key = self.field(part, "key")
        return (
            ir.Attr(whole, name, start, end) if (name := string_of(key)) else ir.Index(whole, key, start, end)
        )

    def bound_names(self, target: Syntax | None) -> list[str]:
        """The variables that a pattern declares."""
        if target is None:
            return []
        kind = target.type
        if kind in ("identifier", "shorthand_property_identifier_pattern", "type_identifier"):
            return [self.text(target)]
        if kind in ("object_pattern", "array_pattern", "rest_pattern"):
            return [name for part in target.named_children for name in self.bound_names(part)]
        return self.bound_names(target.child_by_field_name("value" if kind == "pair_pattern" else "left"))
