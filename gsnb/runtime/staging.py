"""What every run asks of the device, through wgpu's private interface: recording, submitting, waiting and reading.

wgpu's public calls to wait and to read go through a second thread. That adds a third to the time of a small run, and
on a software device the thread competes with those that do the work. The other public calls spend longer in Python
than in the driver.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import wgpu

from gsnb.errors import DeviceError
from gsnb.runtime.device import get_device
from gsnb.runtime.memory import create_buffer

MAX_WORKGROUPS = 65535  # along one axis
_Copy = TypeVar("_Copy")
_numbers = itertools.count(1)
_answers: dict[int, int] = {}
# An interrupt during the wait is raised inside the callback, where cffi would swallow it.
_interrupts: list[BaseException] = []


class Dispatch(NamedTuple):
    pipeline: wgpu.GPUComputePipeline
    groups: Sequence[wgpu.GPUBindGroup]
    workgroups: int


@functools.cache
def _native() -> tuple[Any, Any]:
    """wgpu's module of native calls, and the callback that notes when a buffer is mapped."""
    from wgpu.backends.wgpu_native import _api as api

    def answer(status: int, _message: object, number: Any, _unused: object) -> None:
        _answers[int(api.ffi.cast("uintptr_t", number))] = status

    signature = "void(WGPUMapAsyncStatus, WGPUStringView, void *, void *)"
    return api, api.ffi.callback(signature, answer, onerror=lambda _type, error, _traceback: _interrupts.append(error))


def new_encoder() -> wgpu.GPUCommandEncoder:
    """As `device.create_command_encoder()`."""
    device, (api, _) = get_device(), _native()
    return api.GPUCommandEncoder("", api.lib.wgpuDeviceCreateCommandEncoder(device._internal, api.ffi.NULL), device)


def record_pass(encoder: wgpu.GPUCommandEncoder, dispatches: Iterable[Dispatch]) -> None:
    """Each public call looks for an error, which takes longer than the call. A pass reports errors at its end."""
    api, _ = _native()
    lib, compute_pass = api.lib, api.lib.wgpuCommandEncoderBeginComputePass(encoder._internal, api.ffi.NULL)
    try:
        for pipeline, groups, workgroups in dispatches:
            lib.wgpuComputePassEncoderSetPipeline(compute_pass, pipeline._internal)
            for number, group in enumerate(groups):
                lib.wgpuComputePassEncoderSetBindGroup(compute_pass, number, group._internal, 0, api.ffi.NULL)
            rows = -(-workgroups // MAX_WORKGROUPS)
            lib.wgpuComputePassEncoderDispatchWorkgroups(compute_pass, -(-workgroups // rows), rows, 1)
        api.libf.wgpuComputePassEncoderEnd(compute_pass)
    finally:
        lib.wgpuComputePassEncoderRelease(compute_pass)


def submit(encoder: wgpu.GPUCommandEncoder) -> None:
    """As `queue.submit([encoder.finish()])`, without a Python object for the command buffer."""
    api, _ = _native()
    commands = api.libf.wgpuCommandEncoderFinish(encoder._internal, api.ffi.NULL)
    try:
        api.libf.wgpuQueueSubmit(encoder._device.queue._internal, 1, [commands])
    finally:
        api.lib.wgpuCommandBufferRelease(commands)


def write(buffer: wgpu.GPUBuffer, data: bytes) -> None:
    """As `queue.write_buffer(buffer, 0, data)`."""
    _native()[0].libf.wgpuQueueWriteBuffer(get_device().queue._internal, buffer._internal, 0, data, len(data))


def wait() -> None:
    """Returns when all submitted work is done."""
    get_device()._poll_wait()


class Staging:
    """A buffer to copy into and then read. After an error or an interrupt it may be mapped, and must not be used."""

    def __init__(self, size: int) -> None:
        self.buffer = create_buffer(size, wgpu.BufferUsage.MAP_READ | wgpu.BufferUsage.COPY_DST)
        api, callback = _native()
        self._request = api.ffi.new("WGPUBufferMapCallbackInfo *")
        self._request.mode, self._request.callback = api.lib.WGPUCallbackMode_AllowProcessEvents, callback

    def read(self, size: int, copy: Callable[[memoryview], _Copy]) -> _Copy:
        """The first `size` bytes, once all submitted work is done. `copy` must keep no view of them."""
        api, _ = _native()
        ffi, lib = api.ffi, api.lib
        # The callback gets a number and no pointer, so an answer that comes after an interrupt touches no freed memory.
        number = next(_numbers)
        self._request.userdata1 = ffi.cast("void *", number)
        lib.wgpuBufferMapAsync(self.buffer._internal, lib.WGPUMapMode_Read, 0, size, self._request[0])
        while number not in _answers and not _interrupts:
            wait()
        if _interrupts:
            _answers.pop(number, None)
            raise _interrupts.pop()
        if _answers.pop(number) != lib.WGPUMapAsyncStatus_Success:
            raise DeviceError("The device's results could not be read. It may have run out of memory, or been lost.")
        mapped = lib.wgpuBufferGetMappedRange(self.buffer._internal, 0, size)
        copied = copy(memoryview(ffi.buffer(mapped, size)))
        lib.wgpuBufferUnmap(self.buffer._internal)
        return copied
