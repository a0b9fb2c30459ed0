"""Turns an interleaved Output into the separate, packed buffers that pygfx's stock shaders read, on the GPU.

Each corner of each primitive gets a row of its own. Stock shaders run once for each corner anyway, and so lines,
points, face normals and flat values all come out of one kernel.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import wgpu

from gsnb.runtime import compute
from gsnb.runtime.device import limit
from gsnb.runtime.memory import create_buffer
from gsnb.runtime.output import Output
from gsnb.runtime.parts import Part
from gsnb.schedule.vertex_layout import Field

EDGE_ENDS = 6  # of a triangle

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
    PLACE_IN_VOLUME = 6


@dataclass(frozen=True, slots=True)
class Packing:
    """How one packed attribute is made."""

    operation: Operation
    source: Field | None
    width: int
    rows_per_primitive: int
    is_flat: bool = False  # whether all rows of a primitive come from its last corner
    bands: tuple[tuple[float, int], ...] = ((0, 0),)  # of a model's images: where each starts in u, and its shift


@dataclass(frozen=True, slots=True)
class PackBatch:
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


def batches(output: Output, rows_per_primitive: int) -> Iterator[PackBatch]:
    most = _largest_batch(rows_per_primitive)
    for part in output.parts:
        for first in range(0, part.primitive_count, most):
            yield PackBatch(part, first, min(most, part.primitive_count - first))


def edges(output: Output) -> Output:
    """The three sides of each triangle, as lines on the same vertices. Lines and points stay as they are."""
    if output.topology != "triangles":
        return output
    packing = Packing(Operation.VERTEX_NUMBER, None, 1, EDGE_ENDS)
    parts, dispatches = [], []
    for batch in batches(output, EDGE_ENDS):
        indices, first = packed_buffer(packing, batch.count), 3 * (batch.part.first_primitive + batch.first)
        dispatches.append(pack(packing, output, batch, indices, batch.count))
        parts.append(replace(batch.part, indices=indices, primitive_count=3 * batch.count, first_primitive=first))
    compute.submit(dispatches)
    count = len(output)
    lines = Output("lines", output.layout, tuple(parts), count, 1, 0, 0, lambda: np.arange(count).repeat(3))
    return replace(lines, projection=output.projection)


def packed_buffer(packing: Packing, primitives: int) -> wgpu.GPUBuffer:
    return create_buffer(4 * packing.width * packing.rows_per_primitive * primitives, _USAGE)


def pack(packing: Packing, output: Output, batch: PackBatch, target: wgpu.GPUBuffer, count: int) -> compute.Dispatch:
    """Writes `count` primitives' rows, with zeros for those past the batch."""
    rows = packing.rows_per_primitive
    offset, width = _extent(packing.source)
    given = compute.constant_words(
        *(count * rows, batch.count * rows, batch.first, output.corners, rows, packing.is_flat),
        *(output.layout.stride, offset, *_extent(output.layout.by_role.get("positions")), 0, 0),
    )
    kernel = _kernel(packing.operation, width, packing.width, packing.bands)
    return kernel.dispatch(-(-count * rows // _WORKGROUP), given, batch.part.vertices, batch.part.indices, target)


def _extent(field: Field | None) -> tuple[int, int]:
    return (field.offset, field.words) if field else (0, 0)


@functools.lru_cache(maxsize=64)
def _kernel(
    operation: Operation, source_width: int, width: int, bands: tuple[tuple[float, int], ...]
) -> compute.Kernel:
    # Constants, since a CPU adapter pays for the branches that it does not take.
    constants = f"const operation = {operation}u; const source_width = {source_width}u; const width = {width}u;\n"
    rows = ", ".join(f"vec2f({start}, {shift})" for start, shift in bands)
    constants += f"const band_count = {len(bands)}u; var<private> bands = array({rows});\n"
    return compute.Kernel(("repack", "srgb"), _KINDS, constants)
