"""`codecourt explain`."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated

from typer import Argument

from codecourt.cli.output import screen, show
from codecourt.record import CourtError, Rule


def explain(
    rule: Annotated[
        str | None, Argument(metavar="RULE", help="Such as sql-injection or CWE-89. Leave out to list them.")
    ] = None,
) -> None:
    """Show why a rule matters, an example and the fix."""
    from codecourt.reports.rules import explain_rules, list_rules
    from codecourt.witnesses import all_rules

    rules = all_rules()
    if rule is None:
        show(list_rules(rules.values(), screen()))
    else:
        show(explain_rules(_look_up(rule, rules), screen()))


def _look_up(name: str, rules: Mapping[str, Rule]) -> list[Rule]:
    wanted = re.sub(r"[\s_]+", "-", name.strip().lower())
    cwe = re.fullmatch(r"(?:cwe-?)?0*(\d+)", wanted)
    if found := [rule for rule in rules.values() if rule.id == wanted or (cwe and cwe[1] == str(rule.cwe))]:
        return found
    close = [id for id in rules if wanted and wanted in id] or get_close_matches(wanted, rules, cutoff=0.7)
    hint = f"Did you mean {' or '.join(close[:3])}?" if close else "`codecourt explain` lists them all."
    raise CourtError(f"there is no rule '{name}'. {hint}")
