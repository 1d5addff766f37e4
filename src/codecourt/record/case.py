"""The case: everything that a report is rendered from."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from codecourt.record.base import Record
from codecourt.record.evidence import Route, Rule, Skip
from codecourt.record.finding import Finding
from codecourt.record.severity import Severity


class State(StrEnum):
    INITIALIZING = "initializing"
    SCANNING = "scanning"
    SCREENING = "screening"
    DEBATE = "debate"
    FINALIZING = "finalizing"
    COMPLETE = "complete"
    PARTIAL = "partial"
    ABORTED = "aborted"


class Ruling(StrEnum):
    GUILTY = "guilty"
    INCONCLUSIVE = "inconclusive"
    MIXED = "mixed"
    NOT_GUILTY = "not_guilty"


class Subject(Record):
    """What was judged."""

    name: str
    kind: Literal["folder", "file", "zip", "git"]
    commit: str | None = Field(default=None, description="Only if the files are exactly this commit's.")
    content_hash: str
    folder: str = Field(default="", description="Where paths start, from the root of the git repository.")


class WitnessReport(Record):
    name: str
    charges: int
    failure: str | None = None


class Coverage(Record):
    files: int
    lines: int
    witnesses: tuple[WitnessReport, ...]
    skipped: tuple[Skip, ...]
    narrowed_by: dict[str, tuple[str, ...]] = Field(
        default_factory=dict, description="Those of `only`, `skip`, `include` and `exclude` that were set."
    )

    @property
    def complete(self) -> bool:
        return not any(skip.gap for skip in self.skipped) and not any(w.failure for w in self.witnesses)


class Claim(Record):
    text: str
    status: Literal["supported", "contradicted", "unverifiable"]


class Comparison(Record):
    """The earlier case or commit that the findings' `change` refers to."""

    against: str
    fixed: tuple[Finding, ...]


class Gate(Record):
    fail_on: Severity | None = Field(description="None stands for `never`.")
    failing: tuple[str, ...] = Field(description="The findings that fail it.")


class Case(Record):
    schema_version: Literal[1] = 1
    id: str
    tool_version: str
    started: datetime
    seconds: float
    subject: Subject
    state: State
    ruling: Ruling | None = Field(description="None with `--evidence-only`.")
    risk: int | None = Field(ge=0, le=100)
    gate: Gate
    findings: tuple[Finding, ...] = Field(description="Convictions first, the most urgent first.")
    claims: tuple[Claim, ...] = ()
    routes: tuple[Route, ...] = ()
    coverage: Coverage
    comparison: Comparison | None = None
    notices: tuple[str, ...] = Field(
        default=(), description="What the user should be told, such as why an ignore comment did not count."
    )
    revealed: bool = Field(default=False, description="Whether `--reveal` left credentials unmasked.")
    rules: dict[str, Rule] = Field(description="Those that the findings cite.")

    @property
    def exit_code(self) -> int:
        if self.gate.failing:
            return 1
        return 0 if self.coverage.complete else 3
