"""Entry points, semantics, resources and conventions."""

import numpy as np
import pytest

import gsnb
from gsnb.geometry import shapes

POINT = gsnb.Primitives({"positions": [[0, 0, 0]]}, topology="points")
COVER = gsnb.Primitives({"positions": [[-1, -1, 0.5], [3, -1, 0.5], [-1, 3, 0.5]]})
VERTEX = "struct V { float4 pos : SV_Position; };"


def emitting(declarations, body, members="float4 value : VALUE;"):
    return f"""{declarations}
        struct O {{ {members} }};
        [maxvertexcount(8)] void main(point float4 p[1] : POSITION, inout PointStream<O> s) {{ O o; {body} }}"""


def value_of(declarations, expression, uniforms, before=""):
    program = gsnb.Program(emitting(declarations, f"{before} o.value = {expression}; s.Append(o);"))
    return program.run(POINT, uniforms)["value"][0]


EFFECT = f"""{VERTEX}
float4x4 Mix : WorldViewProjection < string UIWidget = "None"; >;
float Size < string UIName = "Size"; float UIMin = -1.0; float UIMax = 4.0f; float UIStep = 0.5; > = 2;
texture Skin < string ResourceName = "skin.dds"; >;
sampler SkinSampler = sampler_state {{ Texture = <Skin>; MinFilter = Linear; }};
SamplerState Plain {{ Filter = MIN_MAG_MIP_LINEAR; AddressU = Wrap; }};
BlendState Off {{ BlendEnable[0] = FALSE; }};
V Still(float4 p : POSITION) {{ return (V)p; }}
V Moved(float4 p : POSITION, uniform float by) {{ return (V)(mul(p, Mix) + by); }}
[maxvertexcount(1)] void Advance(point V p[1], inout PointStream<V> s) {{ p[0].pos.y = 7; s.Append(p[0]); }}
[maxvertexcount(4)] void Copy(point V p[1], inout PointStream<V> s, uniform int n, uniform float x) {{
    for (int i = 0; i < n; i++) {{ p[0].pos.x += x; s.Append(p[0]); }}
}}
float4 Paint() : SV_Target {{ return tex2D(SkinSampler, 0.5); }}
GeometryShader out_only = ConstructGSWithSO(CompileShader(gs_4_0, Advance()), "POSITION.xyz");
technique10 Step {{ pass {{
    SetVertexShader(CompileShader(vs_4_0, Still())); SetGeometryShader(out_only); SetPixelShader(NULL);
}} }}
technique11 Draw < string Note = "x"; > {{ pass P0 {{
    SetBlendState(Off, float4(0, 0, 0, 0), 0xFFFFFFFF);
    VertexShader = compile vs_4_0 Moved(0.5);
    SetGeometryShader(CompileShader(gs_4_0, Copy(3, Size)));
    SetPixelShader(CompileShader(ps_4_0, Paint()));
}} }};
"""


def test_a_technique_names_the_stages_and_their_arguments():
    program = gsnb.Program(EFFECT)
    output = program.run(POINT, {"Skin": np.ones((1, 1))})
    assert output.positions.tolist() == [[x, 0.5, 0.5] for x in (2.5, 4.5, 6.5)]
    assert list(program.sources) == ["vertex", "geometry", "fragment"]
    assert (program.uniforms["Size"].control.range, program.uniforms["Size"].control.step) == ((-1, 4), 0.5)
    assert program.uniforms["Mix"].role == "model_view_projection_transpose"


def test_entry_picks_the_pass_that_holds_it():
    program = gsnb.Program(EFFECT, entry="Advance")
    assert program.run(POINT).positions.tolist() == [[0, 7, 0]]
    assert list(program.sources) == ["vertex", "geometry"]


def test_signatures_tell_the_stages_and_code_of_other_stages_is_left_alone():
    source = f"""{VERTEX} struct W {{ float4 pos : SV_Position; float k : K; }};
        RWTexture2D<float> target; AppendStructuredBuffer<V> sink; groupshared float scratch[4];
        [numthreads(8, 1, 1)] void Sum(uint3 id : SV_DispatchThreadID) {{ target[id.xy] = scratch[0]; }}
        V lifted(V v) {{ v.pos.y += 1; return v; }}
        W other(float4 p : POSITION) {{ return (W)9; }}
        V first(float3 p : POSITION) {{ V v = {{p, 1}}; return lifted(v); }}
        [maxvertexcount(1)] void second(point V p[], inout PointStream<V> s) {{ s.Append(lifted(p[0])); }}
        void third(V v, out float4 color : SV_Target0) {{ if (ddx(v.pos.x) > 2) discard; color = 1; }}"""
    program = gsnb.Program(source)
    assert program.run(POINT).positions.tolist() == [[0, 2, 0]]
    assert "fragment" in program.sources


