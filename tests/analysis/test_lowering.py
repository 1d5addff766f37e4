"""Each case is a source text and its IR, written as compact pseudo-code by `show`."""

import random
import subprocess
import sys

import msgspec
import pytest

from codecourt.analysis import ir
from codecourt.analysis.languages import language_of


def lower(source, path):
    module = language_of(path).lower(path, source.encode())
    return msgspec.msgpack.decode(msgspec.msgpack.encode(module), type=ir.Module)


def walk(node):
    if isinstance(node, msgspec.Struct):
        yield node
        node = list(msgspec.structs.astuple(node))
    if isinstance(node, list):
        for part in node:
            yield from walk(part)


def show(node, separator="; "):
    def commas(nodes):
        return show(nodes, ", ")

    def marks(definition):
        return "".join(f"@{show(decorator)} " for decorator in definition.decorators)

    match node:
        case list():
            return separator.join(map(show, node))
        case ir.Const(value):
            return repr(value)
        case ir.Name(name):
            return name
        case ir.Attr(obj, name):
            return f"{show(obj)}.{name}"
        case ir.Index(obj, key):
            return f"{show(obj)}[{show(key)}]"
        case ir.Entry(key, value):
            return f"**{show(value)}" if key is None else f"{show(key)}: {show(value)}"
        case ir.Call(func, args, keywords):
            return f"{'new ' * node.new}{show(func)}({commas(args + keywords)})"
        case ir.Seq(items):
            return f"[{commas(items)}]"
        case ir.Map(entries):
            return f"{{{commas(entries)}}}"
        case ir.Op(op, left, right):
            return f"({show(left)} {op} {show(right)})"
        case ir.Opaque([]):
            return "?"
        case ir.Text(parts) | ir.Opaque(parts):
            return f"{type(node).__name__}({commas(parts)})"
        case ir.Import(module, name):
            return f"<{module}>" if name is None else f"<{module}:{name}>"
        case ir.Assign(target, value):
            outer = isinstance(target, ir.Name) and not node.declares
            return f"{show(target)} {'<-' if outer else '='} {show(value)}"
        case ir.Return(value):
            return f"{'yield' if node.resumes else 'return'} {show(value)}"
        case ir.Param(name):
            stars = {"plain": "", "rest": "*", "keywords": "**"}[node.kind]
            declared = f": {show(node.type)}" if node.type else ""
            return f"{marks(node)}{stars}{name}{declared}" + (
                f"={show(node.default)}" if node.default else ""
            )
        case ir.Function(name, params, body):
            head = f"{'get' if node.getter else 'fn'} {node.receiver + '.' if node.receiver else ''}{name}"
            returns = f" -> {show(node.returns)}" if node.returns else ""
            return f"{marks(node)}{head}({commas(params)}){returns} {{{show(body)}}}"
        case ir.Class(name, bases, body):
            return f"{marks(node)}class {name}({commas(bases)}) {{{show(body)}}}"
        case msgspec.Struct():
            fields = [getattr(node, f) for f in node.__struct_fields__ if f not in ("start", "end")]
            shown = [f"{{{show(f)}}}" if isinstance(f, list) else show(f) for f in fields]
            return f"{type(node).__name__}({', '.join(shown)})"
    return str(node)


def cases(table):
    """Paragraphs of source lines, each followed by its IR on lines that start with `=>`."""
    found = []
    for paragraph in table.strip().split("\n\n"):
        source, *expected = paragraph.split("\n=> ")
        found.append(pytest.param(source, " ".join(expected), id=source.partition("\n")[0][:50]))
    return found


