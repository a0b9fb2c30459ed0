"""Height maps, from arrays and images."""

from __future__ import annotations

from typing import Any

import numpy as np

from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.primitives import Primitives
from gsnb.runtime.textures import Texture, as_texture

_FULL_SCALE = {"uint8": 255, "uint16": 65535}


def heights_of(texture: Texture) -> Array:
    """The first channel, as a sampler reads it."""
    texels = texture.data
    if texels.ndim not in (2, 3) or not texels.size or (texels.ndim == 3 and texels.shape[2] > 4):
        raise DataError(f"heightmap must be an image or a 2-D array, but its shape is {texels.shape}.")
    heights = np.atleast_3d(texels)[..., 0].astype(np.float32) / _FULL_SCALE.get(texels.dtype.name, 1)
    if not np.isfinite(heights).all():
        raise DataError("heightmap must hold finite numbers, but has NaN or infinity. See numpy.nan_to_num.")
    return heights


def height_texture(heightmap: Any, subject: Subject) -> tuple[Texture, tuple[float, float]]:
    """The texture for a surface, and its lowest and highest value."""
    texture = as_texture(heightmap, "heightmap")
    heights = heights_of(texture)
    if not isinstance(heightmap, Texture):
        # Repeating would blend each rim of a sheet with the opposite one. Floats are filtered more finely than bytes.
        texcoords = subject.data.find("texcoords") if isinstance(subject.data, Primitives) else None
        is_one_tile = texcoords is not None and bool(((texcoords >= 0) & (texcoords <= 1)).all())
        texture = Texture(heights, wrap="clamp" if is_one_tile else "repeat")
    return texture, (float(heights.min()), float(heights.max()))
