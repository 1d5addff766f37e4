"""What a file is for, which decides how much a value in it means."""

import re
from enum import Enum, auto

from codecourt.intake.names import CODE
from codecourt.intake.snapshot import File, Role


class Setting(Enum):
    SHIPPED = auto()
    DEVELOPMENT = auto()  # really used, on a developer's machine
    TEST = auto()
    ILLUSTRATION = auto()  # documents, examples, and templates to copy and fill in
    FOREIGN = auto()  # translations, lock files, others' code: names there say nothing


_LANGUAGE = r"(?-i:[a-z]{2}[-_][A-Z]{2}|ar|cs|da|de|en|es|fi|fr|he|hu|it|ja|ko|nl|pl|pt|ro|ru|sv|tr|uk|vi|zh)"
_BY_PATH = {
    Setting.FOREIGN: rf"""\.(?:pot?|xliff|xlf|arb|strings|resx|lock|sum|map|svg|s?css|less)$
        | [-.]lock\.(?:json|ya?ml)$
        | (?:^|/)(?:locales?|langs?|languages|intl|i18n|l10n|translations?)/ | [/.](?:i18n|l10n)\.
        | (?:^|/){_LANGUAGE}(?:/[^/]+\.json|\.(?:json|ya?ml|[jt]s|php|ini))$
        | (?:^|/)(?:messages(?:_\w+)?\.properties|values[\w-]*/strings\.xml)$""",
    Setting.ILLUSTRATION: r"""\.(?:mdx?|markdown|rst|adoc)$ | (?:^|/)(?:docs?/|readme)
        | (?:^|[/._-])(?:example|sample)s?(?:\.\w+)?$
        | [._-](?:template|tmpl|tpl|dist)(?:\.(?:env|ya?ml|json|ini|toml))?$
        | (?:^|/)(?:openapi|swagger)[^/]*\.(?:ya?ml|json)$ | (?:postman_collection|\.schema)\.(?:ya?ml|json)$
        | \.(?:bru|http)$ | (?:^|/)[a-z-]+\.[1-8]$""",
    Setting.TEST: r"""(?:^|/)(?:\.github/workflows/|\.circleci/|\.gitlab-ci|\.travis|phpunit\.xml
            |factories/|smoke[_-]?test)
        | (?:^|[/._-])(?:test|testing|ci|e2e)(?:\.\w+)?$""",
    Setting.DEVELOPMENT: r"""(?:^|[/._-])(?:dev|development|devcontainer|local|override)(?:\.\w+)?$
        | (?:^|/)\.?dev(?:container)?/ | (?:^|/)(?:dummy|fake|mock)[^/]*$
        | (?:^|/)(?:(?:cypress|playwright|jest|vitest|karma|wdio|docusaurus)\.[^/]+|pytest\.ini|tox\.ini)$""",
}
_PATTERNS = [
    (setting, re.compile(pattern, re.VERBOSE | re.IGNORECASE)) for setting, pattern in _BY_PATH.items()
]
# Anywhere in the path of settings or a script. In code, such a word may well name a feature.
_LOCAL_WORD = re.compile(
    r"(?i)(?<![a-z])(?:dev|development|local|tests?|testing|e2e|ci|lint|demo|contrib)(?![a-z])"
)
_DEPLOYED_WORD = re.compile(r"(?i)(?<![a-z])(?:prod|production|live|staging|deploy\w*|release)(?![a-z])")
_BY_ROLE = {Role.TEST: Setting.TEST, Role.EXAMPLE: Setting.ILLUSTRATION}


def names_a_deployment(path: str) -> bool:
    return bool(_DEPLOYED_WORD.search(path))


def setting_of(file: File, *, imported: bool) -> Setting:
    """`imported` says that shipped code imports the file, which overrules whatever its name suggests."""
    if imported:
        return Setting.SHIPPED
    if file.role.set_aside:
        return Setting.FOREIGN
    by_path = next((setting for setting, pattern in _PATTERNS if pattern.search(file.path)), Setting.SHIPPED)
    is_program = file.path.endswith(CODE) and not file.path.endswith(".sh")
    if by_path is Setting.SHIPPED and not is_program and not names_a_deployment(file.path):
        by_path = Setting.DEVELOPMENT if _LOCAL_WORD.search(file.path) else by_path
    return by_path if by_path is Setting.FOREIGN else _BY_ROLE.get(file.role, by_path)
