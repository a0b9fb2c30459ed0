"""How work is shared out among threads. Software devices and GPUs want opposite things."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

from gsnb.compiler.back.kernels.counted import MAX_ITEMS_PER_THREAD
from gsnb.errors import LimitError
from gsnb.runtime.device import is_cpu_adapter, limit
from gsnb.runtime.expansion.tables import MAX_TEXELS
from gsnb.runtime.memory import spell_bytes


@dataclass(frozen=True, slots=True)
class Tuning:
    workgroup_size: int
    # Threads are given up to this many items each, once there are this many of them.
    items_per_thread: int
    busy_threads: int
    # The rows of one item are shared out among threads if it has more than this, or if threads are short.
    rows_per_thread: int
    # The totals of this many threads are scanned side by side, with barriers, before those blocks are scanned.
    block_threads: int
    # The most that the first dispatch of a pass may cost, and any later one, in the units of passes/cost.py.
    first_slice: int
    largest_slice: int
    # Up to this size, writing into a buffer of a guessed size costs less than waiting for the count.
    guessed_bytes: int
    # What an extra pass costs, in the same units.
    pass_cost: int
    # Stores cost by their number, not their size, and storing a part of a vector leaves the rest alone.
    packs_indices: bool
    part_bytes: int = 4 * MAX_TEXELS
    batch_items: int = 1 << 23

    def cautious(self) -> Tuning:
        """The least work in each thread and block, for a run that did not fit."""
        return replace(self, items_per_thread=1, rows_per_thread=1, block_threads=1)

    def solitary(self) -> Tuning:
        """For long loops. On lavapipe, four neighbours in a workgroup count down one budget of turns."""
        return replace(self.cautious(), workgroup_size=1 if is_cpu_adapter() else self.workgroup_size)


CPU_TUNING = Tuning(
    workgroup_size=16,
    items_per_thread=MAX_ITEMS_PER_THREAD,
    busy_threads=128,
    rows_per_thread=1024,
    block_threads=1,
    first_slice=1 << 31,
    largest_slice=1 << 33,
    guessed_bytes=4 << 20,
    pass_cost=4 * 10**7,
    packs_indices=True,
)
GPU_TUNING = Tuning(
    workgroup_size=256,
    items_per_thread=1,
    busy_threads=1 << 16,
    rows_per_thread=1,
    block_threads=256,
    # Windows resets a GPU after 2 s in one submit, and an old integrated one does about 2³⁶ in a second.
    first_slice=1 << 32,
    largest_slice=1 << 36,
    guessed_bytes=128 << 20,
    pass_cost=8 * 10**9,
    packs_indices=False,
)


@functools.cache
def device_tuning() -> Tuning:
    tuning = CPU_TUNING if is_cpu_adapter() else GPU_TUNING
    most = min(tuning.part_bytes, limit("max-storage-buffer-binding-size"), limit("max-buffer-size"))
    # A power of two is never rounded up.
    return replace(tuning, part_bytes=1 << (most.bit_length() - 1))


def check_part(size: int, tuning: Tuning, cause: str) -> None:
    if size > tuning.part_bytes:
        most = spell_bytes(tuning.part_bytes)
        raise LimitError(f"{spell_bytes(size)} are needed for {cause}, but one buffer on this device holds {most}.")
