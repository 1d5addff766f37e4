"""Writes the manual's generated files. Run it from the project's root."""

from pathlib import Path

from codecourt.reports.json import case_schema
from codecourt.reports.rules import rules_page
from codecourt.witnesses import all_rules

COMMAND = "uv run python -m codecourt.cli.docs"


def generated_docs() -> dict[str, str]:
    preamble = (
        "`codecourt explain RULE` prints the same text. The jury moves each finding's severity from the "
        "usual one by what it finds in the code.\n\n"
        f"This page is generated from the rule files by `{COMMAND}`."
    )
    return {
        "docs/rules.md": rules_page(all_rules().values(), preamble),
        "docs/case.schema.json": case_schema(),
    }


if __name__ == "__main__":
    for path, text in generated_docs().items():
        Path(path).write_text(text, encoding="utf-8", newline="\n")
