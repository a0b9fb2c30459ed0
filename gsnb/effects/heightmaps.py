"""Height maps, from arrays and images."""

from __future__ import annotations

from typing import Any

import numpy as np

from gsnb.effects.parameters import NamedRule
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.checks import finite_range
from gsnb.geometry.images import full_scale
from gsnb.geometry.primitives import Primitives
from gsnb.graph.uniform_values import Uniforms
from gsnb.runtime.textures import Texture, as_texture


class _Relief(Texture):
    """Heights as displace.geom reads them."""

    wraps_by_mesh = False  # whether the mesh decided `wrap`, and not the user's own `Texture`


class HoledTexture(_Relief):
    """Heights of which some are missing. The second channel is 1 where there is one; elsewhere both are 0."""


def heights_of(texture: Texture) -> Array:
    """The first channel, from the row at v = 0. Missing heights are NaN."""
    texels = texture.data
    if texels.ndim not in (2, 3) or not texels.size or (texels.ndim == 3 and texels.shape[2] > 4):
        raise DataError(f"heightmap must be an image or a 2-D array, but its shape is {texels.shape}.")
    texels = np.atleast_3d(texels[::-1] if texture.flip else texels)
    return np.where(texels[..., 1], texels[..., 0], np.nan) if isinstance(texture, HoledTexture) else texels[..., 0]


def relief_rule(mesh: Primitives) -> NamedRule:
    """For the `heightmap` of displace.geom, which is laid on this mesh."""
    # Repeating would blend each rim of a sheet with the opposite one.
    texcoords = mesh.find("texcoords")
    wrap = "repeat" if texcoords is None or ((texcoords < 0) | (texcoords > 1)).any() else "clamp"

    def rule(_name: str, heightmap: Any, _uniforms: Uniforms) -> dict[str, Any]:
        texture = as_texture(heightmap, "heightmap")
        # Floats are filtered more finely than bytes.
        heights = heights_of(texture).astype(np.float32) / full_scale(texture.data)
        settings: dict[str, Any] = {"wrap": wrap}
        is_users = isinstance(heightmap, Texture) and not (isinstance(heightmap, _Relief) and heightmap.wraps_by_mesh)
        if is_users:
            settings = {"wrap": texture.wrap, "filter": texture.filter}
        ends = finite_range(heights, "heightmap")
        if (is_missing := np.isnan(heights)).any():
            texture = HoledTexture(np.dstack([np.nan_to_num(heights), ~is_missing]), **settings)
        elif not is_users:
            texture = _Relief(heights, **settings)
        if isinstance(texture, _Relief):
            texture.wraps_by_mesh = not is_users
        return {"heightmap": texture, "valueRange": ends}

    return rule
