"""The things that a value may refer to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from codecourt.analysis import ir
from codecourt.analysis.flow.taint import Site
from codecourt.analysis.flow.values import Value
from codecourt.analysis.libraries.catalogue import Symbol

if TYPE_CHECKING:
    from collections.abc import Callable, Hashable

    from codecourt.analysis.flow.frames import Frame, Run


class Wrapper(NamedTuple):
    """A decorator, or a library call that a function was passed through."""

    value: Value
    site: Site


@dataclass(slots=True, eq=False)
class Func:
    """A function with the scope that it closes over. Wrappers do not change what calling it does."""

    node: ir.Function
    scope: Frame
    owner: Klass | None = None
    wrappers: tuple[Wrapper, ...] = ()
    runs: dict[Hashable, Run] = field(default_factory=dict)
    prototype: Klass | None = None  # its members, once it is used as a constructor or an object

    @property
    def site(self) -> Site:
        return Site(self.scope.path, self.node.start, self.node.end)

    @property
    def name(self) -> str:
        outer = self.owner.name if self.owner else self.scope.name
        return ".".join(filter(None, (outer, self.node.name)))


@dataclass(slots=True, eq=False)
class Klass:
    """A class. Its body runs when a member is first needed."""

    node: ir.Class
    scope: Frame
    wrappers: tuple[Wrapper, ...] = ()
    members: dict[str, Value] | None = None
    lineage: list[Klass] | None = None  # itself, then its bases in the project
    foreign: list[Lib] = field(default_factory=list)  # its bases in libraries, however far up
    heap: dict[str, Value] = field(default_factory=dict)  # what any method has stored on an instance

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def site(self) -> Site:
        return Site(self.scope.path, self.node.start, self.node.end)


@dataclass(frozen=True, slots=True)
class Instance:
    klass: Klass


@dataclass(frozen=True, slots=True)
class Bound:
    func: Func
    receiver: Value = field(compare=False)


@dataclass(frozen=True, slots=True)
class Module:
    """A file or package of the project, and how its importer spelt it."""

    path: str
    importer: str = field(compare=False)
    spelling: str = field(compare=False)


@dataclass(frozen=True, slots=True)
class Link:
    """An imported name. It is looked up when read, which lets modules import each other."""

    module: Module
    name: str


class Subject(NamedTuple):
    """Tells apart library objects of one type: this router, that table."""

    name: str
    site: Site
    klass: Klass | None = None


class Lib(NamedTuple):
    symbol: Symbol
    subject: Subject | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Hook:
    """A callable of the interpreter's own: a route decorator, a promise's `resolve`."""

    call: Callable[[list[Value]], Value]
    registers: bool = False


Ref: TypeAlias = Func | Klass | Instance | Bound | Module | Link | Lib | Hook


def is_known(value: Value) -> bool:
    """Whether it refers to anything of the project's, or that library rows describe."""
    return any(type(ref) is not Lib or ref.symbol.described for ref in value.refs)


def functions_in(value: Value) -> list[Func]:
    return [
        ref.func if isinstance(ref, Bound) else ref for ref in value.refs if isinstance(ref, Func | Bound)
    ]
