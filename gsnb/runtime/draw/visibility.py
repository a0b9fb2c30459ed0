"""Finds the primitive that each pixel shows, with the kernels of `shaders/kernels/visibility*.wgsl`.

Costs are in units of testing one pixel against one triangle.
"""

from __future__ import annotations

import functools
import struct
import weakref
from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.runtime import staging
from gsnb.runtime.compute import Command, Dispatch, Kernel, Read, constant_block, submit
from gsnb.runtime.device import WIDE_ATOMICS, WIDE_INTEGERS, get_device, is_cpu_adapter, limit
from gsnb.runtime.draw.pipeline import RenderTarget, front_face
from gsnb.runtime.draw.rendered import padded_row
from gsnb.runtime.draw.settings import Settings
from gsnb.runtime.draw.sorting import Sorted
from gsnb.runtime.expansion.resources import Table, copied_table, lease_resource
from gsnb.runtime.memory import Lease, create_buffer
from gsnb.runtime.parts import Part
from gsnb.runtime.uploads import room_for, storage_buffer
from gsnb.schedule.deferred import constants_source, table_kinds, table_source
from gsnb.schedule.drawing import Deferral, Drawing
from gsnb.schedule.stages import INPUT_VERTICES
from gsnb.schedule.tables import TABLE_FORMATS, stored_indices
from gsnb.schedule.vertex_layout import VertexLayout

_KEY_BYTES = 8
_WORKGROUP = 16
_RUN = 32  # primitives for each thread, at most: a tally has a bit for each
_LOOP_TURNS = 60_000  # lavapipe ends a thread's loops after 65,535
_PIECES = 7  # that clipping can cut a triangle into
_SAMPLED = 256
# What the rasteriser would take for a triangle or a stroke in view, and what a large triangle adds here.
COSTS = {"SAVED_ON_DRAWN": 64, "SAVED_ON_CULLED": 12, "SAVED_ON_STROKE": 160, "COST_OF_LARGE": 2000}
_COPYING_COST = 0.5  # for each pixel of the target
_BEARABLE_LOSS = 64  # for each primitive
_MOST_PIXELS = 1024  # that are tested for a small one
_TALLY = np.dtype([("gain", np.float32), ("large", np.uint32), ("low", np.uint16, 2), ("high", np.uint16, 2)])
_tables: weakref.WeakKeyDictionary[Sorted, tuple[Lease[Table], Lease[Table]]] = weakref.WeakKeyDictionary()


