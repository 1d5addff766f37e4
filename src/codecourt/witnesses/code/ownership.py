"""Records that a logged-in user reaches by an id, whoever they belong to."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.members import lineage_of, members_of
from codecourt.analysis.flow.taint import Taint
from codecourt.analysis.program import Program
from codecourt.analysis.web.access import ROLE_WORDS
from codecourt.analysis.web.data import DataAccess
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.handling import Handling
from codecourt.witnesses.code.names import USER_MODEL, key_of, source_of

_OWNER = re.compile(r"(user|owner|author|customer|account|created by|creator|member|tenant)( ?id)?")
_IDENTIFIER = re.compile(r"\b(id|pk|uid|user ?name|userid|number)$")
_PERSONAL = re.compile(r"\b(email|phone|address|ssn|salary|balance|birth\w*|dob|password|token|key)\b")
_JUDGES = re.compile(rf"{ROLE_WORDS.pattern}|own|access|allow|check|belong|assert|verify|ensure", re.I)


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    handlings = charging.handlings
    tied = {each.model for handling in handlings for each in handling.data if each.is_tied} - {""}
    for handling in handlings:
        if not handling.access.login or handling.access.role:
            continue
        found = next(_unowned(handling, tied), None)
        if found is None or _compares_owner(handling):
            continue
        access, taint = found
        key = key_of(taint).replace(" ", "_")
        message = f"{handling.endpoint.title} finds {access.title} by the request's `{key}`, and never checks that it is the caller's."
        flow = charging.flow(FactKind.INPUT_REACHES, message, taint, access.hit.site)
        place = handling.site_in_handler(taint, access.hit.site)
        yield charging.charge(
            "missing-ownership-check",
            place,
            handling.run,
            message,
            [flow, *charging.exposure_of(handling.endpoint)],
        )


def _unowned(handling: Handling, tied: set[str]) -> Iterator[tuple[DataAccess, Taint]]:
    """Lookups, by an id from the request, of what we have reason to think belongs to someone."""
    for access in handling.data:
        if access.is_tied or (access.writes and access.may_create):
            continue
        for taint in handling.inputs(access.hit):
            key = key_of(taint)
            if (
                taint.has("unmodelled")
                or "ed data" in source_of(taint)
                or not (_IDENTIFIER.search(key) or _is_in_url(taint, handling))
            ):
                continue
            if re.search(r"\b(token|code|key|secret)\b", key):
                continue  # knowing it is the proof
            if USER_MODEL.search(words(access.model)):  # profiles are often public, or at least their names
                private = _changes(access, handling) or _sends_personal_data(handling)
            else:
                private = (
                    access.model in tied
                    or _has_owner(access)
                    or bool(_OWNER.fullmatch(key) and _IDENTIFIER.search(key))
                )
            if private:
                yield access, taint


def _changes(access: DataAccess, handling: Handling) -> bool:
    """Whether the record itself is changed. Following or messaging a user only refers to it."""
    if any(each.model == access.model and not each.may_create for each in handling.writes):
        return True
    holders = (
        hit.call.receiver
        for hit in handling.hits("named")
        if hit.call and hit.call.receiver and handling.inputs(hit)
    )
    return bool(handling.writes) and any(
        holder.origins() >= {"stored"} and "identity" not in holder.origins() for holder in holders
    )


def _sends_personal_data(handling: Handling) -> bool:
    sent = (taint for hit in handling.hits("responds") for taint in handling.taints(hit.value, hit.run))
    return any(taint.origin == "stored" and _PERSONAL.search(key_of(taint)) for taint in sent)


def _has_owner(access: DataAccess) -> bool:
    subject = access.hit.call.subject if access.hit.call else None
    lineage = lineage_of(subject.klass) if subject and subject.klass else []
    return any(_OWNER.fullmatch(words(name)) for klass in lineage for name in members_of(klass))


def _is_in_url(taint: Taint, handling: Handling) -> bool:
    return bool(taint.path and re.search(rf"[:<{{\[]{re.escape(taint.path[0])}\b", handling.endpoint.url))


def _compares_owner(handling: Handling) -> bool:
    """Whether anything looks at the caller and at the record, or at the requested id, together."""
    for hit in handling.hits("compared", "consults"):
        sides = [value.origins() for value in hit.call.inputs()] if hit.call else []
        others = [side for side in sides if "identity" not in side]
        if len(others) < len(sides) and any(side & {"stored", "request"} for side in others):
            return True
    judges = (run for run in handling.runs if run.func and _JUDGES.search(run.func.node.name))
    return any(
        group[0].origin == "stored"
        for run in judges
        for entrance in run.entrances
        if entrance.caller in handling.runs
        for group in entrance.inputs
    )
