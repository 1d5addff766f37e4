"""Passwords that are kept readable, and secrets or internals that leave in responses and logs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from codecourt.analysis.cues import words_in
from codecourt.analysis.flow.classes import lineage_of
from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.objects import Klass, Lib, Subject
from codecourt.analysis.flow.taint import Site, Taint
from codecourt.analysis.flow.traces import Trace
from codecourt.analysis.flow.values import Value
from codecourt.analysis.program import Program
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code import responses
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.names import NEVER_SENT, USER_MODEL, is_intact, is_password, key_of, source_of

_NEVER_LOGGED = re.compile(
    rf"{NEVER_SENT.pattern}|pass|(access|refresh|auth|api|session) (token|key)|(client )?secret( key)?"
    rf"|authorization"
)
_HASHING = re.compile(rb"hash|crypt|argon|(make|set)_password|Abstract(Base)?User|PasswordType", re.I)
_ERROR_MIDDLEWARE = re.compile(r"\(\s*err(or)?\b(?:[^(),]*,){3}")  # Express tells it by its four parameters
_HANDLES_ALL = re.compile(r"(errorhandler|exception_handler)\((Exception|500)\)")
_CATCHES_ALL = re.compile(
    r"except\s+\(?(\w+\.)*(Base)?(Exception|Error|DatabaseError|OperationalError|SQLAlchemyError)\b"
)


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    charged: set[tuple[str, Site]] = set()
    for finder in (_plain_passwords, _responses, _logs):
        for rule, hit, trace, message in finder(program, charging):
            site = _where_worded(hit, trace) if rule == "secret-in-log" else hit.site
            if (rule, site) not in charged and program.sources.units[site.path].shipped:
                charged.add((rule, site))
                flow = charging.flow(FactKind.UNSAFE_AS_WRITTEN, message, trace.taint, hit.site)
                exposure = charging.exposure(trace.top) if rule == "data-exposure" else ()
                yield charging.charge(rule, site, hit.run, message, [flow, *exposure])
    for handling in charging.handlings:
        for site, what in responses.secrets_sent(handling, program):
            if ("data-exposure", site) not in charged:
                charged.add(("data-exposure", site))
                message = f"The response holds {what}."
                facts = [
                    charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, site),
                    *charging.exposure_of(handling.endpoint),
                ]
                yield charging.charge("data-exposure", site, handling.run, message, facts)


Found = Iterator[tuple[str, Hit, Trace, str]]


def _where_worded(hit: Hit, trace: Trace) -> Site:
    """A logging helper is innocent: the fix belongs to the caller that put the secret into its message."""
    steps = pairwise(trace.taint.trail)
    return next(
        (one.site for one, then in steps if (one.action, then.action) == ("built", "passed")), hit.site
    )


def _plain_passwords(program: Program, charging: Charging) -> Found:
    def sent(hit: Hit, value: Value) -> Trace | None:
        if "request" not in value.origins():
            return None
        return next(
            (
                t
                for t in program.tracer.traces(value, hit.run)
                if t.taint.origin == "request" and is_password(t.taint)
            ),
            None,
        )

    for hit in program.hits("compared"):
        for given, kept in (hit.call.args, hit.call.args[::-1]) if hit.call else ():
            if "stored" in kept.origins() and "request" not in kept.origins() and (trace := sent(hit, given)):
                yield (
                    "plaintext-password",
                    hit,
                    trace,
                    "A password is compared with the stored one as it is, so they are stored readable.",
                )
    for hit in program.hits("sql", "db-new", "db-write", "db-read", "named"):
        if (hit.tag == "named" and not _is_on_record(hit)) or hit.label in ("commit", "create_user"):
            continue
        if (trace := sent(hit, hit.value)) and not _may_hash(hit, program):
            yield (
                "plaintext-password",
                hit,
                trace,
                "A password from the request goes to the database without being hashed.",
            )
    for hit in program.hits("computed-store"):  # a table of users that is kept in memory
        record = hit.call.args[0] if hit.call else hit.value
        if (
            record.fields
            and (trace := sent(hit, record))
            and USER_MODEL.match(words(program.sources.text(hit.site)))
        ):
            yield (
                "plaintext-password",
                hit,
                trace,
                "A password from the request is kept without being hashed.",
            )


def _may_hash(hit: Hit, program: Program) -> bool:
    """A model may hash in a hook or a setter, and SQL in a function, where we cannot follow."""
    call = hit.call
    if hit.tag == "sql":
        return bool(call and call.args and re.search(r"crypt|md5|sha\d|hash", call.args[0].text or "", re.I))
    model = _model_of(call) if call else None
    if model is None:
        return bool(program.hits("password-hash"))
    sources = program.sources
    text = b" ".join(
        sources.encoded(each.scope.path)[each.node.start : each.node.stop] for each in lineage_of(model)
    )
    only_a_schema = b"SQLModel" in sources.words(model.scope.path) and b"table" not in words_in(text)
    return only_a_schema or bool(_HASHING.search(text))


def _model_of(call: Invocation) -> Klass | None:
    held = (ref.subject for ref in call.receiver.refs if type(ref) is Lib) if call.receiver else ()
    return next((each.klass for each in (call.subject, *held) if each and each.klass), None)


def _is_on_record(hit: Hit) -> bool:
    holder = hit.call.receiver if hit.call else None
    return holder is not None and "stored" in holder.origins()


def _responses(program: Program, charging: Charging) -> Found:
    for hit in program.hits("responds"):
        if hit.value.origins().isdisjoint(("stored", "error", "operator")):
            continue
        for trace in program.tracer.traces(hit.value, hit.run):
            taint = trace.taint
            if not is_intact(taint) or not taint.trail:
                continue
            if taint.origin == "stored" and NEVER_SENT.fullmatch(key_of(taint)):
                yield "data-exposure", hit, trace, f"The response holds the stored `{key_of(taint)}`."
            elif taint.origin == "stored" and _is_whole_user(taint, hit, program):
                yield (
                    "data-exposure",
                    hit,
                    trace,
                    "The response holds whole user records, with whatever secrets are in them.",
                )
            elif (
                taint.origin == "operator"
                and re.search(r"\benv(iron)?$", taint.trail[0].name)
                and not key_of(taint)
                and "[]" not in taint.path
            ):
                yield "data-exposure", hit, trace, "The response holds the server's whole environment."
            elif taint.origin == "error" and _is_internal(taint, program):
                yield "error-exposure", hit, trace, "The response holds the details of an unexpected error."


def _is_whole_user(taint: Taint, hit: Hit, program: Program) -> bool:
    """JavaScript's ORMs serialise every column, unless the query selects some."""
    if program.sources.units[hit.site.path].language.name != "javascript" or key_of(taint):
        return False
    query = program.sources.text(taint.trail[0].site)
    model = (
        taint.root.name if isinstance(taint.root, Subject) and taint.root.name else query.partition("(")[0]
    )
    selects = re.search(r"select|attributes|projection|omit|scope|password", query)
    return (
        bool(re.search(r"\busers?\b", words(model)))
        and not selects
        and not any(key.endswith(")") for key in taint.path)
    )


