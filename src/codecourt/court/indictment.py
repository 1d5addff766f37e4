"""Merges the charges for one weakness at one place into a count, and gives each count its fingerprint."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from codecourt.record import Charge, Exhibit

_WORD = re.compile(r"\w+")
_HASHED = 160  # characters: enough to know a span by, so that an edit deep in its callback is nothing new


@dataclass(frozen=True)
class Count:
    """What becomes one finding."""

    id: str
    charges: tuple[Charge, ...]


def indict(charges: Iterable[Charge], mask: Callable[[Charge], Charge]) -> list[Count]:
    """`mask` must hide credentials even under `--reveal`, as no published hash may derive from one."""
    counts = []
    seen: Counter[str] = Counter()
    for merged in _merge(charges):
        digest = _digest(mask(merged[0].model_copy(update={"facts": ()})))
        seen[digest] += 1
        twin = seen[digest]
        counts.append(Count(digest if twin == 1 else f"{digest}-{twin}", tuple(merged)))
    return counts


def family(id: str) -> str:
    """The part of a fingerprint that identical twins share."""
    return id.partition("-")[0]


def words(code: str) -> str:
    """What is left of code whichever way it is formatted: no white space, quote marks or trailing commas."""
    return " ".join(_WORD.findall(code))


def _merge(charges: Iterable[Charge]) -> list[list[Charge]]:
    """Spans are one place if they overlap and start on one line. A call in another's callback is not."""
    groups: list[list[Charge]] = []
    for charge in sorted(charges, key=_outermost_first):
        if groups and _covers(groups[-1][0], charge):
            groups[-1].append(charge)
        else:
            groups.append([charge])
    return groups


def _weakness(charge: Charge) -> str:
    return charge.rule if charge.cwe is None else f"CWE-{charge.cwe}"


def _outermost_first(charge: Charge) -> tuple[str | int, ...]:
    at = charge.place
    span = (at.line, at.column, -at.end_line, -at.end_column)
    return (at.path, _weakness(charge), *span, charge.witness, charge.rule, charge.message)


def _covers(outer: Charge, later: Charge) -> bool:
    a, b = outer.place, later.place
    if (a.path, a.line, _weakness(outer)) != (b.path, b.line, _weakness(later)):
        return False
    return a.column == b.column or (b.line, b.column) < (a.end_line, a.end_column)


def _digest(masked: Charge) -> str:
    parts = (_weakness(masked), masked.place.path, masked.scope, words(_span(masked.place))[:_HASHED])
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _span(exhibit: Exhibit) -> str:
    last_line_start = exhibit.quote.rfind("\n") + 1
    return exhibit.quote[exhibit.column - 1 : last_line_start + exhibit.end_column - 1]
