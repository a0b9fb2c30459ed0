"""The default look of lines and points: the picture that pygfx draws, straight from the Output's own buffers."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import pygfx

from gsnb.scene.frame import Shot
from gsnb.scene.looks import (
    DeferredShaders,
    FixedShaders,
    LookCall,
    beyond_look,
    fetching,
    hides_what_is_behind,
    look_settings,
)


class SegmentMaterial(pygfx.LineSegmentMaterial):  # type: ignore[misc]
    """A `LineSegmentMaterial` that an `Effect` draws quickly."""


class DotMaterial(pygfx.PointsMaterial):  # type: ignore[misc]
    """A `PointsMaterial` that an `Effect` draws quickly."""


_THIN_LINES = pygfx.LineThinMaterial, pygfx.LineThinSegmentMaterial
_LINES = SegmentMaterial, pygfx.LineSegmentMaterial, pygfx.LineMaterial, *_THIN_LINES
_POINTS = DotMaterial, pygfx.PointsMaterial


def stroke_call(shot: Shot) -> LookCall | str:
    """If this look cannot give the material's picture: what it lacks."""
    material, layout, roles = shot.material, shot.output.layout, shot.output.layout.by_role
    allowed: dict[str, Collection[object]] = {}
    if type(material) in _LINES and shot.output.topology == "lines":
        width, sizes = 0 if type(material) in _THIN_LINES else material.thickness, None
        allowed |= {"thickness_space": ("screen",), "dash_pattern": ((),)}
    elif type(material) in _POINTS and shot.output.topology == "points":
        width, sizes = material.size, roles.get("sizes") if material.size_mode == "vertex" else None
        allowed |= {"size_space": ("screen",), "size_mode": ("uniform", "vertex") if sizes else ("uniform",)}
    else:
        return "its own shader"
    if lack := beyond_look(shot, **allowed):
        return lack
    width += 0.5 if material.aa else 0  # only a page asks for this. pygfx's soft edge makes a line that much wider
    colors = roles["colors"] if material.color_mode == "vertex" else None
    color = *((1, 1, 1) if colors else material.color.rgb), (1 if colors else material.color.a) * material.opacity
    viewpoint, to_clip = shot.frame.viewpoint, shot.frame.to_clip @ shot.model
    uniforms = np.array([*to_clip.T.flat, *color, *viewpoint.size, width, viewpoint.pixel_ratio])
    fields = fetching(layout, color=colors, size=sizes) | {"corners": shot.output.corners}
    constants = {"is_flat": bool(colors and colors.is_flat), "is_opaque": material.alpha_method == "opaque"}
    quads = FixedShaders(("segment", "stroke", "stroke_quads", "fetch", "srgb"), tuple((fields | constants).items()))
    call = LookCall(quads, uniforms, look_settings(shot))
    if not hides_what_is_behind(material, color[3]):
        return call
    files = "segment", "stroke", "deferred_vertex", "stroke_deferred", "srgb_without_pow"
    stored = fields | {"ignores_alpha": False}
    deferred = DeferredShaders(files, tuple(constants.items()), tuple(stored.items()), 4 if colors else 2)
    return call._replace(deferred=deferred, stroke=(width, viewpoint.pixel_ratio))
