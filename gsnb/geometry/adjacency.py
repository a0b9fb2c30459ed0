"""Building the neighbours that `lines_adjacency` and `triangles_adjacency` shaders read, from plain primitives.

`place` gives each vertex's welded identity (see `welding.weld`). The results name the caller's own vertices, so a
neighbour across a seam keeps its own attributes.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.topologies import Indices
from gsnb.geometry.welding import edge_keys, is_collapsed, sorted_groups


def triangle_adjacency(triangles: Indices, place: Indices) -> Indices:
    """Rows of six: each corner, then the far corner of the triangle across the edge that starts there.

    An edge with no neighbour gets its own triangle's far corner. That neighbour is the triangle turned over, so the
    rim of an open mesh is always a silhouette. A collapsed triangle has no neighbours and is nobody's. Where more
    than two triangles meet at an edge, those that run along it in opposite directions are paired off in order.
    """
    welded = place[triangles]
    start, end = welded.ravel(), np.roll(welded, -1, axis=1).ravel()
    far = np.roll(triangles, -2, axis=1).ravel()
    sound = np.flatnonzero(np.repeat(~is_collapsed(welded), 3))
    start, end = start[sound], end[sound]
    one, other = sound[_pairs(edge_keys(start, end), start < end)]
    across = far.copy()
    across[one], across[other] = far[other], far[one]
    return np.stack([triangles, across.reshape(-1, 3)], axis=2).reshape(-1, 6)


def line_adjacency(lines: Indices, place: Indices) -> Indices:
    """Rows of four: the vertex before each segment, its two ends, and the vertex after it.

    Segments that follow each other in the data and share an end are neighbours, so polylines that cross or touch
    stay apart. The remaining ends are joined by position, which closes loops and links segments given in any order.
    An open end repeats itself. A segment of no length is nobody's neighbour.
    """
    rows, welded = np.empty((len(lines), 4), np.uint32), place.take(lines)
    if not (is_sound := ~is_collapsed(welded)).all():
        rows[:] = lines[:, [0, 0, 1, 1]]
        rows[is_sound] = line_adjacency(lines[is_sound], place)
        return rows
    if not len(lines):
        return rows
    # Every segment is first taken to follow the one before. The ends of the chains that really do are then mended.
    rows[1:, 0], rows[:, 1], rows[:, 2], rows[:-1, 3] = lines[:-1, 0], lines[:, 0], lines[:, 1], lines[1:, 1]
    breaks = np.flatnonzero(welded[:-1, 1] != welded[1:, 0])
    # An end is numbered as in `lines.ravel()`: even where a segment starts, and odd where it stops.
    heads, tails = 2 * np.append(0, breaks + 1), 2 * np.append(breaks, len(lines) - 1) + 1
    ends, places = lines.ravel(), welded.ravel()
    closed = places[heads] == places[tails]
    loose = np.column_stack([heads[~closed], tails[~closed]]).ravel()
    one, other = np.hstack(
        [[heads[closed], tails[closed]], loose[_pairs(places[loose].astype(np.uint64), loose % 2 == 0)]]
    )
    for end, beyond in ((loose, loose), (one, other ^ 1), (other, one ^ 1)):
        rows[end // 2, end % 2 * 3] = ends[beyond]
    return rows


def _pairs(keys: NDArray[np.uint64], forward: NDArray[np.bool_]) -> Indices:
    """Two rows of places that pair off equal keys: any two that are alone, else forward with backward, in order."""
    order, opens = sorted_groups(keys)
    starts = np.flatnonzero(opens)
    sizes = np.diff(starts, append=len(keys))
    twos = starts[sizes == 2]
    # Crowded keys are rare, so only they pay for a stable sort.
    crowded = order[np.repeat(sizes > 2, sizes)]
    crowded = crowded[np.lexsort((crowded, forward[crowded], keys[crowded]))]
    sizes = sizes[sizes > 2]
    starts = np.cumsum(sizes) - sizes
    forwards = np.add.reduceat(forward[crowded].astype(np.intp), starts)
    backwards = sizes - forwards
    rank = np.arange(len(crowded)) - np.repeat(starts, sizes)
    matched = np.flatnonzero(rank < np.repeat(np.minimum(forwards, backwards), sizes))
    mates = matched + np.repeat(backwards, sizes)[matched]
    return np.stack([np.append(order[twos], crowded[matched]), np.append(order[twos + 1], crowded[mates])])
