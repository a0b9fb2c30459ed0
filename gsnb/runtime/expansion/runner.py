"""Runs the vertex and geometry stages of one program: asks for a schedule, runs its sections, and tries again."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import wgpu

from gsnb.errors import DataError, LoopError, all_missing
from gsnb.geometry.checks import whole_number
from gsnb.geometry.primitives import PATCHES_NEED_TESSELLATION, Primitives
from gsnb.lru import LruCache
from gsnb.runtime.bindings import Bindings, Bound
from gsnb.runtime.expansion.counted import CrowdedBlockError, run_counted
from gsnb.runtime.expansion.inputs import Inputs, found_inputs, missing_inputs, output_inputs, upload_inputs
from gsnb.runtime.expansion.interpreter import Interpreter, Workspace
from gsnb.runtime.expansion.join import join
from gsnb.runtime.expansion.launch import KeptResults, Launch
from gsnb.runtime.expansion.neighbours import with_neighbours
from gsnb.runtime.expansion.patterned import run_patterned
from gsnb.runtime.expansion.resources import Resource
from gsnb.runtime.expansion.tuning import Tuning, device_tuning
from gsnb.runtime.output import Output, OutputSource, is_list_of_data
from gsnb.runtime.pygfx_resources import current_primitives
from gsnb.schedule.compiled import Scheduled
from gsnb.schedule.steps import Request, Schedule, Section

# Runs share a job buffer and the pools.
RUN_LOCK = threading.RLock()
# In the units of `Cost`: a vertex stage that is too cheap to matter, and storing, copying and loading one vertex.
_CHEAP = 200
_ROUND_TRIP = 600


@dataclass(slots=True)
class PreparedRun:
    """A run whose arguments are checked and uploaded. `variant` has those fields of its `Request` that are set."""

    inputs: Inputs
    instances: int
    bound: Bound
    tuning: Tuning
    variant: Mapping[str, Any]
    timings: dict[str, float] | None = None

    def varied(self, **fields: Any) -> PreparedRun:
        return replace(self, variant={**self.variant, **fields})


class _LoadedSchedule:
    """A schedule, with all that its runs have built."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.pipelines: dict[str, wgpu.GPUComputePipeline] = {}
        sections = (schedule.vertex_pass, schedule.tessellation, *schedule.streams.values())
        self.kept = {section: KeptResults() for section in sections if section}
        self.tessellated: WeakKeyDictionary[Inputs, tuple[Hashable, Output, Inputs]] = WeakKeyDictionary()


