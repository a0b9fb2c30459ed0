"""PLY: what its elements and properties mean, by the names that programs give them."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import LARGEST_FLOAT, Array, columns, pieces, records
from gsnb.geometry.formats.ply_elements import Element, read_elements
from gsnb.geometry.formats.submeshes import Submesh, checked_indices, unit_colors
from gsnb.geometry.plain_mesh import PlainMesh, byte_colors
from gsnb.geometry.polygons import segments, triangulate
from gsnb.geometry.roles import attribute_role
from gsnb.geometry.sharing import with_corner_values
from gsnb.geometry.topologies import RESTART, assemble

# The first spelling of each role is the one that is written, unless an attribute has one of its names.
_SPELLINGS = {
    "positions": ("x y z", "x y"),
    "normals": ("nx ny nz", "normal_x normal_y normal_z"),
    "texcoords": ("s t", "u v", "texture_u texture_v", "texture_s texture_t"),
    "colors": (
        "red green blue alpha",
        "red green blue",
        "r g b a",
        "r g b",
        "diffuse_red diffuse_green diffuse_blue diffuse_alpha",
        "diffuse_red diffuse_green diffuse_blue",
    ),
}
_VERTEX_LISTS = ("vertex_indices", "vertex_index")
_TYPE_NAMES = {"u1": "uchar", "<i4": "int", "<u4": "uint", "<f4": "float", "<f8": "double"}


def read_ply(file: Path) -> Iterator[Submesh]:
    elements = read_elements(file.read_bytes())
    vertices = _attributes(elements.get("vertex", Element("vertex", 0)))
    if "positions" not in vertices:
        raise DataError("it has no element 'vertex' with the properties x, y and z.")
    readers = {"face": _faces_or_edges, "tristrips": _strips, "edge": _faces_or_edges}
    found = [name for name in readers if name in elements and elements[name].count]
    for name in found:
        yield readers[name](elements[name], vertices)
    if not found:
        for element in elements.values():
            if element.count and element.name != "range_grid" and element.lengths.keys() & _VERTEX_LISTS:
                raise DataError(f"its vertices are joined by {element.name!r}, but only 'face' and 'edge' are known.")
        yield Submesh.unindexed(vertices, 1)


def _attributes(element: Element) -> dict[str, Array]:
    """The properties that make up a role, and all other single numbers under their own names."""
    names = {name.lower(): name for name in element.properties if name not in element.lengths}
    attributes, taken = {}, set(element.lengths)
    for role, spellings in _SPELLINGS.items():
        if spelling := next((words for words in map(str.split, spellings) if names.keys() >= set(words)), None):
            taken.update(own := [names[word] for word in spelling])
            attributes[role] = np.column_stack([element.values[name] for name in own])
            if role == "colors":
                attributes[role] = _colors(attributes[role], [element.properties[name].dtype for name in own])
    if (positions := attributes.get("positions")) is not None:
        attributes["positions"] = np.pad(positions, ((0, 0), (0, 3 - positions.shape[1])))
    rest = {
        name: _scalars(element.values[name], each.dtype)
        for name, each in element.properties.items()
        if name not in taken
    }
    others = {unquote(name): array for name, array in _stacked(rest).items()}
    return attributes | {name: array for name, array in others.items() if not attribute_role(name)}


def _stacked(properties: dict[str, Array]) -> dict[str, Array]:
    """With `wind[0]`, `wind[1]` and so on joined into one array `wind`. A matrix has two such indices."""
    stacked, groups = dict(properties), dict[str, list[str]]()
    for word in properties:
        if match := re.fullmatch(r"([^\[]+)(\[\d{1,6}\]){1,3}", word):
            groups.setdefault(match[1], []).append(word)
    for name, words in groups.items():
        shape = tuple(int(index) + 1 for index in re.findall(r"\[(\d+)", words[-1]))
        is_attribute = name not in properties and (len(shape) == 1 or shape[-1] <= 4)
        if is_attribute and len(words) == math.prod(shape) and words == _indexed(name, shape):
            stacked[name] = np.column_stack([stacked.pop(word) for word in words]).reshape(-1, *shape)
    return stacked


def _indexed(name: str, shape: tuple[int, ...]) -> list[str]:
    return [name + "".join(f"[{index}]" for index in place) for place in np.ndindex(shape)]


def _colors(values: Array, dtypes: list[np.dtype[np.generic]]) -> Array:
    full = [255 if dtype.kind in "iu" else 1 for dtype in dtypes]
    if dtypes[0].kind in "iu" and values[:, :3].max(initial=0) > 255:
        full = [65535 if values[:, channel].max() > 255 or channel < 3 else top for channel, top in enumerate(full)]
    return unit_colors(columns(values, (0,) * len(full)) / np.array(full, np.float32))


def _scalars(values: Array, declared: np.dtype[np.generic]) -> Array:
    """In a form that `Primitives` takes, so that no unused property stops a file from loading."""
    if declared.kind in "iu" and declared.itemsize <= 4:
        with np.errstate(invalid="ignore"):
            whole = values.astype(declared)
        if np.array_equal(whole, values):
            return whole
    floats = values if values.dtype.kind == "f" else values.astype(np.float64)
    return np.where(np.abs(floats) > LARGEST_FLOAT, np.copysign(np.inf, floats), floats)


def _vertex_list(element: Element) -> tuple[Array, Array]:
    """The vertices of all rows, end to end, and how many each row has."""
    if element.name.lower() == "edge" and element.values.keys() >= {"vertex1", "vertex2"} and not element.lengths:
        ends = np.column_stack([element.values["vertex1"], element.values["vertex2"]])
        return ends.ravel(), np.full(element.count, 2)
    for name in element.lengths:
        if name.lower() in _VERTEX_LISTS:
            return element.values[name], element.lengths[name]
    raise DataError(f"its element {element.name!r} has no list 'vertex_indices'.")


def _strips(element: Element, vertices: dict[str, Array]) -> Submesh:
    numbers, sizes = _vertex_list(element)
    checked_indices(numbers[numbers != -1], len(vertices["positions"]), "a strip")
    stream = np.insert(numbers.astype(np.int64), np.cumsum(sizes), -1) & RESTART
    return Submesh(vertices, assemble("triangle_strip", stream.astype(np.uint32)))


def _faces_or_edges(element: Element, vertices: dict[str, Array]) -> Submesh:
    """With the values that the faces or edges hold, for themselves or for each of their corners."""
    numbers, sizes = _vertex_list(element)
    is_face = element.name.lower() == "face"
    numbers = checked_indices(numbers, len(vertices["positions"]), "a face" if is_face else "an edge")
    rows = triangulate(vertices["positions"], numbers, sizes) if is_face else segments(sizes)
    own, corner_values = _attributes(element), dict[str, Array]()
    for role in ("normals", "colors"):
        # MeshLab writes colours for the vertices too, all alike, when only the faces are painted.
        if role in own and (role not in vertices or (vertices[role] == vertices[role][:1]).all()):
            corner_values[role] = own[role].repeat(sizes, axis=0)[rows.ravel()]
    if "texcoord" in element.lengths and (lengths := element.lengths["texcoord"]).any():
        if ((lengths != 2 * sizes) & (lengths != 0)).any():
            raise DataError(f"a {element.name}'s list 'texcoord' does not have two numbers for each corner.")
        texcoords = np.zeros((len(numbers), 2))
        texcoords[np.repeat(lengths > 0, sizes)] = element.values["texcoord"].reshape(-1, 2)
        corner_values["texcoords"] = texcoords[rows.ravel()]
    return Submesh(*with_corner_values(vertices, numbers[rows], corner_values))


def write_ply(mesh: PlainMesh) -> Iterator[bytes]:
    names = _property_names(mesh)
    types = {name: mesh.arrays[name].dtype.newbyteorder("<").str for name in names}
    if mesh.origin.any():
        types["positions"] = "<f8"
    if "colors" in types:
        types["colors"] = "u1"
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {mesh.vertex_count}"]
    header += [f"property {_TYPE_NAMES[types[name]]} {word}" for name, words in names.items() for word in words]
    if mesh.corners == 2:
        header += [f"element edge {len(mesh.indices)}", "property int vertex1", "property int vertex2"]
    elif mesh.corners == 3:
        header += [f"element face {len(mesh.indices)}", "property list uchar int vertex_indices"]
    yield "\n".join([*header, "end_header\n"]).encode()
    for piece in pieces(mesh.vertex_count):
        rows = {role: array[piece] for role, array in mesh.arrays.items()} | {"positions": mesh.true_positions(piece)}
        if "colors" in rows:
            rows["colors"] = byte_colors(rows["colors"])
        yield records(*((dtype, rows[role]) for role, dtype in types.items()))
    for piece in pieces(len(mesh.indices) if mesh.corners > 1 else 0):
        indices = mesh.indices[piece]
        lengths = [("u1", np.full(len(indices), 3))] if mesh.corners == 3 else []
        yield records(*lengths, ("<i4", indices))


def _property_names(mesh: PlainMesh) -> dict[str, list[str]]:
    """The properties of each array. A name that PLY cannot hold, or that would be misread, is percent-encoded."""
    others = {name: array.shape[1:] for name, array in mesh.arrays.items() if name not in _SPELLINGS}
    lowered = {name.lower() for name in others}
    names = {role: _free_spelling(role, lowered) for role in _SPELLINGS if role in mesh.arrays}
    present = lowered.union(*names.values())
    spellings = (spelling.split() for each in _SPELLINGS.values() for spelling in each)
    reserved = {word for words in spellings if present.issuperset(words) for word in words}
    for name, shape in others.items():
        word = f"%{ord(name[0]):02X}{name[1:]}" if name.lower() in reserved else quote(name)
        names[name] = _indexed(word, shape)
    return names


def _free_spelling(role: str, taken: Collection[str]) -> list[str]:
    """Only texture coordinates have several spellings that are widely read. Their `t` is also a name for time."""
    spellings = [spelling.split() for spelling in _SPELLINGS[role][: None if role == "texcoords" else 1]]
    return next((words for words in spellings if set(words).isdisjoint(taken)), spellings[0])
