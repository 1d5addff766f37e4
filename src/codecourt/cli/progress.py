"""A line on standard error that says what the audit is doing, and is gone once it ends."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from codecourt.record import Event, Listener, State, StateChanged, WitnessCalled, WitnessHeard

STAGES = {
    State.INITIALIZING: "Reading the files",
    State.SCANNING: "Gathering evidence",
    State.SCREENING: "Checking the evidence",
    State.DEBATE: "Trying the charges",
    State.FINALIZING: "Reaching the verdict",
}


@contextmanager
def progress() -> Iterator[Listener | None]:
    if not sys.stderr.isatty():
        yield None
        return

    from rich.console import Console

    stage = STAGES[State.INITIALIZING]
    at_work: list[str] = []

    def follow(event: Event) -> None:
        nonlocal stage
        match event:
            case StateChanged(state=state):
                stage = STAGES.get(state, stage)
            case WitnessCalled(name=name):
                at_work.append(name)
            case WitnessHeard(report=report):
                at_work[:] = [name for name in at_work if name != report.name]
            case _:
                return
        status.update(f"{stage}: {', '.join(at_work)}" if at_work else stage)

    # This spinner is ASCII, which every console can show.
    with Console(stderr=True).status(stage, spinner="line") as status:
        yield follow
