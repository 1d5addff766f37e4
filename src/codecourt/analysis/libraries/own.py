"""A user's rows, as they apply to the functions of the project itself."""

from __future__ import annotations

import re
from collections import defaultdict
from posixpath import splitext

from codecourt.analysis.libraries.rows import Row


class OwnRows:
    def __init__(self) -> None:
        self.by_name: defaultdict[str, list[tuple[list[str], Row]]] = defaultdict(list)
        self.used: set[Row] = set()

    def add(self, name: str, row: Row) -> None:
        parts = re.split(r"[./]", re.sub(r"^(\?|global)\.|\(\)", "", name))
        self.by_name[parts[-1]].append((parts, row))

    def of(self, path: str, qualified_name: str) -> list[Row]:
        """A row's name is the end of the file's path and the function's name, with or without the file."""
        module, inner = re.split(r"[./]", splitext(path)[0]), qualified_name.split(".")
        spellings = ([*module, *inner], [*module[:-1], *inner])
        rows = [
            row
            for parts, row in self.by_name.get(inner[-1], ())
            if any(spelling[-len(parts) :] == parts for spelling in spellings)
        ]
        self.used.update(rows)
        return rows
