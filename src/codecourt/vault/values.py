"""What a value is, going by its text."""

import re
from itertools import pairwise

from codecourt.vault.names import words
from codecourt.vault.sighting import Kind, Look, Sighting, Use

_JUDGED = 200  # characters of a value that are enough to judge it by

_REFERENCE = re.compile(
    r"""\$\{(?:\w+|[\w-]+\.[\w.-]+)\}$ | \$\w*(?i:pass|pw|secret|token|key)[A-Za-z_]*$ | \$[A-Z_][A-Z\d_]*$
      | \$\d$ | \$\{\{ | \$\([\w-]+[ )=] | %\w+%$ | %env\( | :[a-z_]+$
      | %(?:\(\w+\))?[sdrvq]$ | \?$ | \{\w*\}$ | \{\w+[.(].*\}$ | @\w+@$ | __\w+__$
      | \{\{ | \{% | <[%?] | \{\$ | \\\( | !\w+[ ]
      | (?:process\.env|import\.meta|os\.environ|ENV\[|ENC[(\[]|env[(:]|vault:|op://|arn:aws:|secretsmanager:)""",
    re.VERBOSE,
)
_INTERPOLATION = re.compile(
    r"[$#]\{[\w.]+[}(\[: ]|\{\{ ?[\w.]+ ?[}|]"
    r"|\{[A-Za-z_][\w.]*(?:\}|\(\)|\[(?:['\"]|$)|\($)|[ :=]%s|[ :]\$\w+$"
)
_FILL_IN = re.compile(
    r"""^<(?:.*>|[a-z]+)$ | ^\[.*\]$ | \.\.\.$ | … | x{4} | \*{3} | (?<![a-z])your
      | (?<![a-z])(?:insert|enter|paste|put)[ _-]
      | [ _-]here$ | placeholder | redacted | ^(?:todo|tbd|fixme|unset|not[ _-]?set|n/a)$""",
    re.VERBOSE | re.IGNORECASE,
)
_STOCK_PHRASE = re.compile(
    r"change[ _-]?(?:me|this|it|in)|replace[ _-]?(?:me|this|with)|example|sample|dummy|fake", re.I
)
_STOCK = re.compile(
    r"admin|administrator|root|toor|user|guest|test|testing|demo|default|dev|development|local|secret|pass|passwd|pwd"
    r"|password|postgres|postgresql|mysql|mariadb|redis|mongo|rabbitmq|minioadmin|foo|bar|baz|foobar|key|token|string",
    re.IGNORECASE,
)
_SWITCH = re.compile(
    r"(?:true|false|yes|no|ok|on|off|null|none|nil|undefined|required|optional|-?\d{1,2})[,;]?|[\W_]{0,7}|(.)\1*(?<!\w)",
    re.I,
)
_ORDINARY = re.compile(
    r"""(?:[a-z]+://|~?\.{0,2}/[a-z.:{]|[A-Z]:\\)[a-z\d\W_]*[\w./-]{0,12}$
      | [\w./-]+\.(?:html?|[jt]sx?|py|php|json|ya?ml|txt|pem|key|crt|png|svg)$
      | [\#.$@][a-z][a-zA-Z_-]*$ | [a-z_]+(?:\.[A-Za-z_-]+)+$ | [a-z_]+(?:[|:][\w:,]+)*\|[\w:,|]+$
      | \^.*\$$ | <\w+[ >].*>$ | [~^]?\d+\.\d+\.\d+$ | [a-z]+[_:]$ | \*+[a-z]+\*+$
      | (?:LDAP|OIDC|OAUTH|SAML|SSO|x-oauth-basic)$  # stands where an account has no password
      | (?:string|str|text|varchar|boolean|bool|int|integer|number|object
         |function|hidden|hashed|bearer|basic)(?:\(\d*\))?$""",
    re.VERBOSE,
)
_KEY_PART = r"(?:[a-z]++(?:[A-Z_-][a-z]++)*+_?\d{0,2}|\d{1,2})"
_MESSAGE_KEY = re.compile(rf"[a-z]{_KEY_PART}(?:[.:]{_KEY_PART})+\.[a-z][A-Za-z_]++")  # `cart.step2.title`
_PHRASE = re.compile(r"[A-Za-z]+(?:[ _.:/-]+[A-Za-z]+)*:?")
_SENTENCE = re.compile(
    r"[A-Z][a-z']*,? .*|(?:[^\W\d]+[,']? ){4}.*|.* [a-z]+[.:?!]|[A-Z][a-z]+[.:] ?|[^\x00-\x7f]{2}\D*"
)
_PALAU = re.compile(r"PW(?:-\d+)?=(?:\\u\w{4}|[^\d\\])+")  # in a table of countries or regions
_ENV_NAME = re.compile(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+")
_CREDENTIAL_WORD = re.compile(r"\b(?:pass(?:word|wd|phrase)?s?|pwd|secrets?|tokens?|(?:api)?keys?|auth\w*)\b")
_NAMES_A_CREDENTIAL = re.compile(rf"{_CREDENTIAL_WORD.pattern}|(?:secret|token|password)$")
_HEX = re.compile(r"[\da-fA-F-]+")
_LETTER_RUN = re.compile(r"[A-Z]?[a-z]{4,}|(?<![A-Za-z\d])[A-Z]{3,}(?![A-Za-z\d])")


def is_reference(value: str) -> bool:
    """Whether the text only says where the value comes from."""
    head = value[:_JUDGED]
    return bool(_REFERENCE.match(head) or _INTERPOLATION.search(head))


def is_patterned(value: str) -> bool:
    """Whether most of it repeats or counts up, as in `aaaaaa` and `abc123456`."""
    head = value[:_JUDGED]
    return sum(0 <= ord(b) - ord(a) <= 1 for a, b in pairwise(head)) > 0.65 * len(head)


def is_random(value: str) -> bool:
    """Whether a machine seems to have made it: long, varied and not built from words."""
    head = value[:_JUDGED]
    if len(head) < 16 or len(set(head)) < 8 or head.count(" ") * 12 > len(head) or is_patterned(head):
        return False
    if _HEX.fullmatch(head):
        return True
    if head.isalnum() and sum(a.isdigit() != b.isdigit() for a, b in pairwise(head)) >= 6:
        return True
    in_words = sum(map(len, _LETTER_RUN.findall(head))) / len(head)
    if any(map(str.isdigit, head)):
        return in_words < 0.45
    return in_words < 0.3 and head.isalpha() and head.isascii() and not head.isupper()


def is_suspicious(value: str, name: str) -> bool:
    """Whether a value makes a credential of a name as vague as `key` or `token`."""
    if len(value) < 8 or " " in value:
        return is_random(value)
    mixed = words(name).endswith("token") and any(map(str.isdigit, value[:_JUDGED]))
    return mixed or "secret" in value[:_JUDGED].lower() or is_random(value)


def is_stock_word(value: str) -> bool:
    return bool(_STOCK.fullmatch(value))


def is_made_up(token: str) -> bool:
    """Whether something in a provider's format is only an illustration of it."""
    return is_patterned(token) or bool(
        re.search(r"(?i)example|x{6}|0{12}|placeholder|redacted|your[_-]", token)
    )


def look_of(value: str) -> Look:
    """For a value whose place shows that it is a credential."""
    head = value[:_JUDGED]
    if is_random(head) and not is_made_up(head) and not head.endswith("..."):
        return Look.RANDOM
    if _FILL_IN.search(head):
        return Look.FILL_IN
    return Look.STOCK if is_stock_word(head) or _STOCK_PHRASE.search(head) else Look.CHOSEN


def is_ordinary(value: str, name: str, kind: Kind) -> bool:
    """Whether a value that has only its name against it is a label, a field's name or the like."""
    head = value[:_JUDGED]
    if _ORDINARY.match(head) or (_MESSAGE_KEY.fullmatch(head) and kind is not Kind.KEY):
        return True
    if _PALAU.fullmatch(f"{name}={head}"):
        return True
    own, named = words(head), words(name.rpartition(".")[2])
    if _PHRASE.fullmatch(head) and " " in own and own in words(name) and not head.islower():
        return True
    is_key = kind is Kind.KEY and not named.endswith("hash")
    if is_key and (" " in named or (name.islower() and not _SENTENCE.fullmatch(head))):
        return False  # people make keys of sentences, and of the word "secret" itself
    if _FILL_IN.search(head) and " " not in head:
        return False
    if _SENTENCE.fullmatch(head) or (_ENV_NAME.fullmatch(head) and _NAMES_A_CREDENTIAL.search(own)):
        return True
    if not _PHRASE.fullmatch(head):
        return False
    if kind is Kind.PASSWORD and " " not in head:
        return own == named or bool(
            re.fullmatch(r"(?:new|old|current|confirm|reset|change|forgot) ?passw(?:or)?d", own)
        )
    return bool(_CREDENTIAL_WORD.search(own)) and "secret" not in own.replace(named, "")


def sight(text: str, start: int, end: int, kind: Kind, use: Use, name: str) -> Sighting | None:
    """The value in this span, unless there is none: it is empty, a switch or a reference."""
    value = text[start:end]
    if is_reference(value) or _SWITCH.fullmatch(value):
        return None
    return Sighting(start, end, value, kind, look_of(value), use, name)
