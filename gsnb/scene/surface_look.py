"""The default look of triangles: pygfx's Phong shading, drawn indexed from the Output's own buffers.

pygfx's shader runs three times for each triangle and converts every light's colour at every pixel. This one gives
the same picture in under half the time on a CPU adapter, and leaves the rarer settings to pygfx's.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pygfx

from gsnb.graph.matrices import Matrix, translation
from gsnb.runtime.device import is_cpu_adapter
from gsnb.scene.frame import Shot, Sight
from gsnb.scene.looks import (
    CULL_MODES,
    DeferredShaders,
    FixedShaders,
    LookCall,
    beyond_look,
    fetching,
    hides_what_is_behind,
    look_settings,
)
from gsnb.scene.model_maps import own_map, shown_images
from gsnb.schedule.vertex_layout import Field

_ATTRIBUTES = "positions", "normals", "colors"
_MAPS = ("env_map", "light_map", "ao_map", "specular_map", "emissive_map", "normal_map")

# These follow `Look` and `Light` in surface.wgsl, in rows of four floats.
_MAX_LIGHTS = 16
_FIRST_LIGHT_ROW = 17
_ROWS = _FIRST_LIGHT_ROW + 4 * _MAX_LIGHTS


class SurfaceMaterial(pygfx.MeshPhongMaterial):  # type: ignore[misc]
    """A `MeshPhongMaterial` that an `Effect` draws quickly. A colour output is sRGB, and multiplies `color`."""

    shows_images = True  # those of a loaded model, which multiply the colours too

    def __init__(
        self, color: Any = "#fff", *, shininess: float = 48, specular: Any = "#505050", **options: Any
    ) -> None:
        super().__init__(color=color, shininess=shininess, specular=specular, **options)


def surface_call(shot: Shot) -> LookCall | str:
    """If this look cannot give the material's picture: what it lacks."""
    material, roles, lamps = shot.material, shot.output.layout.by_role, shot.frame.lamps
    if (
        type(material) not in (SurfaceMaterial, pygfx.MeshPhongMaterial, pygfx.MeshBasicMaterial)
        or shot.output.corners != 3
    ):
        return "its own shader"
    if shot.owner.receive_shadow and any(lamp.light.cast_shadow for lamp in lamps):
        return "receive_shadow=True"
    if len(lamps) > _MAX_LIGHTS:
        return f"more than {_MAX_LIGHTS} lights"
    if lack := beyond_look(shot, **dict.fromkeys(_MAPS, (None,)), map=() if own_map(material) else (material.map,)):
        return lack
    is_lit = isinstance(material, pygfx.MeshPhongMaterial)
    lights = _light_rows(shot.frame) if is_lit else []
    placed = sum(not isinstance(lamp.light, pygfx.DirectionalLight) for lamp in lamps) if is_lit else 0
    normals = None if material.flat_shading else roles.get("normals")
    colors = None if material.color_mode == "uniform" else roles.get("colors")
    hides_back = hides_what_is_behind(material, material.color.a * material.opacity)
    is_front_enough = material.side == "both" and hides_back and not material.wireframe and shot.is_solid_from_outside
    side = "front" if is_front_enough else material.side
    constants = {
        "directional_lights": len(lights) - placed,
        "placed_lights": placed,
        "has_normals": normals is not None,
        "has_colors": colors is not None,
        "has_linear_colors": not isinstance(material, SurfaceMaterial),
        "is_opaque": material.alpha_method == "opaque",
        "shows_front": side != "back",
        "shows_back": side != "front",
    }
    uniforms, settings = _look(material, shot.model, shot.frame, lights), look_settings(shot, CULL_MODES[side])
    flat = {"has_flat_normals": bool(normals and normals.is_flat), "has_flat_colors": bool(colors and colors.is_flat)}
    images = None if material.wireframe else shown_images(material, shot.output)
    if images:
        if any(flat.values()):
            return "flat outputs beside a model's images"
        constants |= {"has_own_colors": colors is not None, "has_colors": True}
    fields, deferred = flat | fetching(shot.output.layout, normal=normals, color=colors), None
    if hides_back and not material.wireframe and (not images or images.are_opaque):
        deferred = _deferred_shaders(constants, fields, roles["texcoords"] if images else None)
    if images:
        files, attributes = ("surface", "model_images", "surface_with_images", "srgb"), (*_ATTRIBUTES, "texcoords")
        shaders = FixedShaders(files, tuple(constants.items()), attributes, reads_images=True)
        return LookCall(shaders, uniforms, settings, images=images, deferred=deferred)
    if material.wireframe or any(flat.values()):
        constants |= fields | {"is_wireframe": bool(material.wireframe)}
        shaders = FixedShaders(("surface", "surface_per_triangle", "fetch", "srgb"), tuple(constants.items()))
        return LookCall(shaders, uniforms, settings, deferred=deferred)
    per_pixel, per_vertex = (
        FixedShaders(("surface", entry_points, "srgb"), tuple(constants.items()), _ATTRIBUTES)
        for entry_points in ("surface_per_pixel", "surface_per_vertex")
    )
    # With no shader of the user's, data without normals arrives with zeros. Only per-pixel lighting handles those.
    may_light_vertices = is_cpu_adapter() and normals and shot.node.program.sources.keys() - {"fragment"}
    return LookCall(per_pixel, uniforms, settings, per_vertex if may_light_vertices else None, deferred=deferred)


