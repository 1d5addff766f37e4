import random
import re

import pytest

from codecourt.record.graph import Answer, Link, Question, Relation, Symbol, SymbolKind
from codecourt.reports.graph_mermaid import MAX_CHARACTERS, MAX_EDGES, render_mermaid
from tests.court.fakes import token

APP = {
    "pyproject.toml": '[project.scripts]\nrestock = "shop.jobs:restock"',
    "shop/__init__.py": "",
    "shop/store.py": """\
        def connect():
            return connect()

        class Table:
            def find(self, key):
                return connect()

        class Books(Table):
            pass

        def retry(work):
            return work()

        def unused():
            pass
        """,
    "shop/web.py": """\
        from flask import Flask, abort, session
        from shop.store import Books, retry

        app = Flask(__name__)

        def members_only(view):
            def guarded():
                if "user_id" not in session:
                    abort(401)
                return view()
            return guarded

        @app.get("/books")
        @members_only
        def find():
            return retry(lambda: Books().find(1))

        @app.get("/ping")
        def ping():
            return retry(lambda: "pong")
        """,
    "shop/jobs.py": """\
        from shop import store

        def restock():
            store.connect()

        if __name__ == "__main__":
            restock()
        """,
    "tests/test_jobs.py": "from shop.jobs import restock\n\ndef test_restock():\n    restock()\n",
    "tools/package.json": '{"scripts": {"seed": "node --trace-warnings seed.js"}}',
    "tools/seed.js": "function fill() {}\n[1].forEach(() => fill());\n",
}


@pytest.fixture
def graph(cli, write_tree):
    root = write_tree(APP)

    def lines(*arguments):
        code, out, error = cli("graph", root, *arguments)
        assert (code, error) == (0, "")
        return [line for line in out.splitlines()[1:] if line]

    return lines


def test_the_overview_lists_each_kind_of_entry_point(graph):
    lines = graph()
    assert {
        "GET /books (shop/web.py:13)",
        "__main__ (shop/jobs.py:6)",
        "restock (pyproject.toml:2)",
        "npm run seed (tools/package.json:1)",
    } <= set(lines)
    assert [line.split() for line in lines[:2]] == [["Files", "6"], ["Classes", "2"]]


def test_callers_to_a_depth_with_recursion(graph):
    assert graph("--callers", "connect", "--depth", 2) == [
        "connect (shop/store.py:1)",
        "  called by restock (shop/jobs.py:4)",
        "    called by restock (pyproject.toml:2)",
        "    called by __main__ (shop/jobs.py:7)",
        "    called by test_restock (tests/test_jobs.py:4)",
        "  called by connect (shop/store.py:2)",
        "  called by Table.find (shop/store.py:6)",
        "    called by find.(anonymous) (shop/web.py:16)",
    ]


def test_callees_imports_and_bases(graph):
    assert graph("--callees", "restock")[1:] == ["  calls connect (shop/store.py:1)"]
    assert "  calls Table.find (shop/store.py:5)" in graph("--callees", "web.find")
    assert graph("--callees", "Books")[1:] == ["  inherits Table (shop/store.py:4)"]
    assert "  imports shop/store.py" in graph("--callees", "jobs.py")


def test_a_chain_starts_at_each_entry_point_that_leads_here(graph):
    assert graph("--chain", "Table.find") == [
        "GET /books (shop/web.py:13)",
        "  calls find (shop/web.py:15)",
        "  contains find.(anonymous) (shop/web.py:16)",
        "  calls Table.find (shop/store.py:5)",
    ]
    assert graph("--chain", "fill")[0] == "npm run seed (tools/package.json:1)"
    assert graph("--chain", "unused")[0].startswith("No chain")


