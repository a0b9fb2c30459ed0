"""Operators, casts, constructors and lists of values. Every operator works component by component."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from gsnb.compiler.front.core import access
from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.builder import holds_sampler
from gsnb.compiler.front.core.constructors import zero
from gsnb.compiler.front.core.context import is_unsized
from gsnb.compiler.front.core.conversions import width, with_kind
from gsnb.compiler.front.core.lowering import Lowering
from gsnb.compiler.front.hlsl.conversions import Flattened, HlslConversions, Numeric, balanced, kind_of
from gsnb.compiler.front.hlsl.parser import Cast
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Storage
from gsnb.schedule.types import BOOL, FLOAT, Array, Kind, Matrix, Scalar, Type, Vector, scalar_count

_COMPARISONS = {
    "<": "lessThan",
    "<=": "lessThanEqual",
    ">": "greaterThan",
    ">=": "greaterThanEqual",
    "==": "equal",
    "!=": "notEqual",
}


class Operators(Lowering):
    conversions = HlslConversions()

    def expression(self, node: syntax.Node) -> Expression | None:
        result = super().expression(node)
        return self._cheap(result) if result else None

    def _cheap(self, value: Expression) -> Expression:
        """A matrix is often taken apart, and must not be worked out again for each part."""
        is_computed = isinstance(value, Apply) and isinstance(value.type, Matrix)
        return self.builder.temporary("matrix", value) if is_computed else value

    def other_expression(self, node: syntax.Node) -> Expression | None:
        if isinstance(node, Cast):
            return self.cast(self.type_of(node.type), self.value(node.operand), node.token)
        return super().other_expression(node)

    def row(self, name: str, *arguments: Expression) -> Expression:
        """A row of the table of built-ins, on arguments that are known to fit it."""
        result = self.apply_row(name, arguments)
        assert result is not None, name
        return result

    def componentwise(
        self, operation: Callable[..., Expression | None], operands: Sequence[Expression], least: Kind
    ) -> Expression | None:
        """Brings the operands to one type, and carries out an operation on vectors. None if they do not fit."""
        common = balanced([operand.type for operand in operands], least)
        if not isinstance(common, Matrix):
            return operation(*(self.conversions.convert(operand, common) for operand in operands)) if common else None
        matrices = [self._cheap(self.conversions.convert(self.builder.share(part), common)) for part in operands]
        columns = [operation(*(access.element(matrix, c) for matrix in matrices)) for c in range(common.columns)]
        floats = [with_kind(column, "float") for column in columns if column]
        return self._cheap(fold.apply("construct", common, *floats)) if floats else None

    def unary(self, operator: Token, operand: Expression) -> Expression:
        if isinstance(operand.type, Scalar | Vector):
            if operator.value == "!":
                return self.row("!" if isinstance(operand.type, Scalar) else "not", with_kind(operand, "bool"))
            operand = with_kind(operand, "int") if operand.type.kind == "bool" else operand
        if operator.value == "!" or (operator.value == "~" and kind_of(operand.type) == "float"):
            raise operator.error(f"'{operator.value}' does not work on {article(operand.type)}.")
        return super().unary(operator, operand)

    def binary(self, operator: str, left: Expression, right: Expression, where: Token) -> Expression:
        def on_vectors(first: Expression, second: Expression) -> Expression | None:
            kind, is_scalar = kind_of(first.type), isinstance(first.type, Scalar)
            if operator in ("&&", "||"):
                return self.logical(operator, first, second)
            if operator in ("==", "!=") and is_scalar:
                return fold.apply(operator, BOOL, first, second)
            if operator in _COMPARISONS:
                return self.row(operator if is_scalar else _COMPARISONS[operator], first, second)
            if operator in ("+", "-", "*", "/", "%"):
                return self.row("fmod" if operator == "%" and kind == "float" else operator, first, second)
            return None if kind == "float" or operator == "^^" else self.row(operator, first, second)

        if operator in ("<<", ">>") and isinstance(right.type, Scalar | Vector) and right.type.kind == "uint":
            right = with_kind(right, "int")  # the left side alone says whether the sign is kept
        result = self.componentwise(on_vectors, (left, right), "bool" if operator in ("==", "!=") else "int")
        if result is None:
            is_product = operator == "*" and {type(left.type), type(right.type)} == {Matrix, Vector}
            operands = f"{article(left.type)} and {article(right.type)}"
            raise where.error(f"'{operator}' does not work on {operands}.{' Use mul(...).' * is_product}")
        return result

    def logical(self, operator: str, left: Expression, right: Expression) -> Expression:
        left, right = with_kind(left, "bool"), with_kind(right, "bool")
        if isinstance(left.type, Vector):
            settled = Constant(left.type, (operator == "||",) * left.type.size)
            return fold.apply("select", left.type, left, *((right, settled) if operator == "&&" else (settled, right)))
        return self.row(operator, left, right)

    def short_circuit(self, node: syntax.Binary, left: Expression) -> Expression:
        """Both sides always run, as in Cg and shader models 4 and 5."""
        since = len(self.builder.statements)
        right = self.value(node.right)
        operands = [self.builder.keep(left, since), right]
        tests = [with_kind(side, "bool") if width(side.type) else side for side in operands]
        if all(test.type == BOOL for test in tests):
            return self.row(node.token.value, *tests)
        return self.binary(node.token.value, operands[0], right, node.token)

    def conditional(self, node: syntax.Conditional) -> Expression | None:
        return self.choose(node.token, *self.values((node.condition, node.accept, node.reject)))

    def choose(self, where: Token, condition: Expression, first: Expression, second: Expression) -> Expression:
        common = first.type if first.type == second.type else balanced((first.type, second.type))
        if common is None or holds_sampler(common) or is_unsized(common):
            raise where.error(
                f"'{where.value}' cannot choose between {article(first.type)} and {article(second.type)}."
            )
        if isinstance(condition.type, Vector) and isinstance(common, Scalar | Vector):
            size = min(condition.type.size, common.size if isinstance(common, Vector) else 4)
            common, condition = Vector(common.kind, size), self.conversions.convert(condition, Vector("bool", size))
        else:
            condition = self._truth(condition, where)
        return fold.apply("select", common, condition, *(self.conversions.convert(x, common) for x in (first, second)))

    def condition(self, node: syntax.Node) -> Expression:
        return self._truth(self.value(node), node.token)

    def _truth(self, value: Expression, where: Token) -> Expression:
        if not isinstance(value.type, Scalar):
            advice = " Use any(...) or all(...)." * isinstance(value.type, Numeric)
            raise where.error(f"a condition must be one value, but this is {article(value.type)}.{advice}")
        return with_kind(value, "bool")

    def index_value(self, node: syntax.Node) -> Expression:
        index = self.value(node)
        return with_kind(index, "int") if index.type in (FLOAT, BOOL) else index

    def cast(self, target: Type, value: Expression, where: Token) -> Expression:
        if self.conversions.cost(value.type, target) is not None and not holds_sampler(target):
            return self.conversions.convert(self.builder.share(value) if isinstance(target, Matrix) else value, target)
        count = scalar_count(target)
        is_plain = not any(holds_sampler(side) or is_unsized(side) for side in (target, value.type))
        if not is_plain or (not isinstance(value.type, Scalar) and scalar_count(value.type) < count):
            raise where.error(f"{article(value.type)} cannot be cast to {article(target)}.")
        self.check_size(target, Storage.LOCAL, where)
        if value == zero(value.type):
            return zero(target)
        pieces = [self.builder.share(value)] * count if isinstance(value.type, Scalar) else [value]
        return Flattened(self.builder, pieces).take(target)

    def construct(self, target: Type, arguments: Sequence[Expression], where: Token) -> Expression:
        if len(arguments) == 1 and self.conversions.cost(arguments[0].type, target) is not None:
            return self.cast(target, arguments[0], where)
        return self._from_numbers(target, arguments, where)

    def initial_value(self, node: syntax.Node, target: Type, name: Token, depth: int = 0) -> Expression:
        """Inner braces mean nothing: a list is its numbers, in order."""
        if not isinstance(node, syntax.InitializerList):
            return super().initial_value(node, target, name)
        values = self.values(list(_listed(node)))
        if isinstance(target, Array) and target.length is None and (each := scalar_count(target.element)):
            target = Array(target.element, -(-sum(scalar_count(value.type) for value in values) // each) or 1)
        return self._from_numbers(target, values, node.token)

    def _from_numbers(self, target: Type, values: Sequence[Expression], where: Token) -> Expression:
        for part in (target, *(value.type for value in values)):
            if holds_sampler(part) or is_unsized(part):
                raise where.error(f"{article(part)} cannot be part of a list of numbers.")
        given, wanted = sum(scalar_count(value.type) for value in values), scalar_count(target)
        if given != wanted:
            raise where.error(f"{article(target)} has {wanted} component{'s' * (wanted > 1)}, but got {given}.")
        self.check_size(target, Storage.CONSTANT, where)
        return Flattened(self.builder, values).take(target)


def _listed(node: syntax.Node) -> Iterator[syntax.Node]:
    pending = [node]
    while pending:
        if isinstance(item := pending.pop(), syntax.InitializerList):
            pending += reversed(item.items)
        else:
            yield item
