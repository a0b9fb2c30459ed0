"""Rules for the uniforms of effects, so that a value set later is checked and converted just as an argument is."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from gsnb.effects.arguments import number, vector
from gsnb.effects.colormaps import color_stops
from gsnb.geometry.arrays import whole_number
from gsnb.graph.uniform_values import Offset, Rule, Uniforms

# From a value and its name, to the value for the shader.
Check: TypeAlias = Callable[[Any, str], Any]


def whole(least: int, most: int) -> Check:
    def check(value: Any, label: str) -> int:
        is_whole_float = isinstance(value, float | np.floating) and float(value).is_integer()
        return whole_number(int(value) if is_whole_float else value, label, least, most)

    return check


def not_negative(value: Any, label: str) -> float:
    return number(value, label, 0)


def colors(value: Any, _label: str) -> Any:
    return color_stops(value)


def checking(name: str, check: Check) -> Rule:
    def rule(value: Any, _uniforms: Uniforms) -> dict[str, Any]:
        return {name: check(value[()] if isinstance(value, np.ndarray) and not value.ndim else value, name)}

    return rule


def placing(name: str) -> Rule:
    """For a point, which the shader gets as measured from the effect's origin."""
    return lambda value, uniforms: {name: Offset(vector(value, name), uniforms.origin)}
