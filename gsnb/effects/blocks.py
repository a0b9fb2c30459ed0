"""Summaries of the square or cubic blocks of a grid."""

from __future__ import annotations

import numpy as np

from gsnb.geometry.arrays import Array


def over_blocks(combine: np.ufunc, values: Array, cells: int) -> Array:
    """Reduces each block of so many cells a side, with the points that it shares with the next ones."""
    for axis in range(values.ndim):
        values = values.swapaxes(0, axis)
        result = values[:-1:cells].copy(order="K")
        for offset in range(1, cells + 1):
            part = values[offset::cells][: len(result)]
            combine(result[: len(part)], part, out=result[: len(part)])
        values = result.swapaxes(0, axis)
    return values
