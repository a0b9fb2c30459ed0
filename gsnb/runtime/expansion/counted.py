"""Carries out a plan whose emits depend on the data: count, scan, write.

The host needs the total before it can allocate. It waits for it only if the last run gives no guide: counts are kept
while nothing that decides them changes, and a small output is written at once into a buffer of the last one's size.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
import wgpu

from gsnb.compiler.back.kernels.counted import RUN_BITS, count_kernel, counted_kernel, packing_kernel
from gsnb.compiler.back.kernels.job import Job
from gsnb.errors import LimitError, LoopError
from gsnb.runtime import staging
from gsnb.runtime.expansion.launch import TURNS_PER_THREAD, Batch, Launch, Task
from gsnb.runtime.expansion.scratch import COUNT_KINDS, RECORD_BYTES, WRITE_KINDS, Scratch, lease_scratch
from gsnb.runtime.expansion.tuning import check_part
from gsnb.runtime.kept_indices import kept_indices, strip_pattern
from gsnb.runtime.memory import Lease, check_memory, fits
from gsnb.runtime.output import Output
from gsnb.runtime.parts import Part, VertexStore, lease_indices, lease_vertices

_MOST_VERTICES = 2**32 - 1


class CrowdedBlockError(LimitError):
    """A block of items emits more than one part can hold. Smaller blocks may fit."""


class _Room(NamedTuple):
    """The buffers that a write pass fills. There are no indices to write where all strips are alike."""

    vertices: Lease[VertexStore]
    indices: Lease[wgpu.GPUBuffer] | None


class _Counted(NamedTuple):
    batch: Batch
    scratch: Lease[Scratch]
    vertices: int
    primitives: int
    stranded: int
    dropped: int


class _LastCounts(NamedTuple):
    key: Hashable
    batches: list[_Counted]


def run_counted(launch: Launch) -> Output:
    plan = launch.kernels.plan
    key = launch.bound.key(plan.deciding), launch.instances, launch.tuning
    last: _LastCounts | None = launch.kernels.last_counts.pop(launch.inputs, None)
    if launch.timings is not None:
        last = None
    written = None
    if last and last.key == key:
        batches = last.batches
        _check_memory(launch, batches)
    else:
        guess = _guess(launch, last.batches) if last else None
        # The old counts go first, so that their scratch space can serve again.
        del last
        batches, written = _count_all(launch, guess)
    launch.kernels.last_counts[launch.inputs] = _LastCounts(key, batches)
    parts = (written,) if written else tuple(_write_all(launch, batches))
    return launch.output(
        parts,
        sum(counted.dropped for counted in batches),
        sum(counted.stranded for counted in batches),
        lambda: np.concatenate([counted.batch.first_of_run + counted.scratch.resource.items() for counted in batches]),
    )


def _sizes(launch: Launch, vertices: int, primitives: int) -> tuple[int, int]:
    plan = launch.kernels.plan
    return 4 * plan.layout.stride * vertices, 4 * plan.geometry.corners * primitives


def _check_memory(launch: Launch, batches: list[_Counted]) -> None:
    vertices, primitives = sum(c.vertices for c in batches), sum(c.primitives for c in batches)
    seen = batches[-1].batch.first_of_run + batches[-1].batch.job.items
    topology = launch.kernels.plan.geometry.topology
    check_memory(
        sum(_sizes(launch, vertices, primitives)), lambda: f"{primitives:,} {topology} from {seen:,} primitives"
    )
    if batches[-1].vertices == _MOST_VERTICES:
        raise LimitError(f"{seen:,} primitives emit more than {_MOST_VERTICES:,} vertices, which is too many to index.")


def _guess(launch: Launch, batches: list[_Counted]) -> tuple[int, int] | None:
    vertices, primitives = batches[0].vertices, batches[0].primitives
    most = min(launch.tuning.guessed_bytes, launch.tuning.part_bytes // 2)
    if len(batches) > 1 or not primitives or max(_sizes(launch, vertices, primitives)) > most:
        return None
    return vertices + vertices // 32, primitives + primitives // 32


def _count_all(launch: Launch, guess: tuple[int, int] | None) -> tuple[list[_Counted], Part | None]:
    """The counts, and the whole output if the guess at its size was good."""
    items, tuning = launch.items, launch.tuning
    check_memory(items * RECORD_BYTES, lambda: f"the counts of {items:,} input primitives")
    # A power of two, so that scratch space can serve again when the input changes a little.
    per_thread = 1 << (launch.items_per_thread(items).bit_length() - 1)
    pipeline = launch.kernel(count_kernel, launch.kernels.plan.count, COUNT_KINDS)
    batches, room = [], None
    for batch in launch.batches(min(tuning.batch_items, TURNS_PER_THREAD * per_thread * tuning.block_threads)):
        lease = lease_scratch(batch.job.items, per_thread, tuning.block_threads)
        scratch = lease.resource
        job = batch.job._replace(
            items_per_thread=per_thread, end_thread=scratch.threads, block_shift=tuning.block_threads.bit_length() - 1
        )
        batch = batch._replace(job=job)
        task, scans = Task("count", pipeline, batch.chunk, [scratch.count_group]), scratch.scans
        total = None
        first = launch.slicer(job).next(scratch.threads)
        if guess and job.items == items and first.threads == scratch.threads:
            room = _room(launch, *guess)
            count, write = (
                launch.dispatch(t, first.threads) for t in (task, _write_task(launch, batch, scratch, room))
            )
            try:
                total = launch.submit("count", job._replace(fuel=first.fuel), [count, *scans, write], scratch.total)
            except LoopError:
                room = None
        if launch.timings is not None:
            launch.run(task, job)
            total = launch.submit("scan", job, scans, scratch.total)
        elif total is None:
            total = launch.run(task, job, scans, scratch.total)
        vertices, primitives, stranded, dropped = total.tolist()
        batches.append(_Counted(batch, lease, vertices, primitives, stranded >> RUN_BITS, dropped))
        _check_memory(launch, batches)
    if room and primitives:
        vertex_bytes, index_bytes = _sizes(launch, vertices, primitives)
        indices_fit = room.indices is None or fits(index_bytes, room.indices.resource.size)
        if indices_fit and fits(vertex_bytes, room.vertices.resource.buffer.size):
            return batches, _part(launch, room, vertices, primitives, 0)
    return batches, None


def _write_all(launch: Launch, batches: list[_Counted]) -> Iterator[Part]:
    before = 0
    for counted in batches:
        for job, vertices, primitives in _split(launch, counted):
            if before:
                # One part at a time, so that an interrupt stops the rest.
                staging.wait()
            room = _room(launch, vertices, primitives)
            launch.run(_write_task(launch, counted.batch, counted.scratch.resource, room), job)
            yield _part(launch, room, vertices, primitives, before)
            before += primitives


def _split(launch: Launch, counted: _Counted) -> Iterator[tuple[Job, int, int]]:
    """The job, vertices and primitives of each part."""
    job, tuning = counted.batch.job, launch.tuning
    if max(_sizes(launch, counted.vertices, counted.primitives)) <= tuning.part_bytes:
        if counted.primitives:
            yield job, counted.vertices, counted.primitives
        return
    starts = counted.scratch.resource.block_starts()
    most = [tuning.part_bytes // size for size in _sizes(launch, 1, 1)]
    first = 0
    while starts[first, 1] < starts[-1, 1]:
        end = min(int(np.searchsorted(starts[:, k], starts[first, k] + most[k], "right")) for k in (0, 1)) - 1
        if end == first:
            if tuning != tuning.cautious():
                raise CrowdedBlockError
            check_part(
                max(_sizes(launch, *(starts[end + 1] - starts[end]).tolist())), tuning, "what one primitive emits"
            )
        (vertices_before, primitives_before), (vertices, primitives) = np.diff(starts[[0, first, end]], axis=0).tolist()
        if primitives:
            part_job = job._replace(
                first_thread=first * tuning.block_threads,
                end_thread=end * tuning.block_threads,
                vertices_before=vertices_before,
                primitives_before=primitives_before,
            )
            yield part_job, vertices, primitives
        first = end


def _room(launch: Launch, vertices: int, primitives: int) -> _Room:
    vertex_bytes, index_bytes = _sizes(launch, vertices, primitives)
    return _Room(lease_vertices(vertex_bytes), None if launch.kernels.plan.strip_length else lease_indices(index_bytes))


def _write_task(launch: Launch, batch: Batch, scratch: Scratch, room: _Room) -> Task:
    outputs = ("write", "write") if room.indices else ("write",)
    write = packing_kernel if launch.tuning.packs_indices else counted_kernel
    pipeline = launch.kernel(write, launch.kernels.plan.write, WRITE_KINDS, outputs)
    group = room.vertices.resource.group(room.indices.resource if room.indices else None)
    return Task("write", pipeline, batch.chunk, (scratch.write_group, group))


def _part(launch: Launch, room: _Room, vertices: int, primitives: int, first_primitive: int) -> Part:
    plan, buffer = launch.kernels.plan, room.vertices.resource.buffer
    if room.indices:
        return Part(buffer, room.indices.resource, vertices, primitives, first_primitive, (room.vertices, room.indices))
    assert plan.strip_length
    pattern = strip_pattern(plan.strip_length, plan.geometry.output, plan.provoking)
    with launch.timed("indices"):
        indices = kept_indices(pattern, vertices // plan.strip_length)
    return Part(buffer, indices, vertices, primitives, first_primitive, (room.vertices,))
