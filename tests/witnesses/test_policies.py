import random

import pytest

import codecourt
from codecourt.intake.snapshot import File
from codecourt.witnesses import all_rules
from codecourt.witnesses.code.policies import firebase, supabase
from codecourt.witnesses.code.policies.migrations import Database
from codecourt.witnesses.code.policies.schema import Schema
from codecourt.witnesses.code.policies.sql import statements
from tests.marked import check_marks

RULES = [
    "row-security-off",
    "open-write-policy",
    "open-read-policy",
    "policy-without-owner",
    "self-assigned-role",
    "row-security-bypass",
    "test-mode-rules",
]
TABLES = """\
create table notes (id uuid, user_id uuid references auth.users, body text, shared bool);
create table customers (id uuid, name text, email text, check (length(email) > 3));
create table shops (id uuid, name text, phone text);
create table enquiries (id uuid, email text);
alter table notes enable row level security;
alter table customers enable row level security;
alter table shops enable row level security;
alter table enquiries enable row level security;
"""


@pytest.fixture
def check(write_tree):
    """Besides the marks, nothing may be left unproven that has none."""

    def run(files):
        case = check_marks(write_tree(files), RULES)
        marked = sum(text.count(" ?") for text in files.values())
        assert sum(f.outcome == "unproven" for f in case.findings if f.rule in RULES) == marked
        return case

    return run


def migrations(*scripts):
    return {f"supabase/migrations/{number}_step.sql": script for number, script in enumerate(scripts, 9)}


def test_tables_are_judged_as_the_last_migration_leaves_them(check):
    first = """\
        -- alter table bare enable row level security; é
        create table bare (note text default 'a;b');  -- !row-security-off
        CREATE TABLE IF NOT EXISTS "public"."Later" (id int);
        create table reopened (id int);
        create table dropped (id int);
        create table old_name (id int);
        create table revoked (id int);
        create table lookup (code text);
        create table private.hidden (id int);
        create temp table scratch (id int);
        alter table reopened enable row level security;
        """
    second = """\
        ALTER TABLE ONLY "public"."Later" ENABLE ROW LEVEL SECURITY;
        alter table reopened disable row level security;  -- !row-security-off
        drop table if exists dropped cascade;
        alter table old_name rename to new_name;
        do $$ begin if true then alter table new_name enable row level security; end if; end $$;
        revoke all on table revoked, lookup from anon, authenticated;
        grant select on lookup to anon;
        """
    check(migrations(first, second))


def test_a_loop_or_an_event_trigger_secures_tables(check):
    script = """\
        create table early (id int);
        do $$ declare t text; begin
          for t in select tablename from pg_tables loop
            execute format('alter table %I enable row level security', t);
          end loop;
        end $$;
        create table between_them (id int);  -- !row-security-off
        create function lock_up() returns event_trigger language plpgsql as $f$
          begin execute format('alter table %s enable row level security', 'x'); end $f$;
        create event trigger on_create on ddl_command_end execute function lock_up();
        create table late (id int);
        """
    check(migrations(script))


def test_the_config_says_which_schemas_are_served(check):
    script = """\
        create table api.granted (id int);  -- !row-security-off
        create table api.ungranted (id int);
        create table public.unserved (id int);
        grant all on api.granted to anon;
        """
    check(migrations(script) | {"supabase/config.toml": '[api]\nschemas = ["api"]'})


def test_policies_are_judged_by_whom_they_admit(check):
    script = """\
        create function signed_in() returns bool language sql as $$ select auth.uid() is not null $$;
        create policy a on notes for update using (true);  -- !open-write-policy
        create policy "for the service role" on notes using (true) with check (true);  -- !open-write-policy
        create policy b on notes for all to service_role using (true);
        create policy c on notes for delete using (user_id = auth.uid() or shared);  -- !open-write-policy
        create policy d on notes for delete using (shared and (select auth.uid()) = user_id);
        create policy e on notes for delete to authenticated using (true);  -- !policy-without-owner
        create policy f on notes for update using (signed_in());  -- !policy-without-owner
        create policy g on notes for insert to authenticated with check (true);  -- !policy-without-owner
        create policy h on notes for update using (is_editor(id));
        create policy i on notes for update using (id in (select id from shops where true or true));
        create policy j on customers for select using (true);  -- !open-read-policy
        create policy k on customers for select  -- !policy-without-owner
          using ((( SELECT auth.role() AS role) = 'authenticated'::text));
        create policy l on shops for update to authenticated using (true);  -- ?policy-without-owner
        create policy m on shops for delete using (true);
        drop policy if exists "m" on public.shops;
        create policy n on shops for delete using (true);
        alter policy n on shops using (auth.jwt() -> 'app_metadata' ->> 'role' = 'admin');
        create policy o on enquiries for delete using (true);
        create policy p on enquiries as restrictive for delete using (id = auth.uid());
        """
    check(migrations(TABLES, script))


