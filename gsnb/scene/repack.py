"""Turns an interleaved Output into the separate, packed buffers that pygfx's stock shaders read, on the GPU.

Each corner of each primitive gets a row of its own. Stock shaders run once for each corner anyway, and so lines,
points, face normals and flat values all come out of one kernel.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import pygfx
import wgpu

from gsnb.compiler.ir.shader import INPUT_VERTICES
from gsnb.runtime.device import get_device, limit
from gsnb.runtime.output import Output, Part
from gsnb.scene import internals
from gsnb.scene.columns import Column
from gsnb.scene.gpu import shader_module

_WORKGROUP = 256
_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST


class Operation(IntEnum):
    """As numbered in repack.wgsl."""

    COPY = 0
    POSITION = 1
    NORMAL = 2
    LINEAR_COLOR = 3
    ROW_NUMBER = 4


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
        device = get_device()
        self._buffers, self._parameters, attributes = {}, {}, {}
        for name, job in jobs.items():
            buffer = device.create_buffer(size=4 * job.width * job.rows_per_primitive * capacity, usage=_USAGE)
            self._buffers[name] = buffer
            self._parameters[name] = device.create_buffer(size=48, usage="UNIFORM|COPY_DST")
            is_index = job.operation is Operation.ROW_NUMBER
            attributes[name] = internals.adopt_buffer(buffer, *(("u4", 3) if is_index else ("f4", job.width)))
        self.geometry = pygfx.Geometry(**attributes)
        self._count = 0

    def fill(self, encoder: wgpu.GPUCommandEncoder, output: Output, batch: Batch) -> None:
        device, positions = get_device(), self.jobs["positions"].source
        compute_pass = encoder.begin_compute_pass()
        for name, job in self.jobs.items():
            if job.operation is Operation.ROW_NUMBER and batch.count <= self._count:
                continue
            rows = batch.count * job.rows_per_primitive
            parameters = (
                *(rows, batch.first, INPUT_VERTICES[output.topology], job.rows_per_primitive),
                *(job.source.is_flat, output.layout.stride, job.source.offset, positions.offset, positions.width),
            )
            device.queue.write_buffer(self._parameters[name], 0, np.array(parameters, np.uint32))
            buffers = (self._parameters[name], batch.part.vertices, batch.part.indices, self._buffers[name])
            entries: Any = [{"binding": slot, "resource": {"buffer": buffer}} for slot, buffer in enumerate(buffers)]
            compute_pass.set_pipeline(_pipeline(job.operation, job.source.width, job.width))
            compute_pass.set_bind_group(0, device.create_bind_group(layout=_layout(), entries=entries))
            compute_pass.dispatch_workgroups(-(-rows // _WORKGROUP))
        compute_pass.end()
        if "normals" in self.jobs and batch.count < self._count:
            # MeshNormalLinesMaterial ignores the draw range, and would show the normals of an earlier output.
            encoder.clear_buffer(self._buffers["normals"], batch.count * 3 * 12)
        self._count = batch.count
        if "indices" in self.jobs:
            self.geometry.indices.draw_range = 0, batch.count
        else:
            self.geometry.positions.draw_range = 0, batch.count * self.jobs["positions"].rows_per_primitive


@functools.cache
def _pipeline(operation: Operation, source_width: int, width: int) -> wgpu.GPUComputePipeline:
    device = get_device()
    constants = {"operation": int(operation), "source_width": source_width, "width": width}
    stage: Any = {"module": shader_module("repack", "srgb"), "entry_point": "main", "constants": constants}
    layout = device.create_pipeline_layout(bind_group_layouts=[_layout()])
    return device.create_compute_pipeline(layout=layout, compute=stage)


@functools.cache
def _layout() -> wgpu.GPUBindGroupLayout:
    kinds = ("uniform", "read-only-storage", "read-only-storage", "storage")
    entries: Any = [
        {"binding": slot, "visibility": wgpu.ShaderStage.COMPUTE, "buffer": {"type": kind}}
        for slot, kind in enumerate(kinds)
    ]
    return get_device().create_bind_group_layout(entries=entries)
