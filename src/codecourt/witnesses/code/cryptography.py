"""Weak hashes and randomness.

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
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.names import PASSWORD, first_at_each_place, is_intact

_SECURITY = re.compile(
    rf"{PASSWORD.pattern}|\b(tokens?|secret|session|nonce|salt|otp|totp|pin|csrf|cookie|signature"
    rf"|credentials?|auth|iv"
    r"|reset|captcha|remember|(api|private|access|signing|license) ?key|(verification|confirmation"
    r"|invite|security) code)\b|session"
)
_HARMLESS = re.compile(
    r"\b(cache|etag|checksum|gravatar|avatar|fingerprint|dedup\w*|file ?name|color|colour|bucket"
    r"|shard|lock|slug|jitter|delay"
    r"|backoff|sleep|sample|shuffle|animation|placeholder|demo|fake|mock|seed|content|asset|bundle"
    r"|commit|blob|websocket|throttle|rate)\b"
)
_PASSWORD_ITSELF = re.compile(r"\b(password|passwd|pwd|pass)\d?\b(?! (reset|token))")
_NAME_LITERAL = re.compile(rb"""["'][^\s"']{4,80}["']""")
_MAKES_TEST_DATA = re.compile(r"\b(seed|mock|fake|factor(y|ies)|fixture|demo)s?\b")


class Clue(NamedTuple):
    name: str
    site: Site


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    clues, fed = _uses(program)
    for hit in first_at_each_place(program.hits("weak-random", "weak-hash", "fast-hash")):
        if program.sources.units[hit.site.path].shipped:
            own = [Clue(hit.run.func.node.name, hit.run.func.site)] if hit.run.func else []
            if _MAKES_TEST_DATA.search(words(hit.site.path)):
                own.append(Clue("sample", hit.site))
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
    code = charging.quote(hit.site)
    taints = [
        trace.taint
        for each in fed
        for trace in program.tracer.traces(each.value, each.run)
        if trace.taint.trail
    ]
    inputs = [Clue(program.sources.text(each.site), each.site) for each in fed]
    inputs += [Clue(" ".join(taint.path), taint.trail[0].site) for taint in taints]
    harmless = _first(_HARMLESS, clues + inputs)
    alone = not any(step.action == "built" for taint in taints for step in taint.trail)  # not merely a salt
    secret = None if harmless else _first(_SECURITY, clues + inputs * alone)
    sent = next((taint for taint in taints if taint.origin == "request"), None)

    def proven(rule: str, message: str, clue: Clue) -> Charge:
        fact = charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, *dict.fromkeys((hit.site, clue.site)))
        return charging.charge(rule, hit.site, hit.run, message, [fact])

    if hit.tag == "weak-random":
        if secret:
            yield proven("weak-random", f"{code} is predictable, and goes into the `{secret.name}`.", secret)
    elif not harmless and (password := _first(_PASSWORD_ITSELF, inputs)):
        yield proven("weak-password-hash", f"{code} is too fast a hash for a password.", password)
    elif hit.tag == "fast-hash":
        return
    elif secret and secret.name.startswith("token") and sent and not _first(_SECURITY, inputs):
        yield proven(
            "weak-random", f"{code} makes a `token` from what an attacker knows or can guess.", secret
        )
    elif secret := secret or (None if harmless else _first(PASSWORD, _literals_around(hit, program))):
        yield proven("weak-hash", f"{code} is too weak a hash for the `{secret.name}`.", secret)
    else:
        message = f"{code} is a broken hash"
        if harmless:
            statement = f"It serves for the `{harmless.name}`, which protects nothing."
            message, fact = f"{message}.", charging.fact(FactKind.NOT_SECURITY_USE, statement, harmless.site)
        elif sent and is_intact(sent) and alone:
            message += ", and is given request input, for which an attacker can craft collisions."
            fact = charging.flow(FactKind.INPUT_REACHES, message, sent, hit.site)
        else:
            message += "; we could not tell whether security depends on it."
            fact = charging.fact(FactKind.UNTRACED, message, hit.site)
        yield charging.charge("weak-hash", hit.site, hit.run, message, [fact])


def _literals_around(hit: Hit, program: Program) -> list[Clue]:
    """The one-word strings in the function, which name its files, fields and columns."""
    func = hit.run.func
    found = (
        _NAME_LITERAL.finditer(program.sources.encoded(hit.site.path), func.node.end, func.node.stop)
        if func
        else ()
    )
    return [Clue(match[0].decode(errors="ignore"), Site(hit.site.path, *match.span())) for match in found]


def _first(pattern: re.Pattern[str], clues: list[Clue]) -> Clue | None:
    """The first clue that has such a word, cut down to the word."""
    found = ((pattern.search(words(clue.name)), clue.site) for clue in clues)
    return next((Clue(match[0], site) for match, site in found if match), None)
