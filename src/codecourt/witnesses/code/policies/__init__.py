"""Access rules that a hosted database enforces, for apps whose browser code queries it directly."""

from codecourt.witnesses.code.policies.checking import check, gaps

__all__ = ["check", "gaps"]
