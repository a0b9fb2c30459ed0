"""numpy's operators on matrices, and `@`."""

from __future__ import annotations

from functools import partial, reduce

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import width, with_kind
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import Value, described, is_long, is_matrix, is_scalar
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError
from gsnb.schedule.types import Matrix, Vector


class Matrices(PythonPart):
    def product(self, left: Value, right: Value) -> Value:
        arithmetic, arrays = self.parts.arithmetic, self.parts.arrays
        if is_long(left, right):
            result = arrays.product(left, right)
        else:
            result = self.as_whole_as(self._product(arithmetic.lift(left), arithmetic.lift(right)), left, right)
        return arithmetic.binary("!=", result, 0) if arrays.holds_bools(left) and arrays.holds_bools(right) else result

    def _product(self, left: Expression, right: Expression) -> Expression:
        if isinstance(left.type, Vector) and isinstance(right.type, Vector):
            return self._dot(left, right)
        shaped = all(isinstance(side.type, Vector | Matrix) for side in (left, right))
        if not shaped or (product := self.builder.apply_row("*", (left, right))) is None:
            advice = " Write vec4(p, 1) for a point." if {width(left.type), width(right.type)} == {3, None} else ""
            raise ShaderError(f"'@' does not work on {described(left)} and {described(right)}.{advice}")
        return product

    def _dot(self, left: Expression, right: Expression) -> Expression:
        if "float" in (kind_of(left.type), kind_of(right.type)):
            return self.parts.arithmetic.call("dot", left, right, name="dot")
        products = access.scalars(self.parts.arithmetic.kept(self.parts.arithmetic.call("*", left, right, name="dot")))
        return reduce(lambda total, product: self.builder.row("+", total, product), products)

    def elementwise(self, symbol: str, left: Value, right: Value) -> Value:
        """Element by element, as in numpy."""
        first, second = self.parts.arithmetic.lift(left), self.parts.arithmetic.lift(right)
        is_whole = symbol in ("+", "-") and first.type == second.type
        if is_whole or (symbol in ("+", "-", "*", "/") and (is_scalar(first) or is_scalar(second))):
            result = self.parts.arithmetic.call(symbol, first, second)
        else:
            result = self.parts.arrays.each(partial(self.parts.arithmetic.binary, symbol), left, right)
        return self.as_whole_as(result, left, right) if symbol != "/" else result

    def as_whole_as(self, result: Value, *operands: Value) -> Value:
        """In numpy, arithmetic on ints gives ints, also where a matrix takes part."""
        aliases = self.parts.aliases
        are_ints = (
            aliases.holds_ints(each) or kind_of(self.parts.arithmetic.lift(each).type) != "float" for each in operands
        )
        if not all(are_ints):
            return result
        return aliases.of_ints(result) if is_matrix(result) else with_kind(result, "int")
