"""`effect.uniforms`: a mapping that checks and copies what it is given, and can tell whether anything has changed.

The uniforms of an effect *lead* those of its passes, their *followers*: an assignment reaches each that declares it.
"""

from __future__ import annotations

import contextlib
import copy
import itertools
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gsnb.errors import DataError, UnknownNameError
from gsnb.geometry.precision import NO_ORIGIN
from gsnb.program import Program
from gsnb.runtime.bindings import UniformState, same_bits
from gsnb.runtime.textures import Texture
from gsnb.runtime.uniforms import Target, UniformPacker
from gsnb.schedule.interface import root_name
from gsnb.schedule.roles import FIXED_FUNCTION_MATRICES, is_derived_from
from gsnb.schedule.types import Array, Sampler, Struct

Observer: TypeAlias = Callable[[str, Any], None]
# Takes a uniform's new value, and returns what to set that uniform and any others to. It raises to refuse the value.
Rule: TypeAlias = Callable[[Any, "Uniforms"], Mapping[str, Any]]

_serials = itertools.count()


@dataclass(frozen=True, slots=True)
class Offset:
    """A value that reads back as it is, while the shader gets `value - zero`, which keeps its detail as float32."""

    value: Any
    zero: Any


class Destination(NamedTuple):
    """One place that an assignment writes: the shader of `uniforms` gets `value - zero` for `key`."""

    uniforms: Uniforms
    key: str
    zero: Any


@dataclass(frozen=True, slots=True)
class _Item:
    uniform: str  # the name of the whole uniform that this is, or is a part of
    value: Any  # as the shader gets it
    shown: Any  # as it reads back
    serial: int | None = None  # of a texture or buffer; numbers are told apart by their bits
    offset: Offset | None = None


