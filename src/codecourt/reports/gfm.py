"""Writes any text into GitHub Flavored Markdown so that it stays text.

A backslash cannot stop a mention or a bare link, but nothing is live inside a code span. So each word
that Markdown could act on becomes one, which also suits the names and paths that most such words are.
"""

import re
from collections.abc import Iterable, Sequence

from codecourt.reports.inert import inert

WORD = re.compile(r"(?:`[^`]+`|\S)+")
QUOTED = re.compile(r"(\(?)`([^`]+)`((?:'s)?[.,;:)]*)")
LIVE = re.compile(r"[\\`*_\[\]<>&|~@#$]|:\S|www\.|gh-\d", re.IGNORECASE)
BLOCK_MARK = re.compile(r"^(\d*)([-+=.)])(?=[-= ]|$)")


def prose(text: str) -> str:
    text = WORD.sub(lambda word: _word(word[0]), inert(text).strip())
    return BLOCK_MARK.sub(r"\1\\\2", text)


def _word(word: str) -> str:
    if quoted := QUOTED.fullmatch(word):
        return quoted[1] + code(quoted[2]) + quoted[3]
    if not LIVE.search(word):
        return word
    stem = word.rstrip(".,;:")
    opening = "(" if stem.startswith("(") else ""
    stem = stem.removeprefix(opening)
    if "(" not in stem:
        stem = stem.removesuffix(")")
    closing = word[len(opening) + len(stem) :]
    return opening + code(stem) + closing if stem and not LIVE.search(closing) else code(word)


def code(text: str) -> str:
    if not (text := inert(text).strip()):
        return ""
    fence = _fence(text, at_least=1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def code_block(lines: Iterable[str], language: str = "text") -> str:
    text = "\n".join(map(inert, lines))
    fence = _fence(text, at_least=3)
    return f"{fence}{language}\n{text}\n{fence}"


def _fence(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in (header, ["---"] * len(header), *rows))


def _cell(markdown: str) -> str:
    # A bar ends a cell even inside a code span, and parsers disagree about one that follows a backslash.
    return markdown.replace("\\|", "\\\\x7c").replace("|", "\\|")
