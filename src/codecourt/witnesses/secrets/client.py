"""Privileged keys in the variables that a build copies into the browser's or app's code."""

import re
from collections.abc import Iterator

from codecourt.intake.snapshot import File
from codecourt.record import FactKind
from codecourt.vault import Kind, Look, Sighting
from codecourt.vault.names import words
from codecourt.vault.patterns import Sweep, line_before, narrow
from codecourt.witnesses.secrets.grounds import Accusation

_RULE = "privileged-key-in-client"
_PREFIX = r"(?:VITE|NEXT_PUBLIC|REACT_APP|EXPO_PUBLIC|NUXT_PUBLIC|VUE_APP|GATSBY)_"
_READS = Sweep(rf"""\benv(?:\??\.|\[["']){_PREFIX}\w+""")
_CODE = (".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts", ".vue", ".svelte", ".astro", ".html")
_PRIVILEGED = re.compile(
    r"\b(?:secret(?: access| api)?(?: key| token)?|service(?: role)? key|service role|password"
    r"|(?:private|admin|master)(?: api)? (?:key|token)"
    r"|(?:open ?ai|anthropic|claude|gemini|groq|mistral|deepseek|openrouter|cohere|perplexity"
    r"|replicate|hugging ?face|eleven ?labs|pinecone|sendgrid|resend|mailgun|twilio|github|airtable|notion)"
    r"(?: api| auth| access)? (?:key|token))$"
)
_SWITCH = re.compile(r"\b(?:enable|disable|show|hide|use|require|allow|has)\b")
# Next.js keeps these on the server, and inlines a variable only where it is read.
_SERVER_FILE = re.compile(
    r"(?:^|/)(?:pages/api/|app/(?:.*/)?route\.[jt]s$|server/)|[.](?:server|config)\.\w+$"
)
_SERVER_MARK = re.compile(r"""^(?:import )?["'](?:use server|server-only)["']""", re.MULTILINE)


def exposed_value(found: Sighting, accusation: Accusation) -> Accusation | None:
    """The graver charge, for a real and privileged key that is stored under a public prefix."""
    name = found.name.rpartition(".")[2]
    if not is_public_variable(name) or accusation.excused or found.look is Look.FILL_IN:
        return None
    # Google's keys are often meant for browsers, so there the name must say otherwise.
    if found.provider and not found.value.startswith("AIza"):
        privileged = found.provider.certain
    else:
        privileged = found.kind in (Kind.PRIVATE_KEY, Kind.CONNECTION)
    if not privileged and not _PRIVILEGED.search(words(name)):
        return None
    message = f"{name} holds a privileged key, and its prefix publishes it in the client's code."
    return Accusation(_RULE, message, accusation.grounds)


def is_public_variable(name: str) -> bool:
    return bool(re.match(_PREFIX, name.rpartition(".")[2]))


def exposed_reads(file: File) -> Iterator[tuple[int, int, str, Accusation]]:
    """Where client code first reads each public variable that is named as a secret."""
    if not file.path.endswith(_CODE):
        return
    seen = set()
    for start, end in _READS.spans(narrow(file.text)):
        name = re.split(r"""[."']""", file.text[start:end])[-1]
        if name in seen or not _PRIVILEGED.search(words(name)) or _SWITCH.search(words(name)):
            continue
        if line_before(file.text, start).lstrip().startswith(("//", "*", "/*")):
            continue
        seen.add(name)
        if _SERVER_FILE.search(file.path) or _SERVER_MARK.search(file.text, 0, 2000):
            message = f"{name} is named as a secret, yet its prefix lets the build publish it."
            ground = (FactKind.UNTRACED, "This file seems to run only on the server.")
        else:
            message = f"Client code reads {name}, so the build publishes this secret to every visitor."
            ground = (
                FactKind.USED_AS_CREDENTIAL,
                f"{name} is named as a secret, and the build writes its value in here.",
            )
        yield end - len(name), end, name, Accusation(_RULE, message, (ground,))
