"""What a regular expression lets through, and whether matching it can take exponential time."""

import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from re import _constants as sre  # type: ignore[attr-defined]
from re import _parser  # type: ignore[attr-defined]
from typing import Any

SPECIAL = frozenset("'\"<>&;|$`()\\/.:*{}= \n\r")  # the characters that some sink gives a meaning to
FIRST_MATCH_ONLY = "(?#first)"
EACH_LINE = "(?m)"
_ALPHABET = frozenset(map(chr, range(9, 127)))
_REPEATS = (sre.MAX_REPEAT, sre.MIN_REPEAT)
_CATEGORIES = {
    category: frozenset(filter(re.compile(escape).match, _ALPHABET))
    for escape, (_, [(_, category)]) in (
        (e, _parser.CATEGORIES[e]) for e in (r"\d", r"\D", r"\s", r"\S", r"\w", r"\W")
    )
}

Items = list[tuple[Any, Any]]


@lru_cache(maxsize=1024)
def kept_out(pattern: str, from_start: bool, to_end: bool) -> frozenset[str]:
    """The special characters that no matching text contains."""
    items = _parse(pattern)
    if not to_end and re.search(r"\(\?[a-z]*m", pattern) and "$" in pattern:  # one good line would do
        return frozenset()
    if items is None or not _anchored(items, 0, from_start) or not _anchored(items, -1, to_end):
        return frozenset()
    allowed = _characters(items)
    if "." in allowed and "/" not in allowed:
        return (SPECIAL - allowed) | {"../"}
    return SPECIAL - allowed


@lru_cache(maxsize=1024)
def always_found(pattern: str) -> frozenset[str]:
    """The special characters that a search finds wherever they stand."""
    if _parse(pattern) is None or is_explosive(pattern):
        return frozenset()
    compiled = re.compile(_translated(pattern))
    if all(compiled.search(side * 2) for side in "aA0"):  # it finds ordinary text as well
        return frozenset()
    return frozenset(
        text for text in (*SPECIAL, "..", "../") if all(_finds(compiled, side, text) for side in "a0")
    )


@lru_cache(maxsize=1024)
def is_explosive(pattern: str) -> bool:
    """Whether an unbounded repeat can split the same text among its rounds in many ways."""
    items = _parse(pattern)
    return items is not None and any(_ambiguous(body) for body in _repeated(items))


def _finds(compiled: re.Pattern[str], side: str, text: str) -> bool:
    spans = [match.span() for match in compiled.finditer(side + text + side)]
    return any(start <= 1 and end > len(text) for start, end in spans)


def _parse(pattern: str) -> Items | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(_translated(pattern))
            return list(_parser.parse(_translated(pattern)))
    except (re.error, OverflowError, RecursionError):
        return None


def _translated(pattern: str) -> str:
    """Other dialects' spellings, as near as Python's comes."""
    pattern = re.sub(r"\(\?<(?=\w)", "(?P<", pattern).replace(r"\z", r"\Z")
    return re.sub(r"\\p\{[LNA]\w*\}", r"\\w", pattern)


def _inner(op: Any, argument: Any) -> list[Items]:
    if op is sre.BRANCH:
        return [list(option) for option in argument[1]]
    if op is sre.SUBPATTERN or op in _REPEATS or op is sre.POSSESSIVE_REPEAT:
        return [list(argument[-1])]
    return [list(argument)] if op is sre.ATOMIC_GROUP else []


def _anchored(items: Items, end: int, implied: bool) -> bool:
    if implied or not items:
        return implied
    op, argument = items[end]
    if op is sre.BRANCH or op is sre.SUBPATTERN:
        return all(_anchored(option, end, False) for option in _inner(op, argument))
    return op is sre.AT and argument not in (sre.AT_BOUNDARY, sre.AT_NON_BOUNDARY)


def _characters(items: Items) -> frozenset[str]:
    found: set[str] = set()
    for op, argument in items:
        if op is sre.LITERAL:
            found.add(chr(argument))
        elif op is sre.RANGE:
            found.update(c for c in _ALPHABET if argument[0] <= ord(c) <= argument[1])
        elif op is sre.CATEGORY:
            found |= _CATEGORIES[argument]
        elif op is sre.NOT_LITERAL:
            found |= _ALPHABET - {chr(argument)}
        elif op is sre.ANY:
            found |= _ALPHABET - {"\n"}
        elif op is sre.IN:
            listed = _characters(argument)
            found |= _ALPHABET - listed if argument[0][0] is sre.NEGATE else listed
        else:
            found.update(*map(_characters, _inner(op, argument)))
    return frozenset(found)


def _repeated(items: Items) -> Iterator[Items]:
    for op, argument in items:
        if op in _REPEATS and argument[1] > 20:
            yield list(argument[2])
        if op is not sre.ATOMIC_GROUP and op is not sre.POSSESSIVE_REPEAT:
            for inner in _inner(op, argument):
                yield from _repeated(inner)


def _ambiguous(body: Items) -> bool:
    """Some character can be read by an inner repeat, and alone make up a whole round as well."""
    return any(
        _fills(body, character)
        for inner in _repeated(body)
        for character in _characters(inner)
        if _fills(inner, character)
    ) or _overlaps(body)


def _fills(items: Items, character: str) -> bool:
    """Whether the items match some run of this one character, and the character is of use to them."""
    return character in _characters(items) and all(
        _accepts(op, argument, character) for op, argument in items
    )


def _accepts(op: Any, argument: Any, character: str) -> bool:
    if op in _REPEATS and argument[0] == 0:
        return True
    if op in (sre.AT, sre.ASSERT, sre.ASSERT_NOT, sre.GROUPREF, sre.ATOMIC_GROUP, sre.POSSESSIVE_REPEAT):
        return False
    options = _inner(op, argument)
    if not options:
        return character in _characters([(op, argument)])
    return any(all(_accepts(*each, character) for each in option) for option in options)


def _overlaps(body: Items) -> bool:
    if len(body) != 1:
        return False
    options = _inner(*body[0])
    if body[0][0] is not sre.BRANCH:
        return body[0][0] is sre.SUBPATTERN and _overlaps(options[0])
    return any(sum(_fills(option, character) for option in options) > 1 for character in _characters(body))
