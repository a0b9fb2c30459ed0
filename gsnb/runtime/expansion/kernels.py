"""A plan, with the pipelines, patterns and counts that its runs have needed, and guesses at what it costs."""

from __future__ import annotations

from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from gsnb.compiler.ir.nodes import Function, Loop, Once, Repeat
from gsnb.compiler.ir.shader import INPUT_VERTICES
from gsnb.compiler.ir.walk import reachable_statements, statements
from gsnb.compiler.passes.bulk import zeroed_once
from gsnb.compiler.passes.fuel import iterations
from gsnb.compiler.passes.shape import Scale, output_events
from gsnb.compiler.plan import Plan
from gsnb.runtime.expansion.inputs import Inputs
from gsnb.runtime.recent import Recent

# For loops with no known bound. If it is too low the watchdog says so, and the run is tried again cautiously.
_GUARDED_TURNS = 200
_MANY_TURNS = 4096


class Kernels:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.pipelines = Recent(16)
        self.patterns = Recent(64)
        self.last_counts: WeakKeyDictionary[Inputs, Any] = WeakKeyDictionary()

    @cached_property
    def needs_fresh_threads(self) -> bool:
        return bool(zeroed_once(self.plan.write + self.plan.count))

    @cached_property
    def turns(self) -> int:
        """How many loop turns one item takes, at most."""
        vertex, geometry = (iterations(shader.entry) for shader in (self.plan.pair.vertex, self.plan.pair.geometry))
        if vertex is None or geometry is None:
            return _GUARDED_TURNS
        layout = self.plan.geometry
        # A block that an inlined return leaves is a loop too, and may stand in any other.
        blocks = sum(isinstance(statement, Once) for statement in statements(self.plan.write))
        return (vertex * INPUT_VERTICES[layout.input] + (geometry + 2) * layout.invocations) * (1 + blocks)

    @cached_property
    def operations(self) -> int:
        """A rough, high guess at the operations of one item, or of one row of a table."""
        plan = self.plan
        code = Function("", (), None, tuple(s for s in plan.write + plan.count if isinstance(s, Repeat)))
        loops = [s for s in reachable_statements(code) if isinstance(s, Loop) and s.span]
        turns = (self._turns_of(loop) for loop in loops)
        return max(Scale().weight(code.body), 1) * min(max(turns, default=1), _MANY_TURNS)

    def _turns_of(self, loop: Loop) -> int:
        if output_events(loop.body):
            return self.plan.geometry.max_vertices + 1
        return _MANY_TURNS if loop.span in self.plan.pair.resources.guarded else self.turns
