"""Helpers for numpy arrays."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
LARGEST_FLOAT = float(np.finfo(np.float32).max)


def pieces(count: int, size: int = 65536) -> Iterator[slice]:
    """Runs of rows that are short enough for the arrays made along the way to take little memory."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def over_blocks(combine: np.ufunc, values: Array, cells: int) -> Array:
    """Reduces each block of a grid, so many cells a side, with the points that it shares with the next ones."""
    for axis in range(values.ndim):
        values = values.swapaxes(0, axis)
        result = combine(values[:-1:cells], values[1::cells])
        for offset in range(2, cells + 1):
            part = values[offset::cells][: len(result)]
            combine(result[: len(part)], part, out=result[: len(part)])
        values = result.swapaxes(0, axis)
    return values


def frozen(array: Array) -> Array:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array


def columns(array: Array, fill: tuple[float, ...], dtype: type[np.floating[Any]] = np.float32) -> Array:
    """Rows of `len(fill)` floats: longer rows are cut, and shorter ones are completed from `fill`."""
    given = array.reshape(len(array), int(np.prod(array.shape[1:])))[:, : len(fill)]
    if missing := fill[given.shape[1] :]:
        given = np.hstack([given, np.tile(missing, (len(given), 1))])
    return np.ascontiguousarray(given, dtype)


def records(*fields: tuple[str, Array]) -> bytes:
    """The rows of several arrays, each in its dtype, interleaved without padding."""
    layout = np.dtype([(f"f{i}", dtype, array.shape[1:]) for i, (dtype, array) in enumerate(fields)])
    return np.rec.fromarrays([array for _, array in fields], dtype=layout).tobytes()


def finite_rows(array: Array) -> NDArray[np.bool_]:
    """Which rows of an `(n, k)` array hold no NaN or infinity. Column by column is far quicker than `all(axis=1)`."""
    return np.asarray(np.all([np.isfinite(column) for column in array.T], axis=0))


def row_lengths(rows: Array) -> Array:
    """As `np.linalg.norm(rows, axis=1)`. Column by column is far quicker."""
    return np.asarray(np.sqrt(sum(column * column for column in rows.T)))
