"""Secrets in formats that belong to no provider: private keys, URLs, password hashes, password files."""

import re
from collections.abc import Iterator
from dataclasses import replace

from codecourt.intake.snapshot import File
from codecourt.vault.patterns import Shape, Sweep, line_before
from codecourt.vault.sighting import Kind, Look, Sighting, Span, Use
from codecourt.vault.values import is_made_up, is_random, sight

# Between a key's lines may stand whatever a string, a comment or YAML puts there.
_GAP = r"""(?:\\{1,2}[nr]|&\#1[03];|<br/?>|[\s"'`\\,.;\#*>]|\+(?=\s)|//(?=\s)|(?<=\s)b(?=["']))"""
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}+"
_KEY_BODY = re.compile(
    rf"(?:{_GAP}|{_KEY_HEADER}){{0,400}}+"
    rf"(?P<body>[A-Za-z0-9+/=]{{16,}}+(?:{_GAP}{{1,200}}+[A-Za-z0-9+/=]{{16,}}+)*+)"
)
_KEY_END = re.compile(rf"(?P<rest>(?:(?!-----)[\s\S]){{0,8000}}?){_GAP}{{0,8}}+-----END")
_PUTTY_BODY = re.compile(r"(?:\s++[A-Za-z0-9+/=]++(?=\n))++")
_KEY_MATERIAL = 60  # characters of base64 in the shortest real key, an Ed25519 seed with its wrapping


def _private_keys(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    text = file.text
    for start, header_end in hits:
        if text.startswith("Private-Lines", start):
            if not (match := _PUTTY_BODY.match(text, header_end)):
                continue
            body, end = match[0], match.end()
        elif match := _KEY_BODY.match(text, header_end):
            body, end = match["body"], match.end()
            if rest := _KEY_END.match(text, end):
                body, end = body + rest["rest"], rest.end("rest")
        else:
            continue
        real = len(body) >= _KEY_MATERIAL and len(set(body)) > 20 and "..." not in body
        look = Look.RANDOM if real else Look.FILL_IN
        yield Sighting(start, end, body, Kind.PRIVATE_KEY, look, prefix=header_end - start)


_URL = re.compile(r"://(?P<user>[^\s/:\"'`]{0,200}+):(?P<value>[^\s/\"'`]+)@(?P<host>[\w.${\[(%<-]*)")
_DSN = re.compile(r"""(?:(?<=["'`=])[\w.-]{1,60}:|jdbc:oracle:\w+:\w+/)(?P<value>[^\s"'`]{1,100})$""")
_ILLUSTRATIVE = re.compile(
    r"(?i)(?:db[_-]?|my)?(?:user(?:name)?|login):(?:db[_-]?|my)?(?:pass(?:word|wd)?|pwd?)"
)
_TOKEN_NAME = re.compile(r"(?i)(?:auth|api|access)[_-]?(?:token|key)")
_NO_HOST = re.compile(r"(?i)(?:.*\.)?example\.(?:com|org|net)|host(?:name)?")


def _urls(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    text = file.text
    for start, _ in hits:
        url = _URL.match(text, start)
        if (
            url
            and "[" not in url["user"]
            and (found := sight(text, *url.span("value"), Kind.CONNECTION, Use.WRITTEN, ""))
        ):
            shown = _ILLUSTRATIVE.fullmatch(f"{url['user']}:{url['value']}") or _NO_HOST.fullmatch(
                url["host"]
            )
            filler = (shown and found.look is Look.STOCK) or _TOKEN_NAME.fullmatch(found.value)
            yield replace(found, look=Look.FILL_IN) if filler else found


def _driver_strings(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    """`user:password@tcp(host)` of Go's MySQL driver, and Oracle's `user/password@host`."""
    text = file.text
    for _, end in hits:
        at = text.rindex("@", 0, end)
        dsn = _DSN.search(text, at - len(line_before(text, at)), at)
        if dsn and (found := sight(text, *dsn.span("value"), Kind.CONNECTION, Use.WRITTEN, "")):
            yield found


def _hashes(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    for start, end in hits:
        value = file.text[start:end]
        yield Sighting(
            start, end, value, Kind.PASSWORD_HASH, Look.FILL_IN if is_made_up(value) else Look.RANDOM
        )


_PASSWORD_FILES = [
    (re.compile(path), re.compile(entry, re.MULTILINE), kind)
    for path, entry, kind in [
        (r"pgpass(?:\.conf)?$", r"^(?!#)(?:(?:[^:\\\n]|\\.)*+:){4}(.+)", Kind.PASSWORD),
        (r"[._]netrc$", r"(?<!\S)password[ \t]++(\S+)", Kind.PASSWORD),
        (r"htpasswd$", r"^(?!#)[^:\n]++:([^:\s]+)", Kind.PASSWORD_HASH),
        (r"(?:\.key|secret|secret[._-]key)(?:\.txt)?$", r"\A([\w+/=-]{16,}+)\s*+\Z", Kind.KEY),
        (r"token(?:\.txt)?$", r"\A([\w+/=.-]{16,}+)\s*+\Z", Kind.TOKEN),
        (r"password(?:\.txt)?$", r"\A(\S++)\s*+\Z", Kind.PASSWORD),
    ]
]


def by_position(file: File) -> Iterator[Sighting]:
    """In these files a secret has no name: its place says what it is."""
    for path, entry, kind in _PASSWORD_FILES:
        if path.search(file.path[-20:]):
            for match in entry.finditer(file.text):
                found = sight(file.text, *match.span(1), kind, Use.ASSIGNED, file.path.rpartition("/")[2])
                if found and (kind is not Kind.KEY or is_random(found.value)):
                    yield found


PRIVATE_KEYS = Shape(
    Sweep(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+"), _private_keys
)
URLS = Shape(Sweep(r"://[^\s/:\"'`]*:[^\s/\"'`@]+@"), _urls)
DRIVER_STRINGS = Shape(Sweep(r"@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+/\w+@"), _driver_strings)
HASHES = Shape(
    Sweep(
        r"\$2[abxy]\$\d\d\$[./A-Za-z0-9]{53}|\$(?:1|5|6|y|apr1)\$(?:[\w./=]+\$){1,2}[./A-Za-z0-9]{22,}"
        r"|\$argon2(?:id|i|d)\$[\w=,$]+\$[\w+/]{11,}\$[\w+/]{22,}|pbkdf2[_:]sha\d+[$:]\d+\$[\w+/=]+\$[\w+/=]{27,}"
    ),
    _hashes,
)
