"""The numbers that tell one dispatch what to do. The WGSL struct and its bytes both come from this one class."""

from __future__ import annotations

import struct
from typing import NamedTuple

from gsnb.compiler.back.guards import ALL_FUEL
from gsnb.compiler.passes.recipes import MAX_RECIPES

_PADDED_WORDS = 16
# Only the first of two jobs is used. Reading it at a place that lavapipe cannot work out (the workgroup's y, always 0)
# keeps that driver from compiling the kernel again for each new value.
LOAD_JOB = "let gsnb_job = gsnb_jobs[gsnb_workgroup.y];"
JOB_BYTES = 2 * 4 * (_PADDED_WORDS + MAX_RECIPES)


class Job(NamedTuple):
    first_item: int = 0
    items: int = 0
    items_per_thread: int = 1
    lanes: int = 1  # threads that share the rows of one item
    primitives: int = 1  # in one instance
    first_primitive: int = 0
    first_instance: int = 0
    vertices_per_item: int = 0
    first_thread: int = 0  # a dispatch may take only some of the threads of its pass
    end_thread: int = 0
    vertices_before: int = 0  # what went into earlier parts of the output
    primitives_before: int = 0
    block_shift: int = 0  # threads are scanned on the device in blocks of 1 << block_shift
    spare_emits: int = 0  # how many emits past max_vertices a journal records
    zero: int = 0
    fuel: int = ALL_FUEL  # less than the watchdog's own limit, where a dispatch has many threads
    recipe_ends: tuple[int, ...] = ()

    def pack(self) -> bytes:
        padding = (0,) * (_PADDED_WORDS + 1 - len(self))
        return struct.pack(f"{_PADDED_WORDS + len(self.recipe_ends)}I", *self[:-1], *padding, *self.recipe_ends)


DECLARATIONS = "\n".join(
    [
        "struct gsnb_Job {",
        *(f"    {name}: u32," for name in Job._fields[:-1]),
        f"    @align(16) recipe_ends: array<vec4<u32>, {MAX_RECIPES // 4}>,",
        "}",
        "@group(2) @binding(0) var<uniform> gsnb_jobs: array<gsnb_Job, 2>;\n",
    ]
)
