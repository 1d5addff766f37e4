"""Finds the file that a JavaScript import names, as Node, TypeScript and the usual bundlers would."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from posixpath import basename, dirname, join, normpath, splitext
from typing import Any

from codecourt.analysis.languages.base import upwards

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs")
TYPED_SCRIPTS = (".ts", ".tsx", ".mts", ".cts")

_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_DEPENDENCY_KINDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_LOCAL_VERSIONS = ("workspace:", "file:", "link:", ".")
_WORKSPACE_FILES = ("pnpm-workspace.yaml", "lerna.json", "rush.json")
# Node's own modules, less those like `constants` and `events` that projects often reuse under a `baseUrl`.
_BUILTIN = re.compile(
    r"assert|buffer|child_process|cluster|crypto|dgram|dns|http[s2]?|module|net|os|process|querystring"
    r"|readline|sqlite|tls|url|util|v8|vm|worker_threads|zlib|(fs|path|stream)(/(promises|posix|win32))?"
)
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])", re.DOTALL)


@dataclass(frozen=True)
class _Config:
    """What a tsconfig or jsconfig says about imports."""

    base_url: str | None = None
    paths: dict[str, Any] = field(default_factory=dict)
    paths_folder: str = ""  # of the file that gave `paths`

    def extended(self, by: "_Config") -> "_Config":
        merged = self if by.base_url is None else replace(self, base_url=by.base_url)
        return replace(merged, paths=by.paths, paths_folder=by.paths_folder) if by.paths else merged


class JavaScriptResolver:
    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = files
        self._json = cache(lambda path: _parse_json(files[path]) if path in files else {})
        self._find = cache(self._search)
        self._configs: dict[str, _Config] = {}
        self._packages: dict[str, list[str]] = {}  # folders, by the name in their package.json
        for path in files:
            if basename(path) == "package.json" and "node_modules" not in path.split("/"):
                for name in _strings(self._json(path).get("name")):
                    self._packages.setdefault(name, []).append(dirname(path))

    def resolve(self, importer: str, module: str) -> str | None:
        return self._find(dirname(importer), module, importer.endswith(TYPED_SCRIPTS))

    def _search(self, folder: str, module: str, is_typed: bool) -> str | None:
        for place in self._places(folder, module):
            for path in self._spellings(place, is_typed):
                if path in self._files:
                    return path if path.endswith(SCRIPTS + TYPED_SCRIPTS) else None
        return None

    def _spellings(self, place: str, is_typed: bool, follow_main: bool = True) -> Iterator[str]:
        """The files that a path may stand for, best first."""
        suffixes = TYPED_SCRIPTS + SCRIPTS if is_typed else SCRIPTS + TYPED_SCRIPTS
        path = _normal(place)
        if basename(place) not in ("", ".", ".."):
            stem, suffix = splitext(path)
            sources = [stem + source for source in _COMPILED_FROM.get(suffix, ())]
            if suffix:
                yield from [*sources, path] if is_typed else [path, *sources]
            yield from (path + suffix for suffix in (*suffixes, ".json"))
        if follow_main:
            for main in _strings(self._manifest(path).get("main")):
                yield from self._spellings(join(path, main), is_typed, follow_main=False)
        yield from (join(path, "index" + suffix) for suffix in suffixes)

    def _places(self, folder: str, module: str) -> Iterator[str]:
        """The paths that an import may stand for, best first."""
        if _is_relative(module):
            yield join(folder, module)
            return
        if not module or _BUILTIN.fullmatch(module):
            return
        config = self._config_for(folder)
        base = config.paths_folder if config.base_url is None else config.base_url
        name, subpath = _split(module)
        versions = self._versions(folder, name)
        is_installed = any(not version.startswith(_LOCAL_VERSIONS) for version in versions)
        paths = {key: to for key, to in config.paths.items() if key != "*" or not is_installed}
        yield from (join(base, target) for target in _mapped(paths, module))
        if config.base_url is not None and not is_installed:
            yield join(config.base_url, module)
        for root in (above for above in upwards(folder) if not above or self._manifest(above)):
            if module.startswith("#"):
                yield from (join(root, to) for to in _mapped(self._manifest(root).get("imports"), module))
            elif module.startswith(("@/", "~/")) and not _mapped(paths, module):
                yield from (join(root, sources, module[2:]) for sources in ("src", "", "app"))
        for package in self._packages.get(name, ()):
            if not is_installed or self._in_workspace(package):
                yield from (join(package, entry) for entry in self._entries(package, subpath))

    # Packages

    def _manifest(self, folder: str) -> dict[str, Any]:
        return self._json(join(folder, "package.json"))

    def _versions(self, folder: str, name: str) -> list[str]:
        """What the manifests above `folder` ask for under this name."""
        return [
            version
            for above in upwards(folder)
            for kind in _DEPENDENCY_KINDS
            for version in _strings(_table(self._manifest(above).get(kind)).get(name))
        ]

    def _in_workspace(self, package: str) -> bool:
        return any(
            "workspaces" in self._manifest(above)
            or any(join(above, f) in self._files for f in _WORKSPACE_FILES)
            for above in upwards(package)
            if above != package
        )

    def _entries(self, package: str, subpath: str) -> list[str]:
        """The declared entries often name build output that is absent, so `src` comes last."""
        manifest = self._manifest(package)
        exports = manifest.get("exports")
        if not any(key.startswith(".") for key in _table(exports)):
            exports = {".": exports}
        if subpath:
            return [*_mapped(exports, f"./{subpath}"), subpath, f"src/{subpath}"]
        return [*_mapped(exports, "."), ".", *_strings(manifest.get("module")), "src/"]

    # Compiler settings

    def _config_for(self, folder: str) -> _Config:
        for above in upwards(folder):
            for name in ("tsconfig.json", "jsconfig.json"):
                if join(above, name) in self._files:
                    return self._config(join(above, name))
        return _Config()

    def _config(self, path: str) -> _Config:
        if path not in self._configs:
            self._configs[path] = config = _Config()  # so that a cycle of `extends` ends
            settings, folder = self._json(path), dirname(path)
            for parent in _strings(settings.get("extends")):
                if found := self._config_file(folder, parent):
                    config = config.extended(self._config(found))
            options = _table(settings.get("compilerOptions"))
            base_url = next((_normal(join(folder, url)) for url in _strings(options.get("baseUrl"))), None)
            self._configs[path] = config.extended(_Config(base_url, _table(options.get("paths")), folder))
        return self._configs[path]

    def _config_file(self, folder: str, parent: str) -> str | None:
        name, subpath = _split(parent)
        places = [join(package, subpath) for package in self._packages.get(name, ())]
        for place in map(_normal, [join(folder, parent)] if _is_relative(parent) else places):
            for path in (place, place + ".json", join(place, "tsconfig.json")):
                if path in self._files:
                    return path
        return None


def _is_relative(module: str) -> bool:
    return module.partition("/")[0] in (".", "..")


def _normal(path: str) -> str:
    path = normpath(path)
    return "" if path == "." else path


def _split(module: str) -> tuple[str, str]:
    """A package's name, and the path within it."""
    parts = module.split("/")
    length = 2 if module.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


def _mapped(table: object, module: str) -> list[str]:
    """The targets for `module` in `paths`, `exports` or `imports`: an exact key's, or the longest match's."""
    patterns = _table(table)
    if module in patterns:
        return _targets(patterns[module])
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and module.startswith(prefix) and module[len(prefix) :].endswith(suffix):
            matched = module[len(prefix) :].removesuffix(suffix)
            return [target.replace("*", matched) for target in _targets(patterns[pattern])]
    return []


def _targets(value: object) -> list[str]:
    """Under whatever conditions, except that of wanting only types."""
    if isinstance(value, dict):
        value = [inner for condition, inner in value.items() if condition != "types"]
    return [t for inner in value for t in _targets(inner)] if isinstance(value, list) else _strings(value)


# The audited project wrote these files, so any value may have any type.


def _strings(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _parse_json(text: str) -> dict[str, Any]:
    """With the comments and trailing commas that TypeScript allows. A broken file says nothing."""
    try:
        return _table(json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))))
    except (ValueError, RecursionError):
        return {}
