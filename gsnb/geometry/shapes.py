"""Ready-made input: surfaces, curves and points, centred on the origin with y up.

Surfaces have `positions`, `normals` and `texcoords`, and wind counter-clockwise seen from outside. Where a texture
seam or a pole repeats a vertex, the copies have the very same position and normal.
"""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import ArrayLike

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, columns, row_lengths
from gsnb.geometry.checks import choice, flag, numeric, positive, whole_number
from gsnb.geometry.normals import unit_vectors
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.surface import completed, spherical_texcoords
from gsnb.geometry.welding import edge_keys, is_collapsed, pair_keys

__all__ = [
    "circle",
    "cube",
    "helix",
    "icosphere",
    "plane",
    "point_cloud",
    "polyline",
    "sphere",
    "torus",
    "torus_knot",
    "triangle",
]

_MOST_SEGMENTS = 4096  # each way across a surface: 33 million triangles
_MOST_POINTS = 2**26


def triangle(radius: float = 1.0) -> Primitives:
    """One equilateral triangle that faces +z, with a red, a green and a blue corner."""
    corners = np.array([[-np.sqrt(0.75), -0.5, 0], [np.sqrt(0.75), -0.5, 0], [0, 1, 0]])
    attributes = {
        "positions": corners * positive(radius, "radius"),
        "normals": np.tile([0.0, 0.0, 1.0], (3, 1)),
        "texcoords": np.array([[0, 0], [1, 0], [0.5, 1]]),
        "colors": np.eye(3),
    }
    return Primitives(attributes, [[0, 1, 2]])


def plane(size: float = 2.0, segments: int = 16, *, topology: str = "triangles") -> Primitives:
    """A level square that faces +y, cut into `segments` by `segments` cells."""
    u, v = _grid(_segments(segments, "segments", 1), segments)
    positions = np.stack([u - 0.5, 0 * u, 0.5 - v], axis=-1) * positive(size, "size")
    return _sheets(positions, np.broadcast_to([0.0, 1.0, 0.0], positions.shape), topology)


def sphere(radius: float = 1.0, segments: int = 32, rings: int = 16, *, topology: str = "triangles") -> Primitives:
    """A globe of `segments` by `rings` cells: 960 triangles by default. As `"quads"`, 64 by 32 gives 2,048."""
    u, v = _grid(_segments(segments, "segments", 3), _segments(rings, "rings", 2))
    (east, north), (across, down) = _turn(u), _turn(v / 2)
    normals = np.stack([-across * east, -down, -across * north], axis=-1) + 0.0
    return _sheets(normals * positive(radius, "radius"), normals, topology)


def torus(
    radius: float = 1.0, thickness: float = 0.35, segments: int = 48, rings: int = 16, *, topology: str = "triangles"
) -> Primitives:
    """A ring around the y axis. `radius` reaches the middle of the tube, and `thickness` is the tube's own radius."""
    u, v = _grid(_segments(segments, "segments", 3), _segments(rings, "rings", 3))
    (east, north), (up, inward) = _turn(u), _turn(v)
    outward = np.stack([-east, 0 * u, -north], axis=-1)
    normals = -inward[..., None] * outward - up[..., None] * [0, 1, 0] + 0.0
    return _sheets(outward * positive(radius, "radius") + normals * positive(thickness, "thickness"), normals, topology)


def cube(size: float = 1.0, segments: int = 1, *, topology: str = "triangles") -> Primitives:
    """A cube with hard edges: each face has its own vertices, its own normal and the whole texture."""
    steps = np.arange(-_segments(segments, "segments", 1), segments + 1, 2) / segments
    across, along = (values[..., None] for values in np.meshgrid(steps, steps))
    x, y, z = np.eye(3)
    normals, ups = np.array([[x, -x, y, -y, z, -z], [y, y, -z, z, y, y]])[:, :, None, None]
    positions = (normals + across * np.cross(ups, normals) + along * ups) * (positive(size, "size") / 2) + 0.0
    return _sheets(positions, np.broadcast_to(normals + 0.0, positions.shape), topology)


def icosphere(radius: float = 1.0, subdivisions: int = 2) -> Primitives:
    """A sphere of `20 * 4**subdivisions` nearly equal triangles."""
    points, faces = _icosahedron()
    for _ in range(whole_number(subdivisions, "subdivisions", 0, 10)):
        start, end = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
        _, first, edge = np.unique(edge_keys(start, end), return_index=True, return_inverse=True)
        corners = np.hstack([faces, len(points) + edge.reshape(-1, 3)]).astype(np.uint32)
        faces = corners[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)
        points = np.vstack([points, unit_vectors(points[start[first]] + points[end[first]])])
    # Corners get their own u where a shared one would smear the texture: past the seam, and at the poles.
    texcoords = spherical_texcoords(points)
    at_pole = np.abs(points[faces, 1]) > 1 - 1e-12
    u = np.where(at_pole, np.nan, texcoords[faces, 0])
    u += np.nanmax(u, axis=1, keepdims=True) - u > 0.5
    u = np.where(at_pole, np.nanmean(u, axis=1, keepdims=True), u)
    _, first, vertex = np.unique(pair_keys(faces, u.view(np.uint32)), return_index=True, return_inverse=True)
    source, faces = faces.ravel()[first], vertex.reshape(-1, 3)
    normals, texcoords = points[source], np.column_stack([u.ravel()[first], texcoords[source, 1]])
    positions = normals * positive(radius, "radius")
    return Primitives({"positions": positions, "normals": normals, "texcoords": texcoords}, faces)


