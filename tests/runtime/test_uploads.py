"""Large textures and buffers: they arrive whole, and a lack of memory is an error that the process survives."""

import subprocess
import sys

import numpy as np
import pytest

import gsnb
from gsnb.runtime import texels, uploads
from gsnb.runtime.device import is_cpu_adapter


def points(count):
    return gsnb.Primitives({}, topology="points", count=count)


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(uploads, "_DIRECT_BYTES", 0)
    monkeypatch.setattr(uploads, "_PIECE_BYTES", 2048)


@pytest.mark.parametrize("shape", [(1, 19, 5), (7, 3, 64), (3, 9, 70)])
@pytest.mark.parametrize("sampler", ["sampler3D", "sampler2DArray"])
def test_a_texture_arrives_whole_in_pieces(small_pieces, sampler, shape):
    values = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    vertex = f"""uniform {sampler} t; out float texel;
    void main() {{
        ivec3 size = textureSize(t, 0), at = gl_VertexID / ivec3(1, size.x, size.x * size.y) % size;
        texel = texelFetch(t, at, 0).r;
    }}"""
    output = gsnb.Program(vertex=vertex).run(points(values.size), {"t": values})
    np.testing.assert_array_equal(output["texel"], values.ravel())


@pytest.mark.parametrize("shape", [(16, 23, 9), (15, 1, 40), (8, 11, 6, 3)])
def test_an_array_in_fortran_order_is_copied_whole_in_slabs(monkeypatch, shape):
    monkeypatch.setattr(texels, "SLAB_BYTES", 2048)
    values = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    as_in_vtk = values.swapaxes(0, 2).copy().swapaxes(0, 2)
    for given in (as_in_vtk, np.asfortranarray(values)[::-1], np.broadcast_to(values[0], shape)):
        copy = gsnb.Texture(given).data
        np.testing.assert_array_equal(copy, given, strict=True)
        assert copy.flags.c_contiguous and not np.shares_memory(copy, given)


@pytest.mark.parametrize("key", ["Items", "items"])
@pytest.mark.parametrize(("packing", "size"), [("std430", 2), ("std430", 3), ("std140", 2), ("std140", 4)])
def test_a_buffer_arrives_whole_in_pieces(small_pieces, key, packing, size):
    items = np.arange(700 * size).reshape(-1, size)
    vertex = f"""layout({packing}) buffer Items {{ vec{size} items[]; }}; out vec{size} item;
        void main() {{ item = items[items.length() - 1 - gl_VertexID]; }}"""
    np.testing.assert_array_equal(gsnb.Program(vertex=vertex).run(points(700), {key: items})["item"], items[::-1])


SHORT_OF_MEMORY = r"""
import re, resource, numpy as np, gsnb
data = gsnb.shapes.triangle()
textured = gsnb.Program(vertex="uniform sampler2D t; void main() { gl_Position = texture(t, vec2(0.5)); }")
buffered = gsnb.Program(vertex="buffer B { float x[]; }; void main() { gl_Position = vec4(x[1]); }")
jobs = {
    "texture": lambda side: textured.run(data, {"t": np.full((side, side, 4), 255, np.uint8)}).positions[0, 0],
    "buffer": lambda side: buffered.run(data, {"x": np.ones(side * side, np.float32)}).positions[0, 0],
    "picture": lambda side: buffered.render(data, {"x": (0, 0)}, size=(side, side))[0, 0, 3] / 255,
}
for name, job in jobs.items():
    for room in (100, 200, 260, 330):
        assert job(4) == 1
        used = int(re.search(r"VmSize:\s*(\d+)", open("/proc/self/status").read())[1]) << 10
        resource.setrlimit(resource.RLIMIT_AS, (used + (room << 20), resource.RLIM_INFINITY))
        try:
            assert job(4600) == 1
        except gsnb.LimitError:
            print(name)
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
    assert job(4) == 1
"""


def test_running_out_of_memory_is_an_error_and_the_next_run_works():
    if sys.platform != "linux" or not is_cpu_adapter():
        pytest.skip("only a software device on Linux can be kept short of memory")
    result = subprocess.run([sys.executable, "-c", SHORT_OF_MEMORY], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert set(result.stdout.split()) == {"texture", "buffer", "picture"}