class Uniforms(MutableMapping[str, Any]):
    """A uniform that is not set reads as its default. Deleting one gives it back to its default or its role."""

    def __init__(self, program: Program, values: Mapping[str, Any] | None = None) -> None:
        if not isinstance(values, Mapping | None):
            raise DataError(f"uniforms must map names to values, but got {type(values).__name__}.")
        self.origin = NO_ORIGIN  # the node's; rules measure positions from it
        self.rules: dict[str, Rule] = {}
        # The least and the most that each rule takes, for a host that cannot call it. None is its slider's ends.
        self.limits: dict[str, tuple[float, float] | None] = {}
        self._observers: list[Observer] = []
        self._followers: list[Uniforms] = []
        self._pinned: frozenset[str] = frozenset()
        self._items: dict[str, _Item] = {}
        self._stand_ins: dict[str, _Item] = {}
        self.adopt(program)
        self.update(values or {})

    def adopt(self, program: Program) -> None:
        """Changes to another program, and keeps those values that it can take."""
        earlier, self._items = self._items, {}
        self._program, self._packer = program, UniformPacker(program.interface)
        self._roots = {
            _root(name) for uniform in program.uniforms.values() for name in (uniform.name, *uniform.aliases)
        }
        for key, array in program.default_arrays.items():
            self._items |= self._checked(key, array)
        for key, item in earlier.items():
            try:
                self._items |= self._checked(key, item.offset or item.value)
            except DataError:
                continue
        self.stand_in({key: item.value for key, item in self._stand_ins.items()})

    def stand_in(self, values: Mapping[str, Any]) -> None:
        """Numbers to use where neither the user nor the source gives any. Those that do not fit are left out."""
        self._stand_ins = {}
        for key, value in values.items():
            with contextlib.suppress(DataError):
                uniform = self._packer.find(key).uniform
                if not (uniform.has_initializer or uniform.role):
                    self._stand_ins |= self._checked(key, value)
        self._refresh()

    def is_open(self, key: str) -> bool:
        """Whether nothing has been assigned to this part, to what holds it, or to any element of its array."""
        array = key.partition("[")[0]
        return not any(key.startswith(f"{name}.") or array == name.partition("[")[0] for name in self._items)

    def lead(self, follower: Uniforms) -> None:
        """From now on `follower` gets these values for the names that both declare, unless it has set them already."""
        follower._pinned = frozenset(map(_root, follower._items))
        for name, uniform in self._program.uniforms.items():
            theirs = follower._program.uniforms.get(name)
            has_own_default = uniform.has_initializer and uniform.default is not None
            if theirs and follower._takes(name) and has_own_default and not uniform.role:
                follower[name] = uniform.default
        for uniforms in (self, *self._followers):
            for key, item in uniforms._items.items():
                if follower._takes(key) and _root(key) not in uniforms._pinned:
                    follower[key] = item.offset or item.value
        self._followers.append(follower)

    def dismiss(self, follower: Uniforms) -> None:
        """Undoes `lead`. The follower keeps only the values that were its own."""
        follower._items = {key: item for key, item in follower._items.items() if follower.is_pinned(key)}
        follower._refresh()
        self._followers = [each for each in self._followers if each is not follower]

    def set_rule(self, name: str, rule: Rule) -> None:
        """From now on each value for `name` goes through `rule(value, uniforms)`."""
        self.rules[name] = rule

    def move_origin(self, origin: Any) -> None:
        """If the origin is a new one, each `Offset` is worked out again by its uniform's rule."""
        if not np.array_equal(origin, self.origin):
            self.origin = origin
            self.update({key: item.shown for key, item in self._items.items() if item.offset and key in self.rules})

    def observe(self, callback: Observer) -> None:
        """`callback(name, value)` is called after each assignment."""
        self._observers.append(callback)

    def unobserve(self, callback: Observer) -> None:
        if callback in self._observers:
            self._observers.remove(callback)

    def release(self) -> None:
        self._observers, self._followers, self._items, self._stand_ins = [], [], {}, {}
        self._refresh()

    def version(self, names: Iterable[str], filled: Mapping[str, Any] | None = None) -> Hashable:
        """Equal at two times only if the named uniforms have the same values at both. `filled` are those of roles."""
        if not filled:
            return self._state.key(names)
        return self._state._replace(slots=bytes(self._packer.pack({**self.captured, **filled}).slots)).key(names)

    def destinations(self, key: str) -> list[Destination]:
        """Where a number that is assigned to `key` goes: here and to each follower, as far as they declare it."""
        value = self.rules[key](self[key], self)[key] if key in self.rules else None
        return [Destination(each, key, value.zero if isinstance(value, Offset) else 0) for each in self._holders(key)]

    def declares(self, key: str) -> bool:
        """Whether the program has this uniform, or a follower takes it."""
        return _root(key) in self._holders(key)[0]._roots

    def is_pinned(self, name: str) -> bool:
        """Whether a follower keeps a value of its own for this uniform."""
        return _root(name) in self._pinned

    def update(self, values: Any = (), /, **named: Any) -> None:
        """Sets all of them, or none if one is refused. Observers are told once all are set."""
        before = [(each, each._items, each.origin) for each in (self, *self._followers)]
        changed: dict[str, Any] = {}
        try:
            for key, value in dict(values, **named).items():
                changed |= self._assign(key, value)
        except BaseException:
            for holder, items, origin in before:
                holder._items, holder.origin = items, origin
                holder._refresh()
            raise
        for name, shown in changed.items():
            self._notify(name, shown)

    def __setitem__(self, key: str, value: Any) -> None:
        self.update({key: value})

    def _assign(self, key: str, value: Any) -> dict[str, Any]:
        """Returns each uniform that was set, as it reads back."""
        is_ruled = key in self.rules and self.declares(key)
        values = self.rules[key](value, self) if is_ruled else {key: value}
        # An edited shader may have lost some of the uniforms that a rule sets.
        places = [(name, each) for name in values if name == key or self.declares(name) for each in self._holders(name)]
        staged = [(holder, holder._checked(name, values[name])) for name, holder in places]
        for holder, items in staged:
            # Later items override earlier ones, as an element overrides its array.
            holder._items = {name: item for name, item in holder._items.items() if name not in items} | items
            holder._refresh()
        return {name: item.shown for _, items in staged for name, item in items.items()}

    def __delitem__(self, key: str) -> None:
        whole = key if key in FIXED_FUNCTION_MATRICES else self._holders(key)[0]._target(key).key
        is_part = re.compile(rf"{re.escape(whole)}($|[.\[])").match
        for holder in self._holders(key):
            holder._items = {name: item for name, item in holder._items.items() if not is_part(name)}
            holder._refresh()
        self._notify(key, self.get(key))

    def clear(self) -> None:
        for name in list(self):
            del self[name]

    def __getitem__(self, key: str) -> Any:
        holder = self._holders(key)[0]
        return (
            holder._items[key].shown if key in FIXED_FUNCTION_MATRICES and key in holder._items else holder._read(key)
        )

    def __iter__(self) -> Iterator[str]:
        names = (name for holder in (self, *self._followers) for name in holder._program.uniforms)
        return (name for name in dict.fromkeys(names) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"Uniforms({dict(self)!r})"

    def _takes(self, key: str) -> bool:
        return _root(key) in self._roots - self._pinned

    def _holders(self, key: str) -> list[Uniforms]:
        """This mapping and those of its passes that declare `key`. If none does, this one, which raises on use."""
        others = [follower for follower in self._followers if follower._takes(key)]
        return [self, *others] if _root(key) in self._roots or not others else others

    def _checked(self, key: str, value: Any) -> dict[str, _Item]:
        if isinstance(value, Offset):
            items = self._checked(key, np.subtract(value.value, value.zero).tolist())
            return {name: replace(item, shown=_copied(value.value), offset=value) for name, item in items.items()}
        self._packer.check(key, value)
        items = {}
        for target, part in self._packer.assignments(key, value):
            if target.is_numeric:
                items[target.key] = _Item(target.uniform.name, kept := _copied(part), kept)
                continue
            earlier = self._items.get(target.key)
            if earlier and _is_same_resource(earlier, part):
                items[target.key] = earlier
                continue
            is_sampler = isinstance(target.type, Sampler)
            kept = self._program.bindings.as_texture(target.key, part) if is_sampler else _copied(part)
            shown = kept.data if is_sampler and isinstance(part, np.ndarray) else kept
            items[target.key] = _Item(target.uniform.name, kept, shown, next(_serials))
        if key in FIXED_FUNCTION_MATRICES and not items:
            items[key] = _Item(key, kept := _copied(value), kept)
        return items

    def _refresh(self) -> None:
        self._in_use = {key: item for key, item in self._stand_ins.items() if key not in self._items} | self._items
        self.captured = {key: item.value for key, item in self._in_use.items()}
        serials: dict[str, tuple[int, ...]] = {}
        for _, item in sorted(self._items.items()):
            if item.serial is not None:
                serials[item.uniform] = (*serials.get(item.uniform, ()), item.serial)
        uniforms = self._program.uniforms
        self._state = UniformState(uniforms, bytes(self._packer.pack(self.captured).slots), serials)
        self.given = {item.uniform for item in self._items.values()}
        self.given |= {name for name, uniform in uniforms.items() if is_derived_from(name, uniform.role, self._items)}

    def _notify(self, name: str, value: Any) -> None:
        for callback in list(self._observers):
            callback(name, value)

    def _target(self, key: str) -> Target:
        try:
            return self._packer.find(key)
        except DataError as error:
            raise UnknownNameError(str(error)) from None

    def _read(self, key: str) -> Any:
        target = self._target(key)
        key, uniform = target.key, target.uniform
        keys = [name for name, item in self._in_use.items() if item.uniform == uniform.name]
        # Tessellation levels may have been given as fewer numbers than they have.
        if key in keys and (key == keys[-1] or not target.is_numeric) and uniform.control.components is None:
            return _copied(self._in_use[key].shown)
        if not keys and key == uniform.name and target.is_numeric:
            return uniform.default
        if target.is_numeric:
            return target.read(self._state.slots)
        if not uniform.buffer and isinstance(target.type, Struct):
            return {name: self._read(f"{key}.{name}") for name, _ in target.type.members}
        if not uniform.buffer and isinstance(target.type, Array):
            return [self._read(f"{key}[{index}]") for index in range(target.type.length or 0)]
        raise UnknownNameError(f"{target.label} has not been set.")


def _root(key: object) -> str:
    return root_name(str(key))


def _copied(value: Any) -> Any:
    """A deep copy, unless the value is immutable."""
    if hasattr(value, "__array__") and not isinstance(value, np.ndarray | np.generic):
        return np.asanyarray(value).copy()  # it may be an open file, which cannot be copied
    is_frozen = isinstance(value, np.ndarray) and not value.flags.writeable and value.flags.owndata
    return value if is_frozen or isinstance(value, Texture) else copy.deepcopy(value)


def _is_same_resource(earlier: _Item, value: Any) -> bool:
    if isinstance(value, np.ndarray) and isinstance(earlier.shown, np.ndarray):
        return same_bits(earlier.shown, value)
    return isinstance(value, Texture) and value is earlier.value
