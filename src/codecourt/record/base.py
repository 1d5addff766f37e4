"""What every part of the record shares."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable, so that no stage can alter what an earlier one filed."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class CourtError(Exception):
    """The audit cannot run. The message is one line that names the cause."""
