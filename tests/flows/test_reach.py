"""Code that is not interpreted must be code that could hold no finding."""

import pytest

import codecourt
from tests.marked import check_marks


def test_a_component_that_nothing_renders_is_still_read(write_tree):
    code = """
        export function Note({ text }) {
          return <p dangerouslySetInnerHTML={{ __html: text }} />; // ?xss
        }
        function Banner({ text }) {
          return <p dangerouslySetInnerHTML={{ __html: text }} />; // !xss
        }
        export const Page = () => <Banner text={window.location.hash} />;
    """
    check_marks(write_tree({"page.jsx": code}))


def test_input_kept_in_a_global_reaches_the_handlers_defined_before(write_tree):
    code = """
        from flask import Flask, request
        app = Flask(__name__)
        comments = []

        @app.get("/")
        def show():
            return "<br>".join(comments)  # !xss

        @app.post("/")
        def add():
            comments.append(request.form["text"])
            return {}
    """
    check_marks(write_tree({"app.py": code}))


def test_routes_are_found_inside_a_callback_of_the_top_level(write_tree):
    files = {
        "server.js": """
            const app = require("express")();
            require("mongodb").connect("db", () => require("./pages")(app));
        """,
        "pages.js": """
            module.exports = (site) => site.get("/", (q, r) => r.send("Hi " + q.query.name)); // !xss
        """,
    }
    assert [route.url for route in check_marks(write_tree(files)).routes] == ["/"]


def test_a_command_line_argument_is_the_operators_own(write_tree):
    code = """
        import os, click

        @click.command()
        def translate(lang):
            os.system("pybabel init -l " + lang)  # ~command-injection
    """
    check_marks(write_tree({"cli.py": code}))


def test_input_written_into_the_programs_own_files_is_code(write_tree):
    code = """
        from flask import request

        def save():
            open("plugins/extra.py", "w").write(request.form["text"])  # !code-injection
            open("notes/extra.txt", "w").write(request.form["text"])
    """
    check_marks(write_tree({"app.py": code}))


@pytest.mark.parametrize(
    ("launcher", "text"),
    [
        ("Dockerfile", 'FROM python\nCMD ["python", "examples/server.py"]'),
        ("Procfile", "web: gunicorn examples.server:app"),
        ("pyproject.toml", '[project.scripts]\nserve = "examples.server:main"'),
        (
            "urls.py",
            'from django.urls import include, path\nurlpatterns = [path("", include("examples.server"))]',
        ),
        ("notes.md", "Try examples/server.py"),
    ],
)
def test_an_example_that_is_started_or_routed_to_ships(write_tree, launcher, text):
    code = """
        import os
        from flask import Flask, request
        app = Flask(__name__)

        @app.get("/")
        def ping():
            os.system("ping " + request.args["host"])  # !command-injection
    """
    (finding,) = check_marks(
        write_tree({"examples/server.py": code, "core.py": "VERSION = 1", launcher: text})
    ).findings
    assert (finding.severity == "critical") == (launcher != "notes.md")


def test_a_name_that_promises_safety_does_not_cover_for_a_body_that_does_nothing(write_tree):
    code = """
        import os, vetting
        from flask import request

        def clean(text):
            return text.strip()

        def is_safe(text):
            return True

        def ping():
            os.system("ping " + clean(request.args["a"]))  # !command-injection
            os.system("ping " + vetting.clean(request.args["b"]))  # ?command-injection
            if is_safe(request.args["c"]):
                os.system("ping " + request.args["c"])  # !command-injection
    """
    check_marks(write_tree({"app.py": code}))


def test_a_php_reference_parameter_changes_the_callers_variable(write_tree):
    code = """<?php
        function fill(&$out) { $out = $_GET['folder']; }
        $folder = "x";
        fill($folder);
        system("ls " . $folder); // !command-injection
    """
    check_marks(write_tree({"list.php": code}))


def test_a_wsgi_application_is_known_by_its_parameters(write_tree):
    code = """
        def application(environ, start_response):
            start_response("200 OK", [("Content-Type", "text/html")])
            if environ["PATH_INFO"] == "/agent":
                return [environ["HTTP_X_CLIENT"].encode()]
            return [("<p>Hello, %s</p>" % environ["HTTP_X_NAME"]).encode()]  # !xss
    """
    check_marks(write_tree({"app.py": code}))


def test_whoever_chooses_an_address_chooses_the_response(write_tree):
    code = """
        import pickle, requests
        from flask import request

        def load():
            n = request.args["name"]
            pickle.loads(requests.get(request.args["url"]).content)  # !unsafe-deserialisation
            pickle.loads(requests.get("https://a.example/" + n).content)  # ?unsafe-deserialisation
    """
    check_marks(write_tree({"app.py": code}))


def test_a_tls_check_that_the_operator_may_switch_off_is_only_doubted(write_tree):
    code = """
        import requests

        def fetch(url, settings):
            if settings.insecure:
                return requests.get(url, verify=False)  # ?tls-unverified
            return requests.get(url)

        def push(url):
            requests.post(url, verify=False)  # !tls-unverified
    """
    check_marks(write_tree({"client.py": code}))


def test_a_framework_that_we_do_not_model_leaves_the_case_incomplete(write_tree):
    code = "<?php\nuse Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController;\nclass A {}\n"
    assert codecourt.audit(write_tree({"src/A.php": code})).exit_code == 3


def test_what_another_instance_holds_is_only_doubted(write_tree):
    code = """
        import os
        from flask import request

        class Job:
            def describe(self, text):
                self.text = text

            def announce(self):
                os.system("say " + self.text)  # ?command-injection

        def note():
            Job().describe(request.args["text"])
    """
    check_marks(write_tree({"app.py": code}))
