"""Decides whether a sighting is charged, and on what grounds. No sentence here holds the value."""

import re
from dataclasses import dataclass

from codecourt.intake.snapshot import File, Role
from codecourt.record import FactKind
from codecourt.vault import Kind, Look, Sighting, Use
from codecourt.vault.files import holds_credentials
from codecourt.vault.names import words
from codecourt.vault.patterns import line_before
from codecourt.witnesses.secrets.setting import Setting

Ground = tuple[FactKind, str]

_CHARGED_AS = {
    Kind.PRIVATE_KEY: ("private-key", "private key"),
    Kind.CONNECTION: ("connection-string", "connection string's password"),
    Kind.PASSWORD: ("hardcoded-password", "password"),
    Kind.PASSWORD_HASH: ("hardcoded-password", "password hash"),
    Kind.KEY: ("hardcoded-key", "signing or encryption key"),
    Kind.TOKEN: ("provider-token", "API key or token"),
    Kind.UNCLEAR: ("provider-token", "key or token"),
}
_USES = {
    Use.WRITTEN: "The {noun} is written out in full.",
    Use.ASSIGNED: "{name} is set to a fixed {noun}.",
    Use.FALLBACK: "{name} falls back to a fixed {noun} when it is not set.",
    Use.COMPARED: "{name} is checked against a fixed {noun}.",
    Use.PASSED: "{name} is given a fixed {noun}.",
    Use.SEEDED: "An account is created with a fixed {noun}.",
}
# For files that are no code, and so have no role that says as much.
_CIRCUMSTANCES = {
    Setting.TEST: (FactKind.TEST_CODE, "The file sets up tests."),
    Setting.ILLUSTRATION: (FactKind.EXAMPLE_CODE, "The file is a document, or a template to copy."),
}
_PUBLIC_NAME = re.compile(r"\b(?:public|pub|publishable|anon|site|search) (?:api )?(?:key|token)$")
_HARMLESS_NAME = re.compile(
    r"\b(?:page|pagination|next|prev|continuation|cursor|sync|csrf|xsrf|csrfmiddleware|cancel|cache|idempotency|object"
    r"|partition|sort|row|primary|foreign|storage|gpg|host|public ?key|data) ?(?:token|key)$"
)
_ABOUT_A_PASSWORD = re.compile(
    r"\b(?:forgot|forgotten|reset|change|update|show|hide|toggle|enter|invalid|incorrect|wrong|missing|no|has|is|use"
    r"|require|label|msg|message|error|err|field|column|col|param|attr|header|route|url|path|type|icon|id|event|action)\b"
)
_ENUM_MEMBER = re.compile(r"(?:[A-Z][a-z]+)+=[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_DEVELOPMENT_NAME = re.compile(r"\b(?:dev|development|local|test|testing|debug)\b")
_DECOY_NAME = re.compile(r"\b(?:dummy|fake|mock|example|sample)\b")
_COMMAND = re.compile(r"""["']? [\w./-]{1,80} """)
_COMPOSE_FILE = re.compile(r"(?:^|/)(?:docker-)?compose\.ya?ml$")
_LOCAL_HOST = re.compile(r"@(?:tcp\()?(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.-])")
_BEFORE_DOCSTRING = re.compile(r":(?: +#.*)?\n *r?$")
_COMMENT = re.compile(r"\s*(?:#|//(?!\S+:)|/?\*|--\s|;|<!--|>>>)")


@dataclass(frozen=True)
class Accusation:
    rule: str
    message: str
    grounds: tuple[Ground, ...]

    def rests_on(self, *kinds: FactKind) -> bool:
        return any(kind in kinds for kind, _ in self.grounds)

    @property
    def excused(self) -> bool:
        defended = self.rests_on(FactKind.PLACEHOLDER, FactKind.PUBLIC_BY_DESIGN)
        return defended and not self.rests_on(FactKind.PLACEHOLDER_USED)


def accuse(file: File, found: Sighting, setting: Setting) -> Accusation | None:
    """None for what is plainly no secret."""
    rule, noun = _CHARGED_AS[found.kind]
    if found.provider or found.kind is Kind.PRIVATE_KEY:
        noun = found.provider.title if found.provider else noun
        grounds = _by_format(found, noun, setting)
        message = f"{found.name or 'The file'} holds {_a(noun)}."
    else:
        message = _USES[found.use if found.name else Use.WRITTEN].format(name=found.name, noun=noun)
        grounds = _by_use(file, found, setting, message)
        if grounds and _for_development(file, found, setting):
            grounds.append(
                (FactKind.DEVELOPMENT_ONLY, "Its file, name or host marks it as a development setting.")
            )
    if grounds and file.role is Role.SOURCE and setting in _CIRCUMSTANCES:
        grounds.append(_CIRCUMSTANCES[setting])
    return Accusation(rule, message, tuple(grounds)) if grounds else None


def _by_format(found: Sighting, noun: str, setting: Setting) -> list[Ground]:
    provider = found.provider
    if provider and not provider.certain:
        grounds = [
            (FactKind.UNTRACED, f"The value has the form of {_a(noun)}, which may or may not grant access.")
        ]
        if found.look is Look.RANDOM and setting is Setting.FOREIGN:
            return []
    else:
        grounds = [(FactKind.REAL_FORMAT, f"The value has the form of {_a(noun)}.")]
    if found.look is not Look.RANDOM:
        grounds.append((FactKind.PLACEHOLDER, "The value is filler that only shows the format."))
    if provider and provider.public:
        grounds.append((FactKind.PUBLIC_BY_DESIGN, f"Its issuer means {_a(noun)} to be public."))
    if provider and provider.sandbox:
        grounds.append((FactKind.DEVELOPMENT_ONLY, "The key opens only the provider's test mode."))
    return grounds


def _by_use(file: File, found: Sighting, setting: Setting, use: str) -> list[Ground]:
    random, name = found.look is Look.RANDOM, words(found.name)
    if _is_no_secret(found, name) or (
        setting is Setting.FOREIGN and not (random and found.kind is Kind.CONNECTION)
    ):
        return []
    proof = (FactKind.USED_AS_CREDENTIAL, use)
    doubt = (
        FactKind.UNTRACED,
        "The value could be a credential, but nothing here shows that it opens anything.",
    )
    if _PUBLIC_NAME.search(name):
        return [doubt, (FactKind.PUBLIC_BY_DESIGN, f"{found.name} is named as a public key.")]
    if setting in (Setting.TEST, Setting.ILLUSTRATION) or _is_displayed(file, found):
        if random and found.kind is Kind.CONNECTION:
            return [proof]
        if random and found.kind in (Kind.TOKEN, Kind.KEY):
            return [doubt]
        purpose = "a test" if setting is Setting.TEST else "an example"
        return [
            doubt,
            (FactKind.PLACEHOLDER, f"The value is in no provider's format, and made up for {purpose}."),
        ]
    if found.kind is Kind.UNCLEAR and found.look in (Look.RANDOM, Look.CHOSEN):
        return [proof if holds_credentials(file.path) or (random and _is_constant(found.name)) else doubt]
    commented = _is_commented(file, found)
    if found.look in (Look.FILL_IN, Look.STOCK):
        grounds = [proof, (FactKind.PLACEHOLDER, "The value is a placeholder or a well-known default.")]
        if not commented and _works_as_written(found):
            grounds.append(
                (
                    FactKind.PLACEHOLDER_USED,
                    "Nothing replaces it here, so it is the value in use, and easy to guess.",
                )
            )
        return grounds
    worded_token = found.kind is Kind.TOKEN and found.value.isalpha() and found.use is Use.ASSIGNED
    if _DECOY_NAME.search(name) or (
        not random and (commented or worded_token or _for_one_build_step(file, found))
    ):
        return [doubt]
    return [proof]


def _is_no_secret(found: Sighting, name: str) -> bool:
    if found.look is Look.ORDINARY:
        return True
    if found.kind is Kind.UNCLEAR:
        return bool(_HARMLESS_NAME.search(name)) or (
            found.look is not Look.RANDOM and not name.endswith("token")
        )
    if found.kind is Kind.PASSWORD and _ENUM_MEMBER.fullmatch(f"{found.name}={found.value}"):
        return True
    worded = (" " in found.value or not any(map(str.isdigit, found.value))) and found.look is not Look.RANDOM
    own_name = words(found.name.rpartition(".")[2])
    return worded and found.use is not Use.PASSED and bool(_ABOUT_A_PASSWORD.search(own_name))


def _works_as_written(found: Sighting) -> bool:
    """Any text works as a key, or as the password that input is checked against. A service refuses filler."""
    if found.kind is Kind.KEY or found.use in (Use.COMPARED, Use.SEEDED):
        return True
    return found.look is Look.STOCK and found.kind not in (Kind.TOKEN, Kind.UNCLEAR)


def _is_displayed(file: File, found: Sighting) -> bool:
    """Whether a web page shows it as sample code."""
    before = (
        file.text[max(0, found.start - 3000) : found.start] if file.path.endswith((".html", ".htm")) else ""
    )
    return any(before.rfind(f"<{tag}") > before.rfind(f"</{tag}") for tag in ("pre", "code"))


def _is_commented(file: File, found: Sighting) -> bool:
    if _COMMENT.match(line_before(file.text, found.start)):
        return True
    before = file.text[max(0, found.start - 3000) : found.start]
    preceding, quotes, _ = before.rpartition('"""')
    return bool(quotes and _BEFORE_DOCSTRING.search(preceding[-120:]))


def _for_one_build_step(file: File, found: Sighting) -> bool:
    """As in `RUN SECRET_KEY=x ./manage.py collectstatic`."""
    return found.kind is Kind.KEY and "Dockerfile" in file.path and bool(_COMMAND.match(file.text, found.end))


def _is_constant(name: str) -> bool:
    return name.isupper() and "_" in name


def _for_development(file: File, found: Sighting, setting: Setting) -> bool:
    local = found.kind is Kind.CONNECTION and _LOCAL_HOST.match(file.text, found.end)
    container = (
        found.kind is not Kind.KEY and found.look is not Look.RANDOM and _COMPOSE_FILE.search(file.path)
    )
    return setting is Setting.DEVELOPMENT or bool(
        local or container or _DEVELOPMENT_NAME.search(words(found.name))
    )


def _a(noun: str) -> str:
    return f"{'an' if re.match('[AEIOaeio]|xAI|npm|NV|HCP', noun) else 'a'} {noun}"
