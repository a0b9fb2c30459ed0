"""Draws what one input primitive emitted: numbered vertices, strips, winding, and the emits that came to nothing."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.arrays import finite_rows
from gsnb.notebook.diagrams.sketch import Label, LabelStyle, Sketch, rgba
from gsnb.notebook.picture.arrays import Floats
from gsnb.notebook.picture.framing import fitting_distance
from gsnb.notebook.viewer import Viewer
from gsnb.runtime.expansion.trace import Patch, Trace

INPUT_COLOR, DROPPED_COLOR, STRANDED_COLOR = "#ffc94d", "#ff5d6c", "#ff9d3c"
STRIP_COLORS = ("#4f9cf0", "#35c2a0", "#a585f5", "#e87fb8", "#8cc152", "#43c1de")
INPUT_STYLE, EMIT_STYLE = LabelStyle(INPUT_COLOR, below=True), LabelStyle("#ffffff")
BACK_COLOR = "#59606e"
_MOST_ARROWS, _MOST_NUMBERED, _MOST_DOTS = 160, 200, 400


def own_corners(corners: NDArray[Any]) -> NDArray[Any]:
    """Primitives shaped (n, corners, ...), without the adjacency vertices that 4 or 6 corners include."""
    return corners[:, {6: slice(None, None, 2), 4: slice(1, 3)}.get(corners.shape[1], slice(None))]


def ball_around(*groups: Floats) -> tuple[Floats, float]:
    points = np.concatenate([group.reshape(-1, 3) for group in groups])
    points = points[finite_rows(points)]
    if not len(points):
        return np.zeros(3), 1.0
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return centre, float(np.linalg.norm(points - centre, axis=1).max()) or 1.0


def strip_colors(numbers: NDArray[np.integer]) -> Floats:
    return np.array([rgba(color) for color in STRIP_COLORS])[numbers % len(STRIP_COLORS)]


def aim(viewer: Viewer, points: Floats, view: Floats, up: Floats) -> None:
    """Shows points of the unit ball from the direction `view`, with room for their labels."""
    view = view / np.linalg.norm(view)
    if np.linalg.norm(np.cross(view, up)) < 0.05:
        up = np.eye(3)[np.argmin(np.abs(view))]
    points = np.concatenate([points[finite_rows(points)], np.eye(3) / 2])
    slope = np.tan(np.radians(viewer.camera.fov) / 2)
    distance = fitting_distance(points * 1.12, view, up, slope, viewer.size[0] / viewer.size[1])
    viewer.camera.show_object((0, 0, 0, distance * slope), view_dir=-view, up=up)


def area_normals(triangles: Floats) -> Floats:
    """The normals of (n, 3, 3) corners, each as long as twice its triangle's area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def facing(triangles: Floats, eye: Floats) -> Floats:
    """The cosine between each triangle's normal and the way to `eye`."""
    normals, sights = area_normals(triangles), eye - triangles[:, 0]
    with np.errstate(invalid="ignore", divide="ignore"):
        cosines = (normals * sights).sum(axis=1) / np.linalg.norm(normals, axis=1) / np.linalg.norm(sights, axis=1)
    return np.where(np.isnan(cosines), 0, cosines)


def shaded(colors: Floats, light: Floats) -> Floats:
    return np.column_stack([colors[:, :3] * light[:, None], colors[:, 3]])


def control_net(points: Floats, patch: Patch) -> Floats:
    """The ends of the lines that join control points as they are most often meant: a grid, a polygon, or a path."""
    side = math.isqrt(len(points))
    if side > 2 and side * side == len(points) and patch.layout.domain == "quads":
        grid = points.reshape(side, side, 3)
        return np.concatenate(
            [np.stack([each[:-1], each[1:]], axis=2).reshape(-1, 2, 3) for each in (grid, grid.swapaxes(0, 1))]
        )
    sides = _sides(points)
    return sides[:-1] if patch.layout.domain == "isolines" and len(points) > 2 else sides


def _sides(corners: Floats) -> Floats:
    """The ends of a polygon's sides. A line has one, and a point none."""
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)[: len(corners) - (len(corners) < 3)]


def draw_input(sketch: Sketch, corners: Floats, patch: Patch | None) -> None:
    """Neighbours are joined to the edges that they lie beyond."""
    color = rgba(INPUT_COLOR)
    if not patch and len(corners) in (4, 6):
        sketch.segments(_dashes(_sides(corners)[:: 2 if len(corners) == 4 else 1]), rgba(INPUT_COLOR, 0.4))
    sketch.segments(_dashes(control_net(corners, patch) if patch else _sides(own_corners(corners[None])[0])), color)
    sketch.dots(corners, color, 11, "diamond")
    sketch.labels += [Label(place, f"in[{number}]", INPUT_STYLE) for number, place in enumerate(corners)]


