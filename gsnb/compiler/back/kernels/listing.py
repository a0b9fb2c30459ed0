"""Every generated kernel of a plan, for people to read."""

from __future__ import annotations

from gsnb.compiler.back.kernels.builder import KernelBuilder
from gsnb.compiler.back.kernels.counted import count_kernel, counted_kernel
from gsnb.compiler.back.kernels.inputs import InputFormat, index_layout
from gsnb.compiler.back.kernels.journal import journal_kernel
from gsnb.compiler.back.kernels.patterned import patterned_kernel
from gsnb.compiler.ir.nodes import Block
from gsnb.compiler.ir.shader import INPUT_VERTICES
from gsnb.compiler.passes.varyings import varying_of
from gsnb.compiler.plan import Plan
from gsnb.compiler.vertex_layout import VertexLayout

_WORKGROUP_SIZE = 64


def kernel_sources(plan: Plan) -> dict[str, str]:
    """By pass, for indexed data whose attributes have the types that the shader declares."""
    attributes = dict.fromkeys(s.variable for s in plan.sources.values() if not varying_of(s.variable).system)
    vertices = VertexLayout.pack((attribute.name, attribute.type, None) for attribute in attributes)
    format_ = InputFormat(vertices, VertexLayout.pack(()), index_layout(INPUT_VERTICES[plan.geometry.input]))

    def builder(code: Block) -> KernelBuilder:
        return KernelBuilder(plan, code, format_)

    if plan.form == "counted":
        return {
            "count": count_kernel(builder(plan.count), _WORKGROUP_SIZE),
            "write": counted_kernel(builder(plan.write), _WORKGROUP_SIZE),
        }
    probe = {} if plan.pattern else {"pattern": journal_kernel(builder(plan.probe), plan.probe).source}
    return probe | {"write": patterned_kernel(builder(plan.write), _WORKGROUP_SIZE)}
