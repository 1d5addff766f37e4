"""Row-level security: the only guard on tables that Supabase serves to whoever has the public key."""

import re
from collections.abc import Iterator
from functools import partial

from codecourt.witnesses.code.policies.flaws import PEOPLE, Audience, Flaw, Logic, listed, split
from codecourt.witnesses.code.policies.migrations import Database
from codecourt.witnesses.code.policies.schema import COMMANDS, Function, Grants, Policy, Schema, Table
from codecourt.witnesses.code.policies.sql import NAME, qualified

FILES = "storage.objects"

_SQL = Logic(r"\bor\b", r"\band\b")
_ASKS_WHO = re.compile(
    r"\bauth\.(uid|jwt|role|email)\b|current_setting|current_user|session_user|current_role"
)
_CALL = re.compile(rf"(?<![\w$])({NAME}) ?\(")
_PLAIN_CALLS = {"in", "any", "not", "now", "lower", "length", "char_length", "trim", "btrim", "coalesce"}
_PLAIN_CALLS |= {"storage.foldername", "storage.extension", "storage.filename"}
_ROLE = r"(auth\.role|auth\.jwt->>'role')"
_SIGNED_IN = re.compile(rf"auth\.(uid|jwt)isnotnull|{_ROLE}='authenticated'|'authenticated'={_ROLE}")
_EVERYONE = re.compile(rf"true|1=1|{_ROLE}='anon'|{_ROLE}in('\w+',)*'anon'(,'\w+')*|auth\.uidisnull")
_OWN_ROW = re.compile(r"auth\.uid=(\w+\.)?\w+|(\w+\.)?\w+=auth\.uid")

_SECRET = re.compile(
    r"(\w+_)?(password|passwd|secret|ssn|passport|iban|cvv|otp)(_(hash|key|number|code))?"
    r"|(\w+_)?((access|refresh|session|reset|auth|api)_token|(api|private)_key|(card|account)_number)"
)
_PERSONAL = re.compile(
    r"(?!(show|is|has|hide|notify|allow)_)(\w+_)?(e?mail|phone|mobile|address|dob|salary|cpf|diagnosis)"
    r"(_(address|number))?|date_of_birth|birth_?date"
)
_OWNER = re.compile(r"(user|owner|author|profile|customer|sender)_id|created_by")
_RANK = re.compile(r"(user_)?role|is_(super_?)?admin")
_METADATA = re.compile(r"(?:user_metadata|raw_user_meta_data)\W{1,16}(?:jsonb?\W+|text\W+)?(\w*)")
_PRIVILEGED = re.compile(r"role|admin|permission|tenant|org|plan")
_WRITES = re.compile(rf"\b(?:insert into|delete from|update(?= {NAME}(?: \w+)? set\b)) ({NAME})")
_READS = re.compile(rf"\b(?:from|join) \(*({NAME})")


def flaws(database: Database) -> Iterator[Flaw]:
    for flaw in _flaws(database.schema, database.exposed):
        loose = flaw.place.file.path in database.loose
        yield flaw._replace(doubt="This script is no migration, so it may never have run.") if loose else flaw


def _flaws(schema: Schema, exposed: frozenset[str]) -> Iterator[Flaw]:
    for name, table in schema.tables.items():
        if name != FILES and name.partition(".")[0] not in exposed:
            continue
        if table.query is not None:
            yield from _of_view(name, table, schema)
        elif table.secured is False or (table.created and not table.secured):
            yield from _unsecured(name, table)
        else:
            for policy in table.policies.values():
                found = _too_open(name, table, policy, schema) or _trusts_caller(name, table, policy, schema)
                if found and not policy.restrictive:
                    yield found._replace(doubt=policy.doubt or found.doubt)
    for name, function in schema.functions.items():
        if "returns trigger" in function.header:
            yield from _copies_role(name, function)
        elif function.definer and name.partition(".")[0] in exposed:
            yield from _of_definer(name, function, schema)


def _unsecured(name: str, table: Table) -> Iterator[Flaw]:
    audience = max(_granted(table.grants, command) for command in COMMANDS)
    can = [_VERBS[command] for command in COMMANDS if _granted(table.grants, command) == audience]
    place = table.disabled or table.created
    by_design = can == ["read"] and not _private_columns(name, table.columns)
    if place and audience and not by_design:
        state = "switched off" if table.disabled else "never enabled"
        void = " Its policies have no effect." if table.policies else ""
        message = f"Row-level security is {state} on `{name}`, so {audience.who} can {listed(can)} its rows."
        yield Flaw("row-security-off", place, name, message + void, audience)


_VERBS = {"select": "read", "insert": "add", "update": "change", "delete": "delete"}


