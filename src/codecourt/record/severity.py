"""Severity bands over scores in [0, 1]."""

from enum import StrEnum


class Severity(StrEnum):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    INFO = "info"

    @property
    def floor(self) -> float:
        """The lowest score in this band. Compare severities by it."""
        return _FLOORS[self]

    @classmethod
    def of(cls, score: float) -> "Severity":
        return next(band for band in cls if score >= band.floor)


_FLOORS = dict(zip(Severity, (0.9, 0.7, 0.4, 0.1, 0.0), strict=True))
