"""Tells a project's own source from its tests, its examples and what tools or other people wrote.

In doubt a file is source: a wrong role costs a finding its severity, or sets the file aside.
"""

import re
from collections import defaultdict
from collections.abc import Mapping

from codecourt.intake import names, provenance
from codecourt.intake.snapshot import Role

_FOLDER_ROLES = {
    name: role
    for role, words in {
        Role.VENDORED: "vendor vendors _vendor vendored third_party third-party thirdparty 3rdparty .yarn",
        Role.GENERATED: "__generated__ generated-sources",
        Role.TEST: "test tests testing __tests__ __test__ __mocks__ __fixtures__ __snapshots__ testdata "
        "test_data test-data testutil testutils test_utils test-utils unittests e2e cypress "
        "fixtures spec specs",
        Role.EXAMPLE: "example examples _examples sample samples demo demos doc docs docs_src .storybook",
    }.items()
    for name in words.split()
}
_TEST_FOLDER = re.compile(
    r"(unit|integration|functional|acceptance|e2e|smoke)[-_]tests?|tests?[-_](e2e|unit|integration|env\w*|helpers?|apps?|fixtures|support)"
)
_TEST_FILE = re.compile(
    r"(test_.*|.*_tests?|tests?|conftest)\.py|.*_test\.go|.*_(spec|test)\.rb"
    r"|(.*[.-](test|spec|e2e)|.*\.(cy|mock)|test|setupTests|(jest|vitest)\.setup)\.[cm]?[jt]sx?"
    r"|\w*[a-z0-9](Tests?|TestCase)\.(java|kt|php)|\.env\.test(ing)?(\.local)?"
)
_EXAMPLE_FILE = re.compile(r".+\.(example|sample|stories)(\.\w+)?|\.env[.-](dist|template|example|sample)")

# A folder that holds one of these is a part of a web application, whatever it is called.
_APPLICATION_FILE = re.compile(
    r"(views|urls|models|routes|wsgi|asgi)\.py|\+?(route|page|server)\.(js|ts|jsx|tsx|svelte)"
    r"|.*\.(controller|module)\.ts"
)
# Below these, a folder's name is a URL or a feature: routes/vendor/, pages/api/test/.
_FEATURE_PARENTS = frozenset({"pages", "routes", "api", "controllers", "views", "templates", "modules"})
_UNMISTAKABLE = re.compile(r"tests|examples|testdata|_.*|\..*|.*party")
_PROJECT_FILES = frozenset(
    {"package.json", "pyproject.toml", "setup.py", "go.mod", "composer.json", "pom.xml", "build.gradle"}
)
_JVM_PACKAGE = re.compile(r"^package[ \t]+([\w.]+)", re.MULTILINE)


def assign(texts: Mapping[str, str]) -> dict[str, Role]:
    """The role of each path."""
    layout = _Layout(texts)
    installed = provenance.installed_paths(texts)
    roles = {
        path: Role.THIRD_PARTY if path in installed else layout.role(path, text)
        for path, text in texts.items()
    }
    if not any(role is Role.SOURCE and path.endswith(names.CODE) for path, role in roles.items()):
        # With no other code for it to be an example of, the code in demo/ is the project.
        for path, role in roles.items():
            if role is Role.EXAMPLE and not _EXAMPLE_FILE.fullmatch(names.base_name(path)):
                roles[path] = Role.SOURCE
    return roles


def in_own_source(path: str) -> bool:
    """For an entry that cannot be read: whether no folder above it suggests another role."""
    return not any(folder.lower() in _FOLDER_ROLES for folder in path.split("/")[:-1])


