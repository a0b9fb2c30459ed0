"""A switch, as a block of flat Ifs that a Break leaves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from gsnb.compiler.front.builder.values import zero
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import (
    Assign,
    Break,
    Constant,
    Continue,
    Declare,
    Discard,
    Expression,
    If,
    Load,
    Return,
    Statement,
    Storage,
    Variable,
)
from gsnb.schedule.types import BOOL


@dataclass(slots=True)
class Case:
    """Labels, of which None is the default, and the statements up to the next label."""

    labels: list[Constant | None] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)


def switch_body(selector: Expression, cases: Sequence[Case]) -> tuple[Statement, ...]:
    """`selector` must not change while the cases run. A case with no labels is never entered."""
    body = hoist_shared_locals([case.body for case in cases])
    entered: Expression | None = None  # whether the case before ran, if it can fall into this one
    for position, case in enumerate(cases):
        if not case.labels:
            continue
        if None in case.labels:
            others = [label for other in cases if other is not case for label in other.labels if label]
            condition = fold.apply("!", BOOL, _is_any_of(selector, others))
        else:
            condition = _is_any_of(selector, [label for label in case.labels if label])
        if entered:
            flag = Variable("entered", BOOL, Storage.LOCAL)
            body.append(Declare(flag, fold.apply("||", BOOL, entered, condition)))
            condition = Load(flag)
        body.append(If(condition, tuple(case.body)))
        leaves = case.body and isinstance(case.body[-1], Break | Continue | Return | Discard)
        entered = None if leaves or position + 1 == len(cases) else condition
    return tuple(body)


def _is_any_of(selector: Expression, labels: Sequence[Constant]) -> Expression:
    if len(labels) < 2:
        return fold.apply("==", BOOL, selector, labels[0]) if labels else Constant(BOOL, False)
    half = len(labels) // 2
    return fold.apply("||", BOOL, _is_any_of(selector, labels[:half]), _is_any_of(selector, labels[half:]))


def hoist_shared_locals(blocks: Sequence[list[Statement]]) -> list[Statement]:
    """Takes out the declarations of locals that a later block uses, and leaves assignments in their place."""
    hoisted: list[Statement] = []
    used_later: set[Variable] = set()
    for block, later in reversed(list(pairwise(blocks))):
        for statement in walk.statements(tuple(later)):
            used_later.update(walk.loaded(*walk.evaluated(statement)), walk.assigned(statement))
        for position, statement in enumerate(block):
            if isinstance(statement, Declare) and statement.variable in used_later:
                hoisted.append(Declare(statement.variable, zero(statement.variable.type), statement.span))
                block[position] = Assign(Load(statement.variable), statement.value, statement.span)
    return hoisted
