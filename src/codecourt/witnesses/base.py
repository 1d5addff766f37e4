"""What a witness is given, and what it must offer."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.resources.abc import Traversable
from typing import Protocol

from codecourt.intake.snapshot import Role, Snapshot
from codecourt.record import Exhibit, Fact, FactKind, Rule, Testimony


@dataclass
class Scene:
    """The snapshot, and what is worked out from it once for all witnesses."""

    snapshot: Snapshot
    jobs: int = 1

    def standing(self, place: Exhibit) -> tuple[Fact, ...]:
        """Whether the place is in a test or an example, and if so whether shipped code imports it."""
        role = self.snapshot.files[place.path].role
        kind = {Role.TEST: FactKind.TEST_CODE, Role.EXAMPLE: FactKind.EXAMPLE_CODE}.get(role)
        if kind is None:
            return ()
        return (Fact(kind=kind, statement=f"{place.path} is {role} code.", exhibits=(place,)),)


class Witness(Protocol):
    name: str

    @property
    def rules(self) -> Mapping[str, Rule]: ...

    def testify(self, scene: Scene) -> Testimony: ...


def read_rules(witness: str, *files: Traversable) -> dict[str, Rule]:
    """Reads TOML files that hold one table for each rule, named by its id."""
    tables = (tomllib.loads(file.read_text(encoding="utf-8")) for file in files)
    return {id: Rule(id=id, witness=witness, **fields) for table in tables for id, fields in table.items()}
