"""Reads the `rules` table of a config file. Each mistake is reported with its line."""

import re
import tomllib
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import lru_cache
from math import prod
from typing import Annotated, Any, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from codecourt.analysis.languages import LANGUAGES
from codecourt.analysis.libraries import rows
from codecourt.analysis.libraries.catalogue import CALLED, expand
from codecourt.record import CourtError, Rule, Severity
from codecourt.settings import ConfigText
from codecourt.witnesses import all_rules
from codecourt.witnesses.code.custom_lines import Keys, line_of
from codecourt.witnesses.code.custom_patterns import GRAMMARS, matchers
from codecourt.witnesses.custom_rules import CustomRules, Pattern

S = TypeVar("S", bound=Struct)

ROW_TYPES: dict[str, type[rows.Row]] = {
    "sources": rows.Source,
    "sinks": rows.Sink,
    "sanitisers": rows.Sanitiser,
    "checks": rows.Check,
}
_HAZARDS, _ORIGINS = get_args(rows.Hazard), get_args(rows.Origin)
_CHOICES = {
    "hazard": _HAZARDS,
    "clears": _HAZARDS,
    "origin": _ORIGINS,
    "needs": _ORIGINS,
    "severity": tuple(Severity),
    "language": tuple(language.name for language in LANGUAGES if language.name in GRAMMARS),
}
_IMPACTS = dict(zip(Severity, (0.95, 0.8, 0.55, 0.25, 0.05), strict=True))
_MINUTES = 15
_MOST_NAMES = 1000  # that the braces of one name may stand for

_PART = r"(?:[\w$@%=\\-]+|[?*])(?:\(\))*"
_NAME = re.compile(rf"{_PART}(?:[./]{_PART})*")
_OPTION = r"(?:-?\d+:?|\*\*?|[^\W\d][\w-]*)(?:\.(?:\d+|[^\W\d][\w-]*))*"
_SELECTOR = re.compile(rf"{_OPTION}(?:\|{_OPTION})*")
_Text = Annotated[str, Meta(pattern=r"\S")]


class _PatternEntry(Struct, kw_only=True):
    id: str
    language: str
    pattern: _Text
    message: _Text
    severity: Severity
    cwe: Annotated[int, Meta(ge=1)] | None = None
    fix: _Text = "Change the code as the message says."


class _Mistake(Exception):
    def __init__(self, keys: Keys, problem: str) -> None:
        super().__init__(problem)
        self.keys = keys


@lru_cache(maxsize=2)
def read_custom_rules(config: ConfigText) -> CustomRules:
    def locate(keys: Keys) -> str:
        return f"{config.name}:{line_of(config.text, ('rules', *keys))}"

    try:
        table = _table(tomllib.loads(config.text)["rules"], (), (*(x.name for x in LANGUAGES), "patterns"))
        patterns = tuple(_patterns(table.pop("patterns", [])))
        return CustomRules({name: _sheet(table[name], (name,)) for name in table}, patterns, locate)
    except _Mistake as mistake:
        raise CourtError(f"{locate(mistake.keys)}: {mistake}") from None


def _sheet(given: object, keys: Keys) -> rows.Sheet:
    sheet = rows.Sheet()
    for kind, entries in _table(given, keys, ROW_TYPES).items():
        for at, entry in _entries(entries, (*keys, kind)):
            row = _convert(entry, at, ROW_TYPES[kind])
            _check_names(row, at)
            _check_selectors(row, at)
            getattr(sheet, kind).append(row)
    return sheet


def _check_names(row: rows.Row, keys: Keys) -> None:
    if not row.at:
        raise _Mistake((*keys, "at"), "at names nothing")
    for index, written in enumerate(row.at):
        at = (*keys, "at", index)
        if prod(part.count(",") + 1 for part in written.split("{")) > _MOST_NAMES:
            raise _Mistake(at, f"the braces of one name may stand for at most {_MOST_NAMES:,} names")
        for name in expand(written):
            if not _NAME.fullmatch(name):
                raise _Mistake(at, f"{written!r} is not a dotted name, such as shop.database.run_query")
            if name.endswith(CALLED) and not isinstance(row, rows.Source):
                raise _Mistake(at, f"name the function itself, {name.removesuffix(CALLED)}, without ()")


