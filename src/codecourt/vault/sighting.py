"""What the vault knows about one sensitive value."""

from dataclasses import dataclass, field
from enum import Enum, auto

Span = tuple[int, int]


class Kind(Enum):
    PRIVATE_KEY = auto()
    CONNECTION = auto()  # the password in a connection string
    PASSWORD = auto()
    PASSWORD_HASH = auto()
    KEY = auto()  # signs or encrypts, so any text at all works as one
    TOKEN = auto()  # a service issued it, so a made-up one opens nothing
    UNCLEAR = auto()  # a name such as `key` or `token`, which mostly holds something else


class Look(Enum):
    """What the value is, going by its text."""

    ORDINARY = auto()  # a label, a field's name, a path
    FILL_IN = auto()  # asks to be replaced: "your-key-here"
    STOCK = auto()  # a well-known default: "changeme", "admin"
    CHOSEN = auto()  # a person made it up
    RANDOM = auto()


class Use(Enum):
    WRITTEN = auto()  # known by its format alone
    ASSIGNED = auto()
    FALLBACK = auto()
    COMPARED = auto()
    PASSED = auto()
    SEEDED = auto()


@dataclass(frozen=True)
class Provider:
    """One format of credential, and who issues it."""

    title: str
    public: bool = False  # meant to be given to browsers and apps
    sandbox: bool = False  # opens only the provider's test mode
    certain: bool = True  # False where the format alone does not show that it grants access


@dataclass(frozen=True, slots=True)
class Sighting:
    """A value between two offsets into a file's text."""

    start: int
    end: int
    value: str = field(repr=False)
    kind: Kind
    look: Look
    use: Use = Use.WRITTEN
    name: str = ""  # of the setting, or of the function that is given the value
    provider: Provider | None = None
    prefix: int = 0  # how many leading characters are the format's own, and may be shown
    used_at: Span | None = None  # the call that takes it, when it gets there through a variable
