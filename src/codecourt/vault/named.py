"""Values that stand beside a tell-tale name, in any language or settings format."""

import re
from collections.abc import Iterator
from dataclasses import replace

from codecourt.intake.snapshot import File
from codecourt.vault.files import has_bare_values
from codecourt.vault.names import NAME_END, kind_of, name_ending_at, words
from codecourt.vault.patterns import WRAPPER, Shape, Sweep, line_before, literal_at
from codecourt.vault.sighting import Kind, Look, Sighting, Span, Use
from codecourt.vault.values import is_ordinary, is_suspicious, sight


def _syntax(pattern: str) -> re.Pattern[str]:
    """In these patterns `~` is optional white space."""
    return re.compile(pattern.replace("~", r"\s{0,80}+"), re.VERBOSE)


_NAME_END = re.compile(NAME_END)
_CLOSE = r"""(?:\\?["'`])?[\])]{0,2}[ \t]{0,80}+"""
_TYPE = r"(?::[ ]?[\w.\[\]|&? ]{1,30}(?==)|string[ ]|\[\d{0,4}\][ ]?)?"
_COLON = r"""(?<![\])]):(?!\s{1,80}["']{3})"""  # not the one that ends a computed key or opens a block
_OR = r"(?:\|\|=?|\?\?=?|\?:|or\b)"
_LOOKUP = r"[\w.:$]{0,40}(?i:env|environ\.get|config|Property|fetch)\w{0,12}"
_QUOTE = r"""(?=\w{0,2}[@\\]?["'`])"""

# What may stand between a name and the string literal that is its value.
_LEADS = [
    (Use.COMPARED, _syntax(rf"{_CLOSE}(?:[=!]==?|\.(?i:equals)\w{{0,10}}\()~{_QUOTE}")),
    (Use.FALLBACK, _syntax(rf"""(?!["'][ ]){_CLOSE}~{_OR}~{_QUOTE}""")),
    (Use.ASSIGNED, _syntax(rf"{_CLOSE}{_TYPE}(?:=>|[:?]?=|{_COLON})~{WRAPPER}{{0,2}}{_QUOTE}")),
    (
        Use.FALLBACK,
        _syntax(
            rf"""{_CLOSE}{_TYPE}(?:=>|:?=|:)~{WRAPPER}?(?:
                {_LOOKUP}\(~["'](?P<variable>[\w.]{{1,80}})["']~(?:,~(?:default~=~)?|\)~{_OR}~)
              | [\w.?]{{1,80}}+(?:\[["']\w{{1,80}}["']\])?~{_OR}~ | Field\(~(?:default~=~)?
            ){_QUOTE}"""
        ),
    ),
    (Use.ASSIGNED, _syntax(rf"""["'],?[ ]{{1,8}}["']?(?i:value)["']?[ ]?[=:][ ]?{_QUOTE}""")),
]
_SECOND_ARGUMENT = _syntax(rf"""["']~,~(?:default\w{{0,6}}~[=:]~)?{_QUOTE}""")
_GETTER = _syntax(rf"""(?:{_LOOKUP}|\.get\w{{0,12}}|env\.str)\(~["']$""")
_SETTER = _syntax(
    r"""\b(?i:define|set|put|add|setdefault|(?:set|put|add)_?(?:env|property|item|header|requestheader))\(~["']$"""
)
_SETTER_NAME = re.compile(r"(?:^|\.)(?:(?:set|with)[A-Z_]|(?P<builder>password|secret)$)")
_BINDING = re.compile(r"(?:^|\s)(?:\[|(?:v-\w+)?:)$")
_COMPARED_FIRST = re.compile(r"""["']([^"'\n]{1,100})["'](?: ?[=!]==? ?|\.equals\()[\w.$\[(>'"-]{0,60}$""")

