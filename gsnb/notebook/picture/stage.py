"""A pygfx scene with a backdrop, lights and a camera: all of a figure that is not a widget."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pygfx
from numpy.typing import ArrayLike

from gsnb.effects.scalars import scalars
from gsnb.errors import DataError
from gsnb.geometry.checks import number
from gsnb.geometry.colors import lightness
from gsnb.geometry.shapes import point_cloud
from gsnb.geometry.vtk_data import active_scalars
from gsnb.notebook.picture.arrays import Floats, Image
from gsnb.notebook.picture.framing import FIELD_OF_VIEW, pixels_of
from gsnb.notebook.picture.sharpening import OFFSETS
from gsnb.program import Program
from gsnb.runtime.device import get_device, is_cpu_adapter, limit
from gsnb.scene.effect import Effect
from gsnb.scene.internals import SampleRenderer, ShiftedCamera
from gsnb.web.figure import Scenery

if TYPE_CHECKING:
    from gsnb.notebook.legends.legend import Legend

_BACKDROP = ("#0e1118", "#2a3243")  # bottom, top
# Colour, intensity and position in the camera's frame: a warm key and a cool rim. Each costs 2 ms on a CPU adapter.
_LIGHTS = (("#fff4e5", 2.7, (-0.6, 0.8, 1.0)), ("#a9c4ff", 1.3, (1.0, -0.25, -0.1)))
_AMBIENT = 0.45


class _StageLight(pygfx.DirectionalLight):  # type: ignore[misc]
    def look_at(self, target: object) -> None:
        """pygfx turns a light in every frame, which takes 0.3 ms and matters only to shadows. These cast none."""


def as_size(size: Any) -> tuple[int, int]:
    largest = limit("max-texture-dimension-2d")
    sides = np.asarray(size, dtype=object)
    if sides.shape != (2,) or not all(isinstance(side, int | np.integer) and 1 <= side <= largest for side in sides):
        raise DataError(f"size must be (width, height), whole numbers of pixels from 1 to {largest}, not {size!r}")
    return int(sides[0]), int(sides[1])


def as_scale(scale: Any, size: tuple[int, int]) -> float:
    return number(scale, "scale", 1, limit("max-texture-dimension-2d") / max(size))


def as_world_object(item: Any) -> pygfx.WorldObject:
    if isinstance(item, pygfx.WorldObject):
        return item
    if isinstance(item, Program):
        raise DataError("a Program needs data before it can be shown: show(gsnb.Effect(program, data))")
    if isinstance(item, list | tuple) and any(isinstance(each, pygfx.WorldObject) for each in item):
        raise DataError("each object is an argument of its own, so unpack the list: show(*objects)")
    if active_scalars(item):
        return scalars(item)
    return Effect(Program(None), point_cloud(item) if hasattr(item, "__array__") else item)


def _bottom_and_top(background: Any) -> Floats:
    is_gradient = isinstance(background, tuple | list) and len(background) == 2
    try:
        colors = np.asarray_chkfinite(
            [pygfx.Color(color).rgba for color in (background if is_gradient else [background])]
        )
    except (TypeError, ValueError) as error:
        raise DataError(f"background must be a colour or a (bottom, top) pair of them, not {background!r}") from error
    return np.array([colors[0], colors[-1]], dtype=float).clip(0, 1)


def _premultiplied(colors: Floats) -> Floats:
    return np.hstack([colors[:, :3] * colors[:, 3:], colors[:, 3:]])


def _gradient(colors: Floats, size: tuple[int, int]) -> Image:
    bottom, top = _premultiplied(colors)
    rows = np.rint(255 * np.linspace(top, bottom, size[1])).astype(np.uint8)
    return np.repeat(rows[:, None], size[0], axis=1)


def _with_straight_alpha(image: Image) -> Image:
    """Undoes premultiplied alpha. Where additive blending left a colour above its alpha, the alpha is raised to it."""
    alpha = image.max(axis=-1, keepdims=True)
    colors = image[..., :3] * (np.float32(255) / np.maximum(alpha, 1))
    return np.dstack([np.rint(colors).astype(np.uint8), alpha])


class Stage:
    """The lights stay out of `scene`, and give way to any that the user puts in it."""

    def __init__(self, objects: Sequence[Any], size: Any, background: Any, camera: pygfx.Camera | None) -> None:
        if camera is not None and not isinstance(camera, pygfx.Camera):
            raise DataError(f"camera must be a pygfx camera, not {type(camera).__name__}")
        get_device()
        self.renderer = SampleRenderer(as_size(size))
        self.camera = camera or ShiftedCamera(FIELD_OF_VIEW)
        self._colors = _bottom_and_top(_BACKDROP if background is None else background)
        self.backdrop = _gradient(self._colors, self.size)
        # Clear counts as black, so that a glow stays a glow when the picture is laid over another.
        self.renderer.backdrop_lightness = float((lightness(self._colors[:, :3]) * self._colors[:, 3]).mean())
        self._lights = pygfx.Group().add(pygfx.AmbientLight(intensity=_AMBIENT))
        for color, intensity, position in _LIGHTS:
            light = _StageLight(color, intensity)
            light.local.position = position
            self._lights.add(light)
        # Drawn with the scene but not in it: objects that already have a parent, and the viewer's own overlays.
        self._guests: list[pygfx.WorldObject] = []
        self.overlays = pygfx.Group()
        self.legend: Legend | None = None
        self._owns_scene = not (len(objects) == 1 and isinstance(objects[0], pygfx.Scene))
        self.scene = pygfx.Scene() if self._owns_scene else objects[0]
        if self._owns_scene:
            self.add(objects)

    @property
    def size(self) -> tuple[int, int]:
        return self.renderer.size

    def resize(self, size: tuple[int, int], screen_density: float, *, is_exact: bool = False) -> None:
        self.renderer.size = size
        # A CPU adapter pays for every pixel.
        self.renderer.density = screen_density if is_exact else 1 if is_cpu_adapter() else min(screen_density, 2)
        self.backdrop = _gradient(self._colors, self.renderer.physical_size)

    def add_legend(self, colorbar: Any, axes: Any) -> None:
        if colorbar is not False or axes is not False:
            # Imported late, since most figures do without fonts and the bundled effects.
            from gsnb.notebook.legends.legend import Legend

            self.legend = Legend(colorbar, axes, lambda: self.roots, self.camera, self._colors)

    def add(self, objects: Sequence[Any]) -> list[pygfx.WorldObject]:
        added = [as_world_object(item) for item in objects]
        for item in added:
            if item.parent is None:
                self.scene.add(item)
            elif item not in self.objects():
                self._guests.append(item)
        return added

    def remove(self, item: pygfx.WorldObject) -> None:
        if item in self._guests:
            self._guests.remove(item)
        elif item in self.scene.children:
            self.scene.remove(item)
        else:
            raise DataError(f"this {type(item).__name__} was not added to the viewer")

    @property
    def roots(self) -> list[pygfx.WorldObject]:
        return [self.scene, *self._guests]

    def objects(self, kind: type = object) -> list[Any]:
        return [item for root in self.roots for item in root.iter() if isinstance(item, kind)]

    @property
    def time(self) -> float:
        """That of the first effect that reads it. Setting it moves the time of all the effects by as much."""
        return float(next((effect.time for effect in self.objects(Effect) if effect.animated), 0.0))

    @time.setter
    def time(self, seconds: float) -> None:
        # Effects may share a clock, so all are read before any is set.
        start = self.time
        for effect, lead in [(effect, effect.time - start) for effect in self.objects(Effect)]:
            effect.time = seconds + lead

    def fingerprint(self) -> list[object]:
        """Differs after most changes to the objects or the camera, and costs far less than a frame."""
        marks: list[object] = [self.camera.last_modified]
        for item in self.objects():
            geometry = [getattr(item.geometry, name) for name in dir(item.geometry)] if item.geometry else []
            marks += [part.uniform_buffer.data.tobytes() for part in (item, item.material) if part is not None]
            marks += [item.id, item.visible, item.world.last_modified, *(getattr(r, "rev", None) for r in geometry)]
            if isinstance(item, Effect):
                marks += [
                    (id(link.program), id(link.data), link.instances, link.time, link.wireframe) for link in item.chain
                ]
        return marks

    def scenery(self) -> Scenery:
        """For a browser to draw."""
        roots = [self.scene, *self._all_guests()]
        legend = self.legend.marks if self.legend else None
        return Scenery(
            roots,
            self._lights,
            self.camera,
            self.size,
            _premultiplied(self._colors),
            OFFSETS,
            self.time,
            self.renderer.backdrop_lightness,
            legend,
        )

    def _all_guests(self) -> list[pygfx.WorldObject]:
        self._lights.local.rotation = self.camera.world.rotation
        return [*self._guests, self.overlays, *([] if self.objects(pygfx.Light) else [self._lights])]

    def draw(self, offset: tuple[float, float] = (0, 0)) -> Image:
        backdrop = self.legend.under_scene(self.backdrop, self.size) if self.legend else self.backdrop
        image = self.renderer.sample(self.scene, self._all_guests(), self.camera, backdrop, offset)
        if (self._colors[:, 3] < 1).any():
            return _with_straight_alpha(image)
        image[..., 3] = 255
        return image

    def labelled(self, image: Image, density: float = 0) -> Image:
        """The last frame with any colour bars and labels. It gets at least `density` pixels for each logical one."""
        return (
            self.legend.over_scene(image, max(image.shape[1], round(self.size[0] * density))) if self.legend else image
        )

    def project(self, points: ArrayLike) -> Floats:
        return pixels_of(self.camera, points, self.size)

    def ray(self, x: float, y: float) -> tuple[Floats, Floats]:
        across, upward = 2 * x / self.size[0] - 1, 1 - 2 * y / self.size[1]
        clip = np.array([[across, upward, depth, 1] for depth in (0, 0.9)]).T
        ends = np.linalg.solve(self.camera.projection_matrix, clip)
        # Relative to the camera, since the difference of two points far from the world's origin would lose digits.
        near, far = (self.camera.world.matrix[:3, :3] @ (ends[:3] / ends[3])).T
        return self.camera.world.position + near, (far - near) / np.linalg.norm(far - near)

    def close(self) -> None:
        """Frees the objects to join another scene. They are not closed: the user may still hold them."""
        if self._owns_scene:
            self.scene.clear()
        self.renderer.release()
        self.legend = None
        del self.backdrop
