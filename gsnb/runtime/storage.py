"""The contents of a storage buffer, from bytes, an array, a structured array or a mapping of its members."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.errors import DataError, suggestion
from gsnb.geometry.checks import numeric
from gsnb.runtime.pygfx_resources import buffer_contents
from gsnb.runtime.words import Words, form_of, item_width, numeric_form, refuse_lost_detail, to_words
from gsnb.schedule import buffer_layout
from gsnb.schedule.interface import Uniform
from gsnb.schedule.types import Array, Kind, Matrix, Scalar, Struct, Type, Vector, innermost, nested_types, scalar_count

_WIDEST_ROW = 16


def buffer_words(buffer: Uniform, value: Any) -> Words:
    """A value with the shape or field names of the declaration is laid out by its rules; others go in as they are."""
    assert buffer.buffer
    label, packing = f"the buffer '{buffer.name}'", buffer.buffer.packing
    start, last = _last_member(buffer.type, packing)
    is_open = isinstance(last, Array) and last.length is None
    if isinstance(value, Mapping) and isinstance(buffer.type, Struct) and len(buffer.type.members) == len(value) == 1:
        only = value.get(buffer.type.members[0][0])
        value = only if _is_plain_list(buffer.type, packing, only) and _follows(buffer.type, only, label) else value
    if isinstance(value, bytes | bytearray | memoryview):
        words = _by_columns(buffer, _raw(bytes(value), label))
    elif isinstance(value, Mapping) or (
        _follows(buffer.type, value, label) and not _is_plain_list(buffer.type, packing, value)
    ):
        pieces = list(_place(buffer.type, value, np.zeros((), np.int64), packing, label))
        words = np.zeros(max((int(places.max(initial=-1)) + 1 for places, _ in pieces), default=0), np.uint32)
        for places, piece in pieces:
            words[places] = piece
        # The padding after the last element counts toward the length that the shader sees.
        words = np.pad(words, (0, min(start - len(words), 0) % buffer_layout.stride(last, packing) if is_open else 0))
    elif field_names(value):
        words = _by_columns(buffer, _raw(value.tobytes(), label))
    else:
        numbers = numeric(value, label)
        if (kind := _flat_kind(buffer.type, numbers)) == "float":
            refuse_lost_detail(*_flat_items(buffer.type, packing, numbers), label)
        words = _by_columns(buffer, to_words(numbers, kind, label).ravel())
    least = start if is_open else buffer_layout.size(buffer.type, packing)
    return np.pad(words, (0, max(least - len(words), 0)))


def _last_member(declared: Type, packing: str) -> tuple[int, Type]:
    """The word at which it starts, and its type. A buffer that is no struct is its own last member."""
    if isinstance(declared, Struct):
        return buffer_layout.member_offsets(declared, packing)[-1], declared.members[-1][1]
    return 0, declared


def current_contents(value: Any, label: str) -> Any:
    """A buffer's value, with an array in place of each `pygfx.Buffer`. Whoever holds one has imported pygfx."""
    if isinstance(value, Mapping):
        return {name: current_contents(member, label) for name, member in value.items()}
    if not ((pygfx := sys.modules.get("pygfx")) and isinstance(value, pygfx.Buffer)):
        return value
    if (contents := buffer_contents(value)) is None:
        raise DataError(f"{label} got a pygfx.Buffer that cannot be read. Make it with data, or give it a format.")
    return contents


def _is_plain_list(declared: Type, packing: str, value: Any) -> bool:
    """Whether an array and the buffer are both just scalars or vectors with no gaps, so that nothing needs placing."""
    if isinstance(declared, Struct) and len(declared.members) == 1 and not declared.placement:
        declared = declared.members[0][1]
    if not (isinstance(declared, Array) and declared.length is None and isinstance(declared.element, Scalar | Vector)):
        return False
    is_gapless = buffer_layout.stride(declared, packing) == scalar_count(declared.element)
    return is_gapless and isinstance(value, np.ndarray) and not field_names(value)


def _by_columns(buffer: Uniform, raw: Words) -> Words:
    order = buffer.buffer.row_major_order if buffer.buffer else ()
    return np.pad(raw, (0, -len(raw) % len(order))).reshape(-1, len(order))[:, order].ravel() if order else raw


def _raw(contents: bytes, label: str) -> Words:
    if len(contents) % 4:
        raise DataError(f"{label} holds 4-byte words, but got {len(contents)} bytes.")
    return np.frombuffer(contents, np.uint32)


