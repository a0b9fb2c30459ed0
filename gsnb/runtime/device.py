"""The one GPU device, which gsnb shares with pygfx."""

from __future__ import annotations

import copy
import functools
import logging
import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import wgpu
from wgpu.utils.device import helper

from gsnb.errors import DeviceError
from gsnb.runtime.cores import spread_workers
from gsnb.runtime.forking import check_driver_is_alive

_LINUX_FIX = "Install a Vulkan driver: `sudo apt install mesa-vulkan-drivers` gives one that needs no GPU."
_OTHER_FIX = "Update the graphics driver: gsnb needs Vulkan, Metal or Direct3D 12."
_CHOOSING_VARIABLES = ("WGPUPY_WGPU_ADAPTER_NAME", "WGPU_BACKEND_TYPE")
WIDE_INTEGERS = "shader-int64"
WIDE_ATOMICS = "shader-int64-atomic-min-max"
_START_LOCK = threading.RLock()


def get_device() -> wgpu.GPUDevice:
    """pygfx's device, made on first use. Buffers can only be shared between users of the same device."""
    check_driver_is_alive()
    with _START_LOCK:
        return _shared_device()


@functools.cache
def _shared_device() -> wgpu.GPUDevice:
    try:
        # Imported late, so that compiling a shader does not pay for it.
        from pygfx.renderers.wgpu import get_shared
    except RuntimeError as error:
        raise DeviceError(
            "wgpu's default device was made before pygfx could ask for the features that it needs. "
            "Restart Python, and put `import pygfx` before the call to wgpu.get_default_device()."
        ) from error
    try:
        with _quiet_drivers():
            _speed_up_type_names()
            _avoid_opengl()
            if not helper._the_device:
                wgpu.preconfigure_default_device("gsnb", preferred_features={WIDE_INTEGERS, WIDE_ATOMICS})
            # Asked for first, since a failure inside pygfx leaves its shared object half made.
            if wgpu.get_default_device().adapter.info["device"].startswith("llvmpipe"):
                spread_workers()
            return get_shared().device
    except RuntimeError as error:
        fix = _LINUX_FIX if sys.platform == "linux" else _OTHER_FIX
        raise DeviceError(f"No usable GPU adapter was found. {fix}") from error
    except ValueError as error:
        raise DeviceError(f"WGPUPY_WGPU_ADAPTER_NAME: {error}") from error


def _speed_up_type_names() -> None:
    """wgpu names C types by text, such as "WGPULimits *", and for each new text cffi parses every typedef again.

    That is a second of the first picture. Only the typedefs that a text mentions can change its meaning, so cffi is
    shown only those. Its version is not pinned: one that is built differently is left as it is.
    """
    from wgpu.backends.wgpu_native._ffi import ffi

    parser: Any = getattr(ffi, "_parser", None)

    def parse(text: str) -> Any:
        reduced, mentioned = copy.copy(parser), {f"typedef {word}" for word in re.findall(r"\w+", text)}
        reduced._declarations = {name: parser._declarations[name] for name in mentioned & parser._declarations.keys()}
        return type(parser)._parse(reduced, text)

    if hasattr(parser, "_parse") and hasattr(parser, "_declarations"):
        parser._parse = parse


def _avoid_opengl() -> None:
    """wgpu prefers any GPU to software, also one that only its OpenGL back end reaches, as under WSL2.

    That back end draws pygfx's shadows and environment maps wrongly.
    """
    # wgpu has no public way to tell what has been chosen so far.
    if helper._the_device or "adapter" in helper._adapter_kwargs or any(map(os.environ.get, _CHOOSING_VARIABLES)):
        return
    if wgpu.gpu.request_adapter_sync(**helper._adapter_kwargs).info["backend_type"].startswith("OpenGL"):
        others = [
            adapter
            for adapter in wgpu.gpu.enumerate_adapters_sync()
            if not adapter.info["backend_type"].startswith("OpenGL") and "float32-filterable" in adapter.features
        ]
        if others:
            best = min(others, key=lambda adapter: adapter.info["adapter_type"] == "CPU")
            wgpu.preconfigure_default_device("gsnb", adapter=best)


@functools.cache
def is_cpu_adapter() -> bool:
    """Whether the device is a software one, such as lavapipe or SwiftShader."""
    return bool(get_device().adapter.info["adapter_type"] == "CPU")


class Lavapipe(NamedTuple):
    version: tuple[int, int]  # Mesa's major and minor
    lanes: int  # the threads in one SIMD register


def lavapipe() -> Lavapipe | None:
    """What the device says of itself, if it is lavapipe."""
    info = get_device().adapter.info
    found = re.match(r"llvmpipe .* (\d+) bits\) Mesa (\d+)\.(\d+)", f"{info['device']} {info['description']}")
    return Lavapipe((int(found[2]), int(found[3])), int(found[1]) // 32) if found else None


def limit(name: str) -> int:
    """A limit of the device, named as wgpu names it: "max-storage-buffer-binding-size"."""
    return int(get_device().limits[name])


@contextmanager
def _quiet_drivers() -> Iterator[None]:
    """Hides two start-up messages that have no bearing on gsnb, and lets all others through."""

    def matters(record: logging.LogRecord) -> bool:
        return "downlevel" not in record.getMessage().lower()

    with ExitStack() as undo:
        logger = logging.getLogger("wgpu")
        logger.addFilter(matters)
        undo.callback(logger.removeFilter, matters)
        if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
            # Drivers look for a Wayland display there, and libwayland prints an error if it is not set.
            os.environ["XDG_RUNTIME_DIR"] = undo.enter_context(tempfile.TemporaryDirectory())
            undo.callback(os.environ.pop, "XDG_RUNTIME_DIR")
        yield
