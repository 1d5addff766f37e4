"""Python's expressions, and the targets that they are assigned to."""

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import (
    LONGEST_CHAIN,
    NOTHING,
    Lowering,
    after,
    children,
    first,
    joined,
    operator,
)
from codecourt.analysis.languages.literals import Escapes

_LETTERS = {"a": "\a", "\\": "\\", "'": "'", '"': '"'}
_BYTES = Escapes("", _LETTERS, "\\")
_TEXT = Escapes(r"|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[\w -]{1,100}\}", _LETTERS, "\\")

_QUOTES = b"'\""
_NEGATED = {"not in": "in", "is not": "is"}
_SEQUENCES = {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"}
_WRAPPERS = {"as_pattern_target", "parenthesized_expression", "list_splat_pattern", "list_splat"}


class Expressions(Lowering):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self.outer: set[str] = set()  # declared `global` or `nonlocal` in the current function

    on_integer = on_float = Lowering.number
    on_yield = Lowering.on_yield_expression
    on_ellipsis = on_line_continuation = Lowering.ignored
    on_parenthesized_expression = on_await = on_decorator = Lowering.transparent
    # The grammar may read `*a.b` as `(*a).b`, so `item` goes by the star in the text instead.
    on_list_splat = on_parenthesized_list_splat = Lowering.transparent

    def on_none(self, node: Syntax) -> ir.Node:
        return ir.Const(None, node.start_byte, node.end_byte)

    # Strings

    def on_string(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        spelling = self.source[start:end]
        if spelling[0] in _QUOTES and spelling[1:2] != spelling[:1] and spelling[-1] == spelling[0]:
            return ir.Const(_TEXT.decode(spelling[1:-1].decode()), start, end)  # nearly all strings
        opener = self.text(node.child(0)).lower()
        prefix = opener.rstrip("'\"`")
        low, high = start + len(opener), end - len(opener) + len(prefix)
        if "f" not in prefix and "t" not in prefix:
            return ir.Const(self._decoded(low, high, prefix), start, end)
        parts: list[ir.Node] = []
        for child in node.named_children:
            if child.type == "interpolation":
                parts += self._fragment(low, child.start_byte, prefix), self.lower(child)
                low = child.end_byte
        parts.append(self._fragment(low, max(low, high), prefix))
        if "t" in prefix:
            return self.builtin("%template", [ir.Seq(parts[::2]), *parts[1::2]], node)
        return joined(parts, start, end)

    def _decoded(self, start: int, end: int, prefix: str) -> str:
        text = self.source[start:end].decode(errors="replace")  # an unclosed string may end mid-character
        return text if "r" in prefix else (_BYTES if "b" in prefix else _TEXT).decode(text)

    def _fragment(self, start: int, end: int, prefix: str) -> ir.Const:
        return ir.Const(self._decoded(start, end, prefix).replace("{{", "{").replace("}}", "}"), start, end)

    def on_interpolation(self, node: Syntax) -> ir.Node:
        value = self.field(node, "expression")
        if node.named_child_count == 1:
            return value
        return ir.Opaque([value, *self.each(node.child_by_field_name("format_specifier"))])

    on_format_expression = on_interpolation

    def on_concatenated_string(self, node: Syntax) -> ir.Node:
        return joined(self.each(node), node.start_byte, node.end_byte)

    # Access and calls

    def on_attribute(self, node: Syntax) -> ir.Node:
        name = self.text(node.child_by_field_name("attribute"))
        member = ir.CONSTRUCTOR if name == "__init__" else name
        return ir.Attr(self.field(node, "object"), member, node.start_byte, node.end_byte)

    def on_subscript(self, node: Syntax) -> ir.Node:
        obj = self.field(node, "value")
        keys = node.children_by_field_name("subscript")
        if len(keys) == 1 and keys[0].type == "slice":
            return self._slice(obj, keys[0])
        return self.index(obj, keys, node)

    def index(self, obj: ir.Node, keys: list[Syntax], node: Syntax) -> ir.Node:
        key = self.lower(keys[0]) if len(keys) == 1 else ir.Seq([self.item(key) for key in keys])
        return ir.Index(obj, key, node.start_byte, node.end_byte)

    def _slice(self, obj: ir.Node, node: Syntax) -> ir.Node:
        bounds: dict[int, ir.Node] = {}
        colons = 0
        for child in node.children:
            if not child.is_named:
                colons += 1
            elif not child.is_extra:
                bounds[colons] = self.lower(child)
        if 2 in bounds:
            return ir.Opaque([obj, *bounds.values()])
        return ir.Slice(obj, bounds.get(0), bounds.get(1))

    def on_call(self, node: Syntax) -> ir.Node:
        func = self.field(node, "function")
        start, end = node.byte_range
        if type(func) is ir.Name and func.id == "super":
            return ir.Name(ir.SUPER, start, end)
        args, keywords = self.arguments(node.child_by_field_name("arguments"))
        return ir.Call(func, args, keywords, start, end)

    def arguments(self, node: Syntax | None) -> tuple[list[ir.Node], list[ir.Entry]]:
        if node is not None and node.type == "generator_expression":
            return [self.lower(node)], []
        args: list[ir.Node] = []
        keywords: list[ir.Entry] = []
        for child in children(node):
            kind = child.type
            if kind == "keyword_argument" and (name := child.child_by_field_name("name")):
                key = ir.Const(self.text(name), name.start_byte, name.end_byte)
                keywords.append(self.entry(key, self.field(child, "value"), child))
            elif kind == "dictionary_splat":
                keywords.append(self.entry(None, self.transparent(child), child))
            else:
                args.append(self.item(child))
        return args, keywords

    # Collections

    def item(self, node: Syntax) -> ir.Node:
        value = self._handlers[node.kind_id](self, node)
        return ir.Spread(value) if self.source.startswith(b"*", node.start_byte) else value

    def on_list(self, node: Syntax) -> ir.Node:
        return ir.Seq([self.item(child) for child in children(node)])

    on_tuple = on_set = on_expression_list = on_pattern_list = on_list

    def on_dictionary(self, node: Syntax) -> ir.Node:
        return ir.Map(
            [
                self.entry(self.field(child, "key"), self.field(child, "value"), child)
                if child.type == "pair"
                else self.entry(None, self.transparent(child), child)
                for child in children(node)
            ]
        )

    def on_list_comprehension(self, node: Syntax) -> ir.Node:
        item = node.child_by_field_name("body")
        is_map = item is not None and item.type == "pair"
        steps: list[ir.Node] = []
        result = self.keep(ir.Map([]) if is_map else ir.Seq([]), node, steps)
        outside, self.renamed = self.renamed, dict(self.renamed)
        inner = steps
        for clause in children(node):
            body: list[ir.Node] = []
            if clause.type == "for_in_clause":
                element = ir.Element(self.keep(self.field(clause, "right"), clause, inner))
                target = clause.child_by_field_name("left")
                self._localise(target)
                body.append(self.bind(target, element, clause))
                inner.append(ir.Loop(None, body))
            elif clause.type == "if_clause":
                inner.append(self.branch(first(clause), body, []))
            else:
                continue
            inner = body
        start, end = (item or node).byte_range
        if item is not None and is_map:
            slot = ir.Index(result, self.field(item, "key"), start, end)
            inner.append(ir.Assign(slot, self.field(item, "value"), start, end))
        else:
            inner.append(ir.Call(ir.Attr(result, "append", start, end), [self.lower(item)], [], start, end))
        self.renamed = outside
        return after(steps, result)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def _localise(self, target: Syntax | None) -> None:
        if target is not None and target.type == "identifier":
            name = self.text(target)
            self.renamed[name] = self.invent(name)
        elif target is not None and (target.type in _SEQUENCES or target.type in _WRAPPERS):
            for part in children(target):
                self._localise(part)

    # Operators

    def on_binary_operator(self, node: Syntax) -> ir.Node:
        op = operator(node)
        if op == "+":
            return self.addition(node)
        left, right = self.field(node, "left"), self.field(node, "right")
        return (
            ir.Opaque([left, right]) if op == "@" else ir.Op(op, left, right, node.start_byte, node.end_byte)
        )

    on_boolean_operator = on_binary_operator

    def on_not_operator(self, node: Syntax) -> ir.Node:
        return ir.Not(self.field(node, "argument"))

    def on_unary_operator(self, node: Syntax) -> ir.Node:
        return self.signed(operator(node), self.field(node, "argument"), node)

    def on_comparison_operator(self, node: Syntax) -> ir.Node:
        start, end = node.byte_range
        left, *operands = self.each(node)
        if len(operands) > LONGEST_CHAIN:
            return ir.Opaque([left, *operands])
        chain: ir.Node | None = None
        tokens = node.children_by_field_name("operators")
        for i, (token, right) in enumerate(zip(tokens, operands, strict=False), 1):
            steps: list[ir.Node] = []
            if i < len(operands):
                right = self.reusable(right, node, steps)
            op = "!=" if token.type == "<>" else token.type
            test: ir.Node = ir.Op(_NEGATED.get(op, op), left, right, start, end)
            test = after(steps, ir.Not(test) if op in _NEGATED else test)
            chain = test if chain is None else ir.Op("and", chain, test, start, end)
            left = right
        return chain or left

    def on_conditional_expression(self, node: Syntax) -> ir.Node:
        parts = [child for child in node.named_children if not child.is_extra]
        if len(parts) != 3:
            return self.unmodelled(node)
        then, test, orelse = parts
        # The grammar binds `x := a if c else b` and `a if c else b as x` too tightly.
        target = None
        if then.type == "named_expression":
            target, then = then.child_by_field_name("name"), then.child_by_field_name("value") or then
        elif orelse.type == "as_pattern":
            target, orelse = orelse.child_by_field_name("alias"), first(orelse) or orelse
        value = self.branch(test, [self.lower(then)], [self.lower(orelse)])
        return value if target is None else self.bind(target, value, node)

    # Targets

    def on_named_expression(self, node: Syntax) -> ir.Node:
        return self.bind(node.child_by_field_name("name"), self.field(node, "value"), node)

    def on_as_pattern(self, node: Syntax) -> ir.Node:
        return self.bind(node.child_by_field_name("alias"), self.transparent(node), node)

    def bind(self, target: Syntax | None, value: ir.Node, node: Syntax) -> ir.Node:
        """Stores `value` into a target or a pattern of targets, and has that value."""
        if target is None:
            return value
        kind = target.type
        if kind in _WRAPPERS or (kind == "tuple_pattern" and target.child_count == 3):  # `(a)` is no tuple
            return self.bind(first(target), value, node)
        if kind not in _SEQUENCES:
            place = self.lower(target)
            if type(place) is ir.Slice:
                place, value = ir.Index(place.obj, NOTHING, *target.byte_range), ir.Element(value)
            return self.assign(place, value, node, self.is_local(place))
        steps: list[ir.Node] = []
        whole = self.keep(value, node, steps)
        counted = True  # positions are known until a starred target has taken its share
        for i, part in enumerate(children(target)):
            if self.source.startswith(b"*", part.start_byte):
                value, counted = ir.Slice(whole, ir.Const(i), None), False
            else:
                value = ir.Index(whole, ir.Const(i), *part.byte_range) if counted else ir.Element(whole)
            steps.append(self.bind(part, value, node))
        return after(steps, whole)

    def is_local(self, place: ir.Node) -> bool:
        return type(place) is not ir.Name or place.id not in self.outer
