"""What the names around a piece of data say of it."""

import re
from collections.abc import Iterable

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.taint import Taint
from codecourt.analysis.libraries.rows import EVERY_HAZARD
from codecourt.analysis.words import words

PASSWORD = re.compile(r"\b(passwords?|passwd|pwd|pass|passphrase)\d?\b")

_OWN_PASSWORD = re.compile(r"((new|user|login|plain|raw) )?(password|passwd|pwd|pass)\d?( new)?")
USER_MODEL = re.compile(r"\b(users?|accounts?|customers?|members?|profiles?|employees?|patients?|logins?)\b")


def first_at_each_place(hits: Iterable[Hit]) -> list[Hit]:
    """A function is run once for each shape of arguments, so one place may have many hits."""
    found: dict[object, Hit] = {}
    for hit in hits:
        found.setdefault((hit.tag, hit.site), hit)
    return list(found.values())


def key_of(taint: Taint) -> str:
    """The words of the last name that the data was read under."""
    keys = [key for key in taint.path if not key.endswith((")", "]")) and key != "data"]
    return words(keys[-1]) if keys else ""


def source_of(taint: Taint) -> str:
    """The words of the library name that the data came from, such as `request cookies`."""
    return words(taint.trail[0].name) if taint.trail else ""


def is_intact(taint: Taint) -> bool:
    """Whether it is still the data, rather than a number or a truth value made from it."""
    return not any(
        mark.clears == EVERY_HAZARD and mark.kind == "sanitiser" for mark in taint.marks
    ) and not taint.has("unmodelled")


def is_password(taint: Taint) -> bool:
    return (
        is_intact(taint)
        and "urlparse()" not in taint.path
        and _OWN_PASSWORD.fullmatch(key_of(taint)) is not None
    )
