"""Secrets that an endpoint sends without naming a stored field: whole records, and reset tokens."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.objects import Subject
from codecourt.analysis.flow.taint import ANY_KEY, Site, Taint
from codecourt.analysis.flow.values import VARIES, Value
from codecourt.analysis.program import Program
from codecourt.analysis.words import words
from codecourt.witnesses.code.handling import Handling
from codecourt.witnesses.code.names import NEVER_SENT, RESET, fields_of, is_intact

_RESET_PROOF = re.compile(r"(password )?(reset|recovery) (token|code|pin|link|url)|token|otp|pin")
_IN_DEVELOPMENT = re.compile(r"\bDEBUG\b|NODE_ENV|\.debug\b(?!\()")
_FILTERS_FIELDS = re.compile(r"response_model|->")
_DROPS_A_FIELD = re.compile(r"\.pop\(|\bdel(ete)? \w+[.\[]|\.\.\.\w+\s*}\s*=| if \w+ (!=|not in) ")

Found = Iterator[tuple[Site, str]]  # where, and what is sent


def secrets_sent(handling: Handling, program: Program) -> Found:
    yield from _reset_proofs(handling)
    yield from _relabelled(handling)
    for hit in handling.hits("responds"):
        for taint in filter(_is_whole_record, handling.taints(hit.value, hit.run)):
            field = _selected_secret(handling, program)
            if not field and hit.label == "return":
                field = _serialised_secret(taint, handling, program)
            if field:
                yield hit.site, f"whole records, with their `{field}`"


def _reset_proofs(handling: Handling) -> Found:
    """What should reach only the account's owner, by mail."""
    if not RESET.search(handling.words) or handling.access.login or handling.takes_password:
        return
    if "password-hash" in handling.tags or _IN_DEVELOPMENT.search(handling.code):
        return
    for site, name, value in _sent_fields(handling):
        if _RESET_PROOF.fullmatch(words(name)) and value.const is VARIES and "request" not in value.origins():
            yield site, f"the `{name}` that resets the password, for anyone who asks"
    for hit in handling.hits("responds"):
        if hit.value.text is not None and not hit.value.origins().isdisjoint(("random", "digest")):
            yield hit.site, "the token that resets the password, for anyone who asks"


def _relabelled(handling: Handling) -> Found:
    """A column that is read by its position has only the name that the response gives it."""
    selected = {word for each in handling.data for word in re.findall(r"\w+|\*", each.columns)}
    for site, name, value in _sent_fields(handling) if selected else ():
        stored = any(taint.origin == "stored" and is_intact(taint) for taint in value.taints)
        if stored and NEVER_SENT.fullmatch(words(name)) and selected & {name, "*"}:
            yield site, f"the stored `{name}`"


def _sent_fields(handling: Handling) -> Iterator[tuple[Site, str, Value]]:
    bodies = list(handling.run.exits)
    for hit in handling.hits("responds"):
        keywords = hit.call.keywords if hit.call else {}
        bodies += [(hit.site, hit.value), (hit.site, Value(fields=dict(keywords.items())))]
    return ((site, name, value) for site, body in bodies for name, value in _leaves(body))


def _leaves(body: Value) -> Iterator[tuple[str, Value]]:
    for member in body.members():
        yield from _leaves(member)
    for key, value in (body.fields or {}).items():
        if isinstance(key, str) and value.fields is None:
            yield key, value


def _is_whole_record(taint: Taint) -> bool:
    return taint.origin == "stored" and is_intact(taint) and taint.path in ((), (ANY_KEY,))


def _selected_secret(handling: Handling, program: Program) -> str | None:
    """With one query, the rows that are sent must be its rows."""
    reads = [each for each in handling.data if not each.writes]
    if len(reads) != 1 or not reads[0].columns or _DROPS_A_FIELD.search(handling.code):
        return None
    columns = [each.strip().rpartition(".")[2] for each in reads[0].columns.split(",")]
    if columns == ["*"] and words(reads[0].model) in ("user", "users") and _stores_passwords(program):
        return "password"
    return next((each for each in columns if NEVER_SENT.fullmatch(words(each))), None)


def _stores_passwords(program: Program) -> bool:
    queries = (hit.call.args[0].text or "" for hit in program.hits("sql") if hit.call and hit.call.args)
    return any("password" in query for query in queries)


def _serialised_secret(taint: Taint, handling: Handling, program: Program) -> str | None:
    """FastAPI sends every column of a record that is returned, unless the route declares a model."""
    endpoint = handling.endpoint
    model = taint.root.klass if isinstance(taint.root, Subject) else None
    if model is None or endpoint.style is not endpoint.unit.catalogue.styles.get("fastapi"):
        return None
    declared = program.sources.text(endpoint.site) + program.sources.text(endpoint.func.site)
    if _FILTERS_FIELDS.search(declared) or re.search(
        r"\w\.\w+\s*,", program.sources.text(taint.trail[0].site)
    ):
        return None
    return next((name for name in fields_of(model) if NEVER_SENT.fullmatch(words(name))), None)
