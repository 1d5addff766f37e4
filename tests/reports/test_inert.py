"""Whatever the audited code holds, it stays text in every format."""

import json
import random
import re

import pytest
from markdown_it import MarkdownIt

from codecourt.reports import Format, render
from tests.reports.cases import case_that_says

PIECES = [
    *("\x1b[2J", "\x1b]8;;https://example.com\x07", "\x9b31m", "\r", "\n", "\n\n", "\x00", "\x08", "\t"),
    *("\u202e", "\u2066", "\u200b", "\u2028", "\x85", "[bold red]", "[/]", "::error::", "##[error]"),
    *(
        "`",
        "``",
        "```",
        "~~~",
        "|",
        "\\",
        "\\|",
        "*",
        "_",
        "**",
        "# ",
        "- ",
        "1. ",
        "> ",
        "---",
        "===",
        "    ",
    ),
    *("<img src=x>", "<!--", "</table>", "&lt;", "[a](b)", "![a](b)", "[a]: b", "$x$", ":smile:", "(", ")"),
    *(
        "@someone",
        "#12",
        "GH-12",
        "https://example.com",
        "www.example.com",
        "a@example.com",
        "word",
        " ",
        ".",
    ),
]
generator = random.Random(1)
TEXTS = PIECES + ["".join(generator.choices(PIECES, k=generator.randint(2, 6))) for _ in range(150)]


@pytest.mark.parametrize("format", Format)
def test_no_control_or_bidi_character_gets_out(format):
    for text in TEXTS:
        assert render(case_that_says(text), format, verbose=True).replace("\n", "").isprintable(), ascii(text)


def test_the_terminal_shows_markup_and_escapes_as_written():
    assert "[bold red]x[/] \\x1b[2J\\u202e" in render(case_that_says("[bold red]x[/] \x1b[2J\u202e"), "text")


def test_the_terminal_gives_a_ci_runner_no_command():
    for text in TEXTS:
        assert not re.search(r"(?m)^\s*::|##\[", render(case_that_says(text), "text", verbose=True))


def test_json_keeps_the_text_exactly():
    for text in PIECES:
        assert json.loads(render(case_that_says(text), "json"))["findings"][0]["message"] == text


def parsed(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    blocks = parser.parse(render(case_that_says(text), "markdown", verbose=True))
    inlines = [token for block in blocks for token in block.children or ()]
    structure = [token.type for token in (*blocks, *inlines) if token.type not in ("text", "code_inline")]
    return structure, " ".join(token.content for token in inlines if token.type == "text")


def test_markdown_keeps_its_structure_and_nothing_in_it_is_live():
    expected, _ = parsed("x")
    for text in TEXTS:
        structure, outside_code = parsed(text if text.strip(" .") else f"x{text}")
        assert structure == expected, ascii(text)
        assert not re.search(r"[@#$<]|://|www\.|GH-\d|:smile:", outside_code), ascii(text)
