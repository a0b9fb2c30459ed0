"""The bytes of each mesh format. trimesh reads these, but it has no fast way to write lines, nor glTF in one file."""

from __future__ import annotations

import base64
import json
import struct
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.convert import PlainMesh
from gsnb.geometry.normals import unit_vectors

_ROWS_AT_ONCE = 65536  # of text, which bounds the memory for formatting it
_GLTF_MODES = {1: 0, 2: 1, 3: 4}
_GLTF_FLOAT, _GLTF_UINT, _GLTF_VERTICES, _GLTF_INDICES = 5126, 5125, 34962, 34963


def _obj(mesh: PlainMesh) -> Iterator[bytes]:
    vertices = mesh.positions if mesh.colors is None else np.hstack([mesh.positions, mesh.colors[:, :3]])
    texcoords, normals = (mesh.texcoords, mesh.normals) if mesh.corners == 3 else (None, None)
    for keyword, array in (("v", vertices), ("vt", texcoords), ("vn", normals)):
        if array is not None:
            yield from _text_rows(keyword + (" %.17g" if array.dtype == float else " %.9g") * array.shape[1], array)
    corner = "/".join("" if array is None else "%d" for array in (vertices, texcoords, normals)).rstrip("/")
    numbers = np.repeat(mesh.indices + 1, corner.count("%d"), axis=1)
    yield from _text_rows("plf"[mesh.corners - 1] + f" {corner}" * mesh.corners, numbers)


def _text_rows(row: str, array: Array) -> Iterator[bytes]:
    for start in range(0, len(array), _ROWS_AT_ONCE):
        rows = array[start : start + _ROWS_AT_ONCE]
        yield (f"{row}\n" * len(rows) % tuple(rows.ravel().tolist())).encode()


def _stl(mesh: PlainMesh) -> Iterator[bytes]:
    if mesh.corners != 3:
        kind = "points" if mesh.corners == 1 else "lines"
        raise DataError(f"path: an STL file holds only triangles, but these are {kind}. Save as .ply, .obj or .glb.")
    if mesh.origin is not None:
        raise DataError("path: STL holds float32, which would ruin positions so far from zero. Save as .ply or .glb.")
    corners = mesh.positions[mesh.indices]
    sides = (corners[:, 1:] - corners[:, :1]).astype(np.float64)
    normals = unit_vectors(np.cross(sides[:, 0], sides[:, 1]))
    yield struct.pack("<80sI", b"gsnb", len(corners))
    yield _records([("<f4", normals), ("<f4", corners), ("<u2", np.zeros(len(corners)))])


def _ply(mesh: PlainMesh) -> Iterator[bytes]:
    groups = [
        ("float", "<f4", "x y z", mesh.positions)
        if mesh.origin is None
        else ("double", "<f8", "x y z", mesh.positions),
        ("float", "<f4", "nx ny nz", mesh.normals),
        ("float", "<f4", "s t", mesh.texcoords),
        ("uchar", "u1", "red green blue alpha", mesh.byte_colors),
    ]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(mesh.positions)}"]
    header += [
        f"property {kind} {name}" for kind, _, names, array in groups if array is not None for name in names.split()
    ]
    elements = [[(dtype, array) for _, dtype, _, array in groups if array is not None]]
    if mesh.corners == 2:
        header += [f"element edge {len(mesh.indices)}", "property int vertex1", "property int vertex2"]
        elements.append([("<i4", mesh.indices)])
    elif mesh.corners == 3:
        header += [f"element face {len(mesh.indices)}", "property list uchar int vertex_indices"]
        elements.append([("u1", np.full(len(mesh.indices), 3)), ("<i4", mesh.indices)])
    yield "\n".join([*header, "end_header\n"]).encode()
    yield from map(_records, elements)


def _records(fields: list[tuple[str, Array]]) -> bytes:
    """The rows of several arrays, interleaved without padding."""
    layout = np.dtype([(f"f{i}", dtype, array.shape[1:]) for i, (dtype, array) in enumerate(fields)])
    return np.rec.fromarrays([array for _, array in fields], dtype=layout).tobytes()


def _gltf(mesh: PlainMesh) -> Iterator[bytes]:
    document, binary = _gltf_parts(mesh)
    for buffer in document.get("buffers", ()):
        buffer["uri"] = "data:application/octet-stream;base64," + base64.b64encode(binary).decode()
    yield json.dumps(document).encode()


def _glb(mesh: PlainMesh) -> Iterator[bytes]:
    document, binary = _gltf_parts(mesh)
    text = json.dumps(document).encode()
    chunks = {b"JSON": text + b" " * (-len(text) % 4)} | ({b"BIN\0": binary} if binary else {})
    size = 12 + sum(8 + len(chunk) for chunk in chunks.values())
    if size >= 2**32:
        raise DataError(f"path: a GLB file holds less than 4 GiB, but this one needs {size:,} bytes. Save as .ply.")
    yield struct.pack("<4sII", b"glTF", 2, size)
    for kind, chunk in chunks.items():
        yield struct.pack("<I4s", len(chunk), kind)
        yield chunk


def _gltf_parts(mesh: PlainMesh) -> tuple[dict[str, Any], bytes]:
    document: dict[str, Any] = {"asset": {"version": "2.0", "generator": "gsnb"}, "scene": 0, "scenes": [{}]}
    if not len(mesh.indices):  # glTF allows no empty accessor
        return document, b""
    texcoords = None if mesh.texcoords is None else mesh.texcoords * (1, -1) + (0, 1)  # glTF's v points down
    origin = np.zeros(3) if mesh.origin is None else mesh.origin
    positions = (mesh.positions - origin).astype(np.float32)
    named = {"POSITION": positions, "NORMAL": mesh.normals, "TEXCOORD_0": texcoords, "COLOR_0": mesh.colors}
    attributes = {name: array.astype("<f4") for name, array in named.items() if array is not None}
    primitive = {"mode": _GLTF_MODES[mesh.corners], "attributes": {name: i for i, name in enumerate(attributes)}}
    primitive["material"] = 0  # glTF's default is a rough metal, which looks black without an environment
    arrays = list(attributes.values())
    if mesh.corners > 1:
        primitive["indices"] = len(arrays)
        arrays.append(mesh.indices.astype("<u4").ravel())
    views, accessors, offset = [], [], 0
    for i, array in enumerate(arrays):
        is_index = array.ndim == 1
        target = _GLTF_INDICES if is_index else _GLTF_VERTICES
        component, shape = (_GLTF_UINT, "SCALAR") if is_index else (_GLTF_FLOAT, f"VEC{array.shape[1]}")
        views.append({"buffer": 0, "byteOffset": offset, "byteLength": array.nbytes, "target": target})
        accessors.append({"bufferView": i, "componentType": component, "count": len(array), "type": shape})
        offset += array.nbytes
    accessors[0] |= {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
    document |= {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "translation": origin.tolist()}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.6}}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": offset}],
    }
    return document, b"".join(array.tobytes() for array in arrays)


WRITERS: dict[str, Callable[[PlainMesh], Iterator[bytes]]] = {
    "obj": _obj,
    "stl": _stl,
    "ply": _ply,
    "glb": _glb,
    "gltf": _gltf,
}
