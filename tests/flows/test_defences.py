"""Guards and sanitisers: those that hold acquit, and those that can be passed do not."""

import pytest

from tests.flows.handlers import express_app, flask_app
from tests.marked import check_marks

PYTHON = {
    "allow-lists": """
        if x in ("ls", "id"):
            os.system(x)  # ~command-injection
            os.system(y)  # !command-injection
        os.system(x)  # !command-injection

        if x not in {"ls", "id"}:
            print("odd")
        os.system(x)  # !command-injection

        if x not in {"ls", "id"}:
            x = "ls"
        os.system(x)  # ~command-injection

        if x == "ls" or x == "id":
            os.system(x)  # ~command-injection
        if x == "ls" or y:
            os.system(x)  # !command-injection
        if x in y.split(","):
            os.system(x)  # !command-injection
        if x.split()[0] in ("ls", "id"):
            os.system(x)  # !command-injection

        if x[:2] == "ls":
            os.system(x[2:])  # !command-injection

        if re.sub(r"\\W", "", x).isalnum():
            os.system(x)  # !command-injection

        if x.replace("-", "").isalnum():
            os.system("ls " + x)  # ~command-injection

        words = x.split()
        if any(word.isalnum() for word in words):
            os.system(" ".join(words))  # !command-injection

        for word in x.split():
            if word.isalnum():
                break
        os.system(x)  # !command-injection

        for word in x.split():
            if not word.isalnum():
                break
        os.system(x)  # !command-injection

        words = request.args.getlist("w")
        for word in words:
            if not word.isalnum():
                abort(400)
        os.system(" ".join(words))  # ~command-injection
    """,
    "patterns": r"""
        if re.fullmatch(r"[\w.-]+", x):
            os.system("ping " + x)  # ~command-injection
        if re.match(r"[\w.-]+", x):
            os.system("ping " + x)  # !command-injection
        if re.match(r"^[\w.-]+$", x) is not None:
            os.system("ping " + x)  # ~command-injection
        if re.match(r"^\w+$", x, re.MULTILINE):
            os.system("ping " + x)  # !command-injection
        if re.match(r"(?m)^\w+$", x):
            os.system("ping " + x)  # !command-injection
        if re.match(r"^\w+$", x, re.I):
            os.system("ping " + x)  # ~command-injection
        if re.search(r"^a|b$", x):
            os.system("ping " + x)  # !command-injection
        if re.fullmatch(r"[\w\s]+", x):
            os.system("ping " + x)  # !command-injection
        if re.fullmatch(r".+\.txt", x):
            os.system("cat " + x)  # !command-injection
        if not re.search(r"[^a-z]", x):
            os.system("ping " + x)  # ~command-injection

        os.system("ping " + re.sub(r"[^\w.]", "", x))  # ~command-injection
        os.system("ping " + re.sub(r"[^\w.]", "", x, count=1))  # !command-injection
        os.system("ping " + re.sub(r"([^\w.])", r" \1", x))  # !command-injection
    """,
    "deny-lists": """
        if ";" in x:
            abort(400)
        os.system("ping " + x)  # !command-injection

        if re.search(r"[;|&$`]", x):
            abort(400)
        os.system("ping " + x)  # !command-injection

        if "'" not in x:
            db.execute(f"select 1 from t where a = '{x}'")  # ~sql-injection
            db.execute(f"select 1 from t where a = {x}")  # !sql-injection
            db.execute(f'select 1 from t where a = "{x}"')  # !sql-injection
            os.system(f"echo '{x}'")  # ~command-injection

        if "'" not in x[:8]:
            db.execute(f"select 1 from t where a = '{x}'")  # !sql-injection
        if "'" not in y.split(",")[0]:
            db.execute(f"select 1 from t where a = '{y}'")  # !sql-injection

        if x.startswith("'") and x.endswith("'") and "'" not in x[1:-1]:
            eval(x)  # ~code-injection
        if "'" not in y[1:-1]:
            db.execute(f"select 1 from t where a = '{y}'")  # !sql-injection

        return "<p>" + x.replace("<script>", "")  # !xss

        return "<p>" + x.replace("<", "&lt;")  # ~xss

        return '<p title="' + x.replace("<", "&lt;") + '">'  # !xss

        return "<p>it's " + '<b title="' + x.replace("'", "") + '">'  # !xss
    """,
    "escaping": """
        return f"<p>{html.escape(x)}</p>"  # ~xss

        return f"<p class={html.escape(x)}>"  # !xss

        return f"<script>show({html.escape(x)})</script>"  # !xss

        return f"<p>{html.unescape(html.escape(x))}</p>"  # !xss

        return f"<p>{unquote(html.escape(x))}</p>"  # !xss

        return f"<p>{html.escape(unquote(x))}</p>"  # ~xss

        return "<p>" + html.escape(x).replace("&lt;", "<")  # !xss

        db.execute("select 1 from t where a = " + html.escape(x))  # !sql-injection
        os.system("ls " + html.escape(x))  # !command-injection
        os.system("ls " + shlex.quote(x))  # ~command-injection
        os.system(f'ls "{shlex.quote(x)}"')  # !command-injection
        subprocess.run(["ls", x])
        subprocess.run(["sh", "-c", x])  # !command-injection

        html.escape(x)
        return "<p>" + x  # !xss
    """,
    "paths": """
        open("/srv/" + os.path.basename(x))  # ~path-traversal
        open("/srv/" + x.replace("../", ""))  # !path-traversal

        if ".." in x:
            abort(400)
        open("/srv/" + x)  # ~path-traversal
        open(x)  # !path-traversal
        open(Path("/srv") / x)  # !path-traversal
        open(os.path.join("/srv", x))  # !path-traversal
        open("/srv/" + unquote(x))  # !path-traversal

        if ".." in x or x.startswith("/"):
            abort(400)
        open(os.path.join("/srv", x))  # ~path-traversal

        full = os.path.join("/srv", x)
        if full.startswith("/srv/"):
            open(full)  # !path-traversal
            open(os.path.abspath(full))  # !path-traversal

        full = os.path.join("/srv", x)
        if os.path.realpath(full).startswith("/srv/"):
            open(full)  # ~path-traversal

        full = (Path("/srv") / x).resolve()
        if full.is_relative_to("/srv"):
            full.read_text()  # ~path-traversal

        full = os.path.abspath(os.path.join("/srv", x))
        if os.path.commonpath([full, "/srv"]) == "/srv":
            open(full)  # ~path-traversal

        full = Path("/srv") / x
        full.relative_to("/srv")
        full.read_text()  # !path-traversal

        full = (Path("/srv") / x).resolve()
        full.relative_to("/srv")
        full.read_text()  # ~path-traversal
    """,
    "hosts": """
        requests.get("https://api.example.com/" + x)  # ~ssrf
        requests.get("https://api.example.com" + x)  # !ssrf
        requests.get(f"{os.environ['SCHEME']}://{x}/status")  # !ssrf
        requests.get(f"https://{quote(x)}/status")  # !ssrf
        requests.get(urljoin("https://api.example.com/", x))  # !ssrf
        requests.get(urljoin("https://api.example.com/", "users/" + x))  # ~ssrf

        if urlparse(x).hostname in ("a.example.com", "b.example.com"):
            requests.get(x)  # ~ssrf
        if urlparse(x).hostname not in ("localhost", "intranet"):
            requests.get(x)  # !ssrf
        if urlparse(x).scheme == "https":
            requests.get(x)  # !ssrf
        if urlparse(x).hostname.endswith(".example.com"):
            requests.get(x)  # ~ssrf
        if urlparse(x).hostname.endswith("example.com"):
            requests.get(x)  # !ssrf
        if "example.com" in x:
            requests.get(x)  # !ssrf
        if x.startswith("https://example.com"):
            requests.get(x)  # !ssrf
        if x.startswith("https://example.com/"):
            requests.get(x)  # ~ssrf
        if x.startswith(("https://a.example/", "https://www.example.com")):
            requests.get(x)  # !ssrf
        if x.startswith("https://example.com/") or x.startswith("http"):
            requests.get(x)  # !ssrf

        if x.startswith("/"):
            return redirect(x)  # !open-redirect
        return redirect("/search?q=" + x)  # ~open-redirect
    """,
    "helpers": """
        def is_word(text):
            return bool(re.fullmatch(r"\\w+", text))

        def demand_word(text):
            if not text.isalnum():
                raise ValueError(text)

        def is_valid(text):
            return ";" not in text

        def sanitise(text):
            return text.replace(";", "")

        def word_or_none(text):
            return text if text.isalnum() else None

        import elsewhere

        if is_word(x):
            os.system("ls " + x)  # ~command-injection
        is_word(y)
        os.system("ls " + y)  # !command-injection

        demand_word(x)
        os.system("ls " + x)  # ~command-injection

        if y:
            demand_word(x)
        os.system("ls " + x)  # !command-injection

        if is_valid(x):
            os.system("ls " + x)  # !command-injection
        os.system("ls " + sanitise(y))  # !command-injection
        os.system("ls " + word_or_none(y))  # ~command-injection
        os.system("ls " + elsewhere.sanitise(y))  # ?command-injection
    """,
}

