"""Linking, seen through whole programs."""

import numpy as np
import pytest

import gsnb
from tests import oracle

VERTEX = """#version 450
in vec3 position; out vec3 vNormal; uniform float scale;
void main() { gl_Position = vec4(position * scale, 1); vNormal = position.zyx; }"""
GEOMETRY = """#version 450
layout(points) in; layout(points, max_vertices = 1) out;
in vec3 vNormal[];
uniform float scale = 2.0; // [0, 4]
out vec3 gNormal;
void main() { gl_Position = gl_in[0].gl_Position; gNormal = vNormal[0] * scale; EmitVertex(); }"""
XYZ = np.arange(12.0).reshape(4, 3)
POINTS = gsnb.Primitives({"positions": XYZ}, topology="points")


def error_of(geometry=GEOMETRY, vertex=VERTEX, fragment=None):
    with pytest.raises(gsnb.ShaderError) as raised:
        gsnb.Program(geometry, vertex=vertex, fragment=fragment)
    return raised.value.stage, raised.value.line, raised.value.message


def test_a_uniform_of_two_stages_is_one_with_the_initialiser_and_comment_of_either():
    program = gsnb.Program(GEOMETRY, vertex=VERTEX)
    scale = program.uniforms["scale"]
    assert (scale.default, scale.control.range, scale.stages) == (2, (0, 4), ("vertex", "geometry"))
    oracle.assert_same(program.run(POINTS), oracle.capture(GEOMETRY, VERTEX, POINTS, names=["gl_Position", "gNormal"]))


def test_an_unsized_uniform_array_is_as_long_as_any_stage_needs():
    vertex = "uniform vec4 corners[]; void main() { gl_Position = corners[0]; }"
    program = gsnb.Program(
        None, vertex=vertex, fragment=vertex.replace("gl_Position", "gl_FragColor").replace("0", "2")
    )
    assert program.run(POINTS, {"corners": np.eye(4)[:3]})["gl_Position"][0].tolist() == [1, 0, 0, 0]


def test_locations_win_over_names():
    vertex = """#version 450
        in vec3 position; layout(location = 0) out vec3 a; layout(location = 1) out vec3 vNormal;
        void main() { gl_Position = vec4(0); a = position; vNormal = -position; }"""
    geometry = GEOMETRY.replace("in vec3 vNormal", "layout(location = 0) in vec3 vNormal")
    np.testing.assert_array_equal(gsnb.Program(geometry, vertex=vertex).run(POINTS)["gNormal"], 2 * XYZ)


def test_a_wider_output_feeds_a_narrower_input_at_its_location():
    vertex = "#version 450\nin vec3 position; layout(location = 0) out vec4 a; void main() { a = vec4(position, 7); }"
    geometry = GEOMETRY.replace("in vec3 vNormal", "layout(location = 0) in vec3 vNormal")
    np.testing.assert_array_equal(gsnb.Program(geometry, vertex=vertex).run(POINTS)["gNormal"], 2 * XYZ)


def test_a_misspelt_input():
    assert error_of(GEOMETRY.replace("vNormal", "vNormals")) == (
        "geometry",
        3,
        "the input 'vNormals' is read, but the vertex shader has no output to feed it. Did you mean 'vNormal'?",
    )


def test_types_that_disagree():
    assert error_of(vertex=VERTEX.replace("out vec3", "out vec2").replace(".zyx", ".zy")) == (
        "geometry",
        3,
        "the input 'vNormal' is declared as vec3, but the vertex shader writes 'vNormal' as vec2 (line 2).",
    )
    assert error_of(vertex=VERTEX.replace("float scale", "vec3 scale")) == (
        "geometry",
        4,
        "the uniform 'scale' is declared as float here, but as vec3 in the vertex shader (line 2).",
    )


def test_a_vertex_output_does_not_reach_past_the_geometry_stage():
    stage, line, message = error_of(fragment="#version 450\nin vec3 vNormal; void main() { gl_FragDepth = vNormal.x; }")
    assert (stage, line) == ("fragment", 2)
    assert message.endswith("Did you mean 'gNormal'? Only what the geometry shader emits reaches the fragment shader.")


def test_an_unread_input_needs_no_output():
    program = gsnb.Program(GEOMETRY.replace("out vec3", "in float spare[]; out vec3"), vertex=VERTEX)
    assert len(program.run(POINTS)) == 4


def test_without_a_vertex_shader_attributes_go_by_name_or_role():
    geometry = """#version 330 compatibility
        layout(points) in; layout(points, max_vertices = 1) out;
        in Data { vec3 normal; float weight; } data[];
        out vec4 seen;
        void main() {
            gl_Position = gl_in[0].gl_Position;
            seen = vec4(data[0].normal.x, data[0].weight, gl_in[0].gl_TexCoord[0].t, gl_in[0].gl_FrontColor.b);
            EmitVertex();
        }"""
    data = POINTS.with_attributes(normals=-XYZ, weight=np.arange(4.0), texcoords=XYZ[:, 1:])
    output = gsnb.Program(geometry).run(data)
    np.testing.assert_array_equal(output["gl_Position"], np.column_stack([XYZ, np.ones(4)]))
    np.testing.assert_array_equal(output["seen"], np.column_stack([-XYZ[:, 0], np.arange(4), XYZ[:, 2], np.ones(4)]))
    with pytest.raises(gsnb.Error, match="weight"):
        gsnb.Program(geometry).run(POINTS.with_attributes(normals=XYZ))


@pytest.mark.parametrize("topology", ["points", "line_loop", "triangle_strip"])
def test_without_a_geometry_shader_primitives_pass_through(topology):
    data, uniforms = gsnb.Primitives({"positions": XYZ}, topology=topology), {"scale": 3.0}
    expected = oracle.capture(None, VERTEX, data, uniforms, ["gl_Position", "vNormal"])
    oracle.assert_same(gsnb.Program(None, vertex=VERTEX).run(data, uniforms), expected)


def test_legacy_outputs_feed_a_program_with_no_vertex_shader():
    first = "void main() { gl_Position = gl_Vertex; gl_TexCoord[0] = -gl_Vertex; gl_FrontColor = gl_Vertex / 16.0; }"
    second = """#version 120
        #extension GL_EXT_geometry_shader4 : enable
        void main() { gl_Position = gl_PositionIn[0] + gl_TexCoordIn[0][0] + gl_FrontColorIn[0]; EmitVertex(); }"""
    program = gsnb.Program(second, input="points", output="points", max_vertices=1)
    np.testing.assert_array_equal(program.run(gsnb.Program(None, vertex=first).run(POINTS)).positions, XYZ / 16)


def test_bind_overrides_roles():
    vertex = "uniform mat4 model, weird; void main() { gl_Position = weird * model * gl_Vertex; }"
    uniforms = gsnb.Program(None, vertex=vertex, bind={"model": None, "weird": "view_projection"}).uniforms
    assert (uniforms["model"].role, uniforms["weird"].role) == (None, "view_projection")
    np.testing.assert_array_equal([uniforms["model"].default, uniforms["weird"].default], [np.zeros((4, 4)), np.eye(4)])


@pytest.mark.parametrize(
    ("bind", "message"),
    [
        ({"scales": "time"}, "Did you mean 'scale'"),
        ({"scale": "tme"}, "Did you mean 'time'"),
        ({"scale": "projection"}, "needs a mat4, but 'scale' is a float"),
        (["scale"], "bind must map"),
    ],
)
def test_a_bad_bind(bind, message):
    with pytest.raises(gsnb.DataError, match=message):
        gsnb.Program(GEOMETRY, vertex=VERTEX, bind=bind)
