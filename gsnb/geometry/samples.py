"""Data to run a program on where the user gave none."""

from __future__ import annotations

import math

import numpy as np

from gsnb.geometry import shapes
from gsnb.geometry.primitives import Primitives


def sample_primitives(primitive: str) -> Primitives:
    if primitive == "points":
        return shapes.icosphere(subdivisions=1).points()
    return shapes.helix(segments=48) if primitive.startswith("lines") else shapes.icosphere(subdivisions=1)


def sample_patches(size: int | None, domain: str | None) -> Primitives:
    """Triangles, if the shaders do not tell the size of a patch."""
    size = size or 3
    if size > 4 or (size == 4 and domain == "isolines"):
        return _one_patch(size)
    if size == 4:
        return shapes.torus(segments=12, rings=6, topology="quads")
    return sample_primitives(("points", "lines", "triangles")[size - 1])


def _one_patch(size: int) -> Primitives:
    """A wavy grid of control points, row by row."""
    side = math.ceil(math.sqrt(size))
    v, u = np.array(np.divmod(np.arange(size), side)) / (side - 1)
    positions = np.column_stack([2 * u - 1, 0.6 * np.sin(6 * u + 4 * v), 1 - 2 * v])
    attributes = {
        "positions": positions,
        "normals": np.tile([0.0, 1, 0], (size, 1)),
        "texcoords": np.column_stack([u, v]),
    }
    return Primitives(attributes, topology="patches", patch_size=size)
