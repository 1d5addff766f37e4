"""Passwords that are kept readable, and secrets or internals that leave in responses and logs."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.objects import Subject
from codecourt.analysis.flow.taint import Site, Taint
from codecourt.analysis.flow.traces import Trace
from codecourt.analysis.flow.values import Value
from codecourt.analysis.program import Program
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.names import is_intact, is_password, key_of, words

_NEVER_SENT = re.compile(
    r"((hashed|encrypted) )?(password|passwd|pwd)( (hash|digest))?|pw hash|ssn|social security number|cvv|(credit )?card number|credit card|private key"
)
_NEVER_LOGGED = re.compile(
    rf"{_NEVER_SENT.pattern}|pass|(access|refresh|auth|api|session) (token|key)|(client )?secret( key)?|authorization"
)
_CATCHES_ALL = re.compile(
    r"except\s+\(?(\w+\.)*(Base)?(Exception|Error|DatabaseError|OperationalError|SQLAlchemyError)\b"
)


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    charged: set[tuple[str, Site]] = set()
    for finder in (_plain_passwords, _responses, _logs):
        for rule, hit, trace, message in finder(program, charging):
            if (rule, hit.site) not in charged and program.sources.units[hit.site.path].shipped:
                charged.add((rule, hit.site))
                flow = charging.flow(FactKind.UNSAFE_AS_WRITTEN, message, trace.taint, hit.site)
                exposure = charging.exposure(trace.top) if rule == "data-exposure" else ()
                yield charging.charge(rule, hit.site, hit.run, message, [flow, *exposure])


Found = Iterator[tuple[str, Hit, Trace, str]]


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
    # A model may hash in a hook or a setter, where we cannot follow.
    hashes = bool(program.hits("password-hash"))
    for hit in program.hits("sql") + ([] if hashes else program.hits("db-new", "db-write", "named")):
        if hit.tag == "named" and not _is_on_record(hit):
            continue
        if hit.tag == "sql" and not re.search(
            r"\b(insert|update)\b", (hit.call and hit.call.args and hit.call.args[0].text) or "", re.I
        ):
            continue
        if trace := sent(hit, hit.value):
            yield (
                "plaintext-password",
                hit,
                trace,
                "A password from the request is stored without being hashed.",
            )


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
            if taint.origin == "stored" and _NEVER_SENT.fullmatch(key_of(taint)):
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
    if "traceback" in first.name or "exc_info" in first.name or key_of(taint) in ("stack", "traceback"):
        return True
    file = program.sources.snapshot.files[first.site.path]
    line = program.sources.line(first.site)
    return _CATCHES_ALL.search(file.lines(line, line)) is not None


def _logs(program: Program, charging: Charging) -> Found:
    for hit in program.hits("log"):
        if hit.value.origins().isdisjoint(("request", "stored")):
            continue
        for trace in program.tracer.traces(hit.value, hit.run):
            taint = trace.taint
            if (
                taint.origin in ("request", "stored")
                and is_intact(taint)
                and _NEVER_LOGGED.fullmatch(key_of(taint))
            ):
                yield "secret-in-log", hit, trace, f"The log gets a `{key_of(taint)}` in the clear."
