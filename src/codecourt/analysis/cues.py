"""Which code is worth interpreting, judged by the words in it.

Code that no entry point reaches can hold a finding only if it names something that a library row
describes. A cue is the last word of such a name, in a file that also has a word leading to its type.
"""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from codecourt.analysis.libraries import rows
from codecourt.analysis.libraries.catalogue import Catalogue, Symbol

Words = set[bytes]

_SEPARATORS = bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
INPUT = {"request", "browser", "model", "archive"}
# Other sinks matter only on a path from some input, and that input's own cue leads to them.
CHARGED_UNTRACED = {
    "sql-injection", "command-injection", "code-injection", "template-injection", "ldap-injection",
    "xpath-injection", "unsafe-deserialisation",
}  # fmt: skip
# Effects that matter only inside an endpoint.
_CONTEXT = {
    "db-read", "db-write", "db-new", "sql", "log", "responds", "refuses", "next", "hashes", "writes-file",
    "deletes-files", "sets-header", "session-write", "password-hash", "password-check",
}  # fmt: skip


class Cue(NamedTuple):
    anchors: Words  # the file needs one of these, if there are any
    near: bool  # so does the function: requests and their kin go by conventional names
    sink: bool
    alone: bool  # it counts in tests and examples too


class Cues:
    def __init__(self, catalogue: Catalogue) -> None:
        self._leads: defaultdict[str, Words] = defaultdict(set)  # a `%type` -> the words that lead to it
        for name, symbol in catalogue.parameters.items():
            self._leads[_root(symbol)].add(name.encode())
        conventional = set(self._leads)
        for _ in range(3):  # a type may lead to another
            for symbol in catalogue.symbols:
                if symbol.base is not None and not (_root(symbol) == "?" and symbol.rows):
                    self._leads[_root(symbol.base)] |= self._anchors_of(symbol) or {_last(symbol)}
        self._cues: defaultdict[bytes, list[Cue]] = defaultdict(list)
        for style in catalogue.styles.values():
            for word in style.signature[-1:]:
                self._cues[word.encode()].append(Cue(set(), near=False, sink=False, alone=False))
        for symbol in catalogue.symbols:
            reasons = [
                *filter(_opens_or_harms, symbol.rows),
                *(row for row in symbol.sources if row.origin in INPUT),
            ]
            for row in reasons:
                anchors = {word.encode() for word in row.cues} or self._anchors_of(symbol)
                by_name = _root(symbol) in conventional or _root(symbol) == "global"
                near = by_name and isinstance(row, rows.Source | rows.Route | rows.Mount) and bool(anchors)
                self._cues[_last(symbol)].append(
                    Cue(anchors, near, isinstance(row, rows.Sink), _stands_alone(row))
                )

    def in_file(self, words: Words) -> dict[bytes, list[Cue]]:
        found = {
            word: [cue for cue in self._cues[word] if not cue.anchors or not cue.anchors.isdisjoint(words)]
            for word in words & self._cues.keys()
        }
        return {word: cues for word, cues in found.items() if cues}

    def stands_out(self, words: Words) -> bool:
        """Whether a file that does not ship could hold a finding of its own."""
        return any(cue.alone for cues in self.in_file(words).values() for cue in cues)

    def _anchors_of(self, symbol: Symbol) -> Words:
        root = _root(symbol)
        if root == "?":
            return set()
        if root == "global":
            return set(_spoken(symbol)[1:-1][:1])
        return self._leads[root] | (set() if root.startswith("%") else set(_spoken(symbol)[:1]))


def words_in(source: bytes) -> Words:
    return set(source.translate(_SEPARATORS).split())


def _opens_or_harms(row: rows.Row) -> bool:
    if isinstance(row, rows.Sink):
        return row.hazard in CHARGED_UNTRACED or row.raw
    return isinstance(row, rows.Route | rows.Mount) or (
        isinstance(row, rows.Effect) and row.tag not in _CONTEXT
    )


def _stands_alone(row: rows.Row) -> bool:
    if isinstance(row, rows.Sink):
        return (
            row.hazard in ("command-injection", "code-injection", "unsafe-deserialisation")
            or "SELECT" in row.cues
        )
    if isinstance(row, rows.Route):
        return "methods" in row.methods  # `route`, unlike `get`, is a word that few tests use
    return isinstance(row, rows.Mount) and row.routers == "result"


def _root(symbol: Symbol) -> str:
    return re.split(r"[.(]", symbol.name)[0]


def _spoken(symbol: Symbol) -> list[bytes]:
    return re.sub(r"%\w+", "", symbol.name).encode().translate(_SEPARATORS).split()


def _last(symbol: Symbol) -> bytes:
    return [b"", *_spoken(symbol)][-1]
