"""A user's numbers as the 32-bit words that a shader reads."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gsnb.errors import DataError
from gsnb.schedule.types import Array, Kind, Matrix, Scalar, Type, Vector

Words: TypeAlias = NDArray[np.uint32]


def to_words(numbers: NDArray[Any], kind: Kind, label: str) -> Words:
    """The bits of real numbers as `kind`, in the same shape. What would change its value is refused."""
    if kind == "bool":
        return np.asarray(numbers != 0, np.uint32)
    if kind == "float":
        with np.errstate(over="ignore"):
            return numbers.astype(np.float32).view(np.uint32)
    low, high = (-(2**31), 2**31 - 1) if kind == "int" else (0, 2**32 - 1)
    if numbers.dtype.kind == "f" and not (whole := numbers == np.floor(numbers)).all():
        raise DataError(f"{label} takes whole numbers, but got {numbers[~whole].flat[0]}.")
    for extreme in (numbers.min(initial=0).item(), numbers.max(initial=0).item()):
        if not low <= extreme <= high:
            raise DataError(f"{label} takes numbers from {low} to {high}, but got {extreme}.")
    return numbers.astype(np.int64).astype(np.uint32)


def numeric_form(value_type: Type) -> tuple[Kind, tuple[int, ...]] | None:
    """The kind and numpy shape of a scalar, vector or matrix, or of an array of those. A matrix is (rows, columns)."""
    match value_type:
        case Scalar(kind):
            return kind, ()
        case Vector(kind, size):
            return kind, (size,)
        case Matrix(columns, rows):
            return "float", (rows, columns)
        case Array(element, length) if form := numeric_form(element):
            return form[0], (length or 0, *form[1])
    return None


def innermost(value_type: Type) -> Type:
    """What an array, or an array of arrays, is made of."""
    return innermost(value_type.element) if isinstance(value_type, Array) else value_type
