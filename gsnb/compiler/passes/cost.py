"""An upper bound on the work that a block takes, by which a long pass is cut into slices.

The unit is one addition of one number, which takes about a tenth of a nanosecond on two CPU cores.
"""

from __future__ import annotations

from typing import NamedTuple

from gsnb.compiler.ir.nodes import Apply, Block, Call, Emit, Expression, Function, Index, Loop, Repeat
from gsnb.compiler.ir.types import Matrix, Sampler, scalar_count
from gsnb.compiler.ir.walk import evaluated, inner_blocks, subexpressions

_COSTLY = ("sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "pow", "sqrt", "inverse", "normalize", "/", "%")
_COSTLY_FACTOR = 10
_TEXTURE_READ = 200
_MEMORY_FACTOR = 8


class Cost(NamedTuple):
    once: int = 0  # outside all loops
    turn: int = 0  # of the costliest loop, without the loops inside it

    def total(self, turns: int) -> int:
        return max(self.once + self.turn * turns, 1)


def cost_of(block: Block, callees: dict[Function, Cost] | None = None) -> Cost:
    """Counts both sides of every branch, as neighbouring threads may take different ones."""
    callees = {} if callees is None else callees
    once = turn = 0
    for statement in block:
        values = evaluated(statement)
        once += 1 + sum(map(_operation_cost, subexpressions(*values)))
        inner = cost_of(sum(inner_blocks(statement), ()), callees) if inner_blocks(statement) else Cost()
        if isinstance(statement, Emit):
            once += _MEMORY_FACTOR * sum(scalar_count(value.type) for value in values)
        elif isinstance(statement, Call):
            if statement.function not in callees:
                callees[statement.function] = cost_of(statement.function.body, callees)
            inner = callees[statement.function]
        elif isinstance(statement, Loop) and not isinstance(statement, Repeat):
            inner = Cost(0, max(inner))
        once, turn = once + inner.once, max(turn, inner.turn)
    return Cost(once, turn)


def _operation_cost(expression: Expression) -> int:
    if isinstance(expression, Index):
        return _MEMORY_FACTOR * min(scalar_count(expression.type), 16)
    if not isinstance(expression, Apply):
        return 0
    types = [expression.type, *(argument.type for argument in expression.arguments)]
    if any(isinstance(value_type, Sampler) for value_type in types):
        return _TEXTURE_READ
    numbers = max(map(scalar_count, types)) * (2 if any(isinstance(value_type, Matrix) for value_type in types) else 1)
    return numbers * (_COSTLY_FACTOR if expression.operation.startswith(_COSTLY) else 1)
