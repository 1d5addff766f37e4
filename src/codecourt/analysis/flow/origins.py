"""Where values from libraries begin, and whether they are input."""

from __future__ import annotations

from codecourt.analysis import ir
from codecourt.analysis.flow.frames import Frame
from codecourt.analysis.flow.objects import Lib, Subject
from codecourt.analysis.flow.taint import Site, Step, Taint
from codecourt.analysis.flow.values import (
    UNKNOWN,
    Value,
)
from codecourt.analysis.libraries.rows import EVERY_HAZARD, Origin

# Reading these twice gives the same data, so a check on one read holds for the next.
_AMBIENT = frozenset({"request", "browser", "identity", "operator"})


def library_value(lib: Lib, node: ir.Spanned, frame: Frame) -> Value:
    symbol = lib.symbol
    if not symbol.sources:
        return Value(EVERY_HAZARD, (), (lib,))
    taint = source(symbol.sources[0].origin, lib, node, frame)
    return Value(0, (taint,), (lib,))


def source(origin: Origin, lib: Lib, node: ir.Spanned, frame: Frame) -> Taint:
    site = frame.site(node)
    root = lib.symbol if origin in _AMBIENT else (lib.subject or Subject("", site))._replace(site=site)
    return Taint(origin, root, trail=(Step(site, "read", lib.symbol.name),))


def caught(site: Site) -> Value:
    return UNKNOWN.but(taints=(Taint("error", Subject("", site), trail=(Step(site, "read"),)),))
