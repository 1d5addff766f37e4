"""Finds the folder that an import path names, by the `go.mod` files of the project."""

import re
from collections.abc import Mapping
from posixpath import basename, dirname, join, normpath

from codecourt.analysis.languages.base import upwards

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_STANDARD = {
    "archive",
    "crypto",
    "database",
    "encoding",
    "html",
    "io",
    "log",
    "math",
    "net",
    "os",
    "path",
    "text",
}


def package_of(path: str) -> str:
    """The namespace of a file's package: its folder, spelt so that no file or other namespace is."""
    return f"{dirname(path)}/"


class GoResolver:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._folders = {dirname(path) for path in texts if path.endswith(".go")}
        self._roots: dict[str, list[str]] = {}
        for path, text in texts.items():
            if basename(path) == "go.mod" and (declared := _MODULE.search(text)):
                self._roots.setdefault(declared[1], []).append(dirname(path))

    def resolve(self, importer: str, module: str) -> str | None:
        found = next(
            (folder for folder in self._candidates(importer, module) if folder in self._folders), None
        )
        return None if found is None else f"{found}/"

    def _candidates(self, importer: str, module: str) -> list[str]:
        if module.startswith("."):
            return [normpath(join(dirname(importer), module))]
        if not self._roots:  # a part of a module, delivered without its go.mod
            parts = module.split("/")
            first = 3 if "." in parts[0] else len(parts) if parts[0] in _STANDARD else 1
            return ["/".join(parts[start:]) for start in range(first, len(parts))]
        above = set(upwards(importer))  # of modules with one name, the importer's own comes first
        return [
            join(root, module[len(name) + 1 :]).rstrip("/")
            for name in upwards(module)
            for root in sorted(self._roots.get(name, ()), key=lambda root: (root not in above, -len(root)))
        ]
