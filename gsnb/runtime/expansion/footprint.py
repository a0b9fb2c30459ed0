"""How much memory each pass of a run fills."""

from __future__ import annotations

from gsnb.runtime.expansion.launch import Launch
from gsnb.runtime.output import Output


def pass_bytes(launch: Launch, output: Output) -> dict[str, int]:
    """`output` is what `launch` has just made. Where no pass is for indices, the write pass fills them too."""
    passes = launch.kernels.plan.passes
    vertices, indices = 4 * output.layout.stride * output.vertex_count, 4 * output.corners * len(output)
    counts = launch.kernels.last_counts.get(launch.inputs)
    scratches = [counted.scratch.resource for counted in counts.batches] if counts else []
    sizes = {
        "pattern": indices // max(launch.items, 1),
        "count": sum(scratch.count_bytes for scratch in scratches),
        "scan": sum(scratch.scan_bytes for scratch in scratches),
        "write": vertices if "indices" in passes else vertices + indices,
        "indices": indices,
    }
    return {name: sizes[name] for name in passes}
