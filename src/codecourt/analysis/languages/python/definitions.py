"""Python's functions, classes and annotations."""

from typing import Literal

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax
from tree_sitter import Parser

from codecourt.analysis import ir
from codecourt.analysis.languages.base import LITERAL_TYPE, children, first, last_name, one_type
from codecourt.analysis.languages.python.expressions import Expressions

_GETTERS = {"property", "cached_property"}
_SETTERS = {"setter", "deleter"}
_TYPE_WRAPPERS = {"Optional", "Annotated", "Awaitable", "ClassVar", "Final"}
_PARAM_KINDS: dict[str, Literal["plain", "rest", "keywords"]] = {
    "identifier": "plain",
    "tuple_pattern": "plain",
    "list_splat_pattern": "rest",
    "dictionary_splat_pattern": "keywords",
}


class Definitions(Expressions):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self._in_class = False

    def on_decorated_definition(self, node: Syntax) -> ir.Node:
        definition = node.child_by_field_name("definition")
        if definition is None:
            return self.unmodelled(node)
        decorators = [self.lower(child) for child in node.named_children if child.type == "decorator"]
        if definition.type == "class_definition":
            return self._class(definition, decorators)
        return self._function(definition, decorators)

    def on_function_definition(self, node: Syntax) -> ir.Node:
        return self._function(node, [])

    def on_class_definition(self, node: Syntax) -> ir.Node:
        return self._class(node, [])

    def _function(self, node: Syntax, decorators: list[ir.Node]) -> ir.Node:
        name = member = self.text(node.child_by_field_name("name"))
        signature, returns = node.child_by_field_name("parameters"), node.child_by_field_name("return_type")
        params = self._params(signature)
        start, stop = node.byte_range
        end = (returns or signature or node).end_byte
        function = ir.Function(name, params, self._scope(node, in_class=False), start, end, stop)
        function.decorators, function.returns = decorators, self.annotation(returns)
        if self._in_class:
            marks = {last_name(decorator) for decorator in decorators}
            if params and params[0].kind == "plain" and "staticmethod" not in marks:
                function.receiver = params.pop(0).name
            function.getter = bool(marks & _GETTERS)
            if marks & _SETTERS:
                member = self.invent(name)
            elif name == "__init__":
                member = ir.CONSTRUCTOR
        return self._define(member, function)

    def _class(self, node: Syntax, decorators: list[ir.Node]) -> ir.Node:
        name, arguments = node.child_by_field_name("name"), node.child_by_field_name("superclasses")
        bases = [base.obj if type(base) is ir.Index else base for base in self.arguments(arguments)[0]]
        start, stop = node.byte_range
        end = (arguments or name or node).end_byte
        body = self._scope(node, in_class=True)
        return self._define(
            self.text(name), ir.Class(self.text(name), bases, body, start, end, stop, decorators)
        )

    def _define(self, name: str, value: ir.Function | ir.Class) -> ir.Node:
        if name in self.outer:
            self.stored.add(name)
        target = ir.Name(name, value.start, value.end)
        return ir.Assign(target, value, value.start, value.end, self.is_local(target))

    def _scope(self, node: Syntax, in_class: bool) -> list[ir.Node]:
        outside = self.outer, self._in_class
        self.outer, self._in_class = set(), in_class
        body = self.statements(node.child_by_field_name("body"))
        self.outer, self._in_class = outside
        return body

    def on_lambda(self, node: Syntax) -> ir.Node:
        signature, result = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        params = self._params(signature)
        outside = self.renamed
        self.renamed = outside | {param.name: param.name for param in params}
        body: list[ir.Node] = [ir.Return(self.lower(result), *(result or node).byte_range)]
        self.renamed = outside
        start, stop = node.byte_range
        return ir.Function(
            "", params, body, start, signature.end_byte if signature else start + len("lambda"), stop
        )

    def _params(self, node: Syntax | None) -> list[ir.Param]:
        params = []
        for child in children(node):
            target = child if child.type in _PARAM_KINDS else first(child)
            if target is None or target.type not in _PARAM_KINDS:
                continue  # a bare `*` or `/`
            param = ir.Param(self.text(target).lstrip("* "), *target.byte_range, _PARAM_KINDS[target.type])
            if target is not child:
                param.type = self.annotation(child.child_by_field_name("type"), param.decorators)
                param.default = self.optional(child.child_by_field_name("value"))
            params.append(param)
        return params

    # Annotations

    def annotation(self, node: Syntax | None, extras: list[ir.Node] | None = None) -> ir.Node | None:
        """The one class that an annotation names, if any. The rest of `Annotated[...]` goes to `extras`."""
        if node is None:
            return None
        match node.type:
            case "type" | "parenthesized_expression" | "expression_statement":
                return self.annotation(first(node), extras)
            case "identifier" | "attribute":
                return _dotted(self.lower(node))
            case "union_type" | "binary_operator":
                return self._union(children(node), extras)
            case "generic_type":
                return self._generic(first(node), children(node.named_children[-1]), extras)
            case "subscript":
                return self._generic(first(node), node.children_by_field_name("subscript"), extras)
            case "string" if node.named_child_count == 3:
                # Parsed in place, so that its spans are those of the file.
                quoted = Parser(self.grammar, included_ranges=[node.named_children[1].range]).parse(
                    self.source
                )
                return self.annotation(first(quoted.root_node), extras)
        return None

    def _generic(
        self, head: Syntax | None, args: list[Syntax], extras: list[ir.Node] | None
    ) -> ir.Node | None:
        generic = self.annotation(head)
        name = last_name(generic)
        if name == "Literal":
            return ir.Name(LITERAL_TYPE)
        if name == "Union":
            return self._union(args, extras)
        if name not in _TYPE_WRAPPERS or not args:
            return generic
        inner = self.annotation(args[0], extras)
        if extras is not None:
            extras += map(self.lower, args[1:])
        return inner

    def _union(self, options: list[Syntax], extras: list[ir.Node] | None) -> ir.Node | None:
        return one_type([self.annotation(part, extras) for part in options if self.text(part) != "None"])

    # Types as values: the right side of a `type` statement, and the extras of `Annotated[...]`

    on_type = Expressions.transparent

    def on_generic_type(self, node: Syntax) -> ir.Node:
        return self.index(self.transparent(node), children(node.named_children[-1]), node)


def _dotted(node: ir.Node) -> ir.Node | None:
    root = node
    while type(root) is ir.Attr:
        root = root.obj
    return node if type(root) is ir.Name else None
