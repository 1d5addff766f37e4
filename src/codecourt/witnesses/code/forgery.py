"""Requests that another site can make a logged-in user's browser send."""

import re
from collections import defaultdict
from collections.abc import Iterator

from codecourt.analysis.flow.objects import functions_in
from codecourt.analysis.flow.taint import Site
from codecourt.analysis.program import Program
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.handling import Handling

_COMMAND = re.compile(
    r"\b(delete|remove|update|transfer|approve|ban|promote|toggle|disable|enable|cancel|buy|set|change)\b"
)
_OTHER_THAN_GET = re.compile(r"POST|PUT|PATCH|DELETE|FILES|Post|\.(body|data)\b|[fF]orm\b")
_BEYOND_A_FORM = {"PUT", "PATCH", "DELETE"}  # a browser asks the server before it sends these


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    if program.hits("no-sessions") and not program.hits("session-write", "logs-in"):
        return  # a browser sends no token by itself, so there is nothing to forge
    for hit in program.hits("csrf-off"):
        message = f"{charging.quote(hit.site)} switches off protection against forged requests."
        yield charging.as_written("csrf", hit, message)
    in_a_cookie = program.hits("sets-cookie") and program.hits("verifies-token")
    if not (in_a_cookie or program.hits("session-write", "logs-in", "session-options", "csrf-everywhere")):
        return
    unprotected: defaultdict[object, list[Handling]] = defaultdict(list)
    for handling in filter(_is_worth_forging, charging.handlings):
        if exempt := handling.access.controls.get("csrf-exempt"):
            deed = "for a logged-in user, and is exempt from the check against forged requests"
            yield _changes_data("csrf", exempt, deed, handling, charging)
        elif _COMMAND.search(handling.words) and _writes_on_get(handling):
            deed = "on a GET request, which any link or image can send"
            yield _changes_data("state-changing-get", handling.place, deed, handling, charging)
        elif not handling.access.csrf and _takes_a_form(handling):
            unprotected[handling.endpoint.unit.language].append(handling)
    if not _has_own_check(program):
        yield from (_unprotected(group, program, charging) for group in unprotected.values())


def _is_worth_forging(handling: Handling) -> bool:
    return bool(handling.writes) and handling.uses_session() and handling.endpoint.style.forgeable


def _writes_on_get(handling: Handling) -> bool:
    """A view that takes any method does too, unless it tells the others apart or reads a body."""
    if handling.endpoint.methods != ("ANY",):
        return handling.endpoint.methods == ("GET",)
    if "only-post" in handling.access.controls or _OTHER_THAN_GET.search(handling.code):
        return False
    return any(each.hit.run.func is handling.run.func for each in handling.writes)  # a helper may test it


def _takes_a_form(handling: Handling) -> bool:
    return not handling.read_only_method and not _BEYOND_A_FORM.issuperset(handling.endpoint.methods)


def _has_own_check(program: Program) -> bool:
    """On routers that we may not have connected."""
    middleware = (value for mounting in program.engine.mountings for value in mounting.middleware)
    return any("srf" in func.name.lower() for value in middleware for func in functions_in(value))


def _changes_data(rule: str, site: Site, how: str, handling: Handling, charging: Charging) -> Charge:
    message = f"{handling.endpoint.title} changes data {how}."
    proof = charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, site, handling.writes[0].hit.site)
    return charging.charge(rule, site, handling.run, message, [proof])


def _unprotected(group: list[Handling], program: Program, charging: Charging) -> Charge:
    """One fix covers them all."""
    first = group[0]
    others = f" and {len(group) - 1} more" if len(group) > 1 else ""
    message = (
        f"{first.endpoint.title}{others} can be sent by another site in a logged-in user's name: "
        f"there is no CSRF check."
    )
    facts = [charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, *(each.place for each in group[:8]))]
    for hit in program.hits("same-site")[:1]:
        statement = "The cookie is SameSite, so other sites cannot post with it."
        facts.append(charging.fact(FactKind.COMPENSATED, statement, hit.site))
    return charging.charge("csrf", first.place, first.run, message, facts)
