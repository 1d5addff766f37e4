"""What a file's name says about its content."""

import unicodedata


def _suffixes(words: str) -> tuple[str, ...]:
    return tuple(f".{word}" for word in words.split())


JAVASCRIPT = _suffixes("js jsx mjs cjs ts tsx mts cts")
JVM = _suffixes("java kt scala groovy")
CODE = (
    *JAVASCRIPT,
    *JVM,
    *_suffixes("py pyw pyi go php phtml rb rs c h cc cpp hpp cs swift dart ex exs pl lua vue svelte astro"),
    *_suffixes("jsp sh bash ps1 tf"),
)
_TEMPLATES = _suffixes("html htm jinja jinja2 j2 ejs pug hbs njk twig erb")
_LOCKS = (*_suffixes("lock lockfile"), "-lock.json", "-lock.yaml", "npm-shrinkwrap.json", "go.sum")
_CONFIG = _suffixes("json yaml yml toml ini cfg conf properties xml sql")


def clean(raw: bytes) -> str:
    """A name as every kind of target spells it: composed, with bytes that are not UTF-8 as `\\xNN`."""
    return unicodedata.normalize("NFC", raw.decode("utf-8", "backslashreplace"))


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def is_lock_file(path: str) -> bool:
    return path.lower().endswith(_LOCKS)


def is_source(path: str) -> bool:
    """Whether a case that could not read this file is incomplete."""
    name = base_name(path).lower()
    return name.endswith((*CODE, *_TEMPLATES, *_LOCKS, ".env")) or name.startswith((".env.", "dockerfile"))


def is_text(path: str) -> bool:
    """Whether the file is examined even if it holds bytes that suggest a binary."""
    return is_source(path) or path.lower().endswith(_CONFIG)
