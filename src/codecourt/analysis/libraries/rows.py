"""The kinds of row that describe a library. docs/libraries.md explains the notation."""

from typing import Literal, get_args

from msgspec import Struct

Origin = Literal[
    "request",  # sent by a remote client
    "browser",  # the page's address, messages and storage
    "model",  # a language model's output
    "archive",  # the name of a member of an archive
    "stored",  # read from a database
    "parameter",  # an argument of a function that nothing here is seen to call
    "operator",  # settings, the environment, the command line
    "identity",  # the session, the logged-in user, a verified token
    "error",  # an exception or a stack trace
    "random",  # from a predictable generator
    "digest",  # from a fast hash
    "entities",  # an XML parser that resolves external entities
]

# What can go wrong when input reaches a sink. Each is also the id of the rule that charges it.
Hazard = Literal[
    "sql-injection",
    "nosql-injection",
    "command-injection",
    "code-injection",
    "template-injection",
    "ldap-injection",
    "xpath-injection",
    "xss",
    "path-traversal",
    "ssrf",
    "open-redirect",
    "unsafe-deserialisation",
    "xxe",
    "log-injection",
    "header-injection",
    "session-poisoning",
    "regex-injection",
    "mass-assignment",
    "prototype-pollution",
    "unrestricted-upload",
]
HAZARD_BITS: dict[str, int] = {hazard: 1 << index for index, hazard in enumerate(get_args(Hazard))}
EVERY_HAZARD = sum(HAZARD_BITS.values())

Conditions = dict[str, bool | str]


class Row(Struct, kw_only=True, forbid_unknown_fields=True, eq=False):
    """Applies to the names in `at`, if every `when` holds of the arguments and no `unless` does."""

    at: list[str]
    when: Conditions = {}
    unless: Conditions = {}
    cues: list[str] = []  # for a common name: words of which a file needs one for the row to apply


class Source(Row, kw_only=True):
    """The name, or the result of calling it if it ends in `()`, holds data from `origin`."""

    origin: Origin
    into: str = ""  # the positions, such as `0` or `1:`, of arguments that the call fills with that data


class Sink(Row, kw_only=True):
    """Input in `arg` is a hazard."""

    hazard: Hazard
    arg: str = "0"
    text_only: bool = False  # maps and lists are sent as JSON, or bound as parameters
    raw: bool = False  # the call switches a protection off, so input of unknown origin is suspect too
    target: str = ""  # what the sink is, in plain words, where the hazard's own wording does not fit
    needs: Origin | None = None  # dangerous only if the receiver or another argument is from this origin
    where_built: bool = False  # it may print a page from another file: charge where input joined that


class Sanitiser(Row, kw_only=True):
    """The result is the input, made safe for these hazards; for all of them if none is named."""

    clears: list[Hazard] = []
    arg: str = "*"
    escapes: str = ""  # instead of `clears`: it disarms these characters, which helps in some places only

    @property
    def mask(self) -> int:
        if self.escapes:
            return 0
        return sum(HAZARD_BITS[hazard] for hazard in self.clears) or EVERY_HAZARD


class Check(Sanitiser, kw_only=True):
    """A true result, or with `raises` any return, shows that `arg` is safe."""

    arg: str = "0"
    raises: bool = False


class Behaviour(Row, kw_only=True):
    """The call computes its result by one of the operations in `flow/operations.py`."""

    op: str
    arg: str = "self"
    key: str = "0"
    value: str = "1"


class Effect(Row, kw_only=True):
    """The call does something that rules or the route map want to know of."""

    tag: str
    arg: str = "*"
    only_with: str = ""  # a tag that ends in `-everywhere` covers just the endpoints with such middleware


class Model(Row, kw_only=True):
    """The result stands for a table or collection, which `name` names."""

    name: str = "0"


class Route(Row, kw_only=True):
    """Registers handlers. If the call names none, it returns a decorator that does."""

    style: str
    url: str = "0"  # a selector, or `%keys` if the handlers come in nested maps whose keys name them
    handlers: str = "1:"
    methods: str = "%name"  # a selector, `%name` for the callee's own name, or fixed words after `=`
    middleware: str = ""


class Mount(Row, kw_only=True):
    """Puts routers, and middleware for them, under the receiver. `result` makes a new router."""

    url: str = ""
    routers: str = ""
    middleware: str = ""
    style: str = ""


class Style(Struct, kw_only=True, forbid_unknown_fields=True):
    """How a framework calls its handlers."""

    params: list[str] = []  # the library types of the first parameters
    others: Literal["input", "plain", "unknown"] = "unknown"  # plain: input, unless declared as an object
    supplied: list[str] = []  # the names of other parameters that the framework fills, and not the client
    wrapping: bool = False  # middleware is given the handler, and returns what is called
    returns_html: bool = False
    signature: list[str] = []  # a function with just these parameters is a handler, and yields a page
    forgeable: bool = True  # another site can make a browser call the handler
    bases: list[str] = []  # a class that extends one of these is a handler, registered or not
    ordered: bool = False  # middleware applies only to the routes registered after it
    methods: dict[str, str] = {}  # for a class as a handler: member -> HTTP method, "" for a hook


class Sheet(Struct, kw_only=True, forbid_unknown_fields=True):
    """One file of library data."""

    types: dict[str, str] = {}  # a name -> another whose members and rows it shares
    parameters: dict[str, str] = {}  # a parameter's name -> its type by convention
    styles: dict[str, Style] = {}
    sources: list[Source] = []
    sinks: list[Sink] = []
    sanitisers: list[Sanitiser] = []
    checks: list[Check] = []
    behaviours: list[Behaviour] = []
    effects: list[Effect] = []
    models: list[Model] = []
    routes: list[Route] = []
    mounts: list[Mount] = []

    def rows(self) -> list[Row]:
        return [
            *self.sources,
            *self.sinks,
            *self.sanitisers,
            *self.checks,
            *self.behaviours,
            *self.effects,
            *self.models,
            *self.routes,
            *self.mounts,
        ]
