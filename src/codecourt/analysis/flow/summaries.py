"""Calls of the project's own functions. Each is interpreted once for each shape of arguments."""

from __future__ import annotations

from codecourt.analysis.flow import guards
from codecourt.analysis.flow.conditions import verdict
from codecourt.analysis.flow.frames import Entrance, Frame, Hit, Run, Slot, State
from codecourt.analysis.flow.guards import NO_GUARDS, Guards, Proof
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.objects import Func, Instance, functions_in, is_known
from codecourt.analysis.flow.shapes import Detail, blurred, by_origin, detail_for, input_only, shape
from codecourt.analysis.flow.taint import Step, Taint, Taints, distinct
from codecourt.analysis.flow.values import (
    NONE,
    UNKNOWN,
    Value,
    blend,
    collection,
    join,
    join_all,
    mapping,
    merge,
    of,
    retaint,
    sequence,
    write,
)

_DEEPEST_CALL = 48
_MOST_RUNS = 600
_MOST_IDLE_RUNS = 6
_MOST_ENTRANCES = 200


def bind(func: Func, call: Invocation, receiver: Value | None) -> list[Value]:
    """The receiver, then a value for each parameter."""
    args, keywords = call.args, call.keywords
    node = func.node
    if receiver is None and node.receiver not in (None, "this") and args:
        receiver, args = args[0], args[1:]
    values = [receiver if receiver is not None and node.receiver else any_receiver(func)]
    position = 0
    for param in node.params:
        if param.kind == "rest":
            rest = args[position:]
            value = sequence(rest) if call.spread is None else collection(join_all([*rest, call.spread]))
            position = len(args)
        elif param.kind == "keywords":
            value = mapping() if call.spread is None else collection(call.spread)
            for name in keywords:
                if all(name != other.name for other in node.params):
                    value = write(value, name, keywords[name])
        elif position < len(args):
            value = args[position]
            position += 1
        elif param.name in keywords:
            value = keywords[param.name]
        elif call.spread is not None:
            value = call.spread
        elif param.default is not None:
            value = func.scope.engine.evaluate(param.default, func.scope)
        else:
            value = NONE.loosened()
        values.append(value)
    return values


def enter(func: Func, values: list[Value], call: Invocation) -> tuple[Value, dict[int, Value]]:
    """The result of calling `func`, and the arguments that it changed."""
    frame = call.frame
    engine = frame.engine
    # What a test does with shipped code cannot make that code unsafe.
    tested = not frame.unit.shipped and func.scope.unit.shipped and not engine.whole
    if tested or len(engine.running) >= _DEEPEST_CALL:
        return join(blend(values), UNKNOWN), {}
    node, shapes, given = func.node, engine.shapes, values
    detail = detail_for(engine.run_counts[node], node.stop - node.start + 1, node in engine.running)
    if detail is not Detail.EXACT:
        values = [blurred(value, detail) for value in values]
        if detail is Detail.FLAT and node not in engine.running:
            values = list(map(input_only, given, values))
        if not values[0].refs and func.owner:
            values[0] = values[0].but(refs=any_receiver(func).refs)
    key = tuple([shape(value, shapes) for value in values])
    run = func.runs.get(key)
    if run is None and engine.run_counts[node] >= (
        _MOST_RUNS if _may_see_input(func, values) else _MOST_IDLE_RUNS
    ):
        return join(blend(values), UNKNOWN), {}

    inputs: list[Taints] = []
    if run is None:
        run = func.runs[key] = Run(func.scope.path, func)
        interpret(run, func, [_symbolic(value, run, inputs) for value in values])
    else:
        for value in values:
            _gather(value, inputs)
    step = Step(call.site, "served" if call.node is node else "passed", node.name)
    if len(run.entrances) < _MOST_ENTRANCES or inputs:
        run.entrances.append(Entrance(frame.run, step, inputs))
    frame.run.events.append(run)
    if not run.finished:
        return blend(values[1:]), {}
    if not run.returns and (func.owner is None or len(func.node.body) > 1):  # else an abstract method
        frame.live = False
    result, changed = _instantiate(run, inputs, step, frame)
    if changed and detail is not Detail.EXACT:  # the run saw less than the caller knows
        changed = {
            position: value if value.fields is None else merge(given[position], value.but(taints=(), doubt=0))
            for position, value in changed.items()
        }
    return result, changed


def _may_see_input(func: Func, values: list[Value]) -> bool:
    """False for a closure that nothing of interest is given to, or in reach of."""
    if func.scope.parent is None or any(value.flat.taints or is_known(value) for value in values[1:]):
        return True
    return any(value.flat.taints or functions_in(value) for value in func.scope.env.values())


