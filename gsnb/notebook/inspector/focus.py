"""One input primitive of one run. What is known about it is worked out when it is first wanted."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gsnb.graph.runs import Run
from gsnb.notebook.inspector import places
from gsnb.notebook.picture.arrays import Floats
from gsnb.runtime.debugging.recording import Step
from gsnb.runtime.expansion.trace import Trace


@dataclass(eq=False)
class Focus:
    run: Run
    primitive: int
    instance: int

    def __post_init__(self) -> None:
        # The data may have shrunk since they were chosen.
        self.primitive = min(self.primitive, max(self.primitives - 1, 0))
        self.instance = min(self.instance, max(self.run.instances - 1, 0))

    @property
    def primitives(self) -> int:
        """How many there are to choose from."""
        return self.run.output.input_count // max(self.run.instances, 1)

    @property
    def has_geometry_stage(self) -> bool:
        return self.run.program.interface.source("geometry") is not None

    def reached(self, step: int | None) -> int:
        """`step`, kept within the trace. None is its end."""
        emits = len(self.trace or ())
        return emits if step is None else min(step, emits)

    @cached_property
    def trace(self) -> Trace | None:
        """None if the run has no input at all."""
        run = self.run
        if not run.output.input_count:
            return None
        return run.program.trace(run.data, run.values, self.primitive, instance=self.instance, instances=run.instances)

    @property
    def steps(self) -> list[Step]:
        return [] if self.trace is None else self.trace.steps

    @cached_property
    def runs(self) -> dict[str, int]:
        """How often each stage that has steps is run."""
        lasts = {step.stage: step for step in self.steps}
        return {stage: step.run + 1 for stage, step in lasts.items()}

    @cached_property
    def hits(self) -> Counter[tuple[str, int]]:
        """The steps at each line of each text."""
        return Counter((step.span.file_text, step.line) for step in self.steps)

    @cached_property
    def faulty_lines(self) -> set[tuple[str, int]]:
        return {(each.span.file_text, each.line) for step in self.steps for each in step.findings}

    def emits_at(self, statement: int) -> int:
        """How many of the trace's emits have been made by that step. Without a geometry stage, those are vertices."""
        if not self.steps:
            return self.reached(None)
        step = self.steps[statement]
        if step.stage == "geometry":
            return self.reached(step.emits)
        return self.reached(step.run + 1) if step.stage == self.steps[-1].stage and not self.has_geometry_stage else 0

    @cached_property
    def in_world(self) -> tuple[Floats, Floats]:
        """The corners of the input, and the emits."""
        if self.trace is None:
            return np.empty((0, 3)), np.empty((0, 3))
        emits = places.emit_places(self.run, self.trace)
        corners = places.corner_places(self.run, self.trace, self.primitive, emits)
        return places.transformed(self.run.to_world, corners), places.transformed(self.run.to_world, emits)
