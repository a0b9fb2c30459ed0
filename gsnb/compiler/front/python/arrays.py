"""numpy's arithmetic on arrays that are too long to be vectors or matrices. A row is worked out where it is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce

import numpy as np

from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import Rows, Run, Value, is_plain_tuple, is_scalar
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError
from gsnb.schedule.types import innermost, scalar_kinds


class Arrays(PythonPart):
    def shape(self, value: Value) -> tuple[Value, ...]:
        if isinstance(value, np.ndarray):
            return tuple(value.shape)
        if is_scalar(value):
            return ()
        run = self.parts.sequences.run(value)
        return run.length, *(self.shape(run.item(0)) if run.length != 0 else ())

    def of_rows(self, length: int | Expression, row: Callable[[int | Expression], Value]) -> Value:
        """A vector or a matrix if the rows make one."""
        arithmetic = self.parts.arithmetic
        if isinstance(length, int) and 2 <= length <= 4 and self._is_row(row(0)):
            return arithmetic.lift(tuple(arithmetic.kept(row(at)) for at in range(length)))
        known: dict[tuple[int, Value], tuple[object, Value]] = {}  # each holds its block, so that the id stays its own

        def row_once(at: int | Expression) -> Value:
            block, at = self.code.statements, arithmetic.kept(at, "index")
            if (key := (id(block), at)) not in known:
                known[key] = block, arithmetic.kept(row(at), "item")
            return known[key][1]

        return Rows(length, row_once)

    def of_items(self, shape: Sequence[int | Expression], item: Callable[..., Value]) -> Value:
        """`item` takes an index for each axis."""
        return self.of_rows(shape[0], lambda at: self.of_items(shape[1:], partial(item, at))) if shape else item()

    def _is_row(self, value: Value) -> bool:
        """Whether a vector or a matrix can be made of such. A GPU has no matrices of bools."""
        shape = self.shape(value)
        return not shape or (shape in ((2,), (3,), (4,)) and not self.holds_bools(value))

    def holds_bools(self, value: Value) -> bool:
        if isinstance(value, np.ndarray):
            return bool(value.dtype == bool)
        if isinstance(value, Expression):
            return set(scalar_kinds(innermost(value.type))) == {"bool"}
        if is_scalar(value):
            return isinstance(value, bool)
        run = self.parts.sequences.run(value)
        return run.length != 0 and self.holds_bools(run.item(0))

    def _fixed(self, value: Value) -> Value:
        """What a row can safely read later: lists may change."""
        sequences = self.parts.sequences
        if sequences.is_list(value) or is_plain_tuple(value):
            return tuple(map(self._fixed, sequences.items(value)))
        return self.parts.arithmetic.kept(value)

    def copied(self, value: Value) -> Value:
        run = self.parts.sequences.run(value if type(value) is Run else self._fixed(value))
        return self.of_rows(run.length, lambda at: self.from_sequence(run.item(at)))

    def from_sequence(self, value: Value) -> Value:
        """A tuple or a list as an array. Any other value stays as it is."""
        return self.copied(value) if isinstance(value, tuple) or self.parts.sequences.is_list(value) else value

    def each(self, function: Callable[..., Value], *operands: Value) -> Value:
        """Applies a function row by row, with numpy's broadcasting."""
        operands = tuple(self.from_sequence(self._fixed(operand)) for operand in operands)
        shapes = list(map(self.shape, operands))
        axes = max(map(len, shapes))
        lengths = [shape[0] for shape in shapes if len(shape) == axes and shape[0] != 1] or [1]
        if len(known := {length for length in lengths if isinstance(length, int)}) > 1:
            raise ShaderError(f"the shapes {' and '.join(map(str, shapes))} cannot be broadcast together.")

        def part(operand: Value, shape: tuple[Value, ...], at: int | Expression) -> Value:
            return operand if len(shape) < axes else self.parts.sequences.run(operand).item(0 if shape[0] == 1 else at)

        return self.of_rows(
            min(known, default=lengths[0]),
            lambda at: function(*(part(*pair, at) for pair in zip(operands, shapes, strict=True))),
        )

    def item(self, array: Value, place: Iterable[Value]) -> Value:
        """The number, or the row, at these indices."""
        return reduce(lambda part, at: self.parts.sequences.run(part).item(at), place, array)

    def product(self, left: Value, right: Value) -> Value:
        """As in numpy, an array of three axes or more is a stack of matrices."""
        left, right = self._fixed(left), self._fixed(right)
        multiply = partial(self.parts.arithmetic.binary, "@")
        if len(self.shape(right)) > 2:
            return self.each(multiply, left, right)
        if len(shape := self.shape(left)) < 2:
            return self.parts.library.in_python("weighted_sum", left, right)
        return self.of_rows(shape[0], lambda at: multiply(self.item(left, [at]), right))

    def transposed(self, array: Value) -> Value:
        shape = self.shape(array)
        return self.of_items(shape[::-1], lambda *place: self.item(array, place[::-1])) if len(shape) > 1 else array

    def flat(self, array: Value) -> Value:
        """All the numbers of an array, along one axis."""
        array = self.from_sequence(self._fixed(array))
        if len(shape := self.shape(array)) < 2:
            return array if shape else self.of_rows(1, lambda _at: array)
        binary, run = self.parts.arithmetic.binary, self.parts.sequences.run
        inner = run(self.flat(run(array).item(0))).length

        def number(at: int | Expression) -> Value:
            return run(self.flat(run(array).item(binary("//", at, inner)))).item(binary("%", at, inner))

        return self.of_rows(binary("*", shape[0], inner), number)
