"""Slices, and indexing along several axes. A slice's bounds may vary, and then its length is found while running."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

import numpy as np

from gsnb.compiler.front.python.arithmetic import plain
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import FrozenList, MaybeNone, Rows, Run, Value, is_numeric, is_texture
from gsnb.compiler.ir.nodes import Apply, Constant, Expression
from gsnb.errors import ShaderError

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering


def is_constant(key: Value) -> bool:
    """Whether an index or a slice is known while compiling."""
    parts = (key.start, key.stop, key.step) if isinstance(key, slice) else (key,)
    return all(isinstance(part, int | None) for part in parts)


class Slices(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self._usual_lengths: dict[int | Expression, int] = {}

    def of(self, *bounds: Value) -> slice:
        if any(isinstance(each, MaybeNone) for each in bounds):
            raise ShaderError("a slice's bound is None on some paths only. Make it 0, or the length, on those.")
        whole, kept = self.parts.integers.whole, self.parts.arithmetic.kept
        start, stop, step = (None if each is None else whole(each, "a slice's bound") for each in bounds)
        if isinstance(step, Expression) or step == 0:
            raise ShaderError("a slice's step must be a constant, and not 0. Index in a for loop over a range.")
        return slice(kept(start, "start"), kept(stop, "stop"), step)

    def usual_length(self, value: Value) -> int | None:
        """Of a slice such as `a[i:i + 2]`, wherever `a` is long enough. It serves where Python raises otherwise."""
        return self._usual_lengths.get(value.length) if isinstance(value, Run) else None

    def sliced(self, base: Value, key: slice) -> Value:
        sequences = self.parts.sequences
        if is_constant(key) and isinstance(base, tuple | range | np.ndarray | str):
            return FrozenList(base[key]) if isinstance(base, FrozenList) else base[key]
        if is_constant(key) and sequences.is_list(base):
            return sequences.new_list(sequences.items(base)[key])
        run = sequences.run(tuple(sequences.items(base)) if sequences.is_list(base) else base)
        positions = self._positions(key, run.length)

        def item(at: int | Expression) -> Value:
            return run.item(positions.item(at))

        if is_numeric(base) or is_texture(base):
            return self.parts.arrays.of_rows(positions.length, item)
        sliced = Run(positions.length, item)
        return tuple(sequences.items(sliced)) if isinstance(sliced.length, int) else sliced

    def _positions(self, key: slice, length: int | Expression) -> Run:
        arithmetic, sequences, step = self.parts.arithmetic, self.parts.sequences, key.step or 1
        if is_constant(key) and isinstance(length, int):
            return sequences.run(range(length)[key])
        if key == slice(None):
            return Run(length, lambda at: at)
        low, high = (0, length) if step > 0 else (-1, arithmetic.binary("-", length, 1))

        def clamped(bound: int | Expression) -> Value:
            return arithmetic.call("clamp", sequences.from_start(bound, length), low, high)

        ends = zip((key.start, key.stop), (low, high) if step > 0 else (high, low), strict=True)
        start, stop = (end if bound is None else clamped(bound) for bound, end in ends)
        positions = sequences.range_of(start, stop, step)
        count = arithmetic.kept(arithmetic.call("max", positions.length, 0), "count")
        (first, start), (second, stop) = map(
            self._split, (0 if key.start is None and step > 0 else key.start, key.stop)
        )
        is_from_one_end = first is not None or (start < 0) == (stop < 0)
        if first == second and is_from_one_end and key.stop is not None and (step > 0 or key.start is not None):
            self._usual_lengths[count] = len(range(start, stop, step))
        return Run(count, positions.item)

    def _split(self, bound: int | Expression | None) -> tuple[Expression | None, int]:
        """A bound as the sum of what varies and a constant."""
        match bound if isinstance(bound, int | None) else self.parts.arithmetic.unkept(bound):
            case int(number):
                return None, number
            case Apply(_, "+" | "-" as symbol, (rest, Constant(_, int(number)))):
                varying, constant = self._split(rest)
                return varying, constant + (number if symbol == "+" else -number)
            case other:
                return other, 0

    def along_axes(self, base: Value, first: Value, *others: Value) -> Value:
        """numpy's `base[first, *others]`."""
        sequences = self.parts.sequences
        if any(key is ... for key in (first, *others)):
            return self.along_axes(base, *self._without_ellipsis(base, [first, *others]))
        if isinstance(base, np.ndarray) and all(map(is_constant, (first, *others))):
            with contextlib.suppress(IndexError):  # reported below
                return plain(base[(first, *others)])
        if (lists := sum(map(sequences.is_many, (first, *others)))) and (lists > 1 or len(others) > 1):
            raise ShaderError("a shader can index by only one list at a time. Take each item in a comprehension.")
        if first is None:
            row = self.parts.arithmetic.kept(self.along_axes(base, *others) if others else base)
            return Rows(1, lambda _at: row)
        picked = sequences.subscript(base, first)
        if not (others and (isinstance(first, slice) or sequences.is_many(first))):
            return self.along_axes(picked, *others) if others else picked
        rows, others = sequences.run(self.parts.arrays.copied(picked)), self.parts.arithmetic.kept(others)
        others = tuple(self.parts.arrays.copied(each) if sequences.is_many(each) else each for each in others)
        return self.parts.arrays.of_rows(rows.length, lambda at: self.along_axes(rows.item(at), *others))

    def _without_ellipsis(self, base: Value, keys: list[Value]) -> list[Value]:
        """`...` stands for a whole slice of each axis that has no key."""
        at, *more = (at for at, key in enumerate(keys) if key is ...)
        if more:
            raise ShaderError("an index can have only one ellipsis.")
        count = len(self.parts.arrays.shape(base)) - sum(key is not None for key in keys) + 1
        return [*keys[:at], *[slice(None)] * count, *keys[at + 1 :]]
