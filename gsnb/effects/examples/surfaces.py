"""Examples of the effects that make surfaces."""

from __future__ import annotations

import numpy as np

from gsnb.effects.examples.example import Example
from gsnb.geometry.arrays import Array


def mountains(side: int = 513, seed: int = 3) -> Array:
    """A height map: ridges of ever finer noise, which are rougher high up and sink toward the rim."""
    generator = np.random.default_rng(seed)
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)) * side
    spectrum = np.fft.rfft2(generator.normal(size=(side, side)))
    x, z = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    heights, roughness = np.zeros((side, side)), np.exp(-3 * (x**2 + z**2) ** 2) + 0.15
    for octave in range(6):
        noise = np.fft.irfft2(spectrum * np.exp(-((frequency / 2**octave / 1.8 - 1) ** 2) * 4), (side, side))
        ridges = np.exp(-np.abs(noise / noise.std()) * 0.7)
        heights += roughness * ridges * 0.47**octave
        roughness = roughness * (0.45 + 0.75 * ridges)
    return np.asarray(np.tanh(heights / heights.max() * 1.3))


def gyroid(side: int = 96) -> Array:
    """A volume that is below zero in a ball of curling walls."""
    x, y, z = np.meshgrid(*[np.linspace(-7.5, 7.5, side, dtype=np.float32)] * 3, indexing="ij", sparse=True)
    walls = (np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)) ** 2 - 0.3
    ball = 0.6 * (np.sqrt(x**2 + y**2 + z**2) - 7)
    return np.asarray(np.logaddexp(5 * walls, 5 * ball) / 5)


_DISPLACE = """\
import gsnb
from gsnb import effects, shapes

shown = effects.displace(shapes.sphere(), level=8, amplitude=0.2)
"""


_NPATCH = """\
import gsnb, pygfx
from gsnb import effects, shapes
from gsnb.scene.surface_look import SurfaceMaterial

coarse = shapes.torus(thickness=0.45, segments=7, rings=5)
flat = effects.npatch(coarse, 1, name="before", controls={"level": None, "curvature": None})
flat.material = SurfaceMaterial("#8794ab", flat_shading=True)
curved = effects.npatch(coarse, 12, material=SurfaceMaterial("#ff9a52"))
flat.local.x, curved.local.x = (-1.55, 1.55)
shown = pygfx.Group().add(flat, curved)
"""


_TERRAIN = """\
import gsnb
from gsnb import effects
from gsnb.effects.examples.surfaces import mountains

shown = effects.terrain(mountains(513), height=0.42, detail=350)
"""


_ISOSURFACE = """\
import gsnb
from gsnb import effects
from gsnb.effects.examples.surfaces import gyroid

shown = effects.isosurface(gyroid(100), controls={"level": {"range": (-0.15, 1.2)}})
shown.material.color = "#f2b04c"
"""


EXAMPLES = (
    Example(
        "displace",
        "Surfaces",
        "Cuts triangles finer, and moves the points by noise or a height map.",
        ("displace.geom", "include/tessellation.glsl", "include/noise.glsl"),
        _DISPLACE,
    ),
    Example(
        "npatch",
        "Surfaces",
        "Rounds a coarse mesh into curved patches that follow its normals.",
        ("npatch.geom", "include/tessellation.glsl"),
        _NPATCH,
        {"view": (0, 1, 1)},
    ),
    Example(
        "terrain",
        "Surfaces",
        "A landscape from a height map, cut finer near the camera.",
        ("terrain.geom",),
        _TERRAIN,
        {"view": (0.7, 0.65, 1), "zoom": 1.15},
    ),
    Example(
        "isosurface",
        "Volumes",
        "The surface on which a 3-D array equals a level.",
        ("isosurface.geom", "isosurface_blocks.geom", "isosurface_cells.geom"),
        _ISOSURFACE,
        {"zoom": 1.4},
    ),
)
