"""`Legend`: the colour bars and the axes that a figure was asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pygfx

from gsnb.effects.building import BundledEffect
from gsnb.effects.colormaps import VERTEX_ORDER, ColorScale, color_limits, color_table
from gsnb.errors import DataError
from gsnb.geometry.colors import lightness
from gsnb.graph.matrices import Matrix
from gsnb.notebook.legends.axes import add_axes
from gsnb.notebook.legends.bars import add_bars
from gsnb.notebook.legends.extent import Symbols, corners_of, data_to_world, drawn_objects, grown_box
from gsnb.notebook.legends.painting import with_labels, with_lines
from gsnb.notebook.picture.arrays import Image
from gsnb.notebook.picture.framing import pixels_of
from gsnb.scene.internals import ShiftedCamera
from gsnb.web.marks import Color, Marks

_FONT_SIZE = 13  # in a picture of _USUAL_SIZE. It grows with the picture, so a large one is the same figure, finer
_USUAL_SIZE = 640, 480
_SMALLEST_SCALE = 0.85
_DARK_INK, _LIGHT_INK = (16, 17, 21), (236, 238, 244)
_BAR_KEYS = {"title"}, {"title", "effect"}, {"title", "colormap", "clim"}


class Legend:
    """`colorbar` and `axes` are the arguments of `show`. `backdrop` is its bottom and top colours."""

    def __init__(
        self,
        colorbar: Any,
        axes: Any,
        roots: Callable[[], Sequence[pygfx.WorldObject]],
        camera: pygfx.Camera,
        backdrop: Matrix,
    ) -> None:
        self._bars, self._axis_titles = _bar_requests(colorbar), _axis_titles(axes)
        self._shows_all = isinstance(colorbar, bool | np.bool_ | str)  # and not only the bars that were listed
        self._roots, self._camera = roots, camera
        self._ink, self._halo = _inks(backdrop)
        self.box: Matrix | None = None  # that the axes span, in the data's units. None has it found again
        self._frames_box = False  # whether the camera was last pointed at that box, and not at a detail in it
        self._drawn: Marks | None = None  # those of the last frame
        self._lined: tuple[Image, Image] | None = None  # its backdrop, without and with its lines
        objects = list(drawn_objects(roots()))
        if self._bars and objects and len(self._scales(objects)) < len(self._bars):
            raise DataError(
                "colorbar: there are fewer colour maps in the figure than bars. Give an effect numbers as its color, "
                "or say what a bar shows: colorbar={'colormap': 'viridis', 'clim': (0, 1), 'title': ...}."
            )

    def marks(self, size: tuple[int, int], to_clip: Matrix | None = None, symbols: Symbols | None = None) -> Marks:
        """By default they are for the camera as it stands."""
        scale = max(float(np.divide(size, _USUAL_SIZE).min()), _SMALLEST_SCALE)
        marks, objects = Marks(size, _FONT_SIZE * scale, max(scale, 1), self._ink, self._halo), self._objects()
        add_bars(marks, self._scales(objects))
        if self._axis_titles and self.box is not None:
            to_world, camera = data_to_world(objects), self._camera
            camera.set_view_size(*size)
            to_clip = camera.projection_matrix @ camera.view_matrix if to_clip is None else to_clip
            upward = np.abs(camera.world.reference_up @ to_world[:3, :3])
            posture: Any = {"upright": upward.argmax(), "is_mirrored": np.linalg.det(to_world[:3, :3]) < 0}
            add_axes(marks, self.box, to_clip @ data_to_world(objects, symbols), self._axis_titles, **posture)
        return marks

    def under_scene(self, backdrop: Image, size: tuple[int, int]) -> Image:
        """Lays out a new frame, and gives its backdrop."""
        self._follow_data()
        earlier, self._drawn = self._drawn, self.marks(size)
        if not (self._lined and earlier and self._lined[0] is backdrop and earlier.lines == self._drawn.lines):
            self._lined = backdrop, with_lines(backdrop, self._drawn) if self._drawn.lines else backdrop
        return self._lined[1]

    def over_scene(self, image: Image, width: int) -> Image:
        """The last frame with its bars and labels, at any number of pixels across."""
        return image if self._drawn is None else with_labels(image, self._drawn, width)

    def without_lines(self, image: Image) -> Image:
        """The last frame as it would be with no axes, which tells whether the scene left any mark."""
        if not self._lined or self._lined[0].shape != image.shape:
            return image
        plain, lined = self._lined
        return np.where((image == lined).all(axis=-1, keepdims=True), plain, image)

    def start_framing(self, objects: Sequence[pygfx.WorldObject], points: Matrix, size: tuple[int, int]) -> Matrix:
        """Centres the picture beside the bars, and fits the axes to the data again.

        Returns what to frame for these objects' points in the world: the axes' box, unless they are a small part of
        the scene.
        """
        self.box, self._frames_box = None, False
        if isinstance(self._camera, ShiftedCamera):
            self._camera.shift = max(self.marks(size).free_width / size[0] - 1, -0.5), 0.0
            self._camera.flag_update()
        self._follow_data()
        if self.box is None:
            return points
        corners = corners_of(self.box, data_to_world(self._objects()))
        is_whole, side = set(drawn_objects(objects)).issuperset(self._objects()), np.ptp(corners, axis=0).max()
        self._frames_box = bool(side > 0 and (is_whole or side / 2 < np.ptp(points, axis=0).max()))
        return corners if self._frames_box else points

    def centre(self, points: Matrix, size: tuple[int, int]) -> None:
        """Leaves equal room above and below these points in the world, with the labels that hang from the axes."""
        if self._frames_box and isinstance(self._camera, ShiftedCamera):
            heights = np.concatenate([each[:, 1] for each in self._on_screen(points, self.marks(size))])
            across, upward = self._camera.shift
            self._camera.shift = across, upward + float(heights.min() + heights.max()) / size[1] - 1
            self._camera.flag_update()

    def has_room(self, points: Matrix, size: tuple[int, int]) -> bool:
        """Whether these points in the world keep clear of the bars, and so do all the labels of the axes."""
        marks = self.marks(size)
        (pixels, labels), right = self._on_screen(points, marks), marks.free_width
        if marks.patches and pixels[:, 0].max() > right - marks.font_size:
            return False
        margin, kept = marks.font_size / 2, np.vstack([pixels, labels]) if self._frames_box else labels
        return bool(((kept >= margin) & (kept + margin <= (right, size[1]))).all())

    def _on_screen(self, points: Matrix, marks: Marks) -> tuple[Matrix, Matrix]:
        """The pixels of these points, and those of the corners of the axes' labels."""
        self._camera.set_view_size(*marks.size)
        corners = np.array([label.box for label in marks.labels if label.group]).reshape(-1, 2)
        return pixels_of(self._camera, points, marks.size), corners

    def _objects(self) -> list[pygfx.WorldObject]:
        return list(drawn_objects(self._roots()))

    def _follow_data(self) -> None:
        if self._axis_titles:
            objects = self._objects()
            self.box = grown_box(self.box, objects, data_to_world(objects))

    def _scales(self, objects: Sequence[pygfx.WorldObject]) -> list[ColorScale]:
        """Requests that name neither an effect nor a map take those of the figure in order."""
        found, scales = iter(_distinct_scales(objects) if self._bars else ()), []
        for bar in self._bars:
            if "clim" in bar:
                scale: ColorScale | None = ColorScale(bar["colormap"], bar["clim"])
            elif "effect" in bar:
                scale = bar["effect"].color_scale if bar["effect"] in objects else None
            else:
                scale = next(found, None)
            if scale:
                scales.append(replace(scale, name=" ".join(bar.get("title", scale.name).split())))
        return [*scales, *found] if self._shows_all else scales


