"""Tables: the integer textures that kernels read as arrays."""

from __future__ import annotations

import functools

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.compiler.back.kernels.inputs import TABLE_FORMATS, TABLE_WIDTH
from gsnb.errors import LimitError
from gsnb.runtime.device import get_device
from gsnb.runtime.memory import spell_bytes

MAX_TEXELS = TABLE_WIDTH * (TABLE_WIDTH - 1)


class Table:
    """`texels` of `width` words each, wrapped into rows."""

    def __init__(self, texels: int, width: int) -> None:
        if texels > MAX_TEXELS:
            size, most = spell_bytes(4 * width * texels), spell_bytes(4 * width * MAX_TEXELS)
            raise LimitError(f"The data's attributes or indices take {size}, but a run can read at most {most}.")
        self._texels, self._width = texels, width
        usage = wgpu.TextureUsage.STORAGE_BINDING | wgpu.TextureUsage.COPY_DST | wgpu.TextureUsage.COPY_SRC
        self._texture = get_device().create_texture(
            size=_extent(texels),
            format=TABLE_FORMATS[width],
            usage=usage,
        )
        self.view = self._texture.create_view()

    @classmethod
    def of_words(cls, words: NDArray[np.uint32], width: int) -> Table:
        table = cls(words.size // width, width)
        for place, layout, size in table._rectangles():
            get_device().queue.write_texture(place, words.reshape(-1), layout, size)
        return table

    def copy_from(self, buffer: wgpu.GPUBuffer, encoder: wgpu.GPUCommandEncoder) -> Table:
        for place, layout, size in self._rectangles():
            encoder.copy_buffer_to_texture({"buffer": buffer, **layout}, place, size)
        return self

    def read(self) -> NDArray[np.uint32]:
        layout = {"bytes_per_row": 4 * self._width * self._texture.width}
        data = get_device().queue.read_texture({"texture": self._texture}, layout, self._texture.size)
        return np.frombuffer(data, np.uint32).reshape(-1, self._width)[: self._texels]

    def _rectangles(self) -> list[tuple[dict[str, object], dict[str, int], tuple[int, int, int]]]:
        """The whole rows, and the rest."""
        rows, rest = divmod(self._texels, TABLE_WIDTH)
        row_bytes = 4 * self._width * TABLE_WIDTH
        return [
            (
                {"texture": self._texture, "origin": (0, top, 0)},
                {"offset": top * row_bytes, "bytes_per_row": row_bytes},
                (columns, height, 1),
            )
            for top, columns, height in ((0, TABLE_WIDTH, rows), (rows, rest, 1))
            if columns and height
        ]


def _extent(texels: int) -> tuple[int, int, int]:
    """lavapipe compiles a kernel again when a side becomes or stops being a power of two, so neither side does."""
    rows = max(-(-texels // TABLE_WIDTH), 3)
    return min(1 << max(texels - 1, 0).bit_length(), TABLE_WIDTH), rows + (rows.bit_count() == 1), 1


@functools.cache
def empty_table() -> Table:
    return Table(0, 1)
