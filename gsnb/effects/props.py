"""What some effects draw besides their own output: the mesh that they decorate, and props that show them off."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pygfx

from gsnb.effects.colormaps import rgb
from gsnb.effects.programs import bundled
from gsnb.effects.stitching import is_solid
from gsnb.effects.subject import Subject
from gsnb.graph.matrices import Matrix
from gsnb.scene.effect import Effect
from gsnb.scene.surface_look import SurfaceMaterial

_SLATE = "#5a6f9e"


def surface_material(surface: Any, subject: Subject, color: str = _SLATE) -> pygfx.Material | None:
    """For a `surface` argument: True is the data's colours or else `color`, and False is no surface at all."""
    if surface is False or surface is None:
        return None
    if isinstance(surface, pygfx.Material):
        return surface
    if surface is True and subject.has("colors"):
        return SurfaceMaterial()
    return SurfaceMaterial(rgb(color if surface is True else surface, "surface"), color_mode="uniform")


def add_surface(
    effect: Effect,
    material: pygfx.Material | None,
    options: Mapping[str, Any],
    data: Any = None,
    *,
    is_uncoated: bool = False,
) -> None:
    """Draws the effect's data as it came, in a child named "surface"."""
    if material is not None:
        shadows = {name: options[name] for name in ("cast_shadow", "receive_shadow") if name in options}
        surface = effect.add_pass(bundled(), data, material=material, name="surface", **shadows)
        surface.solid = is_solid(surface.data)
        surface.is_uncoated = is_uncoated


def own_drawing(options: Mapping[str, Any], **settings: Any) -> dict[str, Any]:
    """Options for an object-space output and its fragment shader, unless the user's material draws it."""
    return {"space": "object"} | (settings if options.get("material") is None else {})


def drawn_by_passes(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options for an output that is not drawn itself, unless the user's material draws it."""
    return own_drawing(options, color_write=False, depth_write=False)


class Prop(Effect):
    """A child that gives an effect something to act on. It is there only while the scene has nothing else."""

    @property
    def visible(self) -> bool:
        return bool(super().visible) and self._is_needed()

    @visible.setter
    def visible(self, visible: bool) -> None:
        pygfx.WorldObject.visible.fset(self, visible)

    def _local_bounds(self) -> Matrix | None:
        return super()._local_bounds() if self.visible else None

    def _is_needed(self) -> bool:
        root = owner = self.parent or self
        while root.parent is not None:
            root = root.parent
        own, others = {owner, *getattr(owner, "passes", ())}, [root]
        while others:
            item = others.pop()
            if not isinstance(item, Prop | pygfx.Light | pygfx.Background) and item.visible:
                if item not in own and item.material is not None:
                    return False
                others += item.children
        return True
