"""Laravel's Blade."""

import re

from codecourt.analysis import ir
from codecourt.analysis.templates.syntax.building import Builder, Syntax, Template, between, pattern

_ARGUMENTS = r"\((?P<arguments>(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\))*+)\)"
_TAG = pattern(
    between(r"\{\{--", r"--\}\}"),
    between(r"@\{\{", r"\}\}"),
    between("@verbatim", "@endverbatim"),
    between(r"(?:@php\b(?!\s*\()|<\?php)", r"@endphp|\?>", "code"),
    between(r"(?P<shown>\{\{|\{!!|<\?=)", r"\}\}|!!\}|\?>", "value"),
    rf"(?<!\w)@(?P<directive>\w++)(?: ?{_ARGUMENTS})?",
)


def _lower(text: str) -> Template:
    builder = Builder(text, php=True)
    for tag in _TAG.finditer(text):
        if tag["shown"]:
            value = builder.read(*tag.span("value")).expression()
            builder.write(value, tag.span(), "escaped" if tag["shown"] == "{{" else "raw")
        elif tag["code"]:
            builder.assignments(*tag.span("code"))
        elif tag["arguments"]:
            _directive(tag, builder)
    return builder.finish()


def _directive(tag: re.Match[str], builder: Builder) -> None:
    name, reader = tag["directive"], builder.read(*tag.span("arguments"))
    if name in ("foreach", "forelse"):
        items = reader.expression()
        builder.assign([*reader.names(), ""][-2:][0], ir.Element(items), tag.span())
    elif name in ("include", "includeIf", "extends", "component") and (args := reader.arguments()[0]):
        builder.include(args[0], args[1:], tag.span())
    elif name == "php":
        builder.assignments(*tag.span("arguments"))


BLADE = Syntax(
    _lower,
    _TAG,
    raw=pattern(r"\{!!", r"<\?="),
    link=pattern(r"""@(?:(?P<parent>extends)|include|includeIf|component)\s*\(\s*["'](?P<name>[^"'\n]+)"""),
    host="php",
    ready=pattern(r"slot\b", r".*->(?:links|render)\(", r"(?:Form|Html)::"),
)
