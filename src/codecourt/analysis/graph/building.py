"""Reads the symbols and the links between them out of an analysed program."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from codecourt.analysis import ir
from codecourt.analysis.flow.classes import lineage_of
from codecourt.analysis.flow.frames import Run
from codecourt.analysis.flow.modules import submodule
from codecourt.analysis.flow.objects import Func, Klass, functions_in
from codecourt.analysis.flow.taint import Site
from codecourt.analysis.graph.entries import main_blocks, scripts
from codecourt.analysis.program import Program
from codecourt.intake.snapshot import Role
from codecourt.record.graph import Link, Relation, Symbol, SymbolKind

ANONYMOUS = "(anonymous)"


@dataclass
class Graph:
    symbols: dict[Symbol, None] = field(default_factory=dict)  # an ordered set
    outgoing: defaultdict[Symbol, list[Link]] = field(default_factory=lambda: defaultdict(list))
    incoming: defaultdict[Symbol, list[Link]] = field(default_factory=lambda: defaultdict(list))


def graph_of(program: Program) -> Graph:
    """The program must have been analysed whole, or functions that cannot hold a flaw are missing."""
    return _Builder(program).build()


class _Builder:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._sources = program.sources
        self._graph = Graph()
        self._lines: dict[tuple[Symbol, Relation, Symbol], int] = {}
        self._defined: dict[ir.Function | ir.Class, Symbol] = {}
        self._called_elsewhere = {endpoint.func.node for endpoint in program.endpoints} | {
            run.func.node
            for run in program.engine.runs
            if run.func and any(each.caller is not run.func.scope.run for each in run.entrances)
        }
        self._files: dict[str, Symbol] = {}
        self._mains: defaultdict[str, list[Symbol]] = defaultdict(list)
        self._tops: dict[Run, Symbol] = {}  # what each run that has no function stands for
        self._layers: set[Run] = set()

    def build(self) -> Graph:
        self._add_files()
        self._add_endpoints()
        runs, classes = list(self._program.engine.runs), list(self._program.engine.classes)
        for run in runs:
            self._add_calls(run)
        for klass in classes:
            self._add_bases(klass)
        self._add_imports()
        self._add_scripts()
        graph = self._graph
        graph.symbols = dict.fromkeys(sorted(graph.symbols, key=_place))
        for (source, relation, target), line in sorted(self._lines.items(), key=_link_order):
            link = Link(source=source, relation=relation, target=target, line=line)
            graph.outgoing[source].append(link)
            graph.incoming[target].append(link)
        return graph

    def _add_files(self) -> None:
        for path, unit in self._sources.units.items():
            text = self._sources.snapshot.files[path].text
            whole = Site(path, 0, len(text.rstrip().encode()))
            file = self._files[path] = self._symbol(SymbolKind.FILE, path, whole)
            if unit.frame:
                self._tops[unit.frame.run] = file
            for name, site in main_blocks(unit, self._sources):
                self._mains[path].append(self._symbol(SymbolKind.MAIN, name, site))
                self._link(file, Relation.CONTAINS, self._mains[path][-1])

    def _add_endpoints(self) -> None:
        for endpoint in self._program.endpoints:
            symbol = self._symbol(SymbolKind.ENDPOINT, endpoint.title, endpoint.site)
            self._link(symbol, Relation.CALLS, self._of(endpoint.func), symbol.line)
            for layer, run in endpoint.layer_runs:
                self._tops[run] = symbol
                self._layers.add(run)
                for func in functions_in(layer.value):
                    self._link(symbol, Relation.PASSES, self._of(func), symbol.line)

    def _add_calls(self, run: Run) -> None:
        if run.func is None:
            return
        callee = self._of(run.func)
        for wrapper in run.func.wrappers:
            for func in functions_in(wrapper.value):
                self._link(callee, Relation.PASSES, self._of(func), callee.line)
        for caller, site in {(each.caller, each.step.site) for each in run.entrances}:
            source = self._of(caller.func) if caller.func else self._tops.get(caller)
            if source is None or (source is callee and not run.func.node.name):
                continue
            if caller in self._layers:
                self._link(source, Relation.PASSES, callee, source.line)
                continue
            line = self._sources.line(site) if site.path == source.path else source.line
            if source.kind is SymbolKind.FILE:
                source = next((m for m in self._mains[source.path] if m.line <= line <= m.end_line), source)
            self._link(source, Relation.CALLS, callee, line)

    def _add_bases(self, klass: Klass) -> None:
        symbol = self._of(klass)
        ancestors = lineage_of(klass)[1:]
        remote = {each for ancestor in ancestors for each in lineage_of(ancestor)[1:]}
        for base in ancestors:
            if base not in remote:
                self._link(symbol, Relation.INHERITS, self._of(base), symbol.line)

    def _add_imports(self) -> None:
        resolve = self._sources.resolve
        for path, unit in self._sources.units.items():
            for node in unit.module.imports:
                inner = (
                    node.name
                    and unit.language.submodules
                    and resolve(path, submodule(node.module, node.name))
                )
                imported = self._files.get(inner or resolve(path, node.module) or "")
                if imported and imported.path != path:
                    line = self._sources.line(Site(path, node.start, node.end))
                    self._link(self._files[path], Relation.IMPORTS, imported, line)

    def _add_scripts(self) -> None:
        functions = {(each.path, each.name): each for each in self._defined.values()}
        for script in scripts(self._sources, functions):
            symbol = self._symbol(SymbolKind.SCRIPT, script.name, script.site)
            started = functions.get((script.path, script.function))
            for target in [started] if started else [self._files[script.path], *self._mains[script.path]]:
                self._link(symbol, Relation.CALLS, target, symbol.line)

    def _of(self, defined: Func | Klass) -> Symbol:
        """A function with no name counts as part of what it is written in, unless other code calls it."""
        node, scope = defined.node, defined.scope
        if node not in self._defined:
            owner = defined.owner if type(defined) is Func else None
            around = owner or scope.run.func
            outer = self._of(around) if around and around.node is not node else self._files[scope.path]
            if type(defined) is Func and not node.name and node not in self._called_elsewhere:
                self._defined[node] = outer
                return outer
            name = "constructor" if node.name == ir.CONSTRUCTOR else node.name or ANONYMOUS
            self._defined[node] = self._symbol(
                SymbolKind.FUNCTION if type(defined) is Func else SymbolKind.CLASS,
                name if outer.kind is SymbolKind.FILE else f"{outer.name}.{name}",
                Site(scope.path, node.start, node.stop),
            )
            self._link(outer, Relation.CONTAINS, self._defined[node])
        return self._defined[node]

    def _symbol(self, kind: SymbolKind, name: str, site: Site) -> Symbol:
        unit = self._sources.units.get(site.path)
        symbol = Symbol(
            kind=kind,
            name=name,
            path=site.path,
            line=self._sources.line(site),
            end_line=self._sources.line(site._replace(start=site.end)),
            test=self._sources.snapshot.files[site.path].role is Role.TEST and not (unit and unit.shipped),
        )
        self._graph.symbols[symbol] = None
        return symbol

    def _link(self, source: Symbol, relation: Relation, target: Symbol, line: int = 0) -> None:
        """Keeps the first line on which it happens."""
        key, line = (source, relation, target), line or target.line
        self._lines[key] = min(line, self._lines.get(key, line))


def _place(symbol: Symbol) -> tuple[str, int, int, str]:
    return symbol.path, symbol.line, -symbol.end_line, symbol.name


def _link_order(item: tuple[tuple[Symbol, Relation, Symbol], int]) -> tuple[object, ...]:
    (source, relation, target), line = item
    return source.test, source.path, line, source.name, relation, _place(target)
