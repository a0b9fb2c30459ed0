"""Where the points of a grid lie along its axes: equal steps, up or down, or coordinates of their own."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.checks import numeric

_EVEN = 1e-4  # of a step. Coordinates that stray less from equal steps are taken as those


class GridAxes(NamedTuple):
    """Point `i` along an axis lies at `first + steps * places[i]`."""

    first: Array
    steps: Array
    places: Array  # (n, 3), rising from 0. A shorter axis is padded with NaN
    has_coordinates: bool  # whether any were given, and not only steps

    @property
    def is_even(self) -> bool:
        return not (np.abs(self.places - np.arange(len(self.places))[:, None]) > _EVEN).any()

    @property
    def least_steps(self) -> Array:
        return np.asarray(np.abs(self.steps) * np.fmin.reduce(np.diff(self.places, axis=0), initial=1))


def grid_axes(spacing: Any, counts: tuple[int, ...]) -> GridAxes:
    """`spacing` is one step, or for each axis a step or its coordinates, as for `np.gradient`."""
    is_for_each = isinstance(spacing, list | tuple) or np.ndim(spacing) > 0
    parts = [numeric(part, "spacing").astype(np.float64) for part in (spacing if is_for_each else [spacing] * 3)]
    if len(parts) not in ((2, 3) if counts[2] == 1 else (3,)):
        raise DataError(
            f"spacing must be one number, or a number or the coordinates for each axis of the {counts} grid, but it "
            f"has {len(parts)} items."
        )
    axes = GridAxes(np.zeros(3), np.ones(3), np.full((max(counts), 3), np.nan), any(part.ndim for part in parts))
    for axis, count in enumerate(counts):
        axes.places[:count, axis] = np.arange(count)
    for axis, (part, count) in enumerate(zip(parts, counts, strict=False)):
        if part.shape not in ((), (count,)):
            raise DataError(
                f"spacing: the grid has {count:,} points along {'xyz'[axis]}, but the coordinates for them have the "
                f"shape {part.shape}."
            )
        steps = np.diff(part) if part.ndim else part
        if not (np.isfinite(part).all() and ((steps > 0).all() or (steps < 0).all())):
            raise DataError(
                f"spacing must be a finite step that is not zero, or coordinates that only rise or only fall, but "
                f"along {'xyz'[axis]} it is {part}."
            )
        axes.steps[axis] = steps.mean() if steps.size else 1
        if part.ndim:
            axes.first[axis], axes.places[:count, axis] = part[0], (part - part[0]) / axes.steps[axis]
    return axes
