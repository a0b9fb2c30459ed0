"""Ints that a Python stage hands to a fragment shader.

Python does not tell `t=1` from `t=1.0`, so they are blended between the vertices as floats are. But an id must stay
exact, so each is also read flat, and that value is taken wherever the vertices agree.
"""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING, NamedTuple

from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import Value
from gsnb.compiler.ir.nodes import Expression, Load, Variable
from gsnb.schedule.types import INT

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

# How far a rasteriser's rounding may take a blend of equal numbers from them, as a share of their size.
_ROUNDING = 2.0**-12
_ON_IDS = ("%", "//", "-", "==", "!=", "<", "<=", ">", ">=")


class _Blend(NamedTuple):
    is_shared: Expression  # whether the vertices agree
    flat: Expression
    smooth: Expression


class Blends(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self._parts_of: dict[Variable, _Blend] = {}

    def blended(self, flat: Load, smooth: Load) -> Expression:
        arithmetic = self.parts.arithmetic
        binary, call = arithmetic.binary, arithmetic.call
        error, most = call("abs", binary("-", smooth, flat)), call("abs", binary("*", flat, _ROUNDING))
        is_shared = arithmetic.kept(binary("<=", error, most), "is_shared")
        result = self.code.temporary(flat.variable.name, arithmetic.select(is_shared, flat, smooth))
        self.parts.integers.taken_for_floats |= dict.fromkeys((result.variable, smooth.variable), flat.variable.varying)
        self._parts_of[result.variable] = _Blend(is_shared, flat, smooth)
        return result

    def exactly(self, symbol: str, left: Value, right: Value) -> Expression | None:
        """What tells ids apart is worked out on the int, since a float has only 24 of its bits."""
        sides = left, right
        blends = [self._parts_of.get(side.variable) if isinstance(side, Load) else None for side in sides]
        others = (side for side, blend in zip(sides, blends, strict=True) if not blend)
        if symbol not in _ON_IDS or not any(blends) or not all(map(_is_int, others)):
            return None
        binary = self.parts.arithmetic.binary
        is_shared = reduce(partial(binary, "&"), (blend.is_shared for blend in blends if blend))
        flat = (blend.flat if blend else side for side, blend in zip(sides, blends, strict=True))
        smooth = (blend.smooth if blend else side for side, blend in zip(sides, blends, strict=True))
        return self.parts.arithmetic.select(is_shared, binary(symbol, *flat), binary(symbol, *smooth))


def _is_int(value: Value) -> bool:
    return isinstance(value, int) or getattr(value, "type", None) == INT
