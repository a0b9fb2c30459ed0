"""Terrain from a height map."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gsnb.effects.building import BundledEffect, ready_made
from gsnb.effects.colormaps import name_of
from gsnb.effects.heightmaps import heights_of
from gsnb.effects.parameters import Parameter, above_zero, color_mapping, hidden, real, shader_limits
from gsnb.effects.programs import bundled, variant
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, over_blocks
from gsnb.geometry.checks import finite_range, numeric, point, positive, vector
from gsnb.geometry.precision import NO_ORIGIN, origin_for
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.vtk_data import flat_grid, is_pyvista
from gsnb.graph.matrices import Matrix
from gsnb.graph.runs import RunInputs
from gsnb.graph.uniform_values import Offset, Uniforms
from gsnb.runtime.textures import Texture, as_texture
from gsnb.scene.effect import Effect

_MAX_LEVEL = 32
_FEWEST_PATCHES = 16  # along the longer side
_MISSING = -1  # as in land.glsl


class _Survey(NamedTuple):
    """Where a map of true heights lies, measured from the effect's origin."""

    spacing: Array  # along x and z
    corner: Array  # the place of the first value, if that were 0
    datum: float  # the height that exaggeration leaves where it is


class _Field(Texture):
    """The numbers that colour the land, less the lowest."""

    def __init__(self, color: Any) -> None:
        values = numeric(color, "color")
        self.low, self.high = finite_range(values, "color")
        if values.ndim != 2:
            raise DataError(
                f"color must be a 2-D array with a number for each height, but its shape is {values.shape}."
            )
        super().__init__(_above(values, self.low).astype(np.float32, copy=False), filter="nearest")


