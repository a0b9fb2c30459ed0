"""Carries out a plan whose emits depend on the data: count, scan, write.

The host has to learn the total before it can allocate, so it reads back one total for each block and scans those.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.compiler.back.kernels.counted import RUN_BITS, count_kernel, counted_kernel
from gsnb.errors import LimitError
from gsnb.runtime import compute
from gsnb.runtime.compute import Dispatch, Read, bind_group
from gsnb.runtime.device import get_device
from gsnb.runtime.kept_indices import kept_indices, strip_pattern
from gsnb.runtime.launch import Batch, Launch, job_buffer
from gsnb.runtime.memory import Lease, check_memory, create_buffer
from gsnb.runtime.output import Output
from gsnb.runtime.parts import Part, lease_indices, lease_vertices
from gsnb.runtime.tables import Table
from gsnb.runtime.tuning import check_part

_COUNT_KINDS = ("uniform", "write_table", "write")
_SCAN_KINDS = ("read", "write", "write")
_WRITE_KINDS = ("uniform", "table", "read", "read", "read")
_BLOCK_SHIFT = 8  # as in shaders/kernels/scan_totals.wgsl
_RECORD_BYTES = 8
_RUN_MASK = (1 << RUN_BITS) - 1


class CrowdedBlockError(LimitError):
    """A block of items emits more than one part can hold. Smaller blocks may fit."""


class _Scratch:
    """What the count pass leaves for the write pass."""

    def __init__(self, record_bytes: int, items_per_thread: int, block_shift: int) -> None:
        records = record_bytes // _RECORD_BYTES
        blocks = (-(-records // items_per_thread) >> block_shift) + 1
        usage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST
        self.records = Table(records, 2, writable=True)
        self.totals = create_buffer(16 * blocks << block_shift, usage)
        # Without a scan on the device, each run is a block, and starts at the zero that this holds.
        run_starts = create_buffer(8 * blocks << block_shift, usage)
        self.block_starts = create_buffer(8 * blocks, usage)
        self.block_totals = create_buffer(16 * blocks, usage) if block_shift else self.totals
        shared = job_buffer().buffer, self.records.view, self.totals
        self.count_group = bind_group(_COUNT_KINDS, *shared)
        self.write_group = bind_group(_WRITE_KINDS, *shared, run_starts, self.block_starts)
        self.scan_group = bind_group(_SCAN_KINDS, self.totals, run_starts, self.block_totals) if block_shift else None


@dataclass(frozen=True, slots=True)
class _Counted:
    batch: Batch
    scratch: Lease[_Scratch]
    starts: NDArray[np.int64]  # the vertices and primitives before each block, and after the last
    stranded: int
    dropped: int

    def items(self) -> NDArray[np.int64]:
        """For each output primitive, the item of the run that it came from."""
        job, scratch = self.batch.job, self.scratch.resource
        kept = compute.submit((), [Read(scratch.totals, 16 * job.threads)])[2::4] & _RUN_MASK
        runs, places = np.nonzero(np.arange(job.items_per_thread) < kept[:, None])
        records = scratch.records.read()[runs * job.items_per_thread + places]
        items = self.batch.first_of_run + runs * job.items_per_thread + (records[:, 0] & _RUN_MASK)
        return np.repeat(items, records[:, 1])


def run_counted(launch: Launch) -> Output:
    plan, items = launch.kernels.plan, launch.items
    check_memory(items * _RECORD_BYTES, lambda: f"the counts of {items:,} input primitives")
    batches: list[_Counted] = []
    vertices = primitives = 0
    for batch in launch.batches(launch.tuning.batch_items):
        batches.append(_count(launch, batch))
        vertices, primitives = (int(total) for total in batches[-1].starts[-1] + (vertices, primitives))
        seen = batch.first_of_run + batch.job.items
        check_memory(
            4 * (vertices * plan.layout.stride + primitives * plan.geometry.corners),
            lambda: f"{primitives:,} {plan.geometry.topology} from {seen:,} primitives",  # noqa: B023
        )
    parts: list[Part] = []
    for counted in batches:
        for first, last in _split(launch, counted.starts):
            if parts:
                # One part at a time, so that an interrupt stops the rest.
                compute.wait()
            before = parts[-1].first_primitive + parts[-1].primitive_count if parts else 0
            parts.append(_write(launch, counted, first, last, before))
    return Output(
        plan.geometry.topology,
        plan.layout,
        tuple(parts),
        items,
        launch.instances,
        sum(counted.dropped for counted in batches),
        sum(counted.stranded for counted in batches),
        lambda: np.concatenate([counted.items() for counted in batches]),
        not parts or launch.bound.watchdog is not None,
    )


def _count(launch: Launch, batch: Batch) -> _Counted:
    per_thread = launch.items_per_thread(batch.job.items)
    # Rounded down to a power of two, so that scratch space can be reused when the input changes a little.
    per_thread = 1 << (per_thread.bit_length() - 1)
    shift = _BLOCK_SHIFT if launch.tuning.scans_on_device else 0
    blocks = -(-batch.job.items // (per_thread << shift))
    job = batch.job._replace(items_per_thread=per_thread, threads=blocks << shift, block_shift=shift)
    lease = Lease(
        ("scratch", per_thread, shift),
        _RECORD_BYTES * per_thread * job.threads,
        lambda size: _Scratch(size, per_thread, shift),
    )
    scratch = lease.resource
    pipeline = launch.kernel(count_kernel, launch.kernels.plan.count, _COUNT_KINDS)
    dispatches = [launch.dispatch(pipeline, batch.chunk, job.threads, scratch.count_group)]
    if scratch.scan_group:
        dispatches.append(Dispatch(compute.fixed_pipeline("scan_totals", *_SCAN_KINDS), [scratch.scan_group], blocks))
    totals = launch.submit("count", job, dispatches, Read(scratch.block_totals, 16 * blocks)).reshape(blocks, 4)
    with launch.timed("scan"):
        starts = np.zeros((blocks + 1, 2), np.int64)
        np.cumsum(totals[:, :2], axis=0, out=starts[1:])
    stranded, dropped = int((totals[:, 2] >> RUN_BITS).sum()), int(totals[:, 3].sum())
    return _Counted(batch._replace(job=job), lease, starts, stranded, dropped)


def _split(launch: Launch, starts: NDArray[np.int64]) -> Iterator[tuple[int, int]]:
    """Runs of blocks that each fill one part."""
    plan, part_bytes = launch.kernels.plan, launch.tuning.part_bytes
    sizes = 4 * plan.layout.stride, 4 * plan.geometry.corners
    first = 0
    while starts[first, 1] < starts[-1, 1]:
        ends = (np.searchsorted(starts[:, k], starts[first, k] + part_bytes // sizes[k], "right") for k in (0, 1))
        last = int(min(ends)) - 1
        if last == first:
            if launch.tuning != launch.tuning.cautious():
                raise CrowdedBlockError
            check_part(
                int(((starts[first + 1] - starts[first]) * sizes).max()), launch.tuning, "what one primitive emits"
            )
        if starts[last, 1] > starts[first, 1]:
            yield first, last
        first = last


def _write(launch: Launch, counted: _Counted, first: int, last: int, first_primitive: int) -> Part:
    plan, scratch, job = launch.kernels.plan, counted.scratch.resource, counted.batch.job
    starts = (counted.starts[first : last + 1] - counted.starts[first]).astype(np.uint32)
    vertices, primitives = starts[-1].tolist()
    get_device().queue.write_buffer(scratch.block_starts, 8 * first, starts[:-1])
    lease = lease_vertices(4 * plan.layout.stride * vertices)
    store = lease.resource
    if plan.strip_length:
        pattern = strip_pattern(plan.strip_length, plan.geometry.output, plan.provoking)
        with launch.timed("indices"):
            indices = kept_indices(pattern, vertices // plan.strip_length)
        part, group = Part(store.buffer, indices, vertices, primitives, first_primitive, (lease,)), store.group()
    else:
        own = lease_indices(4 * plan.geometry.corners * primitives)
        part = Part(store.buffer, own.resource, vertices, primitives, first_primitive, (lease, own))
        group = store.group(own.resource)
    pipeline = launch.kernel(counted_kernel, plan.write, _WRITE_KINDS, ("write",) * len(part.leases))
    job = job._replace(first_thread=first << job.block_shift, threads=(last - first) << job.block_shift)
    launch.submit(
        "write", job, [launch.dispatch(pipeline, counted.batch.chunk, job.threads, scratch.write_group, group)]
    )
    return part
