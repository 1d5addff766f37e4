"""What the names around a piece of data say of it."""

import re
from collections.abc import Iterable

from codecourt.analysis.flow.classes import lineage_of, members_of
from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.objects import Klass
from codecourt.analysis.flow.taint import Taint
from codecourt.analysis.libraries.rows import EVERY_HAZARD
from codecourt.analysis.words import words

PASSWORD = re.compile(r"\b(passwords?|passwd|pwd|pass|passphrase)\d?\b")

_OWN_PASSWORD = re.compile(r"((new|user|login|plain|raw) )?(password|passwd|pwd|pass)\d?( new)?")
USER_MODEL = re.compile(r"\b(users?|accounts?|customers?|members?|profiles?|employees?|patients?|logins?)\b")
OWNER = re.compile(r"(user|owner|author|customer|account|created by|creator|member|tenant)( ?id)?")
PERSONAL = re.compile(r"\b(email|phone|address|ssn|salary|balance|birth\w*|dob|password|token|key)\b")
NEVER_SENT = re.compile(
    r"((hashed|encrypted) )?(password|passwd|pwd)( (hash|digest))?|pw hash|ssn|social security number"
    r"|cvv|ccn|cc num\w*|(credit )?card number|credit card|private key"
)
RESET = re.compile(r"\b(forgot\w*|recover\w*|reset)")
# Records that are nobody's business but their owner's, unlike posts or reviews.
PRIVATE_MODEL = re.compile(
    r"\b(order|invoice|payment|transaction|transfer|note|task|todo|ticket|appointment|booking|reservation"
    r"|prescription|patient|medical|payslip|loan|expense|wallet|document|address)(e?s)?\b"
)


def has_owner(model: Klass) -> bool:
    return any(OWNER.fullmatch(words(name)) for name in fields_of(model))


def fields_of(model: Klass) -> list[str]:
    return [name for klass in lineage_of(model) for name in members_of(klass)]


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


def is_validated(taint: Taint) -> bool:
    """Whether a form or a serialiser has picked it out of the request."""
    return source_of(taint).endswith(("cleaned data", "validated data"))


def is_password(taint: Taint) -> bool:
    return (
        is_intact(taint)
        and "urlparse()" not in taint.path
        and _OWN_PASSWORD.fullmatch(key_of(taint)) is not None
    )