class _Land(Texture):
    """Heights above the lowest, in multiples of `unit`, and how they are cut into square patches of `finest` cells."""

    def __init__(self, heightmap: Any, *, keeps_scale: bool) -> None:
        heights = heights_of(as_texture(heightmap, "heightmap"))
        if min(heights.shape) < 2:
            raise DataError(f"heightmap must be at least 2 by 2, but its shape is {heights.shape}.")
        self.cells = np.array(heights.shape[::-1]) - 1
        self.finest = int(2 ** np.ceil(np.log2(self.cells.max() / _FEWEST_PATCHES)).clip(1, np.log2(_MAX_LEVEL)))
        self.patches = -(-self.cells // self.finest)
        self.low, self.high = finite_range(heights, "heightmap")
        self.unit = 1.0 if keeps_scale else self.high - self.low or 1.0
        shares = _above(heights, self.low)
        shares /= self.unit
        self.gaps = None
        if (is_missing := np.isnan(shares)).any():
            shares[is_missing] = _MISSING
            some, every = (over_blocks(combine, is_missing, self.finest) for combine in (np.maximum, np.minimum))
            self.gaps = Texture(np.add(some, every, dtype=np.float32), filter="nearest")
        super().__init__(shares.astype(np.float32, copy=False), wrap="clamp")


class _Maps(NamedTuple):
    """A value for the `heightmap` uniform that brings new colours with it, so that both can change their shape."""

    heights: Any
    color: Any


class Terrain(BundledEffect):
    is_seamless = True
    data_uniform = "heightmap"
    survey: _Survey | None = None
    color_name: str | None = None  # of the array that gives the colours, in an ImageData
    grid_place: Array | None = None  # the spacing and the corner that an ImageData gave

    @property
    def land_uniforms(self) -> dict[str, str]:
        """Those of a shader that stands things on this land, each with the one of this effect that it follows."""
        shared = {name: name for name in ("heightmap", "landMiddle", "landBase")}
        return shared | {"landSize": "size", "landHeight": self._height_uniform}

    @property
    def _height_uniform(self) -> str:
        return "exaggeration" if self.survey else "height"

    @property
    def domain(self) -> Matrix:
        land, half = self.uniforms["heightmap"], np.divide(self.uniforms["size"], 2)
        x, _, z = self.origin + self.uniforms["landMiddle"]
        lift = self.origin[1] + self.survey.corner[1] if self.survey else 0
        return np.array([[x - half[0], land.low + lift, z - half[1]], [x + half[0], land.high + lift, z + half[1]]])

    def data_space(self, values: Mapping[str, Any]) -> Matrix:
        land, matrix = self.uniforms["heightmap"], np.eye(4, dtype=object)
        factor = values.get(self._height_uniform, 1.0) / land.unit
        level = self.origin[1] + self.uniforms["landMiddle"][1]
        matrix[1, 1], matrix[1, 3] = factor, level - factor * float(level if self.survey else land.low)
        return matrix

    def before_run(self, inputs: RunInputs) -> RunInputs:
        if not isinstance(land := inputs.values.get("heightmap"), _Land) or land.gaps is None:
            return inputs
        program = variant(inputs.program, HOLES=True)
        gaps = {"gaps": land.gaps} if "gaps" in program.uniforms else {}  # an edited shader may have none
        return replace(inputs, program=program, values=inputs.values | gaps)

    def change_arguments(self, changes: dict[str, Any]) -> None:
        if is_pyvista(grid := changes.get("heightmap")):
            changes["heightmap"], color, place = _seen_from_above(grid, changes.get("color", self.color_name))
            if self.grid_place is not None and not np.array_equal(place, self.grid_place):
                raise DataError("heightmap: this ImageData has another place or spacing. Make a new effect.")
            changes |= {} if color is None else {"color": color}
        if "color" in changes and "field" in self.uniforms:
            heights = changes.get("heightmap", self.uniforms["heightmap"])
            changes["heightmap"] = _Maps(heights, changes.pop("color"))
        assert self._recipe is not None
        held = self._recipe.limits_to_hold(self) if "heightmap" in changes else None
        super().change_arguments(changes if held is None else {"clim": held} | changes)
        if "clim" in changes:
            self._recipe.note_limits(changes["clim"])

    def count_patches(self) -> None:
        self.connect(Primitives({}, topology="points", count=int(np.prod(self.uniforms["patches"]))))


@ready_made
def terrain(
    heightmap: Any,
    size: float | None = None,
    height: float | None = None,
    *,
    spacing: Any = None,
    exaggeration: float | None = None,
    detail: float = 200.0,
    color: Any = None,
    colormap: Any = None,
    clim: Any = None,
    rock: float | None = None,
    eye: Any = None,
    **options: Any,
) -> Effect:
    """A landscape, cut finer near the camera.

    With `spacing` it is true to scale: `heightmap[row, column]` lies at `origin` plus (column * spacing, that height,
    row * spacing). Without, it is fitted to `size` and `height`, centred on x = z = 0, with its lowest point at y = 0.

    Args:
        heightmap: a 2-D array or an image, in any units. Columns run along x and rows along z. Masked and
            NaN heights leave holes. A flat `pyvista.ImageData` gives its active scalars and, unless there is a `size`
            or a `height`, its spacing and its place. Its y runs along -z.
        size: the length of the longer side. By default 2.
        height: from the lowest point to the highest. By default a fifth of `size`.
        spacing: from one value to the next, in the units of the heights. One number, or one for x and one for z.
        exaggeration: with `spacing`, a factor on the heights. Axes still show the true ones.
        detail: how many segments a length gets that is as great as its distance from the camera.
        color: a number for each height, such as a temperature, to colour by in place of the heights. Or the name
            of such an array in the ImageData.
        colormap: by default "land", or "viridis" for `color`.
        clim: the heights, or the numbers of `color`, at its two ends. By default the lowest and the highest.
        rock: how bare steep slopes are, from 0 to 1. By default 0.8, or 0 with `spacing`, `color` or `clim`.
        eye: a point to measure distances from, in place of the camera.
        options: those of `gsnb.Effect`, such as `material`.
    """
    color_name, grid_place = color if isinstance(color, str) else None, None
    names = name_of(heightmap) or "height", color_name or name_of(color)
    if is_pyvista(heightmap):
        names = heightmap.active_scalars_name or "height", names[1]
        heightmap, color, place = _seen_from_above(heightmap, color)
        if spacing is None and size is None and height is None:
            spacing, grid_place = place[:2], place
            options.setdefault("origin", place[2:])
    if spacing is None and exaggeration is not None:
        raise DataError("exaggeration goes with spacing. Without that, give height.")
    if spacing is not None and (size is not None or height is not None):
        raise DataError("spacing makes the terrain true to scale, so it takes no size or height. See exaggeration.")
    land, survey = _Land(heightmap, keeps_scale=spacing is not None), None
    size = positive(2.0 if size is None else size, "size")
    scale = {"height": real(height, default=0.2 * size, slider=(0, size / 2))}
    if spacing is not None:
        survey, options["origin"] = _survey(land, spacing, options.get("origin"))
        steepest = float((land.cells * survey.spacing).max() / 2 / (land.high - land.low or np.inf))
        scale = {"exaggeration": real(exaggeration, 0, default=1.0, slider=(0, max(steepest, 2)))}
    is_measured = not (spacing is None and color is None and clim is None)
    mapping = color_mapping(colormap if colormap is not None else "land" if color is None else "viridis", clim)
    uniforms = {
        **scale,
        "detail": above_zero(detail),
        "rock": real(rock, 0, 1, default=0.0 if is_measured else 0.8),
        "colormap": mapping["colormap"],
        "size": hidden((size, size)),
        "heightmap": Parameter(_Maps(land, color), partial(_land_rule, survey=survey)),
        "clim": mapping["clim"]._replace(rule=_limits_rule),
        **{name: hidden() for name in ("valueRange", "unitHeight", "landMiddle", "landBase", "patches", "finest")},
    }
    program = bundled("terrain.geom", MAX_LEVEL=_MAX_LEVEL, TRUE_SCALE=survey is not None, FIELD=color is not None)
    effect = Terrain.build(program, Primitives({}, topology="points", count=0), uniforms, options)
    effect.survey, effect.quantity = survey, names[0] if color is None else names[1]
    effect.color_name, effect.grid_place = color_name, grid_place
    if survey and color is None and clim is None and land.low < land.high:
        effect.clim = land.low, land.high  # which then hold for the whole of a series
    if eye is not None:
        effect.uniforms["objectEye"] = (*vector(eye, "eye") - effect.origin, 1)
    effect.node.camera_only_refines = True
    effect.after_setting(["patches"], effect.count_patches)
    if options.get("material") is None:
        effect.material.specular = "#000"
    return effect


def _seen_from_above(grid: Any, color: Any) -> tuple[Array, Any, Array]:
    """An ImageData's heights, the colours that it may name, and its two spacings and its corner in one array.

    It has z up, so it is turned about x. Only swapping y and z would mirror the land.
    """
    heights, (across, along, _), (x, y, _) = flat_grid(grid, "heightmap")
    if isinstance(color, str):
        color = flat_grid(grid, "color", color)[0][::-1]
    elif np.shape(color) == (heights.size,):
        color = np.reshape(color, heights.shape)[::-1]
    return heights[::-1], color, np.array([across, along, x, 0, -y - along * (len(heights) - 1)])


def _above(values: Array, low: float) -> Array:
    """The lowest value is taken off in the values' own precision, which may be all that holds their detail."""
    return np.asarray(np.subtract(values, low, dtype=np.result_type(values, np.float32)))


def _survey(land: _Land, spacing: Any, origin: Any) -> tuple[_Survey, Array]:
    """Also the effect's origin, which is zero unless the map is too far from there for float32."""
    steps = numeric(spacing, "spacing").astype(np.float64)
    if steps.shape not in ((), (2,)) or not ((steps > 0) & np.isfinite(steps)).all():
        raise DataError(f"spacing must be one or two numbers above zero, but got {spacing!r}.")
    steps, corner = steps * (1, 1), NO_ORIGIN if origin is None else point(origin, "origin")
    across, along = steps * np.minimum(land.cells, 16)
    zero = origin_for(corner + np.array([[0, land.low, 0], [across, land.high, along]]))
    return _Survey(steps, corner - zero, land.low), zero


def _limits_rule(_name: str, clim: Any, uniforms: Uniforms) -> dict[str, Any]:
    """The shader's values are measured from the lowest."""
    return {"clim": Offset(shader_limits(clim), uniforms["valueRange"][0])}


def _land_rule(_name: str, value: Any, uniforms: Uniforms, *, survey: _Survey | None) -> dict[str, Any]:
    """Without a survey, the longer side keeps its length."""
    heights, color = value if isinstance(value, _Maps) else (value, None)
    land = heights if isinstance(heights, _Land) else _Land(heights, keeps_scale=survey is not None)
    values = {"heightmap": land, "patches": land.patches, "finest": land.finest, "unitHeight": land.unit}
    if survey:
        across, along = size = land.cells * survey.spacing
        middle = np.add(survey.corner, (across / 2, survey.datum, along / 2))
        values |= {"size": size, "landMiddle": middle, "landBase": land.low - survey.datum}
    else:
        values["size"] = np.max(uniforms["size"]) * land.cells / land.cells.max()
    mapped = uniforms.get("field", land) if color is None else _Field(color)
    if mapped.data.shape != land.data.shape:
        raise DataError(
            f"color has the shape {mapped.data.shape}, but heightmap has {land.data.shape}. To change the shape of "
            "both, set effect.data = {'heightmap': ..., 'color': ...}."
        )
    limits = {"valueRange": (mapped.low, mapped.high), "clim": uniforms.get("clim", (0, 0))}
    values |= {name: Offset(ends, mapped.low) for name, ends in limits.items()}
    return values if mapped is land else values | {"field": mapped}
