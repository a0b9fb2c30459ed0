"""Examples of the effects that grow on a mesh, take it apart, or find its outline."""

from __future__ import annotations

import numpy as np

from gsnb import effects, shapes
from gsnb.effects.colormaps import color_stops, colors_at
from gsnb.effects.examples.example import Example
from gsnb.geometry.arrays import Array
from gsnb.geometry.normals import unit_vectors
from gsnb.geometry.primitives import Primitives
from gsnb.scene.effect import Effect


def knot(scale: float = 1) -> Primitives:
    """A thick trefoil of about 3,500 triangles, times `scale`."""
    tube = shapes.torus(1, 0.42, round(128 * scale**0.5), round(14 * scale**0.5))
    along, around = 2 * np.pi * (tube.attributes["texcoords"].T[..., None] % 1)

    def path(t: Array) -> Array:
        return np.hstack([np.sin(t) + 2 * np.sin(2 * t), 2 * np.cos(2 * t) - np.cos(t), 1.2 * np.sin(3 * t)])

    before, middle, after = (path(along.astype(float) + step) for step in (-0.01, 0, 0.01))
    across = unit_vectors(np.cross(after - before, (0, 0, 1)))
    normals = np.cos(around) * across - np.sin(around) * unit_vectors(np.cross(after - before, across))
    return tube.with_attributes(positions=middle / 3 + 0.21 * normals, normals=normals)


def rose_window(petals: int = 12) -> Primitives:
    """Rings of separate, coloured panes that face +z."""
    rings = [(0.0, 0.17, 0.17, 1), (0.44, 0.2, 1.0 / petals, petals), (0.85, 0.17, 1.1 / petals, 2 * petals)]
    turn = np.exp(2j * np.pi * np.arange(8) / 8)
    panes = [
        (distance + along * turn.real + 1j * across * turn.imag)
        * np.exp(2j * np.pi * np.arange(count) / count)[:, None]
        for distance, along, across, count in rings
    ]
    corners = np.concatenate(panes)
    colors = colors_at(color_stops("aurora"), (np.angle(corners.mean(axis=1)) / (2 * np.pi) + 0.6) % 1)
    colors[0] = 1, 0.9, 0.6
    fan = np.array([(0, corner, corner + 1) for corner in range(1, 7)])
    attributes = {
        "positions": np.stack([corners.real, corners.imag, 0 * corners.real], axis=-1).reshape(-1, 3),
        "colors": colors.repeat(8, axis=0),
    }
    return Primitives(attributes, (8 * np.arange(len(corners))[:, None, None] + fan).reshape(-1, 3))


def beads(scale: float = 1) -> Primitives:
    """Coloured balls on a ring that rises and falls."""
    bead, shares = shapes.sphere(0.2, round(20 * scale**0.5), round(10 * scale**0.5)), np.arange(16) / 16
    angles = 2 * np.pi * shares
    middles = np.column_stack([1.15 * np.cos(angles), 0.3 * np.sin(2 * angles + 1) - 0.1, 1.15 * np.sin(angles)])
    attributes = {
        "positions": (middles[:, None] + bead.positions).reshape(-1, 3),
        "normals": np.tile(bead.attributes["normals"], (len(shares), 1)),
        "colors": colors_at(color_stops("aurora"), shares).repeat(bead.vertex_count, axis=0),
    }
    triangles = bead.assemble("triangles") + bead.vertex_count * np.arange(len(shares))[:, None, None]
    return Primitives(attributes, triangles.reshape(-1, 3))


def _grass(scale: int = 1) -> Effect:
    hills = effects.displace(shapes.sphere(), 2, 0.25, frequency=1.5)
    return effects.grass(hills, 800 * scale, 0.26, width=0.022 / scale**0.5)


def _fur(scale: int = 1) -> Effect:
    return effects.fur(shapes.torus(1, 0.42, round(48 * scale**0.5), round(16 * scale**0.5)))


def _normals(scale: int = 1) -> Effect:
    return effects.normals(shapes.torus(1, 0.42, round(40 * scale**0.5), round(16 * scale**0.5)))


def _wireframe(scale: int = 1) -> Effect:
    return effects.wireframe(knot(0.5 * scale))


def _explode(scale: int = 1) -> Effect:
    return effects.explode(shapes.sphere(1, round(32 * scale**0.5), round(16 * scale**0.5)))


def _cull(scale: int = 1) -> Effect:
    return effects.cull(
        shapes.torus(1, 0.42, round(64 * scale**0.5), round(24 * scale**0.5)), direction=(0.8, 0.15, 1), offset=0.1
    )


def _silhouette(scale: int = 1) -> Effect:
    return effects.silhouette(knot(2 * scale))


def _shadow_volume(scale: int = 1) -> Effect:
    return effects.shadow_volume(knot(scale))


def _light_shafts(scale: int = 1) -> Effect:
    return effects.light_shafts(rose_window(12 * scale), (-0.9, 1.3, -2.6), reach=3, intensity=0.5)


def _cubemap(scale: int = 1) -> Effect:
    return effects.cubemap(beads(scale))


EXAMPLES = (
    Example(
        "grass",
        "Hair",
        "Blades that are sown by area, bend in the wind, and get simpler with distance.",
        ("grass.geom",),
        _grass,
    ),
    Example(
        "fur",
        "Hair",
        "Shells with hairs cut out of them, and fins along the outline.",
        ("fur.geom", "fur.frag"),
        _fur,
        {"view": (0.3, 0.75, 1), "zoom": 1.1},
    ),
    Example(
        "normals",
        "Looking at meshes",
        "A line along each normal.",
        ("normals.geom",),
        _normals,
        {"view": (0.3, 0.8, 1)},
    ),
    Example(
        "wireframe",
        "Looking at meshes",
        "The surface and its smooth-edged lines in one pass.",
        ("wireframe.geom", "wireframe.frag"),
        _wireframe,
    ),
    Example("explode", "Looking at meshes", "Throws each triangle outward.", ("explode.geom",), _explode),
    Example(
        "cull",
        "Looking at meshes",
        "Drops triangles by a plane, by the way they face, or by their size.",
        ("cull.geom",),
        _cull,
    ),
    Example(
        "silhouette",
        "Adjacency",
        "Inks the outline and the creases.",
        ("silhouette.geom", "include/adjacency.glsl", "ink.geom", "ink.frag"),
        _silhouette,
    ),
    Example(
        "shadow_volume",
        "Adjacency",
        "Sharp shadows on the whole scene, counted in the stencil buffer.",
        ("shadow_volume.geom", "include/adjacency.glsl", "shadow_volume.frag", "shadow.geom", "shadow.frag"),
        _shadow_volume,
        {"view": (0.35, 0.4, 1), "zoom": 1.05},
    ),
    Example(
        "light_shafts",
        "Adjacency",
        "Beams that stream from an outline, away from a light.",
        ("light_shafts.geom", "light_shafts.frag", "include/adjacency.glsl"),
        _light_shafts,
        {"zoom": 1.15},
    ),
    Example(
        "cubemap",
        "Layers",
        "Six faces from one expansion, as the environment map of a pygfx material.",
        ("cubemap.geom", "cubemap.frag"),
        _cubemap,
    ),
)
