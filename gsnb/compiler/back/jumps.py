"""Keeps a long run of conditional jumps, such as a font's `switch`, from becoming deep nesting in the driver.

Mesa turns what follows `if (c) return;` or `if (c) continue;` into its else branch, and lavapipe silently ignores
conditions more than 80 deep. Grouping the run under conditions that always hold makes that depth logarithmic.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

from gsnb.compiler.ir.fold import zero
from gsnb.compiler.ir.nodes import (
    Apply,
    Assign,
    Block,
    Break,
    Call,
    Constant,
    Continue,
    Declare,
    If,
    Load,
    Return,
    Statement,
    Storage,
    Variable,
)
from gsnb.compiler.ir.types import BOOL, UINT
from gsnb.compiler.ir.walk import map_blocks, statements

# An operation that is true of any number, though Mesa and LLVM cannot tell. Mesa would merge branches on the same one.
ALWAYS = "always"
_GROUP = 12


def grouped(block: Block) -> Block:
    """The block itself, unless it has many jumps."""
    if sum(map(_is_jump, statements(block))) <= _GROUP:
        return block
    block = tuple(map_blocks(statement, grouped) for statement in block)
    while len(starts := [place for place, statement in enumerate(block) if _may_jump(statement)]) > _GROUP:
        # The first stays where it is, since it may be a loop's test.
        cuts = [*starts[1::_GROUP], len(block)]
        runs = (_enclosed(block[start:end], len(block) + start) for start, end in pairwise(cuts))
        block = (*block[: cuts[0]], *chain.from_iterable(runs))
    return block


def _is_jump(statement: Statement) -> bool:
    return isinstance(statement, Break | Continue | Return)


def _may_jump(statement: Statement) -> bool:
    return any(map(_is_jump, statements((statement,))))


def _enclosed(run: Block, number: int) -> Iterator[Statement]:
    """The run inside a branch, with its locals declared outside it."""
    inside: list[Statement] = []
    for statement in run:
        match statement:
            case Declare(variable, value):
                inside.append(Assign(Load(variable), value, statement.span))
            case Call(result=Variable() as variable):
                result = Variable(variable.name, variable.type, Storage.LOCAL)
                inside += [replace(statement, result=result), Assign(Load(variable), Load(result))]
            case _:
                inside.append(statement)
                continue
        yield Declare(variable, Constant(variable.type, zero(variable.type)))
    yield If(Apply(BOOL, ALWAYS, (Constant(UINT, number),)), tuple(inside))
