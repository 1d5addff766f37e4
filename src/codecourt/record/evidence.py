"""What witnesses file: charges, the facts behind them, and the exhibits behind those."""

from enum import StrEnum

from pydantic import Field

from codecourt.record.base import Record
from codecourt.record.severity import Severity


class Rule(Record):
    """One kind of weakness. `codecourt explain` and the rules page print this text."""

    id: str
    witness: str
    title: str
    cwe: int | None
    impact: float = Field(ge=0, le=1, description="The score that each juror starts from.")
    why: str = Field(description="What an attacker gains, in plain words.")
    fix: str
    language: str = Field(description="Of the two examples.")
    unsafe_example: str
    safe_example: str
    minutes: int = Field(description="Typical time to fix one instance.")


class Exhibit(Record):
    """A span of the target. Lines and columns count characters from 1; `end_column` is exclusive."""

    path: str
    line: int = Field(ge=1)
    column: int = Field(ge=1)
    end_line: int = Field(ge=1)
    end_column: int = Field(ge=1)
    quote: str = Field(description="The whole source lines that hold the span.")
    note: str = Field(default="", description="What this place shows.")


class FactKind(StrEnum):
    """What analysis can establish about a charge. Counsel and jurors select facts by kind."""

    # Proof of the weakness.
    INPUT_REACHES = "input_reaches"  # the exhibits are the path from untrusted input to the sink
    UNSAFE_BY_CONSTRUCTION = "unsafe_by_construction"  # built from a parameter with unknown callers
    UNSAFE_AS_WRITTEN = "unsafe_as_written"  # needs no input: a weak cipher, a check switched off
    REAL_FORMAT = "real_format"  # the value has the form of a provider's credential
    USED_AS_CREDENTIAL = "used_as_credential"

    # Suspicion, short of proof.
    UNTRACED = "untraced"

    # Positive evidence of innocence.
    CONSTANT = "constant"
    SANITISED = "sanitised"
    GUARDED = "guarded"
    TRUSTED_INPUT = "trusted_input"  # only the operator supplies it: settings, environment, arguments
    NOT_SECURITY_USE = "not_security_use"
    PLACEHOLDER = "placeholder"
    PUBLIC_BY_DESIGN = "public_by_design"
    COMPENSATED = "compensated"  # another control covers the gap

    # Answers to that evidence.
    WRONG_SANITISER = "wrong_sanitiser"
    GUARD_PASSABLE = "guard_passable"
    PLACEHOLDER_USED = "placeholder_used"
    SHIPPED = "shipped"  # shipped code imports this test or example file

    # Circumstances: they move severity, and never convict or acquit alone.
    ENTRY_POINT = "entry_point"
    NO_LOGIN = "no_login"
    BEHIND_LOGIN = "behind_login"
    BEHIND_ROLE = "behind_role"
    INDIRECT_INPUT = "indirect_input"  # stored data or a library's caller, rather than a request
    NO_CALLER = "no_caller"
    TEST_CODE = "test_code"
    EXAMPLE_CODE = "example_code"
    DEVELOPMENT_ONLY = "development_only"  # a setting or value that only a development setup uses

    # For the tech lead.
    CALLERS = "callers"  # what else a fix here touches


class Fact(Record):
    kind: FactKind
    statement: str = Field(description="One plain sentence about this code.")
    exhibits: tuple[Exhibit, ...]


class Charge(Record):
    """One witness's accusation against one place."""

    rule: str
    witness: str
    cwe: int | None
    place: Exhibit
    scope: str = Field(default="", description="The enclosing function or class, or the setting's name.")
    message: str
    score: float = Field(ge=0, le=1)
    label: Severity = Field(description="The band of `score`, as the witness states it.")
    facts: tuple[Fact, ...] = ()
    remedy: str = Field(default="", description="The fix for this place, where it says more than the rule's.")
    group: str = Field(default="", description="Shared by the charges of a rule that one fix settles.")


class Skip(Record):
    """Something that was not examined, or not in full."""

    path: str
    reason: str
    gap: bool = Field(default=False, description="Whether it makes the case incomplete.")


class Route(Record):
    """A way into the application, and what protects it."""

    methods: tuple[str, ...]
    url: str
    handler: str
    path: str
    line: int
    middleware: tuple[str, ...] = Field(
        default=(), description="With decorators, dependencies and base classes."
    )
    login: bool = False
    role: bool = False
    csrf: bool = False
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()


class Testimony(Record):
    """All that one witness has to say."""

    charges: tuple[Charge, ...] = ()
    skipped: tuple[Skip, ...] = ()
    routes: tuple[Route, ...] = ()
    notices: tuple[str, ...] = ()
