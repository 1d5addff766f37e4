"""Logins and sessions: guessing, enumeration, fixation, and requests forged by other sites."""

import re
from collections import defaultdict
from collections.abc import Iterator

from codecourt.analysis.flow.objects import functions_in
from codecourt.analysis.flow.taint import Site
from codecourt.analysis.program import Program
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.handling import Handling

_SLOWS_GUESSING = re.compile(
    r"rate.?limit|throttl|attempts?|lock(ed|out)|captcha|bucket|brute|too.?many|\b429\b", re.I
)
_LOGS_IN = {"session-write", "logs-in", "sets-cookie"}
_RESET = re.compile(r"\b(forgot\w*|recover\w*|reset)")
_UNKNOWN_USER = re.compile(
    rb"""["'`][^"'`\n]{0,40}(?:(?:user(?:name)?|e-?mail|account|login)(?: \w+)? (?:not found|does ?n.{1,2}t exist|is not registered)"""
    rb"""|(?:no such|unknown|invalid|incorrect|wrong) (?:user ?(?:name)?|e-?mail|account)(?! ?(?:or|and|/|address|format|token|\w)))[^"'`\n]{0,40}["'`]""",
    re.I,
)
_WRONG_PASSWORD = re.compile(
    rb"(?:invalid|incorrect|wrong|bad) password|(?<!or )password (?:is )?(?:not correct|incorrect|wrong|invalid)",
    re.I,
)


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    handlings = charging.handlings
    files_charged = set()
    for handling in handlings:
        if (
            handling.password_check
            and handling.place.path not in files_charged
            and _invites_guessing(handling, program)
        ):
            files_charged.add(handling.place.path)
            message = f"{handling.endpoint.title} checks passwords, and we found no limit on attempts."
            proof = charging.fact(
                FactKind.UNSAFE_AS_WRITTEN, message, handling.place, handling.password_check
            )
            yield charging.charge("no-rate-limit", handling.place, handling.run, message, [proof])
        yield from _enumeration(handling, program, charging)
        yield from _fixation(handling, program, charging)
    yield from _forgery(handlings, program, charging)


def _invites_guessing(handling: Handling, program: Program) -> bool:
    if "rate-limit" in handling.access.controls:
        return False
    if handling.tags.isdisjoint(_LOGS_IN) and not re.search(
        r"\b(log ?in|sign ?in|token|auth)", handling.words
    ):
        return False
    texts = (
        program.sources.text(run.func.site._replace(end=run.func.node.stop))
        for run in handling.runs
        if run.func
    )
    return not any(map(_SLOWS_GUESSING.search, texts))


def _enumeration(handling: Handling, program: Program, charging: Charging) -> Iterator[Charge]:
    resets = _RESET.search(handling.words) and not handling.access.login and not handling.read_only_method
    if not (handling.password_check or resets):
        return
    func = handling.endpoint.func
    source = program.sources.encoded(func.scope.path)
    unknown = _UNKNOWN_USER.search(source, func.node.start, func.node.stop)
    if unknown and (resets or _WRONG_PASSWORD.search(source, func.node.start, func.node.stop)):
        site = Site(func.scope.path, *unknown.span())
        message = f"{handling.endpoint.title} answers differently for an account that does not exist."
        yield charging.charge(
            "user-enumeration",
            site,
            handling.run,
            message,
            [charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, site)],
        )


def _fixation(handling: Handling, program: Program, charging: Charging) -> Iterator[Charge]:
    if not handling.password_check or "session-renewed" in handling.tags:
        return
    for hit in handling.hits("session-write"):
        session = hit.call.receiver if hit.call else None
        kind = (
            session.taints[0].trail[0].name if session and session.taints and session.taints[0].trail else ""
        )
        server_side = not kind.startswith(("flask", "%koa")) or _imports(program, "flask_session")
        if (
            server_side
            and re.search(r"user|login|logged|auth|\bu?id\b", words(hit.label))
            and not _imports(program, "cookie-session")
        ):
            message = f"{handling.endpoint.title} logs the user in without giving the session a new id."
            yield charging.as_written("session-fixation", hit, message)
            return


def _forgery(handlings: list[Handling], program: Program, charging: Charging) -> Iterator[Charge]:
    if program.hits("no-sessions") and not program.hits("session-write", "logs-in"):
        return  # a browser sends no token by itself, so there is nothing to forge
    for hit in program.hits("csrf-off"):
        yield charging.as_written(
            "csrf", hit, f"{charging.quote(hit.site)} switches off protection against forged requests."
        )
    if not program.hits("session-write", "logs-in", "session-options", "csrf-everywhere"):
        return
    unprotected: defaultdict[object, list[Handling]] = defaultdict(list)
    for handling in handlings:
        if not handling.writes or not handling.uses_session() or not handling.endpoint.style.forgeable:
            continue
        title, write = handling.endpoint.title, handling.writes[0].hit.site
        if exempt := handling.access.controls.get("csrf-exempt"):
            message = f"{title} changes data for a logged-in user, and is exempt from the check against forged requests."
            yield charging.charge(
                "csrf",
                exempt,
                handling.run,
                message,
                [charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, exempt, write)],
            )
        elif handling.endpoint.methods == ("GET",):
            if re.search(
                r"\b(delete|remove|update|transfer|approve|ban|promote|toggle|disable|enable|cancel|buy|set|change)\b",
                handling.words,
            ):
                message = f"{title} changes data on a GET request, which any link or image can send."
                proof = charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, handling.place, write)
                yield charging.charge("state-changing-get", handling.place, handling.run, message, [proof])
        elif (
            not handling.access.csrf
            and not handling.read_only_method
            and handling.endpoint.methods != ("PUT",)
            and handling.endpoint.methods != ("DELETE",)
        ):
            unprotected[handling.endpoint.unit.language].append(handling)
    same_site = program.hits("same-site")
    if any(
        "srf" in func.name.lower()
        for mounting in program.engine.mountings
        for value in mounting.middleware
        for func in functions_in(value)
    ):
        return  # the project's own check, on routers that we may not have connected
    for group in unprotected.values():  # one fix covers them all
        first = group[0]
        others = f" and {len(group) - 1} more" if len(group) > 1 else ""
        message = f"{first.endpoint.title}{others} can be sent by another site in a logged-in user's name: there is no CSRF check."
        facts = [charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, *(each.place for each in group[:8]))]
        if same_site:
            facts.append(
                charging.fact(
                    FactKind.COMPENSATED,
                    "The cookie is SameSite, so other sites cannot post with it.",
                    same_site[0].site,
                )
            )
        yield charging.charge("csrf", first.place, first.run, message, facts)


def _imports(program: Program, module: str) -> bool:
    return any(
        node.module == module for unit in program.sources.units.values() for node in unit.module.imports
    )
