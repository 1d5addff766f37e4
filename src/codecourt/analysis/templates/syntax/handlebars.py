"""Handlebars and Mustache, whose names are looked up in the item of the enclosing block."""

import re

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING
from codecourt.analysis.templates.syntax.building import Builder, Syntax, Template, between, pattern

_TAG = pattern(
    between(r"\{\{~?!--", r"--~?\}\}"),
    between(r"\{\{~?(?:(?P<sign>#>|[#^/>!]|\s*else\b)|(?P<shown>[{&]?))", r"\}?~?\}\}", "code"),
)
_WORD = re.compile(r"""(?:([\w-]++)=)?("[^"]*"|'[^']*'|[\w@./\x80-\xff-]+)""")


class _Handlebars(Builder):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._items: list[str] = []  # for each open block, the variable that holds its item, if it has one
        self._named: set[str] = set()

    def lower(self) -> Template:
        for tag in _TAG.finditer(self.text):
            words = list(_WORD.finditer(self.text, *tag.span("code"))) if tag["code"] else []
            sign = (tag["sign"] or "").strip()
            if sign == "else":
                self.otherwise(None, tag.span())
            elif not words or sign == "!":
                continue
            elif sign == "/":
                self.close()
                del self._items[-1:]
            elif sign.endswith(">"):
                self._partial(words, tag.span())
                if sign == "#>":
                    self.block("")
                    self._items.append("")
            elif sign:
                self._section(words, sign == "^", tag.span())
            else:
                helper = ir.Name(f"|{words[0][2]}", *words[0].span())
                args = [self._value(word) for word in words[1:]]
                value = ir.Call(helper, args, [], *tag.span("code")) if args else self._value(words[0])
                self.write(value, tag.span(), "raw" if tag["shown"] else "escaped")
        return self.finish()

    def _partial(self, words: list[re.Match[str]], span: tuple[int, int]) -> None:
        given = [self._value(word) for word in words[1:] if not word[1]]
        named = ir.Map([ir.Entry(ir.Const(word[1]), self._value(word), *span) for word in words if word[1]])
        current: list[ir.Node] = [ir.Name(item) for item in self._items if item]
        self.include(ir.Const(words[0][2].strip("\"'")), [*(given or current[-1:]), named], span)

    def _section(self, words: list[re.Match[str]], inverted: bool, span: tuple[int, int]) -> None:
        helper = words[0][2] if words[1:] else "each"
        subject = self._value(words[1] if words[1:] else words[0])
        item = f"%item{len(self._items)}" if helper in ("each", "with") and not inverted else ""
        self.branch("", NOTHING, span)
        if item:
            self.assign(item, subject if helper == "with" else ir.Element(subject), span)
        if item and words[3:] and words[2][2] == "as":
            self._named.add(words[3][2])
            self.assign(words[3][2], ir.Name(item), span)
        self._items.append(item)

    def _value(self, word: re.Match[str]) -> ir.Node:
        path, span = word[2], word.span(2)
        if path[0] in "\"'" or path.isdigit() or (path[0] == "@" and not path.startswith("@root")):
            return ir.Const(path.strip("\"'"), *span)
        items = [item for item in self._items if item]
        items = [] if path[0] == "@" else items[: max(len(items) - path.count("../"), 0)]
        names = [name for name in re.split(r"[./]", path) if name not in ("", "this", "@root")]
        in_item = items and not (names and names[0] in self._named)
        value: ir.Node = ir.Name(items[-1] if in_item else names.pop(0) if names else "this", *span)
        for name in names:
            value = ir.Attr(value, name, *span)
        return value


HANDLEBARS = Syntax(
    lambda text: _Handlebars(text).lower(),
    _TAG,
    raw=pattern(r"\{\{~?[{&]"),
    link=pattern(r"""\{\{~?#?>\s*["']?(?P<name>[\w./-]+)"""),
    host="javascript",
)
