import numpy as np
import pygfx
import pytest
import wgpu
from pygfx.utils.compute import ComputeShader

import gsnb
from gsnb.runtime.device import get_device

FILL = """@group(0) @binding(0) var<storage, read_write> numbers: array<f32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { numbers[id.x] = f32(id.x); }"""
COUNTED = np.arange(300).reshape(100, 3)


def written(keeps_data=True):
    get_device()
    storage = wgpu.BufferUsage.STORAGE
    if keeps_data:
        buffer = pygfx.Buffer(np.zeros((100, 3), "f4"), usage=storage)
    else:
        buffer = pygfx.Buffer(nbytes=1200, nitems=100, format="3xf4", usage=storage)
    shader = ComputeShader(FILL)
    shader.set_resource(0, buffer)
    shader.dispatch(300)
    return pygfx.Geometry(positions=buffer)


@pytest.mark.parametrize("keeps_data", [True, False])
def test_a_buffer_is_read_as_a_compute_shader_left_it(keeps_data):
    np.testing.assert_array_equal(gsnb.Program().run(written(keeps_data)).positions, COUNTED)


def test_changes_that_wait_to_be_uploaded_are_seen():
    geometry = written()
    geometry.positions.set_data(np.full((100, 3), 7, "f4"))
    assert (gsnb.Program().run(geometry).positions == 7).all()


def test_effects_read_it_so_too():
    np.testing.assert_array_equal(gsnb.Effect(gsnb.Program(), written()).output.positions, COUNTED)
    np.testing.assert_array_equal(gsnb.effects.sprites(written()).data.positions, COUNTED)


@pytest.mark.parametrize("keeps_data", [True, False])
@pytest.mark.parametrize("key", ["B", "rows"])
def test_a_buffer_serves_as_a_storage_buffer(keeps_data, key):
    source = "#version 430\nbuffer B { vec3 rows[]; }; void main() { gl_Position = vec4(rows[gl_VertexID], 1); }"
    program, points = gsnb.Program(vertex=source), gsnb.Primitives({}, topology="points", count=100)
    buffer = written(keeps_data).positions
    np.testing.assert_array_equal(gsnb.Effect(program, points, {key: buffer}).output.positions, COUNTED)
    np.testing.assert_array_equal(program.run(points, {key: buffer}).positions, COUNTED)
    shader = ComputeShader(FILL.replace("= f32(id.x)", "+= 1.0"))
    shader.set_resource(0, buffer)
    shader.dispatch(300)
    np.testing.assert_array_equal(program.run(points, {key: buffer}).positions, COUNTED + 1)
