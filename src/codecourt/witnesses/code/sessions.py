"""Logins and sessions: guessing, enumeration, fixation and unverified tokens."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.taint import Site
from codecourt.analysis.program import Program
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.handling import Handling, code_of
from codecourt.witnesses.code.names import RESET, key_of

_SLOWS_GUESSING = re.compile(
    rb"rate.?limit|throttl|attempts|attempt_?count|_attempt|(?-i:Attempt)|lock(ed|out)|captcha|bucket"
    rb"|brute|too.?many|\b429\b",
    re.I,
)
_LOGS_IN = {"session-write", "logs-in", "sets-cookie"}
_LOGIN = re.compile(r"\b(log ?in|sign ?in|token|auth)")
_SHORT_CODE = re.compile(r"(\w+ )?(t?otp|pin)( code)?|(reset|verification|sms|mfa) (\w+ )?code")
_UNKNOWN_USER = re.compile(
    rb"""["'`][^"'`\n]{0,40}(?:(?:user(?:name)?|e-?mail|account|login)(?: \w+)? (?:not found"""
    rb"""|does ?n.{1,2}t exist|is not registered)"""
    rb"""|(?:no such|unknown|invalid|incorrect|wrong) (?:user ?(?:name)?|e-?mail|account)(?! ?(?:or|and"""
    rb"""|/|address|format|token|\w)))[^"'`\n]{0,40}["'`]""",
    re.I,
)
_WRONG_PASSWORD = re.compile(
    rb"(?:invalid|incorrect|wrong|bad) password|(?<!or )password (?:is )?(?:not correct|incorrect"
    rb"|wrong|invalid)",
    re.I,
)


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    yield from _guessing(program, charging)
    for handling in charging.handlings:
        yield from _enumeration(handling, program, charging)
        yield from _fixation(handling, program, charging)
    yield from _unverified_tokens(program, charging)


def _guessing(program: Program, charging: Charging) -> Iterator[Charge]:
    charged = set()  # one limiter serves a file
    for handling in charging.handlings:
        for secrets, site in (("passwords", _login(handling)), ("short codes", _code_check(handling))):
            key = handling.place.path, secrets
            if site and key not in charged and not _is_limited(handling, program):
                charged.add(key)
                message = f"{handling.endpoint.title} checks {secrets}, and we found no limit on attempts."
                proof = charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, handling.place, site)
                yield charging.charge("no-rate-limit", handling.place, handling.run, message, [proof])
                break


def _login(handling: Handling) -> Site | None:
    logs_in = handling.tags & _LOGS_IN or _LOGIN.search(handling.words)
    return handling.password_check if logs_in else None


def _code_check(handling: Handling) -> Site | None:
    """Where a stranger's one-time code is compared with the stored one, or looked up."""
    if handling.access.login:
        return None
    compared = (hit for hit in handling.hits("compared") if hit.call and all(a.taints for a in hit.call.args))
    for hit in (*compared, *(each.hit for each in handling.data if not each.writes)):
        given = (
            (taint for arg in hit.call.arguments() for taint in handling.taints(arg, hit.run))
            if hit.call
            else ()
        )
        if any(taint.origin == "request" and _SHORT_CODE.fullmatch(key_of(taint)) for taint in given):
            return hit.site
    return None


def _is_limited(handling: Handling, program: Program) -> bool:
    codes = (code_of(run.func, program) for run in handling.runs if run.func)
    return "rate-limit" in handling.access.controls or any(map(_SLOWS_GUESSING.search, codes))


def _enumeration(handling: Handling, program: Program, charging: Charging) -> Iterator[Charge]:
    resets = RESET.search(handling.words) and not handling.access.login and not handling.read_only_method
    if not (handling.password_check or resets):
        return
    func = handling.endpoint.func
    code = code_of(func, program)
    logged = [hit.site for hit in handling.hits("log") if hit.site.path == func.scope.path]
    answers = (
        Site(func.scope.path, func.node.start + found.start(), func.node.start + found.end())
        for found in _UNKNOWN_USER.finditer(code)
    )
    site = next(
        (each for each in answers if not any(log.start < each.start < log.end for log in logged)), None
    )
    if site and (resets or _WRONG_PASSWORD.search(code)):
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


def _unverified_tokens(program: Program, charging: Charging) -> Iterator[Charge]:
    """Decoding is harmless where the signature is checked too: it may only pick the key."""
    charged = set()
    for handling in charging.handlings if program.hits("jwt-decoded") else ():
        roots = (handling.root, *(run for _, run in handling.endpoint.layer_runs))
        if any(program.conduct.tags(run) & {"verifies-token", "login-required"} for run in roots):
            continue
        for hit in (hit for run in roots for hit in program.conduct.hits(run, "jwt-decoded")):
            if hit.site not in charged and handling.inputs(hit) and not _verifies(hit, program):
                charged.add(hit.site)
                message = f"{charging.quote(hit.site)} accepts a token without checking its signature."
                yield charging.as_written("jwt-unverified", hit, message)


def _verifies(decoding: Hit, program: Program) -> bool:
    """By a library that we have no rows for."""
    func = decoding.run.func
    return func is not None and b"verify" in code_of(func, program).lower()


def _imports(program: Program, module: str) -> bool:
    return any(
        node.module == module for unit in program.sources.units.values() for node in unit.module.imports
    )
