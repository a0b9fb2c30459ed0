"""What the count pass leaves for the write pass, and the scan between the two."""

from __future__ import annotations

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.compiler.back.kernels.counted import RUN_BITS
from gsnb.runtime import compute
from gsnb.runtime.compute import Dispatch, Read, bind_group
from gsnb.runtime.expansion.launch import job_buffer
from gsnb.runtime.expansion.tables import Table
from gsnb.runtime.memory import Lease, create_buffer

COUNT_KINDS = ("uniform", "write_table2", "write")
WRITE_KINDS = ("uniform", "table2", "read", "read", "read")
RECORD_BYTES = 8
_SCAN_KINDS = ("read", "write", "write")
_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC


class Scratch:
    """The scan takes in all its threads, so the count pass has to run them all."""

    def __init__(self, record_bytes: int, items_per_thread: int, block_threads: int) -> None:
        self._items_per_thread = items_per_thread
        blocks = record_bytes // (RECORD_BYTES * items_per_thread * block_threads)
        self.threads = blocks * block_threads
        self._records = Table(self.threads * items_per_thread, 2)
        self._totals = create_buffer(16 * self.threads, _USAGE)
        self._block_totals = create_buffer(16 * blocks, _USAGE) if block_threads > 1 else self._totals
        # A thread that is a block of its own starts at the zero that this holds.
        thread_starts = create_buffer(8 * self.threads, _USAGE)
        block_starts = create_buffer(8 * blocks, _USAGE)
        self.total = Read(create_buffer(16, _USAGE), 16)
        self.count_bytes = record_bytes + self._totals.size
        self.scan_bytes = block_starts.size + (thread_starts.size + self._block_totals.size) * (block_threads > 1)

        shared = job_buffer().buffer, self._records.view, self._totals
        self.count_group = bind_group(COUNT_KINDS, *shared)
        self.write_group = bind_group(WRITE_KINDS, *shared, thread_starts, block_starts)
        scan = compute.fixed_pipeline("scan_totals", *_SCAN_KINDS, SIZE=block_threads)
        self.scans = [Dispatch(scan, [bind_group(_SCAN_KINDS, self._block_totals, block_starts, self.total.buffer)], 1)]
        if block_threads > 1:
            within_blocks = bind_group(_SCAN_KINDS, self._totals, thread_starts, self._block_totals)
            self.scans.insert(0, Dispatch(scan, [within_blocks], blocks))

    def block_starts(self) -> NDArray[np.int64]:
        """The vertices and primitives before each block, and after the last."""
        totals = compute.submit((), [Read(self._block_totals, self._block_totals.size)]).reshape(-1, 4)
        return np.concatenate([np.zeros((1, 2), np.int64), np.cumsum(totals[:, :2], axis=0, dtype=np.int64)])

    def items(self) -> NDArray[np.int64]:
        """For each output primitive, the item that it came from."""
        mask = (1 << RUN_BITS) - 1
        kept = compute.submit((), [Read(self._totals, self._totals.size)])[2::4] & mask
        threads, places = np.nonzero(np.arange(self._items_per_thread) < kept[:, None])
        records = self._records.read()[threads * self._items_per_thread + places]
        return np.repeat(threads * self._items_per_thread + (records[:, 0] & mask), records[:, 1])


def lease_scratch(items: int, items_per_thread: int, block_threads: int) -> Lease[Scratch]:
    block_items = items_per_thread * block_threads
    size = RECORD_BYTES * -(-items // block_items) * block_items
    kind = "scratch", items_per_thread, block_threads
    return Lease(kind, size, lambda capacity: Scratch(capacity, items_per_thread, block_threads))
