import os

import pytest

from codecourt.intake import folder, limits, take


def gaps(snapshot):
    return {skip.path: skip.gap for skip in snapshot.skipped}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(write_tree, encoding, line_end):
    data = "é = 1\nb = 2\n".replace("\n", line_end).encode(encoding)
    files = take(str(write_tree({"a.py": data, "notes": data}))).files
    assert [file.text for file in files.values()] == ["é = 1\nb = 2\n"] * 2


def test_one_file_keeps_its_base_name(write_tree):
    snapshot = take(str(write_tree({"src/a.py": "x", "src/b.py": "y"}) / "src/a.py"))
    assert (list(snapshot.files), snapshot.subject.name, snapshot.subject.kind) == (["a.py"], "a.py", "file")


def test_ignored_files_are_examined(write_tree):
    root = write_tree({".gitignore": ".env\n*.py\n", ".env": "A=1", "a.py": "x"})
    assert list(take(str(root)).files) == [".env", ".gitignore", "a.py"]


def test_a_nul_hides_no_source(write_tree):
    text = {"a.js": b"/*\0*/ eval(x)", ".env": b"\0A=1", "run": b"#!/bin/sh\n#\0", "fake.png": b"eval(x)"}
    binary = {"a.png": b"\x89PNG\0", "._a.js": b"\0\5\x16\7", "clip.ts": b"G@\0\x10", "a.pdf": b"%PDF-1.4"}
    snapshot = take(str(write_tree(text | binary)))
    assert set(snapshot.files) == set(text)
    assert gaps(snapshot) == dict.fromkeys(binary, False)


def test_a_name_alone_prunes_no_source(write_tree):
    paths = ["env/a.py", "venv/a.py", "build/a.py", "vendor/a.php", "target/a.py", "coverage/a.py"]
    paths += ["src/pyvenv.cfg", "src/lib/a.py", "web/pyvenv.cfg", "web/main.py"]
    snapshot = take(str(write_tree(dict.fromkeys([*paths, "web/lib/python3.12/site-packages/x.py"], "x"))))
    assert set(snapshot.files) == set(paths)
    assert gaps(snapshot) == {"web/lib/python3.12/site-packages/": False}


def test_links_and_fifos_are_listed_and_never_opened(write_tree):
    outside = write_tree({"private.py": "private"}, "outside")
    root = write_tree({"a.py": "x", "data.txt": "x"})
    links = {
        "out.py": "../outside/private.py",
        "lib": outside,
        "in.py": "a.py",
        "loop": ".",
        "b.py": "data.txt",
    }
    for name, leads_to in links.items():
        (root / name).symlink_to(leads_to)
    os.mkfifo(root / "pipe.py")
    snapshot = take(str(root))
    assert list(snapshot.files) == ["a.py", "data.txt"]
    assert gaps(snapshot) == dict.fromkeys(["out.py", "lib", "b.py", "pipe.py"], True) | {
        "in.py": False,
        "loop": False,
    }


def test_absent_content_is_a_gap_only_where_it_may_be_source(write_tree, write_zip):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"
    code, fonts = write_zip({"a.py": "x"}).read_bytes(), write_zip({"a.ttf": "x"}).read_bytes()
    modules = '[submodule "a"]\n\tpath = core\n[submodule "b"]\n\tpath = ui\n'
    files = {"big.py": pointer, "film.mp4": pointer, "api.zip": code, "tests/a.zip": code, "fonts.zip": fonts}
    snapshot = take(str(write_tree(files | {".gitmodules": modules, "ui/a.js": "x"})))
    assert {path for path, gap in gaps(snapshot).items() if gap} == {"big.py", "api.zip", "core/"}
    assert len(snapshot.skipped) == 6


def test_what_cannot_be_read_is_a_gap(write_tree, monkeypatch):
    def refusing(function):
        def call(path):
            if "locked" in os.path.basename(path):
                raise PermissionError(13, "Permission denied")
            return function(path)

        return call

    monkeypatch.setattr(folder, "_open", refusing(folder._open))
    monkeypatch.setattr(folder, "entries", refusing(folder.entries))
    snapshot = take(str(write_tree({"a.py": "x", "locked.py": "x", "locked/b.py": "x"})))
    assert gaps(snapshot) == {"locked.py": True, "locked/": True}


def test_names_that_are_not_utf8_survive_json(write_tree):
    snapshot = take(str(write_tree({os.fsdecode(b"caf\xe9.py"): "x"}, os.fsdecode(b"\xff"))))
    assert list(snapshot.files) == ["caf\\xe9.py"]
    assert "xff" in snapshot.subject.model_dump_json()


def test_an_oversized_file_costs_only_that_file(write_tree):
    root = write_tree({"a.py": "x", "huge.py": "", "huge.csv": "", "yarn.lock": ""})
    for name in ("huge.py", "huge.csv", "yarn.lock"):
        os.truncate(root / name, limits.FILE_BYTES + 1)
    assert gaps(take(str(root))) == {"huge.py": True, "huge.csv": False, "yarn.lock": True}


@pytest.mark.parametrize(
    ("limit", "cause"), [("ENTRIES", "more than 2 files"), ("DEPTH", "2 deep"), ("TEXT_BYTES", "MB of text")]
)
def test_limits_refuse_the_target(write_tree, monkeypatch, refusal, limit, cause):
    monkeypatch.setattr(limits, limit, 2)
    assert cause in refusal(take, write_tree({"a/b/c/d.py": "text"}))


def test_nothing_to_audit(write_tree, tmp_path, refusal):
    os.mkfifo(tmp_path / "pipe")
    assert "does not exist" in refusal(take, tmp_path / "missing\nname")
    assert "does not exist" in refusal(take, "app.py:12")
    assert "empty string" in refusal(take, "")
    assert "not a folder or a regular file" in refusal(take, tmp_path / "pipe")
    assert "is empty" in refusal(take, write_tree({}))
    assert "is empty" in refusal(take, write_tree({"a.py": ""}, "blank") / "a.py")
    assert "no text file to audit (skipped: binary)" in refusal(take, write_tree({"a.png": b"\0"}))


@pytest.mark.parametrize(
    ("path", "template"),
    [
        (".env", "KEY={}\n"),
        ("compose.yml", "password: {}\n"),
        ("a.py", 'key = "a\\"{}"\n'),
        ("a.py", "# it's {}\nx = 1\n"),
        ("a.py", "key = '''it's\n{}\n'''\n"),
        ("a.py", 'key = """\n{}'),
        ("a.ts", "const key = `\n{}`\n"),
        ("a.js", "/* a * b\n{} */ f('http://u:{}@h')\n"),
    ],
)
def test_the_hash_cannot_confirm_a_guessed_value(write_tree, path, template):
    hashes = {
        take(str(write_tree({path: template.replace("{}", value)}))).subject.content_hash
        for value in ("first", "Second-guess!22")
    }
    assert len(hashes) == 1


def test_the_hash_follows_code_and_paths(write_tree):
    trees = [{"a.py": 'run("q" + x)'}, {"a.py": 'run("q", x)'}, {"b.py": 'run("q", x)'}]
    assert len({take(str(write_tree(t, str(n)))).subject.content_hash for n, t in enumerate(trees)}) == 3
