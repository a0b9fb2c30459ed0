"""Terrain from a height map."""

from __future__ import annotations

from typing import Any

import numpy as np

from gsnb.effects.arguments import number, positive, vector
from gsnb.effects.building import build, bundled, ready_made
from gsnb.effects.colormaps import color_stops
from gsnb.effects.heightmaps import heights_of
from gsnb.errors import DataError
from gsnb.geometry.primitives import Primitives
from gsnb.runtime.textures import Texture, as_texture
from gsnb.scene.effect import Effect

_MAX_LEVEL = 32
_PATCHES = 16, 256  # the fewest and the most along the longer side


@ready_made
def terrain(
    heightmap: Any,
    size: float = 2.0,
    height: float | None = None,
    *,
    detail: float = 200.0,
    colormap: Any = "land",
    rock: float = 0.8,
    eye: Any = None,
    **options: Any,
) -> Effect:
    """A landscape, cut finer near the camera. It is centred on x = z = 0, with its lowest point at y = 0.

    Args:
        heightmap: a 2-D array or an image, in any units. Columns run along x and rows along z.
        size: the length of the longer side.
        height: from the lowest point to the highest. By default a fifth of `size`.
        detail: how many segments a length gets that is as great as its distance from the camera.
        colormap: colours by height.
        rock: how bare steep slopes are, from 0 to 1.
        eye: a point to measure distances from, in place of the camera.
        options: those of `gsnb.Effect`, such as `material`.
    """
    heights, size = heights_of(as_texture(heightmap, "heightmap")), positive(size, "size")
    if min(heights.shape) < 2:
        raise DataError(f"heightmap must be at least 2 by 2, but its shape is {heights.shape}.")
    cells = np.array(heights.shape[::-1]) - 1
    finest = int(2 ** np.ceil(np.log2(cells.max() / _PATCHES[0])).clip(1, np.log2(_MAX_LEVEL)))
    patches = np.ceil(cells / max(finest, cells.max() / _PATCHES[1])).astype(int)
    uniforms = {
        "height": number(height, "height", default=0.2 * size),
        "detail": positive(detail, "detail"),
        "rock": number(rock, "rock", 0, 1),
        "heightmap": Texture((heights - heights.min()) / (np.ptp(heights) or 1), wrap="clamp"),
        "colormap": color_stops(colormap),
        "size": size * cells / cells.max(),
        "patches": patches,
        "finest": finest,
        "objectEye": None if eye is None else (*vector(eye, "eye"), 1),
    }
    program = bundled("terrain.geom", MAX_LEVEL=_MAX_LEVEL)
    data = Primitives({}, topology="points", count=int(patches.prod()))
    hidden = ("colormap", "size", "patches", "finest")
    effect = build("terrain", program, data, uniforms, options, ranges={"height": (0, size / 2)}, hidden=hidden)
    if options.get("material") is None:
        effect.material.specular = "#000"
    return effect
