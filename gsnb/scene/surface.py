"""The default look of triangles: pygfx's Phong shading, drawn indexed from the Output's own buffers.

pygfx's shader runs three times for each triangle and converts every light's colour at every pixel. This one gives
the same picture in under half the time on a CPU adapter, and leaves the rarer settings to pygfx's.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pygfx
import wgpu

from gsnb.graph.transforms import Matrix
from gsnb.runtime.device import is_cpu_adapter
from gsnb.runtime.draw import Drawer, Settings, Target
from gsnb.runtime.draw.pipeline import float_vertex_buffer
from gsnb.runtime.draw.settings import Blend
from gsnb.runtime.output import Output
from gsnb.scene import internals
from gsnb.scene.frame import Frame
from gsnb.scene.uniform_block import BLOCK_LAYOUT, UniformBlock
from gsnb.schedule.drawing import Drawing, DrawRequest
from gsnb.schedule.interface import Interface
from gsnb.schedule.modules import Module, kernel_source

_MAPS = ("map", "env_map", "light_map", "ao_map", "specular_map", "emissive_map", "normal_map")

# These follow `Look` and `Light` in surface.wgsl, in rows of four floats.
_MAX_LIGHTS = 16
_FIRST_LIGHT_ROW = 16
_ROWS = _FIRST_LIGHT_ROW + 4 * _MAX_LIGHTS

# With fewer pixels of the viewport than this for each triangle, a CPU adapter lights corners instead of pixels.
_DENSE_PIXELS = 8
# With more vertices than this for each pixel, most triangles cover no pixel, and pixels are the cheaper again.
_MOST_LIT_VERTICES = 2.5
_BOX_SLACK = 4  # on the screen, a box is this many times larger than what it holds
_CULL_MODES = {"front": "back", "back": "front", "both": None}
_COMPARISONS = {
    "<": "less",
    "<=": "less-equal",
    "==": "equal",
    "!=": "not-equal",
    ">=": "greater-equal",
    ">": "greater",
}


class SurfaceMaterial(pygfx.MeshPhongMaterial):  # type: ignore[misc]
    """A `MeshPhongMaterial` that an `Effect` draws quickly. A colour output is sRGB, and multiplies `color`."""

    def __init__(
        self, color: Any = "#fff", *, shininess: float = 48, specular: Any = "#505050", **options: Any
    ) -> None:
        super().__init__(color=color, shininess=shininess, specular=specular, **options)


def suits(wobject: pygfx.WorldObject, material: pygfx.Material, output: Output, frame: Frame) -> bool:
    """Whether `SurfacePainter` has all that this object asks for."""
    roles = output.layout.by_role
    return isinstance(material, SurfaceMaterial) and not (
        output.topology != "triangles"
        or material.wireframe
        or material.pick_write
        or material.alpha_test
        or material.clipping_plane_count
        or material.alpha_mode not in ("auto", "solid", "blend", "add", "subtract", "multiply")
        or material.color_mode not in ("auto", "uniform")
        or any(getattr(material, name, None) is not None for name in _MAPS)
        or any(roles[name].is_flat for name in ("normals", "colors") if name in roles)
        or wobject.nonlinear_transform
        or (wobject.receive_shadow and any(light.cast_shadow for light in frame.lights))
        or len(frame.lights) > _MAX_LIGHTS
    )


class _SurfaceShaders(NamedTuple):
    """One variant of the look, for a `Drawer`. The fields after the first are the constants of surface.wgsl."""

    lighting: str  # the file with the entry points
    directional_lights: int
    placed_lights: int
    has_normals: bool
    has_colors: bool
    is_opaque: bool
    shows_front: bool
    shows_back: bool

    def drawing(self, request: DrawRequest) -> Drawing:
        constants = self._asdict()
        module = Module(kernel_source("surface", constants.pop("lighting"), "srgb"), (BLOCK_LAYOUT,) * 2, constants)
        buffers = (float_vertex_buffer(request.layout, ("positions", "normals", "colors")),)
        return Drawing(request, module, buffers, "triangle-list", 3, provoking=0, turned=False, writes_color=True)


_drawer = functools.lru_cache(maxsize=32)(Drawer)  # all effects share the pipelines of a variant


class SurfacePainter:
    def __init__(self, interface: Interface) -> None:
        # With no shader of the user's, data without normals arrives with zeros. Only per-pixel lighting handles those.
        self._has_own_normals = bool(interface.source("vertex") or interface.geometry)
        self._block = UniformBlock(16 * _ROWS)

    def prepare(
        self, model: Matrix, material: SurfaceMaterial, output: Output, frame: Frame, *, hides_back: bool
    ) -> Callable[[wgpu.GPURenderPassEncoder], None]:
        lights, side = _light_rows(frame), "front" if hides_back else material.side
        self._block.write(_look(material, model, frame, lights))
        placed = sum(not isinstance(light, pygfx.DirectionalLight) for light in frame.lights)
        per_pixel = _SurfaceShaders(
            "surface_per_pixel",
            directional_lights=len(lights) - placed,
            placed_lights=placed,
            has_normals="normals" in output.layout.by_role and not material.flat_shading,
            has_colors="colors" in output.layout.by_role and material.color_mode == "auto",
            is_opaque=material.alpha_method == "opaque",
            shows_front=side != "back",
            shows_back=side != "front",
        )
        settings = Settings(
            depth_test=_COMPARISONS[material.depth_compare] if material.depth_test else "always",
            depth_write=bool(material.depth_write),
            blend=None if per_pixel.is_opaque else _blend(material.alpha_config),
            cull=_CULL_MODES[side],
            front_face="cw" if frame.mirrors(model) else "ccw",
        )
        target = Target(
            frame.formats["color"], frame.formats.get("depth"), "masked" if "pick" in frame.formats else None
        )

        def prepare(shaders: _SurfaceShaders) -> Callable[[wgpu.GPURenderPassEncoder], None]:
            return _drawer(shaders).prepare(output, self._block, target, settings, viewport=(0, 0, *frame.size))

        draw = prepare(per_pixel)
        if not (is_cpu_adapter() and per_pixel.has_normals and self._has_own_normals):
            return draw
        # Both are prepared, so that a slider that adds triangles builds no pipeline.
        draw_per_vertex = prepare(per_pixel._replace(lighting="surface_per_vertex"))
        return draw_per_vertex if _has_tiny_triangles(output, model, frame) else draw


def _blend(config: Mapping[str, str]) -> tuple[Blend, Blend]:
    """From a material's `alpha_config`."""
    color, alpha = (
        Blend(config[f"{part}_src"], config[f"{part}_dst"], config.get(f"{part}_op", "add"))
        for part in ("color", "alpha")
    )
    return color, alpha


