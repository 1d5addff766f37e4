"""The case record: frozen models that every stage reads and writes. Imports nothing else of ours."""

from codecourt.record.base import CourtError, Record
from codecourt.record.case import (
    Case,
    Claim,
    Comparison,
    Coverage,
    Gate,
    Ruling,
    State,
    Subject,
    WitnessReport,
)
from codecourt.record.events import Event, FindingDecided, Listener, StateChanged, WitnessCalled, WitnessHeard
from codecourt.record.evidence import Charge, Exhibit, Fact, FactKind, Route, Rule, Skip, Testimony
from codecourt.record.finding import (
    Argument,
    Ballot,
    Change,
    Counsel,
    CrossExamination,
    Finding,
    OtherPlace,
    Outcome,
    Remedy,
    Suppression,
)
from codecourt.record.severity import Severity

__all__ = [
    "Argument",
    "Ballot",
    "Case",
    "Change",
    "Charge",
    "Claim",
    "Comparison",
    "Counsel",
    "CourtError",
    "Coverage",
    "CrossExamination",
    "Event",
    "Exhibit",
    "Fact",
    "FactKind",
    "Finding",
    "FindingDecided",
    "Gate",
    "Listener",
    "OtherPlace",
    "Outcome",
    "Record",
    "Remedy",
    "Route",
    "Rule",
    "Ruling",
    "Severity",
    "Skip",
    "State",
    "StateChanged",
    "Subject",
    "Suppression",
    "Testimony",
    "WitnessCalled",
    "WitnessHeard",
    "WitnessReport",
]
