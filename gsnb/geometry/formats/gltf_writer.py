"""Writing meshes as glTF, in one file."""

from __future__ import annotations

import base64
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, pieces
from gsnb.geometry.colors import to_linear
from gsnb.geometry.formats.gltf_document import (
    FLOAT,
    GLB_CHUNK,
    GLB_HEADER,
    NEAREST,
    UNSIGNED_INT,
    WRAP_CODES,
    Json,
    flipped_v,
)
from gsnb.geometry.images import SurfaceImage, png_of
from gsnb.geometry.plain_mesh import PlainMesh
from gsnb.geometry.sharing import without_unused
from gsnb.geometry.transforms import placed

_MODES = {1: 0, 2: 1, 3: 4}  # by the number of corners
_ARRAY_BUFFER, _ELEMENT_ARRAY_BUFFER = 34962, 34963
_LINEAR, _LINEAR_MIPMAP_LINEAR = 9729, 9987
_NAMES = {"positions": "POSITION", "normals": "NORMAL", "texcoords": "TEXCOORD_0", "colors": "COLOR_0"}
_CONVERSIONS: dict[str, Callable[[Array], Array]] = {"texcoords": flipped_v, "colors": to_linear}
_URI_START = "data:application/octet-stream;base64,"
_UNLIT = "KHR_materials_unlit"


class Finish(NamedTuple):
    """What a material has beside its colours. glTF's own default is a rough metal with one side, which looks black."""

    metallic: float = 0
    roughness: float = 0.6
    emissive: tuple[float, ...] = (0, 0, 0)  # linear
    is_lit: bool = True
    has_back: bool = True


class SceneMesh(NamedTuple):
    mesh: PlainMesh
    name: str = ""
    to_world: Array | None = None
    finish: Finish | None = None  # with one, a single colour is the material's and not each vertex's


def write_gltf(*meshes: PlainMesh | SceneMesh) -> Iterator[bytes]:
    builder = _Builder(meshes)
    document = builder.document()
    buffers = document.pop("buffers", None)
    if not buffers:
        yield json.dumps(document).encode()
        return
    # The buffer comes last, so that its text can be written a piece at a time before the closing brackets.
    text = json.dumps(document | {"buffers": [buffers[0] | {"uri": _URI_START}]})
    before, uri_start, after = text.rpartition(_URI_START)
    yield (before + uri_start).encode()
    rest = b""
    for data in builder.binary():
        data = rest + data
        whole = len(data) - len(data) % 3  # base64 takes three bytes at a time
        rest = data[whole:]
        yield base64.b64encode(data[:whole])
    yield base64.b64encode(rest) + after.encode()


def write_glb(*meshes: PlainMesh | SceneMesh) -> Iterator[bytes]:
    builder = _Builder(meshes)
    document = builder.document()
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    buffer_sizes = [buffer["byteLength"] for buffer in document.get("buffers", ())]
    size = GLB_HEADER.size + sum(GLB_CHUNK.size + length for length in (len(text), *buffer_sizes))
    if size >= 2**32:
        raise DataError(f"path: a GLB file holds less than 4 GiB, but this one needs {size:,} bytes. Save as .ply.")
    yield GLB_HEADER.pack(b"glTF", 2, size) + GLB_CHUNK.pack(len(text), b"JSON") + text
    for length in buffer_sizes:
        yield GLB_CHUNK.pack(length, b"BIN\0")
        yield from builder.binary()


