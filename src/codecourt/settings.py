"""What the user asked for, and the `codecourt.toml` file that can say part of it."""

import difflib
import os
import tomllib
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

import webencodings
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, field_validator, model_validator

from codecourt.record import CourtError, Record, Severity

CONFIG_NAME = "codecourt.toml"
MAX_CONFIG_BYTES = 1_000_000

# A file can come from the audited code, so it never decides what is revealed or trusted.
_FILE_KEYS = ("only", "skip", "include", "exclude", "fail_on", "suppress", "rules")
_SUPPRESS_KEYS = ("id", "rule", "path", "reason")


@lru_cache(maxsize=4096)
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    import pathspec  # slow to import, and most audits have no globs

    # A shell completes `./src`, which as a gitignore pattern would match nothing.
    return pathspec.GitIgnoreSpec.from_lines(g[1:] if g.startswith("./") else g for g in globs).match_file


def _valid_glob(glob: str) -> str:
    try:
        _matcher((glob,))
    except ValueError:
        raise CourtError(f"{glob!r} is not a valid glob") from None
    return glob


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text.strip()


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


_Text = Annotated[str, AfterValidator(_not_blank)]
_Glob = Annotated[_Text, AfterValidator(_valid_glob)]
_Names = Annotated[tuple[_Text, ...], BeforeValidator(_as_list)]
_Globs = Annotated[tuple[_Glob, ...], BeforeValidator(_as_list)]


class SuppressRule(Record):
    """Keeps the findings that match all of its `id`, `rule` and `path` from failing the gate."""

    reason: _Text
    id: _Text | None = None
    rule: _Text | None = None
    path: _Glob | None = None
    origin: str = Field(default="", description="The config file's name.")

    @model_validator(mode="after")
    def _selects_something(self) -> Self:
        if not (self.id or self.rule or self.path):
            raise ValueError("needs at least one of id, rule and path")
        return self

    def matches(self, id: str, rule: str, path: str) -> bool:
        return (
            self.id in (None, id)
            and self.rule in (None, rule)
            and (self.path is None or _matcher((self.path,))(path))
        )


class ConfigText(Record):
    """A config file that has a `rules` table, which only the code witness knows how to read."""

    name: str
    text: str


class Settings(Record):
    only: _Names = ()
    skip: _Names = ()
    include: _Globs = ()
    exclude: _Globs = ()
    fail_on: Severity | None = Field(default=Severity.HIGH, description="None stands for `never`.")
    evidence_only: bool = False
    suppress: tuple[SuppressRule, ...] = ()
    rules: ConfigText | None = None
    jobs: int | None = Field(default=None, ge=1)
    reveal: bool = False
    offline: bool = Field(default=False, validate_default=True)
    trust_target: bool = False

    @field_validator("fail_on", mode="before")
    @classmethod
    def _level(cls, level: object) -> object:
        if isinstance(level, str):
            level = level.strip().lower()
        if level not in (*Severity, "never", None):
            raise ValueError(f"must be one of {', '.join(Severity)} or never")
        return None if level == "never" else level

    @field_validator("offline")
    @classmethod
    def _or_by_environment(cls, offline: bool) -> bool:
        return offline or os.environ.get("CODECOURT_OFFLINE", "").strip().lower() in ("1", "true", "yes")

    def reports_on(self, path: str) -> bool:
        if self.include and not _matcher(self.include)(path):
            return False
        return not (self.exclude and _matcher(self.exclude)(path))


def read_config(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise CourtError(f"cannot read the config file {path}: {error.strerror}") from None
    if len(data) > MAX_CONFIG_BYTES:
        raise CourtError(f"{path.name}: a config file may hold at most {MAX_CONFIG_BYTES:,} bytes")
    text = webencodings.decode(data, "utf-8")[0]
    return parse_config(text.replace("\r\n", "\n").replace("\r", "\n"), path.name)


def parse_config(text: str, name: str) -> dict[str, Any]:
    """The fields of `Settings` that the text of a config file sets."""
    try:
        fields = _fields(tomllib.loads(text), name)
        if "rules" in fields:
            fields["rules"] = ConfigText(name=name, text=text)
        settings = Settings(**fields)
    except tomllib.TOMLDecodeError as error:
        raise CourtError(f"{name}: not valid TOML: {error}") from None
    except RecursionError:
        raise CourtError(f"{name}: not valid TOML: nested too deeply") from None
    except ValidationError as error:
        raise CourtError(f"{name}: {_explain(error.errors()[0])}") from None
    except CourtError as error:
        raise CourtError(f"{name}: {error}") from None
    return {key: getattr(settings, key) for key in fields}


def _fields(table: dict[str, Any], origin: str) -> dict[str, Any]:
    fields = {key.replace("-", "_"): value for key, value in table.items()}
    if len(fields) < len(table):
        raise CourtError("a key is set twice, once with - and once with _")
    for key in fields:
        if key in Settings.model_fields and key not in _FILE_KEYS:
            raise CourtError(f"{key} cannot be set in a file; pass --{key.replace('_', '-')}")
        _check_key(key, _FILE_KEYS)
    if "suppress" in fields:
        rules = fields["suppress"]
        if not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
            raise CourtError("write each suppression as a table under its own [[suppress]] line")
        for number, rule in enumerate(rules, 1):
            for key in rule:
                if key.replace("-", "_") in _FILE_KEYS:
                    raise CourtError(f"{key} must come before the first [[suppress]] line")
                _check_key(key, _SUPPRESS_KEYS, f"suppress entry {number}: ")
            rule["origin"] = origin
    return fields


def _check_key(key: str, known: tuple[str, ...], where: str = "") -> None:
    if key not in known:
        close = difflib.get_close_matches(key.lower(), known, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
        raise CourtError(f"{where}unknown key {key!r}; {hint}")


def _explain(error: Mapping[str, Any]) -> str:
    place = " ".join(f"entry {part + 1}:" if isinstance(part, int) else part for part in error["loc"])
    problems = {
        "missing": "is required",
        "string_type": "must be a string in quotes",
        "tuple_type": "must be a list of strings",
    }
    return f"{place} {problems.get(error['type'], error['msg'].removeprefix('Value error, '))}"
