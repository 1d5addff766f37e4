"""Finds the file that a Python import names, without knowing the `sys.path` that it will run with."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from posixpath import basename, dirname, join, splitext

from codecourt.analysis.languages.base import upwards

SUFFIXES = (".py", ".pyw")


class PythonResolver:
    def __init__(self, files: Mapping[str, str]) -> None:
        # All keyed by path without suffix: `a/b` for `a/b.py`, `a/b/__init__.py` and the folder `a/b`.
        self._files: dict[str, str] = {}
        self._packages: set[str] = set()
        self._folders: set[str] = set()
        self._sources: dict[str, str] = {}  # by path
        for path, text in files.items():
            stem, suffix = splitext(path)
            if suffix.lower() not in SUFFIXES:
                continue
            self._sources[path] = text
            folder, _, name = stem.rpartition("/")
            self._folders.update(upwards(folder))
            if name == "__init__":
                self._packages.add(folder)
                self._files[folder] = path
            else:
                self._files.setdefault(stem, path)
        self._roots = self._roots_by_name()
        self._find = cache(self._search)
        self._runs_from = cache(self._is_run_from)
        self._is_namespace = cache(self._is_used_as_package)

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
        found = self._find(dirname(importer), module)
        # `import jwt` in a `jwt.py` can only work if it means the library.
        return None if found == importer and basename(importer) == f"{module}.py" else found

    def _search(self, folder: str, module: str) -> str | None:
        return self._relative(folder, module) if module.startswith(".") else self._absolute(folder, module)

    def _relative(self, folder: str, module: str) -> str | None:
        name = module.lstrip(".")
        bases = list(upwards(folder))[len(module) - len(name) - 1 :]
        return self._at(join(bases[0], *name.split(".")).rstrip("/")) if bases else None

    def _absolute(self, folder: str, module: str) -> str | None:
        top, *rest = module.split(".")
        if not top or top in sys.stdlib_module_names:
            return None
        nearby = [
            root
            for root in upwards(folder)
            if self._at(join(root, top)) and (not self._in_package(root) or self._runs_from(root))
        ]
        others = sorted(self._roots.get(top, ()), key=lambda root: -_shared_depth(root, folder))
        tops = [join(root, top) for root in nearby + others]
        # As in Python itself, a mere folder yields to a real module further along the path.
        tops.sort(key=lambda stem: stem not in self._files)
        for stem in tops:
            found = self._at(join(stem, *rest))
            if found and (rest or stem in self._files or self._is_namespace(stem)):
                return found
        return None

    def _is_run_from(self, package: str) -> bool:
        """Whether a top-level package is itself on the path, as the folder of a script is."""
        if self._in_package(dirname(package)):
            return False
        if join(package, "manage") in self._files:
            return True
        own = {basename(path): text for path, text in self._sources.items() if dirname(path) == package}
        return (
            any(name in ("main.py", "app.py") or "__main__" in text for name, text in own.items())
            and not any("from ." in text for text in own.values())
            and not any(self._imports_of(basename(package)))
        )

    def _is_used_as_package(self, folder: str) -> bool:
        """False for a folder that is merely named after a library, as `examples/celery` may be."""
        words = {word for line in self._imports_of(basename(folder)) for word in re.findall(r"\w+", line)}
        return not words or any(self._at(join(folder, word)) for word in words)

    def _imports_of(self, name: str) -> Iterator[str]:
        """The statements, anywhere in the project, that import a top-level name or from it."""
        statement = re.compile(
            rf"^[ \t]*(?:from|import) {re.escape(name)}\b[^(\n]*(?:\([^()]*)?", re.MULTILINE
        )
        for text in self._sources.values():
            if f"from {name}" in text or f"import {name}" in text:
                yield from statement.findall(text)

    def _at(self, stem: str) -> str | None:
        return self._files.get(stem) or (stem if stem in self._folders else None)


def _shared_depth(one: str, other: str) -> int:
    return len({*upwards(one)} & {*upwards(other)})
