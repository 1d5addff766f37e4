"""Endpoints that let the client say who it is, or what its role is."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.invocation import describe
from codecourt.analysis.flow.objects import Func
from codecourt.analysis.flow.taint import Taint
from codecourt.analysis.program import Program
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.defences import defence
from codecourt.witnesses.code.handling import Handling
from codecourt.witnesses.code.names import is_intact, key_of, source_of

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
    for hit in handling.hits("db-read", "sql"):
        for taint in filter(is_intact, handling.inputs(hit)):
            if "cookie" in source_of(taint) and _USER_KEY.fullmatch(key_of(taint)):
                yield "client-chosen-role", "takes the user's identity from", hit, taint
    stored_roles = [
        hit
        for hit in handling.hits("named")
        if _ROLE_KEY.fullmatch(words(hit.label)) and _is_stored(hit, handling)
    ]
    for hit in stored_roles:
        for taint in filter(is_intact, handling.inputs(hit)):
            yield "mass-assignment", "stores as the user's role", hit, taint
    for hit in handling.hits(
        "computed-store"
    ):  # `for key, value in body.items(): setattr(record, key, value)`
        holder = hit.call.receiver if hit.call else None
        for taint in (
            handling.inputs(hit) if holder and not holder.origins().isdisjoint(("stored", "identity")) else ()
        ):
            unchecked = (
                not isinstance(taint.root, Func)
                and "ed data" not in source_of(taint)
                and defence(taint, "mass-assignment") is None
            )
            if (
                unchecked
                and "keys()" in taint.path
                and handling.writes
                and "session" not in describe(holder or hit.value)
            ):
                yield "mass-assignment", "chooses which fields of a record to set by", hit, taint
    new_fields = {words(name) for hit in handling.hits("db-new") if hit.call for name in hit.call.keywords}
    for hit in handling.hits("compared", "gate", "test"):
        other = (hit.call.args[-1].literal if hit.call else None) or ""
        for taint in filter(is_intact, handling.inputs(hit)):
            claimed, unasked = _ROLE_KEY.fullmatch(key_of(taint)), _SENT_UNASKED.search(source_of(taint))
            if claimed and not unasked and key_of(taint) in new_fields:
                yield "mass-assignment", "sets the new user's role by", hit, taint
            elif (unasked and (claimed or _ROLE_VALUE.search(other))) or (
                claimed and not handling.writes and (hit.tag == "gate" or _ROLE_VALUE.fullmatch(other))
            ):
                yield "client-chosen-role", "decides what the caller may do by", hit, taint


def _is_stored(hit: Hit, handling: Handling) -> bool:
    holder = hit.call.receiver if hit.call else None
    if holder is not None:
        return "stored" in holder.origins() and bool(handling.writes)
    calls = (each.site for each in handling.hits("db-new", "db-write"))
    return any(call.path == hit.site.path and call.start <= hit.site.start < call.end for call in calls)
