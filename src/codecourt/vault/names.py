"""What a name says about the value that it holds. The last word decides: `password_label` is a label."""

import re
from functools import lru_cache

from codecourt.vault.sighting import Kind

_HEADS = r"pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|salt|pepper|auth(?:orization)?|credentials?"
_SUFFIXES = r"base|value|default|prod|production|live|dev|test|str|string|b64|base64|hex|plain|hash|v?\d+"
NAME_END = rf"(?i:(?:{_HEADS})(?:[_-]?(?:{_SUFFIXES})){{0,2}})\b"

_WORD = re.compile(r"[Ss]3|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NAME_BEFORE = re.compile(r"[\w-]{0,80}(?:\.[\w-]{1,40}){0,4}")
_SUFFIX = re.compile(rf"(?: (?:{_SUFFIXES}|b|v))+$")
_KINDS = {
    Kind.UNCLEAR: r"\b(?:public|pub|publishable|anon|site) (?:api )?(?:key|token)"
    r"|\b(?:pull|existing|tls) secret(?: \w+)*",  # the name of a Kubernetes object
    Kind.PASSWORD: r"pass ?(?:word|wd|phrase|code)|\w ?pwd|^pwd"
    r"|\b(?:db|user|admin|root|smtp|ftp|ssh|require|store|key)?(?:pass|pw)",
    Kind.TOKEN: r"(?:client|consumer|api|oauth|access|aws|s3) ?secret(?: key)?"
    r"|(?:api|access|account|subscription|license|service(?: ?role)?|admin) ?key"
    r"|(?:api|auth|oauth|access|bearer|refresh|bot|admin|private|personal|service|secret) ?token"
    r"|authorization",
    Kind.KEY: r"(?<!hashed )secret|pepper|(?:secret(?: (?!session|cache|storage)\w+)?"
    r"|sign|signing|signature|jwt|hmac|encrypt|encryption|crypto?|cipher|aes|des|fernet"
    r"|master|private|\bapp|\benc) ?key|(?:password|auth|hash|token|security) salt",
}
_KIND_PATTERNS = [(kind, re.compile(rf"(?:{pattern})$")) for kind, pattern in _KINDS.items()]
_VAGUE = re.compile(r"(?:token|\bkey|\bsalt|\bauth|\bcredentials?)$")


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """`dbPassword`, `DB_PASSWORD` and `db.password` all give `db password`."""
    return " ".join(_WORD.findall(name)).lower()


def name_ending_at(text: str, end: int) -> str:
    backwards = _NAME_BEFORE.match(text[max(0, end - 120) : end][::-1])
    return backwards[0][::-1].lstrip("-.") if backwards else ""


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    phrase = _SUFFIX.sub("", words(name))
    for kind, pattern in _KIND_PATTERNS:
        if pattern.search(phrase):
            return kind
    return Kind.UNCLEAR if _VAGUE.search(phrase) else None