def test_what_is_public_by_design_is_left_alone(check):
    script = """\
        create policy a on shops for select using (true);
        create policy b on enquiries for insert to anon with check (true);
        create policy c on notes for select using (shared);
        create policy d on storage.objects for select using (bucket_id = 'avatars');
        create policy e on storage.objects for insert to authenticated with check (bucket_id = 'avatars');
        create view shop_list as select * from shops;
        create view customer_names as select name from customers;
        create function count_visit(shop uuid) returns void language sql security definer
          as $$ update shops set visits = visits + 1 where id = shop $$;
        """
    check(migrations(TABLES, script))


def test_storage_writes(check):
    script = """\
        create policy a on storage.objects for insert with check (bucket_id = 'cv');  -- !open-write-policy
        create policy b on storage.objects for delete  -- !policy-without-owner
          using (bucket_id = 'cv' and auth.uid() is not null);
        create policy c on storage.objects for delete
          using (bucket_id = 'cv' and (storage.foldername(name))[1] = auth.uid()::text);
        """
    check(migrations(script))


def test_roles_that_users_can_give_themselves(check):
    script = """\
        create table profiles (id uuid, role text);
        create table staff (id uuid, role text);
        alter table profiles enable row level security;
        alter table staff enable row level security;
        revoke update on staff from anon, authenticated;
        grant update (id) on staff to authenticated;
        create function is_boss() returns bool language sql security definer as $$
          select exists (select 1 from profiles p join staff s using (id)
                         where id = auth.uid() and p.role = 'admin') $$;
        create policy a on profiles for update using (auth.uid() = id);  -- !self-assigned-role
        create policy b on staff for update using (auth.uid() = id);
        create policy c on notes using (is_boss());
        create policy d on notes  -- !self-assigned-role
          using ((auth.jwt() -> 'user_metadata' ->> 'team') = body);
        """
    check(migrations(TABLES, script))


def test_views_and_functions_that_bypass_policies(check):
    script = """\
        create view a as select c.* from customers c;  -- !row-security-bypass
        create view b with (security_invoker = on) as select * from customers;
        create view c as select email from customers;
        alter view c set (security_invoker = true);
        create view d as select count(*) from customers;
        create function wipe(p_user uuid) returns void as $$  -- !row-security-bypass
          delete from notes where user_id = p_user; -- auth.uid() is for later
        $$ language sql security definer;
        create function wipe_own(p_user uuid) returns void language sql security definer as $$
          delete from notes where user_id = p_user and p_user = auth.uid() $$;
        create function wipe_closed(p_user uuid) returns void language sql security definer as $$
          delete from notes where user_id = p_user $$;
        revoke execute on function wipe_closed(uuid) from public, anon, authenticated;
        revoke execute on function wipe(uuid) from anon, authenticated;
        create function people() returns table (email text)  -- !row-security-bypass
          language sql security definer as $$ select email from auth.users $$;
        """
    check(migrations(TABLES, script))


def test_a_script_beside_the_migrations_may_never_have_run(check):
    loose = "create policy a on public.notes for delete using (true);  -- ?open-write-policy"
    check(migrations(TABLES) | {"supabase/try.sql": loose})


def test_sql_of_other_databases_is_left_alone(check):
    check({"migrations/1.sql": "create table public.users (id uuid);", "app.py": "x = 1"})


