"""JSX, reduced to calls of components and to the attributes through which a page can be attacked."""

from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, children, first, string_of
from codecourt.analysis.languages.javascript.expressions import Expressions

_SINKS = frozenset({"dangerouslySetInnerHTML", "srcDoc"})


class Jsx(Expressions):
    on_jsx_expression = Expressions.transparent
    on_jsx_text = on_html_character_reference = Expressions.ignored
    on_jsx_opening_element = on_jsx_closing_element = Expressions.ignored

    def on_jsx_element(self, node: Syntax) -> ir.Node:
        content = [part for part in map(self.lower, node.named_children) if part is not NOTHING]
        return self._element(node.child_by_field_name("open_tag") or node, content, node)

    def on_jsx_self_closing_element(self, node: Syntax) -> ir.Node:
        return self._element(node, [], node)

    def _element(self, tag: Syntax, content: list[ir.Node], node: Syntax) -> ir.Node:
        name = tag.child_by_field_name("name")
        props = [self._prop(attribute) for attribute in tag.children_by_field_name("attribute")]
        spelling = self.text(name)
        if not spelling or (spelling[0].islower() and "." not in spelling):
            parts = [part for part in (*map(_host_value, props), *content) if type(part) is not ir.Const]
            return ir.Block([*parts, NOTHING]) if parts else NOTHING  # an element is not its text
        if content:
            value = content[0] if len(content) == 1 else ir.Seq(content)
            props.append(ir.Entry(ir.Const("children"), value, tag.end_byte, node.end_byte))
        return ir.Call(
            ir.Name("%component"), [self.lower(name), ir.Map(props)], [], node.start_byte, node.end_byte
        )

    def _prop(self, attribute: Syntax) -> ir.Entry:
        if attribute.type == "jsx_expression":  # {...props}
            return self.entry(None, self.lower(first(first(attribute))), attribute)
        name, *values = children(attribute)
        value: ir.Node = ir.Const(True)
        if values and values[0].type == "string":  # in which a backslash escapes nothing
            value = ir.Const(self.text(values[0])[1:-1], *values[0].byte_range)
        elif values:
            value = self.lower(values[0])
        return self.entry(self.on_property_identifier(name), value, attribute)


def _host_value(prop: ir.Entry) -> ir.Node:
    name = string_of(prop.key)
    if name not in _SINKS or type(prop.value) is ir.Const:
        return prop.value
    return ir.Call(ir.Name(f"%jsx-{name}", prop.start, prop.end), [prop.value], [], prop.start, prop.end)
