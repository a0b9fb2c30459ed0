"""The input widget for a uniform's type and comment. They are stock ipywidgets that never clamp a value."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np
import pygfx
import traitlets

from gsnb.compiler.controls import Control
from gsnb.compiler.ir.types import Scalar, Vector
from gsnb.errors import DataError

Guard = Callable[[Callable[..., Any]], Callable[..., Any]]


def close_all(widget: ipywidgets.Widget) -> None:
    """Closes a widget with its children, layouts and styles, each of which ipywidgets would otherwise keep for ever."""
    for child in getattr(widget, "children", ()):
        close_all(child)
    parts = [getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name)]
    for part in (widget, *parts):
        part.unobserve_all()
        ipywidgets.Widget.close(part)


def guard_input(widget: ipywidgets.Widget, guard: Guard) -> None:
    """Passes changes from the browser through `guard`. Observers' errors would otherwise reach only the log."""
    widget.set_state = guard(widget.set_state)
    for child in getattr(widget, "children", ()):
        guard_input(child, guard)


class _Widening(traitlets.HasTraits):
    min: float
    max: float

    def _position(self, value: float) -> float:
        return value

    @traitlets.validate("value")
    def _validate_value(self, proposal: dict[str, Any]) -> Any:
        position = self._position(proposal["value"])
        # The slack is for rounding in the browser, and in a log slider's powers.
        slack = 1e-9 * (self.max - self.min)
        if self.max + slack < position < math.inf:
            self.max = position
        elif -math.inf < position < self.min - slack:
            self.min = position
        return proposal["value"]


class IntSlider(_Widening, ipywidgets.IntSlider):  # type: ignore[misc]
    pass


class FloatSlider(_Widening, ipywidgets.FloatSlider):  # type: ignore[misc]
    pass


class FloatLogSlider(_Widening, ipywidgets.FloatLogSlider):  # type: ignore[misc]
    def _position(self, value: float) -> float:
        return math.log10(value) if value > 0 else self.min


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


def _slider(kind: str, value: float, bounds: tuple[float, float], control: Control) -> ipywidgets.Widget:
    low, high = bounds
    if kind != "float":
        slider = IntSlider(min=math.ceil(low), max=max(int(high), math.ceil(low)), step=max(int(control.step or 1), 1))
    elif control.log:
        slider = FloatLogSlider(min=math.log10(low), max=math.log10(high), step=0.01, value=low, readout_format=".3g")
    else:
        # A first value outside the range should not leave the handle stuck at an end.
        if math.isfinite(value) and not low <= value <= high:
            low, high = (low, 2 * value - low) if value > high else (2 * value - low, high)
        step = control.step or 10.0 ** math.floor(math.log10((high - low) / 100))
        decimals = len(np.format_float_positional(step, precision=12, trim="-").partition(".")[2])
        readout = f".{decimals}f" if decimals <= 4 and max(-low, high) < 1e6 else ".3g"
        slider = FloatSlider(min=low, max=high, step=step, readout_format=readout)
    if math.isfinite(value):
        slider.value = value
    return slider


def make_input(label: str, value_type: Scalar | Vector, control: Control, value: Any) -> ipywidgets.Widget:
    values = np.ravel(value).tolist()
    is_vector = isinstance(value_type, Vector)
    bounds = control.range or guess_range(value_type.kind, values, signed=is_vector)

    def labelled(widget: ipywidgets.Widget, text: str) -> ipywidgets.Widget:
        with widget.hold_sync():
            widget.description = text
            widget.tooltip = f"{text}: {control.description}" if control.description else text
            return widget.add_class("gsnb-control")

    def component(number: Any) -> ipywidgets.Widget:
        if value_type.kind == "bool":
            return ipywidgets.Checkbox(bool(number))
        return _slider(value_type.kind, number, bounds, control)

    if is_vector and control.color:
        widget = labelled(ipywidgets.ColorPicker(), label)
    elif is_vector:
        widget = VectorInput(
            [labelled(component(x), f"{label}.{axis}") for x, axis in zip(values, "xyzw", strict=False)]
        )
    elif control.choices:
        widget = labelled(ipywidgets.Dropdown(options=[(name, at) for at, name in enumerate(control.choices)]), label)
    else:
        widget = labelled(component(values[0]), label)
    show_value(widget, value)
    return widget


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
    # A uniform holds 32 bits, so what comes back from it is not quite what the widget gave.
    if not np.array_equal(np.float32(widget.value), np.float32(value)) or np.asarray(value).dtype.kind != "f":
        widget.value = value


def read_value(widget: ipywidgets.Widget, present: Any) -> Any:
    """The uniform's value that a widget stands for. A colour keeps the alpha that it has at `present`."""
    if isinstance(widget, ipywidgets.ColorPicker):
        return (*(round(channel, 4) for channel in pygfx.Color(widget.value).rgb), *present[3:])
    return widget.value
