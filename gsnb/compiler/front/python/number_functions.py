"""The functions of Python, `math` and numpy that work on each number by itself."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from gsnb.compiler.front.builder.values import with_kind
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import MaybeNone, Run, Value, has_rows
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Constant, Expression
from gsnb.errors import ShaderError
from gsnb.schedule.types import Kind, Scalar


class NumberFunctions(PythonPart):
    def of_kind(self, value: Value, kind: Kind) -> Expression:
        (number,) = self.parts.arithmetic.alike(self.parts.arithmetic.lift(value))
        return replace(with_kind(number, kind))  # a new object, which is not numpy's if the old one is

    def of_int(self, x: Value) -> Value:
        return self.of_kind(x, "int")

    def of_float(self, x: Value) -> Value:
        return float(x) if isinstance(x, str) and x in ("inf", "-inf", "nan") else self.of_kind(x, "float")

    def of_bool(self, x: Value) -> Value:
        truth = self.parts.arithmetic.truth(x)
        return truth if isinstance(truth, bool) else self.of_kind(truth, "bool")

    def _rounded(self, row: str, x: Value) -> Expression:
        number = self.parts.arithmetic.lift(x)
        return self.parts.arithmetic.call(row, number) if kind_of(number.type) == "float" else number

    def of_floor_to_int(self, x: Value) -> Value:
        return self.of_int(self._rounded("floor", x))

    def of_ceil_to_int(self, x: Value) -> Value:
        return self.of_int(self._rounded("ceil", x))

    def of_round(self, number: Value, ndigits: Value = None) -> Value:
        if isinstance(ndigits, MaybeNone):
            return self.parts.expressions.on_each_path(ndigits, partial(self.of_round, number))
        if ndigits is not None:
            return self.of_numpy_round(number, ndigits)
        rounded = self._rounded("roundEven", number)
        return self.of_int(rounded) if isinstance(rounded.type, Scalar) else rounded

    def of_numpy_round(self, a: Value, decimals: Value = 0) -> Value:
        if has_rows(a):
            return self.parts.arrays.each(self.of_numpy_round, a, decimals)
        binary, number = self.parts.arithmetic.binary, self.parts.arithmetic.lift(a)
        is_float = kind_of(number.type) == "float"
        if isinstance(decimals, int) and (decimals == 0 or (decimals > 0 and not is_float)):
            return self._rounded("roundEven", number)
        if isinstance(decimals, int) and decimals < 0:
            result = binary("*", self._rounded("roundEven", binary("/", number, 10**-decimals)), 10**-decimals)
        else:
            scale = self.parts.arithmetic.kept(binary("**", 10.0, decimals))
            result = binary("/", self._rounded("roundEven", binary("*", number, scale)), scale)
        return result if is_float else self.of_int(self._rounded("roundEven", result))

    def of_abs(self, x: Value) -> Value:
        if has_rows(x):
            return self.parts.arrays.each(self.of_abs, x)
        number = self.parts.arithmetic.lift(x)
        if kind_of(number.type) == "uint" or (kind_of(number.type) == "bool" and not isinstance(number.type, Scalar)):
            return replace(number)
        return self.parts.aliases.like_numpy(self.parts.arithmetic.call("abs", number, name="abs"), x)

    def of_sign(self, x: Value) -> Value:
        if has_rows(x):
            return self.parts.arrays.each(self.of_sign, x)
        number = self.parts.arithmetic.kept(self.parts.arithmetic.lift(x))
        return self._nan_or(self.parts.arithmetic.call("sign", number, name="sign"), number)

    def of_divmod(self, x: Value, y: Value) -> Value:
        x, y = self.parts.arithmetic.kept((x, y))
        return self.parts.arithmetic.kept(tuple(self.parts.arithmetic.binary(symbol, x, y) for symbol in ("//", "%")))

    def of_float_power(self, x: Value, y: Value) -> Value:
        return self.parts.arithmetic.binary("**", self.of_float(x), y)

    def of_minimum(self, x1: Value, x2: Value) -> Value:
        return self.parts.arithmetic.elementwise(partial(self.extreme, "minimum"), x1, x2)

    def of_maximum(self, x1: Value, x2: Value) -> Value:
        return self.parts.arithmetic.elementwise(partial(self.extreme, "maximum"), x1, x2)

    def of_atan2(self, y: Value, x: Value) -> Value:
        return self.parts.arithmetic.elementwise(self._angle, y, x)

    def of_signbit(self, x: Value) -> Value:
        return self.parts.arithmetic.elementwise(self._is_signed, x)

    def of_isinstance(self, obj: Value, kinds: Value) -> bool:
        kind = self.parts.sequences.class_of(obj)
        if kind is not list and isinstance(obj, Expression | MaybeNone | Run):
            # A variable that takes an int and a float is a float on every path, and so on.
            raise ShaderError("isinstance() cannot tell numbers and arrays apart in a shader. Test np.array(x).ndim.")
        try:
            return issubclass(kind, kinds)
        except TypeError:
            raise ShaderError("isinstance() takes a class, or a tuple of classes.") from None

    def extreme(self, name: str, first: Value, second: Value) -> Expression:
        """numpy's `minimum` or `maximum`, which hand on a NaN. A GPU's `min` and `max` may drop it."""
        arithmetic = self.parts.arithmetic
        sides = arithmetic.kept((arithmetic.lift(first), arithmetic.lift(second)))
        if all(kind_of(side.type) == "bool" for side in sides):
            return arithmetic.lift(arithmetic.binary("&" if name == "minimum" else "|", *sides))
        return self._nan_or(arithmetic.extreme(name[:3], sides[0], sides[1], name), *sides)

    def _nan_or(self, result: Expression, *sides: Expression) -> Expression:
        arithmetic = self.parts.arithmetic
        for side in sides:
            if kind_of(side.type) == "float" and not (isinstance(side, Constant) and not np.isnan(side.value).any()):
                result = arithmetic.select(arithmetic.call("isnan", side), side, result)
        return result

    def _is_signed(self, number: Value) -> Value:
        """Whether the sign bit is set, as it is in -0.0."""
        arithmetic = self.parts.arithmetic
        return arithmetic.binary("<", arithmetic.call("floatBitsToInt", number, name="signbit"), 0)

    def _angle(self, y: Value, x: Value) -> Expression:
        """`atan2`, which WGSL leaves undefined where `x` is zero."""
        arithmetic = self.parts.arithmetic
        select = arithmetic.select
        y, x = arithmetic.kept((arithmetic.lift(y), arithmetic.lift(x)))
        general = arithmetic.call("atan", y, x, name="atan2")
        size = select(arithmetic.binary("==", y, 0), select(self._is_signed(x), np.pi, 0.0), np.pi / 2)
        on_axis = arithmetic.binary("*", size, select(self._is_signed(y), -1.0, 1.0))
        return self._nan_or(select(arithmetic.binary("==", x, 0), on_axis, general), y, x)
