"""Examples of the effects that make surfaces."""

from __future__ import annotations

from gsnb import effects, shapes
from gsnb.effects.examples.example import Example
from gsnb.scene.effect import Effect


def _displace(scale: int = 1) -> Effect:
    return effects.displace(shapes.sphere(), level=round(8 * scale**0.5), amplitude=0.2)


EXAMPLES = (
    Example(
        "displace",
        "Surfaces",
        "Cuts triangles finer, and moves the points by noise or a height map.",
        ("displace.geom", "include/tessellation.glsl", "include/noise.glsl"),
        _displace,
    ),
)
