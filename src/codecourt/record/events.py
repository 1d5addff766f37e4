"""What an audit tells its followers while it runs."""

from collections.abc import Callable
from typing import Literal

from codecourt.record.base import Record
from codecourt.record.case import State, WitnessReport
from codecourt.record.finding import Finding


class StateChanged(Record):
    type: Literal["state_changed"] = "state_changed"
    state: State


class WitnessCalled(Record):
    type: Literal["witness_called"] = "witness_called"
    name: str


class WitnessHeard(Record):
    type: Literal["witness_heard"] = "witness_heard"
    report: WitnessReport


class FindingDecided(Record):
    type: Literal["finding_decided"] = "finding_decided"
    finding: Finding


Event = StateChanged | WitnessCalled | WitnessHeard | FindingDecided
Listener = Callable[[Event], None]
