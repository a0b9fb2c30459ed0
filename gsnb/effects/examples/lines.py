"""Examples of the effects on lines."""

from __future__ import annotations

from gsnb.effects.examples.example import Example

_LIGHTNING = """\
import gsnb, numpy as np
from gsnb import effects

across = np.linspace(-1, 1, 3)[:, None] * (1, 0, 0)
shown = effects.lightning(0.3 * across + (0, 1, 0), 1.1 * across - (0, 1, 0), steps=96)
"""


_BEZIER = """\
import gsnb, numpy as np
from gsnb import effects

angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)[:, None]
turns, radii = (angles + np.array([0, 1.1, -0.9, 0.5]), np.array([0.12, 0.9, 1.1, 1.0]))
radii = radii * (1 + 0.18 * np.cos(6 * angles) * np.array([0, 1, 1, 1]))
shown = effects.bezier(np.stack([radii * np.cos(turns), radii * np.sin(turns)], axis=-1))
"""


_RIBBONS = """\
import gsnb
from gsnb import effects, shapes

shown = effects.ribbons(shapes.torus_knot(5, 8, segments=600), width=13)
"""


_TUBES = """\
import gsnb
from gsnb import effects, shapes

shown = effects.tubes(shapes.torus_knot(3, 5, segments=400), radius=0.1, sides=20)
"""


EXAMPLES = (
    Example(
        "lightning",
        "Lines",
        "Turns lines into forked, glowing bolts.",
        ("lightning.geom", "glow.geom", "glow.frag"),
        _LIGHTNING,
        {"view": (0, 0, 1)},
    ),
    Example(
        "bezier",
        "Lines",
        "Cubic curves, each with as few segments as keep it smooth.",
        ("bezier.geom",),
        _BEZIER,
        {"view": (0, 0, 1)},
    ),
    Example(
        "ribbons",
        "Lines",
        "Mitred bands that are equally wide anywhere on the screen.",
        ("ribbons.geom", "ribbons.frag", "include/polyline.glsl"),
        _RIBBONS,
        {"view": (0, 0, 1)},
    ),
    Example(
        "tubes",
        "Lines",
        "Wraps lines in solid, closed tubes.",
        ("tubes.geom", "include/polyline.glsl"),
        _TUBES,
        {"view": (0.15, 0.25, 1)},
    ),
)
