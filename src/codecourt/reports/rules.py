"""The rules' own text, for `codecourt explain` and for the manual's rules page."""

from collections.abc import Collection

from codecourt.record import Rule, Severity
from codecourt.reports import Screen
from codecourt.reports.gfm import code, code_block, prose, table
from codecourt.reports.page import Page
from codecourt.reports.sorting import group
from codecourt.reports.wording import duration, rule_tags


def list_rules(rules: Collection[Rule], screen: Screen) -> str:
    page = Page(screen)
    widest = max(len(rule.id) for rule in rules)
    for witness, its_rules in group(_in_order(rules), lambda rule: rule.witness).items():
        page.heading(f"Rules of the {witness} witness")
        for rule in its_rules:
            page.paragraph(f"{_cwe(rule):<10}{rule.title}", rule.id.ljust(widest + 2))
    page.blank()
    page.paragraph("`codecourt explain RULE` shows why one matters, an example and the fix.")
    return page.text()


def explain_rules(rules: Collection[Rule], screen: Screen) -> str:
    page = Page(screen)
    for rule in rules:
        page.heading(f"{rule.title} ({rule_tags(rule)})")
        page.paragraph(rule.why, "Why   ")
        page.blank()
        page.paragraph(rule.fix, "Fix   ")
        page.blank()
        page.paragraph(_typically(rule))
        examples = ("Unsafe", "bold red", rule.unsafe_example), ("Safe", "bold green", rule.safe_example)
        for name, style, example in examples:
            page.blank()
            page.line(f"{name}:", style)
            for line in example.splitlines():
                page.line(f"    {line}")
    return page.text()


def rules_page(rules: Collection[Rule], preamble: str) -> str:
    rules = _in_order(rules)
    rows = (
        (f"[{rule.id}](#{rule.id})", prose(rule.title), rule.witness, _cwe(rule), Severity.of(rule.impact))
        for rule in rules
    )
    blocks = ["# Rules", preamble, table(("Rule", "Weakness", "Witness", "CWE", "Usual severity"), rows)]
    for rule in rules:
        blocks += [
            f"## {code(rule.id)}",
            f"**{prose(rule.title)}.** {prose(rule.why)}",
            f"**Fix.** {prose(rule.fix)}",
            _typically(rule),
            "Unsafe:",
            code_block(rule.unsafe_example.splitlines(), rule.language),
            "Safe:",
            code_block(rule.safe_example.splitlines(), rule.language),
        ]
    return "\n\n".join(blocks) + "\n"


def _in_order(rules: Collection[Rule]) -> list[Rule]:
    return sorted(rules, key=lambda rule: (rule.witness, rule.id))


def _cwe(rule: Rule) -> str:
    return f"CWE-{rule.cwe}" if rule.cwe else ""


def _typically(rule: Rule) -> str:
    return f"Usually of {Severity.of(rule.impact)} severity, and about {duration(rule.minutes)} to fix."
