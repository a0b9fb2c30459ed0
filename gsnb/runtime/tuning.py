"""How work is shared out among threads. Software devices and GPUs want opposite things."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

from gsnb.compiler.back.kernels.counted import MAX_ITEMS_PER_THREAD
from gsnb.errors import LimitError
from gsnb.runtime.device import is_cpu_adapter, limit
from gsnb.runtime.memory import spell_bytes
from gsnb.runtime.tables import MAX_TEXELS


@dataclass(frozen=True, slots=True)
class Tuning:
    workgroup_size: int
    # Threads are given up to this many items each, once there are this many of them.
    items_per_thread: int
    busy_threads: int
    # The rows of one item are shared out among threads if it has more than this, or if threads are short.
    rows_per_thread: int
    # Barriers are cheap on a GPU, which has too many threads to read back a total for each.
    scans_on_device: bool
    # The most loop turns in one thread: lavapipe silently ends all loops after 65,535.
    turns_per_thread: int
    part_bytes: int = 4 * MAX_TEXELS
    batch_items: int = 1 << 23

    def cautious(self) -> Tuning:
        """The least work in each thread and block, for a run that did not fit."""
        return replace(self, items_per_thread=1, rows_per_thread=1, scans_on_device=False, batch_items=1 << 21)


CPU_TUNING = Tuning(16, MAX_ITEMS_PER_THREAD, 256, 1024, scans_on_device=False, turns_per_thread=30_000)
GPU_TUNING = Tuning(64, 1, 1 << 16, 2, scans_on_device=True, turns_per_thread=30_000)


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
