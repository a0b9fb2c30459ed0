"""What changes from frame to frame of a recording."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import ipywidgets
import numpy as np

from gsnb.errors import DataError
from gsnb.notebook.controls.knobs import Controls, Knob
from gsnb.notebook.picture.navigation import Navigator
from gsnb.notebook.picture.stage import Stage
from gsnb.scene.effect import Effect

# The name of a control, "time" or "orbit"; or a function that is called for each frame.
Driven: TypeAlias = str | Callable[[Any], object]
Over: TypeAlias = Driven | Sequence[Driven] | Mapping[Any, Any] | None

_LOOP_UNIFORM = "loopSeconds"


@dataclass(frozen=True)
class Sweep:
    apply: Callable[[Any], object]
    ends: tuple[Any, Any]
    # Time and whole turns stop one step short of the end, so that a film which loops shows no frame twice.
    reaches_end: bool = False
    whole: bool = False
    logarithmic: bool = False
    period: float = 0  # after which it comes round. Any other span reaches its end

    def values(self, start: Any, stop: Any, count: int, *, loop: bool) -> list[Any]:
        ends = [default if given is None else given for given, default in zip((start, stop), self.ends, strict=True)]
        try:
            first, last = np.array(ends, dtype=float)
        except (TypeError, ValueError):
            first = last = np.array(np.nan)
        if not np.isfinite([first, last]).all():
            raise DataError(
                f"start and stop must be the first and the last value to record, not {start!r} and {stop!r}"
            )
        turns = (last - first) / self.period if self.period else 0
        reaches_end = self.reaches_end or not np.allclose(turns, np.rint(turns))
        shares = np.linspace(0, 1, count, endpoint=reaches_end and not loop)
        if loop and reaches_end:  # there and back, slowing at both ends
            shares = 0.5 - 0.5 * np.cos(2 * np.pi * shares)
        shares = shares.reshape(-1, *(1,) * first.ndim)
        is_geometric = self.logarithmic and min(first, last) > 0
        values = first ** (1 - shares) * last**shares if is_geometric else first * (1 - shares) + last * shares
        return list((np.rint(values).astype(int) if self.whole else values).tolist())


@dataclass(frozen=True)
class Director:
    """Sets a figure up for each frame of a film that lasts `seconds`."""

    stage: Stage
    controls: Controls
    effects: Sequence[Effect]
    navigator: Navigator
    seconds: float
    loop: bool

    def frames(self, over: Over, start: Any, stop: Any, count: int) -> list[Callable[[], None]]:
        """For each frame, a function that makes its changes, in the order in which `over` names them."""
        spans = self._spans(over, start, stop)
        sweeps = [self._sweep(driven, has_stop=ends[1] is not None) for driven, ends in spans]
        columns = [sweep.values(*ends, count, loop=self.loop) for sweep, (_, ends) in zip(sweeps, spans, strict=True)]

        def set_up(values: Sequence[Any]) -> None:
            for sweep, value in zip(sweeps, values, strict=True):
                sweep.apply(value)

        return [partial(set_up, values) for values in zip(*columns, strict=True)]

    @contextlib.contextmanager
    def filming(self) -> Iterator[None]:
        """On exit the controls, the camera, the time and any feedback are as they were."""
        camera = self.navigator.camera
        with contextlib.ExitStack() as undo:
            for effect in self.effects:
                undo.enter_context(effect.restoring())
            undo.callback(camera.set_state, camera.get_state())
            for knob in self.controls.knobs.values():
                undo.callback(_put_back, knob, knob.value)
            links = dict.fromkeys(link for effect in self.effects for link in effect.chain) if self.loop else ()
            for link in (link for link in links if _LOOP_UNIFORM in link.program.uniforms):
                undo.callback(link.uniforms.__setitem__, _LOOP_UNIFORM, link.uniforms[_LOOP_UNIFORM])
                link.uniforms[_LOOP_UNIFORM] = self.seconds
                link.reset()  # particles that were born before would not come round again
            yield

    @property
    def _is_animated(self) -> bool:
        return any(effect.animated for effect in self.effects)

    def _spans(self, over: Over, start: Any, stop: Any) -> list[tuple[Driven | None, tuple[Any, Any]]]:
        if over is None or isinstance(over, str) or callable(over):
            return [(over, (start, stop))]
        if not (
            isinstance(over, Mapping | list | tuple) and over and all(isinstance(d, str) or callable(d) for d in over)
        ):
            raise DataError(
                f"over must be a control's name, 'time', 'orbit', a function, or a list or dict of those, not {over!r}"
            )
        if start is not None or stop is not None:
            raise DataError("with several things to record over, give each its ends: over={'level': (start, stop)}")
        spans = list(over.items()) if isinstance(over, Mapping) else [(driven, None) for driven in over]
        for driven, ends in spans:
            if ends is not None and not (isinstance(ends, list | tuple | np.ndarray) and len(ends) == 2):
                raise DataError(f"over[{driven!r}] must be (start, stop) or None, not {ends!r}")
        return [(driven, (None, None) if ends is None else (ends[0], ends[1])) for driven, ends in spans]

    def _sweep(self, driven: Driven | None, *, has_stop: bool) -> Sweep:
        if callable(driven):
            return Sweep(driven, (0, self.seconds), reaches_end=has_stop)
        if driven is not None and (driven in self.controls or driven not in ("time", "orbit")):
            return _over_control(self.controls.knob(driven))
        if driven == "orbit" or (driven is None and not self._is_animated):
            return _over_orbit(self.navigator)
        if not self._is_animated:
            raise DataError("over='time' needs a shader that reads the time, and none in this figure does")
        now = self.stage.time
        return Sweep(partial(setattr, self.stage, "time"), (now, now + self.seconds))


def _put_back(knob: Knob, value: Any) -> None:
    if knob.has_uniform and knob.value != value:
        knob.value = value


def _over_control(knob: Knob) -> Sweep:
    def apply(value: Any) -> None:
        knob.value = value

    widget = knob.widget
    logarithmic = isinstance(widget, ipywidgets.FloatLogSlider)
    ends = getattr(widget, "min", None), getattr(widget, "max", None)
    ends = (10**widget.min, 10**widget.max) if logarithmic else ends
    whole = np.asarray(knob.value).dtype.kind != "f"
    return Sweep(apply, ends, reaches_end=True, whole=whole, logarithmic=logarithmic)


def _over_orbit(navigator: Navigator) -> Sweep:
    present = navigator.camera.get_state()

    def apply(degrees: float) -> None:
        navigator.camera.set_state(present)
        navigator.turn(np.radians(degrees), 0)

    return Sweep(apply, (0, 360), period=360)
