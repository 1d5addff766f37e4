"""The findings of one tree, on their way from the trial to the judgement."""

from collections.abc import Mapping
from dataclasses import dataclass

from codecourt.record import Comparison, Finding, Rule


@dataclass(frozen=True)
class Docket:
    findings: tuple[Finding, ...]  # also those in paths that are not reported on
    rules: Mapping[str, Rule]
    commented: frozenset[str] = frozenset()  # the findings that a comment suppresses
    notices: tuple[str, ...] = ()
    comparison: Comparison | None = None
