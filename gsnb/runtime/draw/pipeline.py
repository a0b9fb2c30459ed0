"""Building the render pipeline for one way of drawing one program."""

from __future__ import annotations

import functools
import re
from dataclasses import asdict, dataclass
from typing import Any, Literal

import wgpu

from gsnb.runtime.compute import as_wgpu, pipeline_layout, unbuildable
from gsnb.runtime.device import get_device
from gsnb.runtime.draw.settings import Blend, Settings, StencilFace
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


def front_face(settings: Settings, bottom_up: bool) -> str:
    """As the device sees it, to which a picture with its bottom row first is mirrored."""
    return "ccw" if (settings.front_face == "ccw") != bottom_up else "cw"


def pipeline_state(drawing: Drawing, target: RenderTarget, settings: Settings) -> dict[str, Any]:
    """A GPURenderPipelineDescriptor as WebGPU spells it, less its layout and its module."""
    has_faces = drawing.request.topology == "triangles" and not drawing.deferred
    state: dict[str, Any] = {
        "vertex": {"entryPoint": "gsnb_vertex", "buffers": drawing.vertex_buffers},
        "primitive": {"topology": drawing.topology},
        "multisample": {"count": target.samples},
    }
    if has_faces:
        state["primitive"] |= {"frontFace": front_face(settings, target.bottom_up), "cullMode": settings.cull or "none"}
    if target.depth:
        state["depthStencil"] = _depth_stencil(has_faces, target.depth, settings)
    if target.color:
        state["fragment"] = {"entryPoint": "gsnb_fragment", "targets": _targets(drawing, target, settings)}
    return state


def build_pipeline(drawing: Drawing, target: RenderTarget, settings: Settings) -> wgpu.GPURenderPipeline:
    state = as_wgpu(pipeline_state(drawing, target, settings))
    try:
        for stage in state.keys() & {"vertex", "fragment"}:
            state[stage] |= {"module": shader_module(drawing.module.code), "constants": dict(drawing.module.constants)}
        return get_device().create_render_pipeline(layout=pipeline_layout(drawing.module), **state)
    except wgpu.GPUError as error:
        raise unbuildable(error) from None


@functools.lru_cache(maxsize=32)
def shader_module(code: str) -> wgpu.GPUShaderModule:
    return get_device().create_shader_module(code=code)


def _depth_stencil(has_faces: bool, depth_format: str, settings: Settings) -> dict[str, Any]:
    state: dict[str, Any] = {
        "format": depth_format,
        "depthWriteEnabled": settings.writes_depth,
        "depthCompare": settings.depth_test or "always",
    }
    if has_faces:
        state |= {"depthBiasSlopeScale": settings.depth_bias[0], "depthBias": int(settings.depth_bias[1])}
    if stencil := settings.stencil:
        state |= {
            "stencilFront": _spelt(stencil.front),
            "stencilBack": _spelt(stencil.back if has_faces else stencil.front),
            "stencilReadMask": stencil.read_mask,
            "stencilWriteMask": stencil.write_mask,
        }
    return state


def _targets(drawing: Drawing, target: RenderTarget, settings: Settings) -> tuple[dict[str, Any], ...]:
    channels = settings.color_write if drawing.writes_color else ""
    mask = sum(1 << bit for bit, channel in enumerate("rgba") if channel in channels)
    color: dict[str, Any] = {"format": target.color, "writeMask": mask}
    if settings.blend:
        color["blend"] = {"color": _spelt(settings.blend[0]), "alpha": _spelt(settings.blend[1])}
    pick = {"format": _PICK_FORMAT, "writeMask": wgpu.ColorWrite.ALL if target.pick == "written" else 0}
    return (color, pick) if target.pick else (color,)


def _spelt(part: Blend | StencilFace) -> dict[str, str]:
    return {re.sub("_(.)", lambda match: match[1].upper(), name): value for name, value in asdict(part).items()}
