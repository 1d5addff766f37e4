"""Structural patterns, through ast-grep. It is imported only once there is a pattern."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from codecourt.intake.snapshot import File
from codecourt.record import Exhibit
from codecourt.witnesses.custom_rules import Pattern

# ast-grep's names for the grammars of each language. TSX reads plain JavaScript too.
GRAMMARS = {
    "python": ("python",),
    "javascript": ("tsx", "typescript"),
    "java": ("java",),
    "go": ("go",),
    "php": ("php",),
}
_WITHOUT_JSX = (".ts", ".mts", ".cts")

# Where a piece of code may have to stand to be whole.
_SETTINGS = {
    "java": ("class C { void f() { %s; } }", "%s"),
    "go": ("func f() { %s }", "%s\n"),
    "php": ("%s;", "%s"),
}
_PLACEHOLDER = re.compile(r"\$\$\$[A-Z_0-9]*|\$\$?[A-Z_][A-Z_0-9]*\b")


def matchers(pattern: str, language: str) -> dict[str, dict[str, str]]:
    """What to hand to ast-grep, for each grammar in which the pattern is valid."""
    from ast_grep_py import SgRoot

    pattern, found = pattern.strip(), {}
    for grammar in GRAMMARS[language]:
        matcher = {"context": pattern}
        if grammar == "go" and re.match(r"[\w$]+\.[\w$]+\(", pattern):  # alone, it reads as a conversion
            matcher = {"context": _SETTINGS["go"][0] % pattern, "selector": "call_expression"}
        with suppress(RuntimeError):
            SgRoot("", grammar).root().find(pattern=matcher)  # type: ignore[call-overload]
            if _parses(pattern, grammar):
                found[grammar] = matcher
    return found


def matches(file: File, patterns: Sequence[Pattern]) -> Iterator[tuple[Pattern, Exhibit]]:
    """The patterns are of the file's language. It is parsed only if it has the words of one."""
    likely = [each for each in patterns if all(word in file.text for word in _words(each.text))]
    if not likely:
        return
    from ast_grep_py import SgRoot

    grammar = "typescript" if file.path.lower().endswith(_WITHOUT_JSX) else GRAMMARS[likely[0].language][0]
    root = SgRoot(file.text, grammar).root()
    for pattern in likely:
        if matcher := pattern.matchers.get(grammar):
            for node in root.find_all(pattern=matcher):  # type: ignore[call-overload]
                span = node.range()
                yield pattern, file.exhibit(span.start.index, span.end.index)


def _words(pattern: str) -> list[str]:
    return re.findall(r"\w+", _PLACEHOLDER.sub(" ", pattern))


def _parses(pattern: str, grammar: str) -> bool:
    """ast-grep accepts a pattern with a syntax error, which then matches nothing."""
    from ast_grep_py import SgRoot

    name = "$x" if grammar == "php" else "x"
    # A placeholder may stand for an expression, a name, a statement or nothing.
    for one, many in ((name, name), ("x", name), (name, ""), ("x", "")):
        code = _PLACEHOLDER.sub(lambda found: many if "$$$" in found[0] else one, pattern)  # noqa: B023
        for setting in _SETTINGS.get(grammar, ("%s",)):
            if SgRoot(setting % code, grammar).root().find(kind="ERROR") is None:
                return True
    return False
