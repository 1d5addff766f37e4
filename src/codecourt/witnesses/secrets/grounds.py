"""Decides whether a sighting is charged, and on what grounds. No sentence here holds the value."""

import re
from dataclasses import dataclass

from codecourt.intake.snapshot import File, Role
from codecourt.record import FactKind
from codecourt.vault import Kind, Look, Sighting, Use
from codecourt.vault.files import has_bare_values, holds_credentials
from codecourt.vault.names import words
from codecourt.witnesses.secrets.quoting import is_commented, is_displayed, is_in_prose
from codecourt.witnesses.secrets.setting import Setting
from codecourt.witnesses.secrets.throwaway import is_throwaway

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
_THROWAWAY = (FactKind.DEVELOPMENT_ONLY, "Its file, name or host marks it as made for a local or test setup.")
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
_DECOY_NAME = re.compile(r"\b(?:dummy|fake|mock|example|sample)\b")
_COMMAND = re.compile(r"""["']? [\w./-]{1,80} """)
_DIGEST = re.compile(r"(?i)[\da-f]{32}|[\da-f]{40}|[\da-f]{64}|[\da-f]{128}")
_PASSWORD_FILE = re.compile(r"passwd$")
_SERVICE = re.compile(r"(?i)host|connect|\bport\b|database|client|://")
_DOWNLOAD_LINK = re.compile(r"/o/[^\s\"'?]*\?alt=media&(?:amp;)?token=$")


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
        if grounds and is_throwaway(file, found, setting):
            grounds.append(_THROWAWAY)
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
    if found.kind is Kind.PRIVATE_KEY and setting is Setting.TEST:
        grounds.append(_THROWAWAY)  # anyone can make one, where a token takes a real account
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
    if _DOWNLOAD_LINK.search(file.text, max(0, found.start - 1000), found.start):
        return [
            doubt,
            (FactKind.PUBLIC_BY_DESIGN, "It is part of a Firebase link, made to be shared."),
        ]
    if setting in (Setting.TEST, Setting.ILLUSTRATION) or is_displayed(file, found):
        if random and found.kind is Kind.CONNECTION:
            return [proof]
        if random and found.kind in (Kind.TOKEN, Kind.KEY):
            return [doubt]
        purpose = "a test" if setting is Setting.TEST else "an example"
        return [
            doubt,
            (FactKind.PLACEHOLDER, f"The value is in no provider's format, and made up for {purpose}."),
        ]
    if _is_stored_hash(file, found):
        return [(FactKind.UNTRACED, "Only a hash is stored; whether it can be cracked is not known.")]
    if is_in_prose(file, found) and not (random and found.kind is Kind.CONNECTION):
        return [(FactKind.UNTRACED, "The value is quoted in text, and nothing here shows that it is in use.")]
    if found.kind is Kind.UNCLEAR and found.look in (Look.RANDOM, Look.CHOSEN):
        return [proof if holds_credentials(file.path) or (random and _is_constant(found.name)) else doubt]
    if not random and _for_one_build_step(file, found):
        return [doubt]
    commented = is_commented(file, found)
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
    if _DECOY_NAME.search(name) or (not random and (commented or worded_token)):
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
    own_name = found.name.rpartition(".")[2]
    if found.use is Use.COMPARED and _is_constant(own_name) and found.look in (Look.FILL_IN, Look.STOCK):
        return True  # a check that the setting is no longer at its default
    worded = (" " in found.value or not any(map(str.isdigit, found.value))) and found.look is not Look.RANDOM
    return worded and found.use is not Use.PASSED and bool(_ABOUT_A_PASSWORD.search(words(own_name)))


def _works_as_written(found: Sighting) -> bool:
    """Any text works as a key, or as the password that input is checked against. A service refuses filler."""
    if found.kind is Kind.KEY or found.use in (Use.COMPARED, Use.SEEDED):
        return True
    return found.look is Look.STOCK and found.kind not in (Kind.TOKEN, Kind.UNCLEAR)


def _is_stored_hash(file: File, found: Sighting) -> bool:
    """A record's hash opens nothing until it is cracked. One that a setting or a check holds is in use."""
    own_name = found.name.rpartition(".")[2]
    if holds_credentials(file.path) or found.use is Use.COMPARED or _is_constant(own_name):
        return False
    if found.kind is Kind.PASSWORD_HASH:
        return not _PASSWORD_FILE.search(file.path)
    if found.kind is not Kind.PASSWORD or not _DIGEST.fullmatch(found.value):
        return False
    # Generated passwords are often hex too, so the place has to be an account's record.
    around = file.text[max(0, found.start - 200) : found.end + 200]
    a_field = own_name.lower() == "password" and not has_bare_values(file.path)
    return found.use is Use.SEEDED or "hash" in words(own_name) or (a_field and not _SERVICE.search(around))


def _for_one_build_step(file: File, found: Sighting) -> bool:
    """As in `RUN SECRET_KEY=x ./manage.py collectstatic`."""
    return found.kind is Kind.KEY and "Dockerfile" in file.path and bool(_COMMAND.match(file.text, found.end))


def _is_constant(name: str) -> bool:
    return name.isupper() and "_" in name


def _a(noun: str) -> str:
    return f"{'an' if re.match('[AEIOaeio]|xAI|npm|NV|HCP', noun) else 'a'} {noun}"
