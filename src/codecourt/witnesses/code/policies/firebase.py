"""Security rules of Firestore, Cloud Storage and the Realtime Database. Any rule that allows is enough."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codecourt.intake.snapshot import File
from codecourt.witnesses.code.policies.flaws import PEOPLE, Audience, Flaw, Logic, Span, listed

FIRESTORE, STORAGE, REALTIME = "Firestore", "Cloud Storage", "Realtime Database"

_LOGIC = Logic(r"\|\|", "&&")
_STRING = r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_COMMENT = re.compile(rf"{_STRING}|(?P<comment>//.*|/\*(?s:.*?)(?:\*/|\Z))")
_SERVICE = re.compile(r"^[ \t]*service\s+(?:cloud\.(firestore)|firebase\.storage)\s*\{", re.MULTILINE)
_CONDITION = rf"(?:{_STRING}|(?!\b(?:allow|match|function)\s)[^;{{}}])*+"  # its semicolon is optional
_RULE = re.compile(
    r"\bmatch\s+(?P<path>(?:/(?:\{[^{}\n]*\}|[^\s/{}])*+)++)\s*\{"
    rf"|\ballow\s+(?P<methods>\w+(?:\s*,\s*\w+)*)\s*(?::\s*if\b(?P<condition>{_CONDITION}))?"
    rf"|{_STRING}|(?P<brace>[{{}}])"
)
_FUNCTION = re.compile(rf"\bfunction\s+(\w+)\s*\([^()]*\)\s*\{{\s*return\b({_CONDITION})")
_JSON = re.compile(rf"(?P<key>{_STRING})\s*:\s*(?P<value>{_STRING}|\w+|\{{)|{_STRING}|\}}")
_ROOT = re.compile(r"^/(databases/[^/]+/documents|b/[^/]+/o)")

_AUTH = r"(request\.)?auth(\.uid)?"
_SIGNED_IN = re.compile(rf"{_AUTH}!==?null|null!==?{_AUTH}")
_UNTIL = re.compile(r"request\.time\s*<=?\s*timestamp\.(date|value)\([\d\s,]*\)|now\s*<=?\s*\d+")
_UNCLEAR = re.compile(r"\bauth\b|\broot\b|(?<![.\w])\w+\(|firestore\.(get|exists)|^false$|^!")
_PUBLISHED = re.compile(
    r"public|user|profile|member|staff|message|contact|admin|driver|student", re.IGNORECASE
)
_METHODS = {"read": ("get", "list"), "write": ("create", "update", "delete")}
_VERBS = {"list": "read", "create": "add", "update": "change", "delete": "delete"}
_DEEPEST_HELPER = 6


class _Allow(NamedTuple):
    place: Span
    path: str
    methods: frozenset[str]
    condition: str


class _Conditions:
    """Tells whom a condition admits, through the file's own functions."""

    def __init__(self, text: str, data_test: Audience) -> None:
        self._bodies = dict(_FUNCTION.findall(text))
        self._known: dict[str, Audience] = {}
        self._data_test = data_test  # whom a test that ignores the caller is taken to admit
        self._depth = 0

    def admit(self, condition: str) -> Audience:
        return _LOGIC.admits(condition, self._atom)

    def _atom(self, text: str) -> Audience:
        bare = "".join(text.split())
        if bare == "true" or _UNTIL.fullmatch(bare):
            return Audience.ANYONE
        if _SIGNED_IN.fullmatch(bare):
            return Audience.SIGNED_IN
        if call := re.fullmatch(r"(\w+)\([^()]*\)", bare):
            if call[1] in self._bodies and self._depth < _DEEPEST_HELPER:
                self._depth += 1
                self._known[call[1]] = self.admit(self._bodies.pop(call[1]))
                self._depth -= 1
            return self._known.get(call[1], Audience.CHOSEN)
        return Audience.CHOSEN if _UNCLEAR.search(bare) else self._data_test


