"""Finds the file that an `include` names."""

import re
from collections import defaultdict
from collections.abc import Mapping
from posixpath import basename, commonpath, dirname, join, normpath

from codecourt.analysis.languages.base import upwards

SUFFIXES = (".php", ".phtml")
UNKNOWN_TEXT = "\0"  # how the engine spells text that it does not know
_ROOT = re.compile(rf"^[{UNKNOWN_TEXT}./]+")


class PhpResolver:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._paths = {path for path in texts if path.endswith(SUFFIXES)}
        self._paths |= {*map(dirname, self._paths)} - {""}
        self._by_name = defaultdict(list)
        for path in sorted(self._paths):
            self._by_name[basename(path)].append(path)

    def resolve(self, importer: str, module: str) -> str | None:
        """A path whose file name is computed gives the folder."""
        if UNKNOWN_TEXT in basename(module):
            module = dirname(module)
        tail = normpath(_ROOT.sub("", module))
        if UNKNOWN_TEXT in tail or tail == ".":
            return None
        beside = normpath(join(dirname(importer), module.lstrip(f"{UNKNOWN_TEXT}/")))
        above = (join(folder, tail) for folder in upwards(dirname(importer)))
        found = next((path for path in (beside, *above) if path in self._paths), None)
        if found is not None:
            return found
        # The start of the path is a constant or the include path, so the nearest file that ends so is meant.
        fitting = (path for path in self._by_name.get(basename(tail), ()) if path.endswith(f"/{tail}"))
        return max(fitting, key=lambda path: len(commonpath([path, importer])), default=None)
