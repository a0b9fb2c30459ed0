"""The widgets of the inspector's tabs, and the bar above them."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

import ipywidgets

from gsnb.graph.runs import Run
from gsnb.notebook.controls.inputs import Guard
from gsnb.notebook.inspector import tables
from gsnb.notebook.inspector.counts import HeatMap, histogram_html
from gsnb.notebook.inspector.domain import domain_html
from gsnb.notebook.inspector.focus import Focus
from gsnb.notebook.inspector.passes import plan_html
from gsnb.notebook.inspector.steppers import Choose, Stepper
from gsnb.notebook.inspector.steps_page import StepsPage
from gsnb.notebook.widgets.listing import listing
from gsnb.notebook.widgets.panel import Panel, buttons
from gsnb.program import Program
from gsnb.scene.effect import Effect
from gsnb.schedule.interface import StageText
from gsnb.summary import count_of

TABS = {"emits": "Emits", "steps": "Steps", "counts": "Counts", "plan": "Plan", "wgsl": "WGSL"}


class Pages:
    def __init__(self, stages: Sequence[Effect], choose: Choose, guard: Guard) -> None:
        self._primitive, self._instance = (
            Stepper(name, ipywidgets.BoundedIntText(), choose, guard) for name in ("primitive", "instance")
        )
        self._step = Stepper("step", ipywidgets.IntSlider(readout=False), choose, guard)
        # The panels are made after the figures: anywidget gives up on a widget that a busy browser delays by 2 s.
        self._tabs = Panel("menu", guard(lambda part: choose("tab", part)))
        self.stages = Panel("chips", guard(lambda part: choose("stage", int(part))))
        if len(stages) > 1:
            self.stages.show(buttons((number, _name_of(stage, number)) for number, stage in enumerate(stages)))
        self.bar = ipywidgets.HBox([self._tabs, self.stages, self._instance, self._primitive]).add_class("gsnb-top")

        self.findings = Panel("findings", guard(lambda part: choose("finding", int(part))))
        self.steps = StepsPage(choose, guard)
        self.sentence, self.inputs = Panel("sentence"), Panel("table")
        self.source = Panel("code", guard(lambda part: choose("line", part))).add_class("gsnb-runnable")
        self.domain = Panel("domain", guard(lambda part: choose("vertex", part))).add_class("gsnb-table")
        self.text = ""  # of the source that the open tab shows
        self.emits = Panel("table", guard(lambda part: choose("step", int(part)))).add_class("gsnb-emits")
        self.counts = Panel("counts", guard(lambda part: choose("primitive", int(part))))
        self.plan = Panel("plan")
        self._passes = Panel("chips", guard(self._show_pass))
        self.wgsl = Panel("code").add_class("gsnb-long")
        self._program: Program | None = None  # whose WGSL is on show
        self._profiled: Run | None = None
        contents: Sequence[Sequence[ipywidgets.Widget]] = (
            [self._step, self.sentence, self.domain, self.source, self.inputs, self.emits],
            self.steps.parts,
            [self.counts],
            [self.plan],
            [self._passes, self.wgsl],
        )
        self._pages = {
            tab: ipywidgets.VBox(parts).add_class("gsnb-page") for tab, parts in zip(TABS, contents, strict=True)
        }
        self.body = ipywidgets.VBox([self.findings, *self._pages.values()]).add_class("gsnb-pages")

    def show_choices(self, tab: str, stage: int, focus: Focus) -> None:
        self._tabs.show(buttons(TABS.items()), tab)
        self.stages.lit = str(stage)
        if tab != "plan":
            self._profiled = None
        for name, page in self._pages.items():
            page.layout.display = None if name == tab else "none"
        self._primitive.show(focus.primitive, max(focus.primitives - 1, 0), f"of {focus.primitives:,}")
        self._instance.show(focus.instance, max(focus.run.instances - 1, 0), f"of {focus.run.instances:,}")
        self._instance.layout.display = None if focus.run.instances > 1 else "none"

    def show_emits(self, focus: Focus, step: int) -> None:
        trace, program = focus.trace, focus.run.program
        is_of_vertices = trace is not None and trace.is_of_vertices
        total = count_of(len(trace or ()), "vertices" if is_of_vertices else "emits")
        self._step.show(step, len(trace or ()), f"{step:,} of {total}")
        self.domain.show(
            domain_html(trace.patch) if trace is not None and trace.patch else "", step if is_of_vertices else ""
        )
        if trace is None:
            self.sentence.show("The input has no primitives.")
        else:
            self.sentence.show(escape(tables.step_sentence(trace, step, program.plan.geometry.max_vertices)))
        self.inputs.show("" if trace is None else tables.inputs_html(trace))
        self.emits.show("" if trace is None else tables.emits_html(trace, step), step)

        shader = _emitting_shader(program)
        span = trace.spans[step - 1] if trace and step else None
        if shader is None:
            self.text = ""
            self.source.show(listing("// With no geometry shader, each primitive passes through.", "glsl"))
            return
        home = span or shader.entry
        self.text, name = (home.file_text or shader.text, home.file) if home else (shader.text, None)
        self.source.show(
            listing(self.text, shader.language, name or f"{shader.stage} shader"), span.line if span else ""
        )

    def show_steps(self, focus: Focus, statement: int, depth: int | None, remark: str) -> None:
        self.text = self.steps.show(focus, statement, depth, remark)

    def show_counts(self, focus: Focus, heat: HeatMap) -> None:
        self.counts.show(*histogram_html(heat.counts, focus.run.output.topology, focus.primitive))

    def show_plan(self, run: Run) -> None:
        """Times the passes when the tab is opened, and for each new run."""
        if run is not self._profiled:
            self.plan.show(plan_html(run))
            self._profiled = run

    def show_wgsl(self, program: Program) -> None:
        if program is not self._program:
            self._program = program
            self._show_pass("write")

    def _show_pass(self, name: str) -> None:
        assert self._program is not None
        sources = self._program.wgsl_passes
        self._passes.show(buttons((each, each) for each in sources), name)
        self.wgsl.show(listing(sources[name], "wgsl"))


def _emitting_shader(program: Program) -> StageText | None:
    return program.interface.source("geometry") or program.interface.source("tess_evaluation")


def _name_of(stage: Effect, number: int) -> str:
    shader = _emitting_shader(stage.program)
    span = shader.entry if shader else None
    return stage.name or (span.file if span else None) or f"stage {number}"
