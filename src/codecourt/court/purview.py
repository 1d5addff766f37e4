"""What a run speaks for: the paths that it reports on, and the places that it really examined."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from codecourt.court.clerk import Deposition
from codecourt.intake.snapshot import Snapshot
from codecourt.record import Coverage, Finding, Skip, WitnessReport
from codecourt.settings import Settings

_NARROWING = ("only", "skip", "include", "exclude")


@dataclass(frozen=True)
class Purview:
    snapshot: Snapshot
    settings: Settings
    witnesses: Sequence[WitnessReport]
    skipped: Sequence[Skip]

    @classmethod
    def of(cls, snapshot: Snapshot, settings: Settings, depositions: Sequence[Deposition]) -> Self:
        skipped = [*snapshot.skipped, *(skip for each in depositions for skip in each.testimony.skipped)]
        return cls(snapshot, settings, [each.report for each in depositions], skipped)

    def coverage(self) -> Coverage:
        texts = [file.text for file in self.snapshot.files.values()]
        return Coverage(
            files=len(texts),
            lines=sum(text.count("\n") + (not text.endswith("\n")) for text in texts if text),
            witnesses=tuple(self.witnesses),
            skipped=self._reported_skips(),
            narrowed_by={name: given for name in _NARROWING if (given := getattr(self.settings, name))},
        )

    def _reported_skips(self) -> tuple[Skip, ...]:
        """A skip of a whole folder is reported if any file in that folder is."""
        files = filter(self.settings.reports_on, self.snapshot.files)
        folders = {folder for path in files for folder in _folders_above(path)}
        shown = (s for s in self.skipped if self.settings.reports_on(s.path) or _bare(s.path) in folders)
        return tuple(sorted(set(shown), key=lambda skip: (not skip.gap, skip.path, skip.reason)))

    def examined(self, earlier: Finding) -> bool:
        """Whether this run would have found an earlier finding, were it still there."""
        if not any(w.name == earlier.witness and not w.failure for w in self.witnesses):
            return False
        if self.snapshot.subject.kind == "file" and earlier.path not in self.snapshot.files:
            return False
        return (
            self.settings.reports_on(earlier.path)
            and not _within(earlier.path, self._skipped_paths)
            and not any(_within(step.path, self._gaps) for step in earlier.flow)
        )

    @cached_property
    def _skipped_paths(self) -> set[str]:
        return {_bare(skip.path) for skip in self.skipped}

    @cached_property
    def _gaps(self) -> set[str]:
        return {_bare(skip.path) for skip in self.skipped if skip.gap}


def _bare(path: str) -> str:
    return path.rstrip("/") or "."


def _folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
    yield "."


def _within(path: str, places: set[str]) -> bool:
    return path in places or not places.isdisjoint(_folders_above(path))
