import pytest

from codecourt.record import CourtError, Severity
from codecourt.settings import Settings, SuppressRule, parse_config, read_config

CONFIG = """\
fail-on = "Medium"
exclude = "docs/"

[[suppress]]
rule = "weak-hash"
path = "cache/**"
reason = "Clé de cache"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_gives_only_the_fields_that_it_sets(tmp_path, encoding, line_end):
    path = tmp_path / "ci.toml"
    path.write_bytes(CONFIG.replace("\n", line_end).encode(encoding))
    rule = SuppressRule(rule="weak-hash", path="cache/**", reason="Clé de cache", origin="ci.toml")
    assert read_config(path) == {"fail_on": Severity.MEDIUM, "exclude": ("docs/",), "suppress": (rule,)}


def test_never():
    assert parse_config('fail_on = "never"', "a.toml") == {"fail_on": None}
    assert Settings(fail_on="never").fail_on is None
    assert Settings().fail_on is Severity.HIGH


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("only = []\nskip = =", "line 2"),
        ("exlude = []", "unknown key 'exlude'; did you mean exclude?"),
        ("reveal = true", "reveal cannot be set in a file"),
        ("trust-target = true", "trust_target cannot be set in a file"),
        ("jobs = 2", "jobs cannot be set in a file"),
        ("only = 3", "only must be a list of strings"),
        ("skip = ['a', 3]", "skip entry 2: must be a string"),
        ("fail_on = 'severe'", "fail_on must be one of critical, high, medium, low, info or never"),
        ("fail_on = ['high']", "fail_on must be one of"),
        ("fail_on = 'low'\nfail-on = 'high'", "set twice"),
        ("include = ['!']", "'!' is not a valid glob"),
        ("[suppress]\nrule = 'a'", "[[suppress]]"),
        ("[[suppress]]\nrule = 'a'", "suppress entry 1: reason is required"),
        ("[[suppress]]\nrule = 'a'\nreason = ' '", "reason must not be blank"),
        ("[[suppress]]\nreason = 'r'", "needs at least one of id, rule and path"),
        ("[[suppress]]\nreasn = 'r'", "did you mean reason?"),
        ("[[suppress]]\norigin = 'other'", "unknown key 'origin'"),
        ("[[suppress]]\nfail_on = 'low'", "must come before the first [[suppress]]"),
        pytest.param("only = " + "[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_file_and_the_place(text, cause):
    with pytest.raises(CourtError, match=r"^a\.toml: [^\n]+$") as caught:
        parse_config(text, "a.toml")
    assert cause in str(caught.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(CourtError, match=r"none\.toml: No such file"):
        read_config(tmp_path / "none.toml")


def test_exclude_outranks_include():
    settings = Settings(include=("./src", "*.env"), exclude=("old/", "*.js", "!keep.js"))
    paths = ["src/a.py", "a/prod.env", "src/keep.js", "src/a.js", "src/old/a.py", "lib/src/a.py"]
    assert [path for path in paths if settings.reports_on(path)] == paths[:3]
    assert all(map(Settings().reports_on, paths))


def test_a_suppression_needs_all_of_its_keys_to_match():
    rule = SuppressRule(rule="xss", path="admin/", reason="r")
    assert rule.matches("1", "xss", "admin/a.py")
    assert not rule.matches("1", "ssrf", "admin/a.py")
    assert not rule.matches("1", "xss", "a.py")
    assert not SuppressRule(id="2", reason="r").matches("1", "xss", "a.py")


def test_the_environment(monkeypatch):
    assert Settings().offline and Settings(offline=False).offline
    monkeypatch.setenv("CODECOURT_OFFLINE", "0")
    assert not Settings().offline
