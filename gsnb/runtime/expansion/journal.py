"""Runs a journal kernel, and reads what it wrote down."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.compiler.back.kernels.job import Job
from gsnb.compiler.back.kernels.journal import HEADER_WORDS, Heading, JournalKernel, journal_kernel
from gsnb.compiler.ir.nodes import Block
from gsnb.errors import Span
from gsnb.runtime import compute
from gsnb.runtime.compute import Dispatch, Read
from gsnb.runtime.expansion.inputs import Chunk
from gsnb.runtime.expansion.launch import Launch, job_buffer
from gsnb.runtime.expansion.tuning import check_part
from gsnb.runtime.parts import lease_vertices

# Most journals are read with their header, in one go.
_FIRST_READ = 16384


@dataclass(frozen=True, slots=True)
class Journal:
    headings: NDArray[np.uint32]
    values: NDArray[np.uint32]
    dropped: int
    sites: tuple[Span | None, ...]


def run_journal(launch: Launch, name: Hashable, code: Block, chunk: Chunk, job: Job) -> Journal:
    """`name` tells `code` from the plan's other journals."""
    geometry = launch.kernels.plan.geometry

    def build() -> tuple[JournalKernel, wgpu.GPUComputePipeline]:
        kernel = journal_kernel(launch.builder(code), code)
        return kernel, launch.pipeline(kernel.source, ("uniform",), ("write",))

    kernel, pipeline = launch.compiled(name, build)
    rows = (geometry.max_vertices + job.spare_emits) * geometry.invocations
    size = 4 * (HEADER_WORDS + rows * kernel.row_words)
    check_part(size, launch.tuning, "the emits that max_vertices allows one primitive")
    lease = lease_vertices(size)
    store = lease.resource
    dispatch = Dispatch(pipeline, (launch.bound.group, chunk.group, job_buffer().group, store.group()), 1)
    words = launch.submit("pattern", job, [dispatch], Read(store.buffer, min(size, _FIRST_READ)))
    used = HEADER_WORDS + int(words[0]) * kernel.row_words
    if used > len(words):
        words = compute.submit((), [Read(store.buffer, 4 * used)])
    table = words[HEADER_WORDS:used].reshape(-1, kernel.row_words)
    return Journal(table[:, : len(Heading)], table[:, len(Heading) :], int(words[1]), kernel.sites)
