"""A model's images as the two textures that shaders read them from: see `model_images.glsl`."""

from __future__ import annotations

import math
import weakref

import numpy as np
from PIL import Image

from gsnb.geometry.images import WRAPS, ModelImages, SurfaceImage
from gsnb.runtime.textures import Texture
from gsnb.schedule.types import Sampler

# The samplers, by their names in shaders.
LAYERS, BANDS = "modelImages", "modelImageBands"
SAMPLERS = {LAYERS: Sampler("2D", "float", arrayed=True), BANDS: Sampler("2D", "float")}

_MOST_TEXELS = 2**25  # of all layers: two images of 4,096 x 4,096, or 32 of 1,024 x 1,024
_LONGEST_SIDE = 8192  # that every device takes
_SHORTEST_STRETCHED_SIDE = 256  # so that a tiny image keeps its proportions when it is stretched to another's size
_NO_IMAGES = ModelImages((None,))
_made: weakref.WeakKeyDictionary[ModelImages, dict[str, Texture]] = weakref.WeakKeyDictionary()
_only: weakref.WeakKeyDictionary[ModelImages, Texture] = weakref.WeakKeyDictionary()


def model_textures(images: ModelImages | None) -> dict[str, Texture]:
    """A layer for each band, and a table with a column for each. With no images, the surface is white."""
    images = images or _NO_IMAGES
    if images not in _made:
        size = _common_size([image.opened().size for image in images.images if image], len(images.images))
        layers = np.full((len(images.images), *size[::-1], 4), 255, np.uint8)
        table = np.zeros((4, len(layers), 4), np.float32)
        table[0, 1:, 0], table[0, :, 1] = images.starts[1:], images.shifts
        table[2:, :, :3] = np.array(images.placement)[:, None]
        for number, image in enumerate(images.images):
            if image:
                layers[number] = _stretched(image, size)[::-1]
                cutoff = image.cutoff if image.alpha_mode == "MASK" else -1
                table[1, number] = *map(WRAPS.index, image.wrap), image.is_nearest, cutoff
        _made[images] = {LAYERS: Texture(layers, mipmaps=True), BANDS: Texture(table, filter="nearest")}
    return _made[images]


def only_texture(images: ModelImages) -> Texture | None:
    """For a plain `sampler2D`, if the whole model has one image."""
    if len(images.images) == 1 and (image := images.images[0]) and images not in _only:
        texels, nearest = model_textures(images)[LAYERS].data[0], "nearest" if image.is_nearest else None
        _only[images] = Texture(texels, filter=nearest, wrap=image.wrap, mipmaps=True)
    return _only.get(images)


def _common_size(sizes: list[tuple[int, int]], layers: int) -> tuple[int, int]:
    largest = np.max(sizes or [(1, 1)], axis=0)
    if len(set(sizes)) > 1:
        largest = np.maximum(largest, _SHORTEST_STRETCHED_SIDE)
    largest = np.minimum(largest, _LONGEST_SIDE)
    scale = min(math.sqrt(_MOST_TEXELS / layers / largest.prod()), 1)
    width, height = (max(int(side * scale), 1) for side in largest)
    return width, height


def _stretched(image: SurfaceImage, size: tuple[int, int]) -> np.ndarray:
    pixels = image.pixels()
    keeps_blocks = image.is_nearest and pixels.width <= size[0]
    resampling = Image.Resampling.NEAREST if keeps_blocks else Image.Resampling.BILINEAR
    return np.asarray(pixels.resize(size, resampling).convert("RGBA"))
