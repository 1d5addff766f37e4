"""What a file's name says about how values are written in it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from codecourt.intake.snapshot import File
from codecourt.vault.sighting import Span

_TEMPLATE = r"(?:[.-](?:example|sample|template|tmpl|tpl|dist|default|defaults|bak|old|orig|j2|in))?"
_CREDENTIALS = re.compile(
    rf"""(?:^|/)(?:
        \.env(?:rc|[._-](?!(?:d\.)?[cm]?[jt]s$)[^/]*)? | [^/]+\.env | env\.(?:example|sample|local|production)
      | \.flaskenv | \.dev\.vars | [._]netrc
      | \.(?:npmrc|yarnrc|pypirc|s3cfg|boto|dockercfg|my\.cnf|vault-token)
      | \.?pgpass(?:\.conf)? | [^/]*htpasswd | \.git-credentials | shadow | \.docker/config\.json
      | \.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini|xml|properties|txt))?
      | kubeconfig | \.kube/config
      | id_(?:rsa|dsa|ecdsa|ed25519) | [^/]+\.(?:pem|key|ppk|p8|tfvars)
    ){_TEMPLATE}$""",
    re.VERBOSE | re.IGNORECASE,
)
_SETTINGS = re.compile(
    rf"""(?:(?:^|/)(?:\.?[^/.]+|Dockerfile[^/]*)
      | \.(?:ya?ml|ini|cfg|cnf|conf|config|properties|sh|bash|zsh|ksh
           |bat|cmd|service|dockerfile|mk|txt|md|rst)
    ){_TEMPLATE}$""",
    re.VERBOSE | re.IGNORECASE,
)
_ENTRY = re.compile(
    r"""^[ \t]*+(?:[][{}(),\-]*+[ \t]*+$ | \[[\w .-]{1,60}\]$ | -----[A-Z ]++-----$ |
        (?:(?:[\#;-][ \t]*+)?(?:export[ ]|//[^\s=:]++:)?["']?[A-Za-z_][\w.-]{0,79}+["']?[ \t]*+
           (?::|=(?![=\n])|(?<![a-z0-9+/])=(?!=))[ \t]*+)?
        (?P<value>(?:"(?:[^"\\]|\\[\s\S])*+"|'[^']*+')?.*+))""",
    re.VERBOSE | re.MULTILINE,
)


@lru_cache(maxsize=256)
def holds_credentials(path: str) -> bool:
    """Whether any value in the file may be a secret, whatever its name."""
    return bool(_CREDENTIALS.search(path))


@lru_cache(maxsize=256)
def has_bare_values(path: str) -> bool:
    """Whether `name = word` sets a value, where in code it would name a variable."""
    return bool(_SETTINGS.search(path)) or (
        holds_credentials(path) and not path.endswith((".json", ".tfvars"))
    )


def every_value(file: File) -> Iterator[Span]:
    """All of a credential file but its names and punctuation."""
    return (entry.span("value") for entry in _ENTRY.finditer(file.text) if entry["value"])
