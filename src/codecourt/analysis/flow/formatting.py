"""Format strings: `%s`, `{}` and their kin become concatenation."""

import re
from collections.abc import Callable

from codecourt.analysis.flow.taint import Mark, Step
from codecourt.analysis.flow.values import Value, concatenate, constant, marked, read
from codecourt.analysis.libraries.rows import EVERY_HAZARD

_PERCENT = re.compile(
    r"%(?:\((?P<name>\w+)\)|\[?(?P<index>\d{1,3})[$\]])?[-+#0 ]*[\d*]*(?:\.[\d*]+)?(?P<type>[a-zA-Z%])"
)
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>\w*)(?P<keys>(?:\.\w+|\[\w+\])*)[^{}]*\}")


def printf(template: Value, operands: Value, built: Callable[[], Step]) -> Value:
    position = 0

    def operand(match: re.Match[str]) -> Value:
        nonlocal position
        if match["type"] in "%n":
            return constant("%" if match["type"] == "%" else "\n")
        position = int(match["index"] or position + 1 + match[0].count("*"))
        value = operands if operands.fields is None else read(operands, match["name"] or position - 1)
        if match["type"] in "dif":
            return marked(value.flat, Mark("sanitiser", built().site, EVERY_HAZARD, detail=match[0])).but(
                doubt=0
            )
        return value

    return _fill(template, _PERCENT, operand, operands, built)


def braces(template: Value, operands: Value, built: Callable[[], Step]) -> Value:
    """`operands` holds the positional arguments under their numbers, and the rest under their names."""
    position = 0

    def operand(match: re.Match[str]) -> Value:
        nonlocal position
        if match["name"] is None:
            return constant(match[0][0])
        position += 1
        value = operands
        for key in [match["name"] or str(position - 1), *re.findall(r"\w+", match["keys"])]:
            value = read(value, int(key) if key.isdecimal() and len(key) < 5 else key)
        return value

    return _fill(template, _BRACES, operand, operands, built)


def _fill(
    template: Value,
    field: re.Pattern[str],
    operand: Callable[[re.Match[str]], Value],
    operands: Value,
    built: Callable[[], Step],
) -> Value:
    if type(template.const) is not str:
        return concatenate([template, operands.flat], built)
    parts, end = [], 0
    for match in field.finditer(template.const):
        parts += [constant(template.const[end : match.start()]), operand(match)]
        end = match.end()
    return concatenate([*parts, constant(template.const[end:])], built)
