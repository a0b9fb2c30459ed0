"""OpenGL's draw modes, and primitive assembly: which vertices a geometry shader sees, and in what order.

An index stream is cut into runs at each restart. Each mode says how many primitives a run of a given length holds,
and where in its run each corner of the i-th primitive lies. Triangles are ordered as OpenGL orders them under its
default, the last-vertex provoking convention.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.arrays import pieces

RESTART = 0xFFFFFFFF
MAX_PATCH_SIZE = 32
_ROWS_IN_CACHE = 8192  # so many are assembled at a time

Indices = NDArray[np.uint32]
Offsets = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class DrawMode:
    """One way to read a run of vertices."""

    primitive: str  # what a geometry shader receives
    group: int | None  # vertices in each independent primitive; None for strips, fans and loops
    count: Callable[[Offsets], Offsets]  # run lengths -> primitives in each
    corners: Callable[[Offsets, Offsets], Sequence[Offsets]]  # (number in run, primitives in run) -> places in run


def _list(primitive: str, size: int) -> DrawMode:
    return DrawMode(primitive, size, lambda n: n // size, lambda i, _: [size * i + k for k in range(size)])


def _line_strip(primitive: str, size: int) -> DrawMode:
    return DrawMode(primitive, None, lambda n: n - size + 1, lambda i, _: [i + k for k in range(size)])


def _quad_corners(i: Offsets, _: Offsets) -> list[Offsets]:
    # Both halves end on the quad's fourth vertex, which is the one that gives a quad its flat values.
    first, half = i // 2 * 4, i & 1
    return [first + half, first + half + 1, first + 3]


def _quad_strip_corners(i: Offsets, _: Offsets) -> list[Offsets]:
    first, half = i // 2 * 2, i & 1
    return [first + 2 * (1 - half), first + half, first + 3]


def _strip_adjacency_corners(i: Offsets, total: Offsets) -> list[Offsets]:
    odd = i & 1 == 1
    behind = np.where(i == 0, 1, 2 * i - 2)
    ahead = np.where(i == total - 1, 2 * i + 5, 2 * i + 6)
    beside = 2 * i + 3
    first, second = 2 * i + 2 * odd, 2 * i + 2 * ~odd
    return [first, behind, second, np.where(odd, beside, ahead), 2 * i + 4, np.where(odd, ahead, beside)]


DRAW_MODES = {
    "points": _list("points", 1),
    "lines": _list("lines", 2),
    "line_strip": _line_strip("lines", 2),
    "line_loop": DrawMode("lines", None, lambda n: n * (n > 1), lambda i, total: [i, (i + 1) % total]),
    "triangles": _list("triangles", 3),
    "triangle_strip": DrawMode("triangles", None, lambda n: n - 2, lambda i, _: [i + (i & 1), i + 1 - (i & 1), i + 2]),
    "triangle_fan": DrawMode("triangles", None, lambda n: n - 2, lambda i, _: [0 * i, i + 1, i + 2]),
    "quads": DrawMode("triangles", 4, lambda n: n // 4 * 2, _quad_corners),
    "quad_strip": DrawMode("triangles", None, lambda n: n // 2 * 2 - 2, _quad_strip_corners),
    # A polygon's flat values come from its first vertex, so that one goes last.
    "polygon": DrawMode("triangles", None, lambda n: n - 2, lambda i, _: [i + 1, i + 2, 0 * i]),
    "lines_adjacency": _list("lines_adjacency", 4),
    "line_strip_adjacency": _line_strip("lines_adjacency", 4),
    "triangles_adjacency": _list("triangles_adjacency", 6),
    "triangle_strip_adjacency": DrawMode("triangles_adjacency", None, lambda n: n // 2 - 2, _strip_adjacency_corners),
}


def draw_mode(topology: str, patch_size: int | None = None) -> DrawMode:
    return _list("patches", patch_size or 1) if topology == "patches" else DRAW_MODES[topology]


def assemble(topology: str, stream: Indices, patch_size: int | None = None) -> Indices:
    """The vertices of each primitive, a row each. Vertices left over at the end of a run are ignored."""
    mode = draw_mode(topology, patch_size)
    restarts = np.flatnonzero(stream == RESTART)
    if mode.group and mode.primitive == topology and not len(restarts):
        return stream[: len(stream) // mode.group * mode.group].reshape(-1, mode.group)
    starts = np.append(0, restarts + 1)
    counts = np.maximum(mode.count(np.append(restarts, len(stream)) - starts), 0)
    stops = np.cumsum(counts)  # of each run's rows
    firsts = stops - counts
    rows = np.empty((stops[-1], len(mode.corners(counts[:0], counts[:0]))), stream.dtype)
    for piece in pieces(len(rows), _ROWS_IN_CACHE):
        low, high = np.searchsorted(stops, (piece.start, piece.stop - 1), "right")
        runs = slice(low, high + 1)
        shares = np.minimum(stops[runs], piece.stop) - np.maximum(firsts[runs], piece.start)
        start, first, total = (each[runs].repeat(shares) for each in (starts, firsts, counts))
        for corner, place in enumerate(mode.corners(np.arange(piece.start, piece.stop) - first, total)):
            rows[piece, corner] = stream.take(start + place)
    return rows


def provoking_first(topology: str, stream: Indices) -> Indices:
    """The triangles of a strip or a fan, turned so that each starts as it does in Vulkan and Direct3D."""
    places = assemble(topology, np.where(stream == RESTART, stream, np.arange(len(stream), dtype=np.uint32)))
    turned = (places[:, 0] > places[:, 1]) | (topology == "triangle_fan")
    return stream[np.where(turned[:, None], np.roll(places, -1, axis=1), places)]


def faces(topology: str, stream: Indices) -> Indices:
    """As `assemble`, but quads stay whole, and adjacent vertices are left out."""
    rows = assemble(topology, stream)
    if topology == "quads":
        return np.column_stack([rows[0::2, 0], rows[1::2]])
    if topology == "quad_strip":
        return np.column_stack([rows[1::2], rows[0::2, 0]])
    if topology.endswith("_adjacency"):
        return rows[:, 1:3] if topology.startswith("line") else rows[:, ::2]
    return rows


def outlines(topology: str, stream: Indices) -> Indices:
    """The sides of each face, a row each, without the diagonals that cut quads and polygons into triangles."""
    if topology == "polygon":
        return assemble("line_loop", stream)
    return sides(faces(topology, stream))


def sides(rows: Indices) -> Indices:
    return np.stack([rows, np.roll(rows, -1, axis=1)], axis=2).reshape(-1, 2)
