"""What the code asks of a hosted database, and so which policies a delivery must hold."""

import re
from collections.abc import Collection, Iterator

from codecourt.analysis.sources import Sources
from codecourt.record import Skip
from codecourt.witnesses.code.policies.firebase import FIRESTORE, REALTIME, STORAGE
from codecourt.witnesses.code.policies.flaws import listed
from codecourt.witnesses.code.policies.migrations import Database

_QUERY = re.compile(
    r"""\.from\(\s*['"`](\w+)['"`](?: as \w+)?\s*\)\s*\.(?:select|insert|update|upsert|delete)\b"""
)
_ON_SERVER = re.compile(r"(?i)service_?role|supabase_?admin|admin_?(client|supabase)|supabase_secret")
_FIREBASE = re.compile(r"(?:firebase/|@angular/fire/|@react-native-firebase/)(?:compat/)?(\w+)(?:/lite)?")
_SERVICES = {
    "firestore": (FIRESTORE, "firestore.rules"),
    "storage": (STORAGE, "storage.rules"),
    "database": (REALTIME, "database.rules.json"),
}
_SETS_UP = re.compile(r"get(Firestore|Storage|Database)|initialize\w+|connect\w+|[A-Z]\w+")
_MOST_NAMED = 5


def uses_supabase(sources: Sources) -> bool:
    return any("supabase" in node.module for unit in sources.units.values() for node in unit.module.imports)


def missing_tables(sources: Sources, databases: Collection[Database]) -> Iterator[Skip]:
    """Code with the service key passes every policy, so its tables need none for its sake."""
    known = {
        name.partition(".")[2]
        for database in databases
        for name, table in database.schema.tables.items()
        if table.created or table.secured is not None or table.policies
    }
    missing: dict[str, str] = {}
    for path, unit in sources.units.items():
        text = sources.snapshot.files[path].text
        tables = [name for name in _QUERY.findall(text) if name.lower() not in known] if unit.shipped else []
        if tables and not _ON_SERVER.search(text):
            missing = dict.fromkeys(tables, path) | missing
    if missing:
        names = [f"`{name}`" for name in sorted(missing)]
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else []
        yield Skip(
            path=min(missing.values()),
            reason=f"the code queries {listed(names)} in Supabase, but no SQL here shows who may read or "
            "write there; run `supabase db pull`, and add supabase/migrations/ to the delivery",
            gap=True,
        )


def missing_rules(sources: Sources, services: Collection[str]) -> Iterator[Skip]:
    users: dict[str, str] = {}
    for path, unit in sources.units.items():
        for node in unit.module.imports if unit.shipped else ():
            module = _FIREBASE.fullmatch(node.module)
            if module and module[1] in _SERVICES and not _SETS_UP.fullmatch(node.name or ""):
                users.setdefault(module[1], path)
    for module_name, path in users.items():
        service, file = _SERVICES[module_name]
        if service not in services:
            yield Skip(
                path=path,
                reason=f"the code uses Firebase's {service}, whose security rules are not here; "
                f"copy them from the Firebase console into {file}, and add that to the delivery",
                gap=True,
            )
