"""Which of a program's outputs are the positions, normals, colours and so on that a material draws."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import wgpu

from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import match_attribute
from gsnb.runtime.output import Output
from gsnb.schedule.interface import Interface
from gsnb.schedule.types import Array, Scalar, Vector, scalar_count
from gsnb.schedule.vertex_layout import VertexLayout

PRIMITIVE_TOPOLOGY = {"points": "point-list", "lines": "line-list", "triangles": "triangle-list"}

# For each attribute of a pygfx geometry: the names that an output may go by, and its least number of floats.
_WANTED = {
    "positions": (("gl_Position", "positions"), 2),
    "normals": (("normals",), 3),
    "colors": (("colors",), 3),
    "texcoords": (("texcoords",), 1),
    "sizes": (("gl_PointSize", "sizes", "size"), 1),
    "tangents": (("tangents", "tangent"), 4),
    "rotations": (("rotations", "rotation"), 1),
    "edge_colors": (("edge_colors", "edge_color"), 3),
    "texcoords1": (("texcoords1",), 2),
}


@dataclass(frozen=True, slots=True)
class Column:
    """Up to four floats in each vertex. The offset counts words."""

    offset: int
    width: int
    is_flat: bool

    def vertex_attribute(self, location: int) -> dict[str, Any]:
        return {"format": f"float32x{self.width}", "offset": 4 * self.offset, "shader_location": location}


@functools.lru_cache(maxsize=64)
def find_columns(layout: VertexLayout) -> Mapping[str, Column]:
    """The outputs that have a meaning for materials, by the name of pygfx's geometry attribute."""
    floats = {}
    for field in layout.fields:
        # Of an array, such as gl_TexCoord, the first element counts.
        value_type = field.type.element if isinstance(field.type, Array) else field.type
        if isinstance(value_type, Scalar | Vector) and value_type.kind == "float":
            is_flat = field.varying is not None and field.varying.interpolation == "flat"
            name = (field.varying and field.varying.system) or field.name
            floats[name] = Column(field.offset, scalar_count(value_type), is_flat)
    found = {}
    for attribute, (names, least) in _WANTED.items():
        if match := match_attribute(names, [name for name, column in floats.items() if column.width >= least]):
            found[attribute] = floats[match]
    return found


def expected_columns(interface: Interface, data: Primitives | str) -> tuple[str, frozenset[str]]:
    """The topology and the columns that a program will give, for some data or for any of a topology."""
    primitive = data if isinstance(data, str) else data.primitive
    columns = frozenset(
        find_columns(VertexLayout.pack((each.name, each.type, each.varying) for each in interface.outputs))
    )
    if not (interface.source("vertex") or interface.geometry or isinstance(data, str)) and data.find("colors") is None:
        columns -= {"colors"}  # passed through from nothing, so all white
    topology = interface.geometry.topology if interface.geometry else primitive.removesuffix("_adjacency")
    return topology, columns & {"colors", "sizes"}


def draw_indexed(render_pass: wgpu.GPURenderPassEncoder, output: Output) -> None:
    """Draws straight from the output's buffers, with the pipeline that is set."""
    for part in output.parts:
        render_pass.set_vertex_buffer(0, part.vertices)
        render_pass.set_index_buffer(part.indices, "uint32")
        render_pass.draw_indexed(part.primitive_count * output.corners)
