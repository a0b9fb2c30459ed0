"""Finding the vertices that lie at the same place, such as the copies along a texture seam or a hard edge."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.topologies import Indices

_SAMPLE_SIZE = 1024
_PRECISION_BITS = 23  # of a float32
_ZERO_STEPS = 16  # a float32 sin(2 pi) is several steps away from zero


def weld(positions: NDArray[np.float32]) -> Indices:
    """For each row of `(n, 3)` positions, the first vertex at that place. One with NaN or infinity stands alone."""
    first = np.arange(len(positions), dtype=np.uint32)
    finite = np.flatnonzero(np.isfinite(positions).all(axis=1))
    if len(finite):
        x, y, z = _snapped(positions[finite]).view(np.uint32).T
        same_xy = first_equal(pair_keys(x, y))
        first[finite] = finite[first_equal(pair_keys(same_xy, z))]
    return first


def pair_keys(high: Indices, low: Indices) -> NDArray[np.uint64]:
    """One sortable number for each pair of 32-bit words."""
    return high.astype(np.uint64) << np.uint64(32) | low


def edge_keys(start: Indices, end: Indices) -> NDArray[np.uint64]:
    """One sortable number for each edge, whichever way it runs."""
    return pair_keys(np.minimum(start, end), np.maximum(start, end))


def sort_into_groups(keys: NDArray[np.uint64]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """The order that sorts the keys, and the start and size of each group of equal keys in that order."""
    order = np.argsort(keys)
    ordered = keys[order]
    opens = np.ones(len(keys), bool)
    opens[1:] = ordered[1:] != ordered[:-1]
    starts = np.flatnonzero(opens)
    return order, starts, np.diff(starts, append=len(keys))


def first_equal(keys: NDArray[np.uint64]) -> Indices:
    """For each key, the place of the first key that equals it."""
    order, starts, sizes = sort_into_groups(keys)
    first = np.empty(len(keys), np.uint32)
    first[order] = np.repeat(np.minimum.reduceat(order, starts), sizes)
    return first


def is_collapsed(corners: Indices) -> NDArray[np.bool_]:
    """Which rows of welded lines or triangles name a vertex twice."""
    return np.asarray((corners == np.roll(corners, 1, axis=1)).any(axis=1))


def _snapped(positions: NDArray[np.float32]) -> NDArray[np.float32]:
    # Floats are far finer near zero than across a model, so sin(2 pi) differs from sin(0) and a seam would stay open.
    # Rounding to a float's precision at the model's size closes it. Medians keep a stray vertex from setting that size.
    sample = positions[:: len(positions) // _SAMPLE_SIZE + 1].astype(np.float64)
    size = np.median(np.abs(sample - np.median(sample, axis=0)).max(axis=1))
    if size:
        step = np.exp2(np.floor(np.log2(size)) - _PRECISION_BITS)
        steps = np.rint(positions / step)
        steps[np.abs(steps) <= _ZERO_STEPS] = 0
        with np.errstate(over="ignore"):
            positions = (steps * step).astype(np.float32)
    return positions + np.float32(0)  # -0.0 becomes 0.0
