"""The job: the numbers that tell one dispatch what to do. compiler/scheduling.py has their formulas."""

from __future__ import annotations

from gsnb.compiler.passes.recipes import MAX_RECIPES

WORDS = (
    "first_item",
    "items",
    "items_per_thread",
    "threads_per_item",  # which share out its rows
    "primitives",  # in one instance
    "first_primitive",
    "first_instance",
    "pattern_vertices",
    "first_thread",  # a dispatch may take only some of the threads of its pass
    "end_thread",
    "vertices_before",  # what went into earlier parts of the output
    "primitives_before",
    "has_indices",  # 1 where the index buffer is that of an earlier run with the same counts
    "blocks",  # of threads, each of which is scanned by itself first
    "vertex_room",  # what the output's buffers can hold, where they are allocated before the count is known
    "primitive_room",
    "fuel",  # less than the watchdog's own limit, where a dispatch has many threads
    # The write pass of tessellation shares out the output among its threads, not the items.
    "vertices_in_part",
    "primitives_in_part",
    "vertices_per_thread",
    "primitives_per_thread",
    "vertices_team",  # the threads that share one stretch of it
    "primitives_team",
    "patch_stride",  # from one patch of a thread to its next
    "instance_start",
    *(f"recipe_end_{number}" for number in range(MAX_RECIPES)),  # the row after each recipe's last
)
# Only the first of two jobs is used. Reading it at a place that lavapipe cannot work out (the workgroup's y, always 0)
# keeps that driver from compiling the kernel again for each new value.
LOAD_JOB = "let gsnb_job = gsnb_jobs[gsnb_workgroup.y];"


def entry_point(workgroup_size: int, *others: str) -> str:
    """The heading of a kernel that starts with LOAD_JOB."""
    parameters = "@builtin(global_invocation_id) gsnb_id: vec3<u32>, @builtin(workgroup_id) gsnb_workgroup: vec3<u32>"
    return f"@compute @workgroup_size({workgroup_size})\nfn main({', '.join([parameters, *others])})"


def declarations(group: int) -> str:
    # The elements of an array in a uniform buffer lie at multiples of 16 bytes.
    members = "    @align(16) " + "    ".join(f"{name}: u32,\n" for name in WORDS)
    return f"struct gsnb_Job {{\n{members}}}\n@group({group}) @binding(0) var<uniform> gsnb_jobs: array<gsnb_Job, 2>;\n"
