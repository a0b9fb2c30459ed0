"""The IR has no switch. One becomes an If for each case, inside a Once block, which a Break leaves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from gsnb.compiler.front.builder.values import zero
from gsnb.compiler.ir import fold, nodes, walk
from gsnb.compiler.ir.nodes import Constant, Expression, Load, Storage, Variable
from gsnb.schedule.types import BOOL


@dataclass(slots=True)
class Case:
    """Labels, of which None is the default, and the statements up to the next label."""

    labels: list[Constant | None] = field(default_factory=list)
    body: list[nodes.Statement] = field(default_factory=list)


def switch_body(selector: Expression, cases: Sequence[Case]) -> tuple[nodes.Statement, ...]:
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
            body.append(nodes.Declare(flag, fold.apply("||", BOOL, entered, condition)))
            condition = Load(flag)
        body.append(nodes.If(condition, tuple(case.body)))
        leaves = case.body and isinstance(case.body[-1], nodes.Break | nodes.Continue | nodes.Return | nodes.Discard)
        entered = None if leaves or position + 1 == len(cases) else condition
    return tuple(body)


def _is_any_of(selector: Expression, labels: Sequence[Constant]) -> Expression:
    if len(labels) < 2:
        return fold.apply("==", BOOL, selector, labels[0]) if labels else Constant(BOOL, False)
    half = len(labels) // 2
    return fold.apply("||", BOOL, _is_any_of(selector, labels[:half]), _is_any_of(selector, labels[half:]))


def hoist_shared_locals(blocks: Sequence[list[nodes.Statement]]) -> list[nodes.Statement]:
    """Takes out the declarations of locals that a later block uses, and leaves assignments in their place."""
    hoisted: list[nodes.Statement] = []
    used_later: set[Variable] = set()
    for block, later in reversed(list(pairwise(blocks))):
        for statement in walk.statements(tuple(later)):
            used_later.update(walk.loaded(*walk.evaluated(statement)), walk.assigned(statement))
        for position, statement in enumerate(block):
            if isinstance(statement, nodes.Declare) and statement.variable in used_later:
                hoisted.append(nodes.Declare(statement.variable, zero(statement.variable.type), statement.span))
                block[position] = nodes.Assign(Load(statement.variable), statement.value, statement.span)
    return hoisted
