"""Java's statements, and `switch` in all its forms."""

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, children, effects, first, perhaps
from codecourt.analysis.languages.java.expressions import Expressions


class Statements(Expressions):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self._continues = 0
        self._yields: list[ir.Name] = []  # where each enclosing switch keeps its value

    on_expression_statement = Expressions.transparent
    on_assert_statement = Expressions.ignored  # off unless the JVM is asked for them

    def on_block(self, node: Syntax) -> ir.Node:
        outer = len(self.variables)
        body = self.statements(node)
        self.forget_variables(outer)
        return ir.Block(body)

    on_constructor_body = on_synchronized_statement = on_static_initializer = on_finally_clause = on_block

    def on_local_variable_declaration(self, node: Syntax) -> ir.Node:
        kind = node.child_by_field_name("type")
        steps = []
        for each in node.children_by_field_name("declarator"):
            value = self.optional(each.child_by_field_name("value")) or ir.Const(None)
            steps.append(self.declare(each.child_by_field_name("name"), kind, value, each))
        return ir.Block(steps)

    # Branches

    def on_if_statement(self, node: Syntax) -> ir.Node:
        branch = self.branch(first(node.child_by_field_name("condition")), [], [])
        branch.then, branch.orelse = (
            self.substatements(node, "consequence"),
            self.substatements(node, "alternative"),
        )
        return branch

    def on_switch_expression(self, node: Syntax) -> ir.Node:
        tested = first(node.child_by_field_name("condition")) or node
        steps: list[ir.Node] = []
        subject = NOTHING if tested is node else self.reusable(self.lower(tested), tested, steps)
        outer = len(self.variables)
        self._yields.append(self.keep(ir.Const(None), node, steps))
        cases = [self._case(arm, subject) for arm in children(node.child_by_field_name("body"))]
        self.forget_variables(outer)
        return ir.Block([*steps, ir.Switch(subject, cases, True, *tested.byte_range), self._yields.pop()])

    def _case(self, arm: Syntax, subject: ir.Node) -> ir.Case:
        case, is_default = ir.Case([], []), False
        for part in children(arm):
            if part.type == "switch_label":
                is_default |= self.text(part).endswith("default")
                self._label(part, subject, case)
            elif arm.type == "switch_rule" and part.type == "expression_statement":
                case.body.append(self.on_yield_statement(part))
            else:
                case.body.append(self.lower(part))
        if arm.type == "switch_rule":
            case.body.append(ir.Jump("break"))
        return ir.Case([] if is_default else case.values, effects(case.body))

    def _label(self, label: Syntax, subject: ir.Node, case: ir.Case) -> None:
        for value in children(label):
            if value.type == "pattern":
                case.values.append(ir.Opaque([subject]))  # may match, and vouches for nothing
                case.body += self.destructure(value, subject)
            elif value.type != "guard":
                case.values.append(self.lower(value))

    def on_yield_statement(self, node: Syntax) -> ir.Node:
        value = self.transparent(node)
        if not self._yields:
            return value
        return ir.Block([ir.Assign(self._yields[-1], value, *node.byte_range), ir.Jump("break")])

    def on_labeled_statement(self, node: Syntax) -> ir.Node:
        body = children(node)[-1]
        if body.type not in ("block", "if_statement", "try_statement"):
            return self.lower(body)
        # A switch with only a default gives `break label` something to leave.
        return ir.Switch(NOTHING, [ir.Case([], effects([self.lower(body)]))], True, *node.byte_range)

    # Loops

    def on_continue_statement(self, node: Syntax) -> ir.Node:
        self._continues += 1
        return super().on_continue_statement(node)

    def on_for_statement(self, node: Syntax) -> ir.Node:
        outer, continues = len(self.variables), self._continues
        start = [self.lower(each) for each in node.children_by_field_name("init")]
        test = self.optional(node.child_by_field_name("condition")) or ir.Const(True)
        step = effects(map(self.lower, node.children_by_field_name("update")))
        body = self.substatements(node)
        self.forget_variables(outer)
        # `continue` would skip a step at the end, and leave the counter looking constant.
        body = body + step if continues == self._continues else [perhaps(step, node), *body]
        return ir.Block([*start, ir.Loop(test, body)])

    def on_enhanced_for_statement(self, node: Syntax) -> ir.Node:
        steps: list[ir.Node] = []
        outer, name = len(self.variables), node.child_by_field_name("name")
        items = self.keep(self.field(node, "value"), node.child_by_field_name("value") or node, steps)
        item = self.declare(name, node.child_by_field_name("type"), ir.Element(items), name or node)
        body = [item, *self.substatements(node)]
        self.forget_variables(outer)
        return ir.Block([*steps, ir.Loop(None, body)])

    # Exceptions

    def on_try_statement(self, node: Syntax) -> ir.Node:
        outer = len(self.variables)
        resources = self.statements(node.child_by_field_name("resources"))
        result = ir.Try(resources + self.substatements(node), [], [])
        self.forget_variables(outer)
        for clause in node.named_children:
            if clause.type == "catch_clause":
                parameter = first(clause) or clause
                name = parameter.child_by_field_name("name")
                caught = self.declare(name, None, ir.Caught(*parameter.byte_range), parameter)
                result.handlers.append([caught, *self.substatements(clause)])
                self.forget_variables(outer)
            elif clause.type == "finally_clause":
                result.final = effects([self.lower(clause)])
        return result

    on_try_with_resources_statement = on_try_statement

    def on_resource(self, node: Syntax) -> ir.Node:
        name, kind = node.child_by_field_name("name"), node.child_by_field_name("type")
        return self.declare(name, kind, self.field(node, "value"), node)

    def on_throw_statement(self, node: Syntax) -> ir.Node:
        return ir.Raise(self.transparent(node), *node.byte_range)
