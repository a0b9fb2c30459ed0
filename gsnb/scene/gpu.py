"""The fixed WGSL that scenes use, and the uniform blocks that it reads."""

from __future__ import annotations

import functools
from typing import Any

import wgpu
from numpy.typing import NDArray

from gsnb.runtime.device import get_device
from gsnb.schedule.modules import kernel_source


@functools.cache
def shader_module(*names: str) -> wgpu.GPUShaderModule:
    return get_device().create_shader_module(code=kernel_source(*names))


@functools.cache
def block_layout() -> wgpu.GPUBindGroupLayout:
    visibility = wgpu.ShaderStage.VERTEX | wgpu.ShaderStage.FRAGMENT
    entries: Any = [{"binding": 0, "visibility": visibility, "buffer": {"type": "uniform"}}]
    return get_device().create_bind_group_layout(entries=entries)


class UniformBlock:
    """A uniform buffer, and a bind group that holds only it."""

    def __init__(self, size: int) -> None:
        device = get_device()
        self._buffer = device.create_buffer(size=size, usage="UNIFORM|COPY_DST")
        entries: Any = [{"binding": 0, "resource": {"buffer": self._buffer}}]
        self.group = device.create_bind_group(layout=block_layout(), entries=entries)

    def write(self, values: NDArray[Any]) -> None:
        get_device().queue.write_buffer(self._buffer, 0, values)
