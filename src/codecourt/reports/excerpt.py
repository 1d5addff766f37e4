"""A source span as numbered lines with an underline, fitted to a width."""

from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from codecourt.record import Exhibit
from codecourt.reports.inert import inert

MAX_LINES = 4
CUT = "..."


class Row(NamedTuple):
    text: str
    is_underline: bool = False


def excerpt(place: Exhibit, width: int) -> list[Row]:
    lines = place.quote.split("\n")
    shown = lines[:MAX_LINES]
    indent = min((_indent(line) for line in shown if line.strip()), default=0)
    digits = len(str(place.line + len(shown) - 1))
    gutter = " " * digits + " | "
    rows = []
    for number, line in enumerate(shown, place.line):
        start = max(place.column - 1 if number == place.line else _indent(line), indent)
        end = max(place.end_column - 1 if number == place.end_line else len(line), start)
        code, underline = _fit(line[indent:start], line[start:end], line[end:], max(width - len(gutter), 20))
        rows.append(Row(f"{number:>{digits}} | {code}"))
        if underline.strip():
            rows.append(Row(gutter + underline, is_underline=True))
    if len(lines) > len(shown):
        rows.append(Row(f"{gutter}{CUT} to line {place.end_line}"))
    return rows


def one_line(place: Exhibit, width: int) -> str:
    """The span's first line, cut down around the span."""
    line = place.quote.partition("\n")[0]
    start = place.column - 1
    return _fit(line[:start].lstrip(), line[start:], "", max(width, 20))[0]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _fit(before: str, span: str, after: str, room: int) -> tuple[str, str]:
    """A line and its underline. A long line loses what follows the span first, then what precedes it."""
    # Cut before escaping, since a minified line can run to megabytes.
    pieces = before[-room - 1 :], span[: room + 1], after[: room + 1]
    before, span, after = (inert(piece.replace("\t", "    ")) for piece in pieces)
    lead = max(room - cell_len(span) - len(CUT), room // 4)
    if cell_len(before + span + after) > room and cell_len(before) > lead:
        before = CUT + set_cell_size(before[::-1], lead - len(CUT))[::-1]
    code = (before + span + after).rstrip()
    underline = " " * cell_len(before) + "^" * cell_len(span)
    if cell_len(code) > room:
        code = set_cell_size(code, room - len(CUT)) + CUT
    return code, underline[:room]
