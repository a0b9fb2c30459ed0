"""Examples of the effects on points."""

from __future__ import annotations

from gsnb.effects.examples.example import Example

_SPRITES = """\
import gsnb, numpy as np
from gsnb import effects

seeds = np.arange(1, 1200)
angle, radius = (seeds * np.pi * (3 - np.sqrt(5)), np.sqrt(seeds / len(seeds)))
points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), 0.25 * np.cos(4 * radius)])
shown = effects.sprites(points, size=0.05 + 0.045 * radius, color=-radius, colormap="sunset")
"""


_PARTICLES = """\
import gsnb
from gsnb import effects

shown = effects.particles(count=4000)
"""


EXAMPLES = (
    Example(
        "sprites",
        "Points",
        "A ball or an image at each point, facing the camera.",
        ("sprites.geom", "sprites.frag"),
        _SPRITES,
        {"view": (0.1, -0.35, 1)},
    ),
    Example(
        "particles",
        "Points",
        "Sparks that are born, moved and killed on the GPU.",
        ("particles.geom", "sparks.geom", "sparks.frag"),
        _PARTICLES,
        {"view": (0, 0.15, 1)},
    ),
)
