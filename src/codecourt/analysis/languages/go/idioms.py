"""Calls of the standard library and of routers, rewritten into forms that rows can describe."""

import re

from codecourt.analysis import ir
from codecourt.analysis.languages.base import last_name, string_of

PACKAGE = "%package"  # ends the name that an import is bound to, so that no variable or field hides it

REFUSALS = ("StatusUnauthorized", "StatusForbidden")  # naming one is lowered as a call, for rows to see

_PRINTERS = {"Fprintf": "Sprintf", "Fprint": "Sprint", "Fprintln": "Sprintln"}
_ROUTES = ("Handle", "HandleFunc")
_METHOD_AND_PATH = re.compile(r"([A-Z]+)\s+(\S+)")


def rewritten(call: ir.Call, func: ir.Attr) -> ir.Call:
    package, name, args = last_name(func.obj).removesuffix(PACKAGE), func.name, call.args
    if package == "fmt" and name in _PRINTERS and args:
        func.name, call.args = _PRINTERS[name], args[1:]
        return _written(args[0], call, call)
    if package == "io" and name == "WriteString" and len(args) == 2:
        return _written(args[0], args[1], call)
    if name in _ROUTES and args and (pattern := _METHOD_AND_PATH.fullmatch(string_of(args[0]))):
        args[0] = ir.Const(pattern[2])
        call.keywords.append(_keyword("methods", ir.Const(pattern[1]), call))
    elif name == "SetCookie":
        call.keywords += [
            _keyword(*pair, call) for pair in zip(("secure", "httponly"), args[5:], strict=False)
        ]
        del args[5:]
    elif name == "Methods" and type(func.obj) is ir.Call and last_name(func.obj.func) in _ROUTES:
        func.obj.keywords.append(_keyword("methods", ir.Seq([*map(_method, args)]), call))
        return func.obj
    return call


def content_type_set_by(call: ir.Call) -> ir.Node | None:
    """The value in `w.Header().Set("Content-Type", value)`."""
    sets = last_name(call.func) in ("Set", "Add", "Header") and len(call.args) == 2
    return call.args[1] if sets and string_of(call.args[0]).lower() == "content-type" else None


def tell_content_type(call: ir.Call, content_type: ir.Node) -> None:
    if last_name(call.func) in ("Write", "WriteString"):
        call.keywords.append(_keyword("content_type", content_type, call))


def tell_wrapped_router(function: ir.Function) -> None:
    """`func(next http.Handler) http.Handler` may be given a whole router, and is then middleware for it."""
    wrapped = next((param for param in function.params if last_name(param.type) == "Handler"), None)
    last = function.body[-1] if function.body else None
    if wrapped is None or type(last) is not ir.Return or last.value is None:
        return
    start, end, handler = function.start, function.end, ir.Name("%handler")
    layer = ir.Function("", [], [ir.Return(handler, start, end)], start, end, end)
    told = ir.Call(ir.Attr(ir.Name(wrapped.name), "%wrapped", start, end), [ir.Seq([layer])], [], start, end)
    # The result stands for the router too, so that middleware around this one finds it.
    last.value = ir.Op("or", ir.Assign(handler, last.value, start, end), told, start, end)


def _written(writer: ir.Node, text: ir.Node, call: ir.Call) -> ir.Call:
    return ir.Call(ir.Attr(writer, "Write", call.start, call.end), [text], [], call.start, call.end)


def _method(node: ir.Node) -> ir.Node:
    return ir.Const(node.name.removeprefix("Method")) if type(node) is ir.Attr else node


def _keyword(name: str, value: ir.Node, call: ir.Call) -> ir.Entry:
    return ir.Entry(ir.Const(name), value, call.start, call.end)
