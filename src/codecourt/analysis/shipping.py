"""A name hides nothing: a test, example or vendored file that shipped code imports or starts is shipped."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from posixpath import dirname, join, normpath

from codecourt.analysis.flow.frames import Unit
from codecourt.analysis.flow.modules import submodule
from codecourt.analysis.flow.taint import Site
from codecourt.intake.snapshot import Role, Snapshot

_HIDDEN = {Role.TEST, Role.EXAMPLE, Role.VENDORED, Role.GENERATED}
# A kind of file -> the lines in it that say what is started.
_LAUNCHERS = {
    r"(.*\.)?(Docker|Container)file(\.(?!.*(test|dev)).*)?": rb"^\s*(CMD|ENTRYPOINT)\b.*",
    r"Procfile": rb"^\w+:.*",
    r"package\.json": rb'"(main|bin|start|serve)"\s*:\s*("[^"]*"|\{[^}]*\})',
    r"pyproject\.toml": rb"^\[(project|tool\.poetry)\.scripts\][^\[]*",
    r"(docker-)?compose(\.prod\w*)?\.ya?ml": (
        rb"^\s*(command|entrypoint):(?!.*\b(pytest|jest|mocha|vitest)\b).*"
    ),
    r".*\.service": rb"^ExecStart=.*",
}
_LAUNCHER = re.compile("|".join(_LAUNCHERS))
_NAMED_MODULE = re.compile(
    rb"""(?:include\(|import_module\(|(?:URLCONF|APPLICATION)\s*=)\s*["']([\w.]+)["']"""
)


class Shipping:
    def __init__(self, code: Mapping[str, Role], resolve: Callable[[str, str], str | None]) -> None:
        self.shipped_by: dict[str, Site] = {}  # a file that its name would set aside -> what brings it in
        self._resolve = resolve
        self._hidden = {path for path, role in code.items() if role in _HIDDEN}
        self._packages: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(self._hidden):
            if not path.endswith("_test.go"):
                self._packages[dirname(path)].append(path)

    def started(self, snapshot: Snapshot) -> list[str]:
        """The hidden files that a deployment or a package's manifest runs."""
        found = []
        for path, file in snapshot.files.items():
            name = path.rpartition("/")[2]
            if file.role is Role.SOURCE and _LAUNCHER.fullmatch(name):
                lines = next(lines for kind, lines in _LAUNCHERS.items() if re.fullmatch(kind, name))
                for line in re.finditer(lines, file.text.encode(), re.MULTILINE):
                    named = _files_named(line[0].decode(), dirname(path))
                    found += self._reveal(list(named), Site(path, *line.span()))
        return found

    def imported_by(self, unit: Unit, source: bytes) -> list[str]:
        """The hidden files that this one is the first to import, or to route to by name."""
        wanted = [(node.module, Site(unit.path, node.start, node.end)) for node in unit.module.imports]
        if unit.language.submodules:
            members = (node for node in unit.module.imports if node.name)
            wanted += [(submodule(n.module, n.name or ""), Site(unit.path, n.start, n.end)) for n in members]
            if b"include(" in source or b"import_module(" in source or b"URLCONF" in source:
                wanted += [
                    (m[1].decode(), Site(unit.path, *m.span())) for m in _NAMED_MODULE.finditer(source)
                ]
        found = []
        for spelling, site in wanted if self._hidden else ():
            if (target := self._resolve(unit.path, spelling)) is not None:
                is_package = unit.language.structural  # in Go, a folder
                found += self._reveal(self._packages.get(target, []) if is_package else [target], site)
        return found

    def _reveal(self, paths: list[str], site: Site) -> list[str]:
        new = [path for path in dict.fromkeys(paths) if path in self._hidden and path not in self.shipped_by]
        self.shipped_by |= dict.fromkeys(new, site)
        return new


def _files_named(command: str, folder: str) -> Iterator[str]:
    """Each word as a path, and as a Python module such as `examples.server:app`."""
    for word in re.findall(r"[\w./-]+", command):
        module = word.replace(".", "/")
        for name in (word, f"{word}.js", f"{module}.py", f"{module}/__init__.py", f"src/{module}.py"):
            yield normpath(join(folder, name))
