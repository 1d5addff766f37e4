"""Included files, whose statements run among the variables of whatever includes them."""

from __future__ import annotations

from codecourt.analysis import ir
from codecourt.analysis.flow.frames import Frame, State
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.objects import Func, functions_in
from codecourt.analysis.flow.values import UNKNOWN, Value, join_all

_INCLUDED_BYTES = 200_000  # how much of one file's text may be interpreted for all its includers


def include(path: Value, call: Invocation) -> Value:
    """Runs each file that the path may name, and goes on from where they meet."""
    frame = call.frame
    engine = frame.engine
    before, ends, results = frame.save(), list[State](), list[Value]()
    scripts = _scripts(path, frame)
    for script in scripts:
        inner = Frame(engine, script.scope.unit, frame.run, script.scope)
        inner.env, inner.guards = before.env.copy(), before.guards
        engine.run_counts[script.node] += 1
        engine.running.append(script.node)
        try:
            engine.execute(script.node.body, inner)
        finally:
            engine.running.pop()
        inner.leave(ends)
        ends += [state for state, _ in inner.endings]
        results += [value for _, value in inner.endings]
    if scripts:
        frame.resume(ends)
    return join_all(results)


def _scripts(path: Value, frame: Frame) -> list[Func]:
    engine = frame.engine
    modules = engine.modules
    tops = filter(None, map(modules.frame, modules.included(frame.path, path.text or "")))
    return [
        script
        for top in tops
        for script in functions_in(top.env.get(ir.SCRIPT, UNKNOWN))
        if script.node not in engine.running
        and engine.run_counts[script.node] * (script.node.stop - script.node.start) < _INCLUDED_BYTES
    ]
