"""The oracle judges everything else, so it is checked against values worked out by hand."""

import numpy as np
import pytest

from gsnb import Primitives
from tests import oracle
from tests.requirements import unavailable

POINT = Primitives({"positions": [[0.0, 0.0, 0.0]]}, topology="points")


def emitting(declarations, value, kind="vec4"):
    return f"""
        #version 450
        layout(points) in; layout(points, max_vertices = 1) out;
        {declarations}
        out {kind} value;
        void main() {{ value = {value}; EmitVertex(); }}
    """


def evaluated(declarations, value, uniforms, kind="vec4"):
    return oracle.capture(emitting(declarations, value, kind), None, POINT, uniforms, ["value"])["value"][0, 0]


SHEAR = np.array([[1, 2], [3, 4]])
CUBES = np.arange(12).reshape(2, 6, 1, 1) / 2
LIGHT = "struct L { vec2 c; float k; };"


@pytest.mark.parametrize(
    ("declarations", "value", "uniforms"),
    [
        ("uniform mat2 m;", "m[0]", {"m": SHEAR}),
        ("uniform mat2 m;", "m[0]", {"m": [1, 3, 2, 4]}),
        ("uniform mat2 m[2];", "m[1][0]", {"m": [0 * SHEAR, SHEAR]}),
        ("uniform vec2 v[2];", "v[1]", {"v": [0, 0, 1, 3]}),
        ("uniform float w[2][2];", "vec2(w[0][0], w[1][0])", {"w": SHEAR}),
        ("uniform bool b; uniform uint u = 3u;", "vec2(b, u)", {"b": True, "unused": 1}),
        ("uniform mat4 projection;", "vec2(projection[0][0], 3)", {}),
        (LIGHT + "uniform L l[2];", "l[1].c", {"l": [{"c": (0, 0)}, {"c": (1, 3)}]}),
        ("uniform B { float x; mat2 m; } b;", "b.m[0]", {"B": {"m": SHEAR}}),
        ("layout(row_major) uniform B { mat2 m; };", "m[0]", {"m": SHEAR}),
        ("uniform B { float x[2]; } b[2];", "vec2(b[0].x[1], b[1].x[0])", {"B[0].x": [0, 1], "B[1].x[0]": 3}),
        ("layout(std430) buffer B { vec3 p[]; };", "vec2(p[2].z, p.length())", {"p": np.eye(3)}),
        (LIGHT + "layout(std430) buffer B { L l[]; };", "vec2(l[0].k, l[1].k)", {"l": [{"k": 1}, {"k": 3}]}),
        ("layout(std430) buffer B { float x[]; };", "vec2(x[0], x[2])", {"B": SHEAR * 1.0}),
        ("uniform sampler1D s;", "texture(s, 0.5).xy", {"s": [[0.0, 2], [2, 4]]}),
        ("uniform sampler2D s;", "texture(s, vec2(1.25, 0.75)).xw * vec2(1, 3)", {"s": np.uint8([[0, 0], [255, 0]])}),
        ("uniform isampler3D s;", "texelFetch(s, ivec3(0, 0, 1), 0).xy", {"s": [[[[0, 0]]], [[[1, 3]]]]}),
        ("uniform samplerCube s;", "vec2(1, texture(s, vec3(0, -1, 0)).x)", {"s": np.arange(6.0).reshape(6, 1, 1)}),
        ("uniform sampler2DShadow s;", "vec2(1, 3) * texture(s, vec3(0.25, 0, 0.5))", {"s": [[0.6, 0.4]]}),
        ("uniform samplerCubeArray s;", "vec2(1, texture(s, vec4(1, 0, 0, 1)).x)", {"s": CUBES}),
        ("uniform usamplerBuffer s;", "vec2(1, texelFetch(s, 3).x)", {"s": np.arange(4)}),
    ],
)
def test_uniforms_reach_the_shader(declarations, value, uniforms):
    np.testing.assert_allclose(evaluated(declarations, value, uniforms, "vec2"), [1, 3], atol=1e-5)


def test_outputs_keep_their_type_and_a_matrix_is_the_mathematical_one():
    assert evaluated("", "ivec2(-1, 2147483647)", {}, "ivec2").tolist() == [-1, 2147483647]
    assert evaluated("", "mat2x3(1, 2, 3, 4, 5, 6)", {}, "mat2x3").tolist() == [[1, 4], [2, 5], [3, 6]]


def test_attributes_are_found_by_role_and_per_instance():
    vertex = "#version 330\nin vec2 aPos; in mat2 turn; out vec2 moved; void main() { moved = turn * aPos; }"
    data = Primitives({"positions": [[1, 0]]}, topology="points", per_instance={"turn": [SHEAR, 2 * SHEAR]})
    assert oracle.capture(None, vertex, data, {}, ["moved"], instances=2)["moved"].tolist() == [[[1, 3]], [[2, 6]]]


def test_each_stream_is_captured_by_itself():
    geometry = """
        #version 400
        layout(points) in; layout(points, max_vertices = 3) out;
        layout(stream = 0) out int a; layout(stream = 1) out int b;
        void main() { a = 1; EmitStreamVertex(0); b = 2; EmitStreamVertex(1); b = 3; EmitStreamVertex(1); }
    """
    assert oracle.capture(geometry, None, POINT, {}, ["a"])["a"].tolist() == [[1]]
    assert oracle.capture(geometry, None, POINT, {}, ["b"], stream=1)["b"].tolist() == [[2], [3]]


def test_legacy_built_ins():
    vertex = "#version 120\nvoid main() { gl_Position = ftransform() + vec4(gl_Normal, 0); }"
    data = POINT.with_attributes(positions=[[1, 2, 3]], normals=[[10, 0, 0]])
    captured = oracle.capture(None, vertex, data, {"gl_ModelViewMatrix": np.diag([2, 2, 2, 1])})
    assert captured["gl_Position"].tolist() == [[[12, 4, 6, 1]]]


def test_a_prepared_draw_follows_its_uniforms_and_is_never_cut_short():
    data = Primitives({"positions": np.zeros((10_000, 3))}, topology="points")
    with oracle.prepare(emitting("uniform float k;", "k", "float"), None, data, {"k": 1}, ["value"]) as draw:
        assert evaluated("", "vec4(7)", {})[0] == 7
        draw.run({"k": 5})
        np.testing.assert_array_equal(draw.read()["value"], np.full((10_000, 1), 5))


def test_the_picture_has_its_top_row_first():
    upper_half = Primitives({"positions": [[-1, 0], [1, 0], [1, 1], [-1, 1]]}, topology="quads")
    fragment = "#version 330\nout vec4 color; void main() { color = vec4(1, 0, 0, 1); }"
    picture = oracle.render(None, None, fragment, upper_half, size=(3, 2), background=(0, 0, 1, 1))
    assert picture.tolist() == [[[255, 0, 0, 255]] * 3, [[0, 0, 255, 255]] * 3]


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)])
def test_something_missing_fails_only_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises(BaseException, match="needs a driver") as raised:
        unavailable("a driver")
    assert raised.type is outcome