class VisibilityBuffer:
    """The kernels fill `keys`, and the drawing reads a copy: a software device fetches texels much faster."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.row = padded_row(_KEY_BYTES * size[0])
        usage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST
        self.keys = create_buffer(self.row * size[1], usage)
        usage = wgpu.TextureUsage.STORAGE_BINDING | wgpu.TextureUsage.COPY_DST
        with room_for(f"a picture of {size[0]} x {size[1]}"):
            self._table = get_device().create_texture(size=(*size, 1), format=TABLE_FORMATS[2], usage=usage)
        self.binding = self._table.create_view()

    def clear(self, encoder: wgpu.GPUCommandEncoder) -> None:
        encoder.clear_buffer(self.keys)

    def copy_to_table(self, encoder: wgpu.GPUCommandEncoder) -> None:
        source = {"buffer": self.keys, "bytes_per_row": self.row}
        encoder.copy_buffer_to_texture(source, {"texture": self._table}, self._table.size)


class Window(NamedTuple):
    """Where clip space lies in a target."""

    size: tuple[int, int]  # of the target
    viewport: Sequence[float]
    transform: Sequence[float]  # column by column
    stroke: tuple[float, float]  # the width of strokes in logical pixels, and the pixels in one of those


class Visible(NamedTuple):
    leases: tuple[Lease[Any], ...]  # of the tables that a deferred drawing binds
    covered: tuple[int, ...]  # x, y, width and height of a rectangle with all the pixels that show something


def can_find(target: RenderTarget, settings: Settings, size: tuple[int, int]) -> bool:
    """Whether a pixel shows just one primitive, if none is see-through, and this device has kernels to find it."""
    keeps_nearest = settings.depth_test in ("less", "less-equal") and settings.depth_write
    return (
        is_cpu_adapter()
        and target.samples == 1
        and (target.depth is None or keeps_nearest)
        and not (settings.stencil or any(settings.depth_bias))
        and {WIDE_INTEGERS, WIDE_ATOMICS} <= get_device().features
        and padded_row(_KEY_BYTES * size[0]) * size[1] <= limit("max-storage-buffer-binding-size")
        and _PIECES * size[0] <= _LOOP_TURNS
    )


def kernels_for(drawing: Drawing, settings: Settings) -> tuple[Kernel, ...]:
    request = drawing.request
    depth_test = settings.depth_test if request.has_depth else None
    assert drawing.deferred
    return _kernels(drawing.deferred, request.layout, INPUT_VERTICES[request.topology], depth_test)


def find_visible(
    drawing: Drawing, settings: Settings, part: Part, order: Sorted, primitives: range, window: Window
) -> Visible | None:
    """None, if the primitives turn out to be better left to the rasteriser.

    The work is submitted at once, so hold the leases until that drawing is, too.
    """
    request, (width, height) = drawing.request, window.size
    if order not in _tables:
        _tables[order] = _copied(part, order, request.layout, INPUT_VERTICES[request.topology])
    found = Lease(("visibility", window.size), 2 * _KEY_BYTES * width * height, lambda _: VisibilityBuffer(window.size))
    search, buffer = _Search(drawing, settings, window, _tables[order], found.resource), found.resource
    covered: tuple[int, ...] = (0, 0, width, height)
    if search.is_thin:
        run = min(_RUN, _LOOP_TURNS // (max(width, height) + 2))
        commands: list[Command] = [buffer.clear, search.over(primitives, run, run)]
    elif (tallies := search.fill_small(primitives)) is None:
        return None
    elif tallies["large"].any():
        commands = [search.over_large(primitives, tallies)]
    else:
        commands, covered = [], _covered(tallies)
    submit([*commands, buffer.copy_to_table])
    return Visible((*_tables[order], found), covered)


def _covered(tallies: NDArray[Any]) -> tuple[int, ...]:
    """By the small primitives. Each axis is reduced by itself, which numpy does many times as fast."""
    high = [int(axis.max()) for axis in tallies["high"].T]
    low = [min(int(axis.min()), end) for axis, end in zip(tallies["low"].T, high, strict=True)]
    return *low, high[0] - low[0], high[1] - low[1]


def _copied(part: Part, order: Sorted, layout: VertexLayout, corners: int) -> tuple[Lease[Table], Lease[Table]]:
    encoder = staging.new_encoder()
    with room_for(f"a copy of {part.vertex_count:,} vertices to draw from"):
        vertices = copied_table("vertex_table", part.vertices, part.vertex_count, layout, encoder)
        indices = copied_table("index_table", order.indices, part.primitive_count * corners, stored_indices(1), encoder)
    staging.submit(encoder)
    return vertices, indices


class _Search:
    """The dispatches that fill one visibility buffer."""

    def __init__(
        self,
        drawing: Drawing,
        settings: Settings,
        window: Window,
        tables: Sequence[Lease[Table]],
        buffer: VisibilityBuffer,
    ) -> None:
        self._kernels, self._window, self._buffer = kernels_for(drawing, settings), window, buffer
        assert drawing.deferred
        self._shading_cost = drawing.deferred.shading_cost
        self.is_thin = drawing.request.topology != "triangles" and not drawing.deferred.has_strokes
        self._pieces = 1 if drawing.deferred.has_strokes else _PIECES
        self._resources = *(table.resource.binding for table in tables), buffer.keys
        bottom_up = drawing.request.bottom_up
        front = 1 if front_face(settings, bottom_up) == "cw" else -1
        culled = {"front": front, "back": -front, None: 0}[settings.cull]
        rows = buffer.row // _KEY_BYTES, bottom_up
        self._job = struct.pack("20f2i2I2i", *window.transform, *window.viewport, *window.size, *rows, front, culled)

    def over(self, primitives: range, run: int, spacing: int, *more: object) -> Dispatch:
        block = self._block(primitives.start, primitives.stop, run, spacing)
        return self._kernels[0].dispatch(-(-len(primitives[::spacing]) // _WORKGROUP), block, *self._resources, *more)

    def fill_small(self, primitives: range) -> NDArray[Any] | None:
        """Gives the threads' tallies. A sample is weighed first, so that little is lost where this does not pay."""
        sample = self._tallies([], primitives, 1, max(len(primitives) // _SAMPLED, 2))
        overhead = _COPYING_COST * prod(self._window.size) + self._shading_cost * prod(_covered(sample)[2:])
        # One large primitive in the sample says little about how many there are.
        if np.sort(sample["gain"])[len(sample) > 1 :].mean(dtype=float) * len(primitives) < overhead:
            return None
        tallies = self._tallies([self._buffer.clear], primitives, _RUN, _RUN)
        # The small ones are done now, so only a great loss on the large ones is a reason to start again.
        return None if tallies["gain"].sum(dtype=float) < -_BEARABLE_LOSS * len(primitives) else tallies

    def over_large(self, primitives: range, tallies: NDArray[Any]) -> Dispatch:
        threads = np.flatnonzero(tallies["large"])
        rows, bits = np.nonzero(tallies["large"][threads, None] >> np.arange(_RUN, dtype=np.uint32) & 1)
        large = (primitives.start + _RUN * threads[rows] + bits).astype(np.uint32)
        width, height = self._window.size
        workgroups = -(-height // (_LOOP_TURNS // (self._pieces * width) * _WORKGROUP))  # for each of them
        block, listed = self._block(0, len(large), workgroups * _WORKGROUP, 0), storage_buffer(large)
        return self._kernels[1].dispatch(workgroups * len(large), block, *self._resources, listed)

    def _block(self, *numbers: int) -> wgpu.GPUBuffer:
        return constant_block(self._job + struct.pack("4I2f", *numbers, *self._window.stroke))

    def _tallies(self, before: Sequence[Command], primitives: range, run: int, spacing: int) -> NDArray[Any]:
        size = _TALLY.itemsize * len(primitives[::spacing])
        lease = lease_resource("tallies", "storage", size)
        tallies = lease.resource.binding
        return submit([*before, self.over(primitives, run, spacing, tallies)], [Read(tallies, size)]).view(_TALLY)


@functools.lru_cache(maxsize=16)
def _kernels(deferral: Deferral, layout: VertexLayout, corners: int, depth_test: str | None) -> tuple[Kernel, ...]:
    """The one for thin primitives, or those for small and for large ones."""
    constants = constants_source(
        CORNERS=corners,
        DEPTH_TEST=depth_test is not None,
        FIRST_WINS=depth_test == "less",
        MOST_PIXELS=_MOST_PIXELS,
        **COSTS,
    )
    prefix = "\n".join([table_source(layout, 0), constants, deferral.corner, ""])
    kinds = "uniform", *table_kinds(layout), "write"
    if deferral.has_strokes:
        small = large = "segment", "visibility_strokes"
    elif corners == 3:
        small, large = ("visibility_fill", "visibility_small"), ("visibility_fill", "visibility_large")
    else:
        return (Kernel(("line_edge", "visibility", "visibility_thin"), kinds, prefix),)
    return (
        Kernel(("visibility", *small, "visibility_runs"), (*kinds, "write"), prefix),
        Kernel(("visibility", *large, "visibility_listed"), (*kinds, "read"), prefix),
    )
