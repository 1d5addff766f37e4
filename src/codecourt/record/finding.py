"""A charge after its trial: the arguments, the ballots and the outcome."""

from enum import StrEnum

from pydantic import Field

from codecourt.record.base import Record
from codecourt.record.evidence import Exhibit, FactKind
from codecourt.record.severity import Severity


class Outcome(StrEnum):
    CONVICTED = "convicted"
    UNPROVEN = "unproven"
    ACQUITTED = "acquitted"
    CHARGED = "charged"  # never tried: only with `--evidence-only`


class Counsel(StrEnum):
    PROSECUTION = "prosecution"
    DEFENCE = "defence"
    REBUTTAL = "rebuttal"
    TECH_LEAD = "tech_lead"


class Argument(Record):
    counsel: Counsel
    kind: FactKind | None
    statement: str
    exhibits: tuple[Exhibit, ...]
    stands: bool = Field(default=True, description="False once rebutted.")


class CrossExamination(Record):
    """A ballot far from the mean either cites an exhibit and holds, or concedes."""

    first_score: float
    mean: float
    conceded: bool


class Ballot(Record):
    caster: str = Field(description="A juror, `witness:NAME`, or `rule` for the rule's own impact.")
    score: float
    weight: float
    reason: str
    exhibits: tuple[Exhibit, ...] = ()
    cross_examination: CrossExamination | None = None


class Remedy(Record):
    advice: str
    minutes: int


class Suppression(Record):
    reason: str
    origin: str = Field(description="The config file, or the `path:line` of the comment.")


class Change(StrEnum):
    """How a finding stands against the baseline."""

    NEW = "new"
    STILL_OPEN = "still_open"


class OtherPlace(Exhibit):
    """A further place that a finding's fix settles, with what it was convicted of there."""

    id: str = Field(description="The fingerprint that it would have alone.")
    severity: Severity
    message: str
    flow: tuple[Exhibit, ...] = ()
    change: Change | None = None


class Finding(Record):
    id: str = Field(description="The fingerprint.")
    rule: str
    witness: str
    cwe: int | None
    severity: Severity
    score: float
    outcome: Outcome
    reason: str = Field(description="Why it has this outcome.")
    path: str
    line: int
    message: str
    place: Exhibit
    scope: str = ""
    group: str = ""
    others: tuple[OtherPlace, ...] = Field(default=(), description="The further places of its group.")
    flow: tuple[Exhibit, ...] = Field(default=(), description="The path from input to sink.")
    remedy: Remedy
    arguments: tuple[Argument, ...] = ()
    ballots: tuple[Ballot, ...] = ()
    suppression: Suppression | None = None
    change: Change | None = None
