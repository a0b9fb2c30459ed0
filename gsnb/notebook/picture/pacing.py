"""When a live figure draws. Nothing polls: each step is started by an input, by the browser, or by one timer."""

from __future__ import annotations

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from gsnb.notebook.picture.canvas import Event

if TYPE_CHECKING:
    from gsnb.notebook.picture.figure import Figure

# Seconds without input before sharpening starts.
QUIET = 0.25
# Between slices of sharpening the kernel rests this many times as long as it worked, so most input finds it free.
REST = 2.0
FRAME_INTERVAL = 1 / 30
_CAPTION_INTERVAL = 0.5


class Pacer:
    """A frame is drawn from the newest values, and only once the browser has taken the last, so none is stale.

    All work happens on the loop that runs cells. Some front ends deliver widget messages on other threads, and wgpu
    must not be entered from two at once.
    """

    def __init__(self, figure: Figure) -> None:
        self._canvas, self._figure = figure.canvas, figure
        self._loop: asyncio.AbstractEventLoop | None = None
        with contextlib.suppress(RuntimeError):
            self._loop = asyncio.get_running_loop()
        self._thread = threading.get_ident()
        self._timer: asyncio.TimerHandle | None = None
        self._settling: Iterator[None] | None = None
        self._wanted = self._playing = False
        self._has_new_view = False
        self._held = False  # whether a mouse button is down on the figure
        self._painted_at = self._captioned_at = 0.0

    @property
    def is_on_loop(self) -> bool:
        return self._loop is None or self._loop.is_closed() or threading.get_ident() == self._thread

    @property
    def _is_caption_due(self) -> bool:
        return time.perf_counter() > self._captioned_at + _CAPTION_INTERVAL

    def soon(self, action: Callable[..., object], *arguments: object) -> None:
        """Runs `action` on the figure's loop, or now if it has none. Any thread may call this."""
        if self._loop is None or self._loop.is_closed():
            action(*arguments)
        else:
            self._loop.call_soon_threadsafe(action, *arguments)

    def request(self) -> None:
        self._wanted = True
        self.soon(self._step)

    def play(self, playing: bool) -> None:
        self._playing, self._painted_at = playing, time.perf_counter()
        self.request()

    def hear_control(self) -> None:
        """Spares the browser from confirming the frame that answers a control.

        A confirmation sets off Jupyter's status messages, which hold up the next frame. A control needs none, since
        it sends a change only when the kernel has answered its last. One is still asked for with each status line.
        """
        if not self._is_caption_due:
            self._canvas.trust_next_frame()

    def handle(self, event: Event) -> None:
        if event["type"] == "attach":
            # A new view gets one frame even while it is out of sight, since it stays hidden until it has one.
            self._wanted, self._has_new_view, self._held = True, True, False
        elif event["type"] == "hold":
            self._held = event["held"]
            if self._settling is not None and not self._playing:
                self._after(QUIET, self._settle)
        elif event["type"] == "ready" and self._is_caption_due:
            # Sent with a frame, the status line would hold that frame up in the browser.
            self._captioned_at = time.perf_counter()
            self._figure.caption()
        self._step()

    def close(self) -> None:
        self._cancel()
        self._settling = None

    def _step(self) -> None:
        if not (self._wanted and self._canvas.ready and (self._canvas.visible or self._has_new_view)):
            return
        self._cancel()
        now = time.perf_counter()
        # Time stands still while the figure is out of sight or the kernel is busy.
        elapsed = min(now - self._painted_at, 0.5) if self._playing else 0.0
        again, self._wanted, self._has_new_view, self._painted_at = self._has_new_view, False, False, now
        self._figure.paint(elapsed, again=again)
        self._settling = self._figure.settle()
        if self._playing:
            self._after(now + FRAME_INTERVAL - time.perf_counter(), self.request)
        else:
            self._after(QUIET, self._settle)

    def _settle(self) -> None:
        if self._settling is None or self._wanted:
            return
        if self._held:
            self._figure.caption()
            return
        start = time.perf_counter()
        try:
            next(self._settling)
        except StopIteration:
            self._settling = None
        else:
            self._after(REST * (time.perf_counter() - start), self._settle)

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        self._cancel()
        if self._loop is not None and self._canvas.attached:
            self._timer = self._loop.call_later(seconds, action)

    def _cancel(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
