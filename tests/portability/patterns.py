"""Finds in WGSL what FXC or NVIDIA's Vulkan driver gets wrong. Types are found by asking wgpu about altered copies."""

import re

import wgpu

from gsnb.runtime.device import get_device

_STORE = re.compile(r"^\s*(\(\*\w+\)|\w+)((?:\.\w+|\[.*\])+)(?: [-+*/&|^<>]*= .*|\+\+|--);$")
_BUFFER = re.compile(r"var<storage[^>]*> (\w+)")


def is_valid(code):
    try:
        get_device().create_shader_module(code=code)
    except wgpu.GPUError:
        return False
    return True


def has_signed_remainder(code):
    """`a % 1u` is valid only for an unsigned `a`."""
    code = re.sub(r"//.*", "", code)
    return "%=" in code or ("%" in code and not is_valid(code.replace("%", "% 1u %")))


def run_time_component_stores(code):
    """The lines that store to a vector or a matrix through an index that is not a literal, outside a buffer."""
    lines, buffers, found = code.splitlines(), _BUFFER.findall(code), []
    for number, line in enumerate(lines):
        if (store := _STORE.match(line)) and store[1] not in buffers:
            for base in _indexed_at_run_time(line[: store.end(2)].strip()):
                # Of all that can be indexed, only an array can be neither added nor negated.
                probes = (f"_ = {base} + {base};", f"_ = !{base};")
                if any(is_valid("\n".join([*lines[:number], probe, *lines[number:]])) for probe in probes):
                    found.append(line.strip())
    return found


def _indexed_at_run_time(place):
    depth = 0
    for at, character in enumerate(place):
        if character == "[" and not depth and not re.match(r"\[\d+[ui]?\]", place[at:]):
            yield place[:at]
        if character == " " and not depth:
            return
        depth += (character == "[") - (character == "]")