class Expansion:
    def __init__(self, compiled: Scheduled, tuning: Tuning | None = None) -> None:
        self._compiled = compiled
        self.interface = interface = compiled.interface
        self._tuning = tuning
        self._inputs: WeakKeyDictionary[Primitives | Output, dict[str, Inputs]] = WeakKeyDictionary()
        self._loaded = LruCache(16)
        self._primitive = interface.geometry.input if interface.geometry else None

    @cached_property
    def bindings(self) -> Bindings:
        return Bindings(self.interface)

    def resolve(self, data: object) -> tuple[Primitives | Output, str]:
        """The data, and the kind of primitive taken from it. An Output stays on the GPU, if it is of that kind."""
        if is_list_of_data(data):
            data = self._joined(data)
        if isinstance(data, OutputSource):
            data = data.output
        if isinstance(data, Output) and self._primitive == f"{data.topology}_adjacency":
            data = with_neighbours(data)
        if isinstance(data, Output) and self._primitive in (None, "patches", data.topology):
            return data, data.topology
        given = data.to_primitives() if isinstance(data, Output) else current_primitives(data)
        if given.patch_size and not self._primitive:
            raise DataError(PATCHES_NEED_TESSELLATION)
        return given, self._primitive or given.primitive

    def refuse_missing(self, data: object, uniforms: Mapping[str, Any] | None, *, draws: bool = False) -> None:
        """If a texture or a buffer is missing, raises an error that names any missing attributes too."""
        if complaints := self.bindings.missing(uniforms, draws=draws):
            given = self.resolve(data)[0]
            raise all_missing(missing_inputs(self.interface, given, found_inputs(self.interface, given)) + complaints)

    def prepare(self, data: object, uniforms: Mapping[str, Any] | None, instances: int, **variant: Any) -> PreparedRun:
        """Checks and uploads everything, and runs nothing."""
        given, primitive = self.resolve(data)
        uploaded, provoking = self._inputs.setdefault(given, {}), variant.get("provoking", "last")
        if provoking not in uploaded:
            self.refuse_missing(given, uniforms)
            uploaded[provoking] = upload_inputs(self.interface, given, primitive, provoking)
        inputs = uploaded[provoking]
        instances = whole_number(instances, "instances")
        if inputs.most_instances is not None and instances > inputs.most_instances:
            raise DataError(
                f"instances is {instances}, but the per-instance attributes have {inputs.most_instances} rows."
            )
        bound = self.bindings.prepare(uniforms, draws=False)
        variant["storage_textures"] = bound.storage_textures
        run = PreparedRun(inputs, instances, bound, self._tuning or device_tuning(), variant)
        return run.varied(vertex_pass=True) if self._vertex_pass_pays(run) else run

    def run(self, run: PreparedRun) -> Output:
        try:
            return self._run(run)
        except (LoopError, CrowdedBlockError):
            # The items of one thread share lavapipe's budget of loop turns, and those of one block must fit one part.
            cautious = run.tuning.cautious()
        with suppress(LoopError):
            return self._run(replace(run, tuning=cautious))
        # The slowest way, in which no corner, invocation or neighbour uses up another's loop turns.
        run = run.varied(splits_invocations=True, vertex_pass=self._has_room_for_vertex_pass(run))
        return self._run(replace(run, tuning=cautious.solitary()))

    def launches(self, run: PreparedRun) -> dict[str, Launch]:
        """For each stream. The vertex pass, and tessellation before a geometry stage, are run first."""
        inputs, shape, instanced = run.inputs, run.tuning.shape, run.instances > 1

        def load() -> _LoadedSchedule:
            request = Request(inputs.format, shape, inputs.primitive, inputs.draw_mode, instanced, **run.variant)
            request = replace(request, patch_size=inputs.corners) if self.interface.tessellation else request
            return _LoadedSchedule(self._compiled.schedule(request))

        loaded = self._loaded.get((inputs.kind, shape, instanced, *run.variant.items()), load)
        interpreter = Interpreter(loaded.schedule, loaded.pipelines, run.bound, run.tuning, run.timings)

        def launch(section: Section, resources: dict[str, Resource]) -> Launch:
            return Launch(interpreter, section, loaded.kept[section], inputs, run.instances, resources)

        first = loaded.schedule.vertex_pass
        resources = _vertex_results(launch(first, {})) if first and inputs.primitives else {}
        launches = {number: launch(section, resources) for number, section in loaded.schedule.streams.items()}
        if not loaded.schedule.tessellation:
            return launches
        output, tables = _tessellated(launch(loaded.schedule.tessellation, resources), loaded)
        return {
            n: replace(each, inputs=tables, instances=1, resources={}, tessellated=output)
            for n, each in launches.items()
        }

    def footprint(self, run: PreparedRun) -> dict[str, int]:
        """The bytes that each pass fills."""
        output, launch = self.run(run), self.launches(run)["0"]
        section, first = launch.section, launch.interpreter.schedule.vertex_pass
        sizes = {step.pass_name: 0 for each in (first, section) if each for step in each.steps}
        if launch.items:
            workspace = launch.workspace(
                items=launch.items, vertex_count=output.vertex_count, primitive_count=len(output)
            )
            for name, buffer in section.buffers.items():
                sizes[buffer.filled_by] += workspace.bytes_of(name)
            if first:
                sizes["vertex"] = 4 * first.layout.stride * run.inputs.chunks[0].vertices
        if (first_output := launch.tessellated) is not None:
            return {"tessellate": first_output.nbytes, **sizes}
        return sizes

    def _joined(self, data: Sequence[object]) -> Output:
        pairs = list(map(self.resolve, data))
        kinds = {item.primitive if kind == "patches" and isinstance(item, Primitives) else kind for item, kind in pairs}
        return join(self.interface, [item for item, _ in pairs], kinds)

    def _run(self, run: PreparedRun) -> Output:
        outputs = {int(number): _run_stream(launch) for number, launch in self.launches(run).items()}
        first = outputs.pop(0)
        return first.with_streams(outputs) if outputs else first

    def _has_room_for_vertex_pass(self, run: PreparedRun) -> bool:
        chunks = run.inputs.chunks
        if run.instances != 1 or len(chunks) != 1:
            return False
        return 4 * self.interface.vertex_words * chunks[0].vertices <= run.tuning.part_bytes

    def _vertex_pass_pays(self, run: PreparedRun) -> bool:
        """Fused into the geometry stage, the vertex stage runs for each corner: six times a vertex in a usual mesh."""
        cost, inputs = self.interface.vertex_cost, run.inputs
        # A loop that may run away stays fused, so that a vertex which no primitive uses cannot fail the run.
        if cost.is_guarded or cost.total() <= _CHEAP or not inputs.format.indices or "traces" in run.variant:
            return False
        if not self._has_room_for_vertex_pass(run):
            return False
        vertices = inputs.chunks[0].vertices
        repeats = inputs.primitives * inputs.format.indices.fields[0].words - vertices
        return repeats * (cost.total() - _CHEAP) - vertices * _ROUND_TRIP > run.tuning.pass_cost


def _vertex_results(launch: Launch) -> dict[str, Resource]:
    """The table that the vertex pass fills. It is kept until a uniform of the vertex stage changes."""

    def run() -> Workspace:
        workspace = launch.workspace(items=launch.inputs.chunks[0].vertices)
        launch.interpreter.run(workspace, "vertex")
        return workspace

    return {"vertex_results": launch.cached("vertex", run).resources["vertex_results"]}


def _tessellated(launch: Launch, loaded: _LoadedSchedule) -> tuple[Output, Inputs]:
    """What the geometry stage takes. It is kept until a uniform of an earlier stage changes."""
    key, timings = (launch.key("count"), launch.key("write"), launch.instances), launch.interpreter.timings
    if loaded.tessellated.get(launch.inputs, (None,))[0] != key or timings is not None:
        loaded.tessellated.pop(launch.inputs, None)
        own: dict[str, float] | None = None if timings is None else {}
        output = _run_stream(replace(launch, interpreter=replace(launch.interpreter, timings=own)))
        loaded.tessellated[launch.inputs] = key, output, output_inputs(output, output.layout)
        if timings is not None and own:
            timings["tessellate"] = sum(own.values())
    return loaded.tessellated[launch.inputs][1:]


def _run_stream(launch: Launch) -> Output:
    if not launch.items:
        return launch.output((), 0, 0, lambda: np.arange(0))
    return run_counted(launch) if launch.section.is_counted else run_patterned(launch)
