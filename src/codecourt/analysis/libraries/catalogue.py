"""All rows of one language, in a tree of names that the interpreter walks as the code does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from importlib.resources import files

import msgspec

from codecourt.analysis.libraries.own import OwnRows
from codecourt.analysis.libraries.rows import Row, Sheet, Source, Style

CALLED = "()"
_LONGEST_NAME = 10  # of what no row describes: chains of calls would grow the tree without end


class Symbol:
    """One name in a library, such as `flask.request.args` or `sqlite3.connect()`."""

    __slots__ = ("_found", "base", "depth", "described", "members", "name", "rows", "sources")

    def __init__(self, name: str, depth: int, described: bool) -> None:
        self.name = name
        self.depth = depth
        self.described = described
        self.base: Symbol | None = None
        self.members: dict[str, Symbol] = {}
        self.rows: list[Row] = []
        self.sources: list[Source] = []
        self._found: dict[str, Symbol] = {}

    def __repr__(self) -> str:
        return self.name

    def lineage(self) -> Iterator[Symbol]:
        symbol: Symbol | None = self
        while symbol is not None:
            yield symbol
            symbol = symbol.base

    def member(self, name: str) -> Symbol:
        found = self._found.get(name)
        if found is None:
            found = self._found[name] = self._find(name)
        return found

    def _find(self, name: str) -> Symbol:
        for key in (name,) if name == CALLED or name.endswith("=") else (name, "*"):
            for symbol in self.lineage():
                if key in symbol.members:
                    return symbol.members[key]
        return self if self.depth >= _LONGEST_NAME and not self.described else self.child(name, False)

    def child(self, name: str, described: bool) -> Symbol:
        dot = "." if self.name and name != CALLED else ""
        return Symbol(f"{self.name}{dot}{name}", self.depth + 1, described)


class Catalogue:
    def __init__(self, sheets: Iterable[Sheet]) -> None:
        self.root = Symbol("", 0, True)
        self.anything = Symbol("?", 0, True)  # members of a value whose type is unknown: `?.name`
        self.parameters: dict[str, Symbol] = {}
        self.own = OwnRows()
        self.styles: dict[str, Style] = {}
        self.symbols: list[Symbol] = []
        for sheet in sheets:
            self._add(sheet)
        self._inherit()
        self.globals = self._declare("global")  # names that need no import
        self.attributes = {
            name: symbol
            for name, symbol in self.anything.members.items()
            if symbol.sources or (symbol.base and not symbol.rows)
        }
        self.stores = {
            name[:-1]: symbol for name, symbol in self.anything.members.items() if name.endswith("=")
        }

    @classmethod
    def of(cls, language: str, users: Sheet | None = None) -> Catalogue:
        folder = files(__package__) / language
        data = sorted(folder.iterdir(), key=lambda file: file.name)
        users = users or Sheet()
        catalogue = cls([*(msgspec.toml.decode(file.read_bytes(), type=Sheet) for file in data), users])
        for row in users.rows():
            for name in (name for pattern in row.at for name in expand(pattern)):
                catalogue.own.add(name, row)
        return catalogue

    def find(self, name: str) -> Symbol:
        symbol = self.root
        for part in _parts(name):
            symbol = symbol.member(part)
        return symbol

    def _add(self, sheet: Sheet) -> None:
        self.styles |= sheet.styles
        for pattern, base in sheet.types.items():
            for name in expand(pattern):
                self._declare(name).base = self._declare(base)
        for pattern, kind in sheet.parameters.items():
            self.parameters |= dict.fromkeys(expand(pattern), self._declare(kind))
        for row in sheet.rows():
            for pattern in row.at:
                for symbol in map(self._declare, expand(pattern)):
                    if isinstance(row, Source):
                        symbol.sources.append(row)
                    else:
                        symbol.rows.append(row)

    def _declare(self, name: str) -> Symbol:
        parts = _parts(name)
        symbol = self.root
        if parts[0] == "?":
            symbol, parts = self.anything, parts[1:]
        for part in parts:
            if part not in symbol.members:
                symbol.members[part] = symbol.child(part, True)
                self.symbols.append(symbol.members[part])
            symbol = symbol.members[part]
        return symbol

    def _inherit(self) -> None:
        """A member extends its namesake in the base type, and a type has its bases' rows."""
        for symbol in self.symbols:  # parents come before their members
            for name, member in symbol.members.items():
                if member.base is None and symbol.base is not None:
                    inherited = (base.members[name] for base in symbol.base.lineage() if name in base.members)
                    member.base = next(inherited, None)
        own = {symbol: (symbol.rows, symbol.sources) for symbol in self.symbols}
        for symbol in self.symbols:
            if symbol.base is not None:
                symbol.rows = [row for base in symbol.lineage() for row in own[base][0]]
                symbol.sources = [row for base in symbol.lineage() for row in own[base][1]]


def expand(pattern: str) -> list[str]:
    """`os.{system,popen}` stands for both names."""
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if braces is None:
        return [pattern]
    head, tail = pattern[: braces.start()], pattern[braces.end() :]
    return [name for option in braces[1].split(",") for name in expand(head + option.strip() + tail)]


def _parts(name: str) -> list[str]:
    return re.split(r"[./]", name.replace(CALLED, f".{CALLED}"))
