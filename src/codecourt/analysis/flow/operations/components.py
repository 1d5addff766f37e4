"""Components of a user interface."""

from codecourt.analysis.flow.invocation import Invocation
from codecourt.analysis.flow.operations.registry import operation
from codecourt.analysis.flow.values import UNKNOWN, Value
from codecourt.analysis.libraries.rows import Behaviour

_WORTH_FOLLOWING = frozenset({"request", "browser", "stored", "model"})


@operation
def _component(call: Invocation, row: Behaviour) -> Value:
    """Renders the component `arg` with the properties `value`. Without input, it can be judged alone."""
    component, properties = call.first(row.arg) or UNKNOWN, call.first(row.value) or UNKNOWN
    if call.frame.engine.whole or not _WORTH_FOLLOWING.isdisjoint(properties.origins()):
        call.back(component, [properties])
    return UNKNOWN
