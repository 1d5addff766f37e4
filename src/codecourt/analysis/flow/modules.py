"""Imports. A file's top level runs once, when it is first needed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from codecourt.analysis import ir
from codecourt.analysis.flow.frames import Frame, Unit
from codecourt.analysis.flow.objects import Func, Klass, Lib, Link, Module
from codecourt.analysis.flow.taint import HOLE
from codecourt.analysis.flow.values import UNKNOWN, Value, join, join_all, mapping, of

if TYPE_CHECKING:
    from codecourt.analysis.flow.engine import Engine

MOST_CANDIDATES = 96  # of a name that is computed at run time
_MOST_INCLUDED = 8
_DEEPEST_IMPORT = 150


class Modules:
    def __init__(
        self, engine: Engine, units: Mapping[str, Unit], resolve: Callable[[str, str], str | None]
    ) -> None:
        self.units = units
        self._engine = engine
        self.resolve = resolve
        self._loading = 0
        self._absent: set[tuple[Unit, str]] = set()
        self._settled: dict[tuple[str, str], Value] = {}  # functions and classes, once found
        self._searching: set[tuple[str, str]] = set()

    def load(self, spelling: str, importer: Unit) -> Value:
        path = self.resolve(importer.path, spelling)
        if path is not None:
            return of(Module(path, importer.path, spelling))
        if spelling.startswith("."):
            return UNKNOWN
        return UNKNOWN.but(refs=(Lib(importer.catalogue.find(_package(spelling))),))

    def load_like(self, pattern: str, importer: Unit) -> Value:
        """The modules that a name with a computed last part may mean."""
        prefix, _, rest = pattern.partition(HOLE)
        if not prefix or re.search(r"[./]\w+[./]", rest):
            return UNKNOWN
        spellings = (f"{prefix}{stem}" for stem in self._stems_beside(prefix, importer))
        found = [value for name in spellings if (value := self.load(name, importer)).doubt == 0]
        return join_all(found) if len(found) <= MOST_CANDIDATES else UNKNOWN

    def frame(self, path: str) -> Frame | None:
        unit = self.units.get(path)
        if unit is None or (unit.frame is None and self._loading >= _DEEPEST_IMPORT):
            return None
        if unit.frame is None:
            unit.frame = self._engine.top_level(unit)
            outer, self._engine.running = self._engine.running, []
            self._loading += 1
            try:
                self._engine.execute(unit.module.body, unit.frame)
            finally:
                self._loading -= 1
                self._engine.running = outer
        return unit.frame

    def exported(self, value: Value) -> Value:
        """What a required module stands for: the function or router that it exports."""
        module = value.refs[0] if value.refs else None
        if type(module) is not Module or module.path not in self.units:
            return value
        frame = self.frame(module.path)
        default = self.member(module, "default") if frame and ir.EXPORTS in frame.env else None
        return default if default is not None and default.refs else value

    def names(self, module: Module) -> list[str]:
        frame = self.frame(module.path)
        if frame is None:
            return []
        exports = frame.env.get(ir.EXPORTS)
        return [
            name for name in (frame.env if exports is None else exports.fields or ()) if type(name) is str
        ]

    def member(self, module: Module, name: str) -> Value | None:
        key = module.path, name
        if key in self._searching or key in self._settled:
            return self._settled.get(key)
        frame = self.frame(module.path)
        self._searching.add(key)
        try:
            found = self._own(frame, name) if frame else self._in_package(module.path, name)
            found = found and self.follow(found)
        finally:
            self._searching.discard(key)
        if found is not None and found is not UNKNOWN:
            if found.refs and isinstance(found.refs[0], Func | Klass):
                self._settled[key] = found
            return (
                join(found, UNKNOWN) if name in self._engine.stored and not found.refs else found.loosened()
            )
        if not self.units[module.importer].language.submodules:
            return found
        spelling = submodule(module.spelling, name)
        path = self.resolve(module.importer, spelling)
        return of(Module(path, module.importer, spelling)) if path else found

    def follow(self, value: Value) -> Value:
        """The value with the imported names in it looked up."""
        refs = value.refs
        if not refs or (type(refs[0]) is not Link and type(refs[-1]) is not Link):
            return value
        found = [self.member(ref.module, ref.name) or UNKNOWN for ref in refs if type(ref) is Link]
        rest = tuple(ref for ref in refs if type(ref) is not Link)
        return join_all([*found, value.but(refs=rest)] if rest or value.doubt else found)

    def unqualified(self, unit: Unit, name: str) -> Value | None:
        """A name that the file neither defines nor imports by name."""
        if (unit, name) in self._absent:
            return None
        found = self._unqualified(unit, name)
        if found is None and not self._loading and not self._searching:
            self._absent.add((unit, name))
        return found

    def _unqualified(self, unit: Unit, name: str) -> Value | None:
        for module in reversed(unit.stars):
            if (found := self.member(module, name)) is not None:
                return found
        if unit.module.namespace is not None:
            return self._in_package(unit.module.namespace, name)
        return None

    @cached_property
    def methods(self) -> dict[str, list[tuple[str, str]]]:
        """For each method name, the files and classes that define it."""
        index = defaultdict(list)
        for path, unit in self.units.items():
            classes = [
                (each.target.id, each.value)
                for each in _definitions(unit.module.body)
                if type(each.value) is ir.Class and type(each.target) is ir.Name
            ]
            for name, klass in (*classes, *((each.name, each) for each in unit.module.extensions)):
                for method in _definitions(klass.body):
                    if type(method.value) is ir.Function:
                        index[method.value.name].append((path, name))
        return index

    def included(self, importer: str, spelling: str) -> list[str]:
        """The file that a path names or, if its last part is computed, the few that it may name."""
        found = self.resolve(importer, spelling)
        paths = [] if found is None else [found] if found in self.units else self._folders.get(found, [])
        return paths if len(paths) <= _MOST_INCLUDED else []

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.units:
            index[path.rpartition("/")[0]].append(path)
        return index

    def owners(self, method: str, most: int) -> list[Klass]:
        """The shipped classes that define a method, unless many classes do."""
        places = self.methods.get(method, ())
        found: list[Klass] = []
        for path, name in places if len(places) <= most else ():
            if self.units[path].shipped and (top := self.frame(path)):
                value = top.env.get(name) or self.unqualified(top.unit, name) or UNKNOWN
                found += [ref for ref in value.refs if type(ref) is Klass]
        return found

    def extensions(self, klass: Klass) -> list[tuple[Frame, ir.Class]]:
        """The parts of a class that are declared apart from it, each with its file's top level."""
        parts = self._extensions.get((klass.scope.unit.module.namespace, klass.name), ())
        return [(top, node) for path, node in parts if (top := self.frame(path))]

    @cached_property
    def _extensions(self) -> dict[tuple[str | None, str], list[tuple[str, ir.Class]]]:
        index = defaultdict(list)
        for path, unit in self.units.items():
            for node in unit.module.extensions:
                index[unit.module.namespace, node.name].append((path, node))
        return index

    def _own(self, frame: Frame, name: str) -> Value | None:
        exports = frame.env.get(ir.EXPORTS)
        if exports is None:
            return frame.env.get(name) or self.unqualified(frame.unit, name)
        if exports.fields and name in exports.fields:
            return exports.fields[name]
        if name == "default":
            return exports
        if exports.refs:
            found = self._engine.evaluate(ir.Attr(ir.Name(ir.EXPORTS), name, 0, 0), frame)
            return None if found is UNKNOWN else found
        return self.unqualified(frame.unit, name)

    def _in_package(self, namespace: str, name: str) -> Value | None:
        for path in self._packages.get((namespace, name), ()):
            frame = self.frame(path)
            if frame and name in frame.env:
                return frame.env[name]
        return None

    @cached_property
    def _packages(self) -> dict[tuple[str, str], list[str]]:
        index = defaultdict(list)
        for path, unit in self.units.items():
            if unit.module.namespace is not None:
                for definition in _definitions(unit.module.body):
                    if type(definition.target) is ir.Name:
                        index[unit.module.namespace, definition.target.id].append(path)
        return index

    def _stems_beside(self, prefix: str, importer: Unit) -> list[str]:
        folder = re.split(r"[./]", prefix.rstrip("./"))[-1]
        paths = (path.split("/") for path, unit in self.units.items() if unit.language is importer.language)
        return sorted({parts[-1].partition(".")[0] for parts in paths if parts[-2:-1] == [folder]})


def _package(spelling: str) -> str:
    """Deno imports by URL, with a version: `https://esm.sh/zod@3` and `npm:zod` both mean `zod`."""
    return (
        re.sub(r"^(https://[^/]+/|npm:|jsr:)|(?<=\w)@[^/]*|\?.*", "", spelling)
        if ":" in spelling
        else spelling
    )


def submodule(spelling: str, name: str) -> str:
    return spelling + name if spelling.endswith(".") else f"{spelling}.{name}"


def exports_of(frame: Frame) -> Value:
    """The top level's exports so far."""
    return frame.env.setdefault(ir.EXPORTS, mapping())


def _definitions(body: list[ir.Node]) -> list[ir.Assign]:
    found = []
    for node in body:
        if type(node) is ir.Assign:
            found.append(node)
        elif type(node) is ir.Block:
            found += _definitions(node.body)
    return found
