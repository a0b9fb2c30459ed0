"""The images on a model's surface.

A model may have several, but a shader hands on only two texture coordinates. So the u of each image's triangles is
moved by an even whole number into a *band* of its own. A repeating or mirroring texture reads the same there, and
whatever passes the coordinates on keeps the images too.
"""

from __future__ import annotations

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from gsnb.geometry.arrays import Array

# Pillow knows many more, of which some start another program.
FILE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "DDS", "PPM", "PSD", "TGA")
MOST_IMAGES = 255  # with one blank, as many layers as any device gives a texture
WRAPS = ("repeat", "clamp", "mirror")


@dataclass(frozen=True)
class SurfaceImage:
    """An image file's bytes, which are decoded only while they are needed, and how a material lays them on."""

    content: bytes = field(repr=False)
    wrap: tuple[str, str] = ("repeat", "repeat")
    is_nearest: bool = False
    alpha_mode: str = "OPAQUE"  # or "MASK" or "BLEND", as in glTF
    cutoff: float = 0.5  # under "MASK", the least alpha that shows

    @classmethod
    def of_pixels(cls, image: Image.Image, **settings: Any) -> SurfaceImage:
        return cls(png_of(image), **settings)

    @classmethod
    def uncompressed(cls, image: Image.Image, **settings: Any) -> SurfaceImage:
        """For an image that may never be saved, of which a PNG would take long."""
        stream = io.BytesIO()
        is_plain = image.mode in ("RGB", "RGBA") or image.mode.startswith("I")
        (image if is_plain else image.convert("RGBA")).save(stream, "TIFF", compression="raw")
        return cls(stream.getvalue(), **settings)

    def opened(self) -> Image.Image:
        """With its size and format. Nothing is decoded yet."""
        return Image.open(io.BytesIO(self.content), formats=FILE_FORMATS)

    def pixels(self) -> Image.Image:
        """RGB if it is opaque, or else RGBA. The top row lies at v = 1."""
        image = self.opened()
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return image.convert("RGBA").convert("RGB" if self.alpha_mode == "OPAQUE" else "RGBA")


@dataclass(frozen=True, eq=False)
class ModelImages:
    """The image of each band of u, or None where the surface has none."""

    images: tuple[SurfaceImage | None, ...]
    starts: tuple[float, ...] = (-math.inf,)  # of the bands
    shifts: tuple[int, ...] = (0,)  # what has been added to u in each
    # The rows that take (u, v, 1) to the place on an image, for a map with an offset, a scale or a rotation.
    placement: tuple[Sequence[float], Sequence[float]] = ((1, 0, 0), (0, 1, 0))

    @property
    def are_opaque(self) -> bool:
        return all(image.alpha_mode == "OPAQUE" for image in self.images if image)

    def bands_of(self, texcoords: Array) -> Array:
        return np.searchsorted(self.starts[1:], texcoords[:, 0], "right")

    def unshifted(self, texcoords: Array) -> Array:
        """The coordinates as they were before they were moved into bands."""
        own = texcoords.copy()
        own[:, 0] -= np.array(self.shifts, own.dtype)[self.bands_of(texcoords)]
        return own

    def places(self, texcoords: Array) -> Array:
        """The coordinates on each image itself."""
        rows = np.array(self.placement, texcoords.dtype)
        return np.asarray(self.unshifted(texcoords) @ rows[:, :2].T + rows[:, 2])


def banded(images: Sequence[SurfaceImage | None], numbers: Array, texcoords: Array) -> tuple[ModelImages, Array]:
    """The images and the new coordinates, from the number of each vertex's image. The first keeps its coordinates."""
    lows, highs = np.full(len(images), np.inf, np.float32), np.full(len(images), -np.inf, np.float32)
    np.minimum.at(lows, numbers, texcoords[:, 0])
    np.maximum.at(highs, numbers, texcoords[:, 0])
    used = np.flatnonzero(lows <= highs).tolist()
    starts, shifts, end = [-math.inf], np.zeros(len(images)), float(highs[used[0]])
    for number in used[1:]:
        shifts[number] = 2 * math.ceil((end + 0.5 - lows[number]) / 2)
        starts.append(float(end + lows[number] + shifts[number]) / 2)
        end = float(highs[number] + shifts[number])
    moved = np.column_stack([texcoords[:, 0] + shifts[numbers], texcoords[:, 1]]).astype(np.float32)
    return ModelImages(tuple(images[n] for n in used), tuple(starts), tuple(int(shifts[n]) for n in used)), moved


def full_scale(texels: Array) -> int:
    """The value that a float sampler reads as 1."""
    return {"uint8": 255, "uint16": 65535}.get(texels.dtype.name, 1)


def png_of(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=3)
    return stream.getvalue()
