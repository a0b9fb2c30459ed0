"""Handing geometry on to trimesh and pygfx."""

from __future__ import annotations

from typing import Any

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.checks import flag
from gsnb.geometry.colors import to_linear
from gsnb.geometry.foreign import linearized
from gsnb.geometry.images import SurfaceImage
from gsnb.geometry.plain_mesh import IMAGES, SHADING, byte_colors, plain_mesh


def to_trimesh(data: object, *, weld: bool = True) -> Any:
    """A `trimesh.Trimesh`, `Path3D` or `PointCloud`. `weld=False` keeps seams, with their texture coordinates."""
    import trimesh

    mesh, face_colors = plain_mesh(data, None if flag(weld, "weld") else False, (*SHADING, IMAGES)), None
    images = mesh.images.images if mesh.images else ()
    if mesh.images and "texcoords" in mesh.arrays:
        mesh.arrays["texcoords"] = mesh.images.places(mesh.arrays["texcoords"])
    if weld and mesh.corners > 1:
        colors, places = mesh.arrays.get("colors"), mesh.places
        # One colour for a welded vertex would run into the faces around it that have another.
        if colors is not None and (byte_colors(colors) != byte_colors(colors[places])).any():
            face_colors = byte_colors(mesh.arrays.pop("colors")[mesh.indices].mean(axis=1))
        mesh.tidy(weld=True)
    positions, colors = mesh.true_positions(), byte_colors(mesh.arrays["colors"]) if "colors" in mesh.arrays else None
    if mesh.corners == 1:
        return trimesh.PointCloud(positions, colors=colors)
    if mesh.corners == 2:
        breaks = np.flatnonzero(mesh.indices[1:, 0] != mesh.indices[:-1, 1]) + 1
        strips = [np.append(run[:, 0], run[-1, 1]) for run in np.split(mesh.indices, breaks) if len(run)]
        return trimesh.path.Path3D(list(map(trimesh.path.entities.Line, strips)), positions, process=False)
    # trimesh holds either vertex colours, or texture coordinates and a material, which can take a single colour.
    material = None
    if "texcoords" in mesh.arrays and colors is not None and len(colors) and (colors == colors[0]).all():
        material, colors = _trimesh_material(colors[0], images[0] if len(images) == 1 else None), None
    shading = {"vertex_normals": mesh.arrays.get("normals"), "vertex_colors": colors, "face_colors": face_colors}
    result = trimesh.Trimesh(positions, mesh.indices, **shading, process=False)
    if colors is None and face_colors is None and "texcoords" in mesh.arrays:
        result.visual = trimesh.visual.TextureVisuals(uv=mesh.arrays["texcoords"], material=material)
    return result


def _trimesh_material(color: Array, image: SurfaceImage | None) -> Any:
    """`color` is in bytes."""
    from trimesh.visual.material import PBRMaterial, SimpleMaterial

    if image is None:
        return SimpleMaterial(diffuse=color)
    factor, cutoff = byte_colors(to_linear(color[None] / 255))[0], image.cutoff if image.alpha_mode == "MASK" else None
    return PBRMaterial(
        baseColorFactor=factor, baseColorTexture=image.pixels(), alphaMode=image.alpha_mode, alphaCutoff=cutoff
    )


def to_pygfx(data: object) -> Any:
    """A `pygfx.Geometry` for a mesh or points material, or for `LineSegmentMaterial`, which takes pairs of vertices."""
    import pygfx

    mesh = plain_mesh(data, weld=False, is_tinted=False)
    if mesh.origin.any():
        raise DataError(
            "pygfx holds positions as float32, which would ruin these, so far from zero. Convert data.centered(), and "
            "set the object's local.position to data.origin."
        )
    if not len(mesh.indices):
        raise DataError("There are no primitives to convert, and a pygfx.Geometry cannot be empty.")
    if mesh.corners < 3:
        return pygfx.Geometry(**{role: array[mesh.indices.ravel()] for role, array in mesh.arrays.items()})
    geometry = pygfx.Geometry(indices=mesh.indices, **mesh.arrays)
    if "colors" in mesh.arrays:  # pygfx takes those of a mesh as linear, and those of lines and points as sRGB
        geometry.colors = pygfx.Buffer(to_linear(mesh.arrays["colors"]))
        linearized.add(geometry.colors)
    return geometry
