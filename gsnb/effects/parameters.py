"""What an effect's function says about each uniform: its first value, the values that it may take, and its slider."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gsnb.effects.colormaps import Limits, color_limits, color_stops
from gsnb.geometry.checks import number, positive, unwrapped, vector, whole_number
from gsnb.graph.uniform_values import Offset, Uniforms

# A `Rule` of `Uniforms` that is first told the uniform's name.
NamedRule: TypeAlias = Callable[[str, Any, Uniforms], Mapping[str, Any]]
Slider: TypeAlias = tuple[float, float] | None


class Parameter(NamedTuple):
    """The rule applies to the first value and to each later one. Without a rule, None leaves the shader's default."""

    value: Any
    rule: NamedRule | None = None
    slider: Slider = None  # its ends, in place of those in the shader's comment
    has_control: bool = True
    is_derived: bool = False  # whether it is worked out again for new data, unless the user has set it
    limits: tuple[float, float] = (-math.inf, math.inf)  # of the numbers that the rule takes


NO_CONTROL = Parameter(None, has_control=False)  # for a uniform that keeps its default until code sets it


def checking(check: Callable[[Any, str], Any]) -> NamedRule:
    """From a function of a value and its name, which gives the value for the shader."""

    def rule(name: str, value: Any, _uniforms: Uniforms) -> dict[str, Any]:
        return {name: check(unwrapped(value), name)}

    return rule


def real(
    value: Any, least: float = -math.inf, most: float = math.inf, *, default: float | None = None, slider: Slider = None
) -> Parameter:
    rule = checking(partial(number, least=least, most=most))
    return Parameter(default if value is None else value, rule, slider, limits=(least, most))


def above_zero(value: Any, *, default: float | None = None, slider: Slider = None) -> Parameter:
    return Parameter(default if value is None else value, checking(positive), slider, limits=(1e-30, math.inf))


def whole(value: Any, least: int = 0, most: int = 2**31 - 1, *, slider: Slider = None) -> Parameter:
    def check(given: Any, label: str) -> int:
        is_whole_float = isinstance(given, float | np.floating) and float(given).is_integer()
        return whole_number(int(given) if is_whole_float else given, label, least, most)

    return Parameter(value, checking(check), slider, limits=(least, most))


def place(value: Any, slider: Slider = None) -> Parameter:
    """A point in true coordinates, which the shader gets as measured from the effect's origin."""

    def rule(name: str, point: Any, uniforms: Uniforms) -> dict[str, Any]:
        return {name: Offset(vector(point, name), uniforms.origin)}

    return Parameter(value, rule, slider, has_control=slider is not None)


def hidden(value: Any = None, rule: NamedRule | None = None) -> Parameter:
    """What the function works out for its shader. It has no control."""
    return Parameter(value, rule, has_control=False, is_derived=True)


def color_mapping(colormap: Any, clim: Any, value_range: Limits = (0.0, 1.0)) -> dict[str, Parameter]:
    """The uniforms of `include/clim.glsl`."""
    return {
        "colormap": hidden(colormap, checking(lambda value, _label: color_stops(value))),
        "valueRange": hidden(value_range),
        "clim": Parameter(color_limits(clim), checking(lambda value, _label: shader_limits(value)), has_control=False),
    }


def shader_limits(clim: Any) -> Limits:
    """The shader takes (0, 0) for no limits, and so the uniform reads back."""
    return (0.0, 0.0) if clim is None or np.array_equal(clim, (0, 0)) else color_limits(clim) or (0.0, 0.0)
