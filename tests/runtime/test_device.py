import inspect
import os
import subprocess
import sys

import pytest
import wgpu

from gsnb.runtime import compute
from gsnb.runtime.device import get_device
from tests.devices import DEFAULT_LIMITS


def run(code, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "XDG_RUNTIME_DIR"} | variables
    command = [sys.executable, "-c", "from gsnb.runtime.device import get_device\n" + code]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def test_the_device_is_pygfxs_and_comes_quietly():
    result = run("device = get_device()\nimport pygfx\nprint(device is pygfx.renderers.wgpu.get_shared().device)")
    assert (result.stdout, result.stderr) == ("True\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="drivers are hidden through Linux's loaders")
def test_with_no_adapter_every_call_gives_the_fix():
    code = "import gsnb\nfor _ in range(2):\n try: get_device()\n except gsnb.Error as error: print(error)"
    hidden = dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"), os.devnull)
    assert run(code, **hidden).stdout.count("sudo apt install mesa-vulkan-drivers") == 2


def test_the_suite_runs_on_the_device_that_was_asked_for(pytestconfig):
    device, asked = get_device(), pytestconfig.getoption("device")
    if asked == "swiftshader":
        assert "SwiftShader" in device.adapter.info["device"]
    elif asked == "default-limits":
        assert DEFAULT_LIMITS.items() <= device.limits.items()
        with pytest.raises(wgpu.GPUValidationError):
            device.create_buffer(size=DEFAULT_LIMITS["max-buffer-size"] + 4, usage=wgpu.BufferUsage.STORAGE)


def test_no_optional_feature_is_used_but_the_one_that_pygfx_needs():
    assert get_device().features == {"float32-filterable"}


def test_the_private_parts_of_wgpu_that_runs_wait_with_are_there():
    device = get_device()
    source = device.create_buffer_with_data(data=b"gsnb", usage=wgpu.BufferUsage.COPY_SRC)
    assert compute.submit([], [compute.Read(source, 4)]).tobytes() == b"gsnb"
    assert list(inspect.signature(device._poll_wait).parameters) == []