def test_impact_reaches_endpoints_and_tests_but_not_bystanders(graph):
    text = "\n".join(graph("--impact", "connect"))
    assert "Endpoints: 1\n  GET /books" in text
    assert "Tests: 1\n  test_restock" in text
    assert "ping" not in text
    assert "  GET /books (shop/web.py:13)" in graph("--impact", "guarded")
    assert "  Books (shop/store.py:8)" in graph("--impact", "Table")
    assert "  tests/test_jobs.py" in graph("--impact", "shop/store.py")


def test_the_attack_surface(graph):
    lines = graph("--routes")
    assert lines[1:4] == ["GET /books", "  Handler     find (shop/web.py:15)", "  Protection  login"]
    assert any("protection - login" in line for line in graph("--routes", "--format", "mermaid"))


@pytest.mark.parametrize(
    "spelling",
    ["Table.find", "shop.store.Table.find()", "store.py:6", "./shop/store.py:5:9", "shop\\store.py::find"],
)
def test_a_symbol_is_found_as_people_write_it(graph, spelling):
    assert graph("--callers", spelling)[0] == "Table.find (shop/store.py:5)"


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["--callers", "find"], "one of shop/store.py:5 (Table.find), shop/web.py:15 (find)"),
        (["--callers", "conect"], "did you mean connect"),
        (["--callers", "shop/jobs.py:99"], "has no line 99"),
        (["--callers", " "], "empty"),
        (["--callers", "connect", "--routes"], "one question at a time"),
        (["--impact", "connect", "--depth", "2"], "--depth goes with"),
        (["--format", "dot"], "text, mermaid"),
        (["--jobs", "0"], "--jobs must be"),
    ],
)
def test_a_bad_question_gets_one_clear_line(cli, write_tree, arguments, problem):
    code, out, error = cli("graph", write_tree(APP), *arguments)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert problem in error


def test_code_that_was_not_analysed_is_exit_3(cli, write_tree):
    code, _, error = cli("graph", write_tree({"a.py": "x = 1", "b.rb": "puts 1\n" * 300}))
    assert code == 3
    assert "Ruby" in error


def test_a_file_gets_mermaid_by_its_suffix(cli, write_tree, tmp_path):
    cli("graph", write_tree(APP), "--output", tmp_path / "map.mmd")
    assert (tmp_path / "map.mmd").read_text().startswith('flowchart LR\n  n0[/"shop/jobs.py"/]')


@pytest.mark.parametrize("format", ["text", "mermaid"])
def test_a_url_can_neither_act_nor_leak(cli, write_tree, format):
    code = f'from flask import Flask\n@Flask("a").get("/\\x1b[2J/{token()}")\ndef hook(): pass'
    out = cli("graph", write_tree({"a.py": code}), "--routes", "--format", format).out
    assert "hook" in out
    assert "\x1b" not in out
    assert token()[8:] not in out


def drawn(names):
    symbols = [Symbol(kind=SymbolKind.FUNCTION, name=name, path="a", line=1, end_line=1) for name in names]
    links = [Link(source=each, relation=Relation.CALLS, target=symbols[0], line=1) for each in symbols]
    return render_mermaid(Answer(question=Question.CALLERS, target="t", subject=symbols[0], links=links))


def test_any_name_stays_one_label_in_mermaid():
    chance = random.Random(5)
    pieces = ['"]', "<img>", "`", "%%{init}%%", "#35;", "__a__", "direction TB", "fa:fa-x", "é", "-->", "|"]
    for _ in range(200):
        name = "".join(chance.choices(pieces, k=4))
        label = re.fullmatch(r'  n0\["(.*)<br>a#58;1"\]', drawn([name]).splitlines()[1])[1]
        assert re.fullmatch(r"(?:[\w -]|#\d+;)*", label)
        assert "direction TB" not in label
        assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == name


@pytest.mark.parametrize("padding", ["", "<" * 300])
def test_a_chart_keeps_within_mermaids_limits(padding):
    chart = drawn([f"f{number}{padding}" for number in range(2000)])
    assert chart.count("-->") <= MAX_EDGES
    assert len(chart) <= MAX_CHARACTERS
    assert "more links" in chart
