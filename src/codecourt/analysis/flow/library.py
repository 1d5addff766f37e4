"""Calls of code outside the project: by its rows if it has any, and by cautious guesses if not."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from codecourt.analysis import ir
from codecourt.analysis.flow import guards, registrations
from codecourt.analysis.flow.conditions import identities, verdict
from codecourt.analysis.flow.guards import NO_GUARDS, Proof
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.objects import Func, Klass, Lib, Subject, Wrapper, functions_in
from codecourt.analysis.flow.operations import OPERATIONS
from codecourt.analysis.flow.origins import caught, source
from codecourt.analysis.flow.taint import Mark
from codecourt.analysis.flow.values import UNKNOWN, VARIES, Value, blend, join, marked, of, sequence
from codecourt.analysis.libraries import rows
from codecourt.analysis.libraries.catalogue import CALLED, Symbol

_ERROR_NAMES = frozenset({"e", "err", "error"})


def call_library(lib: Lib, call: Invocation) -> Value:
    call.subject = subject = lib.subject
    result: Value | None = None
    takes_callbacks = True
    for row in lib.symbol.rows:
        if not call.satisfies(row):
            continue
        if type(row) is rows.Behaviour:
            takes_callbacks = False
            result = result or OPERATIONS[row.op](call, row)
        elif type(row) is rows.Sink:
            _reach(row, call)
        elif type(row) is rows.Effect:
            picked = call.pick(row.arg)
            call.record(row.tag, picked[0] if len(picked) == 1 else sequence(picked), row)
        elif type(row) is rows.Check:
            checked = _check(row, call)  # a parser both converts its input and vouches for it
            result = result.but(proof=checked.proof) if result and checked else result or checked
        elif type(row) is rows.Sanitiser:
            data = blend(call.pick(row.arg) or call.inputs(), f"{call.name}()")
            mark = Mark("sanitiser", call.site, row.mask, frozenset(row.escapes), call.name)
            proof = (
                call.args[0].proof if call.args and row.mask == rows.EVERY_HAZARD else None
            )  # `bool(match)`
            result = marked(data, mark).but(doubt=data.doubt & ~row.mask, proof=proof)
        elif type(row) is rows.Model:
            name = call.first(row.name)
            subject = call.subject = Subject((name and name.literal) or "", call.site, _class_in(name))
            if subject.klass:
                subject = call.subject = subject._replace(name=subject.klass.name)
        elif type(row) is rows.Route:
            takes_callbacks = False
            result = registrations.route(row, call)
        elif type(row) is rows.Mount:
            takes_callbacks = row.routers == "result"
            subject = registrations.mount(row, call)

    returned = Lib(lib.symbol.member(CALLED), subject)
    supplies = next((row for row in returned.symbol.sources if call.satisfies(row)), None)
    if supplies is not None:
        origin = supplies.origin
        taint = source(origin, returned, call.node, call.frame)
        key = call.args[0].literal if call.args and taint.root is returned.symbol else None
        owner = (
            identities(call.inputs()) if origin == "stored" else ()
        )  # what is found by the caller's id is theirs
        result = Value(0, (taint.descend(key) if key else taint, *owner), (returned,))
        if supplies.into:  # the call itself returns a count or an error
            call.fill(supplies.into, result.but(refs=()))
            result = UNKNOWN.but(refs=(returned,))
    elif result is None:
        result = UNKNOWN.but(refs=(returned,))
    elif returned.symbol.described and not result.refs:
        result = result.but(refs=(returned,), const=VARIES, firm=False)
    return _with_callbacks(result, lib, call) if takes_callbacks else result


def call_own(func: Func, result: Value, call: Invocation) -> Value:
    """The result of one of the project's functions, once the user's rows for it have had their say."""
    found = func.scope.unit.catalogue.own.of(func.scope.path, func.name)
    names = [param.name for param in func.node.params if param.kind == "plain"]
    keywords = dict(zip(names, call.args, strict=False)) | call.keywords
    later = takewhile(keywords.__contains__, names[len(call.args) :])
    call = replace(call, args=[*call.args, *(keywords[name] for name in later)], keywords=keywords)
    for row in filter(call.satisfies, found):
        symbol = Symbol(func.name, 0, True)
        returned = symbol.members[CALLED] = symbol.child(CALLED, False)
        if type(row) is rows.Source:
            returned.sources.append(row)
        else:
            symbol.rows.append(row)
        described = call_library(Lib(symbol), call)
        if type(row) is not rows.Sink and not (type(row) is rows.Check and row.raises):
            result = described.but(refs=result.refs)
    return result


def call_unmodelled(lib: Lib | None, call: Invocation) -> Value:
    """The result may hold any of the data given. What came by an argument is marked as a guess."""
    result = UNKNOWN
    if call.args or call.keywords or call.spread:
        given = blend(call.arguments(), f"{call.name}()")
        if given.taints:
            result = UNKNOWN.but(taints=marked(given, Mark("unmodelled", call.site, detail=call.name)).taints)
        if any("identity" in value.origins() for value in call.inputs()):
            call.record("consults", blend(call.inputs()))
    receiver = call.receiver
    if receiver is not None and receiver.taints:
        # A request's values are text, whose methods keep the data. Of other objects' methods we know nothing.
        taints = [taint.descend(f"{call.name}()") for taint in receiver.taints]
        guess = Mark("unmodelled", call.site, detail=call.name)
        own = Value(
            receiver.doubt,
            tuple([t.marked(guess) if t.origin in ("stored", "parameter") else t for t in taints]),
        )
        result = own if result is UNKNOWN else join(own, result)
    if lib is not None:
        result = result.but(refs=(Lib(lib.symbol.member(CALLED), lib.subject),))
    return _with_callbacks(result, lib, call)


def _reach(row: rows.Sink, call: Invocation) -> None:
    if row.needs is not None and not any(row.needs in value.origins() for value in call.inputs()):
        return
    for value in call.pick(row.arg):
        if functions_in(value) and not value.taints:
            continue
        if not row.text_only or value.fields is None or value.text is not None:
            call.record(row.hazard, value if value.fields is None else value.flat.but(fields={}), row)


def _check(row: rows.Check, call: Invocation) -> Value | None:
    checked = blend(call.pick(row.arg))
    shown = guards.on_value(checked, Mark("check", call.site, row.mask, detail=call.name))
    if not row.raises:
        return verdict([checked], Proof(NO_GUARDS, shown) if shown else None)
    call.frame.guards = guards.both(call.frame.guards, shown) or NO_GUARDS
    return None


def _with_callbacks(result: Value, lib: Lib | None, call: Invocation) -> Value:
    """A function handed over is called with the result; if it is all that was, the result wraps it."""
    for position, arg in enumerate(call.args):
        if not arg.refs or not (funcs := functions_in(arg := call.frame.engine.modules.exported(arg))):
            continue
        written_here = (
            type(call.node) is ir.Call
            and call.node.start <= funcs[0].node.start < call.node.end
            and funcs[0].scope.path == call.frame.path
        )
        if (
            (written_here and not _can_wait(call))
            or result.taints
            or (lib and lib.symbol.member(CALLED).described)
        ):
            given = result if result.taints or result.refs else UNKNOWN
            args = [
                caught(call.site) if param.name in _ERROR_NAMES else given for param in funcs[0].node.params
            ]
            call.back(arg, args)
        if position == 0 and not result.taints:
            wrapper = Wrapper(UNKNOWN if lib is None else of(lib), call.site)
            wrapped = [
                replace(ref, wrappers=(*ref.wrappers, wrapper)) if type(ref) is Func else ref
                for ref in arg.refs
            ]
            result = result.but(
                refs=(*wrapped, *(ref for ref in result.refs if type(ref) is Lib and ref.symbol.described))
            )
    return result


def _can_wait(call: Invocation) -> bool:
    """A top level holds no input, so its callbacks run only if they have a cue, or a router in reach."""
    frame = call.frame
    if frame.parent is not None or frame.engine.whole:
        return False
    return not any(
        value.taints or (value.refs and type(value.refs[0]) is Lib and value.refs[0].subject)
        for value in frame.env.values()
    )


def _class_in(value: Value | None) -> Klass | None:
    return next((ref for ref in value.refs if type(ref) is Klass), None) if value else None