_ELEMENT = _syntax(
    r"""(?:["']|[ ][^<>\n]{0,100}+)?>(?:<!\[CDATA\[)?(?P<value>(?:[^<\n\]]|\](?!\]>))++)(?:\]\]>)?</"""
)
_SHELL_DEFAULT = _syntax(
    r"""(?:["']?[ ]?[:=][ ]?["']?\$\{[\w.]{1,80})?:[-=]?(?P<value>[^\s}$?+][^\s{}]*+)\}"""
)
_NEXT_LINE = _syntax(r"""["']?\n[ ]{1,40}value:[ ]{1,8}["']?(?P<value>[^\s"'][^\n"']*+)""")
_BLOCK = _syntax(r":[ ][|>][+-]?\n(?P<indent>[ ]{1,40}+)(?P<value>.++(?:\n(?P=indent).++)*+)")
_REST_OF_LINE = _syntax(
    r"""["']?[ \t]*+(?:[:?]?=|:)[ \t]*+(?P<value>[^\s"'`\#](?:\S|[ \t]++(?![\#\\\n&]|\w++=|\Z))*+)"""
)
_ONE_WORD = _syntax(r"""=(?P<value>[^\s"'`;&=\\][^\s"'`;&\\]*+)""")
_AFTER_SPACE = _syntax(r"""[ \t]{1,40}["']?(?P<value>[^\s"'=:<\[(-][^\s"']*+)["']?""")
_IN_COMMENT = _syntax(r"(?:[ ]?[:=]|[ ]is)[ ]?(?P<value>(?=[^\s\d]{0,80}\d)[^\s(\[]{6,}+)(?!\S)")
_LINE_START = re.compile(
    r"\s*(?:[#;-] ?)?(?:(?:export|ENV|ARG|set|readonly|local) |//\S+:|Environment=)?[\"']?"
)
_CONNECTION = re.compile(r"(?i)\b(?:server|data source|host|dbname|accountname|endpoint)=|jdbc:")
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token) ")
_ACCOUNT = re.compile(
    r"""(?i)(?:user(?:_?name)?|login|host)["']?\s?(?:=>|=+|:)\s?["']?(?!user|login|host|e?mail|str)\w"""
)


