"""`==`, `<`, `is` and `in`, on numbers, sequences, records and None."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Sequence
from enum import Enum
from functools import partial

from gsnb.compiler.front.python.operators import SYMBOLS
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import Instance, MaybeNone, Run, Value, Vertex
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError


class Comparisons(PythonPart):
    def chain(self, left: Value, links: Sequence[tuple[ast.cmpop, ast.expr]]) -> Value:
        """`a < b < c` is `a < b and b < c`, with `b` worked out once."""
        expressions, ((operator, node), *rest) = self.parts.expressions, links
        right = self.parts.arithmetic.kept(expressions.raw(node)) if rest else expressions.raw(node)
        first = partial(self.compare, type(operator), left, right)
        return expressions.short_circuit(True, [first, partial(self.chain, right, rest)]) if rest else first()

    def compare(self, operator: type[ast.cmpop], left: Value, right: Value) -> Value:
        expressions, has_none = self.parts.expressions, left is None or right is None
        if operator in (ast.IsNot, ast.NotIn) or (has_none and operator is ast.NotEq):
            opposite = ast.In if operator is ast.NotIn else ast.Is
            return self.parts.arithmetic.negation(self.compare(opposite, left, right))
        if operator is ast.In:
            return self._contains(expressions.usable(right), left)
        if has_none and operator in (ast.Is, ast.Eq):
            other = right if left is None else left
            return other.is_none if isinstance(other, MaybeNone) else other is None
        if operator in (ast.Is, ast.Eq, ast.NotEq) and isinstance(left, MaybeNone):
            return expressions.on_each_path(left, lambda found: self.compare(operator, found, right))
        if operator in (ast.Is, ast.Eq, ast.NotEq) and isinstance(right, MaybeNone):
            return expressions.on_each_path(right, partial(self.compare, operator, left))
        if operator is ast.Is:
            return self._is_same_object(left, right)
        return self._by_value(operator, expressions.usable(left), expressions.usable(right))

    def _contains(self, items: Value, wanted: Value) -> Value:
        if method := self.parts.calls.special(items, "__contains__"):
            return self.parts.arithmetic.truth(self.parts.calls.call(method, [wanted], {}))
        if isinstance(wanted, str) and isinstance(items, str):
            return wanted in items
        self.parts.iterators.check_lazy_use(items)
        return self.parts.library.in_python("contains", items, wanted)

    def _is_same_object(self, left: Value, right: Value) -> bool:
        """What a branch, a loop or a varying index gives is a copy, so only the GPU could tell which object it is."""
        if left is right:
            return True
        identities, sides = self.parts.aliases.identities, (left, right)
        are_copied = all(isinstance(side, tuple) for side in sides) or identities(left).keys() & identities(right)
        if are_copied or any(isinstance(side, Expression | Vertex | Run) for side in sides):
            raise ShaderError("in a shader, 'is' only tests for None. Compare with '==', or keep the item's index.")
        return False

    def _by_value(self, operator: type[ast.cmpop], left: Value, right: Value) -> Value:
        arithmetic, sequences, sides = self.parts.arithmetic, self.parts.sequences, (left, right)
        is_equality = operator in (ast.Eq, ast.NotEq)
        if overloaded := self.parts.expressions.overloaded(SYMBOLS[operator], left, right):
            return overloaded()
        if operator is ast.NotEq and (overloaded := self.parts.expressions.overloaded("==", left, right)):
            return arithmetic.negation(overloaded())
        if isinstance(left, Instance) and isinstance(right, Instance) and left.kind is right.kind is not list:
            return self._in_order(operator, *map(self._compared_fields, sides))
        if all(isinstance(side, tuple) or sequences.is_list(side) for side in sides):
            if is_equality and list(map(sequences.class_of, sides)).count(list) == 1:  # no list equals a tuple
                return operator is ast.NotEq
            return self._in_order(operator, sequences.items(left), sequences.items(right))
        if is_equality and all(isinstance(side, str | Enum) for side in sides):
            return (left == right) == (operator is ast.Eq)
        return self.parts.aliases.like_numpy(arithmetic.binary(SYMBOLS[operator], left, right), left, right)

    def _compared_fields(self, record: Instance) -> list[Value]:
        if not any("__eq__" in vars(base) for base in record.kind.__mro__[:-1]):
            raise ShaderError(f"'{record.kind.__name__}' has eq=False. Compare its fields.")
        return [self.parts.paths.read(record, each.name) for each in dataclasses.fields(record.kind) if each.compare]

    def _in_order(self, operator: type[ast.cmpop], left: Sequence[Value], right: Sequence[Value]) -> Value:
        """Sequences compare as their first items that differ, or else as their lengths."""
        if not (left and right):
            return self.compare(operator, len(left), len(right))
        are_equal = self.parts.arithmetic.truth(self.compare(ast.Eq, left[0], right[0]))
        rest = partial(self._in_order, operator, left[1:], right[1:])
        return self.parts.paths.choose(are_equal, rest, partial(self.compare, operator, left[0], right[0]))
