"""Input that reaches a sink. Each place is charged once, with the worst path that leads to it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from itertools import dropwhile, takewhile
from typing import NamedTuple

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.objects import Func
from codecourt.analysis.flow.taint import HOLE, SOME_MEMBER, Site, Taint
from codecourt.analysis.flow.traces import Trace
from codecourt.analysis.flow.values import VARIES
from codecourt.analysis.libraries.rows import HAZARD_BITS, Sink
from codecourt.analysis.program import Program
from codecourt.analysis.words import words
from codecourt.record import Charge, Fact, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.defences import Defence, defence
from codecourt.witnesses.code.names import key_of, source_of
from codecourt.witnesses.code.threats import threatens


class Danger(NamedTuple):
    target: str  # what the sink is, in plain words
    untraced: str = "never"  # when input of unknown origin is charged: always, if assembled, or never
    by_construction: bool = False  # assembling it from an open parameter is a flaw in itself
    stored: bool = False  # data from the database is a threat too
    minor: bool = False  # not worth a reader's time unless it is proven


DANGERS = {
    "sql-injection": Danger("an SQL query", "assembled", by_construction=True),
    "nosql-injection": Danger("a database filter"),
    "command-injection": Danger("a shell command", "always", by_construction=True),
    "code-injection": Danger("code that is run", "always", by_construction=True),
    "template-injection": Danger("the source of a template", "assembled"),
    "ldap-injection": Danger("an LDAP filter", "assembled", by_construction=True),
    "xpath-injection": Danger("an XPath query", "assembled", by_construction=True),
    "xss": Danger("unescaped HTML", stored=True),
    "path-traversal": Danger("a file path"),
    "ssrf": Danger("the address of a request that the server makes"),
    "open-redirect": Danger("the target of a redirect"),
    "unsafe-deserialisation": Danger("a deserialiser that can run code", "always"),
    "xxe": Danger("an XML parser that resolves external entities"),
    "log-injection": Danger("a line of the log", minor=True),
    "header-injection": Danger("a response header"),
    "session-poisoning": Danger("the session", minor=True),
    "regex-injection": Danger("a regular expression", minor=True),
    "mass-assignment": Danger("every field of a record", minor=True),
}
ORIGINS = {
    "request": "Request input",
    "browser": "Browser input",
    "model": "A language model's output",
    "archive": "A member's name",
    "stored": "Stored data",
    "identity": "Data in the session",
}
_SERVERS_OWN = ("", "message", "error", "status", "html")  # what a page's server words itself
_EXPECTED_TO_RUN = re.compile(
    r"\b(cmd|command|code|script|source|src|expr\w*|statement|eval\w*|exec\w*|run|shell|compile|args|argv|editor|program|template|path|file\w*|config\w*)s?\b"
)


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
        sinks: defaultdict[Site, list[Path]] = defaultdict(list)
        for hit in program.hits(hazard):
            sinks[hit.site] += _paths(hit, danger, program, charging)
        for paths in filter(None, sinks.values()):
            worst = _worst(paths)
            places: defaultdict[Site, list[Path]] = defaultdict(list)
            for path in paths if worst.strength >= Strength.INDIRECT else [worst]:
                if path.strength >= min(worst.strength, Strength.INDIRECT):
                    places[_place(path)].append(path)
            yield from (_charge(_worst(each), place, danger, charging) for place, each in places.items())


def _worst(paths: list[Path]) -> Path:
    return max(paths, key=lambda path: (path.strength, -len(path.trace.taint.trail) if path.trace else 0))


def _place(path: Path) -> Site:
    """The sink, unless it is in a helper that runs whatever it is given: then the fault is each caller's."""
    hit, trail = path.hit, path.trace.taint.trail if path.trace and path.strength >= Strength.INDIRECT else ()
    if isinstance(hit.row, Sink) and hit.row.where_built and path.strength is Strength.PROVEN:
        built = next((step.site for step in trail if step.action == "built"), hit.site)
        return hit.site if built.path == hit.site.path else built  # one `echo` in a layout prints every page
    passed = list(takewhile(lambda step: step.action == "passed", reversed(trail)))
    func = hit.run.func
    if not passed or func is None:
        return hit.site
    if any(param.name == hit.label for param in func.node.params):  # the caller chose the sink too
        return passed[0].site
    was_built = len(passed) < len(trail) and trail[-len(passed) - 1].action == "built"
    whole_filter = hit.tag == "nosql-injection" and hit.value.fields is None
    return passed[-1].site if whole_filter or (was_built and hit.tag == "sql-injection") else hit.site


