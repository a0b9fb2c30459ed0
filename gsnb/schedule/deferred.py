"""What the WGSL and the layout of every deferred `Drawing` start with. Only a software device draws so."""

from __future__ import annotations

from gsnb.schedule.drawing import DrawRequest
from gsnb.schedule.modules import FRAGMENT, VERTEX, GroupLayout, binding, kernel_source
from gsnb.schedule.tables import TEXEL, table_type
from gsnb.schedule.vertex_layout import VertexLayout


def table_kinds(layout: VertexLayout) -> tuple[str, str]:
    """Of the tables of an output's vertices and indices."""
    return f"table{layout.width}", "table1"


def table_source(layout: VertexLayout, group: int) -> str:
    return "\n".join(
        [
            f"@group({group}) @binding(1) var gsnb_vertices: {table_type(layout.width)};",
            f"@group({group}) @binding(2) var gsnb_indices: {table_type(1)};",
            constants_source(gsnb_STRIDE=layout.stride, gsnb_WIDTH=layout.width),
            TEXEL,
            kernel_source("output_tables"),
        ]
    )


def deferred_layout(layout: VertexLayout) -> GroupLayout:
    """Of group 1: the draw block, the two tables, and the visibility buffer."""
    tables = (binding(number, kind, FRAGMENT) for number, kind in enumerate((*table_kinds(layout), "table2"), 1))
    return binding(0, "uniform", VERTEX | FRAGMENT), *tables


def deferred_source(request: DrawRequest) -> str:
    """All but the type of the draw block, and the entry points."""
    constants = constants_source(gsnb_HAS_DEPTH=request.has_depth, gsnb_BOTTOM_UP=request.bottom_up)
    return "\n".join([table_source(request.layout, 1), constants, kernel_source("deferred")])


def constants_source(**values: int) -> str:
    """Each is a `bool` or a `u32`."""
    spelt = {name: str(value).lower() if isinstance(value, bool) else f"{value}u" for name, value in values.items()}
    return "".join(f"const {name} = {value};\n" for name, value in spelt.items())
