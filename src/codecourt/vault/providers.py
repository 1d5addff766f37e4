"""Credentials that their issuer's format gives away."""

import base64
import json
import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files

from codecourt.intake.snapshot import File
from codecourt.vault.patterns import Shape, Sweep
from codecourt.vault.sighting import Kind, Look, Provider, Sighting, Span
from codecourt.vault.values import is_made_up

_ALPHABETS = {"ALNUM": "[A-Za-z0-9]", "HEX": "[0-9a-fA-F]", "URL64": r"[\w-]", "BASE64": "[A-Za-z0-9+/]"}
_WORDS = re.compile(r"[a-z_-]+|[A-Z_-]+|(?:[A-Z]?[a-z]{3,}+[_-]?)++")
_INSIDE_BLOB = re.compile(r"[A-Za-z0-9+/]{40}[+/]")


def _read_formats() -> list[tuple[str, str, Provider]]:
    table = tomllib.loads(files(__package__).joinpath("providers.toml").read_text(encoding="utf-8"))
    alphabet = re.compile("|".join(_ALPHABETS))
    return [
        (row.pop("prefix"), alphabet.sub(lambda m: _ALPHABETS[m[0]], row.pop("rest")), Provider(title, **row))
        for title, row in table.items()
    ]


FORMATS = _read_formats()


def _read(file: File, hits: Iterator[Span]) -> Iterator[Sighting]:
    text = file.text
    for start, end in hits:
        if text[end : end + 1].isalnum() or _INSIDE_BLOB.fullmatch(text, max(0, start - 41), start):
            continue
        value = text[start:end]
        match, provider = next(
            (match, provider)
            for prefix, rest, provider in FORMATS
            if (match := re.match(prefix, value)) and re.fullmatch(rest, value[match.end() :])
        )
        body = value[match.end() :]
        made_up = is_made_up(body)
        if not made_up and _WORDS.fullmatch(body) and len(set(body)) < 20:
            continue  # an identifier that happens to start like a token
        if value.startswith("eyJ"):
            provider = _issuer_of_jwt(value) or provider
        elif value.startswith("AIza"):
            provider = (
                _browser_key(text[max(0, start - 300) : end + 300], text[max(0, start - 60) : start])
                or provider
            )
        look = Look.FILL_IN if made_up else Look.RANDOM
        yield Sighting(start, end, value, Kind.TOKEN, look, provider=provider, prefix=match.end())


def _issuer_of_jwt(token: str) -> Provider | None:
    """Supabase's two keys differ only in the role that they claim."""
    try:
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    except (ValueError, RecursionError):
        return None
    if claims.get("iss") == "supabase-demo":
        return Provider("key of Supabase's local demo setup", public=True)
    if claims.get("role") == "service_role":
        return Provider("Supabase service-role key")
    return Provider("Supabase anon key", public=True) if claims.get("role") == "anon" else None


def _browser_key(around: str, before: str) -> Provider | None:
    """Google gives one format to keys that bill the owner and to keys that only name a project."""
    if re.search(r"(?i)gemini|generative|genai", before):
        return None
    in_web_config = re.search(r"apiKey\W+$", before) and re.search("authDomain|messagingSenderId", around)
    if in_web_config or re.search(r"(?i)firebase\w*\W+$|current_key\W+$", before):
        return Provider("Firebase web key", public=True)
    if "maps/api/js" in before:
        return Provider("Google Maps browser key", public=True)
    return None


TOKENS = Shape(Sweep(r"\b(?:" + "|".join(prefix + rest for prefix, rest, _ in FORMATS) + ")"), _read)
