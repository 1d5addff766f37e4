"""One forgiving parser for the expressions of all template languages, which differ mostly in spelling."""

from __future__ import annotations

import re
from itertools import islice

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, joined

FILTER = "|"  # starts the name of a filter: `x|upper` is a call of `|upper`
SAFE = "|safe"

_TOKEN = re.compile(
    r"""/\*.*?(?:\*/|\Z)|(?P<name>[$#@]?[A-Za-z_\x80-\xff][\w$\x80-\xff]*|\$)|(?P<number>\d+)"""
    r"""|(?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`)"""
    r"""|(?P<sign>[=!]==?|[<>]=|&&|\|\||\?\?|\?->|\?\.|\?:|->|=>|::|//|\*\*|\S)""",
    re.DOTALL | re.ASCII,
)
_INTERPOLATION = re.compile(r"\$\{([^{}]*)\}")
_LEVELS = (
    {"or": "or", "||": "or", "??": "or", "?:": "or"},
    {"and": "and", "&&": "and"},
    {"==": "==", "===": "==", "eq": "==", "!=": "!=", "!==": "!=", "ne": "!=", "in": "in"}
    | {sign: sign for sign in ("<", "<=", ">", ">=")},
    {"+": "+", "-": "-", "~": "join", ".": "join"},
    {sign: sign for sign in ("*", "/", "//", "%", "**")},
)
_BINARY = {sign: (level, op) for level, signs in enumerate(_LEVELS, 1) for sign, op in signs.items()}
_COMPARISON = 3
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_MOST_TOKENS = 500  # of one tag; it bounds the depth of the tree


