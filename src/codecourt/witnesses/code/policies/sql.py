"""Cuts PostgreSQL scripts into statements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codecourt.intake.snapshot import File
from codecourt.witnesses.code.policies.flaws import Span

_WORD = r'(?:"[^"]+"|[\w$]+)'
NAME = rf"{_WORD}(?:\.{_WORD})?"

_TOKEN = re.compile(
    r"(?P<comment>--.*|/\*(?s:.*?)(?:\*/|\Z))"
    r"""|\b[eE]'(?:[^'\\]|\\(?s:.)|'')*+'?|'[^']*'?|"[^"]*"?"""
    r"|(?<![\w$])(?P<tag>\$(?:[^\W\d]\w*)?\$)(?P<body>(?s:.*?))(?:(?P=tag)|\Z)|(?P<end>;|\Z)"
)
# In a DO block, a statement follows the control flow that leads to it, and may be quoted for EXECUTE.
_IN_BLOCK = re.compile(
    r"(?:^|\b(?:begin|then|else|loop)\s|\bexecute\s+(?:format\s*\(\s*)?(?P<quote>'|\$\w*\$))\s*"
    r"(?P<verb>create|alter|drop|grant|revoke)\s",
    re.IGNORECASE,
)


class Statement(NamedTuple):
    text: str  # in lower case and on one line, with no comments or needless quotes
    place: Span
    computed: bool = False  # put together as the script runs, so we cannot tell what it names


def statements(file: File) -> Iterator[Statement]:
    for start, end, text in _pieces(file.text, 0):
        if not re.match(r"do\b", text, re.IGNORECASE):
            yield Statement(_tidy(text), Span(file, start, end))
        elif block := next((token for token in _TOKEN.finditer(text) if token["tag"]), None):
            yield from _of_block(file, block["body"], start + block.start("body"))


def qualified(name: str) -> str:
    name = name.strip().replace('"', "")
    return name if "." in name else f"public.{name}"


def _of_block(file: File, body: str, offset: int) -> Iterator[Statement]:
    for start, end, text in _pieces(body, offset):
        if found := _IN_BLOCK.search(text):
            rest = text[found.start("verb") :]
            if quote := found["quote"]:
                rest = rest.removesuffix(quote).replace("''", "'")
            computed = bool(quote and re.search(r"%(\d\$)?[Is]|'\s*\|\|", rest))
            yield Statement(_tidy(rest), Span(file, start + found.start("verb"), end), computed)


def _pieces(script: str, offset: int) -> Iterator[tuple[int, int, str]]:
    """Each statement with its span. Comments become spaces, so that offsets hold."""
    blanked = _without_comments(script)
    start = 0
    for token in _TOKEN.finditer(blanked):
        if token.lastgroup == "end":
            piece = blanked[start : token.start()].rstrip()
            if text := piece.lstrip():
                end = offset + start + len(piece)
                yield end - len(text), end, text
            start = token.end()


def _without_comments(script: str) -> str:
    return _TOKEN.sub(lambda token: " " * len(token[0]) if token["comment"] else token[0], script)


def _tidy(text: str) -> str:
    text = _TOKEN.sub(
        lambda token: f" $$ {_without_comments(token['body'])} $$ " if token["tag"] else token[0], text
    )
    text = " ".join(text.lower().split())
    return re.sub(r'"([^"]*)"', lambda name: name[1] if name[1].isidentifier() else name[0], text)
