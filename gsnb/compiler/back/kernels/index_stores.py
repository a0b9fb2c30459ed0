"""The lines with which a data plan's write pass stores indices, where strips differ in length.

`gsnb_slot` is the next free primitive. A vector of four indices may end in the next strip's first primitive, even in
another thread's. That one always takes the next vertices in order, so it is known beforehand.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gsnb.compiler.back.kernels.builder import repeat_while
from gsnb.compiler.back.kernels.output_buffers import OutputBuffer
from gsnb.compiler.back.kernels.strips import completes_primitive
from gsnb.compiler.back.module import braced
from gsnb.compiler.plan import Plan
from gsnb.schedule.pattern import ODD_CORNERS
from gsnb.schedule.steps import WorkShape

_FOUR = [f"gsnb_four.{axis}" for axis in "xyzw"]


class IndexStores(NamedTuple):
    bindings: Sequence[str] = ()
    before: Sequence[str] = ()
    on_vertex: Sequence[str] = ()
    on_strip_end: Sequence[str] = ()
    after: Sequence[str] = ()


def stores_by_vertex(plan: Plan, shape: WorkShape) -> IndexStores:
    """Each emit stores the primitive that it finishes."""
    corners, before, after = _corners(plan), [], []
    if len(corners) == 3 and shape.packs_indices:
        buffer = OutputBuffer("indices", 4, shape.pairs_words)
        before = ["var gsnb_previous = vec3(0u);"]
        stores = _packed_store(buffer, f"vec3({', '.join(corners)})")
        after = braced("", _packed_store(buffer, "gsnb_cursor + vec3(0u, 1u, 2u)"))
    else:
        buffer = OutputBuffer("indices", len(corners), shape.pairs_words)
        stores = buffer.store("gsnb_slot", corners)
    on_vertex = braced(f"if {_is_due(plan)}", [*stores, "gsnb_slot += 1u;"])
    return IndexStores([buffer.declaration()], before, on_vertex, after=after)


def stores_by_strip(plan: Plan, shape: WorkShape) -> IndexStores:
    """A loop at each strip's end stores the vectors that start in the strip.

    lavapipe never skips a branch, so stores at each emit would cost as much while the indices are kept.
    """
    buffer, corners = OutputBuffer("indices", 4, shape.pairs_words), plan.geometry.corners
    even = tuple(range(corners))
    odd = ODD_CORNERS[plan.provoking] if corners == 3 else even

    def offsets(first: Sequence[int], second: Sequence[int]) -> str:
        """The corners of a primitive and of the next, from the former's first vertex, in four bits each."""
        within, at_end = (*first, *(1 + corner for corner in second)), (*first, *(corners + corner for corner in even))
        words = (sum(offset << 4 * place for place, offset in enumerate(each)) for each in (within, at_end))
        return f"select({', '.join(f'{word:#x}u' for word in words)}, gsnb_nth + 1u == gsnb_in_strip)"

    one_vector = [
        "let gsnb_word = 4u * gsnb_vector - gsnb_first_word;",
        f"let gsnb_nth = gsnb_word / {corners}u;",
        f"let gsnb_offsets = select({offsets(even, odd)}, {offsets(odd, even)}, (gsnb_nth & 1u) == 1u);",
        f"let gsnb_wanted = vec4(gsnb_offsets >> (4u * (gsnb_word - {corners}u * gsnb_nth))) >> vec4(0u, 4u, 8u, 12u);",
        "let gsnb_four = (gsnb_cursor - gsnb_strip_length + gsnb_nth) + (gsnb_wanted & vec4(15u));",
        *buffer.store("gsnb_vector", _FOUR),
    ]
    on_strip_end = [
        f"let gsnb_in_strip = select(0u, gsnb_strip_length - {corners - 1}u, {_is_due(plan)});",
        f"let gsnb_first_word = {corners}u * gsnb_slot;",
        "gsnb_slot += gsnb_in_strip;",
        "var gsnb_vector = (gsnb_first_word + 3u) / 4u;",
        *repeat_while(f"4u * gsnb_vector < {corners}u * gsnb_slot", one_vector, "gsnb_vector += 1u;"),
    ]
    return IndexStores([buffer.declaration()], on_strip_end=braced("", on_strip_end))


def _is_due(plan: Plan) -> str:
    return f"{completes_primitive(plan.geometry)} && gsnb_job.has_indices == 0u"


def _packed_store(buffer: OutputBuffer, triangle: str) -> list[str]:
    """Four triangles fill three vectors. Stores the one that starts in the triangle before, if there is one."""
    return [
        f"let gsnb_triangle = {triangle};",
        "let gsnb_phase = gsnb_slot & 3u;",
        "var gsnb_four = vec4(gsnb_previous, gsnb_triangle.x);",
        "gsnb_four = select(gsnb_four, vec4(gsnb_previous.yz, gsnb_triangle.xy), gsnb_phase == 2u);",
        "gsnb_four = select(gsnb_four, vec4(gsnb_previous.z, gsnb_triangle), gsnb_phase == 3u);",
        *braced("if gsnb_phase != 0u && gsnb_slot > gsnb_start.y", buffer.store("gsnb_slot * 3u / 4u", _FOUR)),
        "gsnb_previous = gsnb_triangle;",
    ]


def _corners(plan: Plan) -> list[str]:
    """The primitive that ends at `gsnb_cursor`."""
    in_order = [f"gsnb_cursor - {back}u" if back else "gsnb_cursor" for back in reversed(range(plan.geometry.corners))]
    if plan.geometry.output != "triangle_strip":
        return in_order
    odd = [in_order[corner] for corner in ODD_CORNERS[plan.provoking]]
    return [
        a if a == b else f"select({a}, {b}, gsnb_strip_length % 2u == 0u)" for a, b in zip(in_order, odd, strict=True)
    ]
