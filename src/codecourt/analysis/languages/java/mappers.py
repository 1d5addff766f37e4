"""Interfaces whose methods run SQL: MyBatis mappers, and the derived queries of Spring Data."""

import re

from codecourt.analysis import ir
from codecourt.analysis.languages.base import last_name, string_of
from codecourt.analysis.languages.java import generated
from codecourt.analysis.languages.java.definitions import Annotations, argument, items
from codecourt.analysis.languages.java.settings import as_template, statement_key

_STATEMENTS = ("Select", "Insert", "Update", "Delete")


def implement(method: ir.Function, annotations: Annotations, interface: str) -> None:
    """Gives an abstract method the body that its framework would."""
    if written := next((annotations[name] for name in _STATEMENTS if name in annotations), None):
        sql = as_template(" ".join(map(string_of, items(argument(written, "value")))))
        method.body = [ir.Return(_run("%statement", ir.Const(sql), method), method.start, method.end)]
    elif interface.lower().endswith(("mapper", "dao")):
        key = ir.Const(statement_key(interface, method.name))
        template = ir.Call(ir.Name("%setting"), [key], [], method.start, method.end)
        method.body.insert(0, _run("%mapped", template, method))
    elif "Modifying" in annotations or re.match(r"(delete|remove)\w*By", method.name):
        method.body = [generated.delegation(method, "delete")]


def _run(callee: str, template: ir.Node, method: ir.Function) -> ir.Call:
    """A lone parameter lends the statement its properties; several go by their names."""
    span = method.start, method.end
    named = [ir.Entry(ir.Const(_alias(p) or p.name), ir.Name(p.name), *span) for p in method.params]
    is_lone = len(named) == 1 and not _alias(method.params[0])
    given = named[0].value if is_lone else ir.Map(named)
    return ir.Call(
        ir.Name(callee, *span), [ir.Call(ir.Name("%fill"), [template, given], [], *span)], [], *span
    )


def _alias(param: ir.Param) -> str:
    calls = (each for each in param.decorators if type(each) is ir.Call)
    return next((string_of(argument(c, "value")) for c in calls if last_name(c.func).endswith("Param")), "")
