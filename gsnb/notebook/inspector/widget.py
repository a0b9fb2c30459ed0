"""The inspector's state, and how its figures and tabs follow that."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

import ipywidgets
import numpy as np
from numpy.typing import ArrayLike

from gsnb.errors import DataError, Error
from gsnb.geometry.checks import choice, whole_number
from gsnb.graph.runs import Run
from gsnb.lru import LruCache
from gsnb.notebook.controls.knobs import Controls
from gsnb.notebook.inspector import stepping
from gsnb.notebook.inspector.counts import Counts, HeatMap, count_outputs
from gsnb.notebook.inspector.focus import Focus
from gsnb.notebook.inspector.pages import TABS, Pages
from gsnb.notebook.inspector.pictures import Pictures
from gsnb.notebook.inspector.places import primitive_at
from gsnb.notebook.inspector.steps_page import findings_html
from gsnb.notebook.widgets.closing import FigureBox
from gsnb.program import Program
from gsnb.runtime.debugging.findings import Finding
from gsnb.runtime.expansion.trace import Trace
from gsnb.scene.effect import Effect

# The Emits tab searches for faults unasked, unless the input has more primitives than this.
_MOST_SEARCHED = 100_000


class _Place(NamedTuple):
    """Where the Steps tab stands."""

    statement: int | None = None  # None until one is chosen
    depth: int | None = None  # of the call on show; None is the innermost
    remark: str = ""  # why a command has led nowhere


class Inspector(FigureBox):
    """A debugger for an effect, which steps through the emits and the statements of one input primitive or patch.

    Args:
        primitive, instance: the input primitive to start on. A click on the lower picture picks another.
        step: how many of its emits have been made. None is all.
        tab: "emits", "steps", "counts", "plan" or "wgsl". This and the above are attributes too.
        size: of the upper picture, in pixels.
        view, up: for the camera of the lower picture, as in `show`.
    """

    _parts: tuple[str, ...] = ("viewer", "overview", "controls", "pages", "stages")
    _parts += ("_pictures", "_drawn_by", "_effect", "_focus", "_shown", "_heat_maps", "_searches")

    def __init__(
        self,
        effect: Effect,
        primitive: int = 0,
        *,
        instance: int = 0,
        step: int | None = None,
        tab: str = "emits",
        size: tuple[int, int] = (460, 360),
        view: ArrayLike | None = None,
        up: ArrayLike = (0, 1, 0),
    ) -> None:
        if not isinstance(effect, Effect):
            hint = " Give it data: inspect(gsnb.Effect(program, data))." if isinstance(effect, Program) else ""
            raise DataError(f"effect must be a gsnb.Effect, but got {type(effect).__name__}.{hint}")
        # Each link of a chain, with the first of the effect and its extra passes that draws the link's output.
        self._drawn_by: dict[Effect, Effect] = {}
        for drawn in effect.iter(lambda each: isinstance(each, Effect)):
            for link in drawn.chain:
                self._drawn_by.setdefault(link, drawn)
        self.stages = tuple(link for link in self._drawn_by if link.program.layout) or (effect,)
        self._effect = next((link for link in reversed(effect.chain) if link in self.stages), self.stages[0])
        self._pictures = pictures = Pictures(effect, size, view, up)
        # `viewer` is the close-up, or the heat map while that tab is open.
        self.viewer, self.overview = pictures.detail, pictures.overview
        self._focus = Focus(self._run_of(self._effect), 0, 0)
        self._step: int | None = None
        self._place = _Place()
        self._tab, self._is_ready = "emits", False
        self._shown: object = None  # the state that the pages were last written for
        self._heat_maps, self._searches = LruCache(1), LruCache(1)
        self.controls = Controls(None, self._request_draws, self.viewer.guard)
        self.controls.update([effect])
        self.pages = Pages(self.stages, self._choose, self.viewer.guard)
        left = ipywidgets.VBox([self.viewer, self.overview]).add_class("gsnb-left")
        columns = ipywidgets.HBox([left, self.pages.body]).add_class("gsnb-columns")
        super().__init__([self.pages.bar, columns, self.controls.panel])
        self.add_class("gsnb-tool")
        try:
            self.instance, self.primitive, self.step, self.tab = instance, primitive, step, tab
            self._connect()
        except BaseException:
            self.close()
            raise

    @property
    def effect(self) -> Effect:
        """The one of `stages` that is inspected."""
        return self._effect

    @effect.setter
    def effect(self, effect: Effect) -> None:
        if not any(effect is stage for stage in self.stages):
            raise DataError(f"effect must be one of this inspector's stages, {list(self.stages)}, but got {effect!r}.")
        self._focus, self._effect, self._step = Focus(self._run_of(effect), 0, 0), effect, None
        self._place = _Place()
        self._redraw()

    @property
    def primitive(self) -> int:
        """Setting it shows all of that primitive's emits."""
        return self._present().primitive

    @primitive.setter
    def primitive(self, primitive: int) -> None:
        self._move(primitive, self.instance)

    @property
    def instance(self) -> int:
        return self._present().instance

    @instance.setter
    def instance(self, instance: int) -> None:
        self._move(self.primitive, instance)

    @property
    def step(self) -> int:
        """How many emits have been made, from 0 to `len(trace)`. None stands for all."""
        return self._present().reached(self._step)

    @step.setter
    def step(self, step: int | None) -> None:
        emits = len(self.trace or ())
        # The last step is stored as None, so that it stays the last when a uniform adds emits.
        self._step = None if step is None or whole_number(step, "step", 0, emits) == emits else int(step)
        self._redraw(overview=False)

    @property
    def statement(self) -> int:
        """The place in `trace.steps` that the Steps tab shows. Setting it opens that tab."""
        return self._statement_in(self._present())

    @statement.setter
    def statement(self, statement: int) -> None:
        self._go(_Place(whole_number(statement, "statement", 0, max(len(self._present().steps) - 1, 0))))

    def advance(self, move: str = "into") -> None:
        """Does what a button of the Steps tab does: "into", "over", "out", "back" or "back over"."""
        self.statement = stepping.moved(self._present().steps, self.statement, choice(move, "move", stepping.MOVES))

    def run_to(self, line: int) -> None:
        """Goes to the next step at a line of the source on show, as a click on it does."""
        line, text, steps = whole_number(line, "line", 1), self.pages.text, self._present().steps
        start = self.statement if self._tab == "steps" else -1
        found = stepping.next_step(steps, start, lambda step: step.line == line and step.span.file_text == text)
        remark = f"No statement at line {line} runs for this primitive." if found is None else ""
        self._go(_Place(self.statement if found is None else found, remark=remark))

    @property
    def findings(self) -> list[Finding]:
        """What `diagnose` finds in the whole input, with the present uniforms."""
        return self._findings_in(self._present().run)

    def go_to(self, finding: Finding) -> None:
        """Picks the first primitive that has this fault, and goes to the step at which it happens."""
        self._move(finding.primitive, finding.instance)
        found = stepping.step_of(self._present().steps, finding)
        self._go(
            _Place(found, remark="" if found is not None else f"No recorded step has this fault: {finding.summary}")
        )

    @property
    def tab(self) -> str:
        return self._tab

    @tab.setter
    def tab(self, tab: str) -> None:
        self._tab = choice(tab, "tab", TABS)
        self._redraw(overview=False)

    @property
    def trace(self) -> Trace | None:
        """The primitive's inputs and emits, with the present uniforms. None if there is no input primitive."""
        return self._present().trace

    @property
    def counts(self) -> Counts:
        """How many primitives each input primitive of this instance made."""
        focus = self._present()
        return count_outputs(focus.run.output, focus.instance)

    def pick(self, x: float, y: float) -> None:
        """Chooses the primitive at a pixel of the overview, as a click does. Empty space changes nothing."""
        if found := self._pictures.pick(self._present().run, x, y):
            self._move(found[0], self.instance if found[1] is None else found[1])

    def __repr__(self) -> str:
        return "<closed gsnb inspector>" if self.closed else f"<gsnb inspector of {self._effect!r}>"

    def _release(self) -> None:
        self.controls.update([])
        self.overview.close()
        self.viewer.close()

    def _connect(self) -> None:
        self.overview.on_click(self.pick)
        self.overview.on_draw(lambda: self._pictures.mark(self._last_good()))
        self.overview.on_drawn(self._follow_overview)
        self.viewer.on_click(self._pick_in_heat_map)
        self.viewer.on_draw(self._draw_detail)
        for viewer in (self.overview, self.viewer):
            viewer.on_close(self.close)
        self._is_ready = True
        self._redraw()

    def _run_of(self, stage: Effect) -> Run:
        return self._drawn_by[stage].present_run(stage)

    def _present(self) -> Focus:
        """The focus, on the run that the present uniforms give."""
        run, focus = self._run_of(self._effect), self._focus
        if run.output is not focus.run.output or not np.array_equal(run.to_world, focus.run.to_world):
            self._focus = Focus(run, focus.primitive, focus.instance)
        return self._focus

    def _last_good(self) -> Focus:
        """The overview shows why a run failed. Until one succeeds, the rest stays as it was."""
        try:
            return self._present()
        except Error:
            return self._focus

    def _move(self, primitive: int, instance: int) -> None:
        focus = self._present()
        primitive = whole_number(primitive, "primitive", 0, max(focus.primitives - 1, 0))
        instance = whole_number(instance, "instance", 0, max(focus.run.instances - 1, 0))
        self._focus, self._step = Focus(focus.run, primitive, instance), None
        self._place = _Place(self._place.statement)
        self._redraw()

    def _go(self, place: _Place) -> None:
        self._place, self._tab = place, "steps"
        self._redraw(overview=False)

    def _statement_in(self, focus: Focus) -> int:
        chosen = self._place.statement
        return stepping.first_step(focus.steps) if chosen is None else max(min(chosen, len(focus.steps) - 1), 0)

    def _findings_in(self, run: Run) -> list[Finding]:
        return self._searches.get(
            run.output, lambda: run.program.diagnose(run.data, run.values, instances=run.instances)
        )

    def _shown_findings(self, run: Run) -> list[Finding]:
        is_cheap = run.output.input_count <= _MOST_SEARCHED and not self._effect.is_bundled
        if self._tab == "emits" and is_cheap:
            with suppress(Error):  # the emits are worth seeing without them
                return self._findings_in(run)
        return self._findings_in(run) if self._tab == "steps" else []

    def _choose(self, name: str, value: Any) -> None:
        self.viewer.soon(self._take_choice, name, value)

    def _take_choice(self, name: str, value: Any) -> None:
        match name:
            case "stage":
                self.effect = self.stages[value]
            case "move":
                self.advance(value)
            case "line":
                self.run_to(int(value))
            case "frame":
                self._go(_Place(self.statement, int(value)))
            case "statement":
                self.statement = int(value)
            case "program stage":
                self._go(_Place(stepping.next_step(self._present().steps, -1, lambda step: step.stage == value)))
            case "vertex" if self._present().has_geometry_stage:
                wanted = "tess_evaluation", int(value) - 1
                self._go(_Place(stepping.next_step(self._present().steps, -1, lambda s: (s.stage, s.run) == wanted)))
            case "vertex":
                self.step = int(value)
            case "finding":
                # A slider may have moved since the list was shown.
                for finding in self.findings[value : value + 1]:
                    self.go_to(finding)
            case _:
                setattr(self, name, value)

    def _request_draws(self, *, overview: bool = True) -> None:
        if self._is_ready:
            if overview:
                self.overview.request_draw()
            self.viewer.request_draw()

    def _redraw(self, *, overview: bool = True) -> None:
        # The tabs must not wait for a frame, since none is drawn while the pictures are out of sight.
        self._request_draws(overview=overview)
        self._write()

    def _follow_overview(self) -> None:
        """Called after each frame of the overview, whose camera or time may have changed the effect's output."""
        focus = self._last_good()
        if self._pictures.marked is not focus:
            self.overview.request_draw()
        if self._shown != self._state(focus):
            self.viewer.request_draw()

    def _state(self, focus: Focus) -> object:
        return focus, self._step, self._place, self._tab

    def _heat_map(self, focus: Focus) -> HeatMap:
        return self._heat_maps.get((focus.run, focus.instance), lambda: HeatMap(focus.run, focus.instance))

    def _pick_in_heat_map(self, x: float, y: float) -> None:
        if self._tab == "counts":
            heat = self._heat_map(self._present())
            if found := primitive_at(self.viewer, heat.mesh, x, y):
                self.primitive = int(heat.owners[found[1]])

    def _draw_detail(self) -> None:
        focus = self._last_good()
        if self._tab == "counts":
            self._pictures.draw_heat(self._heat_map(focus), focus.primitive)
        else:
            emits = focus.emits_at(self._statement_in(focus)) if self._tab == "steps" else focus.reached(self._step)
            self._pictures.draw_close_up(focus, emits, (self._effect, focus.primitive, focus.instance))
        self._write()

    def _write(self) -> None:
        """Brings the open tab up to date."""
        focus, pages = self._last_good(), self.pages
        if not self._is_ready or self._shown == self._state(focus):
            return
        pages.show_choices(self._tab, self.stages.index(self._effect), focus)
        pages.findings.show(findings_html(self._shown_findings(focus.run)))
        if self._tab == "emits":
            pages.show_emits(focus, focus.reached(self._step))
        elif self._tab == "steps":
            pages.show_steps(focus, self._statement_in(focus), *self._place[1:])
        elif self._tab == "counts":
            pages.show_counts(focus, self._heat_map(focus))
        elif self._tab == "wgsl":
            pages.show_wgsl(focus.run.program)
        else:
            pages.show_plan(focus.run)
        self._shown = self._state(focus)


inspect = Inspector
