"""Chooses how an Output is drawn, from the effect's material, and keeps the GPU objects of that way alone."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pygfx

from gsnb.errors import DataError, Error
from gsnb.graph.node import Node
from gsnb.graph.role_values import Space, follows_camera
from gsnb.graph.transforms import translation
from gsnb.runtime.draw import Settings
from gsnb.runtime.output import Output
from gsnb.scene import internals, surface
from gsnb.scene.columns import find_columns
from gsnb.scene.fragment import FragmentMaterial, FragmentPainter
from gsnb.scene.frame import Drawing, Frame
from gsnb.scene.shadows import ShadowCaster
from gsnb.scene.stock import StockPainter, object_class

DEFAULT_COLOR = "#7ab5f0"


def default_material(topology: str, columns: Collection[str]) -> pygfx.Material:
    """For object-space primitives with these columns."""
    color = "#fff" if "colors" in columns else DEFAULT_COLOR
    if topology == "triangles":
        return surface.SurfaceMaterial(color)
    color_mode = "vertex" if "colors" in columns else "uniform"
    if topology == "lines":
        return pygfx.LineSegmentMaterial(thickness=2, color=color, color_mode=color_mode)
    size_mode = "vertex" if "sizes" in columns else "uniform"
    return pygfx.PointsMaterial(size=5, size_mode=size_mode, color=color, color_mode=color_mode)


def check_material(material: Any, space: Space, topology: str) -> None:
    if not isinstance(material, pygfx.Material):
        raise DataError(f"material must be a pygfx material or None, but got {material!r}.")
    if isinstance(material, FragmentMaterial):
        return
    if space == "clip":
        raise DataError(
            "material: a pygfx material needs positions in object space, but a program with a fragment shader or a "
            "projection matrix is taken to emit clip space. If this one does not, pass space='object'."
        )
    object_class(material, topology)


def _is_opaque(material: pygfx.Material) -> bool:
    """Whether the front of a solid hides its back, and the material leaves open which of them is drawn."""
    if isinstance(material, FragmentMaterial):
        return material.settings == Settings()
    is_plain = isinstance(material, surface.SurfaceMaterial) and material.side == "both" and material.depth_test
    return bool(is_plain and material.depth_write and material.color.a * material.opacity == 1)


class Painter:
    def __init__(self) -> None:
        self._way: Any = None
        self._shadows: ShadowCaster | None = None

    def paint(
        self, owner: internals.Guest, node: Node, frame: Frame, on_error: Callable[[Error], None]
    ) -> Drawing | None:
        """The last good output, with the default material if the owner's own cannot draw it."""
        output = node.last_output
        if output is None:
            return None
        try:
            return self._prepare(owner, owner.material, node, output, frame, on_error)
        except Error as error:
            on_error(error)
        columns = find_columns(output.layout)
        if isinstance(owner.material, FragmentMaterial) or "positions" not in columns:
            return None
        return self._prepare(owner, default_material(output.topology, columns), node, output, frame, on_error)

    def _prepare(
        self,
        owner: internals.Guest,
        material: pygfx.Material,
        node: Node,
        output: Output,
        frame: Frame,
        on_error: Callable[[Error], None],
    ) -> Drawing:
        if "positions" not in find_columns(output.layout):
            raise DataError("The program never writes gl_Position, so it has nothing to draw. See `effect.output`.")
        assert node.viewpoint is not None
        program, is_placed = node.program, node.space == "object"
        to_clip = node.viewpoint.projection_in(program.interface.conventions) @ node.viewpoint.view
        is_in_world = is_placed or follows_camera(program.uniforms.values())
        model, output = owner._model, output.centered()
        is_solid = node.is_solid and _is_opaque(material)
        # The back of a solid shows only if the camera is in it, or the near plane cuts it open.
        hides_back = is_solid and frame.box_on_screen(output.bounds, model) is not None
        if isinstance(material, FragmentMaterial):
            looks = {"is_mirrored": is_in_world and frame.mirrors(model), "hides_back": hides_back}
            transform = to_clip @ model if is_placed else None
            drawing: Drawing = self._use(FragmentPainter, program).prepare(
                owner, material, output, node.values(), frame, transform, on_error, **looks
            )
        elif surface.suits(owner, material, output, frame):
            painter = self._use(surface.SurfacePainter, program.interface)
            drawing = Drawing(painter.prepare(model, material, output, frame, hides_back=hides_back))
        else:
            drawing = Drawing(self._use(StockPainter).prepare(owner, material, output, frame))
        if not (owner.cast_shadow and is_in_world):
            return drawing
        self._shadows = self._shadows or ShadowCaster()
        from_anchor = translation(frame.anchor)
        self._shadows.place(translation(-frame.anchor) @ model if is_placed else np.linalg.pinv(to_clip @ from_anchor))
        return replace(drawing, cast_shadow=partial(self._shadows.cast, output))

    def _use(self, way: type, *arguments: Any) -> Any:
        if type(self._way) is not way:
            self._way = way(*arguments)
        return self._way
