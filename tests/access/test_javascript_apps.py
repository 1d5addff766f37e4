from tests.access.apps import check_app, guards

EXPRESS = {
    "models.js": """
        const mongoose = require("mongoose");
        exports.User = mongoose.model("User", new mongoose.Schema({ password: String, role: String }));
        exports.Task = mongoose.model("Task", new mongoose.Schema({ owner: String }));
    """,
    "auth.js": """
        const jwt = require("jsonwebtoken");
        exports.protect = (req, res, next) => {
          try {
            req.user = jwt.verify(req.headers.authorization.split(" ")[1], process.env.KEY);
            next();
          } catch (e) {
            res.status(401).json({ error: "no" });
          }
        };
        exports.only = (...roles) => (req, res, next) => {
          if (!roles.includes(req.user.role)) return res.status(403).end();
          next();
        };
        exports.trusting = (req, res, next) => {
          req.user = jwt.decode(req.headers.authorization); // !jwt-unverified
          next();
        };
    """,
    "keys.js": """
        const jwt = require("jsonwebtoken");
        exports.checked = (req, res, next) => {
          const { header } = jwt.decode(req.headers.authorization, { complete: true });
          req.user = jwt.verify(req.headers.authorization, keyFor(header.kid));
          next();
        };
    """,
    "routes.js": """
        const router = require("express").Router();
        const bcrypt = require("bcrypt");
        const crypto = require("crypto");
        const { User, Task } = require("./models");
        const { protect, only, trusting } = require("./auth");
        const { checked } = require("./keys");
        router.post("/register", async (req, res) => {
          const { email, password, role } = req.body;
          const hash = await bcrypt.hash(password, 10);
          await User.create({ email, password: hash, role: role || "user" }); // !mass-assignment
          res.sendStatus(201);
        });
        router.post("/login", async (req, res) => { // !no-rate-limit
          console.log("login", req.body.password); // !secret-in-log
          const user = await User.findOne({ email: String(req.body.email) });
          if (!(await bcrypt.compare(req.body.password, user.password))) return res.sendStatus(401);
          res.cookie("token", sign(user), { httpOnly: true }); // !insecure-cookie
          res.json({ user }); // !data-exposure
        });
        router.post("/forgot-password", async (req, res) => {
          const resetToken = crypto.randomBytes(20).toString("hex");
          await User.updateOne({ email: String(req.body.email) }, { resetToken });
          res.json({ message: "sent", resetToken }); // !data-exposure
        });
        router.get("/tasks", trusting, async (req, res) => res.json(await Task.find({ owner: req.user.id })));
        router.get("/tasks/:id", checked, async (req, res) => {
          res.json(await Task.findById(req.params.id)); // !missing-ownership-check
        });
        router.put("/tasks/:id", protect, async (req, res) => {
          const task = await Task.findById(req.params.id);
          if (task.owner.toString() !== req.user.id) return res.sendStatus(403);
          await task.save();
        });
        router.patch("/tasks/:id", protect, async (req, res) => {
          const task = await Task.findById(req.params.id);
          if (!task.owner.equals(req.user._id)) return res.sendStatus(403);
          await task.save();
        });
        router.delete("/tasks/:id", async (req, res) => { // !missing-login
          await Task.findByIdAndDelete(req.params.id);
        });
        router.put("/me", protect, async (req, res) => {
          await User.findByIdAndUpdate(req.user.id, req.body); // !mass-assignment
        });
        router.patch("/me", protect, async (req, res) => {
          const user = await User.findById(req.user.id);
          Object.assign(user, req.body); // !mass-assignment
          await user.save();
        });
        router.get("/admin/users", protect, only("admin"), async (req, res) => {
          res.json(await User.find().select("-password"));
        });
        module.exports = router;
    """,
    "server.js": """
        const app = require("express")();
        app.use((req, res, next) => {
          res.header("Access-Control-Allow-Origin", req.headers.origin); // !open-cors
          res.header("Access-Control-Allow-Credentials", "true");
          next();
        });
        app.use("/v2", (req, res, next) => {
          if (["https://example.com"].includes(req.headers.origin)) {
            res.header("Access-Control-Allow-Origin", req.headers.origin);
          }
          next();
        });
        app.use("/api", require("./routes"));
        app.use((err, req, res, next) => {
          res.status(500).json({ stack: err.stack }); // !error-exposure
        });
    """,
}