def _paths(hit: Hit, danger: Danger, program: Program, charging: Charging) -> Iterator[Path]:
    value, hazard = hit.value, hit.tag
    assembled = value.text is not None and HOLE in value.text and bool(value.text.strip(HOLE))
    suspect = danger.untraced == "always" or (danger.untraced == "assembled" and assembled)
    suspect |= isinstance(hit.row, Sink) and hit.row.raw and (assembled or not hit.row.target)
    for trace in program.tracer.traces(value, hit.run):
        taint = trace.taint
        strength = _strength(taint, hit, danger, assembled, suspect, program, charging)
        if strength is None or (
            strength >= Strength.INDIRECT and not threatens(trace, hit, program, charging)
        ):
            continue
        found = defence(taint, hazard)
        if found and found.strength == "holds":
            strength = min(strength, Strength.DEFENDED)
        elif (
            (found and found.strength == "claimed")
            or _is_guess(taint, hit, assembled)
            or _may_not_be_html(taint, hit)
        ):
            strength = min(strength, Strength.DOUBTED)
        if strength >= Strength.INDIRECT or not danger.minor:
            yield Path(strength, hit, trace, found)
    if suspect and value.doubt & HAZARD_BITS[hazard]:
        yield Path(Strength.UNTRACED, hit)
    elif suspect and not value.taints and (value.const is VARIES or hazard != "sql-injection"):
        yield Path(Strength.CONSTANT, hit)


def _strength(
    taint: Taint,
    hit: Hit,
    danger: Danger,
    assembled: bool,
    suspect: bool,
    program: Program,
    charging: Charging,
) -> Strength | None:
    origin = taint.origin
    if origin == "parameter":
        return _of_parameter(taint, assembled, danger, program) if suspect else None
    if origin == "identity" and suspect and key_of(taint) in charging.poisoned_keys:
        return Strength.INDIRECT
    if origin == "operator":
        return Strength.TRUSTED if suspect else None
    if origin == "stored" and danger.stored and (assembled or (isinstance(hit.row, Sink) and hit.row.raw)):
        return Strength.INDIRECT
    if origin not in ORIGINS or origin in ("stored", "identity"):
        return Strength.UNTRACED if suspect and origin in ("stored", "identity") else None
    return Strength.PROVEN if origin in ("request", "browser") else Strength.INDIRECT


def _of_parameter(taint: Taint, assembled: bool, danger: Danger, program: Program) -> Strength | None:
    func, name = taint.root if isinstance(taint.root, tuple) else (None, "")
    if not isinstance(func, Func) or (
        program.is_called(func) and not (program.is_open(func) and danger.untraced == "always")
    ):
        return None
    # Nobody who calls a library expects an argument to be run, unless a name says so.
    expected = _EXPECTED_TO_RUN.search(words(f"{name} {func.name} {key_of(taint)}"))
    surprising = program.is_library and danger.untraced == "always" and not expected
    unsafe = danger.by_construction and (assembled or surprising) and key_of(taint) != "id"
    return Strength.BY_CONSTRUCTION if unsafe and func.scope.unit.shipped else Strength.UNTRACED


def _is_guess(taint: Taint, hit: Hit, assembled: bool) -> bool:
    """Data that went through calls of which we know nothing may not have come out of them."""
    if taint.has("unfilled") or taint.has("elsewhere") or _is_stray(taint):
        return True
    if taint.origin == "stored" and "global fetch" in source_of(taint) and key_of(taint) in _SERVERS_OWN:
        return True
    if taint.has("segment") and hit.tag == "path-traversal":  # `..` gets one folder up, and no further
        return True
    if taint.origin == "stored" and isinstance(hit.row, Sink) and "link" in hit.row.target:
        return True  # addresses are usually validated when they are stored
    return sum(mark.kind == "unmodelled" for mark in taint.marks) > (
        assembled and taint.origin not in ("stored", "parameter")
    )


def _may_not_be_html(taint: Taint, hit: Hit) -> bool:
    """JSON and event streams are written with the same calls as pages, once their type has been set."""
    if hit.tag != "xss" or (isinstance(hit.row, Sink) and hit.row.raw) or "<" in (hit.value.text or ""):
        return False
    return not {"dumps()", "stringify()"}.isdisjoint(taint.path)


def _is_stray(taint: Taint) -> bool:
    """Whether a member was read from an object that only has the input somewhere inside it."""
    vague = {SOME_MEMBER, *(f"{mark.detail}()" for mark in taint.marks if mark.kind == "unmodelled")}
    after = list(dropwhile(lambda key: key not in vague, taint.path))
    return any(not key.endswith((")", "]")) for key in after)


def _charge(path: Path, place: Site, danger: Danger, charging: Charging) -> Charge:
    hit, strength = path.hit, path.strength
    target = hit.row.target if isinstance(hit.row, Sink) else ""
    sink = f"{target or danger.target} ({charging.callee(hit)})"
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
    charge = charging.charge(hit.tag, place, hit.run if place == hit.site else path.trace.top, message, facts)
    if strength is Strength.BY_CONSTRUCTION:  # a file that builds its queries or commands this way
        return charge.model_copy(update={"group": place.path})
    if hit.tag == "path-traversal" or (hit.tag == "xss" and (target or taint.origin == "stored")):
        # One record printed in several places, or one path that is checked and then opened.
        first = taint.trail[0].site
        origin = "" if "global fetch" in source_of(taint) else f"{first.path} {charging.scope(first)}"
        scope = charge.scope if hit.tag == "path-traversal" else ""
        return charge.model_copy(update={"group": f"{place.path} {scope} {origin}"})
    return charge


def _defence_facts(path: Path, taint: Taint, charging: Charging) -> Iterator[Fact]:
    found = path.defence
    if found is None:
        if taint.has("unfilled"):
            yield charging.fact(
                FactKind.UNTRACED, "We found no input that is stored in this field.", path.hit.site
            )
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
