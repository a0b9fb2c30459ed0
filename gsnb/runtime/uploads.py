"""Putting a user's arrays on the device, so that running out of memory is an error and the device lives on.

wgpu gives up the whole device if it finds no room for the hidden copy that `write_texture` or `write_buffer` makes.
A buffer from `create_buffer` can be refused safely, so large arrays go through such buffers, piece by piece.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from math import prod
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.errors import LimitError
from gsnb.runtime import staging
from gsnb.runtime.device import get_device

_DIRECT_BYTES = 1 << 18
_PIECE_BYTES = 1 << 22
_ROW_ALIGNMENT = 256


@contextmanager
def room_for(what: str) -> Iterator[None]:
    """Around the allocations of something whose size is within the device's limits."""
    try:
        yield
    except (MemoryError, wgpu.GPUError) as error:
        raise LimitError(f"There is no memory left for {what}. Make it smaller, or free other data.") from error


def storage_buffer(words: NDArray[np.uint32]) -> wgpu.GPUBuffer:
    device = get_device()
    if words.nbytes <= _DIRECT_BYTES:
        return device.create_buffer_with_data(data=words, usage=wgpu.BufferUsage.STORAGE)
    buffer = device.create_buffer(size=words.nbytes, usage=wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_DST)
    for start in range(0, len(words), _PIECE_BYTES // 4):
        part = words[start : start + _PIECE_BYTES // 4]
        with _staged(part, len(part)) as (encoder, piece):
            encoder.copy_buffer_to_buffer(piece, 0, buffer, 4 * start, piece.size)
    return buffer


def fill_level(texture: wgpu.GPUTexture, level: int, texels: NDArray[Any], first_layer: int = 0) -> None:
    """`texels` are contiguous, and shaped (layers or depth, height, width, channels)."""
    depth, height, width, _ = texels.shape
    rows = texels.reshape(depth, height, -1).view(np.uint8)
    target = {"texture": texture, "mip_level": level, "origin": (0, 0, first_layer)}
    stride = -(-rows.shape[2] // _ROW_ALIGNMENT) * _ROW_ALIGNMENT
    if depth * height * stride <= _DIRECT_BYTES:
        layout = {"bytes_per_row": rows.shape[2], "rows_per_image": height}
        get_device().queue.write_texture(target, rows, layout, (width, height, depth))
        return
    row_count = _PIECE_BYTES // stride
    layer_count = max(row_count // height, 1)
    for z, y in product(range(0, depth, layer_count), range(0, height, row_count)):
        part = rows[z : z + layer_count, y : y + row_count]
        with _staged(part, stride) as (encoder, piece):
            source = {"buffer": piece, "bytes_per_row": stride, "rows_per_image": part.shape[1]}
            place = target | {"origin": (0, y, first_layer + z)}
            encoder.copy_buffer_to_texture(source, place, (width, part.shape[1], len(part)))


@contextmanager
def _staged(rows: NDArray[Any], stride: int) -> Iterator[tuple[wgpu.GPUCommandEncoder, wgpu.GPUBuffer]]:
    """A buffer that holds `rows`, each padded to `stride` items, and an encoder to copy from it.

    The piece before is copied while this one is filled. It is then awaited, which frees its buffer.
    """
    usage = wgpu.BufferUsage.MAP_WRITE | wgpu.BufferUsage.COPY_SRC
    shape = *rows.shape[:-1], stride
    piece: Any = get_device().create_buffer(size=prod(shape) * rows.itemsize, usage=usage, mapped_at_creation=True)
    # The public `write_mapped` would need a padded copy first. No name is bound to this view, which `unmap` ends.
    np.ndarray(shape, rows.dtype, piece._experimental_get_mapped_range())[..., : rows.shape[-1]] = rows
    piece.unmap()
    encoder = staging.new_encoder()
    yield encoder, piece
    staging.wait()
    staging.submit(encoder)
