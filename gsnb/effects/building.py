"""From a bundled program and its arguments to an `Effect`."""

from __future__ import annotations

import functools
import inspect
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ParamSpec, Self

import numpy as np

from gsnb.effects.colormaps import ColorScale, Limits
from gsnb.effects.parameters import Parameter
from gsnb.effects.remaking import Recipe
from gsnb.errors import DataError
from gsnb.geometry.colors import Tint
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import match_attribute
from gsnb.geometry.vtk_data import is_pyvista, laid_out
from gsnb.graph.matrices import Matrix
from gsnb.graph.role_values import usual_space
from gsnb.graph.uniform_values import Uniforms
from gsnb.program import Program
from gsnb.runtime.output import Output
from gsnb.scene.effect import Effect
from gsnb.scene.fragment import FragmentMaterial
from gsnb.scene.keywords import check_keywords

_Arguments = ParamSpec("_Arguments")


class BundledEffect(Effect):
    """What the functions of `gsnb.effects` make."""

    is_bundled = True
    # Whether vertices of the output that share a place also share their normal, or else their `outward`.
    is_seamless = False
    # The uniform with the colour that the effect's own fragment shaders give its output, or multiply its colours by.
    painted_by: str | None = None
    # The uniform that holds the function's first argument, if that is an array to sample and not primitives.
    data_uniform: str | None = None
    # The uniform whose range depends on the data. `before_run` checks it.
    limited_uniform: str | None = None
    # The uniforms that are worked out again for new data.
    derived: frozenset[str] = frozenset()
    # The colour map and limits through which numbers became the colours of the data, on the CPU.
    baked_scale: ColorScale | None = None
    # The argument that may hold numbers for the colour map.
    mapped_argument = "color"
    # The name of the quantity that the shader maps to colours.
    quantity = ""
    # Whether the effects that are made from this one have its `domain`, so that its sliders never outgrow their axes.
    hands_on_domain = False
    _waiting: dict[str, Parameter]  # those that no shader of the effect declares yet
    _recipe: Recipe | None = None

    @classmethod
    def build(
        cls, program: Program, data: object, uniforms: Mapping[str, Any], options: Mapping[str, Any], **defaults: Any
    ) -> Self:
        """An effect with the user's `options` laid over the `defaults`.

        Each of `uniforms` is a plain value or a `Parameter`, and is set as soon as the program or a pass declares it.
        """
        options = {"origin": "auto", **defaults, **options}
        if options.get("material") is not None and (options.get("space") or usual_space(program.interface)) == "clip":
            raise DataError("material: this effect emits positions on the screen, so only its own shader can draw it.")
        effect = cls(program, data, **options)
        effect.node.images_give_way_to = "colormap"
        parameters = {name: each if isinstance(each, Parameter) else Parameter(each) for name, each in uniforms.items()}
        effect.derived = frozenset(name for name, each in parameters.items() if each.is_derived)
        for name, each in parameters.items():
            if each.rule:
                effect.uniforms.set_rule(name, functools.partial(each.rule, name))
                if not effect.uniforms.declares(name):
                    each.rule(name, each.value, effect.uniforms)  # a wrong argument is refused even if it is unused
        effect.uniforms.limits = {
            key: None if key == cls.limited_uniform else each.limits for key, each in parameters.items()
        }
        effect._waiting = parameters
        effect._set_declared()
        if cls.limited_uniform:
            effect._check_limit_when_set(cls.limited_uniform)
        return effect

    def attach(self, child: Effect, *, shares_source: bool) -> None:
        super().attach(child, shares_source=shares_source)
        self._set_declared()

    @property
    def data(self) -> Primitives | Output | Effect:
        """It reads as what the shader gets, and can be set to all that the function's first argument takes.

        A dict replaces any of the function's arguments by name: `effect.data = {"data": points, "color": heat}`.
        """
        return super().data

    @data.setter
    def data(self, data: Any) -> None:
        if self._recipe is None or data is self.data:
            self.connect(data)
        else:
            self.change_arguments(self._recipe.by_name(data))
        self.announce_data()

    def change_arguments(self, changes: dict[str, Any]) -> None:
        """For subclasses: new values for some of the function's arguments, by name."""
        assert self._recipe is not None
        if not self.data_uniform:
            return self._recipe.remake(self, changes)
        changes = self.uniforms_for(changes)
        if fixed := [name for name in changes if name not in self.uniforms]:
            raise DataError(f"{fixed[0]} cannot be changed in this effect. Make a new one.")
        return self.uniforms.update(changes)

    def uniforms_for(self, changes: dict[str, Any]) -> dict[str, Any]:
        """For subclasses with a `data_uniform`: the uniforms that new arguments stand for."""
        if self.data_uniform in ("volume", "field") and is_pyvista(grid := changes.get(self.data_uniform)):
            parts = laid_out(grid, self.data_uniform, changes.get("spacing"), changes.get("origin"))
            return changes | dict(zip((self.data_uniform, "spacing", "origin"), parts, strict=True))
        return changes

    @property
    def color_scale(self) -> ColorScale | None:
        """What the colours stand for, if numbers gave them: here, or in an effect upstream whose colours these are."""
        uniforms, source = self.uniforms, emitter_of(self.chain[:-1])
        if "clim" in uniforms:
            low, high = uniforms["clim"] if np.ptp(uniforms["clim"]) else uniforms["valueRange"]
            return ColorScale(np.asarray(uniforms["colormap"]), (float(low), float(high)), self.quantity)
        if self.baked_scale is None and isinstance(source, BundledEffect):
            is_passed_on = not self.program.sources or match_attribute(["colors"], self.program.inputs)
            return source.color_scale if is_passed_on else None
        return self.baked_scale

    @property
    def clim(self) -> Limits | None:
        """The values at the two ends of the colour map, if there is one. Setting None lets them follow the data."""
        return scale.limits if (scale := self.color_scale) else None

    @clim.setter
    def clim(self, clim: Any) -> None:
        if "clim" in self.uniforms:
            self.uniforms["clim"] = clim
            if self._recipe:
                self._recipe.note_limits(clim)
        else:
            self.data = {"clim": clim}

    def data_space(self, values: Mapping[str, Any]) -> Matrix | None:
        """For subclasses: the matrix from the data's own units to the effect's space, if those differ.

        `values` are the uniforms. For a page, each that has a control is a symbol, which allows only arithmetic.
        """
        return None

    @property
    def domain(self) -> Matrix | None:
        """For subclasses: the box that axes should span, in the data's own units, if that is not the output's."""
        source = emitter_of(self.chain[:-1])
        return source.domain if isinstance(source, BundledEffect) and source.hands_on_domain else None

    @property
    def why_empty(self) -> str:
        """For subclasses: what to tell the user if there is no output, where a slider is not the likely cause."""
        return ""

    def arguments_for(self, data: Any, arguments: dict[str, Any]) -> dict[str, Any]:
        """For subclasses: the function's other arguments, to go with new data."""
        return arguments

    def take_over(self, fresh: Self, uniforms: Mapping[str, Any]) -> None:
        """The last step to new data: `fresh` was made from that data, and these of its uniforms apply here too."""
        self.derived, self.baked_scale, self.quantity = fresh.derived, fresh.baked_scale, fresh.quantity
        self.painted_by, self.paints_only_edges = fresh.painted_by, fresh.paints_only_edges
        self.node.own_images = fresh.node.own_images
        self.uniforms.rules |= {key: rule for key, rule in fresh.uniforms.rules.items() if key != self.limited_uniform}
        self.uniforms.update(uniforms)

    def close(self) -> None:
        super().close()
        self._recipe = None

    def slider_top(self, name: str) -> float:
        """A variant of the program should serve the whole slider, so that no drag compiles anything."""
        ends = uniform.control.range if (uniform := self.tunable.get(name)) else None
        return ends[1] if ends else 0

    def after_setting(self, names: Iterable[str], method: Callable[[], None]) -> None:
        """Calls one of this effect's methods now, and whenever one of these uniforms is set."""
        watched, reference = frozenset(names), weakref.WeakMethod(method)

        def observer(name: str, _value: Any) -> None:
            if name in watched and (call := reference()):
                call()

        self.uniforms.observe(observer)
        method()

    @property
    def _tint(self) -> Tint | None:
        name = self.painted_by
        if name is None or name not in self.uniforms or not isinstance(self.material, FragmentMaterial):
            return super()._tint
        return Tint((*map(float, self.uniforms[name]), 1), multiplies=True)

    def _set_declared(self) -> None:
        for name in list(filter(self.uniforms.declares, self._waiting)):
            parameter = self._waiting.pop(name)
            if parameter.slider or not parameter.has_control:
                self.change_controls({name: {"range": parameter.slider} if parameter.has_control else None})
            if parameter.rule or parameter.value is not None:
                self.uniforms[name] = parameter.value

    def _check_limit_when_set(self, name: str) -> None:
        """A value that `before_run` would refuse in the next run is refused at once."""
        effect, plain_rule = weakref.proxy(self), self.uniforms.rules[name]

        def rule(value: Any, uniforms: Uniforms) -> Mapping[str, Any]:
            effect._place()
            effect.node.inputs(changes=(values := plain_rule(value, uniforms)))
            return values

        self.uniforms.set_rule(name, rule)
        self.uniforms[name] = self.uniforms[name]


def emitter_of(chain: Sequence[Effect]) -> Effect | None:
    """The last link that is no view, such as `points()`, of the one before."""
    return next((link for link in reversed(chain) if not link.node.view), None)


def ready_made(make: Callable[_Arguments, Effect]) -> Callable[_Arguments, Effect]:
    """Decorates an effect's function: checks its keywords, names the effect, and remembers the call for new data."""

    names = list(inspect.signature(make).parameters)

    @functools.wraps(make)
    def made(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Effect:
        check_keywords(keywords, make, Effect)
        keywords.setdefault("name", make.__name__)
        # These two wait until the effect has all its passes, which they may be meant for.
        controls: Any = keywords.pop("controls", None)
        uniforms: Any = keywords.pop("uniforms", None)
        effect = make(*arguments, **keywords)
        assert isinstance(effect, BundledEffect)
        effect._recipe = Recipe(make, dict(zip(names, arguments, strict=False)) | keywords, effect)
        effect.change_controls(controls)
        effect.uniforms.update(uniforms or {})
        return effect

    return made


build = BundledEffect.build