LANGUAGE = r'''
"""Doc."""
import a.b, c.d as e
from ..m import (x as y, z)
from . import *
=> a = <a>; e = <c.d>; y = <..m:x>; z = <..m:z>; <.:*>

@route("/")
async def f(a: Optional["m.X"], /, b: Annotated[B | None, Dep(g)] = 1, *c: int, **d) -> list[int]:
    yield from await a
=> f = @route('/') fn f(a: m.X, @Dep(g) b: B=1, *c: int, **d) -> list {yield Element(a)}

def f(a: Literal["x"] | None, *, b: A | B, c: t.Union[None, C], d: "not valid ("): pass
=> f = fn f(a: %literal, b, c: C, d) {}

class C(B[T], metaclass=M):
    x: int
    y: str = "a"
    def __init__(self, a):
        super().__init__(a)
        B.__init__(self)
    @staticmethod
    def s(a): super(C, a).m()
=> C = class C(B) {x = Typed(?, int); y = Typed('a', str);
=> %new = fn self.__init__(a) {%super.%new(a); B.%new(self)}; s = @staticmethod fn s(a) {%super.m()}}

class C:
    @property
    def p(self):
        def inner(a): pass
    @p.setter
    def p(self, v): pass
=> C = class C() {p = @property get self.p() {inner = fn inner(a) {}}; p%1 = @p.setter fn self.p(v) {}}

def f():
    global g
    g += 1
    h = lambda x=g: x
=> f = fn f() {g <- (g + 1); h = fn h(x=g) {return x}}

a, (b, c), *d, e = v
=> %1 = v; a = %1[0]; %2 = %1[1]; b = %2[0]; c = %2[1]; d = Slice(%1, 2, None); e = Element(%1)

f().n += 1
(a) = b = x[1:] + x[::-1]
x[:] = y
=> %1 = f(); %1.n = (%1.n + 1); a = b = (Slice(x, 1, None) + Opaque(x, -1)); x[?] = Element(y)

f(a not in b, a is not None, 0 < g() <= 9, -1, -a, *a.b, k=1, **c)
=> f(Not((a in b)), Not((a is None)), (Block({%1 = g(); (0 < %1)}) and (%1 <= 9)), -1, (0 - a),
=> Spread(a.b), 'k': 1, **c)

y = [x for x in x if x], x
=> y = [Block({%1 = []; %2 = x; Loop(None, {x%3 = Element(%2); If(x%3, {%1.append(x%3)}, {})}); %1}), x]

y = {k: lambda k: k for k in d}
=> y = Block({%1 = {}; %2 = d; Loop(None, {k%3 = Element(%2); %1[k%3] = fn (k) {return k}}); %1})

f("a\n\d" r"\n", b"\x41\u0041", f"{{{a}\t{b:>{w}}", t"a{b}", 1 + a + "s" + b, "", r"\\")
=> f('a\n\\d\\n', 'A\\u0041', Text('{', a, '\t', Opaque(b, w)), %template(['a', ''], b),
=> Text((1 + a), 's', b), '', '\\\\')

f("\ud800", "\N{DIGIT ONE}", 0x1e, 1_0, 0755, 1e3, 2j, 18446744073709551616)
=> f('�', '1', 30, 10, 493, 1000.0, ?, 1.8446744073709552e+19)

if a: f()
elif (x := b if c else d): g()
else: assert e
=> If(a, {f()}, {If(x = If(c, {b}, {d}), {g()}, {If(e, {}, {Raise(None)})})})

for x in f():
    break
else:
    raise E from x
=> %1 = f(); Loop(None, {x = Element(%1); Jump(break)}); If(?, {Raise(E)}, {})

with a() as b, (c if d else e) as f, g():
    h()
=> b = a(); f = If(d, {c}, {e}); g(); h()

try: a()
except* E as e: b()
except A, B: pass
else: c()
finally: d()
=> Try({a(); c()}, {e = Caught(); b(); }, {d()})

match s:
    case "a" | -1 | K.B as k: f()
    case [x, P(y=z)]: pass
    case 2 if g: f()
    case other: pass
=> Switch(s, {Case({'a'; -1; K.B}, {k = s; f()}); Case({?}, {x = Opaque(s); z = Opaque(s)});
=> Case({?}, {If(g, {f()}, {})}); Case({}, {other = s})}, False)

print >>out, "a", b
exec code in scope
=> print('a', b, 'file': out); exec(code, scope)

User = Annotated[U, Dep(f)]
type Admin = Annotated[U, Dep(g)]
=> User = Annotated[[U, Dep(f)]]; Admin = Annotated[[U, Dep(g)]]
'''

