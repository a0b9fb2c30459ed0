from pathlib import Path

import numpy as np
import pytest

import gsnb
from gsnb.geometry import shapes
from tests.devices import sine_tolerance

pytestmark = pytest.mark.filterwarnings("ignore:.* has several passes")

GRASS, WIREFRAME = (Path(__file__).with_name(f"{name}.shader") for name in ("grass", "wireframe"))


def test_properties_give_defaults_and_controls():
    uniforms = gsnb.Program(GRASS).uniforms
    assert uniforms["_Height"].default == pytest.approx(0.4)
    assert (uniforms["_Lean"].control.range, uniforms["_Lean"].control.description) == ((-1, 1), "Lean")
    assert uniforms["_Lean"].default == pytest.approx(-0.3)
    assert uniforms["_Joints"].control.step == 1
    assert uniforms["_Tip"].control.color and uniforms["_Tip"].default == pytest.approx((0.6, 0.9, 0.3, 1))
    assert uniforms["_Drift"].default == pytest.approx((0.1, 0.2))
    assert uniforms["_Gusts_ST"].default == (1, 1, 0, 0)


def test_only_the_engine_names_in_use_are_uniforms():
    roles = {name: u.role for name, u in gsnb.Program(GRASS).uniforms.items() if u.role or "unity" in name.lower()}
    assert roles == {"UNITY_MATRIX_MVP": "model_view_projection", "unity_ObjectToWorld": "model", "_Time": "time"}


def test_grass_grows_along_the_normal_in_still_air():
    ground = shapes.plane(segments=2)
    program = gsnb.Program(GRASS.read_text())
    output = program.run(ground, {"_Lean": 0.0})
    assert (len(output), program.plan.kind) == (5 * len(ground), "uniform")
    tips = output["world"][output["rise"] == 1]
    roots = ground.attributes["positions"][ground.assemble("triangles")].mean(axis=1)
    np.testing.assert_allclose(tips, roots + 0.4 * ground.attributes["normals"][0], atol=1e-5)
    windy = program.run(ground, {"_Lean": 0.0, "_Gusts": np.ones((2, 2, 2), np.float32)})
    np.testing.assert_allclose(
        np.linalg.norm(windy["world"][windy["rise"] == 1] - tips, axis=1), 0.4 * 2**0.5, sine_tolerance(1e-4)
    )


@pytest.mark.parametrize(("defines", "middle"), [({}, (255, 255, 255, 255)), ({"HOLLOW": 1}, (0, 0, 255, 255))])
def test_wireframe_block_draws_edges(defines, middle):
    triangle = gsnb.Primitives({"positions": [[-1, -1, 0.5], [1, -1, 0.5], [-1, 1, 0.5]]})
    program = gsnb.Program(WIREFRAME.read_text(), defines=defines)
    picture = program.render(triangle, {"_Width": 2.0}, size=(32, 32), background=(0, 0, 1, 1))
    assert tuple(picture[22, 8]) == middle
    assert tuple(picture[22, 1]) == tuple(picture[30, 8]) == (0, 0, 0, 255)


ENGINE_ROLES = {
    "unity_WorldToObject": "model_inverse",
    "UNITY_MATRIX_M": "model",
    "UNITY_MATRIX_I_M": "model_inverse",
    "UNITY_MATRIX_V": "view",
    "UNITY_MATRIX_I_V": "view_inverse",
    "UNITY_MATRIX_P": "projection",
    "UNITY_MATRIX_I_P": "projection_inverse",
    "UNITY_MATRIX_VP": "view_projection",
    "UNITY_MATRIX_I_VP": "view_projection_inverse",
    "UNITY_MATRIX_MV": "model_view",
    "UNITY_MATRIX_T_MV": "model_view_transpose",
    "UNITY_MATRIX_IT_MV": "model_view_inverse_transpose",
    "_WorldSpaceCameraPos": "eye",
    "_ScreenParams": "screen_parameters",
    "unity_CameraNear": "near",
    "unity_CameraFar": "far",
}


def test_engine_names_have_their_roles_on_either_side_of_mul():
    terms = " + ".join(f"mul(p, {name}).x" for name in ENGINE_ROLES)
    program = gsnb.Program(None, vertex=f"float4 main(float4 p : POSITION) : SV_Position {{ return {terms}; }}")
    assert {name: uniform.role for name, uniform in program.uniforms.items()} == ENGINE_ROLES


