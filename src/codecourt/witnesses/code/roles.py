"""Endpoints that let the client say who it is, or what its role is."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.invocation import describe
from codecourt.analysis.flow.objects import Func, Instance
from codecourt.analysis.flow.taint import Taint
from codecourt.analysis.program import Program
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.defences import defence
from codecourt.witnesses.code.handling import Handling
from codecourt.witnesses.code.names import is_intact, is_validated, key_of, source_of

_ROLE_KEY = re.compile(r"((is|user) )?(admin|role|roles|staff|superuser|privileges?|access level|user type)")
_ROLE_VALUE = re.compile(r"admin\w*|root|superuser|staff|manager", re.I)
_USER_KEY = re.compile(r"user ?(id|name)?|uid")
_SENT_UNASKED = re.compile("cookie|header|meta")

Found = Iterator[tuple[str, str, Hit, Taint]]  # the rule, and what the endpoint does with the value


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    for handling in charging.handlings:
        found = None if handling.access.role else next(_claims(handling), None)
        if found is not None:
            rule, deed, hit, taint = found
            start = charging.quote(taint.trail[0].site)
            message = f"{handling.endpoint.title} {deed} a value from {start}, which the caller can set."
            flow = charging.flow(FactKind.INPUT_REACHES, message, taint, hit.site)
            yield charging.charge(
                rule, hit.site, hit.run, message, [flow, *charging.exposure_of(handling.endpoint)]
            )


def _claims(handling: Handling) -> Found:
    for finder in (_identity_from_cookie, _role_stored, _fields_chosen, _role_tested):
        yield from finder(handling)


def _inputs(handling: Handling, *tags: str) -> Iterator[tuple[Hit, Taint]]:
    return (
        (hit, taint) for hit in handling.hits(*tags) for taint in handling.inputs(hit) if is_intact(taint)
    )


def _identity_from_cookie(handling: Handling) -> Found:
    for hit, taint in _inputs(handling, "db-read", "sql"):
        if "cookie" in source_of(taint) and _USER_KEY.fullmatch(key_of(taint)):
            yield "client-chosen-role", "takes the user's identity from", hit, taint


def _role_stored(handling: Handling) -> Found:
    for hit in handling.hits("named"):
        if _ROLE_KEY.fullmatch(words(hit.label)) and _is_stored(hit, handling):
            for taint in filter(is_intact, handling.inputs(hit)):
                yield "mass-assignment", "stores as the user's role", hit, taint


def _fields_chosen(handling: Handling) -> Found:
    """As in `for key, value in body.items(): setattr(record, key, value)`."""
    for hit in handling.hits("computed-store") if handling.writes else ():
        holder = hit.call.receiver if hit.call else None
        if holder and holder.origins() & {"stored", "identity"} and "session" not in describe(holder):
            for taint in filter(_is_any_key, handling.inputs(hit)):
                yield "mass-assignment", "chooses which fields of a record to set by", hit, taint


def _is_any_key(taint: Taint) -> bool:
    has_a_schema = isinstance(taint.root, Func) or is_validated(taint)
    return "keys()" in taint.path and not has_a_schema and defence(taint, "mass-assignment") is None


def _role_tested(handling: Handling) -> Found:
    new_fields = {words(name) for hit in handling.hits("db-new") if hit.call for name in hit.call.keywords}
    for hit, taint in _inputs(handling, "compared", "gate", "test"):
        other = (hit.call.args[-1].literal if hit.call else None) or ""
        claims_role = bool(_ROLE_KEY.fullmatch(key_of(taint)))
        if _SENT_UNASKED.search(source_of(taint)):
            decides = claims_role or bool(_ROLE_VALUE.search(other))
        elif claims_role and key_of(taint) in new_fields:
            yield "mass-assignment", "sets the new user's role by", hit, taint
            continue
        else:
            admits = hit.tag == "gate" or bool(_ROLE_VALUE.fullmatch(other))
            decides = claims_role and admits and not handling.writes
        if decides:
            yield "client-chosen-role", "decides what the caller may do by", hit, taint


def _is_stored(hit: Hit, handling: Handling) -> bool:
    holder = hit.call.receiver if hit.call else None
    if holder is not None:
        is_new_record = any(type(ref) is Instance for ref in holder.refs) and "db-new" in handling.tags
        return bool(handling.writes) and (is_new_record or "stored" in holder.origins())
    calls = (each.site for each in handling.hits("db-new", "db-write"))
    return any(call.path == hit.site.path and call.start <= hit.site.start < call.end for call in calls)
