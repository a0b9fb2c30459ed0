import inspect
import os
import subprocess
import sys

import pytest
import wgpu

from gsnb.runtime import compute
from gsnb.runtime.device import WIDE_ATOMICS, WIDE_INTEGERS, get_device, lavapipe
from tests.devices import DEFAULT_LIMITS


def run(code, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "XDG_RUNTIME_DIR"} | variables
    command = [sys.executable, "-c", "from gsnb.runtime.device import get_device\n" + code]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def test_the_device_is_pygfxs_and_comes_quietly():
    result = run("device = get_device()\nimport pygfx\nprint(device is pygfx.renderers.wgpu.get_shared().device)")
    assert (result.stdout, result.stderr) == ("True\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="drivers are hidden through Linux's loaders")
def test_with_no_adapter_every_call_gives_the_fix():
    code = "import gsnb\nfor _ in range(2):\n try: get_device()\n except gsnb.Error as error: print(error)"
    hidden = dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"), os.devnull)
    assert run(code, **hidden).stdout.count("sudo apt install mesa-vulkan-drivers") == 2


def test_lavapipe_is_told_from_other_devices():
    info = get_device().adapter.info
    if info["device"].startswith("llvmpipe"):
        (major, minor), lanes = lavapipe()
        assert f"Mesa {major}.{minor}." in info["description"] and f"{32 * lanes} bits" in info["device"]
    else:
        assert lavapipe() is None


def test_the_suite_runs_on_the_device_that_was_asked_for(pytestconfig):
    device, asked = get_device(), pytestconfig.getoption("device")
    if asked == "swiftshader":
        assert "SwiftShader" in device.adapter.info["device"]
    elif asked == "default-limits":
        assert DEFAULT_LIMITS.items() <= device.limits.items()
        with pytest.raises(wgpu.GPUValidationError):
            device.create_buffer(size=DEFAULT_LIMITS["max-buffer-size"] + 4, usage=wgpu.BufferUsage.STORAGE)


def test_no_optional_feature_is_required_but_the_one_that_pygfx_needs():
    assert get_device().features - {WIDE_INTEGERS, WIDE_ATOMICS} == {"float32-filterable"}


def test_the_private_parts_of_wgpu_that_runs_wait_with_are_there():
    device = get_device()
    source = device.create_buffer_with_data(data=b"gsnb", usage=wgpu.BufferUsage.COPY_SRC)
    assert compute.submit([], [compute.Read(source, 4)]).tobytes() == b"gsnb"
    assert list(inspect.signature(device._poll_wait).parameters) == []


# Has wgpu offer the real adapter twice, and prefer the one that claims to be a GPU behind OpenGL.
LIKE_WSL2 = """
import os, wgpu
real = wgpu.gpu.request_adapter_sync
software, opengl = real(), real()
software.info.update(device="software", adapter_type="CPU")
opengl.info.update(device="D3D12", adapter_type="IntegratedGPU", backend_type="OpenGL")
offered = [software, opengl]
wgpu.gpu.request_adapter_sync = lambda **_: opengl
wgpu.gpu.enumerate_adapters_sync = lambda: offered
"""


@pytest.mark.parametrize(
    ("before", "chosen"),
    [
        ("", "software"),
        ("offered.remove(software)", "D3D12"),
        ("offered.append(real()); offered[-1].info.update(device='Dozen', adapter_type='VirtualGPU')", "Dozen"),
        ("import pygfx; pygfx.renderers.wgpu.select_adapter(opengl)", "D3D12"),
        ("os.environ['PYGFX_WGPU_ADAPTER_NAME'] = 'D3D12'", "D3D12"),
        ("os.environ['WGPU_BACKEND_TYPE'] = 'OpenGL'", "D3D12"),
        ("import pygfx; pygfx.renderers.wgpu.get_shared()", "D3D12"),
    ],
)
def test_opengl_is_used_only_if_asked_for_or_alone(before, chosen):
    assert run(f"{LIKE_WSL2}{before}\nprint(get_device().adapter.info['device'])").stdout == f"{chosen}\n"


def test_an_adapter_name_that_fits_none_is_explained():
    code = "import gsnb\ntry: get_device()\nexcept gsnb.DeviceError as error: print(error)"
    assert "'absent' not found" in run(code, WGPUPY_WGPU_ADAPTER_NAME="absent").stdout


FORKING = """
import gc, os, signal, sys, threading
import gsnb

def in_child(*jobs):
    sys.stdout.flush()
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
        return
    signal.alarm(120)
    for job in jobs:
        try:
            print(job())
        except gsnb.DeviceError as error:
            print("spawn" if "spawn" in str(error) else error)
    sys.exit()

count = lambda: len(gsnb.Program().run(gsnb.shapes.triangle()))
"""
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")


@needs_fork
def test_a_forked_child_works_until_its_parent_has_used_the_gpu():
    code = """
import pygfx, gsnb.effects
in_child(count)
held = {"output": gsnb.Program().run(gsnb.shapes.sphere()), "viewer": gsnb.show(gsnb.shapes.cube(), size=(32, 32))}
held["viewer"].snapshot()
compiled = lambda: gsnb.Program(vertex="void main() {}").plan.kind
drawn = lambda: pygfx.WgpuRenderer(pygfx.Texture(dim=2, size=(4, 4, 1), format="4xu1")).render(
    pygfx.Scene(), pygfx.NDCCamera())
in_child(count, lambda: held["output"].positions, held["viewer"].snapshot, drawn, compiled, held.clear, gc.collect)
print(count())"""
    assert run(FORKING + code).stdout.split()[:-2] == ["1", *["spawn"] * 4, "fixed", "None"]


@needs_fork
def test_locks_that_another_thread_holds_do_not_hang_a_forked_child():
    code = """
from gsnb.program import RUN_LOCK
from gsnb.runtime.expansion.runner import Expansion
taken = threading.Event()
def hold():
    with RUN_LOCK, getattr(Expansion.bindings, "lock", RUN_LOCK):
        taken.set()
        threading.Event().wait()
threading.Thread(target=hold, daemon=True).start()
taken.wait()
in_child(count)"""
    assert run(FORKING + code).stdout == "1\n"


@needs_fork
def test_a_fork_from_before_gsnb_was_imported_is_noticed():
    code = FORKING + "import pygfx; pygfx.renderers.wgpu.get_shared(); in_child(count)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "spawn\n"


@pytest.mark.parametrize("text", ["WGPULimits *", "WGPUBindGroupEntry[]", "uint8_t []", "void(WGPUStringView, void *)"])
def test_a_c_type_is_parsed_without_the_typedefs_that_it_does_not_name(text):
    from wgpu.backends.wgpu_native._ffi import ffi

    get_device()
    parser, source = ffi._parser, f"void f({text});"
    (ours, *_), (whole, *_) = parser._parse(source), type(parser)._parse(parser, source)
    assert len(ours.ext) < 10 < 100 < len(whole.ext)
    assert repr(ours.ext[-1]) == repr(whole.ext[-1])
