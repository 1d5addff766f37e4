"""The report as a Markdown document, for a client or a pull request."""

from collections.abc import Iterable, Iterator, Sequence

from codecourt.record import Case, Change, Exhibit, Finding, Outcome, Route, Severity
from codecourt.reports import wording
from codecourt.reports.excerpt import excerpt, one_line
from codecourt.reports.gfm import code, code_block, prose, table
from codecourt.reports.sorting import by_line, fix_first, group, problems, suppressed, to_fix, with_outcome
from codecourt.reports.wording import duration, where

Blocks = Iterator[str]

CODE_WIDTH = 100
EXAMPLE_PLACES = 5  # shown of those acquitted or set aside for one reason, without -v


def render_markdown(case: Case, verbose: bool) -> str:
    blocks = [
        *_summary(case),
        *_findings(case, verbose),
        *_plan(case),
        *_unproven(case),
        *_fixed(case),
        *_attack_surface(case),
        *_acquitted(case, verbose),
        *_suppressed(case),
        *_not_examined(case, verbose),
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _summary(case: Case) -> Blocks:
    yield f"# Security audit of {prose(case.subject.name)}"
    yield f"**{wording.headline(case)}.** {wording.meaning(case)}"
    if not case.coverage.complete:
        yield "> **This audit is incomplete.** The last section lists what was not examined."
    facts = {
        "Judged": wording.judged(case),
        "Found": wording.tally(case),
        "Changes": wording.changes(case),
        "Exposed": wording.attack_surface(case.routes),
        "Gate": wording.exit_reason(case),
        "Audited": f"{case.started:%Y-%m-%d}, with codecourt {case.tool_version}.",
    }
    yield "\n".join(f"- **{name}:** {prose(text)}" for name, text in facts.items() if text)
    yield from (f"> {prose(notice)}" for notice in wording.notices(case))
    if urgent := fix_first(case):
        yield "## Fix first"
        yield "\n".join(
            f"{number}. **{_title(case, first)}** ({first.severity}) at {code(where(first))}"
            f"{f' and {more:,} more' if more else ''}. {prose(first.remedy.advice)}"
            for number, (first, *rest) in enumerate(urgent, 1)
            for more in [len(first.others) + len(wording.every_place(rest))]
        )


def _title(case: Case, finding: Finding) -> str:
    return prose(case.rules[finding.rule].title)


def _places(finding: Finding) -> str:
    return ", ".join(map(code, wording.every_place([finding])))


def _findings(case: Case, verbose: bool) -> Blocks:
    by_severity = group(by_line(to_fix(case)), lambda on_one_line: on_one_line[0].severity)
    for severity in Severity:
        if severity in by_severity:
            yield f"## {severity.capitalize()} severity"
            for on_one_line in by_severity[severity]:
                yield from _at_one_line(case, on_one_line, verbose)


def _at_one_line(case: Case, findings: Sequence[Finding], verbose: bool) -> Blocks:
    titles = ", ".join(dict.fromkeys(_title(case, finding) for finding in findings))
    yield f"### {titles} at {code(where(findings[0]))}"
    shown = None
    for finding in findings:
        rule = case.rules[finding.rule]
        change = f", {wording.CHANGES[finding.change]}" if finding.change else ""
        yield f"**{finding.severity.capitalize()}{change}.** {prose(finding.message)}"
        if (rows := excerpt(finding.place, CODE_WIDTH)) != shown:
            shown = rows
            yield code_block(row.text for row in rows)
        if finding.flow:
            yield "How the input gets there:"
            yield "\n".join(f"{number}. {_step(step)}" for number, step in enumerate(finding.flow, 1))
        details = [
            *([f"**Also at:** {', '.join(map(code, wording.also_at(finding)))}"] if finding.others else ()),
            f"**Impact:** {prose(rule.why)}",
            f"**Fix:** {prose(finding.remedy.advice)}",
            f"**Effort:** about {duration(finding.remedy.minutes)}",
            f"**Rule:** {prose(wording.rule_tags(rule))}; finding {code(finding.id)}",
        ]
        if verbose:
            details += (prose(wording.argued(argument)) for argument in finding.arguments)
            details += (f"Jury: {prose(wording.voted(ballot))}" for ballot in finding.ballots)
        yield "\n".join(f"- {detail}" for detail in details)


def _step(step: Exhibit) -> str:
    note = f", {prose(step.note)}" if step.note else ""
    return f"{code(where(step))}{note}: {code(one_line(step, CODE_WIDTH))}"


def _plan(case: Case) -> Blocks:
    if not (steps := problems(case)):
        return
    yield "## Remediation plan"
    yield f"The most urgent first. At typical times, the whole plan takes about {_effort(to_fix(case))}."
    rows = (
        (
            str(number),
            _title(case, findings[0]),
            wording.severities(findings),
            prose(case.rules[findings[0].rule].fix),
            _effort(findings),
        )
        for number, findings in enumerate(steps, 1)
    )
    yield table(("Step", "Problem", "Findings", "What to do", "Effort"), rows)


def _effort(findings: Sequence[Finding]) -> str:
    return duration(sum(finding.remedy.minutes for finding in findings))


def _unproven(case: Case) -> Blocks:
    if findings := with_outcome(case, Outcome.UNPROVEN):
        yield "## Unproven"
        yield "The evidence shows neither that these are flaws nor that they are safe. A person should look."
        rows = (
            (
                _title(case, f) + " (new)" * (f.change is Change.NEW),
                code(where(f)),
                f.severity,
                prose(f.reason),
            )
            for f in findings
        )
        yield table(("Finding", "Place", "If real", "What is known"), rows)


def _fixed(case: Case) -> Blocks:
    if case.comparison and case.comparison.fixed:
        yield "## Fixed"
        rows = ((_title(case, f), _places(f), f.severity) for f in case.comparison.fixed)
        yield table(("Finding", "Was at", "Severity"), rows)


def _attack_surface(case: Case) -> Blocks:
    if case.routes:
        yield "## Attack surface"
        summary = wording.attack_surface(case.routes)
        yield f"{summary} A check made outside this code, as by a proxy, is not seen."
        yield table(("Route", "Handler", "Protection", "Reads", "Writes"), map(_route, case.routes))


def _route(route: Route) -> tuple[str, ...]:
    return (
        code(f"{','.join(route.methods)} {route.url}"),
        f"{code(route.handler)} at {code(f'{route.path}:{route.line}')}",
        wording.protection(route),
        ", ".join(map(code, route.reads)),
        ", ".join(map(code, route.writes)),
    )


def _acquitted(case: Case, verbose: bool) -> Blocks:
    if findings := with_outcome(case, Outcome.ACQUITTED):
        yield "## Acquitted"
        yield "These look dangerous, but the code shows that they are harmless."
        rows = (
            (_title(case, alike[0]), prose(reason), _some_of(map(where, alike), verbose))
            for (_, reason), alike in group(findings, lambda finding: (finding.rule, finding.reason)).items()
        )
        yield table(("Charge", "Why it is harmless", "Places"), rows)


def _some_of(places: Iterable[str], verbose: bool) -> str:
    return wording.some_of([*map(code, places)], None if verbose else EXAMPLE_PLACES)


def _suppressed(case: Case) -> Blocks:
    if findings := suppressed(case):
        yield "## Suppressed"
        yield "Someone chose to accept these. They do not count towards the verdict."
        rows = ((_title(case, f), _places(f), f.severity, prose(wording.suppression(f))) for f in findings)
        yield table(("Finding", "Place", "Severity", "Reason given"), rows)


def _not_examined(case: Case, verbose: bool) -> Blocks:
    yield "## What was not examined"
    skips = group(case.coverage.skipped, lambda skip: skip.gap)
    if case.coverage.complete:
        yield "There were no gaps: each check ran to its end."
    else:
        yield "**These gaps make the audit incomplete:**"
        gaps = [*map(prose, wording.failures(case))]
        gaps += (f"{code(skip.path)}: {prose(skip.reason)}" for skip in skips.get(True, ()))
        yield "\n".join(f"- {gap}" for gap in gaps)
    if set_aside := skips.get(False):
        yield "Set aside on purpose, or read in part:"
        rows = (
            (prose(reason), _some_of(paths, verbose))
            for reason, paths in wording.paths_by_reason(set_aside).items()
        )
        yield table(("Reason", "Paths"), rows)
