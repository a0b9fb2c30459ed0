"""Ready-made effects. Each takes ordinary data and returns an `Effect` that runs plain GLSL from `gsnb/shaders`."""

from gsnb.effects.bolts import lightning
from gsnb.effects.surfaces import displace

__all__ = [
    "displace",
    "lightning",
]
