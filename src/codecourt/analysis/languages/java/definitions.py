"""Java's classes, interfaces, enums and records, their members, and lambdas."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, children, effects, first, last_name, string_of
from codecourt.analysis.languages.java import generated
from codecourt.analysis.languages.java.expressions import as_type
from codecourt.analysis.languages.java.names import THIS, Owner
from codecourt.analysis.languages.java.resolver import namespace_of
from codecourt.analysis.languages.java.statements import Statements

Annotations = dict[str, ir.Call]  # by simple name

_FIELDS = ("field_declaration", "constant_declaration")
_METHODS = ("method_declaration", "constructor_declaration")
_BASES = ("superclass", "super_interfaces", "extends_interfaces")
_FOR_THE_COMPILER = {"Override", "SuppressWarnings", "Deprecated", "FunctionalInterface", "SafeVarargs"}
_PLACEHOLDER = re.compile(r"\$\{([^:{}]+)(?::[^{}]*)?\}")


class Definitions(Statements):
    def top_level(self, root: Syntax) -> list[ir.Node]:
        body = self.statements(root)
        self.namespace = namespace_of(self.package)
        main = next((n for n in body if type(n) is ir.Assign and type(n.value) is ir.Class), None)
        if main is not None:  # the file stands for its class in `Class.forName` and in `import static`
            body.insert(
                body.index(main) + 1, ir.Assign(ir.Name(ir.EXPORTS), main.target, main.start, main.end)
            )
        return self.header + body

    # Modifiers

    def annotations(self, node: Syntax) -> Annotations:
        """Each as a call. Its `value` is the positional argument."""
        found = {}
        for each in children(_modifiers(node)):
            name = self.dotted(each.child_by_field_name("name"))
            if name in _FOR_THE_COMPILER:
                continue
            call = found[name.rpartition(".")[2]] = ir.Call(self.named(name, each), [], [], *each.byte_range)
            for argument in children(each.child_by_field_name("arguments")):
                key = self.text(argument.child_by_field_name("key"))
                value = self.field(argument, "value") if key else self.lower(argument)
                if key in ("", "value"):
                    call.args.append(value)
                else:
                    call.keywords.append(self.entry(ir.Const(key), value, argument))
        return found

    on_annotation = on_marker_annotation = Statements.ignored  # one nested in another

    def _injected(self, annotations: Annotations, node: Syntax) -> ir.Node | None:
        """The setting that `@Value("${key}")` or `@ConfigProperty(name = "key")` asks for."""
        if (value := annotations.get("Value")) and value.args:
            key = _PLACEHOLDER.fullmatch(string_of(value.args[0]))
            return self.builtin("%setting", [ir.Const(key[1]) if key else NOTHING], node)
        if value := annotations.get("ConfigProperty"):
            return self.builtin("%setting", [argument(value, "name") or NOTHING], node)
        return None

    # Classes

    def on_class_declaration(self, node: Syntax) -> ir.Node:
        name = self.text(node.child_by_field_name("name"))
        listed = (each for part in node.named_children if part.type in _BASES for each in children(part))
        bases = [
            self.class_named(base)
            for each in listed
            for base in (children(each) if each.type == "type_list" else [each])
        ]
        return ir.Block(self._class(name, bases, node, node.child_by_field_name("body")))

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration
    on_annotation_type_element_declaration = Statements.ignored

    def on_object_creation_expression(self, node: Syntax) -> ir.Node:
        made = self.class_named(node.child_by_field_name("type"))
        return self._instance(made, node)

    def _instance(self, made: ir.Node, node: Syntax) -> ir.Node:
        args = self.each(node.child_by_field_name("arguments"))
        body = node.children[-1]
        if body.type != "class_body":
            return ir.Call(made, args, [], *node.byte_range, new=True)
        name = self.invent(last_name(made).rpartition(".")[2])
        call = ir.Call(ir.Name(name, *node.byte_range), args, [], node.start_byte, body.start_byte, new=True)
        return ir.Block([*self._class(name, [made], node, body), call])

    def _class(self, name: str, bases: list[ir.Node], node: Syntax, body: Syntax | None) -> list[ir.Node]:
        members = children(body)
        if members and members[-1].type == "enum_body_declarations":
            members += children(members.pop())
        components = children(node.child_by_field_name("parameters"))
        owner = self._owner(name, members, components)
        self.owners.append(owner)
        with self._scope(has_receiver=False):
            owner.annotations = self.annotations(node)
            methods = [self.method(each) for each in members if each.type in _METHODS]
            methods += self._implied(node, members, components, methods)
            rest = [self.lower(each) for each in members if each.type not in _METHODS]
        self.owners.pop()
        # Initialisers may use any method or nested class, wherever it is declared.
        rest = sorted(effects(rest), key=lambda n: type(n) is not ir.Assign or type(n.value) is not ir.Class)
        start, end = (node.child_by_field_name("name") or node.child_by_field_name("type") or node).byte_range
        klass = ir.Class(
            name.partition("%")[0], bases, self._overloaded(methods) + rest, start, end, node.end_byte
        )
        self.finish_class(klass, owner, node)
        klass.decorators = list(owner.annotations.values())
        return [ir.Assign(ir.Name(name, start, end), klass, start, end), *owner.registrations]

    def finish_class(self, klass: ir.Class, owner: Owner, node: Syntax) -> None:
        """For the frameworks that find classes by their annotations."""

    def _owner(self, name: str, members: list[Syntax], components: list[Syntax]) -> Owner:
        owner = Owner(name, {self.text(_name_of(each)): False for each in components})
        owner.methods = dict(owner.fields)
        for member in members:
            if member.type in _FIELDS:
                static = member.type == "constant_declaration" or _is_static(member)
                for each in member.children_by_field_name("declarator"):
                    owner.fields[self.text(_name_of(each))] = static
            elif member.type == "enum_constant":
                owner.fields[self.text(_name_of(member))] = True
            elif member.type == "method_declaration":
                method = self.text(_name_of(member))
                owner.methods[method] = _is_static(member) and owner.methods.get(method, True)
        return owner

    def _overloaded(self, methods: list[ir.Function]) -> list[ir.Node]:
        """A name may be any of its overloads; the engine picks by the arguments. Each has an alias too."""
        body: list[ir.Node] = []
        seen = set()
        for method in methods:
            name, span = ir.Name(method.name), (method.start, method.end)
            alias = ir.Name(alias_of(method))
            if method.name in seen:
                body.append(ir.Assign(alias, method, *span))
                body.append(ir.Assign(name, ir.If(NOTHING, [name], [alias], *span), *span))
            else:
                body += [ir.Assign(name, method, *span), ir.Assign(alias, name, *span)]
            seen.add(method.name)
        return body

    def _implied(
        self, node: Syntax, members: list[Syntax], components: list[Syntax], written: list[ir.Function]
    ) -> list[ir.Function]:
        """The members that a record, or Lombok, declares without their being written."""
        owner = self.owners[-1]
        if components:
            with self._scope(has_receiver=True):
                params = [self._parameter(each)[0] for each in components]
                compact = (each for each in members if each.type == "compact_constructor_declaration")
                checks = [step for each in compact for step in self.substatements(each)]
            implied = generated.of_record(owner, params, checks)
        elif generated.LOMBOK.isdisjoint(owner.annotations):
            return []
        else:
            params = [
                ir.Param(name, *each.byte_range, type=self.declared_type(member.child_by_field_name("type")))
                for member in members
                for each in member.children_by_field_name("declarator")
                if not owner.fields.get(name := self.text(_name_of(each)), True)
            ]
            implied = generated.of_lombok(owner, params)
        self.stored.update(owner.key(param.name) for param in params)
        taken = {(method.name, len(method.params)) for method in written}
        return [method for method in implied if (method.name, len(method.params)) not in taken]

    on_compact_constructor_declaration = Statements.ignored

    # Fields

    def on_field_declaration(self, node: Syntax) -> ir.Node:
        if not self.owners:
            return self.on_local_variable_declaration(node)
        declared = self.declared_type(node.child_by_field_name("type"))
        injected = self._injected(self.annotations(node), node)
        steps: list[ir.Node] = []
        for each in node.children_by_field_name("declarator"):
            value = injected or self.field(each, "value")
            if type(value) is ir.Const and value.value is None:
                value = NOTHING
            if value is not NOTHING or declared is not None:
                name = ir.Name(self.owners[-1].key(self.text(_name_of(each))), *each.byte_range)
                steps.append(self.assign(name, as_type(value, declared), each))
        return ir.Block(steps)

    on_constant_declaration = on_field_declaration

    def on_enum_constant(self, node: Syntax) -> ir.Node:
        made = (
            self._instance(ir.Name(self.owners[-1].name, *node.byte_range), node) if self.owners else NOTHING
        )
        return self.assign(ir.Name(self.text(_name_of(node)), *node.byte_range), made, node)

    # Functions

    def method(self, node: Syntax) -> ir.Function:
        name = ir.CONSTRUCTOR if node.type == "constructor_declaration" else self.text(_name_of(node))
        function = self._function(name, node, None if _is_static(node) else THIS)
        function.returns = self.declared_type(node.child_by_field_name("type"))
        annotations = self.annotations(node)
        self.finish_method(function, annotations, node)
        function.decorators = list(annotations.values())
        return function

    def finish_method(self, function: ir.Function, annotations: Annotations, node: Syntax) -> None:
        """For the frameworks that find methods by their annotations. It removes those that it uses up."""

    def on_method_declaration(self, node: Syntax) -> ir.Node:
        """One outside any class: in a compact source file, or after a syntax error."""
        function = self._function(self.text(_name_of(node)), node, None)
        return self.assign(ir.Name(function.name), function, node)

    def on_lambda_expression(self, node: Syntax) -> ir.Node:
        return self._function("", node, None)

    def _function(self, name: str, node: Syntax, receiver: str | None) -> ir.Function:
        header, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        start, end = (_name_of(node) or node).start_byte, (header or node).end_byte
        function = ir.Function(name, [], [], start, end, end if body is None else node.end_byte, receiver)
        with self._scope(has_receiver=receiver is not None or (not name and self.has_receiver)):
            for each in [header] if header is not None and header.type == "identifier" else children(header):
                if each.type != "receiver_parameter" and self.text(_name_of(each)) != THIS:
                    param, injected = self._parameter(each)
                    function.params.append(param)
                    if injected is not None:
                        function.body.append(self.assign(ir.Name(param.name), injected, each))
            if body is None:
                function.body = [generated.delegation(function, name)]
            elif body.type in ("block", "constructor_body"):
                function.body += self.statements(body)
            else:
                function.body = [ir.Return(self.lower(body), *body.byte_range)]
        return function

    def _parameter(self, node: Syntax) -> tuple[ir.Param, ir.Node | None]:
        """The parameter, now in scope, and the setting that is injected into it."""
        is_rest = node.type == "spread_parameter"
        name = _name_of(node) or node
        declared = self.declared_type(node.child_by_field_name("type"))
        annotations = self.annotations(node)
        param = ir.Param(self.text(name), *name.byte_range, "rest" if is_rest else "plain", declared)
        param.decorators = list(annotations.values())
        self.variables[param.name] = declared
        return param, self._injected(annotations, node) if annotations else None

    @contextmanager
    def _scope(self, has_receiver: bool) -> Iterator[None]:
        outer = self.variables, self.has_receiver
        self.variables, self.has_receiver = dict(self.variables), has_receiver
        yield
        self.variables, self.has_receiver = outer


def alias_of(method: ir.Function) -> str:
    """The member that is this overload and no other."""
    return f"%{method.start}{method.name}"


def argument(annotation: ir.Call, *keys: str) -> ir.Node | None:
    """The first of these elements that is given."""
    given = {string_of(entry.key): entry.value for entry in annotation.keywords}
    if annotation.args:
        given["value"] = annotation.args[0]
    return next((given[key] for key in keys if key in given), None)


def items(element: ir.Node | None) -> list[ir.Node]:
    """An annotation's element may be an array, or one item for short."""
    return [] if element is None else element.items if type(element) is ir.Seq else [element]


def _name_of(node: Syntax) -> Syntax | None:
    return (children(node)[-1] if node.type == "spread_parameter" else node).child_by_field_name("name")


def _modifiers(node: Syntax) -> Syntax | None:
    head = first(node)
    return head if head is not None and head.type == "modifiers" else None


def _is_static(node: Syntax) -> bool:
    modifiers = _modifiers(node)
    return modifiers is not None and any(child.type == "static" for child in modifiers.children)
