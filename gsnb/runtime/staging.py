"""Recording dispatches, waiting for the device and reading from it, through wgpu's private interface.

wgpu's public calls to wait and to read go through a second thread. That adds a third to the time of a small run, and
on a software device the thread competes with those that do the work.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.errors import DeviceError
from gsnb.runtime.device import get_device
from gsnb.runtime.memory import create_buffer

_numbers = itertools.count(1)
_answers: dict[int, int] = {}
# An interrupt during the wait is raised inside the callback, where cffi would swallow it.
_interrupts: list[BaseException] = []


@functools.cache
def _native() -> tuple[Any, Any, Any]:
    from wgpu.backends.wgpu_native._ffi import ffi, lib

    def answer(status: int, _message: object, number: Any, _unused: object) -> None:
        _answers[int(ffi.cast("uintptr_t", number))] = status

    signature = "void(WGPUMapAsyncStatus, WGPUStringView, void *, void *)"
    return ffi, lib, ffi.callback(signature, answer, onerror=lambda _type, error, _traceback: _interrupts.append(error))


def record_dispatch(
    compute_pass: wgpu.GPUComputePassEncoder,
    pipeline: wgpu.GPUComputePipeline,
    groups: Sequence[wgpu.GPUBindGroup],
    columns: int,
    rows: int,
) -> None:
    """Each public call looks for an error, which takes longer than the call. A pass reports errors at its end."""
    ffi, lib, _ = _native()
    lib.wgpuComputePassEncoderSetPipeline(compute_pass._internal, pipeline._internal)
    for number, group in enumerate(groups):
        lib.wgpuComputePassEncoderSetBindGroup(compute_pass._internal, number, group._internal, 0, ffi.NULL)
    lib.wgpuComputePassEncoderDispatchWorkgroups(compute_pass._internal, columns, rows, 1)


def wait() -> None:
    """Returns when all submitted work is done."""
    get_device()._poll_wait()


class Staging:
    """A buffer to copy into and then read. After an error or an interrupt it may be mapped, and must not be used."""

    def __init__(self, size: int) -> None:
        self.buffer = create_buffer(size, wgpu.BufferUsage.MAP_READ | wgpu.BufferUsage.COPY_DST)

    def read(self, size: int) -> NDArray[np.uint32]:
        """The first `size` bytes, once all submitted work is done."""
        ffi, lib, callback = _native()
        # A number names the request, so an answer that comes after an interrupt touches no freed memory.
        number = next(_numbers)
        info = ffi.new("WGPUBufferMapCallbackInfo *")
        info.mode, info.callback = lib.WGPUCallbackMode_AllowProcessEvents, callback
        info.userdata1 = ffi.cast("void *", number)
        lib.wgpuBufferMapAsync(self.buffer._internal, lib.WGPUMapMode_Read, 0, size, info[0])
        while number not in _answers and not _interrupts:
            wait()
        if _interrupts:
            _answers.pop(number, None)
            raise _interrupts.pop()
        if _answers.pop(number) != lib.WGPUMapAsyncStatus_Success:
            raise DeviceError("The device's results could not be read. It may have run out of memory, or been lost.")
        mapped = lib.wgpuBufferGetMappedRange(self.buffer._internal, 0, size)
        words = np.frombuffer(ffi.buffer(mapped, size), np.uint32).copy()
        lib.wgpuBufferUnmap(self.buffer._internal)
        return words
