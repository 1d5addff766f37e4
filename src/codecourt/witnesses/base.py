"""What a witness is given, and what it must offer."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources.abc import Traversable
from typing import Protocol

from codecourt.analysis.languages import language_of
from codecourt.analysis.lowering import room_for_trees
from codecourt.analysis.program import Program
from codecourt.analysis.sources import Sources
from codecourt.intake.snapshot import Role, Snapshot
from codecourt.record import Exhibit, Fact, FactKind, Rule, Testimony
from codecourt.vault import Vault
from codecourt.witnesses.custom_rules import CustomRules


@dataclass
class Scene:
    """The snapshot, and what is worked out from it once for all witnesses."""

    snapshot: Snapshot
    jobs: int = 1
    custom: CustomRules = field(default_factory=CustomRules)
    whole: bool = False  # whether to analyse even the code that no built-in rule can be about

    @cached_property
    def vault(self) -> Vault:
        return Vault(self.snapshot)

    @cached_property
    def sources(self) -> Sources:
        with room_for_trees():
            sheets = self.custom.sheets
            return Sources(self.snapshot, self.jobs, sheets, whole=self.whole or bool(sheets))

    @cached_property
    def program(self) -> Program:
        return Program(self.sources)

    def standing(self, place: Exhibit) -> tuple[Fact, ...]:
        """Whether the place is in a test or an example, and if so whether shipped code imports it."""
        role = self.snapshot.files[place.path].role
        kind = {Role.TEST: FactKind.TEST_CODE, Role.EXAMPLE: FactKind.EXAMPLE_CODE}.get(role)
        if kind is None:
            return ()
        named = Fact(
            kind=kind, statement=f"{place.path} is {role} code, to judge by its name.", exhibits=(place,)
        )
        importer = self.sources.shipped_by.get(place.path) if language_of(place.path) else None
        if importer is None:
            return (named,)
        exhibit = self.sources.exhibit(importer, "brought in here")
        return named, Fact(
            kind=FactKind.SHIPPED,
            statement=f"{exhibit.path} ships, and imports or starts it.",
            exhibits=(exhibit,),
        )


class Witness(Protocol):
    name: str

    @property
    def rules(self) -> Mapping[str, Rule]: ...

    def testify(self, scene: Scene) -> Testimony: ...


def read_rules(witness: str, *files: Traversable) -> dict[str, Rule]:
    """Reads TOML files that hold one table for each rule, named by its id."""
    tables = (tomllib.loads(file.read_text(encoding="utf-8")) for file in files)
    return {id: Rule(id=id, witness=witness, **fields) for table in tables for id, fields in table.items()}
