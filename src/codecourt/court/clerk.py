"""The clerk trusts no witness: a charge is admitted only once it has been checked against the source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from codecourt.intake.snapshot import Snapshot
from codecourt.record import Charge, Exhibit, Rule, Severity, Testimony, WitnessReport

ATTEMPTS = 2  # defective evidence goes back to its witness once

Statement = tuple[Mapping[str, Rule], Testimony]


@dataclass(frozen=True)
class Deposition:
    """What was admitted from one witness."""

    report: WitnessReport
    rules: Mapping[str, Rule]
    testimony: Testimony


def depose(witness: str, question: Callable[[], Statement], snapshot: Snapshot) -> Deposition:
    """Hears a witness. If it fails, the report says why, and its sound charges are admitted all the same."""
    rules: Mapping[str, Rule] = {}
    testimony = Testimony()
    failure = None
    for _ in range(ATTEMPTS):
        try:
            stated_rules, stated = question()
            testimony, failure = _screen(stated, witness, stated_rules, snapshot)
            rules = stated_rules
        except Exception as error:  # one broken witness must not silence the others
            failure = " ".join(f"stopped with {type(error).__name__}: {error}".split())
            break
        if failure is None:
            break
    report = WitnessReport(name=witness, charges=len(testimony.charges), failure=failure)
    return Deposition(report, rules, testimony)


def _screen(
    testimony: Testimony, witness: str, rules: Mapping[str, Rule], snapshot: Snapshot
) -> tuple[Testimony, str | None]:
    sound, defects = [], []
    for charge in testimony.charges:
        if defect := find_defect(charge, witness, rules, snapshot):
            defects.append(f"{charge.rule} at {charge.place.path}:{charge.place.line} {defect}")
        else:
            sound.append(_without_hearsay(charge))
    failure = None
    if defects:
        failure = f"{len(defects)} of {len(testimony.charges)} charges were thrown out: {defects[0]}"
    return testimony.model_copy(update={"charges": tuple(sound)}), failure


def find_defect(charge: Charge, witness: str, rules: Mapping[str, Rule], snapshot: Snapshot) -> str | None:
    rule = rules.get(charge.rule)
    if charge.witness != witness:
        return f"is filed in the name of {charge.witness}"
    if rule is None or rule.witness != witness:
        return "is not one of this witness's rules"
    if charge.cwe != rule.cwe:
        return f"gives CWE {charge.cwe} where the rule has {rule.cwe}"
    if not 0 <= charge.score <= 1:
        return f"has a score of {charge.score}"
    if charge.label != Severity.of(charge.score):
        return f"is labelled {charge.label} with a score of {charge.score}"
    if not charge.message.strip():
        return "has no message"
    for exhibit in (charge.place, *(exhibit for fact in charge.facts for exhibit in fact.exhibits)):
        if not _is_genuine(exhibit, snapshot):
            return f"cites {exhibit.path}:{exhibit.line}, which does not match the source"
    return None


def _is_genuine(exhibit: Exhibit, snapshot: Snapshot) -> bool:
    file = snapshot.files.get(exhibit.path)
    if file is None or not 1 <= exhibit.line <= exhibit.end_line <= len(file.line_starts):
        return False
    start = file.line_starts[exhibit.line - 1] + exhibit.column - 1
    end = file.line_starts[exhibit.end_line - 1] + exhibit.end_column - 1
    return (
        0 <= start <= end <= len(file.text)
        and (file.line_at(start), file.line_at(end)) == (exhibit.line, exhibit.end_line)
        and exhibit.quote == file.lines(exhibit.line, exhibit.end_line)
    )


def _without_hearsay(charge: Charge) -> Charge:
    """A fact that cites nothing counts for nothing."""
    cited = tuple(fact for fact in charge.facts if fact.exhibits)
    return charge if len(cited) == len(charge.facts) else charge.model_copy(update={"facts": cited})
