"""Arguments that are either one value, or one for each vertex as an array or by name: sizes and colours."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from gsnb.effects.building import BundledEffect
from gsnb.effects.colormaps import (
    VERTEX_ORDER,
    ColorScale,
    color_limits,
    color_table,
    name_of,
    quantities,
    rgb,
    time_kind,
)
from gsnb.effects.named_values import array_named, live_range, magnitudes, unknown_name, upstream_scale, width_of
from gsnb.effects.parameters import Parameter, color_mapping, hidden, real
from gsnb.effects.per_data import without_vertices
from gsnb.effects.programs import bundled
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.checks import finite_range, number
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import attribute_role
from gsnb.geometry.vtk_data import POINT_NUMBER
from gsnb.program import Program

_NO_VALUE = 0.5  # the grey of a vertex whose colour is missing
_RATES = ("speed", "velocity")  # no lengths, so they give only the proportions of sizes

Color: TypeAlias = tuple[float, float, float]


def sized(subject: Subject, value: Any, label: str, default: float) -> tuple[Subject, Parameter]:
    """The uniform for the largest size. With a size for each vertex, the subject gets what their shares follow from.

    A missing size leaves a gap. The uniform's slider reaches three times its value.
    """
    name = value if isinstance(value, str) else None
    if name is None and (value is None or not _are_several(value)):
        size = number(value, label, 0, default=default)
        return subject, real(size, 0, slider=(0, 3 * (size or default)))
    if name is not None and not isinstance(subject.data, Primitives):
        width, (least, largest) = _live_width(subject, name, label), live_range(subject, name, label)
        subject, full = subject.reading("vScale", name, SCALES=width), largest or default
    else:
        sizes = rows_of(subject, value if name is None else _numbers_named(subject, name, label), label)
        least, largest = finite_range(sizes, label)
        if sizes.ndim != 1:
            raise DataError(f"{label} must be a number, or one for each vertex, but its shape is {sizes.shape}.")
        shares = np.nan_to_num(sizes.astype(np.float64)) / (largest or default)
        data = without_vertices(on_cpu_only(subject, label).with_attributes(vScale=shares), np.isnan(sizes))
        subject, full = replace(subject, data=data).reading("vScale", "vScale", SCALES=1), 1.0
    if least < 0:
        raise DataError(f"{label} must be a number, or one for each vertex, and none may be negative.")
    size = default if name in _RATES else largest or default
    parameter = real(size, 0, slider=(0, 3 * size))._replace(is_derived=name not in (None, *_RATES))
    return replace(subject, uniforms=subject.uniforms | {"fullScale": hidden(full)}), parameter


def colored(
    subject: Subject, color: Any, colormap: Any, options: Mapping[str, Any], clim: Any = None, label: str = "color"
) -> tuple[Subject, Color | None]:
    """The one colour, if `color` is one. Otherwise the subject gets a colour for each vertex, if it should have any.

    Those come from rows of RGB, or from numbers through the colour map. With no `color`, data on the CPU that has
    neither colours nor a material runs through the map in the order of its vertices. See `painted` for what follows.
    """
    if color is None and (colormap is not None or clim is not None) and (shown := upstream_scale(subject)):
        color = shown.name
        colormap, clim = shown.table if colormap is None else colormap, shown.limits if clim is None else clim
    if colormap is None:
        # A map whose ends meet suits a closed line, but would give the lowest and the highest number one colour.
        colormap = "aurora" if color is None else "viridis"
    table, limits, scale, name = color_table(colormap), color_limits(clim), None, name_of(color)
    if color is None:
        if subject.has("colors") or not isinstance(subject.data, Primitives) or options.get("material") is not None:
            return subject, None
        color, name = np.arange(subject.data.vertex_count), VERTEX_ORDER
    elif isinstance(color, str) and color in subject.names:
        name, is_rgb = color, attribute_role(color) == "colors"
        if not isinstance(subject.data, Primitives):
            return subject.reading("vColor", name) if is_rgb else _mapped_live(subject, name, colormap, clim), None
        color = (array_named if is_rgb else _numbers_named)(subject, name, label)
    elif isinstance(color, str) or not _are_several(color) or _is_one_color(subject, color, label):
        return subject, _one_color(subject, color, label)
    values = rows_of(subject, color, label)
    low, high = finite_range(values, label)
    if values.ndim == 1:
        scale = ColorScale(table, limits or (low, high), name, time_kind(color) == "M")
        values = scale.colors_of(values)
    if values.shape[1:] not in ((3,), (4,)):
        raise DataError(
            f"{label} must be a colour, or a number or RGB row for each vertex; its shape is {values.shape}."
        )
    if (is_missing := np.isnan(values).any(axis=1, keepdims=True)).any():
        values = np.where(is_missing, (_NO_VALUE, _NO_VALUE, _NO_VALUE, 1)[: values.shape[1]], values)
    return replace(subject, data=on_cpu_only(subject, label).with_attributes(colors=values), color_scale=scale), None


def per_vertex_program(subject: Subject, *files: str, has_one_color: bool, **macros: bool | int) -> Program:
    """A program that includes `vertex_values.glsl`. Its effect needs the subject's `uniforms` too."""
    has_colors = not has_one_color and (subject.has("colors") or "MAPPED" in subject.macros)
    return bundled(*files, bind=tuple(subject.bind.items()), COLORS=has_colors, **subject.macros, **macros)


