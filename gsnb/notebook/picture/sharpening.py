"""Anti-aliasing for a picture at rest. On a CPU adapter, doing it in every frame would be ten times as slow."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.colors import to_linear
from gsnb.notebook.picture.arrays import Image, is_opaque

# In pixels. One sample in each row and each column of a 7 x 7 grid; the first is the plain frame.
OFFSETS = tuple((x / 7, y / 7) for x, y in ((0, 0), (1, 2), (-1, -2), (2, -3), (-2, 3), (3, -1), (-3, 1)))

# White in linear light, scaled so that the sum of all samples fits 16 bits.
_LINEAR_WHITE = 65535 // len(OFFSETS)
_EDGE_CONTRAST = 60


@cache
def _to_linear() -> NDArray[np.uint16]:
    linear = to_linear(np.arange(256)[:, None] / 255)[:, 0]
    return np.asarray(np.rint(linear * _LINEAR_WHITE), np.uint16)


@cache
def _from_sum() -> Image:
    """A lookup table from the sum of the samples, in linear light, to their mean in sRGB."""
    sums = _to_linear() * float(len(OFFSETS))
    return np.searchsorted((sums[1:] + sums[:-1]) / 2, np.arange(65536)).astype(np.uint8)


def _weighted(sample: Image) -> NDArray[np.uint16]:
    """Linear light times alpha, so that a clear sample adds no colour."""
    light = _to_linear().take(sample)
    if is_opaque(sample):
        return light
    light[..., 3] = _LINEAR_WHITE
    return np.asarray(np.rint(light * (sample[..., 3:] / np.float32(255))), np.uint16)


class Accumulator:
    """Averages one sRGB frame for each of OFFSETS, in linear light."""

    def __init__(self, plain: Image) -> None:
        self._sum = _weighted(plain)

    def add(self, sample: Image) -> None:
        self._sum += _weighted(sample)

    def average(self) -> Image:
        full, weights = _LINEAR_WHITE * len(OFFSETS), self._sum[..., 3]
        if weights.min() == full:
            return _from_sum().take(self._sum)
        alpha = weights / np.float32(full)
        image = _from_sum().take(np.rint(self._sum / np.maximum(alpha, 1e-9)[..., None]).astype(int), mode="clip")
        image[..., 3] = np.rint(255 * alpha)
        return image


def smooth_edges(image: Image) -> Image:
    """Softens stair steps by blurring along each edge, for when more samples would take too long."""
    padded = np.pad(image, ((2, 2), (2, 2), (0, 0)), mode="edge")
    light = padded[..., 0].astype(np.int16) + padded[..., 1] + padded[..., 2]
    across, down = light[2:-2, 3:-1] - light[2:-2, 1:-3], light[3:-1, 2:-2] - light[1:-3, 2:-2]
    # A line one pixel wide has no slope at its centre, only a bend.
    bend_across, bend_down = (
        2 * light[2:-2, 2:-2] - light[2:-2, 3:-1] - light[2:-2, 1:-3],
        2 * light[2:-2, 2:-2] - light[3:-1, 2:-2] - light[1:-3, 2:-2],
    )
    across, down = np.abs(across) + np.abs(bend_across), np.abs(down) + np.abs(bend_down)
    rows, columns = np.nonzero(np.maximum(across, down) > _EDGE_CONTRAST)
    row_length = padded.shape[1]
    along = np.where(across[rows, columns] > down[rows, columns], row_length, 1)
    centres, pixels = (rows + 2) * row_length + columns + 2, padded.reshape(-1, 4)
    total = sum(pixels[centres + step * along] * np.uint16(3 - abs(step)) for step in range(-2, 3))
    smoothed = image.copy()
    smoothed[rows, columns] = (total + 4) // 9
    return smoothed
