"""Examples of the effects that grow on a mesh, take it apart, or find its outline."""

from __future__ import annotations

import numpy as np

from gsnb import shapes
from gsnb.effects.colormaps import color_stops, colors_at
from gsnb.effects.examples.example import Example
from gsnb.geometry.arrays import Array
from gsnb.geometry.normals import unit_vectors
from gsnb.geometry.primitives import Primitives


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


_GRASS = """\
import gsnb
from gsnb import effects, shapes

hills = effects.displace(shapes.sphere(), 2, 0.25, frequency=1.5)
shown = effects.grass(hills, 800, 0.26, width=0.022)
"""


_FUR = """\
import gsnb
from gsnb import effects, shapes

shown = effects.fur(shapes.torus(1, 0.42, 48, 16))
"""


_NORMALS = """\
import gsnb
from gsnb import effects, shapes

shown = effects.normals(shapes.torus(1, 0.42, 40, 16))
"""


_WIREFRAME = """\
import gsnb
from gsnb import effects
from gsnb.effects.examples.meshes import knot

shown = effects.wireframe(knot(0.5))
"""


_EXPLODE = """\
import gsnb
from gsnb import effects, shapes

shown = effects.explode(shapes.sphere(1, 32, 16))
"""


_CULL = """\
import gsnb
from gsnb import effects, shapes

shown = effects.cull(shapes.torus(1, 0.42, 64, 24), direction=(0.8, 0.15, 1), offset=0.1)
"""


_SILHOUETTE = """\
import gsnb
from gsnb import effects
from gsnb.effects.examples.meshes import knot

shown = effects.silhouette(knot(2))
"""


_SHADOW_VOLUME = """\
import gsnb
from gsnb import effects
from gsnb.effects.examples.meshes import knot

shown = effects.shadow_volume(knot(1))
"""


_LIGHT_SHAFTS = """\
import gsnb
from gsnb import effects
from gsnb.effects.examples.meshes import rose_window

shown = effects.light_shafts(rose_window(12), (-0.9, 1.3, -2.6), reach=3, intensity=0.5)
"""


_CUBEMAP = """\
import gsnb
from gsnb import effects
from gsnb.effects.examples.meshes import beads

shown = effects.cubemap(beads(1))
"""


EXAMPLES = (
    Example(
        "grass",
        "Hair",
        "Blades that are sown by area, bend in the wind, and get simpler with distance.",
        ("grass.geom",),
        _GRASS,
    ),
    Example(
        "fur",
        "Hair",
        "Shells with hairs cut out of them, and fins along the outline.",
        ("fur.geom", "fur.frag"),
        _FUR,
        {"view": (0.3, 0.75, 1), "zoom": 1.1},
    ),
    Example(
        "normals",
        "Looking at meshes",
        "A line along each normal.",
        ("normals.geom",),
        _NORMALS,
        {"view": (0.3, 0.8, 1)},
    ),
    Example(
        "wireframe",
        "Looking at meshes",
        "The surface and its smooth-edged lines in one pass.",
        ("wireframe.geom", "wireframe.frag"),
        _WIREFRAME,
    ),
    Example("explode", "Looking at meshes", "Throws each triangle outward.", ("explode.geom",), _EXPLODE),
    Example(
        "cull",
        "Looking at meshes",
        "Drops triangles by a plane, by the way they face, or by their size.",
        ("cull.geom",),
        _CULL,
    ),
    Example(
        "silhouette",
        "Adjacency",
        "Inks the outline and the creases.",
        ("silhouette.geom", "include/adjacency.glsl", "ink.geom", "ink.frag"),
        _SILHOUETTE,
    ),
    Example(
        "shadow_volume",
        "Adjacency",
        "Sharp shadows on the whole scene, counted in the stencil buffer.",
        ("shadow_volume.geom", "include/adjacency.glsl", "shadow_volume.frag", "shadow.geom", "shadow.frag"),
        _SHADOW_VOLUME,
        {"view": (0.35, 0.4, 1), "zoom": 1.05},
    ),
    Example(
        "light_shafts",
        "Adjacency",
        "Beams that stream from an outline, away from a light.",
        ("light_shafts.geom", "light_shafts.frag", "include/adjacency.glsl"),
        _LIGHT_SHAFTS,
        {"zoom": 1.15},
    ),
    Example(
        "cubemap",
        "Layers",
        "Six faces from one expansion, as the environment map of a pygfx material.",
        ("cubemap.geom", "cubemap.frag"),
        _CUBEMAP,
    ),
)
