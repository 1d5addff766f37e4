"""PHP's statements and assignments."""

from itertools import pairwise

from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, after, children, effects, first, operator
from codecourt.analysis.languages.php.expressions import Expressions


class Statements(Expressions):
    on_global_declaration = on_unset_statement = on_declare_statement = Expressions.ignored
    on_goto_statement = on_named_label_statement = Expressions.ignored

    def on_compound_statement(self, node: Syntax) -> ir.Node:
        return ir.Block(self.statements(node))

    on_colon_block = on_function_static_declaration = on_compound_statement

    def body(self, node: Syntax) -> list[ir.Node]:
        return effects([self.lower(part) for part in node.children_by_field_name("body")])

    # Output

    def on_expression_statement(self, node: Syntax) -> ir.Node:
        value = self.lower(first(node))
        start = node.start_byte
        if self.source[max(start - 40, 0) : start].rstrip().endswith(b"<?="):
            return self.echo([value], node)
        return value

    def on_echo_statement(self, node: Syntax) -> ir.Node:
        value = self.lower(first(node))
        return self.echo(value.body if type(value) is ir.Block else [value], node)

    def on_sequence_expression(self, node: Syntax) -> ir.Node:
        parts = self.each(node)
        return ir.Block(
            [each for part in parts for each in (part.body if type(part) is ir.Block else [part])]
        )

    def on_exit_statement(self, node: Syntax) -> ir.Node:
        return self.builtin("exit", self.each(node), node)

    # Assignment

    def on_assignment_expression(self, node: Syntax) -> ir.Node:
        return self._set(node.child_by_field_name("left"), self.field(node, "right"), node)

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Syntax) -> ir.Node:
        left = node.child_by_field_name("left")
        return self._set(
            left, self.operation(operator(node)[:-1], self.lower(left), self.field(node, "right"), node), node
        )

    def on_update_expression(self, node: Syntax) -> ir.Node:
        counter = node.child_by_field_name("argument")
        return self._set(counter, self.builtin("%int", [self.lower(counter)], node), node)

    def on_static_variable_declaration(self, node: Syntax) -> ir.Node:
        """An earlier call may have changed it."""
        value = ir.Op("or", NOTHING, self.field(node, "value"), *node.byte_range)
        return self._set(node.child_by_field_name("name"), value, node)

    def _set(self, left: Syntax | None, value: ir.Node, node: Syntax) -> ir.Node:
        if left is not None and left.type == "list_literal":
            return self._unpack(left, value)
        target = self.lower(left)
        return self.assign(target, value, node, type(target) is not ir.Name or target.id not in self.shared)

    def _unpack(self, pattern: Syntax, value: ir.Node) -> ir.Node:
        steps: list[ir.Node] = []
        whole = self.keep(value, pattern, steps)
        position, key = 0, None
        parts = [part for part in pattern.children if not part.is_extra]
        for part, following in pairwise(parts):
            if part.type == ",":
                position, key = position + 1, None
            elif following.type == "=>":
                key = self.lower(part)
            elif part.is_named:
                steps.append(
                    self._set(part, ir.Index(whole, key or ir.Const(position), *part.byte_range), part)
                )
        return after(steps, whole)

    # Control flow

    def on_if_statement(self, node: Syntax) -> ir.Node:
        arms = [(arm, self.body(arm)) for arm in (node, *node.children_by_field_name("alternative"))]
        rest: list[ir.Node] = []
        for arm, body in reversed(arms):
            test = arm.child_by_field_name("condition")
            rest = body if test is None else [self.branch(test, body, rest)]
        return ir.Block(rest)

    def on_switch_statement(self, node: Syntax) -> ir.Node:
        subject, cases = node.child_by_field_name("condition"), []
        for arm in children(node.child_by_field_name("body")):
            parts, labelled = self.each(arm), arm.type == "case_statement"
            cases.append(ir.Case(parts[:labelled], effects(parts[labelled:])))
        return ir.Switch(self.lower(subject), cases, True, *(subject or node).byte_range)

    def on_while_statement(self, node: Syntax) -> ir.Node:
        return ir.Loop(self.field(node, "condition"), self.body(node))

    def on_do_statement(self, node: Syntax) -> ir.Node:
        again = self.branch(node.child_by_field_name("condition"), [], [ir.Jump("break")])
        return ir.Loop(ir.Const(True), [*self.body(node), again])

    def on_for_statement(self, node: Syntax) -> ir.Node:
        test = self.optional(node.child_by_field_name("condition"))
        loop = ir.Loop(test, effects([self.field(node, "update"), *self.body(node)]))
        return after([self.field(node, "initialize")], loop)

    def on_foreach_statement(self, node: Syntax) -> ir.Node:
        parts = children(node)
        if len(parts) < 2:
            return self.unmodelled(node)
        steps: list[ir.Node] = []
        items = self.reusable(self.lower(parts[0]), node, steps)
        *keys, target = children(parts[1]) if parts[1].type == "pair" else [parts[1]]
        bound = [self._set(key, ir.Element(self.builtin("array_keys", [items], key)), key) for key in keys]
        return after(
            steps, ir.Loop(None, [*bound, self._set(target, ir.Element(items), target), *self.body(node)])
        )

    def on_try_statement(self, node: Syntax) -> ir.Node:
        attempt = ir.Try(self.body(node), [], [])
        for clause in node.named_children:
            if clause.type == "catch_clause":
                caught = self._set(clause.child_by_field_name("name"), ir.Caught(*clause.byte_range), clause)
                attempt.handlers.append([caught, *self.body(clause)])
            elif clause.type == "finally_clause":
                attempt.final = self.body(clause)
        return attempt
