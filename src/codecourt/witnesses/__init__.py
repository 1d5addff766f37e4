"""The register of witnesses. Each is imported only when it is called."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codecourt.record import Rule
    from codecourt.witnesses.base import Witness

# The name of each witness, which is also that of its module, and its class.
_CLASSES = {"code": "CodeWitness", "secrets": "SecretsWitness"}

WITNESS_NAMES = tuple(_CLASSES)


def summon(name: str) -> "Witness":
    witness: Witness = getattr(import_module(f"{__name__}.{name}"), _CLASSES[name])()
    return witness


def all_rules() -> "dict[str, Rule]":
    return {id: rule for name in WITNESS_NAMES for id, rule in summon(name).rules.items()}
