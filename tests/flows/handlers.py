"""Turns a list of short handler bodies into one web application, so that one audit judges them all.

Bodies are set apart by blank lines. In each, `x` and `y` are request input. A paragraph that starts
with `def`, `class`, `function` or a name in capitals is put at the top level instead.
"""

import re
import textwrap

_TOP_LEVEL = re.compile(r"(async )?(def|class|function|from|import) |(const |let )?[A-Z_]+ =|@")
_FLASK = """\
import html, json, os, re, shlex, sqlite3, subprocess, requests
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlparse
from flask import Flask, abort, redirect, request
app = Flask(__name__)
db = sqlite3.connect("shop.db")
"""
_EXPRESS = """\
const app = require("express")();
const { exec } = require("child_process");
const fs = require("fs"), path = require("path");
const db = require("mysql").createConnection({});
"""


def flask_app(bodies):
    start = '@app.get("/{0}")\ndef view{0}():\n    x, y = request.args["x"], request.args["y"]\n'
    return {"app.py": _assemble(_FLASK, bodies, start, "")}


def express_app(bodies):
    start = 'app.get("/{0}", async (req, res) => {{\n    let {{ x, y }} = req.query;\n'
    return {"app.js": _assemble(_EXPRESS, bodies, start, "\n});")}


def _assemble(head, bodies, start, end):
    parts = [
        body if _TOP_LEVEL.match(body) else start.format(number) + textwrap.indent(body, "    ") + end
        for number, body in enumerate(textwrap.dedent(bodies).strip().split("\n\n"))
    ]
    return "\n".join([head, *parts, ""])
