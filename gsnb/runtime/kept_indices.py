"""Index buffers that repeat one pattern. They never change, so they are built once and shared between outputs."""

from __future__ import annotations

import functools
from collections.abc import Hashable

import numpy as np
import wgpu

from gsnb.compiler.ir.shader import GeometryLayout
from gsnb.compiler.pattern import Pattern, find_pattern
from gsnb.runtime.compute import Dispatch, bind_group, fixed_pipeline, submit
from gsnb.runtime.device import get_device
from gsnb.runtime.memory import create_buffer, fits, with_headroom

INDEX_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.INDEX | wgpu.BufferUsage.COPY_SRC
_KINDS = ("read", "write")
_REPEATS_PER_THREAD = 16
_KEPT_BUFFERS = 16
_KEPT_BYTES = 256 << 20

_kept: dict[tuple[Hashable, int], wgpu.GPUBuffer] = {}


@functools.lru_cache(maxsize=32)
def strip_pattern(length: int, output: str, provoking: str) -> Pattern:
    return find_pattern(np.zeros(length, np.intp), None, GeometryLayout("points", output), provoking)


def kept_indices(pattern: Pattern, repeats: int) -> wgpu.GPUBuffer:
    """A buffer that starts with `repeats` of the pattern."""
    size = repeats * pattern.indices.nbytes
    key = next((key for key in reversed(_kept) if key[0] == pattern.key and fits(size, key[1])), None)
    buffer = _kept.pop(key) if key else _build(pattern, with_headroom(size))
    _kept[pattern.key, buffer.size] = buffer
    while not key and len(_kept) > 1 and (len(_kept) > _KEPT_BUFFERS or sum(s for _, s in _kept) > _KEPT_BYTES):
        del _kept[next(iter(_kept))]
    return buffer


def _build(pattern: Pattern, size: int) -> wgpu.GPUBuffer:
    four_times = pattern.indices.ravel() + pattern.vertex_count * np.arange(4, dtype=np.uint32)[:, None]
    words = np.concatenate([[4 * pattern.vertex_count, _REPEATS_PER_THREAD, 0, 0], four_times.ravel()])
    given = get_device().create_buffer_with_data(data=words.astype(np.uint32), usage=wgpu.BufferUsage.STORAGE)
    buffer = create_buffer(size, INDEX_USAGE)
    threads = -(-size // (four_times.nbytes * _REPEATS_PER_THREAD)) * pattern.indices.size
    pipeline = fixed_pipeline("repeat_indices", *_KINDS)
    submit([Dispatch(pipeline, [bind_group(_KINDS, given, buffer)], -(-threads // 64))])
    return buffer
