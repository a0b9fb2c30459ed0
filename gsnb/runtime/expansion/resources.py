"""The buffers and tables that the steps of a schedule bind, and the bind groups made of them."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.errors import LimitError
from gsnb.lru import LruCache
from gsnb.runtime import compute
from gsnb.runtime.device import get_device
from gsnb.runtime.memory import Lease, create_buffer, spell_bytes
from gsnb.runtime.parts import INDEX_USAGE
from gsnb.schedule.modules import GroupLayout
from gsnb.schedule.tables import TABLE_FORMATS, TABLE_WIDTH
from gsnb.schedule.vertex_layout import VertexLayout

MAX_TEXELS = TABLE_WIDTH * (TABLE_WIDTH - 1)
_STORAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC
USAGES = {
    "storage": _STORAGE,
    "vertices": _STORAGE | wgpu.BufferUsage.VERTEX,
    "indices": INDEX_USAGE,
    "arguments": _STORAGE | wgpu.BufferUsage.INDIRECT,
}
_serials = itertools.count()


class Resource:
    """A buffer or a texture's view, with the bind groups of which it is the newest member."""

    def __init__(self, binding: Any) -> None:
        self.binding = binding
        self.serial = next(_serials)
        self.groups = LruCache(4)


def bind_group(layout: GroupLayout, resources: Sequence[Resource]) -> wgpu.GPUBindGroup:
    """Making one takes as long as a small run, so it is cached: in its newest resource, which tends to go first."""
    serials = [resource.serial for resource in resources]
    newest = resources[serials.index(max(serials))]
    # In a schedule, the same resources are never bound under two layouts.
    return newest.groups.get(tuple(serials), lambda: compute.bind_group(layout, *(r.binding for r in resources)))


def lease_resource(name: str, kind: str, size: int) -> Lease[Resource]:
    """From the pool. A resource is only recycled for the same name, so that its cached bind groups serve again."""

    def make(capacity: int) -> Resource:
        if kind in USAGES:
            return Resource(create_buffer(capacity, USAGES[kind]))
        width = int(kind.removeprefix("table"))
        return Table(capacity // (4 * width), width)

    return Lease((name, kind), size, make)


class Table(Resource):
    """`texels` of `width` words each, wrapped into rows."""

    def __init__(self, texels: int, width: int) -> None:
        if texels > MAX_TEXELS:
            size, most = spell_bytes(4 * width * texels), spell_bytes(4 * width * MAX_TEXELS)
            raise LimitError(f"The data's attributes or indices take {size}, but a run can read at most {most}.")
        self._texels, self._width = texels, width
        usage = wgpu.TextureUsage.STORAGE_BINDING | wgpu.TextureUsage.COPY_DST | wgpu.TextureUsage.COPY_SRC
        self._texture = get_device().create_texture(size=_extent(texels), format=TABLE_FORMATS[width], usage=usage)
        super().__init__(self._texture.create_view())

    @classmethod
    def of_words(cls, words: NDArray[np.uint32], width: int) -> Table:
        table = cls(words.size // width, width)
        for place, layout, size in table._rectangles():
            get_device().queue.write_texture(place, words.reshape(-1), layout, size)
        return table

    def copy_from(self, buffer: wgpu.GPUBuffer, encoder: wgpu.GPUCommandEncoder, size: int) -> None:
        """Fills the first `size` bytes, which is then all that `read` gives: the rest may be from an earlier use."""
        self._texels = size // (4 * self._width)
        for place, layout, extent in self._rectangles():
            encoder.copy_buffer_to_texture({"buffer": buffer, **layout}, place, extent)

    def read(self) -> NDArray[np.uint32]:
        layout = {"bytes_per_row": 4 * self._width * self._texture.width}
        data = get_device().queue.read_texture({"texture": self._texture}, layout, self._texture.size)
        return np.frombuffer(data, np.uint32).reshape(-1, self._width)[: self._texels]

    def _rectangles(self) -> list[tuple[dict[str, object], dict[str, int], tuple[int, int, int]]]:
        """The copies that fill the table: one for the whole rows, and one for the last, partial row."""
        rows, rest = divmod(self._texels, TABLE_WIDTH)
        row_bytes = 4 * self._width * TABLE_WIDTH
        return [
            (
                {"texture": self._texture, "origin": (0, top, 0)},
                {"offset": top * row_bytes, "bytes_per_row": row_bytes},
                (columns, height, 1),
            )
            for top, columns, height in ((0, TABLE_WIDTH, rows), (rows, rest, 1))
            if columns and height
        ]


def copied_table(
    name: str, buffer: wgpu.GPUBuffer, rows: int, layout: VertexLayout, encoder: wgpu.GPUCommandEncoder
) -> Lease[Table]:
    """From the pool, since a chain needs new tables for each run, and a recycled one brings its bind groups."""
    size = 4 * rows * layout.stride
    lease = cast("Lease[Table]", lease_resource(name, f"table{layout.width}", size))
    lease.resource.copy_from(buffer, encoder, size)
    return lease


def _extent(texels: int) -> tuple[int, int, int]:
    """The width is always a power of two and the height never: lavapipe recompiles a kernel when that changes."""
    rows = max(-(-texels // TABLE_WIDTH), 3)
    return min(1 << max(texels - 1, 0).bit_length(), TABLE_WIDTH), rows + (rows.bit_count() == 1), 1


@functools.cache
def empty_table() -> Table:
    return Table(0, 1)
