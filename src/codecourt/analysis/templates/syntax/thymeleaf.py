"""Thymeleaf, whose instructions are attributes of the page's own elements."""

import re

from codecourt.analysis import ir
from codecourt.analysis.templates.syntax.building import Builder, Syntax, Template, pattern
from codecourt.analysis.templates.syntax.expressions import interpolated

_TAG = pattern(
    r"<!--.*?(?:-->|\Z)",
    r"""\b(?:data-th-|th:)(?P<name>[\w-]++)\s*=\s*(?P<quote>["'])(?P<value>.*?)(?P=quote)""",
    r"\[\((?P<shown>[$*]\{[^\[\]\n]*)\)\]",
)
_VARIABLE = re.compile(r"(\w++)\s*+(?:,\s*\w+\s*)?[:=]\s*+(\$\{[^{}]*\})")
_SELECTED = re.compile(r"\*\{([^{}]*)\}")
_FRAGMENT = r"(?:~\{)?\s*(?P<name>[\w./-]+)"


def _lower(text: str) -> Template:
    builder = Builder(text)

    def value(start: int, end: int) -> ir.Node:
        if selected := _SELECTED.fullmatch(text, start, end):
            return ir.Attr(ir.Name("%object"), selected[1], start, end)
        whole = interpolated(text, start, end)
        return whole.parts[0] if type(whole) is ir.Text and not whole.parts[1:] else whole

    for tag in _TAG.finditer(text):
        name, span = tag["name"], tag.span("shown" if tag["shown"] else "value")
        if tag["shown"] or name in ("utext", "text"):
            builder.write(value(*span), tag.span(), "escaped" if name == "text" else "raw")
        elif name == "object":
            builder.assign("%object", value(*span), tag.span())
        elif name in ("each", "with"):
            for found in _VARIABLE.finditer(text, *span):
                given = value(*found.span(2))
                builder.assign(found[1], ir.Element(given) if name == "each" else given, tag.span())
        elif name in ("replace", "insert", "include") and (fragment := re.match(_FRAGMENT, tag["value"])):
            builder.include(ir.Const(fragment["name"]), [], tag.span())
    return builder.finish()


THYMELEAF = Syntax(
    _lower,
    _TAG,
    raw=pattern(r"th[:-]utext", r"\[\("),
    link=pattern(rf"""th[:-](?:replace|insert|include)\s*=\s*["']{_FRAGMENT}"""),
    host="java",
)
