"""The interpreter's shared state. Its parts call each other through this one object."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING

from codecourt.analysis import ir
from codecourt.analysis.flow import calls, declarations, expressions, statements, stores, summaries
from codecourt.analysis.flow.frames import Frame, Hit, Run, Unit
from codecourt.analysis.flow.modules import Modules
from codecourt.analysis.flow.objects import Func, Klass, Lib
from codecourt.analysis.flow.shapes import FIRST_SHAPES
from codecourt.analysis.flow.taint import Site, Step, Taint
from codecourt.analysis.flow.values import UNKNOWN, Value
from codecourt.analysis.libraries.rows import Origin

if TYPE_CHECKING:
    from codecourt.analysis.flow.registrations import Mounting, Registration


class Engine:
    evaluate = staticmethod(expressions.evaluate)
    execute = staticmethod(statements.execute)
    call = staticmethod(calls.call_value)
    rebind = staticmethod(stores.rebind)
    store = staticmethod(stores.store)
    declare = staticmethod(declarations.declare)
    typed = staticmethod(declarations.typed)

    def __init__(
        self, units: Mapping[str, Unit], resolve: Callable[[str, str], str | None], whole: bool
    ) -> None:
        self.whole = whole  # follow every call, as the code graph needs
        self.modules = Modules(self, units, resolve)
        self.stored = {name for unit in units.values() for name in unit.module.stored}
        self.hits: defaultdict[str, list[Hit]] = defaultdict(list)
        self.registrations: list[Registration] = []
        self.mountings: list[Mounting] = []
        self.defined: deque[Func | Klass] = deque()  # waiting to be explored, if nothing calls them
        self.classes: list[Klass] = []
        self.filled_globals: set[str] = set()  # top-level names in which a function has stored input
        self.runs: list[Run] = []
        self.run_counts: Counter[ir.Function] = Counter()
        self.running: list[ir.Function] = []
        self.shapes: dict[Hashable, int] = dict(FIRST_SHAPES)

    def explore(self, func: Func, follow_parameters: bool = True) -> None:
        """Runs a function as if called from code that we cannot see."""
        if None in func.runs:
            return
        run = func.runs[None] = Run(func.scope.path, func)
        values = [summaries.any_receiver(func)]
        origin: Origin = "operator" if _is_command(func) else "parameter"
        for param in func.node.params:
            step = Step(Site(run.path, param.start, param.end), "read", param.name)
            taint = Taint(origin, (func, param.name), trail=(step,))
            values.append(Value(0, (taint,)) if follow_parameters else UNKNOWN)
        summaries.interpret(run, func, values)

    def top_level(self, unit: Unit) -> Frame:
        self.runs.append(Run(unit.path))
        return Frame(self, unit, self.runs[-1], None)


def _is_command(func: Func) -> bool:
    """Whether the command line supplies its arguments, as with Click, Typer and Django's commands."""
    names = [ref.symbol.name for each in func.wrappers for ref in each.value.refs if type(ref) is Lib]
    return "/management/commands/" in func.scope.path or any(
        name.startswith(("click.", "typer.")) for name in names
    )
