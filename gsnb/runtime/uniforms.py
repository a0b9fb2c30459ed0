"""From a user's mapping of uniforms to the words, textures and buffers that a program reads. Needs no GPU."""

from __future__ import annotations

import marshal
import math
import re
import struct
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.errors import DataError, suggestion
from gsnb.geometry.checks import numeric
from gsnb.runtime.storage import buffer_words, current_contents, field_names
from gsnb.runtime.textures import as_texture
from gsnb.runtime.uploads import room_for
from gsnb.runtime.words import Words, decode, form_of, item_width, numeric_form, refuse_lost_detail, to_words
from gsnb.schedule.derived_state import rules_for
from gsnb.schedule.interface import Interface, Uniform
from gsnb.schedule.roles import FIXED_FUNCTION_MATRICES, fixed_function_matrix, is_fixed_function
from gsnb.schedule.slots import slot_count_of
from gsnb.schedule.type_printers import TypePrinter
from gsnb.schedule.types import (
    MAT4,
    Array,
    Matrix,
    Sampler,
    Scalar,
    Struct,
    Type,
    Value,
    Vector,
    innermost,
    part_types,
    scalar_count,
)

_REMEMBERED_BYTES = 1 << 16
_PLAIN = {"float": (float, "f"), "int": (int, "i")}
_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")


@dataclass(frozen=True)
class Target:
    """A uniform, or a part of one."""

    key: str
    uniform: Uniform
    type: Type
    slot: int
    printer: TypePrinter
    # For an element of an array: the rest of that array, which a longer value runs on into, as in OpenGL.
    rest: Array | None = None
    member: str | None = None  # of a buffer

    @cached_property
    def label(self) -> str:
        return f"uniforms['{self.key}'] ({self.printer.name(self.type)})"

    @cached_property
    def is_numeric(self) -> bool:
        return not self.uniform.buffer and numeric_form(self.type) is not None

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """The word that each scalar goes to, in OpenGL's order."""
        return _places(self.rest or self.type, self.slot)

    @cached_property
    def extent(self) -> slice:
        """Its bytes among the slots."""
        return slice(16 * self.slot, 16 * (self.slot + slot_count_of(self.type)))

    def read(self, slots: bytes | bytearray) -> Any:
        """Its numbers as the shader will read them."""
        values = decode(np.frombuffer(slots, np.uint32)[_places(self.type, self.slot)], self.type)
        return values if values.ndim else values.item()


@dataclass(slots=True)
class Packed:
    slots: bytearray
    textures: dict[str, Any]  # by the sampler's name, as the user gave them
    buffers: dict[str, Any]


