"""Turns the stores that WGSL or a driver refuses into stores of a whole vector or matrix.

WGSL cannot assign to several components at once. FXC, which wgpu uses on Direct3D 12, cannot assign to a component
or a column through an index that is not constant.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from gsnb.compiler.ir import fold
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Index, Swizzle
from gsnb.schedule.types import BOOL, INT, UINT, Matrix, Vector, part_types, vector

# Gives a value a name, so that it can be used several times.
Hold = Callable[[Expression], Expression]


def widened(target: Expression, value: Expression, hold: Hold) -> tuple[Expression, Expression]:
    """A target and a value that have the same effect, and that every driver takes."""
    if not isinstance(target, Index | Swizzle) or not isinstance(target.base.type, Vector | Matrix):
        return target, value
    if isinstance(target, Swizzle):
        if len(target.components) == 1 and not _is_picked_at_run_time(target.base):
            return target, value
        return widened(target.base, _with_components(target, value, hold), hold)
    if not (_is_picked_at_run_time(target) or _is_picked_at_run_time(target.base)):
        return target, value
    return widened(target.base, _with_part(target, hold(value), hold), hold)


def _is_picked_at_run_time(link: Expression) -> bool:
    if not isinstance(link, Index):
        return False
    return isinstance(link.base.type, Vector | Matrix) and not isinstance(link.index, Constant)


def _with_part(target: Index, value: Expression, hold: Hold) -> Expression:
    """The whole vector or matrix after the store. An index out of range takes the last part, as a read does."""
    parts = part_types(target.base.type)
    index = fold.apply("convert", UINT, target.index)
    place = hold(fold.apply("min", UINT, index, Constant(UINT, len(parts) - 1)))
    chosen = (
        fold.apply(
            "select",
            part,
            fold.apply("==", BOOL, place, Constant(UINT, number)),
            value,
            replace(target, index=Constant(INT, number)),
        )
        for number, part in enumerate(parts)
    )
    return Apply(target.base.type, "construct", tuple(chosen))


def _with_components(target: Swizzle, value: Expression, hold: Hold) -> Expression:
    """The whole vector after the store."""
    whole, chosen = target.base.type, target.components
    assert isinstance(whole, Vector)

    def pick(source: Expression, *components: int) -> list[Expression]:
        return [Swizzle(vector(kind_of(whole), len(components)), source, components)] if components else []

    if chosen == tuple(range(chosen[0], chosen[0] + len(chosen))):
        before, after = range(chosen[0]), range(chosen[-1] + 1, whole.size)
        parts = [*pick(target.base, *before), value, *pick(target.base, *after)]
    else:
        held = hold(value)
        sources = [(held, chosen.index(i)) if i in chosen else (target.base, i) for i in range(whole.size)]
        parts = [pick(source, component)[0] for source, component in sources]
    return Apply(whole, "construct", tuple(parts))
