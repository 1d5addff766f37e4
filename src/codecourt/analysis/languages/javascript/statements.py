"""JavaScript's statements, its block scopes and its hoisting."""

from collections.abc import Iterable
from typing import TypeAlias

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, children, effects, first, operator, perhaps, string_of
from codecourt.analysis.languages.javascript.jsx import Jsx

Shadowed: TypeAlias = dict[str, str | None]  # what names meant outside a scope

_HOISTED = {"function_declaration", "generator_function_declaration"}
_LEXICAL = {"lexical_declaration", "using_declaration"}
_NAMED = _HOISTED | {"class_declaration", "abstract_class_declaration", "enum_declaration"}
_DECLARATIONS = _LEXICAL | _NAMED | {"variable_declaration"}
_DIRECTIVES = ("use server", "use client")


class Statements(Jsx):
    """Here `renamed` holds every variable in scope, so that a block can tell when it shadows one."""

    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self._continues = 0

    on_expression_statement = on_else_clause = Jsx.transparent
    on_empty_statement = on_debugger_statement = Jsx.ignored

    # Scopes

    def enter(self, names: Iterable[str], is_function: bool) -> Shadowed:
        """The IR scopes by function, so a block's variable needs a new name if its own is taken."""
        renamed = self.renamed
        shadowed = {name: renamed.get(name) for name in names}
        for name, outside in shadowed.items():
            renamed[name] = name if is_function or outside is None else self.invent(name)
        return shadowed

    def leave(self, shadowed: Shadowed) -> None:
        for name, outside in shadowed.items():
            if outside is None:
                self.renamed.pop(name, None)
            else:
                self.renamed[name] = outside

    def declared_names(self, statements: Iterable[Syntax], with_var: bool = True) -> list[str]:
        names: list[str] = []
        for statement in map(_unexported, statements):
            kind = statement.type
            if kind not in _DECLARATIONS:
                continue
            if kind in _NAMED:
                names += self.bound_names(statement.child_by_field_name("name"))
            elif with_var or kind in _LEXICAL:
                for declarator in statement.named_children:
                    names += self.bound_names(declarator.child_by_field_name("name"))
        return names

    def sequence(self, statements: Iterable[Syntax]) -> list[ir.Node]:
        """Lowered in the order in which they run: function declarations first."""
        hoisted: list[ir.Node] = []
        rest: list[ir.Node] = []
        for statement in statements:
            (hoisted if _unexported(statement).type in _HOISTED else rest).append(self.lower(statement))
        return effects(hoisted + rest)

    def directives(self, statements: Iterable[Syntax]) -> list[ir.Node]:
        found = []
        for statement in statements:
            if statement.is_extra or statement.type == "hash_bang_line":
                continue
            literal = first(statement) if statement.type == "expression_statement" else None
            if literal is None or literal.type != "string":
                break
            found.append(self.lower(literal))
        return [directive for directive in found if string_of(directive) in _DIRECTIVES]

    def on_statement_block(self, node: Syntax) -> ir.Node:
        statements = node.named_children
        shadowed = self.enter(self.declared_names(statements, with_var=False), is_function=False)
        body = self.sequence(statements)
        self.leave(shadowed)
        return ir.Block(body)

    # Branches

    def on_if_statement(self, node: Syntax) -> ir.Node:
        branch = self.branch(first(node.child_by_field_name("condition")), [], [])
        branch.then, branch.orelse = (
            self.substatements(node, "consequence"),
            self.substatements(node, "alternative"),
        )
        return branch

    def on_switch_statement(self, node: Syntax) -> ir.Node:
        subject = first(node.child_by_field_name("value"))
        switch = ir.Switch(self.lower(subject), [], True, *(subject or node).byte_range)
        arms = [
            (arm, arm.children_by_field_name("body")) for arm in children(node.child_by_field_name("body"))
        ]
        names = self.declared_names((statement for _, body in arms for statement in body), with_var=False)
        shadowed = self.enter(names, is_function=False)
        for arm, body in arms:
            values = [] if arm.type == "switch_default" else [self.field(arm, "value")]
            switch.cases.append(ir.Case(values, self.sequence(body)))
        self.leave(shadowed)
        return switch

    def on_labeled_statement(self, node: Syntax) -> ir.Node:
        body = node.child_by_field_name("body")
        if body is None or body.type not in ("statement_block", "if_statement", "try_statement"):
            return self.lower(body)
        # A switch with only a default gives `break label` something to leave.
        return ir.Switch(
            NOTHING, [ir.Case([], self.substatements(node))], True, node.start_byte, body.start_byte
        )

    # Loops

    def on_continue_statement(self, node: Syntax) -> ir.Node:
        self._continues += 1
        return super().on_continue_statement(node)

    def on_for_statement(self, node: Syntax) -> ir.Node:
        names = self.declared_names(node.children_by_field_name("initializer"), with_var=False)
        shadowed = self.enter(names, is_function=False)
        start, test = self.field(node, "initializer"), self.field(node, "condition")
        continues = self._continues
        step, body = self.substatements(node, "increment"), self.substatements(node)
        self.leave(shadowed)
        # `continue` would skip a step at the end, and leave the counter looking constant.
        body = body + step if continues == self._continues else [perhaps(step, node), *body]
        return ir.Block([start, ir.Loop(None if test is NOTHING else test, body)])

    def on_for_in_statement(self, node: Syntax) -> ir.Node:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        items = self.lower(right)
        start, end = (right or node).byte_range
        if operator(node) == "in":
            items = ir.Call(
                ir.Attr(ir.Name("Object", start, end), "keys", start, end), [items], [], start, end
            )
        steps: list[ir.Node] = []
        element = ir.Element(self.keep(items, right or node, steps))
        kind = self.text(node.child_by_field_name("kind"))
        shadowed = self.enter([] if kind in ("", "var") else self.bound_names(target), is_function=False)
        body = effects(
            [self.bind(target, element, target or node, declares=bool(kind))]
        ) + self.substatements(node)
        self.leave(shadowed)
        return ir.Block([*steps, ir.Loop(None, body)])

    # Exceptions

    def on_try_statement(self, node: Syntax) -> ir.Node:
        result = ir.Try(self.substatements(node), [], [])
        if handler := node.child_by_field_name("handler"):
            target = handler.child_by_field_name("parameter")
            shadowed = self.enter(self.bound_names(target), is_function=False)
            caught = (
                [self.bind(target, ir.Caught(*target.byte_range), target, declares=True)] if target else []
            )
            result.handlers.append(effects(caught) + self.substatements(handler))
            self.leave(shadowed)
        if finalizer := node.child_by_field_name("finalizer"):
            result.final = self.substatements(finalizer)
        return result

    def on_throw_statement(self, node: Syntax) -> ir.Node:
        return ir.Raise(self.transparent(node), node.start_byte, node.end_byte)


def _unexported(statement: Syntax) -> Syntax:
    if statement.type == "export_statement":
        return statement.child_by_field_name("declaration") or statement
    return statement
