"""Tells where a value is only quoted or remarked on, and so never runs."""

import re
from bisect import bisect_right
from functools import lru_cache

from codecourt.intake.snapshot import File
from codecourt.vault import Sighting
from codecourt.vault.files import holds_credentials
from codecourt.vault.patterns import line_before

_PAGES = (".html", ".htm")
_TEMPLATES = (*_PAGES, ".twig", ".vue", ".svelte", ".jinja", ".jinja2", ".ejs", ".hbs", ".blade.php")
_LIVE_MARKUP = re.compile(
    r"(?is)<script\b.*?(?:</script|\Z)|<[?%].*?(?:[?%]>|\Z)|\{%.*?(?:%\}|\Z)|<[a-z][^<>]*+"
)
_ENTRY = re.compile(r"""[\w .-]{1,80}[:=][ \t]*["']?""")
_BEFORE_DOCSTRING = re.compile(r":(?: +#.*)?\n *r?$")
_COMMENT = re.compile(r"\s*(?:#|//(?!\S+:)|/?\*|--\s|;|<!--|>>>)")
_COMMENT_AFTER_CODE = re.compile(r"""(?:[^"'`]|"[^"]*+"|'[^']*+'|`[^`]*+`)*?\s(?:#|//)\s""")


def is_displayed(file: File, found: Sighting) -> bool:
    """Whether a web page shows it as sample code."""
    before = file.text[max(0, found.start - 3000) : found.start] if file.path.endswith(_TEMPLATES) else ""
    return any(before.rfind(f"<{tag}") > before.rfind(f"</{tag}") for tag in ("pre", "code"))


def is_in_prose(file: File, found: Sighting) -> bool:
    """In a log, in a page's text, or in a text file's sentence. A line that only notes it down is none."""
    if file.path.endswith(_PAGES):
        return bisect_right(_edges_of_markup(file.text), found.start) % 2 == 0
    if file.path.endswith(".txt") and not holds_credentials(file.path):
        return not _ENTRY.fullmatch(line_before(file.text, found.start))
    return file.path.endswith(".log")


@lru_cache(maxsize=1)
def _edges_of_markup(text: str) -> list[int]:
    return [edge for markup in _LIVE_MARKUP.finditer(text) for edge in markup.span()]


def is_commented(file: File, found: Sighting) -> bool:
    line = line_before(file.text, found.start)
    if _COMMENT.match(line) or _COMMENT_AFTER_CODE.match(line):
        return True
    before = file.text[max(0, found.start - 3000) : found.start]
    preceding, quotes, _ = before.rpartition('"""')
    return bool(quotes and _BEFORE_DOCSTRING.search(preceding[-120:]))
