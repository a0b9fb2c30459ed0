"""HLSL's conversions: any kind of number becomes any other, a scalar spreads, and a longer value is cut short."""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.constructors import Components
from gsnb.compiler.front.builder.conversions import Conversions
from gsnb.compiler.front.builder.values import width, with_kind, zero
from gsnb.compiler.front.hlsl.types import PLAIN_SAMPLER, SAMPLER_STATE
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Expression
from gsnb.schedule.type_printers import TypePrinter
from gsnb.schedule.types import VEC4, Kind, Matrix, Scalar, Type, Vector, scalar_count, vector, vector_size

Numeric = Scalar | Vector | Matrix

_RANKS: tuple[Kind, ...] = ("bool", "int", "uint", "float")
_SPREAD, _TRUNCATE = 10, 100  # the costs of repeating a scalar, and of each component that is dropped


class HlslConversions(Conversions):
    def cost(self, source: Type, target: Type) -> int | None:
        if source == target:
            return 0
        if SAMPLER_STATE in (source, target):
            return 1 if PLAIN_SAMPLER in (source, target) else None
        if not (isinstance(source, Numeric) and isinstance(target, Numeric)):
            return None
        step = _RANKS.index(kind_of(target)) - _RANKS.index(kind_of(source))
        cost = step if step >= 0 else 3 - step  # any widening is cheaper than any narrowing
        if isinstance(source, Scalar):
            return cost if isinstance(target, Scalar) else cost + _SPREAD
        if isinstance(target, Scalar):
            return cost + _TRUNCATE * scalar_count(source)
        if isinstance(source, Matrix) != isinstance(target, Matrix):
            return cost + _SPREAD if {source, target} == {VEC4, Matrix(2, 2)} else None
        if any(have < want for have, want in zip(_shape(source), _shape(target), strict=True)):
            return None
        return cost + _TRUNCATE * (scalar_count(source) - scalar_count(target))

    def convert(self, value: Expression, target: Type) -> Expression:
        """A matrix is mentioned once for each column, so the lowering keeps computed ones in temporaries."""
        source = value.type
        if source == target or not isinstance(target, Numeric):
            return zero(target) if target == SAMPLER_STATE else value
        if isinstance(target, Matrix):
            column = Vector("float", target.rows)
            if isinstance(source, Vector):  # a float4 as a float2x2, row by row
                columns = [access.swizzle(value, (first, first + 2)) for first in range(2)]
            else:
                columns = [value if width(source) else access.element(value, c) for c in range(target.columns)]
            return fold.apply("construct", target, *(self.convert(part, column) for part in columns))
        if isinstance(source, Matrix):
            value = fold.apply("construct", VEC4, *(entry(value, row, column) for row in (0, 1) for column in (0, 1)))
        wanted = vector_size(target)
        if isinstance(source, Scalar):
            return access.swizzle(with_kind(value, target.kind), [0] * wanted)
        return with_kind(access.swizzle(value, range(wanted)), target.kind)

    def advice(self, source: Type, target: Type, printer: TypePrinter) -> str:
        return super().advice(source, target, printer) if scalar_count(source) < scalar_count(target) else ""


HLSL_CONVERSIONS = HlslConversions()


def _shape(numeric: Type) -> tuple[int, int]:
    return (numeric.columns, numeric.rows) if isinstance(numeric, Matrix) else (1, vector_size(numeric))


def balanced(types: Sequence[Type], least: Kind = "bool") -> Numeric | None:
    """The type in which operands meet: the highest of their kinds, and the smallest of their shapes but a scalar."""
    if not all(isinstance(operand, Numeric) for operand in types):
        return None
    shaped = [operand for operand in types if not isinstance(operand, Scalar)]
    if len(set(map(type, shaped))) > 1:
        return None
    columns, rows = map(min, zip(*map(_shape, shaped), strict=True)) if shaped else (1, 1)
    return Matrix(columns, rows) if columns > 1 else vector(max(least, *map(kind_of, types), key=_RANKS.index), rows)


def entry(matrix: Expression, row: Expression | int, column: Expression | int) -> Expression:
    return access.element(access.element(matrix, column), row)


def row_of(matrix: Expression, row: Expression | int) -> Expression:
    assert isinstance(matrix.type, Matrix)
    columns = matrix.type.columns
    return fold.apply("construct", Vector("float", columns), *(entry(matrix, row, column) for column in range(columns)))


def transposed(matrix: Expression) -> Expression:
    assert isinstance(matrix.type, Matrix)
    return fold.apply("transpose", Matrix(matrix.type.rows, matrix.type.columns), matrix)


class ComponentsByRow(Components):
    """HLSL lists a matrix's numbers row by row."""

    def composite(self, target: Type) -> Expression:
        if isinstance(target, Matrix):
            return transposed(super().composite(Matrix(target.rows, target.columns)))
        return super().composite(target)

    def split(self, whole: Expression, wanted: int) -> list[Expression]:
        if isinstance(whole.type, Matrix):
            return [row_of(whole, row) for row in range(whole.type.rows)]
        return super().split(whole, wanted)
