"""Arguments that are either one value or one for each vertex: sizes and colours."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from gsnb.effects.arguments import number, rgb
from gsnb.effects.colormaps import color_stops, colors_at
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, numeric
from gsnb.geometry.primitives import Primitives


def sized(subject: Subject, value: Any, label: str, default: float) -> tuple[Subject, float]:
    """The largest size. If there is one for each vertex, the subject gets their shares of that as `scale`."""
    if value is None or numeric(value, label).ndim == 0:
        return subject, number(value, label, 0, default=default)
    sizes = _rows(subject, value, label).astype(np.float64)
    if sizes.ndim != 1 or (sizes < 0).any():
        raise DataError(f"{label} must be a number, or one for each vertex, and none may be negative.")
    largest = float(sizes.max(initial=0)) or default
    return _with(subject, scale=sizes / largest), largest


def colored(
    subject: Subject, color: Any, colormap: Any, options: Mapping[str, Any]
) -> tuple[Subject, tuple[float, float, float] | None]:
    """The one colour, if `color` is one. Otherwise the subject gets a colour for each vertex, if it should have any.

    Those come from rows of RGB, or from an array of numbers through the colour map. With no `color`, data on the CPU
    that has neither colours nor a material runs through the map in the order of its vertices.
    """
    stops = color_stops(colormap)
    if color is None:
        if subject.has("colors") or not isinstance(subject.data, Primitives) or options.get("material") is not None:
            return subject, None
        color = np.arange(subject.data.vertex_count)
    elif isinstance(color, str) or not np.iterable(color) or _is_one_color(subject, color):
        return subject, rgb(color, "color")
    values = _rows(subject, color, "color")
    if values.ndim == 1:
        shares = values.astype(np.float64)
        values = colors_at(stops, (shares - shares.min()) / (np.ptp(shares) or 1) if len(shares) else shares)
    if values.shape[1:] not in ((3,), (4,)):
        raise DataError(f"color must be a colour, or a number or RGB row for each vertex; its shape is {values.shape}.")
    return _with(subject, colors=values), None


def _is_one_color(subject: Subject, color: Any) -> bool:
    """Three or four numbers are a colour, unless they come as an array with one for each vertex."""
    is_for_each = isinstance(color, np.ndarray) and color.shape == (subject.present.vertex_count,)
    return numeric(color, "color").shape in ((3,), (4,)) and not is_for_each


def _rows(subject: Subject, value: Any, label: str) -> Array:
    array, count = numeric(value, label), subject.present.vertex_count
    if array.ndim == 0 or len(array) != count:
        raise DataError(f"{label} has the shape {array.shape}, but the data has {count:,} vertices.")
    if not np.isfinite(array).all():
        raise DataError(f"{label} must hold finite numbers, but has NaN or infinity.")
    return array


def _with(subject: Subject, **attributes: Array) -> Subject:
    if not isinstance(subject.data, Primitives):
        raise DataError("A size or colour for each vertex needs data on the CPU. Pass effect.output.to_primitives().")
    return Subject(subject.data.with_attributes(attributes))
