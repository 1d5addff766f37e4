import random

import pytest

from codecourt import audit
from codecourt.intake.snapshot import Role
from codecourt.record import FactKind, Severity
from codecourt.witnesses.base import Scene
from codecourt.witnesses.secrets import SecretsWitness
from codecourt.witnesses.secrets.witness import MOST_EXCUSED, MOST_IN_A_FILE
from tests.vault.fakes import github_token, jwt, key_lines, noise, snapshot_of

WORD, RANDOM, HEX = "Tr0ub4dor", noise(40), noise(32, alphabet="0123456789abcdef")
BCRYPT = "$2b" + "$12$" + noise(53)
GOOGLE = "AI" + "za" + noise(35)
PASSWORD, KEY, TOKEN, URL = "hardcoded-password", "hardcoded-key", "provider-token", "connection-string"
CLIENT = "privileged-key-in-client"


def hear(texts, role=Role.SOURCE):
    return SecretsWitness().testify(Scene(snapshot_of(texts, role)))


def kinds(charge):
    return {fact.kind for fact in charge.facts}


def leaning(charge):
    found = kinds(charge)
    if found & {FactKind.PLACEHOLDER, FactKind.PUBLIC_BY_DESIGN} and FactKind.PLACEHOLDER_USED not in found:
        return "excused"
    return "proven" if found & {FactKind.REAL_FORMAT, FactKind.USED_AS_CREDENTIAL} else "doubtful"


