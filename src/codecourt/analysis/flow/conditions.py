"""Tests on values, and what their outcome shows about tainted data."""

from __future__ import annotations

from msgspec.structs import replace

from codecourt.analysis import ir
from codecourt.analysis.flow import patterns
from codecourt.analysis.flow.frames import Frame, Slot
from codecourt.analysis.flow.guards import (
    FIXED_HOST,
    HOST_PARTS,
    INSIDE,
    NO_GUARDS,
    SUFFIX_PARTS,
    UNRESOLVED,
    Guards,
    Proof,
    both,
    on_uncut,
    on_value,
    on_whole,
)
from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.taint import Mark, Site, Taints, distinct
from codecourt.analysis.flow.values import HARMLESS, VARIES, Value, constant
from codecourt.analysis.libraries.rows import EVERY_HAZARD, HAZARD_BITS

_CHOSEN_BY_ATTACKER = frozenset({"request", "browser", "model", "archive"})
_HOST_HAZARDS = HAZARD_BITS["ssrf"] | HAZARD_BITS["open-redirect"]
_PATH_HAZARD = HAZARD_BITS["path-traversal"]
_RELATIVE_PATHS = (("relative()",), ("relpath()",))
_TYPE_HAZARDS = HAZARD_BITS["nosql-injection"] | HAZARD_BITS["mass-assignment"]
_INHERITED_KEYS = frozenset({"__proto__", "constructor", "prototype"})
_TRUTH = Mark("sanitiser", Site("", 0, 0), EVERY_HAZARD, detail="a truth value")
_COMPARED = frozenset({"identity", "stored", "request", "digest", "random"})


def verdict(tested: list[Value], proof: Proof | None = None, about: str = "") -> Value:
    """A truth value. It remembers whose identity it judged, so that a login check can be recognised."""
    taints = [taint for value in tested for taint in value.taints if taint.origin == "identity"]
    if not taints:
        return HARMLESS if proof is None else Value(0, proof=proof)
    return Value(
        0,
        distinct((taint.descend(about) if about else taint).marked(_TRUTH) for taint in taints),
        proof=proof,
    )


def identities(values: list[Value]) -> Taints:
    """Who the values are about, as taints that carry no data."""
    found = next((t for value in values for t in value.flat.taints if t.origin == "identity"), None)
    return () if found is None else (found.descend("found()").marked(_TRUTH),)


def negation(value: Value) -> Value:
    if value.const is not VARIES:
        return constant(not value.const).but(firm=value.firm)
    proof = value.proof
    return verdict([value], proof and Proof(proof.given(True), proof.given(False)))


def equality(left: Value, right: Value, node: ir.Spanned, frame: Frame) -> Value:
    if (
        left.firm
        and right.firm
        and (type(left.const) is type(right.const) or None in (left.const, right.const))
    ):
        return constant(left.const == right.const)
    if (right.taints and not left.taints) or left.const is not VARIES:
        left, right = right, left
    if left.proof is not None and right.const is not VARIES and type(right.const) is not str:
        if type(right.const) is int and left.proof.positional:
            return verdict(
                [left], left.proof.negated() if right.const < 0 else _starts_with(left.proof, right.const)
            )
        return verdict([left], left.proof if right.const else left.proof.negated())
    if not left.taints:
        return HARMLESS
    if any(taint.origin in _COMPARED for taint in left.taints + right.taints):
        Invocation(frame, node, "==", None, [left, right], {}).record("compared", left)
    proof = None
    if right.const is not None:
        shown = both(_allowed(left, right, frame.site(node)), _allowed(right, left, frame.site(node)))
        proof = Proof(_not_inherited(left, right, frame.site(node)), shown)
    return verdict([left, right], proof, right.literal or "")


def ordering(op: str, left: Value, right: Value) -> Value:
    """`text.indexOf(x) >= 0` and its kin are tests of membership."""
    if left.proof is None or type(right.const) is not int or right.const not in (0, -1):
        return verdict([left, right])
    least = right.const + (op in (">", "<="))  # the lowest number on the upper side
    first = 0 if left.proof.positional else 1
    proof = Proof(
        left.proof.if_false if least <= first else NO_GUARDS,
        left.proof.if_true if least >= first else NO_GUARDS,
    )
    return verdict([left], proof if op[0] == ">" else proof.negated())


def membership(part: Value, whole: Value, node: ir.Spanned, frame: Frame) -> Value:
    if part.firm and whole.firm and type(part.const) is type(whole.const) is str:
        return constant(part.const in whole.const)
    site = frame.site(node)
    if whole.taints and not part.origins() & _CHOSEN_BY_ATTACKER and (part.literal or whole.fields is None):
        absent = on_uncut(whole, Mark("check", site, excludes=frozenset({part.literal or ""})))
        if whole.taints[0].path[-1:] == ("[1:-1]",):
            absent = on_whole(whole, Mark("check", site, excludes=frozenset({f"{INSIDE}{part.literal}"})))
        if not part.taints or whole.origins() & _CHOSEN_BY_ATTACKER:
            return verdict([whole], Proof(absent, NO_GUARDS), part.literal or "")
    if not part.taints:
        return verdict([whole])
    if whole.taints:
        Invocation(frame, node, "in", None, [part, whole], {}).record("compared", part)
    listed = [item.literal for item in whole.members()[:8] if item.literal]
    return verdict(
        [part, whole], Proof(_not_inherited(part, whole, site), _allowed(part, whole, site)), " ".join(listed)
    )