class UniformPacker:
    def __init__(self, interface: Interface) -> None:
        self._uniforms = interface.uniforms
        self._targets: dict[str, Target] = {}
        # Most runs differ from the last by one value, so two cases skip numpy: Python's own numbers for a scalar or
        # vector that has been named before, whose format and place are known, and a value that is as it was last time.
        self._formats: dict[tuple[object, ...], tuple[str, int]] = {}  # by the key and the type of each number
        self._recent: dict[str, tuple[Hashable, slice, bytearray]] = {}
        for uniform in self._uniforms.values():
            printer = interface.type_printer(*uniform.stages)
            self._targets[uniform.name] = Target(uniform.name, uniform, uniform.type, uniform.slot or 0, printer)
        for whole in list(self._targets.values()):
            self._add_aliases(whole)
        self._names = tuple(self._targets)
        self._derived = [
            self._targets[name] for name, uniform in self._uniforms.items() if is_fixed_function(name, uniform.role)
        ]
        self._fixed_function = frozenset(FIXED_FUNCTION_MATRICES if interface.takes_fixed_function else ())
        self._rules = [
            (self.find(rule.target), [self.find(source) for source in rule.sources], rule.formula)
            for name in self._uniforms
            for rule in rules_for(name)
        ]
        self._defaults = bytearray(16 * interface.slot_count)
        for uniform in self._uniforms.values():
            if not uniform.has_initializer and (target := self._targets[uniform.name]).is_numeric:
                _store(self._defaults, target, uniform.default)
        for given in interface.slot_values:
            _store_constant(np.frombuffer(self._defaults, np.uint32), given.slot, given.type, given.value)

    def pack(self, uniforms: Mapping[str, Any] | None) -> Packed:
        slots = self._defaults.copy()
        packed = Packed(slots, {}, {})
        if uniforms is None:
            return packed
        if type(uniforms) is not dict and not isinstance(uniforms, Mapping):
            raise DataError(f"uniforms must map names to values, but got {type(uniforms).__name__}.")
        if self._derived and not self._fixed_function.isdisjoint(uniforms):
            self._derive_matrices(slots, uniforms)
        self._assign(packed, uniforms)
        if self._rules and self._derive_state(slots):
            self._assign(packed, uniforms)  # what was given outright wins over what is derived
        return packed

    def _assign(self, packed: Packed, uniforms: Mapping[str, Any]) -> None:
        slots = packed.slots
        for key, value in uniforms.items():
            numbers = value if type(value) in (tuple, list) and len(value) <= 4 else (value,)
            if (known := self._formats.get((key, *map(type, numbers)))) and sum(map(abs, numbers)) < 2**31:
                struct.pack_into(known[0], slots, known[1], *numbers)
                continue
            fingerprint, recent = _fingerprint(value), self._recent.get(key)
            if recent and recent[0] == fingerprint:
                slots[recent[1]] = recent[2]
                continue
            for target, part in self.assignments(key, value):
                if target.is_numeric:
                    filled = _store(slots, target, part)
                    if fingerprint and part is value:
                        self._recent[key] = fingerprint, filled, slots[filled]
                elif isinstance(target.type, Sampler):
                    packed.textures[target.key] = part
                elif target.member:
                    earlier = packed.buffers.get(target.uniform.name)
                    members = dict(earlier) if isinstance(earlier, Mapping) else {}
                    packed.buffers[target.uniform.name] = members | {target.member: part}
                else:
                    packed.buffers[target.uniform.name] = part

    def check(self, key: str, value: Any) -> None:
        """Raises a DataError if `pack` or the upload would refuse this item."""
        packed = self.pack({key: value})
        for name, contents in packed.buffers.items():
            with room_for(f"uniforms['{name}']"):
                buffer_words(self._uniforms[name], contents)
        for name, contents in packed.textures.items():
            target = self.find(name)
            assert isinstance(target.type, Sampler)
            as_texture(contents, target.label).check(target.type, target.label)

    def find(self, key: str) -> Target:
        """The uniform, or the part of one, that a key names."""
        if target := self._find(key):
            return target
        raise self._unknown(key)

    def assignments(self, key: str, value: Any) -> Iterator[tuple[Target, Any]]:
        """Splits an item into those for numbers, for one sampler or for a buffer. `Target.key` is OpenGL's name."""
        target = self._find(key)
        if target is None:
            if fields := field_names(value):
                value = {name: value[name] for name in fields}
            elif fields := getattr(value, "__dataclass_fields__", None) or getattr(value, "_fields", ()):
                value = {name: getattr(value, name) for name in fields}
            if isinstance(value, Mapping) and any(name.startswith(f"{key}.") for name in self._names):
                for name, part in value.items():
                    yield from self.assignments(f"{key}.{name}", part)
            elif key not in self._fixed_function:
                raise self._unknown(key)
        elif target.is_numeric or isinstance(target.type, Sampler):
            yield target, value
        elif target.uniform.buffer:
            yield target, current_contents(value, target.label)
        else:
            _check_members(target, value)
            for step, part in _parts(target, value):
                yield from self.assignments(target.key + step, part)

    def _add_aliases(self, whole: Target) -> None:
        uniform = whole.uniform
        if uniform.buffer and isinstance(uniform.type, Struct):
            for name, member in uniform.type.members:
                target = Target(f"{uniform.name}.{name}", whole.uniform, member, 0, whole.printer, member=name)
                for key in (name, *(f"{prefix}.{name}" for prefix in (uniform.name, *uniform.aliases))):
                    self._targets.setdefault(key, target)
        for alias in uniform.aliases:
            self._targets.setdefault(alias, whole)

    def _find(self, key: str) -> Target | None:
        target = self._targets.get(key)
        if target is None and isinstance(key, str) and (last := re.search(f"(?:{_STEP.pattern})$", key)):
            container = self._find(key[: last.start()])
            if container and not container.uniform.buffer:
                target = _step(container, last[1] or int(last[2]))
                self._targets[key] = target
        if target and isinstance(target.type, Scalar | Vector) and target.type.kind in _PLAIN and target.is_numeric:
            (python_type, code), size = _PLAIN[target.type.kind], scalar_count(target.type)
            self._formats[key, *[python_type] * size] = code * size, 16 * target.slot
        return target

    def _unknown(self, key: object) -> DataError:
        listing = f" It has {', '.join(list(self._uniforms)[:20])}." if self._uniforms else " It has none at all."
        return DataError(f"uniforms: the program has no uniform {key!r}.{suggestion(str(key), self._names) or listing}")

    def _derive_state(self, slots: bytearray) -> bool:
        """Applies each rule whose sources have left their defaults, and tells whether there was any."""
        due = [rule for rule in self._rules if any(slots[s.extent] != self._defaults[s.extent] for s in rule[1])]
        for target, sources, formula in due:
            with np.errstate(all="ignore"):
                _store(slots, target, formula(*(np.asarray(source.read(slots), np.float64) for source in sources)))
        return bool(due)

    def _derive_matrices(self, slots: bytearray, uniforms: Mapping[str, Any]) -> None:
        def matrix(name: str) -> NDArray[np.float64]:
            label = f"uniforms['{name}']"
            return _flattened(numeric(uniforms[name], label), MAT4, label).reshape(4, 4).T.astype(np.float64)

        given = {name: matrix(name) for name in FIXED_FUNCTION_MATRICES if name in uniforms}
        for target in self._derived:
            role, declared = target.uniform.role, target.type
            assert role and isinstance(declared, Matrix)
            _store(slots, target, fixed_function_matrix(role, given)[: declared.rows, : declared.columns])


