"""Turns the vault's sightings into charges."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files

from codecourt.intake.snapshot import File
from codecourt.record import Charge, Exhibit, Fact, FactKind, Rule, Severity, Skip, Testimony
from codecourt.vault import Kind, Look
from codecourt.vault.sighting import Span
from codecourt.witnesses.base import Scene, read_rules
from codecourt.witnesses.secrets.client import exposed_reads, exposed_value, is_public_variable
from codecourt.witnesses.secrets.grounds import Accusation, accuse
from codecourt.witnesses.secrets.groups import groups
from codecourt.witnesses.secrets.setting import Setting, setting_of

MOST_IN_A_FILE = 200
MOST_EXCUSED = 25  # of test data and illustrations: enough to show how they were judged


_SHOWN_BY_USE = (FactKind.USED_AS_CREDENTIAL, FactKind.PLACEHOLDER_USED)


@dataclass(frozen=True)
class _Lead:
    span: Span
    name: str
    accusation: Accusation
    used_at: Span | None = None
    group: str = ""


class SecretsWitness:
    name = "secrets"

    @cached_property
    def rules(self) -> Mapping[str, Rule]:
        return read_rules(self.name, files(__package__) / "rules.toml")

    def testify(self, scene: Scene) -> Testimony:
        charges: list[Charge] = []
        skipped: list[Skip] = []
        room_for_excused = MOST_EXCUSED
        for file in scene.snapshot.files.values():
            reads = [
                _Lead((start, end), name, accusation) for start, end, name, accusation in exposed_reads(file)
            ]
            if not reads and not scene.vault.sightings(file.path):
                continue
            imported = any(fact.kind is FactKind.SHIPPED for fact in scene.standing(file.exhibit(0, 0)))
            setting = setting_of(file, imported=imported)
            leads = [*_stored(scene, file, setting), *(reads if setting is not Setting.FOREIGN else ())]
            if setting not in (Setting.SHIPPED, Setting.DEVELOPMENT):
                excused = [lead for lead in leads if lead.accusation.excused][: min(1, room_for_excused)]
                room_for_excused -= len(excused)
                leads = [lead for lead in leads if not lead.accusation.excused] + excused
            if len(leads) > MOST_IN_A_FILE:
                reason = f"holds {len(leads)} possible secrets; only the {MOST_IN_A_FILE} gravest are charged"
                skipped.append(Skip(path=file.path, reason=reason))
                leads = sorted(leads, key=lambda lead: -self._score(lead.accusation))[:MOST_IN_A_FILE]
            quotes: dict[str, str] = {}
            charges += (
                self._charge(scene, file, lead, quotes) for lead in sorted(leads, key=lambda lead: lead.span)
            )
        return Testimony(charges=tuple(charges), skipped=tuple(skipped))

    def _score(self, accusation: Accusation) -> float:
        impact = self.rules[accusation.rule].impact
        if accusation.excused:
            return 0.05
        if accusation.rests_on(FactKind.DEVELOPMENT_ONLY):
            return round(impact - 0.5, 2)
        return round(impact - 0.3, 2) if accusation.rests_on(FactKind.UNTRACED) else impact

    def _charge(self, scene: Scene, file: File, lead: _Lead, quotes: dict[str, str]) -> Charge:
        place = _exhibit(file, lead.span, quotes)
        use = (_exhibit(file, lead.used_at, quotes, "It is used here."),) if lead.used_at else ()
        facts = [
            Fact(
                kind=kind, statement=statement, exhibits=(place, *use) if kind in _SHOWN_BY_USE else (place,)
            )
            for kind, statement in lead.accusation.grounds
        ]
        rule, score = self.rules[lead.accusation.rule], self._score(lead.accusation)
        return Charge(
            rule=rule.id,
            witness=self.name,
            cwe=rule.cwe,
            place=place,
            scope=lead.name,
            group=lead.group,
            message=lead.accusation.message,
            score=score,
            label=Severity.of(score),
            facts=(*facts, *scene.standing(place)),
        )


def _stored(scene: Scene, file: File, setting: Setting) -> Iterator[_Lead]:
    sightings = scene.vault.sightings(file.path)
    accused = [(found, accusation) for found in sightings if (accusation := accuse(file, found, setting))]
    grouped = groups(file, [found for found, accusation in accused if not accusation.excused])
    # A value that is also a token, or a connection string's password, is charged as that wherever it recurs.
    known_as = {
        found.value: accusation.rule
        for found, accusation in accused
        if found.start in grouped
        and found.look is not Look.STOCK
        and (found.provider or found.kind is Kind.CONNECTION)
    }
    for found, accusation in accused:
        if found.value in known_as:
            accusation = replace(accusation, rule=known_as[found.value])
        if exposed := exposed_value(found, accusation):
            accusation = exposed
        elif (
            is_public_variable(found.name)
            and found.kind in (Kind.TOKEN, Kind.UNCLEAR)
            and not accusation.excused
        ):
            doubt = (
                FactKind.UNTRACED,
                "The key is published on purpose; whether its issuer allows that is not known.",
            )
            accusation = replace(accusation, grounds=(doubt,))
        # Only the first line: how many lines a key has must not reach its fingerprint.
        line_end = file.text.find("\n", found.start + 1, found.end)
        span = (found.start, found.end if line_end < 0 else line_end)
        yield _Lead(span, found.name, accusation, found.used_at, grouped.get(found.start, ""))


def _exhibit(file: File, span: Span, quotes: dict[str, str], note: str = "") -> Exhibit:
    """Exhibits of one line share its text, which in a minified file is megabytes."""
    exhibit = file.exhibit(*span, note)
    return exhibit.model_copy(update={"quote": quotes.setdefault(exhibit.quote, exhibit.quote)})
