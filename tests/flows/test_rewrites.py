"""Rewriting a program without changing what it does keeps its verdict."""

import random
import string

import pytest

import codecourt

# Steps from `{a}` to `{b}`, and whether each makes the value safe for a shell.
PYTHON = [
    ("{b} = {a}.strip()", False),
    ("{b} = f'-{{{a}}}'", False),
    ("{b} = {{'k': {a}, 'other': 'ls'}}['k']", False),
    ("{b} = ' '.join(['ls', {a}])", False),
    ("{b} = {a}.replace(';', '')", False),
    ("{b} = {a} if len({a}) > 2 else 'ls'", False),
    ("{b} = str(int({a}))", True),
    ("{b} = {a} if {a} in ('ls', 'id') else 'ls'", True),
    ("{b} = ['ls', {a}][0]", True),
]
JAVASCRIPT = [
    ("const {b} = {a}.trim();", False),
    ("const {b} = `-${{{a}}}`;", False),
    ("const {{ k: {b} }} = {{ k: {a}, other: 'ls' }};", False),
    ("const {b} = ['ls', {a}].join(' ');", False),
    ("const {b} = {a}.replace(/;/g, '');", False),
    ("const {b} = String(parseInt({a}));", True),
    ("const {b} = ['ls', 'id'].includes({a}) ? {a} : 'ls';", True),
    ("const {b} = ['ls', {a}][0];", True),
]
DIALECTS = {
    "py": {
        "steps": PYTHON,
        "head": "import os, flask, other\napp = flask.Flask(__name__)\n",
        "view": "@app.get('/{0}')\ndef view{0}():\n{1}\n",
        "source": "{b} = flask.request.args['q']",
        "sink": "os.system('run ' + {a})",
        "helper": "def {0}({a}):\n    {1}\n    return {b}\n",
        "call": "{b} = {0}({a})",
        "comment": "  # ok\n",
    },
    "js": {
        "steps": JAVASCRIPT,
        "head": "import express from 'express';\nimport { exec } from 'child_process';\n"
        "import * as other from './other.js';\nconst app = express();\n",
        "view": "app.get('/{0}', (req) => {{\n{1}\n}});\n",
        "source": "const {b} = req.query.q;",
        "sink": "exec('run ' + {a});",
        "helper": "export function {0}({a}) {{ {1} return {b}; }}\n",
        "call": "const {b} = {0}({a});",
        "comment": " /* ok */\n",
    },
}


def _name(rng):
    return "v" + "".join(rng.choices(string.digits + "_xyz", k=10))


def _spell(steps, dialect, rng):
    """The lines of one handler, and the helpers that it needs in its own file and in the other."""
    names = [_name(rng) for _ in range(len(steps) + 1)]
    lines, helpers = [dialect["source"].format(b=names[0])], {"": "", "other.": ""}
    for (step, _), a, b in zip(steps, names, names[1:], strict=False):
        line, home = step.format(a=a, b=b), rng.choice([None, *helpers])
        if home is not None:
            name = _name(rng)
            helpers[home] += dialect["helper"].format(name, line, a=a, b=b)
            line = dialect["call"].format(home + name, a=a, b=b)
        lines.append(line.replace("(", "(\n  ", rng.randrange(2)) + rng.choice(["", dialect["comment"]]))
    return [*lines, dialect["sink"].format(a=names[-1])], helpers


@pytest.mark.parametrize("suffix", DIALECTS)
@pytest.mark.parametrize("seed", range(3))
def test_names_layout_and_helpers_do_not_matter(suffix, seed, write_tree):
    rng, dialect = random.Random(seed), DIALECTS[suffix]
    app, other, expected = dialect["head"], "", {}
    for number in range(40):
        steps = rng.choices(dialect["steps"], k=rng.randint(1, 4))
        lines, helpers = _spell(steps, dialect, rng)
        other += helpers["other."]
        app += helpers[""] + dialect["view"].format(number, "\n".join("    " + line for line in lines))
        sink = app[: app.rindex(lines[-1])].count("\n") + 1
        expected[sink] = "acquitted" if any(safe for _, safe in steps) else "convicted"
    app = app.replace("\n", rng.choice(["\n", "\r\n"]))
    case = codecourt.audit(
        write_tree({f"app.{suffix}": app.encode(), f"other.{suffix}": other}), only=["code"]
    )
    found = {each.line: each.outcome.value for each in case.findings if each.rule == "command-injection"}
    assert {line: found.get(line, "acquitted") for line in expected} == expected
