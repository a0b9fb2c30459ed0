"""The WGSL module that draws stored vertices."""

from __future__ import annotations

from gsnb.compiler.back.draw_deferred import deferral, deferred_stage
from gsnb.compiler.back.draw_fragment import color_outputs, fragment_stage
from gsnb.compiler.back.draw_vertex import vertex_stage
from gsnb.compiler.back.interpolants import Interpolants
from gsnb.compiler.back.module import indent
from gsnb.compiler.back.writer import Writer
from gsnb.compiler.passes.link import Linked
from gsnb.schedule.deferred import deferred_layout
from gsnb.schedule.drawing import QUAD_VERTICES, Drawing, DrawRequest
from gsnb.schedule.modules import FRAGMENT, VERTEX, GroupLayout, Module, binding, kernel_source

_TOPOLOGIES = {"points": "point-list", "lines": "line-list", "triangles": "triangle-list"}
# Tint would refuse `texture()` in a branch that neighbouring pixels may not all take. OpenGL allows it.
_DIAGNOSTICS = "diagnostic(off, derivative_uniformity);"


def drawing_of(linked: Linked, request: DrawRequest, uniforms: GroupLayout) -> Drawing:
    interpolants = Interpolants(linked, request)
    writer = Writer(linked.resources, "fragment", takes_derivatives=request.has_levels)
    fragment = fragment_stage(linked, interpolants, writer)
    carried = "\n".join(["struct gsnb_Carried {", *indent(interpolants.struct()), "}"])
    vertex = deferred_stage(interpolants) if interpolants.deferred else vertex_stage(interpolants, linked.conventions)
    block = kernel_source("draw_block").strip()
    code = "\n\n".join([_DIAGNOSTICS, writer.declarations().strip(), block, carried, vertex, fragment]) + "\n"
    kinds = ["uniform", "read", "read"] if interpolants.pulled else ["uniform"]
    layout = tuple(binding(number, kind, VERTEX | FRAGMENT) for number, kind in enumerate(kinds))
    return Drawing(
        request,
        Module(code, (uniforms, deferred_layout(request.layout) if interpolants.deferred else layout)),
        vertex_buffers=() if interpolants.pulled else (_vertex_buffer(interpolants),),
        topology=_TOPOLOGIES["triangles" if interpolants.as_quads or interpolants.deferred else request.topology],
        vertices_per_primitive=QUAD_VERTICES if interpolants.as_quads else interpolants.corners,
        provoking=interpolants.provoking,
        turned=interpolants.turned,
        writes_color=linked.fragment is None or bool(color_outputs(linked.fragment)),
        deferred=deferral(linked, interpolants) if interpolants.deferred else None,
    )


def _vertex_buffer(interpolants: Interpolants) -> dict[str, object]:
    attributes = tuple(
        {"format": f"uint32x{len(run)}".removesuffix("x1"), "offset": 4 * run.start, "shaderLocation": location}
        for location, run in enumerate(interpolants.attributes)
    )
    return {"arrayStride": 4 * interpolants.request.layout.stride, "stepMode": "vertex", "attributes": attributes}
