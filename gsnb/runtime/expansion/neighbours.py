"""Adjacency for an `Output`, found on the GPU, so that a chain of effects reads nothing back."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum
from weakref import WeakKeyDictionary

import numpy as np
import wgpu

from gsnb.geometry.primitives import Primitives
from gsnb.lru import LruCache
from gsnb.runtime import compute
from gsnb.runtime.device import limit
from gsnb.runtime.memory import create_buffer
from gsnb.runtime.output import Output
from gsnb.runtime.parts import INDEX_USAGE, Part
from gsnb.schedule.vertex_layout import Field

_WORKGROUP = 256
_TABLE_BYTES = 16  # for each item, so that a hash table is at most a quarter full

_found: WeakKeyDictionary[Output, Output] = WeakKeyDictionary()
_recent = LruCache(2)  # the rows and the welding of the last mesh of each size


class _Phase(IntEnum):
    """As numbered in adjacency.wgsl."""

    MEASURE = 0
    INSERT_VERTICES = 1
    WELD = 2
    KEY_CORNERS = 3
    FOLLOW_LINES = 4
    CLOSE_LOOPS = 5
    LIST_CORNERS = 6
    PAIR = 7


def with_neighbours(output: Output) -> Output | Primitives:
    """The same vertices as `lines_adjacency` or `triangles_adjacency`.

    An output that is too large for one dispatch is read back instead, as plain lines or triangles.
    """
    most = min(
        limit("max-storage-buffer-binding-size") // (2 * _TABLE_BYTES),
        limit("max-compute-workgroups-per-dimension") * _WORKGROUP,
    )
    positions, count = output.position_field, len(output)
    if positions is None or len(output.parts) > 1 or max(output.vertex_count, count * output.corners) > most:
        return output.to_primitives()
    if output not in _found:
        parts = tuple(
            replace(part, indices=_rows(part, output.corners, output.layout.stride, positions))
            for part in output.parts
            if count
        )
        found = Output(f"{output.topology}_adjacency", output.layout, parts, count, 1, 0, 0, lambda: np.arange(count))
        _found[output] = replace(found, projection=output.projection, images=output.images).moved(output.origin)
    return _found[output]


def _rows(part: Part, corners: int, stride: int, positions: Field) -> wgpu.GPUBuffer:
    vertex_count, corner_count = part.vertex_count, part.primitive_count * corners
    # A phase binds every buffer, also those that it does not use.
    buffers = {name: create_buffer(16, INDEX_USAGE) for name in ("table", "welding", "keys", "lists", "rows")}

    def job(count: int) -> wgpu.GPUBuffer:
        return compute.constant_words(count, vertex_count, stride, positions.offset, positions.words, 0, 0, 0)

    def run(phases: Mapping[_Phase, int], **sizes: int) -> None:
        buffers.update({name: create_buffer(size, INDEX_USAGE) for name, size in sizes.items()})
        shared = part.vertices, part.indices, *buffers.values()
        compute.submit([_kernel(each, corners).dispatch(_groups(n), job(n), *shared) for each, n in phases.items()])

    welding = {_Phase.MEASURE: 1, _Phase.INSERT_VERTICES: vertex_count, _Phase.WELD: vertex_count}
    run(welding, table=_table_bytes(vertex_count), welding=16 * (2 + vertex_count // 4))

    # Most sliders move the vertices and leave the joints, which is far quicker to check than to find again.
    earlier: dict[str, wgpu.GPUBuffer] = _recent.get((corners, vertex_count, corner_count), dict)
    if earlier:
        differs = create_buffer(4, INDEX_USAGE)
        compared = job(corner_count), part.indices, buffers["welding"], earlier["rows"], earlier["welding"], differs
        comparing = _comparison(corners).dispatch(_groups(max(vertex_count, corner_count)), *compared)
        if not compute.submit([comparing], [compute.Read(differs, 4)])[0]:
            return earlier["rows"]

    pairing = {_Phase.KEY_CORNERS: part.primitive_count}
    if corners == 2:
        pairing |= {_Phase.FOLLOW_LINES: corner_count, _Phase.CLOSE_LOOPS: part.primitive_count}
    pairing |= {_Phase.LIST_CORNERS: corner_count, _Phase.PAIR: corner_count}
    run(pairing, table=_table_bytes(corner_count), keys=8 * corner_count, lists=4 * corner_count, rows=8 * corner_count)
    earlier.update(rows=buffers["rows"], welding=buffers["welding"])
    return buffers["rows"]


def _groups(threads: int) -> int:
    return -(-threads // _WORKGROUP)


def _table_bytes(items: int) -> int:
    return _TABLE_BYTES << (items - 1).bit_length()


@functools.cache
def _kernel(phase: _Phase, corners: int) -> compute.Kernel:
    kinds = ("uniform", "read", "read", "write", "write", "write", "write", "write")
    return compute.Kernel(("adjacency",), kinds, f"const phase = {phase}u; const corners = {corners}u;\n")


@functools.cache
def _comparison(corners: int) -> compute.Kernel:
    kinds = ("uniform", "read", "read", "read", "read", "write")
    return compute.Kernel(("same_mesh",), kinds, f"const corners = {corners}u;\n")
