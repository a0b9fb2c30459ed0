"""The vertices and indices that every input primitive yields, where that does not depend on the data."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gsnb.compiler.ir.shader import GeometryLayout

Words: TypeAlias = NDArray[np.uint32]

# Which corners of an odd triangle of a strip stand where. Both orders keep the winding.
ODD_CORNERS = {"last": (1, 0, 2), "first": (0, 2, 1)}


@dataclass(frozen=True)
class Pattern:
    indices: Words  # one row for each primitive
    emits: NDArray[np.intp]  # for each stored vertex, the first emit that makes it
    dropped: int = 0
    stranded: int = 0

    @property
    def vertex_count(self) -> int:
        return len(self.emits)

    @cached_property
    def key(self) -> tuple[bytes, int, int]:
        """Equal for patterns that give the same index buffer."""
        return self.indices.tobytes(), self.indices.shape[1], self.vertex_count


def strip_primitives(strips: NDArray[np.integer], layout: GeometryLayout, provoking: str = "last") -> NDArray[np.intp]:
    """The emits of each primitive, in OpenGL's order. `strips` numbers each emit's strip, and never falls."""
    corners = layout.corners
    places = np.arange(len(strips)) - np.searchsorted(strips, strips)
    completes = places % corners == corners - 1 if layout.is_list else places >= corners - 1
    primitives = np.flatnonzero(completes)[:, None] + np.arange(1 - corners, 1)
    if layout.output == "triangle_strip":
        odd = places[completes] % 2 == 1
        primitives[odd] = primitives[odd][:, ODD_CORNERS[provoking]]
    return primitives


def find_pattern(
    strips: NDArray[np.integer], keys: Words | None, layout: GeometryLayout, provoking: str, dropped: int = 0
) -> Pattern:
    """Emits with equal rows of `keys` become one vertex. Vertices are grouped by the first column of their key."""
    primitives = strip_primitives(strips, layout, provoking)
    used = np.unique(primitives)
    slots = np.zeros(len(strips), np.uint32)
    if keys is None or not len(used):
        emits, slots[used] = used, np.arange(len(used))
    else:
        rows = np.ascontiguousarray(keys[used])
        _, first, inverse = np.unique(rows.view(f"V{rows.strides[0]}").ravel(), return_index=True, return_inverse=True)
        order = np.lexsort((first, rows[first, 0]))
        emits, slots[used] = used[first[order]], np.argsort(order)[inverse]
    return Pattern(slots[primitives], emits, dropped, len(strips) - len(used))
