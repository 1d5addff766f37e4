"""Walks a target's entries, pruning the folders that hold none of the project's own work."""

import re
from collections.abc import Iterator

from codecourt.intake import limits
from codecourt.intake.tree import Entry, Kind, check_depth
from codecourt.record import CourtError, Skip

# Left by file managers, and only in some copies of a project.
LITTER = frozenset({"__MACOSX", ".DS_Store", "Thumbs.db"})

_DEPENDENCIES = "installed dependencies"
_PRUNED_BY_NAME = {
    name: reason
    for reason, names in {
        "version control data": ".git .hg .svn",
        _DEPENDENCIES: "node_modules bower_components jspm_packages site-packages dist-packages "
        "__pypackages__ .eggs .pnpm-store .terraform",
        "a tool's cache or output": "__pycache__ .mypy_cache .pytest_cache .ruff_cache .hypothesis "
        ".import_linter_cache .ipynb_checkpoints .tox .nox .next .nuxt .svelte-kit .angular .turbo "
        ".parcel-cache .sass-cache .nyc_output .gradle .cache",
    }.items()
    for name in names.split()
}
# Names that projects also give their own folders count only with what the tool leaves inside.
_PRUNED_BY_CONTENT = (
    ("vendor", {"autoload.php", "composer"}, _DEPENDENCIES),
    ("vendor", {"modules.txt"}, _DEPENDENCIES),
    ("target", {"CACHEDIR.TAG"}, "a tool's cache or output"),
    ("htmlcov", {"status.json"}, "a coverage report"),
    ("coverage", {"lcov-report"}, "a coverage report"),
)
_ENVIRONMENT_PART = re.compile(
    r"\..*|pyvenv\.cfg|CACHEDIR\.TAG|bin|Scripts|[Ll]ib|lib64|[Ii]nclude|share|etc|man"
)
_ENVIRONMENT_LIBRARY = re.compile(r"site-packages|(python|pypy)[\d.]+t?")


def walk(top: list[Entry]) -> Iterator[tuple[str, Entry] | Skip]:
    """Each entry other than a folder, with its path; and a skip for each folder that is not entered."""
    pending = [("", top)]
    count = 0
    while pending:
        prefix, entries = pending.pop()
        count += len(entries)
        if count > limits.ENTRIES:
            raise CourtError(
                f"the target has more than {limits.ENTRIES:,} files and folders; audit a part of it"
            )
        for entry in entries:
            path = prefix + entry.name
            if entry.name in LITTER:
                continue
            # A worktree's .git is a file, and package managers make node_modules a link.
            if entry.name in _PRUNED_BY_NAME and (entry.kind is not Kind.FILE or entry.name == ".git"):
                yield Skip(path=f"{path}/", reason=_PRUNED_BY_NAME[entry.name])
            elif entry.kind is not Kind.FOLDER:
                yield path, entry
            else:
                check_depth(path.count("/") + 1, path)
                try:
                    children = entry.children()
                    reason = _pruned_by_content(entry.name, children)
                except OSError as error:
                    yield Skip(path=f"{path}/", reason=f"unreadable: {error.strerror}", gap=True)
                    continue
                if reason:
                    yield Skip(path=f"{path}/", reason=reason)
                else:
                    pending.append((f"{path}/", children))


def _pruned_by_content(name: str, children: list[Entry]) -> str | None:
    inside = {child.name for child in children}
    # `python -m venv .` puts pyvenv.cfg beside the project's own files, which must still be read.
    is_environment = "conda-meta" in inside or (
        "pyvenv.cfg" in inside and all(map(_ENVIRONMENT_PART.fullmatch, inside))
    )
    if is_environment:
        libraries = (entry for child in children if child.name.lower() == "lib" for entry in child.children())
        if any(_ENVIRONMENT_LIBRARY.fullmatch(entry.name) for entry in libraries):
            return "a Python environment"
    return next((why for known, marks, why in _PRUNED_BY_CONTENT if name == known and marks <= inside), None)