SHARED = r"""
"use strict"; "use server"; f(); function f() { "use client"; 1 }
=> 'use server'; f = fn this.f() {'use client'}; f()

import d, {a as b} from "node:m"; import * as n from "n"; import "side"; require(x); import("y")
=> d = <m:default>; b = <m:a>; n = <n>; <side>; require(x); <y>

export {a as b}; export const a = 1; export default function f() {}
=> f = fn this.f() {}; %exports.default = f; a = 1; %exports.a = a; %exports.b = a

export * from "m"; export * as n from "m"; export {default as d} from "m"; export default g()
=> <m:*>; %exports.n = <m>; %exports.d = <m:default>; %exports.default = g()

var exports = module.exports = x; exports.f = () => 1; g(exports => exports.a)
=> %exports <- %exports <- x; %exports.f = fn f() {return 1}; g(fn (exports) {return exports.a})

const {a = 1, b: [, c], [k]: d, ...r} = v
=> %1 = v; a = (%1.a or 1); %2 = %1.b; c = %2[1]; d = %1[k]; r = %1

f(({a} = {}, b = 2, ...c) => a)
=> f(fn (%1={}, b=2, *c) {%2 = %1; a = %2.a; return a})

function f(a) { if (t) { const a = 1, b = () => a } return a }
=> f = fn this.f(a) {If(t, {a%1 = 1; b = fn b() {return a%1}}, {}); return a}

class C extends B { x = 1; h = () => this.x; constructor() { super(); super.m() } get p() {} set p(v) {} }
=> C = class C(B) {x = 1; h = fn this.h() {return this.x};
=> %new = fn this.constructor() {%super.%new(); %super.m()}; p = get this.p() {}; p%1 = fn this.p(v) {}}

x = {a, "b": () => 1, [c]: 2, m() {}, ...d}; i++; o.k ??= 1
=> x <- {'a': a, 'b': fn b() {return 1}, c: 2, 'm': fn this.m() {}, **d}; i <- (i + 1); o.k = (o.k or 1)

f(a === undefined, a instanceof B, typeof a, k in o, +a, !a?.b?.["c"], new D, ...e)
=> f((a == None), %instanceof(a, B), %typeof(a), (k in o), (0 - a), Not(a.b['c']), new D(), Spread(e))

f('\d\u{41}\ud83d\ude00\ud800', `a${b}\n`, /a\/b/g, sql`a${b}`, 10n)
=> f('dA😀�', Text('a', b, '\n'), RegExp('a\\/b', 'g'), sql(['a', ''], b), 10)

for (const k in o) f(k); for (x of xs) {}
=> %1 = Object.keys(o); Loop(None, {k = Element(%1); f(k)}); %2 = xs; Loop(None, {x <- Element(%2)})

for (let i = 0; i < n; i++) f(); for (;; j++) continue
=> i = 0; Loop((i < n), {f(); i <- (i + 1)}); Loop(None, {If(?, {j <- (j + 1)}, {}); Jump(continue)})

do f(); while (t); out: { break out }
=> Loop(True, {f(); If(t, {}, {Jump(break)})}); Switch(?, {Case({}, {Jump(break)})}, True)

switch (s) { case 1: f(); break; default: throw e }
=> Switch(s, {Case({1}, {f(); Jump(break)}); Case({}, {Raise(e)})}, True)

try { a() } catch (e) { b() } finally { c() }
=> Try({a()}, {e = Caught(); b()}, {c()})

x = <a href={u} src="/" id={i} dangerouslySetInnerHTML={h}>text {t} {/* none */} <br/></a>
=> x <- Block({u; i; %jsx-dangerouslySetInnerHTML(h); t; ?})

x = <ui.Card title="t" open {...p}>text <Icon/></ui.Card>
=> x <- %component(ui.Card, {'title': 't', 'open': True, **p, 'children': %component(Icon, {})})
"""

TYPESCRIPT = r"""
import type {R} from "m"; import q = require("q"); interface I {}; type T = 1; declare const d: 1; export = q
=> R = <m:R>; q = <q>; %exports <- q

function f(this: T, a?: e.Request<X> | null, b: "x" | "y" = "x", c: any, d: string): Promise<U> {}
=> f = fn this.f(a: e.Request, b: %literal='x', c, d: string) -> U {}

@Ctl() export class C implements I { r: Repo; constructor(private s: S, t) {} @Get() m(@Body() b) {} }
=> C = @Ctl() class C() {r = Typed(?, Repo); %new = fn this.constructor(s: S, t) {this.s = s};
=> m = @Get() fn this.m(@Body() b) {}}; %exports.C = C

let a: A; const b: B = (<T>x as any)!.y satisfies Z
=> a = Typed(?, A); b = Typed(x.y, B)

enum E {A, B = 5, C, D = "d"}; namespace N { export const a = 1 }
=> E = {'A': 0, 'B': 5, 'C': 6, 'D': 'd'}; N = {}; a = 1; N.a = a

db.raw<Row>`a${b}`; db.raw<Row[]>`a${b}`; x = !f<T>(a)
=> db.raw(['a', ''], b); db.raw(['a', ''], b); x <- Not(f(a))
"""


@pytest.mark.parametrize(("source", "expected"), cases(LANGUAGE))
def test_python(source, expected):
    assert show(lower(source, "a.py").body) == expected


