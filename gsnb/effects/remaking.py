"""New data for a bundled effect.

Its function is called again, with the new data. That gives a second, *fresh* effect, from which the first takes its
programs, data, materials, sliders and derived uniforms, except where the user has changed them.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pygfx

from gsnb.effects.colormaps import Limits
from gsnb.effects.programs import macros_of, variant
from gsnb.errors import DataError, suggestion
from gsnb.program import Program
from gsnb.runtime.textures import Texture
from gsnb.scene.effect import Effect

if TYPE_CHECKING:
    from gsnb.effects.building import BundledEffect

# Arguments that may be files, each with the uniform that holds what was read.
_TEXTURES = {"heightmap": "heightmap", "texture": "image"}


class _AsMade(NamedTuple):
    """What the function gave an effect or a child of it. Whatever differs from that is the user's doing."""

    program: Program
    material: pygfx.Material
    look: list[Any]  # those of the material's settings that depend on the data

    @classmethod
    def of(cls, effect: Effect) -> _AsMade:
        color = getattr(effect.material, "color", None)
        look = [getattr(effect.material, name, None) for name in ("color_mode", "side", "settings")]
        return cls(effect.program, effect.material, [*look, None if color is None else color.hexa])


class Recipe:
    """The call that made an effect, and what came of it. The key None stands for the effect itself."""

    def __init__(self, make: Callable[..., Effect], arguments: Mapping[str, Any], effect: BundledEffect) -> None:
        self._make = make
        self._parameters = {
            name: each for name, each in inspect.signature(make).parameters.items() if each.kind is not each.VAR_KEYWORD
        }
        self._first = next(iter(self._parameters))
        self._arguments: dict[str, Any] = {}
        self._held: Limits | None = None  # the colour limits that came from earlier data, and not from the user
        self._remember(
            effect, {name: value for name, value in arguments.items() if name != "clim" or value is not None}
        )
        self._values, self._controls = _numbers_in(effect.uniforms), effect.node.controls
        self._children = _children_of(effect)
        self._as_made = {name: _AsMade.of(each) for name, each in {None: effect, **self._children}.items()}

    def by_name(self, data: Any) -> dict[str, Any]:
        """The arguments that a value for `effect.data` stands for."""
        changes = data if isinstance(data, dict) else {self._first: data}
        for name in changes.keys() - self._parameters.keys():
            hint = suggestion(str(name), self._parameters) or f" Its arguments are {', '.join(self._parameters)}."
            raise DataError(f"data: {self._make.__name__}() has no argument {name!r}.{hint}")
        return {name: changes[name] for name in self._parameters if name in changes}

    def remake(self, effect: BundledEffect, changes: Mapping[str, Any]) -> None:
        fresh, chosen = self._fresh(effect, changes)
        ours = {name: each for name, each in {None: effect, **self._children}.items() if not each.node.is_closed}
        theirs = {None: fresh, **_children_of(fresh)}
        as_made = {name: _AsMade.of(each) for name, each in theirs.items()}
        pairs = {name: (ours[name], theirs[name]) for name in theirs if name in ours}
        for name, (old, new) in pairs.items():
            _try_edits(old.program, self._as_made[name].program, new)
        for taker in effect.takers(fresh.data):
            if taker not in ours.values():  # a pass that the user has added
                taker.check_data(fresh.data)

        # Nothing below this can refuse the data, and nothing above it has changed the effect.
        loses_heights = "heightmap" in effect.uniforms and "heightmap" not in fresh.uniforms
        if loses_heights:
            self._release_limits(effect)
        elif "heightmap" in changes and "heightmap" in effect.uniforms:
            self._hold_limits(effect)
        values = self._values_from(effect, fresh)
        if loses_heights and "valueRange" in fresh.uniforms:
            values["valueRange"] = fresh.uniforms["valueRange"]
        values |= {key: fresh.uniforms[key] for name in changes if (key := _TEXTURES.get(name, name)) in fresh.uniforms}
        if (old_scale := effect.baked_scale) and fresh.baked_scale and effect.mapped_argument not in changes:
            # The copy of the colours that is kept here is a plain array, which has no name.
            fresh.baked_scale = replace(fresh.baked_scale, name=old_scale.name)
        for name in ours.keys() - theirs.keys():
            self._children.pop(name).close()
        for name, (old, new) in pairs.items():
            old.node.set_program(new.program)
            if old.material is self._as_made[name].material and as_made[name].look != self._as_made[name].look:
                old.take_material(new)
            else:
                as_made[name] = self._as_made[name]._replace(program=as_made[name].program)
        for old, new in pairs.values():
            if new.data not in theirs.values():  # otherwise it draws the output of the effect or of another pass
                old.connect(new.data)
            old.solid = new.solid
        for name in theirs.keys() - self._children.keys() - {None}:
            self._children[name] = child = theirs[name]
            fresh.node.remove_pass(child.node)
            effect.attach(child, shares_source=child.node.shares_source)
        changed = {name: each for name, each in effect.node.controls.items() if each != self._controls.get(name, {})}
        effect.node.controls, self._controls = {**fresh.node.controls, **changed}, fresh.node.controls
        for key in effect.derived.intersection(fresh.roles, effect.uniforms.given):
            if not self._was_set(effect, key):
                del effect.uniforms[key]  # the scene fills it from now on
        effect.take_over(fresh, values)
        self._as_made |= as_made
        self._remember(effect, {**chosen, **changes})
        self._values |= _numbers_in(values)

    def _remember(self, effect: BundledEffect, arguments: Mapping[str, Any]) -> None:
        """The limits that the first numbers for `color` gave stay, so that the steps of a series can be compared."""
        held_by_uniforms = {*_TEXTURES, effect.data_uniform, *(["color"] if effect.data_uniform else [])}
        self._arguments |= {name: _copied(value) for name, value in arguments.items() if name not in held_by_uniforms}
        is_mapped_here = effect.baked_scale or "clim" in effect.uniforms
        has_numbers = is_mapped_here and arguments.get(effect.mapped_argument) is not None
        if has_numbers:
            self._hold_limits(effect)

    def limits_to_hold(self, effect: BundledEffect) -> Limits | None:
        """The present limits, unless some have been held or chosen already, or the numbers are all the same."""
        limits = None if "clim" in self._arguments else effect.clim
        return limits if limits and limits[0] < limits[1] else None

    def _hold_limits(self, effect: BundledEffect) -> None:
        if limits := self.limits_to_hold(effect):
            self._arguments["clim"] = limits
            if "clim" in effect.uniforms:
                self._held = None if np.ptp(effect.uniforms["clim"]) else limits
                effect.uniforms["clim"] = limits

    def _release_limits(self, effect: BundledEffect) -> None:
        """Limits that were held for one quantity mean nothing for another."""
        if self._held and self._arguments["clim"] is self._held and effect.clim == self._held:
            del self._arguments["clim"]
            effect.uniforms["clim"] = None
        self._held = None

    def note_limits(self, clim: Any) -> None:
        """The user has chosen these, or None for limits that follow the data."""
        self._arguments["clim"] = _copied(clim)

    def _fresh(self, effect: BundledEffect, changes: Mapping[str, Any]) -> tuple[BundledEffect, dict[str, Any]]:
        """An effect on the new data, and the uniforms that had to become arguments for it."""
        uniforms, limited = effect.uniforms, effect.limited_uniform
        present = _TEXTURES | {limited: limited} if limited else _TEXTURES
        arguments = self._arguments | {name: uniforms[key] for name, key in present.items() if key in uniforms}
        arguments |= changes
        data = arguments.pop(self._first, None)
        arguments = effect.arguments_for(data, arguments)
        fresh: Any = self._make(data, **arguments)
        # A colour that the user has set does not give way to those of the new data.
        lost = set(uniforms).difference(fresh.uniforms).intersection(self._parameters.keys() - changes.keys())
        if chosen := {name: uniforms[name] for name in lost if self._was_set(effect, name)}:
            fresh = self._make(data, **arguments | chosen)
        return fresh, chosen

    def _values_from(self, effect: BundledEffect, fresh: BundledEffect) -> dict[str, Any]:
        """The uniforms that are new, and those that are worked out from the data unless the user has set them."""
        derived = {name for name in effect.derived | fresh.derived if not self._was_set(effect, name)}
        filled = {name for each in (fresh, *fresh.passes) for name in each.roles}
        return {
            name: value
            for name, value in fresh.uniforms.items()
            if name not in filled and (name not in effect.uniforms or name in derived or name == "heightmap")
        }

    def _was_set(self, effect: Effect, name: str) -> bool:
        return name in effect.uniforms and not np.array_equal(effect.uniforms[name], self._values.get(name, ()))


def _try_edits(program: Program, original: Program, fresh: Effect) -> None:
    """Gives the fresh effect an edited program, with those macros changed that the new data changes."""
    if program is not original:
        old, new = macros_of(original), macros_of(fresh.program)
        changes = {name: new.get(name, False) for name in old | new if old.get(name) != new.get(name)}
        fresh.node.set_program(variant(program, **changes))
        fresh.check_data(fresh.data)


def _copied(argument: Any) -> Any:
    """Arrays become numpy's, so that none can change afterwards, and none is read from a disk or a GPU again."""
    if isinstance(argument, list | tuple):
        items = argument if argument and isinstance(argument[0], int | float) else map(_copied, argument)
        return list(items) if isinstance(argument, list) else tuple(items)
    return np.asanyarray(argument).copy() if hasattr(argument, "__array__") and not np.isscalar(argument) else argument


def _numbers_in(uniforms: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in uniforms.items() if not isinstance(value, Texture)}


def _children_of(effect: Effect) -> dict[str | None, Effect]:
    return {child.name: child for child in effect.children if isinstance(child, Effect)}
