"""The earlier state of the code that a run is compared with."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from codecourt.court.joinder import sever
from codecourt.record import Case, CourtError, Finding, Rule

MAX_BYTES = 500_000_000

_REMEDY = "write one with `codecourt audit TARGET --output FILE.json`"


@dataclass(frozen=True)
class Baseline:
    name: str
    findings: tuple[Finding, ...]
    rules: Mapping[str, Rule]
    complete: bool
    revealed: bool = False  # whether it came from a file that may hold bare credentials
    commented: frozenset[str] | None = None  # of a base commit: the findings that its comments suppress


def read_baseline(path: Path) -> Baseline:
    document = _read_json(path)
    if not isinstance(document, dict) or not isinstance(version := document.get("schema_version"), int):
        raise CourtError(f"the baseline {path} is not a codecourt case; {_REMEDY}")
    if version > Case.model_fields["schema_version"].default:
        raise CourtError(f"the baseline {path} is from a newer codecourt; upgrade, or {_REMEDY}")
    try:
        case = Case.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        problem = f"{field!r}: {first['msg']}"
        raise CourtError(
            f"the baseline {path} is not a case that we can read ({problem}); {_REMEDY}"
        ) from None
    if case.ruling is None:
        raise CourtError(
            f"the baseline {path} was made with --evidence-only, so it has no verdict; {_REMEDY}"
        )
    if any(finding.rule not in case.rules for finding in case.findings):
        raise CourtError(f"the baseline {path} lacks a rule that its findings cite; {_REMEDY}")
    return Baseline(path.name, tuple(sever(case.findings)), case.rules, case.coverage.complete, case.revealed)


def _read_json(path: Path) -> object:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise CourtError(f"the baseline {path} is larger than {MAX_BYTES // 1_000_000} MB")
        return json.loads(data)  # given bytes, it reads UTF-16 and a BOM too
    except OSError as error:
        raise CourtError(f"cannot read the baseline {path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise CourtError(f"the baseline {path} is not valid JSON; {_REMEDY}") from None
