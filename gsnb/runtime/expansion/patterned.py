"""Carries out a plan in which every item yields the same pattern: one write pass, and kept indices."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import wgpu

from gsnb.compiler.back.kernels.job import Job
from gsnb.compiler.back.kernels.journal import Heading
from gsnb.compiler.back.kernels.patterned import patterned_kernel, row_layouts
from gsnb.compiler.pattern import Pattern, find_pattern
from gsnb.runtime import compute, staging
from gsnb.runtime.expansion.journal import run_journal
from gsnb.runtime.expansion.launch import Launch, Task, job_buffer
from gsnb.runtime.expansion.tables import Table
from gsnb.runtime.expansion.tuning import check_part
from gsnb.runtime.kept_indices import kept_indices
from gsnb.runtime.memory import check_memory
from gsnb.runtime.output import Output
from gsnb.runtime.parts import Part, lease_vertices

_TABLE_KINDS = ("uniform", "table4")


@dataclass(frozen=True, slots=True)
class _Prepared:
    """A pattern, with what the write pass needs to follow it."""

    pattern: Pattern
    group: wgpu.GPUBindGroup
    recipe_ends: tuple[int, ...] = ()


def run_patterned(launch: Launch) -> Output:
    plan, items = launch.kernels.plan, launch.items
    prepared = launch.kernels.patterns.get(launch.bound.key(plan.deciding), lambda: _prepare(launch))
    pattern = prepared.pattern
    primitives = len(pattern.indices)
    vertex_bytes = 4 * plan.layout.stride * pattern.vertex_count
    check_memory(
        items * (vertex_bytes + pattern.indices.nbytes),
        lambda: f"{items * primitives:,} {plan.geometry.topology} ({primitives:,} from each of {items:,} primitives)",
    )
    return launch.output(
        _write(launch, prepared, vertex_bytes) if primitives else (),
        items * pattern.dropped,
        items * pattern.stranded,
        lambda: np.repeat(np.arange(items), primitives),
    )


def _prepare(launch: Launch) -> _Prepared:
    plan = launch.kernels.plan
    if plan.pattern:
        return _Prepared(plan.pattern, job_buffer().group)
    journal = run_journal(launch, "probe", plan.probe, launch.inputs.chunks[0], Job())
    is_table = plan.form == "table"
    keys = journal.values if is_table else None
    pattern = find_pattern(journal.headings[:, Heading.STRIP], keys, plan.geometry, plan.provoking, journal.dropped)
    if not is_table or not pattern.vertex_count:
        return _Prepared(pattern, job_buffer().group)
    layouts = row_layouts(plan)
    chosen = journal.values[pattern.emits]
    rows = np.zeros((len(chosen), layouts[0].stride), np.uint32)
    rows[:, : chosen.shape[1] - 1] = chosen[:, 1:]
    ends = np.searchsorted(chosen[:, 0], np.arange(len(layouts)), side="right")
    group = compute.bind_group(_TABLE_KINDS, job_buffer().buffer, Table.of_words(rows, 4).view)
    return _Prepared(pattern, group, tuple(ends.tolist()))


def _write(launch: Launch, prepared: _Prepared, vertex_bytes: int) -> tuple[Part, ...]:
    plan, tuning, pattern = launch.kernels.plan, launch.tuning, prepared.pattern
    is_table = plan.form == "table"
    pipeline = launch.kernel(patterned_kernel, plan.write, _TABLE_KINDS if is_table else ("uniform",), ("write",))
    item_bytes = max(vertex_bytes, pattern.indices.nbytes)
    check_part(item_bytes, tuning, "what one primitive emits")
    rows = pattern.vertex_count if is_table else 0
    parts: list[Part] = []
    for chunk, job, first in launch.batches(tuning.part_bytes // item_bytes):
        if parts:
            # One part at a time, so that an interrupt stops the rest.
            staging.wait()
        lanes = max(1, min(rows, max(-(-rows // tuning.rows_per_thread), tuning.busy_threads // job.items)))
        per_thread = launch.items_per_thread(job.items, rows) if lanes == 1 else 1
        job = job._replace(
            items_per_thread=per_thread,
            lanes=lanes,
            end_thread=-(-job.items // per_thread) * lanes,
            vertices_per_item=pattern.vertex_count,
            recipe_ends=prepared.recipe_ends,
        )
        with launch.timed("indices"):
            indices = kept_indices(pattern, job.items)
        lease = lease_vertices(job.items * vertex_bytes)
        launch.run(Task("write", pipeline, chunk, (prepared.group, lease.resource.group())), job)
        counts = job.items * pattern.vertex_count, job.items * len(pattern.indices), first * len(pattern.indices)
        parts.append(Part(lease.resource.buffer, indices, *counts, (lease,)))
    return tuple(parts)