def _too_open(name: str, table: Table, policy: Policy, schema: Schema) -> Flaw | None:
    """Reading what is not private, and sending in a form, are open by design."""
    private = _private_columns(name, table.columns)
    forged = next(filter(_RANK.fullmatch, table.columns), None) or next(
        filter(_OWNER.fullmatch, table.columns), None
    )
    admitted = {command: _admitted(table, policy, command, schema) for command in COMMANDS}
    if not private:
        admitted["select"] = Audience.CHOSEN
    upload = name == FILES and admitted["insert"] is Audience.ANYONE
    any_row = _condition(policy.check or policy.using, schema, Audience.CHOSEN)
    if not upload and not (forged and any_row and name != FILES):
        admitted["insert"] = Audience.CHOSEN
    audience = max(admitted.values())
    if not audience:
        return None
    can = [command for command in COMMANDS if admitted[command] is audience]
    what = "files in storage" if name == FILES else f"other people's rows of `{name}`"
    message = f"This policy lets {audience.who} {listed([_VERBS[each] for each in can])} {what}"
    if can == ["insert"] and not upload:
        message = f"This policy lets {audience.who} add rows to `{name}` with any `{forged}`"
    elif "select" in can:
        message += f", which hold {_quoted(private)}"
    if audience is Audience.SIGNED_IN or (can == ["insert"] and not upload):
        rule = "policy-without-owner"
    else:
        rule = "open-read-policy" if can == ["select"] else "open-write-policy"
    shared = audience is Audience.SIGNED_IN and name != FILES and not (forged or private)
    doubt = "The table names no owner, so all users may be meant to share it." if shared else ""
    if can == ["insert"] and not upload and not _RANK.fullmatch(forged or ""):
        doubt = "" if audience is Audience.SIGNED_IN else "Visitors may be meant to add rows here."
    return Flaw(rule, policy.place, name, f"{message}.", audience, doubt)


def _admitted(table: Table, policy: Policy, command: str, schema: Schema) -> Audience:
    """A filter that ignores the caller publishes some rows on purpose, but protects none from writing."""

    def passed(each: Policy) -> Audience:
        condition = (each.check or each.using) if command == "insert" else each.using
        found = _condition(condition, schema, Audience.CHOSEN if command == "select" else Audience.ANYONE)
        if command == "update" and each.check:
            found = min(found, _condition(each.check, schema, Audience.ANYONE))
        return found

    if policy.command not in ("all", command):
        return Audience.CHOSEN
    audience = min(_addressed(policy), passed(policy), _granted(table.grants, command))
    for limit in table.policies.values():
        if limit.restrictive and limit.command in ("all", command) and _addressed(limit) >= audience:
            audience = min(audience, passed(limit))
    return audience


def _addressed(policy: Policy) -> Audience:
    return _granted({(role, "") for role in policy.roles}, "")


def _granted(grants: Grants, privilege: str) -> Audience:
    if ("anon", privilege) in grants or ("public", privilege) in grants:
        return Audience.ANYONE
    return Audience.SIGNED_IN if ("authenticated", privilege) in grants else Audience.CHOSEN


def _condition(text: str | None, schema: Schema, row_filter: Audience, in_helper: bool = False) -> Audience:
    return _SQL.admits(text or "false", partial(_atom, schema, row_filter, in_helper))


def _atom(schema: Schema, row_filter: Audience, in_helper: bool, text: str) -> Audience:
    bare = _bare(text)
    if _EVERYONE.fullmatch(bare):
        return Audience.ANYONE
    if _SIGNED_IN.fullmatch(bare):
        return Audience.SIGNED_IN
    helper = schema.functions.get(qualified(bare))
    returned = helper and re.fullmatch(r" ?(?:select|begin return) ([^;]*);?(?: end;?)? ?", helper.body)
    if returned and not in_helper:
        return _condition(returned[1], schema, Audience.CHOSEN, in_helper=True)
    # A subquery is itself subject to policies, and a function may ask who is calling.
    unclear = "select" in text or _ASKS_WHO.search(text) or not _PLAIN_CALLS.issuperset(_CALL.findall(text))
    return Audience.CHOSEN if unclear or bare in ("false", "1=0") else row_filter


def _bare(text: str) -> str:
    """Without the casts, brackets and aliases that a dump adds."""
    return re.sub(r"::\w+|\bselect\b|\bas \w+|[() ]", "", text)


def _trusts_caller(name: str, table: Table, policy: Policy, schema: Schema) -> Flaw | None:
    rule, text = "self-assigned-role", f"{policy.using} {policy.check}"
    helpers = _helpers(text, schema)
    for body, also in ((text, None), *((each.body, each.place) for each in helpers)):
        if any(map(_PRIVILEGED.search, _METADATA.findall(body))) or (also is None and _METADATA.search(body)):
            message = f"This policy on `{name}` trusts `user_metadata`, which each user can set to anything."
            return Flaw(rule, policy.place, name, message, Audience.SIGNED_IN, also=also)

    rank = next(filter(_RANK.fullmatch, table.columns), None)
    commands = [each for each in ("update", "insert") if policy.command in ("all", each)]
    commands = [each for each in commands if min(_addressed(policy), _granted(table.grants, each))]
    if name.endswith(("profiles", "users")):  # the row exists from sign-up
        commands = [each for each in commands if each == "update"]
    own = split(policy.check or policy.using or "", _SQL.either)
    if not rank or not commands or not any(_OWN_ROW.fullmatch(_bare(part)) for part in own):
        return None
    guards = [schema.functions[each].body for each in table.triggers if each in schema.functions]
    if any(rank in body for body in guards) or any(each.restrictive for each in table.policies.values()):
        return None
    if relied_on := _relying_on(name, rank, schema):
        message = (
            f"Users can set `{rank}` in their own row of `{name}`, and other policies trust that column."
        )
        return Flaw(rule, policy.place, name, message, Audience.SIGNED_IN, also=relied_on.place)
    return None


