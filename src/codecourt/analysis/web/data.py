"""Which models an endpoint reads and writes."""

from __future__ import annotations

import re
from typing import NamedTuple

from codecourt.analysis import ir
from codecourt.analysis.flow.conduct import Conduct
from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.objects import Instance, Lib
from codecourt.analysis.web.endpoints import Endpoint

_DEPTH = 5
_PRISMA = {"findUnique", "findFirst", "findMany", "create", "update", "upsert", "updateMany", "deleteMany"}
_STATEMENT = re.compile(
    r"\b(?:(?P<write>insert\s+into|update|delete\s+from|drop\s+table)|from)\s+[\"`\[]?(?P<table>\w*)", re.I
)


class DataAccess(NamedTuple):
    model: str  # empty if it is not known
    writes: bool
    hit: Hit


def accesses(endpoint: Endpoint, conduct: Conduct) -> list[DataAccess]:
    hits = conduct.hits(endpoint.run, "db-read", "db-write", "sql", depth=_DEPTH) if endpoint.run else ()
    return [access for hit in hits if (access := access_by(hit))]


def access_by(hit: Hit) -> DataAccess | None:
    call = hit.call
    assert call is not None
    if hit.tag == "sql":
        match = _STATEMENT.search((call.args[0].text or "") if call.args else "")
        return match and DataAccess(match["table"], bool(match["write"]), hit)
    names = [call.subject.name] if call.subject else []
    for ref in call.args[0].refs if call.args else ():  # a record given to a session
        if type(ref) is Instance:
            names.append(ref.klass.name)
        elif type(ref) is Lib and ref.subject:
            names.append(ref.subject.name)
    holder = call.node.func.obj if type(call.node) is ir.Call and type(call.node.func) is ir.Attr else None
    written = holder.name if type(holder) is ir.Attr else holder.id if type(holder) is ir.Name else ""
    if written[:1].isupper() or (
        type(holder) is ir.Attr and hit.label in _PRISMA and written != "objects"
    ):  # known only by its name
        names.append(written)
    return DataAccess(next(filter(None, names), ""), hit.tag == "db-write", hit)
