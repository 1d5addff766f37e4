import random

import pytest

from codecourt.record import Charge, Exhibit, Fact, FactKind, Route, Severity, Skip
from codecourt.vault import MASK, Vault
from tests.vault.fakes import github_token, key_lines, noise, snapshot_of


def masked(text, pointing_at, path="app.py", others=None, reveal=False):
    snapshot = snapshot_of({path: text, **(others or {})})
    start = text.index(pointing_at)
    return Vault(snapshot, reveal=reveal).mask(snapshot.files[path].exhibit(start, start + len(pointing_at)))


def underlined(exhibit):
    lines = exhibit.quote.split("\n")
    return exhibit.quote[exhibit.column - 1 : len(exhibit.quote) - len(lines[-1]) + exhibit.end_column - 1]


def charge(place, message):
    fact = Fact(kind=FactKind.UNTRACED, statement=message, exhibits=(place,))
    fields = {"rule": "admin-rule", "witness": "code", "cwe": 1, "score": 0.5, "label": Severity.MEDIUM}
    return Charge(place=place, message=message, facts=(fact,), **fields)


def test_a_secret_beside_another_finding_is_masked_and_the_span_follows():
    exhibit = masked(f'get(url, token="{github_token()}", note="é😀", verify=False)\n', "verify=False")
    assert exhibit.quote == f'get(url, token="ghp_{MASK}", note="é😀", verify=False)'
    assert underlined(exhibit) == "verify=False"


@pytest.mark.parametrize(
    "line",
    [
        'connect(password="{}", ssl=False)',
        'run("mysql -u root -p{} shop", ssl=False)',
        'run("PGPASSWORD={} psql", ssl=False)',
        'get("https://h/x?api_key={}&q=1", ssl=False)',
        'get(h, headers={{"Authorization": "Bearer {}"}}, ssl=False)',
        'get("https://bob:{}@h/", ssl=False)',
        'get(h, auth=("bob", "{}"), ssl=False)',
        'jwt.decode(t, "{}", ssl=False)',
        'f(secret_key="""{}""", ssl=False)',
        'f(secret_key="first" + "{}", ssl=False)',
        "f(ssl=False)  # password: {}",
    ],
)
def test_masked_text_is_the_same_for_any_value(line):
    values = ["hunter22", "Tr0ub4dor", *(noise(length, length) + "7" for length in (12, 40, 700))]
    exhibits = {masked(line.format(value), "ssl=False") for value in values}
    assert len(exhibits) == 1
    assert MASK in exhibits.pop().quote


def test_the_middle_of_a_private_key_is_masked_line_for_line():
    lines = key_lines()
    text = 'KEY = """\n' + "\n".join(lines) + '\n"""\n'
    assert masked(text, "\n".join(lines[3:-1])).quote == "\n".join([MASK] * 5)


def test_a_value_is_masked_where_it_is_repeated_without_its_name():
    others = {"settings.py": 'DB_PASSWORD = "Tr0ub4dor"'}
    assert masked("eval(x)  # try Tr0ub4dor\n", "eval", others=others).quote == f"eval(x)  # try {MASK}"
    assert masked('password = "swordfish"\neval(x)  # swordfish', "eval").quote == f"eval(x)  # {MASK}"


def test_every_string_of_a_record_is_masked_even_if_it_cuts_the_value_short():
    value = noise(40)
    snapshot = snapshot_of({"a.py": f'SECRET_KEY = "{value}"'})
    records = [
        charge(snapshot.files["a.py"].exhibit(0, 3, note=value), f"It is `{value[:25]}…`."),
        Skip(path=f"{github_token()}.txt", reason=f"near {value}"),
        Route(methods=("GET",), url=f"/{value}", handler="h", path="a.py", line=1, middleware=(value,)),
    ]
    for record in records:
        text = Vault(snapshot).mask(record).model_dump_json()
        assert MASK in text
        assert value[:8] not in text and value[17:25] not in text and github_token() not in text


