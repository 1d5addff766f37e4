import json

import pytest

from codecourt.analysis.languages import language_of


def resolve(files, importer, module):
    return language_of(importer).resolver(files).resolve(importer, module)


def empty(paths):
    return dict.fromkeys(paths.split(), "")


LANGUAGE = empty("""
    main.py settings.py json.py routes/auth.py routes/jwt.py src/lib/core.py src/single.py
    app/__init__.py app/celery.py app/utils/__init__.py app/utils/jinja2.py app/utils/text.py
    one/service/__init__.py one/tests/test_a.py two/service/__init__.py two/tests/test_b.py
    scripts/run.py scripts/helper.py scripts/app/notes.py flat/__init__.py flat/main.py flat/database.py
    site/__init__.py site/manage.py site/shop/__init__.py site/shop/views.py examples/redis/demo.py
""") | {
    "main.py": "import app.utils\nfrom routes import (\n    auth,\n)",
    "examples/redis/demo.py": "from redis import Redis",
}


@pytest.mark.parametrize(
    ("importer", "module", "expected"),
    [
        ("app/utils/text.py", ".jinja2", "app/utils/jinja2.py"),
        ("app/utils/text.py", ".", "app/utils/__init__.py"),
        ("app/utils/__init__.py", "..utils.text", "app/utils/text.py"),
        ("app/utils/text.py", "....app", None),
        ("routes/auth.py", "..settings", "settings.py"),
        ("main.py", "app", "app/__init__.py"),
        ("main.py", "app.utils.text", "app/utils/text.py"),
        ("main.py", "app.absent", None),
        ("main.py", "routes", "routes"),
        ("main.py", "routes.auth", "routes/auth.py"),
        ("main.py", "lib.core", "src/lib/core.py"),
        ("main.py", "single", "src/single.py"),
        ("main.py", "helper", None),
        ("scripts/run.py", "helper", "scripts/helper.py"),
        ("scripts/run.py", "settings", "settings.py"),
        ("scripts/run.py", "app", "app/__init__.py"),
        ("one/tests/test_a.py", "service", "one/service/__init__.py"),
        ("two/tests/test_b.py", "service", "two/service/__init__.py"),
        ("flat/main.py", "database", "flat/database.py"),
        ("site/shop/views.py", "shop", "site/shop/__init__.py"),
        # A library is not mistaken for its namesake in the project.
        ("main.py", "json", None),
        ("app/utils/text.py", "jinja2", None),
        ("app/utils/text.py", "celery", None),
        ("routes/jwt.py", "jwt", None),
        ("examples/redis/demo.py", "redis", None),
    ],
)
def test_python(importer, module, expected):
    assert resolve(LANGUAGE, importer, module) == expected


SCRIPTS = empty("""
    web/src/a.ts web/src/a.js web/src/b.tsx web/src/c.mts web/src/data.json web/src/user.model.ts
    web/src/lib/index.ts web/src/lib.ts web/src/crypto.ts web/src/redis.ts web/shared/x.ts web/special/y.ts
    web/src/old/start.js plain/src/util.js plain/index.js packages/ui/src/index.ts packages/ui/src/button.ts
    packages/db/lib/client.js
""") | {
    "package.json": '{"workspaces": ["packages/*"]}',
    "web/package.json": '{"dependencies": {"redis": "^4", "@co/ui": "*"}, "imports": {"#s/*": "./shared/*"}}',
    "web/tsconfig.json": '{"extends": ["./config/base", "./tsconfig.json"], /* a cycle */ }',
    "web/config/base.json": """{ // a comment with a " in it
        "compilerOptions": {"baseUrl": "../src", "paths": {
            "@/*": ["absent/*", "../shared/*"], "@/deep/*": ["../special/*"], "b": ["b.tsx",],
        }}}""",
    "web/src/old/package.json": '{"main": "start"}',
    "plain/package.json": '{"name": "plain"}',
    "packages/ui/package.json": '{"name": "@co/ui", "main": "dist/index.js"}',
    "packages/db/package.json": '{"name": "db", "exports": {"./*": {"import": "./lib/*.js"}}}',
}


@pytest.mark.parametrize(
    ("importer", "module", "expected"),
    [
        ("web/src/b.tsx", "./a", "web/src/a.ts"),
        ("web/src/b.tsx", "./a.js", "web/src/a.ts"),
        ("web/src/z.js", "./a", "web/src/a.js"),
        ("web/src/a.ts", "./c.mjs", "web/src/c.mts"),
        ("web/src/a.ts", "./user.model", "web/src/user.model.ts"),
        ("web/src/a.ts", "./lib", "web/src/lib.ts"),
        ("web/src/a.ts", "./lib/", "web/src/lib/index.ts"),
        ("web/src/a.ts", "./old", "web/src/old/start.js"),
        ("web/src/a.ts", "./data.json", None),
        ("web/src/a.ts", "../../../a", None),
        ("web/src/a.ts", "@/x", "web/shared/x.ts"),
        ("web/src/a.ts", "@/deep/y", "web/special/y.ts"),
        ("web/src/a.ts", "#s/x", "web/shared/x.ts"),
        ("web/src/a.ts", "b", "web/src/b.tsx"),
        ("web/src/a.ts", "lib/index", "web/src/lib/index.ts"),
        ("web/src/a.ts", "crypto", None),
        ("web/src/a.ts", "redis", None),
        ("web/src/a.ts", "@co/ui", "packages/ui/src/index.ts"),
        ("web/src/a.ts", "@co/ui/button", "packages/ui/src/button.ts"),
        ("web/src/a.ts", "db/client", "packages/db/lib/client.js"),
        ("plain/src/util.js", "..", "plain/index.js"),
        ("plain/index.js", "@/util", "plain/src/util.js"),
        ("plain/index.js", "~/util", "plain/src/util.js"),
        ("plain/index.js", "express", None),
    ],
)
def test_javascript(importer, module, expected):
    assert resolve(SCRIPTS, importer, module) == expected


def test_a_package_outside_any_workspace_does_not_stand_in_for_an_installed_one():
    files = {
        "package.json": '{"dependencies": {"express": "^4"}}',
        "fixture/package.json": '{"name": "express"}',
        "fixture/index.js": "",
    }
    assert resolve(files, "app.js", "express") is None


@pytest.mark.parametrize("value", [None, 1, "x", [1, ["x"]], {"*": 1, "paths": [], "baseUrl": {}}, "."])
def test_settings_of_the_wrong_shape_are_ignored(value):
    keys = ["name", "main", "exports", "imports", "dependencies", "extends", "compilerOptions"]
    for text in (json.dumps(dict.fromkeys(keys, value)), json.dumps(value), '{"a": /*', "[" * 5000):
        files = {"package.json": text, "tsconfig.json": text, "src/b.ts": ""}
        assert [resolve(files, "a.ts", m) for m in ("@/b", "x", "#x", ".")][::2] == ["src/b.ts", None]
