"""What the geometry stage did with one input primitive, emit by emit, as the device ran it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.compiler.back.kernels.job import Job
from gsnb.compiler.back.kernels.journal import Heading
from gsnb.compiler.ir.nodes import Block, Storage, Variable
from gsnb.compiler.passes.dependence import sliced
from gsnb.compiler.passes.fuse import echo_inputs
from gsnb.compiler.passes.tidy import tidy
from gsnb.compiler.passes.varyings import varying_of
from gsnb.compiler.pattern import strip_primitives
from gsnb.compiler.plan import fuse_stream, per_primitive
from gsnb.compiler.vertex_layout import VertexLayout
from gsnb.errors import Span
from gsnb.geometry.arrays import whole_number
from gsnb.runtime.decode import decode_field
from gsnb.runtime.expansion.journal import run_journal
from gsnb.runtime.expansion.kernels import Kernels
from gsnb.runtime.expansion.launch import Launch

_SPARE_EMITS = 256


@dataclass(frozen=True)
class Trace:
    """Each array but `inputs` and `primitives` has a row for each emit, with up to 256 of those past max_vertices."""

    topology: str
    inputs: dict[str, NDArray[Any]]  # what the geometry stage received; per-vertex inputs have a row for each corner
    outputs: dict[str, NDArray[Any]]
    spans: tuple[Span | None, ...]  # where the emit stands in the source
    strips: NDArray[np.intp]  # counted from 0
    invocations: NDArray[np.uint32]
    dropped: NDArray[np.bool_]  # past max_vertices
    stranded: NDArray[np.bool_]  # in a strip that is too short
    primitives: NDArray[np.intp]  # the emits of each output primitive, in winding order
    layout: VertexLayout
    input_layout: VertexLayout

    def __len__(self) -> int:
        return len(self.spans)


@dataclass(frozen=True, slots=True)
class _Code:
    kernels: Kernels
    emits: Block
    inputs: Block
    input_layout: VertexLayout


def trace(launch: Launch, primitive: int, instance: int) -> Trace:
    primitive = whole_number(primitive, "primitive", 0, launch.inputs.primitives - 1)
    instance = whole_number(instance, "instance", 0, launch.instances - 1)
    code = launch.kernels.pipelines.get("trace", lambda: _code(launch.kernels))
    launch = replace(launch, kernels=code.kernels)
    chunk = next(chunk for chunk in reversed(launch.inputs.chunks) if chunk.first_primitive <= primitive)
    job = Job(
        first_item=primitive - chunk.first_primitive,
        primitives=chunk.primitives,
        first_primitive=chunk.first_primitive,
        first_instance=instance,
        spare_emits=_SPARE_EMITS,
    )
    received = run_journal(launch, "inputs", code.inputs, chunk, job).values
    journal = run_journal(launch, "emits", code.emits, chunk, job)

    plan, headings = code.kernels.plan, journal.headings
    dropped = headings[:, Heading.NUMBER] >= plan.geometry.max_vertices
    accepted = np.flatnonzero(~dropped)
    primitives = accepted[strip_primitives(headings[accepted, Heading.STRIP], plan.geometry)]
    values = journal.values if len(headings) else np.zeros((0, plan.layout.stride), np.uint32)
    return Trace(
        plan.geometry.topology,
        {field.name: decode_field(received, field)[0] for field in code.input_layout.fields},
        {field.name: decode_field(values, field) for field in plan.layout.fields},
        tuple(journal.sites[site] for site in headings[:, Heading.SITE]),
        np.unique(headings[:, Heading.STRIP], return_inverse=True)[1],
        headings[:, Heading.INVOCATION],
        dropped,
        ~dropped & ~np.isin(np.arange(len(headings)), primitives),
        primitives,
        plan.layout,
        code.input_layout,
    )


def _code(kernels: Kernels) -> _Code:
    pair = kernels.plan.pair
    fused, _ = fuse_stream(pair, 0, None)
    inputs: list[Variable] = [
        variable
        for variable in pair.geometry.stored_in(Storage.INPUT)
        if variable in pair.feeds or varying_of(variable).system == "gl_PrimitiveIDIn"
    ]
    emits, echo = (
        tidy(sliced(per_primitive(block, fused, pair, is_table=kernels.plan.form == "table")))
        for block in (fused.block, echo_inputs(fused, inputs))
    )
    return _Code(
        Kernels(replace(kernels.plan, sources=fused.sources)),
        emits,
        echo,
        VertexLayout.pack((variable.name, variable.type, varying_of(variable)) for variable in inputs),
    )
