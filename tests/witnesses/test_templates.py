"""Data that reaches a page through a template, in each language and under each framework's escaping."""

import random

import pytest

import codecourt
from codecourt.analysis.templates.html import Page, Place
from codecourt.analysis.templates.syntax.choice import syntax_of
from codecourt.intake import take
from codecourt.witnesses.base import Scene
from tests.marked import check_marks

FLASK = """
    from flask import Flask, request, render_template
    app = Flask(__name__)

    @app.get("/")
    def home():
        return render_template("{name}", q=request.args["q"], fixed="<b>hi</b>", rows=[request.args["r"]])
"""
EXPRESS = """
    const app = require("express")();
    app.use((req, res, next) => { res.locals.theme = req.cookies.theme; next(); });
    app.get("/", (req, res) =>
      res.render("home", { q: req.query.q, fixed: "x", rows: [{ name: req.query.r }] }));
"""


def check(write_tree, files):
    return check_marks(write_tree(files), ["xss"])


def test_jinja_outputs_and_filters(write_tree):
    page = """
        <p>é {{ q }} {{ q|upper }} {# {{ q|safe }} #} {% raw %}{{ q|safe }}{% endraw %}</p>
        {{ q|safe }} <!-- !xss -->
        {{ q|safe|upper }} <!-- !xss -->
        {{ ("<i>" ~ q)|trim|safe }} <!-- !xss -->
        {{ q|e|safe }} <!-- ~xss -->
        {{ q|int|safe }} <!-- ~xss -->
        {{ fixed|safe }} <!-- ~xss -->
        {{ q|house_style|safe }} <!-- ?xss -->
        {{ missing|safe }} <!-- ?xss -->
        {{ request.args.get("x")|safe }} <!-- !xss -->
        {% set copy = q %}{{ copy|safe }} <!-- !xss -->
        {% for row in rows %}{{ row|safe }}{% endfor %} <!-- !xss -->
        {% if q in ["a", "b"] %}{{ q|safe }}{% endif %} <!-- ~xss -->
        {% autoescape false %}
        {{ q }} <!-- !xss -->
        {{ q|e }}
        {% endautoescape %}
        {{ q }}
    """
    check(write_tree, {"app.py": FLASK.format(name="home.html"), "templates/home.html": page})


def test_places_where_escaping_is_not_enough(write_tree):
    page = """
        <a href="{{ q }}">x</a> <!-- !xss -->
        <a href="/find?q={{ q }}" title="{{ q }}">x</a>
        <a href="{{ request.path }}">x</a> <a href="{{ url_for('home', q=q) }}">x</a>
        <input value={{ q }}> <!-- !xss -->
        <b onclick="go('{{ q }}')">x</b> <!-- !xss -->
        <script>
          let a = {{ q }}; // !xss
          let b = "{{ q }}";
          let c = {{ q|tojson }}; // ~xss
          let d = `{{ q }}`; // !xss
        </script>
    """
    check(write_tree, {"app.py": FLASK.format(name="home.html"), "templates/home.html": page})


def test_the_path_runs_through_layouts_includes_and_macros(write_tree):
    case = check(
        write_tree,
        {
            "app.py": FLASK.format(name="home.html"),
            "templates/home.html": """
                {% extends "base.html" %}{% from "parts.html" import bold %}
                {% block main %}{% for row in rows %}{% include "row.html" %}{% endfor %}
                {{ bold(q) }}{% endblock %}{% block foot %}{{ super() }}{% endblock %}
            """,
            "templates/base.html": """
                <h1>{{ q|safe }}</h1> <!-- !xss -->
                {% block main %}{{ q|safe }}{% endblock %}
                {% block foot %}{{ q|safe }}{% endblock %} <!-- !xss -->
            """,
            "templates/row.html": "<li>{{ row|safe }}</li> <!-- !xss -->",
            "templates/parts.html": "{% macro bold(s) %}<b>{{ s|safe }}</b>{% endmacro %} <!-- !xss -->",
        },
    )
    finding = next(each for each in case.findings if each.path == "templates/row.html")
    assert "request.args" in finding.message


