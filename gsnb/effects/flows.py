"""Lines that follow a vector field."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from gsnb.effects.building import BundledEffect, ready_made
from gsnb.effects.colormaps import rgb
from gsnb.effects.grid_axes import GridAxes, grid_axes
from gsnb.effects.parameters import Parameter, above_zero, color_mapping, hidden, place, real
from gsnb.effects.programs import bundled
from gsnb.effects.subject import Subject, is_array
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.checks import choice, finite_range, number, numeric, positive, vector, vectors, whole_number
from gsnb.geometry.precision import NO_ORIGIN, origin_for
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.vtk_data import laid_out
from gsnb.graph.matrices import Matrix
from gsnb.graph.runs import RunInputs
from gsnb.graph.uniform_values import Uniforms
from gsnb.runtime.output import Output
from gsnb.runtime.textures import Texture
from gsnb.scene.effect import Effect

_MAX_STEPS = 16_000
_MOST_SEEDS = 2**24
_MAGNITUDES = 1e-35, 1e37  # of the largest component
_STEPS_ACROSS = 200, 2000  # the least and the most default steps along the diagonal, where cells are not cubes
_ROW = 1024  # of the table of an uneven grid, as in streamlines.geom
_MOST_BINS = 2**22
_SAME_SPEED = 1e-4


class _VectorField(Texture):
    """The vectors over `unit`, so that their squares fit a float. The fourth channel marks those that are missing."""

    def __init__(self, field: Any) -> None:
        given = _grid_of_vectors(field)
        low, high = finite_range(given, "field")
        if (largest := max(-low, high)) and not _MAGNITUDES[0] < largest < _MAGNITUDES[1]:
            raise DataError(f"field reaches {largest:g}, but a shader's floats suit 1e-35 to 1e37. Scale it first.")
        self.unit = 2.0 ** math.frexp(largest)[1]
        texels = np.zeros((*given.shape[:3], 4), np.float32)
        squares = np.zeros(given.shape[:3], np.float32)
        for axis in range(given.shape[3]):  # numpy is slow along a short last axis
            squares += np.multiply(given[..., axis], 1 / self.unit, out=texels[..., axis], casting="unsafe") ** 2
        texels[np.isnan(squares)] = 0, 0, 0, 1
        slowest, fastest = (self.unit * math.sqrt(end) for end in finite_range(squares, "field"))
        # A field of directions has no range but that of its rounding errors.
        self.speeds = slowest if fastest - slowest > _SAME_SPEED * fastest else 0.0, fastest or 1.0
        super().__init__(texels, filter="nearest")

    @property
    def counts(self) -> tuple[int, ...]:
        return self.data.shape[:3]

    @property
    def cells(self) -> Array:
        return np.subtract(self.counts, 1)


class _Places(Texture):
    """Those of an uneven grid, as streamlines.geom reads them."""

    def __init__(self, axes: GridAxes) -> None:
        self.counts = tuple(np.isfinite(axes.places).sum(axis=0).tolist())
        needed = math.ceil((np.subtract(self.counts, 1) * np.abs(axes.steps) / axes.least_steps).max())
        if needed > _MOST_BINS:
            raise DataError(
                f"spacing: the finest step is 1/{needed:,} of its axis, but a shader's floats suit 1/{_MOST_BINS:,}."
            )
        bins = needed + -(len(axes.places) + needed) % _ROW
        cells = [
            np.searchsorted(places[1 : count - 1], np.arange(bins) * (count - 1) / bins, "right")
            for places, count in zip(axes.places.T, self.counts, strict=True)
        ]
        table = np.vstack([np.nan_to_num(axes.places), np.transpose(cells)])
        super().__init__(table.astype(np.float32).reshape(-1, _ROW, 3), filter="nearest")


class Streamlines(BundledEffect):
    data_uniform = "field"
    limited_uniform = "length"
    quantity = "speed"
    hands_on_domain = True
    seed_count: int | None = None  # of random seeds, which are spread over each new field

    def before_run(self, inputs: RunInputs) -> RunInputs:
        length, step = inputs.values.get("length", 0), inputs.values.get("step", math.inf)
        if length > _MAX_STEPS * step:
            raise DataError(
                f"length must be at most {_MAX_STEPS * step:g} with a step of {step:g}, but got {length:g}. A line has "
                f"at most {_MAX_STEPS:,} steps, so give a longer step."
            )
        return inputs

    @property
    def domain(self) -> Matrix:
        return _box(self.values["field"], self.uniforms["spacing"], self.uniforms["origin"])

    @property
    def why_empty(self) -> str:
        low, high = (", ".join(f"{value:.10g}" for value in corner) for corner in self.domain)
        reason = f"Each seed is outside the field, from ({low}) to ({high}), or where it is zero or missing."
        return reason if self.uniforms["length"] else ""

    def change_arguments(self, changes: dict[str, Any]) -> None:
        others = {name: value for name, value in changes.items() if name != "seeds"}
        if "seeds" in changes:  # to refuse them before anything has changed
            self.takers(_seeds(changes["seeds"], self.domain))
        super().change_arguments(others)
        if "seeds" in changes or self.seed_count is not None:
            seeds = changes.get("seeds", self.seed_count)
            self.seed_count = _count_of(seeds)
            self.connect(_seeds(seeds, self.domain))

    def uniforms_for(self, changes: dict[str, Any]) -> dict[str, Any]:
        if "spacing" not in (changes := super().uniforms_for(changes)):
            return changes
        grid = _VectorField(changes["field"]) if "field" in changes else self.values["field"]
        axes = grid_axes(changes["spacing"], grid.counts)
        if "places" not in self.uniforms and not axes.is_even:
            raise DataError("spacing cannot become uneven in this effect. Make a new one.")
        table = {"places": _Places(axes)} if "places" in self.uniforms else {}  # before the field, which must fit it
        changes = table | changes | {"field": grid, "spacing": axes.steps}
        if axes.has_coordinates:
            changes["origin"] = vector(changes.get("origin", NO_ORIGIN), "origin") + axes.first
        return changes


@ready_made
def streamlines(
    field: Any,
    seeds: Any = 80,
    *,
    spacing: Any = None,
    origin: Any = None,
    length: float | None = None,
    step: float | None = None,
    direction: str = "forward",
    color: Any = "speed",
    colormap: Any = "viridis",
    clim: Any = None,
    **options: Any,
) -> Effect:
    """A line from each seed along a vector field, by the Runge-Kutta method of the fourth order.

    A line ends after `length`, at the field's side, at a missing vector or where the flow stops. Each of its points has
    the field's `speed` and `velocity` there.

    Args:
        field: `(nx, ny, nz, 3)` or `(nx, ny, 2)`, or a tuple of the components. `field[i, j, k]` lies at
            `origin + spacing * (i, j, k)`. A PyVista ImageData or RectilinearGrid gives its active vectors and place.
        seeds: where the lines start: points, lines or a mesh for their vertices, or a count of random places.
        spacing: one number, by default 1; or for each axis a number, or the coordinates of its points, which may be
            uneven. An axis may run down.
        origin: a point, by default (0, 0, 0).
        length: along each line, in the data's units. By default twice the field's diagonal.
        step: the longest that a step may be, in the same units. By default at most half a cell.
        direction: "forward", "backward", or "both" for two lines of that length from each seed.
        color: "speed", or one colour.
        clim: the speeds at the two ends of `colormap`. By default the lowest and the highest in the field.
        options: those of `gsnb.Effect`, such as `material`.
    """
    field, spacing, origin = laid_out(field, "field", spacing, origin)
    grid = _VectorField(field)
    axes = grid_axes(spacing, grid.counts)
    choice(direction, "direction", ("forward", "backward", "both"))
    corner = vector(origin, "origin") + axes.first
    box = _box(grid, axes.steps, corner)
    diagonal, deep = float(np.linalg.norm(box[1] - box[0])), axes.least_steps[grid.cells > 0]
    # Half of the thinnest side of a flat cell would be a needlessly short step along the others.
    usual_step = min(max(deep.min() / 2, diagonal / _STEPS_ACROSS[1]), deep.max() / 2, diagonal / _STEPS_ACROSS[0])
    if length is not None:  # a long line may take longer steps, up to half a cell
        usual_step = max(usual_step, min(number(length, "length", 0) / (_MAX_STEPS - 1), deep.min() / 2))
    step = positive(usual_step if step is None else step, "step")
    length = number(length, "length", 0, default=min(2 * diagonal, _MAX_STEPS * step))

    is_mapped = color is None or (isinstance(color, str) and color == "speed")
    one_color = None if is_mapped else rgb(color, 'color, unless it is "speed",')
    uniforms = {
        "step": above_zero(step)._replace(has_control=False),
        "length": real(length, 0, slider=(0, min(3 * (length or diagonal), _MAX_STEPS * step))),
        "places": hidden(None if axes.is_even else _Places(axes)),
        "origin": place(corner),
        **color_mapping(colormap, grid.speeds if clim is None else clim, grid.speeds),
        "unitSpeed": hidden(),
        "field": Parameter(grid, _field_rule),
        "spacing": hidden(axes.steps, _spacing_rule),
    }
    macros = {"BOTH_WAYS": direction == "both", "BACKWARD": direction == "backward", "COLORS": is_mapped}
    program = bundled("streamlines.geom", MAX_STEPS=_MAX_STEPS, UNEVEN=not axes.is_even, **macros)
    effect = Streamlines.build(program, _seeds(seeds, box), uniforms, options)
    effect.seed_count = _count_of(seeds)
    if one_color is not None:
        effect.material.color = one_color
    return effect


def _grid_of_vectors(field: Any) -> Array:
    """With four axes."""
    if isinstance(field, tuple) and len(field) in (2, 3):
        parts = [numeric(part, "each component of field") for part in field]
        if len({part.shape for part in parts}) > 1:
            raise DataError(f"field: the components must have one shape, but have {[part.shape for part in parts]}.")
        field = np.stack(parts, axis=-1)
    given = numeric(field, "field")
    if given.ndim not in (3, 4) or given.shape[-1] not in (2, 3) or not given.size or max(given.shape[:-1]) < 2:
        hint = " If its components come first, pass tuple(field)." if given.shape[:1] in ((2,), (3,)) else ""
        raise DataError(f"field must have the shape (nx, ny, nz, 3) or (nx, ny, 2), but has {given.shape}.{hint}")
    return given if given.ndim == 4 else given[:, :, None]


def _field_rule(_name: str, field: Any, uniforms: Uniforms) -> dict[str, Any]:
    grid = field if isinstance(field, _VectorField) else _VectorField(field)
    if isinstance(places := uniforms.get("places"), _Places) and places.counts != grid.counts:
        raise DataError(
            f"field has {grid.counts} points, but the coordinates in spacing are for {places.counts}. Give both in a "
            "dict."
        )
    return {"field": grid, "unitSpeed": grid.unit, "valueRange": grid.speeds}


def _spacing_rule(name: str, spacing: Any, uniforms: Uniforms) -> dict[str, Any]:
    axes = grid_axes(spacing, uniforms.captured["field"].counts)
    if axes.has_coordinates:
        raise DataError("The uniform spacing takes only steps. For coordinates, set effect.data = {'spacing': ...}.")
    return {name: axes.steps}


def _box(grid: _VectorField, spacing: Any, origin: Any) -> Matrix:
    return np.sort(origin + np.outer((0, 1), grid.cells * spacing), axis=0)


def _count_of(seeds: Any) -> int | None:
    return whole_number(seeds, "seeds", 0, _MOST_SEEDS) if isinstance(seeds, int | np.integer) else None


def _seeds(seeds: Any, box: Matrix) -> Primitives | Output | Effect:
    """Those on the CPU are measured from a point in the field, if float32 would blur it."""
    if (count := _count_of(seeds)) is not None:
        seeds = np.random.default_rng(0).uniform(box[0], box[1], (count, 3))
    if is_array(seeds):
        given = numeric(seeds, "seeds")
        rows = given.reshape(-1, given.shape[-1]) if given.ndim > 2 and given.size else given
        places = vectors(rows, "seeds") if rows.size else np.empty((0, 3))
    elif isinstance(data := Subject.points(seeds).data, Primitives):
        places = data.positions[data.assemble("points").ravel()]
    else:
        return data
    origin = box[0] if origin_for(np.array([box[0], (15 * box[0] + box[1]) / 16])).any() else NO_ORIGIN
    return Primitives({"positions": (places - origin).astype("f4")}, None, "points").moved(origin)
