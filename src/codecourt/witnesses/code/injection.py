"""Input that reaches a sink. Each place is charged once, with the worst path that leads to it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.objects import Func
from codecourt.analysis.flow.taint import HOLE, Site, Taint
from codecourt.analysis.flow.traces import Trace
from codecourt.analysis.flow.values import VARIES
from codecourt.analysis.libraries.rows import HAZARD_BITS, Sink
from codecourt.analysis.program import Program
from codecourt.record import Charge, Fact, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.defences import Defence, defence


class Danger(NamedTuple):
    target: str  # what the sink is, in plain words
    untraced: str = "never"  # when input of unknown origin is charged: always, if assembled, or never
    by_construction: bool = False  # assembling it from an open parameter is a flaw in itself
    stored: bool = False  # data from the database is a threat too


DANGERS = {
    "sql-injection": Danger("an SQL query", "assembled", by_construction=True),
    "nosql-injection": Danger("a database filter"),
    "command-injection": Danger("a shell command", "always", by_construction=True),
    "code-injection": Danger("code that is run", "always", by_construction=True),
    "template-injection": Danger("the source of a template", "assembled"),
    "ldap-injection": Danger("an LDAP filter", "assembled", by_construction=True),
    "xpath-injection": Danger("an XPath query", "assembled", by_construction=True),
    "xss": Danger("HTML, unescaped", "assembled", stored=True),
    "path-traversal": Danger("a file path"),
    "ssrf": Danger("the address of a request that the server makes"),
    "open-redirect": Danger("the target of a redirect"),
    "unsafe-deserialisation": Danger("a deserialiser that can run code", "always"),
    "xxe": Danger("an XML parser that resolves external entities"),
}
ORIGINS = {
    "request": "Request input",
    "browser": "Input from the page's address",
    "model": "A language model's output",
    "archive": "A name from an archive",
    "stored": "Stored data",
}
_SERVER_SIDE = {"ssrf", "path-traversal", "nosql-injection", "sql-injection"}
_ALWAYS_TEXT = re.compile(r"^(params|path_params|match_info|headers|args|form|values|GET|POST)$")


class Strength(IntEnum):
    """How strongly a path speaks for a flaw."""

    CONSTANT = 1
    TRUSTED = 2
    DEFENDED = 3
    UNTRACED = 4
    DOUBTED = 5
    BY_CONSTRUCTION = 6
    INDIRECT = 7
    PROVEN = 8


class Path(NamedTuple):
    strength: Strength
    hit: Hit
    trace: Trace | None = None
    defence: Defence | None = None


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    for hazard, danger in DANGERS.items():
        places: defaultdict[Site, list[Path]] = defaultdict(list)
        for hit in program.hits(hazard):
            places[hit.site] += _paths(hit, danger, program)
        for paths in filter(None, places.values()):
            worst = max(
                paths, key=lambda path: (path.strength, -len(path.trace.taint.trail) if path.trace else 0)
            )
            if worst.strength >= Strength.DOUBTED or program.sources.units[worst.hit.site.path].shipped:
                yield _charge(worst, danger, program, charging)


def _paths(hit: Hit, danger: Danger, program: Program) -> Iterator[Path]:
    value, hazard = hit.value, hit.tag
    assembled = value.text is not None and HOLE in value.text and bool(value.text.strip(HOLE))
    raw = hazard != "xss" or (isinstance(hit.row, Sink) and hit.row.raw)
    suspect = raw and (danger.untraced == "always" or (danger.untraced == "assembled" and assembled))
    for trace in program.tracer.traces(value, hit.run):
        taint = trace.taint
        strength = _strength(taint, hit, danger, assembled, suspect, program)
        if strength is None:
            continue
        found = defence(taint, hazard)
        if found and found.strength == "holds":
            strength = min(strength, Strength.DEFENDED)
        elif (found and found.strength == "claimed") or _is_guess(taint, assembled):
            strength = min(strength, Strength.DOUBTED)
        yield Path(strength, hit, trace, found)
    if suspect and value.doubt & HAZARD_BITS[hazard]:
        yield Path(Strength.UNTRACED, hit)
    elif suspect and not value.taints and (value.const is VARIES or hazard != "sql-injection"):
        yield Path(Strength.CONSTANT, hit)


def _strength(
    taint: Taint, hit: Hit, danger: Danger, assembled: bool, suspect: bool, program: Program
) -> Strength | None:
    origin, hazard = taint.origin, hit.tag
    if origin == "parameter":
        func = taint.root[0] if isinstance(taint.root, tuple) else None
        if not suspect or not isinstance(func, Func) or program.is_called(func):
            return None
        shipped = program.sources.units[hit.site.path].shipped
        return (
            Strength.BY_CONSTRUCTION
            if assembled and danger.by_construction and shipped
            else Strength.UNTRACED
        )
    if origin == "operator":
        return Strength.TRUSTED if suspect else None
    if origin == "stored" and danger.stored and (assembled or (isinstance(hit.row, Sink) and hit.row.raw)):
        return Strength.INDIRECT
    if origin not in ORIGINS or origin == "stored":
        return Strength.UNTRACED if suspect and origin in ("stored", "identity") else None
    if (origin == "browser" and hazard in _SERVER_SIDE) or (
        origin == "archive" and hazard != "path-traversal"
    ):
        return None
    if hazard == "nosql-injection" and not _may_be_a_map(taint, hit):
        return None
    return Strength.PROVEN if origin in ("request", "browser") else Strength.INDIRECT


def _may_be_a_map(taint: Taint, hit: Hit) -> bool:
    """Only a parsed body or query can smuggle an operator such as `$ne`."""
    source = taint.trail[0].name.rpartition(".")[2] if taint.trail else ""
    parsed = any(key in ("loads()", "parse()") for key in taint.path)
    return parsed or (
        not taint.before
        and not _ALWAYS_TEXT.match(source)
        and not any(key.endswith(")") for key in taint.path)
    )


def _is_guess(taint: Taint, assembled: bool) -> bool:
    """Data that went through calls of which we know nothing may not have come out of them."""
    return sum(mark.kind == "unmodelled" for mark in taint.marks) > assembled


def _charge(path: Path, danger: Danger, program: Program, charging: Charging) -> Charge:
    hit, strength = path.hit, path.strength
    sink = f"{danger.target} in {charging.callee(hit)}"
    if path.trace is None:
        known = strength is Strength.CONSTANT
        message = f"{'Only constants reach' if known else 'A value of unknown origin reaches'} {sink}."
        fact = charging.fact(FactKind.CONSTANT if known else FactKind.UNTRACED, message, hit.site)
        return charging.charge(hit.tag, hit.site, hit.run, message, (fact,))

    taint = path.trace.taint
    start = charging.quote(taint.trail[0].site) if taint.trail else "its source"
    if taint.origin == "parameter":
        kind = FactKind.UNSAFE_BY_CONSTRUCTION if strength is Strength.BY_CONSTRUCTION else FactKind.UNTRACED
        message = f"The parameter `{taint.trail[0].name}`, whose callers are unknown, reaches {sink}."
    elif strength is Strength.TRUSTED:
        kind, message = (
            FactKind.TRUSTED_INPUT,
            f"Only the operator's own input, from {start}, reaches {sink}.",
        )
    else:
        kind = (
            FactKind.UNTRACED if strength in (Strength.UNTRACED, Strength.DOUBTED) else FactKind.INPUT_REACHES
        )
        verb = "may reach" if kind is FactKind.UNTRACED else "reaches"
        message = f"{ORIGINS.get(taint.origin, 'Data')} from {start} {verb} {sink}."
    facts = [charging.flow(kind, message, taint, hit.site), *_defence_facts(path, taint, charging)]
    if strength is Strength.INDIRECT:
        facts.append(
            charging.fact(
                FactKind.INDIRECT_INPUT, "An attacker must first get the text in there.", taint.trail[0].site
            )
        )
    if strength >= Strength.DOUBTED:
        facts += charging.exposure(path.trace.top)
    return charging.charge(hit.tag, hit.site, hit.run, message, facts)


def _defence_facts(path: Path, taint: Taint, charging: Charging) -> Iterator[Fact]:
    found = path.defence
    if found is None:
        guess = next((mark for mark in taint.marks if mark.kind == "unmodelled"), None)
        if guess and path.strength is Strength.DOUBTED:
            statement = f"We do not know what {charging.quote(guess.site)} does with it."
            yield charging.fact(FactKind.UNTRACED, statement, guess.site)
        return
    if found.mark is None or not found.mark.site.path:
        yield charging.fact(
            FactKind.GUARDED,
            found.reason if found.mark is None else "Only a truth value gets there.",
            path.hit.site,
        )
        return
    site, sanitiser = found.mark.site, found.mark.kind == "sanitiser"
    code = charging.quote(site)
    kind = FactKind.SANITISED if sanitiser else FactKind.GUARDED
    if found.strength == "fails":
        yield charging.fact(kind, f"The value passes {code} first.", site)
        kind = FactKind.WRONG_SANITISER if sanitiser else FactKind.GUARD_PASSABLE
    elif found.strength == "claimed":
        kind = FactKind.UNTRACED
    yield charging.fact(kind, f"{code} {found.reason}.", site)
