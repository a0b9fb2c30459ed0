import os
import subprocess
import sys

import pytest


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
