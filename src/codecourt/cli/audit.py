"""`codecourt audit`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import codecourt
from codecourt.cli.output import destination, save, screen, show, warn
from codecourt.cli.progress import progress
from codecourt.record import Case, CourtError
from codecourt.reports import Format, render
from codecourt.reports.inert import inert, without_ci_commands
from codecourt.reports.wording import exit_reason, verdict

SUFFIXES = {
    ".sarif.json": "sarif",
    ".sarif": "sarif",
    ".json": "json",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".html": "html",
    ".pdf": "pdf",
}


def audit(
    target: Annotated[str, Argument(metavar="TARGET", help="A folder, a file, a .zip or a git URL.")],
    ref: Annotated[
        str | None, Option("--ref", metavar="REF", help="The branch, tag or commit to audit.")
    ] = None,
    format: Annotated[
        str | None, Option("--format", metavar="FORMAT", help="text (the default), json, sarif or markdown.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the report here. The suffix implies the format.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="W,W", help="Run only these witnesses (checks), such as secrets.")
    ] = None,
    skip: Annotated[list[str] | None, Option(metavar="W,W", help="Run all witnesses but these.")] = None,
    include: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Report only on these paths. May be repeated.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Do not report on these paths. May be repeated.")
    ] = None,
    fail_on: Annotated[
        str | None,
        Option(
            metavar="LEVEL",
            help="The lowest severity that fails: critical, high (the default), medium, low, info or never.",
        ),
    ] = None,
    evidence_only: Annotated[
        bool, Option("--evidence-only", help="List the charges, with no trial.")
    ] = False,
    baseline: Annotated[
        Path | None, Option(metavar="CASE.json", help="Fail only on what is new since this JSON report.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="REF", help="Fail only on what is new since this git commit.")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Your settings and suppressions.")] = None,
    trust_target: Annotated[
        bool, Option("--trust-target", help="Obey the target's own codecourt.toml and ignore comments.")
    ] = False,
    offline: Annotated[bool, Option("--offline", help="Download nothing.")] = False,
    jobs: Annotated[int | None, Option(metavar="N", help="How many processes to use.")] = None,
    reveal: Annotated[bool, Option("--reveal", help="Show credentials instead of masking them.")] = False,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="Add the arguments, the ballots and the acquittals.")
    ] = False,
) -> None:
    """Audit a codebase and report the verdict.

    \b
    Exit codes:
      0  passed
      1  a proven flaw at or above --fail-on
      2  could not run
      3  passed, but part of the code was not examined
    """
    chosen = _choose_format(format, output)
    output = destination(output, Path(target), config)

    with progress() as on_event:
        # A flag that is absent is passed as None, which leaves it to the config file.
        case = codecourt.audit(
            target,
            ref=ref,
            baseline=baseline,
            since=since,
            config=config,
            on_event=on_event,
            only=_names(only),
            skip=_names(skip),
            include=include,
            exclude=exclude,
            fail_on=fail_on,
            evidence_only=evidence_only or None,
            jobs=jobs,
            reveal=reveal or None,
            offline=offline or None,
            trust_target=trust_target or None,
        )

    _deliver(case, chosen, verbose, output)
    raise typer.Exit(case.exit_code)


def _deliver(case: Case, format: Format, verbose: bool, output: Path | None) -> None:
    if output:
        save(render(case, format, verbose), output)
        lines = [*verdict(case), f"Report: {output}", exit_reason(case)]
        show(without_ci_commands("".join(f"{inert(line)}\n" for line in lines)))
    elif format is Format.TEXT:
        show(render(case, format, verbose, screen()))
    else:
        show(render(case, format, verbose), encoding="utf-8")
        if case.exit_code:
            warn(exit_reason(case))


def _choose_format(name: str | None, output: Path | None) -> Format:
    formats = ", ".join(Format)
    if name is None and output and output.suffix:
        name = next((name for suffix, name in SUFFIXES.items() if output.name.lower().endswith(suffix)), None)
        if name is None:
            raise CourtError(f"the suffix of {output} implies no format; add --format with one of: {formats}")
    try:
        return Format.TEXT if name is None else Format(name.lower())
    except ValueError:
        raise CourtError(f"this version cannot write '{name}' reports; the formats are: {formats}") from None


def _names(lists: list[str] | None) -> list[str] | None:
    return [name.strip() for name in ",".join(lists).split(",")] if lists else None
