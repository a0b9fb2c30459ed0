"""Camera matrices must work on either side of `mul`."""

import numpy as np
import pytest

import gsnb
from tests.scene.studio import MVP, TINT, Studio, assert_alike, ball

PAINT = "float4 paint() : SV_Target { return float4(1, 0.4, 0.2, 1); }"
PLACINGS = {
    "columns": ("float4x4 mvp;", "mul(mvp, p)"),
    "rows": ("cbuffer c { matrix g_mWorldViewProj; }", "mul(p, g_mWorldViewProj)"),
    "rows, one by one": ("matrix World, View, Projection;", "mul(mul(mul(p, World), View), Projection)"),
    "rows, by a product": (
        "float4x3 gWorld; matrix gView, gProj; matrix both(matrix a, matrix b) { matrix m = mul(a, b); return m; }",
        "mul(float4(mul(p, gWorld), 1), both(gView, gProj))",
    ),
    "transposed": ("float4x4 mvp;", "mul(transpose(mvp), p)"),
    "mixed": ("float4x4 world, viewProj;", "mul(mul(world, p), viewProj)"),
    "block": ("struct C { float4x4 wvp; }; ConstantBuffer<C> camera;", "mul(p, camera.wvp)"),
    "semantic": ("float4x4 first : WORLD, second : VIEWPROJECTION;", "mul(p, mul(first, second))"),
    "cg state": ("uniform float4x4 m : state.matrix.mvp;", "mul(m, p)"),
    "unity": ("", "UnityObjectToClipPos(p)"),
    "unity, by parts": ("", "mul(UNITY_MATRIX_VP, mul(unity_ObjectToWorld, p))"),
    "unity, scriptable": ("#pragma vertex main\n", "GetVertexPositionInputs(p).positionCS"),
}


def vertex(declarations, position):
    return f"{declarations} float4 main(float4 p : POSITION) : SV_Position {{ return {position}; }}"


def picture(studio, program):
    effect = gsnb.Effect(program, ball())
    effect.local.position, effect.local.scale = (0.5, -0.2, 0.3), (1, 0.6, 0.8)
    return studio.draw(effect)


@pytest.mark.parametrize("name", PLACINGS)
def test_a_scene_places_vertices_as_for_glsl(name):
    studio = Studio()
    expected = picture(studio, gsnb.Program(None, vertex=MVP, fragment=TINT))
    assert_alike(picture(studio, gsnb.Program(None, vertex=vertex(*PLACINGS[name]), fragment=PAINT)), expected)


@pytest.mark.parametrize(
    ("position", "roles"),
    [
        (
            "mul(p, wvp) + mul(p.xyz, (float3x3)worldInverseTranspose).x + viewInverse[3]",
            "model_inverse view_inverse_transpose",
        ),
        ("mul(wvp, p) + mul(p, worldInverseTranspose) + mul(p, viewInverse)", "model_inverse_transpose view_inverse"),
    ],
)
def test_other_matrices_follow_the_one_that_projects(position, roles):
    program = gsnb.Program(None, vertex=vertex("float4x4 wvp, worldInverseTranspose, viewInverse;", position))
    assert [uniform.role for uniform in program.uniforms.values()][1:] == roles.split()


@pytest.mark.parametrize("role", ["model_view_projection", "model_view_projection_transpose"])
def test_a_bound_role_is_turned_at_most_once(role):
    program = gsnb.Program(None, vertex=vertex("float4x4 m;", "mul(p, m)"), bind={"m": role})
    assert program.uniforms["m"].role == "model_view_projection_transpose"


def test_a_cg_line_program_draws_in_a_viewer_and_gets_a_slider():
    source = """LINE void main(AttribArray<float3> p : POSITION, uniform float sag) {
        for (int i = 0; i <= 8; i++)
            emitVertex(lerp(p[0], p[1], i / 8.0) - float3(0, sag * i * (8 - i) / 16, 0) : POSITION); }"""
    viewer = gsnb.show(gsnb.Effect(gsnb.Program(source), gsnb.shapes.polyline([[-1, 0, 0], [1, 0, 0]])), size=(96, 64))
    before = viewer.snapshot()
    viewer.controls["sag"].value = 0.5
    assert np.count_nonzero(viewer.snapshot() != before) > 100
    assert viewer.effects[0].output.positions[4].tolist() == [0, -0.5, 0]
    viewer.close()
