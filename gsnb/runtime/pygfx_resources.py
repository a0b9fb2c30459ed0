"""What a pygfx buffer holds now. A compute shader may have written to it, which leaves its `.data` out of date."""

from __future__ import annotations

from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.geometry.primitives import Primitives, as_primitives
from gsnb.runtime import compute
from gsnb.runtime.memory import create_buffer

_COPY = compute.Kernel(("copy_words",), ("read", "write"))


def current_primitives(data: object) -> Primitives:
    """As `as_primitives`, with pygfx's buffers as they are on the GPU."""
    return as_primitives(data, buffer_contents)


def buffer_contents(buffer: Any) -> NDArray[Any] | None:
    # Imported late, so that data from numpy does not pay for it.
    from pygfx.renderers.wgpu.engine.update import update_resource

    kept, stored = buffer.data, buffer._wgpu_object
    if stored is None or not stored.usage & wgpu.BufferUsage.STORAGE or not stored.size or stored.size % 4:
        return None if kept is None else np.asarray(kept)
    if kept is None and buffer.format is None:
        return None
    update_resource(buffer)
    copy = create_buffer(stored.size, wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC)
    words = compute.submit([_COPY.dispatch(-(-stored.size // 256), stored, copy)], [compute.Read(copy, stored.size)])
    # A format is spelt as in "3xf4".
    dtype = np.dtype(buffer.format.rpartition("x")[2] if kept is None else kept.dtype)
    return np.reshape(words.view(dtype), (buffer.nitems, -1) if kept is None else kept.shape)
