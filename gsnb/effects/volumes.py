"""Surfaces from 3-D arrays."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from gsnb.effects.building import BundledEffect, build, ready_made
from gsnb.effects.cube_cases import case_table
from gsnb.effects.parameters import Parameter, checking, hidden, place
from gsnb.effects.programs import bundled, variant
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, over_blocks
from gsnb.geometry.checks import choice, finite_range, number, numeric, vector
from gsnb.geometry.precision import NO_ORIGIN, origin_for
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.vtk_data import laid_out
from gsnb.graph.matrices import Matrix
from gsnb.graph.runs import RunInputs
from gsnb.graph.uniform_values import Offset, Uniforms
from gsnb.runtime.texels import map_slabs
from gsnb.runtime.textures import Texture
from gsnb.runtime.volume_texture import VolumeTexture
from gsnb.scene.effect import Effect

_BLOCK = 4  # cells along each side, as in isosurface_blocks.geom and isosurface_cells.geom
_MISSING = float(np.finfo(np.float32).min)  # as in volume.glsl
_MAGNITUDES = 1e-35, 1e37  # of the largest value: within these, differences fit float32 too
_SAMPLE_SIZE = 4096
_FAR_VALUES = 64  # times their spread. Further from zero than that, values are stored less an offset


class _Volume(VolumeTexture):
    """Values less `offset`, with the lowest and highest of each block in `ranges`."""

    def __init__(self, volume: Any) -> None:
        given = numeric(volume.data if isinstance(volume, Texture) else volume, "volume")
        if given.ndim != 3 or min(given.shape) < 2:
            raise DataError(f"volume must be a 3-D array of at least 2 x 2 x 2, but its shape is {given.shape}.")
        ranges = _block_ranges(given, np.minimum, np.maximum)
        self.has_holes = bool(np.isnan(ranges).any())
        if self.has_holes:
            ranges = _block_ranges(given, np.fmin, np.fmax)
        self.low, self.high = finite_range(ranges, "volume")
        if (largest := max(-self.low, self.high)) and not _MAGNITUDES[0] < largest < _MAGNITUDES[1]:
            raise DataError(f"volume reaches {largest:g}, but a shader's floats suit 1e-35 to 1e37. Scale it first.")
        self.offset = _usual_value(given, self.high - self.low)
        self.ranges = Texture(self._as_read(ranges), filter="nearest")
        super().__init__(given, self._as_read, "volume")
        self._sides = [self._as_read(given.swapaxes(0, axis)[[0, -1]]).ravel() for axis in range(3)]

    def _as_read(self, array: Array) -> Array:
        """As the shaders read it. It may be the same array."""
        values = np.ascontiguousarray(array - self.offset if self.offset else array, np.float32)
        return np.asarray(np.fmax(values, _MISSING)) if self.has_holes else values

    @cached_property
    def median_of_sides(self) -> np.float32:
        """Less `offset`, like the values. If all of the sides are missing, it is below any level."""
        sides = np.concatenate(self._sides)
        sides = sides[sides > _MISSING]
        middle = (len(sides) - 1) // 2
        return np.float32(np.partition(sides, middle)[middle] if len(sides) else _MISSING)


class _Isosurface(BundledEffect):
    is_seamless = True
    data_uniform = "volume"
    _slider: tuple[float, float] | None = None

    def before_run(self, inputs: RunInputs) -> RunInputs:
        has_holes = isinstance(volume := inputs.values.get("volume"), _Volume) and volume.has_holes
        return replace(inputs, program=variant(inputs.program, HOLES=has_holes))

    @property
    def domain(self) -> Matrix:
        sides = (np.array(self.values["volume"].shape) - 1) * self.uniforms["spacing"]
        return np.asarray(self.uniforms["origin"] + np.outer((0, 1), sides))

    def lay_out_blocks(self) -> None:
        """Gives the first step a point for each block, and the origin that the whole chain takes on."""
        volume, corner = self.uniforms["volume"], np.asarray(self.uniforms["origin"], float)
        is_far = origin_for(corner + np.outer((0, 16), self.uniforms["spacing"])).any()
        blocks = Primitives({}, topology="points", count=volume.ranges.data.size // 2)
        self.chain[0].connect(blocks.moved(corner if is_far else NO_ORIGIN))

    def widen_slider(self) -> None:
        """The slider takes in the values of every volume so far, unless the user has given it a range."""
        volume, level = self.uniforms["volume"], self.tunable.get("level")
        if level and self._slider in (None, level.control.range):
            low, high = volume.low, volume.high
            ends = (low, high) if low < high else (low - 1 - abs(low), high + 1 + abs(high))
            self._slider = min(*ends, *self._slider or ()), max(*ends, *self._slider or ())
            self.change_controls({"level": {"range": self._slider}})


@ready_made
def isosurface(
    volume: Any,
    level: float | None = None,
    *,
    spacing: Any = None,
    origin: Any = None,
    inside: str | None = None,
    **options: Any,
) -> Effect:
    """The surface on which a 3-D array equals `level`, by marching cubes. It is closed except at the array's sides.

    Args:
        volume: `volume[i, j, k]` lies at `origin + spacing * (i, j, k)`. Masked and NaN values leave holes.
            A `pyvista.ImageData` gives its active scalars, its spacing and its origin.
        level: by default 0 if the values have both signs, or else the middle of their range.
        spacing: one number, or one for each axis. By default 1.
        origin: by default (0, 0, 0).
        inside: "above" or "below" the level. By default, whichever the array's sides are mostly not, at any level.
        options: those of `gsnb.Effect`, such as `material`.
    """
    volume, spacing, origin = laid_out(volume, "volume", spacing, origin)
    values = _Volume(volume)
    if inside is not None:
        choice(inside, "inside", ("above", "below"))
    low, high = values.low, values.high
    usual_level = 0.0 if low < 0 < high else (low + high) / 2

    no_points = Primitives({}, topology="points", count=0)
    blocks = _step("blocks", no_points, {"volume": values, "ranges": values.ranges, "level": hidden()})
    cells = _step("cells", blocks, {"volume": values})
    uniforms = {
        "outside": hidden(_MISSING if inside == "above" else -_MISSING),
        "volume": Parameter(values, partial(_volume_rule, finds_outside=inside is None)),
        "level": Parameter(usual_level if level is None else level, _level_rule),
        "cases": case_table(),
        "spacing": hidden(spacing, checking(_steps)),
        "origin": place(origin),
    }
    effect = _Isosurface.build(bundled("isosurface.geom"), cells, uniforms, options)
    for step in (blocks, cells):
        step.uniforms.clear()  # or it would keep its first texture
        effect.uniforms.lead(step.uniforms)
    effect.uniforms["volume"] = values  # now that there is a step to take its `ranges`
    effect.after_setting(["volume", "origin", "spacing"], effect.lay_out_blocks)
    effect.after_setting(["volume"], effect.widen_slider)
    return effect


def _step(name: str, data: Primitives | Effect, uniforms: dict[str, Any]) -> Effect:
    return build(bundled(f"isosurface_{name}.geom"), data, uniforms, {"name": name})


def _steps(spacing: Any, label: str) -> Array:
    steps = vector([spacing] * 3 if numeric(spacing, label).ndim == 0 else spacing, label)
    if (steps <= 0).any():
        raise DataError(f"{label} must be one or three numbers above zero, but got {spacing!r}.")
    return steps


def _block_ranges(values: Array, lowest: np.ufunc, highest: np.ufunc) -> Array:
    """Slab by slab, so that each is still in the CPU's cache for its second reduction."""
    axis = int(np.argmax(np.abs(values.strides)))
    layers = values.swapaxes(0, axis)

    def slab_ranges(start: int, stop: int) -> Array:
        slab = layers[start : stop + 1]
        return np.stack([over_blocks(combine, slab, _BLOCK) for combine in (lowest, highest)], -1)

    return np.concatenate(map_slabs(slab_ranges, layers[:-1], _BLOCK)).swapaxes(0, axis)


def _level_rule(_name: str, level: Any, uniforms: Uniforms) -> dict[str, Any]:
    return {"level": Offset(number(level, "level"), uniforms["volume"].offset)}


def _volume_rule(_name: str, value: Any, uniforms: Uniforms, *, finds_outside: bool) -> dict[str, Any]:
    volume = value if isinstance(value, _Volume) else _Volume(value)
    values = {"volume": volume, "ranges": volume.ranges, "level": Offset(uniforms["level"], volume.offset)}
    return values | {"outside": volume.median_of_sides} if finds_outside else values


def _usual_value(values: Array, span: float) -> float:
    """The median, if float32 would lose the differences around it; else 0. A few wild values do not hide that."""
    if np.can_cast(values.dtype, np.float32):
        return 0.0
    sample = values.flat[np.random.default_rng(0).integers(values.size, size=_SAMPLE_SIZE)].astype(np.float64)
    if not len(sample := sample[~np.isnan(sample)]):
        return 0.0
    median = float(np.median(sample))
    spread = float(np.quantile(np.abs(sample - median), 0.9)) or span
    return median if abs(median) > _FAR_VALUES * spread else 0.0
