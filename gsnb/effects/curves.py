"""Effects that make smooth lines, and that give lines a width."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from gsnb.effects.building import BundledEffect, ready_made
from gsnb.effects.flows import Streamlines
from gsnb.effects.parameters import above_zero, real, whole
from gsnb.effects.per_data import Data, Repair, on_cpu, remembered, without_missing
from gsnb.effects.per_vertex import colored, painted, per_vertex_program, sized
from gsnb.effects.programs import bundled
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.checks import flag, numeric, vectors
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.vtk_data import is_pyvista, unpack_pyvista
from gsnb.graph.runs import RunInputs
from gsnb.scene.effect import Effect

_MAX_SEGMENTS = 1024
_MAX_SIDES = 64


class _Curves(BundledEffect):
    limited_uniform = "tolerance"

    def before_run(self, inputs: RunInputs) -> RunInputs:
        # As in bezier.geom: n segments stray by at most 0.75 * bend / n².
        least, tolerance = 0.75 * _sharpest_bend(inputs.data) / _MAX_SEGMENTS**2, inputs.values.get("tolerance")
        if tolerance is not None and tolerance < least:
            raise DataError(
                f"tolerance must be at least {1.005 * least:.3g} for these curves, but got {tolerance:g}. A curve "
                f"has at most {_MAX_SEGMENTS:,} segments."
            )
        return inputs


class _Polylines(BundledEffect):
    """On the CPU, lines with a missing point are left out first, or the shader would get that point as a neighbour."""

    def before_run(self, inputs: RunInputs) -> RunInputs:
        layout = inputs.program.layout
        if layout is None or layout.input != "lines_adjacency" or not isinstance(inputs.data, Primitives):
            return inputs
        return replace(inputs, data=without_missing(inputs.data))


@ready_made
def bezier(
    points: Any,
    tolerance: float | None = None,
    *,
    color: Any = None,
    colormap: Any = None,
    clim: Any = None,
    **options: Any,
) -> Effect:
    """Cubic Bézier curves, each cut into as few segments as keep it within `tolerance`.

    Args:
        points: control points. `(3k + 1, 3)` for k curves end to end, or `(k, 4, 3)` for separate ones. `Primitives`
            give their positions, and as `lines_adjacency` a curve for each four.
        tolerance: how far the segments may lie from the true curve, in the data's units. One that would take
            more than 1,024 segments is refused.
        color: one colour; or for each control point an RGB row, or a number for `colormap`.
        clim: the numbers at the two ends of `colormap`. By default the lowest and the highest.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject, one_color = colored(_control_points(points), color, colormap, options, clim)
    assert isinstance(subject.data, Primitives)
    radius = subject.radius
    uniforms = {"tolerance": above_zero(tolerance, default=radius / 2000, slider=(radius / 10_000, radius / 3))}
    program = bundled("bezier.geom", MAX_SEGMENTS=_MAX_SEGMENTS, COLORS=subject.has("colors") and not one_color)
    return painted(_Curves.build(program, _linked(subject.data), uniforms, options), subject, one_color)


@ready_made
def ribbons(
    data: Any,
    width: Any = 10.0,
    *,
    color: Any = None,
    colormap: Any = None,
    clim: Any = None,
    miter_limit: float = 4.0,
    shading: float = 0.5,
    **options: Any,
) -> Effect:
    """Lines as mitred bands that are equally wide anywhere on the screen. The output is in clip space.

    Args:
        data: lines; an `(n, 3)` array for a polyline, or several; or a mesh, for its edges.
        width: in pixels. One number, one for each vertex, or the name of such values in the data.
        color: one colour; or for each vertex an RGB row or a number for `colormap`, as an array or by name.
        clim: the numbers at the two ends of `colormap`. By default the lowest and the highest.
        miter_limit: a joint whose point would be longer than this many widths is cut off.
        shading: how dark the rims are, from 0 to 1.
        options: those of `gsnb.Effect`.
    """
    subject, width = sized(Subject.lines(data), width, "width", 10.0)
    subject, one_color = colored(subject, color, colormap, options, clim)
    uniforms = subject.uniforms | {
        "width": width._replace(slider=None),
        "color": one_color,
        "miter_limit": real(miter_limit, 1),
        "shading": real(shading, 0, 1),
    }
    program = per_vertex_program(
        subject, "ribbons.geom", "ribbons.frag", has_one_color=bool(one_color), NEIGHBOURS=_has_neighbours(subject)
    )
    return painted(_Polylines.build(program, subject.data, uniforms, options), subject)