def test_flask_escapes_by_suffix(write_tree):
    files = {"app.py": FLASK.format(name="home.j2"), "templates/home.j2": "<p>{{ q }}</p> <!-- !xss -->"}
    check(write_tree, files)


def test_plain_text_is_no_page(write_tree):
    files = {"app.py": FLASK.format(name="mail.j2"), "templates/mail.j2": "Dear {{ q }},"}
    check(write_tree, files)


def test_variables_that_flask_supplies(write_tree):
    app = """
        from flask import Flask, flash, request, render_template, render_template_string
        app = Flask(__name__)

        @app.context_processor
        def language():
            return {"lang": request.args["lang"]}

        @app.post("/")
        def home():
            flash(request.form["username"])
            return render_template("home.html")

        @app.get("/short")
        def short():
            return render_template_string("<b>{{ q|safe }}</b>", q=request.args["q"])  # !xss
    """
    page = """
        <p>{{ lang|safe }}</p> <!-- !xss -->
        {% for note in get_flashed_messages() %}{{ note|safe }}{% endfor %} <!-- !xss -->
        <input name="username">{{ current_user.username|safe }} <!-- !xss -->
    """
    check(write_tree, {"app.py": app, "templates/home.html": page})


def test_django_views_and_stored_fields(write_tree):
    views = """
        from django.db import models
        from django.shortcuts import render
        from django.urls import path
        from django.views.generic import ListView

        class Note(models.Model):
            pass

        def notes(request):
            Note.objects.create(text=request.POST["text"])
            return render(request, "notes/all.html", {"notes": Note.objects.all()})

        class Notes(ListView):
            model = Note
            template_name = "notes/list.html"

        urlpatterns = [path("", notes), path("list", Notes.as_view())]
    """
    page = """
        {% for note in notes %}<p>
        {{ note.text|safe }} <!-- !xss -->
        {{ note.banner|safe }} <!-- ?xss -->
        {{ note.id|safe }} {{ note.text|default:"none" }} {{ form.text|safe }}
        {% endfor %}
        {% autoescape off %}{{ request.GET.q }}{% endautoescape %} <!-- !xss -->
    """
    case = check(
        write_tree,
        {
            "notes/views.py": views,
            "notes/templates/notes/all.html": page,
            "notes/templates/notes/list.html": """
                {% for n in object_list %}{{ n.text|safe }}{% endfor %} <!-- !xss -->
            """,
        },
    )
    assert any("Note.objects" in each.message for each in case.findings if each.path.endswith("all.html"))


@pytest.mark.parametrize(("setting", "mark"), [("autoescape=False", "<!-- !xss -->"), ("", "")])
def test_aiohttp_takes_the_context_from_the_handler(write_tree, setting, mark):
    app = f"""
        import aiohttp_jinja2
        from aiohttp import web

        @aiohttp_jinja2.template("home.jinja2")
        async def home(request):
            return {{"q": request.query["q"]}}

        app = web.Application()
        app.router.add_get("/", home)
        aiohttp_jinja2.setup(app, {setting})
    """
    check(write_tree, {"app.py": app, "templates/home.jinja2": f"<p>{{{{ q }}}}</p> {mark}"})


@pytest.mark.parametrize(("setting", "mark"), [("", "<!-- !xss -->"), ("autoescape=True", "")])
def test_a_bare_environment_escapes_only_when_told(write_tree, setting, mark):
    app = f"""
        from fastapi import FastAPI
        from jinja2 import Environment
        app, pages = FastAPI(), Environment({setting})

        @app.get("/")
        def home(q: str):
            return pages.get_template("home.html").render(q=q)
    """
    check(write_tree, {"app.py": app, "templates/home.html": f"<p>{{{{ q }}}}</p> {mark}"})


