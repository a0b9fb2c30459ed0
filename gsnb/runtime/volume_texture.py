"""A 3-D texture that only the GPU holds, which spares a large array the time and the memory of a second copy."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.geometry.arrays import frozen, pieces
from gsnb.runtime.device import get_device
from gsnb.runtime.memory import Lease
from gsnb.runtime.texels import SLAB_BYTES, c_ordered_copy, is_fortran_ordered
from gsnb.runtime.textures import Texture, check_texture_size, create_texture
from gsnb.runtime.uploads import fill_level, room_for
from gsnb.schedule.types import Sampler


class VolumeTexture(Texture):
    """One float for each texel, read without filtering. It is uploaded when it is made.

    `convert` gives some layers of `values` as float32 in C order.
    """

    def __init__(self, values: NDArray[Any], convert: Callable[[NDArray[Any]], NDArray[Any]], label: str) -> None:
        super().__init__((), filter="nearest")
        self.shape, size = values.shape, values.shape[::-1]
        check_texture_size(self.shape, label, volume=True)
        descriptor = {"size": size, "dimension": "3d", "format": "r32float"}
        with room_for(label):
            # From the pool, since fresh memory takes a software device longer than the upload.
            self._lease = Lease(size, 4 * values.size, lambda _: create_texture(descriptor, is_readable=True))
            self._gpu = self._lease.resource
            # In Fortran order, a slab would take only a few bytes from each line of the CPU's cache.
            values = c_ordered_copy(values) if is_fortran_ordered(values) else values
            for slab in pieces(len(values), max(SLAB_BYTES // (4 * values[0].size), 1)):
                fill_level(self._gpu, 0, convert(values[slab])[..., None], slab.start)

    @cached_property
    def data(self) -> NDArray[Any]:
        """Read back on first use."""
        layout = {"bytes_per_row": 4 * self.shape[2], "rows_per_image": self.shape[1]}
        with room_for(f"a copy of {self!r}"):
            texels = get_device().queue.read_texture({"texture": self._gpu}, layout, self._gpu.size)
        return frozen(np.frombuffer(texels, np.float32).reshape(self.shape))

    def __repr__(self) -> str:
        return f"<Texture {self.shape} float32, {self.filter}>"

    def check(self, sampler: Sampler, label: str) -> None:
        if not _takes_as_it_is(sampler):
            super().check(sampler, label)

    def _gpu_texture(self, sampler: Sampler, label: str) -> wgpu.GPUTexture:
        return self._gpu if _takes_as_it_is(sampler) else super()._gpu_texture(sampler, label)


def _takes_as_it_is(sampler: Sampler) -> bool:
    return sampler.dimension == "3D" and sampler.kind == "float"
