"""Pug, once called Jade, whose blocks end where their indentation does."""

import re

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING
from codecourt.analysis.templates.syntax.building import Builder, Syntax, Template, parameters, pattern

_LINE = re.compile(r"^([ \t]*+)(\S.*)", re.MULTILINE)
_KEYWORD = re.compile(r"(each|for|else if|if|unless|else|mixin|include|extends)\b\s*|(-|\+|//)")
_ELEMENT = re.compile(r"""(?:[\w.#-]++|:\s+|\((?:[^()"']|"[^"]*"|'[^']*'|\([^()]*\))*+\))*+""")
_RAW_ATTRIBUTE = re.compile(r"""[(,\s][\w-]++!=(?!=)""")
_INTERPOLATION = re.compile(r"(?<!\\)(?P<shown>[#!])\{(?P<code>[^{}\n]*)\}")


class _Pug(Builder):
    def lower(self) -> Template:
        depths: list[int] = []  # the indentation of each open block
        comment = None
        for line in _LINE.finditer(self.text):
            depth, (start, end) = len(line[1]), line.span(2)
            if comment is not None and depth > comment:
                continue
            keyword = _KEYWORD.match(self.text, start, end)
            word = keyword[0].strip() if keyword else ""
            comment = depth if word == "//" else None
            continues = word.startswith("else")
            while depths and depths[-1] >= depth + continues:
                depths.pop()
                self.close()
            if keyword is None:
                self._element(start, end)
            elif self._statement(word, keyword.end(), (start, end)):
                depths.append(depth)
        return self.finish()

    def _statement(self, word: str, rest: int, span: tuple[int, int]) -> bool:
        """Says whether it opens a block."""
        reader = self.read(rest, span[1])
        if word in ("each", "for"):
            self.loop("", reader.names("in")[:1], reader.expression(), span)
        elif word in ("if", "unless"):
            self.branch("", reader.expression() if word == "if" else ir.Not(reader.expression()), span)
        elif word == "mixin":
            self.macro("", reader.word(), list(parameters(reader)), span)
        elif word.startswith("else"):
            self.otherwise(NOTHING if reader.next else None, span)
        elif word in ("include", "extends"):
            self.include(ir.Const(self.text[rest : span[1]].strip()), [], span)
        elif word == "+":
            self.add(reader.expression())
        elif word == "-":
            self.assignments(rest, span[1])
        return word in ("each", "for", "if", "unless", "mixin")

    def _element(self, start: int, end: int) -> None:
        head = _ELEMENT.match(self.text, start, end)
        at = head.end() if head else start
        for attribute in _RAW_ATTRIBUTE.finditer(self.text, start, at):
            self.write(self.read(attribute.end(), at).expression(), (attribute.start() + 1, at - 1), "raw")
        if self.text.startswith("!=", at):
            self.write(self.read(at + 2, end).expression(), (at, end), "raw")
        elif self.text.startswith("=", at):
            self.write(self.read(at + 1, end).expression(), (at, end), "escaped")
        for hole in _INTERPOLATION.finditer(self.text, at, end):
            value = self.read(*hole.span("code")).expression()
            self.write(value, hole.span(), "raw" if hole["shown"] == "!" else "escaped")


PUG = Syntax(
    lambda text: _Pug(text).lower(),
    _INTERPOLATION,
    raw=pattern(r"![={]"),
    link=pattern(r"\b(?:(?P<parent>extends)|include) +(?P<name>[\w./-]+)"),
    host="javascript",
)
