"""Names, accesses, operators and assignments. Each gives a pure value, after adding its effects as statements."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence

from gsnb.compiler.front import limits
from gsnb.compiler.front.core import access
from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.builder import holds_sampler
from gsnb.compiler.front.core.constructors import zero
from gsnb.compiler.front.core.context import Context, is_unsized
from gsnb.compiler.front.core.overloads import best_builtin
from gsnb.compiler.front.core.scopes import Instance, Symbol
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Assign, Constant, Expression, If, Storage, Swizzle
from gsnb.schedule.types import BOOL, FLOAT, INT, UINT, Array, Matrix, Scalar, Struct, Type, Vector

_UNWRITABLE = {
    Storage.UNIFORM: "is a uniform, which only the host sets. Copy it to a local variable to change it",
    Storage.INPUT: "is an input, which cannot be written. Copy it to a local variable to change it",
    Storage.BUFFER: "is in a storage buffer, and writing to buffers is not supported",
}
_ONES = {"int": Constant(INT, 1), "uint": Constant(UINT, 1), "float": Constant(FLOAT, 1.0)}


class Expressions(Context):
    _nesting = 0

    @abstractmethod
    def invocation(self, node: syntax.Invocation) -> Expression | None: ...

    def expression(self, node: syntax.Node) -> Expression | None:
        """Lowers any expression. A call of a void function gives None."""
        self._nesting += 1
        if self._nesting > limits.EXPRESSION_NESTING:
            raise node.token.error(f"this expression nests more than {limits.EXPRESSION_NESTING} deep.")
        result: Expression | None
        match node:
            case syntax.Name():
                result = self.name(node.token)
            case syntax.Literal():
                result = self.literal(node.token)
            case syntax.Binary():
                result = self._binary_chain(node)
            case syntax.Field():
                result = self.field(node)
            case syntax.Invocation():
                result = self.invocation(node)
            case syntax.Subscript():
                result = self.subscript(node)
            case syntax.Unary():
                result = self.unary(node.token, self.value(node.operand))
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
        return result and self.builder.shallow(result)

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
        return self.builder.in_order(nodes, self.value)

    def condition(self, node: syntax.Node) -> Expression:
        return self.coerce(self.value(node), BOOL, node.token, "a condition")

    def effect(self, node: syntax.Node) -> None:
        """Lowers an expression whose value is not used."""
        if isinstance(node, syntax.Assignment):
            self.assignment(node, wanted=False)
        elif isinstance(node, syntax.Increment):
            self._increment(node, wanted=False)
        elif isinstance(node, syntax.Comma):
            for part in node.parts:
                self.effect(part)
        elif not (isinstance(node, syntax.Name) and self.find_type(node.token)):  # `int;` declares nothing
            self.expression(node)

    def symbol(self, name: Token) -> Symbol | None:
        return self.scopes.find(name.value) or self.builtin_symbol(name)

    def name(self, name: Token) -> Expression:
        symbol = self.symbol(name)
        if isinstance(symbol, Expression):
            return symbol
        if isinstance(symbol, Instance):
            example = f"{name.value}{'[0]' * len(symbol.lengths)}.{next(iter(symbol.members))}"
            raise name.error(f"'{name.value}' is a block. Name one of its members, as in {example}.")
        if self.find_type(name):
            raise name.error(f"'{name.value}' is a type. To make a value of it, write {name.value}(...).")
        if name.value in self.functions:
            raise name.error(f"'{name.value}' is a function. To call it, write {name.value}(...).")
        raise self.unknown(name, "variable")

    def instance_in(self, node: syntax.Node) -> tuple[Instance, Token, list[syntax.Subscript]] | None:
        """The block that an expression such as `gl_in[i]` names, and the subscripts on it."""
        subscripts = []
        while isinstance(node, syntax.Subscript):
            subscripts.append(node)
            node = node.base
        symbol = self.symbol(node.token) if isinstance(node, syntax.Name) else None
        return (symbol, node.token, subscripts[::-1]) if isinstance(symbol, Instance) else None

    def field(self, node: syntax.Field) -> Expression:
        found = self.instance_in(node.base)
        if found is None:
            return access.checked_field(self.operand(node.base), node.token)
        instance, name, subscripts = found
        if node.token.value not in instance.members:
            raise node.token.error(access.no_member(f"'{name.value}'", node.token.value, list(instance.members)))
        if len(subscripts) != len(instance.lengths):
            example = f"{name.value}{'[0]' * len(instance.lengths)}.{node.token.value}"
            raise name.error(f"'{name.value}' is {'an' if instance.lengths else 'not an'} array. Write {example}.")
        result = instance.member(node.token.value)
        for subscript in subscripts:
            result = self._index(result, subscript)
        return result

    def subscript(self, node: syntax.Subscript) -> Expression:
        return self._index(self.operand(node.base), node)

    def _index(self, base: Expression, node: syntax.Subscript) -> Expression:
        if node.index is None:
            raise node.token.error("an index is missing between these brackets.")
        since = len(self.builder.statements)
        index = self.index_value(node.index)
        return access.checked_element(self.builder.keep_place(base, since), index, node.token, node.index.token)

    def index_value(self, node: syntax.Node) -> Expression:
        return self.value(node)

    def apply_row(self, row: str, arguments: Sequence[Expression]) -> Expression | None:
        """A row of the table of built-ins, on arguments converted to fit, or None if no signature of it fits."""
        signature = best_builtin(row, tuple(argument.type for argument in arguments), self.conversions)
        if signature is None:
            return None
        return fold.apply(row, signature.result, *map(self.conversions.convert, arguments, signature.parameters))

    def unary(self, operator: Token, operand: Expression) -> Expression:
        result = self.apply_row("negate" if operator.value in "+-" else operator.value, [operand])
        if result is None:
            advice = " Use not(...)." if isinstance(operand.type, Vector) and operand.type.kind == "bool" else ""
            raise operator.error(f"'{operator.value}' does not work on {article(operand.type)}.{advice}")
        return operand if operator.value == "+" else result

    def binary(self, operator: str, left: Expression, right: Expression, where: Token) -> Expression:
        result = None
        if operator not in ("==", "!="):
            result = self.apply_row(operator, [left, right])
        elif (common := self.conversions.common(left.type, right.type)) and not holds_sampler(common):
            if isinstance(common, Array | Struct):
                self.check_size(common, Storage.CONSTANT, where)
            result = fold.apply(operator, BOOL, *(self.conversions.convert(side, common) for side in (left, right)))
        if result is None:
            operands = f"{article(left.type)} and {article(right.type)}"
            advice = self.operator_advice(operator, left.type, right.type)
            raise where.error(f"'{operator}' does not work on {operands}.{advice}")
        return result

    def operator_advice(self, operator: str, left: Type, right: Type) -> str:
        """A sentence on what to write instead of an operator that does not fit."""
        return ""

    def _binary_chain(self, node: syntax.Node) -> Expression:
        # A long sum leans to the left, and is walked without recursion.
        links = []
        while isinstance(node, syntax.Binary):
            links.append(node)
            node = node.left
        left = self.value(node)
        for link in reversed(links):
            if link.token.value in ("&&", "||"):
                left = self.short_circuit(link, left)
            else:
                since = len(self.builder.statements)
                right = self.value(link.right)
                left = self.binary(link.token.value, self.builder.keep(left, since), right, link.token)
            left = self.builder.shallow(left)
        return left

    def short_circuit(self, node: syntax.Binary, left: Expression) -> Expression:
        operator = node.token.value
        with self.builder.block() as effects:
            right = self.value(node.right)
        combined = self.binary(operator, left, right, node.token)
        if not effects:
            return combined
        if left == Constant(BOOL, operator == "||"):
            return left
        left, right = (self.coerce(side, BOOL, node.token, "a condition") for side in (left, right))
        result = self.builder.temporary("both" if operator == "&&" else "either", left)
        rest = (*effects, Assign(result, right))
        self.builder.add(If(result, rest) if operator == "&&" else If(result, (), rest))
        return result

    def conditional(self, node: syntax.Conditional) -> Expression | None:
        condition = self.condition(node.condition)
        with self.builder.block() as first_effects:
            first = self.expression(node.accept)
        with self.builder.block() as second_effects:
            second = self.expression(node.reject)
        result = None
        if first and second:
            common = self.conversions.common(first.type, second.type)
            if common is None:
                sides = f"{article(first.type)} and {article(second.type)}"
                raise node.token.error(f"the two sides of '?:' must have one type, but are {sides}.")
            if holds_sampler(common) or is_unsized(common):
                raise node.token.error(f"'?:' cannot choose {article(common)}.")
            first, second = self.conversions.convert(first, common), self.conversions.convert(second, common)
            if not first_effects and not second_effects:
                return fold.apply("select", common, condition, first, second)
            if isinstance(condition, Constant):
                self.builder.add(*(first_effects if condition.value else second_effects))
                return first if condition.value else second
            self.check_size(common, Storage.LOCAL, node.token)
            result = self.builder.temporary("chosen", zero(common))
            first_effects.append(Assign(result, first))
            second_effects.append(Assign(result, second))
        self.builder.add(If(condition, tuple(first_effects), tuple(second_effects), node.token.span))
        return result

    def check_writable(self, node: syntax.Node, place: Expression) -> None:
        """Refuses a target that is no variable, or one that cannot change."""
        last = node
        while isinstance(node, syntax.Field | syntax.Subscript):
            node = node.base
        if not isinstance(node, syntax.Name):
            raise node.token.error("only a variable, or a part of one, can be assigned to.")
        name, variable = node.token, walk.root_variable(place)
        if variable is None or variable.storage is Storage.CONSTANT or variable in self.read_only:
            raise name.error(f"'{name.value}' is a constant, so it cannot be changed.")
        if variable.storage in _UNWRITABLE:
            raise name.error(f"'{name.value}' {_UNWRITABLE[variable.storage]}.")
        if holds_sampler(place.type):
            raise name.error("a sampler cannot be assigned to.")
        if isinstance(place, Swizzle) and len(set(place.components)) < len(place.components):
            raise last.token.error(f"'.{last.token.value}' names a component twice, so it cannot be assigned to.")

    def assignment(self, node: syntax.Assignment, *, wanted: bool) -> Expression:
        target = self.value(node.target)
        self.check_writable(node.target, target)
        since = len(self.builder.statements)
        value = self.value(node.value)
        target = self.builder.keep_place(target, since)
        if node.token.value != "=":
            value = self.binary(node.token.value[:-1], target, value, node.token)
        converted = self.coerce(value, target.type, node.token, "the assigned value")
        return self._store(target, converted, node.token, wanted)

    def _increment(self, node: syntax.Increment, *, wanted: bool) -> Expression:
        target = self.value(node.operand)
        self.check_writable(node.operand, target)
        kind = "float" if isinstance(target.type, Matrix) else None
        one = _ONES.get(target.type.kind if isinstance(target.type, Scalar | Vector) else kind or "")
        if one is None:
            raise node.token.error(f"'{node.token.value}' does not work on {article(target.type)}.")
        before = self.builder.temporary("previous", target) if wanted and not node.prefix else None
        value = self.binary(node.token.value[0], target, one, node.token)
        after = self._store(target, value, node.token, wanted and node.prefix)
        return before or after

    def _store(self, target: Expression, value: Expression, where: Token, wanted: bool) -> Expression:
        since = len(self.builder.statements)
        self.builder.add(Assign(target, value, where.span))
        # In `a[a[0]] = 1` the store itself moves the place that holds the result.
        return self.builder.keep_place(target, since) if wanted else target
