"""A figure that the browser draws. The kernel describes it, and draws only the pictures that Python needs."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import ipywidgets

from gsnb.errors import Error
from gsnb.notebook.controls.knobs import Controls, Knob
from gsnb.notebook.controls.sliders import Slider
from gsnb.notebook.controls.toolbar import Toolbar
from gsnb.notebook.pages import tuned_by
from gsnb.notebook.picture.figure import Figure
from gsnb.notebook.picture.navigation import extent_of, pose_of, set_pose
from gsnb.notebook.picture.pacing import FRAME_INTERVAL
from gsnb.notebook.picture.stage import Stage
from gsnb.notebook.player.canvas import PlayerCanvas
from gsnb.notebook.player.signature import signature
from gsnb.scene.effect import Effect
from gsnb.web.figure import packed_figure
from gsnb.web.uniforms import Tuned

_MOST_FEEDBACK_STEPS = 300
_INSTANT = 1e-9


class SharedValue:
    """Keeps a dict trait of the canvas, which the browser sets too, in step with a value in Python."""

    def __init__(self, canvas: PlayerCanvas, name: str, read: Callable[[], Any], write: Callable[[Any], None]) -> None:
        self._canvas, self._name, self._read, self._write = canvas, name, read, write
        # Each side as of the last exchange. They differ by rounding.
        self._own: Any = None
        self._trait: Any = None
        self._numbers = itertools.count()

    @property
    def is_unsent(self) -> bool:
        return bool(self._read() != self._own)

    def exchange(self) -> bool:
        """Where both sides have changed it, Python's stands. True says that the browser's was taken."""
        if self.is_unsent:
            self._own = self._read()
            # The number makes it a change even if the trait has this value, which the browser may have left behind.
            self._trait = self._own | {"number": next(self._numbers)}
            setattr(self._canvas, self._name, self._trait)
            return False
        earlier, self._trait = self._trait, getattr(self._canvas, self._name)
        if is_taken := bool(self._trait != earlier):
            self.set_quietly(self._trait)
        return is_taken

    def set_quietly(self, value: Any) -> None:
        """Changes Python's side alone."""
        self._write(value)
        self._own = self._read()


