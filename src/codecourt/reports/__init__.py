"""One renderer a format, each working from the case record alone."""

from dataclasses import dataclass
from enum import StrEnum

from codecourt.record import Case


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    MARKDOWN = "markdown"


@dataclass(frozen=True)
class Screen:
    """Where a text report is shown. The defaults suit a file or a pipe."""

    width: int = 80
    colour: bool = False


PLAIN = Screen()


def render(case: Case, format: Format | str, verbose: bool = False, screen: Screen = PLAIN) -> str:
    """The report on a case. Only the chosen format's renderer is imported."""
    match Format(format):
        case Format.TEXT:
            from codecourt.reports.terminal import render_terminal

            return render_terminal(case, verbose, screen)
        case Format.JSON:
            from codecourt.reports.json import render_json

            return render_json(case)
        case Format.SARIF:
            from codecourt.reports.sarif import render_sarif

            return render_sarif(case)
        case Format.MARKDOWN:
            from codecourt.reports.markdown import render_markdown

            return render_markdown(case, verbose)
