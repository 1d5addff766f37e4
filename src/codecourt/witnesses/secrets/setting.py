"""What a file is for, which decides how much a value in it means."""

import re
from enum import Enum, auto

from codecourt.intake.snapshot import File, Role


class Setting(Enum):
    SHIPPED = auto()
    DEVELOPMENT = auto()  # really used, on a developer's machine
    TEST = auto()
    ILLUSTRATION = auto()  # documents, examples, and templates to copy and fill in
    FOREIGN = auto()  # translations, lock files, others' code: names there say nothing


_BY_PATH = {
    Setting.FOREIGN: r"""\.(?:pot?|xliff|xlf|arb|strings|resx|lock|sum|map|svg|s?css|less)$
        | [-.]lock\.(?:json|ya?ml)$
        | (?:^|/)(?:locales?|langs?|i18n|l10n|translations?)/ | (?:^|/)messages(?:_\w+)?\.properties$""",
    Setting.ILLUSTRATION: r"""\.(?:mdx?|markdown|rst|adoc)$ | (?:^|/)(?:docs?/|readme)
        | (?:^|[/._-])(?:example|sample)s?(?:\.\w+)?$
        | [._-](?:template|tmpl|tpl|dist)(?:\.(?:env|ya?ml|json|ini|toml))?$
        | (?:^|/)(?:openapi|swagger)[^/]*\.(?:ya?ml|json)$ | postman_collection\.json$""",
    Setting.TEST: r"""(?:^|/)(?:\.github/workflows/|\.circleci/|\.gitlab-ci|\.travis|phpunit\.xml
            |factories/|smoke[_-]?test)
        | (?:^|[/._-])(?:test|testing|ci|e2e)(?:\.\w+)?$""",
    Setting.DEVELOPMENT: r"""(?:^|[/._-])(?:dev|development|devcontainer|local|override)(?:\.\w+)?$
        | (?:^|/)\.?dev(?:container)?/""",
}
_PATTERNS = [
    (setting, re.compile(pattern, re.VERBOSE | re.IGNORECASE)) for setting, pattern in _BY_PATH.items()
]
_BY_ROLE = {Role.TEST: Setting.TEST, Role.EXAMPLE: Setting.ILLUSTRATION}


def setting_of(file: File, *, imported: bool) -> Setting:
    """`imported` says that shipped code imports the file, which overrules whatever its name suggests."""
    if imported:
        return Setting.SHIPPED
    if file.role.set_aside:
        return Setting.FOREIGN
    by_path = next((setting for setting, pattern in _PATTERNS if pattern.search(file.path)), Setting.SHIPPED)
    return by_path if by_path is Setting.FOREIGN else _BY_ROLE.get(file.role, by_path)
