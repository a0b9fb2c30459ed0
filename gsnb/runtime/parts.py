"""The buffers of an output. One that is too large for a single binding is held in several parts."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.runtime.compute import Kernel, Read, constant_words, submit
from gsnb.runtime.device import get_device
from gsnb.runtime.memory import Lease, create_buffer, with_headroom
from gsnb.schedule.vertex_layout import Field, VertexLayout

INDEX_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.INDEX
_BOUNDS = Kernel(("bounds",), ("read", "read", "write"))
_BOUNDS_THREADS = 4096


@dataclass(slots=True)
class Part:
    """The buffers may be a little longer than needed. Indices count from the part's own first vertex."""

    vertices: wgpu.GPUBuffer
    indices: wgpu.GPUBuffer
    vertex_count: int
    primitive_count: int
    first_primitive: int
    leases: tuple[Lease[Any], ...] = field(repr=False)


def counting_indices(count: int) -> wgpu.GPUBuffer:
    """A buffer that starts with the indices 0, 1, 2 and so on up to `count`."""
    return _counting_indices(with_headroom(4 * count) // 4)


@functools.lru_cache(maxsize=4)
def _counting_indices(count: int) -> wgpu.GPUBuffer:
    buffer = create_buffer(4 * count, INDEX_USAGE | wgpu.BufferUsage.COPY_DST)
    get_device().queue.write_buffer(buffer, 0, np.arange(count, dtype=np.uint32))
    return buffer


def part_bounds(part: Part, layout: VertexLayout, positions: Field) -> NDArray[np.float32]:
    """Boxes, as `(n, 2, 3)`, that together hold the finite positions. An empty box is inside out."""
    run = max(-(-part.vertex_count // _BOUNDS_THREADS), 32)
    workgroups = -(-part.vertex_count // (64 * run))
    given = constant_words(part.vertex_count, run, layout.stride, positions.offset, positions.words)
    boxes = create_buffer(32 * 64 * workgroups, wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC)
    words = submit([_BOUNDS.dispatch(workgroups, given, part.vertices, boxes)], [Read(boxes, boxes.size)])
    return words.view(np.float32).reshape(-1, 2, 4)[..., :3]
