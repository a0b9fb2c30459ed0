"""How a shader's samplers map to WebGPU's textures and samplers.

An emulated sampler reads its settings from a slot: its place in WRAP_MODES for three axes, then 1 if it is linear. For
a buffer texture, the first word is its length.
"""

from __future__ import annotations

from dataclasses import dataclass

from gsnb.schedule.types import Sampler

WRAP_MODES = ("repeat", "clamp-to-edge", "mirror-repeat")


@dataclass(frozen=True, slots=True)
class Sampling:
    """Filters and wrap modes, in the words of `gsnb.Texture`. None leaves one to the texture."""

    magnify: str | None = None
    minify: str | None = None
    between_levels: str | None = None  # "none" reads only the largest level
    wrap: tuple[str | None, ...] = (None, None, None)


def is_emulated(sampler: Sampler) -> bool:
    """Whether the shader finds the texels itself: WebGPU samples no integers or buffers, and compares only depths."""
    return sampler.kind != "float" or sampler.shadow or sampler.dimension == "Buffer"


def view_dimension(sampler: Sampler) -> str:
    """The WebGPU texture view that a sampler is bound to."""
    if sampler.dimension == "3D":
        return "3d"
    if sampler.dimension == "Cube" and not is_emulated(sampler):
        return "cube-array" if sampler.arrayed else "cube"
    return "2d-array" if sampler.arrayed or sampler.dimension == "Cube" else "2d"
