"""Compute pipelines, their bind groups, and submitting them."""

from __future__ import annotations

import functools
import itertools
import re
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.errors import DeviceError
from gsnb.lru import LruCache
from gsnb.runtime import staging
from gsnb.runtime.device import get_device
from gsnb.runtime.staging import Dispatch as Dispatch
from gsnb.runtime.staging import Staging
from gsnb.schedule.modules import GroupLayout, Module, compute_layout, kernel_source

_KEPT_STAGING_BYTES = 1 << 20
_NO_WORDS = memoryview(b"").cast("I")
_SNAKE_CASE = re.compile(r"(?=[A-Z])")
# A cell that is run again makes the same modules, and lavapipe takes tens of milliseconds to build each.
_pipelines = LruCache(16)
_layouts = LruCache(64)
_idle_staging: list[Staging] = []


def native_layout(layout: GroupLayout) -> wgpu.GPUBindGroupLayout:
    return _layouts.get(repr(layout), lambda: get_device().create_bind_group_layout(entries=as_wgpu(layout)))


def as_wgpu(descriptor: Any) -> Any:
    """wgpu-py spells WebGPU's `storageTexture` as `storage_texture`."""
    if isinstance(descriptor, Mapping):
        return {_SNAKE_CASE.sub("_", key).lower(): as_wgpu(value) for key, value in descriptor.items()}
    return list(map(as_wgpu, descriptor)) if isinstance(descriptor, tuple) else descriptor


def bind_group(layout: GroupLayout, *resources: object) -> wgpu.GPUBindGroup:
    """`resources` are in the order of the layout's entries."""
    entries = [{"binding": entry["binding"], "resource": bound} for entry, bound in zip(layout, resources, strict=True)]
    return get_device().create_bind_group(layout=native_layout(layout), entries=entries)


@functools.lru_cache(maxsize=64)
def constant_block(block: bytes) -> wgpu.GPUBuffer:
    """A small buffer that is never written again, so any number of draws and dispatches can wait for one submit."""
    return get_device().create_buffer_with_data(data=block, usage=wgpu.BufferUsage.UNIFORM | wgpu.BufferUsage.STORAGE)


def constant_words(*words: int) -> wgpu.GPUBuffer:
    return constant_block(struct.pack(f"{len(words)}I", *words))


def pipeline_layout(module: Module) -> wgpu.GPUPipelineLayout:
    return get_device().create_pipeline_layout(bind_group_layouts=list(map(native_layout, module.layouts)))


def pipeline_of(module: Module) -> wgpu.GPUComputePipeline:
    def build() -> wgpu.GPUComputePipeline:
        device = get_device()
        try:
            stage = {"module": device.create_shader_module(code=module.code), "constants": dict(module.constants)}
            return device.create_compute_pipeline(layout=pipeline_layout(module), compute=stage)
        except wgpu.GPUError as error:
            raise unbuildable(error) from None

    return _pipelines.get(repr(module), build)


def unbuildable(error: wgpu.GPUError) -> DeviceError:
    """What a user is told when the device refuses generated code."""
    return DeviceError(
        f"{get_device().adapter.info['device']} could not build this program. It may be too large for the device; "
        f"if not, the fault is gsnb's, and a report with the shader would help. The driver said:\n{error}"
    )


@dataclass(frozen=True)
class Kernel:
    """Files of `shaders/kernels/`, joined after `prefix`, with one bind group of the given kinds."""

    files: tuple[str, ...]
    kinds: tuple[str, ...]
    prefix: str = ""

    @functools.cached_property
    def pipeline(self) -> wgpu.GPUComputePipeline:
        return pipeline_of(Module(self.prefix + kernel_source(*self.files), (compute_layout(*self.kinds),)))

    def dispatch(self, workgroups: int, *resources: object) -> Dispatch:
        return Dispatch(self.pipeline, [bind_group(compute_layout(*self.kinds), *resources)], workgroups)


class Read(NamedTuple):
    buffer: wgpu.GPUBuffer
    size: int
    offset: int = 0


# Records a command that is no dispatch, such as a copy.
Recorder = Callable[[wgpu.GPUCommandEncoder], object]
Command = Dispatch | Recorder


def submit(commands: Sequence[Command], reads: Sequence[Read] = ()) -> NDArray[np.uint32]:
    """One submit. With `reads`, it waits and gives their words, one after the other."""
    return np.asarray(submit_plainly(commands, reads))


def submit_plainly(commands: Sequence[Command], reads: Sequence[Read]) -> memoryview:
    """As `submit`, for a few numbers: numpy would take longer than all else that is done with them."""
    encoder = staging.new_encoder()
    for kind, run in itertools.groupby(commands, type):
        if kind is Dispatch:
            staging.record_pass(encoder, cast("Iterable[Dispatch]", run))
        else:
            for record in cast("Iterable[Recorder]", run):
                record(encoder)
    total = sum(read.size for read in reads)
    if not total:
        staging.submit(encoder)
        return _NO_WORDS
    # Taken out while in use: after an interrupt it may still be mapped, and a submit with it would then abort.
    is_small = total <= _KEPT_STAGING_BYTES
    target = _idle_staging.pop() if _idle_staging and is_small else Staging(max(total, _KEPT_STAGING_BYTES))
    place = 0
    for buffer, size, offset in reads:
        encoder.copy_buffer_to_buffer(buffer, offset, target.buffer, place, size)
        place += size
    staging.submit(encoder)
    del encoder  # now, while the device is busy
    words = memoryview(target.read(total, bytearray)).cast("I")
    if is_small:
        _idle_staging.append(target)
    return words
