"""One fix, one finding: joins the convictions of a group, and takes them apart again."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from codecourt.record import Change, Exhibit, Finding, OtherPlace, Outcome

MINUTES_A_PLACE = 5  # once the fix is known, each further place only repeats it


def group_of(finding: Finding) -> Hashable:
    """Equal for the convictions that one fix settles."""
    grouped = finding.group and finding.outcome is Outcome.CONVICTED
    return (finding.rule, finding.group) if grouped else finding.id


def join(findings: Iterable[Finding]) -> list[Finding]:
    """The last step, so that each place is suppressed, filtered and compared on its own."""
    groups: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        accepted_as = finding.suppression and finding.suppression.reason
        groups.setdefault((group_of(finding), accepted_as), []).append(finding)
    return [group[0] if len(group) == 1 else _joined(group) for group in groups.values()]


def sever(findings: Iterable[Finding]) -> Iterator[Finding]:
    """One finding for each place of a saved case, exact in all that a comparison reads."""
    for finding in findings:
        first = _with_others(finding, ())
        yield first
        for other in finding.others:
            place = Exhibit(**{name: getattr(other, name) for name in Exhibit.model_fields})
            own = {name: getattr(other, name) for name in ("id", "path", "line", "severity", "flow")}
            yield first.model_copy(update={**own, "place": place, "message": other.message})


def _joined(group: Sequence[Finding]) -> Finding:
    first = min(group, key=lambda finding: (-finding.severity.floor, _position(finding)))
    others = tuple(
        OtherPlace(
            **vars(f.place), id=f.id, severity=f.severity, message=f.message, flow=f.flow, change=f.change
        )
        for f in sorted(group, key=_position)
        if f is not first
    )
    grown = any(other.change is Change.NEW for other in others)
    return _with_others(first, others).model_copy(update={"change": Change.NEW if grown else first.change})


def _position(finding: Finding) -> tuple[str, int, int]:
    return finding.path, finding.line, finding.place.column


def _with_others(finding: Finding, others: tuple[OtherPlace, ...]) -> Finding:
    minutes = finding.remedy.minutes + MINUTES_A_PLACE * (len(others) - len(finding.others))
    remedy = finding.remedy.model_copy(update={"minutes": minutes})
    return finding.model_copy(update={"others": others, "remedy": remedy})
