"""What a camera must see of some objects, and from which side and how far it does so."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pygfx
from numpy.typing import ArrayLike

from gsnb.errors import DataError, Error
from gsnb.geometry.arrays import columns, finite_rows
from gsnb.graph.matrices import inverse
from gsnb.graph.role_values import Viewpoint
from gsnb.notebook.picture.arrays import Floats
from gsnb.scene.effect import Effect
from gsnb.schedule.roles import factors_of

FIELD_OF_VIEW = 35
_MARGIN = 1.08  # around what is framed
_ROOM = 1.15  # for an effect to grow as its sliders move
_CHEAP_VERTICES, _MOST_UNPROJECTED = 150_000, 600_000


def as_direction(value: ArrayLike, name: str) -> Floats:
    try:
        direction = np.array(value, dtype=float).reshape(3)
    except (TypeError, ValueError):
        direction = np.zeros(3)
    if not 0 < (length := math.hypot(*direction)) < math.inf:
        raise DataError(f"{name} must be a direction, three numbers such as (0, 1, 0), not {value!r}")
    unit: Floats = direction / length
    return unit


def _outline(item: pygfx.WorldObject, emitted: Mapping[Effect, Floats]) -> Iterator[Floats]:
    """Points in the world that the picture must hold: the vertices if they are cheap to get, else a box's corners."""
    is_effect = isinstance(item, Effect)
    if is_effect or isinstance(item, pygfx.Group):
        for child in item.children:
            yield from _outline(child, emitted)
        box = item._local_bounds() if is_effect else None
    else:
        box = item.get_bounding_box()
    if item in emitted:
        yield emitted[item]
    elif box is not None:
        output = item.last_output if is_effect and item.space == "object" else None
        if output is not None and output.vertex_count <= _CHEAP_VERTICES and np.array_equal(box, output.bounds):
            centre = np.mean(box, axis=0)
            points = centre + (output.positions - centre) * _ROOM
        else:
            points = np.array(list(itertools.product(*np.transpose(box))))
        yield points[finite_rows(points)] @ item.world.matrix[:3, :3].T + item.world.matrix[:3, 3]


def _is_projected_by_camera(effect: Effect) -> bool:
    """A bundled effect stays near its input, and is left out."""
    is_filled = any(factors_of(role) - {"model"} for role in effect.node.emitter.roles.values())
    return effect.space == "clip" and effect.node.takes_stand_ins and effect.node.is_in_world and is_filled


def _unprojected(effect: Effect, viewpoint: Viewpoint) -> Floats | None:
    """Where in the world the vertices of an effect in clip space are, if that is not about where its input is."""
    effect.node.place({link.node: link.world.matrix for link in effect.chain if link.parent}, viewpoint)
    try:
        output = effect.untinted_output
    except Error:
        return None
    if output.position_field is None or not 0 < output.vertex_count <= _MOST_UNPROJECTED:
        return None
    clip = columns(output[output.position_field.name], (0, 0, 0, 1), np.float64)
    projection = viewpoint.projection_in(effect.node.emitter.program.interface.conventions)
    seen = clip[finite_rows(clip)] @ np.linalg.inv(projection).T
    # Any other w shows a direction, as in a shadow volume, or a position that the shader has placed on the screen.
    seen = seen[np.abs(seen[:, 3] - 1) < 0.5, :3]
    if 2 * len(seen) < len(clip) or not np.ptp(seen, axis=0).any():
        return None
    to_world = inverse(viewpoint.view)
    points: Floats = seen @ to_world[:3, :3].T + to_world[:3, 3]
    if effect.node.bounds() is None:
        return points
    given = points_to_frame([effect], {})
    low, high, extent = given.min(axis=0), given.max(axis=0), np.ptp(given, axis=0).max()
    is_near = ((points > low - 0.15 * extent) & (points < high + 0.15 * extent)).all(axis=1)
    growth = np.ptp(points, axis=0).max() / extent
    # What reaches far out from its input, as a beam does, is best seen from beside that input.
    return None if (is_near.all() and growth > 0.3) or (is_near.any() and growth > 30) else points