def draw_primitives(sketch: Sketch, corners: Floats, colors: Floats, eye: Floats) -> None:
    """Each with an arrow for its winding or direction. A triangle that turns its back to `eye` is grey."""
    bright = colors + (1 - colors) * 0.55
    if corners.shape[1] == 3:
        cosines = facing(corners, eye)
        is_back = cosines < 0
        # Faces stand a little further along each line of sight, so that their own lines are not hidden.
        behind = eye + (corners - eye) * (1 + 0.02 / np.linalg.norm(eye))
        sketch.faces(behind, shaded(np.where(is_back[:, None], rgba(BACK_COLOR), colors), 0.5 + 0.3 * abs(cosines)))
        bright[:, 3] = 0.9 if len(corners) < 500 else 0.35
        sketch.outlines(corners, bright, "hidden")
        arrows = _turning_arrows(corners[-_MOST_ARROWS:])
    elif corners.shape[1] == 2:
        sketch.outlines(corners, colors, "thick")
        arrows = _chevrons(corners[-_MOST_ARROWS:], eye)
    else:
        sketch.dots(corners[:, 0], colors, 9)
        return
    sketch.segments(arrows.reshape(-1, 2, 3), np.repeat(bright[-_MOST_ARROWS:], arrows.shape[1], axis=0), "hidden")


def draw_emits(sketch: Sketch, trace: Trace, places: Floats, step: int, eye: Floats) -> None:
    """The state after the first `step` emits, which lie at `places`. Later ones are drawn faintly."""
    colors = strip_colors(trace.strips)
    last = trace.primitives.max(axis=1)
    made = trace.primitives[last < step]
    sketch.outlines(places[trace.primitives[last >= step]], rgba("#ffffff", 0.1))
    sketch.dots(places[step:][:_MOST_DOTS], rgba("#ffffff", 0.25), 5)
    draw_primitives(sketch, places[made], colors[made[:, 0]], eye)

    done = np.arange(step)
    is_loose = ~np.isin(done, made) & ~trace.dropped[:step] & (not trace.is_of_vertices)
    joined = done[1:][is_loose[1:] & is_loose[:-1] & (np.diff(trace.strips[:step]) == 0)]
    loose_colors = np.where(trace.stranded[joined, None], rgba(STRANDED_COLOR), colors[joined])
    sketch.segments(np.stack([places[joined - 1], places[joined]], axis=1), loose_colors, "thick")
    if 0 < step < len(trace):
        sketch.outlines(places[trace.primitives[last == step - 1]], rgba("#ffffff"), "thick")
    kept = done[~(trace.dropped | trace.stranded)[:step]][-_MOST_DOTS:]
    sketch.dots(places[kept], colors[kept] + (1 - colors[kept]) * 0.4, 8 if len(trace) < 100 else 5)
    draw_lost(sketch, places[done[trace.dropped[:step]]], places[done[trace.stranded[:step]]])
    sketch.dots(places[:step][-1:], rgba("#ffffff"), 17, "ring")
    numbers = number_labels(places[:step])
    sketch.labels = numbers[:1] + sketch.labels + numbers[1:]


def draw_lost(sketch: Sketch, dropped: Floats, stranded: Floats) -> None:
    sketch.dots(stranded, rgba(STRANDED_COLOR), 13, "square")
    sketch.dots(dropped, rgba(DROPPED_COLOR), 16, "cross")


def number_labels(places: Floats) -> list[Label]:
    """The newest first. Emits at one place share a label."""
    numbers: dict[bytes, list[int]] = {}
    for number in range(len(places) - 1, -1, -1)[:_MOST_NUMBERED]:
        numbers.setdefault((places[number].round(4) + 0.0).tobytes(), []).append(number)
    return [
        Label(places[shared[0]], ("…" if len(shared) > 3 else "") + ", ".join(map(str, shared[2::-1])), EMIT_STYLE)
        for shared in numbers.values()
    ]


def _dashes(ends: Floats) -> Floats:
    shares = np.linspace(0, 1, 24)[:, None]
    return np.reshape(ends[:, :1] + shares * (ends[:, 1:] - ends[:, :1]), (-1, 2, 3))


def _turning_arrows(corners: Floats) -> Floats:
    """Segments, (n, segments, 2, 3), of an arc inside each triangle that turns as its corners do."""
    lengths = np.linalg.norm(np.roll(corners, -1, axis=1) - np.roll(corners, 1, axis=1), axis=2, keepdims=True)
    normals = area_normals(corners)
    with np.errstate(invalid="ignore", divide="ignore"):
        centres = (corners * lengths).sum(axis=1) / lengths.sum(axis=1)
        twice_area = np.linalg.norm(normals, axis=1, keepdims=True)
        radii = np.minimum(0.5 * twice_area / lengths.sum(axis=1), 0.16)
        across = (corners[:, 1] - corners[:, 0]) / lengths[:, 2] * radii
        upward = np.cross(normals / twice_area, across)
    arc = np.exp(1j * np.linspace(0, 4.9, 13))
    barbs = arc[-1] * (1 - 0.55j + np.array([0.33, -0.45]))
    flat = np.concatenate([np.column_stack([arc[:-1], arc[1:]]), np.column_stack([barbs, arc[[-1, -1]]])])[..., None]
    arrows: Floats = centres[:, None, None] + flat.real * across[:, None, None] + flat.imag * upward[:, None, None]
    return arrows


def _chevrons(ends: Floats, eye: Floats) -> Floats:
    along, marks = ends[:, 1] - ends[:, 0], 0.35 * ends[:, 0] + 0.65 * ends[:, 1]
    lengths = np.linalg.norm(along, axis=1, keepdims=True)
    aside = np.cross(along, eye - marks)
    with np.errstate(invalid="ignore", divide="ignore"):
        size = np.minimum(0.25 * lengths, 0.07)
        along, aside = along / lengths * size, aside / np.linalg.norm(aside, axis=1, keepdims=True) * size * 0.7
    return np.stack([np.stack([marks - along / 2 + side * aside, marks + along / 2], 1) for side in (1, -1)], 1)
