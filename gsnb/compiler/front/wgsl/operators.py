"""WGSL's operators, as rows of the table of built-ins."""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.conversions import width
from gsnb.compiler.front.core.overloads import best_builtin
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.wgsl import abstract
from gsnb.compiler.front.wgsl.types import Types, located
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Constant, Expression
from gsnb.schedule.types import BOOL, Matrix, Scalar, Type, Vector, vector

_ON_VECTORS = {
    "<": "lessThan",
    "<=": "lessThanEqual",
    ">": "greaterThan",
    ">=": "greaterThanEqual",
    "==": "equal",
    "!=": "notEqual",
}


class Operators(Types):
    def apply_row(self, row: str, arguments: Sequence[Expression]) -> Expression | None:
        signature = best_builtin(row, tuple(argument.type for argument in arguments), self.conversions)
        if signature and all(abstract.is_abstract(argument.type) for argument in arguments):
            return abstract.evaluate(row, arguments, signature)
        return super().apply_row(row, arguments)

    def unary(self, operator: Token, operand: Expression) -> Expression:
        if operator.value == "!" and isinstance(operand.type, Vector) and (result := self.apply_row("not", [operand])):
            return result
        return super().unary(operator, operand)

    def binary(self, operator: str, left: Expression, right: Expression, where: Token) -> Expression:
        with located(where):
            result = self._operation(operator, left, right)
        if result is None:
            operands = f"{article(left.type)} and {article(right.type)}"
            raise where.error(f"'{operator}' does not work on {operands}.{_advice(operator, left.type, right.type)}")
        return result

    def _operation(self, operator: str, left: Expression, right: Expression) -> Expression | None:
        common = self.conversions.common(left.type, right.type)
        if operator in ("<<", ">>"):
            return self._shift(operator, left, right)
        if operator in _ON_VECTORS and isinstance(common, Vector):
            return self.apply_row(_ON_VECTORS[operator], [left, right])
        if operator in ("==", "!="):
            if not isinstance(common, Scalar):
                return None
            left, right = (self.conversions.convert(side, common) for side in (left, right))
            return fold.apply(operator, BOOL, left, right)
        if operator in ("&", "|") and isinstance(common, Scalar | Vector) and common.kind == "bool":
            # Both sides are evaluated already, so nothing is cut short.
            left = self.builder.share(left)
            return fold.apply("select", common, left, *((right, left) if operator == "&" else (left, right)))
        if operator == "%" and "float" in (kind_of(left.type), kind_of(right.type)):
            operator = "fmod"
        return self.apply_row(operator, [left, right])

    def _shift(self, operator: str, value: Expression, amount: Expression) -> Expression | None:
        unsigned = vector("uint", width(value.type) or 1)
        if self.conversions.cost(amount.type, unsigned) is None:
            return None
        amount = self.conversions.convert(amount, unsigned)
        if isinstance(amount, Constant) and abstract.is_abstract(value.type):
            amount = Constant(abstract.abstract("int", width(unsigned) or 1), amount.value)
        return self.apply_row(operator, [value, amount])


def _advice(operator: str, left: Type, right: Type) -> str:
    if not all(isinstance(side, Scalar | Vector | Matrix) for side in (left, right)):
        return ""
    kinds = {kind_of(left), kind_of(right)}
    if operator in ("<<", ">>"):
        return f" The amount must be {article(vector('uint', width(left) or 1))}." * (kind_of(left) != "float")
    if operator in ("&&", "||"):
        return f" For vectors, use '{operator[0]}'." * (kinds == {"bool"})
    if operator == "^" and "float" in kinds:
        return " For a power, use pow(x, y)."
    if (
        len(kinds) > 1
        and "bool" not in kinds
        and not any(abstract.is_abstract(s) and kind_of(s) == "int" for s in (left, right))
    ):
        wanted, other = (left, right) if kind_of(right) != "float" else (right, left)
        return f" Convert one side, as with {vector(kind_of(wanted), width(other) or 1)}(...)."
    return ""
