"""Settings and options that are unsafe as written."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.values import VARIES, Value
from codecourt.analysis.program import Program
from codecourt.analysis.words import words
from codecourt.intake.snapshot import Role
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.names import first_at_each_place, key_of

# An effect's tag -> its rule, and what the code does.
_AS_WRITTEN = {
    "weak-cipher": ("weak-cipher", "selects a cipher or mode that can be broken"),
    "tls-unverified": ("tls-unverified", "switches off the check of the other side's certificate"),
    "weak-password-hash": ("weak-password-hash", "has passwords stored under a fast hash"),
    "jwt-unverified": ("jwt-unverified", "accepts a token without checking its signature"),
    "debug-mode": ("debug-mode", "turns on debug mode, which shows internals to anyone who causes an error"),
    "any-host": ("any-host", "accepts requests for any host name"),
    "open-cors": ("open-cors", "lets any site read the responses"),
    "autoescape-off": ("autoescape-off", "switches off HTML escaping for every template"),
    "insecure-cookie": ("insecure-cookie", "lets the cookie travel over plain HTTP"),
    "scriptable-cookie": ("scriptable-cookie", "lets scripts read the cookie"),
    "extracts-archive": ("unsafe-extraction", "unpacks members wherever their names point"),
}
_DEVELOPMENT = re.compile(r"\b(dev|devel|development|local|debug|testing|test)\b")
_PRECIOUS_COOKIE = re.compile(r"\b(session\w*|sid|token|auth\w*|jwt|remember\w*|login)\b")
_LOOKS_INTO = re.compile(r"\w\(|==| in ")  # a condition that asks more than whether a value is there
_PAGES = {b"app", b"views", b"TEMPLATES", b"Application"}
_SETTINGS = {
    b"SECRET_KEY",
    b"INSTALLED_APPS",
    b"ALLOWED_HOSTS",
    b"config",
    b"Config",
    b"settings",
    b"DATABASES",
}


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    for hit in first_at_each_place(program.hits(*_AS_WRITTEN)):
        if _takes_effect(hit, program):
            yield _setting(hit, program, charging)

    for hit in first_at_each_place(program.hits("sets-cookie", "session-options")):
        if program.sources.units[hit.site.path].shipped:
            yield from _cookie(hit, charging)

    for hit in first_at_each_place(
        hit for hit in program.hits("sets-header", "named") if _reflects_origin(hit, program)
    ):
        if program.sources.units[hit.site.path].shipped:
            message = (
                "The request's own origin is allowed, with credentials, so any site can read the responses."
            )
            yield charging.as_written("open-cors", hit, message)


def _takes_effect(hit: Hit, program: Program) -> bool:
    sources, path = program.sources, hit.site.path
    if sources.snapshot.files[path].role is Role.TEST and not sources.units[path].shipped:
        return False  # a test's own settings end with the test
    if hit.label == "DEBUG":  # else it is a flag of the module's own
        return not _SETTINGS.isdisjoint(sources.words(path))
    return hit.tag != "autoescape-off" or not _PAGES.isdisjoint(sources.words(path))  # templates for pages


def _setting(hit: Hit, program: Program, charging: Charging) -> Charge:
    rule, deed = _AS_WRITTEN[hit.tag]
    code = charging.quote(hit.site)
    if rule == "tls-unverified" and hit.conditional:  # usually an option that the operator must choose
        message = f"Under a condition, {code} {deed}."
        facts = [charging.fact(FactKind.UNTRACED, message, hit.site)]
    else:
        message = f"{code} {deed}."
        facts = [charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, hit.site)]
    if _DEVELOPMENT.search(words(f"{hit.site.path} {_scope_of(hit, program)}")):
        facts.append(
            charging.fact(FactKind.DEVELOPMENT_ONLY, "By its name, this is for development only.", hit.site)
        )
    return charging.charge(rule, hit.site, hit.run, message, facts)


def _reflects_origin(hit: Hit, program: Program) -> bool:
    given = hit.call.args[0].literal if hit.tag == "sets-header" and hit.call and hit.call.args else hit.label
    if (given or "").lower() != "access-control-allow-origin":
        return False
    if b"allow-credentials" not in program.sources.encoded(hit.site.path).lower():
        return False
    tests = program.conduct.hits(hit.run, "compared", "matched", "test", "gate")
    if any(
        _LOOKS_INTO.search(program.sources.text(test.site)) for test in tests if _is_of_origin(test, program)
    ):
        return False
    taints = (trace.taint for trace in program.tracer.traces(hit.value, hit.run))
    return any(
        taint.origin == "request" and not taint.marks and key_of(taint) in ("origin", "http origin")
        for taint in taints
    )


def _is_of_origin(test: Hit, program: Program) -> bool:
    return "origin" in program.sources.text(test.site).lower()


def _scope_of(hit: Hit, program: Program) -> str:
    path, at = hit.site.path, hit.site.start
    around = (
        each
        for each in program.engine.classes
        if each.scope.path == path and each.node.start <= at < each.node.stop
    )
    return hit.run.func.name if hit.run.func else " ".join(klass.name for klass in around)


def _cookie(hit: Hit, charging: Charging) -> Iterator[Charge]:
    call = hit.call
    assert call is not None
    if call.spread is not None or any(arg.fields is not None and arg.doubt for arg in call.args):
        return  # options that we cannot see
    is_session = hit.tag == "session-options"
    if is_session and (not call.args or call.args[0].fields is None):
        return
    name = "session" if is_session else (call.args[0].text or "") if call.args else ""
    precious = bool(_PRECIOUS_COOKIE.search(words(name))) and not (
        len(call.args) > 1 and call.args[1].literal == ""
    )
    secure, hidden = call.first("secure|cookie.secure"), call.first("httponly|httpOnly|cookie.httpOnly")
    if _is_off(secure) or (precious and secure is None):
        yield charging.as_written(
            "insecure-cookie", hit, "The cookie lacks `Secure`, so it also travels over plain HTTP."
        )
    elif precious and (_is_off(hidden) or (hidden is None and not is_session)):
        yield charging.as_written(
            "scriptable-cookie", hit, "The cookie lacks `HttpOnly`, so an injected script can steal it."
        )


def _is_off(option: Value | None) -> bool:
    return option is not None and option.const is not VARIES and not option.const
