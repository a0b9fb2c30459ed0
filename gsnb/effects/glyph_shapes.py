"""The meshes that `glyphs` puts at its points, in the form that glyphs.geom reads."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gsnb.effects.per_data import on_cpu
from gsnb.effects.subject import Subject
from gsnb.errors import DataError, LimitError
from gsnb.geometry import shapes
from gsnb.geometry.arrays import Array, columns
from gsnb.geometry.checks import choice
from gsnb.geometry.images import ModelImages
from gsnb.geometry.normals import unit_vectors
from gsnb.geometry.primitives import Primitives
from gsnb.runtime.textures import Texture

_SIDES = 8
_ROW = 256  # vertices, as in glyphs.geom
_BATCH = 4096  # triangles of one invocation, which may emit 16,384 vertices
_MOST_TRIANGLES = 12 * _BATCH  # one thread lists them all, within its limit of loop turns


class GlyphShape(NamedTuple):
    vertices: Texture
    triangles: Array
    has_colors: bool
    images: ModelImages | None
    macros: dict[str, int]


def glyph_shape(shape: Any) -> GlyphShape:
    if isinstance(shape, str):
        return _named(choice(shape, "shape", _NAMED))
    try:
        mesh = Subject.surface(on_cpu(Subject.of(shape).present)).data
    except DataError as error:
        raise DataError(f"shape must be one of {', '.join(_NAMED)}, or a mesh. As a mesh: {error}") from None
    assert isinstance(mesh, Primitives)
    return _packed(mesh)


@functools.cache
def _named(name: str) -> GlyphShape:
    return _packed(_NAMED[name]())


def _packed(mesh: Primitives) -> GlyphShape:
    triangles, normals, colors = mesh.assemble("triangles"), mesh.find("normals"), mesh.find("colors")
    if not 0 < len(triangles) <= _MOST_TRIANGLES:
        kind = LimitError if len(triangles) else DataError
        raise kind(f"shape must have from 1 to {_MOST_TRIANGLES:,} triangles, but it has {len(triangles):,}.")
    assert normals is not None
    parts = mesh.positions, normals, normals if colors is None else colors
    texels = np.stack([columns(part, (0, 0, 0, 0), np.float64) for part in parts])
    if mesh.images and (texcoords := mesh.find("texcoords")) is not None:
        texels[:2, :, 3] = texcoords.T[:2]
    texels = np.pad(texels, ((0, 0), (0, -mesh.vertex_count % _ROW), (0, 0)), "edge").reshape(3, -1, _ROW, 4)
    # Sizes are rounded up, so that few programs serve all shapes.
    room = min(max(1 << (len(triangles) - 1).bit_length(), 512), _BATCH)
    batches = -(-len(triangles) // room)
    rows = np.pad(triangles.astype(np.int32), ((0, batches * room - len(triangles)), (0, 0)), constant_values=-1)
    macros = {"MAX_TRIANGLES": room, "BATCHES": batches}
    return GlyphShape(Texture(texels, filter="nearest"), rows, colors is not None, mesh.images, macros)


def _turned(*outline: tuple[float, float]) -> Primitives:
    """A solid around the x axis, from the x and the radius of each corner of its outline. Those corners stay sharp."""
    angles = 2 * np.pi * np.arange(_SIDES) / _SIDES
    around = np.column_stack([0 * angles, np.cos(angles), np.sin(angles)])
    along, side = np.eye(3)[0], np.arange(_SIDES)
    a, b = side, (side + 1) % _SIDES
    rows, triangles = [], []
    for number, ((x0, r0), (x1, r1)) in enumerate(itertools.pairwise(outline)):
        normals = unit_vectors((r0 - r1) * along + (x1 - x0) * around)
        rows += [np.hstack([x * along + radius * around, normals]) for x, radius in ((x0, r0), (x1, r1))]
        halves = [(a, b, b + _SIDES)] * (r0 > 0) + [(a, b + _SIDES, a + _SIDES)] * (r1 > 0)
        triangles += [np.column_stack(half) + 2 * number * _SIDES for half in halves]
    vertices, numbers = np.unique(np.vstack(rows) + 0.0, axis=0, return_inverse=True)
    return Primitives({"positions": vertices[:, :3], "normals": vertices[:, 3:]}, numbers.ravel()[np.vstack(triangles)])


_NAMED: dict[str, Callable[[], Primitives]] = {
    "arrow": lambda: _turned((0, 0), (0, 0.05), (0.64, 0.05), (0.64, 0.15), (1, 0)),
    "cone": lambda: _turned((0, 0), (0, 0.22), (1, 0)),
    "sphere": lambda: shapes.icosphere(1, 2),
    "cube": shapes.cube,
}
