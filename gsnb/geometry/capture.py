"""Checking the attributes and indices of `Primitives`, and copying them into the 32-bit forms that a GPU reads."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, frozen
from gsnb.geometry.checks import numeric
from gsnb.geometry.roles import attribute_role
from gsnb.geometry.topologies import DRAW_MODES, RESTART, Indices, draw_mode


def checked_attributes(attributes: Mapping[str, ArrayLike], argument: str) -> dict[str, Array]:
    """A mapping's values as arrays, which must all have the same length."""
    if not isinstance(attributes, Mapping):
        raise DataError(
            f"{argument} must map names to arrays, as in {{'positions': xyz}}, but got {type(attributes).__name__}."
        )
    arrays = {name: _checked_attribute(name, value, f"{argument}[{name!r}]") for name, value in attributes.items()}
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{name!r} has {len(array)}" for name, array in arrays.items())
        raise DataError(f"{argument} must all have the same number of rows, but {lengths}.")
    return arrays


def _checked_attribute(name: object, value: ArrayLike, label: str) -> Array:
    if not isinstance(name, str):
        raise DataError(f"{label}: the name of an attribute must be a str, but got {type(name).__name__}.")
    array = numeric(value, label)
    if name in ("positions", "normals") and array.shape == (0,):
        array = array.reshape(0, 3)
    if array.ndim == 0 or 0 in array.shape[1:] or (array.ndim > 2 and array.shape[-1] > 4):
        raise DataError(f"{label} must have a scalar, vector, matrix or array in each row; its shape is {array.shape}.")
    if name in ("positions", "normals") and array.shape[1:] not in ((1,), (2,), (3,), (4,)):
        raise DataError(f"{label} must have one row of up to 4 numbers for each vertex; its shape is {array.shape}.")
    is_bytes = np.uint8 in (array.dtype, getattr(value, "dtype", None))  # masked bytes are floats by now
    return array / np.float32(255) if is_bytes and attribute_role(name) == "colors" else array


def gpu_copy(array: Array, label: str) -> Array:
    """A read-only copy in the 32-bit type that a shader reads."""
    try:
        with np.errstate(over="raise"):
            return frozen(np.array(array, _gpu_dtype(array, label), order="C"))
    except FloatingPointError:
        raise DataError(f"{label} holds numbers that are too large for a 32-bit float.") from None


def _gpu_dtype(array: Array, label: str) -> type[np.generic]:
    if array.dtype.kind == "f":
        return np.float32
    low, high = int(array.min(initial=0)), int(array.max(initial=0))
    if array.dtype.kind == "i" and low >= -(2**31) and high < 2**31:
        return np.int32
    if low >= 0 and high < 2**32:
        return np.uint32
    raise DataError(f"{label} holds integers from {low} to {high}, which do not fit in 32 bits. Pass them as floats.")


def capture_indices(
    indices: ArrayLike, topology: str, vertex_count: int | None, patch_size: int | None = None
) -> Indices:
    """A read-only copy of the indices. Rows that are strips are joined with restarts; rows of a list stay rows."""
    array = numeric(indices, "indices")
    group = draw_mode(topology, patch_size).group
    if array.ndim not in (1, 2):
        raise DataError(f"indices must be flat or have the shape (n, k), but their shape is {array.shape}.")
    if array.ndim == 2 and array.size and patch_size not in (None, array.shape[1]):
        raise DataError(f"indices have {array.shape[1]} columns, but patch_size is {patch_size}.")
    if array.ndim == 2 and array.size and group not in (None, 1, array.shape[1]):
        fitting = " or ".join(repr(name) for name, mode in DRAW_MODES.items() if mode.group == array.shape[1])
        hint = f" Did you mean topology={fitting}?" if fitting else ""
        raise DataError(f"indices have {array.shape[1]} columns, but topology {topology!r} takes {group}.{hint}")
    if array.dtype.kind == "b" or (array.dtype.kind == "f" and (array != np.floor(array)).any()):
        raise DataError(f"indices must be whole numbers, but got values of dtype {array.dtype} that are not.")
    _check_range(array, RESTART if vertex_count is None else vertex_count)
    captured = (array.astype(np.int64) if array.dtype.kind == "f" else array).astype(np.uint32, order="C")
    if array.ndim == 2 and group is None:
        captured = np.pad(captured, ((0, 0), (0, 1)), constant_values=RESTART).ravel()[:-1]
    return frozen(captured)


def _check_range(indices: Array, vertex_count: int) -> None:
    if not indices.size or (indices.min() >= 0 and indices.max().item() < vertex_count):
        return
    values = indices.astype(np.float64)
    wrong = ((values < 0) | (values >= vertex_count)) & (values != -1) & (values != RESTART)
    if wrong.any():
        place = tuple(np.argwhere(wrong)[0])
        raise DataError(
            f"indices[{', '.join(map(str, place))}] is {indices[place]}, which is out of range for {vertex_count} "
            "vertices. Indices count from 0, and -1 or 0xFFFFFFFF restarts a strip."
        )
