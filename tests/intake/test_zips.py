import random
import stat
import unicodedata
import zipfile

import pytest

from codecourt.intake import limits, take
from codecourt.record import CourtError

APP = {
    "README.md": "# Shop\n",
    "shop/café.py": "x = 1\r\n",
    "shop/logo.png": b"\x89PNG\0",
    "tests/test_shop.py": "y = 2\n",
    "web/node_modules/left/index.js": "z",
    "env/pyvenv.cfg": "home = /usr",
    "env/lib/python3.12/site-packages/flask.py": "z",
}
PACKINGS = {
    "flat": APP,
    "github": {f"shop-main/{path}": content for path, content in APP.items()},
    "windows": {f"shop/{path}".replace("/", "\\"): content for path, content in APP.items()},
    "dotted": {f"./{path}": content for path, content in APP.items()},
    "finder": {unicodedata.normalize("NFD", f"shop/{path}"): content for path, content in APP.items()}
    | {"__MACOSX/shop/._README.md": b"\0\5\x16\7", ".DS_Store": b"\0", "shop/.DS_Store": b"\0"},
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_folder_zip_and_url_agree(packing, write_tree, write_zip, repo, commit, ssh):
    commit(APP)
    folder = take(str(write_tree(APP)))
    assert list(folder.files) == ["README.md", "shop/café.py", "tests/test_shop.py"]
    assert [skip.path for skip in folder.skipped] == ["env/", "shop/logo.png", "web/node_modules/"]
    for target in (str(write_zip(PACKINGS[packing])), repo.as_uri(), f"git@example.invalid:{repo}"):
        other = take(target)
        assert (other.files, other.skipped) == (folder.files, folder.skipped)
        assert other.subject.content_hash == folder.subject.content_hash


@pytest.mark.parametrize(
    ("name", "packed", "expected"),
    [
        ("delivery.zip", ["src/a.py"], ["src/a.py"]),
        ("delivery.zip", ["shop/__init__.py"], ["shop/__init__.py"]),
        ("delivery.zip", ["shop-main/src/a.py"], ["src/a.py"]),
        ("delivery.zip", ["app/a.py", "app/requirements.txt"], ["a.py", "requirements.txt"]),
        ("app.zip", ["app/a.py"], ["a.py"]),
    ],
)
def test_only_a_wrapping_folder_is_dropped(write_zip, name, packed, expected):
    assert list(take(str(write_zip(dict.fromkeys(packed, "x"), name))).files) == expected


@pytest.mark.parametrize("raw", ["é".encode(), "é".encode("cp437")])
def test_names_without_the_utf8_flag(write_zip, raw):
    stand_in = "Q" * len(raw)
    path = write_zip({f"caf{stand_in}.py": "x"})
    path.write_bytes(path.read_bytes().replace(f"caf{stand_in}".encode(), b"caf" + raw))
    assert list(take(str(path)).files) == ["café.py"]


def test_entries_cannot_lead_outside(write_zip):
    link = zipfile.ZipInfo("link.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    escapes = ["../up.py", "/root.py", "a/../../b.py", "C:\\drive.py"]
    snapshot = take(str(write_zip([("a.py", "x"), (link, "../private.py"), *((e, "x") for e in escapes)])))
    assert list(snapshot.files) == ["a.py"]
    assert [skip.gap for skip in snapshot.skipped] == [True] * 5


def test_duplicates_are_a_gap_if_they_differ(write_zip):
    snapshot = take(str(write_zip([("a.py", "1"), ("a.py", "2"), ("b.py", "3"), ("b.py", "3")])))
    assert snapshot.files["a.py"].text == "2"
    assert [(skip.path, skip.gap) for skip in snapshot.skipped] == [("a.py", True)]


def test_refusals(write_zip, refusal, monkeypatch):
    path = write_zip({"a.py": "x"})
    data = bytearray(path.read_bytes())
    path.write_bytes(data[:-10])
    assert "not a readable zip" in refusal(take, path)
    data[data.index(b"PK\1\2") + 8] |= 1
    path.write_bytes(data)
    assert "encrypted" in refusal(take, path)
    assert "is empty" in refusal(take, write_zip({}))
    assert "other than Deflate" in refusal(take, write_zip({"a.py": "x"}, method=zipfile.ZIP_BZIP2))
    assert "nested" in refusal(take, write_zip({"a/" * 2000 + "a.py": "x"}))
    monkeypatch.setattr(limits, "RATIO_COUNTS_FROM", 1000)
    assert "zip bomb" in refusal(take, write_zip({"a.py": bytes(1_000_000)}))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1)
    assert "unpacks to more than" in refusal(take, write_zip({"a.py": "xx"}))


def test_damage_gives_the_true_text_or_a_refusal(write_zip):
    path = write_zip({"a.py": "x = 1\n" * 3000, "é/b.py": "x = 1\n" * 3000})
    sound, chance, refused = path.read_bytes(), random.Random(1), 0
    for _ in range(400):
        data = bytearray(sound)
        data[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(data)
        try:
            assert {file.text for file in take(str(path)).files.values()} == {"x = 1\n" * 3000}
        except CourtError:
            refused += 1
    assert 0 < refused < 400
