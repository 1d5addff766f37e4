"""The code graph's answers, as a Mermaid flowchart. Text from the target appears only in escaped labels."""

import re
from collections.abc import Hashable, Iterator
from posixpath import dirname
from typing import NamedTuple

from codecourt.record.graph import Answer, Link, Question, Relation, Symbol, SymbolKind
from codecourt.reports import wording
from codecourt.reports.inert import inert

# By default Mermaid refuses a chart of more than 500 edges or 50,000 characters.
MAX_EDGES = 500
MAX_CHARACTERS = 49_000

_LONGEST_LABEL = 200
_FILES_SHOWN_SINGLY = 40
# Inside quotes Mermaid still reads HTML, Markdown, icons, directives, bare links and `direction TB`.
_LIVE = re.compile(r"[^\w ./,()-]|(?<![^\W_])_|_(?![^\W_])|^[\d-]|(?<=direction) |(?<=www)\.", re.IGNORECASE)
_BOX, _ROUND, _DOUBLE, _DRUM, _SLANTED = '["{}"]', '(["{}"])', '[["{}"]]', '[("{}")]', '[/"{}"/]'


class _Node(NamedTuple):
    key: Hashable
    shape: str
    lines: tuple[str, ...]


class _Edge(NamedTuple):
    source: _Node
    label: str
    target: _Node


def render_mermaid(answer: Answer) -> str:
    lines = ["flowchart LR"]
    ids: dict[Hashable, str] = {}

    def id_of(node: _Node) -> str:
        if node.key not in ids:
            ids[node.key] = f"n{len(ids)}"
            lines.append(f"  {ids[node.key]}{node.shape.format('<br>'.join(map(_escaped, node.lines)))}")
        return ids[node.key]

    if answer.subject:
        lines.append(f"  style {id_of(_node(answer.subject))} stroke-width:3px")
    edges = list(dict.fromkeys(_edges(answer)))
    for drawn, edge in enumerate(edges):
        if drawn == MAX_EDGES or sum(map(len, lines)) + len(lines) > MAX_CHARACTERS - 20 * _LONGEST_LABEL:
            id_of(_Node(None, _BOX, (f"And {len(edges) - drawn:,} more links, too many to draw",)))
            break
        source, target = id_of(edge.source), id_of(edge.target)
        lines.append(f"  {source} -->{f'|{edge.label}|' if edge.label else ''} {target}")
    if not ids:
        id_of(_Node(None, _BOX, (f"Nothing to draw for {answer.target}",)))
    return "\n".join(lines) + "\n"


def _edges(answer: Answer) -> Iterator[_Edge]:
    if answer.question is Question.ROUTES:
        yield from _surface(answer)
    elif answer.question is Question.OVERVIEW:
        yield from _imports(answer.links)
    else:
        ends = {end for link in answer.links for end in (link.source, link.target)}
        for member in answer.symbols[1:]:
            if member in ends:
                yield _Edge(_node(answer.symbols[0]), Relation.CONTAINS, _node(member))
        for link in answer.links:
            label = "" if link.relation is Relation.CALLS else link.relation
            yield _Edge(_node(link.source), label, _node(link.target))


def _surface(answer: Answer) -> Iterator[_Edge]:
    for route in answer.routes:
        title = f"{','.join(route.methods)} {route.url}"
        entry = _Node(route, _ROUND, (title, f"protection - {wording.protection(route)}"))
        handler = _Node((route.path, route.line), _BOX, (route.handler, f"{route.path}:{route.line}"))
        yield _Edge(entry, "", handler)
        for verb, models in (("reads", route.reads), ("writes", route.writes)):
            yield from (_Edge(handler, verb, _Node(model, _DRUM, (model,))) for model in models)


def _imports(links: tuple[Link, ...]) -> Iterator[_Edge]:
    """Between files or, in a larger project, between folders as deep as stay legible."""
    places = {end.path: end.path for link in links for end in (link.source, link.target)}
    depth = max((path.count("/") for path in places), default=0)
    while len(set(places.values())) > _FILES_SHOWN_SINGLY and depth:
        places = {path: "/".join(dirname(path).split("/")[:depth]) + "/" for path in places}
        depth -= 1
    for link in links:
        source, target = places[link.source.path], places[link.target.path]
        if source != target:
            yield _Edge(_Node(source, _SLANTED, (source,)), "", _Node(target, _SLANTED, (target,)))


def _node(symbol: Symbol) -> _Node:
    if symbol.kind is SymbolKind.FILE:
        return _Node(symbol, _SLANTED, (symbol.path,))
    shape = _ROUND if symbol.kind.is_entry else _DOUBLE if symbol.kind is SymbolKind.CLASS else _BOX
    return _Node(symbol, shape, (symbol.name, f"{symbol.path}:{symbol.line}"))


def _escaped(text: str) -> str:
    return _LIVE.sub(lambda live: f"#{ord(live[0])};", inert(text)[:_LONGEST_LABEL])
