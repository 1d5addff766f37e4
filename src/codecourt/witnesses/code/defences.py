"""Whether what was done to data on its way makes it safe for this sink."""

import re
from typing import Literal, NamedTuple

from codecourt.analysis.flow.guards import FIXED_HOST, INSIDE, UNRESOLVED
from codecourt.analysis.flow.taint import HOLE, Mark, Taint
from codecourt.analysis.libraries.rows import HAZARD_BITS

# Data that cannot hold any one of these sets of characters cannot do the harm.
_HARMLESS_WITHOUT: dict[str, list[set[str]]] = {
    "sql-injection": [{" ", "(", "\n"}],
    "xpath-injection": [{" ", "(", "|"}],
    "code-injection": [{"(", "="}],
    "nosql-injection": [{"$"}, {"{"}],
    "command-injection": [{";", "|", "&", "$", "`", "\n"}],
    "template-injection": [{"{"}],
    "ldap-injection": [{"(", ")", "*"}],
    "xss": [{"<"}],
    "path-traversal": [{".."}, {"../"}, {"."}, {"/"}],
    "ssrf": [{".", ":"}],
    "open-redirect": [{"/"}, {":", "^//"}],
    "log-injection": [{"\n"}],
    "header-injection": [{"\n"}],
    "regex-injection": [{"(", "*"}],
    "prototype-pollution": [{"__proto__"}],
}
_QUOTED = ("sql-injection", "xpath-injection", "code-injection")
_ESCAPES_UNDONE = sum(
    HAZARD_BITS[each]
    for each in ("xss", "path-traversal", "ssrf", "open-redirect", "command-injection", "sql-injection")
)
_IN_HOST = re.compile(rf"//[^/?#{HOLE}]*$")
_IN_TAG = re.compile(r"""<\w(?:"[^"]*"|'[^']*'|[^<>"'])*+(?:(?P<quote>["'])|$)""")
_IN_SCRIPT = re.compile(rf"""<script[^<>]*>(?:"[^"]*"|'[^']*'|[^<"'`{HOLE}])*+$""", re.I)
_AS_JSON = frozenset({"dumps()", "stringify()", "json_encode()"})


class Defence(NamedTuple):
    strength: Literal["holds", "claimed", "fails"]
    reason: str  # finishes a sentence that starts with the code at the mark
    mark: Mark | None = None


def defence(taint: Taint, hazard: str) -> Defence | None:
    """The best that can be said for this flow."""
    if hazard in ("ssrf", "open-redirect") and FIXED_HOST.match(taint.before):
        return Defence(
            "holds", "The address starts with a part that the input cannot change, which fixes the host."
        )
    marks, undone = _in_force(taint)
    for mark in marks:
        if mark.clears & HAZARD_BITS[hazard] and not _is_misplaced(mark, taint, hazard):
            if mark.kind == "prefix":
                return _by_prefix(mark, taint, hazard, frozenset())
            return Defence(
                "holds",
                "makes the value safe for this use"
                if mark.kind == "sanitiser"
                else "lets only safe values through",
                mark,
            )
    excluded = frozenset().union(*(mark.excludes for mark in marks))
    prefix = next((mark for mark in reversed(marks) if mark.kind == "prefix"), None)
    if prefix and not taint.before and hazard == "code-injection" and INSIDE + prefix.detail in excluded:
        return Defence("holds", "lets only one string literal through", prefix)
    for needed in _needed(hazard, taint.before + (prefix.detail if prefix else "")):
        if needed <= excluded:
            shown = " ".join(repr(each.lstrip("^")) for each in sorted(needed))
            return Defence(
                "holds", f"keeps out {shown}", next(mark for mark in marks if mark.excludes & needed)
            )
    by_prefix = prefix and _by_prefix(prefix, taint, hazard, excluded)
    if by_prefix and by_prefix.strength == "holds":
        return by_prefix
    if claimed := next((mark for mark in marks if mark.kind == "claimed"), None):
        return Defence("claimed", "may make the value safe, but we could not confirm that it does", claimed)
    if undone is not None:
        return Defence("fails", "is undone when the value is decoded afterwards", undone)
    tried = next(
        (mark for mark in reversed(marks) if mark.kind == "sanitiser" or len(mark.excludes) > 0), None
    )
    return by_prefix or (tried and Defence("fails", "does not stop this kind of attack", tried))