def _fingerprint(value: Any) -> Hashable:
    """Equal only for the same bits, so 0.0 is not -0.0. None for those that are large or not plain numbers."""
    if type(value) is np.ndarray:
        is_plain = value.nbytes <= _REMEMBERED_BYTES and value.dtype.kind != "O"
        return (value.dtype, value.shape, value.tobytes()) if is_plain else None
    parts = tuple(value) if type(value) in (tuple, list) and len(value) <= 16 else (value,)
    return marshal.dumps(parts, 2) if {float, int, bool}.issuperset(map(type, parts)) else None


def _store(slots: bytearray, target: Target, value: Any) -> slice:
    """Gives the bytes that the value has filled."""
    choices = target.uniform.control.choices
    if isinstance(value, str) and choices:
        if value not in choices:
            raise DataError(f"{target.label} takes one of {', '.join(choices)}, but got {value!r}.")
        value = choices.index(value)
    numbers = numeric(value, target.label)
    kind, shape = form_of(target.type)
    if (used := target.uniform.control.components) is not None and numbers.size != shape[0]:
        if numbers.size not in (1, used or 1):
            each = f", or one for each of the {used} levels that this domain uses" if used > 1 else ""
            raise DataError(f"{target.label} takes one number{each}, but got {numbers.size}.")
        numbers = np.resize(numbers, shape)
    runs_on = target.rest is not None and numbers.size > math.prod(shape)
    flat = _flattened(numbers, target.rest if target.rest and runs_on else target.type, target.label)
    if kind == "float" and (runs_on or isinstance(target.type, Array)) and target.uniform.stages:
        refuse_lost_detail(flat, item_width(target.type), target.label)
    places = target.places[: flat.size]
    np.frombuffer(slots, np.uint32)[places] = to_words(flat, kind, target.label)
    return slice(16 * target.slot, 4 * int(places[-1]) + 4 if flat.size else 16 * target.slot)