def _deferred_shaders(
    constants: Mapping[str, int], fields: Mapping[str, int], texcoords: Field | None
) -> DeferredShaders:
    """With `texcoords`, they read a model's images."""
    files: tuple[str, ...] = "surface", "surface_deferred", "srgb_without_pow"
    stored, cost = {**fields, "ignores_alpha": constants["is_opaque"]}, 6 if fields["color_floats"] else 5
    if texcoords:
        files += "model_images", "deferred_with_images"
        stored |= {"texcoord_offset": texcoords.offset, "texcoord_floats": texcoords.words}
    else:
        files += ("deferred_without_images",)
    return DeferredShaders(files, tuple(constants.items()), tuple(stored.items()), cost, reads_images=bool(texcoords))


def _look(material: pygfx.MeshBasicMaterial, model: Matrix, sight: Sight, lights: list[Matrix]) -> Matrix:
    viewpoint, is_parallel = sight.viewpoint, sight.camera.projection_matrix[3, 2] == 0
    color = pygfx.Color("#fff") if material.color_mode == "vertex" else material.color
    rows = np.zeros((_ROWS, 4), sight.to_clip.dtype)
    rows[0:4] = (sight.to_clip @ model).T
    rows[4:8] = (translation(-sight.camera_to_world[:3, 3]) @ model).T
    rows[8:11, :3] = np.linalg.pinv(model[:3, :3])
    rows[11] = sight.camera_to_world[:, 2] if is_parallel else (0, 0, 0, 1)
    rows[12] = *color.to_physical(), color.a * material.opacity
    rows[14, :3] = 1  # an unlit material shows its colour as it is
    if isinstance(material, pygfx.MeshPhongMaterial):
        rows[13] = *material.specular.to_physical(), material.shininess
        rows[14, :3] = np.divide(sight.ambient, math.pi)
        rows[15, :3] = np.multiply(material.emissive.to_physical(), material.emissive_intensity)
    rows[16, :3] = *(side / viewpoint.pixel_ratio for side in viewpoint.size), material.wireframe_thickness
    for index, light in enumerate(lights):
        rows[_FIRST_LIGHT_ROW + 4 * index :][:4] = light
    return rows


def _light_rows(sight: Sight) -> list[Matrix]:
    """Four rows for each light. A scene with no light at all gets one at the camera, in place of a black picture."""
    toward, eye = sight.camera_to_world[:3, 2:].T
    if not sight.lamps and not any(sight.ambient):
        return [np.array([(1, 1, 1, 0), (*toward / (toward @ toward) ** 0.5, 0), (0,) * 4, (0,) * 4])]
    lights = []
    for light, position, direction in sight.lamps:
        rows = np.zeros((4, 4), eye.dtype)
        rows[0, :3] = np.multiply(light.color.to_physical(), light.intensity / math.pi)
        rows[1, :3] = -direction
        if not isinstance(light, pygfx.DirectionalLight):
            rows[0, 3] = light.decay
            rows[2, :3] = position - eye
            rows[3, 0] = 1 / light.distance if light.distance > 0 else 0
            rows[1:3, 3] = -3, -2  # a cone that takes in every direction
        if isinstance(light, pygfx.SpotLight):
            cone = math.cos(light.angle)
            rows[1:3, 3] = cone, max(math.cos(light.angle * (1 - light.penumbra)), cone + 1e-6)
        lights.append(rows)
    return lights