def field_names(value: Any) -> tuple[str, ...]:
    return getattr(getattr(value, "dtype", None), "names", None) or ()


def _follows(declared: Type, value: Any, label: str) -> bool:
    """Whether the value has the structure of the declaration."""
    inner = innermost(declared)
    if isinstance(inner, Struct):
        if isinstance(value, list | tuple) and value and isinstance(value[0], Mapping):
            return True
        if field_names(value) and set(field_names(value)) <= set(dict(inner.members)):
            return True
        return inner is declared and len(inner.members) == 1 and _follows(inner.members[0][1], value, label)
    form = numeric_form(declared)
    if form is None or field_names(value):
        return False
    shape = numeric(value, label).shape
    return len(shape) == len(form[1]) and shape[1:] == form[1][1:]


def _flat_kind(declared: Type, numbers: NDArray[Any]) -> Kind:
    if len(found := {form[0] for form in map(numeric_form, nested_types(declared)) if form}) == 1:
        return found.pop()
    return "float" if numbers.dtype.kind == "f" else "int" if numbers.dtype.kind == "i" else "uint"


def _flat_items(declared: Type, packing: str, numbers: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """Of numbers that go in as they are: those of the array that ends the buffer, and how many one item has."""
    start, declared = _last_member(declared, packing)
    width = buffer_layout.stride(declared, packing) if isinstance(declared, Array) else max(numbers.size, 1)
    if width == 1 and numbers.ndim > 1 and len(numbers) > 1 and 1 < numbers.shape[-1] <= _WIDEST_ROW:
        return numbers, numbers.shape[-1]  # rows of a table, which the shader takes apart itself
    return numbers.reshape(-1)[start:], width


def _place(
    declared: Type, value: Any, starts: NDArray[np.int64], packing: str, label: str
) -> Iterator[tuple[NDArray[np.int64], Words]]:
    """Word positions and their contents, for as many values of `declared` as there are `starts`."""
    if isinstance(declared, Struct):
        yield from _place_members(declared, value, starts, packing, label)
        return
    if isinstance(declared, Array):
        count, column = declared.length, value
        while isinstance(column, Mapping) and column:
            column = next(iter(column.values()))
        if starts.ndim == 0 and isinstance(column, Sized) and (count is None or len(column) < count):
            count = len(column)
        steps = np.arange(count or 0) * buffer_layout.stride(declared, packing)
        yield from _place(declared.element, value, starts[..., None] + steps, packing, label)
        return
    kind, shape = form_of(declared)
    numbers = numeric(value, label)
    if numbers.shape != starts.shape + shape and numbers.size + starts.size:
        raise DataError(f"{label} takes the shape {starts.shape + shape}, but got {numbers.shape}.")
    if kind == "float":
        refuse_lost_detail(numbers, item_width(declared), label)
    places = starts[..., None] + np.arange(shape[0]) if shape else starts
    if isinstance(declared, Matrix):
        places = places[..., None] + np.arange(declared.columns) * buffer_layout.stride(declared, packing)
    yield places, to_words(numbers, kind, label).reshape(places.shape)


def _place_members(
    struct: Struct, value: Any, starts: NDArray[np.int64], packing: str, label: str
) -> Iterator[tuple[NDArray[np.int64], Words]]:
    types = dict(struct.members)
    offsets = dict(zip(types, buffer_layout.member_offsets(struct, packing), strict=True))
    if starts.ndim and isinstance(value, list | tuple) and all(isinstance(item, Mapping) for item in value):
        if any(item.keys() != value[0].keys() for item in value):
            raise DataError(f"{label}: every item of the list must have the same keys.")
        value = {name: [item[name] for item in value] for name in (value[0] if value else ())}
    elif field_names(value) and set(field_names(value)) <= set(types):
        value = {name: value[name] for name in field_names(value)}
    elif not isinstance(value, Mapping):
        if len(types) > 1:
            raise DataError(f"{label} takes a mapping or a structured array with the members {', '.join(types)}.")
        value = dict.fromkeys(types, value)
    for name, member in value.items():
        if name not in types:
            raise DataError(f"{label} has no member {name!r}.{suggestion(str(name), types)}")
        yield from _place(
            types[name], member, np.asarray(starts + offsets[name]), packing, f"{label}, member '{name}',"
        )
