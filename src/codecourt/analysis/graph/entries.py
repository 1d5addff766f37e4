"""The ways in that are not web endpoints: main blocks and functions, and scripts."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from codecourt.analysis import ir
from codecourt.analysis.flow.frames import Unit
from codecourt.analysis.flow.taint import Site
from codecourt.analysis.sources import Sources
from codecourt.intake.snapshot import File

_MAIN_TESTS = {
    "__main__": re.compile(r"__name__\s*(==|in)\s*[(\[]?['\"]__main__|__main__['\"]\s*==\s*__name__"),
    "main": re.compile(r"require\.main\s*===?\s*module|import\.meta\.main"),
}
_STARTED_AT_MAIN = (".go", ".java")
_RUNNER = re.compile(r"\b(?:node|nodemon|tsx|ts-node|bun|deno)\s([^&|;]*)")
_NOT_A_MANIFEST = (ValueError, AttributeError, TypeError, RecursionError)


class Script(NamedTuple):
    name: str
    site: Site  # where it is declared
    path: str  # what it starts
    function: str = ""


def main_blocks(unit: Unit, sources: Sources) -> Iterator[tuple[str, Site]]:
    for node in unit.module.body:
        if type(node) is ir.If:
            test = sources.text(Site(unit.path, node.start, node.end))
            for name in (name for name, pattern in _MAIN_TESTS.items() if pattern.search(test)):
                yield name, Site(unit.path, node.start, max(node.end, _end(node.then)))


def scripts(sources: Sources, functions: Collection[tuple[str, str]]) -> Iterator[Script]:
    """`functions` holds the file and the name of each one."""
    for path, file in sources.snapshot.files.items():
        if path in sources.units and (file.text.startswith("#!") or basename(path) == "__main__.py"):
            yield Script(basename(path), Site(path, 0, 0), path)
        elif (read := _MANIFESTS.get(basename(path))) and not file.role.set_aside:
            with suppress(*_NOT_A_MANIFEST):
                yield from (script for script in read(file, sources) if script.path in sources.units)
    for path, name in functions:
        if path.endswith(_STARTED_AT_MAIN) and name.rpartition(".")[2] == "main":
            yield Script(basename(path), Site(path, 0, 0), path, name)


def _of_pyproject(file: File, sources: Sources) -> Iterator[Script]:
    manifest = tomllib.loads(file.text)
    tables = (manifest.get("project", {}), manifest.get("tool", {}).get("poetry", {}))
    folder = dirname(file.path)
    importer = next((path for path in sources.units if path.startswith(folder) and path.endswith(".py")), "")
    for table in tables if importer else ():
        for name, reference in (table.get("scripts", {}) | table.get("gui-scripts", {})).items():
            module, _, function = reference.partition(":")
            path = sources.resolve(importer, module.strip()) or ""
            yield Script(name, _mention(file, reference), path, function.strip())


def _of_package(file: File, sources: Sources) -> Iterator[Script]:
    manifest = json.loads(file.text)
    commands = manifest.get("bin", {})
    named = {str(manifest.get("name", "bin")): commands} if isinstance(commands, str) else commands
    started = list(named.items())
    for name, command in manifest.get("scripts", {}).items():
        started += [(f"npm run {name}", word) for rest in _RUNNER.findall(command) for word in rest.split()]
    for name, word in started:
        stem = normpath(join(dirname(file.path), word))
        path = next((path for path in (stem, f"{stem}.js", f"{stem}/index.js") if path in sources.units), "")
        yield Script(name, _mention(file, f'"{name.removeprefix("npm run ")}"'), path)


_MANIFESTS = {"pyproject.toml": _of_pyproject, "package.json": _of_package}


def _mention(file: File, text: str) -> Site:
    start = max(file.text.encode().find(text.encode(errors="replace")), 0)
    return Site(file.path, start, start)


def _end(node: object) -> int:
    """Where the last thing in a piece of IR ends. Not every node has a span."""
    if isinstance(node, list):
        return max(map(_end, node), default=0)
    parts = [getattr(node, name) for name in getattr(node, "__struct_fields__", ())]
    return max(getattr(node, "end", 0), _end(parts)) if parts else 0