@pytest.mark.parametrize(
    ("path", "text", "rule", "scope"),
    [
        ("a.py", 'DB_PASSWORD: str = "§"', PASSWORD, "DB_PASSWORD"),
        ("a.py", "connect(user='u', passwd='§')", PASSWORD, "passwd"),
        ("a.py", "app.config['SECRET_KEY'] = b'§'", KEY, "SECRET_KEY"),
        ("a.py", 'SECRET_KEY = (\n    "§"\n)', KEY, "SECRET_KEY"),
        ("a.py", 'k = os.getenv("SECRET_KEY", "§")', KEY, "SECRET_KEY"),
        ("a.py", 'SECRET_KEY = os.environ.get("SK") or "§"', KEY, "SECRET_KEY"),
        ("a.py", 'SECRET_KEY = config("SECRET_KEY", default="§")', KEY, "SECRET_KEY"),
        ("a.py", 'if form["password"] == "§": pass', PASSWORD, "password"),
        ("a.py", 'if "§" != user.password: pass', PASSWORD, "user.password"),
        ("a.py", 'jwt.encode({"a": f(1, 2)}, "§", algorithm="HS256")', KEY, "jwt.encode"),
        ("a.py", 'k = "§"\njwt.encode(claims, k)', KEY, "k"),
        ("a.py", 'User.objects.create_superuser("root", "r@h", "§")', PASSWORD, "create_superuser"),
        ("a.py", 'def add(self, name, password): ...\nadd("root", "§")', PASSWORD, "add"),
        ("a.py", 'user.set_password("§")', PASSWORD, "user.set_password"),
        ("a.py", 'URI = "postgresql://shop:§@db/shop"', URL, "URI"),
        ("a.js", 'const s = process.env.JWT_SECRET || "§";', KEY, "process.env.JWT_SECRET"),
        ("a.js", "jwt.sign(claims, `§`)", KEY, "jwt.sign"),
        ("a.js", 'jwt.sign(claims, process.env.S || "§")', KEY, "jwt.sign"),
        ("a.js", "use(session({ secret: '§' }))", KEY, "secret"),
        ("a.ts", "const apiKey: string = '§';", TOKEN, "apiKey"),
        ("A.java", 'if (password.equals("§")) {}', PASSWORD, "password"),
        ("A.java", 'DriverManager.getConnection(url, "root", "§");', PASSWORD, "getConnection"),
        ("A.cs", 'var c = "Server=db;User Id=sa;Password=§;";', URL, "Password"),
        ("a.go", 'var jwtKey = []byte("§")', KEY, "jwtKey"),
        ("a.go", 'sql.Open("mysql", "shop:§@tcp(db)/shop")', URL, ""),
        ("a.php", "define('DB_PASSWORD', '§');", PASSWORD, "DB_PASSWORD"),
        ("a.php", "$c = ['password' => '§'];", PASSWORD, "password"),
        ("a.sh", "export PGPASSWORD=§ # note", PASSWORD, "PGPASSWORD"),
        ("a.sh", 'P="${DB_PASSWORD:-§}"', PASSWORD, "DB_PASSWORD"),
        ("a.sh", "mysql -u root -p§ shop", PASSWORD, "mysql"),
        ("a.sql", "CREATE USER shop WITH PASSWORD '§';", PASSWORD, "CREATE"),
        ("a.sql", "INSERT INTO users (name, password)\nVALUES ('a, b', '§');", PASSWORD, "password"),
        ("a.sql", "CREATE TABLE u (id int, pwd char(9));\nINSERT INTO u VALUES (1, '§');", PASSWORD, "pwd"),
        ("a.yml", "db:\n  password: §\n", PASSWORD, "password"),
        ("a.yml", "- name: DB_PASSWORD\n  value: §\n", PASSWORD, "DB_PASSWORD"),
        ("a.properties", "spring.datasource.password=§", PASSWORD, "spring.datasource.password"),
        ("a.properties", "jwt.secret=${JWT_SECRET:§}", KEY, "jwt.secret"),
        ("settings.xml", "<server><password>§</password></server>", PASSWORD, "password"),
        ("web.config", '<add key="SmtpPassword" value="§"/>', PASSWORD, "SmtpPassword"),
        ("Dockerfile", "ENV DB_PASSWORD §\n", PASSWORD, "DB_PASSWORD"),
        (".env", "JWT_SECRET=§\nPORT=80", KEY, "JWT_SECRET"),
        (".npmrc", "//registry.internal/:_authToken=§", TOKEN, "_authToken"),
        (".netrc", "machine h login bob password §", PASSWORD, ".netrc"),
        (".pgpass", "h:5432:shop:bob:§", PASSWORD, ".pgpass"),
        (".htpasswd", "bob:§", PASSWORD, ".htpasswd"),
    ],
)
def test_a_credential_is_proven_by_its_use(path, text, rule, scope):
    [charge] = hear({path: text.replace("§", WORD)}).charges
    place = charge.place
    assert (charge.rule, charge.scope, leaning(charge)) == (rule, scope, "proven")
    assert place.quote[place.column - 1 : place.end_column - 1] == WORD
    assert WORD not in charge.message + "".join(fact.statement for fact in charge.facts)
    assert charge.label is Severity.of(charge.score)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'NEXT_PAGE_TOKEN = "nextPageToken"'),
        ("a.py", f'page_token = "{RANDOM}"'),
        ("a.py", 'PASSWORD = "password"\nRESET_PASSWORD = "reset"\nAPI_KEY = "api_key"'),
        ("a.py", 'password_label = "Your secret word"\nerrors = {"password": "Too short"}'),
        ("a.py", 'password = os.getenv("PASSWORD", "")\nsecret = os.environ["SECRET"]'),
        ("a.py", 'password = input("Password: ") or ask("x")\nfields = ("password", "email")'),
        ("a.py", "login.filter(user='admin',password=password)"),
        ("a.py", "login(request, user)\nfind(user='admin', password=password)"),
        ("a.py", "jwt.encode(claims, k)\nfind(\n    k='admin',\n)"),
        ("a.py", """smtp.login(a, u)\nq = "WHERE u='"+name+"' AND password='"+password+"'" """),
        ("a.php", """$q = "WHERE password='" . $password . "' AND token='".$t."'";"""),
        ("a.js", """q = 'WHERE password="' + password + '" AND secret = "' + s + '"'"""),
        ("a.tsx", 'x = {roleKey: "team.member1.role", apiKey: "setup.step2.apiKey", role_key: "editor"}'),
        ("a.py", 'def sign(body, secret):\n    """Signs what is identified by its key."""'),
        ("a.py", 'def create_user(name, password, mail): ...\nmail = "ann7@shop.test"'),
        ("a.py", 'url = f"postgresql://{user}:{password}@db"'),
        ("a.py", 'PASSWORD_HASHER = "argon2"\nbypass = "cache1"\nsort_key = "name"'),
        ("a.tsx", '<input type={shown ? "password" : "text"} key="row-1" />'),
        ("a.ts", 'if (typeof secretKey === "function") go({ credentials: "include" })'),
        ("a.ts", "const k = import.meta.env.VITE_SUPABASE_ANON_KEY"),
        ("a.yml", "password: ${{ secrets.DB }}\nsecret: '{{ vault }}'\ntoken: $TOKEN\nuse_password: true"),
        ("a.json", '{"password": {"type": "string"}, "jsonwebtoken": "^9.0.2"}'),
        ("locales/de.json", '{"password": "Kennwort"}'),
        ("assets/text/sv-SE.json", '{"password": "Lösenord"}'),
        ("web/copy/nl.yml", "password: Wachtwoord"),
        ("ui/form.i18n.fi.json", '{"password": "Salasana"}'),
        ("places.json", r'{"PW": "Palaos", "PW-010": "Angaur", "a": {"PW": "\u5e15\u52b3"}}'),
        ("a.ts", "x = {oldPassword: 'form.old-password'}; row.jwtSecret.key = 'jwtSecret'"),
        ("a.ts", "enum Column { secretHash = 'secret_hash' }; const secret = 'hook_' + draw()"),
        ("a.html", '<viewer [password]="typed()" [attr.data-secret]="seed"></viewer>'),
        ("a.vue", '<Viewer :password="typed" v-model:secret="seed" />'),
        ("a.php", "echo $form->password('repeat', $old); $row['password'] = '**hidden**';"),
        ("a.py", 'if SECRET_KEY == "changeme": stop()\nif user.password == "LDAP": ask()'),
        ("a.js", "new Sequelize('shop', 'username', 'password')"),
        ("package.json", '{"password-hash": "^2.0.1"}'),
        ("a.yml", 'secret: "%env(SIGNER)%"\nimagePullSecret: registry\nexistingSecret: shop-db'),
        ("a.sh", 'SECRET_KEY=$(LANG=C draw 50)\necho "${DB_PASSWORD:+given}"'),
        ("a.go", 'EnvClientSecret = "SHOP_CLIENTSECRET"\nPAGE_RESETPASSWORD = "resetpasswd"'),
        ("pom.xml", "<password>${db-plugin.password}</password>"),
        ("package-lock.json", f'{{"key": "{RANDOM}"}}'),
        (".env", "DB_PASSWORD=\nPORT=80"),
        ("a.py", f'HEADER = "{key_lines()[0]}"'),
    ],
)
def test_what_is_plainly_no_secret_is_not_charged(path, text):
    assert hear({path: text}).charges == ()


