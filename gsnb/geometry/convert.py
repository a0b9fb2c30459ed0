"""Handing geometry on: as the plain mesh that files and other libraries know, as trimesh objects, and to pygfx."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, columns
from gsnb.geometry.normals import unit_vectors
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.topologies import Indices
from gsnb.geometry.welding import is_collapsed

_SHADING = {"normals": (0, 0, 0), "texcoords": (0, 0), "colors": (0, 0, 0, 1)}
_SAME_SHADING = 1e-3


@dataclass(frozen=True, slots=True)
class PlainMesh:
    """Points, lines or triangles with only the attributes that have a role, as floats of the usual widths."""

    indices: Indices
    positions: Array
    normals: Array | None = None
    texcoords: Array | None = None
    colors: Array | None = None
    origin: Array | None = None

    @property
    def corners(self) -> int:
        return int(self.indices.shape[1])

    @property
    def byte_colors(self) -> Array | None:
        return None if self.colors is None else np.rint(self.colors * 255).astype(np.uint8)


def plain_mesh(data: Primitives, *, weld: bool) -> PlainMesh:
    """The primitives whose positions are finite, and the vertices that they use.

    Welding merges the vertices of lines and triangles that lie at one place, and drops what that collapses. A merged
    vertex has the first copy's colour. Normals or texture coordinates are left out if any copies disagree on them.
    """
    positions, indices = data.positions, data.assemble(data.primitive.removesuffix("_adjacency"))
    shading = {
        role: np.nan_to_num(columns(array, fill), posinf=0, neginf=0)
        for role, fill in _SHADING.items()
        if (array := data.find(role)) is not None
    }
    if "normals" in shading:
        shading["normals"] = unit_vectors(shading["normals"])
    if "colors" in shading:
        shading["colors"] = shading["colors"].clip(0, 1)
    if not np.isfinite(positions).all():
        indices = indices[np.isfinite(positions[indices]).all(axis=(1, 2))]
    if weld and data.primitive != "points":
        for role in shading.keys() - {"colors"}:
            if np.abs(shading[role] - shading[role][data.welded]).max(initial=0) > _SAME_SHADING:
                del shading[role]
        indices = data.welded[indices]
        indices = indices[~is_collapsed(indices)]
    if data.primitive == "points":
        kept, indices = indices.ravel(), np.arange(len(indices), dtype=np.uint32)[:, None]
    else:
        used = np.zeros(len(positions), bool)
        used[indices] = True
        kept, indices = np.flatnonzero(used).astype(np.uint32), (np.cumsum(used) - 1).astype(np.uint32)[indices]
    return PlainMesh(
        indices,
        positions[kept],
        **{role: array[kept] for role, array in shading.items()},
        origin=data.origin if data.origin.any() else None,
    )


def to_trimesh(data: Primitives, *, weld: bool = True) -> Any:
    """A `trimesh.Trimesh`, `Path3D` or `PointCloud`. `weld=False` keeps seams, with their texture coordinates."""
    import trimesh

    mesh = plain_mesh(data, weld=weld)
    if mesh.corners == 1:
        return trimesh.PointCloud(mesh.positions, colors=mesh.byte_colors)
    if mesh.corners == 2:
        breaks = np.flatnonzero(mesh.indices[1:, 0] != mesh.indices[:-1, 1]) + 1
        strips = [np.append(run[:, 0], run[-1, 1]) for run in np.split(mesh.indices, breaks) if len(run)]
        return trimesh.path.Path3D(list(map(trimesh.path.entities.Line, strips)), mesh.positions, process=False)
    result = trimesh.Trimesh(
        mesh.positions, mesh.indices, vertex_normals=mesh.normals, vertex_colors=mesh.byte_colors, process=False
    )
    if mesh.colors is None and mesh.texcoords is not None:  # trimesh holds one or the other
        result.visual = trimesh.visual.TextureVisuals(uv=mesh.texcoords)
    return result


def to_pygfx(data: Primitives) -> Any:
    """A `pygfx.Geometry` for a mesh or points material, or for `LineSegmentMaterial`, which takes pairs of vertices."""
    import pygfx

    mesh = plain_mesh(data, weld=False)
    arrays = {role: array for role in ("positions", *_SHADING) if (array := getattr(mesh, role)) is not None}
    if mesh.origin is not None:
        raise DataError(
            "pygfx holds positions as float32, which would ruin these, so far from zero. Convert data.centered(), and "
            "set the object's local.position to data.origin."
        )
    if not len(mesh.indices):
        raise DataError("There are no primitives to convert, and a pygfx.Geometry cannot be empty.")
    if mesh.corners == 3:
        return pygfx.Geometry(indices=mesh.indices, **arrays)
    return pygfx.Geometry(**{role: array[mesh.indices.ravel()] for role, array in arrays.items()})
