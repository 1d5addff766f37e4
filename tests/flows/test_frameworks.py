"""Each framework's ways in and out, written as its manual writes them."""

import pytest

from tests.marked import check_marks

APPS = {
    "flask.py": """
        import os, pickle, yaml
        from flask import Blueprint, Flask, jsonify, render_template_string, request, send_file
        from flask.views import MethodView
        pages = Blueprint("pages", __name__)
        @pages.route("/<name>/<int:number>")
        def show(name, number):
            os.system(f"seq {number}")  # ~command-injection
            render_template_string("{{ name }}", name=name)
            render_template_string(name)  # !template-injection
            pickle.loads(request.cookies["cart"].encode())  # !unsafe-deserialisation
            yaml.safe_load(request.data)
            send_file(request.json["file"])  # !path-traversal
            if number:
                return jsonify(name=name)
            return f"<h1>{name}</h1>", 200  # !xss
        @pages.route("/about")
        def about():
            return "<p>" + request.path
        @pages.route("/help/<topic>")
        def help(topic):
            return "<p>" + request.path  # !xss
        class Item(MethodView):
            def get(self, key):
                return {"value": eval(key)}  # !code-injection
        app = Flask(__name__)
        app.register_blueprint(pages)
        app.add_url_rule("/item/<key>", view_func=Item.as_view("item"))
    """,
    "django.py": """
        from django.db import connection, models
        from django.http import HttpResponse, JsonResponse
        from django.shortcuts import redirect
        from django.urls import path
        from django.utils.html import format_html
        from django.utils.http import url_has_allowed_host_and_scheme
        from django.views import View
        class Book(models.Model):
            title = models.TextField()
        def search(request, title):
            Book.objects.filter(title=title)
            Book.objects.raw("select * from book where title = %s", [title])
            Book.objects.raw(f"select * from book where title = '{title}'")  # !sql-injection
            with connection.cursor() as cursor:
                cursor.execute("select * from book order by " + request.GET["by"])  # !sql-injection
            HttpResponse(format_html("<b>{}</b>", title))
            JsonResponse({"title": title})
            return HttpResponse(f"<b>{title}</b>")  # !xss
        class Onward(View):
            def post(self, request):
                to = self.request.POST.get("next")
                if url_has_allowed_host_and_scheme(to, None):
                    return redirect(to)  # ~open-redirect
                return redirect(to)  # !open-redirect
        urlpatterns = [path("s/<title>", search), path("go", Onward.as_view())]
    """,
    "fastapi.py": """
        import os, httpx
        from typing import Annotated, Literal
        from fastapi import Depends, FastAPI, Header, WebSocket
        from fastapi.responses import HTMLResponse
        from pydantic import BaseModel
        app = FastAPI()
        class Job(BaseModel):
            name: str
        def folder(name: str):
            return name
        @app.post("/jobs")
        async def add(job: Job, mode: Literal["a", "b"], hook: Annotated[str, Header()], at=Depends(folder)):
            os.system("run " + job.name)  # !command-injection
            os.system("run " + mode)  # ~command-injection
            open(at)  # !path-traversal
            async with httpx.AsyncClient() as client:
                await client.get(hook)  # !ssrf
            return f"<b>{job.name}</b>"
        @app.get("/page", response_class=HTMLResponse)
        def page(name: str):
            return f"<b>{name}</b>"  # !xss
        @app.websocket("/live")
        async def live(socket: WebSocket):
            os.system(await socket.receive_text())  # !command-injection
            async for line in socket.iter_text():
                os.system(line)  # !command-injection
    """,
    "aiohttp.py": """
        import os
        from aiohttp import web
        routes = web.RouteTableDef()
        @routes.post("/{name}")
        async def greet(call):
            os.system((await call.post())["line"])  # !command-injection
            web.Response(text=call.match_info["name"])
            return web.Response(text=call.match_info["name"], content_type="text/html")  # !xss
        @routes.get("/live")
        async def live(call):
            socket = web.WebSocketResponse()
            await socket.prepare(call)
            async for message in socket:
                os.system(message.data)  # !command-injection
    """,
    "tornado.py": """
        import os, tornado.web, tornado.websocket
        class Page(tornado.web.RequestHandler):
            def get(self, name):
                self.write({"name": name})
                self.write("<b>" + name)  # !xss
                os.system(self.get_argument("line"))  # !command-injection
                eval(self.request.body)  # !code-injection
        class Live(tornado.websocket.WebSocketHandler):
            def on_message(self, message):
                os.system(message)  # !command-injection
        tornado.web.Application([(r"/p/(.*)", Page), (r"/live", Live)])
    """,
    "servers.py": """
        import os
        from http.server import BaseHTTPRequestHandler
        from urllib.parse import parse_qs, urlparse
        def application(environ, start_response):
            os.system(parse_qs(environ["QUERY_STRING"])["line"][0])  # !command-injection
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                name = parse_qs(urlparse(self.path).query)["name"][0]
                open(name)  # !path-traversal
                self.wfile.write(f"<b>{name}</b>".encode())  # !xss
    """,
    "graphene.py": """
        import os, graphene
        class Query(graphene.ObjectType):
            file = graphene.String(name=graphene.String())
            def resolve_file(root, info, name):
                return open(name).read()  # !path-traversal
        class Run(graphene.Mutation):
            def mutate(self, info, **given):
                os.system(given["line"])  # !command-injection
    """,
    "strawberry.py": """
        import os, strawberry
        @strawberry.type
        class Query:
            @strawberry.field
            def file(self, name: str, count: int) -> str:
                os.system(f"seq {count}")  # ~command-injection
                return open(name).read()  # !path-traversal
            @strawberry.mutation(description="Runs a line.")
            def run(self, line: str) -> int:
                return os.system(line)  # !command-injection
    """,
    "ariadne.py": """
        from ariadne import QueryType
        query = QueryType()
        @query.field("file")
        def file(parent, info, name):
            open(parent.name)
            return open(name).read()  # !path-traversal
    """,
    "sockets.py": """
        import os, socketio
        from channels.generic.websocket import WebsocketConsumer
        from flask_socketio import SocketIO
        live, server = SocketIO(), socketio.AsyncServer()
        @live.on("run")
        def run(message):
            os.system(message["line"])  # !command-injection
        @server.event
        async def read(sid, name):
            open(sid)
            open(name)  # !path-traversal
        class Consumer(WebsocketConsumer):
            def receive(self, text_data):
                os.system(text_data)  # !command-injection
    """,
    "models.py": """
        import json, sqlite3, subprocess
        from anthropic import Anthropic
        from openai import OpenAI
        def act(task):
            reply = OpenAI().chat.completions.create(model="m", messages=task).choices[0].message
            subprocess.run(reply.content, shell=True)  # !command-injection
            query = json.loads(reply.tool_calls[0].function.arguments)["query"]
            sqlite3.connect("shop.db").execute(query)  # !sql-injection
            eval(Anthropic().messages.create(model="m", messages=task).content[0].text)  # !code-injection
    """,
    "express.js": """
        const express = require("express"), { execFile, spawn } = require("child_process");
        const pool = new (require("pg").Pool)(), User = require("mongoose").model("User");
        const api = express.Router();
        const wrap = (handler) => (a, b, c) => handler(a, b, c).catch(c);
        api.post("/:name", wrap(async ({ params, body }, out) => {
          await pool.query("select * from t where a = $1", [params.name]);
          await pool.query(`select * from t where a = '${params.name}'`); // !sql-injection
          await User.findOne({ name: body.name }); // !nosql-injection
          await User.findOne({ name: String(body.name) });
          execFile("ls", [params.name]);
          spawn("ls", [params.name], { shell: true }); // !command-injection
          out.json({ name: params.name });
          out.status(404).send(`<b>${params.name}</b>`); // !xss
        }));
        express().use("/api", api);
    """,
    "koa.js": """
        const Router = require("@koa/router"), fs = require("fs");
        new Router().post("/:name", async (c) => {
          fs.readFileSync(c.params.name); // !path-traversal
          eval(c.request.body.code); // !code-injection
          c.body = { name: c.query.name };
          c.body = `<b>${c.query.name}</b>`; // !xss
        });
    """,
    "fastify.js": """
        const server = require("fastify")();
        server.get("/", { schema: {} }, async (q, out) => {
          await fetch(q.query.url); // !ssrf
          out.type("text/html").send(`<b>${q.query.name}</b>`); // !xss
        });
        server.route({ method: "POST", url: "/run", handler: (q) => eval(q.body.code) }); // !code-injection
    """,
    "app/api/[name]/route.ts": """
        import { exec } from "child_process";
        export async function POST(call: Request, { params }) {
          exec((await call.json()).line); // !command-injection
          exec((await params).name); // !command-injection
          await fetch(new URL(call.url).searchParams.get("url")); // !ssrf
        }
    """,
    "actions.ts": """
        "use server";
        import { exec } from "child_process";
        export async function run(form: FormData) {
          exec(form.get("line") as string); // !command-injection
        }
    """,
    "http.js": """
        const fs = require("fs"), url = require("url");
        require("http").createServer((q, out) => {
          fs.createReadStream("." + url.parse(q.url).pathname).pipe(out); // !path-traversal
          let body = "";
          q.on("data", (chunk) => { body += chunk; });
          q.on("end", () => eval(body)); // !code-injection
        });
    """,
    "apollo.js": """
        const { ApolloServer } = require("@apollo/server"), fs = require("fs");
        const resolvers = {
          Query: { file: (parent, { name }) => fs.readFileSync(name) }, // !path-traversal
          File: { size: (parent) => fs.statSync(parent.name) },
          Mutation: { async run(_, given) { return eval(given.code); } }, // !code-injection
        };
        new ApolloServer({ typeDefs: "", resolvers });
    """,
    "sockets.js": """
        const { exec } = require("child_process"), { WebSocketServer } = require("ws");
        require("socket.io")(3000).on("connection", (client) => {
          client.on("run", ({ line }) => exec(line)); // !command-injection
        });
        new WebSocketServer({ port: 3001 }).on("connection", (client) => {
          client.on("message", (data) => exec(JSON.parse(data).line)); // !command-injection
        });
    """,
    "models.js": """
        import OpenAI from "openai";
        import { execSync } from "node:child_process";
        export async function act(messages) {
          const reply = await new OpenAI().chat.completions.create({ model: "m", messages });
          execSync(reply.choices[0].message.content); // !command-injection
        }
    """,
}


@pytest.mark.parametrize("name", APPS)
def test_framework(name, write_tree):
    path = name if "/" in name else "main." + name.rpartition(".")[2]
    check_marks(write_tree({path: APPS[name]}))