def test_firestore_and_storage_rules(check):
    firestore = """\
        rules_version = '2';
        service cloud.firestore {
          match /databases/{database}/documents {
            function signedIn() { return request.auth != null; }
            function owns(id) { return signedIn() && request.auth.uid == id; }
            // allow read, write: if true;
            match /{document=**} {
              allow read, write: if request.time < timestamp.date(2031, 5, 17);  // !test-mode-rules
              allow write: if signedIn();  // !open-write-policy
              allow read: if true;  // !open-read-policy
              allow read, write: if false;
            }
            match /products/{id} {
              allow read;
              allow update: if owns(resource.data.seller) || true  // !open-write-policy
              allow delete: if owns(resource.data.seller)
            }
            match /orders/{id} {
              allow get, create: if true;
              allow list: if true;  // !open-read-policy
              allow update: if (signedIn());  // !policy-without-owner
            }
            match /users/{uid} {
              allow read: if true;  // ?open-read-policy
              allow read: if signedIn();
              match /notes/{id} { allow read, write: if owns(uid); }
            }
          }
        }
        """
    storage = """\
        service firebase.storage {
          match /b/{bucket}/o {
            match /{all=**} { allow read; }
            match /uploads/{name} {
              allow create: if request.resource.size < 5000000;  // !open-write-policy
            }
          }
        }
        """
    check({"firestore.rules": firestore, "storage.rules": storage})


def test_realtime_database_rules(check):
    rules = """\
        {
          "rules": {
            ".read": "now < 1937000000000",  // !test-mode-rules
            ".write": "auth != null",  // !open-write-policy
            "news": { ".read": true },
            "scores": { ".write": "true" },  // !open-write-policy
            "users": {
              "$uid": { ".write": "auth !== null && auth.uid === $uid" }
            }
          }
        }
        """
    check({"database.rules.json": rules})


CLIENT = """\
import { createClient } from "@supabase/supabase-js";
const db = createClient(url, %s);
db.from("notes").select();
db.from("orders")
  .insert({});
db.storage.from("pictures").upload(Array.from("abc"));
"""


@pytest.mark.parametrize(
    ("files", "missing"),
    [
        ({"a.ts": CLIENT % "anonKey"}, "`notes` and `orders` in Supabase"),
        ({"a.ts": CLIENT % "anonKey", **migrations(TABLES)}, "queries `orders` in Supabase"),
        ({"a.ts": CLIENT % "anonKey", **migrations(TABLES.replace("shops", "orders"))}, None),
        ({"a.ts": CLIENT % "process.env.SUPABASE_SERVICE_ROLE_KEY"}, None),
        ({"a.ts": 'import { getDocs } from "firebase/firestore";'}, "firestore.rules"),
        ({"a.ts": 'import { getStorage } from "firebase/storage";'}, None),
        ({"a.ts": 'import { getFirestore, doc } from "firebase-admin/firestore";'}, None),
        (
            {"a.ts": 'import { doc } from "firebase/firestore";', "x.rules": "service cloud.firestore {}"},
            None,
        ),
    ],
)
def test_policies_that_were_not_delivered_leave_the_case_incomplete(write_tree, files, missing):
    case = codecourt.audit(write_tree(files), only=["code"])
    gaps = [skip.reason for skip in case.coverage.skipped if skip.gap]
    assert [missing in gap for gap in gaps] == ([True] if missing else [])
    assert case.exit_code == (3 if missing else 0)


@pytest.mark.parametrize("id", RULES)
def test_each_rules_examples_are_what_they_claim(write_tree, id):
    rule = all_rules()[id]
    path = "supabase/migrations/1.sql" if rule.language == "sql" else "firestore.rules"
    for example, expected in ((rule.unsafe_example, [(id, "convicted")]), (rule.safe_example, [])):
        case = codecourt.audit(write_tree({path: example}), only=["code"])
        assert [(finding.rule, finding.outcome) for finding in case.findings] == expected


def test_damaged_text_gives_spans_inside_the_file():
    chance = random.Random(3)
    rules = [all_rules()[id] for id in RULES]
    texts = [TABLES + each.unsafe_example + each.safe_example for each in rules]
    pieces = ["(", ")", "'", '"', "$$", ";", "{", "}", ",", "--", "/*", " ", "do $$ begin ", "é"]
    seen = 0
    for _ in range(300):
        text = chance.choice(texts)
        for _ in range(3):
            cut = chance.randrange(len(text))
            text = text[:cut] + chance.choice(pieces) + text[cut + chance.randrange(9) :]
        file, schema = File("f", text), Schema()
        for statement in statements(file):
            schema.apply(statement)
        database = Database(schema, frozenset({"public"}), frozenset())
        for flaw in (*supabase.flaws(database), *firebase.flaws(file, firebase.FIRESTORE)):
            assert 0 <= flaw.place.start < flaw.place.end <= len(text)
            seen += 1
    assert seen > 100
