"""A stage's picture as it reaches the user: drawn, sharpened, explained and kept as a still."""

from __future__ import annotations

import contextlib
import functools
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import ipywidgets
import numpy as np
import pygfx

from gsnb.errors import Error
from gsnb.notebook.picture.arrays import Image, on_white
from gsnb.notebook.picture.canvas import BaseCanvas
from gsnb.notebook.picture.diagnosis import diagnose
from gsnb.notebook.picture.pacing import Pacer
from gsnb.notebook.picture.sharpening import OFFSETS, Accumulator, smooth_edges
from gsnb.notebook.picture.stage import Stage, as_scale
from gsnb.notebook.picture.stand_in_note import stand_in_note
from gsnb.notebook.picture.status import messages_html, status_line
from gsnb.notebook.picture.stills import Stills
from gsnb.notebook.reruns.cells import is_interactive
from gsnb.program import Program
from gsnb.scene.effect import Effect

_QUICK_QUALITY, _SHARP_QUALITY = 80, 95
# A frame cannot be interrupted, so one that takes longer than this is not drawn again just to sharpen it.
_LONGEST_SLICE = 0.1
_SECONDS_BETWEEN_DIAGNOSES = 1.0


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """Lets Jupyter's stop button interrupt a live frame. The kernel ignores SIGINT while no cell is running."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


class Figure:
    """An error is shown over the last good picture. With no browser to show it, it is also raised, once."""

    def __init__(self, stage: Stage, canvas: BaseCanvas) -> None:
        self.stage, self.canvas = stage, canvas
        self.status = ipywidgets.HTML().add_class("gsnb-status")
        self.messages = ipywidgets.HTML().add_class("gsnb-messages")
        self.stills = Stills(self.canvas)
        self.pacer = Pacer(self)
        self.before_draw: list[Callable[[], object]] = []
        self.after_draw: list[Callable[[], object]] = []
        self.on_change: Callable[[], None] = lambda: None
        self.errors: dict[str, BaseException] = {}
        self.notes: list[str] = []
        self.searches_shaders = True  # for the line behind a blank picture
        self.has_faults = False  # whether any of the notes is about this very picture
        self.mistakes: list[str] = []  # in the shaders' control comments; they are shown with the notes
        self._screen_density = 1.0
        self._interactive = is_interactive()
        # The last frame as drawn; that frame at its best so far; and the one that the canvas has.
        self._plain = self._best = self._presented = np.zeros((*stage.size[::-1], 4), np.uint8)
        self._started = self._seconds = self._undiagnosed_seconds = 0.0
        self._sharp = self._dirty = self._compiled_last = False
        self._programs: list[Program] | None = None
        self._fingerprint: list[object] = []
        self._holds = 0

    @property
    def effects(self) -> list[Effect]:
        """The effects on the stage, without the extra passes that some have as children."""
        return [effect for effect in self.stage.objects(Effect) if not isinstance(effect.parent, Effect)]

    @property
    def size(self) -> tuple[int, int]:
        return self.stage.size

    @size.setter
    def size(self, size: tuple[int, int]) -> None:
        self.canvas.set_size(size)
        self.resize(size, self._screen_density)

    @property
    def error(self) -> BaseException | None:
        return next(iter(self.errors.values()), None)

    @property
    def unattended(self) -> bool:
        """Whether no browser shows the figure, and none is about to."""
        return not (self.canvas.attached or self._interactive)

    def request_draw(self) -> None:
        self._dirty = True
        self.on_change()
        if self._holds:
            return
        if self.unattended:
            self.draw_now()
        else:
            self.pacer.request()

    def redraw_all(self) -> None:
        """For a change that the figure may have no way to see."""
        self.request_draw()

    def refresh(self) -> None:
        """Draws, unless the last frame is the one that the person sees. Here it always is."""

    def play(self, playing: bool) -> None:
        self.pacer.play(playing)

    @contextlib.contextmanager
    def hold(self) -> Iterator[None]:
        """Makes the changes inside it into one draw."""
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
            if self._dirty:
                self.request_draw()

    def guard(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(callback)
        def guarded(*arguments: Any, **keywords: Any) -> Any:
            if self.canvas.attached and not self.pacer.is_on_loop:
                return self.pacer.soon(functools.partial(guarded, *arguments, **keywords))
            self._report("callback", None)
            try:
                return callback(*arguments, **keywords)
            except Exception as error:
                if self.unattended:
                    raise
                self._report("callback", error)

        return guarded

    def guard_control(self, take_change: Callable[..., Any]) -> Callable[..., Any]:
        def heard(*arguments: Any) -> Any:
            self.pacer.hear_control()
            return take_change(*arguments)

        return self.guard(heard)

    def draw_now(self, *, strict: bool = False) -> None:
        """Draws a plain frame for a caller who is waiting. `strict` raises even an error that has been reported."""
        known = self.errors.get("draw")
        self._draw()
        self.caption()
        self._fingerprint = self.stage.fingerprint()
        if (error := self.errors.get("draw")) and (strict or not (self.canvas.attached or str(error) == str(known))):
            raise error

    @contextlib.contextmanager
    def at_exact_size(self, scale: float = 1) -> Iterator[None]:
        """Inside it, pictures have `scale` times `size` pixels, however dense the screen is."""
        density = self._screen_density
        with self.hold():
            try:
                self.resize(self.size, scale, is_exact=True)
                yield
            finally:
                self.resize(self.size, density)

    def snapshot(self, *, antialias: bool = True, strict: bool = False, scale: float = 1) -> Image:
        with self.at_exact_size(as_scale(scale, self.size)):
            self.draw_now(strict=strict)
            if self.canvas.attached:
                self.pacer.request()
            return self.stage.labelled(self._sharp_picture() if antialias else self._plain)

    def resize(self, size: tuple[int, int], screen_density: float, *, is_exact: bool = False) -> None:
        self._screen_density = screen_density
        before = self.stage.renderer.physical_size
        self.stage.resize(size, screen_density, is_exact=is_exact)
        if self.stage.renderer.physical_size != before:
            self.request_draw()

    def before_cell(self) -> None:
        self.on_change()
        self._fingerprint = self.stage.fingerprint()

    def after_cell(self) -> None:
        if self._has_changed():
            self.request_draw()
        if not self.stills:
            return
        if self.unattended:
            self._keep_still(self._sharp_picture())
        elif self._dirty and not self.canvas.visible:
            # No frame is drawn for a figure that is out of sight, but the notebook may be saved before it is seen.
            self._draw()
            self._keep_still(self._smoothed())

    def close(self) -> None:
        self.pacer.close()
        self.canvas.close()
        self.on_change = lambda: None
        self.before_draw.clear()
        self.after_draw.clear()
        self.stage.close()
        # Reference cycles keep a closed figure until the next full collection: drop its images, and stop draws.
        del self._plain, self._best, self._presented, self._programs, self.stills
        self._holds += 1

    def still_picture(self) -> Image:
        """Fully anti-aliased in a batch run. With a person waiting, the quick edge filter stands in."""
        if self._dirty or self._has_changed():
            self.draw_now()
        if self.unattended:
            return self.stage.labelled(self._sharp_picture())
        return self.stage.labelled(self._best if self._sharp else self._smoothed())

    def greet_page(self) -> None:
        self.stills.greet_page(self.stage.labelled(self._best), self.size)

    def diagnose(self) -> None:
        self._undiagnosed_seconds = 0.0
        if "draw" in self.errors:
            self._show_notes([])
        else:
            self._show_notes(diagnose(self.effects, self.stage, self._without_axes(), searches=self.searches_shaders))

    def _show_notes(self, faults: list[str]) -> None:
        self.has_faults = bool(faults)
        self.notes = [*self.mistakes, *stand_in_note(self.effects), *faults]
        self._show_messages()

    def paint(self, elapsed: float, *, again: bool) -> None:
        """Moves time on by `elapsed` and shows a quick frame; even an unchanged one if `again`."""
        if elapsed:
            self.stage.time += elapsed
        if self._dirty or elapsed:
            with self._reporting_interrupts():
                self._draw()
        self._present(again=again)
        # A playing figure never comes to rest, so it is diagnosed at intervals.
        self._undiagnosed_seconds += elapsed
        if self._undiagnosed_seconds > _SECONDS_BETWEEN_DIAGNOSES:
            self.diagnose()
            # stills.js saves the newest frame by itself, where it can.
            if self.stills and not self.canvas.reaches_notebook:
                self._keep_still(self._plain)

    def settle(self) -> Iterator[None]:
        """Does what can wait for a pause, yielding between short slices."""
        try:
            self.caption()
            self.diagnose()
            yield
            if self._best is self._plain:
                if self._compiled_last and not self.errors:
                    # The last frame's time included compiling, so time another before choosing how to sharpen.
                    self._draw()
                    self.caption()
                    yield
                if self._seconds > _LONGEST_SLICE or self.errors:
                    self._best = self._smoothed()
                else:
                    yield from self._sharpen()
                yield
            self._present()
            yield
            self._keep_still(self._best)
        except Exception as error:
            self._report("draw", error)

    def _has_changed(self) -> bool:
        return self.stage.fingerprint() != self._fingerprint

    @contextlib.contextmanager
    def _reporting_interrupts(self) -> Iterator[None]:
        try:
            with _interruptible():
                yield
        except KeyboardInterrupt:
            self._dirty = False
            self._report("draw", Error("The drawing was interrupted. This is the last picture before it."))

    @contextlib.contextmanager
    def _drawing(self) -> Iterator[None]:
        """Inside it, a change asks for no other frame, and an error is reported and not raised."""
        self._holds += 1
        try:
            yield
        except Exception as error:
            self._dirty = False
            self._report("draw", error)
        finally:
            self._holds -= 1

    def _draw(self) -> None:
        if self._prepare():
            self._render()

    def _prepare(self) -> bool:
        """Whether all the callbacks ran."""
        self._started = time.perf_counter()
        with self._drawing():
            for callback in self.before_draw:
                callback()
            return True
        return False

    def _render(self) -> None:
        image = None
        with self._drawing():
            image = self.stage.draw()
        self._dirty = False
        if image is None:
            return
        self._seconds = time.perf_counter() - self._started
        programs = [effect.program for effect in self.effects]
        self._compiled_last, self._programs = programs != self._programs, programs
        if not np.array_equal(image, self._plain):
            self._plain, self._best, self._sharp = image, image, False
        links = (link for effect in self.stage.objects(Effect) for link in effect.chain)
        self._report("draw", next((link.error for link in links if link.error), None))
        for callback in self.after_draw:
            callback()

    def _present(self, *, again: bool = False) -> None:
        if again or self._best is not self._presented:
            self._presented = self._best
            quality = _QUICK_QUALITY if self._best is self._plain else _SHARP_QUALITY
            # At rest, letters get the screen's own pixels, even where the scene is drawn with fewer.
            density = 0 if self._best is self._plain else min(self._screen_density, 3)
            self.canvas.present(self.stage.labelled(self._best, density), quality, self.size[0])

    def _keep_still(self, image: Image) -> None:
        self.stills.update(self.stage.labelled(image), self.size)

    def _without_axes(self) -> Image:
        return self.stage.legend.without_lines(self._plain) if self.stage.legend else self._plain

    def _smoothed(self) -> Image:
        # The edge filter would garble small letters.
        return self._plain.copy() if self.stage.objects(pygfx.Text) else smooth_edges(on_white(self._plain))

    def _sharp_picture(self) -> Image:
        """The last frame, anti-aliased however long that takes."""
        for _ in self._sharpen():
            pass
        return self._best

    def _sharpen(self) -> Iterator[None]:
        if self._sharp or "draw" in self.errors:
            return
        plain, accumulator = self._plain, Accumulator(self._plain)
        for offset in OFFSETS[1:]:
            yield
            # A cell may have run between two slices.
            if self._plain is not plain or self._sharp:
                return
            accumulator.add(self.stage.draw(offset))
        self._best, self._sharp = accumulator.average(), True
        self._fingerprint = self.stage.fingerprint()

    def _report(self, source: str, error: BaseException | None) -> None:
        if error is not None:
            self.errors[source] = error
        elif self.errors.pop(source, None) is None:
            return
        self._show_messages()

    def caption(self) -> None:
        """Brings the status line up to date."""
        self.status.value = status_line(self.effects, self._seconds)

    def _show_messages(self) -> None:
        self.messages.value = messages_html(self.errors.values(), self.notes)
