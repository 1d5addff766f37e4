"""JavaScript's imports and exports, and TypeScript's namespaces."""

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, children, first, string_of
from codecourt.analysis.languages.javascript.definitions import Definitions


class Modules(Definitions):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self._exports = ir.EXPORTS  # inside a namespace, its name
        self._late: list[ir.Node] = []  # `export { x }` may come before `x` does

    def top_level(self, root: Syntax) -> list[ir.Node]:
        statements = root.named_children
        self.enter(self.declared_names(statements), is_function=True)
        self.renamed["exports"] = ir.EXPORTS
        return self.directives(statements) + self.sequence(statements) + self._late

    def on_import_statement(self, node: Syntax) -> ir.Node:
        clause = first(node)
        if clause is not None and clause.type == "import_require_clause":
            return self._import(first(clause), string_of(self.field(clause, "source")), None, node)
        module = string_of(self.field(node, "source"))
        steps = []
        for part in children(clause) if clause is not None and clause.type == "import_clause" else []:
            if part.type == "identifier":
                steps.append(self._import(part, module, "default", part))
            elif part.type == "namespace_import":
                steps.append(self._import(first(part), module, None, part))
            elif part.type == "named_imports":
                for item in children(part):
                    name = item.child_by_field_name("name")
                    local = item.child_by_field_name("alias") or name
                    steps.append(self._import(local, module, self._spelling(name), item))
        return ir.Block(steps) if steps else self.load(module, None, node)

    def _import(self, local: Syntax | None, module: str, name: str | None, node: Syntax) -> ir.Node:
        self.enter(self.bound_names(local), is_function=True)
        return self.assign(self.lower(local), self.load(module, name, node), node)

    def _spelling(self, name: Syntax | None) -> str:
        """An imported or exported name may be written as a string."""
        return string_of(self.lower(name)) if name is not None and name.type == "string" else self.text(name)

    def on_import_alias(self, node: Syntax) -> ir.Node:
        return self.assign(self.transparent(node), self.lower(children(node)[-1]), node)

    def on_export_statement(self, node: Syntax) -> ir.Node:
        marks = {part.type: part for part in node.children}
        if declaration := node.child_by_field_name("declaration"):
            steps = [self._decorated(self.lower(declaration), node)]
            names = self.declared_names([declaration])
            if declaration.type == "internal_module":
                names = [self._namespace_name(declaration)]
            for name in names:
                value = ir.Name(self.renamed.get(name, name), node.start_byte, declaration.start_byte)
                steps.append(self._export("default" if "default" in marks else name, value, node))
            return ir.Block(steps)
        if "default" in marks:
            return self._export("default", self._decorated(self.field(node, "value"), node), node)
        if "=" in marks:
            return self.assign(ir.Name(ir.EXPORTS, *node.byte_range), self.transparent(node), node, False)
        module = string_of(self.field(node, "source"))
        if "*" in marks:
            return self.load(module, "*", node)
        if namespace := marks.get("namespace_export"):
            return self._export(self._spelling(namespace.children[-1]), self.load(module, None, node), node)
        steps = []
        for item in children(marks.get("export_clause")):
            local = item.child_by_field_name("name")
            exported = self._spelling(item.child_by_field_name("alias") or local)
            if module:
                steps.append(self._export(exported, self.load(module, self._spelling(local), item), item))
            else:
                self._late.append(self._export(exported, self.lower(local), item))
        return ir.Block(steps)

    def _export(self, name: str, value: ir.Node, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        return self.assign(ir.Attr(ir.Name(self._exports, start, end), name, start, end), value, node, False)

    def _decorated(self, exported: ir.Node, export: Syntax) -> ir.Node:
        """In `@d export class C {}` the grammar gives the decorator to the export."""
        value = exported.value if type(exported) is ir.Assign else exported
        if type(value) is ir.Class:
            value.decorators = self.decorators(export) + value.decorators
        return exported

    def on_internal_module(self, node: Syntax) -> ir.Node:
        """A namespace is an object that its body exports into."""
        name = self._namespace_name(node)
        if not name:
            return NOTHING
        merged = name in self.renamed  # with a class, a function or an earlier namespace
        namespace = self.renamed.setdefault(name, name)
        made = NOTHING if merged else self.assign(ir.Name(name, *node.byte_range), ir.Map([]), node)
        outside, self._exports = self._exports, namespace
        body = self.field(node, "body")
        self._exports = outside
        return ir.Block([made, body])

    on_module = on_internal_module

    def _namespace_name(self, node: Syntax) -> str:
        return self.text(node.child_by_field_name("name")).partition(".")[0]
