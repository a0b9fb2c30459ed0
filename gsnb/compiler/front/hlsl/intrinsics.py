"""The intrinsic functions on numbers, in terms of the IR's table of built-ins."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import TYPE_CHECKING, TypeAlias

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import bitcast, float_constant, joined, width, with_kind
from gsnb.compiler.front.hlsl.conversions import Numeric, balanced, transposed
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.walkers.lowering import Walker
from gsnb.compiler.ir import builtins, fold
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Expression, If
from gsnb.schedule.types import BOOL, FLOAT, VEC2, VEC3, VEC4, Kind, Matrix, Scalar, Type, Vector

if TYPE_CHECKING:
    from gsnb.compiler.front.hlsl.lowering import HlslLowering  # noqa: F401

# A row's name and its arguments, each of which is a formula, the position of an operand, or a number.
Formula: TypeAlias = "tuple[str, *tuple[Formula | int | float, ...]]"


@dataclass(frozen=True, slots=True)
class _Componentwise:
    count: int
    formula: Formula
    least: Kind = "float"  # lower kinds are raised to this one
    result: Kind | None = None


def _renamed(count: int, names: str, least: Kind = "float", result: Kind | None = None) -> dict[str, _Componentwise]:
    """Each word is a name that both languages have, or `own=row`."""
    pairs = (word.split("=") for word in names.split())
    return {pair[0]: _Componentwise(count, (pair[-1], *range(count)), least, result) for pair in pairs}


_COMPONENTWISE = {
    **_renamed(1, "sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 sqrt floor ceil trunc radians degrees"),
    **_renamed(1, "frac=fract rsqrt=inversesqrt round=roundEven isnan isinf fwidth ddx=dFdx ddy=dFdy"),
    **_renamed(1, "ddx_fine=dFdxFine ddy_fine=dFdyFine ddx_coarse=dFdxCoarse ddy_coarse=dFdyCoarse"),
    **_renamed(2, "pow step fmod atan2=atan"),
    **_renamed(3, "smoothstep lerp=mix fma"),
    **_renamed(2, "min max", "int"),
    **_renamed(3, "clamp", "int"),
    **_renamed(1, "countbits=bitCount reversebits=bitfieldReverse", "uint", "uint"),
    **_renamed(1, "firstbithigh=findMSB firstbitlow=findLSB", "int"),
    "saturate": _Componentwise(1, ("clamp", 0, 0.0, 1.0)),
    "rcp": _Componentwise(1, ("/", 1.0, 0)),
    "log10": _Componentwise(1, ("*", ("log2", 0), math.log10(2))),
    "ldexp": _Componentwise(2, ("*", 0, ("exp2", 1))),
    "mad": _Componentwise(3, ("+", ("*", 0, 1), 2), "int"),
}
# These take whole vectors of floats, all of one size.
_GEOMETRIC = {"length": 1, "normalize": 1, "distance": 2, "reflect": 2, "faceforward": 3}
_OPERAND_TYPES: dict[str, Type] = {"cross": VEC3, "lit": FLOAT, "dst": VEC4, "D3DCOLORtoUBYTE4": VEC4}
_COUNTS = {
    **{name: row.count for name, row in _COMPONENTWISE.items()},
    **_GEOMETRIC,
    **dict.fromkeys(("abs", "sign", "isfinite", "any", "all", "clip", "transpose", "determinant", "inverse"), 1),
    **dict.fromkeys(("asfloat", "asint", "asuint", "f16tof32", "f32tof16", "D3DCOLORtoUBYTE4"), 1),
    **dict.fromkeys(("mul", "dot", "cross", "dst", "modf", "frexp", "and", "or"), 2),
    **dict.fromkeys(("refract", "lit", "sincos", "select"), 3),
}
INTRINSICS = tuple(_COUNTS)
_ZERO, _ONE = float_constant(0), float_constant(1)


class Intrinsics(Walker["HlslLowering"]):
    def intrinsic(self, node: syntax.Invocation, arguments: list[Expression]) -> Expression | None:
        name, types = node.token, [argument.type for argument in arguments]
        count = _COUNTS[name.value]
        if len(arguments) != count:
            wanted = "1 argument" if count == 1 else f"{count} arguments"
            raise name.error(f"'{name.value}' takes {wanted}, but got {len(arguments)}.")
        if name.value == "select":
            return self.parts.operators.choose(name.value, arguments, name.span)
        if all(isinstance(given, Numeric) for given in types):
            if name.value in ("clip", "sincos"):
                (self._clip if name.value == "clip" else self._sincos)(node, arguments)
                return None
            if result := self._with_value(node, arguments):
                return result
        raise name.error(f"there is no {self.printer.call(name.value, types)}.")

    def _with_value(self, node: syntax.Invocation, arguments: list[Expression]) -> Expression | None:
        name, first, convert = node.token.value, arguments[0], self.conversions.convert
        if row := _COMPONENTWISE.get(name):
            if builtins.fragment_only(row.formula[0]):
                self.builder.require_stage("fragment", name, node.token.span)
            return self.parts.operators.componentwise(partial(self._by_formula, row), arguments, row.least)
        if name in ("modf", "frexp"):
            table_call = self.parts.calls.table_call
            return table_call(name, node, [with_kind(first, "float"), arguments[1]]) if width(first.type) else None
        if name in ("and", "or"):
            return self.parts.operators.binary("&&" if name == "and" else "||", first, arguments[1], node.token.span)
        if name in ("any", "all"):
            return self._reduce(name, first)
        if name == "mul":
            return self._multiply(first, arguments[1])
        if name in ("transpose", "determinant", "inverse"):
            if not isinstance(first.type, Matrix):
                return first if name == "transpose" else None
            is_square = first.type.rows == first.type.columns
            return transposed(first) if name == "transpose" else self.builder.row(name, first) if is_square else None
        if operation := self._one_operand(name):
            return self.parts.operators.componentwise(operation, arguments, "int")
        common = balanced([argument.type for argument in arguments[: 2 if name == "refract" else 3]], "float")
        if not isinstance(common, Scalar | Vector):
            return None
        if name == "dot":
            return self._dot(first, arguments[1])
        if name == "refract":
            return self.builder.row(name, *map(convert, arguments, (common, common, FLOAT)))
        wanted = _OPERAND_TYPES.get(name, common)
        if self.conversions.cost(common, wanted) is None:
            return None
        operands = [convert(argument, wanted) for argument in arguments]
        if name in ("lit", "dst", "D3DCOLORtoUBYTE4"):
            return self._lighting(name, list(map(self.code.share, operands)))
        return self.builder.row(name, *operands)

    def _by_formula(self, row: _Componentwise, *operands: Expression) -> Expression:
        def evaluate(term: Formula | int | float) -> Expression:
            if isinstance(term, tuple):
                return self.builder.row(term[0], *map(evaluate, term[1:]))
            return operands[term] if isinstance(term, int) else float_constant(term)

        result = evaluate(row.formula)
        return with_kind(result, row.result) if row.result else result

    def _one_operand(self, name: str) -> Callable[[Expression], Expression] | None:
        operations: dict[str, Callable[[Expression], Expression]] = {
            "abs": lambda x: x if kind_of(x.type) == "uint" else self.builder.row("abs", x),
            "sign": self._sign,
            "isfinite": self._is_finite,
            "asfloat": partial(bitcast, kind="float"),
            "asint": partial(bitcast, kind="int"),
            "asuint": partial(bitcast, kind="uint"),
            "f16tof32": partial(self._each, lambda x: access.element(self.builder.row("unpackHalf2x16", x), 0)),
            "f32tof16": partial(self._each, self._half_bits),
        }
        return operations.get(name)

    def _sign(self, value: Expression) -> Expression:
        signs = self.builder.row("sign", with_kind(value, "float") if kind_of(value.type) == "uint" else value)
        return signs if self.parts.is_cg else with_kind(signs, "int")

    def _is_finite(self, value: Expression) -> Expression:
        value = self.code.share(with_kind(value, "float"))
        odd = self.parts.operators.logical("||", self.builder.row("isnan", value), self.builder.row("isinf", value))
        return self.builder.row("!" if odd.type == BOOL else "not", odd)

    def _half_bits(self, value: Expression) -> Expression:
        return self.builder.row("packHalf2x16", fold.apply("construct", VEC2, with_kind(value, "float"), _ZERO))

    def _each(self, operation: Callable[[Expression], Expression], value: Expression) -> Expression:
        return joined(map(operation, access.scalars(self.code.share(value))))

    def _reduce(self, name: str, value: Expression) -> Expression:
        if isinstance(value.type, Matrix):
            columns = [self._reduce(name, access.element(value, column)) for column in range(value.type.columns)]
            value = fold.apply("construct", Vector("bool", len(columns)), *columns)
        value = with_kind(value, "bool")
        return value if value.type == BOOL else self.builder.row(name, value)

    def _dot(self, left: Expression, right: Expression) -> Expression:
        common = balanced((left.type, right.type), "int")
        assert common is not None
        left, right = self.conversions.convert(left, common), self.conversions.convert(right, common)
        if kind_of(common) == "float":
            return self.builder.row("dot", left, right)
        products = self.code.share(self.builder.row("*", left, right))
        return reduce(partial(self.builder.row, "+"), access.scalars(products))

    def _multiply(self, left: Expression, right: Expression) -> Expression | None:
        """A vector is a row on the left and a column on the right. The longer of the two inner sizes is cut short."""
        first, second = left.type, right.type
        if isinstance(first, Scalar) or isinstance(second, Scalar):
            return self.parts.operators.componentwise(partial(self.builder.row, "*"), (left, right), "int")
        if isinstance(first, Vector) and isinstance(second, Vector):
            return self._dot(left, right)
        assert isinstance(first, Vector | Matrix) and isinstance(second, Vector | Matrix)
        inner = min(
            first.columns if isinstance(first, Matrix) else first.size,
            second.rows if isinstance(second, Matrix) else second.size,
        )
        first = Matrix(inner, first.rows) if isinstance(first, Matrix) else Vector("float", inner)
        second = Matrix(second.columns, inner) if isinstance(second, Matrix) else Vector("float", inner)
        return self.builder.row("*", self.conversions.convert(left, first), self.conversions.convert(right, second))

    def _lighting(self, name: str, operands: Sequence[Expression]) -> Expression:
        """The intrinsics of Direct3D 9's fixed-function lighting."""
        row = self.builder.row
        if name == "lit":
            light, half, power = operands
            is_lit = row(">", row("min", light, half), _ZERO)
            specular = fold.apply("select", FLOAT, is_lit, row("pow", half, power), _ZERO)
            return joined((_ONE, row("max", light, _ZERO), specular, _ONE))
        if name == "dst":
            first, second = map(access.scalars, operands)
            return joined((_ONE, row("*", first[1], second[1]), first[2], second[3]))
        return with_kind(row("*", access.swizzle(operands[0], (2, 1, 0, 3)), float_constant(255.001953)), "int")

    def _clip(self, node: syntax.Invocation, arguments: Sequence[Expression]) -> None:
        span = node.token.span
        with self.code.block() as discard:
            self.parts.flow.discard("clip", span)
        negative = self.parts.operators.binary("<", arguments[0], _ZERO, span)
        self.code.add(If(self._reduce("any", negative), tuple(discard), (), span))

    def _sincos(self, node: syntax.Invocation, arguments: Sequence[Expression]) -> None:
        angle = self.code.temporary("angle", arguments[0])
        places = [self.code.anchored(place) for place in arguments[1:]]
        for row, argument, place in zip(("sin", "cos"), node.arguments[1:], places, strict=True):
            result = self.parts.operators.componentwise(partial(self.builder.row, row), [angle], "float")
            assert result is not None
            self.parts.expressions.store_result(argument, place, result, "this", node.token.span)
