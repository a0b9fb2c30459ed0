"""A cube map from one expansion."""

from __future__ import annotations

from typing import Any

import numpy as np
import pygfx
import wgpu

from gsnb.effects.building import BundledEffect, ready_made
from gsnb.effects.colormaps import rgb
from gsnb.effects.parameters import Parameter, hidden, place
from gsnb.effects.programs import bundled
from gsnb.effects.props import Prop, add_surface, surface_material
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.checks import flag, vector, whole_number
from gsnb.geometry.normals import unit_vectors
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.shapes import sphere
from gsnb.graph.cube_target import CubeTarget
from gsnb.runtime.device import get_device
from gsnb.runtime.draw.rendered import RenderedTexture
from gsnb.scene import internals
from gsnb.scene.effect import Effect
from gsnb.scene.frame import Frame

_MAX_SIZE = 4096
_COLOR = "#ff8c4d"
_USAGE = wgpu.TextureUsage.COPY_DST | wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.RENDER_ATTACHMENT


class Cubemap(BundledEffect):
    """An effect that draws its output into six faces, and not onto the screen. `cubemap` makes one.

    The faces are drawn again when something has changed: in each frame that shows them, and when they are read.
    """

    _texture: pygfx.Texture | None = None
    _copied: RenderedTexture | None = None  # the faces that `_texture` holds

    @property
    def faces(self) -> RenderedTexture:
        """As they are now, for a `samplerCube`. Its `data` is `(6, size, size, 4)` uint8."""
        self._place()
        return self.node.faces

    @property
    def texture(self) -> pygfx.Texture:
        """For the `env_map` of a pygfx material. It is always the same object."""
        faces = self.faces
        if self._texture is None:
            self._texture = pygfx.Texture(
                dim=2, size=faces.gpu.size, format="4xu1", generate_mipmaps=True, usage=_USAGE
            )
        if faces is not self._copied:
            encoder, target = get_device().create_command_encoder(), internals.gpu_texture(self._texture)
            encoder.copy_texture_to_texture({"texture": faces.gpu}, {"texture": target}, target.size)
            get_device().queue.submit([encoder.finish()])
            internals.generate_mipmaps(self._texture)
            self._copied = faces
        return self._texture

    def change_arguments(self, changes: dict[str, Any]) -> None:
        if "size" in changes:  # since `texture` stays the same object
            raise DataError("size cannot be changed in this effect. Make a new one.")
        super().change_arguments(changes)

    def attach(self, child: Effect, *, shares_source: bool) -> None:
        super().attach(child, shares_source=shares_source)
        if isinstance(child, _MirrorBall):
            child.node.sampled = {"faces": self.node}

    def before_draw(self, frame: Frame) -> None:
        if self._texture is not None:
            _ = self.texture

    def close(self) -> None:
        super().close()
        self._copied = None


class _MirrorBall(Prop):
    def before_draw(self, frame: Frame) -> None:
        """pygfx may come to the ball before the cube map that it shows."""
        if isinstance(self.parent, Cubemap):
            self.parent._advance(frame)


@ready_made
def cubemap(
    data: Any,
    center: Any = None,
    size: int = 256,
    *,
    color: Any = None,
    lit: bool = True,
    background: Any = None,
    surface: Any = True,
    ball: bool = True,
    **options: Any,
) -> Cubemap:
    """What a point sees of a mesh all round. Give its `texture` to a pygfx material as the `env_map`.

    Args:
        data: the surroundings, as triangles.
        center: the point, in the data's space. By default the middle of the data.
        size: the side of each face, in pixels.
        color: of the mesh. By default the data's colours, or else a colour for each direction.
        lit: shades the mesh with fixed lights, in place of showing its plain colours.
        background: a colour, or a list of three for the ground, the horizon and the sky.
        surface: the mesh in the scene: a colour, a pygfx material, or False for none.
        ball: whether a mirror ball shows the map while the scene has nothing else.
        options: those of `gsnb.Effect`.
    """
    subject = Subject.surface(data)
    size, has_ball = whole_number(size, "size", 1, _MAX_SIZE), flag(ball, "ball")
    middle = subject.origin + subject.center if center is None else vector(center, "center")
    if options.get("material") is not None:
        raise DataError("material: the faces are drawn by cubemap.frag. For the mesh in the scene, pass surface=.")
    if color is None and not subject.has("colors") and isinstance(subject.data, Primitives):
        subject = Subject(
            subject.data.with_attributes(colors=0.6 + 0.4 * unit_vectors(subject.data.positions - middle))
        )
    uniforms = {
        "center": place(middle, subject.slider_for(middle, 1)),
        "color": rgb(_COLOR if color is None else color, "color"),
        "lit": flag(lit, "lit"),
        "nearest": hidden(1e-3 * subject.radius),
        "mirrored": hidden(),
        **_backdrop(background),
    }
    material = surface_material(color if surface is True and color is not None else surface, subject, _COLOR)
    program = bundled(
        "cubemap.geom", "cubemap.frag", NORMALS=subject.has("normals"), COLORS=subject.has("colors") and color is None
    )
    effect = Cubemap.build(program, subject.data, uniforms, options, color_write=False, depth_write=False)
    effect.node.cube = CubeTarget(size)
    clearance, turns = _surroundings(subject, middle - subject.origin)
    if material is not None and material is not surface and abs(turns) > 0.75:
        # Of a room, only the far walls are drawn, so that it can be looked into.
        material.side = "back" if turns > 0 else "front"
    add_surface(effect, material, options)
    if has_ball:
        _add_ball(effect, float(np.clip(0.8 * clearance, 0.2 * subject.radius, 0.55 * subject.radius)))
    return effect


def _add_ball(effect: Cubemap, radius: float) -> None:
    """The ball is a pass, so it shares the `center` uniform."""
    program, data = bundled("mirror.vert", "mirror.frag"), sphere(radius, 64, 32).moved(effect.origin)
    ball = _MirrorBall(program, data, space="object", origin="auto", cull="back", name="ball")
    effect.attach(ball, shares_source=False)


def _backdrop(background: Any) -> dict[str, Any]:
    is_three = isinstance(background, list | tuple) and len(background) == 3
    colors = background if is_three and not isinstance(background[0], int | float | np.number) else [background] * 3
    return {
        name: Parameter(rgb(color, "background"), is_derived=True)
        for name, color in zip(("ground", "horizon", "sky"), colors, strict=True)
    }


def _surroundings(subject: Subject, point: Any) -> tuple[float, float]:
    """How far the nearest vertex is from a point, and how many times the mesh wraps round it."""
    corners = subject.triangle_corners - point
    distances = np.linalg.norm(corners, axis=2)
    a, b, c = (corners / np.where(distances > 0, distances, 1)[..., None]).swapaxes(0, 1)
    half_angles = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
    return float(distances.min(initial=subject.radius)), float(half_angles.sum() / (2 * np.pi))
