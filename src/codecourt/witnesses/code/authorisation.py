"""Endpoints that do not check who is calling."""

import re
from collections import defaultdict
from collections.abc import Iterator

from codecourt.analysis.flow.taint import Site
from codecourt.analysis.program import Program
from codecourt.analysis.web.data import DataAccess
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.handling import Handling
from codecourt.witnesses.code.names import PRIVATE_MODEL, USER_MODEL, key_of, source_of
from codecourt.witnesses.code.ownership import is_owned, sends_personal_data

# What must work before anyone is logged in, or proves its caller in another way.
_OPEN_BY_DESIGN = re.compile(
    r"\b(log ?(in|out|on)|sign ?(in|up|out)|regist\w+|forgot\w*|recover\w*|reset ?(pw|pass\w*)"
    r"|password|verif\w+|confirm\w*|activat\w+"
    r"|auth\w*|oauth\w*|sso|saml|token|sessions?|callback|web ?hooks?|hooks?|contact|feedback"
    r"|(un)?subscribe|newsletter|invit\w+"
    r"|health\w*|ping|public|guest|cart|track\w*|code|key|secret|signature|install\w*|setup)\b"
)
# Signs of a check that is made by something we cannot follow.
_HEEDS_CALLER = re.compile(r"\b401\b|_401_|Unauthori[sz]ed|UNAUTH|\b(context|locals)\??\.(user|auth|session)")
_PRIVILEGED = re.compile(r"\b(admin\w*|manage|internal|debug|superuser|staff)\b")
_COMMAND = re.compile(
    r"\b(delete|remove|reset|drop|clear|purge|update|edit|create\w*|populate|init\w*|transfer|approve)\b"
)


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    handlings = charging.handlings
    guarded = defaultdict(list)  # by file, and by model: a project may have a file for each route
    for handling in (each for each in handlings if each.access.login):
        for key in {handling.endpoint.unit, *(each.model for each in handling.data if each.is_tied)} - {""}:
            guarded[key].append(handling)
    for handling in handlings:
        if not handling.access.login:
            keys = (handling.endpoint.unit, *(each.model for each in handling.data))
            siblings = next(filter(None, map(guarded.get, keys)), [])
            yield from _missing_login(handling, siblings, charging)
        elif not handling.access.role:
            yield from _missing_role(handling, charging)


def _missing_login(handling: Handling, guarded: list[Handling], charging: Charging) -> Iterator[Charge]:
    if _OPEN_BY_DESIGN.search(handling.words) or handling.password_check or _checks_a_secret(handling):
        return
    deed = _sensitive_deed(handling)
    if deed is None or _HEEDS_CALLER.search(handling.code):
        return
    what, site, grave = deed
    message = f"{handling.endpoint.title} {what} with no login check."
    sure = grave or bool(guarded)
    facts = [
        charging.fact(
            FactKind.UNSAFE_AS_WRITTEN if sure else FactKind.UNTRACED, message, handling.place, site
        )
    ]
    if guarded:
        statement = (
            f"{len(guarded)} of the routes beside it do require a login, such as {guarded[0].endpoint.title}."
        )
        facts.append(
            charging.fact(FactKind.UNSAFE_AS_WRITTEN, statement, guarded[0].access.login or guarded[0].place)
        )
    yield charging.charge("missing-login", handling.place, handling.run, message, facts)


def _sensitive_deed(handling: Handling) -> tuple[str, Site, bool] | None:
    """What it does that a stranger should not, where, and whether that is so in any application."""
    privileged = bool(_PRIVILEGED.search(handling.words))
    commanded = privileged or _COMMAND.search(handling.words)
    if handling.read_only_method and handling.writes and not commanded:
        return None  # a page that counts its views, say
    if _COMMAND.search(handling.words) and (deletion := next(handling.hits("deletes-files"), None)):
        return "deletes files", deletion.site, True
    for each in handling.writes:
        creates = each.may_create
        if creates and USER_MODEL.search(words(each.model)) and not privileged:
            return None  # signing up
        if not creates:
            return f"changes {each.title}", each.hit.site, True
    if handling.writes:
        first = handling.writes[0]
        return f"writes {first.title}", first.hit.site, privileged
    people = next((each for each in handling.data if USER_MODEL.search(words(each.model))), None)
    if people and not handling.inputs(people.hit) and not people.is_tied and handling.sends_stored():
        return f"lists {people.title}", people.hit.site, privileged
    if privileged and handling.data:
        return f"reads {handling.data[0].title} for administrators", handling.data[0].hit.site, True
    private = next((each for each in handling.data if _shows_private(each, handling)), None)
    return private and (f"shows {private.title}", private.hit.site, is_owned(private))


def _shows_private(access: DataAccess, handling: Handling) -> bool:
    if access.is_tied or not handling.sends_stored():
        return False
    model = words(access.model)
    return bool(
        PRIVATE_MODEL.search(model) or (USER_MODEL.search(model) and sends_personal_data(access, handling))
    )


def _missing_role(handling: Handling, charging: Charging) -> Iterator[Charge]:
    if not re.search(r"\badmin", words(handling.endpoint.url)) or not handling.data:
        return
    if "consults" in handling.tags or any(each.is_tied for each in handling.data):
        return
    first = (handling.writes or handling.data)[0]
    message = f"{handling.endpoint.title} is for administrators, but any user who is logged in may call it."
    facts = [charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, handling.place, first.hit.site)]
    yield charging.charge("missing-role-check", handling.place, handling.run, message, facts)


def _checks_a_secret(handling: Handling) -> bool:
    """An API key, a signature or an unguessable link stands in for a login."""
    return any(
        re.search(
            r"\b(token|key|secret|signature|sig|code|authorization|hmac|uuid)\b",
            f"{key_of(taint)} {source_of(taint)}",
        )
        for hit in handling.hits("compared", "gate", "db-read")
        for taint in handling.inputs(hit)
    )
