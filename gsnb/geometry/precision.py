"""Telling when float32 would visibly ruin numbers that are far from zero for how little they differ."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

NO_ORIGIN = np.zeros(3)
NO_ORIGIN.flags.writeable = False

_SAMPLE_SIZE = 1024
_STEPS_ACROSS = 2**14  # with fewer float32 steps across a model, a close-up shows them
_MAP_DISTANCE, _MAP_SIZES = 2**17, 16  # beyond this, map coordinates lose centimetres, however wide the area is
_NOISE = 2**-40  # values that differ by a smaller share than this are one value, rounded differently in float64
_VISIBLE_ERROR = 2**-12  # of an attribute's range
_LEAST_OFFSET = 256  # smaller values that hardly differ are a constant, such as the normal of a flat surface


def origin_for(positions: NDArray[Any]) -> NDArray[np.float64]:
    """A round point amid the positions if they are too far from zero for float32, else zero."""
    if _fits_float32(positions.dtype) or not positions.size:
        return NO_ORIGIN
    rows = positions.reshape(len(positions), -1)
    # Most data is near zero, which a sample is enough to show.
    for points in (rows[:: len(rows) // _SAMPLE_SIZE + 1, :3], rows[:, :3]):
        box = _box_without_strays(points)
        if box is not None and not _is_far(box):
            return NO_ORIGIN
    if box is None or (rows[:, 3:] != 1).any():
        return NO_ORIGIN
    # A multiple of a power of two is subtracted without rounding.
    step = np.exp2(np.floor(np.log2(_size(box) or 1)) - 3)
    return np.pad(np.rint(box.mean(axis=0) / step) * step + 0.0, (0, 3 - box.shape[1]))


def loses_detail(values: NDArray[Any]) -> bool:
    """Whether rounding to float32 moves any column's values by a visible share of their range, as with timestamps."""
    if _fits_float32(values.dtype) or not values.size or _largest(values) < _LEAST_OFFSET:
        return False
    for column in values.reshape(len(values), -1).T:
        finite = column[np.isfinite(column)].astype(np.float64)
        distance, error = _largest(finite), _largest(finite - finite.astype(np.float32))
        if distance >= _LEAST_OFFSET and distance * _NOISE < np.ptp(finite) < error / _VISIBLE_ERROR:
            return True
    return False


def _fits_float32(dtype: np.dtype[Any]) -> bool:
    return bool(np.can_cast(dtype, np.float32))


def _largest(values: NDArray[Any]) -> float:
    """The largest magnitude, leaving out NaN."""
    return max(float(np.fmax.reduce(values, None, initial=0)), -float(np.fmin.reduce(values, None, initial=0)))


def _box_without_strays(points: NDArray[Any]) -> NDArray[np.float64] | None:
    """A few points at zero, which often stand for no data, must not pass for the size of a far model."""
    usable = points[(np.abs(points) <= np.finfo(np.float32).max).all(axis=1)].astype(np.float64)
    ranks = [strays := len(usable) // 100, len(usable) - 1 - strays]
    return np.partition(usable, ranks, axis=0)[ranks] if len(usable) else None


def _size(box: NDArray[np.float64]) -> float:
    size = float((box[1] - box[0]).max())
    return size if size > _largest(box) * _NOISE else 0.0


def _is_far(box: NDArray[np.float64]) -> bool:
    distance, size = _largest(box), _size(box)
    if distance >= max(_MAP_DISTANCE, _MAP_SIZES * size):
        return True
    return 0 < size < _STEPS_ACROSS * float(np.spacing(np.float32(distance)))
