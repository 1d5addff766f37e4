"""The report for a terminal. Its own characters are all ASCII, so that any console can show it."""

from collections.abc import Sequence

from codecourt.record import Case, Change, Finding, Outcome, Ruling, Severity
from codecourt.reports import Screen, wording
from codecourt.reports.excerpt import excerpt, one_line
from codecourt.reports.page import Page
from codecourt.reports.sorting import by_line, fix_first, group, suppressed, to_fix, with_outcome
from codecourt.reports.wording import count, where

SEVERITY_STYLES = {
    Severity.CRITICAL: "bold magenta",
    Severity.HIGH: "bold red",
    Severity.MEDIUM: "bold yellow",
    Severity.LOW: "bold blue",
    Severity.INFO: "bold",
}
RULING_STYLES = {
    Ruling.GUILTY: "bold red",
    Ruling.INCONCLUSIVE: "bold yellow",
    Ruling.MIXED: "bold yellow",
    Ruling.NOT_GUILTY: "bold green",
    None: "bold",
}
SCREENFUL = 30  # lines; after a longer report the verdict has scrolled away
BRIEF_LIST = 10  # entries shown of a secondary list, without -v
MARGIN = " " * 10  # as wide as a severity label


def render_terminal(case: Case, verbose: bool, screen: Screen) -> str:
    return _Report(case, verbose, Page(screen)).write()


