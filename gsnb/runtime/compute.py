"""Compute pipelines, their bind groups, and submitting them."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.compiler.back.kernels.inputs import TABLE_FORMATS
from gsnb.errors import DeviceError
from gsnb.runtime.device import get_device
from gsnb.runtime.staging import Staging

MAX_WORKGROUPS = 65535
_KEPT_STAGING_BYTES = 1 << 20
_BINDING_KINDS: dict[str, dict[str, Any]] = {
    "uniform": {"buffer": {"type": "uniform"}},
    "read": {"buffer": {"type": "read-only-storage"}},
    "write": {"buffer": {"type": "storage"}},
    "write_table2": {"storage_texture": {"access": "write-only", "format": TABLE_FORMATS[2]}},
    **{
        f"table{width}": {"storage_texture": {"access": "read-only", "format": format_}}
        for width, format_ in TABLE_FORMATS.items()
    },
}


@functools.cache
def group_layout(*kinds: str) -> wgpu.GPUBindGroupLayout:
    entries = [
        {"binding": binding, "visibility": wgpu.ShaderStage.COMPUTE, **_BINDING_KINDS[kind]}
        for binding, kind in enumerate(kinds)
    ]
    return get_device().create_bind_group_layout(entries=entries)


def bind_group(kinds: Sequence[str], *resources: object) -> wgpu.GPUBindGroup:
    entries = [{"binding": binding, "resource": resource} for binding, resource in enumerate(resources)]
    return get_device().create_bind_group(layout=group_layout(*kinds), entries=entries)


def compute_pipeline(
    source: str, layouts: Sequence[wgpu.GPUBindGroupLayout], **constants: int
) -> wgpu.GPUComputePipeline:
    device = get_device()
    try:
        layout = device.create_pipeline_layout(bind_group_layouts=list(layouts))
        return device.create_compute_pipeline(
            layout=layout, compute={"module": device.create_shader_module(code=source), "constants": constants}
        )
    except wgpu.GPUError as error:
        raise unbuildable(error) from None


def unbuildable(error: wgpu.GPUError) -> DeviceError:
    """What a user is told when the device refuses generated code."""
    return DeviceError(
        f"{get_device().adapter.info['device']} could not build this program. It may be too large for the device; "
        f"if not, the fault is gsnb's, and a report with the shader would help. The driver said:\n{error}"
    )


def kernel_source(*names: str) -> str:
    """The named files of `shaders/kernels/`, joined."""
    return "\n".join((files("gsnb.shaders") / "kernels" / f"{name}.wgsl").read_text("utf-8") for name in names)


@functools.cache
def fixed_pipeline(name: str, *kinds: str, **constants: int) -> wgpu.GPUComputePipeline:
    return compute_pipeline(kernel_source(name), [group_layout(*kinds)], **constants)


class Dispatch(NamedTuple):
    pipeline: wgpu.GPUComputePipeline
    groups: Sequence[wgpu.GPUBindGroup]
    workgroups: int


class Read(NamedTuple):
    buffer: wgpu.GPUBuffer
    size: int
    offset: int = 0


def submit(dispatches: Sequence[Dispatch], reads: Sequence[Read] = ()) -> NDArray[np.uint32]:
    """One submit. With `reads`, it waits and gives their words, one after the other."""
    device = get_device()
    encoder = device.create_command_encoder()
    if dispatches:
        compute = encoder.begin_compute_pass()
        for pipeline, groups, workgroups in dispatches:
            compute.set_pipeline(pipeline)
            for number, group in enumerate(groups):
                compute.set_bind_group(number, group)
            rows = -(-workgroups // MAX_WORKGROUPS)
            compute.dispatch_workgroups(-(-workgroups // rows), rows)
        compute.end()
    total = sum(read.size for read in reads)
    if not total:
        device.queue.submit([encoder.finish()])
        return np.empty(0, np.uint32)
    # Taken out while in use: after an interrupt it may still be mapped, and a submit with it would then abort.
    is_small = total <= _KEPT_STAGING_BYTES
    staging = _idle_staging.pop() if _idle_staging and is_small else Staging(max(total, _KEPT_STAGING_BYTES))
    place = 0
    for buffer, size, offset in reads:
        encoder.copy_buffer_to_buffer(buffer, offset, staging.buffer, place, size)
        place += size
    device.queue.submit([encoder.finish()])
    words = staging.read(total)
    if is_small:
        _idle_staging.append(staging)
    return words


_idle_staging: list[Staging] = []
