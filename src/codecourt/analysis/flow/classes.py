"""The members and ancestry of the project's classes, worked out when first needed."""

from __future__ import annotations

from codecourt.analysis import ir
from codecourt.analysis.flow.frames import Frame
from codecourt.analysis.flow.objects import Func, Klass, Lib, Ref
from codecourt.analysis.flow.values import (
    Value,
    of,
)


def members_of(klass: Klass) -> dict[str, Value]:
    if klass.members is None:
        klass.members = {}
        for scope, node in ((klass.scope, klass.node), *klass.scope.engine.modules.extensions(klass)):
            frame = Frame(scope.engine, scope.unit, scope.run, scope, klass.name)
            frame.klass, frame.env = klass, klass.members
            scope.engine.execute(node.body, frame)
            klass.members = frame.env
    return klass.members


def lineage_of(klass: Klass) -> list[Klass]:
    if klass.lineage is None:
        klass.lineage = [klass]
        for base in klass.node.bases:
            for ref in _classes(
                klass.scope.engine.evaluate(base.obj if type(base) is ir.Index else base, klass.scope)
            ):
                if type(ref) is Klass:
                    inherited = lineage_of(ref)  # a shared base goes after everything that extends it
                    klass.lineage = [k for k in klass.lineage if k is klass or k not in inherited]
                    klass.lineage += [k for k in inherited if k is not klass]
                    klass.foreign += [lib for lib in ref.foreign if lib not in klass.foreign]
                elif type(ref) is Lib:
                    klass.foreign.append(Lib(ref.symbol))
    return klass.lineage


def class_member(klass: Klass, name: str, skip: int = 0) -> Value | None:
    for each in lineage_of(klass)[skip:]:
        if (found := members_of(each).get(name)) is not None:
            return klass.scope.engine.modules.follow(found)
    return None


def prototype_of(func: Func) -> Klass:
    if func.prototype is None:
        node = func.node
        func.prototype = Klass(ir.Class(node.name, [], [], node.start, node.end, node.stop), func.scope)
        func.prototype.members = {ir.CONSTRUCTOR: of(func)}
    return func.prototype


def _classes(value: Value) -> list[Ref]:
    return [prototype_of(ref) if type(ref) is Func else ref for ref in value.refs]
