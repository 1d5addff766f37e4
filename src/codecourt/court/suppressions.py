"""The findings that their owner has accepted, in a config file or in a comment beside the code."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from codecourt.court.docket import Docket
from codecourt.court.joinder import group_of
from codecourt.intake.snapshot import File, Snapshot
from codecourt.record import Finding, Outcome, Suppression
from codecourt.settings import Settings, SuppressRule

FORM = "codecourt: ignore RULE -- reason"

_MARK = re.compile(r"codecourt *: *ignore\b(?P<request>.*)", re.IGNORECASE)
_OPENERS = ("#", "//", "*", "--", ";")  # how `/*`, `<!--` and `{#` end, too
_ALONE = re.compile(r"\W*$|# |//")
_CLOSER = re.compile(r"\*/|-->|#\}")
_RULE = r"\w+(?:[-./]\w+)*"
_REQUEST = re.compile(
    rf"[\s:=]*+[\[(]?\s*+(?P<rules>(?>{_RULE}(?:\s*,\s*{_RULE})*))?"
    r"(?:\s*+[-\])\N{EN DASH}\N{EM DASH}:][-\s\N{EN DASH}\N{EM DASH}:]*+(?P<reason>.*\w.*))?"
)


@dataclass(frozen=True)
class _Comment:
    origin: str
    rules: tuple[str, ...]
    reason: str


def suppress(docket: Docket, snapshot: Snapshot, settings: Settings) -> Docket:
    open_ = [f for f in docket.findings if f.outcome is not Outcome.ACQUITTED and settings.reports_on(f.path)]
    by_rule = _by_rule(open_, settings.suppress)
    by_comment, notices = _by_comment((finding for finding in open_ if finding.id not in by_rule), snapshot)
    if not settings.trust_target and (by_comment or notices):
        by_comment, notices = {}, ["The target's ignore comments count only with --trust-target."]
    granted = by_rule | by_comment
    findings = tuple(
        finding.model_copy(update={"suppression": granted[finding.id]}) if finding.id in granted else finding
        for finding in docket.findings
    )
    return replace(
        docket, findings=findings, commented=frozenset(by_comment), notices=(*docket.notices, *notices)
    )


def _by_rule(findings: Sequence[Finding], rules: Sequence[SuppressRule]) -> dict[str, Suppression]:
    """An id stands for the finding as it is reported, so for each place of its group."""
    groups = {finding.id: group_of(finding) for finding in findings}
    granted: dict[str, Suppression] = {}
    for rule in rules:
        for finding in findings:
            id = rule.id if rule.id and groups.get(rule.id) == groups[finding.id] else finding.id
            if finding.id not in granted and rule.matches(id, finding.rule, finding.path):
                granted[finding.id] = Suppression(reason=rule.reason, origin=rule.origin or "settings")
    return granted


def _by_comment(findings: Iterable[Finding], snapshot: Snapshot) -> tuple[dict[str, Suppression], list[str]]:
    """What the comments beside these findings ask for, by finding id, and why any of them is void."""
    by_file: dict[str, dict[int, list[_Comment]]] = {}
    addressed: dict[_Comment, list[Finding]] = {}
    for finding in findings:
        if finding.path not in by_file:
            by_file[finding.path] = _comments_by_line(snapshot.files[finding.path])
        for comment in by_file[finding.path].get(finding.line, ()):
            addressed.setdefault(comment, []).append(finding)

    requests: dict[str, Suppression] = {}
    notices = []
    for comment, beside in addressed.items():
        named = [finding for finding in beside if finding.rule.lower() in comment.rules]
        if not named:
            notices.append(
                f"{comment.origin}: the ignore comment does not count, as it does not name "
                f"the rule {beside[0].rule}. Write `{FORM}`."
            )
        elif not comment.reason:
            notices.append(
                f"{comment.origin}: the ignore comment does not count, as it gives no reason. Write `{FORM}`."
            )
        else:
            requests |= {f.id: Suppression(reason=comment.reason, origin=comment.origin) for f in named}
    return requests, notices


def _comments_by_line(file: File) -> dict[int, list[_Comment]]:
    """The ignore comments, under the line that each speaks of."""
    comments: dict[int, list[_Comment]] = {}
    for mark in _MARK.finditer(file.text):
        line = file.line_at(mark.start())
        before = file.text[file.line_starts[line - 1] : mark.start()].strip()
        request = _REQUEST.match(_CLOSER.split(mark["request"], maxsplit=1)[0])
        if request and before.endswith(_OPENERS):
            rules = tuple(rule.strip().lower() for rule in (request["rules"] or "").split(","))
            comment = _Comment(f"{file.path}:{line}", rules, (request["reason"] or "").strip())
            comments.setdefault(line + 1 if _ALONE.match(before) else line, []).append(comment)
    return comments
