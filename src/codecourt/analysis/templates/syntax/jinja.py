"""Jinja, and the languages that share its tags: Django's, Tornado's, Nunjucks, Swig and Twig."""

from typing import NamedTuple

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, last_name, string_of
from codecourt.analysis.templates.syntax.building import (
    IMPORT,
    Builder,
    Escaping,
    Syntax,
    Template,
    between,
    parameters,
    pattern,
)
from codecourt.analysis.templates.syntax.expressions import Expressions, unmarked

Span = tuple[int, int]

_TAG = pattern(
    between(r"\{#", r"#\}"),
    between(
        r"\{%-?\s*(?:comment\b|(?:raw|verbatim)\s*-?%\})", r"\{%-?\s*end(?:comment|raw|verbatim)\s*-?%\}"
    ),
    between(
        r"\{(?P<shown>\{|(?=%-?\s*(?:url|static|trans|translate|raw|firstof)\b))(?P<sign>%?)[-+]?",
        r"-?(?:\}\}|%\})",
        "writing",
    ),
    between(r"\{%[-+]?", r"-?%\}", "statement"),
)
_BLOCK = pattern(r"\{%-?\s*(?:block\s+(?P<name>[\w-]+)|endblock)", r"\{\{-?\s*(?:block\.)?super\b")
_ESCAPES = ("|e", "|escape", "|force_escape", "|forceescape")
_CALLED_BY_DJANGO = ("items", "values", "keys", "all")  # the first only if its pairs are unpacked


class Block(NamedTuple):
    """A part of a layout that a page may replace."""

    name: str
    start: int
    end: int
    inherits: bool  # it shows the layout's own content too


def blocks_in(text: str) -> list[Block]:
    blocks, unclosed = [], []
    inherited = -1
    for tag in _BLOCK.finditer(text):
        if tag["name"]:
            unclosed.append(tag)
        elif "super" in tag[0]:
            inherited = tag.start()
        elif unclosed:
            opening = unclosed.pop()
            blocks.append(Block(opening["name"], opening.start(), tag.end(), inherited > opening.start()))
    return blocks


