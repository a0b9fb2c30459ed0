"""Examples of the effects on points."""

from __future__ import annotations

import numpy as np

from gsnb import effects
from gsnb.effects.examples.example import Example
from gsnb.scene.effect import Effect


def _sprites(scale: int = 1) -> Effect:
    # Each seed of a sunflower lies a golden angle on from the last.
    seeds = np.arange(1, 1200 * scale)
    angle, radius = seeds * np.pi * (3 - np.sqrt(5)), np.sqrt(seeds / len(seeds))
    points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), 0.25 * np.cos(4 * radius)])
    return effects.sprites(points, size=(0.05 + 0.045 * radius) / scale**0.5, color=-radius, colormap="sunset")


def _particles(scale: int = 1) -> Effect:
    return effects.particles(count=4000 * scale)


EXAMPLES = (
    Example(
        "sprites",
        "Points",
        "A ball or an image at each point, facing the camera.",
        ("sprites.geom", "sprites.frag"),
        _sprites,
        {"view": (0.1, -0.35, 1)},
    ),
    Example(
        "particles",
        "Points",
        "Sparks that are born, moved and killed on the GPU.",
        ("particles.geom", "sparks.geom", "sparks.frag"),
        _particles,
        {"view": (0, 0.15, 1)},
    ),
)
