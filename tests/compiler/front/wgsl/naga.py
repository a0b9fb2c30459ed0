"""Runs the same standard WGSL through wgpu itself, as a compute shader, and through gsnb, as a geometry shader."""

import numpy as np
import wgpu

import gsnb
from gsnb.runtime.device import get_device

_RANDOM = np.random.default_rng(4)
ARGUMENTS = {
    "x": _RANDOM.uniform(-3, 3, (24, 4)).astype(np.float32),
    "n": _RANDOM.integers(-4, 9, (24, 4), np.int32),
    "u": _RANDOM.integers(0, 2**32, (24, 4), np.uint32) >> _RANDOM.integers(0, 33, (24, 4), np.uint32),
}


def by_naga(declarations, expressions, resources=()):
    """Each vec4f expression of x, n and u, as an array (expression, arguments, 4). `resources` fill group 0."""
    stores = "".join(f"results[{row * 24} + id.x] = {text};\n" for row, text in enumerate(expressions))
    code = f"""{declarations}
        @group(1) @binding(0) var<storage> arguments: array<vec4u>;
        @group(1) @binding(1) var<storage, read_write> results: array<vec4f>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let x = bitcast<vec4f>(arguments[id.x]);
            let n = bitcast<vec4i>(arguments[id.x + 24]);
            let u = arguments[id.x + 48];
            {stores}
        }}"""
    device, usage = get_device(), wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC
    given = device.create_buffer_with_data(data=b"".join(map(np.ndarray.tobytes, ARGUMENTS.values())), usage=usage)
    results = device.create_buffer(size=len(expressions) * 24 * 16, usage=usage)
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": device.create_shader_module(code=code)})
    encoder = device.create_command_encoder()
    compute = encoder.begin_compute_pass()
    compute.set_pipeline(pipeline)
    for group, bound in enumerate((resources, (given, results))):
        entries = [{"binding": binding, "resource": resource} for binding, resource in enumerate(bound)]
        compute.set_bind_group(
            group, device.create_bind_group(layout=pipeline.get_bind_group_layout(group), entries=entries)
        )
    compute.dispatch_workgroups(24)
    compute.end()
    device.queue.submit([encoder.finish()])
    return np.frombuffer(device.queue.read_buffer(results), np.float32).reshape(-1, 24, 4)


def by_gsnb(declarations, expressions, uniforms=None):
    emits = "".join(f"emit({text});\n" for text in expressions)
    program = gsnb.Program(f"""{declarations}
        struct Arguments {{ x: vec4f, n: vec4i, u: vec4u }}
        @geometry(points, points) fn main(given: array<Arguments, 1>) {{
            let x = given[0].x;
            let n = given[0].n;
            let u = given[0].u;
            {emits}
        }}""")
    output = program.run(gsnb.Primitives(ARGUMENTS, topology="points"), uniforms)
    return output["position"][output.indices].reshape(24, -1, 4).swapaxes(0, 1)


def disagreements(declarations, expressions, uniforms=None, resources=(), tolerance=1e-4):
    ours, theirs = by_gsnb(declarations, expressions, uniforms), by_naga(declarations, expressions, resources)
    assert np.isfinite(theirs).all()
    return {
        text: (own[wrong][0].tolist(), expected[wrong][0].tolist())
        for text, own, expected in zip(expressions, ours, theirs, strict=True)
        if (wrong := ~np.isclose(own, expected, rtol=tolerance, atol=tolerance).all(axis=1)).any()
    }
