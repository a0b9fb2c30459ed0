"""Reading the arrays out of pygfx, trimesh and PyVista objects. Whoever holds one has imported its library."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from PIL import Image

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, finite_rows
from gsnb.geometry.capture import capture_indices
from gsnb.geometry.colors import to_srgb
from gsnb.geometry.images import ModelImages, SurfaceImage, full_scale
from gsnb.geometry.normals import shading_normals
from gsnb.geometry.sharing import with_corner_values
from gsnb.geometry.topologies import RESTART, assemble
from gsnb.geometry.transforms import placed
from gsnb.geometry.vtk_data import is_pyvista, unpack_pyvista

Unpacked = tuple[dict[str, Array], Array | None, str]  # attributes, indices, topology
BufferReader = Callable[[Any], Array | None]  # a pygfx.Buffer's contents, or None if they cannot be had

# The colour buffers that `to_pygfx` has made linear, so that they come back as they were.
linearized: weakref.WeakSet[Any] = weakref.WeakSet()


def unpack_foreign(data: object, read_buffer: BufferReader | None = None) -> Unpacked:
    """The arguments of `Primitives` for a pygfx `Geometry`, `Mesh`, `Line` or `Points`, or for a trimesh object."""
    if pygfx := sys.modules.get("pygfx"):
        if isinstance(data, pygfx.Geometry):
            return _unpack_geometry(data, read_buffer or _cpu_copy)
        if isinstance(data, pygfx.Mesh | pygfx.Line | pygfx.Points):
            return _unpack_world_object(data, read_buffer or _cpu_copy)
    if (trimesh := sys.modules.get("trimesh")) and isinstance(data, trimesh.Trimesh | trimesh.PointCloud):
        return _unpack_trimesh(data)
    if is_pyvista(data):
        return unpack_pyvista(data)
    raise DataError(
        "data must be gsnb.Primitives, an Output, an Effect, or a mesh of pygfx, trimesh or PyVista, but got "
        f"{type(data).__name__}. Wrap arrays as gsnb.Primitives({{'positions': xyz}}, indices), and read a file "
        "with gsnb.load(path)."
    )


def foreign_images(data: object) -> ModelImages | None:
    """The image of a textured trimesh or pygfx mesh."""
    if (given := _pygfx_map(data)) is not None:
        return map_images(given, np.asarray(given.texture.data))
    if (pixels := _trimesh_image(data)) is None:
        return None
    material = cast("Any", data).visual.material
    alpha_mode, cutoff = getattr(material, "alphaMode", None), getattr(material, "alphaCutoff", None)
    settings = {"alpha_mode": alpha_mode or "OPAQUE", "cutoff": 0.5 if cutoff is None else cutoff}
    return ModelImages((SurfaceImage.uncompressed(pixels, **settings),))


def shows_image(material: Any) -> bool:
    """Whether a pygfx material lays a 2-D map on its surface, by the first set of texture coordinates."""
    if (given := getattr(material, "map", None)) is None or given.uv_channel:
        return False
    return given.texture.dim == 2 and material.color_mode in ("auto", "vertex_map")


def map_images(given: Any, texels: Array) -> ModelImages:
    """A `pygfx.TextureMap` that holds these texels, whose first row lies at v = 0."""
    if texels.dtype != np.uint8:
        texels = np.rint(255 * (np.nan_to_num(texels) / full_scale(texels)).clip(0, 1)).astype(np.uint8)
    texels = np.atleast_3d(texels)[::-1]
    pixels = Image.fromarray(texels[..., 0] if texels.shape[2] == 1 else texels)
    is_see_through = pixels.mode.endswith("A") and texels[..., -1].min() < 255
    image = SurfaceImage.uncompressed(
        pixels,
        wrap=tuple(wrap.partition("-")[0] for wrap in (given.wrap_s, given.wrap_t)),  # as in "clamp-to-edge"
        is_nearest=given.mag_filter == "nearest",
        alpha_mode="BLEND" if is_see_through else "OPAQUE",
    )
    # pygfx draws by this matrix, which follows the map's offset, scale and rotation only after `update_matrix`.
    across, upward = given.uniform_buffer.data["transform"][:, :2].T.tolist()
    return ModelImages((image,), placement=(across, upward))


def _pygfx_map(mesh: Any) -> Any:
    """The map of a mesh's material, if its texels are on the CPU and each vertex has a place on them."""
    pygfx = sys.modules.get("pygfx")
    if not (pygfx and isinstance(mesh, pygfx.Mesh) and shows_image(mesh.material)):
        return None
    given, texcoords = mesh.material.map, getattr(mesh.geometry, "texcoords", None)
    if texcoords is None or texcoords.nitems != mesh.geometry.positions.nitems or texcoords.format != "2xf4":
        return None
    usages = sys.modules["wgpu"].TextureUsage
    is_stale = given.texture.data is None or given.texture.usage & (usages.STORAGE_BINDING | usages.RENDER_ATTACHMENT)
    return None if is_stale or given.texture.size[2] > 1 else given


def _trimesh_image(mesh: Any) -> Image.Image | None:
    trimesh = sys.modules.get("trimesh")
    if not (trimesh and isinstance(mesh, trimesh.Trimesh)):
        return None
    if mesh.visual.kind != "texture" or np.shape(mesh.visual.uv)[:1] != (len(mesh.vertices),):
        return None
    material = mesh.visual.material
    image = getattr(material, "baseColorTexture", getattr(material, "image", None))
    if not isinstance(image, Image.Image):
        return None
    # trimesh gives a tiny grey image to texture coordinates that come without one.
    blank = trimesh.visual.material.empty_material().image
    return None if image.size == blank.size and image.tobytes() == blank.tobytes() else image