def painted(effect: BundledEffect, subject: Subject, color: Color | None = None) -> BundledEffect:
    """Tells the effect what its colours stand for, and gives its material the one colour if there is one."""
    effect.baked_scale, effect.quantity = subject.color_scale, subject.bind.get("vQuantity", "")
    if color is not None:
        effect.material.color = color
    return effect


def chosen_colormap(
    colormap: Any, clim: Any, usual: str, subject: Subject, options: Mapping[str, Any]
) -> dict[str, Parameter]:
    """The uniforms of a colour map, if there is one. "auto" gives way to the data's colours and to a material."""
    clim = color_limits(clim)
    if isinstance(colormap, str) and colormap == "auto":
        colormap = None if subject.has("colors") or options.get("material") is not None else usual
    return {} if colormap is None else color_mapping(colormap, clim)


def _are_several(value: Any) -> bool:
    return np.ndim(value) > 0 if hasattr(value, "__array__") else bool(np.iterable(value))


def _is_one_color(subject: Subject, color: Any, label: str) -> bool:
    """Three or four numbers are a colour, unless they come as an array with one for each vertex."""
    is_for_each = hasattr(color, "__array__") and np.shape(color) == (subject.present.vertex_count,)
    return not (is_for_each or _is_by_line(subject, color)) and quantities(color, label).shape in ((3,), (4,))


def _is_by_line(subject: Subject, value: Any) -> bool:
    """Whether the values come as the lines did: an array for each, with a value for each of its points."""
    lengths = subject.line_lengths
    if not (lengths and isinstance(value, list | tuple | np.ndarray) and len(value) == len(lengths)):
        return False
    return all(np.shape(part)[:1] == (length,) for part, length in zip(value, lengths, strict=True))


def rows_of(subject: Subject, value: Any, label: str) -> Array:
    """An array with a row for each vertex, from one that is laid out as the data was."""
    if _is_by_line(subject, value):
        parts = [quantities(part, label) for part in value]
        if len({part.shape[1:] for part in parts}) > 1:
            raise DataError(f"{label} must have the same kind of value for every line.")
        value = np.concatenate(parts)
    array, count = quantities(value, label), subject.present.vertex_count
    if subject.grid and array.shape[: len(subject.grid)] == subject.grid:
        array = array.reshape(count, *array.shape[len(subject.grid) :])
    if array.ndim and isinstance(subject.data, Primitives) and POINT_NUMBER in subject.names:
        numbers = subject.data.attributes[POINT_NUMBER]
        if len(array) == (points := int(numbers.max()) + 1):
            return array[numbers]
        if len(array) != count:
            raise DataError(
                f"{label} has the shape {array.shape}, but the mesh has {points:,} points. Give cell data by its name."
            )
    if array.ndim == 0 or len(array) != count:
        raise DataError(f"{label} has the shape {array.shape}, but the data has {count:,} vertices.")
    return array


def on_cpu_only(subject: Subject, label: str) -> Primitives:
    if not isinstance(subject.data, Primitives):
        raise DataError(
            f"An array for {label} needs data on the CPU. Name one of the data's values, which are {subject.names}, or "
            "pass effect.output.to_primitives()."
        )
    return subject.data


def _one_color(subject: Subject, color: Any, label: str) -> Color | None:
    try:
        return rgb(color, label)
    except DataError:
        if isinstance(color, str):
            raise unknown_name(
                subject, color, f"{label} must be a colour such as '#ff8800' or 'gold', or name"
            ) from None
        raise


def _numbers_named(subject: Subject, name: str, label: str) -> Array:
    """A vector counts as its length."""
    values = array_named(subject, name, label)
    if values.ndim > 2:
        raise DataError(f"{label} needs a number or a vector for each vertex, but {name!r} has {values.shape[1:]}.")
    return values.ravel() if values.size == len(values) else magnitudes(values)


def _live_width(subject: Subject, name: str, label: str) -> int:
    """As vertex_values.glsl tells a number from a vector."""
    if (width := width_of(subject, name, label)) > 4:
        raise DataError(f"{label} needs a number or a vector for each vertex, but {name!r} has {width} numbers.")
    return 1 if width == 1 else 3


def _mapped_live(subject: Subject, name: str, colormap: Any, clim: Any) -> Subject:
    subject = subject.reading("vQuantity", name, MAPPED=_live_width(subject, name, "color"))
    mapping = color_mapping(colormap, clim, live_range(subject, name, "color"))
    return replace(subject, uniforms=subject.uniforms | mapping)