def _in_force(taint: Taint) -> tuple[list[Mark], Mark | None]:
    """Decoding brings back what earlier escaping and character checks kept out."""
    marks: list[Mark] = []
    undone = None
    for mark in taint.marks:
        if mark.kind == "decoded":
            undone = next((old for old in marks if old.excludes or _is_escape(old)), undone)
            marks = [old for old in marks if not old.excludes and not _is_escape(old)]
        marks.append(mark)
    return marks, undone


def _is_escape(mark: Mark) -> bool:
    return (
        mark.kind == "sanitiser"
        and bool(mark.clears & _ESCAPES_UNDONE)
        and not mark.clears & HAZARD_BITS["xxe"]
    )


def _is_misplaced(mark: Mark, taint: Taint, hazard: str) -> bool:
    """Whether the data stands where it can do harm with none of the characters that this escapes."""
    if not _is_escape(mark):
        return False
    before = taint.before
    if hazard in ("ssrf", "open-redirect"):
        return bool(_IN_HOST.search(before))
    if hazard == "command-injection":  # its own quotes close the ones around it, or count for nothing
        return bool(re.search("^quote|shellarg", mark.detail) and _open_quote(before))
    if hazard != "xss" or not re.search("html|^escape$", mark.detail, re.I):
        return False
    if _IN_SCRIPT.search(before):
        return _AS_JSON.isdisjoint(taint.path)
    return before.endswith("=") and _attribute_quote(before) == ""


def _needed(hazard: str, before: str) -> list[set[str]]:
    if hazard == "xss" and (quote := _attribute_quote(before)) is not None:
        return [{quote} if quote else {" ", ">", "\n"}]
    if hazard == "path-traversal" and not before:  # the input may name an absolute path
        return [{"/"}, *(each | {"^/"} for each in _HARMLESS_WITHOUT[hazard])]
    quote = _open_quote(before)
    if quote and hazard in _QUOTED:
        return [{quote}]
    if quote and hazard == "command-injection":
        return [{quote} if quote == "'" else {quote, "$", "`"}]
    return _HARMLESS_WITHOUT.get(hazard, [])


def _open_quote(before: str) -> str:
    return re.sub(r"""\\.|"[^"]*"|'[^']*'|(["']).*|[^"'\\]+""", r"\1", before, flags=re.S)[:1].strip("\\")


def _attribute_quote(before: str) -> str | None:
    """The quote of the attribute that the text ends in: empty if it has none, None outside a tag."""
    tag = _IN_TAG.search(before)
    return tag and (tag["quote"] or "")


def _by_prefix(mark: Mark, taint: Taint, hazard: str, excluded: frozenset[str]) -> Defence | None:
    if hazard == "path-traversal":
        earlier = taint.marks[: taint.marks.index(mark)]
        resolved = UNRESOLVED not in mark.excludes and any(each.kind == "normalised" for each in earlier)
        if resolved or mark.clears & HAZARD_BITS[hazard]:
            return Defence("holds", "keeps the resolved path inside its folder", mark)
        return Defence("fails", "can be passed with `../`, as the path is not resolved first", mark)
    if hazard not in ("ssrf", "open-redirect"):
        return None
    if mark.clears & HAZARD_BITS[hazard] or (mark.detail == "/" and excluded & {"^//", "//"}):
        return Defence("holds", "fixes the start of the address", mark)
    return Defence("fails", "does not fix the host: another can begin with the same text", mark)
