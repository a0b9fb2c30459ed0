"""The default look of triangles: pygfx's Phong shading, drawn indexed from the Output's own buffers.

pygfx's shader runs three times for each triangle and converts every light's colour at every pixel. This one gives
the same picture in under half the time on a CPU adapter, and leaves the rarer settings to pygfx's.
"""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pygfx
import wgpu

from gsnb.graph.transforms import Matrix
from gsnb.runtime.device import get_device, is_cpu_adapter
from gsnb.runtime.output import Output
from gsnb.scene import internals
from gsnb.scene.columns import draw_indexed, find_columns
from gsnb.scene.frame import Frame
from gsnb.scene.gpu import UniformBlock, block_layout, shader_module
from gsnb.schedule.interface import Interface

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
_CULL_MODES = {"front": "back", "back": "front", "both": "none"}


class SurfaceMaterial(pygfx.MeshPhongMaterial):  # type: ignore[misc]
    """A `MeshPhongMaterial` that an `Effect` draws quickly. A colour output is sRGB, and multiplies `color`."""

    def __init__(
        self, color: Any = "#fff", *, shininess: float = 48, specular: Any = "#505050", **options: Any
    ) -> None:
        super().__init__(color=color, shininess=shininess, specular=specular, **options)


def suits(wobject: pygfx.WorldObject, material: pygfx.Material, output: Output, frame: Frame) -> bool:
    """Whether `SurfacePainter` has all that this object asks for."""
    columns = find_columns(output.layout)
    return isinstance(material, SurfaceMaterial) and not (
        output.topology != "triangles"
        or material.wireframe
        or material.pick_write
        or material.alpha_test
        or material.clipping_plane_count
        or material.alpha_mode not in ("auto", "solid", "blend", "add", "subtract", "multiply")
        or material.color_mode not in ("auto", "uniform")
        or any(getattr(material, name, None) is not None for name in _MAPS)
        or any(columns[name].is_flat for name in ("normals", "colors") if name in columns)
        or wobject.nonlinear_transform
        or (wobject.receive_shadow and any(light.cast_shadow for light in frame.lights))
        or len(frame.lights) > _MAX_LIGHTS
    )


class SurfacePainter:
    def __init__(self, interface: Interface) -> None:
        # Without a stage of the user's, normals that the data lacks arrive as zeros, and only pixels can mend those.
        self._has_own_normals = bool(interface.source("vertex") or interface.geometry)
        self._block = UniformBlock(16 * _ROWS)

    def prepare(
        self, model: Matrix, material: SurfaceMaterial, output: Output, frame: Frame, *, hides_back: bool
    ) -> Callable[[wgpu.GPURenderPassEncoder], None]:
        lights, side = _light_rows(frame), "front" if hides_back else material.side
        self._block.write(_look(material, model, frame, lights))

        columns = find_columns(output.layout)
        placed = sum(not isinstance(light, pygfx.DirectionalLight) for light in frame.lights)
        front_face = "cw" if frame.mirrors(model) else "ccw"
        # The shader ignores the inputs that it is told are missing, so any column can stand in for them.
        attributes = [
            columns.get(name, columns["positions"]).vertex_attribute(location)
            for location, name in enumerate(("positions", "normals", "colors"))
        ]
        constants = {
            "directional_lights": len(lights) - placed,
            "placed_lights": placed,
            "has_normals": "normals" in columns and not material.flat_shading,
            "has_colors": "colors" in columns and material.color_mode == "auto",
            "is_opaque": material.alpha_method == "opaque",
            "shows_front": side != "back",
            "shows_back": side != "front",
        }
        description = {
            "vertex": {
                "constants": constants,
                "buffers": [{"array_stride": 4 * output.layout.stride, "attributes": attributes}],
            },
            "primitive": {"cull_mode": _CULL_MODES[side], "front_face": front_face},
            "depth_stencil": internals.depth_state(frame, material),
            "fragment": {"constants": constants, "targets": internals.color_targets(frame, material.alpha_config)},
        }
        key = json.dumps(description, default=dict)
        pipeline = _pipeline(key, "")
        if is_cpu_adapter() and constants["has_normals"] and self._has_own_normals:
            # Made even while it is not needed, so that a slider that adds triangles builds nothing.
            dense = _pipeline(key, "dense_")
            most = len(output) * _DENSE_PIXELS
            is_dense = output.vertex_count / _MOST_LIT_VERTICES < math.prod(frame.size) < most
            # Close up, the same triangles are large.
            if is_dense and _box_pixels(output, model, frame) < _BOX_SLACK * most:
                pipeline = dense

        def draw(render_pass: wgpu.GPURenderPassEncoder) -> None:
            render_pass.set_pipeline(pipeline)
            render_pass.set_bind_group(0, self._block.group)
            draw_indexed(render_pass, output)

        return draw


def _box_pixels(output: Output, model: Matrix, frame: Frame) -> float:
    """The area of the rectangle that the output's bounds take up, on the screen and beyond it."""
    if (corners := frame.box_on_screen(output.bounds, model)) is None:
        return math.inf
    return float(np.ptp(corners, axis=0).prod()) / 4 * math.prod(frame.size)


@functools.lru_cache(maxsize=32)
def _pipeline(description: str, prefix: str) -> wgpu.GPURenderPipeline:
    """The description comes as JSON, so that it can be the cache's key."""
    device, stages = get_device(), json.loads(description)
    for stage in ("vertex", "fragment"):
        stages[stage] |= {"module": shader_module("surface", "srgb"), "entry_point": prefix + stage}
    layout = device.create_pipeline_layout(bind_group_layouts=[block_layout()])
    return device.create_render_pipeline(layout=layout, **stages)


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
