"""Index buffers rearranged on the GPU: by layer and viewport, or so that OpenGL's provoking vertex comes first."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
import wgpu

from gsnb.compiler.back.draw_interface import Interface
from gsnb.runtime.device import get_device
from gsnb.runtime.output import Part

MAX_BINS = 4096
_WORKGROUP = 64
_STORAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST


@dataclass(frozen=True, slots=True)
class Sorted:
    """The primitives of bin `layer * viewports + viewport` run from its start to the next one."""

    indices: wgpu.GPUBuffer
    starts: list[int]


def sort_primitives(part: Part, interface: Interface, layers: int, viewports: int) -> Sorted:
    """A count is 1 where the output is not to be sorted by it. The work is submitted before this returns."""
    count, bins, layout = part.primitive_count, layers * viewports, interface.variant.layout
    if bins == 1 and not interface.turned:
        return Sorted(part.indices, [0, count])
    # The table of cursors stays small, and no thread comes near lavapipe's limit on loops.
    run = min(max(64, 4 * bins), MAX_BINS)
    threads = -(-count // run)
    layer, viewport = (layout.find_system(name) for name in ("gl_Layer", "gl_ViewportIndex"))
    job = [count, run, interface.corners, interface.provoking, interface.provoking * interface.turned, layout.stride]
    job += [layers, layer.offset if layer else 0, viewports, viewport.offset if viewport else 0, 0, 0]
    device = get_device()
    size = 4 * count * interface.corners
    cursors = device.create_buffer(size=4 * threads * bins, usage=_STORAGE)
    indices = device.create_buffer(size=size, usage=wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.INDEX)
    resources = [
        device.create_buffer_with_data(data=np.array(job, np.uint32), usage=wgpu.BufferUsage.UNIFORM),
        {"buffer": part.vertices, "size": 4 * part.vertex_count * layout.stride},
        {"buffer": part.indices, "size": size},
        cursors,
        indices,
    ]
    entries = [{"binding": binding, "resource": resource} for binding, resource in enumerate(resources)]
    group = device.create_bind_group(layout=_group_layout(), entries=entries)
    if bins == 1:
        _dispatch("turn", group, threads)
        return Sorted(indices, [0, count])
    _dispatch("count", group, threads)
    counts = np.frombuffer(device.queue.read_buffer(cursors), np.uint32).reshape(threads, bins).T
    starts = counts.cumsum(dtype=np.uint32).reshape(bins, threads) - counts
    device.queue.write_buffer(cursors, 0, np.ascontiguousarray(starts.T))
    _dispatch("scatter", group, threads)
    return Sorted(indices, [*starts[:, 0].tolist(), count])


def _dispatch(entry_point: str, group: wgpu.GPUBindGroup, threads: int) -> None:
    encoder = get_device().create_command_encoder()
    compute_pass = encoder.begin_compute_pass()
    compute_pass.set_pipeline(_pipeline(entry_point))
    compute_pass.set_bind_group(0, group)
    compute_pass.dispatch_workgroups(-(-threads // _WORKGROUP))
    compute_pass.end()
    get_device().queue.submit([encoder.finish()])


@functools.cache
def _group_layout() -> wgpu.GPUBindGroupLayout:
    kinds = ("uniform", "read-only-storage", "read-only-storage", "storage", "storage")
    entries: list[Any] = [
        {"binding": binding, "visibility": wgpu.ShaderStage.COMPUTE, "buffer": {"type": kind}}
        for binding, kind in enumerate(kinds)
    ]
    return get_device().create_bind_group_layout(entries=entries)


@functools.cache
def _pipeline(entry_point: str) -> wgpu.GPUComputePipeline:
    device = get_device()
    code = (files("gsnb.shaders") / "kernels" / "sort_primitives.wgsl").read_text(encoding="utf-8")
    return device.create_compute_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[_group_layout()]),
        compute={"module": device.create_shader_module(code=code), "entry_point": entry_point},
    )