def prefix(text: Value, start: Value, site: Site) -> Value:
    if text.firm and start.firm and type(text.const) is type(start.const) is str:
        return constant(text.const.startswith(start.const))
    if not text.taints or start.origins() & _CHOSEN_BY_ATTACKER:
        return verdict([text])
    options = start.members() or [start]
    refused = frozenset(f"^{option.literal}" for option in options if option.literal)
    absent = on_uncut(text, Mark("check", site, excludes=refused))
    if refused & {"^..", "^../"} and text.taints[0].path[-1:] in _RELATIVE_PATHS:  # no way up from the folder
        return verdict([text], Proof(on_whole(text, Mark("prefix", site, _PATH_HAZARD)), NO_GUARDS))
    return verdict([text], Proof(absent, _begins(text, [option.text or "" for option in options], site)))


def suffix(text: Value, end: Value, site: Site) -> Value:
    is_host = any(HOST_PARTS.intersection(taint.path[-2:]) for taint in text.taints)
    at_a_dot = all(not option.literal or option.literal[0] == "." for option in end.members() or [end])
    hosts = _HOST_HAZARDS if is_host and at_a_dot else 0
    return verdict(
        [text],
        Proof(NO_GUARDS, on_whole(text, Mark("check", site, HAZARD_BITS["unrestricted-upload"] | hosts))),
    )


def matching(pattern: Value, text: Value, site: Site, from_start: bool, to_end: bool) -> Proof | None:
    if not text.taints:
        return None
    if pattern.literal is None:
        return Proof(NO_GUARDS, on_value(text, Mark("claimed", site, detail="a pattern")))
    matched = Mark("check", site, excludes=patterns.kept_out(pattern.literal, from_start, to_end))
    unmatched = Mark(
        "check", site, excludes=frozenset() if from_start else patterns.always_found(pattern.literal)
    )
    return Proof(on_value(text, unmatched) if unmatched.excludes else NO_GUARDS, on_value(text, matched))


def _allowed(value: Value, allowed: Value, site: Site) -> Guards:
    """`value` is one of `allowed`, which helps if the attacker has no say in those."""
    roots = {taint.root for taint in value.taints if taint.origin == "parameter"}
    for taint in allowed.flat.taints:
        if taint.root in roots or (taint.origin in _CHOSEN_BY_ATTACKER and not taint.has("unmodelled")):
            return NO_GUARDS
    shown = NO_GUARDS
    for taint in value.taints:
        alone = Value(0, (taint,))
        if taint.path[-1:] == ("%typeof()",):
            clears = EVERY_HAZARD if allowed.literal in ("number", "boolean") else _TYPE_HAZARDS
            found = on_whole(alone, Mark("check", site, 0 if allowed.literal == "object" else clears))
        elif HOST_PARTS.intersection(taint.path[-2:]):
            found = on_whole(alone, Mark("check", site, _HOST_HAZARDS)) | on_value(
                alone, Mark("check", site, EVERY_HAZARD)
            )
        elif SUFFIX_PARTS.intersection(taint.path[-3:]) or "split()" in taint.path[-3:]:
            found = on_whole(alone, Mark("check", site, HAZARD_BITS["unrestricted-upload"])) | on_value(
                alone, Mark("check", site, EVERY_HAZARD)
            )
        elif taint.path[-1:] in (("commonpath()",), ("commonprefix()",)) or taint.path[-1:] == ("parent",):
            found = _begins(Value(0, (replace(taint, path=taint.path[:-1]),)), [""], site)
        else:
            found = on_value(alone, Mark("check", site, EVERY_HAZARD))
        shown = both(shown, found) or NO_GUARDS
    return shown


def _begins(text: Value, starts: list[str], site: Site) -> Guards:
    """A parameter may have been resolved by the caller, which only the whole path will tell."""
    mark = _prefix_mark(starts, site)
    if all(taint.has("normalised") for taint in text.taints if taint.origin != "operator"):
        mark = mark._replace(clears=mark.clears | _PATH_HAZARD)
    elif not any(type(taint.root) is Slot or taint.has("normalised") for taint in text.taints):
        mark = mark._replace(excludes=frozenset({UNRESOLVED}))
    return on_whole(text, mark)


def _prefix_mark(starts: list[str], site: Site) -> Mark:
    fixed = all(not start or FIXED_HOST.match(start) for start in starts)
    return Mark("prefix", site, _HOST_HAZARDS * fixed, detail=min(starts, key=len))


def _not_inherited(key: Value, refused: Value, site: Site) -> Guards:
    if not _INHERITED_KEYS.intersection(item.literal for item in refused.members() or [refused]):
        return NO_GUARDS
    return on_value(key, Mark("check", site, HAZARD_BITS["prototype-pollution"]))


def _starts_with(proof: Proof, index: int) -> Proof | None:
    """`text.indexOf(x) == 0`: the datum that could be shown to lack `x` starts with it."""
    if index:
        return None
    return Proof(
        NO_GUARDS,
        {
            datum: tuple(_prefix_mark(sorted(mark.excludes) or [""], mark.site) for mark in marks)
            for datum, marks in (proof.if_false or NO_GUARDS).items()
        },
    )