class Expressions:
    """Reads the expressions in a span, one after another. What it cannot read has an unknown value."""

    def __init__(self, text: str, start: int, end: int, php: bool = False) -> None:
        self._text = text
        self._tokens = [
            token for token in islice(_TOKEN.finditer(text, start, end), _MOST_TOKENS) if token.lastgroup
        ]
        self._words = [*(token[0] for token in self._tokens), "", ""]
        self._members = ("->", "?->", "::") if php else (".", "?.")
        self._at = 0

    @property
    def next(self) -> str:
        return self._words[self._at]

    def take(self, *words: str) -> bool:
        found = self.next in words
        self._at += found
        return found

    def word(self) -> str:
        word = self.next
        self._at += bool(word)
        return word

    def names(self, until: str = "") -> list[str]:
        """The names before a word, such as the variables of a loop."""
        found = []
        while (word := self.word()) not in (until, ""):
            found += [word] * (word not in "(),[]{}")
        return found

    def expression(self) -> ir.Node:
        start = self._start
        value = self._binary(1)
        if self.take("?"):
            then = self.expression()
            return ir.If(value, [then], [self.expression() if self.take(":") else NOTHING], start, self._end)
        if self.take("if"):
            test = self._binary(1)
            return ir.If(
                test, [value], [self.expression() if self.take("else") else ir.Const("")], start, self._end
            )
        return value

    def operand(self) -> ir.Node:
        return self._binary(1)

    def arguments(self, closer: str = "") -> tuple[list[ir.Node], list[ir.Entry]]:
        """Values and `name=value` pairs, with or without commas between them."""
        args, keywords = [], []
        while self.next and not self.take(closer):
            if self.take(","):
                continue
            start = self._start
            named = self._words[self._at + 1] == "=" and self.next.isidentifier()
            value = ir.Const(self.word()) if named else self.expression()
            if self.take("=", "=>", ":"):
                key = ir.Const(value.id) if type(value) is ir.Name and closer == "}" else value
                keywords.append(ir.Entry(key, self.expression(), start, self._end))
            elif type(value) is ir.Name and closer == "}":
                keywords.append(ir.Entry(ir.Const(value.id), value, start, self._end))
            else:
                args.append(value)
        return args, keywords

    @property
    def _start(self) -> int:
        return self._tokens[self._at].start() if self.next else self._end

    @property
    def _end(self) -> int:
        return self._tokens[self._at - 1].end() if self._at else 0

    def _binary(self, lowest: int) -> ir.Node:
        start = self._start
        left = ir.Not(self._binary(_COMPARISON)) if self.take("not", "!") else self._chain()
        while True:
            if self.take("is"):  # a test, such as `is not defined`
                self.take("not")
                self._chain()
                left = ir.Not(ir.Opaque([left]))
            negated = self._words[self._at : self._at + 2] == ["not", "in"]
            level, op = _BINARY.get("in" if negated else self.next, (0, ""))
            if level < lowest:
                return left
            self._at += 1 + negated
            right = self._binary(level + 1)
            left = (
                joined([left, right], start, self._end)
                if op == "join"
                else ir.Op(op, left, right, start, self._end)
            )
            left = ir.Not(left) if negated else left

    def _chain(self, filters: bool = True) -> ir.Node:
        start = self._start
        value = self._atom()
        while True:
            touching = self._start == self._end  # with a space between, `a (b)` is two arguments
            if self.take(*self._members):
                name = self.word()
                value = (
                    ir.Index(value, ir.Const(int(name[:9])), start, self._end)
                    if name.isascii() and name.isdigit()
                    else ir.Attr(value, name, start, self._end)
                )
            elif touching and self.take("("):
                value = ir.Call(value, *self.arguments(")"), start, self._end)
            elif touching and self.take("["):
                keys, bounds = self.arguments("]")
                one = len(keys) == 1 and not bounds
                value = (
                    ir.Index(value, keys[0], start, self._end) if one else ir.Slice(value, NOTHING, NOTHING)
                )
            elif filters and self.take("|"):
                value = self._filter(value, start)
            else:
                return value

    def _filter(self, value: ir.Node, start: int) -> ir.Node:
        name = FILTER + self.word().replace("raw", "safe", 1)
        args, keywords = self.arguments(")") if self.take("(") else ([], [])
        if self._start == self._end and self.take(":"):
            args = [self._chain(filters=False)]
        # What is marked as safe stays so through later filters, so the mark moves to the outside.
        marked = unmarked(value)
        call = ir.Call(ir.Name(name, start, self._end), [marked or value, *args], keywords, start, self._end)
        return (
            call if marked is None or name == SAFE else ir.Call(ir.Name(SAFE), [call], [], start, self._end)
        )

    def _atom(self) -> ir.Node:
        if not self.next:
            return NOTHING
        token = self._tokens[self._at]
        word, (start, end) = self.word(), token.span()
        if token.lastgroup == "name":
            known = word.lower() in _CONSTANTS
            return ir.Const(_CONSTANTS[word.lower()], start, end) if known else ir.Name(word, start, end)
        if token.lastgroup == "number":
            return ir.Const(int(word[:9]), start, end)
        if word[0] == "`" and token.lastgroup == "string":
            return interpolated(self._text, start + 1, end - 1)
        if token.lastgroup == "string":
            return ir.Const(readable(word[1:-1]), start, end)
        if word == "-":
            return ir.Op("-", ir.Const(0), self._chain(), start, self._end)
        if word not in "([{":
            return NOTHING
        items, entries = self.arguments(")]}"["([{".index(word)])
        if entries or word == "{":
            return ir.Map(entries)
        return items[0] if word == "(" and len(items) == 1 else ir.Seq(items)


def interpolated(text: str, start: int, end: int) -> ir.Node:
    """Text with `${...}` in it."""
    parts: list[ir.Node] = []
    at = start
    for hole in _INTERPOLATION.finditer(text, start, end):
        parts += [ir.Const(text[at : hole.start()]), Expressions(text, *hole.span(1)).expression()]
        at = hole.end()
    return joined([*parts, ir.Const(text[at:end])], start, end)


def unmarked(value: ir.Node) -> ir.Node | None:
    """`x` for `x|safe`."""
    marks = type(value) is ir.Call and type(value.func) is ir.Name and value.func.id == SAFE
    return value.args[0] if type(value) is ir.Call and marks else None


def bytewise(source: bytes) -> str:
    return source.decode("latin-1")


def readable(text: str) -> str:
    """Undoes `bytewise`."""
    return text.encode("latin-1").decode(errors="ignore")
