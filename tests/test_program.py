import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gsnb
from gsnb.runtime.device import get_device

VERTEX = """#version 330
in vec3 aPos;
in vec2 unused;
in float size;
out float vSize;
void main() { gl_Position = vec4(aPos, 1); vSize = size; }"""
GEOMETRY = """#version 330
layout(points) in;
layout(triangle_strip, max_vertices = 5) out;
in float vSize[];
out float along;
uniform int count = 4;
uniform float idle;
void main() {
    for (int i = 0; i < count; i++) {
        along = i;
        gl_Position = gl_in[0].gl_Position + vSize[0] * vec4(i / 2, i % 2, 0, 0);
        EmitVertex();
        if (i == 3) EndPrimitive();
    }
}"""
DATA = gsnb.Primitives({"positions": [[0, 0, 0], [5, 0, 0]], "size": [1, 2], "other": [3, 4]}, topology="points")


@pytest.fixture(scope="module")
def program():
    return gsnb.Program(GEOMETRY, vertex=VERTEX)


def test_reflection(program):
    assert {name: str(port.type) for name, port in program.inputs.items()} == {
        "aPos": "vec3",
        "unused": "vec2",
        "size": "float",
    }
    assert set(program.outputs) == {"along", "gl_Position"}
    assert list(program.uniforms) == ["count", "idle"]
    assert program.match(DATA) == {"aPos": "positions", "size": "size"}
    assert (program.plan.kind, program.plan.reason) == ("uniform", "What is emitted depends only on count.")
    assert repr(program) == "<Program: points to triangle_strip, uniform plan; uniforms: count, idle>"


def test_the_listed_wgsl_is_valid_and_keeps_the_users_names(program):
    assert list(program.wgsl_passes) == ["pattern", "write", "indices", "draw"]
    assert "aPos" in program.wgsl
    for source in program.wgsl_passes.values():
        get_device().create_shader_module(code=source)


def test_glsl_loads_no_other_front_end():
    others = [f"gsnb.compiler.front.{name}" for name in ("hlsl", "wgsl", "python.lowering")]
    script = f"import sys, gsnb; gsnb.Program({GEOMETRY!r}).wgsl; print(sys.modules.keys() & {others})"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_compiling_needs_no_gpu():
    script = f"import sys, gsnb; gsnb.Program({GEOMETRY!r}).wgsl; print('pygfx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"


def test_a_program_never_changes_but_can_be_replaced(program, tmp_path):
    with pytest.raises(AttributeError, match="never changes"):
        program.compiled = None
    (tmp_path / "step.glsl").write_text("#define STEP 3\n")
    (tmp_path / "a.geom").write_text(GEOMETRY)
    edited = GEOMETRY.replace("uniform int count = 4;", '#include "step.glsl"\nconst int count = STEP;')
    assert len(gsnb.Program(Path(tmp_path / "a.geom"), vertex=VERTEX).replace(geometry=edited).run(DATA)) == 2


def test_bind_overrides(program):
    bound = program.replace(bind={"size": "other"})
    assert bound.match(DATA)["size"] == "other"
    assert bound.run(DATA).positions[3].tolist() == [3, 3, 0]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (
            gsnb.shapes.point_cloud(3),
            {},
            r"input 'size' \(line 4 of the vertex shader\), but the data has no attribute",
        ),
        (gsnb.shapes.cube(), {}, r"data\.points\(\)"),
        (DATA.with_attributes(size=np.zeros((2, 5))), {}, "'size' is a float, but the attribute 'size' has 5 numbers"),
        (np.zeros((3, 3)), {}, "data must be"),
        (DATA, {"instances": -1}, "instances"),
        (DATA, {"uniforms": {"cuont": 1}}, "Did you mean 'count'"),
    ],
)
def test_bad_arguments(program, data, options, message):
    for call in (program.run, program.check):
        with pytest.raises(gsnb.DataError, match=message):
            call(data, **options)


def test_trace(program):
    trace = program.trace(DATA, {"count": 7}, 1)
    assert trace.inputs["vSize"].tolist() == [2]
    assert trace.outputs["along"].tolist() == list(range(7))
    assert trace.outputs["gl_Position"][3].tolist() == [7, 2, 0, 1]
    assert {span.line for span in trace.spans} == {12}
    assert trace.strips.tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert trace.primitives.tolist() == [[0, 1, 2], [2, 1, 3]]
    assert (np.flatnonzero(trace.stranded).tolist(), np.flatnonzero(trace.dropped).tolist()) == ([4], [5, 6])
    assert len(program.trace(DATA, {"count": 0})) == 0
    with pytest.raises(gsnb.DataError, match="primitive"):
        program.trace(DATA, None, 2)


def test_profile_times_each_pass(program):
    seconds = program.profile(DATA)
    assert tuple(seconds) == program.plan.passes
    assert seconds["write"] > 0


def test_a_runaway_loop_is_reported_even_if_nothing_uses_it():
    program = gsnb.Program(GEOMETRY.replace("void main() {", "void main() {\n    while (idle < 1.0) {}"), vertex=VERTEX)
    with pytest.raises(gsnb.LoopError) as caught:
        program.run(DATA)
    assert caught.value.line == 9
    assert len(program.run(DATA, {"idle": 2.0})) == 4


def test_the_geometry_stage_can_be_left_out():
    program = gsnb.Program(vertex="in vec3 aPos; void main() { gl_Position = vec4(2.0 * aPos, 1.0); }")
    cube = gsnb.shapes.cube()
    assert np.array_equal(program.run(cube).bounds, 2 * cube.bounds)


@pytest.mark.parametrize(
    ("language", "source", "names"),
    [
        ("glsl", "uniform vec3 shift; in vec4 place; void main() { gl_Position = place + shift.xyzz; }", "vec3 vec4"),
        (
            "hlsl",
            "float3 shift; float4 main(float4 place : POSITION) : SV_Position { return place + shift.xyzz; }",
            "float3 float4",
        ),
        (
            "wgsl",
            "@group(0) @binding(0) var<uniform> shift: vec3f; @vertex fn main(@location(0) place: vec4f)"
            " -> @builtin(position) vec4f { return place + shift.xyzz; }",
            "vec3f vec4f",
        ),
    ],
)
def test_uniforms_and_ports_print_their_types_as_their_language_does(language, source, names):
    program, (three, four) = gsnb.Program(vertex=source, language=language), names.split()
    assert repr(program.uniforms["shift"]) == f"<uniform {three} shift>"
    for port in (*program.inputs.values(), *program.outputs.values()):
        assert repr(port) == f"<{four} {port.name}>"
