"""Literals that a well-known function, command or SQL statement takes as a credential."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from codecourt.intake.snapshot import File
from codecourt.vault.names import kind_of
from codecourt.vault.patterns import WRAPPER, Shape, Sweep, line_before, literal_at, narrow
from codecourt.vault.sighting import Kind, Sighting, Span, Use
from codecourt.vault.values import sight

# The callee, the place of the credential among its arguments, and what it is.
_CALLEES = [
    (r"(?:jwt|JWT|jsonwebtoken|jws)(?:\.|::)(?:sign|verify|encode|decode)", 1, Kind.KEY),
    (r"jwtVerify|createHmac|createCipher(?:iv)?|createDecipher(?:iv)?|Hmac(?:SHA\d+|MD5)", 1, Kind.KEY),
    (r"(?:AES|DES|TripleDES)\.(?:en|de)crypt|hmac\.New|signWith", 1, Kind.KEY),
    (r"hash_hmac|openssl_(?:en|de)crypt", 2, Kind.KEY),
    (
        r"hmac\.(?:new|digest)|(?:AES|DES3?|ARC4|Blowfish)\.new|algorithms\.AES|Fernet|AESGCM|SecretKeySpec",
        0,
        Kind.KEY,
    ),
    (
        r"URLSafe(?:Timed)?Serializer|TimestampSigner|TimedJSONWebSignatureSerializer|cookieParser",
        0,
        Kind.KEY,
    ),
    (
        r"SignedString|NewCookieStore|cookie\.NewStore|aes\.NewCipher|HMAC(?:256|384|512)|hmacShaKeyFor",
        0,
        Kind.KEY,
    ),
    (r"setSigningKey|SymmetricSecurityKey", 0, Kind.KEY),
    (
        r"generate_password_hash|make_password|hashpw|password_hash|Hash::make|GenerateFromPassword",
        0,
        Kind.PASSWORD,
    ),
    (
        r"bcrypt(?:js)?(?:\.hash(?:Sync)?)?|argon2\.hash|pwd_context\.hash|[pP]asswordEncoder(?:\(\))?\.encode",
        0,
        Kind.PASSWORD,
    ),
    (r"get_password_hash|hash_password|hashPassword", 0, Kind.PASSWORD),
    (
        r"login|HTTP(?:Basic|Digest)Auth|BasicAuth|SetBasicAuth|PlainCredentials|NetworkCredential",
        1,
        Kind.PASSWORD,
    ),
    (r"UsernamePasswordCredentials|PasswordAuthentication|simple_bind_s|auth ?= ?", 1, Kind.PASSWORD),
    (r"create_(?:super)?user|getConnection|mysqli?_connect|mysqli|PDO|Sequelize|PlainAuth", 2, Kind.PASSWORD),
    (r"(?:MySQLdb|pymysql)\.connect|ftp_login|ldap_bind", 2, Kind.PASSWORD),
]
_PIECE = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[][(){},]""")
_FALLBACK = (
    r"""(?:[\w.]{1,80}+[ ]?(?:\|\||\?\?|or\b)[ ]?|os\.(?:getenv|environ\.get)\(["']\w{1,80}["'],[ ]?)?"""
)
_ARGUMENT = re.compile(rf"\s*+(?:(?:key|secret|password)[ ]?=[ ]?)?{WRAPPER}{{0,2}}{_FALLBACK}", re.VERBOSE)
_VARIABLE = re.compile(r"(?:self\.|this\.)?(\$?\w{1,80})(?:\.(?:encode|getBytes)\([^()]{0,30}\))?\s*+[,)]")
_CONSTANT = re.compile(
    rf"""(?<![\w$])(\$?\w{{1,80}}+)(?::[ ]?\w{{1,10}})?[ ]?:?=[ ]?{WRAPPER}?{_FALLBACK}(?=b?["'])""",
    re.VERBOSE,
)
_DECLARES = re.compile(r"\s*+(?:\w+ ){0,2}(?:def|function|const|let|var) ")
_REQUEST = re.compile(r"\s*+(?:self\.)?req(?:uest)?\s*+,")
_FIELD_NAMES = re.compile(r"""(["'])username\1, ?\1password$""")
_DEEPEST = 6  # brackets
_REACH = 1000  # characters of one call or row that are read


