"""Accesses, operators and assignments. Each gives a pure value, after adding its effects as statements."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from gsnb.compiler.front import limits
from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import is_unsized
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Parts, Walker
from gsnb.compiler.front.walkers.scopes import Instance
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Constant, Expression, Swizzle
from gsnb.errors import ShaderError, Span
from gsnb.schedule.types import FLOAT, INT, UINT, Array, Matrix, Scalar, Struct, Vector

_ONES = {"int": Constant(INT, 1), "uint": Constant(UINT, 1), "float": Constant(FLOAT, 1.0)}


class ExpressionWalker(Walker[Parts]):
    reads_target_first = False  # whether `a += f()` reads `a` before `f` runs
    _nesting = 0

    def expression(self, node: syntax.Node) -> Expression | None:
        """Lowers any expression. A call of a void function gives None."""
        self._nesting += 1
        if self._nesting > limits.EXPRESSION_NESTING:
            raise node.token.error(f"this expression nests more than {limits.EXPRESSION_NESTING} deep.")
        result: Expression | None
        match node:
            case syntax.Name():
                result = self.parts.names.variable(node.token)
            case syntax.Literal():
                result = self.parts.names.literal(node.token)
            case syntax.Binary():
                result = self._binary_chain(node)
            case syntax.FieldAccess():
                result = self.field(node)
            case syntax.Invocation(_, _, [syntax.Literal(first), *_]) if first.value.startswith('"'):
                result = None
                self.parts.marker.printf(node)
            case syntax.Invocation():
                result = self.parts.calls.invocation(node)
            case syntax.Subscript():
                result = self.subscript(node)
            case syntax.Unary():
                result = self.parts.operators.unary(node.token.value, self.value(node.operand), node.token.span)
            case syntax.Assignment():
                result = self.assignment(node, wanted=True)
            case syntax.Increment():
                result = self._increment(node, wanted=True)
            case syntax.Conditional():
                result = self.conditional(node)
            case syntax.Comma():
                for part in node.parts[:-1]:
                    self.effect(part)
                result = self.expression(node.parts[-1])
            case _:
                result = self.other_expression(node)
        self._nesting -= 1
        return result and self.code.shallow(result)

    def other_expression(self, node: syntax.Node) -> Expression | None:
        """Lowers a node that only one language has."""
        raise node.token.error(f"'{node.token.value}' cannot start a value here.")

    def operand(self, node: syntax.Node) -> Expression:
        """Like `value`, but it may be an array whose size is not known."""
        result = self.expression(node)
        if result is None:
            raise node.token.error(f"'{node.token.value}' gives no value.")
        return result

    def value(self, node: syntax.Node) -> Expression:
        result = self.operand(node)
        if isinstance(result.type, Array | Struct) and is_unsized(result.type):
            raise node.token.error("an array with no size can only be indexed. Declare it with a size.")
        return result

    def values(self, nodes: Sequence[syntax.Node]) -> list[Expression]:
        return self.code.in_order(nodes, self.value)

    def condition(self, node: syntax.Node) -> Expression:
        return self.parts.operators.condition(self.value(node), node.token.span)

    def whole_number(self, node: syntax.Node, what: str, allowed: range) -> int:
        value = self.code.constant(partial(self.value, node))
        if value is None or type(value.value) is not int:
            raise node.token.error(f"{what} must be a constant whole number.")
        if value.value not in allowed:
            raise node.token.error(f"{what} must be from {allowed[0]:,} to {allowed[-1]:,}, but is {value.value:,}.")
        return value.value

    def effect(self, node: syntax.Node) -> None:
        """Lowers an expression whose value is not used."""
        if isinstance(node, syntax.Assignment):
            self.assignment(node, wanted=False)
        elif isinstance(node, syntax.Increment):
            self._increment(node, wanted=False)
        elif isinstance(node, syntax.Comma):
            for part in node.parts:
                self.effect(part)
        elif not (isinstance(node, syntax.Name) and self.parts.names.find_type(node.token)):  # `int;` declares nothing
            self.expression(node)

    def instance_in(self, node: syntax.Node) -> tuple[Instance, Token, list[syntax.Subscript]] | None:
        """The block that an expression such as `gl_in[i]` names, and the subscripts on it."""
        subscripts = []
        while isinstance(node, syntax.Subscript):
            subscripts.append(node)
            node = node.base
        symbol = self.parts.names.symbol(node.token) if isinstance(node, syntax.Name) else None
        return (symbol, node.token, subscripts[::-1]) if isinstance(symbol, Instance) else None

    def field(self, node: syntax.FieldAccess) -> Expression:
        found = self.instance_in(node.base)
        if found is None:
            return self.builder.field(self.operand(node.base), node.token.value, node.token.span)
        instance, name, subscripts = found
        if node.token.value not in instance.members:
            raise node.token.error(access.no_member(f"'{name.value}'", node.token.value, list(instance.members)))
        if len(subscripts) != len(instance.lengths):
            example = f"{name.value}{'[0]' * len(instance.lengths)}.{node.token.value}"
            raise name.error(f"'{name.value}' is {'an' if instance.lengths else 'not an'} array. Write {example}.")
        result = instance.member(node.token.value)
        for subscript in subscripts:
            result = self.index(result, subscript)
        return result

    def subscript(self, node: syntax.Subscript) -> Expression:
        return self.index(self.operand(node.base), node)

    def index(self, base: Expression, node: syntax.Subscript) -> Expression:
        if node.index is None:
            raise node.token.error("an index is missing between these brackets.")
        since = len(self.code.statements)
        index = self.index_value(node.index)
        base = self.code.keep_place(base, since)
        return self.builder.element(base, index, node.token.span, node.index.token.span)

    def index_value(self, node: syntax.Node) -> Expression:
        return self.value(node)

    def _binary_chain(self, node: syntax.Node) -> Expression:
        # A long sum leans to the left, and is walked without recursion.
        links = []
        while isinstance(node, syntax.Binary):
            links.append(node)
            node = node.left
        left, operators = self.value(node), self.parts.operators
        for link in reversed(links):
            operator, span, since = link.token.value, link.token.span, len(self.code.statements)
            if operator in ("&&", "||"):
                left = operators.short_circuit(operator, left, partial(self.value, link.right), span)
            else:
                right = self.value(link.right)
                left = operators.binary(operator, self.code.keep(left, since), right, span)
            left = self.code.shallow(left)
        return left

    def conditional(self, node: syntax.Conditional) -> Expression | None:
        sides = [partial(self.expression, side) for side in (node.accept, node.reject)]
        return self.parts.operators.conditional("?:", self.condition(node.condition), sides, node.token.span)

    def check_writable(self, node: syntax.Node, place: Expression) -> None:
        """Refuses a target that is no variable, or one that cannot change."""
        root = syntax.accessed(node)
        if not isinstance(root, syntax.Name):
            raise root.token.error("only a variable, or a part of one, can be assigned to.")
        self.builder.check_writable(place, root.token.value, root.token.span)
        if isinstance(place, Swizzle) and len(set(place.components)) < len(place.components):
            raise named_twice(node.token)

    def store_result(self, node: syntax.Node, place: Expression, result: Expression, what: str, span: Span) -> None:
        """Gives a result of a built-in function to its out argument `node`, which has been lowered to `place`."""
        self.check_writable(node, place)
        self.code.assign(place, self.builder.coerce(result, place.type, node.token.span, what), span)

    def assignment(self, node: syntax.Assignment, *, wanted: bool) -> Expression:
        target = self.value(node.target)
        self.check_writable(node.target, target)
        since = len(self.code.statements)
        value = self.value(node.value)
        before = self.code.keep(target, since) if self.reads_target_first and node.token.value != "=" else None
        target = self.code.keep_place(target, since)
        if node.token.value != "=":
            value = self.parts.operators.binary(node.token.value[:-1], before or target, value, node.token.span)
        converted = self.builder.coerce(value, target.type, node.token.span, "the assigned value")
        return self._store(target, converted, node.token, wanted)

    def _increment(self, node: syntax.Increment, *, wanted: bool) -> Expression:
        target = self.value(node.operand)
        self.check_writable(node.operand, target)
        one = _ONES.get(kind_of(target.type)) if isinstance(target.type, Scalar | Vector | Matrix) else None
        if one is None:
            raise self.parts.operators.mismatch(node.token.value, [target.type], node.token.span)
        before = self.code.temporary("previous", target) if wanted and isinstance(node, syntax.PostIncrement) else None
        value = self.parts.operators.binary(node.token.value[0], target, one, node.token.span)
        after = self._store(target, value, node.token, wanted and not before)
        return before or after

    def _store(self, target: Expression, value: Expression, where: Token, wanted: bool) -> Expression:
        since = len(self.code.statements)
        self.code.assign(target, value, where.span)
        # In `a[a[0]] = 1` the store itself moves the place that holds the result.
        return self.code.keep_place(target, since) if wanted else target


def named_twice(swizzle: Token) -> ShaderError:
    return swizzle.error(f"'.{swizzle.value}' names a component twice, so it cannot be assigned to.")
