"""A pygfx group of faces, segments, dots and labels whose arrays are replaced at will, and which compiles only once."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pygfx
from numpy.typing import ArrayLike

from gsnb.geometry.precision import origin_for
from gsnb.notebook.picture.arrays import Floats
from gsnb.notebook.viewer import Viewer

# A line style. Faces can hide a "hidden" line; the other two are drawn on top.
Pen = Literal["hidden", "thin", "thick"]

_FEW_LABELS, _MOST_LABELS = 32, 48
_LABEL_HEIGHT, _LETTER_WIDTH = 15, 8
_INK = "#10131a"
_ON_TOP = {"depth_test": False, "depth_write": False}


def rgba(color: Any, alpha: float = 1.0) -> Floats:
    return np.array([*pygfx.Color(color).rgb, alpha])


class LabelStyle(NamedTuple):
    color: str
    below: bool = False


class Label(NamedTuple):
    place: Floats
    text: str
    style: LabelStyle


class Sketch(pygfx.Group):  # type: ignore[misc]
    """Add to it inside `redrawn`. Whatever has a corner that is not finite is left out."""

    def __init__(self, *, on_top: bool = False) -> None:
        super().__init__()
        by_vertex = {"color_mode": "vertex", "alpha_mode": "blend"}
        faces = pygfx.MeshBasicMaterial(color_mode="vertex", **(_ON_TOP | {"alpha_mode": "blend"} if on_top else {}))
        dots = {"size_mode": "vertex", "marker_mode": "vertex", "edge_color": _INK, "edge_width": 1}
        self._layers = {
            "faces": pygfx.Mesh(None, faces),
            "hidden": pygfx.Line(None, pygfx.LineSegmentMaterial(thickness=1.4, aa=True, **by_vertex)),
            "thin": pygfx.Line(None, pygfx.LineSegmentMaterial(thickness=1.4, aa=True, **by_vertex, **_ON_TOP)),
            "thick": pygfx.Line(None, pygfx.LineSegmentMaterial(thickness=3, aa=True, **by_vertex, **_ON_TOP)),
            "dots": pygfx.Points(None, pygfx.PointsMarkerMaterial(aa=True, **dots, **by_vertex, **_ON_TOP)),
        }
        for order, layer in enumerate(self._layers.values()):
            layer.material.render_queue, layer.visible = 3600 + order, False
            self.add(layer)
        self._texts: dict[LabelStyle, pygfx.MultiText] = {}

    @contextlib.contextmanager
    def redrawn(self, viewer: Viewer) -> Iterator[Sketch]:
        """What is added inside this replaces all that was there, for the viewer's next frame."""
        self._parts: dict[str, list[dict[str, Any]]] = {name: [] for name in self._layers}
        self.labels: list[Label] = []  # where labels overlap, the earlier one is shown
        yield self
        self._fill_layers()
        self._place_labels(viewer)

    def faces(self, corners: Floats, colors: ArrayLike) -> None:
        # pygfx takes a mesh's colours as linear.
        colors = np.array(colors, float)
        colors[..., :3] **= 2.2
        self._add("faces", corners, colors)

    def segments(self, ends: Floats, colors: ArrayLike, pen: Pen = "thin") -> None:
        self._add(pen, ends, colors)

    def outlines(self, corners: Floats, colors: ArrayLike, pen: Pen = "thin") -> None:
        """The sides of triangles, or lines themselves. Points have none."""
        for side in {3: ([0, 1], [1, 2], [2, 0]), 2: ([0, 1],)}.get(corners.shape[1], ()):
            self.segments(corners[:, side], colors, pen)

    def dots(self, points: Floats, colors: ArrayLike, size: float, marker: str = "circle") -> None:
        shape = pygfx.MarkerInt[marker]
        self._add("dots", points[:, None], colors, sizes=np.float32(size), markers=np.int32(shape))

    def _fill_layers(self) -> None:
        for name, layer in self._layers.items():
            parts = self._parts[name]
            layer.visible = bool(parts)
            if not parts:
                continue
            arrays = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
            # Positions are stored relative to one of the marks, so those far from zero still fit float32.
            layer.local.position = origin = origin_for(arrays["positions"])
            arrays["positions"] = (arrays["positions"] - origin).astype(np.float32)
            if name == "faces":
                arrays["indices"] = np.arange(len(arrays["positions"]), dtype=np.int32).reshape(-1, 3)
            layer.geometry = pygfx.Geometry(**arrays)

    def _place_labels(self, viewer: Viewer) -> None:
        """Shows the labels that have room in this viewer's next frame."""
        chosen: list[Label] = []
        boxes = np.empty((0, 4))
        pixels = viewer.project(np.reshape([label.place for label in self.labels], (-1, 3)))
        # Many labels would hide what they name, so they keep further apart.
        gap = 12 if len(self.labels) > _FEW_LABELS else 0
        for label, (x, y) in zip(self.labels, pixels, strict=True):
            box = np.array([x, y, x + _LETTER_WIDTH * len(label.text) + 4, y + _LABEL_HEIGHT])
            if label.style.below:
                box[1::2] += _LABEL_HEIGHT * 1.4
            is_crowded = ((box[:2] - gap < boxes[:, 2:]) & (box[2:] + gap > boxes[:, :2])).all(axis=1).any()
            if np.isfinite(box).all() and not is_crowded and len(chosen) < _MOST_LABELS:
                chosen.append(label)
                boxes = np.vstack([boxes, box])
        for style in {*self._texts, *(label.style for label in chosen)}:
            self._write(style, [label for label in chosen if label.style == style])

    def _write(self, style: LabelStyle, labels: Sequence[Label]) -> None:
        if style not in self._texts:
            look = {"outline_color": _INK, "outline_thickness": 0.4, "weight_offset": 150, "render_queue": 3700}
            material = pygfx.TextMaterial(color=style.color, aa=True, **look, **_ON_TOP)
            anchor = "top-left" if style.below else "bottom-left"
            self._texts[style] = pygfx.MultiText(
                material=material, screen_space=True, font_size=13, anchor=anchor, anchor_offset=6
            )
            self.add(self._texts[style])
        text = self._texts[style]
        text.visible = bool(labels)
        text.set_text_block_count(max(len(labels), 1))
        for number, (place, words, _) in enumerate(labels):
            block = text.get_text_block(number)
            block.set_text(words)
            block.set_position(*place)

    def _add(self, layer: str, corners: Floats, colors: ArrayLike, **constants: Any) -> None:
        finite = np.isfinite(corners).all(axis=(1, 2))
        if count := int(finite.sum()) * corners.shape[1]:
            each = np.broadcast_to(np.asarray(colors, np.float32), (len(corners), 4))[finite]
            arrays = {name: np.full(count, value) for name, value in constants.items()}
            arrays["positions"] = corners[finite].reshape(-1, 3)
            self._parts[layer].append(arrays | {"colors": np.repeat(each, corners.shape[1], axis=0)})
