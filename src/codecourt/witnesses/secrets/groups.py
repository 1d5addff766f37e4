"""Tells which of a file's secrets one fix settles."""

import re
from collections.abc import Iterator, Sequence

from codecourt.intake.snapshot import File
from codecourt.vault import Kind, Sighting, Use
from codecourt.vault.files import has_bare_values, holds_credentials
from codecourt.vault.names import words

SHORTEST_RUN = 3
NEARBY = 12  # lines, so that each account can be a record with a field to a line

_DATA = (".json", ".yml", ".yaml")
_PERSON = re.compile(r"(?i)\b(?:e-?mail|user_?name|login)\W? ?:")
_SERVICE = re.compile(r"(?i)(?:host|server|\bport|database|\burl)\W? ?:")
_CONFIG = re.compile(r"(?i)\.(?:toml|xml)$|(?:^|/)(?:config|settings)/|(?:config(?:uration)?|settings)[^/]*$")


def groups(file: File, secrets: Sequence[Sighting]) -> dict[int, str]:
    """Group names by each secret's start. They are numbered, as nothing published may derive from a value."""
    if file.path.endswith(_DATA) and not holds_credentials(file.path):
        users = [found.start for found in secrets if _is_of_an_account(found) and _is_of_a_user(file, found)]
        return dict.fromkeys(users, f"{file.path}#0") if len(users) >= SHORTEST_RUN else {}
    if has_bare_values(file.path) or holds_credentials(file.path) or _CONFIG.search(file.path):
        return {}  # each entry is a setting of its own
    numbers = {found.start: n for n, run in enumerate(_runs(file, secrets)) for found in run}
    by_value = {found.value: numbers[found.start] for found in secrets if found.start in numbers}
    for n, found in enumerate(secrets, len(secrets)):
        numbers.setdefault(found.start, by_value.setdefault(found.value, n))
    return {start: f"{file.path}#{n}" for start, n in numbers.items()}


def _runs(file: File, secrets: Sequence[Sighting]) -> Iterator[list[Sighting]]:
    runs: list[list[Sighting]] = []
    for found in filter(_is_of_an_account, secrets):
        if not runs or file.line_at(found.start) - file.line_at(runs[-1][-1].start) > NEARBY:
            runs.append([])
        runs[-1].append(found)
    return (run for run in runs if len(run) >= SHORTEST_RUN)


def _is_of_an_account(found: Sighting) -> bool:
    """`DB_PASSWORD` and `SMTP_PASSWORD` open different services, however close they stand."""
    names_a_service = " " in words(found.name.rpartition(".")[2])
    return found.kind is Kind.PASSWORD and (found.use in (Use.SEEDED, Use.PASSED) or not names_a_service)


def _is_of_a_user(file: File, found: Sighting) -> bool:
    """Whether its record describes a person. One that has an address is a service's login."""
    record = file.text[max(0, found.start - 250) : found.end + 250]
    return bool(_PERSON.search(record)) and not _SERVICE.search(record)
