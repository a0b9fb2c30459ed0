"""Index buffers that repeat one pattern. They never change, so they are built once and shared between outputs."""

from __future__ import annotations

import wgpu

from gsnb.runtime.device import get_device
from gsnb.runtime.expansion.interpreter import Interpreter, Workspace
from gsnb.runtime.expansion.resources import USAGES, Resource
from gsnb.runtime.memory import create_buffer, fits, with_headroom
from gsnb.schedule.pattern import Pattern

_KEPT_BUFFERS = 16
_KEPT_BYTES = 256 << 20

_kept: dict[tuple[bytes, int], wgpu.GPUBuffer] = {}


def kept_indices(interpreter: Interpreter, workspace: Workspace, pattern: Pattern) -> wgpu.GPUBuffer:
    """A buffer that starts with the indices of the workspace's primitives."""
    size = workspace.bytes_of("indices")
    key = next((key for key in reversed(_kept) if key[0] == pattern.words and fits(size, key[1])), None)
    if key:
        _kept[key] = _kept.pop(key)
        return _kept[key]
    indices = Resource(create_buffer(with_headroom(size), USAGES["indices"]))
    workspace = workspace.given(primitive_count=-(-indices.binding.size // (4 * pattern.indices.shape[1])))
    given = get_device().create_buffer_with_data(data=pattern.words, usage=wgpu.BufferUsage.STORAGE)
    workspace.resources |= {"pattern": Resource(given), "indices": indices}
    interpreter.run(workspace, "indices")
    _kept[pattern.words, indices.binding.size] = indices.binding
    while len(_kept) > 1 and (len(_kept) > _KEPT_BUFFERS or sum(size for _, size in _kept) > _KEPT_BYTES):
        del _kept[next(iter(_kept))]
    return indices.binding