def test_an_unused_helper_is_not_taken_for_the_vertex_stage():
    source = f"""{VERTEX} struct W {{ float4 pos : SV_Position; }}; W spare(V v) {{ return (W)9; }}
        [maxvertexcount(1)] void main(point V p[1], inout PointStream<W> s) {{ s.Append((W)p[0]); }}"""
    program = gsnb.Program(source, bind={"pos": "positions"})
    assert (list(program.sources), program.run(POINT).positions.tolist()) == (["geometry"], [[0, 0, 0]])


def test_stages_in_separate_texts_join_by_semantic():
    vertex = """void main(float3 a : POSITION, float2 b : TEXCOORD1, uint id : SV_VertexID, uint copy : SV_InstanceID,
        out float4 c : texcoord3, out uint2 d : IDS) { c = float4(a.x, b, 4); d = uint2(id, copy); }"""
    geometry = """struct Inner { float3 xyz : TEXCOORD3; }; struct I { uint2 ids : IDS0; Inner inner; float no : NO; };
        [maxvertexcount(1)] void main(point I p[1], inout PointStream<Inner> s) {
            Inner o = p[0].inner; o.xyz.x += dot(p[0].ids, uint2(10, 100)); s.Append(o); }"""
    data = gsnb.Primitives({"positions": np.ones((2, 3)), "texcoords1": [[2, 3], [4, 5]]}, topology="points")
    output = gsnb.Program(geometry, vertex=vertex).run(data, instances=2)
    assert output["xyz"].tolist() == [[1, 2, 3], [11, 4, 5], [101, 2, 3], [111, 4, 5]]


def test_position_and_sv_position_stay_apart():
    vertex = "void main(out float4 clip : SV_Position, out float4 world : POSITION) { clip = 1; world = 2; }"
    program = gsnb.Program(emitting("", "o.value = p[0]; s.Append(o);"), vertex=vertex)
    assert program.run(POINT)["value"].tolist() == [[2] * 4]


def test_a_stage_may_take_and_give_nothing():
    source = f"""{VERTEX} struct Nothing {{}};
        Nothing VS() {{ return (Nothing)1; }}
        [maxvertexcount(1)] void GS(point Nothing n[1], uint i : SV_PrimitiveID, inout PointStream<V> s) {{
            s.Append((V)i); }}"""
    assert gsnb.Program(source).run(gsnb.Primitives({}, topology="points", count=3))["pos"][:, 0].tolist() == [0, 1, 2]


def test_outputs_go_by_name_and_by_semantic():
    members = "float4 pos : SV_Position; float2 uv : TEXCOORD; float far : TEXCOORD10; float2x3 m : M;"
    body = "o.pos = float4(1, 2, 3, 4); o.uv = 5; o.far = 6; o.m = float2x3(1, 2, 3, 4, 5, 6); s.Append(o);"
    output = gsnb.Program(emitting("", body, members)).run(POINT)
    assert all(output[name].tolist() == [[1, 2, 3, 4]] for name in ("pos", "SV_Position", "SV_POSITION", "gl_Position"))
    assert all(output[name].tolist() == [[5, 5]] for name in ("uv", "TEXCOORD0", "TEXCOORD"))
    assert output["m"].tolist() == [[[1, 2, 3], [4, 5, 6]]]
    with pytest.raises(KeyError):
        output["TEXCOORD1"]


def test_each_stream_reaches_its_own_output_through_one_helper():
    source = f"""{VERTEX}
        void put(inout PointStream<V> s, float x) {{ s.Append((V)x); }}
        [maxvertexcount(3)] void main(point V p[1], inout PointStream<V> a, inout PointStream<V> b) {{
            put(b, 1); put(a, 2); put(b, 3); }}"""
    output = gsnb.Program(source).run(POINT)
    assert (output["pos"][:, 0].tolist(), output.stream(1)["pos"][:, 0].tolist()) == ([2], [1, 3])


def test_uniform_blocks_and_initial_values():
    declarations = """struct Light { float3 color; float power; };
        cbuffer Frame : register(b0, space1) { float a : packoffset(c0.x); Light lights[2]; }
        tbuffer Slow { float b; };
        [[vk::binding(2)]] ConstantBuffer<Light> sun : register(b2);
        extern float2x2 m = {1, 2, 3, 4};"""
    uniforms = {"Frame.a": 1.0, "b": 10.0, "lights[1].power": 2.0, "sun": {"power": 3.0}}
    assert value_of(declarations, "float4(a + b, lights[1].power, sun.power, m._12)", uniforms).tolist() == [
        11,
        2,
        3,
        2,
    ]


