"""Tables: the integer storage textures that kernels read as arrays.

A software device fetches a texel several times as fast as it loads a vector from a storage buffer, and a texture can
be far larger than a storage binding.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from gsnb.schedule.types import UINT, Array
from gsnb.schedule.vertex_layout import VertexLayout

TABLE_WIDTH = 8192  # texels in one row of the texture
# By the words in a texel. Two words are four halves, since Direct3D 12 need not load rg32uint, nor OpenGL ES store it.
TABLE_FORMATS = {1: "r32uint", 2: "rgba16uint", 4: "rgba32uint"}
INPUT_TABLES = ("vertex_table", "instance_table", "index_table")
NO_FIELDS = VertexLayout.pack(())

# The count pass leaves a record of two words for each item that emits:
#     its place among its thread's items | its vertices << PLACE_BITS;  its primitives
# or where no item can emit more than SHORT_RECORD_EMITS, of one, which lavapipe stores in a third of the time:
#     its place | its vertices << PLACE_BITS | its primitives << PRIMITIVES_SHIFT
# and four totals for each thread:
#     vertices;  primitives;  records | stranded emits << PLACE_BITS;  dropped emits
PLACE_BITS = 9
PLACE_MASK = (1 << PLACE_BITS) - 1
PRIMITIVES_SHIFT = 21
SHORT_RECORD_EMITS = (1 << (32 - PRIMITIVES_SHIFT)) - 1
MAX_ITEMS_PER_THREAD = 1 << (PLACE_BITS - 1)
# For a patch, the record is whole texels of four words, and each patch has one:
#     4 outer levels;  2 inner levels;  its thread's vertices and primitives so far;  what the evaluation stage reads
PATCH_TOTALS_WORD = 6

TEXEL = f"""\
fn gsnb_texel(index: u32) -> vec2<u32> {{
    return vec2(index & {TABLE_WIDTH - 1}u, index >> {TABLE_WIDTH.bit_length() - 1}u);
}}

fn gsnb_from_halves(halves: vec4<u32>) -> vec2<u32> {{
    return halves.xz | (halves.yw << vec2(16u));
}}

fn gsnb_to_halves(words: vec2<u32>) -> vec4<u32> {{
    return (words.xxyy >> vec4(0u, 16u, 0u, 16u)) & vec4(0xffffu);
}}
"""


@dataclass(frozen=True, slots=True)
class InputFormat:
    """How the data lies in INPUT_TABLES. Each field is named after the shader input that it feeds."""

    vertices: VertexLayout
    instances: VertexLayout
    indices: VertexLayout | None  # None where the primitives take the vertices in order

    @property
    def widths(self) -> tuple[int, int, int]:
        return self.vertices.width, self.instances.width, self.indices.width if self.indices else 1


def table_type(width: int, access: str = "read") -> str:
    return f"texture_storage_2d<{TABLE_FORMATS[width]}, {access}>"


def index_layout(corners: int) -> VertexLayout:
    return VertexLayout.pack([("corners", Array(UINT, corners), None)])


def stored_indices(corners: int) -> VertexLayout:
    """Those of an output, which have no padding."""
    return replace(index_layout(corners), stride=corners)
