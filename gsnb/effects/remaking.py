"""New data for a bundled effect: its function makes a second effect, from which the first takes what data decides."""

from __future__ import annotations

import copy
import inspect
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pygfx

from gsnb.effects.programs import macros_of, variant
from gsnb.effects.subject import is_array
from gsnb.program import Program
from gsnb.runtime.textures import Texture
from gsnb.scene.effect import Effect

if TYPE_CHECKING:
    from gsnb.effects.building import BundledEffect

# Arguments that may be files, each with the uniform that holds what was read.
_TEXTURES = {"heightmap": "heightmap", "texture": "image"}


class _Part:
    """An effect or a child of it, with what its function gave it. Whatever differs from that is the user's doing."""

    def __init__(self, effect: Effect) -> None:
        self.effect = effect
        self.program, self.material, self.controls = effect.program, effect.material, effect.node.controls
        color = getattr(self.material, "color", None)
        self.look = [getattr(self.material, name, None) for name in ("color_mode", "side", "settings")]
        self.look.append(None if color is None else color.hexa)

    def lend_program(self, fresh: _Part) -> None:
        """Tries an edited program on the new data, with those macros changed that the new data changes."""
        if self.effect.program is not self.program:
            old, new = macros_of(self.program), macros_of(fresh.program)
            changes = {name: new.get(name, False) for name in old | new if old.get(name) != new.get(name)}
            _put_program(fresh.effect, variant(self.effect.program, **changes))
            fresh.effect._check_data(fresh.effect.data)

    def follow(self, fresh: _Part, material: pygfx.Material) -> None:
        """`material` is the one from before the new data. It is replaced only if it is not the user's, and is unfit."""
        effect = self.effect
        if material is self.material and self.look != fresh.look:
            effect.material, effect._default_recipe = fresh.material, fresh.effect._default_recipe
            self.material, self.look = fresh.material, fresh.look
        chosen = {name: each for name, each in effect.node.controls.items() if each != self.controls.get(name, {})}
        effect.node.controls, effect.solid = {**fresh.controls, **chosen}, fresh.effect.solid
        self.program, self.controls = fresh.program, fresh.controls


class Recipe:
    """The call that made an effect, less its data, and what came of it."""

    def __init__(self, make: Callable[..., Effect], arguments: Mapping[str, Any], effect: BundledEffect) -> None:
        self._make = make
        self._arguments = {name: _copied(value) for name, value in arguments.items() if name not in _TEXTURES}
        self._values = _numbers_in(effect.uniforms)
        # The effect holds its recipe, and its buffers should go as soon as the user lets go of it.
        self._own, self._children = _Part(cast(Effect, weakref.proxy(effect))), _children_of(effect)

    def give(self, effect: BundledEffect, data: Any) -> None:
        fresh, chosen = self._fresh(effect, data)
        children = _children_of(fresh)
        kept = {name: part for name, part in self._children.items() if not part.effect._is_closed}
        pairs = [(self._own, _Part(fresh)), *((kept[name], new) for name, new in children.items() if name in kept)]
        for old, new in pairs:
            old.lend_program(new)
        own, takers = [part.effect for part in kept.values()], effect.node.takers(fresh.node.source)
        for added in effect._passes:
            if added.node in takers and added not in own:
                added._check_data(fresh.data)

        # Nothing below this can refuse the data, and nothing above it has changed the effect.
        values, materials = self._values_from(effect, fresh), [old.effect.material for old, _ in pairs]
        for name in kept.keys() - children.keys():
            effect.remove_pass(self._children.pop(name).effect)
        for old, new in pairs:
            _put_program(old.effect, new.effect.program)
        effect.connect(fresh.data)
        for old, new in pairs[1:]:
            if new.effect.data not in (fresh, *fresh.children):
                old.effect.data = new.effect.data
        for name in children.keys() - self._children.keys():
            self._children[name] = _Part(_add_copy(effect, children[name].effect))
        for (old, new), material in zip(pairs, materials, strict=True):
            old.follow(new, material)
        effect.take_over(fresh, values)
        self._arguments |= chosen
        self._values |= _numbers_in(values)

    def _fresh(self, effect: BundledEffect, data: Any) -> tuple[BundledEffect, dict[str, Any]]:
        """An effect on the new data, and the uniforms that had to become arguments for it."""
        uniforms = effect.uniforms
        arguments = self._arguments | {name: uniforms[name] for name in effect.bounded_by_data if name in uniforms}
        arguments |= {name: uniforms[uniform] for name, uniform in _TEXTURES.items() if uniform in uniforms}
        arguments = effect.arguments_for(data, arguments)
        fresh: Any = self._make(data, **arguments)
        # A colour that the user has set does not give way to those of the new data.
        lost = set(uniforms).difference(fresh.uniforms).intersection(inspect.signature(self._make).parameters)
        if chosen := {name: uniforms[name] for name in lost if self._was_set(effect, name)}:
            fresh = self._make(data, **arguments | chosen)
        return fresh, chosen

    def _values_from(self, effect: BundledEffect, fresh: BundledEffect) -> dict[str, Any]:
        """The uniforms that are new, and those that are worked out from the data unless the user has set them."""
        derived = {name for name in effect.derived | fresh.derived if not self._was_set(effect, name)}
        return {
            name: value
            for name, value in fresh.uniforms.items()
            if name not in fresh.roles and (name not in effect.uniforms or name in derived or name == "heightmap")
        }

    def _was_set(self, effect: Effect, name: str) -> bool:
        return name in effect.uniforms and not np.array_equal(effect.uniforms[name], self._values.get(name, ()))


def _copied(argument: Any) -> Any:
    return copy.deepcopy(argument) if is_array(argument) else argument


def _numbers_in(uniforms: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in uniforms.items() if not isinstance(value, Texture)}


def _children_of(effect: Effect) -> dict[str, _Part]:
    return {child.name: _Part(child) for child in effect.children if isinstance(child, Effect)}


def _put_program(effect: Effect, program: Program) -> None:
    """Unlike setting `program`, this does not run it: it may suit only the data that is about to come."""
    if program is not effect.program:
        effect.node.program = program
        effect.uniforms.adopt(program)
        effect.node.restart()


def _add_copy(effect: Effect, child: Effect) -> Effect:
    """For a pass that draws the data, and that only some data gets."""
    options = {name: getattr(child, name) for name in ("material", "name", "space", "render_order")}
    options |= {"cast_shadow": child.cast_shadow, "receive_shadow": child.receive_shadow}
    added = effect.add_pass(child.program, None if child.node.shares_source else child.data, **options)
    added.solid = child.solid
    return added