def _check_members(target: Target, value: Any) -> None:
    """An array of structs is stored one number at a time, so the detail of each member is judged here."""
    if not (isinstance(target.type, Array) and isinstance(target.type.element, Struct) and target.uniform.stages):
        return
    items = [item for item in value if isinstance(item, Mapping)] if isinstance(value, list | tuple) else []
    for name, declared in target.type.element.members:
        if (form := numeric_form(declared)) and form[0] == "float":
            column = value[name] if name in field_names(value) else [item[name] for item in items if name in item]
            try:
                numbers = numeric(column, name)
            except DataError:  # storing each item accepts mixed shapes, and explains other faults
                continue
            refuse_lost_detail(numbers, item_width(declared), f"{target.label}, member '{name}',")


def _step(container: Target, step: str | int) -> Target:
    """A member of a struct, or an element of an array."""
    declared, key, printer = container.type, container.key, container.printer
    if isinstance(declared, Array) and isinstance(step, int):
        if step >= (declared.length or 0):
            raise DataError(f"uniforms: '{key}[{step}]' is past the end of '{key}', which is {printer.a(declared)}.")
        slot = container.slot + step * slot_count_of(declared.element)
        rest = Array(declared.element, (declared.length or 0) - step)
        return Target(f"{key}[{step}]", container.uniform, declared.element, slot, printer, rest)
    members = dict(declared.members) if isinstance(declared, Struct) else {}
    if not isinstance(step, str) or step not in members:
        hint = suggestion(str(step), members) if members else " Set it as a whole."
        raise DataError(f"uniforms: '{key}' is {printer.a(declared)}, which has no part {step!r} to set.{hint}")
    before = part_types(declared)[: list(members).index(step)]
    slot = container.slot + sum(map(slot_count_of, before))
    return Target(f"{key}.{step}", container.uniform, members[step], slot, printer)


def _parts(target: Target, value: Any) -> Iterator[tuple[str, Any]]:
    """The items of a value for a struct, or an array of structs or samplers, each with the step that leads to it."""
    fields = field_names(value)
    if isinstance(value, Mapping):
        yield from ((f".{name}" if isinstance(name, str) else f"[{name}]", part) for name, part in value.items())
    elif isinstance(target.type, Array) and isinstance(value, list | tuple | np.ndarray) and np.iterable(value):
        yield from ((f"[{index}]", part) for index, part in enumerate(value))
    elif isinstance(target.type, Struct) and fields:
        yield from ((f".{name}", value[name]) for name in fields)
    elif isinstance(target.type, Struct) and isinstance(value, tuple) and len(value) == len(target.type.members):
        yield from ((f".{name}", part) for (name, _), part in zip(target.type.members, value, strict=True))
    else:
        wanted = "a mapping of its members" if isinstance(target.type, Struct) else "a list"
        raise DataError(f"{target.label} takes {wanted}, but got {type(value).__name__}.")


def _flattened(numbers: NDArray[Any], declared: Type, label: str) -> NDArray[Any]:
    """The scalars in OpenGL's order. An array may be given in part."""
    _, shape = form_of(declared)
    is_array, is_matrix = isinstance(declared, Array), isinstance(innermost(declared), Matrix)
    whole, one = math.prod(shape), math.prod(shape[is_array:])
    if numbers.size == whole or (is_array and numbers.size < whole and numbers.size % one == 0):
        if shape[is_array:] in (numbers.shape, numbers.shape[is_array:]):
            return (numbers.swapaxes(-1, -2) if is_matrix else numbers).ravel()
        if numbers.ndim <= 1 or (is_array and is_matrix and numbers.shape[1:] == (one,)):
            return numbers.ravel()
    wanted = f"the shape {shape}" if shape else "one number"
    given = f"the shape {numbers.shape}" if numbers.ndim else "one number"
    raise DataError(f"{label} takes {wanted}, but got {given}.")


def _places(declared: Type, slot: int) -> NDArray[np.int64]:
    _, shape = form_of(innermost(declared))
    slots = slot + np.arange(slot_count_of(declared))
    return (4 * slots[:, None] + np.arange(shape[0] if shape else 1)).ravel()


def _store_constant(words: Words, slot: int, declared: Type, value: Value) -> None:
    if form := numeric_form(declared):
        words[_places(declared, slot)] = to_words(np.array(value).ravel(), form[0], "an initializer")
    elif isinstance(value, tuple):
        for part_type, part in zip(part_types(declared), value, strict=True):
            _store_constant(words, slot, part_type, part)
            slot += slot_count_of(part_type)