def _relying_on(name: str, column: str, schema: Schema) -> Policy | None:
    for policy in (each for table in schema.tables.values() for each in table.policies.values()):
        text = f"{policy.using} {policy.check}"
        for body in (text, *(each.body for each in _helpers(text, schema))):
            if name in map(qualified, _READS.findall(body)) and re.search(rf"\b{column}\b", body):
                return policy
    return None


def _copies_role(name: str, function: Function) -> Iterator[Flaw]:
    key = next(filter(_RANK.fullmatch, _METADATA.findall(function.body)), None)
    if key and _WRITES.search(function.body):
        message = f"`{name}` stores the `{key}` that a user sends in `user_metadata` when signing up."
        doubt = "Users may be meant to choose among roles; check that none of them is privileged."
        yield Flaw("self-assigned-role", function.place, name, message, Audience.ANYONE, doubt)


def _of_view(name: str, view: Table, schema: Schema) -> Iterator[Flaw]:
    query, audience = view.query or "", _granted(view.grants, "select")
    if view.invoker or not view.created or not audience or _asks_who(query, schema):
        return
    if shown := _leaked(query, audience, schema):
        message = f"The view `{name}` ignores row-level security, and shows {audience.who} {shown}."
        yield Flaw("row-security-bypass", view.created, name, message, audience)


def _of_definer(name: str, function: Function, schema: Schema) -> Iterator[Flaw]:
    audience, body = _granted(function.grants, "execute"), function.body
    if not audience or "event_trigger" in function.header or _asks_who(body, schema):
        return
    start = f"`{name}` ignores row-level security and never asks who is calling, so {audience.who} can"
    written = list(dict.fromkeys(map(qualified, _WRITES.findall(body))))
    by_secret = re.search(r"token|secret|code|password|key", function.parameters)
    doubt = "It takes what may be a secret, which may be protection enough." if by_secret else ""
    names_user = re.search(r"user|(?<!u)uid|email|profile|account|role", function.parameters)
    if written and names_user:
        message = f"{start} write to {_quoted(written)} for any user."
        if all(re.search(r"log|audit|event|rate_limit|attempt|views", each) for each in written):
            doubt = "It only keeps a record, so the harm may be small."
        yield Flaw("row-security-bypass", function.place, name, message, audience, doubt)
    returns_rows = re.search(r"returns (table|setof|json)", function.header)
    if returns_rows and not written and not by_secret and (shown := _leaked(body, audience, schema)):
        yield Flaw("row-security-bypass", function.place, name, f"{start} read {shown}.", audience)


def _leaked(query: str, audience: Audience, schema: Schema) -> str:
    """The private columns that a query selects and that this audience could not read from their table."""
    selected = " ".join(re.findall(r"\bselect (.*?)(?: from |$)", query))
    for source in map(qualified, _READS.findall(query)):
        table = schema.tables.get(source, Table(set()))
        if any(_admitted(table, each, "select", schema) >= audience for each in table.policies.values()):
            continue
        columns = ["email", "phone", "encrypted_password"] if source == "auth.users" else table.columns
        shown = [
            column
            for column in _private_columns(source, columns)
            if re.search(rf"(^|[ ,.])({re.escape(column)}|\*)(::\w+)?( as \w+)? ?([,)]|$)", selected)
        ]
        if shown and (table.secured or source == "auth.users"):
            return f"{_quoted(shown)} from `{source}`"
    return ""


def _asks_who(text: str, schema: Schema) -> bool:
    return any(map(_ASKS_WHO.search, (text, *(each.body for each in _helpers(text, schema)))))


def _helpers(text: str, schema: Schema) -> list[Function]:
    """The project's functions that the text calls, directly or not."""
    found: dict[str, Function] = {}
    bodies = [text]
    while bodies:
        for name in map(qualified, _CALL.findall(bodies.pop())):
            if name in schema.functions and name not in found:
                found[name] = schema.functions[name]
                bodies.append(found[name].body)
    return list(found.values())


def _private_columns(name: str, columns: list[str]) -> list[str]:
    """A shop's phone number is published; a customer's is not."""
    of_people = PEOPLE.search(name.partition(".")[2]) and not re.search(r"info|setting|team|page", name)
    return [each for each in columns if _SECRET.fullmatch(each) or (of_people and _PERSONAL.fullmatch(each))]


def _quoted(names: list[str]) -> str:
    return listed([f"`{name}`" for name in names[:3]])