class BrowserFigure(Figure):
    """The browser follows the controls, the camera and the time. Any other change sends the whole figure again."""

    canvas: PlayerCanvas

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, PlayerCanvas())
        self._pose = SharedValue(
            self.canvas, "pose", lambda: pose_of(stage.camera), lambda p: set_pose(stage.camera, p)
        )
        self._time = SharedValue(self.canvas, "time", lambda: {"seconds": stage.time}, self._catch_up)
        self._described: list[object] | None = None  # the signature of the last figure that was tried
        self._described_at = stage.time
        self._has_failed = False  # whether the kernel could not draw that one
        self._owes_still = False  # whether a cell has made a change that only a view in sight would draw

    @property
    def error(self) -> BaseException | None:
        return super().error or (Error(self.canvas.fault) if self.canvas.fault else None)

    def start(self, controls: Controls, toolbar: Toolbar) -> None:
        """Describes the first frame, and raises if a browser cannot draw it."""
        self._controls, self._toolbar = controls, toolbar
        description = self._description()
        if not self.unattended:
            self._exchange()
            self._send(description)
            self._described = self._signature()
        self.canvas.observe(lambda _: self.pacer.soon(self._hear), ["pose", "time", "cannot_draw", "visible"])

    def play(self, playing: bool) -> None:
        self.pacer.request()

    def redraw_all(self) -> None:
        self._described = None
        self.request_draw()

    def refresh(self) -> None:
        if self._dirty:
            self._draw()

    def after_cell(self) -> None:
        is_unsent = not self.unattended and (self._pose.is_unsent or self._time.is_unsent or self._is_outdated())
        if is_unsent:
            self.request_draw()
        super().after_cell()
        if is_unsent:
            # The pacer would wait for the next cells, and for the figure to come into sight.
            self.paint(0, again=False)
        self._owes_still |= self.canvas.visible and (is_unsent or self._dirty)

    def greet_page(self) -> None:
        # The last page wrote stills of its own, so the kernel's may be old.
        self._renew_still()

    def paint(self, elapsed: float, *, again: bool) -> None:
        if again and self._fed_back and self.stage.time != self._described_at:
            # A new view would start from the feedback's state of that time.
            self._described = None
        with self._reporting_interrupts(), self.canvas.hold_sync():
            self._exchange()
            if self._prepare() and (self._has_failed or self._is_outdated()):
                self._describe_again()
            self._exchange()
        if self._toolbar.play.value:
            # Python's time stands while the browser plays. This tells a later `effect.time = 0` from no change.
            self._time.set_quietly({"seconds": self.stage.time + _INSTANT})

    def settle(self) -> Iterator[None]:
        yield
        keeps_still = self.canvas.cannot_draw or self.canvas.reaches_notebook is False
        has_messages = "draw" in self.errors or self.has_faults
        if keeps_still or has_messages or self.after_draw:
            self.refresh()
        if self._dirty:
            self._show_notes([])
        else:
            self.diagnose()
        if keeps_still:
            self._show_smoothed()
            self._keep_still(self._best)

    def caption(self) -> None:
        """The browser writes the status line."""
        if self.unattended:
            super().caption()

    def close(self) -> None:
        super().close()
        self._described = None
        self.canvas.figure = {}

    @property
    def _knobs(self) -> list[Knob]:
        return [knob for _, group in self._controls.groups for knob in group if knob.has_uniform]

    @property
    def _fed_back(self) -> list[Effect]:
        return [effect for effect in self.effects if any(link.feedback for link in effect.node.links)]

    def _signature(self) -> list[object]:
        try:
            return signature(self.stage, self._knobs, self._toolbar.wirable())
        except Error as error:
            # The draw that follows will show it.
            return [str(error)]

    def _is_outdated(self) -> bool:
        return self._signature() != self._described

    def _exchange(self) -> None:
        if any([self._pose.exchange(), self._time.exchange()]):
            self._dirty = True
            self.on_change()

    def _hear(self) -> None:
        # The figure may have closed while the message waited.
        if self.canvas.listener is not None:
            self._exchange()
            self.pacer.request()
            if self._owes_still and not self.canvas.visible:
                self._renew_still()

    def _renew_still(self) -> None:
        self._owes_still = False
        self.refresh()
        self._keep_still(self._smoothed())

    def _catch_up(self, time: dict[str, float]) -> None:
        """Moves to the browser's time. Feedback gets there in steps, as it did in the browser."""
        start, seconds, fed_back = self.stage.time, time["seconds"], self._fed_back
        steps = min(math.floor((seconds - start) / FRAME_INTERVAL), _MOST_FEEDBACK_STEPS) if fed_back else 0
        for step in range(1, steps):
            self.stage.time = start + (seconds - start) * step / steps
            with contextlib.suppress(Error):
                for effect in fed_back:
                    _ = effect.untinted_output
        self.stage.time = seconds

    def _describe_again(self) -> None:
        self._render()
        self._described, self._has_failed = self._signature(), "draw" in self.errors
        self._report("browser", None)
        if not self._has_failed:
            try:
                self._send(self._description())
            except Error as error:
                self._report("browser", error)

    def _description(self) -> dict[str, Any]:
        """formats.d.ts has its fields."""
        knobs, toolbar = self._knobs, self._toolbar
        tuned = tuned_by(knobs)
        return {
            "number": self.canvas.figure.get("number", 0) + 1,
            "packed": packed_figure(self.stage.scenery(), tuned, toolbar.wirable()),
            "size": self.size,
            "extent": extent_of(self.stage.camera),
            "inputs": [each for pair in zip(knobs, tuned, strict=True) for each in _inputs(*pair)],
            "is_wired": toolbar.wireframe.value,
            "play": toolbar.play.model_id,
            "wireframe": toolbar.wireframe.model_id,
            "status": self.status.model_id,
        }

    def _send(self, description: dict[str, Any]) -> None:
        if not self.canvas.picture:
            self._show_smoothed()
        self.canvas.figure, self._described_at = description, self.stage.time

    def _show_smoothed(self) -> None:
        if self._best is self._plain:
            self._best = self._smoothed()
        self._present()


def _inputs(knob: Knob, tuned: Tuned) -> Iterator[dict[str, Any]]:
    widget = knob.widget
    if isinstance(widget, ipywidgets.Dropdown):
        yield {"model": widget.model_id, "names": tuned.names, "choices": [value for _, value in widget.options]}
        return
    for part, names in knob.inputs(tuned.names):
        is_continuous = isinstance(part, Slider) and part.continuous_update
        yield {"model": part.model_id, "names": names, "value": part.value, "is_continuous": is_continuous}