@pytest.mark.parametrize(
    "arguments",
    [
        '"home.html", {"q": q}',
        'request, "home.html", {"q": q}',
        'request=request, name="home.html", context={"q": q}',
    ],
)
def test_fastapi(write_tree, arguments):
    app = f"""
        from fastapi import FastAPI, Request
        from fastapi.templating import Jinja2Templates
        app, pages = FastAPI(), Jinja2Templates(directory="templates")

        @app.get("/")
        def home(request: Request, q: str):
            return pages.TemplateResponse({arguments})
    """
    check(write_tree, {"app.py": app, "templates/home.html": "<p>{{ q }}\n{{ q|safe }} <!-- !xss -->"})


def test_tornado(write_tree):
    app = """
        import tornado.web

        class Home(tornado.web.RequestHandler):
            def get(self):
                self.render("home.html", q=self.get_argument("q"))

        tornado.web.Application([("/", Home)])
    """
    page = """
        {% if q %}<p>{{ q }}{% end %}
        {% raw q %} <!-- !xss -->
        {% raw escape(q) %} <!-- ~xss -->
    """
    check(write_tree, {"app.py": app, "home.html": page})


def test_an_exception_in_a_page_is_a_response(write_tree):
    app = """
        from flask import Flask, render_template
        app = Flask(__name__)

        @app.get("/")
        def home():
            try:
                return work()
            except Exception as failure:
                return render_template("oops.html", failure=failure)
    """
    root = write_tree({"app.py": app, "templates/oops.html": "<pre>{{ failure }}</pre>{{ failure.status }}"})
    hits = [
        hit for hit in Scene(take(str(root)), 1).program.hits("responds") if hit.site.path.endswith(".html")
    ]
    assert [(hit.label, hit.value.origins()) for hit in hits] == [("failure", {"error"})]


@pytest.mark.parametrize(
    "files",
    [
        {
            "views/home.ejs": """
                <p>é <%= q %> <%# q %> <%- include("row", { row: rows[0] }) %></p>
                <%- q %> <!-- !xss -->
                <%- theme; -%> <!-- !xss -->
                <%- locals.q %> <!-- !xss -->
                <%- fixed %> <!-- ~xss -->
                <% rows.forEach(function (row) { %>
                  <%- row.name %> <!-- !xss -->
                <% }) // done %>
                <script>let a = <%= q %>;</script> <!-- !xss -->
            """,
            "views/row.ejs": "<li><%- row.name %></li> <!-- !xss -->",
        },
        {
            "views/home.pug": """
                p= q
                p #{q}
                // p!= q
                p!= q /* !xss */
                p.note(title="a") Hello !{q} /* !xss */
                p!= fixed /* ~xss */
                each row in rows
                  if row
                    li!= row.name /* !xss */
                  else
                    include part
                - var copy = q
                a(title!=copy) /* !xss */
            """,
            "views/part.pug": "b!= q /* !xss */",
        },
        {
            "views/home.hbs": """
                <p>{{q}} {{!-- {{{q}}} --}}</p>
                {{{q}}} <!-- !xss -->
                {{& q}} <!-- !xss -->
                {{{fixed}}} <!-- ~xss -->
                {{#each rows}}
                  {{{name}}} <!-- !xss -->
                  {{{../fixed}}} <!-- ~xss -->
                {{else}}{{> part}}{{/each}}
                {{#each rows as |row|}}{{{row.name}}}{{/each}} <!-- !xss -->
            """,
            "views/partials/part.hbs": "<b>{{{q}}}</b> <!-- !xss -->",
        },
        {"views/home.njk": "<p>{{ q }}\n{{ q | safe }} <!-- !xss -->"},
    ],
    ids=["ejs", "pug", "handlebars", "nunjucks"],
)
def test_express_views(write_tree, files):
    check(write_tree, {"app.js": EXPRESS, **files})