def _is_internal(taint: Taint, program: Program) -> bool:
    first = taint.trail[0]
    if "traceback" in first.name or key_of(taint) in ("stack", "traceback"):
        return True
    if taint.has("check"):  # known to be of the project's own class, so worded for the caller
        return False
    file = program.sources.snapshot.files[first.site.path]
    line = program.sources.line(first.site)
    if _HANDLES_ALL.search(file.lines(max(line - 1, 1), line)):
        return True
    return any(each.search(file.lines(line, line)) for each in (_CATCHES_ALL, _ERROR_MIDDLEWARE))


def _logs(program: Program, charging: Charging) -> Found:
    logins = {each.run for each in charging.handlings if "log" in each.tags and each.password_check}
    for hit in program.hits("log"):
        if hit.value.origins().isdisjoint(("request", "stored")):
            continue
        for trace in program.tracer.traces(hit.value, hit.run):
            taint, key = trace.taint, key_of(trace.taint)
            if taint.origin not in ("request", "stored") or not is_intact(taint):
                continue
            if _NEVER_LOGGED.fullmatch(key):
                yield "secret-in-log", hit, trace, f"The log gets a `{key}` in the clear."
            elif hit.run in logins and not key and re.search(r"\b(body|form|post|json)$", source_of(taint)):
                yield (
                    "secret-in-log",
                    hit,
                    trace,
                    "The log gets the whole of a login request, with its password.",
                )
