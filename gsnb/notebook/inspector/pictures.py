"""The inspector's two figures: the whole effect with the chosen primitive marked, and a close-up or a heat map."""

from __future__ import annotations

import numpy as np
import pygfx
from numpy.typing import ArrayLike

from gsnb.graph.runs import Run
from gsnb.notebook.diagrams import diagram
from gsnb.notebook.diagrams.sketch import Sketch, rgba
from gsnb.notebook.inspector import places
from gsnb.notebook.inspector.counts import HeatMap
from gsnb.notebook.inspector.focus import Focus
from gsnb.notebook.inspector.views import clearest_view
from gsnb.notebook.picture.arrays import Floats
from gsnb.notebook.picture.framing import FIELD_OF_VIEW
from gsnb.notebook.picture.stage import as_size
from gsnb.notebook.viewer import Viewer
from gsnb.scene.effect import Effect

_MARK_COLOR = "#ff4fa3"


class _Overview(Viewer):
    _searches_shaders = False  # the inspector lists the findings itself


class Pictures:
    def __init__(self, effect: Effect, size: tuple[int, int], view: ArrayLike | None, up: ArrayLike) -> None:
        width, height = as_size(size)
        shown: list[object] = [effect]
        if "positions" not in effect.program.plan.layout.by_role:
            # The effect cannot be drawn, so show its input instead.
            run = effect.present_run()
            shown = [run.data] if places.input_mesh(run) else []
        self.overview: Viewer = _Overview(
            *shown, size=(width, max(height * 2 // 3, 1)), view=view, up=up, controls=False, play=False
        )
        self._mark, self._sketch = Sketch(on_top=True), Sketch()
        self.marked: Focus | None = None
        self._aimed_at: object = None
        camera = pygfx.PerspectiveCamera(FIELD_OF_VIEW)
        self.detail = Viewer(self._sketch, size=(width, height), camera=camera, controls=False)
        self.detail.add_class("gsnb-detail")
        self.overview.add_class("gsnb-overview")
        self.overview.add(self._mark)

    def mark(self, focus: Focus) -> None:
        """Marks the primitive and its outputs in the overview."""
        if focus is self.marked:
            return
        self.marked, (corners, emits) = focus, focus.in_world
        with self._mark.redrawn(self.overview) as sketch:
            if focus.trace is not None:
                made = emits[focus.trace.primitives]
                if made.shape[1] == 3:
                    sketch.faces(made, rgba(_MARK_COLOR, 0.6))
                elif made.shape[1] == 1:
                    sketch.dots(made[:, 0], rgba(_MARK_COLOR), 7)
                sketch.outlines(made, rgba(_MARK_COLOR), "thick" if made.shape[1] == 2 else "thin")
            own = diagram.own_corners(corners[None])
            if focus.trace is not None and focus.trace.patch:
                own = corners[None]
                sketch.segments(diagram.control_net(corners, focus.trace.patch), rgba(diagram.INPUT_COLOR))
            else:
                sketch.outlines(own, rgba(diagram.INPUT_COLOR))
            # A primitive may be smaller than a pixel, so a small one gets a ring around it.
            anchors = own[0] if own.size else emits[:1]
            if len(anchors) and not np.ptp(self.overview.project(np.concatenate([anchors, emits])), axis=0).max() > 24:
                sketch.dots(anchors.mean(axis=0)[None], rgba(_MARK_COLOR, 0.55), 26, "ring")

    def draw_close_up(self, focus: Focus, step: int, subject: object) -> None:
        """The camera is aimed anew when `subject` changes."""
        trace, (corners, emits) = focus.trace, focus.in_world
        # An input that lies far from its emits would leave them too small to see.
        is_near = diagram.ball_around(emits)[1] > 0.1 * diagram.ball_around(corners, emits)[1]
        framed = len(corners) if is_near or len(np.unique(emits, axis=0)) < 2 else 0
        centre, radius = diagram.ball_around(corners[:framed], emits)
        corners, emits = (corners - centre) / radius, (emits - centre) / radius
        if subject != self._aimed_at:
            view, up = self._overview_axes()
            if trace is not None:
                view, up = clearest_view(corners[:framed], emits, trace.primitives, trace.strips, view, up)
            diagram.aim(self.detail, np.concatenate([corners[:framed], emits]), view, up)
        self._aimed_at = subject
        with self._sketch.redrawn(self.detail) as sketch:
            if trace is not None:
                if len(corners):
                    diagram.draw_input(sketch, corners, trace.patch)
                diagram.draw_emits(sketch, trace, emits, step, self.detail.camera.world.position)

    def draw_heat(self, heat: HeatMap, primitive: int) -> None:
        if self._aimed_at is not HeatMap:
            diagram.aim(self.detail, heat.mesh[0], *self._overview_axes())
        self._aimed_at = HeatMap
        with self._sketch.redrawn(self.detail) as sketch:
            heat.draw(sketch, primitive, self.detail.camera.world.position)

    def pick(self, run: Run, x: float, y: float) -> tuple[int, int | None] | None:
        """The input primitive and instance at a pixel of the overview: by what they emitted, else by their place."""
        output, given = (
            mesh and places.primitive_at(self.overview, (places.transformed(run.to_world, mesh[0]), mesh[1]), x, y)
            for mesh in (places.output_mesh(run), places.input_mesh(run))
        )
        if output and (not given or output[0] <= given[0] + 2):
            return int(run.output.source[output[1]]), int(run.output.source_instance[output[1]])
        return (given[1], None) if given else None

    def _overview_axes(self) -> tuple[Floats, Floats]:
        """The direction toward the overview's camera, and up."""
        world = self.overview.camera.world
        return -np.array(world.forward), np.array(world.reference_up)