def test_jsp(write_tree):
    page = """
        <%@ page contentType="text/html" %><%-- ${param.q} --%>
        <p>${param.q}</p> <!-- !xss -->
        <c:out value="${param.q}"/>
        <c:out value="${param.q}" escapeXml="false"/> <!-- !xss -->
        ${fn:escapeXml(param.q)} <!-- ~xss -->
        <c:if test="${param.q == 'a'}">a</c:if>
        <% String name = (String) request.getParameter("name"); %>
        <%= name %> <!-- !xss -->
        <% out.println("<b>" + name); %> <!-- !xss -->
    """
    check(write_tree, {"web/home.jsp": page})


def test_thymeleaf(write_tree):
    page = """
        <p th:text="${param.q}">[[${param.q}]]</p>
        <p th:utext="${param.q}"></p> <!-- !xss -->
        <p th:each="q : ${param.q}">[(${q})]</p> <!-- !xss -->
        <p th:utext="${unknown.text}"></p> <!-- ?xss -->
    """
    check(write_tree, {"templates/home.html": page})


def test_a_spring_model_reaches_its_view(write_tree):
    controller = """
        import org.springframework.stereotype.Controller;
        import org.springframework.ui.Model;
        import org.springframework.web.bind.annotation.*;

        @Controller
        public class Home {
            @GetMapping("/")
            public String home(@RequestParam String q, Model model) {
                model.addAttribute("words", q);
                return "home";
            }
        }
    """
    page = '<p th:text="${words}"></p>\n<p th:utext="${words}"></p> <!-- !xss -->'
    check(write_tree, {"Home.java": controller, "templates/home.html": page})


def test_blade(write_tree):
    routes = """<?php
        use Illuminate\\Http\\Request;
        use Illuminate\\Support\\Facades\\Route;
        Route::get('/', function (Request $request) {
            return view('site.home', ['q' => $request->input('q'), 'rows' => [$request->input('r')]]);
        });
    """
    page = """
        <p>{{ $q }} {{-- {!! $q !!} --}} {!! csrf_field() !!}</p>
        {!! '<b>' . $q !!} <!-- !xss -->
        {!! nl2br(e($q)) !!} <!-- ~xss -->
        {!! request('x') !!} <!-- !xss -->
        @foreach ($rows as $key => $row) @include('site.row', ['text' => $row]) @endforeach
    """
    files = {
        "routes/web.php": routes,
        "resources/views/site/home.blade.php": page,
        "resources/views/site/row.blade.php": "<li>{!! $text !!}</li> <!-- !xss -->",
    }
    check(write_tree, files)


@pytest.mark.parametrize(
    ("markup", "place"),
    [
        ("<p>@</p>", Place.TEXT),
        ('<a title="a > b" href="@">', Place.LINK),
        ('<a href="?a=@">', Place.TEXT),
        ('<a data-href="@">', Place.TEXT),
        ("<a hidden id=x@>", Place.UNQUOTED),
        ("<a id=x>a=@", Place.TEXT),
        ('<script type="text/template">@</script>', Place.TEXT),
        ("<script>// it's\nf(@)</script>", Place.SCRIPT),
    ],
)
def test_places(markup, place):
    text = markup.replace("@", "{{ x }}")
    assert Page(text, syntax_of("a.html", text)).place(markup.index("@")) is place


def test_broken_templates_do_no_harm(write_tree):
    spaced = """
        {{ }} {{{ {% %} <% <%- <%= %> ${ } {!! !!} @foreach( ( ) [ ] ' " ` | |safe . , = != : ? é q rows 1 if
        else for in as each set include macro end endif # / > ../ <script> </script> <a th:utext= v-html=
        {@html
    """
    words = [*spaced.split(), "\n", "\n\t"]
    chance = random.Random(7)
    suffixes = ("html", "j2", "ejs", "pug", "hbs", "jsp", "vue", "svelte", "blade.php")
    files = {
        f"views/page{number}.{suffix}": "<p> "
        + "".join(word + chance.choice(("", " ")) for word in chance.choices(words, k=80))
        for suffix in suffixes
        for number in range(25)
    }
    case = codecourt.audit(write_tree({"app.js": EXPRESS, **files}), only=["code"])
    assert [witness.failure for witness in case.coverage.witnesses] == [None]
