"""Weak hashes, ciphers and randomness, and TLS checks that are switched off.

A fast hash or a predictable number is a flaw only where security depends on it, so each is judged
by the names that its input and its result go by.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.objects import Subject
from codecourt.analysis.flow.taint import Site, Taint
from codecourt.analysis.flow.values import Value
from codecourt.analysis.program import Program
from codecourt.record import Charge, Fact, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.names import PASSWORD, first_at_each_place, words

_SECURITY = re.compile(
    rf"{PASSWORD.pattern}|\b(tokens?|secret|session|nonce|salt|otp|totp|pin|csrf|cookie|signature|credentials?|auth|iv"
    r"|reset|captcha|remember|(api|private|access|signing|license) ?key|(verification|confirmation|invite|security) code)\b|session"
)
_HARMLESS = re.compile(
    r"\b(cache|etag|checksum|gravatar|avatar|fingerprint|dedup\w*|file ?name|color|colour|bucket|shard|lock|slug|jitter|delay"
    r"|backoff|sleep|sample|shuffle|animation|placeholder|demo|fake|mock|seed|content|asset|bundle|commit|blob|websocket)\b"
)
_AS_WRITTEN = {
    "weak-cipher": "{} selects a cipher or mode that can be broken.",
    "tls-unverified": "{} switches off the check of the other side's certificate.",
}


class Clue(NamedTuple):
    name: str
    site: Site


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    for rule, message in _AS_WRITTEN.items():
        for hit in first_at_each_place(program.hits(rule)):
            if program.sources.units[hit.site.path].shipped:
                yield charging.as_written(rule, hit, message.format(charging.quote(hit.site)))

    clues, fed = _uses(program)
    for hit in first_at_each_place(program.hits("weak-random", "weak-hash", "fast-hash")):
        if program.sources.units[hit.site.path].shipped:
            own = [Clue(hit.run.func.node.name, hit.run.func.site)] if hit.run.func else []
            yield from _judge(hit, [*clues[hit.site], *own], fed[hit.site], program, charging)


def _uses(program: Program) -> tuple[dict[Site, list[Clue]], dict[Site, list[Hit]]]:
    """For each place that makes a hash or a random value: the names its result gets, and what is hashed."""
    clues: defaultdict[Site, list[Clue]] = defaultdict(list)
    fed: defaultdict[Site, list[Hit]] = defaultdict(list)

    def makers(hit: Hit, value: Value) -> Iterator[tuple[Site, Taint]]:
        for taint in value.flat.taints:
            if taint.origin in ("random", "digest"):
                for trace in program.tracer.of(taint, hit.run):
                    if isinstance(trace.taint.root, Subject):
                        yield trace.taint.root.site, trace.taint

    for hit in program.hits("named", "computed-store", "compared", "sets-cookie", "session-write"):
        for value in hit.call.args if hit.call else [hit.value]:
            for site, taint in makers(hit, value):
                name = hit.label if hit.tag == "named" else program.sources.text(hit.site)
                clues[site].append(Clue(name, hit.site))
                clues[site] += [
                    Clue(step.name, step.site) for step in taint.trail if step.action == "returned"
                ]
    for hit in program.hits("weak-hash", "fast-hash"):
        fed[hit.site].append(hit)
    for hit in program.hits("hashes"):
        for site, _ in makers(hit, hit.call.receiver) if hit.call and hit.call.receiver else ():
            fed[site].append(hit)
    return clues, fed


def _judge(
    hit: Hit, clues: list[Clue], fed: list[Hit], program: Program, charging: Charging
) -> Iterator[Charge]:
    traces = [trace for each in fed for trace in program.tracer.traces(each.value, each.run)]
    inputs = [Clue(program.sources.text(each.site), each.site) for each in fed]
    inputs += [
        Clue(" ".join(trace.taint.path), trace.taint.trail[0].site) for trace in traces if trace.taint.trail
    ]
    code = charging.quote(hit.site)
    password = _first(PASSWORD, inputs + clues) if hit.tag != "weak-random" else None
    if password and hit.tag == "fast-hash" and not _first(PASSWORD, inputs):
        return
    if hit.tag == "fast-hash" and not password:
        return
    rule = "weak-random" if hit.tag == "weak-random" else "weak-hash"
    harmless = _first(_HARMLESS, clues + inputs)
    security = password or (None if harmless else _first(_SECURITY, clues + inputs))
    facts: list[Fact]
    if security:
        what = "a password" if password else f"`{_SECURITY.search(words(security.name))[0]}`"  # type: ignore[index]
        message = f"{code} is {'predictable' if rule == 'weak-random' else 'too weak a hash'} for {what}."
        facts = [
            charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, *dict.fromkeys((hit.site, security.site)))
        ]
    elif rule == "weak-random":
        return
    elif harmless:
        message = f"{code} is a broken hash."
        statement = f"It serves as a `{_HARMLESS.search(words(harmless.name))[0]}`, which protects nothing."  # type: ignore[index]
        facts = [charging.fact(FactKind.NOT_SECURITY_USE, statement, harmless.site)]
    elif sent := next((trace for trace in traces if trace.taint.origin == "request"), None):
        message = f"{code} hashes request input, for which an attacker can craft collisions."
        facts = [charging.flow(FactKind.INPUT_REACHES, message, sent.taint, hit.site)]
    else:
        message = f"{code} is a broken hash; we could not tell whether security depends on it."
        facts = [charging.fact(FactKind.UNTRACED, message, hit.site)]
    yield charging.charge(rule, hit.site, hit.run, message, facts)


def _first(pattern: re.Pattern[str], clues: list[Clue]) -> Clue | None:
    return next((clue for clue in clues if pattern.search(words(clue.name))), None)