def _has_tiny_triangles(output: Output, model: Matrix, frame: Frame) -> bool:
    """Whether lighting the vertices is cheaper than lighting the pixels, and looks the same."""
    pixels, most = math.prod(frame.size), len(output) * _DENSE_PIXELS
    if not output.vertex_count / _MOST_LIT_VERTICES < pixels < most:
        return False
    # Close up, the same triangles are large, and their bounds reach far beyond the screen.
    corners = frame.box_on_screen(output.bounds, model)
    return corners is not None and float(np.ptp(corners, axis=0).prod()) / 4 * pixels < _BOX_SLACK * most


def _look(material: SurfaceMaterial, model: Matrix, frame: Frame, lights: list[Matrix]) -> Matrix:
    camera = frame.camera
    to_eye = model.copy()
    to_eye[:3, 3] -= camera.world.position
    is_parallel = camera.projection_matrix[3, 2] == 0
    rows = np.zeros((_ROWS, 4), np.float32)
    rows[0:4] = (camera.camera_matrix @ model).T
    rows[4:8] = to_eye.T
    rows[8:11, :3] = np.linalg.pinv(model[:3, :3])
    rows[11] = camera.world.matrix[:, 2] if is_parallel else (0, 0, 0, 1)
    rows[12] = *material.color.to_physical(), material.color.a * material.opacity
    rows[13] = *material.specular.to_physical(), material.shininess
    rows[14, :3] = np.divide(frame.ambient, math.pi)
    rows[15, :3] = np.multiply(material.emissive.to_physical(), material.emissive_intensity)
    for index, light in enumerate(lights):
        rows[_FIRST_LIGHT_ROW + 4 * index :][:4] = light
    return rows


def _light_rows(frame: Frame) -> list[Matrix]:
    """Four rows for each light. A scene with no light at all gets one at the camera, in place of a black picture."""
    if not frame.lights and not any(frame.ambient):
        toward = frame.camera.world.matrix[:3, 2]
        return [np.array([(1, 1, 1, 0), (*toward / np.linalg.norm(toward), 0), (0,) * 4, (0,) * 4])]
    lights = []
    for light in frame.lights:
        rows = np.zeros((4, 4))
        rows[0, :3] = np.multiply(light.color.to_physical(), light.intensity / math.pi)
        if not isinstance(light, pygfx.PointLight):
            rows[1, :3] = -internals.light_direction(light)
        if not isinstance(light, pygfx.DirectionalLight):
            rows[0, 3] = light.decay
            rows[2, :3] = light.world.position - frame.camera.world.position
            rows[3, 0] = 1 / light.distance if light.distance > 0 else 0
            rows[1:3, 3] = -3, -2  # a cone that takes in every direction
        if isinstance(light, pygfx.SpotLight):
            cone = math.cos(light.angle)
            rows[1:3, 3] = cone, max(math.cos(light.angle * (1 - light.penumbra)), cone + 1e-6)
        lights.append(rows)
    return lights
