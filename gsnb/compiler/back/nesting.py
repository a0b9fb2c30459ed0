"""Flattens very deep code for Tint, Chromium's compiler, which takes about 60 nested statements with their braces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gsnb.compiler.back.jumps import enclosed
from gsnb.compiler.ir.nodes import (
    Apply,
    Assign,
    Block,
    Break,
    Constant,
    Declare,
    If,
    Load,
    Loop,
    Statement,
    Storage,
    Variable,
)
from gsnb.compiler.ir.walk import inner_blocks, loop_test, map_blocks
from gsnb.schedule.types import BOOL

# A kernel needs the remaining levels for itself.
_DEEPEST = 48


def shallow(block: Block) -> Block:
    """The block itself, unless it nests too deep."""
    return block if _depth(block) <= _DEEPEST else tuple(_flattened(block, None))


def _depth(block: Block) -> int:
    """A loop counts twice, as it is written inside a branch on its test."""
    return max(
        (
            1 + (not isinstance(statement, If)) + _depth(inner)
            for statement in block
            for inner in inner_blocks(statement)
        ),
        default=0,
    )


def _flattened(block: Block, flag: Variable | None) -> Iterator[Statement]:
    """The block's statements side by side, each under `flag`. A branch sets flags for its own two blocks."""

    def under_flag(*statements: Statement) -> Iterator[Statement]:
        return enclosed(statements, Load(flag)) if flag else iter(statements)

    for statement in block:
        if isinstance(statement, If) and _depth((statement,)) > 1:
            accepts, rejects = (Variable(name, BOOL, Storage.LOCAL) for name in ("accepts", "rejects"))
            yield from (Declare(variable, Constant(BOOL, False)) for variable in (accepts, rejects))
            negation = Apply(BOOL, "!", (Load(accepts),))
            yield from under_flag(Assign(Load(accepts), statement.condition), Assign(Load(rejects), negation))
            yield from _flattened(statement.accept, accepts)
            yield from _flattened(statement.reject, rejects)
            continue
        if isinstance(statement, Loop) and (test := loop_test(statement)):
            statement = replace(statement, body=(If(Apply(BOOL, "!", (test,)), (Break(),)), *statement.body[1:]))
        yield from under_flag(map_blocks(statement, lambda inner: tuple(_flattened(inner, None))))
