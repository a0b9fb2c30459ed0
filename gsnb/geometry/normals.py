"""Normals of triangle meshes."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.arrays import Array
from gsnb.geometry.topologies import Indices


def unit_vectors(vectors: Array) -> Array:
    """Each row scaled to length 1. One with no direction (zero, NaN or infinite) points up, along y."""
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    result = np.zeros_like(vectors)
    result[..., 1] = 1
    return np.divide(vectors, length, out=result, where=(length > 0) & np.isfinite(length))


def vertex_normals(positions: Array, triangles: Indices) -> NDArray[np.float32]:
    """The mean normal of the triangles at each vertex, weighted by angle so that how a face is cut does not matter."""
    with np.errstate(invalid="ignore", divide="ignore"):
        corners = positions.T.astype(np.float64)[:, triangles.T]  # axis, corner, triangle
        leaving = np.roll(corners, -1, axis=1) - corners
        cross = np.cross(leaving[:, 0], leaving[:, 1], axis=0)
        twice_area = np.linalg.norm(cross, axis=0)
        angles = np.arctan2(twice_area, -(leaving * np.roll(leaving, 1, axis=1)).sum(axis=0))
        shares = (cross / twice_area)[:, None] * angles
    shares[~np.isfinite(shares)] = 0
    vertices = triangles.T.ravel()
    sums = [np.bincount(vertices, share.ravel(), len(positions)) for share in shares]
    return unit_vectors(np.stack(sums, axis=1, dtype=np.float64)).astype(np.float32)
