"""`Example`: one ready-made picture of an effect."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pygfx

from gsnb.effects.programs import shader_path
from gsnb.scene.effect import Effect


@dataclass(frozen=True, eq=False)
class Example:
    """`build()` makes the effect, or a group that holds it. `build(10)` makes about ten times as much geometry."""

    name: str  # of the function in `gsnb.effects`
    family: str
    summary: str
    files: tuple[str, ...]  # in `gsnb/shaders`, the most telling one first
    build: Callable[..., pygfx.WorldObject]
    view: Mapping[str, Any] = field(default_factory=dict)  # keywords for `gsnb.show`

    @property
    def sources(self) -> dict[str, str]:
        """The text of each shader file."""
        return {name: shader_path(name).read_text("utf-8") for name in self.files}

    def effect_in(self, built: pygfx.WorldObject) -> Effect:
        """The effect that this example is about, within what `build` gave."""
        return next(item for item in built.iter() if isinstance(item, Effect) and item.name == self.name)
