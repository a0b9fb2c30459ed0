"""A plan, with the pipelines, patterns and counts that its runs have needed, and guesses at what it costs."""

from __future__ import annotations

from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from gsnb.compiler.ir.nodes import Once
from gsnb.compiler.ir.shader import INPUT_VERTICES
from gsnb.compiler.ir.walk import statements
from gsnb.compiler.passes.bulk import zeroed_once
from gsnb.compiler.passes.cost import Cost, cost_of
from gsnb.compiler.passes.fuel import iterations
from gsnb.compiler.plan import Plan
from gsnb.runtime.expansion.inputs import Inputs
from gsnb.runtime.recent import Recent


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
    def is_guarded(self) -> bool:
        return any(span.stage != "fragment" for span in self.plan.pair.resources.guarded)

    @cached_property
    def turns(self) -> int:
        """The most loop turns that one item takes, besides those that burn fuel."""
        pair, layout = self.plan.pair, self.plan.geometry
        vertex, geometry = (iterations(shader.entry) or 0 for shader in (pair.vertex, pair.geometry))
        return vertex * INPUT_VERTICES[layout.input] + (geometry + 2) * layout.invocations

    @cached_property
    def blocks(self) -> int:
        """The blocks that a `break` or an inlined `return` leaves. To lavapipe, each is a loop of one turn."""
        return sum(isinstance(statement, Once) for statement in statements(self.plan.write))

    @cached_property
    def cost(self) -> Cost:
        """Of one item, or of one row of a table."""
        return cost_of(self.plan.write + self.plan.count)
