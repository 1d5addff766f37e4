"""Where data goes in Python."""

from tests.flows.handlers import flask_app
from tests.marked import check_marks


def test_order_constants_and_branches(write_tree):
    bodies = """
        x = "ls"
        os.system(x)  # ~command-injection

        c = "ls"
        os.system(c)  # ~command-injection
        c = x

        os.system(x if 2 * 3 > 7 else "ls")  # ~command-injection
        os.system(x if y else "ls")  # !command-injection
        os.system(y and x or "ls")  # !command-injection

        return "done"
        os.system(x)

        LOCKED = True

        def unlock():
            global LOCKED
            LOCKED = False

        if not LOCKED:
            os.system(x)  # !command-injection

        match "b":
            case "a":
                os.system(x)
            case str() if y:
                os.system(x)  # !command-injection
            case "b":
                os.system(y)  # !command-injection

        if (c := x.strip()):
            os.system(c)  # !command-injection

        a, b = "ls", x
        a, b = b, a
        os.system(a)  # !command-injection
        os.system(b)  # ~command-injection

        os.system("ls %s %d" % ("-l", x))  # ~command-injection
        os.system("ls %(a)s" % {"a": x})  # !command-injection
        os.system("ls %*s" % (4, x))  # !command-injection
        os.system("ls {1}".format(x, "-l"))  # ~command-injection
        os.system("ls {a}".format(a=x))  # !command-injection
        os.system(f"ls {x!r:>9}")  # !command-injection
    """
    check_marks(write_tree(flask_app(bodies)))


def test_loops_and_exceptions(write_tree):
    bodies = """
        c = "ls"
        for _ in range(3):
            os.system(c)  # !command-injection
            c = x

        c = shlex.quote(y)
        for _ in range(3):
            os.system(c)  # !command-injection
            c = x

        a = b = "ls"
        while more():
            os.system(a)  # !command-injection
            a = b
            b = x

        c = x
        for _ in y:
            c = "ls"
        os.system(c)  # !command-injection

        while True:
            c = x
            if y:
                break
            c = "ls"
        os.system(c)  # !command-injection

        c = "ls"
        try:
            c = x
            risky()
            c = "ls"
        except OSError:
            os.system(c)  # !command-injection

        c = "ls"
        try:
            if y:
                c = x
                return "early"
        finally:
            os.system(c)  # !command-injection

        c = "ls"
        try:
            if y:
                c = x
                raise ValueError
        except ValueError:
            os.system(c)  # !command-injection

        try:
            int(x)
        except ValueError:
            pass
        os.system("kill " + x)  # !command-injection

        try:
            int(x)
        except ValueError:
            abort(400)
        os.system("kill " + x)  # ~command-injection
    """
    check_marks(write_tree(flask_app(bodies)))


def test_containers_and_aliases(write_tree):
    bodies = """
        d = {"a": x, "b": "ls"}
        os.system(d["a"])  # !command-injection
        os.system(d["b"])  # ~command-injection
        os.system(d.get(y))  # !command-injection
        d["a"] = "ls"
        os.system(d["a"])  # ~command-injection

        os.system({"list": "ls", "who": "id"}[x])  # ~command-injection
        os.system({"list": "ls"}.get(x, x))  # !command-injection

        a = ["ls"]
        b = a
        b.append(x)
        os.system(" ".join(a))  # !command-injection

        a = ["ls", x, "id"]
        a.pop(0)
        os.system(a[0])  # !command-injection
        os.system(a[1])  # ~command-injection

        a = ["ls"]
        a += [x]
        os.system(" ".join(a))  # !command-injection

        inner = {}
        outer = {"inner": inner}
        inner["c"] = x
        os.system(outer["inner"]["c"])  # !command-injection

        outer = {"inner": {"c": "ls"}}
        inner = outer["inner"]
        inner["c"] = x
        os.system(outer["inner"]["c"])  # !command-injection

        os.system(" ".join(f"{k}={v}" for k, v in request.args.items()))  # !command-injection
        os.system(" ".join([str(int(each)) for each in x.split(",")]))  # ~command-injection
        os.system(" ".join(map(shlex.quote, [x, y])))  # ~command-injection
        os.system(" ".join({x, y} - {"rm"}))  # !command-injection

        d = {}
        d[x] = 1
        os.system(" ".join(d.keys()))  # ?command-injection

        for key in {x: 1}:
            os.system(key)  # ?command-injection

        first, *rest = ["ls", x]
        os.system(rest[0])  # !command-injection

        a = ["ls"]
        a.insert(0, x)
        os.system(a[0])  # !command-injection

        a = ["ls", x]
        a.reverse()
        os.system(a[0])  # !command-injection

        d = {}
        d.setdefault("c", x)
        os.system(d["c"])  # !command-injection
    """
    check_marks(write_tree(flask_app(bodies)))