def _read(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    text, done = file.text, 0
    for start, hit_end in hits:
        word = _NAME_END.match(text, start, hit_end + 1)
        if start < done or not word:
            continue
        end = word.end()
        name = name_ending_at(text, end)
        if not (kind := kind_of(name)):
            continue
        before = line_before(text, end - len(name))
        found = _quoted(text, end, name, before)
        if not found and (found := _unquoted(file, end, name, before)) and found[1][1] - end > 500:
            done = found[1][1]  # reading a long value again from each name inside it would be quadratic
        if found and (sighting := _judge(file, name, kind, before, *found)):
            done = sighting.end
            yield sighting


def _quoted(text: str, end: int, name: str, before: str) -> tuple[Use, Span] | None:
    if before.endswith("${") and (default := _SHELL_DEFAULT.match(text, end)):
        return Use.FALLBACK, default.span("value")
    if before.endswith(("? '", '? "', "?'", '?"', "? ")):
        return None  # the colon that follows belongs to a conditional
    if text.startswith(('="', ']="'), end) and _BINDING.search(before[-20:]):
        return None  # Angular and Vue quote an expression here
    for use, lead in _LEADS:
        if (match := lead.match(text, end)) and (span := _literal(text, match.end())):
            if kind_of(match.groupdict().get("variable") or "") not in (None, Kind.UNCLEAR):
                return None  # the variable that is looked up is the better name, and comes next
            default = _SHELL_DEFAULT.match(text, end) if text.startswith("${", span[0]) else None
            return (Use.FALLBACK, default.span("value")) if default else (use, span)
    if (match := _SECOND_ARGUMENT.match(text, end)) and (span := _literal(text, match.end())):
        if not before[:-1].rstrip().endswith("("):
            return None  # an item of a list; the searches below are slow
        if _SETTER.search(before):
            return Use.ASSIGNED, span
        return (Use.FALLBACK, span) if _GETTER.search(before) else None
    if (
        text.startswith("(", end)
        and (setter := _SETTER_NAME.search(name))
        and (span := _literal(text, end + 1))
    ):
        draws_a_field = setter["builder"] and text.startswith(",", span[1] + 1)
        return None if draws_a_field else (Use.PASSED, span)
    if ("==" in before or "!=" in before or ".equals" in before) and (
        match := _COMPARED_FIRST.search(before)
    ):
        line = end - len(name) - len(before)
        return Use.COMPARED, (line + match.start(1), line + match.end(1))
    return None


def _literal(text: str, offset: int) -> Span | None:
    """A literal, unless its quote only ends or interrupts a longer string: `"password = '" + p + "'"`."""
    if not (span := literal_at(text, offset, joined=True)):
        return None
    first, quote = text[span[0]], text[span[0] - 1]
    if first.isalnum():
        return span
    before = line_before(text, span[0] - 1)
    closes = before.count(quote) % 2 and text[offset] != "\\" and not before.endswith(quote * 2)
    return None if closes or (first in "\"'" and before.count(first) % 2) else span


def _unquoted(file: File, end: int, name: str, before: str) -> tuple[Use, Span] | None:
    text, bare = file.text, has_bare_values(file.path)
    forms = []
    if before.endswith("<") or (
        before.endswith(('name="', 'key="')) and file.path.endswith((".xml", ".config"))
    ):
        forms = [_ELEMENT]
    elif before.endswith("--"):
        forms = [_ONE_WORD, _AFTER_SPACE]
    elif bare and _LINE_START.fullmatch(before):
        if match := _SHELL_DEFAULT.match(text, end):
            return Use.FALLBACK, match.span("value")
        forms = [_BLOCK, _REST_OF_LINE]
        spaced = _AFTER_SPACE.match(text, end)
        if spaced and "#" not in before and text[spaced.end() : spaced.end() + 1] in ("\n", ";", ""):
            forms.append(_AFTER_SPACE)
    elif bare and not before.endswith(("(", ",", ", ")):
        forms = [_NEXT_LINE, _ONE_WORD]
    elif before.count('"') % 2 or before.count("'") % 2 or before.count("`") % 2:
        forms = [_ONE_WORD]
    if "#" in before or "// " in before:
        forms.append(_IN_COMMENT)
    match = next(filter(None, (form.match(text, end) for form in forms)), None)
    return (Use.ASSIGNED, match.span("value")) if match else None


def _judge(file: File, name: str, kind: Kind, before: str, use: Use, span: Span) -> Sighting | None:
    text, (start, end) = file.text, span
    if scheme := _SCHEME.match(text, start, end):
        start = scheme.end()
    if kind is Kind.UNCLEAR and not is_suspicious(text[start:end], name):
        return None
    if not (found := sight(text, start, end, kind, use, name)):
        return None
    if before.endswith((";", "&", "?", " ", "; ")) and text[start - 1] == "=" and _CONNECTION.search(before):
        return replace(found, kind=Kind.CONNECTION)
    if is_ordinary(found.value, name, kind) and not _beside_account(file, found):
        return replace(found, look=Look.ORDINARY)
    return found


def _beside_account(file: File, found: Sighting) -> bool:
    """`password: "password"` names a field, unless it goes with a real user's name."""
    if (
        found.kind is not Kind.PASSWORD
        or not found.value.islower()
        or words(found.value) != words(found.name.rpartition(".")[2])
    ):
        return False
    around = file.text[max(0, found.start - 120) : found.end + 120]
    return found.use is not Use.ASSIGNED or has_bare_values(file.path) or bool(_ACCOUNT.search(around))


NAMED = Shape(
    Sweep(NAME_END + r"""(?:\\?["'`]|[\])]* *[:=!|?>(\[)]|\.[eE]quals|[ \t]+[^\s]|\n *(?:[|?]|value:))"""),
    _read,
)
