"""`codecourt graph`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from codecourt.cli.output import destination, save, screen, show, warn
from codecourt.record import CourtError
from codecourt.reports import PLAIN

INCOMPLETE = 3
FORMATS = ("text", "mermaid")


def graph(
    target: Annotated[str, Argument(metavar="TARGET", help="A folder, a file, a .zip or a git URL.")],
    callers: Annotated[str | None, Option(metavar="SYMBOL", help="Who calls this?")] = None,
    callees: Annotated[str | None, Option(metavar="SYMBOL", help="What does this call?")] = None,
    chain: Annotated[str | None, Option(metavar="SYMBOL", help="How does an entry point reach this?")] = None,
    impact: Annotated[str | None, Option(metavar="SYMBOL", help="What would a change here affect?")] = None,
    routes: Annotated[bool, Option("--routes", help="Show the web routes and what protects them.")] = False,
    depth: Annotated[
        int | None, Option(metavar="N", min=1, help="How many calls away --callers and --callees look (1).")
    ] = None,
    format: Annotated[
        str | None, Option("--format", metavar="FORMAT", help="text (the default) or mermaid.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the answer here. A .mmd file implies mermaid.")
    ] = None,
    ref: Annotated[str | None, Option("--ref", metavar="REF", help="The branch, tag or commit.")] = None,
    offline: Annotated[bool, Option("--offline", help="Download nothing.")] = False,
    jobs: Annotated[int | None, Option(metavar="N", help="How many processes to use.")] = None,
) -> None:
    """Ask how the code hangs together. With no question, show an overview.

    \b
    SYMBOL is a function, a class, a file or an endpoint:
      search_books   catalogue.Shelf.find   shop/app.py   shop/app.py:34   "GET /books"
    """
    from codecourt.pipeline import consult
    from codecourt.record.graph import Question
    from codecourt.reports.graph_mermaid import render_mermaid
    from codecourt.reports.graph_text import render_graph_text

    given = {"callers": callers, "callees": callees, "chain": chain, "impact": impact}
    asked = [(Question(name), symbol) for name, symbol in given.items() if symbol is not None]
    asked += [(Question.ROUTES, "")] * routes
    if len(asked) > 1:
        raise CourtError(f"ask one question at a time, not {' and '.join(f'--{name}' for name, _ in asked)}")
    question, symbol = asked[0] if asked else (Question.OVERVIEW, "")
    if depth is not None and question not in (Question.CALLERS, Question.CALLEES):
        raise CourtError("--depth goes with --callers or --callees")
    if format is None:
        format = "mermaid" if output and output.suffix.lower() in (".mmd", ".mermaid") else "text"
    if format.lower() not in FORMATS:
        raise CourtError(f"graph cannot write '{format}'; the formats are: {', '.join(FORMATS)}")
    output = destination(output, Path(target))

    answer = consult(target, question, symbol, depth=depth or 1, ref=ref, jobs=jobs, offline=offline)

    drawn = format.lower() == "mermaid"
    text = render_mermaid(answer) if drawn else render_graph_text(answer, PLAIN if output else screen())
    if output:
        save(text, output)
    else:
        show(text, encoding="utf-8" if drawn else None)
    for gap in answer.gaps:
        warn(f"the graph is incomplete at {gap.path}: {gap.reason}")
    raise Exit(INCOMPLETE if answer.gaps else 0)
