"""Operators, named as in C."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gsnb.compiler.front.builder.typed import BuilderPart
from gsnb.compiler.front.builder.values import holds_sampler, is_unsized, zero
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Assign, Constant, Expression, If, Storage
from gsnb.errors import ShaderError, Span
from gsnb.schedule.types import BOOL, Array, Struct, Type

VECTOR_COMPARISONS = {
    "<": "lessThan",
    "<=": "lessThanEqual",
    ">": "greaterThan",
    ">=": "greaterThanEqual",
    "==": "equal",
    "!=": "notEqual",
}


class Operators(BuilderPart):
    def unary(self, operator: str, operand: Expression, span: Span) -> Expression:
        result = self.try_unary(operator, operand)
        if result is None:
            raise self.mismatch(operator, [operand.type], span)
        return result

    def binary(self, operator: str, left: Expression, right: Expression, span: Span) -> Expression:
        result = self.try_binary(operator, left, right, span)
        if result is None:
            raise self.mismatch(operator, [left.type, right.type], span)
        return result

    def try_unary(self, operator: str, operand: Expression) -> Expression | None:
        result = self.apply("negate" if operator in "+-" else operator, operand)
        return operand if result and operator == "+" else result

    def try_binary(self, operator: str, left: Expression, right: Expression, span: Span) -> Expression | None:
        if operator not in ("==", "!="):
            return self.apply(operator, left, right)
        common = self.conversions.common(left.type, right.type)
        if common is None or holds_sampler(common):
            return None
        if isinstance(common, Array | Struct):
            self.builder.check_size(common, Storage.CONSTANT, span)
        return fold.apply(operator, BOOL, *(self.conversions.convert(side, common) for side in (left, right)))

    def apply(self, row: str, *operands: Expression) -> Expression | None:
        return self.builder.apply_row(row, operands)

    def mismatch(self, operator: str, types: Sequence[Type], span: Span) -> ShaderError:
        operands = " and ".join(map(self.printer.a, types))
        return ShaderError(f"'{operator}' does not work on {operands}.{self.advice(operator, *types)}", span)

    def advice(self, operator: str, left: Type, right: Type | None = None) -> str:
        """A sentence on what to write instead of an operator that does not fit."""
        return ""

    def condition(self, value: Expression, span: Span) -> Expression:
        return self.builder.coerce(value, BOOL, span, "a condition")

    def short_circuit(self, operator: str, left: Expression, build: Callable[[], Expression], span: Span) -> Expression:
        """`&&` or `||`. `build` gives the right side, whose effects happen only if the left does not decide."""
        with self.code.block() as effects:
            right = build()
        combined = self.binary(operator, left, right, span)
        if not effects:
            return combined
        if left == Constant(BOOL, operator == "||"):
            return left
        result = self.code.temporary("both" if operator == "&&" else "either", self.condition(left, span))
        rest = (*effects, Assign(result, self.condition(right, span)))
        self.code.add(If(result, rest) if operator == "&&" else If(result, (), rest))
        return result

    def conditional(
        self, name: str, condition: Expression, sides: Sequence[Callable[[], Expression | None]], span: Span
    ) -> Expression | None:
        """The first of two sides if the condition holds, and else the second. Errors call the operator `name`."""
        with self.code.block() as first_effects:
            first = sides[0]()
        with self.code.block() as second_effects:
            second = sides[1]()
        result = None
        if first and second:
            common = self.conversions.common(first.type, second.type)
            if common is None:
                types = f"{self.printer.a(first.type)} and {self.printer.a(second.type)}"
                raise ShaderError(f"the two sides of '{name}' must have one type, but are {types}.", span)
            if holds_sampler(common) or is_unsized(common):
                raise ShaderError(f"'{name}' cannot choose {self.printer.a(common)}.", span)
            first, second = self.conversions.convert(first, common), self.conversions.convert(second, common)
            if not first_effects and not second_effects:
                return fold.apply("select", common, condition, first, second)
            if isinstance(condition, Constant):
                self.code.add(*(first_effects if condition.value else second_effects))
                return first if condition.value else second
            self.builder.check_size(common, Storage.LOCAL, span)
            result = self.code.temporary("chosen", zero(common))
            first_effects.append(Assign(result, first))
            second_effects.append(Assign(result, second))
        self.code.add(If(condition, tuple(first_effects), tuple(second_effects), span))
        return result
