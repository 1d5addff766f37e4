"""The code graph's parts, and what it answers to a question."""

from enum import StrEnum

from pydantic import Field

from codecourt.record.base import Record
from codecourt.record.evidence import Route, Skip


class SymbolKind(StrEnum):
    FILE = "file"
    CLASS = "class"
    FUNCTION = "function"
    ENDPOINT = "endpoint"
    MAIN = "main"  # a `__main__` block, or a language's `main` function
    SCRIPT = "script"  # a file or function that a shebang or a manifest makes a command

    @property
    def is_entry(self) -> bool:
        return self in (SymbolKind.ENDPOINT, SymbolKind.MAIN, SymbolKind.SCRIPT)


class Symbol(Record):
    kind: SymbolKind
    name: str = Field(description="With the classes and functions around it; for a file, its path.")
    path: str
    line: int
    end_line: int
    test: bool = False


class Relation(StrEnum):
    CALLS = "calls"
    PASSES = "passes through"  # middleware or a decorator
    IMPORTS = "imports"
    CONTAINS = "contains"
    INHERITS = "inherits"


class Link(Record):
    source: Symbol
    relation: Relation
    target: Symbol
    line: int = Field(description="In the source's file.")


class Question(StrEnum):
    OVERVIEW = "overview"
    CALLERS = "callers"
    CALLEES = "callees"
    CHAIN = "chain"
    IMPACT = "impact"
    ROUTES = "routes"


class Answer(Record):
    question: Question
    target: str
    subject: Symbol | None = None
    symbols: tuple[Symbol, ...] = Field(
        default=(), description="Where `links` lead from or to; in an overview, the entry points."
    )
    links: tuple[Link, ...] = Field(default=(), description="The nearest first.")
    routes: tuple[Route, ...] = ()
    counts: dict[str, int] = Field(default_factory=dict, description="Of each kind of symbol and link.")
    most_called: tuple[tuple[Symbol, int], ...] = ()
    gaps: tuple[Skip, ...] = Field(default=(), description="What the graph lacks.")
