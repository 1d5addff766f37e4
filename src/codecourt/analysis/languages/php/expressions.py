"""PHP's expressions."""

import re

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import (
    NOTHING,
    children,
    first,
    joined,
    operator,
    string_of,
    typed,
)
from codecourt.analysis.languages.php import laravel
from codecourt.analysis.languages.php.resolver import UNKNOWN_TEXT
from codecourt.analysis.languages.php.strings import Strings, bare_pattern

THIS = "this"
_REQUEST = frozenset({"$_GET", "$_POST", "$_REQUEST", "$_COOKIE", "$_FILES"})
_OPERATORS = {"===": "==", "!==": "!=", "<>": "!=", "&&": "and", "||": "or", "??": "or", "xor": "!="}
_NUMERIC_CASTS = frozenset({"int", "integer", "float", "double", "bool", "boolean"})
_LOCATION = re.compile(r"location:\s*", re.IGNORECASE)
_NAMES = ("name", "qualified_name", "relative_name")


class Expressions(Strings):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self.prefix = ""  # the current namespace, with its last backslash
        self.aliases: dict[str, str] = {}
        self.klass = ""  # the full name of the class being lowered
        self.shared: set[str] = set()  # variables that the current closure takes by reference
        self.reads_request = False
        self.adds_routes = False

    on_integer = on_float = Strings.number
    on_parenthesized_expression = on_error_suppression_expression = Strings.transparent
    on_by_ref = on_clone_expression = Strings.transparent
    on_php_tag = on_php_end_tag = on_variadic_placeholder = Strings.ignored

    def on_boolean(self, node: Syntax) -> ir.Node:
        return ir.Const(self.text(node).lower() == "true", node.start_byte, node.end_byte)

    def on_null(self, node: Syntax) -> ir.Node:
        return ir.Const(None, node.start_byte, node.end_byte)

    # Names

    def on_variable_name(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        name = self.source[start:end].decode()
        if name in _REQUEST:
            self.reads_request = True
        return ir.Name(THIS if name == "$this" else name, start, end)

    def on_dynamic_variable_name(self, node: Syntax) -> ir.Node:
        inner = first(node)
        is_plain = inner is not None and inner.type == "name"
        return ir.Name(f"${self.text(inner)}", *node.byte_range) if is_plain else NOTHING

    def on_name(self, node: Syntax) -> ir.Node:
        """A constant."""
        name = self.text(node).rpartition("\\")[2]
        if name == "DIRECTORY_SEPARATOR":
            return ir.Const("/", *node.byte_range)
        return self.builtin("die", [], node) if name.lower() == "die" else ir.Name(name, *node.byte_range)

    on_qualified_name = on_relative_name = on_name

    def class_named(self, node: Syntax | None) -> ir.Node:
        if node is None or (node.type not in _NAMES and node.type != "relative_scope"):
            return self.lower(node)
        written = self.text(node)
        head, slash, rest = written.partition("\\")
        if written in ("self", "static", "parent"):
            name = ir.SUPER if written == "parent" else self.klass
        elif not head:
            name = rest
        else:
            name = self.aliases.get(head, self.prefix + head) + slash + rest
        return ir.Name(name, node.start_byte, node.end_byte)

    def type_of(self, node: Syntax | None) -> ir.Node | None:
        """The one type that is declared, null aside."""
        if node is None or node.type == "primitive_type":
            return (
                ir.Name(f"%{self.text(node)}", *node.byte_range)
                if node and self.text(node) in _NUMERIC_CASTS
                else None
            )
        if node.type == "named_type":
            return self.class_named(first(node))
        options = [option for option in children(node) if self.text(option) != "null"]
        return self.type_of(options[0]) if len(options) == 1 else None

    # Members and items

    def _member(self, holder: ir.Node, name: Syntax | None, node: Syntax) -> ir.Node:
        if name is not None and name.type == "name":
            return ir.Attr(holder, self.text(name), node.start_byte, node.end_byte)
        return ir.Index(holder, self.lower(name), node.start_byte, node.end_byte)

    def on_member_access_expression(self, node: Syntax) -> ir.Node:
        return self._member(self.field(node, "object"), node.child_by_field_name("name"), node)

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_scoped_property_access_expression(self, node: Syntax) -> ir.Node:
        name = self.text(node.child_by_field_name("name")).lstrip("$")
        return ir.Attr(self.class_named(node.child_by_field_name("scope")), name, *node.byte_range)

    def on_class_constant_access_expression(self, node: Syntax) -> ir.Node:
        klass, name = self.class_named(first(node)), self.text(node.named_children[-1])
        return klass if name == "class" else ir.Attr(klass, name, *node.byte_range)

    def on_subscript_expression(self, node: Syntax) -> ir.Node:
        holder, key, *_ = (*self.each(node), NOTHING, NOTHING)
        return ir.Index(holder, key, node.start_byte, node.end_byte)

    def on_variadic_unpacking(self, node: Syntax) -> ir.Node:
        return ir.Spread(self.lower(first(node)))

    def on_array_creation_expression(self, node: Syntax) -> ir.Node:
        elements = children(node)
        pairs = [self.each(element) or [NOTHING] for element in elements]
        if any(len(pair) > 1 for pair in pairs):
            return ir.Map([self._entry(pair, element) for pair, element in zip(pairs, elements, strict=True)])
        if len(pairs) == 2 and self.text(elements[0]).endswith("::class") and string_of(pairs[1][0]):
            return laravel.method_of(pairs[0][0], string_of(pairs[1][0]), ir.Name("", *node.byte_range))
        return ir.Seq([pair[0] for pair in pairs])

    def _entry(self, pair: list[ir.Node], node: Syntax) -> ir.Entry:
        if type(pair[0]) is ir.Spread:
            return self.entry(None, pair[0].value, node)
        return self.entry(pair[0] if len(pair) > 1 else NOTHING, pair[-1], node)

    # Operators

    def on_binary_expression(self, node: Syntax) -> ir.Node:
        op = operator(node)
        start, end = node.byte_range
        if op == ".":
            parts: list[ir.Node] = []
            head: Syntax | None = node
            while head is not None and head.kind_id == node.kind_id and operator(head) == ".":
                parts.append(self.field(head, "right"))
                head = head.child_by_field_name("left")
            return joined([self.lower(head), *reversed(parts)], start, end)
        if op == "instanceof":
            return self.builtin("is_object", [self.field(node, "left")], node)
        return self.operation(op, self.field(node, "left"), self.field(node, "right"), node)

    def operation(self, op: str, left: ir.Node, right: ir.Node, node: Syntax) -> ir.Node:
        if op == ".":
            return joined([left, right], node.start_byte, node.end_byte)
        # `+` on anything but two arrays gives a number, and `/` and `%` always do.
        if op in ("/", "%") or (op == "+" and ir.Const in (type(left), type(right))):
            return self.builtin("%int", [left, right], node)
        return ir.Op(_OPERATORS.get(op, op), left, right, node.start_byte, node.end_byte)

    def on_unary_op_expression(self, node: Syntax) -> ir.Node:
        op, operand = operator(node), self.field(node, "argument")
        return ir.Not(operand) if op == "!" else self.signed(op, operand, node)

    def on_cast_expression(self, node: Syntax) -> ir.Node:
        value = self.field(node, "value")
        numeric = self.text(node.child_by_field_name("type")).lower() in _NUMERIC_CASTS
        return self.builtin("%int", [value], node) if numeric else value

    def on_conditional_expression(self, node: Syntax) -> ir.Node:
        test, then = node.child_by_field_name("condition"), node.child_by_field_name("body")
        if then is None:
            return self.operation("||", self.lower(test), self.field(node, "alternative"), node)
        return self.branch(test, [self.lower(then)], [self.field(node, "alternative")])

    def on_match_expression(self, node: Syntax) -> ir.Node:
        cases = [
            ir.Case(
                self.each(arm.child_by_field_name("conditional_expressions")),
                [self.field(arm, "return_expression")],
            )
            for arm in children(node.child_by_field_name("body"))
        ]
        subject = node.child_by_field_name("condition")
        return ir.Switch(self.lower(subject), cases, False, *(subject or node).byte_range)

    def on_throw_expression(self, node: Syntax) -> ir.Node:
        return ir.Raise(self.lower(first(node)), node.start_byte, node.end_byte)

    def on_yield_expression(self, node: Syntax) -> ir.Node:
        value = self.lower(first(node))
        return ir.Return(value, node.start_byte, node.end_byte, resumes=True)

    def on_print_intrinsic(self, node: Syntax) -> ir.Node:
        return self.echo(self.each(node), node)

    def on_include_expression(self, node: Syntax) -> ir.Node:
        path = self.lower(first(node))
        parts = path.parts if type(path) is ir.Text else [path]
        self.load("".join(string_of(part) or UNKNOWN_TEXT for part in parts), None, node)
        return self.builtin("include", [path], node)

    on_include_once_expression = on_require_expression = on_require_once_expression = on_include_expression

    # Calls

    def call(self, func: ir.Node, listed: Syntax | None, node: Syntax) -> ir.Call:
        call = ir.Call(func, [], [], node.start_byte, node.end_byte)
        for argument in children(listed):
            parts = children(argument)
            value = self.lower(parts[-1]) if parts else NOTHING
            if (name := argument.child_by_field_name("name")) is None:
                call.args.append(value)
            else:
                call.keywords.append(self.entry(ir.Const(self.text(name)), value, argument))
        return call

    def on_function_call_expression(self, node: Syntax) -> ir.Node:
        callee = node.child_by_field_name("function")
        if callee is None or callee.type not in _NAMES:
            return self.call(self.lower(callee), node.child_by_field_name("arguments"), node)
        name = self.text(callee).rpartition("\\")[2].lower()
        call = self.call(ir.Name(name, *callee.byte_range), node.child_by_field_name("arguments"), node)
        return self._library_call(name, call, node) if call.args else call

    def _library_call(self, name: str, call: ir.Call, node: Syntax) -> ir.Node:
        """Functions whose arguments are written in a small language of their own."""
        head = call.args[0]
        if name.startswith("preg_"):
            call.args[0] = bare_pattern(head)
        elif (
            name == "header"
            and type(head) is ir.Text
            and (found := _LOCATION.match(string_of(head.parts[0])))
        ):
            head.parts[0] = ir.Const(string_of(head.parts[0])[found.end() :])
            call.func = ir.Name("header%location", call.start, call.end)
        elif name in ("setcookie", "setrawcookie"):
            flags = zip(("secure", "httponly"), call.args[5:], strict=False)
            call.keywords += [self.entry(ir.Const(flag), value, node) for flag, value in flags]
            del call.args[5:]
        elif name == "printf":
            return self.echo([self.builtin("sprintf", call.args, node)], node)
        elif name == "compact":
            return ir.Map([self.entry(key, ir.Name(f"${string_of(key)}"), node) for key in call.args])
        elif name in ("app", "resolve") and self.text(node).endswith("::class)"):
            return typed(NOTHING, head)
        return call

    def on_member_call_expression(self, node: Syntax) -> ir.Node:
        return self._method_call(self.field(node, "object"), node)

    on_nullsafe_member_call_expression = on_member_call_expression

    def on_scoped_call_expression(self, node: Syntax) -> ir.Node:
        return self._method_call(self.class_named(node.child_by_field_name("scope")), node)

    def _method_call(self, holder: ir.Node, node: Syntax) -> ir.Node:
        func = self._member(holder, node.child_by_field_name("name"), node)
        call = self.call(func, node.child_by_field_name("arguments"), node)
        if type(func) is not ir.Attr:
            return call
        if func.name == "__construct":
            func.name = ir.CONSTRUCTOR
        if laravel.facade(holder) not in laravel.ROUTE:
            return call
        self.adds_routes = True
        return laravel.rewritten(call, func)

    def on_object_creation_expression(self, node: Syntax) -> ir.Node:
        made = first(node)
        parts = children(made if made is not None and made.type == "anonymous_class" else node)
        call = self.call(
            self.class_named(made), next((p for p in parts if p.type == "arguments"), None), node
        )
        call.new = True
        return call
