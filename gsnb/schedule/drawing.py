"""How a host draws stored vertices with a program's fragment stage. Blending, depth and stencil are the host's own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gsnb.schedule.modules import Module
from gsnb.schedule.vertex_layout import VertexLayout

# The uniform buffer at group 1, as `struct` packs it. draw_block.wgsl names its members.
DRAW_BLOCK_FORMAT = "16f 4I 2f 2f 4f"
# A point or a line as two triangles. Vertices 3 and 4 are the same corners as 2 and 1.
QUAD_VERTICES = 6
LEAST_SHADING_COST = 2.5  # of a `Deferral`: that of fetching and blending a primitive's corners


@dataclass(frozen=True, slots=True)
class DrawRequest:
    """All that the WGSL of a draw depends on, beside the program."""

    layout: VertexLayout
    topology: str
    bottom_up: bool = False  # row 0 of the target is the bottom of the picture
    srgb: bool = False
    opaque: bool = False
    has_depth: bool = True
    pick: bool = False
    transformed: bool = False
    as_quads: bool = False  # asked for; some programs need it anyway
    deferred: bool = False  # asked for; some programs cannot be
    depth_clamp: bool = False
    clamped_bias: tuple[float, ...] = ()  # factor and units: a device biases no depth that a shader writes
    clip_distances: bool = True
    locations: int = 14  # how many vec4s the device can interpolate
    # Whether the size of a pixel changes what any texture gives. If not, `texture()` takes no derivatives, which FXC
    # refuses in a loop that it cannot unroll.
    has_levels: bool = True
    # For a host that does not rearrange indices. The vertex stage then fetches for itself where it has to.
    may_turn: bool = True
    only_layer: int | None = None


@dataclass(frozen=True, slots=True)
class Deferral:
    """What a host needs to find the primitive that each pixel shows."""

    corner: str  # the WGSL of `stored_corner`, which visibility.wgsl describes
    # What shading a pixel takes beyond the rasteriser's way, in units of testing one pixel against one triangle.
    shading_cost: float
    has_strokes: bool = False  # whether lines and points are those of segment.wgsl, and not thin


@dataclass(frozen=True, slots=True, eq=False)
class Drawing:
    """The module's entry points are `gsnb_vertex` and `gsnb_fragment`.

    With `vertex_buffers`, the draw is indexed. With none, the vertex stage fetches for itself, from the vertices and
    the indices that follow the draw block in group 1.

    If it is `deferred`, the host binds those two as tables, finds the primitive that each pixel shows, and binds that
    table last. The draw is then one triangle over the whole viewport.
    """

    request: DrawRequest
    module: Module
    vertex_buffers: tuple[Mapping[str, Any], ...]  # GPUVertexBufferLayout
    topology: str  # GPUPrimitiveTopology
    vertices_per_primitive: int
    provoking: int  # the corner that gives a primitive its flat values
    turned: bool  # whether the indices must be turned so that this corner comes first
    writes_color: bool
    deferred: Deferral | None = None
