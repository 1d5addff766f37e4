"""Turns a folder, a file, a zip or a git URL into a read-only snapshot, running nothing in it."""

from codecourt.intake.target import take, take_base

__all__ = ["take", "take_base"]
