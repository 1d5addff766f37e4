"""Go's imports, types and functions."""

import re

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, children, effects, first, last_name, string_of, typed
from codecourt.analysis.languages.go import idioms
from codecourt.analysis.languages.go.statements import Statements

_ORDER = {"package_clause": 0, "import_declaration": 0, "type_declaration": 1, "function_declaration": 2}
_VERSION = re.compile(r"[./]v\d+$")
_AFFIX = re.compile(r"^go-|[-.]go$")
_MAKES_ERROR = re.compile(r"New$|Errorf$|New\w*Error$|Err[A-Z]|\w+Error$")


class Definitions(Statements):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self.package = ""
        self.methods: dict[str, ir.Class] = {}  # by the name of their type, which any file may declare
        self._starts: list[ir.Node] = []
        self._named_results: list[ir.Node] = []
        self._ends_in_error = False

    def top_level(self, root: Syntax) -> list[ir.Node]:
        """Declarations hold throughout the package, in whatever order they are written."""
        declared = sorted(root.named_children, key=lambda node: _ORDER.get(node.type, 3))
        methods = [node for node in declared if node.type == "method_declaration"]
        body = effects([self.lower(node) for node in declared if node.type != "method_declaration"])
        for node in methods:
            self._method(node)
        return body + self._starts

    def on_package_clause(self, node: Syntax) -> ir.Node:
        self.package = self.text(first(node))
        return NOTHING

    on_import_declaration = on_import_spec_list = on_type_declaration = Statements.on_statement_list

    def on_import_spec(self, node: Syntax) -> ir.Node:
        path, alias = string_of(self.field(node, "path")), self.text(node.child_by_field_name("name"))
        if alias == ".":
            return self.load(path, "*", node)
        names = [alias] if alias else [_VERSION.sub("", path), path]
        names = [_AFFIX.sub("", name.rpartition("/")[2]) for name in names]
        self.renamed |= dict.fromkeys(names, names[0] + idioms.PACKAGE)
        return self.assign(ir.Name(names[0] + idioms.PACKAGE), self.load(path, None, node), node)

    # Types

    def on_type_alias(self, node: Syntax) -> ir.Node:
        other = self.type_of(node.child_by_field_name("type"))
        return (
            self.on_type_spec(node) if other is None else self.assign(self.field(node, "name"), other, node)
        )

    def on_type_spec(self, node: Syntax) -> ir.Node:
        name, kind = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name is None or kind is None:
            return NOTHING
        self.underlying[self.text(name)] = kind
        klass = ir.Class(self.text(name), [], [], name.start_byte, name.end_byte, node.end_byte)
        if kind.type == "struct_type":
            for field in children(first(kind)):
                self._field(field, klass)
        elif kind.type == "interface_type":
            for element in children(kind):
                if element.type == "method_elem":
                    method = self._function(element)
                    method.receiver = "%self"
                    klass.body.append(self.assign(ir.Name(method.name), method, element))
                elif base := self.type_of(first(element)):
                    klass.bases.append(base)
        elif (base := self.type_of(kind)) and not last_name(base).islower():
            klass.bases.append(base)
        else:  # a string, a number, a list or a function under a new name: calling it converts
            store = self.builtin("%store", [ir.Name("%self"), typed(ir.Name("value"), base)], name)
            params = [ir.Param("value", klass.start, klass.end)]
            convert = ir.Function(klass.name, params, [store], klass.start, klass.end, klass.stop, "%self")
            klass.body.append(self.assign(ir.Name(ir.CONSTRUCTOR), convert, name))
        return self.assign(self.lower(name), klass, node)

    def _field(self, node: Syntax, klass: ir.Class) -> None:
        kind = self.type_of(node.child_by_field_name("type"))
        names = [self.text(name) for name in node.children_by_field_name("name")]
        if not names and kind is not None:
            names = [last_name(kind)]
            klass.bases.append(kind)
            self.embedded.update(names)
        klass.body += [self.assign(ir.Name(name), typed(NOTHING, kind), node) for name in names]

    # Functions

    def on_function_declaration(self, node: Syntax) -> ir.Node:
        function = self._function(node)
        name = ir.Name(self.invent("init") if function.name == "init" else function.name)
        if function.name in ("init", "main"):
            self._starts.append(
                ir.If(NOTHING, [ir.Call(name, [], [], function.start, function.end)], [], 0, 0)
            )
        return self.assign(name, function, node)

    def on_func_literal(self, node: Syntax) -> ir.Node:
        return self._function(node)

    def on_call_expression(self, node: Syntax) -> ir.Node:
        """`func() { ... }()` is a block, unless it returns early."""
        literal = node.child_by_field_name("function")
        if literal is None or literal.type != "func_literal":
            return super().on_call_expression(node)
        if first(literal.child_by_field_name("parameters")) or "return" in self.text(literal):
            return super().on_call_expression(node)
        return self.field(literal, "body")

    def _method(self, node: Syntax) -> None:
        receiver = first(node.child_by_field_name("receiver"))
        if receiver is not None:
            owner = last_name(self.type_of(receiver.child_by_field_name("type")))
            method = self._function(node, receiver)
            klass = self.methods.setdefault(
                owner, ir.Class(owner, [], [], method.start, method.end, method.stop)
            )
            klass.body.append(self.assign(ir.Name(method.name), method, node))

    def _function(self, node: Syntax, receiver: Syntax | None = None) -> ir.Function:
        outer = self.locals, self._named_results, self._ends_in_error, self.failed
        block, result = node.child_by_field_name("body"), node.child_by_field_name("result")
        results = [] if result is None else children(result) if result.type == "parameter_list" else [result]
        kinds = [each.child_by_field_name("type") if each != result else each for each in results]
        start, stop = node.byte_range
        name = self.text(node.child_by_field_name("name"))
        function = ir.Function(name, [], [], start, stop if block is None else block.start_byte, stop)
        self._ends_in_error = bool(kinds) and self.text(kinds[-1]) == "error"
        if len(kinds) == 1 + self._ends_in_error:
            function.returns = self.type_of(kinds[0])
        self.locals, self._named_results, self.failed = set(), [], None
        with self.scope():
            for each in children(node.child_by_field_name("parameters")):
                function.params += self._parameters(each)
            if receiver is not None:
                function.receiver = self._parameters(receiver)[0].name
            for each, kind in zip(results, kinds, strict=True):
                for named in each.children_by_field_name("name") if each != result else ():
                    self._named_results.append(self.declare(named))
                    function.body.append(
                        self.assign(self._named_results[-1], typed(NOTHING, self.type_of(kind)), named)
                    )
            function.body += self.statements(block)
        if kinds and self.text(kinds[0]) == "http.Handler":
            idioms.tell_wrapped_router(function)
        self.locals, self._named_results, self._ends_in_error, self.failed = outer
        return function

    def _parameters(self, node: Syntax) -> list[ir.Param]:
        kind = self.type_of(node.child_by_field_name("type"))
        names = [self.declare(name) for name in node.children_by_field_name("name")] or [
            ir.Name(self.invent())
        ]
        if node.type == "variadic_parameter_declaration":
            return [ir.Param(names[0].id, names[0].start, names[0].end, "rest")]
        return [ir.Param(name.id, name.start, name.end, type=kind) for name in names]

    def on_return_statement(self, node: Syntax) -> ir.Node:
        values = self.each(first(node)) or list(self._named_results)
        start, end = node.byte_range
        steps: list[ir.Node] = []
        if self._ends_in_error and values:
            fails = self._is_error(values[-1])
            if fails or len(values) > 1:
                steps = effects([values.pop()])
            if fails:  # an error alone is true, and the result beside an error is not to be used
                values = [ir.Const(None if values else True, start, end)]
        if len(values) > 1:
            values = [
                ir.Map([ir.Entry(ir.Const(f"%{i}"), value, start, end) for i, value in enumerate(values)])
            ]
        return ir.Block([*steps, ir.Return(values[0] if values else None, start, end)])

    def _is_error(self, value: ir.Node) -> bool:
        """Whether it is surely not nil."""
        name = last_name(value.func if type(value) is ir.Call else value)
        return name == self.failed or bool(_MAKES_ERROR.match(name))