@pytest.mark.parametrize("path", ["a.js", "a.tsx"])
@pytest.mark.parametrize(("source", "expected"), cases(SHARED))
def test_javascript_in_both_grammars(source, expected, path):
    assert show(lower(source, path).body) == expected


@pytest.mark.parametrize(("source", "expected"), cases(TYPESCRIPT))
def test_typescript(source, expected):
    assert show(lower(source, "a.ts").body) == expected


def test_a_declaration_file_is_empty_and_other_files_have_no_language():
    assert lower("export const a = f()", "a.d.ts").body == []
    assert language_of("a.json") is None
    assert language_of("py") is None


def test_a_module_lists_its_imports_and_what_it_stores():
    python = lower("import a.b\ndef f():\n  global g\n  from c import d\n  g = o.x = local = 1", "a.py")
    assert (show(python.imports), python.stored) == ("<a.b>; <a>; <c:d>", ["g", "x"])
    script = lower("let a; a = o.x = 1; exports.y = 2; module.exports = require('m')", "a.js")
    assert (show(script.imports), script.stored) == ("<m>", ["a", "x"])


@pytest.mark.parametrize(
    ("path", "source", "header"),
    [
        ("a.py", "# é\n@d\ndef f(a) -> int:\n  return 'é'", "def f(a) -> int"),
        ("a.py", "@d\nclass C(B):\n  x = 'é'", "class C(B)"),
        ("a.ts", "// é\nasync function f(a): T { g('é') }", "async function f(a): T"),
        ("a.ts", "@d class C extends B { x = 'é' }", "class C extends B"),
    ],
)
def test_spans_are_byte_offsets_and_a_definition_spans_its_header(path, source, header):
    [definition], data = lower(source, path).body, source.encode()
    assert data[definition.start : definition.end].decode() == header
    assert definition.value.stop == len(data)
    assert [data[n.start : n.end].decode() for n in walk(definition) if isinstance(n, ir.Const)] == ["'é'"]


@pytest.mark.parametrize("path", ["a.py", "a.js"])
def test_long_sums_are_flat(path):
    for term, kind in [("'s'", ir.Text), ("b", ir.Opaque)]:
        [assign] = lower("x = a" + f" + {term}" * 5000, path).body
        assert (type(assign.value), len(assign.value.parts)) == (kind, 5001)


@pytest.mark.parametrize(("path", "nest"), [("a.py", "(0 < {} < 9)"), ("a.js", "a[{}]++")])
def test_expansions_do_not_repeat_their_operands(path, nest):
    source = "f()"
    for _ in range(12):
        source = nest.format(source)
    assert sum(isinstance(node, ir.Call) for node in walk(lower(source, path).body)) == 1


@pytest.mark.parametrize("path", ["a.py", "a.js", "a.ts"])
def test_code_around_a_syntax_error_is_kept(path):
    module = lower("before()\nx = 1 ) 2\nafter()\n", path)
    assert 9 <= module.error_at < 19
    assert {"before()", "after()"} <= {show(node) for node in walk(module.body)}


@pytest.mark.parametrize(
    ("path", "table"),
    [("a.py", LANGUAGE), ("a.js", SHARED), ("a.tsx", SHARED + TYPESCRIPT)],
    ids=["py", "js", "tsx"],
)
def test_damaged_code_still_lowers_to_valid_ir(path, table):
    rng = random.Random(0)
    sources = [case.values[0] for case in cases(table)]
    for _ in range(1000):
        source = "\n".join(rng.sample(sources, 2))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(source) + 1)
            source = (
                source[:at] + rng.choice(["", *"(){}[]<>'\"`:,.=*@é\\\n"]) + source[at + rng.randrange(9) :]
            )
        spanned = [node for node in walk(lower(source, path)) if hasattr(node, "start")]
        assert all(0 <= node.start <= node.end <= len(source.encode()) for node in spanned), source


def test_importing_loads_no_grammar_and_nothing_heavy():
    code = "import sys, codecourt.analysis.languages; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not [name for name in loaded.split() if name.startswith(("pydantic", "tree_sitter_"))]


@pytest.mark.parametrize(
    "source",
    ["x = a" + " < a" * 5000, "match s:\n case a" + ".a" * 5000 + ": pass"],
    ids=["comparison", "pattern"],
)
def test_what_is_flat_in_the_syntax_does_not_become_deep(source):
    assert show(lower(source, "a.py").body).startswith(("x = Opaque(a, a,", "Switch(s, {Case({?}"))
