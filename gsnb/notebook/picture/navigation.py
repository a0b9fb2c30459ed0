"""Moving the camera: to frame objects, by orbit, pan and zoom from pointer events, or to a pose."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pygfx
from numpy.typing import ArrayLike

from gsnb.errors import DataError
from gsnb.notebook.picture import framing
from gsnb.notebook.picture.arrays import Floats
from gsnb.scene.effect import Effect

if TYPE_CHECKING:
    from gsnb.notebook.legends.legend import Legend

_STEPS_BACK = 1.03 ** np.arange(20)  # the distances that are tried to make room for a legend
_RADIANS_PER_PIXEL = 0.008
_DOUBLINGS_PER_WHEEL_UNIT = 0.002


class Navigator:
    """Moves a camera at once, with no easing, which would cost frames."""

    def __init__(self, camera: pygfx.Camera, view: ArrayLike | None, up: ArrayLike, zoom: float) -> None:
        if not (isinstance(zoom, int | float | np.number) and 0 < zoom < math.inf):
            raise DataError(f"zoom must be a positive number, not {zoom!r}")
        self.camera = camera
        self._view = None if view is None else framing.as_direction(view, "view")
        self._up, self._zoom = framing.as_direction(up, "up"), zoom
        self.framing = [np.asarray(each).tolist() for each in (view, up, zoom)]  # to compare with another figure's
        self._movable = isinstance(camera, pygfx.PerspectiveCamera)
        self._controller = pygfx.OrbitController(camera if self._movable else None)
        self._last: tuple[float, float] | None = None
        self.legend: Legend | None = None  # to leave room for

    def frame(self, objects: Iterable[pygfx.WorldObject], size: tuple[int, int]) -> None:
        """Points the camera at the objects' centre, from near enough that they fill the picture."""
        if not self._movable:
            raise DataError(f"a {type(self.camera).__name__} cannot be pointed at objects")
        objects = list(objects)
        self._point_at(objects, {}, size)
        # A shader that projects its vertices must see some camera before it can tell where they are.
        if emitted := framing.emitted_points(objects, self.camera, size):
            self._point_at(objects, emitted, size)

    def _point_at(
        self, objects: list[pygfx.WorldObject], emitted: Mapping[Effect, Floats], size: tuple[int, int]
    ) -> None:
        points = framing.points_to_frame(objects, emitted)
        points = self.legend.start_framing(objects, points, size) if self.legend else points
        low, high = points.min(axis=0), points.max(axis=0)
        centre, extent = (low + high) / 2, high - low
        has_axes = self.legend is not None and self.legend.box is not None
        view = framing.default_view(extent, self._up, has_axes=has_axes) if self._view is None else self._view
        view = framing.tilted_from_up(view, self._up)
        slope = math.tan(math.radians(self.camera.fov or framing.FIELD_OF_VIEW) / 2)
        distance = framing.fitting_distance(points - centre, view, self._up, slope, size[0] / size[1])
        radius = distance * slope
        for factor in _STEPS_BACK:
            self.camera.show_object((*centre, radius * factor), view_dir=-view, up=self._up)
            if self.legend:
                self.legend.centre(points, size)
            if not self.legend or self.legend.has_room(points, size):
                break
        self.camera.show_object((*centre, radius * factor / self._zoom), view_dir=-view, up=self._up)

    def turn(self, around: float, upward: float) -> None:
        self._controller.rotate((float(around), float(upward)), (0, 0, 1, 1))

    def handle(self, event: dict[str, Any], size: tuple[int, int]) -> bool:
        """Whether the event moved the camera."""
        if event["type"] == "wheel":
            self._zoom_by(-float(np.clip(event["dy"] * _DOUBLINGS_PER_WHEEL_UNIT, -1, 1)), size)
            return True
        if event["type"] in ("pointer_down", "pointer_up"):
            self._last = (event["x"], event["y"]) if event["type"] == "pointer_down" else None
        if event["type"] != "pointer_move" or self._last is None or not event["buttons"]:
            return False
        across, down = event["x"] - self._last[0], event["y"] - self._last[1]
        self._last = event["x"], event["y"]
        if tuple(event["buttons"]) == (1,) and "Shift" not in event["modifiers"]:
            self.turn(across * _RADIANS_PER_PIXEL, down * _RADIANS_PER_PIXEL)
        else:
            self._controller.pan((across, down), (0, 0, *size))
        return True

    def _zoom_by(self, doublings: float, size: tuple[int, int]) -> None:
        """The near plane moves with the camera, or it would cut away what the camera comes close to."""
        if self._movable:
            before = self.camera.height
            self._controller.zoom(doublings, (0, 0, *size))
            self.camera.depth *= self.camera.height / before if self.camera.fov else 1


def extent_of(camera: pygfx.Camera) -> float:
    """How wide the view is at the point that the camera orbits. Zooming changes it."""
    return float(camera.width + camera.height) / 2 if isinstance(camera, pygfx.PerspectiveCamera) else 1.0


def pose_of(camera: pygfx.Camera) -> dict[str, Any]:
    """All that orbit, pan and zoom change. `frame` is the camera's three axes and its position."""
    return {"frame": camera.world.matrix[:3].T.tolist(), "extent": extent_of(camera)}


def set_pose(camera: pygfx.Camera, pose: dict[str, Any]) -> None:
    camera.world.matrix = np.vstack([np.transpose(pose["frame"]), (0, 0, 0, 1)])
    if (factor := pose["extent"] / extent_of(camera)) != 1:
        camera.width, camera.height = camera.width * factor, camera.height * factor
        camera.depth *= factor if camera.fov else 1


def are_views_alike(first: dict[str, Any], second: dict[str, Any]) -> bool:
    """Whether two camera states look at things in about the same place and of about the same size."""
    smaller, larger = sorted((first["height"], second["height"]))
    return bool(max(larger, math.dist(first["position"], second["position"])) < 8 * smaller)
