"""Python's statements."""

from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import (
    LONGEST_CHAIN,
    NOTHING,
    after,
    children,
    effects,
    first,
    operator,
    perhaps,
    typed,
)
from codecourt.analysis.languages.python.definitions import Definitions

_LITERAL_PATTERNS = {"string", "concatenated_string", "integer", "float", "true", "false", "none"}


class Statements(Definitions):
    on_pass_statement = on_future_import_statement = Definitions.ignored

    def on_expression_statement(self, node: Syntax) -> ir.Node:
        if node.child_count != 1:
            return self.unmodelled(node)
        child = node.child(0)
        if child is not None and child.type == "string" and self.source[child.start_byte] not in b"fF":
            return NOTHING  # a docstring
        return self.lower(child)

    def on_assignment(self, node: Syntax) -> ir.Node:
        value = typed(self.field(node, "right"), self.annotation(node.child_by_field_name("type")))
        return self.bind(node.child_by_field_name("left"), value, node)

    def on_augmented_assignment(self, node: Syntax) -> ir.Node:
        target, op = self.field(node, "left"), operator(node)[:-1].replace("@", "*")
        return self.augment(target, op, self.field(node, "right"), node, self.is_local(target))

    def on_type_alias_statement(self, node: Syntax) -> ir.Node:
        target = first(node.child_by_field_name("left"))
        if target is not None and target.type == "generic_type":
            target = first(target)
        return self.bind(target, self.field(node, "right"), node)

    def on_global_statement(self, node: Syntax) -> ir.Node:
        self.outer.update(map(self.text, children(node)))
        return NOTHING

    on_nonlocal_statement = on_global_statement

    def on_print_statement(self, node: Syntax) -> ir.Node:
        """Also `exec`: both became functions in Python 3."""
        keyword = node.children[0]
        func = ir.Name(keyword.type, *keyword.byte_range)
        call = ir.Call(func, [], [], node.start_byte, node.end_byte)
        for child in children(node):
            if child.type == "chevron":
                call.keywords.append(self.entry(ir.Const("file"), self.transparent(child), child))
            else:
                call.args.append(self.lower(child))
        return call

    on_exec_statement = on_print_statement

    # Imports

    def on_import_statement(self, node: Syntax) -> ir.Node:
        steps = []
        for item in node.children_by_field_name("name"):
            module, alias = self._imported(item)
            value = self.load(module, None, item)
            if alias is None and "." in module:
                value = self.load(module.partition(".")[0], None, item)
            steps.append(self._bind_import(alias or value.module, value, item))
        return ir.Block(steps)

    def on_import_from_statement(self, node: Syntax) -> ir.Node:
        module = self._path(node.child_by_field_name("module_name"))
        steps = []
        for item in children(node)[1:]:
            if item.type == "wildcard_import":
                return self.load(module, "*", node)
            name, alias = self._imported(item)
            steps.append(self._bind_import(alias or name, self.load(module, name, item), item))
        return ir.Block(steps)

    def _imported(self, item: Syntax) -> tuple[str, str | None]:
        if item.type != "aliased_import":
            return self._path(item), None
        return self._path(item.child_by_field_name("name")), self.text(item.child_by_field_name("alias"))

    def _path(self, node: Syntax | None) -> str:
        return "".join(self.text(node).replace("\\", "").split())

    def _bind_import(self, name: str, value: ir.Import, item: Syntax) -> ir.Node:
        target = ir.Name(name, value.start, value.end)
        return self.assign(target, value, item, self.is_local(target))

    # Control

    def _body(self, node: Syntax, field: str = "body") -> list[ir.Node]:
        return self.statements(node.child_by_field_name(field))

    def on_if_statement(self, node: Syntax) -> ir.Node:
        result: list[ir.Node] = []
        rest = result
        for arm in (node, *node.children_by_field_name("alternative")):
            if arm.type == "else_clause":
                rest += self._body(arm)
            else:
                branch = self.branch(arm.child_by_field_name("condition"), self._body(arm, "consequence"), [])
                rest.append(branch)
                rest = branch.orelse
        return result[0]

    def on_for_statement(self, node: Syntax) -> ir.Node:
        steps: list[ir.Node] = []
        target, items = node.child_by_field_name("left"), node.child_by_field_name("right")
        element = ir.Element(self.keep(self.lower(items), items or node, steps))
        body = effects([self.bind(target, element, target or node)]) + self._body(node)
        return ir.Block([*steps, ir.Loop(None, body), *self._loop_else(node)])

    def on_while_statement(self, node: Syntax) -> ir.Node:
        return ir.Block([ir.Loop(self.field(node, "condition"), self._body(node)), *self._loop_else(node)])

    def _loop_else(self, loop: Syntax) -> list[ir.Node]:
        clause = loop.child_by_field_name("alternative")
        return [] if clause is None else [perhaps(self._body(clause), clause)]

    def on_with_statement(self, node: Syntax) -> ir.Node:
        return ir.Block([*(self.field(item, "value") for item in children(first(node))), *self._body(node)])

    def on_try_statement(self, node: Syntax) -> ir.Node:
        result = ir.Try(self._body(node), [], [])
        for clause in node.named_children:
            if clause.type == "except_clause":
                result.handlers.append(self._handler(clause))
            elif clause.type == "else_clause":
                result.body += self._body(clause)
            elif clause.type == "finally_clause":
                result.final = self.statements(_block(clause))
        return result

    def _handler(self, clause: Syntax) -> list[ir.Node]:
        caught = clause.children_by_field_name("value")
        target = caught[-1].child_by_field_name("alias") if caught else None
        if len(caught) == 2 and self.text(caught[1]).islower() and caught[1].type == "identifier":
            target = caught[1]  # Python 2's `except E, e`, rather than 3.14's `except A, B`
        steps = [] if target is None else [self.bind(target, ir.Caught(*target.byte_range), target)]
        return effects(steps) + self.statements(_block(clause))

    def on_raise_statement(self, node: Syntax) -> ir.Node:
        return ir.Raise(self.optional(first(node)), node.start_byte, node.end_byte)

    def on_assert_statement(self, node: Syntax) -> ir.Node:
        message = effects(map(self.lower, children(node)[1:]))
        return self.branch(first(node), [], [*message, ir.Raise(None, node.start_byte, node.end_byte)])

    # Pattern matching

    def on_match_statement(self, node: Syntax) -> ir.Node:
        parts = node.children_by_field_name("subject") or [node.children[0]]
        value = self.lower(parts[0]) if len(parts) == 1 else ir.Seq([self.item(part) for part in parts])
        steps: list[ir.Node] = []
        subject = self.reusable(value, parts[0], steps)
        arms = children(node.child_by_field_name("body"))
        cases = [self._case(arm, subject) for arm in arms if arm.type == "case_clause"]
        return after(steps, ir.Switch(subject, cases, False, parts[0].start_byte, parts[-1].end_byte))

    def _case(self, arm: Syntax, subject: ir.Node) -> ir.Case:
        captures: list[ir.Node] = []
        patterns = [child for child in arm.named_children if child.type == "case_pattern"]
        if len(patterns) == 1:
            values = self._pattern(patterns[0], subject, captures)
        else:
            values = self._structure(patterns, subject, captures)
        body = self._body(arm, "consequence")
        if guard := arm.child_by_field_name("guard"):
            values, body = [NOTHING], [self.branch(first(guard), body, [])]
        return ir.Case(values, captures + body)

    def _pattern(self, node: Syntax, subject: ir.Node, captures: list[ir.Node]) -> list[ir.Node]:
        """The values that a pattern matches: none if it matches all, NOTHING if we cannot tell."""
        kind, parts = node.type, children(node)
        if kind in _LITERAL_PATTERNS:
            value = self.lower(node)
            sign = node.prev_sibling
            return [self.signed("-", value, node) if sign is not None and sign.type == "-" else value]
        if kind == "dotted_name" and len(parts) > LONGEST_CHAIN:
            return [NOTHING]
        if kind == "dotted_name" and len(parts) > 1:
            value = self.lower(parts[0])
            for part in parts[1:]:
                value = ir.Attr(value, self.text(part), node.start_byte, part.end_byte)
            return [value]
        if kind == "identifier":
            captures.append(self.bind(node, subject, node))
            return []
        if kind == "as_pattern" and len(parts) == 2:
            captures.append(self.bind(parts[1], subject, node))
            return self._pattern(parts[0], subject, captures)
        if kind in ("case_pattern", "union_pattern", "dotted_name") or (
            kind == "tuple_pattern" and node.child_count == 3
        ):
            options = [self._pattern(part, subject, captures) for part in parts]
            wildcard = not all(options) or node.children[-1].type == "_"
            return [] if wildcard else [value for option in options for value in option]
        named = kind in ("class_pattern", "keyword_pattern")
        return self._structure(parts[1:] if named else parts, subject, captures)

    def _structure(self, parts: list[Syntax], subject: ir.Node, captures: list[ir.Node]) -> list[ir.Node]:
        piece = subject if type(subject) is ir.Opaque else ir.Opaque([subject])
        for part in parts:
            self._pattern(part, piece, captures)
        return [NOTHING]


def _block(clause: Syntax) -> Syntax | None:
    return next((child for child in clause.named_children if child.type == "block"), None)
