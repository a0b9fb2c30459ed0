"""Pictures on the GPU: reading them back, and sampling them in a later run."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.errors import DataError
from gsnb.geometry.arrays import frozen
from gsnb.runtime import staging
from gsnb.runtime.textures import Texture
from gsnb.runtime.uploads import room_for
from gsnb.schedule.types import Sampler

# What a larger picture needs is made each time, so that its memory is given back.
KEPT_PIXELS = 1 << 22
_idle_staging: dict[int, staging.Staging] = {}  # that of the last picture, by its size


class RenderedTexture(Texture):
    """A picture that has not left the GPU. It is read linearly and clamped; `gpu` is its rgba8unorm wgpu texture."""

    _usual_wrap = "clamp"

    def __init__(self, gpu: wgpu.GPUTexture, *, layered: bool) -> None:
        self.gpu = gpu
        self._layered = layered
        super().__init__(())

    @cached_property
    def data(self) -> NDArray[Any]:
        """Read back on first use. Row 0 lies at t = 0."""
        layers = read_layers(self.gpu)
        return frozen(layers if self._layered else layers[0])

    def __repr__(self) -> str:
        return f"<Texture on the GPU, {' x '.join(map(str, self.gpu.size))}>"

    def check(self, sampler: Sampler, label: str) -> None:
        width, height, layers = self.gpu.size
        if sampler.dimension == "Cube":
            fits = width == height and (layers % 6 == 0 if sampler.arrayed else layers == 6)
        else:
            fits = sampler.dimension in ("2D", "2DRect") and (sampler.arrayed or layers == 1)
        if not fits or sampler.kind != "float":
            raise DataError(f"{label} cannot take a rendered picture of {width} x {height} with {layers} layers.")

    def _gpu_texture(self, sampler: Sampler, label: str) -> wgpu.GPUTexture:
        return self.gpu


def padded_row(size: int) -> int:
    """WebGPU copies between a texture and rows of a multiple of 256 bytes."""
    return -(-size // 256) * 256


def read_layers(
    texture: wgpu.GPUTexture, encoder: wgpu.GPUCommandEncoder | None = None, *, flip: bool = False
) -> NDArray[np.uint8]:
    """(layers, height, width, 4), once all submitted work is done, and that of `encoder`, which this submits."""
    width, height, layers = texture.size
    row = padded_row(4 * width)
    size = row * height * layers
    # Taken out while in use: after an interrupt it may still be mapped, and a submit with it would then abort.
    target = _idle_staging.pop(size, None) or staging.Staging(size)
    encoder = encoder or staging.new_encoder()
    layout = {"buffer": target.buffer, "bytes_per_row": row, "rows_per_image": height}
    encoder.copy_texture_to_buffer({"texture": texture}, layout, texture.size)
    staging.submit(encoder)

    def copy(mapped: memoryview) -> NDArray[np.uint32]:
        return np.frombuffer(mapped, np.uint32).reshape(layers, height, -1)[:, :: -1 if flip else 1, :width].copy()

    with room_for(f"a picture of {width} x {height} x {layers}"):
        pixels = target.read(size, copy)
    _idle_staging.clear()
    if size <= 4 * KEPT_PIXELS:
        _idle_staging[size] = target
    return pixels.view(np.uint8).reshape(layers, height, width, 4)
