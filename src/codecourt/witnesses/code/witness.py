"""Runs each family of checks over the analysed program."""

from collections.abc import Mapping
from functools import cached_property
from importlib.resources import files

from codecourt.analysis.coverage import unmodelled_components
from codecourt.analysis.lowering import room_for_trees
from codecourt.analysis.web.surface import attack_surface
from codecourt.record import Rule, Testimony
from codecourt.witnesses.base import Scene, read_rules
from codecourt.witnesses.code import (
    authorisation,
    configuration,
    cryptography,
    custom,
    exposure,
    forgery,
    generic_views,
    injection,
    ownership,
    policies,
    resources,
    roles,
    sessions,
)
from codecourt.witnesses.code.charging import Charging

_CHECKS = (
    injection.check,
    authorisation.check,
    ownership.check,
    roles.check,
    generic_views.check,
    sessions.check,
    forgery.check,
    exposure.check,
    cryptography.check,
    configuration.check,
    resources.check,
    policies.check,
)


class CodeWitness:
    name = "code"

    @cached_property
    def rules(self) -> Mapping[str, Rule]:
        folder = files(__package__) / "rules"
        return read_rules(self.name, *sorted(folder.iterdir(), key=lambda file: file.name))

    def testify(self, scene: Scene) -> Testimony:
        with room_for_trees():
            program = scene.program
            charging = Charging(scene, self.rules)
            return Testimony(
                charges=(
                    *(charge for check in _CHECKS for charge in check(program, charging)),
                    *custom.charges(scene),
                ),
                skipped=(*program.skipped, *unmodelled_components(program.sources), *policies.gaps(program)),
                routes=attack_surface(program),
                notices=tuple(custom.notices(scene)),
            )
