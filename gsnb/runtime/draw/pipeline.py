"""Building the render pipeline for one way of drawing one program."""

from __future__ import annotations

import functools
from dataclasses import asdict, dataclass
from typing import Any, Literal

import wgpu

from gsnb.runtime.compute import as_wgpu, pipeline_layout, unbuildable
from gsnb.runtime.device import get_device
from gsnb.runtime.draw.settings import Settings
from gsnb.schedule.drawing import Drawing

_PICK_FORMAT = "rgba16uint"


@dataclass(frozen=True, slots=True)
class RenderTarget:
    """The attachments of a render pass. `pick` is pygfx's second one, which a draw may write or must leave alone."""

    color: str | None = "rgba8unorm"  # None for depth alone
    depth: str | None = None
    pick: Literal["masked", "written"] | None = None
    samples: int = 1
    opaque: bool = False  # alpha is written as 1: an OpenGL window ignores it, but a canvas does not
    bottom_up: bool = False  # row 0 is the bottom of the picture, as in an OpenGL texture


def build_pipeline(drawing: Drawing, target: RenderTarget, settings: Settings) -> wgpu.GPURenderPipeline:
    has_faces = drawing.request.topology == "triangles"
    primitive = {"topology": drawing.topology}
    if has_faces:
        counterclockwise = (settings.front_face == "ccw") != target.bottom_up
        primitive |= {"front_face": "ccw" if counterclockwise else "cw", "cull_mode": settings.cull or "none"}
    try:
        stage = {"module": shader_module(drawing.module.code), "constants": dict(drawing.module.constants)}
        fragment = {**stage, "entry_point": "gsnb_fragment", "targets": _targets(drawing, target, settings)}
        return get_device().create_render_pipeline(
            layout=pipeline_layout(drawing.module),
            vertex={**stage, "entry_point": "gsnb_vertex", "buffers": as_wgpu(drawing.vertex_buffers)},
            primitive=primitive,
            depth_stencil=_depth_stencil(has_faces, target.depth, settings) if target.depth else None,
            multisample={"count": target.samples},
            fragment=fragment if target.color else None,
        )
    except wgpu.GPUError as error:
        raise unbuildable(error) from None


@functools.lru_cache(maxsize=32)
def shader_module(code: str) -> wgpu.GPUShaderModule:
    return get_device().create_shader_module(code=code)


def _depth_stencil(has_faces: bool, depth_format: str, settings: Settings) -> Any:
    state: dict[str, Any] = {
        "format": depth_format,
        "depth_write_enabled": settings.writes_depth,
        "depth_compare": settings.depth_test or "always",
    }
    if has_faces:
        state |= {"depth_bias_slope_scale": settings.depth_bias[0], "depth_bias": int(settings.depth_bias[1])}
    if stencil := settings.stencil:
        state |= {
            "stencil_front": asdict(stencil.front),
            "stencil_back": asdict(stencil.back if has_faces else stencil.front),
            "stencil_read_mask": stencil.read_mask,
            "stencil_write_mask": stencil.write_mask,
        }
    return state


def _targets(drawing: Drawing, target: RenderTarget, settings: Settings) -> list[Any]:
    channels = settings.color_write if drawing.writes_color else ""
    mask = sum(1 << bit for bit, channel in enumerate("rgba") if channel in channels)
    color: dict[str, Any] = {"format": target.color, "write_mask": mask}
    if settings.blend:
        color["blend"] = {"color": asdict(settings.blend[0]), "alpha": asdict(settings.blend[1])}
    pick = {"format": _PICK_FORMAT, "write_mask": wgpu.ColorWrite.ALL if target.pick == "written" else 0}
    return [color, pick] if target.pick else [color]
