"""Charges what a user's patterns match, and tells of the user's rows that had nothing to apply to."""

from collections.abc import Iterator

from codecourt.analysis.libraries.catalogue import expand
from codecourt.analysis.libraries.rows import Row
from codecourt.analysis.sources import Sources
from codecourt.record import Charge, Fact, FactKind, Severity
from codecourt.witnesses.base import Scene
from codecourt.witnesses.code.custom_patterns import matches

_KINDS = ("sources", "sinks", "sanitisers", "checks")


def charges(scene: Scene) -> Iterator[Charge]:
    for path, unit in scene.sources.units.items() if scene.custom.patterns else ():
        patterns = [each for each in scene.custom.patterns if each.language == unit.language.name]
        for (rule, *_), place in matches(scene.snapshot.files[path], patterns):
            proof = Fact(kind=FactKind.UNSAFE_AS_WRITTEN, statement=rule.why, exhibits=(place,))
            score = rule.impact if unit.shipped else max(round(rule.impact - 0.4, 2), 0.05)
            yield Charge(
                rule=rule.id,
                witness=rule.witness,
                cwe=rule.cwe,
                place=place,
                message=rule.why,
                score=score,
                label=Severity.of(score),
                facts=(proof, *scene.standing(place)),
            )


def notices(scene: Scene) -> Iterator[str]:
    """A mistyped name must not pass for a clean result."""
    sources = scene.program.sources
    languages = {unit.language for unit in sources.units.values()}
    for language in sorted(languages, key=lambda language: language.name):
        if (sheet := scene.custom.sheets.get(language.name)) is None:
            continue
        used, libraries = sources.catalogue(language).own.used, _libraries(sources, language.name)
        for kind in _KINDS:
            rows: list[Row] = getattr(sheet, kind)
            for index, row in enumerate(rows):
                names = [name for written in row.at for name in expand(written)]
                if row not in used and not any(_dotted(name).startswith(libraries) for name in names):
                    yield (
                        f"{scene.custom.locate((language.name, kind, index))}: this rule had no effect. "
                        f"`{row.at[0]}` is not in a library that the code imports, nor a function of the "
                        "project that is seen to be called. Rules do not apply to the project's own "
                        "variables and classes."
                    )


def _libraries(sources: Sources, language: str) -> tuple[str, ...]:
    """How the names begin that may belong to something outside the project."""
    imported = {
        node.module
        for path, unit in sources.units.items()
        if unit.language.name == language
        for node in unit.module.imports
        if sources.resolve(path, node.module) is None
    }
    roots = {_dotted(module).partition(".")[0] for module in imported}
    return "?.", "%", "global.", *(f"{root}." for root in roots if root)


def _dotted(name: str) -> str:
    return f"{name.replace('()', '').replace('/', '.')}."