NEXT = {
    "lib/db.ts": """
        import { PrismaClient } from "@prisma/client";
        const shared = globalThis as unknown as { prisma: PrismaClient };
        export const db = shared.prisma ?? new PrismaClient();
    """,
    "middleware.ts": """
        import { NextResponse } from "next/server";
        import { getToken } from "next-auth/jwt";
        export async function middleware(request) {
          const token = await getToken({ req: request });
          if (!token) return NextResponse.redirect(new URL("/login", request.url));
          return NextResponse.next();
        }
        export const config = { matcher: ["/dashboard/:path*", "/api/team/:path*"] };
    """,
    "app/api/team/route.ts": """
        import { db } from "../../../lib/db";
        export async function DELETE() {
          await db.team.deleteMany({});
        }
    """,
    "app/api/posts/[id]/route.ts": """
        import { getServerSession } from "next-auth";
        import { db } from "../../../../lib/db";
        export async function DELETE(request: Request, { params }) { // !missing-login
          await db.post.delete({ where: { id: params.id } });
        }
        export async function PUT(request: Request, { params }) {
          const session = await getServerSession();
          if (!session) return new Response("no", { status: 401 });
          await db.post.update({ where: { id: params.id }, data: {} }); // !missing-ownership-check
        }
        export async function PATCH(request: Request, { params }) {
          const session = await getServerSession();
          if (!session) return new Response("no", { status: 401 });
          await db.post.update({ where: { id: params.id, authorId: session.user.id }, data: {} });
        }
    """,
    "app/actions.ts": """
        "use server";
        import { getServerSession } from "next-auth";
        import { db } from "../lib/db";
        export async function removePost(id: string) { // !missing-login
          await db.post.delete({ where: { id } });
        }
        export async function removeMine(id: string) {
          const session = await getServerSession();
          if (!session?.user) throw new Error("no");
          await db.post.deleteMany({ where: { id, authorId: session.user.id } });
        }
    """,
    "app/posts/page.tsx": """
        import { db } from "../../lib/db";
        export default function Page() {
          async function discard(form: FormData) { // !missing-login
            "use server";
            await db.post.delete({ where: { id: form.get("id") } });
          }
          return <form action={discard} />;
        }
    """,
}

EDGE = {
    "supabase/functions/remove-user/index.ts": """
        import { createClient } from "https://esm.sh/@supabase/supabase-js@2";
        Deno.serve(async (req) => { // !missing-login
          const admin = createClient(url, Deno.env.get("SUPABASE_SERVICE_ROLE_KEY"));
          const { userId } = await req.json();
          await admin.auth.admin.deleteUser(userId);
          return new Response("ok");
        });
    """,
    "supabase/functions/close/index.ts": """
        import { createClient } from "npm:@supabase/supabase-js@2";
        Deno.serve(async (req) => {
          const admin = createClient(url, Deno.env.get("SUPABASE_SERVICE_ROLE_KEY"));
          const { data: { user } } = await admin.auth.getUser(req.headers.get("Authorization"));
          if (!user) return new Response("no", { status: 401 });
          const { id } = await req.json();
          await admin.from("orders").delete().eq("id", id).eq("user_id", user.id);
        });
    """,
    "supabase/functions/rename/index.ts": """
        import { createClient } from "jsr:@supabase/supabase-js@2";
        Deno.serve(async (req) => {
          const client = createClient(Deno.env.get("SUPABASE_URL"), Deno.env.get("SUPABASE_ANON_KEY"));
          const { id, name } = await req.json();
          await client.from("orders").update({ name }).eq("id", id);
        });
    """,
}

KOA_AND_FASTIFY = {
    "koa.js": """
        const Router = require("@koa/router");
        const { PrismaClient } = require("@prisma/client");
        const prisma = new PrismaClient();
        const router = new Router({ prefix: "/cards" });
        const known = async (ctx, next) => {
          if (!ctx.state.user) ctx.throw(401);
          await next();
        };
        router.put("/:id", known, async (ctx) => {
          await prisma.card.update({ where: { id: ctx.params.id, userId: ctx.state.user.id } });
        });
        router.delete("/:id", async (ctx) => { // !missing-login
          await prisma.card.delete({ where: { id: ctx.params.id } });
        });
    """,
    "fastify.js": """
        const fastify = require("fastify")();
        const { PrismaClient } = require("@prisma/client");
        const prisma = new PrismaClient();
        fastify.decorate("authenticate", async (request) => request.jwtVerify());
        fastify.get("/card/:id", { onRequest: [fastify.authenticate] }, async (request) => {
          return prisma.card.findUnique({ where: { id: request.params.id } }); // !missing-ownership-check
        });
    """,
}


def test_express(write_tree):
    routes = check_app(write_tree(EXPRESS))
    assert guards(routes["GET /api/admin/users"]) == "login role"
    assert routes["DELETE /api/tasks/:id"].writes == ("Task",)


def test_next(write_tree):
    routes = check_app(write_tree(NEXT))
    assert guards(routes["DELETE /api/team"]) == "login"
    assert guards(routes["DELETE /api/posts/[id]"]) == ""


def test_edge_functions(write_tree):
    routes = check_app(write_tree(EDGE))
    assert guards(routes["ANY /functions/v1/close"]) == "login"


def test_koa_and_fastify(write_tree):
    routes = check_app(write_tree(KOA_AND_FASTIFY))
    assert guards(routes["PUT /cards/:id"]) == guards(routes["GET /card/:id"]) == "login"


def test_an_error_of_the_projects_own_class_is_meant_for_the_caller(write_tree):
    app = """
        const app = require("express")();
        class Refusal extends Error {}
        app.get("/", (req, res) => res.json({}));
        app.use((error, req, res, next) => {
          res.json({ reason: error instanceof Refusal ? error.message : "Try again." });
          res.json({ reason: error instanceof Error ? error.message : "Try again." }); // !error-exposure
        });
    """
    check_app(write_tree({"app.js": app}))
