"""The table of marching cubes, worked out from the cube itself.

A corner is numbered 4x + 2y + z, and an edge is its axis times 8 plus the corner that it starts from. On each face the
surface cuts off every run of inside corners by itself. That rule looks at the face alone, so two cells agree on it.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from gsnb.runtime.textures import Texture

_AXIS_BITS = (4, 2, 1)
_EDGE_BITS, _EDGES_IN_WORD = 5, 6


@functools.cache
def case_table() -> Texture:
    """What `cases` in isosurface.geom reads."""
    table = np.zeros((256, 4), np.uint32)
    for inside, row in enumerate(table):
        place = 0
        for strip in map(_strip, _outlines(inside)):
            for edge in strip:
                word, slot = divmod(place, _EDGES_IN_WORD)
                row[word] |= edge << _EDGE_BITS * slot
                place += 1
            row[2] |= 1 << place - 1
        row[3] = place
    return Texture(table, filter="nearest")


def _faces() -> Iterator[tuple[int, ...]]:
    """The corners of each face, counter-clockwise from outside."""
    for axis in range(3):
        out, u, v = (_AXIS_BITS[(axis + turn) % 3] for turn in range(3))
        yield out, out | u, out | u | v, out | v
        yield 0, v, u | v, u


def _sides(face: tuple[int, ...]) -> list[int]:
    return [8 * _AXIS_BITS.index(a ^ b) + (a & b) for a, b in itertools.pairwise((*face, face[0]))]


def _outlines(inside: int) -> Iterator[list[int]]:
    """The edges around each piece of surface, counter-clockwise from outside the solid."""
    following = {}
    for face in _faces():
        is_in, sides = [bool(inside >> corner & 1) for corner in face] * 2, _sides(face)
        for side in range(4):
            if is_in[side + 1] and not is_in[side]:
                following[sides[side]] = sides[(is_in.index(False, side + 1) - 1) % 4]
    while following:
        outline = [next(iter(following))]
        while (edge := following.pop(outline[-1])) != outline[0]:
            outline.append(edge)
        yield outline


def _strip(outline: list[int]) -> list[int]:
    """Zig-zags across an outline, never along a face: the next cell could lay a triangle in the same place."""
    faces = [set(_sides(face)) for face in _faces()]
    offsets = [(step + 1) // 2 * (1 if step % 2 else -1) for step in range(len(outline))]
    strips = ([outline[(start + offset) % len(outline)] for offset in offsets] for start in range(len(outline)))
    return next(
        strip
        for strip in strips
        if not any(set(diagonal) <= face for diagonal in itertools.pairwise(strip[1:-1]) for face in faces)
    )
