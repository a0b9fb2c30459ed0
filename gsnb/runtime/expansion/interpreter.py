"""Carries out the steps of a schedule. Which steps to run, and on which items, is up to the caller."""

from __future__ import annotations

import functools
import itertools
import struct
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import wgpu

from gsnb.errors import LoopError
from gsnb.runtime import compute, staging
from gsnb.runtime.bindings import Bound
from gsnb.runtime.expansion.resources import Resource, Table, bind_group, lease_resource
from gsnb.runtime.expansion.slices import Slicer
from gsnb.runtime.expansion.tuning import Tuning
from gsnb.runtime.memory import Lease, create_buffer
from gsnb.schedule.formulas import Numbers
from gsnb.schedule.pattern import JOURNAL_HEADER_WORDS, Journal, Words
from gsnb.schedule.steps import ALL_FUEL, CopyStep, DispatchStep, JournalStep, ReadStep, Schedule, Section, Step

# Most journals are read with their header, in one go.
_FIRST_READ = 16384


@dataclass(slots=True)
class Workspace:
    """The numbers and resources that some steps of one section run with. They add their own results to it."""

    section: Section
    numbers: Numbers
    resources: dict[str, Resource]
    leases: dict[str, Lease[Resource]] = field(default_factory=dict)
    journal: Journal | None = None

    def given(self, **numbers: int) -> Workspace:
        """A copy with more numbers given."""
        return Workspace(self.section, self.numbers.given(**numbers), dict(self.resources), dict(self.leases))

    def bytes_of(self, buffer: str) -> int:
        return self.numbers[f"{buffer}_bytes"]

    def resource(self, name: str) -> Resource:
        """A buffer or table of the section, which is taken from the pool on first use."""
        if name not in self.resources:
            lease = self.leases[name] = lease_resource(name, self.section.buffers[name].kind, self.bytes_of(name))
            self.resources[name] = lease.resource
        return self.resources[name]


