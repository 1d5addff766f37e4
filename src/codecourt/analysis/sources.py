"""Decides which files are analysed, which of them ship, and what is left out and why."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache

from codecourt.analysis.cues import Cues, words_in
from codecourt.analysis.flow.frames import Unit
from codecourt.analysis.flow.taint import Site
from codecourt.analysis.languages import language_of
from codecourt.analysis.languages.base import Resolver
from codecourt.analysis.libraries.catalogue import Catalogue
from codecourt.analysis.libraries.rows import Sheet
from codecourt.analysis.lowering import lower_all
from codecourt.analysis.shipping import Shipping
from codecourt.intake.snapshot import Role, Snapshot
from codecourt.record import Exhibit, Skip

_LONGEST_EXHIBIT = 12  # lines
_PUBLISHED = {
    "package.json": re.compile(r'\A(?!.*"private"\s*:\s*true).*"version"\s*:', re.S),
    "setup.py": re.compile(r"setup\("),
    "pyproject.toml": re.compile(r"\[build-system\]"),
}


class Sources:
    def __init__(
        self, snapshot: Snapshot, jobs: int, sheets: Mapping[str, Sheet] | None = None, whole: bool = False
    ) -> None:
        self.snapshot = snapshot
        self.units: dict[str, Unit] = {}
        self.skipped: list[Skip] = []
        self._jobs = jobs
        texts = {path: file.text for path, file in snapshot.files.items()}
        self.resolver = cache(lambda language: language.resolver(texts))
        self.catalogue = cache(
            lambda language: Catalogue.of(language.name, (sheets or {}).get(language.name))
        )
        self._settings = cache(lambda language: language.settings(texts))
        self.resolve = cache(self._resolve)
        self.encoded = cache(lambda path: texts[path].encode())

        self.cues = cache(lambda language: Cues(self.catalogue(language)))
        self.words = cache(lambda path: words_in(self.encoded(path)))
        self.whole = whole  # even what can hold no finding, as the code graph needs

        code = {path: file.role for path, file in snapshot.files.items() if language_of(path, file.text)}
        self._tried: set[str] = set()
        self._add(
            path
            for path, role in code.items()
            if role is Role.SOURCE or (not role.set_aside and self._matters(path))
        )
        shipping = Shipping(code, self.resolve)
        self.shipped_by = shipping.shipped_by
        frontier = [
            *(path for path, role in code.items() if role is Role.SOURCE),
            *shipping.started(snapshot),
        ]
        while frontier:
            self._add(frontier)
            units = (self.units[path] for path in frontier if path in self.units)
            frontier = [
                path for unit in units for path in shipping.imported_by(unit, self.encoded(unit.path))
            ]
        for path, unit in self.units.items():
            unit.shipped = code[path] is Role.SOURCE or path in self.shipped_by
        self.units = dict(sorted(self.units.items()))
        self.skipped += [
            Skip(path=path, reason=f"{role.replace('_', '-')} code, set aside")
            for path, role in code.items()
            if role.set_aside and path not in self._tried
        ]

    def _resolve(self, importer: str, module: str) -> str | None:
        resolver: Resolver = self.resolver(self.units[importer].language)
        return resolver.resolve(importer, module)

    def publishes_a_package(self) -> bool:
        return any(
            file.role is Role.SOURCE
            and (sign := _PUBLISHED.get(path.rpartition("/")[2]))
            and sign.search(file.text)
            for path, file in self.snapshot.files.items()
        )

    def offset(self, path: str, byte: int) -> int:
        text = self.snapshot.files[path].text
        return byte if text.isascii() else len(self.encoded(path)[:byte].decode(errors="ignore"))

    def line(self, site: Site) -> int:
        return self.snapshot.files[site.path].line_at(self.offset(site.path, site.start))

    def text(self, site: Site) -> str:
        return self.encoded(site.path)[site.start : site.end].decode(errors="ignore")

    def exhibit(self, site: Site, note: str = "") -> Exhibit:
        file = self.snapshot.files[site.path]
        start, end = self.offset(site.path, site.start), self.offset(site.path, site.end)
        cut_line = file.line_at(start) + _LONGEST_EXHIBIT
        if cut_line <= len(file.line_starts):
            end = min(end, file.line_starts[cut_line - 1] - 1)
        return file.exhibit(start, start + len(file.text[start:end].rstrip()), note)

    def _matters(self, path: str) -> bool:
        cues: Cues = self.cues(language_of(path, self.snapshot.files[path].text))
        saved_page = path.endswith((".html", ".htm")) and self.snapshot.files[path].role is Role.TEST
        return not saved_page and (self.whole or cues.stands_out(self.words(path)))

    def _add(self, paths: Iterable[str]) -> None:
        texts = {path: self.snapshot.files[path].text for path in paths if path not in self._tried}
        self._tried.update(texts)
        for path, module in lower_all(texts, self._jobs).items():
            language = language_of(path, texts[path])
            if module is None or language is None:
                self.skipped.append(Skip(path=path, reason="nested too deeply to analyse", gap=True))
                continue
            self.units[path] = Unit(
                path, module, language, self.catalogue(language), self._settings(language)
            )
            if module.error_at is not None:
                line = self.line(Site(path, module.error_at, module.error_at))
                self.skipped.append(
                    Skip(path=path, reason=f"syntax error near line {line}; the rest was analysed")
                )
