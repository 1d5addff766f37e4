"""EJS. With its text blanked out, a template is JavaScript of the same length."""

import re

from codecourt.analysis import ir
from codecourt.analysis.languages.javascript import LANGUAGE
from codecourt.analysis.templates.syntax.building import (
    INCLUDE,
    WRITE,
    Builder,
    Escaping,
    Syntax,
    Template,
    between,
    pattern,
)
from codecourt.analysis.templates.syntax.expressions import bytewise

_TAG = pattern("<%%", between("<%#", "%>"), between(r"<%(?:(?P<shown>[-=])|_)?", r"[-_]?%>", "code"))
_OLD_INCLUDE = re.compile(r"""\s*include\s+["']?([\w./-]+)["']?\s*""")
_WRITER = "ŏ"  # with its bracket it has the three bytes of `<%=`


def _lower(text: str) -> Template:
    builder = Builder(text)
    builder.assign(_WRITER, ir.Name(WRITE), (0, 0))
    builder.assign("include", ir.Name(INCLUDE), (0, 0))
    outputs: dict[int, Escaping] = {}
    script, included = [], []
    at = 0
    for tag in _TAG.finditer(text):
        if tag["code"] is None:
            continue
        if old := _OLD_INCLUDE.fullmatch(tag["code"]):
            included.append((old[1], tag.span()))
            continue
        code = "   "[: tag.start("code") - tag.start()] + tag["code"]
        if tag["shown"]:
            outputs[tag.start()] = "raw" if tag["shown"] == "-" else "escaped"
            code = f"{bytewise(_WRITER.encode())}({tag['code'].rstrip().removesuffix(';')}"
        script += [" " * (tag.start() - at), code.ljust(len(tag[0]) - 2), ");" if tag["shown"] else "\n "]
        at = tag.end()
    for node in LANGUAGE.lower("template.js", "".join(script).encode("latin-1")).body:
        builder.add(node)
    for name, span in included:
        builder.include(ir.Const(name), [], span)
    return Template(builder.finish().body, outputs)


EJS = Syntax(
    _lower,
    _TAG,
    raw=pattern(r"<%-(?!\s*include\b)"),
    link=pattern(r"""\binclude[\s(]+["'`]?(?P<name>[\w./-]+)"""),
    host="javascript",
)