def test_own_declarations_replace_the_bundled_ones():
    source = """#include "UnityCG.cginc"
        static const float PI = 3; float _Time;
        struct appdata_base { float4 place : POSITION; };
        float4 UnityObjectToClipPos(float3 p) { return float4(p * PI + _Time, 1); }
        float4 vert(appdata_base v) : SV_Position { return UnityObjectToClipPos(v.place); }"""
    output = gsnb.Program(None, vertex=source).run(shapes.triangle(), {"_Time": 1.0})
    np.testing.assert_allclose(output.positions, shapes.triangle().attributes["positions"] * 3 + 1, atol=1e-6)


@pytest.mark.parametrize(
    "declarations",
    [
        "CBUFFER_START(UnityPerMaterial) float4 _BaseMap_TexelSize, _Tint; CBUFFER_END TEXTURE2D(_BaseMap);",
        "sampler _BaseMap; float4 _BaseMap_TexelSize, _Tint;",
        "float4 _BaseMap_TexelSize, _Tint;",
    ],
    ids=["declared later", "a plain sampler", "bundled"],
)
def test_a_texel_size_finds_its_texture(declarations):
    source = f"""#include "UnityCG.cginc"
        {declarations} float4 vert() : SV_Position {{ return _BaseMap_TexelSize + _Tint; }}"""
    uniforms = {"_BaseMap": np.ones((2, 4, 4), np.float32), "_Tint": (1, 0, 0, 0)}
    output = gsnb.Program(None, vertex=source).run(shapes.triangle(), uniforms)
    assert output["SV_Position"][0].tolist() == [1.25, 0.5, 4, 2]


VEIL = """Shader "Veil" {{ Properties {{ _Cull ("Cull Front", Float) = 0 }} SubShader {{ {outer}
    Pass {{ Blend Zero Zero ColorMask 0 }}
    Pass {{ {inner}
        CGPROGRAM
        #pragma geometry geom
        #pragma fragment frag
        UNITY_INSTANCING_BUFFER_START(Each)
            UNITY_DEFINE_INSTANCED_PROP(float4, _Ink)
        UNITY_INSTANCING_BUFFER_END(Each)
        struct V {{ float4 p : SV_Position; }};
        [maxvertexcount(3)] void geom(triangle V v[3], inout TriangleStream<V> s) {{
            for (int i = 0; i < 3; i++) s.Append(v[i]);
        }}
        real4 frag(V v) : SV_Target {{
            UNITY_LIGHT_ATTENUATION(lit, v, v.p.xyz);
            return UNITY_ACCESS_INSTANCED_PROP(Each, _Ink) * lit * GetMainLight().color.r;
        }}
        ENDCG
    }}
}} }}"""


@pytest.mark.parametrize(
    ("outer", "inner", "settings", "color"),
    [
        ("", "Blend [_Source] [_Target] Cull [_Cull]", {}, (255, 0, 0)),
        ("Blend SrcAlpha OneMinusSrcAlpha", "", {}, (51, 0, 204)),
        ("Blend SrcAlpha OneMinusSrcAlpha", "Blend Off", {}, (255, 0, 0)),
        ("", "Blend OneMinusDstColor SrcAlpha, One Zero", {}, (255, 0, 51)),
        ("BlendOp RevSub", "Blend One One", {}, (0, 0, 255)),
        ("Cull Front", "", {}, (0, 0, 255)),
        ("Cull Front", "", {"cull": None}, (255, 0, 0)),
        ("Cull Front", "Cull Off ColorMask RG", {}, (255, 0, 255)),
        ("", "ZTest Greater", {}, (0, 0, 255)),
    ],
)
def test_the_commands_around_the_program_are_its_settings(outer, inner, settings, color):
    screen = gsnb.Primitives({"positions": [[-1, -1, 0.5], [3, -1, 0.5], [-1, 3, 0.5]]})
    program = gsnb.Program(VEIL.format(outer=outer, inner=inner))
    picture = program.render(screen, {"_Ink": (1, 0, 0, 0.2)}, size=(2, 2), background=(0, 0, 1), **settings)
    assert tuple(picture[0, 0, :3]) == color


def test_an_effect_follows_the_commands_of_its_program():
    culled, plain = (gsnb.Program(VEIL.format(outer=outer, inner="")) for outer in ("Cull Front ZWrite Off", ""))
    effect = gsnb.Effect(culled, shapes.triangle())
    assert (effect.cull, effect.material.depth_write) == ("front", False)
    assert gsnb.Effect(culled, shapes.triangle(), blend="alpha").cull == "front"
    effect.program = plain
    assert (effect.cull, effect.material.depth_write) == ("back", True)


def test_the_passes_of_one_file_make_one_effect():
    effect = gsnb.Effect(gsnb.Program(GRASS, entry={"pass": "1"}), shapes.plane())
    ground = effect.add_pass(gsnb.Program(vertex=GRASS, fragment=GRASS, entry={"pass": "Ground"}))
    assert len(effect.output) == 5 * len(ground.output)
