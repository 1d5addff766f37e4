"""Finds the parts of a target that the analysis cannot judge, so that silence is never taken for safety."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from posixpath import commonpath, dirname, splitext

from codecourt.analysis.sources import Sources
from codecourt.intake.snapshot import Role
from codecourt.record import Skip

_OTHER_LANGUAGES = {
    ".rb": "Ruby", ".cs": "C#", ".rs": "Rust", ".kt": "Kotlin", ".scala": "Scala", ".swift": "Swift",
    ".dart": "Dart", ".ex": "Elixir", ".erl": "Erlang", ".c": "C", ".cc": "C++", ".cpp": "C++",
    ".pl": "Perl", ".lua": "Lua", ".clj": "Clojure", ".groovy": "Groovy", ".hs": "Haskell",
    ".sol": "Solidity", ".vb": "Visual Basic", ".astro": "Astro", ".sh": "shell", ".ps1": "PowerShell",
}  # fmt: skip
_SCRIPTING = {"shell", "PowerShell"}  # a component only if there is nothing else

# Web frameworks whose routes we cannot find, by the name that imports them.
_OTHER_FRAMEWORKS = {
    "python": {
        "sanic", "falcon", "pyramid", "cherrypy", "litestar", "blacksheep", "robyn", "web2py", "gluon",
        "twisted.web", "streamlit", "gradio", "hug", "ninja", "chalice",
    },
    "javascript": {
        "@nestjs/common", "@hapi/hapi", "hapi", "restify", "hono", "elysia", "sails", "@adonisjs/core",
        "@sveltejs/kit", "@remix-run/node", "h3", "@trpc/server", "meteor/meteor", "polka",
    },
    "java": {
        "io.javalin", "spark", "io.vertx", "io.micronaut", "play.mvc", "org.apache.struts",
        "org.apache.struts2",
    },
    "php": {"Symfony\\Bundle", "Slim", "yii", "Cake", "CodeIgniter", "Laminas\\Mvc"},
    "go": {
        "github.com/gofiber/fiber", "github.com/kataras/iris", "github.com/valyala/fasthttp",
        "github.com/revel/revel",
    },
}  # fmt: skip
_PHP_USE = re.compile(r"^use ([\w\\]+)", re.MULTILINE)
_COMPONENT_LINES = 200
_COMPONENT_SHARE = 0.1


def unmodelled_components(sources: Sources) -> Iterator[Skip]:
    files = [file for file in sources.snapshot.files.values() if file.role is Role.SOURCE]
    modelled = sum(file.text.count("\n") + 1 for file in files if file.path in sources.units)
    others = defaultdict(list)
    for file in files:
        language = _OTHER_LANGUAGES.get(splitext(file.path)[1].lower())
        if language:
            others[language].append(file)
    for language, found in others.items():
        lines = sum(file.text.count("\n") + 1 for file in found)
        large = lines >= min(_COMPONENT_LINES, _COMPONENT_SHARE * modelled)
        gap = not modelled or (large and language not in _SCRIPTING)
        count = f"{len(found)} file{'s' * (len(found) > 1)}"
        yield Skip(
            path=_around([file.path for file in found]),
            reason=f"{language} code is not analysed ({count})",
            gap=gap,
        )

    users = defaultdict(list)
    for path, unit in sources.units.items():
        known = _OTHER_FRAMEWORKS.get(unit.language.name, set())
        if not unit.shipped or not known:
            continue
        modules = [node.module for node in unit.module.imports if sources.resolve(path, node.module) is None]
        modules += _PHP_USE.findall(sources.snapshot.files[path].text) if unit.language.name == "php" else ()
        for module in modules:
            for name in known.intersection(accumulate(re.split(r"(?=[./\\])", module))):
                users[name].append(path)
    for name, paths in users.items():
        yield Skip(
            path=_around(paths),
            reason=f"we do not model {name}, so its routes and inputs may be missed",
            gap=True,
        )


def _around(paths: list[str]) -> str:
    if len(set(paths)) == 1:
        return paths[0]
    folder = commonpath([dirname(path) for path in paths])
    return f"{folder}/" if folder else "."
