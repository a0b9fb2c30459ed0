"""What an effect is told about one `render` call, and what it answers with."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pygfx
import wgpu

from gsnb.errors import Error
from gsnb.graph.matrices import Matrix
from gsnb.graph.node import PassNode
from gsnb.graph.role_values import Viewpoint
from gsnb.runtime.output import Output
from gsnb.scene.opengl_pass import OpenGLPass


class Lamp(NamedTuple):
    """A light that is not ambient, with its place and the way that it shines, in the world."""

    light: pygfx.Light
    position: Matrix
    direction: Matrix


@dataclass(frozen=True, eq=False)
class Sight:
    """A camera, and the light in its scene. For a saved page, the numbers that the camera moves are formulas."""

    camera: pygfx.Camera
    camera_to_world: Matrix
    viewpoint: Viewpoint
    ambient: tuple[float, ...]  # in linear colour
    lamps: tuple[Lamp, ...]  # the directional ones first

    @cached_property
    def to_clip(self) -> Matrix:
        """From the world, in pygfx's conventions."""
        return self.viewpoint.projection @ self.viewpoint.view

    def box_on_screen(self, box: Matrix | None, model: Matrix) -> Matrix | None:
        """A box's corners as x and y from -1 to 1, if all of it is known to lie beyond the near plane."""
        if box is None or self.to_clip.dtype == object:
            return None
        clip = np.array(list(itertools.product(*box.T, [1]))) @ (self.to_clip @ model).T
        return clip[:, :2] / clip[:, 3:] if (clip[:, 2] > 0).all() else None

    def mirrors(self, model: Matrix) -> bool:
        """Whether triangles under this transform wind the other way round on the screen."""
        return bool(np.linalg.det(model) * np.linalg.det(self.camera.world.matrix) < 0)


@dataclass(frozen=True, eq=False)
class Frame(Sight):
    scene: pygfx.WorldObject
    objects: tuple[pygfx.WorldObject, ...]  # those that it draws
    viewport: tuple[float, float, float, float]  # x, y, width and height, in pixels of the target
    logical_size: tuple[float, float]
    formats: Mapping[str, str]  # of the targets "color", "depth" and "pick"
    anchor: Matrix  # the point in the world that pygfx's shaders take as zero
    target_size: tuple[int, int]
    opengl_pass: OpenGLPass  # the renderer's
    state: Any  # pygfx's own, for `internals`
    started: float = field(default_factory=time.perf_counter)
    after_submit: list[Callable[[], None]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Shot:
    """One effect, as one camera sees it."""

    owner: pygfx.WorldObject
    material: pygfx.Material
    node: PassNode
    output: Output  # the node's last good one, without its origin
    model: Matrix  # from the output's positions to the world
    frame: Sight

    @property
    def world_to_clip(self) -> Matrix:
        """In the conventions of the shader that emitted the output."""
        viewpoint = self.frame.viewpoint
        return viewpoint.projection_in(self.node.emitter.program.interface.conventions) @ viewpoint.view

    @property
    def is_solid_from_outside(self) -> bool:
        """The back of a solid shows only if the camera is in it, or the near plane cuts it open."""
        return self.node.is_solid and self.frame.box_on_screen(self.output.bounds, self.model) is not None


@dataclass(frozen=True, eq=False)
class PaintJob(Shot):
    frame: Frame
    on_error: Callable[[Error], None]


@dataclass(frozen=True)
class PreparedDraw:
    """One object's part in one frame."""

    draw: Callable[[wgpu.GPURenderPassEncoder], None]
    cast_shadow: Callable[[wgpu.GPURenderPassEncoder, str], None] = lambda shadow_pass, cull_mode: None
    # Whether it is drawn in an `OpenGLPass` instead of pygfx's pass, and what it needs there.
    apart: bool = False
    uses_stencil: bool = False
    writes_depth: bool = False
