"""Chooses how an Output is drawn, from the effect's material, and keeps the GPU objects of that way alone."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pygfx

from gsnb.errors import DataError, Error
from gsnb.graph.node import Node
from gsnb.graph.transforms import translation
from gsnb.runtime.draw import Settings
from gsnb.runtime.output import Output
from gsnb.scene import internals, surface
from gsnb.scene.fragment import FragmentMaterial, FragmentPainter, plain_program
from gsnb.scene.frame import Frame, PreparedDraw
from gsnb.scene.materials import object_space_recipe
from gsnb.scene.shadows import ShadowCaster
from gsnb.scene.stock import StockPainter


def _is_opaque(material: pygfx.Material) -> bool:
    """Whether the front of a solid hides its back, and the material leaves open which of them is drawn."""
    if isinstance(material, FragmentMaterial):
        return material.settings == Settings()
    is_plain = isinstance(material, surface.SurfaceMaterial) and material.side == "both" and material.depth_test
    return bool(is_plain and material.depth_write and material.color.a * material.opacity == 1)


class EffectPainter:
    def __init__(self) -> None:
        self._way: Any = None
        self._arguments: tuple[Any, ...] = ()
        self._shadows: ShadowCaster | None = None

    def paint(
        self, owner: internals.Guest, node: Node, frame: Frame, on_error: Callable[[Error], None]
    ) -> PreparedDraw | None:
        """The last good output, with the default material if the owner's own cannot draw it."""
        output = node.last.output
        if output is None:
            return None
        try:
            return self._prepare(owner, owner.material, node, output, frame, on_error)
        except Error as error:
            on_error(error)
        roles = output.layout.by_role
        if isinstance(owner.material, FragmentMaterial) or "positions" not in roles:
            return None
        material = object_space_recipe(output.topology, roles).make()
        return self._prepare(owner, material, node, output, frame, on_error)

    def _prepare(
        self,
        owner: internals.Guest,
        material: pygfx.Material,
        node: Node,
        output: Output,
        frame: Frame,
        on_error: Callable[[Error], None],
    ) -> PreparedDraw:
        if "positions" not in output.layout.by_role:
            raise DataError("The program never writes gl_Position, so it has nothing to draw. See `effect.output`.")
        assert node.viewpoint is not None
        program, is_placed = node.program, node.space == "object"
        conventions = node.emitter.program.interface.conventions
        to_clip = node.viewpoint.projection_in(conventions) @ node.viewpoint.view
        model, output = owner._model, output.centered()
        is_solid = node.is_solid and _is_opaque(material)
        # The back of a solid shows only if the camera is in it, or the near plane cuts it open.
        hides_back = is_solid and frame.box_on_screen(output.bounds, model) is not None
        if isinstance(material, FragmentMaterial):
            looks = {"is_mirrored": node.is_in_world and frame.mirrors(model), "hides_back": hides_back}
            transform = to_clip @ model if is_placed else None
            program = plain_program(conventions) if node.view else program
            drawing: PreparedDraw = self._use(FragmentPainter, program).prepare(
                owner, material, output, node.values, frame, transform, on_error, **looks
            )
        elif surface.suits(owner, material, output, frame):
            painter = self._use(surface.SurfacePainter, program.interface)
            drawing = PreparedDraw(painter.prepare(model, material, output, frame, hides_back=hides_back))
        else:
            drawing = PreparedDraw(self._use(StockPainter).prepare(owner, material, output, frame))
        if not (owner.cast_shadow and node.is_in_world):
            return drawing
        self._shadows = self._shadows or ShadowCaster()
        from_anchor = translation(frame.anchor)
        self._shadows.place(translation(-frame.anchor) @ model if is_placed else np.linalg.pinv(to_clip @ from_anchor))
        return replace(drawing, cast_shadow=partial(self._shadows.cast, output))

    def _use(self, way: type, *arguments: Any) -> Any:
        if type(self._way) is not way or not all(map(operator.is_, arguments, self._arguments)):
            self._way, self._arguments = way(*arguments), arguments
        return self._way
