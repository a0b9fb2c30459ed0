"""Keeps a copy of every WGSL module that gsnb gives to wgpu, in this process and in the kernels that tests start."""

import hashlib
import os
import sys
from pathlib import Path

FOLDER_VARIABLE = "GSNB_TESTS_MODULES"
STARTUP = str(Path(__file__).with_name("kernel_startup.py"))


def start():
    from wgpu.backends.wgpu_native import GPUDevice

    create, folder = GPUDevice.create_shader_module, Path(os.environ[FOLDER_VARIABLE])

    def create_and_record(device, **arguments):
        module = create(device, **arguments)
        if sys._getframe(1).f_globals["__name__"].startswith("gsnb."):
            code = arguments["code"].encode()
            (folder / f"{hashlib.sha1(code).hexdigest()}.wgsl").write_bytes(code)
        return module

    GPUDevice.create_shader_module = create_and_record


def recorded():
    return [path.read_text("utf-8") for path in sorted(Path(os.environ[FOLDER_VARIABLE]).iterdir())]
