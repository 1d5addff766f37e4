"""The `code` witness: charges from the flows and effects that the analysis found."""

from codecourt.witnesses.code.witness import CodeWitness

__all__ = ["CodeWitness"]
