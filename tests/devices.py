"""Other devices to run the suite on: `pytest --device=swiftshader`, `default-limits` or `as-hardware`."""

import os
from pathlib import Path

import pytest

from gsnb.runtime.device import get_device, is_cpu_adapter

# What every WebGPU device must offer (section 3.6.2 of the specification).
DEFAULT_LIMITS = {
    "max-texture-dimension-1d": 8192,
    "max-texture-dimension-2d": 8192,
    "max-texture-dimension-3d": 2048,
    "max-texture-array-layers": 256,
    "max-bind-groups": 4,
    "max-bindings-per-bind-group": 1000,
    "max-dynamic-uniform-buffers-per-pipeline-layout": 8,
    "max-dynamic-storage-buffers-per-pipeline-layout": 4,
    "max-sampled-textures-per-shader-stage": 16,
    "max-samplers-per-shader-stage": 16,
    "max-storage-buffers-per-shader-stage": 8,
    "max-storage-textures-per-shader-stage": 4,
    "max-uniform-buffers-per-shader-stage": 12,
    "max-uniform-buffer-binding-size": 1 << 16,
    "max-storage-buffer-binding-size": 1 << 27,
    "min-uniform-buffer-offset-alignment": 256,
    "min-storage-buffer-offset-alignment": 256,
    "max-vertex-buffers": 8,
    "max-buffer-size": 1 << 28,
    "max-vertex-attributes": 16,
    "max-vertex-buffer-array-stride": 2048,
    "max-inter-stage-shader-variables": 16,
    "max-color-attachments": 8,
    "max-color-attachment-bytes-per-sample": 32,
    "max-compute-workgroup-storage-size": 1 << 14,
    "max-compute-invocations-per-workgroup": 256,
    "max-compute-workgroup-size-x": 256,
    "max-compute-workgroup-size-y": 256,
    "max-compute-workgroup-size-z": 64,
    "max-compute-workgroups-per-dimension": 65535,
}


def use_default_limits():
    """wgpu then refuses whatever passes them. Kernels that tests start keep the adapter's own limits."""
    import wgpu

    wgpu.preconfigure_default_device("gsnb's tests", required_limits=DEFAULT_LIMITS)


def is_swiftshader():
    return "SwiftShader" in get_device().adapter.info["device"]


def sine_tolerance(usual):
    """Vulkan allows sin and cos an error of 2^-11. lavapipe's are far closer than that, and SwiftShader's are not."""
    return max(usual, 2e-3) if is_swiftshader() else usual


def use_swiftshader():
    """Leaves Vulkan's loader no other driver, here and in every process that a test starts."""
    folders = ("/usr/lib/chromium", "/usr/lib/chromium-browser", "/usr/lib64/chromium-browser", "/opt/google/chrome")
    manifests = [path for folder in folders if (path := Path(folder, "vk_swiftshader_icd.json")).exists()]
    if not manifests:
        raise pytest.UsageError(f"Chromium's vk_swiftshader_icd.json is in none of {', '.join(folders)}")
    os.environ["VK_ICD_FILENAMES"] = os.environ["VK_DRIVER_FILES"] = str(manifests[0])


def use_as_hardware():
    """The same device, under the name of a graphics card, so that gsnb takes the branches that it has for those."""
    get_device().adapter.info["adapter_type"] = "DiscreteGPU"
    assert not is_cpu_adapter()


DEVICES = {"swiftshader": use_swiftshader, "default-limits": use_default_limits, "as-hardware": use_as_hardware}
