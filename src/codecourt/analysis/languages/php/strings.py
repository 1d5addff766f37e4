"""PHP's strings, and the HTML between its tags."""

import re

from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import Lowering, children, joined
from codecourt.analysis.languages.literals import Escapes

_ESCAPES = Escapes(r"|u\{[0-9a-fA-F]+\}", {"\\": "\\", '"': '"', "$": "$", "b": "\\b", "\n": "\\\n"}, "\\")
_SINGLE_QUOTED = re.compile(r"\\([\\'])")
_PATTERN = re.compile(r"([/#~@!%|])(.*)\1[isuD]*", re.DOTALL)
_LITERAL = ("string_content", "escape_sequence")
_MARKUP_KEPT = 200  # characters: enough to tell whether an attribute is open


class Strings(Lowering):
    markup = ""  # the end of the HTML before the PHP tag that is being lowered

    def on_string(self, node: Syntax) -> ir.Node:
        text = self.text(node).lstrip("bB")[1:-1]
        return _literal(_SINGLE_QUOTED.sub(r"\1", text) if "\\" in text else text, node)

    def on_encapsed_string(self, node: Syntax) -> ir.Node:
        parts = [
            ir.Const(_ESCAPES.decode(self.text(part))) if part.type in _LITERAL else self._inserted(part)
            for part in children(node)
        ]
        whole = joined(parts, node.start_byte, node.end_byte)
        return _literal(str(whole.value), node) if type(whole) is ir.Const else whole

    def _inserted(self, node: Syntax) -> ir.Node:
        value = self.lower(node)
        if type(value) is ir.Index and type(value.key) is ir.Name and node.named_children[-1].type == "name":
            value.key = ir.Const(self.text(node.named_children[-1]))  # in "$row[id]", `id` is a string
        return value

    def on_heredoc(self, node: Syntax) -> ir.Node:
        body = node.child_by_field_name("value")
        return ir.Const("") if body is None else self.on_encapsed_string(body)

    def on_nowdoc(self, node: Syntax) -> ir.Node:
        return ir.Const(self.text(node.child_by_field_name("value")), node.start_byte, node.end_byte)

    def on_shell_command_expression(self, node: Syntax) -> ir.Node:
        return self.builtin("shell_exec", [self.on_encapsed_string(node)], node)

    def echo(self, values: list[ir.Node], node: Syntax) -> ir.Node:
        """What is printed stands in the page's HTML, after whatever was written just before it."""
        before, self.markup = self.markup, ""
        page = joined([ir.Const(before), *values], node.start_byte, node.end_byte)
        return page if type(page) is ir.Const else self.builtin("echo", [page], node)

    def on_text(self, node: Syntax) -> ir.Node:
        html = self.text(node)[-_MARKUP_KEPT:]
        self.markup = html[max(html.rfind("<"), 0) :]
        return ir.Const("")

    def on_text_interpolation(self, node: Syntax) -> ir.Node:
        return ir.Block(self.statements(node))


def bare_pattern(node: ir.Node) -> ir.Node:
    """A regular expression without its delimiters. One with a flag that moves its anchors keeps them."""
    if type(node) is ir.Const and type(node.value) is str and (match := _PATTERN.fullmatch(node.value)):
        return ir.Const(match[2], node.start, node.end)
    return node


def _literal(text: str, node: Syntax) -> ir.Node:
    const = ir.Const(text, node.start_byte, node.end_byte)
    return bare_pattern(const) if text[1:2] == "^" else const
