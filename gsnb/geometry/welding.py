"""Finding the vertices that lie at the same place, such as the copies along a texture seam or a hard edge."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.arrays import finite_rows, pieces
from gsnb.geometry.topologies import Indices

_SAMPLE_SIZE = 1024
_PRECISION_BITS = 23  # of a float32
_ZERO_STEPS = 16  # a float32 sin(2 pi) is several steps away from zero
# A model whose width is within these shares of its length has other units across it, such as degrees beside metres,
# and so gets a scale of its own there. A thinner one is a straight line.
_NEEDLE_WIDTHS = 2**-32, 2**-10


def weld(positions: NDArray[np.float32]) -> Indices:
    """For each row of `(n, 3)` positions, the first vertex at that place. One with NaN or infinity stands alone."""
    return _weld_chosen(positions, finite_rows(positions), weld_steps(positions))


def weld_line_ends(positions: NDArray[np.float32], lines: Indices) -> Indices:
    """As much of `weld` as `line_adjacency` needs, which for a polyline is very little.

    A vertex stands alone if its number already joins its two segments, and neither is short enough to collapse.
    """
    steps, short = weld_steps(positions), lines
    with np.errstate(invalid="ignore", over="ignore"):
        for coordinates, step in zip(positions.T, steps, strict=True):
            starts, stops = coordinates[short[:, 0]], coordinates[short[:, 1]]
            short = short[np.flatnonzero(np.abs(stops - starts) <= 2 * (_ZERO_STEPS + 1) * step)]
    breaks = np.flatnonzero(lines[1:, 0] != lines[:-1, 1])
    is_chosen = np.zeros(len(positions), bool)
    for vertices in (short, lines[breaks, 1], lines[breaks + 1, 0], lines[:1, 0], lines[-1:, 1]):
        is_chosen[vertices] = True
    return _weld_chosen(positions, is_chosen & finite_rows(positions), steps)


def _weld_chosen(positions: NDArray[np.float32], is_chosen: NDArray[np.bool_], steps: list[float]) -> Indices:
    if not is_chosen.all():
        first, chosen = np.arange(len(positions), dtype=np.uint32), np.flatnonzero(is_chosen).astype(np.uint32)
        first[chosen] = chosen[_weld_chosen(positions.take(chosen, axis=0), is_chosen[chosen], steps)]
        return first
    if not len(positions):
        return np.empty(0, np.uint32)
    first = _snapped_bits(positions[:, 0], steps[0])
    for axis in (1, 2):
        first = first_equal(pair_keys(first, _snapped_bits(positions[:, axis], steps[axis])))
    return first


def pair_keys(high: Indices, low: Indices) -> NDArray[np.uint64]:
    """One sortable number for each pair of 32-bit words."""
    return high.astype(np.uint64) << np.uint64(32) | low


def edge_keys(start: Indices, end: Indices) -> NDArray[np.uint64]:
    """One sortable number for each edge, whichever way it runs."""
    return pair_keys(np.minimum(start, end), np.maximum(start, end))


def first_equal(keys: NDArray[np.uint64]) -> Indices:
    """For each key, the place of the first key that equals it."""
    order, opens = sorted_groups(keys)
    lowest = np.minimum.reduceat(order, np.flatnonzero(opens))
    first, group = np.empty(len(keys), np.uint32), -1
    for piece in pieces(len(keys)):
        groups = group + np.cumsum(opens[piece])
        first[order[piece]], group = lowest[groups], groups[-1]
    return first


def sorted_groups(keys: NDArray[np.uint64]) -> tuple[Indices, NDArray[np.bool_]]:
    """The order that sorts the keys, and which keys in that order differ from the one before."""
    order, opens = np.argsort(keys).astype(np.uint32), np.ones(len(keys), bool)
    for piece in pieces(len(keys) - 1):
        opens[1:][piece] = np.diff(keys[order[piece.start : piece.stop + 1]]) != 0
    return order, opens


def is_collapsed(corners: Indices) -> NDArray[np.bool_]:
    """Which rows of welded lines or triangles name a vertex twice."""
    return np.asarray(np.any([corners[:, k] == corners[:, k - 1] for k in range(corners.shape[1])], axis=0))


def weld_steps(positions: NDArray[np.float32]) -> list[float]:
    """For each axis, the grid to which welding rounds. Positions that are not finite do not count."""
    if not np.isfinite(positions).all():
        positions = positions[finite_rows(positions)]
    if not len(positions):
        return [0.0, 0.0, 0.0]
    # Floats are far finer near zero than across a model, so sin(2 pi) differs from sin(0) and a seam would stay open.
    # Rounding to a float's precision at the model's size closes it. Medians keep a stray vertex from setting that size.
    sample = positions[:: len(positions) // _SAMPLE_SIZE + 1].astype(np.float64)
    offsets = np.abs(sample - np.median(sample, axis=0))
    sizes = np.full(3, size := np.median(offsets.max(axis=1)))
    shorter = np.argsort(offsets.mean(axis=0))[:2]
    if _NEEDLE_WIDTHS[0] * size < (width := np.median(offsets[:, shorter].max(axis=1))) < _NEEDLE_WIDTHS[1] * size:
        sizes[shorter] = width
    return [float(np.exp2(np.floor(np.log2(each)) - _PRECISION_BITS)) if each else 0.0 for each in sizes]


def _snapped_bits(coordinates: NDArray[np.float32], step: float) -> Indices:
    snapped = coordinates + np.float32(0)  # -0.0 becomes 0.0
    for piece in pieces(len(snapped) if step else 0):
        steps = np.rint(snapped[piece] / np.float64(step))
        with np.errstate(over="ignore"):
            snapped[piece] = np.where(np.abs(steps) <= _ZERO_STEPS, 0, steps * step)
    return snapped.view(np.uint32)
