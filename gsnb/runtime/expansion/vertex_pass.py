"""Runs a costly vertex stage in a pass of its own, once for each vertex.

Fused into the geometry stage, it runs once for each corner of each primitive: six times a vertex in a usual mesh.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from gsnb.compiler.back.kernels.inputs import InputFormat
from gsnb.compiler.ir.nodes import Storage
from gsnb.compiler.ir.shader import INPUT_VERTICES
from gsnb.compiler.ir.walk import variables_read
from gsnb.compiler.passes.cost import cost_of
from gsnb.compiler.passes.fuel import iterations
from gsnb.compiler.passes.pairs import Pair
from gsnb.compiler.plan import make_plan
from gsnb.runtime.device import get_device
from gsnb.runtime.expansion.inputs import NO_FIELDS, Chunk, Inputs
from gsnb.runtime.expansion.kernels import Kernels
from gsnb.runtime.expansion.launch import Launch
from gsnb.runtime.expansion.tables import Table, empty_table
from gsnb.runtime.output import Output

# What storing a vertex, copying it into a table and loading it again costs, in the units of passes/cost.py.
_ROUND_TRIP = 600
_CHEAP = 200


@dataclass(frozen=True, slots=True)
class _Results:
    key: Hashable
    table: Table
    inputs: Inputs


class VertexPass:
    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        read = variables_read(pair.vertex.entry)
        self._uniforms = [variable for variable in read if variable.storage in (Storage.UNIFORM, Storage.BUFFER)]
        turns = iterations(pair.vertex.entry)
        # A loop that may run away stays fused, so that a vertex which no primitive uses cannot fail the run.
        self._may_pay = turns is not None and (turns > 0 or cost_of(pair.vertex.entry.body).once > _CHEAP)
        self._results: WeakKeyDictionary[Inputs, _Results] = WeakKeyDictionary()

    @cached_property
    def _halves(self) -> tuple[Kernels, Pair]:
        first, second = self._pair.split()
        return Kernels(make_plan(first)), second

    @property
    def rest(self) -> Pair:
        """What is left to run afterwards."""
        return self._halves[1]

    def is_possible(self, launch: Launch) -> bool:
        chunks = launch.inputs.chunks
        if launch.instances != 1 or len(chunks) != 1 or not self._pair.feeds:
            return False
        return 4 * self._halves[0].plan.layout.stride * chunks[0].vertices <= launch.tuning.part_bytes

    def pays(self, launch: Launch) -> bool:
        inputs = launch.inputs
        if not self._may_pay or inputs.format.indices is None or not self.is_possible(launch):
            return False
        kernels, vertices = self._halves[0], inputs.chunks[0].vertices
        repeats = inputs.primitives * INPUT_VERTICES[launch.kernels.plan.geometry.input] - vertices
        saved = repeats * (kernels.cost.total(kernels.turns) - _CHEAP) - vertices * _ROUND_TRIP
        return saved > launch.tuning.pass_cost

    def results(self, launch: Launch, run: Callable[[Launch], Output]) -> Inputs:
        """The inputs of `rest`. They are kept until a uniform of the vertex stage changes."""
        inputs, key = launch.inputs, launch.bound.key(self._uniforms)
        last = self._results.pop(inputs, None)
        if last is None or last.key != key or launch.timings is not None:
            (chunk,) = inputs.chunks
            each_vertex = replace(inputs.format, indices=None)
            points = Chunk.of(each_vertex, (*chunk.tables[:2], empty_table()), chunk.vertices, chunk.vertices)
            with launch.timed("vertex"):
                given = Inputs(each_vertex, (points,), chunk.vertices)
                output = run(replace(launch, kernels=self._halves[0], inputs=given, timings=None))
                layout = output.layout
                table = last.table if last else Table(chunk.vertices * layout.stride // layout.width, layout.width)
                encoder = get_device().create_command_encoder()
                table.copy_from(output.parts[0].vertices, encoder)
                get_device().queue.submit([encoder.finish()])
            format_ = InputFormat(layout, NO_FIELDS, inputs.format.indices)
            stored = Chunk.of(format_, (table, empty_table(), chunk.tables[2]), chunk.vertices, chunk.primitives)
            last = _Results(key, table, Inputs(format_, (stored,), inputs.primitives))
        self._results[inputs] = last
        return last.inputs
