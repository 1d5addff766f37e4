"""What can be asked of the code graph."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from codecourt.analysis.coverage import unmodelled_components
from codecourt.analysis.graph.building import ANONYMOUS, Graph, graph_of
from codecourt.analysis.graph.naming import look_up
from codecourt.analysis.lowering import room_for_trees
from codecourt.analysis.program import Program
from codecourt.analysis.web.surface import attack_surface
from codecourt.record.graph import Answer, Link, Question, Relation, Symbol, SymbolKind

Steps = Callable[[Symbol], Iterable[tuple[Link, Symbol]]]  # the links to follow, and where each leads

_RUNS = (Relation.CALLS, Relation.PASSES)
_MOST_CALLED = 10


def ask(program: Program, question: Question, spelling: str = "", depth: int = 1) -> Answer:
    """`spelling` names the symbol. `depth` is how many calls away callers and callees may be."""
    sources = program.sources
    with room_for_trees():
        found: dict[str, Any]
        if question is Question.ROUTES:
            found = {"routes": attack_surface(program)}
        elif question is Question.OVERVIEW:
            found = _overview(graph_of(program))
        else:
            graph = graph_of(program)
            subject = look_up(graph, spelling)
            alone = subject.kind is SymbolKind.FUNCTION and question is not Question.CALLEES
            members = [subject] if alone else _with_members(graph, subject)
            links = _links(graph, question, members, depth)
            found = {"subject": subject, "symbols": members, "links": links}
    gaps = [skip for skip in (*program.skipped, *unmodelled_components(sources)) if skip.gap]
    return Answer(question=question, target=sources.snapshot.subject.name, gaps=tuple(gaps), **found)


def _overview(graph: Graph) -> dict[str, Any]:
    links = [link for each in graph.outgoing.values() for link in each]
    shipped = [link for link in links if not link.source.test]
    called = Counter(
        link.target
        for link in shipped
        if link.relation is Relation.CALLS and link.target.kind is SymbolKind.FUNCTION
    )
    return {
        "symbols": [each for each in graph.symbols if each.kind.is_entry and not each.test],
        "links": [link for link in shipped if link.relation is Relation.IMPORTS],
        "counts": Counter([*(each.kind for each in graph.symbols), *(link.relation for link in links)]),
        "most_called": [(each, count) for each, count in called.most_common(_MOST_CALLED) if count > 1],
    }


def _links(graph: Graph, question: Question, members: list[Symbol], depth: int) -> list[Link]:
    """Links that stay inside a file or a class are no answer to a question about it."""
    inside = set(members)

    def onward(symbol: Symbol) -> Iterator[tuple[Link, Symbol]]:
        for link in graph.outgoing[symbol]:
            if link.relation in _RUNS or (link.relation is not Relation.CONTAINS and symbol in inside):
                yield link, link.target

    def back(symbol: Symbol) -> Iterator[tuple[Link, Symbol]]:
        for link in graph.incoming[symbol]:
            if link.relation in _RUNS or (link.relation is not Relation.CONTAINS and symbol in inside):
                yield link, link.source

    def leading_to(symbol: Symbol) -> Iterator[tuple[Link, Symbol]]:
        """A callback runs because of the function that made it, not for each user of what calls it."""
        links = graph.incoming[symbol]
        calls = [link for link in links if link.relation in _RUNS]
        makers = [
            link
            for link in links
            if link.relation is Relation.CONTAINS and link.source.kind is SymbolKind.FUNCTION
        ]
        if makers and symbol.name.endswith(ANONYMOUS):
            calls = [link for link in calls if link.source.kind.is_entry]
        return ((link, link.source) for link in calls or makers)

    def dependants(symbol: Symbol) -> Iterator[tuple[Link, Symbol]]:
        """A change to a file reaches whatever imports it; a change to one function does not."""
        yield from leading_to(symbol)
        for link in graph.incoming[symbol]:
            imports = link.relation is Relation.IMPORTS and members[0].kind is SymbolKind.FILE
            if imports or link.relation is Relation.INHERITS:
                yield link, link.source

    if question is Question.CHAIN:
        return _chains(_walk(members, leading_to))
    if question is Question.IMPACT:
        return list(_walk(members, dependants).values())
    steps = back if question is Question.CALLERS else onward
    near = [*members, *_walk(members, steps, depth - 1)]
    within = inside if len(members) > 1 else set()
    return [link for symbol in near for link, other in steps(symbol) if other not in within]


def _walk(starts: list[Symbol], steps: Steps, depth: int | None = None) -> dict[Symbol, Link]:
    """Each symbol that can be reached, with the last link of a shortest way to it."""
    reached: dict[Symbol, Link] = {}
    seen, frontier, level = set(starts), starts, 0
    while frontier and level != depth:
        current, frontier, level = frontier, [], level + 1
        for symbol in current:
            for link, other in steps(symbol):
                if other not in seen:
                    seen.add(other)
                    reached[other] = link
                    frontier.append(other)
    return reached


def _chains(reached: dict[Symbol, Link]) -> list[Link]:
    """Only the links that lie on the way from an entry point."""
    needed: set[Symbol] = set()
    for symbol in reached:
        if symbol.kind.is_entry and not symbol.test:
            while symbol in reached and symbol not in needed:
                needed.add(symbol)
                symbol = reached[symbol].target
    return [link for symbol, link in reached.items() if symbol in needed]


def _with_members(graph: Graph, subject: Symbol) -> list[Symbol]:
    """A file or a class stands for all that it holds, and a function calls what its closures call."""

    def contents(symbol: Symbol) -> Iterator[tuple[Link, Symbol]]:
        return ((link, link.target) for link in graph.outgoing[symbol] if link.relation is Relation.CONTAINS)

    return [subject, *_walk([subject], contents)]
