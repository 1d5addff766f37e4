"""Finds the file that a Python import names, without knowing the `sys.path` that it will run with."""

import sys
from collections import defaultdict
from collections.abc import Mapping
from posixpath import dirname, join, splitext

from codecourt.analysis.languages.base import upwards

SUFFIXES = (".py", ".pyw")


class PythonResolver:
    def __init__(self, files: Mapping[str, str]) -> None:
        # All keyed by path without suffix: `a/b` for `a/b.py`, `a/b/__init__.py` and the folder `a/b`.
        self._files: dict[str, str] = {}
        self._packages: set[str] = set()
        self._folders: set[str] = set()
        for path in files:
            stem, suffix = splitext(path)
            if suffix.lower() not in SUFFIXES:
                continue
            folder, _, name = stem.rpartition("/")
            self._folders.update(upwards(folder))
            if name == "__init__":
                self._packages.add(folder)
                self._files[folder] = path
            else:
                self._files.setdefault(stem, path)
        self._roots = self._roots_by_name()
        self._found: dict[tuple[str, str], str | None] = {}

    def _roots_by_name(self) -> dict[str, list[str]]:
        """For each top-level name, the folders from which any file of the project might import it."""
        roots = defaultdict(list)
        for stem in sorted(self._files.keys() | self._folders):
            root, _, name = stem.rpartition("/")
            if (stem in self._packages or root.rpartition("/")[2] == "src") and not self._in_package(root):
                roots[name].append(root)
        return roots

    def _in_package(self, folder: str) -> bool:
        # An `__init__.py` at the very top is usually a stray: the project is still run from there.
        return any(above in self._packages for above in upwards(folder) if above)

    def resolve(self, importer: str, module: str) -> str | None:
        key = dirname(importer), module
        if key not in self._found:
            self._found[key] = self._relative(*key) if module.startswith(".") else self._absolute(*key)
        return self._found[key]

    def _relative(self, folder: str, module: str) -> str | None:
        name = module.lstrip(".")
        bases = list(upwards(folder))[len(module) - len(name) - 1 :]
        return self._at(join(bases[0], *name.split(".")).rstrip("/")) if bases else None

    def _absolute(self, folder: str, module: str) -> str | None:
        top, *rest = module.split(".")
        if not top or top in sys.stdlib_module_names:
            return None
        nearby = [root for root in upwards(folder) if not self._in_package(root) or self._is_run_from(root)]
        others = sorted(self._roots.get(top, ()), key=lambda root: -_shared_depth(root, folder))
        roots = [root for root in nearby + others if self._at(join(root, top)) is not None]
        # As in Python itself, a mere folder yields to a real module further along the path.
        real = [root for root in roots if join(root, top) in self._files]
        stems = [join(root, top, *rest) for root in real + roots]
        return next((found for stem in stems if (found := self._at(stem)) is not None), None)

    def _is_run_from(self, folder: str) -> bool:
        """Django puts the folder of `manage.py` on the path, even if that folder is a package."""
        return join(folder, "manage") in self._files and not self._in_package(dirname(folder))

    def _at(self, stem: str) -> str | None:
        return self._files.get(stem) or (stem if stem in self._folders else None)


def _shared_depth(one: str, other: str) -> int:
    return len({*upwards(one)} & {*upwards(other)})
