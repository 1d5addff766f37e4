"""JavaServer Pages, which escape nothing unless a tag or function is asked to."""

import re

from codecourt.analysis import ir
from codecourt.analysis.templates.syntax.building import Builder, Syntax, Template, between, pattern
from codecourt.analysis.templates.syntax.expressions import interpolated

_TAG = pattern(
    between("<%--", "--%>"),
    between("<%@", "%>"),
    between("<%(?!=)!?", "%>", "code"),
    r"""<(?P<closing>/?)\w++:(?!out\b)(?P<action>\w++)(?:[^<>"']|"[^"]*"|'[^']*')*+>""",
    r"""(?P<shown>)(?:<\w++:out\b(?:[^<>"']|"[^"]*"|'[^']*')*+>|(?<!\\)\$\{(?P<language>[^{}]*)\}|"""
    + between("<%=", "%>", "java")
    + ")",
)
_LINK = pattern(
    r"""(?:<%@\s*include\s+file|<jsp:include\s+page|<c:import\s+url)\s*=\s*["'](?P<name>[^"'\n]+)"""
)
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_PRINT = re.compile(r"\bout\.(?:print|println|write)\(([^;\n]*)\)")
_IGNORED = re.compile(r"\(\s*[A-Z]\w*(?:<[^<>()]*>)?\s*\)(?=\s*[\w(])|\bfn:")  # casts, and a library's prefix
_FOR_EACH = re.compile(r"\bfor\s*\([\w<>. ]{1,80} (\w+)\s*:([^\n{]*)\)")


class _Jsp(Builder):
    def lower(self) -> Template:
        for tag in _TAG.finditer(self.text):
            if link := _LINK.match(self.text, tag.start()):
                self.include(ir.Const(link["name"]), [], tag.span())
            elif tag["code"]:
                self._scriptlet(*tag.span("code"))
            elif tag["java"] or tag["language"]:
                span = tag.span("java" if tag["java"] else "language")
                self.write(self.read(*span).expression(), tag.span(), "raw")
            elif tag["action"] or tag["shown"] is not None:
                self._action(tag)
        return self.finish()

    def _scriptlet(self, start: int, end: int) -> None:
        for loop in _FOR_EACH.finditer(self.text, start, end):
            self.assign(loop[1], ir.Element(self.read(*loop.span(2)).expression()), loop.span())
        for printed in _PRINT.finditer(self.text, start, end):
            self.assignments(start, printed.start())
            self.write(self.read(*printed.span(1)).expression(), printed.span(), "raw")
            start = printed.end()
        self.assignments(start, end)

    def _action(self, tag: re.Match[str]) -> None:
        given = {found[1]: found for found in _ATTRIBUTE.finditer(self.text, *tag.span())}
        source = given.get("items") or given.get("value")
        if source is None:
            return
        start, end = source.span(3)
        scripted = source[3].startswith("<%=")
        value = (
            self.read(start + 3, end - 2).expression() if scripted else interpolated(self.text, start, end)
        )
        value = value.parts[0] if type(value) is ir.Text and not value.parts[1:] else value
        if tag["shown"] is not None:
            raw = "escapeXml" in given and given["escapeXml"][3] == "false"
            self.write(value, tag.span(), "raw" if raw else "escaped")
        elif "var" in given:
            self.assign(given["var"][3], ir.Element(value) if "items" in given else value, tag.span())


JSP = Syntax(
    lambda text: _Jsp(_IGNORED.sub(lambda found: " " * len(found[0]), text)).lower(),
    _TAG,
    raw=pattern(r"<%=", r"\$\{", r"\bout\."),
    link=_LINK,
    host="java",
)
