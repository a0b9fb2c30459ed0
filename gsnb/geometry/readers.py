"""Reading mesh files with trimesh, and heading off the cases in which it would misread one without a word."""

from __future__ import annotations

import io
import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array

_GLB_HEADER = struct.Struct("<4sIII4s")  # "glTF", version, size of the file, size of the JSON, "JSON"
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}


def read_parts(file: Path, file_type: str) -> Iterator[tuple[Any, Array]]:
    """Each trimesh mesh or point cloud in the file, with the matrix that puts it in its place."""
    import trimesh

    content = _PREPARERS.get(file_type, bytes)(file.read_bytes())
    resolver = trimesh.resolvers.FilePathResolver(str(file)) if file_type in ("gltf", "glb") else None
    scene = trimesh.load_scene(io.BytesIO(content), file_type=file_type, resolver=resolver, process=False)
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        if isinstance(geometry := scene.geometry[name], trimesh.Trimesh | trimesh.PointCloud):
            _check_complete(geometry)
            yield geometry, transform


def _obj(content: bytes) -> bytes:
    """trimesh skips a statement that is indented or has a tab after its keyword."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="replace").read()
    return re.sub(r"\n +", "\n", re.sub(r"#.*", "", text).replace("\t", " ")).encode()


def _ply(content: bytes) -> bytes:
    """trimesh trips over blank lines in the header, and comments that are not UTF-8."""
    header, end, body = content.partition(b"end_header")
    if not end:
        raise DataError("it has no 'end_header' line.")
    return re.sub(rb"(?m)^[ \t]*(comment.*|obj_info.*|\r?)\n", b"", header) + end + body


def _gltf(content: bytes) -> bytes:
    """trimesh reads texture coordinates only where there is a material. A plain one also spares loading images."""
    document = json.loads(content)
    if compressions := _COMPRESSIONS.intersection(document.get("extensionsRequired", ())):
        raise DataError(f"it is compressed with {min(compressions)}. Export it without compression.")
    document |= {"materials": [{}], "images": [], "textures": []}
    for mesh in document.get("meshes", ()):
        for primitive in mesh["primitives"]:
            primitive["material"] = 0
    return json.dumps(document).encode()


def _glb(content: bytes) -> bytes:
    if not content.startswith(b"glTF"):
        raise DataError("it does not start with 'glTF'.")
    magic, version, size, text_size, kind = _GLB_HEADER.unpack_from(content)
    if len(content) < size:
        raise DataError(f"its header promises {size:,} bytes, but it has {len(content):,}.")
    end = _GLB_HEADER.size + text_size
    text = _gltf(content[_GLB_HEADER.size : end])
    text += b" " * (-len(text) % 4)
    return _GLB_HEADER.pack(magic, version, size - text_size + len(text), len(text), kind) + text + content[end:]


def _check_complete(geometry: Any) -> None:
    """Refuses a text PLY file that was cut short, which trimesh reads as far as it goes."""
    for name, element in geometry.metadata.get("_ply_raw", {}).items():
        if isinstance(table := element.get("data"), dict):
            rows = min(map(len, table.values()), default=0)
            if rows < element["length"]:
                raise DataError(f"its header promises {element['length']} rows of {name!r}, but it has {rows}.")


_PREPARERS = {"obj": _obj, "ply": _ply, "gltf": _gltf, "glb": _glb}
