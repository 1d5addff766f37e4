"""The `secrets` witness: credentials written into the target's files."""

from codecourt.witnesses.secrets.witness import SecretsWitness

__all__ = ["SecretsWitness"]