def polyline(points: ArrayLike | None = None, *, closed: bool = False) -> Primitives:
    """A line through `(n, 2)` or `(n, 3)` points, by default a zig-zag. Its u is the share of its length so far."""
    if points is None:
        points = np.column_stack([np.linspace(-1, 1, 6), np.resize([-0.4, 0.4], 6)])
    positions = as_positions(points)
    with np.errstate(invalid="ignore", over="ignore"):
        steps = row_lengths(np.diff(positions, axis=0, prepend=positions[:1]))
    distance = np.cumsum(np.nan_to_num(steps, posinf=0))
    texcoords = np.column_stack([distance / (distance.max(initial=0) or 1), 0 * distance])
    topology = "line_loop" if flag(closed, "closed") else "line_strip"
    return Primitives({"positions": positions, "texcoords": texcoords}, None, topology)


def circle(radius: float = 1.0, segments: int = 64) -> Primitives:
    """A closed line, counter-clockwise in the xy plane."""
    sine, cosine = _turn(_shares(segments)[:-1])
    return polyline(np.column_stack([cosine, sine]) * positive(radius, "radius"), closed=True)


def helix(radius: float = 0.6, height: float = 2.0, turns: float = 4.0, segments: int = 128) -> Primitives:
    """An open line that winds up the y axis."""
    share = _shares(segments)
    sine, cosine = np.multiply(_turn(share * positive(turns, "turns")), positive(radius, "radius"))
    return polyline(np.column_stack([sine, (share - 0.5) * positive(height, "height"), cosine]))


def torus_knot(p: int = 2, q: int = 3, radius: float = 1.0, segments: int = 192) -> Primitives:
    """A closed line, `p` times around the z axis and `q` times through a torus's hole: a trefoil by default."""
    share = _shares(segments)[:-1]
    sine, cosine = _turn(share * whole_number(p, "p", 1))
    lift, swell = _turn(share * whole_number(q, "q", 1))
    points = np.column_stack([(2 + swell) * cosine, (2 + swell) * sine, lift])
    return polyline(points * (positive(radius, "radius") / 3), closed=True)


def point_cloud(points: int | ArrayLike = 500, radius: float = 1.0, *, seed: int = 0) -> Primitives:
    """That many random points in a ball, or the given points. Normals point outward, and colours show direction."""
    if isinstance(points, int | np.integer):
        random = np.random.default_rng(whole_number(seed, "seed"))
        directions = unit_vectors(random.normal(size=(whole_number(points, "points", 0, _MOST_POINTS), 3)))
        points = directions * np.cbrt(random.random((len(directions), 1))) * positive(radius, "radius")
    cloud = completed(Primitives({"positions": as_positions(points)}, None, "points"))
    return cloud.with_attributes(colors=0.55 + 0.45 * cloud.attributes["normals"])


def _segments(value: int, label: str, least: int) -> int:
    return whole_number(value, label, least, _MOST_SEGMENTS)


def _shares(segments: int) -> Array:
    return np.linspace(0, 1, whole_number(segments, "segments", 1, _MOST_POINTS) + 1)


def as_positions(points: ArrayLike) -> Array:
    array = numeric(points, "points").astype(np.float64)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.shape[1:] not in ((2,), (3,)):
        raise DataError(f"points must have the shape (n, 2) or (n, 3), but their shape is {array.shape}.")
    return columns(array, (0, 0, 0), np.float64)


def _turn(share: Array) -> tuple[Array, Array]:
    """The sine and cosine of a share of a full turn, with exact zeros, so that seams and poles close to the bit."""
    angle = 2 * np.pi * (share % 1)
    return np.sin(angle).round(14), np.cos(angle).round(14)


def _grid(columns: int, rows: int) -> tuple[Array, ...]:
    return np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))


def _sheets(positions: Array, normals: Array, topology: str) -> Primitives:
    """A surface from one or more grids of vertices, shaped `(..., v, u, 3)`."""
    choice(topology, "topology", ("triangles", "quads"))
    *_, rows, columns, _ = positions.shape
    texcoords = np.broadcast_to(np.stack(_grid(columns - 1, rows - 1), axis=-1), (*positions.shape[:-1], 2))
    at = np.arange(positions.size // 3, dtype=np.uint32).reshape(-1, rows, columns)
    faces = np.stack([at[:, :-1, :-1], at[:, :-1, 1:], at[:, 1:, 1:], at[:, 1:, :-1]], axis=-1).reshape(-1, 4)
    positions = positions.reshape(-1, 3)
    attributes = {"positions": positions, "normals": normals.reshape(-1, 3), "texcoords": texcoords.reshape(-1, 2)}
    quads = Primitives(attributes, faces, "quads")
    if topology == "quads":
        return quads
    triangles = quads.assemble("triangles")
    return Primitives(attributes, triangles[~is_collapsed(quads.welded[triangles])])


def _icosahedron() -> tuple[Array, Array]:
    golden = (1 + np.sqrt(5)) / 2
    points = np.array([np.roll([0, a, b * golden], k) for k in range(3) for a in (-1, 1) for b in (-1, 1)])
    triples = np.array(list(itertools.combinations(range(12), 3)), np.uint32)
    sides = np.linalg.norm(points[triples] - points[np.roll(triples, 1, axis=1)], axis=2)
    faces = triples[np.isclose(sides, 2).all(axis=1)]
    inward = np.linalg.det(points[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return unit_vectors(points), faces