class _Report:
    def __init__(self, case: Case, verbose: bool, page: Page) -> None:
        self.case = case
        self.verbose = verbose
        self.page = page

    def write(self) -> str:
        self.opening()
        self.convictions()
        self.unproven()
        self.acquitted()
        self.suppressed()
        self.fixed()
        self.set_aside()
        self.notices()
        self.gaps()
        self.closing()
        return self.page.text()

    def opening(self) -> None:
        case, page = self.case, self.page
        page.heading(wording.headline(case), RULING_STYLES[case.ruling])
        page.paragraph(wording.meaning(case), style="bold")
        page.blank()
        page.paragraph(wording.judged(case), "Judged    ")
        page.paragraph(wording.tally(case), "Found     ")
        page.paragraph(wording.changes(case), "Changes   ")
        page.paragraph(wording.attack_surface(case.routes), "Exposed   ")
        if problems := fix_first(case):
            page.heading("Fix first")
            for problem in problems:
                self.problem(problem)
                page.paragraph(problem[0].remedy.advice, MARGIN)
                page.blank()

    def closing(self) -> None:
        case, page = self.case, self.page
        page.blank()
        if len(page) > SCREENFUL:
            page.heading(wording.headline(case), RULING_STYLES[case.ruling])
            page.paragraph(wording.tally(case))
            page.paragraph(wording.changes(case))
            page.blank()
            if problems := fix_first(case):
                page.line("Fix first:", style="bold")
                for problem in problems:
                    self.problem(problem)
                page.blank()
        if case.findings and case.ruling and not self.verbose:
            page.paragraph("-v shows the reasoning and the acquittals.", style="dim")
        page.paragraph(wording.exit_reason(case), style="bold")

    def problem(self, findings: Sequence[Finding]) -> None:
        self.title(findings[0])
        self.places(findings, limit=1)

    def places(self, findings: Sequence[Finding], limit: int) -> None:
        self.page.paragraph(wording.some_of(wording.every_place(findings), limit), MARGIN, style="cyan")

    def title(self, finding: Finding, rest: str = "") -> None:
        change = f" [{wording.CHANGES[finding.change]}]" if finding.change else ""
        self.page.paragraph(
            self.case.rules[finding.rule].title + rest + change,
            label=finding.severity.upper().ljust(len(MARGIN)),
            style="bold",
            label_style=SEVERITY_STYLES[finding.severity],
        )

    def convictions(self) -> None:
        by_change = group(to_fix(self.case), lambda finding: finding.change)
        # What is new comes last, next to the exit code that it explains.
        for change in (Change.STILL_OPEN, Change.NEW, None):
            if findings := by_change.get(change):
                title = count(len(findings), wording.noun(self.case))
                self.page.heading(f"{title}, {wording.CHANGES[change]}" if change else title)
                for on_one_line in by_line(findings):
                    self.in_full(on_one_line)

    def in_full(self, on_one_line: Sequence[Finding]) -> None:
        page, first = self.page, on_one_line[0]
        for finding in on_one_line:
            self.title(finding, f" ({wording.rule_tags(self.case.rules[finding.rule])})")
        page.paragraph(where(first) + (f" ({first.scope})" if first.scope else ""), MARGIN, style="cyan")
        shown = None
        for finding in on_one_line:
            page.blank()
            if (rows := excerpt(finding.place, page.width - 2)) != shown:
                shown = rows
                for row in rows:
                    page.line(f"  {row.text}", SEVERITY_STYLES[finding.severity] if row.is_underline else "")
            page.paragraph(finding.message, "  What    ")
            others = wording.some_of(wording.also_at(finding), None if self.verbose else BRIEF_LIST)
            page.paragraph(others, "  Also at ", style="cyan")
            self.flow(finding)
            self.reasoning(finding)
            if finding.outcome is not Outcome.ACQUITTED:
                effort = wording.duration(finding.remedy.minutes)
                page.paragraph(f"{finding.remedy.advice} (About {effort}.)", "  Fix     ")
        page.blank()

    def flow(self, finding: Finding) -> None:
        page = self.page
        if all(where(step) == where(finding) for step in finding.flow):
            return  # the excerpt shows it all
        for number, step in enumerate(finding.flow, 1):
            label = f"{'  Path' if number == 1 else '':<10}{number}. "
            page.paragraph(f"{where(step)}  {step.note}".rstrip(), label)
            if where(step) != where(finding):
                indent = " " * len(label)
                page.line(indent + one_line(step, page.width - len(indent)), style="dim")

    def reasoning(self, finding: Finding) -> None:
        if not self.verbose:
            return
        reason = finding.reason.removeprefix(finding.message).strip()
        self.page.paragraph(f"{finding.outcome.capitalize()}. {reason}", "  Outcome ")
        self.bullets("  Argued", [wording.argued(argument) for argument in finding.arguments])
        self.bullets("  Jury", [wording.voted(ballot) for ballot in finding.ballots])
        if finding.ballots:
            self.page.paragraph(f"Weighted median {finding.score:.2f}: {finding.severity}.", MARGIN)
        self.page.paragraph(finding.id, "  Id      ")

    def bullets(self, label: str, entries: Sequence[str]) -> None:
        for entry in entries:
            self.page.paragraph(entry, f"{label:<10}- ")
            label = ""

    def unproven(self) -> None:
        if not (findings := with_outcome(self.case, Outcome.UNPROVEN)):
            return
        self.page.heading(f"{len(findings):,} unproven: a person should look")
        if self.verbose:
            for on_one_line in by_line(findings):
                self.in_full(on_one_line)
            return
        findings.sort(key=lambda finding: finding.change is not Change.NEW)  # so that these are not cut off
        doubts = list(group(findings, lambda f: (f.rule, f.severity, f.change, f.reason)).values())
        for alike in doubts[:BRIEF_LIST]:
            self.briefly(alike, alike[0].reason)
        self.more(sum(map(len, doubts[BRIEF_LIST:])))

    def acquitted(self) -> None:
        if self.verbose and (findings := with_outcome(self.case, Outcome.ACQUITTED)):
            self.page.heading(f"{len(findings):,} acquitted: shown to be harmless")
            for on_one_line in by_line(findings):
                self.in_full(on_one_line)

    def suppressed(self) -> None:
        if findings := suppressed(self.case):
            self.page.heading(f"{len(findings):,} suppressed")
            for finding in findings:
                self.briefly([finding], wording.suppression(finding))

    def fixed(self) -> None:
        if (comparison := self.case.comparison) and comparison.fixed:
            self.page.heading(f"{len(comparison.fixed):,} fixed")
            for finding in comparison.fixed:
                places = wording.some_of(wording.every_place([finding]), BRIEF_LIST)
                self.page.paragraph(f"{self.case.rules[finding.rule].title}, was at {places}", "- ")

    def briefly(self, alike: Sequence[Finding], remark: str) -> None:
        self.title(alike[0])
        self.places(alike, limit=BRIEF_LIST)
        self.page.paragraph(remark, MARGIN)

    def more(self, number: int) -> None:
        if number > 0:
            self.page.paragraph(f"... and {number:,} more, which -v lists.", style="dim")

    def set_aside(self) -> None:
        if skips := [skip for skip in self.case.coverage.skipped if not skip.gap]:
            self.page.heading("Set aside, or read in part")
            self.skips(wording.paths_by_reason(skips), examples=2)

    def notices(self) -> None:
        if notices := wording.notices(self.case):
            self.page.heading("Notes")
            for notice in notices:
                self.page.paragraph(notice, "- ")

    def gaps(self) -> None:
        coverage = self.case.coverage
        if coverage.complete:
            return
        self.page.heading("Not examined: this audit is incomplete", "bold yellow")
        for failure in wording.failures(self.case):
            self.page.paragraph(failure, "! ", label_style="bold yellow")
        self.skips(wording.paths_by_reason([skip for skip in coverage.skipped if skip.gap]), BRIEF_LIST)

    def skips(self, paths_by_reason: dict[str, list[str]], examples: int) -> None:
        for reason, paths in list(paths_by_reason.items())[: None if self.verbose else BRIEF_LIST]:
            self.page.paragraph(
                f"{reason}: {wording.some_of(paths, None if self.verbose else examples)}", "- "
            )
        if not self.verbose:
            self.more(sum(map(len, list(paths_by_reason.values())[BRIEF_LIST:])))
