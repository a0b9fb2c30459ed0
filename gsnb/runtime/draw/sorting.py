"""Index buffers rearranged on the GPU: by layer and viewport, or so that OpenGL's provoking vertex comes first."""

from __future__ import annotations

import weakref
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import wgpu

from gsnb.lru import LruCache
from gsnb.runtime.compute import Dispatch, Kernel, Read, constant_words, submit
from gsnb.runtime.device import get_device
from gsnb.runtime.memory import create_buffer
from gsnb.runtime.output import Output
from gsnb.runtime.parts import INDEX_USAGE, Part
from gsnb.schedule.drawing import Drawing
from gsnb.schedule.stages import INPUT_VERTICES

MAX_BINS = 4096
_WORKGROUP = 64
_COUNT, _SCATTER, _TURN = range(3)
_SORT = Kernel(("sort_primitives",), ("uniform", "read", "read", "write", "write"))
_CURSOR_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST


@dataclass(frozen=True, eq=False)
class Sorted:
    """The primitives of bin `layer * viewports + viewport` run from its start to the next one."""

    indices: wgpu.GPUBuffer
    starts: list[int]


class Selection(NamedTuple):
    """One layer and one viewport, out of so many. Only the primitives that are sent there are drawn."""

    layer: int = 0
    layers: int = 1
    viewport: int = 0
    viewports: int = 1


EVERYTHING = Selection()


_sorted: weakref.WeakKeyDictionary[Output, LruCache] = weakref.WeakKeyDictionary()


def selected(output: Output, drawing: Drawing, selection: Selection) -> list[tuple[Part, Sorted, range]]:
    """The run of primitives to draw from each part that has any."""
    layers = selection.layers if output.layout.find_system("gl_Layer") else 1
    viewports = selection.viewports if output.layout.find_system("gl_ViewportIndex") else 1
    if selection.layer >= layers or selection.viewport >= viewports:
        return []
    orders = _sorted.setdefault(output, LruCache(2)).get(
        (drawing.provoking, drawing.turned, layers, viewports),
        lambda: [_sort(part, drawing, layers, viewports) for part in output.parts],
    )
    chosen = selection.layer * viewports + selection.viewport
    runs = (range(*order.starts[chosen : chosen + 2]) for order in orders)
    return [batch for batch in zip(output.parts, orders, runs, strict=True) if batch[2]]


def _sort(part: Part, drawing: Drawing, layers: int, viewports: int) -> Sorted:
    """With 1 for `layers` or `viewports`, that output is ignored. The work is submitted before this returns."""
    count, bins, layout = part.primitive_count, layers * viewports, drawing.request.layout
    corners = INPUT_VERTICES[drawing.request.topology]
    if bins == 1 and not drawing.turned:
        return Sorted(part.indices, [0, count])
    # Primitives for each thread: many, as each thread needs a cursor for each bin, but far below lavapipe's loop limit.
    run = min(max(64, 4 * bins), MAX_BINS)
    threads = -(-count // run)
    layer, viewport = (layout.find_system(name) for name in ("gl_Layer", "gl_ViewportIndex"))
    job = [count, run, corners, drawing.provoking, drawing.provoking * drawing.turned, layout.stride]
    job += [layers, layer.offset if layer else 0, viewports, viewport.offset if viewport else 0]
    cursors = create_buffer(4 * threads * bins, _CURSOR_USAGE)
    indices = create_buffer(4 * count * corners, INDEX_USAGE)

    def step(number: int) -> list[Dispatch]:
        block = constant_words(*job, number, 0)
        return [_SORT.dispatch(-(-threads // _WORKGROUP), block, part.vertices, part.indices, cursors, indices)]

    if bins == 1:
        submit(step(_TURN))
        return Sorted(indices, [0, count])
    counts = submit(step(_COUNT), [Read(cursors, cursors.size)]).reshape(threads, bins).T
    starts = counts.cumsum(dtype=np.uint32).reshape(bins, threads) - counts
    get_device().queue.write_buffer(cursors, 0, np.ascontiguousarray(starts.T))
    submit(step(_SCATTER))
    return Sorted(indices, [*starts[:, 0].tolist(), count])
