"""Numbers as IR, with Python's operators on 32-bit numbers and numpy's on vectors and matrices.

Every part uses two methods of this one. `lift` makes an IR expression of a value. `kept` puts what a value computes
into temporaries, so that it can be used more than once.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from enum import Flag
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gsnb.compiler.front.builder.operators import VECTOR_COMPARISONS
from gsnb.compiler.front.builder.values import joined, width, with_kind
from gsnb.compiler.front.python.merging import Slots, read_slot
from gsnb.compiler.front.python.operators import IN_PYTHON
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import (
    Instance,
    MaybeNone,
    Primitive,
    Rows,
    Run,
    Unusable,
    Value,
    Vertex,
    constant_of,
    described,
    has_rows,
    is_array,
    is_bool,
    is_list,
    is_long,
    is_matrix,
    is_scalar,
    is_small,
    is_texture,
    kind_of_array,
    tuple_like,
    type_of_shape,
)
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Load, Variable
from gsnb.errors import ShaderError
from gsnb.schedule.types import BOOL, INT, UINT, Array, Kind, Matrix, Scalar, Type, Vector

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_FLOAT32 = np.finfo(np.float32)


def plain(result: Any) -> Value:
    """What Python or numpy has worked out, with numpy's scalars as Python's."""
    if isinstance(result, tuple):
        return tuple_like(result, map(plain, result))
    return result.item() if isinstance(result, np.generic | np.ndarray) and not result.ndim else result


class Arithmetic(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self._temporaries: dict[Variable, Expression] = {}

    # From values to the IR

    def lift(self, value: Value, slots: Slots | None = None) -> Expression:
        """Numbers as an IR expression. With `slots`, where the items of a list are read, it adds no statements."""
        if isinstance(value, Expression):
            return value
        if isinstance(value, MaybeNone | Unusable):
            return self.lift(self.parts.expressions.usable(value), slots)
        if isinstance(value, int) and abs(value) >= 2**63:
            value = float(max(min(value, 2**130), -(2**130)))
        if isinstance(value, int | float | np.ndarray) and (kind := kind_of_array(array := np.asarray(value))):
            value_type = type_of_shape(kind, array.shape)
            if isinstance(value_type, Array) and array.ndim == 2 and 2 <= min(array.shape) <= max(array.shape) <= 4:
                return self.parts.aliases.of_ints(constant_of(array, type_of_shape("float", array.shape)))
            return self.parts.uniforms.table(array) if isinstance(value_type, Array) else constant_of(array, value_type)
        if is_list(value):
            value = tuple(
                read_slot(self.parts.paths.slots if slots is None else slots, value, key) for key in value.items
            )
        if isinstance(value, Rows) and slots is None and (size := self.parts.slices.usual_length(value)) in (2, 3, 4):
            value = tuple(map(value.item, range(size)))
        if isinstance(value, tuple) and not isinstance(value, Primitive):
            return self._stacked([self.lift(item, slots) for item in value])
        advice = " Take its .position." if isinstance(value, Vertex) else ""
        advice = " Take a vertex's .position, as in p[0].position." if isinstance(value, Primitive) else advice
        advice = " A GPU has no text: number the choices instead." if isinstance(value, str) else advice
        advice = " Index it, or go through it with a for loop." if isinstance(value, Run) else advice
        raise ShaderError(f"a number or a vector is needed here, but this is {described(value)}.{advice}")

    def _stacked(self, items: Sequence[Expression]) -> Expression:
        sizes = {width(item.type) for item in items}
        if not 2 <= len(items) <= 4 or len(sizes) > 1 or None in sizes:
            given = ", ".join(map(described, items[:5])) + (", ..." if items[5:] else "")
            raise ShaderError(
                f"a vector has 2 to 4 numbers, and a matrix 2 to 4 rows of one length, but here are ({given}). "
                "To join a vector and a number, write vec4(p, 1). Keep longer data in a list."
            )
        if (size := sizes.pop() or 1) == 1:
            return joined(self.alike(*items))
        rows = (with_kind(item, "float") for item in items)
        matrix = self.builder.row("transpose", fold.apply("construct", Matrix(len(items), size), *rows))
        return matrix if any(kind_of(item.type) == "float" for item in items) else self.parts.aliases.of_ints(matrix)

    def is_vector(self, value: Value) -> bool:
        return is_small(value) and isinstance(self.lift(value).type, Vector)

    def alike(self, *operands: Expression, least: Kind = "bool") -> list[Expression]:
        """Scalars and vectors, converted and broadcast to one type."""
        common: Type | None = Scalar(least)
        for operand in operands:
            common = common and self.conversions.common(common, operand.type)
        if common is None:
            raise ShaderError(f"{' and '.join(map(described, operands))} cannot be broadcast together.")
        return [self.conversions.convert(operand, common) for operand in operands]

    def kept(self, value: Value, name: str = "value") -> Value:
        """The value, with all that takes computing in temporaries, so that it can be used many times."""
        if isinstance(value, Expression):
            if is_array(value) or not any(isinstance(part, Apply) for part in walk.subexpressions(value)):
                return value
            temporary = self.code.temporary(name, value, self.parts.span)
            self.parts.integers.note_sources(temporary, [value])
            self.parts.aliases.note_origins(temporary, [value])
            self._temporaries[temporary.variable] = value
            return temporary
        if isinstance(value, tuple) and not isinstance(value, Primitive):
            items = [self.kept(item, name) for item in value]
            return value if all(map(operator.is_, items, value)) else tuple_like(value, items)
        if isinstance(value, MaybeNone):
            return MaybeNone(self.kept(value.is_none, "is_none"), self.kept(value.value, name))
        if isinstance(value, Vertex) and isinstance(value.corner, Apply):
            return Vertex(self.kept(value.corner, "corner"))
        return value

    def unkept(self, value: Expression) -> Expression:
        """What a temporary holds. Any other value stays as it is."""
        return self._temporaries.get(value.variable, value) if isinstance(value, Load) else value

    def as_step(self, variable: Expression, value: Expression) -> Expression:
        """`i + 1` in place of the temporary that holds it, since passes count a loop's turns by `i = i + 1`."""
        match self.unkept(value):
            case Apply(Scalar(), _, (first, Constant())) as step if first == variable:
                return step
        return value

    def truth(self, value: Value) -> bool | Expression:
        if isinstance(value, MaybeNone):
            inner = self.lift(self.truth(value.value))
            return self.truth(self.builder.row("&&", self.builder.row("!", self.lift(value.is_none)), inner))
        if method := self.parts.calls.special(value, "__bool__") or self.parts.calls.special(value, "__len__"):
            return self.truth(self.parts.calls.call(method, [], {}))
        if self.parts.iterators.is_iterator(value):
            return True
        if type(value) is Run or is_list(value):
            return self.truth(self.binary(">", self.parts.sequences.run(value).length, 0))
        if not isinstance(value, Expression | np.ndarray | Rows):
            return isinstance(value, Instance) or bool(value)
        if isinstance(value, Rows) or not isinstance((number := self.lift(value)).type, Scalar):
            raise ShaderError(f"the truth value of {described(value)} is ambiguous. Use any(...) or all(...).")
        number = with_kind(number, "bool")
        return bool(number.value) if isinstance(number, Constant) else number

    # Operators

    def call(self, row: str, *arguments: Value, name: str = "") -> Expression:
        """A row of the IR's table of built-ins, which the user knows as `name`."""
        lifted = list(map(self.lift, arguments))
        if (result := self.builder.apply_row(row, lifted)) is None:
            self.parts.integers.make_whole(*lifted)
            advice = " Index the array first." if any(map(is_array, lifted)) or any(map(is_texture, lifted)) else ""
            advice = " For a power, write **." if row == "^" else advice
            subject = f"{name}()" if name.isidentifier() else f"'{name or row}'"
            given = " and ".join(map(described, lifted)) or "no arguments"
            raise ShaderError(f"{subject} does not work on {given}.{advice}")
        return result

    def elementwise(self, function: Callable[..., Value], *operands: Value) -> Value:
        """A function of scalars and vectors, applied to matrices and to arrays of any length."""
        if has_rows(*operands):
            return self.parts.arrays.each(partial(self.elementwise, function), *operands)
        return function(*operands)

    def negation(self, value: Value) -> bool | Expression:
        truth = self.truth(value)
        return not truth if isinstance(truth, bool) else self.builder.row("!", truth)

    def unary(self, symbol: str, value: Value) -> Value:
        if method := self.parts.calls.special(value, {"-": "__neg__", "+": "__pos__", "~": "__invert__"}[symbol]):
            return self.parts.calls.call(method, [], {})
        if symbol == "~" and isinstance(value, Flag):
            return ~value
        if symbol == "~" and is_bool(value):
            return self.negation(value)
        if isinstance(value, int) or (isinstance(value, float | np.ndarray) and symbol != "~"):
            return -value if symbol == "-" else value * 1 if symbol == "+" else ~int(value)
        if isinstance(value, tuple) or is_list(value):
            raise ShaderError(f"bad operand type for unary {symbol}: {described(value)}. Make it a vector first.")
        if is_long(value):
            return self.parts.arrays.each(partial(self.unary, symbol), value)
        number = self.lift(value)
        number = with_kind(number, "int") if number.type == UINT and symbol == "-" else number
        if symbol == "~" and isinstance(number.type, Vector) and number.type.kind == "bool":
            return self.builder.row("not", number)
        if symbol == "+":
            return self.binary("*", value, 1)
        result = self.call(symbol.replace("-", "negate"), number, name=symbol)
        return self.parts.matrices.as_whole_as(result, value) if is_matrix(result) else result

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        if (known := self._in_python(symbol, left, right)) is not None:
            return known
        if symbol == "@":
            return self.parts.matrices.product(left, right)
        if is_long(left, right):
            return self.parts.arrays.each(partial(self.as_in_numpy, symbol), left, right)
        if (exact := self.parts.blends.exactly(symbol, left, right)) is not None:
            return exact
        if symbol in ("*", "/"):
            _check_range(symbol, left, right)
        first, second = self.lift(left), self.lift(right)
        if Matrix in (type(first.type), type(second.type)):
            return self.parts.matrices.elementwise(symbol, left, right)
        if Vector in (type(first.type), type(second.type)) and (logical := _logical(symbol, first, second)):
            return self.binary(logical, first, second)
        result = self._on_numbers(symbol, first, second, right)
        return self._signed(symbol, result, first, second) if result.type == UINT else result

    def as_in_numpy(self, symbol: str, left: Value, right: Value) -> Value:
        """An operator as numpy has it also for two numbers, such as those of two arrays."""
        are_numbers = is_scalar(left) and is_scalar(right)
        return self.binary((are_numbers and _logical(symbol, self.lift(left), self.lift(right))) or symbol, left, right)

    def _signed(self, symbol: str, result: Expression, left: Expression, right: Expression) -> Expression:
        """Only a number that may be 2^31 or more is unsigned, such as a hash. What is taken from another is signed."""
        least = right.value if isinstance(right, Constant) and isinstance(right.value, int) else 0
        fits_int = (
            (symbol == "%" and (right.type == INT or least == 2**31))
            or (symbol == "&" and (self.parts.integers.is_natural(left) or self.parts.integers.is_natural(right)))
            or (symbol in (">>", "//") and least > (symbol == "//"))
        )
        if not fits_int:
            return with_kind(result, "int") if symbol == "-" and right.type == UINT else result
        small: Expression = self.kept(with_kind(result, "int"))
        if isinstance(small, Load):
            self.parts.integers.naturals.add(small.variable)
        return small

    def _on_numbers(self, symbol: str, first: Expression, second: Expression, right: Value) -> Expression:
        """`right` is `second` as it was given, which may be a constant of Python's."""
        is_by_bits = type(right) is int and right > 0 and right.bit_count() == 1 and kind_of(first.type) != "float"
        if is_by_bits and symbol == "%" and right <= 2**32:
            return self.call("&", first, right - 1)
        if is_by_bits and symbol == "//" and right < 2**32:
            return self.call(">>", first, right.bit_length() - 1)
        if not (width(first.type) and width(second.type)):
            return self.call(symbol, first, second)  # for its error
        if symbol in ("<<", ">>") and not (type(right) is int and right < 32):
            return self._long_shift(symbol, first, second)
        if symbol in VECTOR_COMPARISONS:
            return self._compare(symbol, first, second)
        if symbol in ("//", "%"):
            return self.parts.division.divmod(first, second)[symbol == "%"]
        if symbol == "**":
            return self.parts.division.power(first, second, right)
        if symbol in ("&", "|", "^") and kind_of(first.type) == kind_of(second.type) == "bool":
            return with_kind(self.call(symbol, first, second), "bool")
        return self.call(symbol, with_kind(first, "float") if symbol == "/" else first, second)

    def _long_shift(self, symbol: str, number: Expression, amount: Expression) -> Expression:
        """A GPU takes the amount modulo 32, where Python moves all the bits out."""
        amount = self.kept(amount)
        shifted = self.call(symbol, number, self.call("min", amount, 31, name=symbol))
        if symbol == ">>" and kind_of(number.type) == "int":  # the sign stays
            return shifted
        return self.select(self.binary("<", amount, 32), shifted, 0)

    def _in_python(self, symbol: str, left: Value, right: Value) -> Value | None:
        """The result, if both operands are known. It is exact, however large."""
        sides = (left, right)
        has_array = any(isinstance(side, np.ndarray) for side in sides)
        if not all(isinstance(side, int | float | np.ndarray) for side in sides):
            return None
        if symbol in ("**", "<<") and not has_array and type(left) is int and max(left.bit_length(), right) > 4096:
            return None
        try:
            with np.errstate(all="ignore"):
                result = plain(IN_PYTHON[symbol](left, right))
        except (ArithmeticError, TypeError, ValueError) as error:
            if self.parts.paths.forks:  # the shader may never get here
                return None
            raise ShaderError(f"{str(error).strip()}.") from None
        return np.nan if isinstance(result, complex) else result

    def _mixes_signs(self, *sides: Expression) -> bool:
        """Whether one is unsigned and the other may be below zero, so that no 32-bit type holds both."""
        kinds = {kind_of(side.type) for side in sides}
        return kinds == {"int", "uint"} and not any(map(self.parts.integers.is_natural, sides))

    def extreme(self, row: str, left: Value, right: Value, name: str) -> Expression:
        """The row "min" or "max"."""
        first, second = self.lift(left), self.lift(right)
        if not self._mixes_signs(first, second):
            return self.call(row, first, second, name=name)
        first, second = self.kept((first, second))
        is_first = self._compare("<" if row == "min" else ">", first, second)
        return self.select(is_first, *(with_kind(side, "int" if row == "min" else "uint") for side in (first, second)))

    def _compare(self, symbol: str, left: Expression, right: Expression) -> Expression:
        if self._mixes_signs(left, right):  # an int below zero is less than any unsigned number, and any other fits one
            left, right = self.kept((left, right))
            signed, order = (left, (-1, 0)) if kind_of(left.type) == "int" else (right, (0, -1))
            as_unsigned = self._compare(symbol, with_kind(left, "uint"), with_kind(right, "uint"))
            return self.select(self.binary("<", signed, 0), IN_PYTHON[symbol](*order), as_unsigned)
        left, right = self.alike(left, right, least="int")
        if isinstance(left.type, Vector):
            return self.builder.row(VECTOR_COMPARISONS[symbol], left, right)
        return fold.apply(symbol, BOOL, left, right)

    def select(self, condition: Expression, accept: Value, reject: Value) -> Expression:
        """Component by component, if the condition is a vector."""
        _, first, second = self.alike(condition, self.lift(accept), self.lift(reject))
        return fold.apply("select", first.type, condition, first, second)


def _logical(symbol: str, left: Expression, right: Expression) -> str | None:
    """The operator that numpy takes in place of this one, between arrays of bools."""
    return {"+": "|", "*": "&"}.get(symbol) if kind_of(left.type) == kind_of(right.type) == "bool" else None


def _check_range(symbol: str, left: Value, right: Value) -> None:
    """Refuses a constant that would make the result infinite only because it has 32 bits."""
    for number, least in ((left, 0.0), (right, float(_FLOAT32.tiny) if symbol == "/" else 0.0)):
        if isinstance(number, int | float) and (float(_FLOAT32.max) < abs(number) < np.inf or 0 < abs(number) < least):
            raise ShaderError(
                "a constant here is outside the range of a 32-bit float, which is about 1e-38 to 3e38. Multiply the "
                "constants together first, as in x * (a / b), or take other units."
            )
