"""Tells a value that opens only a local or test setup from one that opens a deployed system."""

import re

from codecourt.intake.snapshot import File
from codecourt.vault import Kind, Look, Sighting, Use
from codecourt.vault.files import holds_credentials
from codecourt.vault.names import words
from codecourt.witnesses.secrets.setting import Setting, names_a_deployment

_DEVELOPMENT_WORD = re.compile(r"\b(?:dev|development|local|test|testing|debug)\b")
_LOCAL_HOST = re.compile(r"@(?:tcp\()?(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.-])")
_CONTAINER_HOST = re.compile(r"@[\w-]+(?![\w.-])")
_REMOTE_HOST = re.compile(r"@[\w-]+\.")
_PLAIN_WORDS = re.compile(r"[a-z]+(?:[_-][a-z]+)*(?:1234?)?\W?")
_DATABASE = re.compile(r"(?i)db|data(?:base|source)|postgres|mysql|mongo|redis")
_LOCAL_STACK = re.compile(
    r"""(?:^|/)(?:(?:docker-)?compose[^/]*\.(?:ya?ml|env) | docker/.*(?:env|\.ya?ml)
      | Makefile | Vagrantfile | [Jj]ustfile | Taskfile\.ya?ml | package\.json | pyproject\.toml)$""",
    re.VERBOSE,
)
_COMPOSE_TEXT = re.compile(r"(?m)^services:\n(?:[ #].*\n|\n){0,20}? +(?:image|build):")
_ENGINES = ("postgres", "mysql", "mariadb", "redis", "mongo")  # what a local database is given by habit
_OPEN_CLASS = re.compile(r"(?m)^class (\w++).*+(?:\n(?:[ \t].*+)?+)*+\Z")
_ENV_FILE = re.compile(r"(?:^|/)\.env$")


def is_throwaway(file: File, found: Sighting, setting: Setting) -> bool:
    if found.kind is Kind.CONNECTION and _is_to_a_local_host(file, found, setting):
        return True
    owner = _OPEN_CLASS.search(file.text, max(0, found.start - 2000), found.start)
    if _DEVELOPMENT_WORD.search(words(f"{owner[1] if owner else ''} {found.name}")):
        return True
    if setting is Setting.DEVELOPMENT:
        # A developer's own `.env.local` holds the keys that real services issued to them.
        issued = found.look is Look.RANDOM and found.kind in (Kind.TOKEN, Kind.CONNECTION)
        return not (issued and holds_credentials(file.path))
    if found.look is Look.RANDOM or names_a_deployment(file.path):
        return False
    if _LOCAL_STACK.search(file.path) or _COMPOSE_TEXT.search(file.text, 0, 3000):
        return True
    if found.value in _ENGINES and not _REMOTE_HOST.match(file.text, found.end):
        return True
    if _ENV_FILE.search(file.path):
        return found.look in (Look.STOCK, Look.FILL_IN)  # defaults, which a deployment sets anew
    if not _PLAIN_WORDS.fullmatch(found.value):
        return False
    if file.path.endswith(".sh"):
        return found.look is Look.STOCK or "docker run" in file.text
    # A database takes its password from its own settings, so the client's default suits only a local one.
    return found.kind is Kind.PASSWORD and found.use is Use.FALLBACK and bool(_DATABASE.search(found.name))


def _is_to_a_local_host(file: File, found: Sighting, setting: Setting) -> bool:
    if _LOCAL_HOST.match(file.text, found.end):
        return True
    return setting is not Setting.SHIPPED and bool(_CONTAINER_HOST.match(file.text, found.end))
