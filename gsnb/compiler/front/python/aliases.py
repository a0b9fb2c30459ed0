"""Objects with several names.

In the IR a vector is a value, and every name has a copy of its own. Where Python would show a change under another
name too, the shader is refused.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gsnb.compiler.front.python.merging import Slot
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import (
    UNBOUND,
    Frame,
    Holder,
    Instance,
    MaybeNone,
    Rows,
    Unusable,
    Value,
    described,
    is_array,
    is_scalar,
)
from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import Expression, Storage
from gsnb.errors import ShaderError

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_CHANGED = Unusable(
    "this vector has been changed in place under another name, which in numpy changes both. To keep it as it was, "
    "start that name from a copy, as in `q = p.position.copy()`, or write `q = q + step` for `q += step`."
)


class Aliases(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self.pending: list[Value] = []  # the values that an unpacking has yet to assign
        self._inputs = Holder({})  # the vectors that have been read from vertices
        # All by ids. Each keeps its object, so that the id stays its own.
        self._origins: dict[int, tuple[Value, Sequence[Value]]] = {}
        self._views: dict[int, Value] = {}
        self._numpy_arrays: dict[int, Value] = {}
        self._from_data: dict[int, Value] = {}
        self._looped: dict[int, Value] = {}
        self._int_matrices: dict[int, Value] = {}

    def note_origins(self, value: Value, origins: Sequence[Value]) -> None:
        """`value` is a copy in the IR, but in Python it would be one of the `origins` itself."""
        self._origins[id(value)] = value, [*self._origins_of(value), *origins]

    def _origins_of(self, value: Value) -> Sequence[Value]:
        return self._origins.get(id(value), (None, ()))[1]

    def view(self, part: Value, whole: Value) -> Value:
        """A row, a slice or a transpose, which in numpy shares its numbers with the whole."""
        if is_scalar(part) or not isinstance(part, Expression | np.ndarray | Rows) or is_array(part):
            return part
        part = part.view() if isinstance(part, np.ndarray) else replace(part)
        self.note_origins(part, [whole])
        self._views[id(part)] = part
        return part

    def identities(self, value: Value) -> dict[int, Value]:
        """By their ids: the value, and all the objects that it may be, or be a view of."""
        found, pending = {}, [value]
        while pending:
            if id(each := pending.pop()) not in found and not isinstance(each, int | float) and each is not UNBOUND:
                found[id(each)] = each
                pending += self._origins_of(each)
        return found

    def roots(self, value: Value) -> list[Value]:
        """What the value is on each path, before any copying."""
        copies = self.identities(value).values()
        origins = (origin for each in copies for origin in self._origins_of(each))
        return [each for each in (value, *origins) if each is not UNBOUND and not self._origins_of(each)]

    def like_numpy(self, result: Value, *operands: Value) -> Value:
        """Notes that a result is numpy's array or number, if there are no operands, or if one of them is."""
        if isinstance(result, int | float):
            return result
        if not is_scalar(result):  # a number of numpy's does not make an array of a vec3
            operands = tuple(each for each in operands if not is_scalar(each)) or operands
        identities = {key for operand in operands for key in self.identities(operand)}
        if not operands or not self._numpy_arrays.keys().isdisjoint(identities):
            self._numpy_arrays[id(result)] = result
        elif not self._from_data.keys().isdisjoint(identities):
            self._from_data[id(result)] = result
        return result

    def is_from_numpy(self, value: Value) -> bool:
        """For an array, whether `+=` would change it in place. The vectors of gsnb.lang make a new one."""
        return bool(self._numpy_arrays) and not self._numpy_arrays.keys().isdisjoint(self.identities(value))

    def of_input(self, value: Value, key: Hashable | None) -> Value:
        """A vertex's vector. It is one object however often it is read, if there is a `key` to know it by."""
        if key is not None and all(each.storage is Storage.INPUT for each in walk.loaded(value)):
            self._inputs.items.setdefault(key, value)
            value = self.parts.paths.read(self._inputs, key)
        self._from_data[id(value)] = value
        return value

    def note_change(self, value: Value) -> None:
        """For `+=` on a vertex's vector, or on one made from it, which may be meant as numpy's or as a `vec3`.

        The two differ only in what its other names hold from then on, so those cannot be read any more.
        """
        identities = self.identities(value).keys()
        if self._from_data.keys().isdisjoint(identities):
            return
        for (holder, key), held in self._places():
            if not identities.isdisjoint(self.identities(held)):
                self.parts.paths.slots[holder, key] = _CHANGED

    def of_ints(self, matrix: Expression) -> Expression:
        """Notes that a matrix holds ints in numpy. A GPU's always hold floats."""
        self._int_matrices[id(matrix)] = matrix
        return matrix

    def holds_ints(self, matrix: Value) -> bool:
        return all(
            each.dtype.kind in "iu" if isinstance(each, np.ndarray) else id(each) in self._int_matrices
            for each in self.roots(matrix)
        )

    def _places(self) -> Iterator[tuple[Slot, Value]]:
        """All that the shader can reach, each with its variable or item. What a tuple or a dict holds shares theirs."""
        read, visited = self.parts.paths.read, set[Holder]()
        nowhere: Slot = Holder({}), None
        pending = [(nowhere, each) for each in (self._inputs, *self.parts.stack, *self.pending)]
        while pending:
            slot, item = pending.pop()
            yield slot, item
            if isinstance(item, Holder) and item not in visited:
                visited.add(item)
                keys = item.names if isinstance(item, Frame) else item.items
                pending += (((item, key), read(item, key)) for key in keys)
            elif isinstance(item, tuple | dict):
                pending += ((slot, each) for each in (item.values() if isinstance(item, dict) else item))
            elif isinstance(item, MaybeNone):
                pending.append((slot, item.value))

    def check_unshared(self, value: Value) -> None:
        """Refuses to change what has another name too, unless the change would show under that name, as in Python."""
        if getattr(value, "is_constant", False):
            raise ShaderError("this comes from outside the shader, so it is a constant. Make one inside it to change.")
        identities = self.identities(value).keys()
        held = (each for (holder, _), each in self._places() if holder is not self._inputs)
        places = [] if is_array(value) else [each for each in held if not identities.isdisjoint(self.identities(each))]
        if id(value) in self._views and not any(place is value for place in places):
            return  # as in `m[0][1] = 2`, where the row goes back into `m`, which is checked then
        if any(place is not value for place in places) or (len(places) > 1 and not isinstance(value, Instance)):
            advice = "Make a copy to change, as in `q = p.copy()`, or assign a new one, as in `p = p + step`."
            if isinstance(value, Instance | dict):
                advice = "Change it where it is kept, as in `items[i].x = 1`, or make a new one."
            elif any(not self._views.keys().isdisjoint(self.identities(each)) for each in (value, *places)):
                advice = (
                    "In numpy a row, a slice or .T shares its numbers with the whole. Take it with .copy(), or "
                    "change the whole, as in `m[i] += 1`."
                )
            raise ShaderError(
                f"this changes {described(value)} in place, which may have another name too, so that Python would "
                f"change both. {advice}"
            )
        if not isinstance(value, Instance | dict) and self.is_looped(value):
            raise ShaderError(
                "this changes an array that a loop is going through, which in numpy would see the change. Loop over "
                "range(len(...)) and index it, or loop over a .copy()."
            )
        for key, given in self._inputs.items.items():
            if id(given) in identities:
                self.parts.paths.slots[self._inputs, key] = _CHANGED

    @contextmanager
    def looping(self, sequence: Value, *, is_afresh: bool = False) -> Iterator[None]:
        """While a loop goes through the sequence. One that reads each item afresh sees an array change."""
        outer = self._looped
        self._looped = outer | {
            key: each for key, each in self.identities(sequence).items() if not is_afresh or isinstance(each, Instance)
        }
        try:
            yield
        finally:
            self._looped = outer

    def is_looped(self, value: Value) -> bool:
        return not self._looped.keys().isdisjoint(self.identities(value))
