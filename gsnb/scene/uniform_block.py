"""The uniforms of the fixed WGSL that scenes draw with."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from gsnb.runtime.compute import bind_group
from gsnb.runtime.device import get_device
from gsnb.schedule.modules import FRAGMENT, VERTEX, binding

BLOCK_LAYOUT = (binding(0, "uniform", VERTEX | FRAGMENT),)


class UniformBlock:
    """A uniform buffer, and a bind group that holds only it."""

    has_levels = False  # a `Drawer` asks, and there is no texture

    def __init__(self, size: int) -> None:
        self._buffer = get_device().create_buffer(size=size, usage="UNIFORM|COPY_DST")
        self.group = bind_group(BLOCK_LAYOUT, self._buffer)

    def write(self, values: NDArray[Any]) -> None:
        get_device().queue.write_buffer(self._buffer, 0, values)
