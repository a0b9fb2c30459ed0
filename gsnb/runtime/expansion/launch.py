"""One run of one plan: its kernels, its batches of items, and the submits that carry them."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.compiler.back.guards import ALL_FUEL, STATUS_WORDS
from gsnb.compiler.back.kernels.builder import KernelBuilder
from gsnb.compiler.back.kernels.job import JOB_BYTES, Job
from gsnb.compiler.ir.nodes import Block
from gsnb.errors import LoopError
from gsnb.runtime import compute, staging
from gsnb.runtime.bindings import Bindings, Bound
from gsnb.runtime.compute import Dispatch, Read
from gsnb.runtime.device import get_device
from gsnb.runtime.expansion.inputs import Chunk, Inputs, input_kinds
from gsnb.runtime.expansion.kernels import Kernels
from gsnb.runtime.expansion.slices import FIRST_FUEL, Slicer
from gsnb.runtime.expansion.tuning import Tuning
from gsnb.runtime.output import Output
from gsnb.runtime.parts import Part

# lavapipe silently ends all loops of a thread after 65,535 turns.
TURNS_PER_THREAD = 30_000

_Value = TypeVar("_Value")


class JobBuffer:
    """Every kernel reads its job from this one buffer. The queue keeps writes and submits in order."""

    def __init__(self) -> None:
        usage = wgpu.BufferUsage.UNIFORM | wgpu.BufferUsage.COPY_DST
        self.buffer = get_device().create_buffer(size=JOB_BYTES, usage=usage)
        self.group = compute.bind_group(("uniform",), self.buffer)
        self._job: Job | None = None

    def hold(self, job: Job) -> None:
        if job != self._job:
            self._job = None
            get_device().queue.write_buffer(self.buffer, 0, job.pack())
            self._job = job


job_buffer = functools.cache(JobBuffer)


class Batch(NamedTuple):
    chunk: Chunk
    job: Job
    first_of_run: int  # the number, in the whole run, of its first item


class Task(NamedTuple):
    """A pass of user code, with its bind groups 2 and 3."""

    name: str
    pipeline: wgpu.GPUComputePipeline
    chunk: Chunk
    groups: Sequence[wgpu.GPUBindGroup]


@dataclass(slots=True)
class Launch:
    kernels: Kernels
    bindings: Bindings
    bound: Bound
    inputs: Inputs
    instances: int
    tuning: Tuning
    keep: frozenset[str] | None = None
    timings: dict[str, float] | None = None  # if given, each pass is waited for and its seconds are added here

    @property
    def items(self) -> int:
        return self.inputs.primitives * self.instances * self.inputs.format.invocations

    def output(
        self, parts: tuple[Part, ...], dropped: int, stranded: int, items: Callable[[], NDArray[np.int64]]
    ) -> Output:
        """`items` gives the item that each output primitive came from."""
        plan, each = self.kernels.plan, self.inputs.format.invocations
        counts = self.items // each, self.instances, dropped, stranded
        return Output(plan.geometry.topology, plan.layout, parts, *counts, lambda: items() // each)

    def builder(self, code: Block) -> KernelBuilder:
        return KernelBuilder(self.kernels.plan, code, replace(self.inputs.format, instanced=self.instances > 1))

    def batches(self, most: int) -> Iterator[Batch]:
        """Every item in OpenGL's order, at most `most` at a time."""
        chunks, primitives, each = self.inputs.chunks, self.inputs.primitives, self.inputs.format.invocations
        together = max(1, min(self.instances, most // (primitives * each))) if len(chunks) == 1 else 1
        for instance in range(0, self.instances if chunks else 0, together):
            for chunk in chunks:
                items = chunk.primitives * min(together, self.instances - instance) * each
                for first in range(0, items, most):
                    job = Job(first, min(most, items - first), 1, 1, chunk.primitives, chunk.first_primitive, instance)
                    yield Batch(chunk, job, (instance * primitives + chunk.first_primitive) * each + first)

    def items_per_thread(self, items: int, rows: int = 0) -> int:
        if self.kernels.needs_fresh_threads:
            return 1
        tuning, kernels = self.tuning, self.kernels
        # For guarded loops this is a guess. If it is too low the watchdog says so, and the run is tried cautiously.
        turns = kernels.turns + FIRST_FUEL if kernels.is_guarded else kernels.turns * (1 + kernels.blocks)
        by_turns = TURNS_PER_THREAD // (turns + rows)
        return max(1, min(tuning.items_per_thread, items // tuning.busy_threads, by_turns))

    def pipeline(self, source: str, *kinds: Sequence[str]) -> wgpu.GPUComputePipeline:
        """`kinds` are those of bind groups 2 and 3."""
        groups = (compute.group_layout(*group) for group in (input_kinds(self.inputs.format), *kinds))
        return compute.compute_pipeline(source, [self.bindings.layout, *groups])

    def kernel(
        self, write: Callable[[KernelBuilder, int], str], code: Block, *kinds: Sequence[str]
    ) -> wgpu.GPUComputePipeline:
        size = self.tuning.workgroup_size
        return self.compiled((write, size), lambda: self.pipeline(write(self.builder(code), size), *kinds))

    def compiled(self, name: Hashable, make: Callable[[], _Value]) -> _Value:
        return self.kernels.pipelines.get((name, self.inputs.format_key, self.instances > 1), make)

    def dispatch(self, task: Task, threads: int) -> Dispatch:
        workgroups = -(-threads // self.tuning.workgroup_size)
        return Dispatch(task.pipeline, (self.bound.group, task.chunk.group, *task.groups), workgroups)

    def slicer(self, job: Job) -> Slicer:
        return Slicer(self.kernels, self.tuning, job)

    def run(self, task: Task, job: Job, then: Sequence[Dispatch] = (), *reads: Read) -> NDArray[np.uint32]:
        """Runs the job's threads, in several submits if they may take long. `then` and `reads` go with the last."""
        slicer = self.slicer(job)
        while True:
            start, remaining = time.perf_counter(), job.end_thread - job.first_thread
            part = slicer.next(remaining)
            job, dispatch = job._replace(fuel=part.fuel), self.dispatch(task, part.threads)
            try:
                if part.threads == remaining:
                    return self.submit(task.name, job, [dispatch, *then], *reads)
                self.submit(task.name, job, [dispatch])
            except LoopError:
                if part.fuel == ALL_FUEL:
                    raise
                slicer.ran_out(part)
                continue
            staging.wait()
            slicer.finished(time.perf_counter() - start)
            job = job._replace(first_thread=job.first_thread + part.threads)

    def submit(self, name: str, job: Job, dispatches: Sequence[Dispatch], *reads: Read) -> NDArray[np.uint32]:
        """Runs user code. If a loop of it is guarded, this waits, and raises if the loop was stopped."""
        job_buffer().hold(job)
        watchdog = self.bound.watchdog
        with self.timed(name):
            if watchdog is None:
                return compute.submit(dispatches, reads)
            words = compute.submit(dispatches, (*reads, Read(watchdog.buffer, 4, 4 * STATUS_WORDS.index("fuel"))))
        if words[-1] == 0:
            watchdog.check()
        return words[:-1]

    def timed(self, name: str) -> AbstractContextManager[None]:
        return nullcontext() if self.timings is None else _timed(self.timings, name)


@contextmanager
def _timed(timings: dict[str, float], name: str) -> Iterator[None]:
    staging.wait()
    start = time.perf_counter()
    yield
    staging.wait()
    timings[name] = timings.get(name, 0.0) + time.perf_counter() - start
