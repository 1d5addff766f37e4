"""Puts a codebase on trial. Start with `audit`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codecourt.pipeline import audit
    from codecourt.record import Case, CourtError

__all__ = ["Case", "CourtError", "audit"]

# Every worker process imports this package, and needs none of these.
_HOMES = {"audit": "codecourt.pipeline", "Case": "codecourt.record", "CourtError": "codecourt.record"}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
