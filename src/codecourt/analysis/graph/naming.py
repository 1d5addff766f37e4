"""Finds the one symbol that a user means by a name, a qualified name, a file or a line."""

import re
from difflib import get_close_matches
from posixpath import splitext

from codecourt.analysis.graph.building import Graph
from codecourt.record import CourtError
from codecourt.record.graph import Symbol, SymbolKind

_DEFINITIONS = (SymbolKind.FUNCTION, SymbolKind.CLASS)
_PLACE = re.compile(r"(?P<file>.+?)(?::(?P<line>\d{1,9})(?::\d+)?|::?(?P<name>[^:/]+))?")
_MOST_SHOWN = 8


def look_up(graph: Graph, spelling: str) -> Symbol:
    wanted = spelling.strip().removesuffix("()").replace("\\", "/").removeprefix("./")
    if not wanted:
        raise CourtError("the symbol is an empty string; give a name, a file or FILE:LINE")
    found = _at_place(graph, wanted) or _named(list(graph.symbols), wanted)
    if not found:
        names = {name for each in graph.symbols for name in (each.name, _parts(each)[-1])}
        close = get_close_matches(wanted, sorted(names), cutoff=0.75)
        hint = f"did you mean {' or '.join(close)}?" if close else "give a name, a file or FILE:LINE"
        raise CourtError(f"no function, class, endpoint or analysed file is named '{spelling}'; {hint}")
    if len(found) > 1:
        shown = ", ".join(map(_spelt, found[:_MOST_SHOWN]))
        rest = f" and {len(found) - _MOST_SHOWN} more" if len(found) > _MOST_SHOWN else ""
        raise CourtError(f"'{spelling}' is ambiguous; give one of {shown}{rest}")
    return found[0]


def _at_place(graph: Graph, wanted: str) -> list[Symbol]:
    place = _PLACE.fullmatch(wanted)
    if place is None:
        return []
    files = [each for each in graph.symbols if each.kind is SymbolKind.FILE]
    files = [file for file in files if file.path == place["file"]] or [
        file for file in files if file.path.endswith(f"/{place['file']}")
    ]
    paths = {file.path for file in files}
    inside = [each for each in graph.symbols if each.path in paths]
    if place["name"]:
        return _named(inside, place["name"])
    if not place["line"] or len(files) != 1:
        return files
    line, file = int(place["line"]), files[0]
    if not 1 <= line <= file.end_line:
        raise CourtError(f"{file.path} has no line {line}; its code ends on line {file.end_line}")
    around = [each for each in inside if each.line <= line <= each.end_line and each is not file]
    around = [each for each in around if each.kind in _DEFINITIONS] or around
    return [min(around, key=lambda each: each.end_line - each.line, default=file)]


def _named(symbols: list[Symbol], wanted: str) -> list[Symbol]:
    parts = re.split(r"[./]", wanted)
    found = [each for each in symbols if each.name == wanted or _parts(each)[-len(parts) :] == parts]
    # A function is often named as its file or its command is.
    return [each for each in found if each.kind in _DEFINITIONS] or found


def _parts(symbol: Symbol) -> list[str]:
    """Its qualified name: `shop/catalogue.py` and `Shelf.find` give shop, catalogue, Shelf, find."""
    if symbol.kind.is_entry:
        return [symbol.name]
    module = re.split(r"[./]", splitext(symbol.path)[0].removesuffix("/__init__"))
    return module if symbol.kind is SymbolKind.FILE else [*module, *symbol.name.split(".")]


def _spelt(symbol: Symbol) -> str:
    return symbol.path if symbol.kind is SymbolKind.FILE else f"{symbol.path}:{symbol.line} ({symbol.name})"
