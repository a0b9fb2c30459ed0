"""A shape at each point, turned and sized by the point's values."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from gsnb.effects.building import BundledEffect, ready_made
from gsnb.effects.flows import Streamlines
from gsnb.effects.glyph_shapes import glyph_shape
from gsnb.effects.named_values import array_named, live_range, magnitudes, upstream_scale, width_of
from gsnb.effects.parameters import hidden, whole
from gsnb.effects.per_data import without_vertices
from gsnb.effects.per_vertex import colored, on_cpu_only, painted, per_vertex_program, rows_of, sized
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, columns
from gsnb.geometry.checks import finite_range, numeric, whole_number
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import attribute_role
from gsnb.geometry.vtk_data import active_vectors
from gsnb.scene.effect import Effect

# The usual size of each named shape, as a share of the distance between points.
_SHARES = {"arrow": 1.25, "cone": 1.1, "sphere": 0.4, "ellipsoid": 0.55, "cube": 0.55}
_STRETCHED = ("arrow", "cone")
_USUAL_DIRECTIONS = ("direction", "velocity", "vectors")
_ALONG_LINES = 1 / 20  # the usual size of glyphs on streamlines, as a share of the diagonal of those
_GAP = 3  # from one of them to the next, in such sizes
_MOST_ALONG_LINES = 400
_SAME_LENGTH = 1e-4


class _Glyphs(BundledEffect):
    def arguments_for(self, data: Any, arguments: dict[str, Any]) -> dict[str, Any]:
        """The limits that the first directions gave their colours stay, as those of any other numbers do."""
        is_mapped_here = self.baked_scale is not None or "clim" in self.uniforms
        limits = self.clim if is_mapped_here else None
        return {"clim": limits} | arguments if limits and limits[0] < limits[1] else arguments


@ready_made
def glyphs(
    points: Any,
    shape: Any = "arrow",
    direction: Any = None,
    scale: Any = None,
    *,
    tensor: Any = None,
    every: int | None = None,
    color: Any = None,
    colormap: Any = None,
    clim: Any = None,
    **options: Any,
) -> Effect:
    """A shape at each point, in the points' order. Each value for the points can be given by its name in the data.

    Args:
        points: points; an `(n, 3)` array or a grid of them; or lines or a mesh, for their vertices.
        shape: "arrow", "cone", "sphere" of radius 1, "cube" of side 1, or any mesh, which keeps its origin and size.
        direction: where the shape's x axis points: one vector, one for each point, or a tuple of their components. An
            arrow or a cone runs from the point to `point + scale * direction`, and by default takes the data's
            `velocity`, `vectors`, only other vector, or normals.
        scale: one number, or one for each point. By default 1 for a mesh, and otherwise what keeps the glyphs apart.
        tensor: a 3 x 3 or 2 x 2 matrix for each point, which multiplies the shape. The arrow becomes a sphere, and so
            gives ellipsoids whose half axes are `scale` times the eigenvalues.
        every: one in so many points gets a glyph. By default each does, except on `streamlines`.
        color: one colour; or for each point an RGB row, or a number for `colormap`. By default the data's or the
            shape's colours, or else the length of `direction`.
        clim: the numbers at the two ends of `colormap`. By default the lowest and the highest.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject, name = Subject.points(points), shape if isinstance(shape, str) else None
    if name == "ellipsoid" or (tensor is not None and name in ("arrow", "sphere")):
        shape, name = "sphere", "ellipsoid"
    mesh, stretches = glyph_shape(shape), name in _STRETCHED and tensor is None
    if direction is None and stretches:
        direction = active_vectors(points) or _usual_direction(subject)

    lengths, reach = (0.0, 0.0), 1.0
    if direction is not None:
        subject, lengths = _with_values(subject, direction, "direction", "vDirection")
        reach = lengths[1] if stretches else 1.0
    if tensor is not None:
        subject, (_, reach) = _with_values(subject, tensor, "tensor", "vTensor")
    every, distance = _spread(subject, every)
    usual = 1.0 if name is None else _SHARES[name] * distance / (reach or 1)
    subject, size = sized(subject, scale, "scale", usual)

    one_color = None
    wants_map = colormap is not None or clim is not None
    has_look = mesh.has_colors or mesh.images or subject.has("colors") or options.get("material") is not None
    remaps = color is None and wants_map and upstream_scale(subject) is not None
    lengths_differ = lengths[1] - lengths[0] > _SAME_LENGTH * lengths[1]
    if color is None and not remaps and lengths_differ and (wants_map or not has_look):
        color = direction if isinstance(direction, str) else magnitudes(array_named(subject, "vDirection", "color"))
    keeps_colors = color is None and not remaps and mesh.has_colors
    images = mesh.images if color is None and not remaps else None
    if color is not None or remaps:
        subject, one_color = colored(subject, color, colormap, options, clim)

    program = per_vertex_program(
        subject,
        "glyphs.geom",
        has_one_color=bool(one_color or images) or keeps_colors,
        **mesh.macros,
        DIRECTIONS=direction is not None,
        STRETCHES=stretches and direction is not None,
        TENSORS=tensor is not None,
        SHAPE_COLORS=keeps_colors,
        SHAPE_IMAGES=images is not None,
        THINNED=every is not None,
    )
    uniforms = subject.uniforms | {
        "scale": size,
        "shape": hidden(mesh.vertices),
        "triangles": hidden(mesh.triangles),
    }
    if every is not None:
        uniforms["every"] = whole(every, 1, slider=(1, max(3 * every, 10)))
    effect = _Glyphs.build(program, subject.data, uniforms, options)
    effect.node.own_images = images
    # The default light blue would tint the images.
    return painted(effect, subject, (1, 1, 1) if images and options.get("material") is None else one_color)


