"""The state of a Supabase database once its migrations have run, as far as access goes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from codecourt.witnesses.code.policies.flaws import Span, closing, split
from codecourt.witnesses.code.policies.sql import NAME, Statement, qualified

COMMANDS = ("select", "insert", "update", "delete")
API_ROLES = ("anon", "authenticated")

Grants = set[tuple[str, str]]  # a role and a privilege


@dataclass
class Policy:
    place: Span
    command: str = "all"
    roles: tuple[str, ...] = ("public",)
    restrictive: bool = False
    using: str | None = None
    check: str | None = None
    doubt: str = ""


@dataclass
class Table:
    """Or a view, which has a query."""

    grants: Grants
    created: Span | None = None
    columns: list[str] = field(default_factory=list)
    secured: bool | None = None  # None until a statement says
    disabled: Span | None = None
    policies: dict[str, Policy] = field(default_factory=dict)
    triggers: list[str] = field(default_factory=list)  # the functions that run before an update
    query: str | None = None
    invoker: bool = False  # a view that obeys its caller's policies


@dataclass
class Function:
    place: Span
    grants: Grants
    parameters: str
    header: str
    body: str

    @property
    def definer(self) -> bool:
        return "security definer" in self.header


class Schema:
    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self.functions: dict[str, Function] = {}
        self._secures_new_tables = False
        # Supabase grants its API roles everything in `public`, and PostgreSQL lets all run any function.
        self._defaults: dict[tuple[str, str], Grants] = {
            ("public", "table"): {(role, command) for role in API_ROLES for command in COMMANDS},
            ("public", "function"): {(role, "execute") for role in (*API_ROLES, "public")},
        }
        self._defaults["storage", "table"] = set(self._defaults["public", "table"])

    def apply(self, statement: Statement) -> None:
        if statement.computed:
            self._apply_computed(statement.text)
            return
        for pattern, handler in _HANDLERS:
            if found := pattern.match(statement.text):
                handler(self, found, statement.place)
                return

    def _apply_computed(self, text: str) -> None:
        """A loop over the catalogue is taken to reach every table so far."""
        for table in self.tables.values():
            if "enable row level security" in text:
                table.secured = True
            elif text.startswith(("drop policy", "alter policy")):
                for policy in table.policies.values():
                    policy.doubt = "A later script drops or alters policies by computed names."
        for function in self.functions.values() if re.match(r"revoke .* on function", text) else ():
            function.grants = {
                grant for grant in function.grants if grant[0] not in text.rpartition(" from ")[2]
            }

    def _table(self, name: str) -> Table:
        name = qualified(name)
        if name not in self.tables:
            self.tables[name] = Table(self._default_grants(name, "table"))
        return self.tables[name]

    def _default_grants(self, name: str, kind: str) -> Grants:
        return set(self._defaults.get((name.partition(".")[0], kind), ()))

    def _create_table(self, found: re.Match[str], place: Span) -> None:
        table, rest = self._table(found["name"]), found["rest"].strip()
        table.created = table.created or place
        if table.secured is None and self._secures_new_tables:
            table.secured = True
        if rest.startswith("(") and not table.columns:
            table.columns = [
                part.split()[0] for part in split(rest[1 : closing(rest, 0)], ",") if part.strip()
            ]

    def _create_view(self, found: re.Match[str], place: Span) -> None:
        view = self._table(found["name"])
        options, _, view.query = found["rest"].partition(" as")
        view.created, view.invoker = place, bool(_INVOKER.search(options))

    def _alter_table(self, found: re.Match[str], place: Span) -> None:
        name, table = qualified(found["name"]), self._table(found["name"])
        schema, _, bare = name.partition(".")
        for action in map(str.strip, split(found["rest"], ",")):
            if switch := re.match(r"(en|dis)able row level security", action):
                table.secured, table.disabled = switch[1] == "en", place
            elif "security_invoker" in action:
                table.invoker = action.startswith("set") and bool(_INVOKER.search(action))
            elif moved := re.match(rf"(rename to|set schema) ({NAME})", action):
                new = f"{schema}.{moved[2]}" if moved[1] == "rename to" else f"{moved[2]}.{bare}"
                self.tables[qualified(new)] = self.tables.pop(name, table)
            elif column := re.match(r"(add|drop|rename)(?: column)?(?: if(?: not)? exists)? (\S+)", action):
                table.columns = [each for each in table.columns if each != column[2]]
                table.columns += {"add": [column[2]], "rename": action.split()[-1:], "drop": []}[column[1]]

    def _drop(self, found: re.Match[str], place: Span) -> None:
        for part in split(found["names"], ","):
            if name := re.match(NAME, part.strip()):
                (self.functions if found["kind"] == "function" else self.tables).pop(qualified(name[0]), None)

    def _drop_schema(self, found: re.Match[str], place: Span) -> None:
        self.tables = {name: it for name, it in self.tables.items() if not name.startswith(f"{found[1]}.")}

    def _policy(self, found: re.Match[str], place: Span) -> None:
        policies, name, rest = self._table(found["table"]).policies, found["name"].strip('"'), found["rest"]
        if found["verb"] == "drop":
            policies.pop(name, None)
            return
        policy = policies.pop(name, None) if found["verb"] == "alter" else Policy(place)
        if policy is None:
            return
        renamed = re.match(rf" rename to ({NAME})", rest)
        policies[renamed[1].strip('"') if renamed else name] = policy
        if renamed:
            return
        head = rest.partition("(")[0]
        policy.place, policy.restrictive = place, policy.restrictive or " as restrictive" in head
        if command := re.search(r" for (\w+)", head):
            policy.command = command[1]
        if roles := re.search(r" to (\w+(?: ?, ?\w+)*)", head):
            policy.roles = tuple(re.findall(r"\w+", roles[1]))
        policy.using = _bracketed(rest, r"^[^(]*\busing ?\(") or policy.using
        policy.check = _bracketed(rest, r"\bwith check ?\(") or policy.check

    def _create_function(self, found: re.Match[str], place: Span) -> None:
        name, rest = qualified(found["name"]), found["rest"]
        end = closing(rest, 0)
        head, _, after = rest[end + 1 :].partition("$$")
        body, _, tail = after.rpartition("$$")
        old = self.functions.get(name)
        grants = old.grants if old else self._default_grants(name, "function") | {("public", "execute")}
        self.functions[name] = Function(place, grants, rest[1:end], head + tail, body or head)

    def _alter_function(self, found: re.Match[str], place: Span) -> None:
        if function := self.functions.get(qualified(found["name"])):
            function.header = f"{function.header.replace('security definer', '')} {found['security']}"

    def _create_trigger(self, found: re.Match[str], place: Span) -> None:
        self._table(found["table"]).triggers.append(qualified(found["function"]))

    def _create_event_trigger(self, found: re.Match[str], place: Span) -> None:
        function = self.functions.get(qualified(found["function"]))
        self._secures_new_tables |= bool(function and "enable row level security" in function.body)

    def _grant(self, found: re.Match[str], place: Span) -> None:
        on = found["on"]
        kind = "function" if re.match(r"(all )?(function|routine)", on) else "table"
        objects: dict[str, Function] | dict[str, Table] = (
            self.functions if kind == "function" else self.tables
        )
        if re.match(r"(all )?(schema|sequence|type|database)s?\b", on):
            return
        if found["default"]:
            schema = re.search(r"in schema (\w+)", found["default"])
            held = [self._defaults.setdefault((schema[1] if schema else "public", kind), set())]
        elif every := re.match(r"all \w+ in schema (\w+)", on):
            held = [each.grants for name, each in objects.items() if name.startswith(f"{every[1]}.")]
        else:
            parts = split(re.sub(r"^(table|function|routine) ", "", on), ",")
            names = [qualified(part.partition("(")[0]) for part in parts]
            held = [objects[name].grants for name in names if name in objects]
        # A grant of some columns is no grant of the table, and to revoke some takes nothing from that.
        words = [part.split()[0] for part in split(found["what"], ",") if part.strip() and "(" not in part]
        privileges = (*COMMANDS, "execute") if "all" in words else words
        change = {(role, each) for role in re.findall(r"\w+", found["roles"]) for each in privileges}
        for grants in held:
            (grants.update if found["verb"] == "grant" else grants.difference_update)(change)


def _bracketed(text: str, opening: str) -> str | None:
    found = re.search(opening, text)
    return found and text[found.end() : closing(text, found.end() - 1)]


_INVOKER = re.compile(r"security_invoker(?! ?= ?'?(false|off|0|no))")
_CREATE = "create (?:or replace )?"
_EXECUTES = rf".* execute (?:function|procedure) (?P<function>{NAME})"
_PATTERNS: dict[str, Callable[[Schema, re.Match[str], Span], None]] = {
    rf"create (?:unlogged )?table (?:if not exists )?(?P<name>{NAME})(?P<rest>.*)": Schema._create_table,
    rf"{_CREATE}(?:materialized )?view (?:if not exists )?(?P<name>{NAME})(?P<rest>.*)": Schema._create_view,
    rf"alter (?:table|view) (?:if exists )?(?:only )?(?P<name>{NAME})(?P<rest>.*)": Schema._alter_table,
    r"drop (?:materialized )?(?P<kind>table|view|function) (?:if exists )?(?P<names>.*)": Schema._drop,
    r"drop schema (?:if exists )?(\w+)": Schema._drop_schema,
    rf"(?P<verb>create|alter|drop) policy (?:if (?:not )?exists )?(?P<name>{NAME}) on (?P<table>{NAME})"
    r"(?P<rest>.*)": Schema._policy,
    rf"{_CREATE}function (?P<name>{NAME}) ?(?P<rest>\(.*)": Schema._create_function,
    rf"alter function (?P<name>{NAME}).*(?P<security>security (?:invoker|definer))": Schema._alter_function,
    rf"{_CREATE}trigger {NAME} before (?:\w+ or )*update\b(?>.*? on )"
    rf"(?P<table>{NAME}){_EXECUTES}": Schema._create_trigger,
    rf"create event trigger {_EXECUTES}": Schema._create_event_trigger,
    r"(?P<default>alter default privileges (?>.*?(?=grant |revoke )))?(?P<verb>grant|revoke) "
    r"(?>(?P<what>.*?) on )(?P<on>.*?) (?:to|from) (?P<roles>.*)": Schema._grant,
}
_HANDLERS = [(re.compile(pattern), handler) for pattern, handler in _PATTERNS.items()]
