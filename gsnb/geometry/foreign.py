"""Reading the arrays out of pygfx and trimesh objects. Whoever holds one has already imported its library."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, capture_indices
from gsnb.geometry.normals import shading_normals
from gsnb.geometry.topologies import assemble

Unpacked = tuple[dict[str, Array], Array | None, str]  # attributes, indices, topology


def unpack_foreign(data: object) -> Unpacked:
    """The arguments of `Primitives` for a pygfx `Geometry` or `Mesh`, or a trimesh `Trimesh` or `PointCloud`."""
    if (pygfx := sys.modules.get("pygfx")) and isinstance(data, pygfx.Geometry | pygfx.Mesh):
        return _unpack_pygfx(data.geometry if isinstance(data, pygfx.Mesh) else data, pygfx.Buffer)
    if (trimesh := sys.modules.get("trimesh")) and isinstance(data, trimesh.Trimesh | trimesh.PointCloud):
        return _unpack_trimesh(data)
    raise DataError(
        "data must be gsnb.Primitives, an Output, an Effect, a pygfx.Geometry or a trimesh.Trimesh, but got "
        f"{type(data).__name__}. Wrap arrays as gsnb.Primitives({{'positions': xyz}}, indices), and read a file "
        "with gsnb.load(path)."
    )


def _unpack_pygfx(geometry: Any, buffer_type: type[Any]) -> Unpacked:
    buffers = {name: value for name in dir(geometry) if isinstance(value := getattr(geometry, name), buffer_type)}
    if "positions" not in buffers:
        raise DataError("data is a pygfx.Geometry without positions.")
    if on_gpu := [name for name, buffer in buffers.items() if buffer.data is None]:
        raise DataError(f"data is a pygfx.Geometry whose {on_gpu[0]} are only on the GPU.")
    faces = buffers.pop("indices", None)
    count = buffers["positions"].nitems
    # pygfx also allows a value for each face, which no vertex shader can read.
    attributes = {name: np.asarray(buffer.data) for name, buffer in buffers.items() if buffer.nitems == count}
    if faces is None:
        return attributes, None, "points"
    first, drawn = faces.draw_range
    indices = np.asarray(faces.data)[first : first + drawn]
    topology = "quads" if indices.shape[1:] == (4,) else "triangles"
    if "normals" not in attributes and attributes["positions"].shape[1:] == (3,):
        triangles = assemble(topology, capture_indices(indices, topology, count).ravel())
        attributes["normals"] = shading_normals(attributes["positions"], triangles)
    return attributes, indices, topology


def _unpack_trimesh(mesh: Any) -> Unpacked:
    attributes = {"positions": np.asarray(mesh.vertices).reshape(-1, 3)}
    count = len(attributes["positions"])
    optional = {**getattr(mesh, "vertex_attributes", {}), "texcoords": getattr(mesh.visual, "uv", None)}
    if mesh.visual.kind == "vertex":
        optional["colors"] = mesh.visual.vertex_colors
    else:  # where trimesh puts the colours of a mesh that also has texture coordinates
        optional["colors"] = optional.pop("color", getattr(mesh.visual, "vertex_attributes", {}).get("color"))
    for name, value in optional.items():
        if (array := np.asarray(value)).shape[:1] == (count,) and array.dtype.kind in "biuf":
            attributes[name] = array
    if not hasattr(mesh, "faces"):
        # A PointCloud has no place for normals, but one read from a PLY file keeps that file's table.
        table = mesh.metadata.get("_ply_raw", {}).get("vertex", {})
        if {"nx", "ny", "nz"} <= set(table.get("properties", ())) and table["length"] == count:
            attributes["normals"] = np.column_stack([table["data"][axis] for axis in ("nx", "ny", "nz")])
        return attributes, None, "points"
    triangles = capture_indices(mesh.faces, "triangles", count).reshape(-1, 3)
    if mesh.visual.kind == "face":
        attributes["colors"] = np.full((count, 4), 255, np.uint8)
        attributes["colors"][triangles] = mesh.visual.face_colors[:, None]
    # trimesh keeps a file's normals in its cache. To compute its own it wants scipy, and loops in Python without it.
    given = mesh._cache["vertex_normals"]
    attributes["normals"] = shading_normals(attributes["positions"], triangles) if given is None else given
    return attributes, triangles, "triangles"
