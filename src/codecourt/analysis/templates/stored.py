"""Which stored fields can hold a person's own words. Only those can carry a script into a page."""

from __future__ import annotations

import re
from functools import cached_property

from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.sources import Sources
from codecourt.analysis.templates.files import TemplateFiles
from codecourt.analysis.web.data import access_by

_FIELD = re.compile(r"""([A-Za-z_]\w*+)(?!\()|\[["'](\w+)["']\]|"[^"]*"|'[^']*'|\[\w*\]""")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Numbers, dates and what the application made up.
_NOT_PROSE = re.compile(
    r"(?:^|_)(?:id|pk|uuid|slug|count|total|price|amount|quantity|qty|points|score|rating|age|year|date|time"
    r"|timestamp|at|on|created|updated|modified|status|index|length|size|num|token|csrf|nonce|width|height"
    r"|percent)$|^(?:is|has|num)_"
)
_FORM_FIELD = re.compile(r"""\b(?:input|textarea)\b[^<\n]{0,300}?\bname=["']?(\w+)""")
_DECLARES_FIELDS = (
    b"ModelForm",
    b"ModelSerializer",
    b"FlaskForm",
    b"wtforms",
    b"CreateView",
    b"UpdateView",
    b"BaseModel",
)


def field_of(expression: str) -> str:
    """`first_name` for `user.firstName|upper`."""
    names = [found[1] or found[2] for found in _FIELD.finditer(expression.partition("|")[0])]
    return _spelling(next((name for name in reversed(names) if name), ""))


def is_prose(field: str) -> bool:
    return _NOT_PROSE.search(field) is None


class FilledFields:
    """The names under which the application takes input: in its code, its forms and its pages."""

    def __init__(self, engine: Engine, sources: Sources, templates: TemplateFiles) -> None:
        self._engine = engine
        self._sources = sources
        self._templates = templates

    def __contains__(self, field: str) -> bool:
        return _spelling(field) in self._names

    @cached_property
    def by_sql(self) -> bool:
        """Whether any SQL statement stores input."""
        accesses = filter(None, map(access_by, self._engine.hits.get("sql", ())))
        return any(access.writes and "request" in access.hit.value.origins() for access in accesses)

    @cached_property
    def _names(self) -> set[str]:
        names = {name for file in self._templates for name in _FORM_FIELD.findall(file.text)}
        for hit in (hit for tag in ("named", "db-write", "sql") for hit in self._engine.hits.get(tag, ())):
            for taint in hit.value.flat.taints:
                if taint.origin == "request":
                    names.update((hit.label, *taint.path))
        for path, unit in self._sources.units.items():
            if (
                unit.shipped
                and path.endswith(".py")
                and any(word in self._sources.encoded(path) for word in _DECLARES_FIELDS)
            ):
                names.update(word.decode(errors="ignore") for word in self._sources.words(path))
        return set(map(_spelling, names))


def _spelling(name: str) -> str:
    return _WORD_BREAK.sub("_", name).lower()
