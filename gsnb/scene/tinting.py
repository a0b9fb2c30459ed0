"""The colour that a material adds to an Output, kept with it so that a saved file looks like the picture."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np
import pygfx

from gsnb.geometry.plain_mesh import PlainMesh
from gsnb.runtime.output import Output
from gsnb.scene.materials import DEFAULT_COLOR


class Tint(NamedTuple):
    rgba: tuple[float, ...]
    multiplies: bool  # the output's own colours, if it has any. Otherwise it replaces them


@dataclass(eq=False, repr=False)
class _TintedOutput(Output):
    tint: Tint = field(kw_only=True)

    def _plain_mesh(self, roles: Collection[str]) -> PlainMesh:
        mesh = super()._plain_mesh(roles)
        if self.tint.multiplies and "colors" in mesh.arrays:
            mesh.arrays["colors"] *= self.tint.rgba
        elif "colors" in roles:
            mesh.arrays["colors"] = np.full((mesh.vertex_count, 4), self.tint.rgba, np.float32)
        return mesh


def material_tint(material: pygfx.Material) -> Tint | None:
    """None where the material leaves the output's colours as they are, or has a colour that nobody chose."""
    color, mode = getattr(material, "color", None), getattr(material, "color_mode", None)
    if color is None or mode not in ("auto", "uniform") or color == pygfx.Color(DEFAULT_COLOR):
        return None
    tint = Tint((*color.rgb, color.a * material.opacity), multiplies=mode == "auto")
    return None if tint == ((1, 1, 1, 1), True) else tint


def tinted(output: Output, tint: Tint) -> Output:
    """The same buffers."""
    parts = {each.name: getattr(output.centered(), each.name) for each in fields(Output) if each.init}
    return _TintedOutput(**parts, tint=tint).moved(output.origin)