def test_buffers_are_packed_tightly():
    declarations = """struct Seed { float3 place; float2 size; }; StructuredBuffer<Seed> seeds;
        StructuredBuffer<float3> xyz; Buffer<uint> counts; ByteAddressBuffer raw;"""
    uniforms = {
        "seeds": np.arange(15, dtype=np.float32),
        "xyz": np.arange(6.0).reshape(2, 3),
        "counts": np.array([4, 5, 6], np.uint32),
        "raw": np.array([7, 8, 9], np.uint32).tobytes(),
    }
    before = "uint n, stride; seeds.GetDimensions(n, stride);"
    expression = "float4(seeds[2].size.x + xyz.Load(1).y / 8, n * 100 + stride, counts[2], raw.Load2(4).y)"
    assert value_of(declarations, expression, uniforms, before).tolist() == [13.5, 320, 6, 9]


IMAGE = np.arange(32, dtype=np.float32).reshape(2, 4, 4)
MIDDLE = "float2(0.625, 0.75)"  # of the texel in row 1, column 2
LOOKUPS = [
    ("Texture2D", IMAGE, f"t.Sample(r, {MIDDLE}) + t.SampleBias(r, {MIDDLE}, -1)", 2 * IMAGE[1, 2]),
    ("Texture2D", IMAGE, f"t.SampleLevel(r, {MIDDLE}, 0, int2(-1, 0))", IMAGE[1, 1]),
    ("Texture2D", IMAGE, f"t.SampleGrad(r, {MIDDLE}, 0, 0) + helper(t, r)", 2 * IMAGE[1, 2]),
    ("Texture2D", IMAGE, "t.Load(int3(3, 1, 0)) + t[uint2(1, 0)]", IMAGE[1, 3] + IMAGE[0, 1]),
    ("Texture2D<float>", IMAGE, f"t.Sample(r, {MIDDLE})", [24] * 4),
    ("Texture2D<uint2>", IMAGE.astype(np.uint32), "t.Load(int3(1, 1, 0)).xyxy", [20, 21] * 2),
    ("Texture2D", IMAGE, "t.GatherGreen(r, float2(0.25, 0.5))", [17, 21, 5, 1]),
    ("Texture2D", IMAGE, "size(t)", [4, 2, 0, 0]),
    ("Texture2D<float>", IMAGE[..., 0] / 32, "t.SampleCmpLevelZero(r, float2(0.5, 0.75), 0.7)", [0.5] * 4),
    ("Texture1D", IMAGE[0], "t.SampleLevel(r, 0.375, 0)", IMAGE[0, 1]),
    ("Texture2DArray", np.stack([IMAGE, -IMAGE]), f"t.Sample(r, float3({MIDDLE}, 1))", -IMAGE[1, 2]),
    ("Texture3D", np.stack([IMAGE, -IMAGE]), f"t.Sample(r, float3({MIDDLE}, 0.75))", -IMAGE[1, 2]),
    (
        "TextureCube",
        IMAGE.reshape(8, 1, 1, 4)[:6].repeat(2, 1).repeat(2, 2),
        "t.Sample(r, float3(0, 1, 0))",
        IMAGE[0, 2],
    ),
    (
        "sampler2D",
        IMAGE,
        f"tex2Dlod(t, float4({MIDDLE}, 0, 0)) + tex2Dbias(t, float4({MIDDLE}, 0, -1))",
        2 * IMAGE[1, 2],
    ),
    ("sampler2D", IMAGE, f"tex2Dproj(t, float4({MIDDLE} * 2, 0, 2)) + tex2Dgrad(t, {MIDDLE}, 0, 0)", 2 * IMAGE[1, 2]),
    ("sampler2D", IMAGE, "tex2Dfetch(t, int4(2, 1, 0, 0)) + tex2Dsize(t, 0).xyxy", IMAGE[1, 2] + [4, 2, 4, 2]),
    ("sampler2D", IMAGE, "t_TexelSize", [0.25, 0.5, 4, 2]),
    ("samplerRECT", IMAGE, "texRECT(t, float2(2.5, 1.5))", IMAGE[1, 2]),
    ("sampler", np.stack([IMAGE, -IMAGE]), f"tex3D(t, float3({MIDDLE}, 0.25))", IMAGE[1, 2]),
]


@pytest.mark.parametrize(("declared", "texels", "expression", "expected"), LOOKUPS, ids=[row[2] for row in LOOKUPS])
def test_texture_reads(declared, texels, expression, expected):
    declarations = f"""{declared} t; SamplerState r; float4 t_TexelSize;
        float4 helper(Texture2D image, sampler state) {{ return image.Sample(state, {MIDDLE}); }}
        float4 size(Texture2D image) {{ float4 r = 0; image.GetDimensions(r.x, r.y); return r; }}"""
    np.testing.assert_allclose(value_of(declarations, expression, {"t": texels}), expected, atol=0.02)


