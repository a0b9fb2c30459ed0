"""Questions about the shape of a block that several passes ask: its jumps, its emits and its size."""

from __future__ import annotations

from collections.abc import Iterator

from gsnb.compiler.ir.nodes import (
    Apply,
    Block,
    Break,
    Call,
    Continue,
    Declare,
    Emit,
    EndStrip,
    Function,
    Loop,
    Once,
    Statement,
    Variable,
)
from gsnb.compiler.ir.walk import assigned, evaluated, inner_blocks, statements, subexpressions

# A store compiles to about as much code as this many operations.
_EMIT_WEIGHT = 20


def escaping_jumps(block: Block) -> Iterator[Break | Continue]:
    """The jumps whose target lies outside the block."""
    for statement in block:
        if isinstance(statement, Break | Continue):
            yield statement
        elif isinstance(statement, Once):
            yield from (jump for jump in escaping_jumps(statement.body) if isinstance(jump, Continue))
        elif not isinstance(statement, Loop):
            for inner in inner_blocks(statement):
                yield from escaping_jumps(inner)


def is_plain_block(statement: Statement) -> bool:
    """Whether this is a Once that nothing breaks out of, so that its body could stand in its place."""
    return isinstance(statement, Once) and not any(isinstance(jump, Break) for jump in escaping_jumps(statement.body))


def output_events(block: Block) -> list[Emit | EndStrip]:
    return [statement for statement in statements(block) if isinstance(statement, Emit | EndStrip)]


def all_assigned(block: Block) -> dict[Variable, None]:
    """Every variable that the block writes or declares, in order."""
    return dict.fromkeys(variable for statement in statements(block) for variable in assigned(statement))


def assigned_from_outside(block: Block) -> list[Variable]:
    """The variables that the block writes but does not declare."""
    variables = all_assigned(block)
    for statement in statements(block):
        if isinstance(statement, Declare):
            variables.pop(statement.variable, None)
        elif isinstance(statement, Call) and statement.result:
            variables.pop(statement.result, None)
    return list(variables)


def own_weight(statement: Statement) -> int:
    """The operations of the statement itself, without those of inner blocks or a callee."""
    operations = sum(isinstance(part, Apply) for part in subexpressions(*evaluated(statement)))
    return 1 + operations + (_EMIT_WEIGHT if isinstance(statement, Emit) else 0)


def loop_count(block: Block) -> int:
    """The loops that a driver sees once it has inlined every call."""
    callees: dict[Function, int] = {}

    def count(inner: Block) -> int:
        total = 0
        for statement in statements(inner):
            if isinstance(statement, Call):
                if statement.function not in callees:
                    callees[statement.function] = count(statement.function.body)
                total += callees[statement.function]
            total += isinstance(statement, Loop | Once)
        return total

    return count(block)


class Scale:
    """Weighs code in operations, as a driver sees it once it has inlined every call."""

    def __init__(self) -> None:
        self._functions: dict[Function, int] = {}

    def weight(self, block: Block) -> int:
        total = 0
        for statement in statements(block):
            total += own_weight(statement)
            if isinstance(statement, Call):
                if statement.function not in self._functions:
                    self._functions[statement.function] = self.weight(statement.function.body)
                total += self._functions[statement.function]
        return total
