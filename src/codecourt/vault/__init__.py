"""Finds sensitive values in a snapshot, and masks them in any record."""

from codecourt.vault.excerpt import MASK
from codecourt.vault.masking import Vault
from codecourt.vault.sighting import Kind, Look, Provider, Sighting, Use

__all__ = ["MASK", "Kind", "Look", "Provider", "Sighting", "Use", "Vault"]