class _Jinja(Builder):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._escaping: list[Escaping] = ["default"]

    def lower(self) -> Template:
        for tag in _TAG.finditer(self.text):
            if tag.lastgroup is None:
                continue
            reader = self.read(*tag.span(tag.lastgroup))
            if tag["shown"]:
                self._show(reader.expression(), tag.span())
            else:
                self._statement(reader.word(), reader, tag.span())
        return self.finish()

    def _statement(self, word: str, reader: Expressions, span: Span) -> None:
        if word in ("endautoescape", "endfilter") and self._escaping[1:]:
            self._escaping.pop()
        elif word.startswith("end"):
            self.close(word[3:])
        elif word in ("block", "apply", "try", "while"):  # Tornado ends any block with a bare `end`
            self.block(word)
        elif handler := getattr(self, f"on_{word}", None):
            handler(reader, span)
        elif (words := reader.names())[-2:-1] == ["as"]:  # a library's tag that sets a variable
            self.assign(words[-1], NOTHING, span)

    def _show(self, value: ir.Node, span: Span) -> None:
        if type(value) is ir.Call and last_name(value.func) in _ESCAPES and not value.args[1:]:
            self.write(value.args[0], span, "escaped")
        elif type(value) is ir.If and any(unmarked(arm[0]) for arm in (value.then, value.orelse)):
            arm = value.then if unmarked(value.then[0]) else value.orelse
            self.write(arm[0], span, "raw")
        else:
            self.write(value, span, self._escaping[-1])

    def on_raw(self, reader: Expressions, span: Span) -> None:
        self.write(reader.expression(), span, "raw")

    def on_firstof(self, reader: Expressions, span: Span) -> None:
        self._show(ir.Seq(reader.arguments("as")[0]), span)

    def on_autoescape(self, reader: Expressions, span: Span) -> None:
        self._escaping.append("raw" if reader.word().lower() in ("off", "false", "none") else "escaped")

    def on_filter(self, reader: Expressions, span: Span) -> None:
        self._escaping.append("escaped" if f"|{reader.word()}" in _ESCAPES else self._escaping[-1])

    def on_if(self, reader: Expressions, span: Span) -> None:
        self.branch("if", reader.expression(), span)

    def on_elif(self, reader: Expressions, span: Span) -> None:
        self.otherwise(reader.expression(), span)

    def on_else(self, reader: Expressions, span: Span) -> None:
        self.otherwise(None, span)

    on_elseif, on_empty = on_elif, on_else

    def on_for(self, reader: Expressions, span: Span) -> None:
        variables, items = reader.names("in"), reader.operand()
        if type(items) is ir.Attr and items.name in _CALLED_BY_DJANGO[not variables[1:] :]:
            items = ir.Call(items, [], [], items.start, items.end)
        self.loop("for", variables, items, span)

    def on_set(self, reader: Expressions, span: Span) -> None:
        variables = reader.names("=")
        value = reader.expression() if reader.next else ir.Const("")  # a block's outputs are judged there
        for variable in variables:
            self.assign(variable, self._checked(value), span)

    def on_with(self, reader: Expressions, span: Span) -> None:
        values, entries = reader.arguments("as")
        for entry in entries:
            self.assign(string_of(entry.key), self._checked(entry.value), span)
        if values and reader.next:
            self.assign(reader.word(), self._checked(values[0]), span)

    def on_blocktrans(self, reader: Expressions, span: Span) -> None:
        reader.take("trimmed")
        reader.take("with")
        self.on_with(reader, span)

    on_blocktranslate = on_trans = on_blocktrans

    def on_include(self, reader: Expressions, span: Span) -> None:
        name = reader.expression()
        reader.take("with")
        maps, entries = reader.arguments()
        given = [ir.Entry(each.key, self._checked(each.value), each.start, each.end) for each in entries]
        self.include(name, [ir.Map(given), *(each for each in maps if type(each) is ir.Map)], span)

    on_extends = on_include

    def on_macro(self, reader: Expressions, span: Span) -> None:
        self.macro("macro", reader.word(), list(parameters(reader)), span)

    def on_call(self, reader: Expressions, span: Span) -> None:
        self.add(reader.expression())

    on_do = on_call

    def on_import(self, reader: Expressions, span: Span) -> None:
        macros = ir.Call(ir.Name(IMPORT), [reader.expression()], [], *span)
        if reader.take("as"):
            self.assign(reader.word(), macros, span)
        elif reader.take("import"):
            self.assign("%macros", macros, span)
            while (name := reader.word()) not in ("", "with", "without"):
                self.assign(
                    reader.word() if reader.take("as") else name,
                    ir.Attr(ir.Name("%macros"), name, *span),
                    span,
                )
                reader.take(",")

    on_from = on_import

    def _checked(self, value: ir.Node) -> ir.Node:
        """A value that is marked as safe for later use is as good as written."""
        if type(value) is not ir.Call or unmarked(value) is None:
            return value
        self.write(value, (value.start, value.end), "raw")
        return ir.Const("")


JINJA = Syntax(
    lambda text: _Jinja(text).lower(),
    _TAG,
    raw=pattern(r"\|\s*(?:safe|raw)\b", r"\{%-?\s*(?:autoescape|raw\s+\w)"),
    link=pattern(r"""\{%-?\s*(?:(?P<parent>extends)|include|import|from)\s+["'](?P<name>[^"'\n]+)"""),
    host="python",
    ready=pattern(
        r"super\(|block\.super|self\.\w+\(|caller\(|csrf_",
        r"(?:(?:\w+_)?form|field)\b(?!.*\.(?:data|value))",  # a form's widgets
    ),
)
