"""Laravel's routes, which name their controllers and middleware by strings, and nest by a hidden stack."""

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, last_name, string_of

ROUTE = ("Illuminate\\Support\\Facades\\Route", "Route")
KERNEL = "%kernel"  # a function that gives the middleware that each alias and group stands for
_KERNEL_TABLES = ("middlewareGroups", "middlewareAliases", "routeMiddleware")
_CONTROLLERS = "App\\Http\\Controllers\\"
_VERBS = ("get", "post", "put", "patch", "delete", "any", "match", "resource", "apiResource")


def rewritten(call: ir.Call, func: ir.Attr) -> ir.Call:
    """A call in a chain that starts with `Route::`."""
    args = call.args
    if func.name == "middleware":
        args[:] = [_middleware(ir.Seq(list(args)))]
        if registration := next((each for each in _chain(func.obj) if last_name(each.func) in _VERBS), None):
            registration.keywords.append(ir.Entry(ir.Const("middleware"), args.pop(), call.start, call.end))
            return registration
    elif func.name == "group" and args and type(group := args[-1]) is ir.Function:
        for entry in args[0].entries if type(args[0]) is ir.Map else ():
            if string_of(entry.key) == "middleware":
                entry.value = _middleware(entry.value)
        # Inside the group, `Route` is the group.
        group.params = [ir.Param(facade(call), group.start, group.end)]
        for each in _chain(func.obj):
            if last_name(each.func) == "controller" and each.args:
                _direct_to(each.args[0], group)
    elif func.name in _VERBS and args:
        name, at, method = string_of(args[-1]).partition("@")
        if at:
            klass = ir.Name(name.lstrip("\\") if name.startswith(("\\", "App\\")) else _CONTROLLERS + name)
            args[-1] = method_of(klass, method, call)
    return call


def kernel_of(klass: ir.Class) -> ir.Function | None:
    """The function `KERNEL`, if this is the class that holds its tables."""
    entries = [
        ir.Entry(entry.key, _middleware(entry.value, aliased=True), entry.start, entry.end)
        for member in klass.body
        if type(member) is ir.Assign and last_name(member.target) in _KERNEL_TABLES
        for entry in (member.value.entries if type(member.value) is ir.Map else ())
    ]
    body: list[ir.Node] = [ir.Return(ir.Map(entries), klass.start, klass.end)]
    return ir.Function("", [], body, klass.start, klass.end, klass.end) if entries else None


def facade(node: ir.Node) -> str:
    """The name that a chain of calls starts with."""
    while type(node) is ir.Call and type(node.func) is ir.Attr:
        node = node.func.obj
    return node.id if type(node) is ir.Name else ""


def method_of(klass: ir.Node, name: str, place: ir.Spanned) -> ir.Node:
    return ir.Attr(ir.Typed(NOTHING, klass), name, place.start, place.end)


def _chain(node: ir.Node) -> list[ir.Call]:
    calls = []
    while type(node) is ir.Call and type(node.func) is ir.Attr:
        calls.append(node)
        node = node.func.obj
    return calls


def _direct_to(controller: ir.Node, group: ir.Function) -> None:
    for call in (call for statement in group.body for call in _chain(statement)):
        if last_name(call.func) in _VERBS and call.args and (method := string_of(call.args[-1])):
            call.args[-1] = method_of(controller, method, call)


def _middleware(node: ir.Node, aliased: bool = False) -> ir.Node:
    """A class gives its `handle` method; `throttle:6,1` a library name, and what the kernel says of it."""
    if type(node) is ir.Seq:
        return ir.Seq([_middleware(item, aliased) for item in node.items])
    if type(node) is ir.Name:
        return method_of(node, "handle", node)
    if type(node) is not ir.Const:
        return node
    alias, start, end = string_of(node).partition(":")[0], node.start, node.end
    known = ir.Import(f"middleware.{alias}", None, start, end)
    own = ir.Index(ir.Call(ir.Name(KERNEL), [], [], start, end), ir.Const(alias), start, end)
    return known if aliased else ir.Seq([known, own])
