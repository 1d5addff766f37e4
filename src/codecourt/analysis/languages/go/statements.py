"""Go's statements, and its block scopes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import (
    NOTHING,
    after,
    children,
    effects,
    first,
    operator,
    perhaps,
    typed,
)
from codecourt.analysis.languages.go.expressions import LISTS, Expressions, condition

ERROR_NAME = re.compile(r"e$|[eE]rr(?![a-np-z])|.*(Err|Error)$")
_ZEROS: dict[str, str | bool | int] = {"string": "", "bool": False, "int": 0, "int64": 0}


class Statements(Expressions):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self.locals: set[str] = set()  # of the function being lowered, under their names in the IR
        self.block: set[str] = set()  # the names that the innermost block declares, as they are written
        self.failed: str | None = None  # the error that the enclosing `if` has found to be set

    on_expression_statement = Expressions.transparent
    on_fallthrough_statement = on_goto_statement = on_label_name = Expressions.ignored

    # Scopes

    @contextmanager
    def scope(self) -> Iterator[None]:
        outer = self.renamed, self.block, self.content_type
        self.renamed, self.block = self.renamed.copy(), set()
        yield
        self.renamed, self.block, self.content_type = outer

    def declare(self, node: Syntax) -> ir.Name:
        """A variable that hides another gets a name of its own."""
        name = self.text(node)
        if name not in self.block:
            self.block.add(name)
            self.renamed[name] = self.invent(name) if name in self.renamed else name
            self.locals.add(self.renamed[name])
        return ir.Name(self.renamed[name], node.start_byte, node.end_byte)

    def body(self, node: Syntax | None) -> list[ir.Node]:
        with self.scope():
            return self.statements(node)

    def on_block(self, node: Syntax) -> ir.Node:
        return ir.Block(self.body(node))

    def on_statement_list(self, node: Syntax) -> ir.Node:
        return ir.Block(self.statements(node))

    on_var_declaration = on_var_spec_list = on_const_declaration = on_labeled_statement = on_statement_list

    # Assignment

    def on_var_spec(self, node: Syntax) -> ir.Node:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        kind, values = node.child_by_field_name("type"), children(node.child_by_field_name("value"))
        if values:
            return self._bind(names, values, node, True, self.type_of(kind))
        return ir.Block([self._set(name, self.zero(kind), node, True) for name in names])

    on_const_spec = on_var_spec

    def zero(self, kind: Syntax | None) -> ir.Node:
        if kind is not None and kind.type in LISTS:
            return ir.Seq([])
        zero = _ZEROS.get(self.text(kind))
        return typed(NOTHING, self.type_of(kind)) if zero is None else ir.Const(zero)

    def on_short_var_declaration(self, node: Syntax) -> ir.Node:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        return self._bind(children(left), children(right), node, True)

    def on_receive_statement(self, node: Syntax) -> ir.Node:
        targets = children(node.child_by_field_name("left"))
        return self._bind(targets, children(node)[-1:], node, _declares(node))

    def on_assignment_statement(self, node: Syntax) -> ir.Node:
        left, right = children(node.child_by_field_name("left")), children(node.child_by_field_name("right"))
        op = operator(node)
        if op == "=" or not left or not right:
            return self._bind(left, right, node, False)
        return self._augment(left[0], "//" if op == "/=" else op[:-1], self.lower(right[0]), node)

    def on_inc_statement(self, node: Syntax) -> ir.Node:
        op = "+" if node.type == "inc_statement" else "-"
        return self._augment(node.named_children[0], op, ir.Const(1), node)

    on_dec_statement = on_inc_statement

    def _augment(self, left: Syntax, op: str, operand: ir.Node, node: Syntax) -> ir.Node:
        target = self.lower(left)
        if left.type == "unary_expression":
            return self._set(left, ir.Op(op, target, operand, *node.byte_range), node, False)
        return self.augment(target, op, operand, node, type(target) is ir.Name and target.id in self.locals)

    def on_send_statement(self, node: Syntax) -> ir.Node:
        anywhere = ir.Index(self.field(node, "channel"), NOTHING, *node.byte_range)
        return self.assign(anywhere, self.field(node, "value"), node)

    def _bind(
        self, targets: list[Syntax], given: list[Syntax], node: Syntax, new: bool, kind: ir.Node | None = None
    ) -> ir.Node:
        values = [typed(self.lower(value), kind) for value in given]
        steps: list[ir.Node] = []
        if len(values) > 1:  # all are worked out before any is stored
            values = [self.keep(value, node, steps) for value in values]
        elif len(targets) > 1 and values:
            values = self._results(values[0], targets, node, steps)
        steps += [self._set(target, value, node, new) for target, value in zip(targets, values, strict=False)]
        return ir.Block(steps if targets else values)

    def _results(
        self, value: ir.Node, targets: list[Syntax], node: Syntax, steps: list[ir.Node]
    ) -> list[ir.Node]:
        start, end = node.byte_range
        if type(value) is ir.Index:
            value.obj, value.key = (
                self.reusable(value.obj, node, steps),
                self.reusable(value.key, node, steps),
            )
            return [value, ir.Op("in", value.key, value.obj, start, end)]
        kept = self.keep(value, node, steps)
        if not isinstance(value, ir.Call | ir.Block):  # an assertion or a receive, and whether it worked
            return [kept, self.builtin("%ok", [kept], node)]
        fails = bool(ERROR_NAME.match(self.text(targets[-1])))
        results: list[ir.Node] = [
            self.builtin("%result", [kept, ir.Const(f"%{index}")], node)
            for index in range(len(targets) - fails)
        ]
        # Without an error the result is good: what the callee checked holds, and whom it found is there.
        return [*results, ir.Op("or", NOTHING, ir.Not(kept), start, end)]

    def _set(self, left: Syntax, value: ir.Node, node: Syntax, new: bool) -> ir.Node:
        if self.text(left) == "_":
            return value
        target = self.declare(left) if new else self.lower(left)
        if left.type == "unary_expression":
            return self.builtin("%store", [target, value], node)
        if type(target) is ir.Index and type(value) is ir.Seq and self.text(node).endswith("struct{}{}"):
            value = target.key  # a set, whose members are its keys
        if type(target) is not ir.Name:
            return self.assign(target, value, node)
        if type(value) is ir.Const:
            self.scalars.add(target.id)
        return self.assign(target, value, node, target.id in self.locals)

    # Control flow

    def on_if_statement(self, node: Syntax) -> ir.Node:
        with self.scope():
            steps = effects([self.field(node, "initializer")])
            written = node.child_by_field_name("condition")
            test, outer = condition(self.lower(written)), self.failed
            if type(test) is ir.Op and test.op == "!=" and type(test.left) is ir.Name:
                self.failed = test.left.id
            then = self.body(node.child_by_field_name("consequence"))
            self.failed = outer
            orelse = effects([self.field(node, "alternative")])
        return after(steps, ir.If(test, then, orelse, *(written or node).byte_range))

    def on_for_statement(self, node: Syntax) -> ir.Node:
        head, block = first(node), node.child_by_field_name("body")
        if head is None or head == block:
            return ir.Loop(ir.Const(True), self.body(block))
        with self.scope():
            if head.type == "range_clause":
                return self._range(head, block)
            if head.type != "for_clause":
                return ir.Loop(self.lower(head), self.body(block))
            steps = effects([self.field(head, "initializer")])
            test = self.optional(head.child_by_field_name("condition"))
            # The update comes first, as the body may end in `continue`.
            update = perhaps(effects([self.field(head, "update")]), head)
            return after(steps, ir.Loop(test, [update, *self.body(block)]))

    def _range(self, head: Syntax, block: Syntax | None) -> ir.Node:
        steps: list[ir.Node] = []
        items = self.reusable(self.field(head, "right"), head, steps)
        values = (ir.Element(self.builtin("%keys", [items], head)), ir.Element(items))
        bound = [
            self._set(target, value, head, _declares(head))
            for target, value in zip(children(head.child_by_field_name("left")), values, strict=False)
            if self.text(target) != "_"
        ]
        return after(steps, ir.Loop(None, [*bound, *self.body(block)]))

    def on_expression_switch_statement(self, node: Syntax) -> ir.Node:
        with self.scope():
            steps = effects([self.field(node, "initializer")])
            written = node.child_by_field_name("value")
            subject = ir.Const(True) if written is None else self.lower(written)
            arms = [arm for arm in node.named_children if arm.type.endswith("_case")]
            cases = [ir.Case(self.each(arm.child_by_field_name("value")), self._arm(arm)) for arm in arms]
        falling = [self.text(arm).rstrip().endswith("fallthrough") for arm in arms]
        if written is None and not any(
            falling
        ):  # a chain of `if`: each arm knows that the earlier tests failed
            rest = next((case.body for case in cases if not case.values), [])
            for case, arm in reversed(list(zip(cases, arms, strict=True))):
                if case.values:
                    test = case.values[0] if len(case.values) == 1 else ir.Opaque(case.values)
                    span = (arm.child_by_field_name("value") or arm).byte_range
                    rest = [ir.If(condition(test), case.body, rest, *span)]
            cases = [ir.Case([], rest)]
        else:
            for case, falls in zip(cases, falling, strict=True):
                case.body += [] if falls else [ir.Jump("break")]
        return after(steps, ir.Switch(subject, cases, True, *(written or node).byte_range))

    def on_type_switch_statement(self, node: Syntax) -> ir.Node:
        with self.scope():
            steps = effects([self.field(node, "initializer")])
            value = self.keep(self.field(node, "value"), node, steps)
            alias, cases = first(node.child_by_field_name("alias")), []
            for arm in node.named_children:
                if arm.type.endswith("_case"):
                    kinds = arm.children_by_field_name("type")
                    narrowed = typed(value, self.type_of(kinds[0]) if len(kinds) == 1 else None)
                    bound = [self._set(alias, narrowed, arm, True)] if alias else []
                    cases.append(
                        ir.Case([NOTHING] if kinds else [], [*bound, *self._arm(arm), ir.Jump("break")])
                    )
        return after(steps, ir.Switch(NOTHING, cases, True, node.start_byte, node.start_byte))

    def on_select_statement(self, node: Syntax) -> ir.Node:
        cases = [ir.Case([NOTHING], [*self.body(arm), ir.Jump("break")]) for arm in children(node)]
        return ir.Switch(NOTHING, cases, True, node.start_byte, node.start_byte)

    def _arm(self, arm: Syntax) -> list[ir.Node]:
        return self.body(next((part for part in arm.named_children if part.type == "statement_list"), None))

    def on_go_statement(self, node: Syntax) -> ir.Node:
        """It runs at some later time, so nothing after it may count on its having run."""
        return perhaps([self.lower(first(node))], node)

    on_defer_statement = on_go_statement


def _declares(node: Syntax) -> bool:
    return any(child.type == ":=" for child in node.children)
