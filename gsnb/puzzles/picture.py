"""An answer beside the goal, in one figure, with the fault marked."""

from __future__ import annotations

import numpy as np
import pygfx

from gsnb.notebook.diagrams import diagram
from gsnb.notebook.diagrams.sketch import Label, Sketch, rgba
from gsnb.notebook.picture.arrays import Floats
from gsnb.notebook.viewer import Viewer
from gsnb.puzzles.judge import Fault
from gsnb.puzzles.shape import Shape

_SIZE = (680, 320)
_APART = 1.3
_RIGHT_COLOR = "#7dffb0"


def comparison(view: Floats, answer: Shape | None, goal: Shape, fault: Fault | None) -> Viewer:
    """Both turn in place as the camera orbits."""
    # The answer has no say in the scale, so one wild vertex cannot shrink the picture.
    inputs, (centre, radius) = goal.inputs, goal.ball
    if fault and (fault.yours or fault.goal):
        marks = answer.points[list(fault.yours)] if answer and fault.yours else goal.points[list(fault.goal)]
        view = _view_of((np.nan_to_num(marks[:, :3], posinf=0, neginf=0).mean(axis=0) - centre) / radius, view)
    sketch, camera = Sketch(), pygfx.PerspectiveCamera(12)
    camera.show_object((0, 0, 0, 1.25), view_dir=-view, up=(0, 1, 0) if view[[0, 2]].any() else (0, 0, -1))
    viewer = Viewer(sketch, size=_SIZE, camera=camera, controls=False)
    sides = (
        ("yours", answer, -_APART, fault.yours if fault else (), diagram.DROPPED_COLOR),
        ("goal", goal, _APART, fault.goal if fault else (), _RIGHT_COLOR),
    )

    def draw() -> None:
        right, up = np.asarray(camera.world.rotation_matrix)[:3, :2].T
        eye = camera.world.position
        with sketch.redrawn(viewer):
            for title, shape, offset, marked, color in sides:
                shift = offset * right - 0.05 * up - centre / radius
                sketch.labels.append(Label((offset - 1.15) * right + 1.02 * up, title, diagram.EMIT_STYLE))
                if shape is not None:
                    _draw_shape(sketch, shape, shape.points[:, :3] / radius + shift, eye, marked, color)
                corners = inputs / radius + shift
                sketch.outlines(corners, rgba(diagram.INPUT_COLOR, 0.3), "hidden")
                if corners.shape[1] == 1:
                    sketch.dots(corners[:, 0], rgba(diagram.INPUT_COLOR), 9, "diamond")

    viewer.on_draw(draw)
    viewer.request_draw()
    viewer.status.layout.visibility = "hidden"
    return viewer


def _view_of(mark: Floats, view: Floats) -> Floats:
    """The puzzle's own view, unless that would have the mark on the far side of the unit ball."""
    return mark if np.linalg.norm(mark) < 2 and mark @ view < -0.3 * np.linalg.norm(view) else view


def _draw_shape(sketch: Sketch, shape: Shape, places: Floats, eye: Floats, marked: tuple[int, ...], color: str) -> None:
    places = np.where(np.abs(places) < 1e6, places, np.nan)
    colors = diagram.strip_colors(shape.sources[shape.primitives[:, 0]])
    if (field := shape.traces[0].layout.by_role.get("colors")) and field.name in shape.outputs:
        emitted = shape.corner_values(field.name, shape.primitives)[..., :3]
        colors[:, :3] = np.nan_to_num(emitted.mean(axis=1)).clip(0, 1)
    diagram.draw_primitives(sketch, places[shape.primitives], colors, eye)
    diagram.draw_lost(sketch, places[shape.dropped], places[shape.stranded])
    if marked:
        corners = places[list(marked)]
        sketch.outlines(corners[None], rgba(color), "thick")
        sketch.dots(corners, rgba(color), 20 if len(marked) == 1 else 12, "ring")
        if color != _RIGHT_COLOR:
            sketch.labels += [
                Label(places[point], f"emit {shape.emits[point]}", diagram.EMIT_STYLE) for point in marked
            ]
