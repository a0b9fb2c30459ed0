"""Turns an interleaved Output into the separate, packed buffers that pygfx's stock shaders read, on the GPU.

Each corner of each primitive gets a row of its own. Stock shaders run once for each corner anyway, and so lines,
points, face normals and flat values all come out of one kernel.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pygfx
import wgpu

from gsnb.runtime import compute
from gsnb.runtime.device import get_device, limit
from gsnb.runtime.memory import create_buffer
from gsnb.runtime.output import Output
from gsnb.runtime.parts import Part
from gsnb.scene import internals
from gsnb.scene.columns import Column

EDGE_ENDS = 6  # of a triangle
NO_COLUMN = Column(0, 0, is_flat=False)

_WORKGROUP = 256
_KINDS = ("uniform", "read", "read", "write")
_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.INDEX


class Operation(IntEnum):
    """As numbered in repack.wgsl."""

    COPY = 0
    POSITION = 1
    NORMAL = 2
    LINEAR_COLOR = 3
    ROW_NUMBER = 4
    VERTEX_NUMBER = 5


@dataclass(frozen=True, slots=True)
class Job:
    """How one attribute of the pygfx geometry is made."""

    operation: Operation
    source: Column
    width: int
    rows_per_primitive: int


@dataclass(frozen=True, slots=True)
class Batch:
    """Primitives of one part, few enough for each of their attributes to fit one binding."""

    part: Part
    first: int
    count: int


def _largest_batch(rows_per_primitive: int) -> int:
    in_binding = limit("max-storage-buffer-binding-size") // 16
    in_dispatch = limit("max-compute-workgroups-per-dimension") * _WORKGROUP
    return min(in_binding, in_dispatch) // rows_per_primitive


def capacity_for(count: int, rows_per_primitive: int) -> int:
    """Room for `count` primitives and some more, so that a count that wavers makes no new buffers."""
    return min(count + count // 4 + 64, _largest_batch(rows_per_primitive))


def batches(output: Output, rows_per_primitive: int) -> Iterator[Batch]:
    most = _largest_batch(rows_per_primitive)
    for part in output.parts:
        for first in range(0, part.primitive_count, most):
            yield Batch(part, first, min(most, part.primitive_count - first))


class PackedGeometry:
    """A pygfx geometry with room for `capacity` primitives, which is filled again and again."""

    def __init__(self, jobs: Mapping[str, Job], capacity: int) -> None:
        self.jobs, self.capacity = jobs, capacity
        self._buffers = {name: _buffer(job, capacity) for name, job in jobs.items()}
        attributes = {
            name: internals.adopt_buffer(buffer, *(("u4", 3) if name == "indices" else ("f4", jobs[name].width)))
            for name, buffer in self._buffers.items()
        }
        self.geometry = pygfx.Geometry(**attributes)
        self._count = 0

    def fill(self, output: Output, batch: Batch) -> None:
        positions = self.jobs["positions"]
        dispatches = []
        for name, job in self.jobs.items():
            if name != "indices" or batch.count > self._count:
                # MeshNormalLinesMaterial ignores the draw range, so the normals of an earlier output are wiped.
                count = max(batch.count, self._count) if name == "normals" else batch.count
                dispatches.append(_dispatch(job, positions.source, output, batch, self._buffers[name], count))
        compute.submit(dispatches)
        self._count = batch.count
        if "indices" in self.jobs:
            self.geometry.indices.draw_range = 0, batch.count
        else:
            self.geometry.positions.draw_range = 0, batch.count * positions.rows_per_primitive


def edges(output: Output) -> Output:
    """The three sides of each triangle, as lines on the same vertices. Lines and points stay as they are."""
    if output.topology != "triangles":
        return output
    job = Job(Operation.VERTEX_NUMBER, NO_COLUMN, 1, EDGE_ENDS)
    parts, dispatches = [], []
    for batch in batches(output, EDGE_ENDS):
        indices, first = _buffer(job, batch.count), 3 * (batch.part.first_primitive + batch.first)
        dispatches.append(_dispatch(job, NO_COLUMN, output, batch, indices, batch.count))
        parts.append(replace(batch.part, indices=indices, primitive_count=3 * batch.count, first_primitive=first))
    compute.submit(dispatches)
    count = len(output)
    lines = Output("lines", output.layout, tuple(parts), count, 1, 0, 0, lambda: np.arange(count).repeat(3))
    return replace(lines, projection=output.projection)


def _buffer(job: Job, primitives: int) -> wgpu.GPUBuffer:
    return create_buffer(4 * job.width * job.rows_per_primitive * primitives, _USAGE)


def _dispatch(
    job: Job, positions: Column, output: Output, batch: Batch, target: wgpu.GPUBuffer, count: int
) -> compute.Dispatch:
    """Writes `count` primitives' rows, with zeros for those past the batch."""
    rows = job.rows_per_primitive
    parameters = (
        *(count * rows, batch.count * rows, batch.first, output.corners, rows, job.source.is_flat),
        *(output.layout.stride, job.source.offset, positions.offset, positions.width, 0, 0),
    )
    given = get_device().create_buffer_with_data(data=np.array(parameters, np.uint32), usage="UNIFORM")
    kernel = _kernel(job.operation, job.source.width, job.width)
    return kernel.dispatch(-(-count * rows // _WORKGROUP), given, batch.part.vertices, batch.part.indices, target)


@functools.cache
def _kernel(operation: Operation, source_width: int, width: int) -> compute.Kernel:
    # Constants, since a CPU adapter pays for the branches that it does not take.
    constants = f"const operation = {operation}u; const source_width = {source_width}u; const width = {width}u;\n"
    return compute.Kernel(("repack", "srgb"), _KINDS, constants)
