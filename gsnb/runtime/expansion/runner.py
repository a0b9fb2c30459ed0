"""Runs the vertex and geometry stages of one program, keeping all that a later run can use again."""

from __future__ import annotations

import functools
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.pairs import Pair, other_streams
from gsnb.compiler.plan import ALL_OPTIMISATIONS, Optimisations, make_plan
from gsnb.errors import DataError, LoopError
from gsnb.geometry.arrays import whole_number
from gsnb.geometry.primitives import Primitives
from gsnb.runtime.bindings import Bindings
from gsnb.runtime.expansion.counted import CrowdedBlockError, run_counted
from gsnb.runtime.expansion.footprint import pass_bytes
from gsnb.runtime.expansion.inputs import Inputs, primitive_of, resolve_data, upload_inputs
from gsnb.runtime.expansion.kernels import Kernels
from gsnb.runtime.expansion.launch import Launch
from gsnb.runtime.expansion.patterned import run_patterned
from gsnb.runtime.expansion.tuning import Tuning, device_tuning
from gsnb.runtime.expansion.vertex_pass import VertexPass
from gsnb.runtime.output import Output
from gsnb.runtime.recent import Recent

# Runs share a job buffer and the pools.
RUN_LOCK = threading.RLock()


class Expansion:
    def __init__(
        self, linked: Linked, optimisations: Optimisations = ALL_OPTIMISATIONS, tuning: Tuning | None = None
    ) -> None:
        self.linked = linked
        self._optimisations = optimisations
        self._tuning = tuning
        self._inputs: WeakKeyDictionary[Primitives | Output, Inputs] = WeakKeyDictionary()
        self._pairs: dict[Shader, Pair] = {}
        self._vertex_passes: dict[Pair, VertexPass] = {}
        self._kernels = Recent(16)
        layout = linked.geometry.layout if linked.geometry else None
        self._primitive = layout.input if layout else None

    @functools.cached_property
    def bindings(self) -> Bindings:
        return Bindings(self.linked)

    @functools.cached_property
    def other_streams(self) -> list[int]:
        return other_streams(self.linked.geometry) if self.linked.geometry else []

    def pair(self, geometry: Shader) -> Pair:
        if geometry not in self._pairs:
            self._pairs[geometry] = Pair.of(self.linked, geometry)
        return self._pairs[geometry]

    def kernels(self, pair: Pair, stream: int = 0, keep: frozenset[str] | None = None) -> Kernels:
        # Transform feedback has one order of corners. Only in a picture must Direct3D's provoking vertex come first.
        provoking = "first" if keep is not None and self.linked.conventions.first_vertex_provokes else "last"
        return self._kernels.get(
            (pair, stream, keep), lambda: Kernels(make_plan(pair, stream, keep, provoking, self._optimisations))
        )

    def resolve(self, data: object) -> tuple[Primitives | Output, str, Shader]:
        """The data, the primitive that is taken from it, and the geometry stage that takes it."""
        given = resolve_data(data, self._primitive)
        primitive = self._primitive or primitive_of(given)
        return given, primitive, self.linked.geometry_for(primitive, given.topology)

    def launch(
        self, data: object, uniforms: Mapping[str, Any] | None, instances: int, keep: frozenset[str] | None = None
    ) -> Launch:
        """Checks and uploads everything, and runs nothing."""
        given, primitive, geometry = self.resolve(data)
        if given not in self._inputs:
            self._inputs[given] = upload_inputs(self.linked, given, primitive)
        inputs = self._inputs[given]
        instances = whole_number(instances, "instances")
        if inputs.most_instances is not None and instances > inputs.most_instances:
            raise DataError(
                f"instances is {instances}, but the per-instance attributes have {inputs.most_instances} rows."
            )
        bound = self.bindings.prepare(uniforms)
        tuning = self._tuning or device_tuning()
        return Launch(self.kernels(self.pair(geometry), 0, keep), self.bindings, bound, inputs, instances, tuning, keep)

    def _after_vertex_pass(self, launch: Launch, *, if_possible: bool = False) -> Launch:
        """What is left to run once the vertex stage has had a pass of its own, if that pays."""
        pair = launch.kernels.plan.pair
        if pair not in self._vertex_passes:
            self._vertex_passes[pair] = VertexPass(pair)
        vertex_pass = self._vertex_passes[pair]
        if vertex_pass.is_possible(launch) if if_possible else vertex_pass.pays(launch):
            pair, inputs = vertex_pass.rest, vertex_pass.results(launch, _run_stream)
            launch = replace(launch, kernels=self.kernels(pair, 0, launch.keep), inputs=inputs)
        return launch

    def _one_run_per_thread(self, launch: Launch) -> Launch:
        """The slowest way to run, in which no corner, invocation or neighbour shares another's budget of loop turns."""
        launch = replace(launch, tuning=launch.tuning.solitary())
        if any(span.stage == "vertex" for span in self.linked.resources.guarded):
            launch = self._after_vertex_pass(launch, if_possible=True)
        plan, inputs = launch.kernels.plan, launch.inputs
        if plan.geometry.invocations == 1:
            return launch
        inputs = replace(inputs, format=replace(inputs.format, invocations=plan.geometry.invocations))
        return replace(launch, kernels=self.kernels(plan.pair.one_invocation, 0, launch.keep), inputs=inputs)

    def footprint(self, launch: Launch) -> dict[str, int]:
        rest = self._after_vertex_pass(launch)
        sizes = pass_bytes(rest, _run_stream(rest))
        if rest is launch:
            return sizes
        return {"vertex": 4 * rest.inputs.format.vertices.stride * rest.inputs.chunks[0].vertices, **sizes}

    def run(self, launch: Launch) -> Output:
        with suppress(LoopError):
            return self._run_streams(self._after_vertex_pass(launch))
        return self._run_streams(self._one_run_per_thread(launch))

    def _run_streams(self, launch: Launch) -> Output:
        pair, output = launch.kernels.plan.pair, _run_stream(launch)
        if launch.keep is not None or not self.other_streams:
            return output
        others = {n: _run_stream(replace(launch, kernels=self.kernels(pair, n))) for n in self.other_streams}
        return output.with_streams(others)


def _run_stream(launch: Launch) -> Output:
    plan = launch.kernels.plan
    if not launch.items:
        return launch.output((), 0, 0, lambda: np.arange(0))
    run = run_counted if plan.form == "counted" else run_patterned
    if (cautious := launch.tuning.cautious()) != launch.tuning:
        # Items that share a thread share lavapipe's budget of loop turns, and those in a block share a part.
        with suppress(LoopError, CrowdedBlockError):
            return run(launch)
    return run(replace(launch, tuning=cautious))