@pytest.mark.parametrize("word", ["admin", "shopfront"])
def test_a_common_password_is_masked_only_where_it_is_the_password(word):
    path = f"{word}/views.py"
    snapshot = snapshot_of({path: f'f({word}, password="{word}")'})
    result = Vault(snapshot).mask(charge(snapshot.files[path].exhibit(0, 1), f"The {word} page."))
    assert (result.rule, result.place.path, result.message) == ("admin-rule", path, f"The {word} page.")
    assert result.place.quote == f'f({word}, password="{MASK}")'


@pytest.mark.parametrize(
    "line",
    [
        """run("SELECT * FROM u WHERE name='" + name + "' AND password='" + password + "'")""",
        """run("SELECT * FROM u WHERE password = '%s'" % password)""",
        """run(f"SELECT * FROM u WHERE password = '{password}'")""",
        """run(f"SELECT * FROM u WHERE password = '{form['password']}'")""",
        """run(`SELECT * FROM u WHERE password = '${req.body.password}'`)""",
        """run("INSERT INTO u (name, password) VALUES ('" + name + "', '" + password + "')")""",
        """run("login --password=" + password + " --quiet")""",
        """run(request.form["password"], user='bob',password=password)""",
    ],
)
def test_code_that_holds_no_secret_stays_legible(line):
    assert masked(line, "run").quote == line


def test_every_value_of_a_credential_file_is_masked():
    text = 'HOST=db\nexport NOTE="one\nbGluZQ==\nx: y"\n\n# OLD=zebra\nEMPTY=\nloose words'
    expected = f"HOST={MASK}\nexport NOTE={MASK}\n{MASK}\n{MASK}\n\n# OLD={MASK}\nEMPTY=\n{MASK}"
    assert masked(text, text, path=".env.production").quote == expected


def test_an_exhibit_that_does_not_match_the_snapshot_is_masked_by_its_own_text():
    exhibit = Exhibit(
        path="gone.py", line=9, column=1, end_line=9, end_column=99, quote='password = "hunter22"'
    )
    assert Vault(snapshot_of({})).mask(exhibit).quote == f'password = "{MASK}"'


def test_reveal_only_clips():
    token = github_token()
    exhibit = masked("a();" * 9000 + f'f("{token}");' + "b();" * 9000, token, reveal=True)
    assert underlined(exhibit) == token
    assert len(exhibit.quote) <= 400


@pytest.mark.parametrize("seed", range(40))
def test_any_excerpt_hides_every_secret_and_keeps_its_span(seed):
    rng = random.Random(seed)
    secrets = [noise(rng.randint(36, 90), seed * 10 + n) for n in range(4)]
    forms = ['t="gh' + 'p_{}";', 'password:"{}",', 'u="redis://:{}@h";', "apiKey = '{}';"]
    pieces = [form.format(secret) for form, secret in zip(forms, secrets, strict=True)]
    pieces += [f"/* {secrets[1]} */", "eval(x);", *rng.choices(["\n", "ü();" * 70, "f();"], k=12)]
    rng.shuffle(pieces)
    text = " ".join(pieces)
    snapshot = snapshot_of({"a.js": text})
    vault, file = Vault(snapshot), snapshot.files["a.js"]
    assert underlined(masked(text, "eval(x)", path="a.js")) == "eval(x)"
    for _ in range(20):
        exhibit = file.exhibit(*sorted(rng.sample(range(len(text)), 2)))
        result = vault.mask(exhibit)
        lines = result.quote.split("\n")
        assert len(lines) == exhibit.quote.count("\n") + 1
        assert max(map(len, lines)) <= 400 and result.end_column <= len(lines[-1]) + 1
        assert not any(
            secret[at : at + 6] in result.quote for secret in secrets for at in range(len(secret) - 5)
        )
        assert vault.mask(result) == result