def has_linear_colors(data: object) -> bool:
    """Whether `unpack_foreign` gives colours that pygfx draws as linear. A shader gets those numbers unchanged."""
    pygfx = sys.modules.get("pygfx")
    colors = getattr(data.geometry, "colors", None) if pygfx and isinstance(data, pygfx.Mesh) else None
    return colors is not None and colors not in linearized


def _cpu_copy(buffer: Any) -> Array | None:
    return None if buffer.data is None else np.asarray(buffer.data)


def _unpack_geometry(geometry: Any, read_buffer: BufferReader) -> Unpacked:
    buffer_type = sys.modules["pygfx"].Buffer
    arrays = {}
    for name in dir(geometry):
        if isinstance(buffer := getattr(geometry, name), buffer_type):
            if (array := read_buffer(buffer)) is None:
                raise DataError(f"data is a pygfx.Geometry whose {name} are only on the GPU.")
            arrays[name] = to_srgb(array) if buffer in linearized else array
    if "positions" not in arrays:
        raise DataError("data is a pygfx.Geometry without positions.")
    faces, count = arrays.pop("indices", None), len(arrays["positions"])
    # pygfx also allows a value for each face, which no vertex shader can read.
    attributes = {name: array for name, array in arrays.items() if len(array) == count}
    if faces is None:
        return {name: _drawn(array, geometry.positions) for name, array in attributes.items()}, None, "points"
    indices = _drawn(faces, geometry.indices)
    topology = "quads" if indices.shape[1:] == (4,) else "triangles"
    if "normals" not in attributes and attributes["positions"].shape[1:] == (3,):
        triangles = assemble(topology, capture_indices(indices, topology, count).ravel())
        attributes["normals"] = shading_normals(attributes["positions"], triangles)
    return attributes, indices, topology


def _drawn(array: Array, buffer: Any) -> Array:
    first, count = buffer.draw_range
    return array[first : first + count]


def _unpack_world_object(thing: Any, read_buffer: BufferReader) -> Unpacked:
    """The primitives that the object draws, where it draws them."""
    pygfx = sys.modules["pygfx"]
    attributes, indices, topology = _unpack_geometry(thing.geometry, read_buffer)
    if isinstance(thing, pygfx.Line):
        indices, topology = _segments(attributes["positions"], thing.material), "lines"
    elif isinstance(thing, pygfx.Points):
        indices, topology = None, "points"
    elif indices is not None and indices.ndim == 1:
        indices = assemble(topology, capture_indices(indices, topology, None))
    has_face_colors = getattr(thing.material, "color_mode", None) == "face" and hasattr(thing.geometry, "colors")
    if has_face_colors and indices is not None and topology != "lines":
        colors = _drawn(np.asarray(read_buffer(thing.geometry.colors)), thing.geometry.indices)[: len(indices)]
        corner_colors = {"colors": colors.repeat(indices.shape[1], axis=0)}
        attributes, indices = with_corner_values(attributes, indices, corner_colors)
    if _pygfx_map(thing) is not None:  # without colours, the image would multiply the default one
        attributes.setdefault("colors", np.ones((len(attributes["positions"]), 4), np.float32))
    matrices = thing.world.matrix[None]
    if isinstance(thing, pygfx.InstancedMesh | pygfx.InstancedLine):
        matrices = matrices @ thing.instance_buffer.data["matrix"].mT
    return *placed(attributes, indices, matrices, are_faces=topology != "lines"), topology


def _segments(positions: Array, material: Any) -> Array:
    """The pairs of vertices that a line material joins. NaN breaks a line into pieces."""
    pygfx = sys.modules["pygfx"]
    numbers = np.arange(len(positions), dtype=np.uint32)
    if isinstance(material, pygfx.LineSegmentMaterial | pygfx.LineThinSegmentMaterial):
        return assemble("lines", numbers)
    numbers[~finite_rows(positions)] = RESTART
    return assemble("line_loop" if getattr(material, "loop", False) else "line_strip", numbers)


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
    if _trimesh_image(mesh) is not None and "colors" not in attributes:
        # As in a loaded model, the image multiplies the material's colour, or else white.
        factor = getattr(mesh.visual.material, "baseColorFactor", None)
        attributes["colors"] = np.tile(np.ones(4) if factor is None else to_srgb(factor[None] / 255), (count, 1))
        if getattr(mesh.visual.material, "alphaMode", None) != "BLEND":
            attributes["colors"][:, 3] = 1
    if not hasattr(mesh, "faces"):
        # A PointCloud has no place for normals, but one read from a PLY file keeps that file's table.
        table = mesh.metadata.get("_ply_raw", {}).get("vertex", {})
        if {"nx", "ny", "nz"} <= set(table.get("properties", ())) and table["length"] == count:
            attributes["normals"] = np.column_stack([table["data"][axis] for axis in ("nx", "ny", "nz")])
        return attributes, None, "points"
    triangles = capture_indices(mesh.faces, "triangles", count).reshape(-1, 3)
    # trimesh keeps a file's normals in its cache. To compute its own it wants scipy, and loops in Python without it.
    given = mesh._cache["vertex_normals"]
    attributes["normals"] = shading_normals(attributes["positions"], triangles) if given is None else given
    if mesh.visual.kind == "face":
        attributes, triangles = with_corner_values(
            attributes, triangles, {"colors": np.repeat(mesh.visual.face_colors, 3, axis=0)}
        )
    return attributes, triangles, "triangles"