@ready_made
def tubes(
    data: Any,
    radius: Any = None,
    sides: int = 12,
    *,
    caps: bool = True,
    color: Any = None,
    colormap: Any = None,
    clim: Any = None,
    **options: Any,
) -> Effect:
    """Lines as solid tubes with mitred joints.

    Args:
        data: lines; an `(n, 3)` array for a polyline, or several; or a mesh, for its edges.
        radius: in the data's units. One number, one for each vertex, or the name of such values in the data.
            By default it suits the length of the lines.
        sides: corners around a tube, from 3 to 64.
        caps: whether open ends are closed.
        color: one colour; or for each vertex an RGB row or a number for `colormap`, as an array or by name.
        clim: the numbers at the two ends of `colormap`. By default the lowest and the highest.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject = Subject.lines(data)
    subject, radius = sized(subject, radius, "radius", _usual_radius(subject))
    subject, one_color = colored(subject, color, colormap, options, clim)
    uniforms = subject.uniforms | {"radius": radius, "sides": whole(sides, 3, _MAX_SIDES)}
    macros = {"MAX_SIDES": _MAX_SIDES, "CAPS": flag(caps, "caps"), "NEIGHBOURS": _has_neighbours(subject)}
    program = per_vertex_program(subject, "tubes.geom", has_one_color=bool(one_color), **macros)
    return painted(_Polylines.build(program, subject.data, uniforms, options), subject, one_color)


def _has_neighbours(lines: Subject) -> bool:
    return lines.has("before") and lines.has("after")


def _usual_radius(lines: Subject) -> float:
    """The more line there is within the bounds, the thinner it has to be to stay apart."""
    length, least, most = 0.0, 0.004, 0.1
    if isinstance(lines.data, Streamlines):
        length, least, most = len(lines.present) * lines.data.uniforms["step"], 0.009, 0.02
    elif isinstance(lines.data, Primitives):
        length = float(lines.segment_lengths.sum())
    return lines.radius * min(most, 1.2 * lines.radius / length + least) if length else lines.radius / 50


def _control_points(points: Any) -> Subject:
    """Four vertices for each curve, as `lines_adjacency`."""
    if is_pyvista(points):
        points = Primitives(*unpack_pyvista(points, "points"))
    if isinstance(points, Primitives) and points.primitive == "lines_adjacency":
        return Subject.of(points)
    if not isinstance(points, Primitives):
        array = numeric(points, "points")
        if array.ndim == 3 and array.shape[1] == 4:
            positions = vectors(array.reshape(-1, array.shape[2]), "points")
            return Subject(
                without_missing(Primitives({"positions": positions}, None, "lines_adjacency")), (4,) * len(array)
            )
        points = Primitives({"positions": vectors(array, "points")}, None, "points")
    if points.vertex_count < 4 or points.vertex_count % 3 != 1:
        raise DataError(
            f"points must be 4, 7, 10... control points for curves end to end, or have the shape (k, 4, 3), but there "
            f"are {points.vertex_count}."
        )
    fours = np.arange(0, points.vertex_count - 1, 3)[:, None] + np.arange(4)
    return Subject.of(points.redrawn(fours, "lines_adjacency"))


@remembered
def _sharpest_bend(curves: Data) -> float:
    data = on_cpu(curves)
    controls = data.positions[data.assemble("lines_adjacency")].astype(np.float64)
    return float(np.fmax.reduce(np.linalg.norm(np.diff(controls, 2, axis=1), axis=2), None, initial=0))


@Repair
def _linked(curves: Primitives) -> Primitives:
    """Adds `beyond`, which tells a curve how the one before it ends and the one after it starts."""
    fours = curves.assemble("lines_adjacency")
    controls = curves.positions[fours]
    following = np.roll(controls, -1, axis=0)
    joins = (controls[:, 3] == following[:, 0]).all(axis=1)[:, None]
    beyond = controls.copy()
    beyond[:, 3] = np.where(joins, _handles(following), controls[:, 3])
    beyond[:, 0] = np.roll(np.where(joins, _handles(controls[:, ::-1]), following[:, 0]), 1, axis=0)
    attributes = {name: array[fours.ravel()] for name, array in curves.attributes.items()}
    return Primitives(attributes | {"beyond": beyond.reshape(-1, 3)}, None, "lines_adjacency")


def _handles(controls: Array) -> Array:
    """For each curve, the first control point that is not its start."""
    first = (controls != controls[:, :1]).any(axis=2).argmax(axis=1)
    return np.asarray(controls[np.arange(len(controls)), first])