def _usual_direction(points: Subject) -> str | None:
    """Normals come last, since a mesh that has none gets them made up."""
    arrays = points.data.attributes if isinstance(points.data, Primitives) else {}
    vectors = [
        name
        for name, array in arrays.items()
        if array.shape[1:] == (3,) and array.dtype.kind == "f" and attribute_role(name) is None
    ]
    only = vectors[0] if len(vectors) == 1 else None
    return next(filter(None, map(points.find, _USUAL_DIRECTIONS)), only) or points.find("normals")


def _spread(points: Subject, every: Any) -> tuple[int | None, float]:
    """One in how many points gets a glyph, if not all do, and the room that each glyph then has."""
    every = None if every is None else whole_number(every, "every", 1)
    count, sides = max(points.present.vertex_count, 1), points.bounds[1] - points.bounds[0]
    if not (isinstance(lines := points.source, Streamlines) and "step" in lines.uniforms):
        return every, _distance_between(sides, max(count / (every or 1), 1))
    step = float(lines.uniforms["step"])
    size = _ALONG_LINES * float(np.linalg.norm(sides if sides.any() else np.ptp(lines.domain, axis=0)))
    every = every or max(round(_GAP * size / step), -(-count // _MOST_ALONG_LINES), 1)
    return every, min(size, every * step)


def _with_values(subject: Subject, value: Any, label: str, shader_input: str) -> tuple[Subject, tuple[float, float]]:
    """Gives the subject its directions or tensors, and finds the least and the most that they stretch a glyph."""
    is_tensor = label == "tensor"
    if isinstance(value, str) and not isinstance(subject.data, Primitives):
        if (width := width_of(subject, value, label)) not in ((9,) if is_tensor else (2, 3, 4)):
            wanted = "a mat3" if is_tensor else "a vector"
            raise DataError(f"{label} must be {wanted} for each point, but {value!r} has {width} numbers.")
        return subject.reading(shader_input, value), live_range(subject, value, label)
    given = array_named(subject, value, label) if isinstance(value, str) else numeric(value, label)
    is_same = given.shape in (((2, 2), (3, 3)) if is_tensor else ((2,), (3,)))
    if isinstance(value, tuple) and not is_tensor and _are_components(subject, given):
        given = np.moveaxis(given, 0, -1)
    rows = (_tensors if is_tensor else _directions)(given[None] if is_same else rows_of(subject, given, label))
    finite_range(rows, label)
    lengths = magnitudes(rows).max(axis=1) if is_tensor else magnitudes(rows)
    if is_same:
        if np.isnan(lengths).any():
            raise DataError(f"{label} is the same for all points, so none of its numbers may be missing.")
        one = hidden(rows if is_tensor else columns(rows, (0, 0, 0), np.float64))
        macros, uniforms = subject.macros | {f"SAME_{label.upper()}": 1}, subject.uniforms | {shader_input: one}
        return replace(subject, macros=macros, uniforms=uniforms), finite_range(lengths, label)
    data = without_vertices(on_cpu_only(subject, label).with_attributes({shader_input: rows}), np.isnan(lengths))
    return replace(subject, data=data), finite_range(lengths, label)


def _are_components(points: Subject, given: Array) -> bool:
    """Whether it is `(u, v, w)`, each laid out as the points are, and cannot be read as a vector for each point."""
    layout = points.grid or (points.present.vertex_count,)
    return given.shape[1:] == layout and given.shape[:-1] != layout


def _directions(rows: Array) -> Array:
    if len(rows) and rows.shape[1:] not in ((2,), (3,)):
        raise DataError(f"direction must have the shape (n, 3) or (n, 2), but its shape is {rows.shape}.")
    return rows if len(rows) else rows.reshape(0, 3)


def _tensors(rows: Array) -> Array:
    if rows.shape[1:] == (2, 2):
        return np.pad(rows, ((0, 0), (0, 1), (0, 1)))
    if len(rows) and rows.shape[1:] not in ((3, 3), (9,)):
        raise DataError(f"tensor must have the shape (n, 3, 3), (n, 9) or (n, 2, 2), but its shape is {rows.shape}.")
    return rows.reshape(-1, 3, 3)


def _distance_between(sides: Array, count: float) -> float:
    """If so many points filled their box evenly. A side that is shorter than that distance does not count."""
    sides = np.sort(sides)
    distance = max(float(np.prod(sides[-used:]) / count) ** (1 / used) for used in (1, 2, 3))
    return distance or 1.0
