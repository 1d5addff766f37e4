"""Which code is worth interpreting, judged by the words in it.

Code that no entry point reaches can hold a finding only if it names something that a library row
describes. A cue is the last word of such a name, in a file that also has a word leading to its type.
"""

from __future__ import annotations

import re
from collections import defaultdict

from codecourt.analysis.libraries import rows
from codecourt.analysis.libraries.catalogue import Catalogue, Symbol

Words = set[bytes]

_SEPARATORS = bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
INPUT = {"request", "browser", "model", "archive"}
# These matter only on a path from some input, and that input's own cue leads to them.
_ONLY_WHEN_TRACED = {
    "nosql-injection", "log-injection", "header-injection", "session-poisoning", "regex-injection", "mass-assignment",
    "db-read", "db-write", "db-new", "sql", "log", "responds", "refuses", "next", "hashes", "writes-file", "sets-header",
}  # fmt: skip


class Cues:
    def __init__(self, catalogue: Catalogue) -> None:
        self._leads: defaultdict[str, Words] = defaultdict(set)  # a `%type` -> the words that lead to it
        self._anchors: dict[bytes, Words | None] = {}  # a cue -> its file needs one of these; None for any file
        self._flaws: Words = set()
        for name, symbol in catalogue.parameters.items():
            self._leads[_root(symbol)].add(name.encode())
        for _ in range(3):  # a type may lead to another
            for symbol in catalogue.symbols:
                if symbol.base is not None:
                    self._leads[_root(symbol.base)] |= self._anchors_of(symbol) or {_last(symbol)}
        for symbol in catalogue.symbols:
            flaw = any(map(_is_flaw, symbol.rows))
            opens = any(isinstance(row, rows.Route | rows.Mount) for row in symbol.rows)
            if flaw or opens or any(row.origin in INPUT for row in symbol.sources):
                self._add(symbol, flaw)

    def in_file(self, words: Words) -> Words:
        return {
            cue
            for cue in words & self._anchors.keys()
            if (anchors := self._anchors[cue]) is None or not anchors.isdisjoint(words)
        }

    def may_hold_flaw(self, words: Words) -> bool:
        return not self._flaws.isdisjoint(self.in_file(words))

    def _add(self, symbol: Symbol, flaw: bool) -> None:
        cue, anchors = _last(symbol), self._anchors_of(symbol)
        known = self._anchors.get(cue, set())
        self._anchors[cue] = None if known is None or not anchors else known | anchors
        if flaw:
            self._flaws.add(cue)

    def _anchors_of(self, symbol: Symbol) -> Words:
        root = _root(symbol)
        if root == "?":
            return set()
        if root == "global":
            return set(_spoken(symbol)[1:-1][:1])
        return self._leads[root] | (set() if root.startswith("%") else set(_spoken(symbol)[:1]))


def words_in(source: bytes) -> Words:
    return set(source.translate(_SEPARATORS).split())


def _is_flaw(row: rows.Row) -> bool:
    kind = row.hazard if isinstance(row, rows.Sink) else row.tag if isinstance(row, rows.Effect) else None
    return kind is not None and kind not in _ONLY_WHEN_TRACED


def _root(symbol: Symbol) -> str:
    return re.split(r"[.(]", symbol.name)[0]


def _spoken(symbol: Symbol) -> list[bytes]:
    return re.sub(r"%\w+", "", symbol.name).encode().translate(_SEPARATORS).split()


def _last(symbol: Symbol) -> bytes:
    return [b"", *_spoken(symbol)][-1]
