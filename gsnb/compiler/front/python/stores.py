"""Assignments to the items of lists, dicts, vectors and matrices."""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import with_kind
from gsnb.compiler.front.python.part import PythonPart, Restart
from gsnb.compiler.front.python.sequences import SHORT, check_length
from gsnb.compiler.front.python.slices import is_constant
from gsnb.compiler.front.python.values import (
    UNBOUND,
    Value,
    described,
    is_array,
    is_list,
    is_scalar,
    is_small,
    keys_by_axis,
)
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Expression, Load
from gsnb.errors import ShaderError
from gsnb.schedule.types import Array, Matrix, Vector, vector

NO_GROWTH = (
    "on a GPU a list's length cannot depend on the data or on a parameter. Emit each vertex as it is made, or start "
    "from a list of the full length, such as [0.0] * 8, and count the items that you assign."
)


class Stores(PythonPart):
    def store(self, base: Value, key: Value, value: Value) -> Value:
        """Carries out `base[key] = value`. A vector, a matrix or a dict does not change: the result is the new one."""
        sequences = self.parts.sequences
        if not (sequences.is_list(base) or is_small(base) or isinstance(base, dict)):
            raise ShaderError(
                f"{described(base)} cannot be changed in a shader, nor can a list from outside it. "
                "Make a list inside the shader, as with list(...) or [0.0] * 8."
            )
        self.parts.aliases.check_unshared(base)
        if isinstance(base, dict):
            return base | self.parts.dicts.of([(key, value)])
        if sequences.is_list(base) and isinstance(key, slice) and key.step is None:
            return self._replace_stretch(base, key, sequences.items(value))
        return self._along_axes(base, keys_by_axis(key), value)

    def _replace_stretch(self, items: Value, stretch: slice, values: list[Value]) -> Value:
        """A list's length may change, as long as it is known while compiling."""
        paths, listed = self.parts.paths, self.parts.sequences.items(items)
        if is_constant(stretch) and len(listed[stretch]) == len(values):
            return self._along_axes(items, (stretch,), tuple(values))
        if not (is_constant(stretch) and is_list(items) and paths.is_straight_since(items.serial)):
            raise ShaderError(NO_GROWTH)
        if self.parts.aliases.is_looped(items):
            raise ShaderError("this changes the length of a list that a loop is going through. Use a while loop.")
        listed[stretch] = values
        check_length(len(listed))
        # The first value stays unbound, so that each later one counts as assigned where paths meet.
        items.items, items.site = {at: items.items.get(at, UNBOUND) for at in range(len(listed))}, None
        for at, item in enumerate(listed):
            paths.write(items, at, item)
        return items

    def store_at(self, base: Value, positions: Sequence[int], value: Value) -> Value:
        """For a swizzle."""
        self.parts.aliases.check_unshared(base)
        for position, item in zip(positions, self._spread(value, len(positions), 1), strict=True):
            base = self._store_item(base, position, item)
        return base

    def _along_axes(self, base: Value, keys: tuple[Value, ...], value: Value) -> Value:
        sequences, (key, *others) = self.parts.sequences, keys
        length = sequences.run(base).length
        if not isinstance(key, slice):
            positions, values = [sequences.position(key, length)], [value]
        elif not is_constant(key):
            raise ShaderError("a slice that is assigned needs constant bounds. Assign each item in a for loop.")
        else:
            positions = list(range(len(sequences.items(base)))[key])
            axes = None if sequences.is_list(base) else len(self.parts.arrays.shape(sequences.subscript(base, keys)))
            values = self._spread(value, len(positions), axes)
        for position, item in zip(positions, values, strict=True):
            inner = self._along_axes(sequences.run(base).item(position), tuple(others), item) if others else item
            base = self._store_item(base, position, inner)
        return base

    def _spread(self, value: Value, count: int, axes: int | None) -> list[Value]:
        """A value for each of several positions. One with fewer axes than the part that it goes to is repeated."""
        value = self.parts.arithmetic.kept(value)
        if is_scalar(value) or (axes and len(self.parts.arrays.shape(value)) < axes):
            return [value] * count
        if len(values := self.parts.sequences.items(value)) != count:
            raise ShaderError(f"this part has {count} items and cannot grow, but got {len(values)}.")
        return values

    def _as_item(self, array: Value, value: Value) -> Expression:
        """As in numpy, an array keeps its kind of number, and one number fills a row."""
        whole, item = self.parts.arithmetic.lift(array).type, self.parts.arithmetic.lift(value)
        assert isinstance(whole, Vector | Matrix)
        size, kind = whole.columns if isinstance(whole, Matrix) else 1, kind_of(whole)
        if self.conversions.common(item.type, vector("float", size)) != vector("float", size):
            wanted = f"a row of {size} numbers" if size > 1 else "one number"
            raise ShaderError(f"this place takes {wanted}, but got {described(item)}.")
        item = with_kind(item, "int" if size > 1 and self.parts.aliases.holds_ints(array) else kind)
        return self.conversions.convert(item, vector(kind, size))

    def _store_item(self, base: Value, index: int | Expression, value: Value) -> Value:
        arithmetic = self.parts.arithmetic
        if is_list(base) and isinstance(index, int):
            self.parts.paths.write(base, index, value)
            return base
        if is_array(base):
            self._store_in_memory(base, index, arithmetic.lift(value))
            return base
        if not is_list(base):
            value = self._as_item(base, value)
        items, (index, value) = self.parts.sequences.items(base), arithmetic.kept((index, value))
        needs_memory = (
            is_list(base) and len(items) > SHORT and base.site and base.site not in self.parts.hindsight.long_lists
        )
        if needs_memory and (element := self.parts.sequences.common_type([*items, value])):
            self.parts.hindsight.long_lists[base.site] = element
            raise Restart
        items = [self._either(arithmetic.binary("==", index, at), value, old) for at, old in enumerate(items)]
        if not is_list(base):
            changed = self.parts.aliases.like_numpy(arithmetic.lift(tuple(items)), base)
            return self.parts.aliases.of_ints(changed) if self.parts.aliases.holds_ints(base) else changed
        for position, item in enumerate(items):
            self.parts.paths.write(base, position, item)
        return base

    def _either(self, condition: bool | Expression, new: Value, old: Value) -> Value:
        def select(sides: list[Expression | None], _name: str) -> Expression:
            assert not isinstance(condition, bool)
            first, second = (side or next(filter(None, sides)) for side in sides)
            return fold.apply("select", first.type, condition, first, second)

        if isinstance(condition, bool):
            return new if condition else old
        return self.parts.sequences.merged(
            (new, old), select, "a list that is assigned by a varying index holds one type"
        )

    def _store_in_memory(self, items: Expression, index: int | Expression, value: Expression) -> None:
        assert isinstance(items, Load) and isinstance(items.type, Array)
        element = items.type.element
        if (common := self.conversions.common(element, value.type)) is None:
            raise ShaderError(f"this long list holds {element}s, so it cannot take {described(value)}.")
        if common != element:
            self.parts.hindsight.long_lists[self.parts.sequences.list_sites[items.variable]] = common
            raise Restart
        self.code.assign(access.element(items, index), self.conversions.convert(value, element), self.parts.span)
