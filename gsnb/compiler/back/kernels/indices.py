"""How a write pass stores indices, where its strips differ in length. `gsnb_slot` is the next free primitive."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gsnb.compiler.back.kernels.builder import braced
from gsnb.compiler.back.kernels.strips import completes_primitive
from gsnb.compiler.plan import Plan
from gsnb.schedule.pattern import ODD_CORNERS


class IndexStores(NamedTuple):
    bindings: Sequence[str] = ()
    before: Sequence[str] = ()
    on_vertex: Sequence[str] = ()
    after: Sequence[str] = ()


def index_stores(plan: Plan, packs: bool) -> IndexStores:
    """With `packs`, triangles are stored four indices at a time."""
    if plan.strip_length is not None:
        return IndexStores()
    corners = plan.geometry.corners
    width = {2: 2, 3: 4 if packs else 1}.get(corners, 1)
    element = "u32" if width == 1 else f"vec{width}<u32>"

    def store(slot: str, values: Sequence[str]) -> list[str]:
        if width == 2:
            return [f"gsnb_indices[{slot}] = vec2({', '.join(values)});"]
        words = [f"{slot} * {corners}u + {corner}u" for corner in range(corners)]
        places = [f"[({word}) >> 2u][({word}) & 3u]" if width == 4 else f"[{word}]" for word in words]
        return [f"gsnb_indices{place} = {value};" for place, value in zip(places, values, strict=True)]

    before, after = [], []
    stores = store("gsnb_slot", _corners(plan))
    if width == 4:
        # A vector holds parts of two triangles. Those at a thread's ends may be shared, and are stored word by word.
        before = ["var gsnb_opening = vec3(0u);", "var gsnb_previous = vec3(0u);"]
        stores = [f"let gsnb_triangle = vec3({', '.join(_corners(plan))});", *_PACKED_STORE]
        ends = (("gsnb_start.y", "gsnb_opening"), ("(gsnb_slot - 1u)", "gsnb_previous"))
        lines = [line for slot, name in ends for line in store(slot, [f"{name}.{axis}" for axis in "xyz"])]
        after = braced("if gsnb_slot > gsnb_start.y", lines)
    return IndexStores(
        [f"@group(3) @binding(1) var<storage, read_write> gsnb_indices: array<{element}>;"],
        before,
        braced(f"if {completes_primitive(plan.geometry)}", [*stores, "gsnb_slot += 1u;"]),
        after,
    )


_PACKED_STORE = (
    "let gsnb_phase = gsnb_slot & 3u;",
    "var gsnb_four = vec4(gsnb_previous, gsnb_triangle.x);",
    "gsnb_four = select(gsnb_four, vec4(gsnb_previous.yz, gsnb_triangle.xy), gsnb_phase == 2u);",
    "gsnb_four = select(gsnb_four, vec4(gsnb_previous.z, gsnb_triangle), gsnb_phase == 3u);",
    "if gsnb_phase != 0u && gsnb_slot > gsnb_start.y { gsnb_indices[gsnb_slot * 3u / 4u] = gsnb_four; }",
    "gsnb_opening = select(gsnb_opening, gsnb_triangle, gsnb_slot == gsnb_start.y);",
    "gsnb_previous = gsnb_triangle;",
)


def _corners(plan: Plan) -> list[str]:
    """The primitive that ends at `gsnb_cursor`."""
    in_order = [f"gsnb_cursor - {back}u" if back else "gsnb_cursor" for back in reversed(range(plan.geometry.corners))]
    if plan.geometry.output != "triangle_strip":
        return in_order
    odd = [in_order[corner] for corner in ODD_CORNERS[plan.provoking]]
    return [
        a if a == b else f"select({a}, {b}, gsnb_strip_length % 2u == 0u)" for a, b in zip(in_order, odd, strict=True)
    ]