class _Builder:
    """A document with a node for each mesh. Its one buffer is converted only while it is written."""

    def __init__(self, meshes: Iterable[PlainMesh | SceneMesh]) -> None:
        self._lists: defaultdict[str, list[Json]] = defaultdict(list)
        self._contents: list[Iterable[bytes]] = []
        self._size = 0
        self._image_numbers: dict[bytes, int] = {}
        for each in meshes:
            entry = SceneMesh(each) if isinstance(each, PlainMesh) else each
            if len(entry.mesh.indices):  # glTF allows no empty accessor
                self._add("nodes", self._node(entry))

    def document(self) -> Json:
        document: Json = {"asset": {"version": "2.0", "generator": "gsnb"}, "scene": 0, "scenes": [{}]}
        if not self._lists:
            return document
        if any("extensions" in material for material in self._lists["materials"]):
            document["extensionsUsed"] = [_UNLIT]
        scenes = [{"nodes": list(range(len(self._lists["nodes"])))}]
        return document | self._lists | {"scenes": scenes, "buffers": [{"byteLength": self._size}]}

    def binary(self) -> Iterator[bytes]:
        for content in self._contents:
            yield from content

    def _add(self, kind: str, entry: Json) -> int:
        self._lists[kind].append(entry)
        return len(self._lists[kind]) - 1

    def _node(self, entry: SceneMesh) -> Json:
        mesh, matrix = entry.mesh, np.eye(4) if entry.to_world is None else np.array(entry.to_world, np.float64)
        matrix[:3, 3] += matrix[:3, :3] @ mesh.origin
        arrays, indices, linear = mesh.arrays, mesh.indices, np.eye(4)
        if not _is_rotation_and_scale(matrix[:3, :3]):  # a node's matrix may neither shear nor flatten
            linear[:3, :3], matrix[:3, :3] = matrix[:3, :3], np.eye(3)
            arrays, turned = placed(arrays, indices, linear[None], are_faces=mesh.corners == 3)
            indices, arrays["positions"] = np.asarray(turned), arrays["positions"].astype(np.float32)
        primitives = [self._primitive(*part, entry.finish) for part in _by_image(mesh, arrays, indices)]
        named = {"name": entry.name} if entry.name else {}
        node: Json = named | {"mesh": self._add("meshes", named | {"primitives": primitives})}
        if not np.array_equal(matrix[:3, :3], np.eye(3)):
            return node | {"matrix": matrix.T.ravel().tolist()}
        return node | ({"translation": matrix[:3, 3].tolist()} if matrix[:3, 3].any() else {})

    def _primitive(
        self, arrays: dict[str, Array], indices: Array, image: SurfaceImage | None, finish: Finish | None
    ) -> Json:
        colors = arrays.get("colors", np.ones((1, 4)))
        material = _material(finish or Finish())
        base = material["pbrMetallicRoughness"]
        if (finish or image) and (colors == colors[0]).all():
            arrays = {role: array for role, array in arrays.items() if role != "colors"}
            base["baseColorFactor"] = to_linear(colors[:1].astype(np.float64))[0].clip(0, 1).tolist()
        if image:
            base["baseColorTexture"] = {"index": self._texture(image)}
        if colors[:, 3].min() < 1 or (image and image.alpha_mode == "BLEND"):
            material["alphaMode"] = "BLEND"
        elif image and image.alpha_mode == "MASK":
            material |= {"alphaMode": "MASK", "alphaCutoff": image.cutoff}
        primitive = {
            "mode": _MODES[indices.shape[1]],
            "attributes": {_NAMES[role]: self._accessor(role, array) for role, array in arrays.items()},
            "material": self._add("materials", material),
        }
        if indices.shape[1] > 1:
            primitive["indices"] = self._accessor("indices", indices.reshape(-1, 1))
        return primitive

    def _accessor(self, role: str, array: Array) -> int:
        accessor: Json = {"componentType": FLOAT, "count": len(array), "type": f"VEC{array.shape[1]}"}
        dtype, target, convert = "<f4", _ARRAY_BUFFER, _CONVERSIONS.get(role, np.asarray)
        if role == "indices":
            accessor |= {"componentType": UNSIGNED_INT, "type": "SCALAR"}
            dtype, target = "<u4", _ELEMENT_ARRAY_BUFFER
        if role == "positions":
            accessor |= {"min": [float(axis.min()) for axis in array.T], "max": [float(axis.max()) for axis in array.T]}
        content = (convert(array[piece]).astype(dtype, copy=False).tobytes() for piece in pieces(len(array)))
        return self._add("accessors", accessor | {"bufferView": self._view(content, 4 * array.size, target=target)})

    def _view(self, content: Iterable[bytes], size: int, **more: int) -> int:
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": size, **more}
        self._contents += content, [bytes(-size % 4)]
        self._size += size + -size % 4
        return self._add("bufferViews", view)

    def _texture(self, image: SurfaceImage) -> int:
        if image.content not in self._image_numbers:
            kind = image.opened().format
            is_allowed = kind in ("PNG", "JPEG")
            content = image.content if is_allowed else png_of(SurfaceImage(image.content, alpha_mode="BLEND").pixels())
            stored = {"mimeType": "image/jpeg" if kind == "JPEG" else "image/png"}
            number = self._add("images", stored | {"bufferView": self._view([content], len(content))})
            self._image_numbers[image.content] = number
        sampler = {
            "magFilter": NEAREST if image.is_nearest else _LINEAR,
            "minFilter": _LINEAR_MIPMAP_LINEAR,
            "wrapS": WRAP_CODES[image.wrap[0]],
            "wrapT": WRAP_CODES[image.wrap[1]],
        }
        texture = {"source": self._image_numbers[image.content], "sampler": self._add("samplers", sampler)}
        return self._add("textures", texture)


def _material(finish: Finish) -> Json:
    base = {"metallicFactor": finish.metallic, "roughnessFactor": finish.roughness}
    material: Json = {"pbrMetallicRoughness": base, "doubleSided": finish.has_back}
    if any(finish.emissive):
        material["emissiveFactor"] = np.clip(finish.emissive, 0, 1).tolist()
    return material if finish.is_lit else material | {"extensions": {_UNLIT: {}}}


def _by_image(
    mesh: PlainMesh, arrays: dict[str, Array], indices: Array
) -> Iterator[tuple[dict[str, Array], Array, SurfaceImage | None]]:
    """The vertices and indices that go with each of the mesh's images."""
    if not mesh.images or "texcoords" not in arrays:
        yield arrays, indices, None
        return
    bands = mesh.images.bands_of(arrays["texcoords"])[indices[:, 0]]
    arrays = arrays | {"texcoords": mesh.images.places(arrays["texcoords"])}
    for band in np.unique(bands).tolist():
        yield *without_unused(arrays, indices[bands == band]), mesh.images.images[band]


def _is_rotation_and_scale(linear: Array) -> bool:
    lengths = np.linalg.norm(linear, axis=0)
    return bool(lengths.all()) and np.allclose((linear / lengths).T @ (linear / lengths), np.eye(3), atol=1e-6)
