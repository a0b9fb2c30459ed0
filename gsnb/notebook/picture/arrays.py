"""The arrays that a figure deals in, and what can be asked of a picture's pixels."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
import PIL.Image
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Image: TypeAlias = NDArray[np.uint8]  # (height, width, 4), top row first


def is_opaque(image: Image) -> bool:
    return bool(image[..., 3].min() == 255)


def on_white(image: Image) -> Image:
    """For formats that have no alpha."""
    if is_opaque(image):
        return image
    picture = PIL.Image.fromarray(image)
    return np.asarray(PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture))


def is_blank(image: Image) -> bool:
    """Whether each row has one colour and is much like the next, as in a backdrop."""
    first_column = image[:, :1].astype(np.int16)
    return bool(np.abs(np.diff(first_column, axis=0)).max(initial=0) <= 8 and np.abs(image - first_column).max() <= 2)


def difference(first: Image, second: Image | int = 0) -> Image:
    """For each pixel, the most that a colour channel differs. Plane by plane is far quicker than `max(axis=-1)`."""
    apart = np.maximum(first, second) - np.minimum(first, second)
    return np.asarray(np.maximum(np.maximum(apart[..., 0], apart[..., 1]), apart[..., 2]))