def test_functions_classes_and_closures(write_tree):
    bodies = """
        def second(a, b="ls", *rest, **named):
            return b

        os.system(second(x))  # ~command-injection
        os.system(second("ls", x))  # !command-injection
        os.system(second(b=x, a="ls"))  # !command-injection
        os.system(second(*[x, "ls"]))  # ~command-injection
        os.system(second(**{"a": 1, "b": x}))  # !command-injection

        def fill(into, value):
            into["c"] = value

        d = {"c": "ls"}
        fill(d, x)
        os.system(d["c"])  # !command-injection

        class Job:
            def __init__(self, command):
                self.command, self.label = command, "job"
            @property
            def line(self):
                return "nice " + self.command
            @classmethod
            def of(cls, command):
                return cls(command)
            def run(self):
                os.system(self.command)  # !command-injection

        class Urgent(Job):
            def __init__(self, command):
                super().__init__(command + " --now")

        Urgent(x).run()
        os.system(Job(x).line)  # !command-injection
        os.system(Job.of(x).command)  # !command-injection
        os.system(Job(x).label)  # ~command-injection

        c = "ls"
        def later():
            os.system(c)  # !command-injection
        c = x
        later()

        c = "ls"
        def change():
            nonlocal c
            c = x
        change()
        os.system(c)  # !command-injection

        def prefixer(start):
            return lambda rest: start + rest

        os.system(prefixer(x)(" -l"))  # !command-injection
        os.system(prefixer("ls")(" -l"))  # ~command-injection

        def each_word(text):
            yield from text.split()

        for word in each_word(x):
            os.system(word)  # !command-injection

        def repeat(text, times):
            return text if times == 0 else repeat(text + "!", times - 1)

        os.system(repeat(x, 3))  # !command-injection

        def swap(a, b, times):
            return a if times == 0 else swap(b, a, times - 1)

        os.system(swap("ls", x, 3))  # !command-injection

        def logged(function):
            def wrapper(*args, **named):
                return function(*args, **named)
            return wrapper

        @logged
        async def launch(command):
            os.system(command)  # !command-injection

        import asyncio

        asyncio.run(launch(x))
    """
    check_marks(write_tree(flask_app(bodies)))


def test_across_files(write_tree):
    bodies = """
        from shop import store, tidy
        from shop.store import Store as Books

        store.find(x)
        Books().count(tidy(x))
    """
    files = {
        "shop/__init__.py": "from .text import *",
        "shop/text.py": "def tidy(text):\n    return int(text)",
        "shop/store.py": """
            import sqlite3
            db = sqlite3.connect("shop.db")
            def find(title):
                db.execute("select * from books where title = ?", (title,))
                db.execute(f"select * from books where title = '{title}'")  # !sql-injection
            class Store:
                def count(self, year):
                    db.execute(f"select count(*) from books where year = {year}")  # ~sql-injection
        """,
    }
    check_marks(write_tree(flask_app(bodies) | files))


def test_input_of_unknown_origin(write_tree):
    library = """
        import os, sys, elsewhere
        def unpack(name):
            os.system("tar xf " + name)  # !command-injection
        def run(command):
            os.system(command)  # ?command-injection
        def guess():
            os.system("ls " + elsewhere.folder())  # ?command-injection
        def main():
            os.system("ls " + sys.argv[1])  # ~command-injection
        def listing(folder):
            os.system("ls " + folder)  # ~command-injection
        listing("/srv")
    """
    check_marks(write_tree({"tool.py": library}))


def test_a_test_file_that_shipped_code_imports_is_shipped(write_tree):
    helper = "import os\ndef run(name):\n    os.system('ls ' + name)  # !command-injection\n"
    app = flask_app("from tests.tools import run\n\nrun(x)")
    hidden = check_marks(write_tree(app | {"tests/tools.py": helper}))
    plain = check_marks(
        write_tree(flask_app("from tools import run\n\nrun(x)") | {"tools.py": helper}, "plain")
    )
    assert [each.severity for each in hidden.findings] == [each.severity for each in plain.findings]
