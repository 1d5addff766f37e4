"""Reads identifiers as the words that they are made of."""

import re
from collections.abc import Iterable
from functools import lru_cache

from codecourt.analysis.flow.frames import Hit

PASSWORD = re.compile(r"\b(passwords?|passwd|pwd|pass|passphrase)\d?\b")


@lru_cache(maxsize=8192)
def words(name: str) -> str:
    """`resetPassword_v2` -> `reset password v2`."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z0-9]*", name[:400])).lower()


def first_at_each_place(hits: Iterable[Hit]) -> list[Hit]:
    """A function is run once for each shape of arguments, so one place may have many hits."""
    found: dict[object, Hit] = {}
    for hit in hits:
        found.setdefault((hit.tag, hit.site), hit)
    return list(found.values())
