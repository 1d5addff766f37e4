"""The operations by name, and how they pick what they work on."""

from __future__ import annotations

from collections.abc import Callable

from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.values import (
    UNKNOWN,
    Value,
)
from codecourt.analysis.libraries.rows import Behaviour

Operation = Callable[[Invocation, Behaviour], Value]
OPERATIONS: dict[str, Operation] = {}


def operation(function: Operation) -> Operation:
    OPERATIONS[function.__name__.lstrip("_")] = function
    return function


def the(call: Invocation, selector: str, default: Value = UNKNOWN) -> Value:
    return call.first(selector) or default
