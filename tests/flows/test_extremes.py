"""Odd code costs at most its own file: the flaw beside it is still found."""

import pytest

from tests.flows.handlers import flask_app
from tests.marked import check_marks

DEEP = 10_000
ODD = {
    "brackets.py": "import os\nos.system(" + "[" * DEEP + "]" * DEEP + ")",
    "calls.js": "eval(" + "f(\n" * DEEP + ")\n" * DEEP + ")",
    "blocks.js": "if (a) {\n" * DEEP + "eval('1')" + "}\n" * DEEP,
    "closures.js": "eval(" + "() =>\n" * DEEP + "1)",
    "sum.py": "eval(a" + "\n + a" * DEEP + ")",
    "chain.py": "eval(a" + "\n.b()" * DEEP + ")",
    "table.py": "T = {" + "".join(f"{n}: 'v{n}',\n" for n in range(DEEP)) + "}\neval(T[7])",
    "numbers.py": "eval('%d' % N + str(0xN) + f'{0xN}')\neval(1e308 * 10 // 1)".replace("N", "9" * 5000),
    "doubling.py": "a = 'ab'\nb = [a]\n" + "a = a + a\nb = b + b\nb = [b, b]\n" * 100 + "eval(a)",
    "recursion.py": "def a(n): return b([n, n])\ndef b(n): return a({'k': n}) + eval('1')\na(1)",
    "itself.py": "from itself import *\nfrom itself import a as b, b as a\nclass A(A, b): eval(A.x(a))",
    "itself.js": "module.exports = require('./itself');\nf = (g) => g(g);\neval(f(f)(module.exports()));",
    "patterns.py": "import re\neval(re.sub('(' * 2 + '[', '', '') + re.sub('a{99999999999}', '', ''))",
    "loops.js": "let a = '';\n" + "for (;b;) { a += c;\n" * 40 + "eval('1')" + "}" * 40,
    "finally.js": "try { if (a) return; } finally {\n" * 40 + "eval('1')" + "}" * 40,
}


@pytest.mark.parametrize("name", ODD)
def test_odd_code(name, write_tree):
    case = check_marks(write_tree(flask_app("os.system(x)  # !command-injection") | {name: ODD[name]}))
    assert {each.path for each in case.coverage.skipped} <= {name}


def test_files_that_import_each_other(write_tree):
    files = {
        "ping.py": "import pong\ndef go(line, n):\n    pong.go(line, n - 1)",
        "pong.py": "import os, ping\ndef go(line, n):\n"
        "    ping.go(line, n) if n else os.system(line)  # !command-injection",
    }
    check_marks(write_tree(flask_app("import ping\n\nping.go(x, 9)") | files))
