"""WGSL's operators. Those on abstract numbers are worked out at once, in 64 bits."""

from __future__ import annotations

from gsnb.compiler.front.builder.operators import VECTOR_COMPARISONS, Operators
from gsnb.compiler.front.builder.overloads import best_builtin
from gsnb.compiler.front.builder.typed import located
from gsnb.compiler.front.builder.values import width
from gsnb.compiler.front.wgsl import abstract
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Constant, Expression
from gsnb.errors import Span
from gsnb.schedule.types import BOOL, Matrix, Scalar, Type, Vector, vector


class WgslOperators(Operators):
    def apply(self, row: str, *operands: Expression) -> Expression | None:
        signature = best_builtin(row, tuple(operand.type for operand in operands), self.conversions)
        if signature and all(abstract.is_abstract(operand.type) for operand in operands):
            return abstract.evaluate(row, operands, signature)
        return super().apply(row, *operands)

    def try_unary(self, operator: str, operand: Expression) -> Expression | None:
        return super().try_unary("not" if operator == "!" and isinstance(operand.type, Vector) else operator, operand)

    def binary(self, operator: str, left: Expression, right: Expression, span: Span) -> Expression:
        with located(span):
            return super().binary(operator, left, right, span)

    def try_binary(self, operator: str, left: Expression, right: Expression, span: Span) -> Expression | None:
        common = self.conversions.common(left.type, right.type)
        if operator in ("<<", ">>"):
            return self._shift(operator, left, right)
        if operator in VECTOR_COMPARISONS and isinstance(common, Vector):
            return self.apply(VECTOR_COMPARISONS[operator], left, right)
        if operator in ("==", "!="):
            if not isinstance(common, Scalar):
                return None
            left, right = (self.conversions.convert(side, common) for side in (left, right))
            return fold.apply(operator, BOOL, left, right)
        if operator in ("&", "|") and isinstance(common, Scalar | Vector) and common.kind == "bool":
            # Both sides are evaluated already, so nothing is cut short.
            left = self.code.share(left)
            return fold.apply("select", common, left, *((right, left) if operator == "&" else (left, right)))
        if operator == "%" and "float" in (kind_of(left.type), kind_of(right.type)):
            operator = "fmod"
        return self.apply(operator, left, right)

    def _shift(self, operator: str, value: Expression, amount: Expression) -> Expression | None:
        unsigned = vector("uint", width(value.type) or 1)
        if self.conversions.cost(amount.type, unsigned) is None:
            return None
        amount = self.conversions.convert(amount, unsigned)
        if isinstance(amount, Constant) and abstract.is_abstract(value.type):
            amount = Constant(abstract.abstract("int", width(unsigned) or 1), amount.value)
        return self.apply(operator, value, amount)

    def advice(self, operator: str, left: Type, right: Type | None = None) -> str:
        if right is None or not all(isinstance(side, Scalar | Vector | Matrix) for side in (left, right)):
            return ""
        kinds = {kind_of(left), kind_of(right)}
        if operator in ("<<", ">>"):
            amount = self.printer.a(vector("uint", width(left) or 1))
            return "" if kind_of(left) == "float" else f" The amount must be {amount}."
        if operator in ("&&", "||"):
            return f" For vectors, use '{operator[0]}'." if kinds == {"bool"} else ""
        if operator == "^" and "float" in kinds:
            return " For a power, use pow(x, y)."
        has_whole_number = any(abstract.is_abstract(side) and kind_of(side) == "int" for side in (left, right))
        if len(kinds) == 1 or "bool" in kinds or has_whole_number:
            return ""
        wanted, other = (left, right) if kind_of(right) != "float" else (right, left)
        return f" Convert one side, as with {self.printer.name(vector(kind_of(wanted), width(other) or 1))}(...)."
