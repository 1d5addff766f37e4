"""JavaScript's variables, functions, classes and objects, and TypeScript's types."""

from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import (
    LITERAL_TYPE,
    NOTHING,
    children,
    effects,
    first,
    last_name,
    one_type,
    string_of,
    typed,
)
from codecourt.analysis.languages.javascript.statements import Statements

_THIS = "this"
_PRIMITIVES = ("string", "number", "boolean")
_ABSENT = ("null", "undefined", "void")
_TYPE_WRAPPERS = ("Promise", "PromiseLike", "Awaited", "Readonly")
_PROPERTY_MARKS = ("accessibility_modifier", "override_modifier", "readonly")


class Definitions(Statements):
    on_interface_declaration = on_type_alias_declaration = Statements.ignored
    on_ambient_declaration = on_function_signature = on_type_parameters = Statements.ignored
    on_lexical_declaration = on_variable_declaration = on_using_declaration = (
        Statements.on_sequence_expression
    )

    def on_variable_declarator(self, node: Syntax) -> ir.Node:
        value = self.optional(node.child_by_field_name("value"))
        declared = self._type(node.child_by_field_name("type"))
        if value is None:
            value = ir.Const(None) if declared is None else NOTHING
        return self.bind(node.child_by_field_name("name"), typed(value, declared), node, declares=True)

    def _define(self, node: Syntax, value: ir.Function | ir.Class) -> ir.Node:
        name = node.child_by_field_name("name")
        return value if name is None else ir.Assign(self.lower(name), value, value.start, value.end)

    # Functions

    def on_function_declaration(self, node: Syntax) -> ir.Node:
        return self._define(node, self.on_function_expression(node))

    def on_function_expression(self, node: Syntax) -> ir.Function:
        return self._function(node, self.text(node.child_by_field_name("name")), _THIS)

    on_generator_function_declaration = on_function_declaration
    on_generator_function = on_function_expression

    def on_arrow_function(self, node: Syntax) -> ir.Node:
        return self._function(node, "", None)

    def _function(self, node: Syntax, name: str, receiver: str | None) -> ir.Function:
        signature = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
        returns, body = node.child_by_field_name("return_type"), node.child_by_field_name("body")
        parts = (
            [signature] if signature is not None and signature.type == "identifier" else children(signature)
        )
        targets = [part.child_by_field_name("pattern") or part for part in parts]
        is_block = body is not None and body.type == "statement_block"
        statements = body.named_children if body is not None and is_block else []

        names = [name for target in targets for name in self.bound_names(target)]
        shadowed = self.enter(names + self.declared_names(statements), is_function=True)
        start, stop = node.byte_range
        end = (returns or signature or node).end_byte
        function = ir.Function(name, [], self.directives(statements), start, end, stop, receiver)
        function.returns = self._type(returns)
        for part, target in zip(parts, targets, strict=True):
            if target.type != _THIS:
                self._add_param(function, part, target)
        if is_block:
            function.body += self.sequence(statements)
        elif body is not None:
            function.body.append(ir.Return(self.lower(body), *body.byte_range))
        self.leave(shadowed)
        return function

    def _add_param(self, function: ir.Function, node: Syntax, target: Syntax) -> None:
        param = ir.Param("", *target.byte_range)
        function.params.append(param)
        if target is not node:  # TypeScript's grammar wraps each parameter
            param.type = self._type(node.child_by_field_name("type"))
            param.default = self.optional(node.child_by_field_name("value"))
            param.decorators = self.decorators(node)
        if target.type == "assignment_pattern":
            param.default = self.field(target, "right")
            target = target.child_by_field_name("left") or target
        elif target.type == "rest_pattern":
            param.kind, target = "rest", first(target) or target
        param.name = self.text(target) if target.type == "identifier" else self.invent()
        argument = ir.Name(param.name, param.start, param.end)
        if target.type != "identifier":
            function.body += effects([self.bind(target, argument, target, declares=True)])
        elif function.name == "constructor" and any(part.type in _PROPERTY_MARKS for part in node.children):
            field = ir.Attr(ir.Name(_THIS, param.start, param.end), param.name, param.start, param.end)
            function.body.append(self.assign(field, argument, node, declares=False))

    def decorators(self, node: Syntax) -> list[ir.Node]:
        return [self.lower(decorator) for decorator in node.children_by_field_name("decorator")]

    def _method(self, node: Syntax) -> tuple[ir.Node, ir.Function]:
        """Its key and its value. A setter gets a key that nothing reads."""
        key = self.field(node, "name")
        function = self._function(node, string_of(key), _THIS)
        function.decorators = self.decorators(node)
        marks = [part.type for part in node.children]
        function.getter = "get" in marks
        return ir.Const(self.invent(function.name)) if "set" in marks else key, function

    # Objects and classes

    def on_object(self, node: Syntax) -> ir.Node:
        entries = []
        for part in children(node):
            match part.type:
                case "pair":
                    entries.append(self.entry(self.field(part, "key"), self.field(part, "value"), part))
                case "shorthand_property_identifier":
                    entries.append(self.entry(self.on_property_identifier(part), self.lower(part), part))
                case "method_definition":
                    entries.append(self.entry(*self._method(part), part))
                case "spread_element":
                    entries.append(self.entry(None, self.transparent(part), part))
                case _:
                    entries.append(self.entry(None, self.lower(part), part))
        return ir.Map(entries)

    def on_enum_declaration(self, node: Syntax) -> ir.Node:
        entries = []
        value: ir.Node = ir.Const(-1)
        for member in children(node.child_by_field_name("body")):
            if member.type == "enum_assignment":
                key, value = self.field(member, "name"), self.field(member, "value")
            elif type(value) is ir.Const and type(value.value) is int and value.value < 2**53:
                key, value = self.lower(member), ir.Const(value.value + 1, *member.byte_range)
            else:
                key, value = self.lower(member), NOTHING
            entries.append(self.entry(key, value, member))
        return self.assign(self.field(node, "name"), ir.Map(entries), node)

    def on_class_declaration(self, node: Syntax) -> ir.Node:
        return self._define(node, self.on_class(node))

    on_abstract_class_declaration = on_class_declaration

    def on_class(self, node: Syntax) -> ir.Class:
        body = node.child_by_field_name("body")
        header = [part for part in node.children if part.type not in ("decorator", "comment", "class_body")]
        base = first(header[-1]) if header[-1].type == "class_heritage" else None
        if base is not None and base.type in ("extends_clause", "implements_clause"):
            base = base.child_by_field_name("value")
        return ir.Class(
            self.text(node.child_by_field_name("name")),
            [] if base is None else [self.lower(base)],
            self._members(body),
            header[0].start_byte,
            header[-1].end_byte,
            node.end_byte,
            self.decorators(node),
        )

    def _members(self, body: Syntax | None) -> list[ir.Node]:
        members: list[ir.Node] = []
        decorators: list[ir.Node] = []  # TypeScript's grammar puts them beside their method
        for member in children(body):
            match member.type:
                case "decorator":
                    decorators.append(self.lower(member))
                case "method_definition":
                    key, method = self._method(member)
                    method.decorators += decorators
                    decorators = []
                    name = ir.CONSTRUCTOR if method.name == "constructor" else string_of(key) or self.invent()
                    target = ir.Name(name, method.start, method.end)
                    members.append(ir.Assign(target, method, method.start, method.end))
                case "field_definition" | "public_field_definition":
                    members.append(self._field(member))
                case "class_static_block" | "ERROR":
                    members += self.statements(member)
        return members

    def _field(self, node: Syntax) -> ir.Node:
        key = node.child_by_field_name("name") or node.child_by_field_name("property")
        value = self.field(node, "value")
        if type(value) is ir.Function:
            value.receiver, value.decorators = _THIS, self.decorators(node)
        target = ir.Name(string_of(self.lower(key)) or self.invent(), *(key or node).byte_range)
        return self.assign(target, typed(value, self._type(node.child_by_field_name("type"))), node)

    # Types

    def _type(self, node: Syntax | None) -> ir.Node | None:
        """The one class or primitive that a type names, if any."""
        if node is None:
            return None
        match node.type:
            case "type_annotation" | "parenthesized_type" | "readonly_type":
                return self._type(first(node))
            case "type_identifier":
                return self.lower(node)
            case "predefined_type" if self.text(node) in _PRIMITIVES:
                return ir.Name(self.text(node), *node.byte_range)
            case "nested_type_identifier":
                name = self.text(node.child_by_field_name("name"))
                return ir.Attr(self.field(node, "module"), name, *node.byte_range)
            case "generic_type":
                head = self._type(node.child_by_field_name("name"))
                if last_name(head) in _TYPE_WRAPPERS:
                    return self._type(first(node.child_by_field_name("type_arguments")))
                return head
            case "array_type":
                return ir.Name("Array", *node.byte_range)
            case "literal_type" if self.text(node) not in _ABSENT:
                return ir.Name(LITERAL_TYPE)
            case "union_type":
                return self._union(node)
        return None

    def _union(self, node: Syntax) -> ir.Node | None:
        types, options = [], [node]
        while options:
            option = options.pop()
            if option.type == "union_type":
                options += children(option)
            elif self.text(option) not in _ABSENT:
                types.append(self._type(option))
        return one_type(types)
