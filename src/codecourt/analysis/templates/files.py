"""The project's templates: finding one by name, and judging cheaply whether it needs to be run."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, commonpath, dirname, join, normpath

from codecourt.analysis.flow.taint import HOLE
from codecourt.analysis.sources import Sources
from codecourt.analysis.templates.html import Page, Place
from codecourt.analysis.templates.syntax.building import Syntax, Template
from codecourt.analysis.templates.syntax.choice import syntax_of
from codecourt.analysis.templates.syntax.expressions import bytewise
from codecourt.analysis.templates.syntax.jinja import Block, blocks_in

_MOST_CANDIDATES = 64  # of a name that is computed at run time
_MAY_BE_RISKY = re.compile(r"""<script|=["']?(?:\{\{|<%|\$\{)|\son[a-z]+=|javascript:""", re.IGNORECASE)
_OWN_ADDRESS = re.compile(r"\W+(?:url|static|trans|url_for|route|asset|[\w.]+\.get_absolute_url)\b")


class TemplateFile:
    def __init__(self, path: str, text: str, syntax: Syntax) -> None:
        self.path = path
        self.text = text
        self.syntax = syntax

    @cached_property
    def page(self) -> Page:
        return Page(self.text, self.syntax)

    @cached_property
    def lowered(self) -> Template:
        return self.syntax.lower(self.text)

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_in(self.text)

    @cached_property
    def has_raw_output(self) -> bool:
        return self.syntax.raw.search(self.text) is not None

    @cached_property
    def risks(self) -> set[Place]:
        """The kinds of place in it where escaping is not enough."""
        if not _MAY_BE_RISKY.search(self.text):
            return set()
        outputs = (start for start in self.page.outputs if not _OWN_ADDRESS.match(self.text, start))
        return set(map(self.page.place, outputs)) - {Place.TEXT}


class TemplateFiles:
    def __init__(self, sources: Sources) -> None:
        self._files: list[TemplateFile] = []
        self._by_stem: defaultdict[str, list[TemplateFile]] = defaultdict(list)
        self._links: dict[TemplateFile, list[tuple[TemplateFile, bool]]] = {}
        for path in sources.units:
            if syntax := syntax_of(path, sources.snapshot.files[path].text):
                self._files.append(TemplateFile(path, bytewise(sources.encoded(path)), syntax))
                self._by_stem[basename(path).partition(".")[0]].append(self._files[-1])

    def __iter__(self) -> Iterator[TemplateFile]:
        return iter(self._files)

    def named(self, name: str, user: str) -> list[TemplateFile]:
        """What a name means in the file `user`. Search paths are not known, so the nearest match wins."""
        if HOLE in name:
            like = re.compile(
                "/" + "[^/]*".join(map(re.escape, name.lstrip("./").split(HOLE)[:4])) + r"(\.\w+)*$"
            )
            found = [file for file in self._files if like.search(f"/{file.path}")] if name[0] != HOLE else []
            return found if len(found) <= _MOST_CANDIDATES else []
        beside = normpath(join(dirname(user), name))
        for spelling in (beside,) * name.startswith(".") or (
            normpath(name).lstrip("/"),
            name.replace(".", "/"),
        ):
            found = [
                file
                for file in self._by_stem.get(basename(spelling).partition(".")[0], ())
                if file.path != user
                and any(f"/{each}".endswith(f"/{spelling}") for each in _spellings(file.path))
            ]
            if found:
                return [max(found, key=lambda file: (len(commonpath([file.path, user])), -len(file.path)))]
        return self.named(name.lstrip("./"), user) if name.startswith(".") else []

    def links(self, file: TemplateFile) -> list[tuple[TemplateFile, bool]]:
        """The templates that it uses, and whether each is its layout."""
        if file not in self._links:
            self._links[file] = [
                (other, bool(link.groupdict().get("parent")))
                for link in file.syntax.link.finditer(file.text)
                for other in self.named(link["name"], file.path)
            ]
        return self._links[file]


def _spellings(path: str) -> tuple[str, str]:
    return path, join(dirname(path), basename(path).partition(".")[0])
