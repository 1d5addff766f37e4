"""A user's own rules, as read from a trusted config file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from codecourt.analysis.libraries.rows import Sheet
from codecourt.record import Rule


class Pattern(NamedTuple):
    """Code of this shape is a flaw as written."""

    rule: Rule
    language: str
    matchers: Mapping[str, dict[str, str]]  # for each of the language's grammars that can parse it
    text: str


@dataclass(frozen=True)
class CustomRules:
    sheets: Mapping[str, Sheet] = field(default_factory=dict)  # by language
    patterns: tuple[Pattern, ...] = ()
    locate: Callable[[tuple[str | int, ...]], str] = str  # `file:line` of the keys below `rules`

    def rules_of(self, witness: str) -> dict[str, Rule]:
        return {each.rule.id: each.rule for each in self.patterns if each.rule.witness == witness}
