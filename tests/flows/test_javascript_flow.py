"""Where data goes in JavaScript."""

from tests.flows.handlers import express_app
from tests.marked import check_marks


def test_order_branches_and_loops(write_tree):
    bodies = """
        x = "ls";
        exec(x); // ~command-injection
        exec(y ?? "ls"); // !command-injection
        exec(`ls ${req.body?.dir}`); // !command-injection
        exec("kill " + +y); // ~command-injection
        exec("kill " + (y | 0)); // ~command-injection
        exec("kill " + y * 2); // ~command-injection

        let c = "ls";
        { let c = x; }
        exec(c); // ~command-injection

        let c = x;
        { let c = "ls"; }
        exec(c); // !command-injection

        let c = "ls";
        switch (y) { case "a": c = x; case "b": exec(c); break; // !command-injection
          default: exec(c); } // ~command-injection

        switch (true) { case y > 1: exec(x); break; // !command-injection
          case true: break; }

        let c = "ls";
        for (let i = 0; i < 3; i++) { if (i === 2) c = x; }
        exec(c); // !command-injection

        let c = "ls";
        do { exec(c); c = x; } while (more()); // !command-injection

        for (const key in req.query) exec(key); // !command-injection

        try { throw x; } catch (thrown) { exec(thrown); } // ?command-injection

        let c;
        c ||= x;
        exec(c); // !command-injection
    """
    check_marks(write_tree(express_app(bodies)))


def test_objects_and_arrays(write_tree):
    bodies = """
        const o = { a: x, b: "ls" }, { a, ...rest } = o;
        exec(a); // !command-injection
        exec(o.b); // ~command-injection
        exec({ c: "ls", ...req.body }.c); // !command-injection
        exec({ ...req.body, c: "ls" }.c); // ~command-injection
        exec(Object.assign({ c: "ls" }, req.body).c); // !command-injection

        const [, ...others] = ["ls", x];
        exec(others[0]); // !command-injection

        const m = new Map();
        m.set("a", x); m.set("b", "ls");
        exec(m.get("a")); // !command-injection
        exec(m.get("b")); // ~command-injection

        const parts = ["ls"];
        [x, y].forEach((each) => parts.push(each));
        exec(parts.join(" ")); // !command-injection

        let c = "ls";
        x.split(",").forEach((each) => { c += " " + each; });
        exec(c); // !command-injection

        exec([x].map(Number).join(" ")); // ~command-injection
        exec([x].reduce((all, each) => all + each, "ls ")); // !command-injection
        exec(["ls", "id"].find((each) => each === x)); // ~command-injection
        exec(["ls"].concat(x).join(" ")); // !command-injection

        const a = ["ls"];
        a.unshift(x);
        exec(a[0]); // !command-injection

        const a = ["ls"];
        a.splice(0, 1, x);
        exec(a[0]); // !command-injection

        exec(["ls", x].reverse()[0]); // !command-injection
    """
    check_marks(write_tree(express_app(bodies)))


def test_callbacks_promises_and_classes(write_tree):
    bodies = """
        function later(value, done) { setTimeout(() => done(null, value), 1); }

        later(x, (error, value) => exec(value)); // !command-injection
        later("ls", (error, value) => exec(value)); // ~command-injection

        Promise.resolve(x).then((v) => v.trim()).then((v) => exec(v)); // !command-injection
        Promise.resolve(x).then(() => "ls").then((v) => exec(v)); // ~command-injection
        exec(await new Promise((resolve) => setTimeout(() => resolve(x), 1))); // !command-injection
        const [a, b] = await Promise.all([x, "ls"]);
        exec(a); // !command-injection
        exec(b); // ~command-injection
        exec(await Promise.resolve("ls").catch(() => x)); // !command-injection

        exec(await require("util").promisify(later)(x)); // !command-injection

        class Job {
          #command;
          constructor(command) { this.#command = command; }
          get line() { return "nice " + this.#command; }
          run = () => exec(this.#command); // !command-injection
        }

        new Job(x).run();
        exec(new Job(x).line); // !command-injection

        function Task(command) { this.command = command; }
        Task.prototype.run = function () { exec(this.command); }; // !command-injection

        new Task(x).run();

        function pick(a, b) { return b; }

        exec(pick.call(null, "ls", x)); // !command-injection
        exec(pick.apply(null, [x, "ls"])); // ~command-injection
        exec(pick.bind(null, "ls")(x)); // !command-injection

        function first() { return arguments[0]; }

        exec(first(x)); // ?command-injection

        let c = "ls";
        setTimeout(() => exec(c), 1); // ?command-injection
        c = x;
    """
    check_marks(write_tree(express_app(bodies)))


def test_across_modules(write_tree):
    files = {
        "app.ts": """
            import express from "express";
            import run, { count } from "./lib";
            import * as old from "./old.cjs";
            express().get("/", (q, s) => { run(q.query.a as string); count(q.query.b); old.go(q.query.c); });
        """,
        "lib/index.ts": 'export { default } from "./shell";\nexport * from "./shell";',
        "lib/shell.ts": """
            import { exec } from "node:child_process";
            export default function (line: string) { exec(line); } // !command-injection
            export const count = (n) => exec(`seq ${parseInt(n)}`); // ~command-injection
        """,
        "old.cjs": 'exports.go = (line) => require("child_process").exec(line); // !command-injection',
    }
    check_marks(write_tree(files))
