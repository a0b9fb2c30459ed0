"""The default look of triangles: pygfx's Phong shading, drawn indexed from the Output's own buffers.

pygfx's shader runs three times for each triangle and converts every light's colour at every pixel. This one gives
the same picture in under half the time on a CPU adapter, and leaves the rarer settings to pygfx's.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pygfx

from gsnb.graph.matrices import Matrix
from gsnb.runtime.device import is_cpu_adapter
from gsnb.runtime.output import Output
from gsnb.scene import internals
from gsnb.scene.frame import Frame, PaintJob, PreparedDraw
from gsnb.scene.looks import FixedShaders, LookPainter, needs_pygfx

_MAPS = ("env_map", "light_map", "ao_map", "specular_map", "emissive_map", "normal_map")

# These follow `Look` and `Light` in surface.wgsl, in rows of four floats.
_MAX_LIGHTS = 16
_FIRST_LIGHT_ROW = 16
_ROWS = _FIRST_LIGHT_ROW + 4 * _MAX_LIGHTS

# A CPU adapter lights vertices instead of pixels if the viewport has fewer pixels than this for each triangle...
_DENSE_PIXELS = 8
# ...unless there are more vertices than this for each pixel, which makes lighting the pixels cheaper again.
_MOST_LIT_VERTICES = 2.5
_BOX_SLACK = 4  # a bounding box is taken to cover this many times the pixels of the shape in it
_CULL_MODES = {"front": "back", "back": "front", "both": None}


class SurfaceMaterial(pygfx.MeshPhongMaterial):  # type: ignore[misc]
    """A `MeshPhongMaterial` that an `Effect` draws quickly. A colour output is sRGB, and multiplies `color`."""

    def __init__(
        self, color: Any = "#fff", *, shininess: float = 48, specular: Any = "#505050", **options: Any
    ) -> None:
        super().__init__(color=color, shininess=shininess, specular=specular, **options)


class SurfacePainter(LookPainter):
    def __init__(self) -> None:
        super().__init__(size=16 * _ROWS)

    @staticmethod
    def suits(job: PaintJob) -> bool:
        material, roles, lights = job.material, job.output.layout.by_role, job.frame.lights
        return isinstance(material, SurfaceMaterial) and not (
            job.output.topology != "triangles"
            or needs_pygfx(job)
            or material.wireframe
            or material.color_mode not in ("auto", "uniform")
            or any(getattr(material, name, None) is not None for name in _MAPS)
            or any(roles[name].is_flat for name in ("normals", "colors") if name in roles)
            or (job.owner.receive_shadow and any(light.cast_shadow for light in lights))
            or len(lights) > _MAX_LIGHTS
        )

    def prepare(self, job: PaintJob) -> PreparedDraw:
        material, roles, lights = job.material, job.output.layout.by_role, _light_rows(job.frame)
        self._write(_look(material, job.model, job.frame, lights))
        hides_back = material.depth_test and material.depth_write and material.color.a * material.opacity == 1
        side = "front" if material.side == "both" and hides_back and job.is_solid_from_outside else material.side
        placed = sum(not isinstance(light, pygfx.DirectionalLight) for light in job.frame.lights)
        constants = {
            "directional_lights": len(lights) - placed,
            "placed_lights": placed,
            "has_normals": "normals" in roles and not material.flat_shading,
            "has_colors": "colors" in roles and material.color_mode == "auto",
            "is_opaque": material.alpha_method == "opaque",
            "shows_front": side != "back",
            "shows_back": side != "front",
        }

        def lit(entry_points: str) -> PreparedDraw:
            files, attributes = ("surface", entry_points, "srgb"), ("positions", "normals", "colors")
            return self._prepare(job, FixedShaders(files, tuple(constants.items()), attributes), _CULL_MODES[side])

        # With no shader of the user's, data without normals arrives with zeros. Only per-pixel lighting handles those.
        if not (is_cpu_adapter() and constants["has_normals"] and job.node.program.sources.keys() - {"fragment"}):
            return lit("surface_per_pixel")
        # Both are prepared, so that a slider that adds triangles builds no pipeline.
        per_pixel, per_vertex = lit("surface_per_pixel"), lit("surface_per_vertex")
        return per_vertex if _has_tiny_triangles(job.output, job.model, job.frame) else per_pixel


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
