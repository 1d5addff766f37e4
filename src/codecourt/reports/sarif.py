"""SARIF 2.1.0, within what GitHub code scanning accepts."""

import gzip
from collections.abc import Iterator, Sequence
from posixpath import join
from typing import Any
from urllib.parse import quote

from pydantic_core import to_json

from codecourt.record import Case, Change, Exhibit, Finding, Rule, Severity
from codecourt.reports.inert import inert
from codecourt.reports.sorting import to_fix
from codecourt.reports.wording import failures, notices
from codecourt.vault.excerpt import has_source_columns

Json = dict[str, Any]

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

# GitHub refuses a whole upload that passes any of these.
MAX_GZIPPED_BYTES = 10_000_000
MAX_RESULTS = 25_000
MAX_LOCATIONS = 1_000
MAX_RELATED = MAX_LOCATIONS // 2  # the rest is left for the flow

LEVELS = {
    Severity.CRITICAL: "error",
    Severity.HIGH: "error",
    Severity.MEDIUM: "warning",
    Severity.LOW: "note",
    Severity.INFO: "note",
}
BASELINE_STATES = {Change.NEW: "new", Change.STILL_OPEN: "unchanged"}


def render_sarif(case: Case) -> str:
    findings = sorted(to_fix(case), key=lambda finding: -finding.score)
    kept = findings[:MAX_RESULTS]
    while True:
        log = to_json(_log(case, kept, dropped=len(findings) - len(kept)), indent=2, ensure_ascii=True)
        size = len(log) if len(log) <= MAX_GZIPPED_BYTES else len(gzip.compress(log, compresslevel=6))
        if size <= MAX_GZIPPED_BYTES or not kept:
            return log.decode() + "\n"
        kept = kept[: int(len(kept) * 0.9 * MAX_GZIPPED_BYTES / size)]


def _log(case: Case, findings: Sequence[Finding], dropped: int) -> Json:
    worst_by_rule = {finding.rule: finding for finding in reversed(findings)}
    indexes = {rule: index for index, rule in enumerate(sorted(worst_by_rule))}
    driver = {
        "name": "codecourt",
        "version": case.tool_version,
        "rules": [_rule(case.rules[rule], worst_by_rule[rule]) for rule in indexes],
    }
    invocation = {
        "executionSuccessful": not failures(case),
        "exitCode": case.exit_code,
        "toolExecutionNotifications": list(_notifications(case, dropped)),
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, indexes[finding.rule], case.subject.folder) for finding in findings],
        "properties": {"ruling": case.ruling, "risk": case.risk},
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(rule: Rule, worst: Finding) -> Json:
    """GitHub ranks all of a rule's alerts by one severity, so the rule takes that of its worst finding."""
    cwe_tags = [f"external/cwe/cwe-{rule.cwe}"] if rule.cwe else []
    example = f" For an example, run: codecourt explain {rule.id}" if rule.safe_example else ""
    return {
        "id": rule.id,
        "shortDescription": _message(rule.title),
        "fullDescription": _message(rule.why),
        "help": _message(rule.fix + example),
        "defaultConfiguration": {"level": LEVELS[worst.severity]},
        "properties": {"tags": ["security", *cwe_tags], "security-severity": _security_severity(worst)},
    }


def _security_severity(finding: Finding) -> str:
    """GitHub's bands are ours times ten. Rounding down keeps a score in its band; it must be above 0."""
    return f"{max(int(finding.score * 100 + 1e-9), 1) / 10:.1f}"


def _result(finding: Finding, rule_index: int, folder: str) -> Json:
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": LEVELS[finding.severity],
        "message": _message(f"{finding.message} Fix: {finding.remedy.advice}"),
        "locations": [_location(finding.place, folder)],
        "partialFingerprints": {"primaryLocationLineHash": finding.id},
        "properties": {"severity": finding.severity, "security-severity": _security_severity(finding)},
    }
    if others := finding.others[:MAX_RELATED]:
        result["relatedLocations"] = [
            {"id": number, **_location(other, folder), "message": _message(other.message)}
            for number, other in enumerate(others, 1)
        ]
    if flow := finding.flow:
        # The input and the sink matter most, and the result's own locations count towards the limit.
        steps = [*flow[:-1][: MAX_LOCATIONS - 2 - len(others)], flow[-1]]
        result["codeFlows"] = [{"threadFlows": [{"locations": [_step(step, folder) for step in steps]}]}]
    if finding.change:
        result["baselineState"] = BASELINE_STATES[finding.change]
    return result


def _step(step: Exhibit, folder: str) -> Json:
    return {"location": _location(step, folder) | ({"message": _message(step.note)} if step.note else {})}


def _location(place: Exhibit, folder: str) -> Json:
    region = {"startLine": place.line, "endLine": place.end_line}
    if has_source_columns(place):
        region |= {"startColumn": place.column, "endColumn": place.end_column}
    return {"physicalLocation": _artifact(place.path, folder) | {"region": region}}


def _artifact(path: str, folder: str) -> Json:
    """GitHub finds a file by its path from the root of the repository."""
    return {"artifactLocation": {"uri": quote(join(folder, path)), "uriBaseId": "%SRCROOT%"}}


def _notifications(case: Case, dropped: int) -> Iterator[Json]:
    for failure in failures(case):
        yield {"level": "error", "message": _message(failure)}
    for skip in case.coverage.skipped:
        if skip.gap:
            yield {
                "level": "warning",
                "message": _message(f"{skip.path} was not examined: {skip.reason}"),
                "locations": [{"physicalLocation": _artifact(skip.path, case.subject.folder)}],
            }
    for notice in notices(case):
        yield {"level": "note", "message": _message(notice)}
    if dropped:
        text = (
            f"The {dropped:,} least severe results were left out, to keep within GitHub's limits. "
            "The JSON report holds them all."
        )
        yield {"level": "warning", "message": _message(text)}


def _message(text: str) -> Json:
    """Braces mark a placeholder, and `[text](target)` a link. Other brackets need no escape (SARIF 3.11)."""
    text = inert(text).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}
