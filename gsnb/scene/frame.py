"""What an effect is told about one `render` call, and what it answers with."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pygfx
import wgpu

from gsnb.errors import Error
from gsnb.graph.matrices import Matrix
from gsnb.graph.node import PassNode
from gsnb.graph.role_values import Viewpoint
from gsnb.runtime.output import Output
from gsnb.scene.opengl_pass import OpenGLPass


@dataclass(frozen=True, eq=False)
class Frame:
    scene: pygfx.WorldObject
    camera: pygfx.Camera
    viewport: tuple[float, float, float, float]  # x, y, width and height, in pixels of the target
    logical_size: tuple[float, float]
    pixel_ratio: float  # pixels of the target to a logical pixel
    ambient: tuple[float, ...]  # in linear colour
    lights: tuple[pygfx.Light, ...]  # all but the ambient ones
    formats: Mapping[str, str]  # of the targets "color", "depth" and "pick"
    anchor: Matrix  # the point in the world that pygfx's shaders take as zero
    target_size: tuple[int, int]
    opengl_pass: OpenGLPass  # the renderer's
    state: Any  # pygfx's own, for `internals`
    started: float = field(default_factory=time.perf_counter)
    after_submit: list[Callable[[], None]] = field(default_factory=list)

    @property
    def size(self) -> tuple[int, int]:
        return max(1, round(self.viewport[2])), max(1, round(self.viewport[3]))

    @cached_property
    def viewpoint(self) -> Viewpoint:
        view, projection = np.array(self.camera.view_matrix), np.array(self.camera.projection_matrix)
        return Viewpoint(view, projection, self.size, self.pixel_ratio)

    def box_on_screen(self, box: Matrix | None, model: Matrix) -> Matrix | None:
        """A box's corners as x and y from -1 to 1, if all of it lies beyond the near plane."""
        if box is None:
            return None
        clip = np.array(list(itertools.product(*box.T, [1]))) @ (self.camera.camera_matrix @ model).T
        return clip[:, :2] / clip[:, 3:] if (clip[:, 2] > 0).all() else None

    def mirrors(self, model: Matrix) -> bool:
        """Whether triangles under this transform wind the other way round on the screen."""
        return bool(np.linalg.det(model) * np.linalg.det(self.camera.world.matrix) < 0)


@dataclass(frozen=True, eq=False)
class PaintJob:
    """One effect to draw in one frame."""

    owner: pygfx.WorldObject
    material: pygfx.Material
    node: PassNode
    output: Output  # the node's last good one, without its origin
    model: Matrix  # from the output's positions to the world
    frame: Frame
    on_error: Callable[[Error], None]

    @property
    def world_to_clip(self) -> Matrix:
        """In the conventions of the shader that emitted the output."""
        viewpoint = self.frame.viewpoint
        return viewpoint.projection_in(self.node.emitter.program.interface.conventions) @ viewpoint.view

    @property
    def is_solid_from_outside(self) -> bool:
        """The back of a solid shows only if the camera is in it, or the near plane cuts it open."""
        return self.node.is_solid and self.frame.box_on_screen(self.output.bounds, self.model) is not None


@dataclass(frozen=True)
class PreparedDraw:
    """One object's part in one frame."""

    draw: Callable[[wgpu.GPURenderPassEncoder], None]
    cast_shadow: Callable[[wgpu.GPURenderPassEncoder, str], None] = lambda shadow_pass, cull_mode: None
    # Whether it is drawn in an `OpenGLPass` instead of pygfx's pass, and what it needs there.
    apart: bool = False
    uses_stencil: bool = False
    writes_depth: bool = False
