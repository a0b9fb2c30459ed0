"""The functions of numpy that make, join and multiply arrays."""

from __future__ import annotations

import itertools
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import KINDS, Run, Value, has_rows, is_long, is_matrix, is_scalar, is_small
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.errors import ShaderError
from gsnb.schedule.types import Matrix, Vector


class ArrayFunctions(PythonPart):
    def of_array(self, a: Value, dtype: Value = None) -> Value:
        array = self.parts.arithmetic.lift(a) if is_small(a) else self.parts.arrays.copied(a)
        if dtype:
            return self.of_astype(array, dtype)
        copy, aliases = replace(array), self.parts.aliases  # a new object, as a copy is
        return aliases.of_ints(copy) if is_matrix(copy) and aliases.holds_ints(a if is_small(a) else array) else copy

    def of_asarray(self, a: Value, dtype: Value = None) -> Value:
        array = self.of_array(a, dtype)
        is_same = is_small(a) and self.parts.arithmetic.lift(a).type == array.type
        return self.parts.aliases.view(array, a) if is_same else array

    def of_ravel(self, a: Value) -> Value:
        return self.parts.arrays.flat(a)

    def of_reshape(self, a: Value, shape: Value) -> Value:
        arrays, binary = self.parts.arrays, self.parts.arithmetic.binary
        given = (shape,) if is_scalar(shape) else self.parts.sequences.items(shape)
        lengths = [self.parts.integers.whole(each, "a length of the new shape") for each in given]
        numbers = self.parts.sequences.run(arrays.flat(a))
        stated = reduce(partial(binary, "*"), (each for each in lengths if each != -1), 1)
        if lengths.count(-1) == 1 and stated != 0:
            lengths[lengths.index(-1)] = binary("//", numbers.length, stated)
        size = reduce(partial(binary, "*"), lengths, 1)
        is_other_size = isinstance(size, int) and isinstance(numbers.length, int) and size != numbers.length
        if is_other_size or any(isinstance(each, int) and each < 0 for each in lengths):
            raise ShaderError(f"an array of the shape {arrays.shape(a)} cannot be reshaped to {tuple(given)}.")

        def number(*place: Value) -> Value:
            offset: Value = 0
            for at, length in zip(place, lengths, strict=True):
                offset = binary("+", binary("*", offset, length), at)
            return numbers.item(offset)

        return arrays.of_items(lengths, number)

    def of_einsum(self, subscripts: Value, *given: Value) -> Value:
        arrays = self.parts.arrays
        terms, kept = _einsum_letters(subscripts, len(given))
        operands, lengths = tuple(map(self.of_array, given)), dict[str, Value]()
        for term, shape in zip(terms, map(arrays.shape, operands), strict=True):
            if len(term) != len(shape):
                raise ShaderError(f"einsum: '{term}' needs an array with {len(term)} axes, but this has {len(shape)}.")
            for letter, length in zip(term, shape, strict=True):
                known = lengths.setdefault(letter, length)
                if isinstance(known, int) and isinstance(length, int) and known != length:
                    raise ShaderError(f"einsum: the axes called '{letter}' have the lengths {known} and {length}.")

        def total(place: dict[str, Value]) -> Value:
            if letter := next((each for each in lengths if each not in place), None):
                return self.parts.reductions.of_sum(Run(lengths[letter], lambda at: total(place | {letter: at})))
            factors = (arrays.item(each, map(place.get, term)) for term, each in zip(terms, operands, strict=True))
            return reduce(partial(self.parts.arithmetic.binary, "*"), factors)

        if all(map(arrays.holds_bools, operands)):
            raise ShaderError("in a shader, einsum takes numbers. For bools, use np.any.")
        result = arrays.of_items([lengths[each] for each in kept], lambda *at: total(dict(zip(kept, at, strict=True))))
        is_view = len(given) == 1 and len(kept) == len(lengths) and is_small(given[0])
        return self.parts.aliases.view(result, given[0]) if is_view else result

    def of_stack(self, arrays: Value, axis: Value = 0) -> Value:
        count, *rest = self.parts.arrays.shape(stacked := self.of_array(arrays))
        axis = _axis(axis, len(rest) + 1)
        if axis == 0 or len(rest) == 1:
            return self.of_transpose(stacked) if axis else stacked
        return self.parts.arrays.of_items(
            (*rest[:axis], count), lambda *place: self.parts.arrays.item(stacked, (place[-1], *place[:-1]))
        )

    def of_arange(self, start: Value, stop: Value = None, step: Value = 1) -> Value:
        arithmetic = self.parts.arithmetic
        start, stop, step = arithmetic.kept((0, start, step) if stop is None else (start, stop, step))
        if any(kind_of(arithmetic.lift(each).type) == "float" for each in (start, stop, step)):
            return self.parts.library.in_python("float_range", start, stop, step)
        functions = self.parts.sequence_functions
        run = self.parts.sequences.run(functions.of_range(start, stop, step))
        return self.parts.arrays.of_rows(arithmetic.kept(functions.of_len(run), "count"), run.item)

    def of_linspace(self, start: Value, stop: Value, num: Value = 50, endpoint: Value = True) -> Value:
        arithmetic = self.parts.arithmetic
        start, stop, num, endpoint = arithmetic.kept((self.of_array(start), self.of_array(stop), num, endpoint))
        return self.parts.arrays.of_rows(
            self.parts.integers.whole(num, "num"),
            lambda at: self.parts.library.in_python("between", start, stop, at, num, endpoint),
        )

    def of_astype(self, x: Value, dtype: Value) -> Value:
        try:
            kind = KINDS[np.dtype(dtype).kind]
        except (TypeError, KeyError):
            raise ShaderError("a dtype in a shader is float, int or bool, or one of numpy's names for those.") from None
        if has_rows(x):
            return self.parts.arrays.each(lambda row: self.of_astype(row, dtype), x)
        if kind in ("int", "uint") and (bits := 8 * np.dtype(dtype).itemsize) < 32:  # it wraps, and is then an int
            binary, offset = self.parts.arithmetic.binary, 1 << bits - 1 if kind == "int" else 0
            return binary(
                "-", binary("&", binary("+", self.parts.number_functions.of_int(x), offset), (1 << bits) - 1), offset
            )
        return self.parts.number_functions.of_kind(x, kind)

    def of_concatenate(self, arrays: Value, axis: Value = 0) -> Value:
        items, shape = self.parts.sequences.items, self.parts.arrays.shape
        parts = items(arrays)
        if axis == 0 or not parts or (axis := _axis(axis, len(shape(parts[0])))) == 0:
            return self.of_array(tuple(itertools.chain(*map(items, parts))))
        shapes = list(map(shape, parts))
        if len({len(each) for each in shapes}) > 1 or len({each[0] for each in shapes if isinstance(each[0], int)}) > 1:
            raise ShaderError(f"the shapes {' and '.join(map(str, shapes))} cannot be joined along the axis {axis}.")
        return self.parts.arrays.each(lambda *rows: self.of_concatenate(rows, axis - 1), *parts)

    def _joined(self, axes: int, arrays: Value) -> Value:
        """Concatenates arrays of so many axes. One that has fewer counts as a single row."""
        parts = [(each, len(self.parts.arrays.shape(each))) for each in self.parts.sequences.items(arrays)]
        if any(count > axes for _, count in parts):
            raise ShaderError("these arrays have too many axes to be joined so in a shader. Use np.concatenate.")
        return self.of_concatenate(tuple((each, (each,), ((each,),))[axes - count] for each, count in parts))

    def joined_by_brackets(self, maker: Value, parts: tuple[Value, ...]) -> Value:
        """`np.r_[...]` and `np.c_[...]`."""
        if any(isinstance(part, slice | str) for part in parts):
            raise ShaderError("in a shader, these brackets only join numbers and arrays. Use np.arange or np.linspace.")
        arrays = tuple(part if self.parts.arrays.shape(part) else (part,) for part in parts)
        return self.parts.calls.call(np.concatenate if maker is np.r_ else np.column_stack, [arrays], {})

    def of_diff(self, a: Value, *, axis: Value = -1) -> Value:
        operator = np.not_equal if self.parts.arrays.holds_bools(a) else np.subtract
        return self.parts.library.in_python("differences", a, axis, operator)

    def of_hstack(self, arrays: Value) -> Value:
        parts = self.parts.sequences.items(arrays)
        has_columns = parts and len(self.parts.arrays.shape(parts[0])) > 1
        return self.of_concatenate(tuple(parts), 1) if has_columns else self._joined(1, tuple(parts))

    def of_vstack(self, arrays: Value) -> Value:
        return self._joined(2, arrays)

    def of_where(self, condition: Value, x: Value, y: Value) -> Value:
        if has_rows(condition, x, y):
            return self.parts.arrays.each(self.of_where, condition, x, y)
        return self.parts.arithmetic.select(self.parts.number_functions.of_kind(condition, "bool"), x, y)

    def of_dot(self, a: Value, b: Value) -> Value:
        if is_scalar(a) or is_scalar(b):
            return self.parts.arithmetic.binary("*", self.of_array(a), self.of_array(b))
        arrays, first, second = self.parts.arrays, self.of_array(a), self.of_array(b)
        if len(shape := arrays.shape(first)) > 1 and len(arrays.shape(second)) > 2:  # where dot is not `@`
            return arrays.of_rows(shape[0], lambda at: self.of_dot(arrays.item(first, [at]), second))
        return self.parts.arithmetic.binary("@", first, second)

    def of_cross(self, a: Value, b: Value) -> Value:
        if any(len(self.parts.arrays.shape(each)) > 1 for each in (a, b)):
            return self.parts.arrays.each(self.of_cross, a, b)
        first, second = self.parts.arithmetic.kept(tuple(map(self.parts.arithmetic.lift, (a, b))))
        is_flat = all(isinstance(each.type, Vector) and each.type.size == 2 for each in (first, second))
        if is_flat:
            return self.parts.library.in_python("cross", first, second)
        return self.parts.matrices.as_whole_as(self.parts.arithmetic.call("cross", first, second, name="cross"), a, b)

    def of_transpose(self, a: Value) -> Value:
        if is_long(array := self.of_array(a)):
            return self.parts.arrays.transposed(array)
        return self.parts.arithmetic.call("transpose", array) if isinstance(array.type, Matrix) else array


def _axis(given: Value, count: int) -> int:
    if not isinstance(given, int) or not -count <= given < count:
        raise ShaderError(f"axis must be a constant int from {-count} to {count - 1}.")
    return given % count


def _einsum_letters(subscripts: Value, count: int) -> tuple[list[str], str]:
    """The letters for the axes of each of `count` operands, and for those of the result."""
    if isinstance(subscripts, str):
        given, arrow, kept = subscripts.replace(" ", "").partition("->")
        letters = given.replace(",", "")
        kept = kept if arrow else "".join(sorted(each for each in letters if letters.count(each) == 1))
        if letters.isalpha() and given.count(",") == count - 1 and len(set(kept) & set(letters)) == len(kept):
            return given.split(","), kept
    raise ShaderError('in a shader, einsum takes a letter for each axis of each array, as in "ij,j->i", and no "...".')
