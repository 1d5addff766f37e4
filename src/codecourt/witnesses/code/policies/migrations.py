"""Finds each Supabase project's SQL, and the order in which it runs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from codecourt.intake.snapshot import File, Role, Snapshot
from codecourt.witnesses.code.policies.schema import Schema
from codecourt.witnesses.code.policies.sql import statements

_IN_PROJECT = re.compile(r"(?P<root>(?:.*/)?)supabase/")
_MIGRATION = re.compile(r"(?:^|/)(?:migrations?|drizzle)/", re.IGNORECASE)
_UNDOES = re.compile(r"(?:^|[/._-])(?:down|rollback)(?:\.sql$|[/_-])", re.IGNORECASE)
_OF_SUPABASE = re.compile(r"\bauth\.(?:uid|jwt|role|users)\b|\bstorage\.objects\b", re.IGNORECASE)
_OF_POSTGRES = re.compile(r"row level security|create policy|\buuid\b|\bpublic\.|timestamptz", re.IGNORECASE)
_EXPOSED = re.compile(r"^schemas\s*=\s*\[([^\]]*)\]", re.MULTILINE)


class Database(NamedTuple):
    schema: Schema
    exposed: frozenset[str]  # the schemas that the API serves
    loose: frozenset[str]  # scripts that may or may not have been run, and in any order


def databases(snapshot: Snapshot, uses_supabase: bool) -> Iterator[Database]:
    scripts = [
        file
        for path, file in snapshot.files.items()
        if path.lower().endswith(".sql") and file.role in _OWN_ROLES and not _UNDOES.search(path)
    ]
    by_root = defaultdict(list)
    for file in scripts:
        if project := _IN_PROJECT.match(file.path):
            by_root[project["root"]].append(file)
    for file in scripts:
        ours = _OF_SUPABASE.search(file.text) or (uses_supabase and _OF_POSTGRES.search(file.text))
        if ours and not _IN_PROJECT.match(file.path):
            by_root[max(filter(file.path.startswith, by_root), key=len, default="")].append(file)
    for root, files in by_root.items():
        migrations = sorted((file for file in files if _MIGRATION.search(file.path)), key=_version)
        loose = sorted((file for file in files if not _MIGRATION.search(file.path)), key=_schemas_first)
        schema = Schema()
        for file in (*loose, *migrations):
            for statement in statements(file):
                schema.apply(statement)
        doubtful = frozenset(file.path for file in loose if migrations)
        yield Database(schema, _exposed(snapshot.files.get(f"{root}supabase/config.toml")), doubtful)


_OWN_ROLES = (Role.SOURCE, Role.GENERATED, Role.EXAMPLE)


def _version(file: File) -> list[str]:
    """Numbers count by value, so that 10 follows 9; timestamps of unlike length count from the left."""
    name = _MIGRATION.split(file.path)[-1]
    return [part.zfill(7) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _schemas_first(file: File) -> tuple[bool, list[str]]:
    amends = re.search(r"fix|update|patch|alter", basename(file.path), re.IGNORECASE)
    return bool(amends) or "create table" not in file.text.lower(), _version(file)


def _exposed(config: File | None) -> frozenset[str]:
    listed = _EXPOSED.search(config.text) if config else None
    return frozenset(re.findall(r"\w+", listed[1]) if listed else ["public"]) - {"storage"}