def points_to_frame(objects: Iterable[pygfx.WorldObject], emitted: Mapping[Effect, Floats]) -> Floats:
    points: Floats = np.concatenate([np.empty((0, 3)), *(part for item in objects for part in _outline(item, emitted))])
    if len(points) and np.ptp(points, axis=0).any():
        return points
    # A lone point, or nothing at all, still needs some space.
    cube: Floats = np.array(list(itertools.product((-1.0, 1.0), repeat=3))) + (points[0] if len(points) else 0)
    return cube


def emitted_points(
    objects: Iterable[pygfx.WorldObject], camera: pygfx.Camera, size: tuple[int, int]
) -> dict[Effect, Floats]:
    """The vertices, in the world, of each effect that projects them itself and is not best framed by its input."""
    effects = (each for item in objects for each in item.iter() if isinstance(each, Effect))
    if not (projecting := [each for each in effects if _is_projected_by_camera(each)]):
        return {}
    camera.set_view_size(*size)
    viewpoint = Viewpoint(np.array(camera.view_matrix), np.array(camera.projection_matrix), size, 1.0)
    return {each: points for each in projecting if (points := _unprojected(each, viewpoint)) is not None}


def _front(up: Floats) -> Floats:
    """The horizontal direction toward the viewer: +z, or -y where z is up."""
    toward = np.array([0.0, -1, 0] if np.argmax(np.abs(up)) == 2 else [0.0, 0, 1])
    return as_direction(toward - (toward @ up) * up, "up")


def default_view(extent: Floats, up: Floats, *, has_axes: bool) -> Floats:
    """From a little above and to the right; face on to something flat and upright; from higher over flat ground."""
    front = _front(up)
    side = np.cross(up, front)
    side_extent, up_extent, front_extent = (np.abs(axis) @ extent / extent.max() for axis in (side, up, front))
    if front_extent < 0.02:
        return front
    if side_extent < 0.02 < up_extent:
        return side
    if has_axes:  # all three must be long enough to read
        return 0.75 * side + (0.8 if up_extent < 0.4 else 0.55) * up + front
    return 0.45 * side + (0.7 if up_extent < 0.4 else 0.35) * up + front


def tilted_from_up(view: Floats, up: Floats) -> Floats:
    """`view` as a unit vector. Looking straight along `up` would leave the camera's roll undefined."""
    tilted = view + 0.03 * _front(up) if np.linalg.norm(np.cross(view, up)) < 0.02 else view
    return tilted / np.linalg.norm(tilted)


def fitting_distance(offsets: Floats, view: Floats, up: Floats, slope: float, aspect: float) -> float:
    """How far along `view` a camera must stand to see these points. `slope` is the tangent of half its field."""
    right = as_direction(np.cross(up, view), "view")
    # pygfx's field of view spans the shorter side of the picture.
    across, upward = np.abs(offsets @ right) / max(aspect, 1), np.abs(offsets @ np.cross(view, right)) * min(aspect, 1)
    fitting = np.max(offsets @ view + _MARGIN * np.maximum(across, upward) / slope)
    # Stay outside the object's whole length, or orbiting would take the camera inside it.
    return float(max(fitting, 1.5 * np.abs(offsets).max()))


def pixels_of(camera: pygfx.Camera, points: ArrayLike, size: tuple[int, int]) -> Floats:
    """Where points of the world are in the picture, from its top left; NaN behind the camera."""
    clip = np.asarray(points, dtype=float) @ camera.camera_matrix[:, :3].T + camera.camera_matrix[:, 3]
    visible_w = np.where(clip[..., 3:] > 0, clip[..., 3:], np.nan)
    pixels: Floats = (clip[..., :2] / visible_w * (0.5, -0.5) + 0.5) * size
    return pixels
