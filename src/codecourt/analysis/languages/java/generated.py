"""Members that the compiler, Lombok or a framework writes for the programmer."""

from codecourt.analysis import ir
from codecourt.analysis.languages.java.names import THIS, Owner

_GETTERS = {"Data", "Value", "Getter"}
_SETTERS = {"Data", "Setter"}
_CONSTRUCTORS = {"Value", "AllArgsConstructor"}
LOMBOK = frozenset(_GETTERS | _SETTERS | _CONSTRUCTORS)


def of_record(owner: Owner, components: list[ir.Param], checks: list[ir.Node]) -> list[ir.Function]:
    accessors = [_getter(each.name, owner, each) for each in components]
    return [_setter(ir.CONSTRUCTOR, owner, components, checks), *accessors]


def of_lombok(owner: Owner, fields: list[ir.Param]) -> list[ir.Function]:
    found = []
    for field in fields:
        stem = field.name[:1].upper() + field.name[1:]
        if not _GETTERS.isdisjoint(owner.annotations):
            found.append(_getter(f"get{stem}", owner, field))
        if not _SETTERS.isdisjoint(owner.annotations):
            found.append(_setter(f"set{stem}", owner, [field], []))
    if fields and not _CONSTRUCTORS.isdisjoint(owner.annotations):
        found.append(_setter(ir.CONSTRUCTOR, owner, fields, []))
    return found


def delegation(method: ir.Function, name: str) -> ir.Node:
    """A body for an abstract method that nothing here implements: a library's base type may describe it."""
    span = method.start, method.end
    args: list[ir.Node] = [ir.Name(param.name, *span) for param in method.params]
    return ir.Return(ir.Call(ir.Attr(ir.Name(ir.SUPER), name, *span), args, [], *span), *span)


def _getter(name: str, owner: Owner, field: ir.Param) -> ir.Function:
    body: list[ir.Node] = [ir.Return(_member(owner, field), field.start, field.end)]
    return ir.Function(name, [], body, field.start, field.start, field.end, THIS, returns=field.type)


def _setter(name: str, owner: Owner, fields: list[ir.Param], checks: list[ir.Node]) -> ir.Function:
    stores = [ir.Assign(_member(owner, each), ir.Name(each.name), each.start, each.end) for each in fields]
    start = fields[0].start
    return ir.Function(name, fields, [*checks, *stores], start, start, fields[-1].end, THIS)


def _member(owner: Owner, field: ir.Param) -> ir.Attr:
    return ir.Attr(ir.Name(THIS), owner.key(field.name), field.start, field.end)
