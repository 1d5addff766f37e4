"""The languages that we analyse. Each package here offers one as `LANGUAGE`."""

import re
from importlib import import_module
from pkgutil import iter_modules
from posixpath import splitext

from codecourt.analysis.languages.base import Language

LANGUAGES: tuple[Language, ...] = tuple(
    import_module(f"{__name__}.{package.name}").LANGUAGE
    for package in iter_modules(__path__)
    if package.ispkg
)

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str, text: str = "") -> Language | None:
    """By the file's suffix or, for a script that has none, by its `#!` line."""
    suffix = splitext(path)[1].lower()
    if (
        not suffix and (line := re.match(r"#!.*\b(python|node|php)", text)) and "__HALT_COMPILER" not in text
    ):  # not an archive
        suffix = {"python": ".py", "node": ".js", "php": ".php"}[line[1]]
    return _BY_SUFFIX.get(suffix)
