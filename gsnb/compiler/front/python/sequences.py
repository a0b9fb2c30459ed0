"""Tuples, lists, vectors, arrays and ranges: their items and slices."""

from __future__ import annotations

import ast
import contextlib
import itertools
from collections.abc import Sequence
from enum import EnumType
from typing import TYPE_CHECKING

import numpy as np

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import joined, with_kind
from gsnb.compiler.front.python.arithmetic import plain
from gsnb.compiler.front.python.merging import Combine, Merger, Mismatch
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import (
    UNBOUND,
    DictWithDefault,
    Instance,
    Primitive,
    Rows,
    Run,
    Value,
    Vertex,
    class_of,
    described,
    is_array,
    is_list,
    is_numeric,
    is_plain_tuple,
    is_scalar,
    is_small,
    is_texture,
    keys_by_axis,
)
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Expression, Load, Storage, Variable
from gsnb.errors import ShaderError
from gsnb.schedule.types import INT, Array, Matrix, Type, Vector

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

MOST_ITEMS = 1024  # in a sequence that is taken apart while compiling
# A loop over a longer tuple stays a loop, and a longer list that is assigned by a varying index lies in memory.
SHORT = 16


class Sequences(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self.list_sites: dict[Variable, ast.AST] = {}  # of the lists in memory

    # Reading

    def run(self, value: Value) -> Run:
        value = self.parts.expressions.usable(value)
        if isinstance(value, Run):
            return value
        if isinstance(value, dict | str | EnumType):
            return self.run(tuple(value))
        if isinstance(value, range):
            return self.range_of(value.start, value.stop, value.step)
        if isinstance(value, tuple) or is_list(value):
            count = len(value if isinstance(value, tuple) else value.items)
            return Run(count, lambda index: self._item(value, index), count <= SHORT or not self._are_numbers(value))
        if isinstance(value, np.ndarray):
            return Run(len(value), lambda index: self._of_numpy(value, index), len(value) <= 4)
        if is_texture(value):
            return self.parts.uniforms.texels(value)
        if not isinstance(value, Expression) or not isinstance(value.type, Vector | Matrix | Array):
            advice = " Write range(n) to count." if getattr(value, "type", type(value)) in (INT, int) else ""
            raise ShaderError(f"a sequence is needed here, but this is {described(value)}.{advice}")
        whole = self.parts.arithmetic.kept(value)
        length = whole.type.rows if isinstance(whole.type, Matrix) else access.length(whole)
        turns = fold.apply("length_of", INT, whole) if length is None else length
        return Run(turns, lambda index: self._item_of_numbers(whole, index), not is_array(whole))

    def range_of(self, start: int | Expression, stop: int | Expression, step: int | Expression) -> Run:
        binary, kept = self.parts.arithmetic.binary, self.parts.arithmetic.kept
        start, step = kept((start, step))
        length = stop if start == 0 else binary("-", stop, start)
        if step == 0:
            raise ShaderError("the step of a range must not be zero.")
        if step == -1:
            length = binary("-", start, stop)
        elif step != 1:
            length = self.parts.arithmetic.unary("-", binary("//", binary("-", start, stop), step))

        def item(index: int | Expression) -> Value:
            if step == -1:
                return binary("-", start, index)
            offset = index if step == 1 else binary("*", index, step)
            return offset if start == 0 else binary("+", start, offset)

        return Run(max(length, 0) if isinstance(length, int) else kept(length, "count"), item)

    def items(self, value: Value, count: int | None = None) -> list[Value]:
        """`count` stands in for a length that is found while the shader runs."""
        run = self.run(value)
        if (length := run.length if isinstance(run.length, int) else count) is None:
            if usual := self.parts.slices.usual_length(run):
                raise ShaderError(
                    "this slice is shorter where the array ends, but here its length must be known. Take each item, as "
                    f"in np.array([a[i + k] for k in range({usual})])."
                )
            raise ShaderError(
                "the length of this sequence is not known until the shader runs, and a GPU cannot make a list that "
                "grows. Go through it with a for loop or sum(...), or take its length from a constant."
            )
        check_length(length)
        return [run.item(index) for index in range(length)]

    def _are_numbers(self, value: Value) -> bool:
        try:
            self._pick_alike(self.parts.arithmetic.lift(0), self._contents(value))
        except ShaderError:
            return False
        return not any(isinstance(item, Instance) for item in self._contents(value))

    def _contents(self, value: Value) -> Sequence[Value]:
        return value if isinstance(value, tuple) else [self.parts.paths.read(value, key) for key in value.items]

    def _item(self, value: Value, index: int | Expression) -> Value:
        if isinstance(index, int):
            return value[index] if isinstance(value, tuple) else self.parts.paths.read(value, index)
        index = self.parts.arithmetic.kept(index, "index")
        return Vertex(index) if isinstance(value, Primitive) else self.pick(index, self._contents(value))

    def _of_numpy(self, array: np.ndarray, index: int | Expression) -> Value:
        row = plain(array[index]) if isinstance(index, int) else self._element(self.parts.uniforms.table(array), index)
        return self._view(row, array)

    def _item_of_numbers(self, whole: Expression, index: int | Expression) -> Value:
        item = self._element(whole, index)
        is_whole = isinstance(whole.type, Matrix) and self.parts.aliases.holds_ints(whole)
        return self._view(with_kind(item, "int") if is_whole else item, whole)

    def _view(self, part: Value, whole: Value) -> Value:
        """Nothing can change a long array, so a part of one counts as a copy."""
        if is_scalar(part) and is_numeric(whole):
            return self.parts.aliases.like_numpy(self.parts.arithmetic.lift(part) if isinstance(part, bool) else part)
        return self.parts.aliases.view(part, whole) if is_small(whole) else part

    def _element(self, whole: Expression, index: int | Expression) -> Value:
        index = self.parts.arithmetic.kept(index, "index")
        if isinstance(whole.type, Matrix):  # the IR keeps columns, and numpy gives rows
            return joined(access.element(access.element(whole, column), index) for column in range(whole.type.columns))
        element = access.element(whole, index)
        return self.code.temporary("item", element) if walk.root_variable(whole) in self.list_sites else element

    def pick(self, index: Expression, values: Sequence[Value]) -> Value:
        """Sequences of different lengths are laid end to end, and the index picks a stretch of that."""
        are_sequences = all(
            is_plain_tuple(each) or is_list(each) or (is_numeric(each) and not is_scalar(each)) for each in values
        )
        if not are_sequences:
            return self._pick_alike(index, values)
        with contextlib.suppress(ShaderError):
            return self._pick_alike(index, values)
        rows = list(map(self.items, values))
        starts = itertools.accumulate(map(len, rows), initial=0)
        start, length = self.parts.arithmetic.kept(self.pick(index, list(zip(starts, map(len, rows), strict=False))))
        flat = tuple(itertools.chain(*rows))
        self.pick(index, flat)  # for its error
        run = (Rows if all(map(is_numeric, values)) else Run)(
            length, lambda at: self._item(flat, self.parts.arithmetic.binary("+", start, at))
        )
        self.parts.aliases.note_origins(run, values)
        return run

    def _pick_alike(self, index: Expression, values: Sequence[Value]) -> Value:
        def indexed(numbers: list[Expression | None], _name: str) -> Expression:
            first = next(filter(None, numbers))
            table = fold.apply("construct", Array(first.type, len(numbers)), *(each or first for each in numbers))
            return access.element(table, index)

        return self.merged(values, indexed, "an index that varies can only pick among items of one type")

    def merged(self, values: Sequence[Value], combine: Combine, rule: str) -> Value:
        try:
            return Merger(self.parts, [self.parts.paths.slots] * len(values), combine).merged(values, "item")
        except Mismatch as mismatch:
            raise ShaderError(f"{rule}, but here is {mismatch}.") from None

    def subscript(self, base: Value, key: Value) -> Value:
        if method := self.parts.calls.special(base, "__getitem__"):
            return self.parts.calls.call(method, [key], {})
        if isinstance(base, Vertex | Primitive) and isinstance(key, str):
            return self.parts.inputs.attribute(base[0] if isinstance(base, Primitive) and len(base) == 1 else base, key)
        if isinstance(base, dict):
            return self.parts.dicts.get(base, key, base.default if isinstance(base, DictWithDefault) else UNBOUND)
        key = self.parts.expressions.usable(key)
        if base is np.r_ or base is np.c_:
            return self.parts.array_functions.joined_by_brackets(base, key if type(key) is tuple else (key,))
        if (by_axis := keys_by_axis(key))[0] is not key or key is None:
            part = self.parts.slices.along_axes(base, *by_axis)
            return part if any(map(self.is_many, by_axis)) else self._view(part, base)
        if isinstance(key, slice):
            return self._view(self.parts.slices.sliced(base, key), base)
        run = self.run(base)
        if is_numeric(base) and self.is_many(key) and not self.parts.arrays.holds_bools(key):
            keys = self.run(self.parts.arrays.copied(key))
            rows = self.parts.arrays.of_rows(keys.length, lambda at: self.subscript(base, keys.item(at)))
            return self.parts.aliases.like_numpy(rows)
        return run.item(self.position(key, run.length))

    def is_many(self, key: Value) -> bool:
        """Whether an index is a list or an array."""
        return self.class_of(key) is list or (is_numeric(key) and not is_scalar(key))

    def position(self, key: Value, length: int | Expression) -> int | Expression:
        """A negative index counts from the end."""
        arithmetic = self.parts.arithmetic
        if self.is_many(key):
            raise ShaderError(
                "a shader cannot index by a mask, and a list of indices can only read an array. Write "
                "np.where(mask, v, 0), or take each item in a for loop."
            )
        index: int | Expression = arithmetic.kept(self.parts.integers.whole(key, "an index"), "index")
        if isinstance(length, int) and (not length or (isinstance(index, int) and not -length <= index < length)):
            raise ShaderError(f"this index is out of range for {length} items.")
        self.parts.marker.index(index := self.from_start(index, length), length)
        return index

    def from_start(self, index: int | Expression, length: int | Expression) -> int | Expression:
        arithmetic = self.parts.arithmetic
        if isinstance(index, int):
            return index if index >= 0 else self.parts.integers.whole(arithmetic.binary("+", length, index), "an index")
        if self.parts.integers.is_natural(index):
            return index
        return arithmetic.select(arithmetic.binary("<", index, 0), arithmetic.binary("+", index, length), index)

    # Lists

    def is_list(self, value: Value) -> bool:
        """Whether it is a list of either sort: taken apart into its items, or in memory."""
        return is_list(value) or (isinstance(value, Load) and value.variable in self.list_sites)

    def class_of(self, value: Value) -> type:
        """The class that the value has in Python, also for a list in memory."""
        return list if self.is_list(value) else class_of(value)

    def new_list(self, items: Sequence[Value]) -> Value:
        arithmetic, site = self.parts.arithmetic, self.parts.node
        if (least := self.parts.hindsight.long_lists.get(site)) and (element := self.common_type(items, least)):
            variable = Variable("items", Array(element, len(items)), Storage.PRIVATE, self.parts.span)
            self.list_sites[self.builder.add_global(variable, self.parts.span)] = site
            numbers = (self.conversions.convert(arithmetic.lift(item), element) for item in items)
            self.code.assign(Load(variable), fold.apply("construct", variable.type, *numbers), self.parts.span)
            return Load(variable)
        return Instance(dict(enumerate(map(arithmetic.kept, items))), list, site)

    def common_type(self, items: Sequence[Value], least: Type | None = None) -> Type | None:
        if not items or not all(map(is_small, items)):
            return None
        first, *others = (self.parts.arithmetic.lift(item).type for item in items)
        found: Type | None = least or first
        for other in (first, *others):
            found = found and self.conversions.common(found, other)
        return found

    def combined(self, symbol: str, left: Value, right: Value) -> Value | None:
        """A concatenation or a repetition. None for operands that are not Python's own sequences."""
        sequences = [side for side in (left, right) if isinstance(side, tuple) or self.is_list(side)]
        others = [side for side in (left, right) if not any(side is each for each in sequences)]
        if not sequences or any(self.parts.arrays.shape(each) for each in others if is_numeric(each)):
            return None
        if symbol == "+" and not others:
            items = self.items(left) + self.items(right)
        elif symbol == "*" and others and isinstance(others[0], int):
            check_length(len(once := self.items(sequences[0])) * others[0])
            items = once * others[0]
        else:
            advice = "Its length must be a constant. " if symbol == "*" and getattr(right, "type", 0) == INT else ""
            raise ShaderError(
                f"'{symbol}' does not work on {described(left)} and {described(right)}. {advice}"
                "For arithmetic, make it a vector with np.array(...) or vec3(...)."
            )
        return self.new_list(items) if list in map(self.class_of, sequences) else tuple(items)


def check_length(length: int) -> None:
    if length > MOST_ITEMS:
        raise ShaderError(f"a list in a shader may have {MOST_ITEMS:,} items, but this has {length:,}. Use a for loop.")
