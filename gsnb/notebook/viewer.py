"""`show`, and the widget that it returns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from pathlib import Path
from typing import Any, Literal

import ipywidgets
import numpy as np
import pygfx
from numpy.typing import ArrayLike

from gsnb.errors import DataError
from gsnb.geometry.checks import choice, flag
from gsnb.notebook.controls.knobs import Controls
from gsnb.notebook.controls.toolbar import Toolbar
from gsnb.notebook.editor.widget import Editor
from gsnb.notebook.films import recording, sweeps
from gsnb.notebook.pages import live_figure
from gsnb.notebook.picture.arrays import Floats, Image
from gsnb.notebook.picture.canvas import Canvas
from gsnb.notebook.picture.events import EventHandler
from gsnb.notebook.picture.figure import Figure
from gsnb.notebook.picture.navigation import Navigator
from gsnb.notebook.picture.stage import Stage
from gsnb.notebook.picture.stills import Stills, display_widget, watch_layouts
from gsnb.notebook.picture.trials import supply_stand_ins
from gsnb.notebook.player.figure import BrowserFigure
from gsnb.notebook.reruns.adjustments import Adjustments
from gsnb.notebook.reruns.cells import Memory, Tracked, cells
from gsnb.notebook.widgets.closing import FigureBox
from gsnb.scene.effect import Effect


class Viewer(FigureBox):
    """A figure of effects, pygfx objects, a pygfx Scene, or plain data such as Primitives, an Output or a trimesh.

    It has orbit, pan and zoom, a control for each tunable uniform, and a status line. Like any widget, it appears when
    it is a cell's last expression or is passed to `display`, and all of it works without a browser too. The first
    frame is drawn here, so a fault in it fails the cell.

    Args:
        size: Width and height in pixels.
        background: A colour, or a (bottom, top) pair of them.
        camera: A pygfx camera to use as it stands. Without one, the objects are framed.
        view: The direction from the objects to the framing camera.
        up: The direction that is up, such as (0, 0, 1).
        zoom: Above 1, the framing camera stands nearer.
        colorbar: True for a bar for each colour map in the figure, or a title for one. A dict picks what it shows: a
            "title", with an "effect" or with a "colormap" and a "clim". A list of titles and dicts gives several.
        axes: True for axes in the data's own units, or their titles.
        controls: False for none, or the names of the uniforms whose controls to lay out.
        editor: True for a shader editor beside the picture, or the Effect to edit.
        play: Whether time starts running at once, if a shader reads it.
        key: The figure replaces the last one with this key, and takes over what the user changed in it. Without
            a key, running the cell again does the same.
        draw: "kernel" sends the browser each frame. With "browser" it draws them itself, with WebGPU, so the controls
            and the camera need no round trip and work while the kernel is busy.
    """

    _parts = ("canvas", "status", "controls", "toolbar", "editor", "_figure", "_navigator", "_adjustments", "_events")
    _searches_shaders = True

    def __init__(
        self,
        *objects: Any,
        size: tuple[int, int] = (640, 480),
        background: Any = None,
        camera: pygfx.Camera | None = None,
        view: ArrayLike | None = None,
        up: ArrayLike = (0, 1, 0),
        zoom: float = 1.0,
        colorbar: Any = False,
        axes: bool | Sequence[str] = False,
        controls: bool | Collection[str] = True,
        editor: bool | Effect = False,
        play: bool = True,
        key: Hashable | None = None,
        draw: Literal["kernel", "browser"] = "kernel",
    ) -> None:
        choice(draw, "draw", ["kernel", "browser"])
        only, play = _control_names(controls), flag(play, "play")
        editor = editor if isinstance(editor, Effect) else flag(editor, "editor")
        memory = cells().inherit(key)
        stage = Stage(objects, size, background, camera)
        self._navigator = Navigator(stage.camera, view, up, zoom)
        self._figure = figure = BrowserFigure(stage) if draw == "browser" else Figure(stage, Canvas(stage.size))
        figure.searches_shaders = self._searches_shaders
        self._events = EventHandler(figure, self._navigator)
        self.canvas, self.status = figure.canvas, figure.status
        self.controls = Controls(only, figure.request_draw, figure.guard_control)
        self.toolbar = Toolbar(figure, self.controls, self.reset)
        self._adjustments = adjustments = Adjustments(figure, self.controls, self.toolbar, autoplay=play)
        self.editor: Editor | None = None
        self.callback_kinds: set[str] = set()  # such as "on_click", for a page to say what it lacks
        screen = ipywidgets.Box([self.canvas, figure.messages]).add_class("gsnb-screen")
        picture = ipywidgets.VBox([screen, self.toolbar, self.toolbar.code]).add_class("gsnb-figure")
        side = ipywidgets.VBox([self.controls.panel]).add_class("gsnb-side")
        super().__init__([picture, side])
        try:
            stage.add_legend(colorbar, axes)
            self._navigator.legend = stage.legend
            if editor is not False:
                memories = [memory, *cells().last_run] if key is not None else [*cells().last_run, memory]
                self.editor = Editor(editor, figure, memories, key)
                side.children = [self.editor, self.controls.panel]
            self._draw_first_frame(memory, is_framed=camera is None)
        except BaseException:
            self.close()
            raise
        hooks = self._remember, figure.before_cell, adjustments.end_of_code, adjustments.after_cell
        cells().track(self, Tracked(self.retire, *hooks, key), figure.pacer.soon)
        watch_layouts()

    @property
    def scene(self) -> pygfx.Scene:
        return self._figure.stage.scene

    @property
    def camera(self) -> pygfx.Camera:
        return self._figure.stage.camera

    @property
    def size(self) -> tuple[int, int]:
        return self._figure.stage.size

    @property
    def effects(self) -> list[Effect]:
        return self._figure.effects

    @property
    def error(self) -> BaseException | None:
        """The error on show over the picture, if any."""
        return self._figure.error

    @property
    def notes(self) -> list[str]:
        """What stands in for things that were not given, and why the picture is blank or has parts missing."""
        self._figure.refresh()
        self._figure.diagnose()
        return self._figure.notes

    @property
    def stills(self) -> Stills:
        """The pictures that the notebook keeps. Given another viewer's, this one keeps those up to date."""
        return self._figure.stills

    @stills.setter
    def stills(self, stills: Stills) -> None:
        self._figure.stills = stills
        stills.follow(self.canvas)

    def snapshot(self, *, antialias: bool = True, scale: float = 1) -> Image:
        """The present picture: `(height, width, 4)` uint8, top row first. `scale` multiplies both sides."""
        with self._adjustments.previewed():
            return self._figure.snapshot(antialias=antialias, scale=scale).copy()

    def save(self, path: str | Path, *, scale: float = 1) -> None:
        """Writes the picture as PNG, JPEG or WebP, the live figure as an HTML page, or its meshes as GLB or glTF.

        For print, a picture can have `scale` times as many pixels each way. Its lines and letters grow with it.
        """
        with self._adjustments.previewed():
            recording.save_figure(self._figure, path, self.live_html, scale)

    def live_html(self) -> str:
        """The live figure alone, for a page that has `gsnb.web.page.head_html` once."""
        return live_figure(self._figure, self.controls, self.toolbar)

    def record(
        self,
        path: str | Path,
        over: sweeps.Over = None,
        *,
        start: Any = None,
        stop: Any = None,
        seconds: float = 3,
        fps: float = 20,
        loop: bool = False,
        antialias: bool = True,
    ) -> None:
        """Writes a GIF, an MP4 or numbered PNG files, and leaves the figure as it was.

        `over` is the name of a control, "time", "orbit" for a turn of the camera, or a function that is called with the
        seconds into the film before each frame. The default is time if anything reads it, else an orbit. `start` and
        `stop` default to a slider's ends, to now and `seconds` later, or to 0 and 360 degrees. To drive several at
        once, give a list of them, or a dict with `(start, stop)` or None for each.

        With `loop`, the last frame leads into the first: sweeps go there and back, and bundled animations repeat.
        """
        figure, count = self._figure, recording.frame_count(seconds, fps)
        with self._adjustments.previewed():
            director = sweeps.Director(
                figure.stage, self.controls, figure.effects, self._navigator, count / fps, flag(loop, "loop")
            )
            recording.record(
                figure, path, director, director.frames(over, start, stop, count), fps, antialias=antialias
            )

    def request_draw(self) -> None:
        """Redraws soon. Controls, uniforms and most changes made in a cell do so by themselves."""
        self._figure.redraw_all()

    def add(self, *objects: Any) -> list[pygfx.WorldObject]:
        """Shows more of whatever `show` takes, without moving the camera. Returns the pygfx objects."""
        added = self._figure.stage.add(objects)
        self._follow_scene()
        self.request_draw()
        return added

    def remove(self, *objects: pygfx.WorldObject) -> None:
        for item in objects:
            self._figure.stage.remove(item)
        self._follow_scene()
        self.request_draw()

    def frame(self, *objects: pygfx.WorldObject) -> None:
        """Points the camera at these objects, or at everything."""
        self._navigator.frame(objects or self._figure.stage.roots, self.size)
        self._figure.request_draw()

    def reset(self) -> None:
        """Puts the controls, the time, the camera, the size and the wireframe back as the code gave them."""
        self._adjustments.reset()

    def project(self, points: ArrayLike) -> Floats:
        """The pixel of each point in the world, from the top left; NaN behind the camera."""
        return self._figure.stage.project(points)

    def ray(self, x: float, y: float) -> tuple[Floats, Floats]:
        """The origin and the direction, in the world, of the line of sight through a pixel."""
        return self._figure.stage.ray(x, y)

    def pick(self, x: float, y: float) -> dict[str, Any]:
        """pygfx's pick information at a pixel, for objects whose material has `pick_write=True`."""
        self._figure.refresh()
        return dict(self._figure.stage.renderer.get_pick_info((x, y)))

    def guard(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        """Wraps a callback of another widget, so that its errors show in this figure."""
        return self._figure.guard(callback)

    def soon(self, action: Callable[..., object], *arguments: object) -> None:
        """Runs `action`, guarded, on the thread that draws. Widgets' callbacks may come on others."""
        self._figure.pacer.soon(self.guard(action), *arguments)

    def on_click(self, callback: Callable[[float, float], object]) -> None:
        """Calls `callback(x, y)` when the picture is clicked without a drag."""
        self._events.click_callbacks.append(self.guard(callback))
        self.callback_kinds.add("on_click")

    def on_draw(self, callback: Callable[[], object]) -> None:
        """Calls `callback()` before each frame. What it changes shows in that frame.

        Where the browser draws, it is called after each change that the kernel hears of.
        """
        self._figure.before_draw.append(self._adjustments.as_code(callback))
        self.callback_kinds.add("on_draw")

    def on_drawn(self, callback: Callable[[], object]) -> None:
        """Calls `callback()` after each frame, when the effects have run with that frame's camera.

        Where the browser draws, the kernel draws a frame for it whenever the figure comes to rest.
        """
        self._figure.after_draw.append(self.guard(self._adjustments.as_code(callback)))
        self.callback_kinds.add("on_drawn")

    def display_in(self, widget: ipywidgets.DOMWidget) -> None:
        """Displays a layout that holds this viewer, with a still of the picture for the saved notebook."""
        picture = self._figure.still_picture()
        display_widget(widget)
        self.stills.display(picture, self.size)

    def display_still(self, box: ipywidgets.Box | None = None) -> None:
        """Displays the still alone, as a `box` that holds this viewer does. It is hidden while the viewer is live."""
        if not self.closed:
            self.stills.display(self._figure.still_picture(), self.size, box)

    def __repr__(self) -> str:
        return "<closed gsnb.Viewer>" if self.closed else "<gsnb.Viewer {} x {}>".format(*self.size)

    def _draw_first_frame(self, memory: Memory, *, is_framed: bool) -> None:
        figure = self._figure
        with figure.hold():
            self._follow_scene()
            self.controls.check_names()
            if is_framed:
                self._navigator.frame(figure.stage.roots, self.size)
            self._adjustments.start(memory, self._navigator.framing if is_framed else None)
            figure.before_draw.append(self._follow_scene)
            self._adjustments.draw_or_reset_uniforms()
        self.toolbar.update()
        figure.diagnose()
        if isinstance(figure, BrowserFigure):
            figure.start(self.controls, self.toolbar)

    def _release(self) -> None:
        cells().forget(self)
        self._figure.close()
        self.controls.update([])

    def _remember(self) -> Memory:
        return self._adjustments.remember() | ({"editor": self.editor.remember()} if self.editor else {})

    def _follow_scene(self) -> None:
        effects = self.effects
        for effect in effects:
            # The figure shows the effect's errors itself, and setting the time takes it off the wall clock.
            effect.quiet, effect.time = True, effect.time
        supply_stand_ins(effects, self._figure.stage)
        self.controls.update(effects)
        self._figure.mistakes = self.controls.mistakes
        self._adjustments.follow_scene()
        self.toolbar.update()


def _control_names(controls: bool | Collection[str]) -> Collection[str] | None:
    if isinstance(controls, bool | np.bool_):
        return None if controls else ()
    if not isinstance(controls, list | tuple | set) or not all(isinstance(name, str) for name in controls):
        raise DataError(f"controls must be True, False or a list of uniforms' names, not {controls!r}")
    return controls


show = Viewer
