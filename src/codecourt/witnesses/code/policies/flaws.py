"""What the checks of both providers have in common: whom a condition admits, and what data is private."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NamedTuple

from codecourt.intake.snapshot import File

PEOPLE = re.compile(
    r"user|profile|account|customer|client|member|patient|employee|staff|student|donor|guest|driver|tenant"
    r"|lead|contact|subscri|waitlist|applica|candidate|registra|submission|inquir|enquir|message|invit"
    r"|order|booking|reservation|appointment|payment|invoice|transaction|rsvp|attendee|participant|admin",
    re.IGNORECASE,
)
_DEEPEST = 16


class Span(NamedTuple):
    file: File
    start: int
    end: int


class Audience(IntEnum):
    """Who passes a condition. Anyone can sign up, so a login alone keeps few out."""

    CHOSEN = 0  # an owner, an administrator, nobody; also whatever we cannot read
    SIGNED_IN = 1
    ANYONE = 2

    @property
    def who(self) -> str:
        return "anyone, with no login," if self is Audience.ANYONE else "any signed-in user"


class Flaw(NamedTuple):
    rule: str
    place: Span
    scope: str
    message: str
    audience: Audience
    doubt: str = ""  # why it is not proven
    also: Span | None = None  # a second place that shows it


class Logic(NamedTuple):
    """How a language spells its connectives."""

    either: str
    both: str

    def admits(self, condition: str, atom: Callable[[str], Audience], depth: int = 0) -> Audience:
        condition = condition.strip()
        if depth > _DEEPEST:
            return Audience.CHOSEN
        for connective, combine in ((self.either, max), (self.both, min)):
            if len(parts := list(split(condition, connective))) > 1:
                return combine(self.admits(part, atom, depth + 1) for part in parts)
        if condition.startswith("(") and closing(condition, 0) == len(condition) - 1:
            inner = condition[1:-1].strip()
            if not inner.startswith("select"):  # a subquery's own connectives are not the condition's
                return self.admits(inner, atom, depth + 1)
        return atom(condition)


_NESTING = r"""'[^']*'|"[^"]*"|(?P<open>[(\[]|\bcase\b)|(?P<close>[)\]]|\bend\b)"""


def split(text: str, separator: str) -> Iterator[str]:
    """At each match of the separator outside brackets and quotes."""
    start = depth = 0
    for token in re.finditer(f"{_NESTING}|(?P<separator>{separator})", text):
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if token.lastgroup == "separator" and not depth:
            yield text[start : token.start()]
            start = token.end()
    yield text[start:]


def closing(text: str, opening: int) -> int:
    """Where the bracket at `opening` is closed; the end of the text if it never is."""
    depth = 0
    for token in re.compile(_NESTING).finditer(text, opening):
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if not depth:
            return token.start()
    return len(text)


def listed(words: list[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"