def service_of(file: File) -> str | None:
    if file.path.endswith((".rules", ".txt")) and (found := _SERVICE.search(file.text)):
        return FIRESTORE if found[1] else STORAGE
    if file.path.endswith((".json", ".rules")) and re.search(r'"\.(read|write)"\s*:', file.text):
        return REALTIME if re.search(r'"rules"\s*:', file.text) else None
    return None


def flaws(file: File, service: str) -> Iterator[Flaw]:
    text = _COMMENT.sub(lambda token: " " * len(token[0]) if token["comment"] else token[0], file.text)
    # A test of the data keeps nobody from adding some, but may well limit what else they can do.
    adding, others = _Conditions(text, Audience.ANYONE), _Conditions(text, Audience.CHOSEN)
    for allow in (_json_allows if service == REALTIME else _allows)(file, text):
        admitted = {
            method: (adding if method == "create" else others).admit(allow.condition)
            for method in _VERBS
            if method in allow.methods
        }
        if flaw := _judge(allow, service, admitted):
            yield flaw


def _allows(file: File, text: str) -> Iterator[_Allow]:
    paths: list[str] = []
    for token in _RULE.finditer(text):
        if token["path"] or token["brace"] == "{":
            paths.append(token["path"] or "")
        elif token["brace"]:
            del paths[-1:]
        elif token["methods"]:
            place = Span(file, token.start(), token.start() + len(token[0].rstrip()))
            path = _ROOT.sub("", "".join(paths))
            yield _Allow(place, path, _methods(token["methods"]), token["condition"] or "true")


def _json_allows(file: File, text: str) -> Iterator[_Allow]:
    keys: list[str] = []
    for token in _JSON.finditer(text):
        key = (token["key"] or "")[1:-1]
        if token["value"] == "{":
            keys.append(key)
        elif token[0] == "}":
            del keys[-1:]
        elif key in (".read", ".write") and keys[:1] == ["rules"]:
            condition = token["value"].strip('"').replace("\\n", " ").replace('\\"', '"')
            yield _Allow(Span(file, *token.span()), "/" + "/".join(keys[1:]), _methods(key), condition)


def _methods(written: str) -> frozenset[str]:
    return frozenset(each for word in re.findall(r"\w+", written) for each in _METHODS.get(word, (word,)))


def _judge(allow: _Allow, service: str, admitted: dict[str, Audience]) -> Flaw | None:
    """Fetching by a known id, sending in a form, and reading what is not private are open by design."""
    names = [part for part in allow.path.split("/") if part and part[0] not in "{$"]
    everything = not names
    private = bool(names and PEOPLE.search(names[-1])) and not re.search(
        "(?i)public|image|photo|pic", allow.path
    )
    alters = max(admitted.get("update", 0), admitted.get("delete", 0))
    published = not (everything or private) or (service == STORAGE and everything)
    upload = service == STORAGE and admitted.get("create") is Audience.ANYONE
    for method, by_design in (("list", published), ("create", not everything and not upload)):
        if by_design and alters < admitted.get(method, 0):
            del admitted[method]
    audience = max(admitted.values(), default=Audience.CHOSEN)
    if not audience:
        return None

    can = [method for method, each in admitted.items() if each is audience]
    what = f"everything in {service}" if everything else f"whatever is at `{allow.path}` in {service}"
    message = f"This rule lets {audience.who} {listed([_VERBS[each] for each in can])} {what}."
    doubt = ""
    if audience is Audience.ANYONE and _UNTIL.search(allow.condition):
        rule, message = "test-mode-rules", f"{message[:-1]}, until the date that it names."
    elif audience is Audience.SIGNED_IN:
        rule = "open-write-policy" if everything and can != ["list"] else "policy-without-owner"
        if not everything and not private and not re.search(r"(?i)[{$](uid|user)", allow.path):
            doubt = "The path names no owner, so all users may be meant to share it."
    else:
        rule = "open-read-policy" if can == ["list"] else "open-write-policy"
    if can == ["list"] and names and _PUBLISHED.search(names[-1]):
        if audience is Audience.SIGNED_IN:
            return None
        doubt = "The rules do not show whether what is kept there is private."
    return Flaw(rule, allow.place, allow.path, message, audience, doubt)
