"""Which models an endpoint reads and writes."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from codecourt.analysis import ir
from codecourt.analysis.flow.conduct import Conduct
from codecourt.analysis.flow.frames import Entrance, Hit
from codecourt.analysis.flow.objects import Instance, Lib
from codecourt.analysis.flow.values import Value
from codecourt.analysis.sources import Sources
from codecourt.analysis.web.endpoints import Endpoint

_DEPTH = 5
_PRISMA = {"findUnique", "findFirst", "findMany", "create", "update", "upsert", "updateMany", "deleteMany"}
_STATEMENT = re.compile(
    r"\b(?:(?P<write>insert\s+into|update|delete\s+from|drop\s+table(?:\s+if\s+exists)?)|from)\s+[\"`\[]?(?P<table>\w*)",
    re.I,
)
_OPENS_STATEMENT = re.compile(
    r"""["'`]\s*(?=select\s|insert\s+into\s|update\s+\S+\s+set\s|delete\s+from\s)""", re.I
)
_CREATES = re.compile(
    r"^\s*(get_or_|bulk_)?(insert|create|add|commit|save)|\b(insert\s+into|create\s+table)\b", re.I
)
_SELECTED = re.compile(r"^\s*select\s(.*?)\bfrom\b", re.I | re.S)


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
    def columns(self) -> str:
        """What an SQL query selects, as written."""
        call = self.hit.call
        found = _SELECTED.search(call.args[0].text or "") if self.hit.tag == "sql" and call else None
        return found[1] if found else ""

    @property
    def may_create(self) -> bool:
        statement = self.hit.call.args[0].text if self.hit.tag == "sql" and self.hit.call else None
        return _CREATES.search(statement or self.hit.label) is not None


def accesses(endpoint: Endpoint, conduct: Conduct, sources: Sources) -> list[DataAccess]:
    if endpoint.run is None:
        return []
    found = []
    for hit in conduct.hits(endpoint.run, "db-read", "db-write", "sql", depth=_DEPTH):
        if access := access_by(hit):
            found.append(access)
        elif _is_in_helper(hit):
            callers = conduct.reach(endpoint.run, _DEPTH)
            calls = (_as_query(hit, each, sources) for each in hit.run.entrances if each.caller in callers)
            found += filter(None, map(access_by, calls))
    return found


def _is_in_helper(query: Hit) -> bool:
    """As in `def fetch(sql, params)`, whose one summary serves every statement."""
    func, node = query.run.func, query.call.node if query.call else None
    statement = node.args[0] if type(node) is ir.Call and node.args else None
    return (
        func is not None
        and type(statement) is ir.Name
        and any(p.name == statement.id for p in func.node.params)
    )


def _as_query(inner: Hit, entrance: Entrance, sources: Sources) -> Hit:
    """A call of such a helper, with the last statement that its caller has spelt out by then."""
    assert inner.call is not None
    site, caller = entrance.step.site, entrance.caller
    code = sources.text(site._replace(start=caller.func.node.start if caller.func else site.start))
    starts = [found.end() for found in _OPENS_STATEMENT.finditer(code)]
    given = Value(0, tuple(taint for group in entrance.inputs for taint in group))
    statement = Value(0, text=code[starts[-1] :] if starts else "")
    call = replace(inner.call, receiver=None, args=[statement, given], keywords={}, spread=None)
    return inner._replace(site=site, run=caller, value=given, call=call)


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
