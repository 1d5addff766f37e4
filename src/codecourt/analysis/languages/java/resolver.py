"""Finds the project's packages and classes by what its files declare, wherever they lie."""

import re
from collections.abc import Mapping
from posixpath import basename

_PACKAGE = re.compile(r"(?:^|\*/)[ \t]*package\s+([\w.]+)\s*;", re.MULTILINE)


def namespace_of(package: str) -> str:
    """Packages span source roots, so they are known by name. The prefix keeps them apart from paths."""
    return f"java:{package}"


class JavaResolver:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._known: dict[str, str] = {}
        for path, text in texts.items():
            if path.endswith(".java") and (declared := _PACKAGE.search(text)):
                self._known[declared[1]] = namespace_of(declared[1])
                self._known.setdefault(f"{declared[1]}.{basename(path).removesuffix('.java')}", path)

    def resolve(self, importer: str, module: str) -> str | None:
        return self._known.get(module)
