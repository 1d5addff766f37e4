"""Pairs each finding with its earlier self, to tell what is new, still open and fixed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from codecourt.court.baseline import Baseline
from codecourt.court.docket import Docket
from codecourt.court.indictment import family, words
from codecourt.court.joinder import group_of, join
from codecourt.court.judgement import by_urgency, gravity
from codecourt.court.purview import Purview
from codecourt.record import Change, Comparison, Finding, Outcome, Remedy, Rule


def compare(docket: Docket, baseline: Baseline, purview: Purview) -> Docket:
    past = [finding for finding in baseline.findings if purview.settings.reports_on(finding.path)]
    earlier, fixed = _pair(docket.findings, past, purview.examined)
    if baseline.revealed and not purview.settings.reveal:
        fixed = [_without_quotes(finding, baseline.rules[finding.rule]) for finding in fixed]

    findings, notices = [], list(docket.notices)
    for finding in docket.findings:
        old = earlier.get(finding.id)
        suppression = finding.suppression
        if suppression and finding.id in docket.commented and baseline.commented is not None:
            # A change cannot acquit itself: the base commit's comment is the one that counts.
            if old and old.suppression and old.id in baseline.commented:
                suppression = suppression.model_copy(update={"reason": old.suppression.reason})
            else:
                notices.append(
                    f"{suppression.origin}: the ignore comment does not count yet, "
                    f"as it did not suppress this finding at {baseline.name}."
                )
                suppression = None
        update = {"change": _change(finding, old), "suppression": suppression}
        findings.append(finding.model_copy(update=update))
    if not baseline.complete:
        notices.append(
            f"{baseline.name} was not examined in full, so whatever was missed there counts as new."
        )
    return replace(
        docket,
        findings=tuple(findings),
        rules={**baseline.rules, **docket.rules},
        notices=tuple(dict.fromkeys(notices)),
        comparison=Comparison(against=baseline.name, fixed=by_urgency(join(fixed))),
    )


def _change(finding: Finding, old: Finding | None) -> Change | None:
    if finding.outcome is Outcome.ACQUITTED:
        return None
    return Change.STILL_OPEN if old and gravity(old) >= gravity(finding) else Change.NEW


def _code(finding: Finding) -> tuple[str, ...]:
    return tuple(words(exhibit.quote) for exhibit in (finding.place, *finding.flow))


def _twins(finding: Finding) -> tuple[str, bool]:
    return family(finding.id), finding.suppression is None


# The closest likeness first, as an id cannot tell twins apart: one inserted above the other takes its id.
_LIKENESSES: tuple[Callable[[Finding], Hashable], ...] = (
    lambda finding: (_twins(finding), _code(finding), gravity(finding)),
    lambda finding: (_twins(finding), _code(finding)),
    lambda finding: (_twins(finding), gravity(finding)),
    _twins,
    lambda finding: family(finding.id),
)


def _pair(
    present: Sequence[Finding], past: Sequence[Finding], examined: Callable[[Finding], bool]
) -> tuple[dict[str, Finding], list[Finding]]:
    """The earlier self of each present finding, by its id, and the convictions that were fixed."""
    pairs: list[tuple[Finding, Finding]] = []
    now, then = sorted(present, key=gravity, reverse=True), sorted(past, key=gravity, reverse=True)
    for likeness in _LIKENESSES:
        now, then = _match(now, then, likeness, pairs)
    # The very same code, gone from one place and come in another, was moved or its function renamed.
    vanished = [finding for finding in then if examined(finding)]
    _, vanished = _match(now, vanished, lambda finding: (finding.rule, _code(finding)), pairs)

    cleared = [old for new, old in pairs if new.outcome is Outcome.ACQUITTED and examined(old)]
    gone = {old.id: old for old in (*vanished, *cleared) if old.outcome is Outcome.CONVICTED}
    still_open = {group_of(old) for old in past if old.id not in gone}
    fixed = [old for old in gone.values() if group_of(old) not in still_open]
    return {new.id: old for new, old in pairs}, [old.model_copy(update={"change": None}) for old in fixed]


def _match(
    now: list[Finding],
    then: list[Finding],
    likeness: Callable[[Finding], Hashable],
    pairs: list[tuple[Finding, Finding]],
) -> tuple[list[Finding], list[Finding]]:
    """Adds to `pairs` those that are alike, one for one and in order, and returns the rest."""
    waiting = defaultdict(list)
    for old in reversed(then):
        waiting[likeness(old)].append(old)
    single = []
    for new in now:
        if alike := waiting.get(likeness(new)):
            pairs.append((new, alike.pop()))
        else:
            single.append(new)
    left = [old for alike in waiting.values() for old in reversed(alike)]
    return single, sorted(left, key=gravity, reverse=True)


def _without_quotes(finding: Finding, rule: Rule) -> Finding:
    """For a finding of an unmasked case: a credential that has left the code is no longer recognised."""
    place = finding.place
    blank = {"quote": "", "note": "", "column": 1, "end_line": place.line, "end_column": 1}
    return finding.model_copy(
        update={
            "place": place.model_copy(update=blank),
            "message": rule.title,
            "reason": "Its evidence is left out, as the baseline was written with --reveal.",
            "remedy": Remedy(advice=rule.fix, minutes=finding.remedy.minutes),
            "scope": "",
            "flow": (),
            "arguments": (),
            "ballots": (),
            "suppression": None,
        }
    )
