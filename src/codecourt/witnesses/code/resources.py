"""Input that can exhaust or corrupt the server: explosive patterns, uploads, prototype pollution."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.objects import Func
from codecourt.analysis.flow.patterns import is_explosive
from codecourt.analysis.flow.taint import Site
from codecourt.analysis.flow.traces import Trace
from codecourt.analysis.program import Program
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.defences import defence
from codecourt.witnesses.code.names import is_intact, key_of, source_of

_NESTED_KEYS = re.compile(r"\[(req|request|ctx|body|params|query)\b[^\]]*\]\[")


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    charged = set()
    for finder in (_explosive_patterns, _uploads, _pollution):
        for rule, hit, trace, deed in finder(program):
            if (rule, hit.site) in charged:
                continue
            charged.add((rule, hit.site))
            first = trace.taint.trail[0].site
            message = f"Input from {charging.quote(first)} {deed}."
            facts = [
                charging.flow(FactKind.INPUT_REACHES, message, trace.taint, hit.site),
                *charging.exposure(trace.top),
            ]
            if trace.taint.origin == "parameter":
                facts.append(
                    charging.fact(
                        FactKind.INDIRECT_INPUT, "It is a parameter of a library's function.", first
                    )
                )
            yield charging.charge(rule, hit.site, hit.run, message, facts)


Found = Iterator[tuple[str, Hit, Trace, str]]


def _inputs(hit: Hit, program: Program, intact: bool = True) -> Iterator[Trace]:
    for trace in program.tracer.traces(hit.value, hit.run):
        origin = trace.taint.origin
        if (is_intact(trace.taint) or not intact) and (
            origin in ("request", "browser") or (origin == "parameter" and program.is_library)
        ):
            yield trace


def _explosive_patterns(program: Program) -> Found:
    for hit in program.hits("matched"):
        if is_explosive(hit.value.text or ""):
            for trace in _inputs(hit, program):
                yield (
                    "explosive-regex",
                    hit,
                    trace,
                    "is matched against a pattern that can take exponential time",
                )


def _uploads(program: Program) -> Found:
    for hit in program.hits("writes-file"):
        for trace in _inputs(hit, program):
            taint = trace.taint
            uploaded = "file" in source_of(taint) or key_of(taint) in (
                "filename",
                "originalname",
                "original filename",
            )
            found = defence(taint, "unrestricted-upload")
            if taint.origin == "request" and uploaded and (found is None or found.strength == "fails"):
                yield (
                    "unrestricted-upload",
                    hit,
                    trace,
                    "names the file that is saved, and its type is not checked",
                )


def _pollution(program: Program) -> Found:
    """A key that may be `__proto__` is used both to step into an object and to write to it."""
    stores: dict[Site, tuple[Hit, Trace]] = {}
    for hit in program.hits("computed-store"):
        func = hit.run.func
        if func is None or func.scope.unit.language.name != "javascript" or not func.scope.unit.shipped:
            continue
        outer = func
        while not outer.node.name and outer.scope.run.func:  # a loop written with a callback
            outer = outer.scope.run.func
        if not _writes_nested(hit, outer, program):
            continue
        for trace in _inputs(hit, program, intact=False):
            found = defence(trace.taint, "prototype-pollution")
            if found is None or found.strength == "fails":
                stores[outer.site] = max(
                    stores.get(outer.site, (hit, trace)), (hit, trace), key=lambda each: each[0].site
                )
    for hit, trace in stores.values():  # one for each function: the last write, which is the one that lands
        yield (
            "prototype-pollution",
            hit,
            trace,
            "chooses the keys of a nested write, so `__proto__` reaches every object",
        )


def _writes_nested(store: Hit, func: Func, program: Program) -> bool:
    """By a recursive merge, by walking down a path, or by two keys at once; and heedless of `__proto__`."""
    body = program.sources.text(Site(store.site.path, func.node.end, func.node.stop))
    target = program.sources.text(store.site).partition("=")[0]
    holder = re.escape(target.partition("[")[0])
    makes_a_copy = re.search(rf"const {holder}\b[^=\n]*= {{", body)
    if "__proto__" in body or makes_a_copy:
        return False
    calls_itself = re.search(
        rf"\b{re.escape(func.node.name or '%')}\([^()]*,", body
    )  # with a target and a source
    merges = calls_itself and re.search(rf"(?<![\w.]){holder}\[[^\]]*\](?!\s*=[^=])", body)
    walks = re.search(rf"\b{holder}\s*=\s*\(?{holder}\[", body)
    return bool(merges or walks or _NESTED_KEYS.search(target))
