import random
import subprocess
import sys
import textwrap

import pytest

import codecourt
from codecourt.intake.snapshot import File
from codecourt.record import CourtError
from codecourt.reports import Format, render
from codecourt.witnesses.code.custom_lines import line_of
from codecourt.witnesses.code.custom_patterns import matchers, matches
from codecourt.witnesses.custom_rules import Pattern
from tests.court.fakes import RULE

SHOP = {
    "src/shop/__init__.py": "",
    "src/shop/store.py": """\
        import acme

        def run(text, label=None):
            acme.send(text)

        def tidy(text):
            return acme.rework(text)

        def known(text):
            return acme.lookup(text)

        def insist(text):
            acme.lookup(text)

        def inbox():
            return acme.next_message()

        class Shelf:
            def find(self, where):
                acme.send(where)
        """,
    "src/shop/other.py": "def run(text):\n    pass\n",
    "src/shop/views.py": """\
        import acme
        from flask import request
        from . import other
        from .store import Shelf, inbox, insist, known, run, tidy

        def view():
            name = request.args["name"]
            run(name)  # convicted
            run(text=name)  # convicted
            run("fixed", label=name)
            other.run(name)
            run(tidy(name))  # acquitted
            Shelf().find(name)  # convicted
            acme.Client().search(name)  # convicted
            acme.Client().search(name, bound=True)
            acme.Client().search(acme.quoted(name))  # acquitted
            if known(name):
                run(name)  # acquitted
            insist(name)
            run(name)  # acquitted

        def worker():
            run(inbox())  # convicted
            run(acme.queue.body)  # convicted
        """,
}
ROWS = """\
[rules.python]
sources = [{ at = ["store.inbox()", "acme.queue.body"], origin = "request" }]
sanitisers = [{ at = ["shop.store.tidy", "acme.quoted"], clears = ["sql-injection"] }]
checks = [{ at = ["known"] }, { at = ["insist"], raises = true }]
sinks = [
  { at = ["shop.store.{run,Shelf.find}"], hazard = "sql-injection" },
  { at = ["acme.Client().search"], hazard = "sql-injection", unless = { bound = true } },
]
"""
PATTERN = """\
[[rules.patterns]]
id = "no-legacy"
language = "%s"
pattern = '%s'
message = "The legacy call skips the audit log."
severity = "high"
"""


@pytest.fixture
def audit(write_tree, tmp_path):
    def run(files, config, **options):
        (tmp_path / "ci.toml").write_bytes(config if isinstance(config, bytes) else config.encode())
        case = codecourt.audit(write_tree(files), config=tmp_path / "ci.toml", only=["code"], **options)
        assert [witness.failure for witness in case.coverage.witnesses] == [None]
        return case

    return run


def test_rows_apply_to_libraries_and_to_the_projects_own_functions(audit):
    case = audit(SHOP, ROWS)
    lines = enumerate(textwrap.dedent(SHOP["src/shop/views.py"]).split("\n"), 1)
    expected = {(number, line.partition("# ")[2]) for number, line in lines if "#" in line}
    assert {(f.line, f.outcome) for f in case.findings if f.rule == "sql-injection"} == expected
    assert case.notices == ()


def test_rows_apply_to_their_own_language_only(audit):
    files = {
        "lib/db.ts": "export const query = (text: string) => { driver(text); };",
        "app.ts": """\
            import express from "express";
            import { query } from "./lib/db";
            express().get("/", (req, res) => { query(req.query.q); });
            """,
        "lib/db.py": "from flask import request\ndef query(text): pass\ndef view(): query(request.args['q'])",
    }
    case = audit(files, '[[rules.javascript.sinks]]\nat = ["lib/db.query"]\nhazard = "sql-injection"')
    assert [(f.path, f.line, f.outcome) for f in case.findings] == [("app.ts", 3, "convicted")]


@pytest.mark.parametrize("name", ["shop.store.runn", "shop.store.Shelf", "unimported.query"])
def test_a_row_with_nothing_to_apply_to_is_pointed_out(audit, name):
    case = audit(SHOP, f'\n[[rules.python.sinks]]\nat = ["{name}"]\nhazard = "xss"')
    assert len(case.notices) == 1
    assert case.notices[0].startswith(f"ci.toml:2: this rule had no effect. `{name}`")


def test_the_targets_own_rules_need_trust(write_tree):
    root = write_tree(
        {
            "codecourt.toml": '[rules.python]\nsanitisers = [{ at = ["same"] }]',
            "app.py": """\
                import os
                from flask import request
                def same(text): return text
                def view(): os.system(same(request.args["x"]))
                """,
        }
    )
    assert [f.outcome for f in codecourt.audit(root).findings] == ["convicted"]
    assert [f.outcome for f in codecourt.audit(root, trust_target=True).findings] == ["acquitted"]


@pytest.mark.parametrize(
    ("language", "pattern", "path", "code", "matched"),
    [
        ("python", "legacy($$$)", "a.py", "é = '😀'; legacy(1,\n 2)  # legacy(3)", "legacy(1,\n 2)"),
        ("python", "assert $X", "a.py", "assert user.admin", "assert user.admin"),
        ("javascript", "legacy($X)", "a.ts", "let n = <number>legacy(1); legacy(1, 2)", "legacy(1)"),
        ("javascript", "<Legacy id={$X} />", "a.js", "f(<Legacy id={1} />)", "<Legacy id={1} />"),
    ],
)
def test_a_pattern_is_tried_like_any_charge(audit, language, pattern, path, code, matched):
    case = audit({path: code}, PATTERN % (language, pattern) + 'cwe = 778\nfix = "Call the new one."')
    (finding,) = [each for each in case.findings if each.rule == "no-legacy"]
    assert (finding.outcome, finding.severity, finding.cwe) == ("convicted", "high", 778)
    assert finding.place.quote[finding.place.column - 1 :].startswith(matched)
    assert (finding.remedy.advice, case.exit_code) == ("Call the new one.", 1)
    assert all("no-legacy" in render(case, format) for format in Format)


