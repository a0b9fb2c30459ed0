"""One input primitive of one run. What is known about it is worked out when it is first wanted."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gsnb.graph.runs import Run
from gsnb.notebook.inspector import places
from gsnb.notebook.picture.navigation import Floats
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

    @cached_property
    def in_world(self) -> tuple[Floats, Floats]:
        """The corners of the input, and the emits."""
        if self.trace is None:
            return np.empty((0, 3)), np.empty((0, 3))
        emits = places.emit_places(self.run, self.trace)
        corners = places.corner_places(self.run, self.trace, self.primitive, emits)
        return places.transformed(self.run.to_world, corners), places.transformed(self.run.to_world, emits)
