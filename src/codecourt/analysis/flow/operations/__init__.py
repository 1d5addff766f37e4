"""What built-in and library calls compute. A `Behaviour` row names one of these operations.

In a row, `arg` selects the thing operated on, and `key` and `value` what else the operation takes.
"""

from codecourt.analysis.flow.operations import components, containers, data, functions, questions, text
from codecourt.analysis.flow.operations.registry import OPERATIONS

__all__ = ["OPERATIONS", "components", "containers", "data", "functions", "questions", "text"]