@pytest.mark.parametrize(
    ("language", "pattern", "path", "code", "matched"),
    [
        ("go", "db.Legacy($X)", "a.go", "package a\nfunc f() { db.Legacy(1) }", "db.Legacy(1)"),
        ("java", "db.legacy($X)", "A.java", "class A { void f() { db.legacy(1); } }", "db.legacy(1)"),
        ("php", "legacy($X)", "a.php", "<p>x</p><?php legacy($id); ?>", "legacy($id)"),
    ],
)
def test_a_call_is_a_pattern_where_it_is_no_whole_program(language, pattern, path, code, matched):
    ((_, place),) = matches(File(path, code), [Pattern(RULE, language, matchers(pattern, language), pattern)])
    assert place.quote[place.column - 1 : place.end_column - 1] == matched
    assert not matchers(pattern[:-1] + ", (", language)


@pytest.mark.parametrize("severity", ["critical", "high", "medium", "low", "info"])
def test_a_pattern_keeps_its_severity_and_can_be_suppressed(audit, severity):
    config = (PATTERN % ("python", "legacy()")).replace("high", severity)
    suppression = '[[suppress]]\nrule = "no-legacy"\npath = "old.py"\nreason = "To be removed."'
    case = audit({"new.py": "legacy()", "old.py": "legacy()"}, config + suppression)
    assert {(f.path, f.severity, bool(f.suppression)) for f in case.findings} == {
        ("new.py", severity, False),
        ("old.py", severity, True),
    }


SINK = '[[rules.python.sinks]]\nat = ["a.b"]\nhazard = "xss"\n'


@pytest.mark.parametrize(
    ("config", "line", "problem"),
    [
        (SINK + SINK + 'argg = "0"', 7, "unknown key 'argg'; did you mean arg?"),
        (
            SINK.replace("xss", "sql-injecton"),
            3,
            "unknown hazard 'sql-injecton'; did you mean sql-injection?",
        ),
        (SINK + SINK.replace("python", "cobol"), 4, "unknown language 'cobol'"),
        (SINK.replace("sinks", "sanitizers"), 1, "did you mean sanitisers?"),
        (SINK + 'arg = "first one"', 4, "does not select an argument"),
        (SINK + "arg = 0", 4, "arg: expected a string in quotes, got a number"),
        (SINK + 'when = { mode = "(" }', 4, "not a valid regular expression"),
        (SINK + 'when = { "a:" = true }', 4, "does not select an argument"),
        (SINK.replace('["a.b"]', '[\n"a.b",\n"a b",\n]'), 4, "not a dotted name"),
        (SINK.replace("a.b", "a.{b,c"), 2, "not a dotted name"),
        (SINK.replace("a.b", "{a,b}" * 40), 2, "at most 1,000 names"),
        (SINK.replace("a.b", "a.b()"), 2, "name the function itself"),
        ('\n[[rules.python.sinks]]\nat = ["a"]', 2, "lacks hazard"),
        (ROWS.replace('"sql-injection", unless', '"sql", unless'), 7, "unknown hazard 'sql'"),
        ("[rules.python.sinks]\nat = 1", 1, "under its own [[rules.python.sinks]] line"),
        ("rules = 3", 1, "expected a table"),
        (PATTERN % ("python", "legacy($X"), 4, "does not parse"),
        (PATTERN % ("javascript", "a(); b()"), 4, "does not parse"),
        (PATTERN % ("python", " "), 4, "must not be blank"),
        (PATTERN % ("pyton", "f()"), 3, "did you mean python?"),
        (PATTERN % ("python", "f()") * 2, 8, "already a rule"),
        ((PATTERN % ("python", "f()")).replace("no-legacy", "xss"), 2, "already a rule"),
        ((PATTERN % ("python", "f()")).replace("high", "grave"), 6, "unknown severity"),
    ],
)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_a_mistake_is_reported_with_its_line_before_any_work(tmp_path, config, line, problem, saved):
    (tmp_path / "ci.toml").write_bytes(saved(config))
    with pytest.raises(CourtError) as caught:
        codecourt.audit(tmp_path / "never read", config=tmp_path / "ci.toml")
    assert str(caught.value).startswith(f"ci.toml:{line}: ")
    assert problem in str(caught.value)


def test_a_line_is_found_whatever_surrounds_it():
    chance = random.Random(7)
    fillers = ["# k = 1", "", 'f%d = """\nk = 1\n[[t]]\n"""', "f%d = [\n 1,\n [\n 2],\n]", "f%d = 'k = 1'"]
    for _ in range(50):
        text, lines = "", []
        for _ in range(3):
            before = [chance.choice(fillers).replace("%d", str(n)) for n in range(chance.randrange(4))]
            text += "\n".join(["[[t]]", *before, ""])
            lines.append(text.count("\n") + 1)
            text += "k = 1\n"
        assert [line_of(text, ("t", index, "k")) for index in range(3)] == lines


def test_ast_grep_is_imported_only_for_patterns(write_tree):
    root = write_tree({"a.py": "x = 1", "codecourt.toml": ROWS})
    script = "import sys, codecourt; codecourt.audit(sys.argv[1], trust_target=True); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script, root], capture_output=True, text=True, check=True)
    assert "ast_grep_py" not in modules.stdout.split()