JAVASCRIPT = {
    "allow-lists": """
        if (["ls", "id"].includes(x)) exec(x); // ~command-injection
        if (["ls", "id"].indexOf(x) !== -1) exec(x); // ~command-injection
        if (["ls", "id"].indexOf(x) < 0) exec(x); // !command-injection
        if (["ls", "id"].indexOf(x)) exec(x); // !command-injection
        if (["ls", "id"].indexOf(x) <= 0) return;
        exec(x); // ~command-injection

        if (new Set(["ls"]).has(x)) exec(x); // ~command-injection
        if (x.includes("ls")) exec(x); // !command-injection
        if (typeof x === "string") exec(x); // !command-injection
        if (parseInt(x) > 0) exec("kill " + x); // !command-injection
        if (parseInt(x) === 1) exec("kill " + x); // !command-injection
        if (Number.isInteger(parseInt(x))) exec("kill " + x); // !command-injection
        if (x.length === 4) exec(x); // !command-injection

        if (!["ls"].includes(x)) res.status(400).end();
        exec(x); // !command-injection

        const words = x.split(" ");
        if (words.some((word) => /^\\w+$/.test(word))) exec(words.join(" ")); // !command-injection
        if (words.every((word) => /^\\w+$/.test(word))) exec(words.join(" ")); // ~command-injection

        if (x.indexOf("'") > 0) return;
        db.query(`select 1 from t where a = '${x}'`); // !sql-injection
    """,
    "patterns": r"""
        if (/^\w+$/.test(x)) exec("ls " + x); // ~command-injection
        if (/\w+/.test(x)) exec("ls " + x); // !command-injection
        if (/^\w+$/m.test(x)) exec("ls " + x); // !command-injection
        if (x.match(/^\d+$/)) exec("ls " + x); // ~command-injection

        res.send("<p>" + x.replace(/</g, "&lt;")); // ~xss
        res.send("<p>" + x.replace(/</, "&lt;")); // !xss
        res.send("<p>" + x.replace("<", "&lt;")); // !xss
        res.send("<p>" + x.replace(/<script>/gi, "")); // !xss
        res.send("<p>" + x.replace(/[<>&]/g, (c) => `&#${c.charCodeAt(0)};`)); // ~xss
        res.send("<p>" + x.replace(/[<>&]/g, (c) => ({ "<": "&lt;", ">": "&gt;", "&": "&amp;" })[c])); // ~xss
        res.send("<p>" + decodeURIComponent(encodeURIComponent(x))); // !xss
    """,
    "paths and hosts": """
        const full = path.join("/srv", x);
        fs.readFileSync(full); // !path-traversal
        if (x.startsWith("docs/")) fs.readFileSync(full); // !path-traversal
        if (full.startsWith("/srv/")) fs.readFileSync(full); // ~path-traversal
        if (full.indexOf("/srv/") === 0) fs.readFileSync(full); // ~path-traversal
        if (!path.relative("/srv", full).startsWith("..")) fs.readFileSync(full); // ~path-traversal
        if (!x.includes("..")) fs.readFileSync(full); // ~path-traversal
        if (!x.startsWith("..")) fs.readFileSync(full); // !path-traversal

        if (new URL(x).hostname === "example.com") fetch(x); // ~ssrf
        if (new URL(x).protocol === "https:") fetch(x); // !ssrf
        fetch(new URL(x, "https://example.com")); // !ssrf
        fetch(new URL("/users/" + x, "https://example.com")); // ~ssrf
        fetch(`https://${encodeURIComponent(x)}/`); // !ssrf

        if (x.startsWith("/") && !x.startsWith("//")) res.redirect(x); // ~open-redirect
        res.redirect("/" + x); // !open-redirect
    """,
}


@pytest.mark.parametrize("kind", PYTHON)
def test_python(kind, write_tree):
    check_marks(write_tree(flask_app(PYTHON[kind])))


@pytest.mark.parametrize("kind", JAVASCRIPT)
def test_javascript(kind, write_tree):
    check_marks(write_tree(express_app(JAVASCRIPT[kind])))
