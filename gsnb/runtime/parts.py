"""The buffers of an output. One that is too large for a single binding is held in several parts."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.compiler.vertex_layout import Field, VertexLayout
from gsnb.runtime.compute import Dispatch, Read, bind_group, fixed_pipeline, submit
from gsnb.runtime.device import get_device
from gsnb.runtime.kept_indices import INDEX_USAGE
from gsnb.runtime.memory import Lease, create_buffer

_VERTEX_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.VERTEX | wgpu.BufferUsage.COPY_SRC
_BOUNDS_KINDS = ("read", "read", "write")
_BOUNDS_THREADS = 4096


@dataclass(frozen=True, slots=True)
class Part:
    """The buffers may be a little longer than needed. Indices count from the part's own first vertex."""

    vertices: wgpu.GPUBuffer
    indices: wgpu.GPUBuffer
    vertex_count: int
    primitive_count: int
    first_primitive: int
    leases: tuple[Lease[VertexStore] | Lease[wgpu.GPUBuffer], ...] = field(repr=False)


class VertexStore:
    """A vertex buffer, with the bind group that a write pass reaches it through."""

    def __init__(self, size: int) -> None:
        self.buffer = create_buffer(size, _VERTEX_USAGE)
        self._group: wgpu.GPUBindGroup | None = None
        self._partner: wgpu.GPUBuffer | None = None

    def group(self, indices: wgpu.GPUBuffer | None = None) -> wgpu.GPUBindGroup:
        if self._group is None or indices is not self._partner:
            buffers = (self.buffer,) if indices is None else (self.buffer, indices)
            self._group, self._partner = bind_group(("write",) * len(buffers), *buffers), indices
        return self._group


def lease_vertices(size: int) -> Lease[VertexStore]:
    return Lease("vertices", size, VertexStore)


def lease_indices(size: int) -> Lease[wgpu.GPUBuffer]:
    return Lease("indices", size, lambda capacity: create_buffer(capacity, INDEX_USAGE))


def part_bounds(part: Part, layout: VertexLayout, positions: Field) -> NDArray[np.float32]:
    """Boxes, as `(n, 2, 3)`, that together hold the finite positions. An empty box is inside out."""
    run = max(-(-part.vertex_count // _BOUNDS_THREADS), 32)
    workgroups = -(-part.vertex_count // (64 * run))
    places = np.array([part.vertex_count, run, layout.stride, positions.offset, positions.words], np.uint32)
    given = get_device().create_buffer_with_data(data=places, usage=wgpu.BufferUsage.STORAGE)
    boxes = create_buffer(32 * 64 * workgroups, wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC)
    group = bind_group(_BOUNDS_KINDS, given, part.vertices, boxes)
    words = submit([Dispatch(fixed_pipeline("bounds", *_BOUNDS_KINDS), [group], workgroups)], [Read(boxes, boxes.size)])
    return words.view(np.float32).reshape(-1, 2, 4)[..., :3]
