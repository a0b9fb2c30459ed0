"""How a run is fitted to the device: the shape of its threads, and the sizes of its slices, batches and parts."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

from gsnb.errors import LimitError
from gsnb.runtime.device import WIDE_INTEGERS, get_device, is_cpu_adapter, lavapipe, limit
from gsnb.runtime.expansion.resources import MAX_TEXELS
from gsnb.runtime.memory import spell_bytes
from gsnb.schedule.steps import WorkShape
from gsnb.schedule.tables import MAX_ITEMS_PER_THREAD

# A later Mesa may learn to see through light pins. Raise this when tests/compiler/passes/test_pinning.py passes on it.
_NEWEST_WITH_LIGHT_PINS = (25, 0)


@dataclass(frozen=True, slots=True)
class Tuning:
    shape: WorkShape
    # In the units of `Cost`: the most work in the first dispatch of a pass and in any later one, and an extra pass.
    first_slice: int
    largest_slice: int
    pass_cost: int
    # Up to this size, writing into a buffer of a guessed size costs less than waiting for the count.
    guessed_bytes: int
    part_bytes: int = 4 * MAX_TEXELS
    batch_items: int = 1 << 23

    def cautious(self) -> Tuning:
        """The least work in each thread and block, for a run that did not fit."""
        return replace(self, shape=replace(self.shape, items_per_thread=1, rows_per_thread=1, block_threads=1))

    def solitary(self) -> Tuning:
        """For long loops. On lavapipe, four neighbours in a workgroup count down one budget of turns."""
        return replace(self, shape=replace(self.shape, workgroup_size=1)) if is_cpu_adapter() else self


CPU_TUNING = Tuning(
    WorkShape(
        workgroup_size=16,
        items_per_thread=MAX_ITEMS_PER_THREAD,
        busy_threads=128,
        rows_per_thread=1024,
        block_threads=1,
        packs_indices=True,
        deals_workgroups=True,
    ),
    # Slices do not grow: a quick one may only have had cheap primitives, and waiting for the next costs little.
    first_slice=1 << 31,
    largest_slice=1 << 31,
    pass_cost=4 * 10**7,
    guessed_bytes=4 << 20,
)
GPU_TUNING = Tuning(
    WorkShape(
        workgroup_size=256,
        items_per_thread=1,
        busy_threads=1 << 16,
        rows_per_thread=1,
        block_threads=256,
        packs_indices=False,
    ),
    # Windows resets a GPU after 2 s in one submit. These are meant to keep an old integrated one under 1 s.
    first_slice=1 << 32,
    largest_slice=1 << 36,
    pass_cost=8 * 10**9,
    guessed_bytes=128 << 20,
)


@functools.cache
def device_tuning() -> Tuning:
    tuning = CPU_TUNING if is_cpu_adapter() else GPU_TUNING
    shape = replace(tuning.shape, pairs_words=is_cpu_adapter() and WIDE_INTEGERS in get_device().features)
    if is_cpu_adapter() and (driver := lavapipe()):
        shape = replace(shape, light_pins=driver.version <= _NEWEST_WITH_LIGHT_PINS, lanes=driver.lanes)
    most = min(tuning.part_bytes, limit("max-storage-buffer-binding-size"), limit("max-buffer-size"))
    # The pool adds no headroom to a power of two, so a full part still fits one binding.
    return replace(tuning, shape=shape, part_bytes=1 << (most.bit_length() - 1))


def check_part(size: int, tuning: Tuning, cause: str) -> None:
    if size > tuning.part_bytes:
        most = spell_bytes(tuning.part_bytes)
        raise LimitError(f"{spell_bytes(size)} are needed for {cause}, but one buffer on this device holds {most}.")
