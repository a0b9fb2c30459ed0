"""Finds the large arrays that a kernel need not clear, if each of its threads takes only one item.

A thread's variables start as zero. Clearing one again for each item is a masked store for each number on lavapipe,
and takes four times as long to compile.
"""

from __future__ import annotations

from collections.abc import Container, Iterator

from gsnb.compiler.ir.fold import zero
from gsnb.compiler.ir.nodes import Block, Constant, Declare, Loop, Repeat, Statement
from gsnb.compiler.ir.walk import inner_blocks, map_blocks
from gsnb.schedule.types import scalar_count

_LARGE_SCALARS = 256


def _is_large_and_zero(statement: Declare) -> bool:
    """Whether the statement declares a large variable as zero."""
    return (
        isinstance(value := statement.value, Constant)
        and scalar_count(value.type) > _LARGE_SCALARS
        and value.value == zero(value.type)
    )


def zeroed_once(code: Block) -> list[Declare]:
    """The declarations of large arrays of a plan's code that run at most once for an item."""
    return [found for repeat in code if isinstance(repeat, Repeat) for found in _outside_loops(repeat.body)]


def without(block: Block, left_out: Container[Statement]) -> Block:
    return tuple(map_blocks(kept, lambda inner: without(inner, left_out)) for kept in block if kept not in left_out)


def _outside_loops(block: Block) -> Iterator[Declare]:
    for statement in block:
        if isinstance(statement, Declare) and _is_large_and_zero(statement):
            yield statement
        elif not isinstance(statement, Loop):
            for inner in inner_blocks(statement):
                yield from _outside_loops(inner)