class _JobBuffer:
    """Every kernel reads its job from this one buffer. The queue keeps writes and submits in order."""

    def __init__(self, words: int) -> None:
        # The kernels declare two jobs. See back/kernels/job.py.
        self.resource = Resource(
            create_buffer(32 * -(-words // 4), wgpu.BufferUsage.UNIFORM | wgpu.BufferUsage.COPY_DST)
        )
        self._job: list[int] = []

    def hold(self, job: list[int]) -> None:
        if job != self._job:
            self._job = []  # in case the write is interrupted
            staging.write(self.resource.binding, struct.pack(f"{len(job)}I", *job))
            self._job = job


_job_buffer = functools.cache(_JobBuffer)


@dataclass(slots=True)
class Interpreter:
    """For one run. With `timings`, each pass is waited for, and its seconds are added there."""

    schedule: Schedule
    pipelines: dict[str, wgpu.GPUComputePipeline]  # by module, filled on first use
    bound: Bound
    tuning: Tuning
    timings: dict[str, float] | None = None

    def run(self, workspace: Workspace, *passes: str) -> None:
        """The first step goes to the device in slices, if it may take long. The rest go with its last slice."""
        steps = [step for step in workspace.section.steps if step.pass_name in passes]
        if self.timings is None:
            self._run_in_slices(workspace, steps)
            return
        for name, group in itertools.groupby(steps, lambda step: step.pass_name):
            staging.wait()
            start = time.perf_counter()
            self._run_in_slices(workspace, list(group))
            staging.wait()
            self.timings[name] = self.timings.get(name, 0.0) + time.perf_counter() - start

    def try_at_once(self, workspace: Workspace, *passes: str) -> bool:
        """Counts, scans and writes in one submit, unless that may take long. Returns whether all ran to its end."""
        steps = [step for step in workspace.section.steps if step.pass_name in passes]
        numbers, fuel = workspace.numbers, ALL_FUEL
        for step in steps:
            if isinstance(step, DispatchStep) and step.cost:
                # Counting and writing share the budget of one slice.
                runs, threads = 2 * numbers.evaluate(step.runs_per_thread), numbers[step.threads]
                slice_ = Slicer(step.cost, runs, self.tuning).next(threads)
                if slice_.threads < threads:
                    return False
                fuel = min(fuel, slice_.fuel)
        try:
            self._submit(workspace, steps, 0, numbers["threads"], fuel)
        except LoopError:
            return False
        return True

    def _run_in_slices(self, workspace: Workspace, steps: Sequence[Step]) -> None:
        numbers, first = workspace.numbers, steps[0]
        assert isinstance(first, DispatchStep)
        # One part of an output may take only some of the threads that count and write.
        is_partial = first.threads == "threads"
        start, end = (numbers["first_thread"], numbers["end_thread"]) if is_partial else (0, numbers[first.threads])
        if first.cost is None:
            return self._submit(workspace, steps, 0, end, ALL_FUEL)
        slicer = Slicer(first.cost, numbers.evaluate(first.runs_per_thread), self.tuning)
        while True:
            began, slice_ = time.perf_counter(), slicer.next(end - start)
            try:
                if start + slice_.threads == end:
                    return self._submit(workspace, steps, start, slice_.threads, slice_.fuel)
                self._submit(workspace, [first], start, slice_.threads, slice_.fuel)
            except LoopError:
                if slice_.fuel == ALL_FUEL:
                    raise
                slicer.ran_out(slice_)
                continue
            staging.wait()
            slicer.finished(time.perf_counter() - began)
            start += slice_.threads

    def _submit(self, workspace: Workspace, steps: Sequence[Step], first_thread: int, threads: int, fuel: int) -> None:
        """`threads` are those of the first step. If a loop is guarded, this waits, and raises if it was stopped."""
        numbers, job = workspace.numbers, _job_buffer(len(self.schedule.job))
        workspace.resources["job"] = job.resource
        commands: list[compute.Command] = []
        reading: ReadStep | JournalStep | None = None
        for step in steps:
            if isinstance(step, DispatchStep):
                commands.append(self._dispatch(workspace, step, numbers[step.threads] if commands else threads))
            elif isinstance(step, CopyStep):
                source, table = workspace.resource(step.source), workspace.resource(step.target)
                assert isinstance(table, Table)
                commands.append(
                    functools.partial(table.copy_from, source.binding, size=workspace.bytes_of(step.source))
                )
            else:
                reading = step
        reads = []
        if reading:
            size = 4 * len(reading.numbers) if isinstance(reading, ReadStep) else workspace.bytes_of(reading.buffer)
            reads.append(compute.Read(workspace.resource(reading.buffer).binding, min(size, _FIRST_READ)))
        runs_user_code = isinstance(steps[0], DispatchStep) and steps[0].cost
        watchdog = self.bound.watchdog if runs_user_code else None
        of_slice = {"first_thread": first_thread, "fuel": fuel}
        job.hold([of_slice[name] if name in of_slice else numbers[name] for name in self.schedule.job])
        words = compute.submit_plainly(commands, [*reads, watchdog.fuel] if watchdog else reads)
        if watchdog and words[-1] == 0:
            watchdog.check()
        if isinstance(reading, ReadStep):
            workspace.numbers = numbers.given(**dict(zip(reading.numbers, words, strict=False)))
        elif reading:
            workspace.journal = _journal(reading, workspace, np.asarray(words[: reads[0].size // 4]))

    def _dispatch(self, workspace: Workspace, step: DispatchStep, threads: int) -> compute.Dispatch:
        module = self.schedule.modules[step.module]
        if step.module not in self.pipelines:
            self.pipelines[step.module] = compute.pipeline_of(module)
        groups = [
            self.bound.kernel_group if names == ("uniforms",) else bind_group(layout, [*map(workspace.resource, names)])
            for names, layout in zip(step.groups, module.layouts, strict=True)
        ]
        return compute.Dispatch(self.pipelines[step.module], groups, -(-threads // step.workgroup_size))


def _journal(step: JournalStep, workspace: Workspace, words: Words) -> Journal:
    used = JOURNAL_HEADER_WORDS + int(words[0]) * step.row_words
    if used > len(words):
        words = compute.submit((), [compute.Read(workspace.resource(step.buffer).binding, 4 * used)])
    return Journal(np.reshape(words[JOURNAL_HEADER_WORDS:used], (-1, step.row_words)), int(words[1]))
