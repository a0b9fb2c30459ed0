"""Rewrites of jumps that keep Mesa from getting them wrong.

Mesa turns what follows `if (c) return;` or `if (c) continue;` into its else branch, and lavapipe silently ignores
conditions more than 80 deep. Grouping a long run of jumps, such as a font's `switch`, under conditions that always
hold makes that depth logarithmic.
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
    Expression,
    If,
    Load,
    Loop,
    Return,
    Statement,
    Storage,
    Variable,
)
from gsnb.compiler.ir.walk import loop_test, map_blocks, statements
from gsnb.compiler.passes.shape import escaping_jumps
from gsnb.schedule.types import BOOL, UINT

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
        runs = (enclosed(block[start:end], _always(len(block) + start)) for start, end in pairwise(cuts))
        block = (*block[: cuts[0]], *chain.from_iterable(runs))
    return block


def with_hidden_exits(loop: Loop) -> Loop:
    """Hides from Mesa the condition of each exit but the loop's test.

    Where one looks at a counter that has just been stepped, Mesa tries it on the counter's first value. If it holds
    there, Mesa drops the other exits, and the loop never ends.
    """
    first = int(loop_test(loop) is not None)

    def hidden(place: int, statement: Statement) -> Statement:
        if place < first or not (isinstance(statement, If) and _leaves_loop(statement)):
            return statement
        return replace(statement, condition=Apply(BOOL, "==", (statement.condition, _always(place))))

    return replace(loop, body=tuple(hidden(*placed) for placed in enumerate(loop.body)))


def _leaves_loop(branch: If) -> bool:
    return any(isinstance(last, Break | Return) for block in (branch.accept, branch.reject) for last in block[-1:])


def _is_jump(statement: Statement) -> bool:
    return isinstance(statement, Break | Continue | Return)


def _may_jump(statement: Statement) -> bool:
    """Whether what follows the statement may be skipped. A loop's own breaks skip nothing after it."""
    return any(escaping_jumps((statement,))) or any(isinstance(inner, Return) for inner in statements((statement,)))


def _always(number: int) -> Expression:
    return Apply(BOOL, ALWAYS, (Constant(UINT, number),))


def enclosed(run: Block, condition: Expression) -> Iterator[Statement]:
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
    yield If(condition, tuple(inside))
