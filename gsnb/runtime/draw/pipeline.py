"""Building the render pipeline for one way of drawing one program."""

from __future__ import annotations

import functools
from dataclasses import asdict, dataclass
from typing import Any, Literal

import wgpu

from gsnb.compiler.back.draw import draw_module
from gsnb.compiler.back.draw_fragment import color_outputs
from gsnb.compiler.back.draw_interface import Interface
from gsnb.compiler.back.draw_vertex import INDICES_BINDING, VERTICES_BINDING
from gsnb.compiler.passes.link import Linked
from gsnb.runtime.compute import unbuildable
from gsnb.runtime.device import get_device
from gsnb.runtime.draw.settings import Settings

_TOPOLOGIES = {"points": "point-list", "lines": "line-list", "triangles": "triangle-list"}
_PICK_FORMAT = "rgba16uint"


@dataclass(frozen=True, slots=True)
class Target:
    """The attachments of a render pass. `pick` is pygfx's second one, which a draw may write or must leave alone."""

    color: str = "rgba8unorm"
    depth: str | None = None
    pick: Literal["masked", "written"] | None = None
    samples: int = 1
    opaque: bool = False  # alpha is written as 1: an OpenGL window ignores it, but a canvas does not
    bottom_up: bool = False  # row 0 is the bottom of the picture, as in an OpenGL texture


def build_pipeline(
    linked: Linked, program_layout: wgpu.GPUBindGroupLayout, interface: Interface, target: Target, settings: Settings
) -> wgpu.GPURenderPipeline:
    device, code = get_device(), draw_module(linked, interface)
    try:
        module = _shader_module(code)
        return device.create_render_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=[program_layout, draw_layout(interface.pulled)]),
            vertex={"module": module, "entry_point": "gsnb_vertex", "buffers": _vertex_buffers(interface)},
            primitive=_primitive(interface, target, settings),
            depth_stencil=_depth_stencil(interface, target.depth, settings) if target.depth else None,
            multisample={"count": target.samples},
            fragment={"module": module, "entry_point": "gsnb_fragment", "targets": _targets(linked, target, settings)},
        )
    except wgpu.GPUError as error:
        raise unbuildable(error) from None


@functools.cache
def draw_layout(pulled: bool) -> wgpu.GPUBindGroupLayout:
    """Group 1: the block of values for one draw, and the buffers of a vertex stage that fetches for itself."""
    both = wgpu.ShaderStage.VERTEX | wgpu.ShaderStage.FRAGMENT
    entries: list[Any] = [{"binding": 0, "visibility": both, "buffer": {"type": "uniform"}}]
    for binding in (VERTICES_BINDING, INDICES_BINDING) if pulled else ():
        entries.append({"binding": binding, "visibility": both, "buffer": {"type": "read-only-storage"}})
    return get_device().create_bind_group_layout(entries=entries)


@functools.lru_cache(maxsize=32)
def _shader_module(code: str) -> wgpu.GPUShaderModule:
    return get_device().create_shader_module(code=code)


def _vertex_buffers(interface: Interface) -> list[Any]:
    attributes = [
        {"format": "uint32" + f"x{len(run)}" * (len(run) > 1), "offset": 4 * run.start, "shader_location": location}
        for location, run in enumerate(interface.attributes)
    ]
    buffer = {"array_stride": 4 * interface.variant.layout.stride, "step_mode": "vertex", "attributes": attributes}
    return [] if interface.pulled else [buffer]


def _primitive(interface: Interface, target: Target, settings: Settings) -> Any:
    if interface.corners < 3:
        return {"topology": _TOPOLOGIES["triangles" if interface.as_quads else interface.variant.topology]}
    counterclockwise = (settings.front_face == "ccw") != target.bottom_up
    return {
        "topology": _TOPOLOGIES["triangles"],
        "front_face": "ccw" if counterclockwise else "cw",
        "cull_mode": settings.cull or "none",
    }


def _depth_stencil(interface: Interface, depth_format: str, settings: Settings) -> Any:
    state: dict[str, Any] = {
        "format": depth_format,
        "depth_write_enabled": settings.writes_depth,
        "depth_compare": settings.depth_test or "always",
    }
    if interface.corners == 3:
        state |= {"depth_bias_slope_scale": settings.depth_bias[0], "depth_bias": int(settings.depth_bias[1])}
    if stencil := settings.stencil:
        state |= {
            "stencil_front": asdict(stencil.front),
            "stencil_back": asdict(stencil.back if interface.corners == 3 else stencil.front),
            "stencil_read_mask": stencil.read_mask,
            "stencil_write_mask": stencil.write_mask,
        }
    return state


def _targets(linked: Linked, target: Target, settings: Settings) -> list[Any]:
    has_color = linked.fragment is None or bool(color_outputs(linked.fragment))
    mask = sum(1 << bit for bit, channel in enumerate("rgba") if channel in settings.color_write and has_color)
    color: dict[str, Any] = {"format": target.color, "write_mask": mask}
    if settings.blend:
        color["blend"] = {"color": asdict(settings.blend[0]), "alpha": asdict(settings.blend[1])}
    pick = {"format": _PICK_FORMAT, "write_mask": wgpu.ColorWrite.ALL if target.pick == "written" else 0}
    return [color, pick] if target.pick else [color]
