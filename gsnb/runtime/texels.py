"""Arranging a user's array as the texels of one kind of sampler."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from gsnb.errors import DataError
from gsnb.geometry.images import full_scale
from gsnb.runtime.words import to_words
from gsnb.schedule.types import Sampler

# Always (layers or depth, height, width, channels).
Texels: TypeAlias = NDArray[Any]
_Result = TypeVar("_Result")

# A slab stays in a CPU's cache, but is large enough that threads seldom wait for Python's lock.
SLAB_BYTES = 1 << 22
_MOST_THREADS = 4  # with more, they wait for memory
_AXES = {
    "1D": ("width",),
    "Buffer": ("length",),
    "2D": ("height", "width"),
    "2DRect": ("height", "width"),
    "3D": ("depth", "height", "width"),
    "Cube": ("6", "size", "size"),
}


def map_slabs(work: Callable[[int, int], _Result], layers: NDArray[Any], multiple: int = 1) -> list[_Result]:
    """Calls `work(start, stop)` for each slab of the layers, on several cores. Slabs start at a `multiple`."""
    step = multiple * max(SLAB_BYTES // (multiple * layers[0].nbytes), 1)
    if step >= len(layers):
        return [work(0, len(layers))]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(lambda start: work(start, min(start + step, len(layers))), range(0, len(layers), step)))


def is_fortran_ordered(array: NDArray[Any]) -> bool:
    """Whether it has three axes or more, and neighbours along the first lie nearer than those along the third."""
    return array.ndim >= 3 and abs(array.strides[0]) < abs(array.strides[2])


def c_ordered_copy(array: NDArray[Any]) -> NDArray[Any]:
    """A volume in Fortran order, as VTK's are, goes plane by plane. numpy's own way takes ten times as long."""
    if array.nbytes < SLAB_BYTES // 4 or not is_fortran_ordered(array):
        return np.array(array, order="C")
    copy, planes = np.empty(array.shape, array.dtype), array.swapaxes(0, 1)

    def copy_planes(start: int, stop: int) -> None:
        # Rows of odd length: those that lie a power of two apart would push each other out of the cache.
        plane = np.empty_like(planes[0], shape=(len(array) | 1, *array.shape[2:]))[: len(array)]
        for number in range(start, stop):
            plane[...] = planes[number]
            copy[:, number] = plane

    map_slabs(copy_planes, planes)
    return copy


def axes_of(sampler: Sampler) -> tuple[str, ...]:
    """Of an array for this sampler, without its channels."""
    return ("layers",) * sampler.arrayed + _AXES[sampler.dimension]


def arrange(data: NDArray[Any], sampler: Sampler, label: str) -> Texels:
    """A view of `data` with all four axes."""
    axes = axes_of(sampler)
    texels = data[..., None] if data.ndim == len(axes) else data
    if sampler.dimension == "1D" and not sampler.arrayed and texels.ndim == 3 and len(texels) == 1:
        texels = texels[0]  # a colour map from an image file
    fits = texels.ndim == len(axes) + 1 and texels.size and texels.shape[-1] <= 4
    if not fits or (sampler.dimension == "Cube" and (texels.shape[-4], texels.shape[-3]) != (6, texels.shape[-2])):
        raise DataError(
            f"{label} takes the shape ({', '.join(axes)}), with or without a last axis of 1 to 4 channels, "
            f"but got {data.shape}."
        )
    if sampler.dimension in ("1D", "Buffer"):
        texels = texels[..., None, :, :]
    return texels.reshape(-1, *texels.shape[-3:])


def wrap_into_rows(texels: Texels, widest: int) -> Texels:
    """One long row as several."""
    length, channels = texels.shape[2:]
    width = min(length, widest)
    return np.pad(texels[0, 0], ((0, -length % width), (0, 0))).reshape(1, -1, width, channels)


def stored(texels: Texels, sampler: Sampler, label: str) -> tuple[Texels, str]:
    """The texels in a type and number of channels that WebGPU has, and the name of that format."""
    if sampler.kind != "float":
        texels, one, suffix = to_words(texels, sampler.kind, label), 1, "32sint" if sampler.kind == "int" else "32uint"
    elif texels.dtype == np.uint8:
        one, suffix = 255, "8unorm"
    elif texels.dtype == np.float32:
        one, suffix = 1, "32float"
    else:
        scale = full_scale(texels)
        texels, one, suffix = to_words(texels, "float", label).view(np.float32), 1, "32float"
        texels /= scale
    if texels.shape[-1] == 3:
        texels = np.pad(texels, ((0, 0),) * 3 + ((0, 1),), constant_values=one)
    return np.ascontiguousarray(texels), "rgba"[: texels.shape[-1]] + suffix


def mipmaps(texels: Texels, sampler: Sampler) -> Iterator[Texels]:
    """Every level, from the given one down to a single texel."""
    axes = (0, 1, 2) if sampler.dimension == "3D" else (1, 2)
    yield texels
    while any(texels.shape[axis] > 1 for axis in axes):
        level = texels.astype(np.float32) if sampler.kind == "float" else texels
        for axis in axes:
            level = _halved(level, axis)
        texels = np.ascontiguousarray(level.round() if texels.dtype == np.uint8 else level, texels.dtype)
        yield texels


def _halved(texels: Texels, axis: int) -> Texels:
    """Samples at the centres of the larger texels, as drivers do: linearly, or the nearest of integers."""
    length = texels.shape[axis]
    centres = (np.arange(max(length // 2, 1)) + 0.5) * (length / max(length // 2, 1)) - 0.5
    low = centres.astype(int)
    if texels.dtype.kind != "f":
        return np.asarray(texels.take(low, axis))
    weight = (centres - low).astype(np.float32).reshape(-1, *(1,) * (3 - axis))
    halved: Texels = texels.take(low, axis) * (1 - weight) + texels.take(low + 1, axis, mode="clip") * weight
    return halved
