"""Endpoints that do not check who is calling, or whether the data is theirs."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.members import lineage_of, members_of
from codecourt.analysis.flow.taint import Site, Taint
from codecourt.analysis.program import Program
from codecourt.analysis.web.access import ROLE_WORDS
from codecourt.analysis.web.data import DataAccess
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.handling import Handling
from codecourt.witnesses.code.names import USER_MODEL, is_intact, key_of, source_of, words

# What must work before anyone is logged in, or proves its caller in another way.
_OPEN_BY_DESIGN = re.compile(
    r"\b(log ?(in|out|on)|sign ?(in|up|out)|regist\w+|forgot\w*|recover\w*|reset ?(pw|pass\w*)|password|verif\w+|confirm\w*|activat\w+"
    r"|auth\w*|oauth\w*|sso|saml|token|sessions?|callback|web ?hooks?|hooks?|contact|feedback|(un)?subscribe|newsletter|invit\w+"
    r"|health\w*|ping|public|guest|cart|track\w*|code|key|secret|signature|install\w*|setup)\b"
)
_PRIVILEGED = re.compile(r"\b(admin\w*|manage|internal|debug|superuser|staff)\b")
_ROLE_KEY = re.compile(r"((is|user) )?(admin|role|roles|staff|superuser|privileges?|access level|user type)")
_ROLE_VALUE = re.compile(r"admin\w*|root|superuser|staff|manager", re.I)
_OWNER = re.compile(r"\b(user|owner|author|customer|account|created by|creator|member|tenant)\b")
_IDENTIFIER = re.compile(r"\b(id|pk|uid|user ?name|userid|number)$")
_COMMAND = re.compile(
    r"\b(delete|remove|reset|drop|clear|purge|update|edit|create\w*|populate|init\w*|transfer|approve)\b"
)


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    handlings = charging.handlings
    tied = {each.model for handling in handlings for each in handling.data if _is_tied(each.hit)} - {""}
    for handling in handlings:
        siblings = [each for each in handlings if each.endpoint.unit is handling.endpoint.unit]
        yield from _trusted_claims(handling, charging)
        if not handling.access.login:
            yield from _missing_login(handling, siblings, charging)
        elif not handling.access.role:
            yield from _missing_role(handling, siblings, charging)
            yield from _missing_ownership(handling, tied, charging)


def _missing_login(handling: Handling, siblings: list[Handling], charging: Charging) -> Iterator[Charge]:
    if _OPEN_BY_DESIGN.search(handling.words) or handling.password_check or _checks_a_secret(handling):
        return
    deed = _sensitive_deed(handling)
    if deed is None:
        return
    what, site, grave = deed
    message = f"{handling.endpoint.title} {what} with no login check."
    guarded = [each for each in siblings if each.access.login]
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
    if (
        handling.read_only_method
        and handling.writes
        and not privileged
        and not _COMMAND.search(handling.words)
    ):
        return None  # a page that counts its views, say
    if _COMMAND.search(handling.words) and (deletion := next(handling.hits("deletes-files"), None)):
        return "deletes files", deletion.site, True
    for each in handling.writes:
        creates = re.search(
            r"create|insert|add|commit|save",
            each.hit.label
            + (each.hit.call.args[0].text or "" if each.hit.call and each.hit.call.args else ""),
            re.I,
        )
        if creates and USER_MODEL.search(words(each.model)) and not privileged:
            return None  # signing up
        if not creates:
            return f"changes {_named(each)}", each.hit.site, True
    if handling.writes:
        first = handling.writes[0]
        return f"writes {_named(first)}", first.hit.site, privileged
    people = next((each for each in handling.data if USER_MODEL.search(words(each.model))), None)
    if people and not handling.inputs(people.hit) and not _is_tied(people.hit) and _sends_stored(handling):
        return f"lists {_named(people)}", people.hit.site, privileged
    if privileged and handling.data:
        return f"reads {_named(handling.data[0])} for administrators", handling.data[0].hit.site, True
    return None


def _missing_role(handling: Handling, siblings: list[Handling], charging: Charging) -> Iterator[Charge]:
    if not re.search(r"\badmin", words(handling.endpoint.url)) or not handling.data:
        return
    if "consults" in handling.tags or any(map(_is_tied, (each.hit for each in handling.data))):
        return
    first = (handling.writes or handling.data)[0]
    message = f"{handling.endpoint.title} is for administrators, but any user who is logged in may call it."
    facts = [charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, handling.place, first.hit.site)]
    yield charging.charge("missing-role-check", handling.place, handling.run, message, facts)


def _missing_ownership(handling: Handling, tied: set[str], charging: Charging) -> Iterator[Charge]:
    for each in handling.data:
        if _is_tied(each.hit) or re.search("create|insert|add", each.hit.label, re.I):
            continue
        chosen = [taint for taint in handling.inputs(each.hit) if not taint.has("unmodelled")]
        names_user = next(
            (t for t in chosen if _OWNER.search(key_of(t)) and _IDENTIFIER.search(key_of(t))), None
        )
        by_id = next((t for t in chosen if _IDENTIFIER.search(key_of(t)) or _is_in_url(t, handling)), None)
        is_user = USER_MODEL.search(words(each.model)) and handling.writes
        taint = names_user if names_user and not USER_MODEL.search(words(each.model)) else by_id
        if taint is None or not (
            (taint is names_user and not USER_MODEL.search(words(each.model)))
            or is_user
            or (each.model in tied and not USER_MODEL.search(words(each.model)))
            or _has_owner(each)
        ):
            continue
        if _compares_owner(handling):
            return
        message = (
            f"{handling.endpoint.title} finds {_named(each)} by the request's `{key_of(taint).replace(' ', '_')}`,"
            " and never checks that it is the caller's."
        )
        facts = [
            charging.flow(FactKind.INPUT_REACHES, message, taint, each.hit.site),
            *charging.exposure_of(handling.endpoint),
        ]
        place = handling.site_in_handler(taint, each.hit.site)
        yield charging.charge("missing-ownership-check", place, handling.run, message, facts)
        return


def _trusted_claims(handling: Handling, charging: Charging) -> Iterator[Charge]:
    """The client says what its own role is."""
    if handling.access.role:
        return
    stored_as = {words(hit.label) for hit in handling.hits("named")} | {
        words(name) for hit in handling.hits("db-new") if hit.call for name in hit.call.keywords
    }
    for hit in handling.hits("db-read", "sql"):
        for taint in handling.inputs(hit):
            if (
                "cookie" in source_of(taint)
                and re.fullmatch(r"user ?(id|name)?|uid", key_of(taint))
                and is_intact(taint)
            ):
                message = f"{handling.endpoint.title} takes the cookie `{key_of(taint)}` for the user's identity, and the caller can set it."
                yield charging.charge(
                    "client-chosen-role",
                    hit.site,
                    hit.run,
                    message,
                    [charging.flow(FactKind.INPUT_REACHES, message, taint, hit.site)],
                )
                return
    for hit in handling.hits("compared", "gate", "test", "named"):
        other = hit.call.args[-1].literal if hit.tag == "compared" and hit.call else None
        for taint in handling.inputs(hit):
            claimed = _ROLE_KEY.fullmatch(key_of(taint)) and is_intact(taint)
            ambient = re.search("cookie|header|meta", source_of(taint))
            if hit.tag == "named":
                if not (
                    claimed
                    and handling.writes
                    and _ROLE_KEY.fullmatch(words(hit.label))
                    and _is_stored(hit, handling)
                ):
                    continue
                rule = "mass-assignment"
            elif claimed and not ambient and handling.writes and key_of(taint) in stored_as:
                rule = "mass-assignment"
            elif (claimed and (ambient or hit.tag != "compared" or _ROLE_VALUE.fullmatch(other or ""))) or (
                ambient and _ROLE_VALUE.search(other or "")
            ):
                rule = "client-chosen-role"
            else:
                continue
            start = charging.quote(taint.trail[0].site)
            effect = (
                "stores as the user's role"
                if rule == "mass-assignment"
                else "decides what the caller may do by"
            )
            message = f"{handling.endpoint.title} {effect} a value from {start}, which the caller can set."
            facts = [
                charging.flow(FactKind.INPUT_REACHES, message, taint, hit.site),
                *charging.exposure_of(handling.endpoint),
            ]
            yield charging.charge(rule, hit.site, hit.run, message, facts)
            return


def _is_stored(hit: Hit, handling: Handling) -> bool:
    holder = hit.call.receiver if hit.call else None
    if holder is not None:
        return "stored" in holder.origins()
    calls = handling.hits("db-new", "db-write")
    return any(
        each.site.path == hit.site.path and each.site.start <= hit.site.start < each.site.end
        for each in calls
    )


def _is_tied(hit: Hit) -> bool:
    return hit.call is not None and any("identity" in value.origins() for value in hit.call.inputs())


def _has_owner(access: DataAccess) -> bool:
    subject = access.hit.call.subject if access.hit.call else None
    klass = subject.klass if subject else None
    if klass is None or USER_MODEL.search(words(klass.name)):
        return False
    return any(
        re.fullmatch(rf"{_OWNER.pattern}( id)?", words(name))
        for each in lineage_of(klass)
        for name in members_of(each)
    )


def _is_in_url(taint: Taint, handling: Handling) -> bool:
    return (
        bool(taint.path)
        and re.search(rf"[:<{{\[]{re.escape(taint.path[0])}\b", handling.endpoint.url) is not None
    )


def _compares_owner(handling: Handling) -> bool:
    """Whether anything looks at the caller and at the record, or at the requested id, together."""
    for hit in handling.hits("compared", "consults"):
        sides = [value.origins() for value in hit.call.inputs()] if hit.call else []
        if any("identity" in side for side in sides) and any(
            "identity" not in side and side & {"stored", "request"} for side in sides
        ):
            return True
    for run in handling.runs:
        for entrance in (
            run.entrances[:20]
            if (run.func and ROLE_WORDS.search(run.func.name))
            or (
                run.func
                and re.search("own|access|allow|check|belong|assert|verify|ensure", run.func.name, re.I)
            )
            else ()
        ):
            if entrance.caller in handling.runs and any(
                group[0].origin == "stored" for group in entrance.inputs
            ):
                return True
    return False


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


def _sends_stored(handling: Handling) -> bool:
    return any("stored" in hit.value.origins() for hit in handling.hits("responds"))


def _named(access: DataAccess) -> str:
    return f"`{access.model}` records" if access.model else "stored data"
