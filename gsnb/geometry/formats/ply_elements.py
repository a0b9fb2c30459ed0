"""The tables of a PLY file, whatever they mean."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.formats.text import parse_numbers, plain_text, quoted
from gsnb.geometry.polygons import places_in_runs

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_OLD_TYPE_NAMES = {"char": "int8", "uchar": "uint8", "short": "int16", "ushort": "uint16", "int": "int32"}
_OLD_TYPE_NAMES |= {"uint": "uint32", "float": "float32", "double": "float64"}
_TYPES = _OLD_TYPE_NAMES | {name: name for name in (*_OLD_TYPE_NAMES.values(), "int64", "uint64")}
_STRUCT_CODES = {"i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q", "u8": "Q", "f4": "f"}


class Property(NamedTuple):
    dtype: np.dtype[Any]
    length_dtype: np.dtype[Any] | None  # of a list


@dataclass
class Element:
    """A table. A list property has the items of all rows in `values`, and how many each row has in `lengths`."""

    name: str
    count: int
    properties: dict[str, Property] = field(default_factory=dict)
    values: dict[str, Array] = field(default_factory=dict)
    lengths: dict[str, Array] = field(default_factory=dict)


def read_elements(content: bytes) -> dict[str, Element]:
    if not re.search(rb"format\s+binary", content):
        content = plain_text(content)
    if not re.match(rb"(\xef\xbb\xbf)?\s*ply\s", content, re.IGNORECASE):
        raise DataError("it does not start with 'ply'.")
    if not (end := re.search(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r)", content)):
        raise DataError("it has no 'end_header' line.")
    encoding, elements = _parse_header(content[: end.start()])
    data = content[end.end() :]
    if encoding == "ascii":
        above = content.count(b"\n", 0, end.end())
        data = parse_numbers(data, np.float64, lambda line: f"line {above + line + 1}").tobytes()
    body = _Body(data, _BYTE_ORDERS[encoding], is_text=encoding == "ascii")
    for element in elements:
        body.read(element)
    if (rest := data[body.offset :]) and (body.is_text or rest.strip(b"\0 \r\n")):
        raise DataError("it holds more than its header promises.")
    return {element.name.lower(): element for element in elements}


def _parse_header(header: bytes) -> tuple[str, list[Element]]:
    encoding, elements = None, list[Element]()
    for line in header.splitlines():
        match line.decode(errors="replace").split():
            case ["format", name, *_] if name in _BYTE_ORDERS:
                encoding = name
            case ["element", name, count] if count.isdecimal():
                elements.append(Element(name, int(count)))
            case ["property", "list", length, kind, name] if elements and {length, kind} <= _TYPES.keys():
                _add_property(elements[-1], name, Property(np.dtype(_TYPES[kind]), np.dtype(_TYPES[length])))
            case ["property", kind, *name] if elements and name and kind in _TYPES:
                _add_property(elements[-1], " ".join(name), Property(np.dtype(_TYPES[kind]), None))
            case ["format" | "element" | "property", *_]:
                raise DataError(f"the line {quoted(line)} of its header cannot be understood.")
    if encoding is None:
        raise DataError("its header has no 'format' line.")
    if len({element.name.lower() for element in elements}) < len(elements):
        raise DataError("its header has two elements of the same name.")
    return encoding, elements


def _add_property(element: Element, name: str, kind: Property) -> None:
    if name in element.properties:
        raise DataError(f"its header gives {element.name!r} the property {name!r} twice.")
    element.properties[name] = kind


class _Body:
    """The rows after the header. Those of a text file are its numbers as float64, which keeps all their digits."""

    def __init__(self, data: bytes, byte_order: str, *, is_text: bool) -> None:
        self._data, self._byte_order, self.is_text = data, byte_order, is_text
        self.offset = 0

    def _stored(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        return np.dtype(np.float64) if self.is_text else np.dtype(self._byte_order + dtype.str[1:])

    def _view(self, dtype: np.dtype[Any], offset: int, shape: tuple[int, ...], *strides: int) -> Array:
        return np.ndarray(shape, self._stored(dtype), self._data, offset, strides)

    def read(self, element: Element) -> None:
        if not element.properties:
            return
        if not (element.count and self._read_equal_rows(element)):
            self._read_ragged_rows(element)
        for name, values in element.values.items():
            element.values[name] = np.ascontiguousarray(values, values.dtype.newbyteorder("=")).ravel()

    def _read_equal_rows(self, element: Element) -> bool:
        """Reads the element if all its lists are as long as in the first row, as they nearly always are."""
        first_lengths, end = self._walk(element, 1)
        stride = end - self.offset
        if self.offset + stride * element.count > len(self._data):
            return False
        offset = self.offset
        for name, (dtype, length_dtype) in element.properties.items():
            length, size = 1, self._stored(dtype).itemsize
            if length_dtype is not None:
                length = int(first_lengths[name][0])
                if (self._view(length_dtype, offset, (element.count,), stride) != length).any():
                    return False
                element.lengths[name] = np.full(element.count, length)
                offset += self._stored(length_dtype).itemsize
            element.values[name] = self._view(dtype, offset, (element.count, length), stride, size)
            offset += length * size
        self.offset += stride * element.count
        return True

    def _read_ragged_rows(self, element: Element) -> None:
        element.lengths, end = self._walk(element, element.count)
        spans = {}  # the bytes that each property takes in each row
        for name, (dtype, length_dtype) in element.properties.items():
            items = element.lengths.get(name, np.ones(element.count, np.intp)) * self._stored(dtype).itemsize
            spans[name] = items + (0 if length_dtype is None else self._stored(length_dtype).itemsize)
        strides = np.sum(list(spans.values()), axis=0)
        ends = self.offset + np.cumsum(strides) - strides
        for name, (dtype, _) in element.properties.items():
            ends, size = ends + spans[name], self._stored(dtype).itemsize
            lengths = element.lengths.get(name, np.ones(element.count, np.intp))
            row, place = places_in_runs(lengths)
            at_any_byte = self._view(dtype, 0, (max(len(self._data) - size + 1, 0),), 1)
            element.values[name] = at_any_byte[(ends - lengths * size)[row] + place * size]
        self.offset = end

    def _walk(self, element: Element, count: int) -> tuple[dict[str, Array], int]:
        """The lengths of the lists in the first `count` rows, and where those rows end."""
        # For each list: the bytes before it, a reader of its length, the size of that and of an item, and its lengths.
        lists: dict[str, tuple[int, Callable[[bytes, int], tuple[Any, ...]], int, int, list[int]]] = {}
        gap = 0
        for name, (dtype, length_dtype) in element.properties.items():
            if length_dtype is None:
                gap += self._stored(dtype).itemsize
            else:
                length = struct.Struct(self._byte_order + _STRUCT_CODES.get(self._stored(length_dtype).str[1:], "d"))
                lists[name], gap = (gap, length.unpack_from, length.size, self._stored(dtype).itemsize, []), 0
        data, offset, steps = self._data, self.offset, tuple(lists.values())
        problem = f"its header promises {element.count:,} rows of {element.name!r}, but it has"
        if not lists and offset + gap * count > len(data):
            raise DataError(f"{problem} {(len(data) - offset) // gap:,}.")
        for row in range(count if lists else 0):
            for before, unpack, length_size, item_size, lengths in steps:
                if offset + before + length_size > len(data):
                    raise DataError(f"{problem} {row:,}.")
                (items,) = unpack(data, offset + before)
                if items < 0 or items % 1:
                    raise DataError(f"row {row + 1:,} of {element.name!r} has a list of {items:g} items.")
                lengths.append(int(items))
                offset += before + length_size + lengths[-1] * item_size
            if (offset := offset + gap) > len(data):
                raise DataError(f"{problem} {row:,}.")
        found = {name: np.array(step[-1], np.intp) for name, step in lists.items()}
        return found, offset if lists else offset + gap * count
