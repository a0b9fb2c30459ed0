"""Stored words as numpy arrays."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.schedule.types import DTYPES, Array, Matrix, Scalar, Struct, Type, Vector, scalar_count
from gsnb.schedule.vertex_layout import Field


def decode_field(rows: NDArray[np.uint32], field: Field) -> NDArray[Any]:
    """One value for each row. A matrix is `[row, column]`, and a struct is a structured array."""
    return _decode(rows[..., field.offset : field.offset + field.words], field.type)


def _decode(words: NDArray[np.uint32], value_type: Type) -> NDArray[Any]:
    leading = words.shape[:-1]
    match value_type:
        case Scalar(kind) | Vector(kind):
            values = words != 0 if kind == "bool" else words.view(DTYPES[kind])
            return values[..., 0] if isinstance(value_type, Scalar) else values
        case Matrix(columns, rows):
            return words.view(np.float32).reshape(*leading, columns, rows).swapaxes(-1, -2)
        case Array(element, length):
            return _decode(words.reshape(*leading, length or 0, scalar_count(element)), element)
    assert isinstance(value_type, Struct)
    members, offset = {}, 0
    for name, member in value_type.members:
        members[name] = decode_field(words, Field(name, member, offset))
        offset += scalar_count(member)
    result = np.empty(leading, [(name, array.dtype, array.shape[len(leading) :]) for name, array in members.items()])
    for name, array in members.items():
        result[name] = array
    return result