def _check_selectors(row: rows.Row, keys: Keys) -> None:
    selectors: dict[Keys, str] = {("arg",): getattr(row, "arg", "*")}
    for field, conditions in (("when", row.when), ("unless", row.unless)):
        for selector, expected in conditions.items():
            selectors[field, selector] = selector
            try:
                re.compile(str(expected))
            except (re.error, OverflowError, RecursionError) as error:
                problem = f"{expected!r} is not a valid regular expression: {error}"
                raise _Mistake((*keys, field, selector), problem) from None
    for at, selector in selectors.items():
        if not _SELECTOR.fullmatch(selector):
            problem = f"{selector!r} does not select an argument; write such as 0, 1:, *, self, sql or 0|sql"
            raise _Mistake((*keys, *at), problem)


def _patterns(given: object) -> Iterator[Pattern]:
    taken = set(all_rules())
    for keys, table in _entries(given, ("patterns",)):
        entry = _convert(table, keys, _PatternEntry)
        if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", entry.id):
            raise _Mistake((*keys, "id"), f"write the id {entry.id!r} in lower-case words joined by hyphens")
        if entry.id in taken:
            raise _Mistake((*keys, "id"), f"there is already a rule with the id {entry.id}")
        taken.add(entry.id)
        if not (usable := matchers(entry.pattern, entry.language)):
            problem = f"the pattern does not parse as one expression or statement of {entry.language}"
            raise _Mistake((*keys, "pattern"), problem)
        message = " ".join(entry.message.split())
        rule = Rule(
            id=entry.id,
            witness="code",
            title=entry.id.replace("-", " ").capitalize(),
            cwe=entry.cwe,
            impact=_IMPACTS[entry.severity],
            why=message,
            fix=" ".join(entry.fix.split()),
            language=entry.language,
            unsafe_example="",
            safe_example="",
            minutes=_MINUTES,
        )
        yield Pattern(rule, entry.language, usable, entry.pattern)


def _convert(given: object, keys: Keys, kind: type[S]) -> S:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    table = _table(given, keys, fields)
    for name, value in table.items():
        for choice in (value if isinstance(value, list) else [value]) if name in _CHOICES else ():
            _choose(str(choice), (*keys, name), _CHOICES[name], name.replace("clears", "hazard"))
        try:
            msgspec.convert(value, fields[name].type)
        except msgspec.ValidationError as error:
            raise _Mistake((*keys, name), f"{name}: {_plainly(error)}") from None
    if missing := [name for name, field in fields.items() if field.required and name not in table]:
        raise _Mistake(keys, f"this entry lacks {' and '.join(missing)}")
    return msgspec.convert(table, kind)


def _plainly(error: msgspec.ValidationError) -> str:
    problem = str(error).partition(" - at ")[0].replace("Expected", "expected")
    if "regex" in problem:
        return "must not be blank"
    names = {"`str`": "a string in quotes", "`array`": "a list", "`object`": "a table", "`int`": "a number"}
    return re.sub(r"`\w+`", lambda name: names.get(name[0], name[0]), problem)


def _table(given: object, keys: Keys, known: Collection[str]) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise _Mistake(keys, f"expected a table here, with keys among {', '.join(known)}")
    for key in given:
        _choose(key, (*keys, key), known, "key" if keys else "language")
    return given


def _entries(given: object, keys: Keys) -> list[tuple[Keys, object]]:
    if not isinstance(given, list):
        raise _Mistake(keys, f"write each entry under its own [[rules.{'.'.join(map(str, keys))}]] line")
    return [((*keys, index), entry) for index, entry in enumerate(given)]


def _choose(given: str, keys: Keys, known: Collection[str], noun: str) -> None:
    if given not in known:
        close = get_close_matches(given.lower(), known, n=1, cutoff=0.75)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
        raise _Mistake(keys, f"unknown {noun} {given!r}; {hint}")