def interpret(run: Run, func: Func, values: list[Value]) -> None:
    """Runs the body with these values, and sums it up in `run`."""
    node, engine = func.node, func.scope.engine
    frame = Frame(engine, func.scope.unit, run, func.scope, func.name)
    names = [node.receiver or "%none", *(param.name for param in node.params)]
    given = [
        values[0],
        *(
            engine.declare(param, value, func.scope)
            for param, value in zip(node.params, values[1:], strict=True)
        ),
    ]
    frame.env.update(zip(names, given, strict=True))
    frame.altered.update([param.name for param in node.params if param.by_reference])

    engine.run_counts[node] += 1
    engine.running.append(node)
    engine.runs.append(run)
    try:
        engine.execute(node.body, frame)
    finally:
        engine.running.pop()

    if frame.live:
        frame.endings.append((State(frame.env, frame.guards), NONE))
    run.returns = bool(frame.endings or frame.yielded)
    run.result = _result(frame)
    if node.returns is not None and not run.result.refs:
        run.result = engine.typed(run.result, node.returns, func.scope)
    frame.resume([state for state, _ in frame.endings])  # closures see the scope as it was left
    run.guards = frame.guards
    for position, name in enumerate(names):
        final = frame.env.get(name)
        if final is not given[position] and final is not None and name in frame.altered:
            run.changed[position] = final
    run.finished = True


def _result(frame: Frame) -> Value:
    if frame.yielded:
        item = join_all(frame.yielded)
        return collection(item).but(refs=item.refs)  # a context manager or a dependency is its item
    result = join_all(value for _, value in frame.endings)
    if len(frame.endings) > 1 and "identity" not in result.origins():  # the answer depends on who asks
        tested = [event.value for event in frame.run.events if type(event) is Hit and event.tag == "gate"]
        if asked := verdict(tested).taints:
            result = result.but(taints=result.taints + asked)
    if any(state.guards or value.proof for state, value in frame.endings):
        sides: list[Guards | None] = [None, None]
        for state, value in frame.endings:
            for truth in (False, True):
                shown = guards.both(state.guards, guards.shown_by(value, truth))
                sides[truth] = guards.either(sides[truth], shown)
        # A side that cannot happen here may in an overriding method.
        return result.but(proof=Proof(sides[False] or NO_GUARDS, sides[True] or NO_GUARDS), firm=False)
    return result if result.text is not None else result.loosened()


def _instantiate(run: Run, inputs: list[Taints], step: Step, frame: Frame) -> tuple[Value, dict[int, Value]]:
    if not inputs and not run.guards:
        return run.result, run.changed

    def actual(taints: Taints) -> Taints:
        result: list[Taint] = []
        for taint in taints:
            slot = taint.root
            if type(slot) is Slot and slot.run is run:
                result += [given.stepped(step).then(taint) for given in inputs[slot.position]]
            else:
                result.append(taint)
        return distinct(result)

    def translate(shown: Guards | None) -> Guards:
        result: Guards = {}
        for (slot, path), marks in (shown or NO_GUARDS).items():
            if type(slot) is Slot and slot.run is run:
                result |= {(given.root, given.path + path): marks for given in inputs[slot.position]}
            else:
                result[slot, path] = marks
        return result

    result = retaint(run.result, actual)
    if result.proof is not None:
        result = result.but(proof=Proof(translate(result.proof.if_false), translate(result.proof.if_true)))
    if run.guards:
        frame.guards = guards.both(frame.guards, translate(run.guards)) or NO_GUARDS
    return result, {position: retaint(value, actual) for position, value in run.changed.items()}


def any_receiver(func: Func) -> Value:
    return of(Instance(func.owner)) if func.owner and func.node.receiver else UNKNOWN


def _symbolic(value: Value, run: Run, inputs: list[Taints]) -> Value:
    def slots(taints: Taints) -> Taints:
        standing = []
        for group in by_origin(taints).values():
            standing.append(Taint(group[0].origin, Slot(run, len(inputs))))
            inputs.append(group)
        return tuple(standing)

    value = retaint(value, slots)
    return value if value.proof is None else value.but(proof=None)


def _gather(value: Value, inputs: list[Taints]) -> None:
    """Collects taints in the order in which `_symbolic` numbers them."""
    if value.flat.taints:
        if value.taints:
            inputs += by_origin(value.taints).values()
        for member in value.members():
            _gather(member, inputs)
