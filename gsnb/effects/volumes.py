"""Surfaces from 3-D arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from gsnb.effects.arguments import number, vector
from gsnb.effects.building import build, bundled, ready_made
from gsnb.effects.cube_cases import case_table
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, numeric
from gsnb.geometry.primitives import Primitives
from gsnb.runtime.textures import Texture
from gsnb.scene.effect import Effect

_BLOCK = 4  # cells along each side, as in isosurface_blocks.geom and isosurface_cells.geom


@ready_made
def isosurface(
    volume: Any,
    level: float | None = None,
    *,
    spacing: Any = 1.0,
    origin: Any = (0, 0, 0),
    inside: str | None = None,
    **options: Any,
) -> Effect:
    """The surface on which a 3-D array equals `level`, by marching cubes. It is closed except at the array's sides.

    Args:
        volume: `volume[i, j, k]` lies at `origin + spacing * (i, j, k)`.
        level: by default 0 if the values have both signs, or else the middle of their range.
        spacing: one number, or one for each axis.
        inside: "above" or "below" the level. By default, whichever the array's sides are mostly not.
        options: those of `gsnb.Effect`, such as `material`.
    """
    values = numeric(volume, "volume")
    if values.ndim != 3 or min(values.shape) < 2:
        raise DataError(f"volume must be a 3-D array of at least 2 x 2 x 2, but its shape is {values.shape}.")
    if not (inside is None or (isinstance(inside, str) and inside in ("above", "below"))):
        raise DataError(f"inside must be 'above', 'below' or None, but got {inside!r}.")
    steps = vector([spacing] * 3 if numeric(spacing, "spacing").ndim == 0 else spacing, "spacing")
    if (steps <= 0).any():
        raise DataError(f"spacing must be one or three numbers above zero, but got {spacing!r}.")
    with np.errstate(over="ignore"):
        values = values.astype(np.float32, copy=False)
    ranges = np.stack([_over_blocks(np.minimum, values), _over_blocks(np.maximum, values)], axis=-1)
    low, high = float(ranges.min()), float(ranges.max())
    if not np.isfinite(high - low):
        raise DataError("volume must hold finite numbers, but has NaN or infinity. See numpy.nan_to_num.")
    level = number(level, "level", default=0.0 if low < 0 < high else (low + high) / 2)

    texture = Texture(values, filter="nearest")
    everywhere = Primitives({}, topology="points", count=ranges.size // 2)
    blocks = _step("blocks", everywhere, {"ranges": Texture(ranges, filter="nearest")})
    cells = _step("cells", blocks, {"volume": texture})
    uniforms = {
        "level": level,
        "volume": texture,
        "cases": case_table(),
        "spacing": steps,
        "origin": vector(origin, "origin"),
        "insideIsAbove": inside == "above" if inside else _sides_are_below(values, level),
    }
    slider = {"level": (low, high) if low < high else (low - 1 - abs(low), high + 1 + abs(high))}
    hidden = ("spacing", "origin", "insideIsAbove")
    effect = build("isosurface", bundled("isosurface.geom"), cells, uniforms, options, ranges=slider, hidden=hidden)
    for step in (blocks, cells):
        effect.uniforms.lead(step.uniforms)
    return effect


def _step(name: str, data: Primitives | Effect, uniforms: dict[str, Texture]) -> Effect:
    return build(name, bundled(f"isosurface_{name}.geom"), data, uniforms, {}, hidden=["level"])


def _over_blocks(combine: np.ufunc, values: Array) -> Array:
    """Reduces each block, with the points that it shares with the next ones."""
    for axis in range(3):
        values = values.swapaxes(0, axis)
        result = values[:-1:_BLOCK].copy(order="K")
        for offset in range(1, _BLOCK + 1):
            part = values[offset::_BLOCK][: len(result)]
            combine(result[: len(part)], part, out=result[: len(part)])
        values = result.swapaxes(0, axis)
    return values


def _sides_are_below(values: Array, level: float) -> bool:
    sides = np.concatenate([values.take([0, -1], axis).ravel() for axis in range(3)])
    return bool(np.mean(sides > level) <= 0.5)
