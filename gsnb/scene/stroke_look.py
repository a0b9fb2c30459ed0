"""The default look of lines and points: the picture that pygfx draws, straight from the Output's own buffers."""

from __future__ import annotations

import numpy as np
import pygfx

from gsnb.scene.frame import PaintJob, PreparedDraw
from gsnb.scene.looks import FixedShaders, LookPainter, needs_pygfx


class SegmentMaterial(pygfx.LineSegmentMaterial):  # type: ignore[misc]
    """A `LineSegmentMaterial` that an `Effect` draws quickly."""


class DotMaterial(pygfx.PointsMaterial):  # type: ignore[misc]
    """A `PointsMaterial` that an `Effect` draws quickly."""


class StrokePainter(LookPainter):
    def __init__(self) -> None:
        super().__init__(size=96)  # of `Stroke` in strokes.wgsl

    @staticmethod
    def suits(job: PaintJob) -> bool:
        material, topology, roles = job.material, job.output.topology, job.output.layout.by_role
        if isinstance(material, SegmentMaterial) and topology == "lines":
            is_plain = material.thickness_space == "screen" and not material.dash_pattern
        elif isinstance(material, DotMaterial) and topology == "points":
            is_plain = material.size_space == "screen" and (material.size_mode == "uniform" or "sizes" in roles)
        else:
            return False
        has_color = material.color_mode == "uniform" or (material.color_mode == "vertex" and "colors" in roles)
        return bool(is_plain and has_color and not material.aa and not needs_pygfx(job))

    def prepare(self, job: PaintJob) -> PreparedDraw:
        material, frame, roles = job.material, job.frame, job.output.layout.by_role
        is_line = job.output.topology == "lines"
        colors = roles["colors"] if material.color_mode == "vertex" else None
        sizes = roles["sizes"] if not is_line and material.size_mode == "vertex" else None
        to_clip, width = frame.camera.camera_matrix @ job.model, material.thickness if is_line else material.size
        color = *((1, 1, 1) if colors else material.color.rgb), (1 if colors else material.color.a) * material.opacity
        self._write(np.array([*to_clip.T.flat, *color, *frame.viewport[2:], width, frame.pixel_ratio], np.float32))
        constants = {"stride": job.output.layout.stride, "corners": job.output.corners}
        for name, field in (("position", roles["positions"]), ("color", colors), ("size", sizes)):
            constants |= {f"{name}_offset": field.offset if field else 0, f"{name}_floats": field.words if field else 0}
        constants |= {"is_flat": bool(colors and colors.is_flat), "is_opaque": material.alpha_method == "opaque"}
        return self._prepare(job, FixedShaders(("strokes", "srgb"), tuple(constants.items())))
