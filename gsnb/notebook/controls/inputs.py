"""The input widget for a uniform's type and comment."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np
import pygfx
import traitlets

from gsnb.errors import DataError
from gsnb.notebook.controls.sliders import FloatLogSlider, FloatSlider, IntSlider, Slider
from gsnb.schedule.interface import Control
from gsnb.schedule.types import Scalar, Vector

Guard = Callable[[Callable[..., Any]], Callable[..., Any]]


def guard_input(widget: ipywidgets.Widget, guard: Guard) -> None:
    """Passes changes from the browser through `guard`. Observers' errors would otherwise reach only the log."""
    widget.set_state = guard(widget.set_state)
    for child in getattr(widget, "children", ()):
        guard_input(child, guard)


class VectorInput(ipywidgets.VBox):  # type: ignore[misc]
    """One input for each component. Its `value` is a tuple."""

    value: Any = traitlets.Any(())

    def __init__(self, components: list[ipywidgets.Widget]) -> None:
        super().__init__(components)
        self._spreading = False
        self._gather()
        for component in components:
            component.observe(self._gather, "value")

    @traitlets.validate("value")
    def _validate_value(self, proposal: dict[str, Any]) -> tuple[Any, ...]:
        value = np.asarray(proposal["value"])
        if value.shape != (len(self.children),) or value.dtype.kind not in "biuf":
            raise DataError(f"this control takes {len(self.children)} numbers, not {proposal['value']!r}")
        return tuple(value.tolist())

    @traitlets.observe("value")
    def _spread(self, _change: object) -> None:
        self._spreading = True
        try:
            for component, value in zip(self.children, self.value, strict=True):
                component.value = bool(value) if isinstance(component, ipywidgets.Checkbox) else value
        finally:
            self._spreading = False

    def _gather(self, _change: object = None) -> None:
        if not self._spreading:
            self.value = [component.value for component in self.children]


def _round_up(size: float) -> float:
    """The first of 1, 2, 5, 10, 20... (or a tenth of one, and so on) that is at least `size`."""
    power = 10.0 ** math.floor(math.log10(size))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= size)


def guess_range(kind: str, values: list[float], signed: bool) -> tuple[float, float]:
    """A range for a uniform without one, with its present value somewhere in the first half."""
    size = max((abs(value) for value in values if math.isfinite(value)), default=0)
    if kind == "float":
        high = _round_up(2 * size) if size else 1.0
        high = 1.0 if 0.1 <= size < 1 else high
    else:
        high = min(max(_round_up(2 * size or 1), 10), 2**31 - 1)
    return (-high if kind != "uint" and (signed or min(values) < 0) else 0), high


def input_class(value_type: Scalar | Vector, control: Control) -> type[ipywidgets.Widget]:
    """The class of the widget, or for a vector that is no colour, of each component's."""
    if isinstance(value_type, Vector) and control.color:
        return ipywidgets.ColorPicker  # type: ignore[no-any-return]
    if isinstance(value_type, Scalar) and control.choices:
        return ipywidgets.Dropdown  # type: ignore[no-any-return]
    if value_type.kind == "float":
        return FloatLogSlider if control.log else FloatSlider
    return ipywidgets.Checkbox if value_type.kind == "bool" else IntSlider


def make_input(value_type: Scalar | Vector, control: Control, value: Any) -> ipywidgets.Widget:
    """A blank widget, for `fit_input`."""
    kind = input_class(value_type, control)
    if isinstance(value_type, Scalar) or kind is ipywidgets.ColorPicker:
        return kind().add_class("gsnb-control")
    return VectorInput([kind().add_class("gsnb-control") for _ in value])


def fit_input(widget: ipywidgets.Widget, label: str, kind: str, control: Control, value: Any) -> None:
    """Gives a widget the label, the range or the choices, and the value. `kind` is that of the uniform's numbers."""
    values, is_vector = np.ravel(value).tolist(), isinstance(widget, VectorInput)
    bounds = control.range or guess_range(kind, values, signed=is_vector)
    for part, number, axis in zip(widget.children if is_vector else [widget], values, "xyzw", strict=False):
        with part.hold_sync():
            part.description = text = f"{label}.{axis}" if is_vector else label
            part.tooltip = f"{text}: {control.description}" if control.description else text
            if isinstance(part, Slider):
                part.set_range(bounds, control, number)
            elif isinstance(part, ipywidgets.Dropdown):
                choices = [(name, at) for at, name in enumerate(control.choices)]
                part.options = choices + ([] if 0 <= number < len(choices) else [(str(number), number)])
    show_value(widget, value)


def show_value(widget: ipywidgets.Widget, value: Any) -> None:
    """Moves a widget to a uniform's value, as nearly as it can show it."""
    if not np.isfinite(value).all():
        return
    if isinstance(widget, ipywidgets.ColorPicker):
        if not np.allclose(read_value(widget, value), value, atol=1 / 500):
            widget.value = pygfx.Color(*np.clip(value[:3], 0, 1).tolist()).hex
        return
    if isinstance(widget, ipywidgets.Dropdown) and value not in dict(widget.options).values():
        widget.options = [*widget.options, (str(value), value)]
    widget.value = value


def read_value(widget: ipywidgets.Widget, present: Any) -> Any:
    """The uniform's value that a widget stands for. A colour keeps the alpha that it has at `present`."""
    if isinstance(widget, ipywidgets.ColorPicker):
        return (*(round(channel, 4) for channel in pygfx.Color(widget.value).rgb), *present[3:])
    return widget.value