@pytest.mark.parametrize(
    ("path", "text", "role", "rule", "expected"),
    [
        ("a.py", 'SECRET_KEY = "changeme"', Role.SOURCE, KEY, "proven"),
        ("a.py", 'SECRET_KEY = "your-secret-key-here"', Role.SOURCE, KEY, "proven"),
        ("a.py", 'SECRET_KEY = "secret"', Role.SOURCE, KEY, "proven"),
        ("a.py", 'connect(user="root", password="password")', Role.SOURCE, PASSWORD, "proven"),
        ("a.py", '# SECRET_KEY = "changeme"', Role.SOURCE, KEY, "excused"),
        ("a.py", 'CACHE = "redis://h"  # or "redis://:password@h"', Role.SOURCE, URL, "excused"),
        ("a.py", 'f("room # 4", SECRET_KEY="changeme")', Role.SOURCE, KEY, "proven"),
        (".env.example", "SECRET_KEY=changeme", Role.SOURCE, KEY, "excused"),
        ("README.md", 'SECRET_KEY = "changeme"', Role.SOURCE, KEY, "excused"),
        ("a.py", 'API_KEY = "YOUR_API_KEY_HERE"', Role.SOURCE, TOKEN, "excused"),
        ("a.py", f'key = "{HEX}"', Role.SOURCE, TOKEN, "doubtful"),
        ("test_a.py", f'login(password="{WORD}")', Role.TEST, PASSWORD, "excused"),
        ("test_a.py", f'f("{github_token()}")', Role.TEST, TOKEN, "proven"),
        ("a.min.js", f'f("{github_token()}")', Role.MINIFIED, TOKEN, "proven"),
        ("a.py", f'f("ghp_{"x" * 36}")', Role.SOURCE, TOKEN, "excused"),
        ("a.js", f'f("pk_live_{RANDOM}")', Role.SOURCE, TOKEN, "excused"),
        ("a.js", f'f("sk_live_{RANDOM}")', Role.SOURCE, TOKEN, "proven"),
        ("a.js", f'f({{apiKey: "{GOOGLE}", authDomain: "h"}})', Role.SOURCE, TOKEN, "excused"),
        ("a.js", f'new Model("{GOOGLE}")', Role.SOURCE, TOKEN, "proven"),
        ("a.js", f'f("{jwt(role="service_role")}")', Role.SOURCE, TOKEN, "proven"),
        ("a.js", f'f("{jwt(sub="someone")}")', Role.SOURCE, TOKEN, "doubtful"),
        (".env", f"VITE_SUPABASE_KEY={jwt(role='anon')}", Role.SOURCE, TOKEN, "excused"),
        (".env", f"VITE_SUPABASE_KEY={jwt(role='service_role')}", Role.SOURCE, CLIENT, "proven"),
        (".env", f"REACT_APP_CLIENT_SECRET={RANDOM}", Role.SOURCE, CLIENT, "proven"),
        (".env", f"NEXT_PUBLIC_API_KEY={GOOGLE}", Role.SOURCE, TOKEN, "doubtful"),
        ("a.ts", "f(import.meta.env.VITE_OPENAI_API_KEY)", Role.SOURCE, CLIENT, "proven"),
        ("app/x/route.ts", "f(process.env.NEXT_PUBLIC_JWT_SECRET)", Role.SOURCE, CLIENT, "doubtful"),
        ("a.twig", f'<code>"access_token": "{RANDOM}"</code>', Role.SOURCE, TOKEN, "doubtful"),
        ("a.js", 'hint("sms://Account:AuthToken@Number")', Role.SOURCE, URL, "excused"),
        ("Dockerfile", "RUN SECRET_KEY=dummy make assets", Role.SOURCE, KEY, "doubtful"),
        ("values.schema.yaml", f"password: {WORD}", Role.SOURCE, PASSWORD, "excused"),
        ("man/shop.1", f'Try "password={WORD}".', Role.SOURCE, PASSWORD, "excused"),
        ("a.py", 'PW = "sunshine-7"', Role.SOURCE, PASSWORD, "proven"),
        ("a.log", f'"GET /in?user=ann&password={WORD} HTTP/1.1"', Role.SOURCE, PASSWORD, "doubtful"),
        ("a.txt", f"Then call find(password='{WORD}').", Role.SOURCE, PASSWORD, "doubtful"),
        ("a.txt", f"Database password: '{WORD}'", Role.SOURCE, PASSWORD, "proven"),
        ("a.html", f'<p>if password == "{WORD}":</p>', Role.SOURCE, PASSWORD, "doubtful"),
        ("a.html", f'<script>if (password == "{WORD}") go()</script>', Role.SOURCE, PASSWORD, "proven"),
        ("a.js", f'f("https://h/v0/b/x/o/a.png?alt=media&token={HEX}")', Role.SOURCE, TOKEN, "excused"),
        ("a.sql", f"INSERT INTO u (password) VALUES ('{HEX}')", Role.SOURCE, PASSWORD, "doubtful"),
        ("a.py", f'User(name="ann", password="{HEX}")', Role.SOURCE, PASSWORD, "doubtful"),
        ("a.py", f'connect(host="db", password="{HEX}")', Role.SOURCE, PASSWORD, "proven"),
        ("a.js", f'add({{password: "{BCRYPT}"}})', Role.SOURCE, PASSWORD, "doubtful"),
        ("a.js", f'const ADMIN_HASH = "{BCRYPT}"', Role.SOURCE, PASSWORD, "proven"),
        (".htpasswd", f"ann:{BCRYPT}", Role.SOURCE, PASSWORD, "proven"),
        ("id_rsa", "\n".join(key_lines()), Role.SOURCE, "private-key", "proven"),
        (
            "a.json",
            '{"private_key": "' + "\\n".join(key_lines()) + '"}',
            Role.SOURCE,
            "private-key",
            "proven",
        ),
        ("A.java", 'k = "' + '\\n" +\n  "'.join(key_lines()) + '";', Role.SOURCE, "private-key", "proven"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_value_and_setting_decide_the_grounds(path, text, role, rule, expected):
    [charge] = hear({path: text}, role).charges
    assert (charge.rule, leaning(charge)) == (rule, expected)
    assert (FactKind.TEST_CODE in kinds(charge)) == (role is Role.TEST)


ACCOUNTS = [f'add(name="u{n}", password="{WORD}{n}")\n' for n in range(3)]


@pytest.mark.parametrize(
    ("path", "text", "fixes"),
    [
        ("a.py", "".join(ACCOUNTS), 1),
        ("a.py", "".join(ACCOUNTS[:2]), 2),
        ("a.py", ("\n" * 30).join(ACCOUNTS), 3),
        ("a.sql", f"INSERT INTO u (password) VALUES ('{WORD}1'), ('{WORD}2'), ('{WORD}3')", 1),
        ("a.py", "".join(f'{name}_PASSWORD = "{WORD}{name}"\n' for name in ("DB", "SMTP", "FTP")), 3),
        ("a.py", f'jwt.encode(c, "{WORD}")' + "\n" * 30 + f'jwt.decode(t, "{WORD}")', 1),
        (".env", "".join(f"{name}_PASSWORD={WORD}\n" for name in ("DB", "SMTP", "FTP")), 3),
        ("settings.py", "".join(ACCOUNTS), 3),
        ("a.yml", "".join(f"- email: u{n}\n  password: {WORD}{n}\n" + "  a: b\n" * 30 for n in range(3)), 1),
        ("a.json", "".join(f'{{"username" : "u{n}", "password": "{WORD}{n}"}},' for n in range(3)), 1),
        ("a.yml", "".join(f"- host: h{n}\n  username: u\n  password: {WORD}{n}\n" for n in range(3)), 3),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_one_fix_settles_is_one_group(path, text, fixes):
    charges = hear({path: text}).charges
    assert len({charge.group or charge.place for charge in charges}) == fixes
    assert not any(WORD in charge.group for charge in charges)


def test_one_value_is_charged_under_one_rule():
    first, second = hear({"a.py": f'password = "{WORD}"\nurl = "mysql://shop:{WORD}@db/shop"'}).charges
    assert (first.rule, first.group) == (second.rule, second.group) == (URL, "a.py#2")


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("a.py", f'u = "mysql://shop:{WORD}@localhost/shop"', "low"),
        ("a.py", f'u = "mysql://shop:{WORD}@db.shop.io/shop"', "high"),
        ("a.py", 'u = "postgres://postgres:postgres@db/shop"', "low"),
        ("a.py", 'u = "postgres://postgres:postgres@db.shop.io/shop"', "high"),
        ("a.py", 'p = os.getenv("DB_PASSWORD", "shop")', "low"),
        ("a.py", 'p = os.getenv("ADMIN_PASSWORD", "shop")', "high"),
        ("a.py", 'k = os.getenv("SECRET_KEY", "dev")', "high"),
        ("compose.mysql.yml", "JWT_SECRET: replace-me", "low"),
        (
            "stacks/basic.yml",
            "services:\n  db:\n    image: pg\n    environment:\n      PASSWORD: shop",
            "low",
        ),
        ("compose.prod.yml", "DB_PASSWORD: shop", "high"),
        ("compose.yml", f"JWT_SECRET: {RANDOM}", "high"),
        ("bin/start-db.sh", "docker run -e POSTGRES_PASSWORD=shop pg", "low"),
        ("bin/start-db.sh", f"docker run -e POSTGRES_PASSWORD={WORD} pg", "high"),
        ("bin/deploy.sh", "docker run -e POSTGRES_PASSWORD=shop pg", "high"),
        ("Vagrantfile", "mysql -u root -pshop", "low"),
        ("a.py", 'class TestingConfig(Base):\n    A = 1\n\n    SECRET_KEY = "abc"', "low"),
        ("a.py", 'class TestingConfig: ...\nclass Live:\n    SECRET_KEY = "abc"', "high"),
        ("a.py", 'class TestingConfig:\n    A = 1\nSECRET_KEY = "abc"', "high"),
        ("Taskfile.yml", "DB_PASSWORD: shop", "low"),
        ("playwright.config.ts", f"use({{password: '{WORD}'}})", "low"),
        ("ops/local-stack/idp.yaml", f"clientSecret: {RANDOM}", "low"),
        ("auth/local/strategy.ts", f"use({{secret: '{RANDOM}'}})", "high"),
        ("ci/deploy.sh", f"export SSH_PASSWORD={WORD}", "high"),
        (".env", "SECRET_KEY=change-this", "low"),
        (".env", f"SECRET_KEY={WORD}", "high"),
        (".env.local", f"MAIL_API_KEY={RANDOM}", "high"),
        ("dev-values.yml", f"token: {github_token()}", "high"),
        ("tests/tls.key", "\n".join(key_lines()), "low"),
        ("tests/a.py", f'u = "mysql://shop:{RANDOM}@db/shop"', "low"),
        ("tls.key", "\n".join(key_lines()), "high"),
    ],
    ids=lambda value: value[:20],
)
def test_only_what_opens_a_deployed_system_is_high(tmp_path, path, text, severity):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text(text)
    [finding] = audit(tmp_path, only=["secrets"]).findings
    assert (finding.outcome, finding.severity) == ("convicted", severity)


def test_test_passwords_do_not_flood_the_record():
    files = {f"test_{n}.py": 'login(password="made-up-1")\n' * 30 for n in range(60)}
    assert len(hear(files, Role.TEST).charges) == MOST_EXCUSED


def test_charges_past_the_limit_for_a_file_are_declared():
    testimony = hear({"a.js": "".join(f'f("{github_token(n)}");' for n in range(MOST_IN_A_FILE + 5))})
    assert len(testimony.charges) == MOST_IN_A_FILE
    assert [skip.path for skip in testimony.skipped] == ["a.js"]


@pytest.mark.parametrize("path", ["a.py", "a.yml", ".env", "a.xml"])
def test_jumbled_syntax_gives_only_exhibits_that_match_the_file(path):
    pieces = [
        *"\"'`=:(),\n\\ <>#$é{}@",
        "password",
        "SECRET_KEY",
        "jwt.sign(",
        "://u:",
        WORD,
        '"""',
        "==",
        "${",
    ]
    pieces += ["INSERT INTO u (pwd) VALUES (", key_lines()[0], RANDOM, "def f(pwd", "f(", "@tcp(", "mysql -p"]
    rng = random.Random(path)
    for _ in range(300):
        scene = Scene(snapshot_of({path: "".join(rng.choices(pieces, k=rng.randint(1, 25)))}))
        for charge in SecretsWitness().testify(scene).charges:
            place = charge.place
            assert place.quote == scene.snapshot.files[path].lines(place.line, place.end_line)
            assert scene.vault.mask(charge).place.quote.count("\n") == place.quote.count("\n")
