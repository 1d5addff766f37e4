"""Records that a logged-in user reaches by an id, whoever they belong to."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.taint import Taint
from codecourt.analysis.program import Program
from codecourt.analysis.web.access import ROLE_WORDS
from codecourt.analysis.web.data import DataAccess
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.handling import Handling
from codecourt.witnesses.code.names import OWNER, PERSONAL, USER_MODEL, has_owner, is_validated, key_of

_IDENTIFIER = re.compile(r"\b(id|pk|uid|user ?name|userid|number)$")
_UNGUESSABLE = re.compile(r"\b(token|code|key|secret)\b")  # knowing one is the proof
_NAMES_CALLER = re.compile(r"current_?user(\(\))?\.(id|pk)\b", re.I)
_JUDGES = re.compile(rf"{ROLE_WORDS.pattern}|own|access|allow|check|belong|assert|verify|ensure", re.I)


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    handlings = charging.handlings
    tied = {each.model for handling in handlings for each in handling.data if each.is_tied} - {""}
    for handling in handlings:
        if not handling.access.login or handling.access.role:
            continue
        found = next(_unowned(handling, tied), None)
        if found is None or _compares_owner(handling, program):
            continue
        access, taint = found
        key = key_of(taint).replace(" ", "_")
        message = (
            f"{handling.endpoint.title} finds {access.title} by the request's `{key}`, and never "
            f"checks that it is the caller's."
        )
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
    tied_chains = {
        each.hit.site[:2] for each in handling.data if each.is_tied
    }  # a chain's calls start together
    vouched: set[str] = set()  # the ids that have been looked up together with the caller
    for access in handling.data:
        if access.writes and access.may_create:
            continue
        for taint in handling.inputs(access.hit):
            key = key_of(taint)
            if access.hit.site[:2] in tied_chains:
                vouched.add(key)
            elif (
                key not in vouched and _is_an_id(taint, handling) and _is_private(access, key, handling, tied)
            ):
                yield access, taint


def _is_an_id(taint: Taint, handling: Handling) -> bool:
    key = key_of(taint)
    if taint.has("unmodelled") or is_validated(taint) or _UNGUESSABLE.search(key):
        return False
    return bool(_IDENTIFIER.search(key)) or _is_in_url(taint, handling)


def _is_private(access: DataAccess, key: str, handling: Handling, tied: set[str]) -> bool:
    if USER_MODEL.search(words(access.model)):  # profiles are often public, or at least their names
        return _changes(access, handling) or sends_personal_data(access, handling)
    names_an_owner = OWNER.fullmatch(key) and _IDENTIFIER.search(key)
    return access.model in tied or is_owned(access) or bool(names_an_owner)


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


def sends_personal_data(access: DataAccess, handling: Handling) -> bool:
    selected = PERSONAL.search(words(access.columns)) and not handling.writes
    return handling.sends_stored(None if selected else PERSONAL)


def is_owned(access: DataAccess) -> bool:
    subject = access.hit.call.subject if access.hit.call else None
    return bool(subject and subject.klass and has_owner(subject.klass))


def _is_in_url(taint: Taint, handling: Handling) -> bool:
    return bool(taint.path and re.search(rf"[:<{{\[]{re.escape(taint.path[0])}\b", handling.endpoint.url))


def _compares_owner(handling: Handling, program: Program) -> bool:
    """Whether anything looks at the caller and at the record, or at the requested id, together."""
    for hit in handling.hits("compared", "consults"):
        sides = [value.origins() for value in hit.call.inputs()] if hit.call else []
        others = [side for side in sides if "identity" not in side]
        if len(others) < len(sides) and any(side & {"stored", "request"} for side in others):
            return True
        if hit.tag == "compared" and _NAMES_CALLER.search(program.sources.text(hit.site)):
            return True  # whom a library that we do not know supplies
    judges = (run for run in handling.runs if run.func and _JUDGES.search(run.func.node.name))
    return any(
        group[0].origin == "stored"
        for run in judges
        for entrance in run.entrances
        if entrance.caller in handling.runs
        for group in entrance.inputs
    )