class _Layout:
    """Judges folders by their names, by what they hold and by what stands beside them."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._contents: defaultdict[str, set[str]] = defaultdict(set)
        self._roles = {"": Role.SOURCE}
        for path in texts:
            while path:
                path, _, name = path.rpartition("/")
                if name in self._contents[path]:
                    break
                self._contents[path].add(name)

    def role(self, path: str, text: str) -> Role:
        folder, _, name = path.rpartition("/")
        if name.endswith(names.JVM) and (package := _JVM_PACKAGE.search(text)):
            folder = folder.removesuffix(package[1].replace(".", "/")).rstrip("/")
        placed = self._folder_role(folder)
        if placed is Role.THIRD_PARTY or provenance.is_library(path, text, placed is Role.VENDORED):
            return Role.THIRD_PARTY
        if provenance.is_minified(path, text):
            return Role.MINIFIED
        if provenance.is_generated(path, text):
            return Role.GENERATED
        if placed is not Role.SOURCE or (name.endswith(names.JVM) and "/src/main/" in f"/{path}"):
            return placed
        if _TEST_FILE.fullmatch(name):
            return Role.TEST
        return Role.EXAMPLE if _EXAMPLE_FILE.fullmatch(name) else Role.SOURCE

    def _folder_role(self, folder: str) -> Role:
        if folder not in self._roles:
            parent = folder.rpartition("/")[0]
            inherited = self._folder_role(parent)
            if provenance.is_library_folder(folder, self._contents[folder], inherited is Role.VENDORED):
                role = Role.THIRD_PARTY
            elif inherited.set_aside:
                role = inherited
            else:
                own = self._own_role(folder)
                role = own if own.set_aside or inherited is Role.SOURCE else inherited
            self._roles[folder] = role
        return self._roles[folder]

    def _own_role(self, folder: str) -> Role:
        parent, _, name = folder.rpartition("/")
        name = name.lower()
        inside, beside = self._contents[folder], self._contents[parent]
        if re.search(r"(^|/)src/main/(java|kotlin|scala|groovy|resources|webapp/WEB-INF)/", folder):
            return Role.SOURCE  # package names: com/example/, org/shop/samples/
        if self._is_build_output(name, inside, beside):
            return Role.GENERATED
        if name.endswith(("-samples", "-examples")) and inside & _PROJECT_FILES:
            return Role.EXAMPLE  # a module of its own, named after the project
        role = Role.TEST if _TEST_FOLDER.fullmatch(name) else _FOLDER_ROLES.get(name, Role.SOURCE)
        if role is Role.SOURCE or _UNMISTAKABLE.fullmatch(name):
            return role
        if name == "test" and any(entry.endswith("_test.go") for entry in inside):
            return role  # in Go a folder is never a route
        if any(map(_APPLICATION_FILE.fullmatch, inside)) and not any(map(_TEST_FILE.fullmatch, inside)):
            return Role.SOURCE
        if _FEATURE_PARENTS.intersection(parent.lower().split("/")) and not beside & _PROJECT_FILES:
            return Role.SOURCE
        if role is Role.EXAMPLE and ("__init__.py" in inside or "src" in parent.split("/")):
            return Role.SOURCE  # a package that happens to be called demo or docs
        if name == "fixtures" and beside & {"models.py", "models", "apps.py", "manage.py"}:
            return Role.SOURCE  # Django loads these into the real database
        if name in ("spec", "specs") and not self._holds_tests(folder):
            return Role.SOURCE  # a specification
        return role

    def _holds_tests(self, folder: str) -> bool:
        return any(
            _TEST_FILE.fullmatch(name) or name.endswith("Spec.js") or self._holds_tests(f"{folder}/{name}")
            for name in self._contents.get(folder, ())
        )

    @staticmethod
    def _is_build_output(name: str, inside: set[str], beside: set[str]) -> bool:
        """Only where the source that it was built from is there too."""
        if name == "dist":
            return {"package.json", "src"} <= beside
        if name == "build" and beside & {"setup.py", "pyproject.toml"}:
            return all(entry == "lib" or entry.startswith(("lib.", "bdist.", "temp.")) for entry in inside)
        return name.endswith((".egg-info", ".dist-info"))