def drawing(members, each, fragment, most=3):
    return gsnb.Program(f"""struct O {{ float4 pos : SV_Position; {members} }};
        [maxvertexcount({most})] void gs(triangle float4 p[3] : SV_Position, inout TriangleStream<O> s) {{
            for (int i = 0; i < {most}; i++) {{ O o = (O)0; o.pos = p[i % 3]; {each} s.Append(o); }} }}
        {fragment}""")


def test_the_window_counts_from_the_top_and_w_is_the_clip_w():
    program = drawing(
        "", "o.pos *= 2;", "float4 ps(O o) : SV_Target { return float4(o.pos.xy / 2, o.pos.z, o.pos.w / 4); }"
    )
    picture = program.render(COVER, size=(2, 2))
    np.testing.assert_allclose(picture[0, 1] / 255, [0.75, 0.25, 0.5, 0.5], atol=0.01)


def test_clip_z_starts_at_zero_and_the_first_vertex_provokes():
    fragment = "float4 ps(O o) : SV_Target { return o.corner; }"
    program = drawing("nointerpolation float corner : C;", "o.corner = 0.2 * (i + 1); o.pos.z = o.pos.x / 4;", fragment)
    assert program.render(COVER, size=(2, 1), background=(0, 0, 0, 0))[0, :, 0].tolist() == [0, 51]


def test_clip_distances_of_several_semantics():
    members = "float right : SV_ClipDistance0; float2 up : SV_ClipDistance1;"
    program = drawing(members, "o.right = o.pos.x; o.up = float2(1, o.pos.y);", "float4 ps() : COLOR { return 1; }")
    assert program.render(COVER, size=(2, 2))[..., 0].tolist() == [[0, 255], [0, 0]]


def test_layer_primitive_facing_and_depth():
    members = "uint layer : SV_RenderTargetArrayIndex; uint id : SV_PrimitiveID;"
    fragment = """float4 ps(O o, bool front : SV_IsFrontFace, out float depth : SV_Depth) : SV_Target {
        depth = o.pos.x < 1 ? 0 : 1; return float4(o.layer, o.id / 255.0, front, 1); }"""
    picture = drawing(members, "o.layer = 1; o.id = 9;", fragment).render(COVER, size=(2, 1), layers=2)
    assert picture[:, 0, :, :3].tolist() == [[[0, 0, 0]] * 2, [[255, 9, 255], [0, 0, 0]]]


def test_viewport_index():
    program = drawing("uint view : SV_ViewportArrayIndex;", "o.view = 1;", "float4 ps() : SV_Target { return 1; }")
    assert program.render(COVER, size=(2, 1), viewports=[(0, 0, 1, 1), (1, 0, 1, 1)])[0, :, 0].tolist() == [0, 255]


def test_point_size():
    body = "o.pos = float4(0, 0, 0.5, 1); o.size = 4; s.Append(o);"
    program = gsnb.Program(emitting("", body, "float4 pos : SV_Position; float size : PSIZE;"))
    assert np.count_nonzero(program.render(POINT, size=(8, 8))[..., 2]) == 16


def test_cg_emits_with_inherited_semantics_flat_values_and_mixed_sizes():
    source = """LINE POINT_OUT void main(AttribArray<float3> place : POSITION, AttribArray<float2> uv : TEXCOORD0,
            uniform float lift = 2, // [0, 5] Lift
            uniform float unused) {
        float3 shade : COLOR = 0.5;
        flatAttrib(shade);
        emitVertex(place[0], uv[0]);
        emitVertex(float4(place[1] + lift, 3) : HPOS);
    }"""
    program = gsnb.Program(source)
    output = program.run(gsnb.Primitives({"positions": np.eye(3)[:2], "texcoords": [[4, 5], [6, 7]]}, topology="lines"))
    assert output["POSITION"].tolist() == [[1, 0, 0, 1], [2, 3, 2, 3]]
    assert (output["TEXCOORD0"].tolist(), output["COLOR"].tolist()) == ([[4, 5]] * 2, [[0.5] * 3] * 2)
    assert program.uniforms["lift"].control.range == (0, 5)


def test_cg_keeps_the_conventions_of_opengl():
    source = """TRIANGLE void main(AttribArray<float3> p : POSITION) {
        for (int i = 0; i < 3; i++) emitVertex(float3(p[i].xy, -0.5) : POSITION); }
        float4 paint(float2 place : WPOS) : COLOR { return place.y / 2; }"""
    assert gsnb.Program(source).render(COVER, size=(1, 2))[:, 0, 0].tolist() == [191, 64]


def test_a_helper_called_like_a_glsl_function_does_not_make_it_glsl():
    source = emitting("float4 EmitVertex() { return 3; }", "o.value = EmitVertex(); s.Append(o);")
    assert gsnb.Program(source).run(shapes.triangle().points())["value"].tolist() == [[3] * 4] * 3
