"""Examples of the effects on lines."""

from __future__ import annotations

import numpy as np

from gsnb import effects
from gsnb.effects.examples.example import Example
from gsnb.scene.effect import Effect


def _lightning(scale: int = 1) -> Effect:
    across = np.linspace(-1, 1, 3 * scale)[:, None] * (1, 0, 0)
    return effects.lightning(0.3 * across + (0, 1, 0), 1.1 * across - (0, 1, 0), steps=96)


EXAMPLES = (
    Example(
        "lightning",
        "Lines",
        "Turns lines into forked, glowing bolts.",
        ("lightning.geom", "glow.geom", "glow.frag"),
        _lightning,
        {"view": (0, 0, 1)},
    ),
)
