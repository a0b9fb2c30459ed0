"""Placing the camera: framing objects, and orbit, pan and zoom from pointer events."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pygfx
from numpy.typing import ArrayLike, NDArray

from gsnb.errors import DataError

Floats: TypeAlias = NDArray[np.float64]
CameraState: TypeAlias = dict[str, Any]

FIELD_OF_VIEW = 35
_RADIANS_PER_PIXEL = 0.008
_DOUBLINGS_PER_WHEEL_UNIT = 0.002


def _as_direction(value: ArrayLike, name: str) -> Floats:
    try:
        direction = np.array(value, dtype=float).reshape(3)
    except (TypeError, ValueError):
        direction = np.zeros(3)
    if not 0 < (length := np.linalg.norm(direction)) < math.inf:
        raise DataError(f"{name} must be a direction, three numbers such as (0, 1, 0), not {value!r}")
    return direction / length


def _world_bounds(objects: Iterable[pygfx.WorldObject]) -> Floats:
    """The box around the objects, or a unit cube if they take up no finite space."""
    boxes = [box for item in objects if (box := item.get_world_bounding_box()) is not None and np.isfinite(box).all()]
    if not boxes:
        return np.array([[-1.0] * 3, [1.0] * 3])
    corners = np.concatenate(boxes).astype(float)
    bounds = np.array([corners.min(axis=0), corners.max(axis=0)])
    # A lone point still needs some room around it.
    return bounds if np.ptp(bounds, axis=0).any() else bounds + np.array([[-1.0], [1.0]])


def _front(up: Floats) -> Floats:
    """Level, and toward +z; or toward -y where z is up."""
    toward = np.array([0.0, -1, 0] if np.argmax(np.abs(up)) == 2 else [0.0, 0, 1])
    return _as_direction(toward - (toward @ up) * up, "up")


def _telling_view(extent: Floats, up: Floats) -> Floats:
    """From a little above and to the right; face on to something flat and upright; from higher over flat ground."""
    front = _front(up)
    side = np.cross(up, front)
    side_extent, up_extent, front_extent = (np.abs(axis) @ extent / extent.max() for axis in (side, up, front))
    if front_extent < 0.02:
        return front
    if side_extent < 0.02 < up_extent:
        return side
    return 0.45 * side + (0.7 if up_extent < 0.4 else 0.35) * up + front


def _fitting_distance(extent: Floats, view: Floats, up: Floats, slope: float, aspect: float) -> float:
    right = np.cross(up, view)
    right /= np.linalg.norm(right)
    corners = np.array(list(itertools.product(*np.stack([-extent, extent], axis=1) / 2)))
    # pygfx's field of view spans the shorter side of the picture.
    across, upward = np.abs(corners @ right) / max(aspect, 1), np.abs(corners @ np.cross(view, right)) * min(aspect, 1)
    reach = np.maximum(across, upward)
    # Few shapes fill the corners of their box, so those may come close to the edge. A flat shape does fill them.
    return float(max(0.94 * np.max(corners @ view + reach / slope), 1.15 * reach.max() / slope, 0.75 * extent.max()))


class Navigator:
    """Moves a camera at once, with no easing, which would cost frames."""

    def __init__(self, camera: pygfx.Camera, view: ArrayLike | None, up: ArrayLike, zoom: float) -> None:
        if not (isinstance(zoom, int | float | np.number) and 0 < zoom < math.inf):
            raise DataError(f"zoom must be a positive number, not {zoom!r}")
        self.camera = camera
        self._view = None if view is None else _as_direction(view, "view")
        self._up, self._zoom = _as_direction(up, "up"), zoom
        self._movable = isinstance(camera, pygfx.PerspectiveCamera)
        self._controller = pygfx.OrbitController(camera if self._movable else None)
        self._home: CameraState = {}
        self._last: tuple[float, float] | None = None

    def frame(self, objects: Iterable[pygfx.WorldObject], size: tuple[int, int]) -> None:
        """Points the camera at the objects' centre, from near enough that they fill the picture."""
        if not self._movable:
            raise DataError(f"a {type(self.camera).__name__} cannot be pointed at objects")
        bounds = _world_bounds(objects)
        extent = bounds[1] - bounds[0]
        view = _telling_view(extent, self._up) if self._view is None else self._view
        # Straight along `up`, nothing says which way the picture is turned.
        if np.linalg.norm(np.cross(view, self._up)) < 0.02:
            view = view + 0.03 * _front(self._up)
        view = view / np.linalg.norm(view)
        slope = math.tan(math.radians(self.camera.fov or FIELD_OF_VIEW) / 2)
        distance = _fitting_distance(extent, view, self._up, slope, size[0] / size[1]) / self._zoom
        self.camera.show_object((*bounds.mean(axis=0), distance * slope), view_dir=-view, up=self._up)

    def set_home(self, memory: tuple[CameraState, CameraState] | None) -> None:
        """Takes the present view as home, then returns to a remembered one if its home was much like this."""
        self._home = self.camera.get_state()
        if memory is not None and self._movable and _alike(memory[0], self._home):
            self.camera.set_state(memory[1])

    def go_home(self) -> None:
        self.camera.set_state(self._home)

    def remember(self) -> tuple[CameraState, CameraState] | None:
        """Home and the present view, if they differ."""
        state = self.camera.get_state()
        moved = any(not np.array_equal(value, self._home[name]) for name, value in state.items())
        return (self._home, state) if moved else None

    def turn(self, around: float, upward: float) -> None:
        self._controller.rotate((float(around), float(upward)), (0, 0, 1, 1))

    def handle(self, event: dict[str, Any], size: tuple[int, int]) -> bool:
        """Whether the event moved the camera."""
        if event["type"] == "wheel":
            self._controller.zoom(-float(np.clip(event["dy"] * _DOUBLINGS_PER_WHEEL_UNIT, -1, 1)), (0, 0, *size))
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


def _alike(first: CameraState, second: CameraState) -> bool:
    """Whether two views are of things in about the same place and of about the same size."""
    smaller, larger = sorted((first["height"], second["height"]))
    return bool(max(larger, np.linalg.norm(first["position"] - second["position"])) < 8 * smaller)
