"""The small language that every source language is lowered to.

There is one kind of node for expressions and statements alike. `start` and `end` are byte offsets
into the file's text as UTF-8. Names that a lowering invents start with `%`.
"""

from __future__ import annotations

from typing import Literal, Protocol, TypeAlias

from msgspec import Struct


class Spanned(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class _Node(Struct, array_like=True, tag=True, tag_field="node", gc=False, eq=False):
    """Nodes form trees, so the garbage collector need not track them."""


class Const(_Node):
    """A literal. Bytes count as text; integers beyond 64 bits must be given as floats."""

    value: str | bool | int | float | None
    start: int = 0
    end: int = 0


class Name(_Node):
    id: str
    start: int = 0
    end: int = 0


class Attr(_Node):
    obj: Node
    name: str
    start: int
    end: int


class Index(_Node):
    obj: Node
    key: Node
    start: int
    end: int


class Slice(_Node):
    obj: Node
    low: Node | None
    high: Node | None


class Element(_Node):
    """Any one item of a collection, as a loop or a rest pattern yields it."""

    obj: Node


class Entry(_Node):
    """One pair of a map, or one keyword argument. With no key, `value` is spread into it."""

    key: Node | None
    value: Node
    start: int
    end: int


class Call(_Node):
    """A call or, with `new`, a construction in a language that tells the two apart."""

    func: Node
    args: list[Node]
    keywords: list[Entry]
    start: int
    end: int
    new: bool = False


class Spread(_Node):
    """`*items` or `...items` among arguments or in a `Seq`."""

    value: Node


class Seq(_Node):
    """A list, tuple, set or array."""

    items: list[Node]


class Map(_Node):
    entries: list[Entry]


class Text(_Node):
    """Text joined from parts: interpolation, or concatenation that cannot be arithmetic."""

    parts: list[Node]
    start: int
    end: int


class Op(_Node):
    """`+ - * / // % ** & | ^ << >>`, `== != < <= > >=`, `in` and `is`, or short-circuit `and` and `or`."""

    op: str
    left: Node
    right: Node
    start: int
    end: int


class Not(_Node):
    operand: Node


class Opaque(_Node):
    """An expression that we do not model. Its parts are evaluated, and their data flows on."""

    parts: list[Node]


class Typed(_Node):
    """A value with a declared type, which stands in when the value's own type is unknown."""

    value: Node
    type: Node


class Import(_Node):
    """A module as the source spells it or, with `name`, one of its members. `*` binds them all."""

    module: str
    name: str | None
    start: int
    end: int


class Assign(_Node):
    """Stores into a `Name`, `Attr` or `Index`, and has the stored value.

    With `declares` a name is local; otherwise it belongs to the nearest scope that has it.
    Lowerings expand destructuring and augmented assignment into plain assignments.
    """

    target: Node
    value: Node
    start: int
    end: int
    declares: bool = True


class Block(_Node):
    """Runs its nodes in order, and has the value of the last."""

    body: list[Node]


class If(_Node):
    """A statement or a conditional expression: each arm has the value of its last node."""

    test: Node
    then: list[Node]
    orelse: list[Node]
    start: int  # of the test
    end: int


class Case(_Node):
    """One arm of a `Switch`. With no values it is the default."""

    values: list[Node]
    body: list[Node]


class Switch(_Node):
    """With `falls_through`, an arm runs on into the next unless it jumps."""

    subject: Node
    cases: list[Case]
    falls_through: bool
    start: int  # of the subject
    end: int


class Loop(_Node):
    """Runs its body any number of times. `for x in xs` starts the body with `x = Element(xs)`."""

    test: Node | None
    body: list[Node]


class Caught(_Node):
    """The exception that a handler received."""

    start: int
    end: int


class Try(_Node):
    body: list[Node]
    handlers: list[list[Node]]
    final: list[Node]


class Return(_Node):
    """With `resumes` it is a `yield`: the function goes on."""

    value: Node | None
    start: int
    end: int
    resumes: bool = False


class Raise(_Node):
    value: Node | None
    start: int
    end: int


class Jump(_Node):
    kind: Literal["break", "continue"]


class Param(_Node):
    """`rest` collects further positional arguments, `keywords` further named ones."""

    name: str
    start: int
    end: int
    kind: Literal["plain", "rest", "keywords"] = "plain"
    type: Node | None = None
    default: Node | None = None
    decorators: list[Node] = []  # also annotations, and the extras of `Annotated[...]`
    by_reference: bool = False  # assigning to it assigns to the caller's variable


class Function(_Node):
    """A function as a value: a definition assigns one to its name.

    `receiver` is what the body calls the object that it was called on (`self`, `this`); it is not
    among `params`. The span is the header, without decorators or body; `stop` is where the body ends,
    and equals `end` for an abstract method.
    """

    name: str
    params: list[Param]
    body: list[Node]
    start: int
    end: int
    stop: int
    receiver: str | None = None
    decorators: list[Node] = []
    returns: Node | None = None
    getter: bool = False  # reading the member calls it


class Class(_Node):
    """A class as a value. Its body assigns its members, whether methods, fields or constants."""

    name: str
    bases: list[Node]
    body: list[Node]
    start: int
    end: int
    stop: int
    decorators: list[Node] = []


Node: TypeAlias = (
    Const
    | Name
    | Attr
    | Index
    | Slice
    | Element
    | Call
    | Spread
    | Seq
    | Map
    | Text
    | Op
    | Not
    | Opaque
    | Typed
    | Import
    | Assign
    | Block
    | If
    | Switch
    | Loop
    | Caught
    | Try
    | Return
    | Raise
    | Jump
    | Function
    | Class
)

CONSTRUCTOR = "%new"  # the member name of a constructor, whatever the language calls it
EXPORTS = "%exports"  # where a module keeps its exports, if they are not simply its top-level names
SUPER = "%super"  # the receiver, seen as an instance of its class's bases
SCRIPT = "%script"  # a function with the statements of a file that other files include
PAGE = "%page"  # set beside it if those statements read the request


class Module(Struct, array_like=True, gc=False, eq=False):
    """One lowered file."""

    body: list[Node]
    imports: list[Import]  # every `Import` in the body, however deep
    stored: list[str]  # attributes and outer names that something assigns: they are no constants
    error_at: int | None = None  # the first syntax error that the parser recovered from
    namespace: str | None = None  # files that share one see each other's top-level names
    extensions: list[Class] = []  # further members for the namespace's classes of these names
