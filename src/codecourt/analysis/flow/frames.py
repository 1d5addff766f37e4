"""The state of one function as it is interpreted, and what is left of it afterwards."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from codecourt.analysis import ir
from codecourt.analysis.flow.guards import NO_GUARDS, Guards, either, guarded
from codecourt.analysis.flow.taint import Site, Step, Taints
from codecourt.analysis.flow.values import UNKNOWN, Value, join

if TYPE_CHECKING:
    from collections.abc import Mapping

    from codecourt.analysis.flow.engine import Engine
    from codecourt.analysis.flow.invocation import Invocation
    from codecourt.analysis.flow.objects import Func, Klass, Module
    from codecourt.analysis.languages.base import Language
    from codecourt.analysis.libraries.catalogue import Catalogue, Symbol
    from codecourt.analysis.libraries.rows import Row


@dataclass(slots=True, eq=False)
class Unit:
    """One lowered file."""

    path: str
    module: ir.Module
    language: Language
    catalogue: Catalogue
    settings: Mapping[str, list[str]]
    shipped: bool = True
    frame: Frame | None = None  # its top level, once that has begun to run
    stars: list[Module] = field(default_factory=list)  # modules whose every name it imports
    foreign_stars: list[Symbol] = field(default_factory=list)


class Hit(NamedTuple):
    """Something that the code did: reached a sink, had an effect, tested or stored a value."""

    tag: str
    site: Site
    run: Run
    value: Value
    label: str = ""  # the callee, or the name stored under
    call: Invocation | None = None
    row: Row | None = None
    conditional: bool = False  # it is inside an `if`


class Entrance(NamedTuple):
    """One call of a run, with the taints that its slots stood for."""

    caller: Run
    step: Step
    inputs: list[Taints]


@dataclass(slots=True, eq=False)
class Run:
    """The summary of a function for one shape of arguments, or of a file's top level."""

    path: str
    func: Func | None = None
    result: Value = UNKNOWN
    changed: dict[int, Value] = field(default_factory=dict)  # arguments that it altered; 0 is the receiver
    guards: Guards = field(default_factory=dict)  # what its returning at all shows
    returns: bool = True
    finished: bool = False
    entrances: list[Entrance] = field(default_factory=list)
    events: list[Hit | Run] = field(default_factory=list)  # its hits and its calls, in order
    exits: list[tuple[Site, Value]] = field(default_factory=list)


class Slot(NamedTuple):
    """Stands for the caller's data inside a run, so that one run serves many callers."""

    run: Run
    position: int


class State(NamedTuple):
    env: dict[str, Value]
    guards: Guards


class Frame:
    """A scope. `live` is false after a jump, until another path joins."""

    __slots__ = (
        "altered",
        "assigned",
        "branches",
        "breaks",
        "continues",
        "endings",
        "engine",
        "env",
        "guards",
        "klass",
        "live",
        "loops",
        "name",
        "parent",
        "path",
        "run",
        "unit",
        "yielded",
    )

    def __init__(self, engine: Engine, unit: Unit, run: Run, parent: Frame | None, name: str = "") -> None:
        self.engine = engine
        self.unit = unit
        self.path = unit.path
        self.run = run
        self.parent = parent
        self.name = name
        self.klass: Klass | None = None  # the class whose body this is
        self.env: dict[str, Value] = {}
        self.guards: Guards = parent.guards if parent else NO_GUARDS
        self.live = True
        self.loops = 0
        self.branches = 0
        self.altered: set[str] = set()  # names whose objects were changed in place
        self.assigned: dict[str, Value] | None = None  # inside a `try`: all the input that each name has held
        self.breaks: list[State] = []
        self.continues: list[State] = []
        self.endings: list[tuple[State, Value]] = []
        self.yielded: list[Value] = []

    def site(self, node: ir.Spanned) -> Site:
        return Site(self.path, node.start, node.end)

    def record(self, hit: Hit) -> None:
        self.run.events.append(hit)
        self.engine.hits[hit.tag].append(hit)

    def save(self) -> State:
        return State(self.env.copy(), self.guards)

    def leave(self, into: list[State]) -> None:
        """Ends the current path, adding it to `into` unless it has jumped."""
        if self.live:
            into.append(State(self.env, self.guards))
        self.live = False

    def resume(self, states: list[State]) -> None:
        """Goes on from where these paths meet."""
        self.live = bool(states)
        if states:
            self.env, self.guards = states[0]
            for state in states[1:]:
                self._meet(state)

    def _meet(self, state: State) -> None:
        env, ours, theirs = self.env, self.guards, state.guards
        for name, value in state.env.items():
            mine = env.get(name)
            if mine is None:
                env[name] = value
            elif mine is not value:
                if ours is not theirs:  # a guard of one path lives on in that path's value
                    mine, value = guarded(mine, ours), guarded(value, theirs)
                env[name] = join(mine, value)
        self.guards = either(ours, theirs) or NO_GUARDS
