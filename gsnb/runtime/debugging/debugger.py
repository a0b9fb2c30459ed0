"""Runs the debugger's kernels."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeAlias, get_args

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.errors import LoopError
from gsnb.geometry.primitives import Primitives
from gsnb.runtime import compute
from gsnb.runtime.debugging.findings import Finding
from gsnb.runtime.debugging.recording import Recording
from gsnb.runtime.device import get_device
from gsnb.runtime.expansion.interpreter import Workspace
from gsnb.runtime.expansion.launch import Launch
from gsnb.runtime.expansion.resources import USAGES, Resource
from gsnb.runtime.expansion.runner import RUN_LOCK, Expansion, PreparedRun
from gsnb.runtime.expansion.trace import Trace, one_item, trace_patch, trace_primitive, with_emits
from gsnb.runtime.memory import create_buffer
from gsnb.runtime.output import Output
from gsnb.runtime.words import Words
from gsnb.schedule.compiled import DebugCompiler, Debuggable
from gsnb.schedule.debugging import LOG_BYTES, PATCH_PRIMITIVES, Probes
from gsnb.schedule.stages import Stage

_FEW_THREADS = 16

_Starts: TypeAlias = NDArray[np.int32] | None


def _kept_values(uniforms: Mapping[str, Any] | None) -> dict[str, Any]:
    """A copy for a recording that is made later, by when the user may have changed an array or a list."""
    return {name: _kept(value) for name, value in (uniforms or {}).items()}


def _kept(value: object) -> object:
    if isinstance(value, Mapping):
        return _kept_values(value)
    if isinstance(value, list):
        return list(map(_kept, value))
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_kept, value))  # a named tuple stays one
    return value.copy() if isinstance(value, np.ndarray) else value


class _Kernel:
    def __init__(self, build: Debuggable) -> None:
        self._build, self.expansion = build, Expansion(build)

    def launch(self, run: PreparedRun) -> tuple[Launch, Probes]:
        launch = self.expansion.launches(run)["0"]
        return launch, self._build.probes(launch.interpreter.schedule.request)


@dataclass(frozen=True, slots=True)
class Arguments:
    """Those of a run."""

    data: Primitives | Output
    uniforms: Mapping[str, Any] | None
    instances: int

    def prepared(self, expansion: Expansion, **variant: Any) -> PreparedRun:
        return expansion.prepare(self.data, self.uniforms, self.instances, **variant)


class Debugger:
    """`ordinary` runs the same program. Each kernel is compiled when it is first needed."""

    def __init__(self, builds: DebugCompiler, ordinary: Expansion) -> None:
        self._builds, self._ordinary = builds, ordinary

    @cached_property
    def _search(self) -> _Kernel:
        return _Kernel(self._builds.search())

    @cached_property
    def _recording(self) -> _Kernel:
        return _Kernel(self._builds.recording())

    @cached_property
    def _patch(self) -> _Kernel:
        return _Kernel(self._builds.patch())

    def diagnose(self, given: Arguments) -> list[Finding]:
        with RUN_LOCK:
            self._ordinary.launches(given.prepared(self._ordinary))  # for its errors, such as a wrong patch size
            run, starts = given.prepared(self._search.expansion), self._starts(given)
            # The threads that share out a patch. Each has only so many turns of loops, and on lavapipe shares them.
            few, most = (_FEW_THREADS, PATCH_PRIMITIVES) if self._ordinary.interface.tessellation else (1, 1)
            for threads in dict.fromkeys((few, math.isqrt(few * most))):
                with suppress(LoopError):
                    return self._findings(run, starts, threads)
            return self._findings(replace(run, tuning=run.tuning.solitary()), starts, most)

    def _findings(self, run: PreparedRun, starts: _Starts, threads: int) -> list[Finding]:
        launch, probes = self._search.launch(run)
        if not (probes.faults and launch.items):
            return []
        found: list[Finding] = []
        size = 4 * len(probes.faults)
        for workspace, first in launch.batches(run.tuning.batch_items // threads, threads_per_item=threads):
            results = _with_buffers(workspace, size, starts, first)
            launch.interpreter.run(workspace, "debug")
            for fault, word in zip(probes.faults, _read(results, size), strict=True):
                if word:
                    instance, primitive = divmod(first + int(~word), launch.inputs.primitives)
                    found.append(Finding(fault.kind, fault.message, fault.span, primitive, instance))
        earliest: dict[object, Finding] = {}
        for each in sorted(found, key=lambda each: (each.instance, each.primitive)):
            earliest.setdefault((each.kind, each.stage, each.span.file, each.line), each)
        return sorted(earliest.values(), key=lambda each: (get_args(Stage).index(each.stage), each.line))

    def trace(self, given: Arguments, primitive: int, instance: int) -> Trace:
        record = partial(self.record, replace(given, uniforms=_kept_values(given.uniforms)), primitive, instance)
        try:
            return self._traced(given, primitive, instance, record)
        except LoopError as error:
            # The first turns show why a loop never ends. A geometry stage after tessellation needs a whole run.
            with suppress(LoopError):
                recording = record()
                error.steps, error.printed = recording.steps, recording.printed
            raise

    def _traced(self, given: Arguments, primitive: int, instance: int, record: Callable[[], Recording]) -> Trace:
        with RUN_LOCK:
            run = given.prepared(self._ordinary, traces=True)
            if not (tessellation := self._ordinary.interface.tessellation):
                return trace_primitive(self._ordinary.launches(run)["0"], primitive, instance, record)
            ordinary = self._ordinary.launches(run)["0"]
            launch, probes = self._patch.launch(given.prepared(self._patch.expansion))
            assert probes.patch
            workspace = one_item(launch, primitive, instance).given(items=1, threads_per_item=PATCH_PRIMITIVES // 4)
            results = _with_buffers(workspace, size := 4 * probes.patch.words)
            launch.interpreter.run(workspace, "debug")
            trace = trace_patch(probes.patch, tessellation, _read(results, size), record)
            if (made := ordinary.tessellated) is None:
                return trace
            own = np.flatnonzero((made.source == primitive) & (made.source_instance == instance))
            return with_emits(trace, ordinary, own)

    def record(self, given: Arguments, primitive: int, instance: int) -> Recording:
        """A loop that never ends is recorded as far as there is room."""
        with RUN_LOCK:
            launch, probes = self._recording.launch(given.prepared(self._recording.expansion))
            workspace = one_item(launch, primitive, instance).given(items=1)
            item = instance * launch.inputs.primitives + primitive
            log, runaway = _with_buffers(workspace, LOG_BYTES, self._starts(given), item), None
            try:
                launch.interpreter.run(workspace, "debug")
            except LoopError as error:
                runaway = error
            words = _read(log, 4 * int(_read(log, 4)[0]))
        return Recording(probes, words, primitive, instance, runaway)

    def _starts(self, given: Arguments) -> _Starts:
        """Where a geometry stage follows tessellation: the first gl_PrimitiveIDIn that it gets from each item."""
        interface = self._ordinary.interface
        if not (interface.tessellation and interface.source("geometry")):
            return None
        made = self._ordinary.launches(given.prepared(self._ordinary, traces=True))["0"].tessellated
        assert made is not None
        counts = np.zeros((given.instances, made.input_count // max(given.instances, 1)), np.int32)
        np.add.at(counts, (made.source_instance, made.source), 1)
        return np.ravel(counts.cumsum(axis=1, dtype=np.int32) - counts)


def _with_buffers(workspace: Workspace, size: int, starts: _Starts = None, first_item: int = 0) -> wgpu.GPUBuffer:
    """Gives the kernel's own buffers to the workspace, and returns that of its results, which starts as zeros."""
    results = create_buffer(size, USAGES["storage"])
    workspace.resources["results"] = Resource(results)
    if starts is not None:
        own = starts[first_item:][: workspace.numbers["items"]]
        workspace.resources["starts"] = Resource(
            get_device().create_buffer_with_data(data=own, usage=USAGES["storage"])
        )
    return results


def _read(buffer: wgpu.GPUBuffer, size: int) -> Words:
    return compute.submit((), [compute.Read(buffer, size)])
