"""Where a piece of data came from, and what has been done to it since."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from codecourt.analysis.libraries.rows import Origin

HOLE = "\0"  # stands for unknown text inside known text
ANY_KEY = "[]"
SOME_MEMBER = "[?]"  # in a path: the datum is one member of an object, and we have forgotten which
_MOST_OF = {"request": 6, "browser": 3, "parameter": 3, "error": 1, "operator": 1}
_LONGEST_PATH = 8
_LONGEST_TRAIL = 20
_LONGEST_TEXT = 400


class Site(NamedTuple):
    """A span of a file, in bytes."""

    path: str
    start: int
    end: int


class Step(NamedTuple):
    site: Site
    action: Literal["read", "served", "passed", "returned", "built"]
    name: str = ""


class Mark(NamedTuple):
    """A sanitiser, check or conversion that data went through. Whether it helps depends on the sink."""

    kind: Literal[
        "sanitiser",
        "check",
        "prefix",  # checked to start with `detail`
        "segment",  # one segment of a URL's path, so it holds no `/`
        "elsewhere",  # was stored on some instance of the class, not necessarily this one
        "text",  # converted to a string
        "normalised",  # a path with `..` resolved
        "decoded",  # undoes earlier escaping and character checks
        "unmodelled",  # went through a call of which we know nothing
        "unfilled",  # a stored field that no input is seen to fill
        "claimed",  # went through a function whose name promises safety
    ]
    site: Site
    clears: int = 0  # a mask of hazards
    excludes: frozenset[str] = frozenset()  # what the data can no longer contain
    detail: str = ""


class Taint(Struct, frozen=True, eq=False):
    origin: Origin
    root: Hashable  # which datum: a library name, a site, or a `Slot` of the running function
    path: tuple[str, ...] = ()  # the keys read from it; a call is `name()`
    marks: tuple[Mark, ...] = ()
    before: str = ""  # the text that precedes it in the value
    trail: tuple[Step, ...] = ()

    def descend(self, key: str) -> Taint:
        return self if len(self.path) >= _LONGEST_PATH else replace(self, path=(*self.path, key))

    def marked(self, mark: Mark) -> Taint:
        return self if mark in self.marks else replace(self, marks=(*self.marks, mark))

    def stepped(self, step: Step) -> Taint:
        return replace(self, trail=_shortened((*self.trail, step)))

    def then(self, later: Taint) -> Taint:
        """This argument, after what a callee did with it."""
        return Taint(
            self.origin,
            self.root,
            (self.path + later.path)[:_LONGEST_PATH],
            self.marks + tuple(mark for mark in later.marks if mark not in self.marks),
            clip(later.before + self.before),
            _shortened(self.trail + later.trail),
        )

    def has(self, kind: str) -> bool:
        return any(mark.kind == kind for mark in self.marks)


Taints = tuple[Taint, ...]


def distinct(taints: Iterable[Taint], scale: int = 1) -> Taints:
    """Without repeats, and with only so many of each origin: those that the least has been done to."""
    by_origin: dict[str, dict[Hashable, Taint]] = {}
    for taint in taints:
        key = taint.root, taint.path, taint.marks, taint.before, taint.trail and taint.trail[0].site.path
        if (known := by_origin.get(taint.origin)) is None:
            by_origin[taint.origin] = {key: taint}
        elif key not in known:
            known[key] = taint
    kept: list[Taint] = []
    for origin, known in by_origin.items():
        most = _MOST_OF.get(origin, 2) * scale
        kept += known.values() if len(known) <= most else sorted(known.values(), key=_treatment)[:most]
    return tuple(kept)


def clip(text: str) -> str:
    """Both ends of long text: a URL's host is at its start, an open quote at its end."""
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    return text[: half - 1] + HOLE + text[-half:]


def _treatment(taint: Taint) -> int:
    if taint.marks:
        return sum([1 + mark.clears.bit_count() for mark in taint.marks])
    return -1 if taint.path and "password" in taint.path[-1] else 0


def _shortened(trail: tuple[Step, ...]) -> tuple[Step, ...]:
    half = _LONGEST_TRAIL // 2
    return trail if len(trail) <= _LONGEST_TRAIL else trail[:half] + trail[-half:]
