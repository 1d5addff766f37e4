"""PHP's namespaces, functions and classes, and the script that is left when they are taken out."""

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, children, effects, first, last_name, string_of, typed
from codecourt.analysis.languages.php import laravel
from codecourt.analysis.languages.php.expressions import THIS
from codecourt.analysis.languages.php.statements import Statements


class Definitions(Statements):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self._definitions: list[ir.Node] = []  # wherever they are written, they hold in every file

    def top_level(self, root: Syntax) -> list[ir.Node]:
        """The script is a function, so that its variables are shared only with the files that it includes."""
        body = self.statements(root)
        if not body:
            return self._definitions
        script = ir.Name(ir.SCRIPT)
        opening = max(self.source.find(b"<?"), 0)
        function = ir.Function("", [], body, opening, opening + 2, root.end_byte)
        steps: list[ir.Node] = [ir.Assign(script, function, 0, 0)]
        if self.adds_routes:
            steps.append(ir.If(NOTHING, [ir.Call(script, [], [], 0, 0)], [], 0, 0))
        elif self.reads_request:
            steps.append(ir.Assign(ir.Name(ir.PAGE), script, 0, 0))
        return self._definitions + steps

    def _define(self, name: str, value: ir.Node, node: Syntax) -> ir.Node:
        self._definitions.append(self.assign(ir.Name(name), value, node))
        return NOTHING

    # Namespaces and constants

    def on_namespace_definition(self, node: Syntax) -> ir.Node:
        name = self.text(node.child_by_field_name("name"))
        self.prefix, self.aliases = name and f"{name}\\", {}
        return self.field(node, "body")

    def on_namespace_use_declaration(self, node: Syntax) -> ir.Node:
        group = node.child_by_field_name("body")
        prefix = f"{self.text(first(node))}\\" if group else ""
        for clause in children(group or node):
            name = (prefix + self.text(first(clause))).lstrip("\\")
            self.aliases[self.text(clause.child_by_field_name("alias")) or name.rpartition("\\")[2]] = name
        return NOTHING

    def on_const_declaration(self, node: Syntax) -> ir.Node:
        self._definitions += self._constants(node)
        return NOTHING

    def _constants(self, node: Syntax) -> list[ir.Node]:
        return [
            self.assign(ir.Name(self.text(first(each))), self.lower(each.named_children[-1]), each)
            for each in node.named_children
            if each.type == "const_element"
        ]

    def on_function_call_expression(self, node: Syntax) -> ir.Node:
        call = super().on_function_call_expression(node)
        defines = type(call) is ir.Call and last_name(call.func) == "define"
        if defines and type(call) is ir.Call and len(call.args) > 1 and string_of(call.args[0]):
            return self._define(string_of(call.args[0]), call.args[1], node)
        return call

    # Functions

    def on_function_definition(self, node: Syntax) -> ir.Node:
        function = self._function(node)
        return self._define(function.name.lower(), function, node)

    def on_anonymous_function(self, node: Syntax) -> ir.Node:
        outer = self.shared
        used = (
            each
            for part in node.named_children
            if part.type.endswith("use_clause")
            for each in children(part)
        )
        self.shared = {self.text(first(each)) for each in used if each.type == "by_ref"}
        function = self._function(node)
        self.shared = outer
        return function

    on_arrow_function = on_anonymous_function

    def _function(self, node: Syntax) -> ir.Function:
        name, block = node.child_by_field_name("name"), node.child_by_field_name("body")
        start, stop = (name or node).start_byte, node.end_byte
        function = ir.Function(self.text(name), [], [], start, block.start_byte if block else stop, stop)
        function.returns = self.type_of(node.child_by_field_name("return_type"))
        function.params = [self._parameter(each) for each in children(node.child_by_field_name("parameters"))]
        outer = self.reads_request
        body = self.lower(block)
        self.reads_request = outer
        function.body = [ir.Return(body, start, stop)] if node.type == "arrow_function" else effects([body])
        return function

    def _parameter(self, node: Syntax) -> ir.Param:
        name = node.child_by_field_name("name") or node
        if node.type == "variadic_parameter":
            return ir.Param(self.text(name), *name.byte_range, "rest")
        kind = self.type_of(node.child_by_field_name("type"))
        default = self.optional(node.child_by_field_name("default_value"))
        shared = any(part.type == "reference_modifier" for part in node.children)
        return ir.Param(
            self.text(name).lstrip("&"), *name.byte_range, type=kind, default=default, by_reference=shared
        )

    # Classes

    def on_class_declaration(self, node: Syntax) -> ir.Node:
        outer = self.klass
        full = self.klass = self.prefix + self.text(node.child_by_field_name("name"))
        klass = self._class(node)
        self.klass = outer
        if kernel := laravel.kernel_of(klass):
            self._define(laravel.KERNEL, kernel, node)
        return self._define(full, klass, node)

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration

    def on_anonymous_class(self, node: Syntax) -> ir.Node:
        return self._class(node)

    def _class(self, node: Syntax) -> ir.Class:
        name = node.child_by_field_name("name")
        klass = ir.Class(self.text(name), [], [], *(name or node).byte_range, node.end_byte)
        methods: list[ir.Node] = []  # they come last, as a method and a property may share a name
        for member in children(node.child_by_field_name("body")):
            if member.type == "method_declaration":
                methods.append(self._method(member, klass))
            elif member.type == "property_declaration":
                klass.body += self._properties(member)
            elif member.type == "const_declaration":
                klass.body += self._constants(member)
            elif member.type == "use_declaration":  # a trait comes before the parent class
                klass.bases += [
                    self.class_named(trait) for trait in children(member) if trait.type != "use_list"
                ]
        for clause in node.named_children:
            if clause.type in ("base_clause", "class_interface_clause"):
                klass.bases += map(self.class_named, children(clause))
        klass.body += methods
        return klass

    def _properties(self, node: Syntax) -> list[ir.Node]:
        kind = self.type_of(node.child_by_field_name("type"))
        return [
            self.assign(
                ir.Name(self.text(first(each))[1:]), typed(self.field(each, "default_value"), kind), each
            )
            for each in node.named_children
            if each.type == "property_element"
        ]

    def _method(self, node: Syntax, klass: ir.Class) -> ir.Node:
        method = self._function(node)
        method.receiver = THIS
        if method.name != "__construct":
            return self.assign(ir.Name(method.name), method, node)
        for written, param in zip(
            children(node.child_by_field_name("parameters")), method.params, strict=True
        ):
            if written.type == "property_promotion_parameter":
                klass.body.append(self.assign(ir.Name(param.name[1:]), typed(NOTHING, param.type), written))
                field = ir.Attr(ir.Name(THIS), param.name[1:], param.start, param.end)
                method.body.insert(
                    0, self.assign(field, ir.Name(param.name, param.start, param.end), written)
                )
        return self.assign(ir.Name(ir.CONSTRUCTOR), method, node)
