"""Control flow: every path that constants leave open is taken, and the states are joined."""

from __future__ import annotations

from codecourt.analysis import ir
from codecourt.analysis.flow import guards
from codecourt.analysis.flow.conditions import equality
from codecourt.analysis.flow.frames import Frame, Hit, State
from codecourt.analysis.flow.guards import NO_GUARDS, Guards
from codecourt.analysis.flow.taint import Step
from codecourt.analysis.flow.values import NONE, VARIES, Value, join_all, retaint

_DEEPEST_REPEATED_LOOP = 2  # a second pass doubles the work at each level


def execute(body: list[ir.Node], frame: Frame, wanted: bool = False) -> Value:
    """Runs the nodes in order. The last one's value is worked out only if it is wanted."""
    value = NONE
    evaluate = frame.engine.evaluate
    for node in body:
        value = branch(node, frame, wanted) if type(node) is ir.If else evaluate(node, frame)
        if not frame.live:
            break
    return value


def branch(node: ir.If, frame: Frame, wanted: bool = True) -> Value:
    test = frame.engine.evaluate(node.test, frame)
    if test.firm:
        return execute(node.then if test.const else node.orelse, frame, wanted)
    events = frame.run.events
    position = len(events)
    before, ends, values = frame.save(), list[State](), []
    for truth, arm in ((True, node.then), (False, node.orelse)):
        frame.live = True
        if not truth:
            frame.env = before.env
        frame.guards = _assuming(before.guards, test, truth)
        frame.branches += 1
        value = execute(arm, frame, wanted)
        frame.branches -= 1
        if frame.live:
            values.append(value)
        frame.leave(ends)
        if truth and test.taints:
            refused = (
                len(arm) < 3
                and not node.orelse
                and any(
                    type(event) is Hit and event.tag in ("raise", "refuses") for event in events[position:]
                )
            )
    frame.resume(ends)
    if test.taints:
        decisive = len(ends) < 2 or bool(node.then and node.orelse and not wanted)
        events.insert(
            position,
            Hit("gate" if decisive else "test", frame.site(node), frame.run, test, "refuses" * refused),
        )
    return join_all(values) if wanted else NONE


def switch(node: ir.Switch, frame: Frame) -> Value:
    evaluate = frame.engine.evaluate
    subject = evaluate(node.subject, frame)
    tests = [
        [equality(subject, evaluate(value, frame), node, frame) for value in case.values]
        for case in node.cases
    ]
    certain = next((index for index, each in enumerate(tests) if any(test.truth for test in each)), None)
    before, ends, falling, values = frame.save(), list[State](), list[State](), []
    outer = frame.breaks
    if node.falls_through:
        frame.breaks = ends
    for index, (case, each) in enumerate(zip(node.cases, tests, strict=True)):
        possible = [test for test in each if test.truth is None]
        if (
            index == certain
            or (possible and (certain is None or index < certain))
            or (certain is None and not each)
        ):
            shown: Guards | None = None
            for test in possible:
                shown = guards.either(shown, guards.shown_by(test, True))
            falling.append(
                State(before.env.copy(), guards.both(before.guards, shown or NO_GUARDS) or NO_GUARDS)
            )
        frame.resume(falling)
        falling = []
        if frame.live:
            values.append(execute(case.body, frame, wanted=True))
            frame.leave(falling if node.falls_through else ends)
    if certain is None and all(case.values for case in node.cases):
        ends.append(before)
    frame.breaks = outer
    frame.resume(ends + falling)
    return join_all(values)


def loop(node: ir.Loop, frame: Frame) -> Value:
    outer = frame.breaks, frame.continues
    ends, broken = list[State](), list[State]()
    frame.breaks = broken
    frame.loops += 1
    vouched = NO_GUARDS
    for last in (frame.loops > _DEEPEST_REPEATED_LOOP, frame.loops > 1, True):
        before = frame.save()
        test = None if node.test is None else frame.engine.evaluate(node.test, frame)
        if test is None or test.truth is not True:
            ends.append(
                State(
                    frame.env.copy(), frame.guards if test is None else _assuming(frame.guards, test, False)
                )
            )
        if test is not None:
            if test.truth is False:
                frame.live = False
                break
            frame.guards = _assuming(frame.guards, test, True)
        frame.continues = []
        execute(node.body, frame)
        frame.leave(frame.continues)
        frame.resume(frame.continues)
        if not frame.live:
            break
        vouched = guards.for_every_item(frame.guards)
        if last or not _has_news(before.env, frame.env):
            break
        frame.resume([State(frame.env, frame.guards), before])
    frame.leave(ends)
    frame.resume([State(env, guards.both(held, vouched) or NO_GUARDS) for env, held in ends] + broken)
    frame.loops -= 1
    frame.breaks, frame.continues = outer
    return NONE


def attempt(node: ir.Try, frame: Frame) -> Value:
    before, ends = frame.save(), list[State]()
    outer, assigned = frame.assigned, dict[str, Value]()
    frame.assigned = assigned
    execute(node.body, frame)
    lost = {name: value for name, value in assigned.items() if frame.env.get(name) is not value}
    interrupted = State(frame.env | lost, before.guards)
    frame.leave(ends)
    frame.resume([before, interrupted])  # the body may have stopped anywhere
    failed = frame.save()
    for handler in node.handlers:
        frame.resume([State(failed.env.copy(), failed.guards)])
        execute(handler, frame)
        frame.leave(ends)
    if (
        lost and node.final and ends and outer is None
    ):  # only the outermost, or the work doubles at each level
        frame.resume([failed])
        execute(node.final, frame)
    frame.resume(ends or [failed])
    execute(node.final, frame)
    frame.assigned = None if outer is None else outer | assigned
    frame.live = frame.live and bool(ends)
    return NONE


def finish(node: ir.Return, frame: Frame) -> Value:
    value = NONE if node.value is None else frame.engine.evaluate(node.value, frame)
    if not frame.live:
        return NONE
    site = frame.site(node)
    frame.run.exits.append((site, value))
    if value.flat.taints:
        step = Step(site, "returned", frame.name)
        value = retaint(value, lambda taints: tuple([t.stepped(step) if t.trail else t for t in taints]))
    if node.resumes:
        frame.yielded.append(value)
        return Value()
    if frame.parent is not None:  # at the top level, what follows still defines names
        frame.endings.append((State(frame.env, frame.guards), value))
        frame.live = False
    return NONE


def fail(node: ir.Raise, frame: Frame) -> Value:
    value = NONE if node.value is None else frame.engine.evaluate(node.value, frame)
    frame.run.events.append(Hit("raise", frame.site(node), frame.run, value))
    frame.live = False
    return NONE


def jump(node: ir.Jump, frame: Frame) -> Value:
    frame.leave(frame.breaks if node.kind == "break" else frame.continues)
    return NONE


def _assuming(held: Guards, test: Value, truth: bool) -> Guards:
    return (
        held if test.proof is None else guards.both(held, test.proof.given(truth) or NO_GUARDS) or NO_GUARDS
    )


def _has_news(before: dict[str, Value], after: dict[str, Value]) -> bool:
    """Whether another pass could go otherwise: a constant has changed, or a variable holds new input."""
    return any(
        (new := after.get(name, old)) is not old
        and not name.startswith("%")
        and (old.const is not VARIES or not _kinds(new) <= _kinds(old))
        for name, old in before.items()
    )


def _kinds(value: Value) -> set[tuple[str, bool]]:
    """The origins of the data, and for each whether some of it has been left untreated."""
    taints = value.flat.taints
    return {(taint.origin, False) for taint in taints} | {(t.origin, True) for t in taints if not t.marks}
