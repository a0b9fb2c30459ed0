"""The WGSL module that draws stored vertices."""

from __future__ import annotations

from gsnb.compiler.back.draw_fragment import fragment_stage
from gsnb.compiler.back.draw_interface import Interface, Variant
from gsnb.compiler.back.draw_vertex import vertex_stage
from gsnb.compiler.back.module import indent
from gsnb.compiler.back.writer import Writer
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.vertex_layout import VertexLayout

# The runtime packs it with this format for `struct`.
DRAW_BLOCK_FORMAT = "16f 4I 2f 2f 3f 4x"
_DRAW_BLOCK = """\
struct gsnb_Draw {
    transform: mat4x4f,
    pick: vec4u,
    viewport_size: vec2f,
    origin: vec2f, // of window coordinates, in the target
    height: f32, // of the window
    width: f32, // of points or lines
    pixel_ratio: f32,
}
@group(1) @binding(0) var<uniform> gsnb_draw: gsnb_Draw;"""


def draw_module(linked: Linked, interface: Interface) -> str:
    """Its entry points are `gsnb_vertex` and `gsnb_fragment`."""
    writer = Writer(linked.resources, "fragment")
    fragment = fragment_stage(linked, interface, writer)
    carried = "\n".join(["struct gsnb_Carried {", *indent(interface.struct()), "}"])
    vertex = vertex_stage(interface, linked.conventions)
    return "\n\n".join([writer.declarations().strip(), _DRAW_BLOCK, carried, vertex, fragment]).lstrip() + "\n"


def draw_source(linked: Linked, layout: VertexLayout, topology: str) -> str:
    """The module that draws with the default settings."""
    return draw_module(linked, Interface(linked, Variant(layout, topology)))
