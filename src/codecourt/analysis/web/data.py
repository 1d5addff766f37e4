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
    r"\b(?:(?P<write>insert\s+into|update|delete\s+from|drop\s+table(?:\s+if\s+exists)?)|from)\s+[\"`\[]?(?P<table>\w*)",
    re.I,
)


class DataAccess(NamedTuple):
    model: str  # empty if it is not known
    writes: bool
    hit: Hit

    @property
    def title(self) -> str:
        return f"`{self.model}` records" if self.model else "stored data"

    @property
    def is_tied(self) -> bool:
        """Whether the caller's identity is part of it."""
        return (
            any("identity" in value.origins() for value in self.hit.call.inputs()) if self.hit.call else False
        )

    @property
    def may_create(self) -> bool:
        statement = self.hit.call.args[0].text if self.hit.tag == "sql" and self.hit.call else None
        return (
            re.search(
                r"\b(insert|create)|^(get_or_|bulk_)?(create|add|commit|save)",
                statement if statement else self.hit.label,
                re.I,
            )
            is not None
        )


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
    if type(holder) is ir.Attr and holder.name in ("objects", "query"):
        holder = holder.obj
    written = holder.name if type(holder) is ir.Attr else holder.id if type(holder) is ir.Name else ""
    if written[:1].isupper() or (type(holder) is ir.Attr and hit.label in _PRISMA):  # known only by its name
        names.append(written)
    return DataAccess(next(filter(None, names), ""), hit.tag == "db-write", hit)
