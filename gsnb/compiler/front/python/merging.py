"""One value that stands for several: those that a variable has on different paths, or the items that an index picks."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from gsnb.compiler.front.python.values import (
    NO_RESULT,
    UNBOUND,
    Closure,
    Holder,
    Instance,
    MaybeNone,
    Method,
    Primitive,
    Run,
    Unusable,
    Value,
    Vertex,
    class_of,
    described,
    is_array,
    is_list,
    is_long,
    is_plain_tuple,
    is_scalar,
    is_small,
    is_texture,
    tuple_like,
)
from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import Expression, Storage
from gsnb.errors import ShaderError

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

Slot: TypeAlias = tuple[Holder, Hashable]
Slots: TypeAlias = dict[Slot, Value]
# Makes one expression of several that have one type. A path on which there is no value has None.
Combine: TypeAlias = Callable[[list[Expression | None], str], Expression]


class Mismatch(Exception):
    """Two values have no common type."""


def read_slot(slots: Mapping[Slot, Value], holder: Holder, key: Hashable) -> Value:
    return slots.get((holder, key), holder.items.get(key, UNBOUND))


class Merger:
    """Merges values part by part, down to their numbers, which go to `combine`. The nth is read in `slots[n]`.

    With `since`, the values come out of a block that began at that serial number, and whose variables end with it.
    With `is_forced`, numbers go to `combine` even if they are all the same.
    """

    def __init__(
        self,
        parts: PythonLowering,
        slots: Sequence[Slots],
        combine: Combine,
        since: int | None = None,
        *,
        is_forced: bool = False,
    ) -> None:
        self._parts, self._slots, self._combine = parts, slots, combine
        self._since, self._is_forced = since, is_forced
        self._instances: dict[tuple[int, ...], Instance] = {}  # so that two names for one list stay that

    def variable(self, values: Sequence[Value], name: str) -> Value:
        """A mismatch is an error only once the variable is read."""
        try:
            return self.merged(values, name)
        except Mismatch as mismatch:
            subject = "the result" if name == "result" else f"'{name}'"
            if is_long(*values):
                return Unusable(f"{subject} is a long array, which no branch or loop can replace. Use a list instead.")
            return Unusable(
                f"{subject} is {mismatch}. On a GPU it must have one type and size, whichever way is taken."
            )

    def merged(self, values: Sequence[Value], name: str) -> Value:
        bound = [value for value in values if value is not UNBOUND]
        first = bound[0] if bound else UNBOUND
        # The debugger needs a variable, to find out whether the path that gives it no value has been taken.
        is_watched = len(bound) < len(values) and self._parts.watches_unset and is_small(first)
        if all(_is_same(first, value) for value in bound) and self._stays(first) and not is_watched:
            return first
        if unusable := next((value for value in bound if isinstance(value, Unusable)), None):
            return unusable
        if any(map(self._parts.iterators.is_iterator, bound)):
            return Unusable(
                f"'{name}' is an iterator that comes out of a branch or a loop. Make it a list, with list(...)."
            )
        if any(value is NO_RESULT for value in bound):
            return Unusable("this function returns a value on some paths, but can also end without one.")
        if any(value is None or isinstance(value, MaybeNone) for value in bound):
            pairs = [_unwrapped(value) for value in values]
            return MaybeNone(*(self.merged(column, name) for column in zip(*pairs, strict=True)))
        if all(isinstance(value, Vertex) for value in bound):
            if len({isinstance(value.corner, dict) for value in bound}) > 1:
                raise Mismatch("a blend from at() in one case and a vertex in another")
            return Vertex(self.merged([getattr(value, "corner", UNBOUND) for value in values], name))
        if len({_structure(value) for value in bound}) == 1 and isinstance(first, tuple | dict | Instance):
            return self._composite(values, first, name)
        return self._numbers(values, bound, name)

    def _stays(self, value: Value) -> bool:
        """Whether a value that all paths agree on can be used as it is."""
        if isinstance(value, Primitive) or is_texture(value):
            return True
        if isinstance(value, tuple | dict | MaybeNone) or (isinstance(value, Vertex) and value.corner is not None):
            return self._since is None
        if self._is_forced and (isinstance(value, Instance) or is_small(value)):
            return False
        if self._since is None:
            return True
        if isinstance(value, Closure | Holder):
            return (value.frame if isinstance(value, Closure) else value).serial < self._since
        if isinstance(value, Expression):
            return all(variable.storage is not Storage.LOCAL for variable in walk.loaded(value))
        return not isinstance(value, Run | Method)

    def _composite(self, values: Sequence[Value], first: Value, name: str) -> Value:
        if (known := self._instances.get(identity := tuple(map(id, values)))) is not None:
            return known
        keys = first.items if isinstance(first, Instance) else first if isinstance(first, dict) else range(len(first))
        items = {}
        for key in keys:
            column = [
                read_slot(slots, each, key) if isinstance(each, Instance) else each if each is UNBOUND else each[key]
                for each, slots in zip(values, self._slots, strict=True)
            ]
            items[key] = self.merged(column, name)
        if isinstance(first, tuple):
            return tuple_like(first, items.values())
        if isinstance(first, dict):
            self._parts.aliases.note_origins(items, values)
            return items
        merged = self._instances[identity] = Instance(items, first.kind)
        self._parts.aliases.note_origins(merged, values)
        return merged

    def _numbers(self, values: Sequence[Value], bound: Sequence[Value], name: str) -> Expression:
        arithmetic, conversions = self._parts.arithmetic, self._parts.builder.conversions
        lifted: list[Expression | None] = []
        common = None
        for value, slots in zip(values, self._slots, strict=True):
            try:
                lifted.append(number := None if value is UNBOUND else arithmetic.lift(value, slots))
            except ShaderError:
                raise _mismatch(bound) from None
            if number and (is_array(number) or not (common := conversions.common(common or number.type, number.type))):
                raise _mismatch(bound)
        assert common is not None
        merged = self._combine([number and conversions.convert(number, common) for number in lifted], name)
        self._parts.aliases.note_origins(merged, values)
        if not is_scalar(merged) and (numbers := list(filter(is_scalar, bound))):
            self._parts.fills.note(merged, numbers)
        return merged


def _is_same(first: Value, second: Value) -> bool:
    return first is second or (type(first) is type(second) and isinstance(first, int | float | str) and first == second)


def _unwrapped(value: Value) -> tuple[Value, Value]:
    if isinstance(value, MaybeNone):
        return value.is_none, value.value
    return (True, UNBOUND) if value is None else (UNBOUND if value is UNBOUND else False, value)


def _structure(value: Value) -> Hashable:
    """Equal for values that can be merged part by part. A list goes with a tuple of its length."""
    if is_list(value) or is_plain_tuple(value) or isinstance(value, Primitive):
        return len(value.items if is_list(value) else value)
    return tuple(value) if isinstance(value, dict) else id(class_of(value))


def _mismatch(values: Sequence[Value]) -> Mismatch:
    first, *others = dict.fromkeys(map(described, values))
    return Mismatch(f"{first} in one case and {others[-1] if others else 'another one'} in another")
