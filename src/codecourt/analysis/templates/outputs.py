"""Turns a value that a template writes into the hits that rules judge."""

from __future__ import annotations

import re
from functools import cache

from msgspec.structs import replace

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.objects import functions_in
from codecourt.analysis.flow.taint import HOLE, Mark, Taint, distinct
from codecourt.analysis.flow.traces import Tracer
from codecourt.analysis.flow.values import Value
from codecourt.analysis.libraries.rows import HAZARD_BITS, Sink
from codecourt.analysis.templates.files import TemplateFile
from codecourt.analysis.templates.html import Place
from codecourt.analysis.templates.stored import FilledFields, field_of, is_prose
from codecourt.analysis.templates.syntax.expressions import readable

_DELIMITERS = re.compile(
    r"""^(?:\{%-?\s*raw|[-{<%=!~&#$?\s\[(]+|[\w:-]+\s*=\s*["'][$*]\{)|(?:\}["']|\}\)\]|[-}%>!~?\s]+)$"""
)
_ADDRESS = re.compile(r"(?:^|_)(?:website|homepage)(?:_|$)")
_ERROR = re.compile(r"err|error|exc|exception")
_METHOD = re.compile(
    r"(?:\.|->)(?!get\(|getlist\(|getParameter\(|input\(|toString\(|to[A-Z]\w+Case\()(\w+\()"
)
_OWN_PAGE = re.compile(
    r"\b(?:path|path_info|get_full_path|full_path|build_absolute_uri|originalUrl|base_url|uri)\b|request\.url\b"
)
_INPUT = ("request", "model")
_XSS = HAZARD_BITS["xss"]


def may_be_error(name: str, value: Value) -> bool:
    """An exception that was caught, or one that an error handler is given by a caller that we did not see."""
    origins = value.origins()
    return "error" in origins or ("parameter" in origins and _ERROR.fullmatch(name) is not None)


class Outputs:
    def __init__(self, filled: FilledFields) -> None:
        self._filled = filled
        self._tracer = Tracer()

    def judge(self, written: Hit, file: TemplateFile, escapes: bool, is_page: bool) -> None:
        call, site = written.call, written.site
        escaping = file.lowered.outputs.get(site.start)
        if call is None or not call.args or escaping is None:
            return
        raw = escaping == "raw" or (escaping == "default" and not escapes)
        value = call.args[0]
        value = (call.back(value, []) if functions_in(value) else value).flat  # Django calls a method unasked
        if not raw and not value.taints:
            return
        label = " ".join(_DELIMITERS.sub("", readable(file.text[site.start : site.end])).split())
        written = Hit("xss", site, written.run, value, label)
        if may_be_error(label.partition(".")[0], value) and is_prose(field_of(label)):
            errors = [
                replace(t, origin="error")
                for t in self._traced(written)
                if t.origin in ("error", "parameter")
            ]
            call.frame.record(written._replace(tag="responds", value=Value(0, distinct(errors))))
        place = Place.TEXT if raw else file.page.place(site.start)
        exposed = raw or place is not Place.TEXT
        # With no element, no layout and no tag that asks for raw HTML, it is likely to be plain text.
        is_html = file.page.has_elements or (
            is_page and (escaping == "raw" or file.syntax.link.search(file.text))
        )
        if exposed and is_html and not file.syntax.ready.match(label):
            shown = self._shown(written, place, file.page.quote(site.start))
            if label == "body" and file.syntax.host == "javascript" and not shown.taints:
                return  # where a layout puts the page
            if shown.taints or shown.doubt or (escaping == "raw" and not value.taints and not value.doubt):
                call.frame.record(written._replace(value=shown, row=_sink(place)))

    def _traced(self, hit: Hit) -> list[Taint]:
        return [trace.taint for trace in self._tracer.traces(hit.value, hit.run)]

    def _shown(self, hit: Hit, place: Place, quote: str) -> Value:
        """What of the value can do harm in this place, as a part of the page's text."""
        taints = self._traced(hit)
        if all(taint.origin == "identity" for taint in taints):  # a user's own record, which others may see
            taints = [replace(taint, origin="stored") for taint in taints]
        threats = [
            replace(
                taint,
                marks=self._marks(taint, hit, place),
                before=f"<a b={quote}" * bool(quote) + taint.before,
            )
            for taint in taints
            if _is_threat(taint, hit.label, place)
        ]
        unknown = hit.value.doubt & _XSS or any(t.origin == "parameter" and not t.marks for t in taints)
        untraced = place is Place.TEXT and unknown and is_prose(field_of(hit.label))
        return Value(_XSS if untraced else 0, distinct(threats), text=f">{HOLE}")

    def _marks(self, taint: Taint, hit: Hit, place: Place) -> tuple[Mark, ...]:
        marks = []
        for mark in taint.marks:
            if mark.kind == "unmodelled" and mark.site.path == hit.site.path:
                mark = mark._replace(kind="claimed")  # it may be there to make the value safe
            elif place is Place.LINK and mark.clears & HAZARD_BITS["open-redirect"]:
                mark = mark._replace(clears=mark.clears | _XSS)
            marks.append(mark)
        if place is not Place.TEXT:
            marks.append(Mark("sanitiser", hit.site, detail="HTML escaping"))
        elif _through_method(taint, hit.label):
            marks.append(Mark("claimed", hit.site))
        if taint.origin == "stored":
            keys = [key for key in taint.path if key.isidentifier()][-1:]
            if "." in hit.label or "->" in hit.label or keys:  # else the field has no name that we know
                fields = (field_of(hit.label), *keys)
                marks += [Mark("unfilled", hit.site)] * (not any(field in self._filled for field in fields))
            elif taint.trail and "Cursor" in taint.trail[0].name and not self._filled.by_sql:
                marks.append(Mark("unfilled", hit.site))
        return tuple(marks)


@cache
def _sink(place: Place) -> Sink:
    return Sink(at=[], hazard="xss", raw=True, target=place.value)


def _through_method(taint: Taint, label: str) -> bool:
    """Whether the output is what a method of the data returns, which need not be the data."""
    return any(f"{call})" in taint.path for call in _METHOD.findall(label))


def _is_threat(taint: Taint, label: str, place: Place) -> bool:
    if place is not Place.TEXT and (taint.has("unmodelled") or _through_method(taint, label)):
        return False  # the value is escaped, so a guess at its origin is too little
    if place is Place.LINK:
        if taint.before or _OWN_PAGE.search(
            " ".join([label, *taint.path, *(step.name for step in taint.trail[:1])])
        ):
            return False
        return taint.origin in _INPUT or (taint.origin == "stored" and bool(_ADDRESS.search(field_of(label))))
    if taint.origin == "stored":
        return is_prose(field_of(label))
    return taint.origin in _INPUT or (taint.origin == "operator" and place is Place.TEXT)
