"""The code graph's answers, for a terminal."""

from collections.abc import Iterable

from codecourt.record import Route
from codecourt.record.graph import Answer, Link, Question, Relation, Symbol, SymbolKind
from codecourt.reports import Screen, wording
from codecourt.reports.page import Page
from codecourt.reports.sorting import group
from codecourt.reports.wording import count

_FROM_BELOW = {
    Relation.CALLS: "called by",
    Relation.PASSES: "wraps",
    Relation.IMPORTS: "imported by",
    Relation.CONTAINS: "defined in",
    Relation.INHERITS: "inherited by",
}
_COUNTED = {
    SymbolKind.FILE: "Files",
    SymbolKind.CLASS: "Classes",
    SymbolKind.FUNCTION: "Functions",
    Relation.CALLS: "Calls",
    Relation.IMPORTS: "Imports",
    Relation.INHERITS: "Base classes",
}
_ENTRIES = {SymbolKind.ENDPOINT: "endpoint", SymbolKind.MAIN: "main block", SymbolKind.SCRIPT: "script"}
_BRIEF_LIST = 20


def render_graph_text(answer: Answer, screen: Screen) -> str:
    page = Page(screen)
    if answer.subject is None:
        (_routes if answer.question is Question.ROUTES else _overview)(answer, page)
    elif answer.question is Question.CHAIN:
        _chains(answer, answer.subject, page)
    elif answer.question is Question.IMPACT:
        _impact(answer, answer.subject, page)
    else:
        _tree(answer, answer.subject, page)
    return page.text()


def _overview(answer: Answer, page: Page) -> None:
    page.heading(f"Code graph of {answer.target}")
    for key, label in _COUNTED.items():
        page.line(f"{label:<14}{answer.counts.get(key, 0):>7,}")
    by_kind = group(answer.symbols, lambda symbol: symbol.kind)
    for kind, noun in _ENTRIES.items():
        if entries := by_kind.get(kind):
            page.heading(count(len(entries), noun))
            _list(entries[:_BRIEF_LIST], page)
            if len(entries) > _BRIEF_LIST:
                hint = ", which --routes lists" if kind is SymbolKind.ENDPOINT else ""
                page.line(f"... and {len(entries) - _BRIEF_LIST:,} more{hint}.", "dim")
    if answer.most_called:
        page.heading("Most called")
        for symbol, callers in answer.most_called:
            page.line(f"{count(callers, 'caller'):>12}  {_shown(symbol)}")
    page.blank()
    page.paragraph("Ask with --callers, --callees, --chain, --impact or --routes.", style="dim")


def _routes(answer: Answer, page: Page) -> None:
    page.heading(f"Attack surface of {answer.target}")
    page.paragraph(wording.attack_surface(answer.routes) or "No web route was found.")
    for route in answer.routes:
        page.blank()
        page.line(f"{','.join(route.methods)} {route.url}", "bold" if route.login else "bold yellow")
        for label, text in _details(route).items():
            page.paragraph(text, f"  {label:<12}")


def _details(route: Route) -> dict[str, str]:
    return {
        "Handler": f"{route.handler} ({route.path}:{route.line})",
        "Protection": wording.protection(route),
        "Middleware": ", ".join(route.middleware),
        "Reads": ", ".join(route.reads),
        "Writes": ", ".join(route.writes),
    }


def _tree(answer: Answer, subject: Symbol, page: Page) -> None:
    upward = answer.question is Question.CALLERS
    page.heading(f"{'Callers of' if upward else 'Called by'} {subject.name}")
    branches = group(answer.links, lambda link: link.target if upward else link.source)
    if not branches:
        page.paragraph(f"No call {'to' if upward else 'from'} {_shown(subject)} was found in the project.")
    # Each symbol's own links are shown once, where it is nearest to the subject.
    nearest = {(link.source if upward else link.target): link for link in reversed(answer.links)}
    roots = dict.fromkeys(symbol for symbol in answer.symbols if symbol in branches)
    for root in roots:
        page.line(_shown(root), "bold")
        stack = [(link, 1) for link in reversed(branches[root])]
        while stack:
            link, level = stack.pop()
            other = link.source if upward else link.target
            page.line("  " * level + (_upward(link) if upward else f"{link.relation} {_shown(other)}"))
            if nearest[other] is link and other not in roots:
                stack += [(below, level + 1) for below in reversed(branches.get(other, ()))]


def _upward(link: Link) -> str:
    return f"{_FROM_BELOW[link.relation]} {link.source.name} ({link.source.path}:{link.line})"


def _chains(answer: Answer, subject: Symbol, page: Page) -> None:
    page.heading(f"From an entry point to {subject.name}")
    onward = {link.source: link for link in answer.links}
    entries = [symbol for symbol in (*answer.symbols, *onward) if symbol.kind.is_entry]
    if not entries:
        page.paragraph(f"No chain of calls was found from an entry point to {_shown(subject)}.")
    for symbol in entries:
        page.blank()
        page.line(_shown(symbol), "bold")
        while link := onward.get(symbol):
            symbol = link.target
            page.line(f"  {link.relation} {_shown(symbol)}")


def _impact(answer: Answer, subject: Symbol, page: Page) -> None:
    page.heading(f"What a change to {subject.name} would affect")
    affected = group((link.source for link in answer.links), _part)
    if not affected:
        page.paragraph(f"Nothing else in the project was found to depend on {_shown(subject)}.")
        return
    for part in ("Functions and classes", "Files", "Endpoints", "Other entry points", "Tests"):
        symbols = affected.get(part, [])
        if symbols or part in ("Endpoints", "Tests"):
            page.blank()
            page.line(f"{part}: {len(symbols) or 'none found'}", "bold")
            _list(symbols, page, indent="  ")


def _part(symbol: Symbol) -> str:
    if symbol.test:
        return "Tests"
    if symbol.kind.is_entry:
        return "Endpoints" if symbol.kind is SymbolKind.ENDPOINT else "Other entry points"
    return "Files" if symbol.kind is SymbolKind.FILE else "Functions and classes"


def _list(symbols: Iterable[Symbol], page: Page, indent: str = "") -> None:
    for symbol in symbols:
        page.line(indent + _shown(symbol))


def _shown(symbol: Symbol) -> str:
    return symbol.path if symbol.kind is SymbolKind.FILE else f"{symbol.name} ({symbol.path}:{symbol.line})"
