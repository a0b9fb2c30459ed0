"""Moving a mesh's arrays by matrices, as a scene graph places it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from gsnb.geometry.arrays import Array, columns
from gsnb.geometry.normals import unit_vectors


def placed(
    attributes: Mapping[str, Array], indices: Array | None, matrices: Array, *, are_faces: bool
) -> tuple[dict[str, Array], Array | None]:
    """A copy of the vertices and of the rows of indices for each of `(n, 4, 4)` matrices.

    Positions become float64. A mirrored copy's faces are turned over, so that they still face outward.
    """
    if len(matrices) == 1 and np.array_equal(matrices[0], np.eye(4)):
        return dict(attributes), indices
    linear, count = matrices[:, :3, :3].astype(np.float64), len(attributes["positions"])
    is_mirrored = np.linalg.det(linear) < 0
    with np.errstate(invalid="ignore", over="ignore"):
        points = columns(attributes["positions"], (0, 0, 0), np.float64)
        moved = {"positions": points @ linear.mT + matrices[:, None, :3, 3]}
        if "normals" in attributes:
            moved["normals"] = unit_vectors(columns(attributes["normals"], (0, 0, 0)) @ normal_matrices(linear).mT)
        if (tangents := attributes.get("tangents")) is not None and tangents.shape[1:] == (4,):
            directions = unit_vectors(tangents[:, :3] @ linear.mT)
            signs = np.where(is_mirrored, -1.0, 1.0)[:, None, None]
            moved["tangents"] = np.concatenate([directions, tangents[:, 3:] * signs], axis=2)
    copies = {
        name: moved[name].reshape(-1, moved[name].shape[2]) if name in moved else _repeated(array, len(matrices))
        for name, array in attributes.items()
    }
    if indices is None:
        return copies, None
    rows = np.where(is_mirrored[:, None, None] & are_faces, indices[:, ::-1], indices)
    return copies, (rows + count * np.arange(len(matrices))[:, None, None]).reshape(-1, indices.shape[1])


def normal_matrices(linear: Array) -> Array:
    """The inverse transposes of `(n, 3, 3)` matrices, up to a positive scale. A flattening matrix has one too."""
    cofactors = np.cross(np.roll(linear, -1, axis=1), np.roll(linear, -2, axis=1))
    return np.where(np.linalg.det(linear)[:, None, None] < 0, -cofactors, cofactors)


def _repeated(array: Array, times: int) -> Array:
    return np.tile(array, (times, *(1,) * (array.ndim - 1)))
