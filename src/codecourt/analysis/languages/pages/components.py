"""The markup of a Vue or Svelte component, reduced to the places where it writes raw HTML."""

import re

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING
from codecourt.analysis.templates.syntax.expressions import Expressions

_DIRECTIVE = re.compile(
    r"""<!--.*?(?:-->|\Z)|\b(?P<vue>v-html|v-for)=(?P<quote>["'])(?P<value>.*?)(?P=quote)"""
    r"|\{(?P<svelte>@html|#each)\s(?P<code>(?:[^{}]|\{[^{}]*+\})*+)\}",
    re.DOTALL,
)
_LOOP = re.compile(r"\b(?:in|of)\b")
_NAME = re.compile(r"(?<![\w$.])[A-Za-z_]\w*")


def raw_outputs(text: str) -> list[ir.Node]:
    """They are one function, defined last, so that it sees what the script's own functions have stored."""
    body: list[ir.Node] = []
    options = "export default" in text
    for found in _DIRECTIVE.finditer(text) if "v-html" in text or "{@html" in text else ():
        kind = found["vue"] or found["svelte"]
        if kind is None:
            continue
        span, code = found.span(), found.span("value" if found["vue"] else "code")
        reader = Expressions(text, *code)
        if options:
            body += [
                _option(name, span)
                for name in _NAME.findall(text, *code)
                if re.search(rf"\b{name}\s*(?::|\(\)\s*\{{)", text)
            ]
        if kind in ("v-html", "@html"):
            shown = ir.Text([ir.Const(">"), reader.expression()], *span)
            body.append(ir.Call(ir.Name(kind, *span), [shown], [], *span))
            continue
        if kind == "v-for":
            word = _LOOP.search(text, *code)
            names, items = reader.names(word[0] if word else ""), reader.expression()
        else:
            items, names = reader.expression(), reader.names()[1:]
        body += [ir.Assign(ir.Name(name), ir.Element(items), *span) for name in names[:1]]
    return [ir.Function("", [], body, 0, 0, len(text))] if body else []


def _option(name: str, span: tuple[int, int]) -> ir.Node:
    """In Vue's options API, a name is a computed property or a member of `data()`."""
    component = ir.Attr(ir.Name(ir.EXPORTS), "default", *span)
    computed = ir.Call(ir.Attr(ir.Attr(component, "computed", *span), name, *span), [], [], *span)
    data = ir.Attr(ir.Call(ir.Attr(component, "data", *span), [], [], *span), name, *span)
    return ir.If(
        NOTHING, [ir.Assign(ir.Name(name), ir.If(NOTHING, [computed], [data], *span), *span)], [], *span
    )