def _arguments(text: str, opening: int, most: int = _REACH) -> tuple[list[int], int]:
    """Where the first `most` arguments start after the parenthesis at `opening`, and where reading ended."""
    starts, depth = [opening + 1], 0
    for piece in _PIECE.finditer(text, opening, opening + _REACH):
        if len(starts) >= most or depth > _DEEPEST:
            return starts, piece.start()
        if piece[0] in "([{":
            depth += 1
        elif piece[0] in ")]}":
            depth -= 1
            if not depth:
                return starts, piece.end()
        elif piece[0] == "," and depth == 1:
            starts.append(piece.end())
    return starts, opening + _REACH


@lru_cache(maxsize=256)
def _credential_of(callee: str) -> tuple[int, Kind]:
    return next((place, kind) for pattern, place, kind in _CALLEES if re.fullmatch(pattern, callee))


def _calls(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    text = file.text
    variables: dict[str, tuple[Kind, Span]] = {}
    for start, end in hits:
        if text.endswith(("def ", "function ", "func "), 0, start):
            continue  # the project's own function of that name, whose parameters may stand in any order
        callee = text[start : end - 1]
        place, kind = _credential_of(callee)
        starts, _ = _arguments(text, end - 1, place + 1)
        if place >= len(starts) or not (lead := _ARGUMENT.match(text, starts[place])):
            continue
        if span := literal_at(text, lead.end()):
            if callee == "login" and span[1] - span[0] < 8 and not literal_at(text, starts[0]):
                continue  # a framework's login(user, "backend")
            if _FIELD_NAMES.search(text, start, span[1]):
                continue
            if found := sight(text, *span, kind, Use.PASSED, callee.rstrip(" =")):
                yield found
        elif variable := _VARIABLE.match(text, lead.end()):
            if callee == "login" and _REQUEST.match(text, starts[0]):
                continue  # a framework's login(request, user)
            variables.setdefault(variable[1], (kind, (start, variable.end(1))))
    for constant in _CONSTANT.finditer(text) if variables else ():
        if constant[1] not in variables or not _sets_a_variable(text, constant.start()):
            continue
        if span := literal_at(text, constant.end(), joined=True):
            kind, call = variables[constant[1]]
            if found := sight(text, *span, kind, Use.ASSIGNED, constant[1]):
                yield replace(found, used_at=call)


def _sets_a_variable(text: str, offset: int) -> bool:
    """`name="x"` does not, as a call's keyword or inside a string."""
    before = line_before(text, offset)
    if before.count('"') % 2 or before.count("'") % 2:
        return False
    listed = text[max(0, offset - 80) : offset].rstrip().endswith(("(", ","))
    return not listed or bool(_DECLARES.match(before))


_DEFINITION = re.compile(r"\w+ (\w{1,80})\(")
_CALL = re.compile(r"""(?<!\w)(\w{1,80}+)\((?=[^()]{0,200}["'])""")


def _own_functions(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    """Calls of a function that this file defines with a password among its parameters."""
    text, places = file.text, {}
    for definition in filter(None, (_DEFINITION.match(text, start) for start, _ in hits)):
        parameters = [name for name in _columns(text, definition.end() - 1)[0] if name not in ("self", "cls")]
        for place, parameter in enumerate(parameters):
            if kind_of(parameter) is Kind.PASSWORD:
                places[definition[1]] = place
    for call in _CALL.finditer(text) if places else ():
        if call[1] not in places:
            continue
        place = places[call[1]]
        starts, _ = _arguments(text, call.end() - 1, place + 1)
        lead = _ARGUMENT.match(text, starts[place]) if place < len(starts) else None
        span = literal_at(text, lead.end()) if lead else None
        if span and (found := sight(text, *span, Kind.PASSWORD, Use.PASSED, call[1])):
            yield found


_COMMAND_VALUE = re.compile(r"""["']([^"'\n]++)["']|([^\s"'`;]++)""")


def _commands(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    text = file.text
    for start, end in hits:
        value = _COMMAND_VALUE.match(text, end)
        name = text[start:end].split()[0]
        if name.lower() in ("identified", "create", "alter") and not (value and value[1]):
            continue  # SQL quotes its passwords, and English does not
        if value and (
            found := sight(text, *value.span(value.lastindex or 0), Kind.PASSWORD, Use.PASSED, name)
        ):
            yield found


_TABLE = r"""[`"\[]?(?:\w+[`"\]]?\.[`"\[]?)?(\w{1,80})[`"\]]?\s{0,80}"""
_CREATE = re.compile(rf"(?i)create table (?:if not exists )?{_TABLE}(?=\()")
_INSERT = re.compile(rf"(?i)into {_TABLE}")
_CREATES = Sweep(r"(?i)create table ")
_ROW = re.compile(r"""(?i)[\s"'+\\]{0,200}+(?:values|,)[\s"'+\\]{0,200}+(?=\()""")
_COLUMN = re.compile(r"""[\s`"'\[+\\$]{0,200}+(\w{0,80})""")
_CELL = re.compile(r"\s{0,200}+(?:\w{1,20}\()?")


def _columns(text: str, opening: int) -> tuple[list[str], int]:
    starts, end = _arguments(text, opening)
    return [column[1] if (column := _COLUMN.match(text, start)) else "" for start in starts], end


def _inserts(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    """Accounts that SQL seeds. An INSERT that names no columns takes them from the file's CREATE TABLE."""
    text, done = file.text, 0
    creates = filter(None, (_CREATE.match(text, start) for start, _ in _CREATES.spans(narrow(text))))
    tables = {create[1].lower(): _columns(text, create.end())[0] for create in creates}
    for start, end in hits:
        if start < done or not (insert := _INSERT.match(text, end - len("into "))):
            continue
        columns, done = tables.get(insert[1].lower(), []), insert.end()
        if text.startswith("(", done):
            columns, done = _columns(text, done)
        places = [place for place, column in enumerate(columns) if kind_of(column) is Kind.PASSWORD]
        while places and (row := _ROW.match(text, done)):
            cells, done = _arguments(text, row.end())
            for place in places:
                cell = _CELL.match(text, cells[place]) if place < len(cells) else None
                span = literal_at(text, cell.end()) if cell else None
                if not span or text[span[0]] in "\"'":
                    continue
                if found := sight(text, *span, Kind.PASSWORD, Use.SEEDED, columns[place]):
                    yield found


CALLS = Shape(Sweep(r"\b(?:" + "|".join(pattern for pattern, _, _ in _CALLEES) + r")\("), _calls)
OWN_FUNCTIONS = Shape(Sweep(r"\b(?:def|function|func) \w+\([^()]*(?i:passw|pwd)"), _own_functions)
COMMANDS = Shape(
    Sweep(
        r"\b(?:mysql(?:dump|admin)?(?: [\w.=$-]+){0,8} -p|sshpass -p ?|redis-cli(?: [\w.$-]+){0,6} -a "
        r"|docker login(?: [\w.$-]+){0,4} -p |curl(?: [^\s]+){0,6} (?:-u|--user) [\"']?[\w.@-]+:"
        r"|(?i:identified(?: with \w+)? by |(?:create|alter) (?:user|role|login) [\w\" ]+ password (?:= ?)?))"
    ),
    _commands,
)
INSERTS = Shape(Sweep(r"(?i)\binsert (?:ignore |or \w+ )?into "), _inserts)
