"""Keeps text from the target from acting on whatever shows it."""

import re

# CI runners obey a log line that starts with `::`, or that holds `##[` or `##vso[`.
CI_COMMAND = re.compile(r"^ *:(?=:)|#(?=#(vso)?\[)", re.MULTILINE | re.IGNORECASE)


def inert(text: str) -> str:
    """One line of text, with each control, bidi or invisible character spelt out as its escape."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def without_ci_commands(lines: str) -> str:
    return CI_COMMAND.sub(r"\g<0> ", lines)
