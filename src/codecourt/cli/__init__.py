"""The command line: a thin door to the pipeline and the reports.

Every command pays for what these modules import, so each imports its heavy parts when it runs.
"""

import gc
import signal
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from codecourt.cli.audit import audit
from codecourt.cli.explain import explain
from codecourt.cli.graph import graph
from codecourt.cli.output import show, warn
from codecourt.record import CourtError

COULD_NOT_RUN = 2

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(audit)
app.command()(explain)
app.command()(graph)


@app.callback(invoke_without_command=True)
def before_any_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Puts a codebase on trial: is it safe, and what must be fixed first?"""
    if version:
        from importlib import metadata

        show(f"codecourt {metadata.version('codecourt')}\n")
        raise typer.Exit
    if context.invoked_subcommand is None:
        show(context.get_help() + "\n")
        raise typer.Exit(COULD_NOT_RUN)


def main() -> NoReturn:
    # A cancelled job unwinds as Ctrl-C does, so that its workers and temporary files go too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = run(sys.argv[1:])
    gc.freeze()  # spares the exit a sweep through all that the analysis built
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    """Runs one command and returns its exit code. That is 1 only for a conviction, never for a failure."""
    try:
        return int(app(arguments, prog_name="codecourt", standalone_mode=False) or 0)
    except typer.TyperException as misuse:
        warn(f"{misuse.format_message()} (--help lists the options)")
    except (Exception, SystemExit) as error:  # Typer answers a worker's broken pipe with SystemExit(1)
        _report_failure(error)
    return COULD_NOT_RUN


def _report_failure(error: BaseException) -> None:
    if isinstance(error, CourtError):
        warn(str(error))
        return
    # The exception's own message may quote the audited code, credentials included.
    cause = error.__context__ if isinstance(error, SystemExit | typer.Abort) and error.__context__ else error
    traceback.print_tb(cause.__traceback__, limit=-6)
    warn(f"stopped by a fault of its own ({type(cause).__name__}). Please report it with the lines above.")