def _distinct_scales(objects: Sequence[pygfx.WorldObject]) -> Iterator[ColorScale]:
    """Colours that only run along the vertices come into it if there are no others."""
    effects = (item for item in objects if isinstance(item, BundledEffect))
    scales = [scale for effect in effects if (scale := effect.color_scale)]
    seen = set()
    for scale in [scale for scale in scales if scale.name != VERTEX_ORDER] or scales:
        if (key := (scale.limits, scale.table.round(4).tobytes())) not in seen:
            seen.add(key)
            yield scale


def _inks(backdrop: Matrix) -> tuple[Color, Color]:
    """The colour of the letters, and that of a halo that parts them from whatever comes behind. Clear is as white."""
    seen = backdrop[:, :3] * backdrop[:, 3:] + 1 - backdrop[:, 3:]
    greys = lightness(seen)
    is_light = greys.mean() > 0.46  # where dark and light letters have equal contrast
    red, green, blue = np.rint(255 * seen[greys.argmax() if is_light else greys.argmin()]).astype(int).tolist()
    return _DARK_INK if is_light else _LIGHT_INK, (red, green, blue)


def _bar_requests(colorbar: Any) -> list[dict[str, Any]]:
    if colorbar is None or isinstance(colorbar, bool | np.bool_):
        return [{}] if colorbar else []
    requests = []
    for each in colorbar if isinstance(colorbar, list | tuple) else [colorbar]:
        bar = dict(each) if isinstance(each, Mapping) else {"title": each}
        is_right = {*bar, "title"} in _BAR_KEYS and isinstance(bar.get("title", ""), str)
        if not is_right or ("effect" in bar and not isinstance(bar["effect"], BundledEffect)):
            raise DataError(
                "colorbar must be True, a title, a dict with a 'title' and either an 'effect' of gsnb.effects or a "
                f"'colormap' and a 'clim', or a list of titles and dicts, not {colorbar!r}"
            )
        if "clim" in bar:
            bar |= {"colormap": color_table(bar["colormap"]), "clim": color_limits(bar["clim"]) or (0.0, 1.0)}
        requests.append(bar)
    return requests


def _axis_titles(axes: Any) -> list[str]:
    if axes is None or isinstance(axes, bool | np.bool_):
        return ["x", "y", "z"] if axes else []
    if not (isinstance(axes, list | tuple) and len(axes) in (2, 3) and all(isinstance(each, str) for each in axes)):
        raise DataError(f"axes must be True, or titles such as ('x (m)', 'y (m)', 'z (m)'), not {axes!r}")
    return [" ".join(title.split()) for title in (*axes, "z")[:3]]
