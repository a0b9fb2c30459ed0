"""What the source says about reading a texture or a buffer. Sampling is checked against the native driver."""

import numpy as np
import pytest

import gsnb
from tests import oracle

RANDOM = np.random.default_rng(5)
IMAGE = RANDOM.uniform(0, 1, (4, 8, 4)).astype(np.float32)
POINTS = gsnb.Primitives({"positions": RANDOM.uniform(-1.5, 2.5, (200, 3))}, topology="points")
READ = "t.SampleLevel(s, p.xy, 0)"


def values(declarations, expression=READ, uniforms=None, data=POINTS):
    vertex = f"{declarations}\nfloat4 main(float3 p : POSITION) : VALUE {{ return {expression}; }}"
    return gsnb.Program(vertex=vertex).run(data, uniforms or {"t": IMAGE})["VALUE"]


def natively(filter, wrap_s, wrap_t):
    """The driver's own reads of IMAGE, with a border of (0.5, 0.25, 1, 0)."""
    oracle.context()
    from tests.native.context import GL

    vertex = """#version 330
    in vec3 positions; uniform sampler2D t; out vec4 value; void main() { value = texture(t, positions.xy); }"""
    sampler = int(GL.glGenSamplers(1))
    settings = {"MIN_FILTER": filter, "MAG_FILTER": filter, "WRAP_S": wrap_s, "WRAP_T": wrap_t}
    for name, value in settings.items():
        GL.glSamplerParameteri(sampler, getattr(GL, f"GL_TEXTURE_{name}"), getattr(GL, f"GL_{value}"))
    GL.glSamplerParameterfv(sampler, GL.GL_TEXTURE_BORDER_COLOR, (0.5, 0.25, 1, 0))
    with oracle.prepare(None, vertex, POINTS, {"t": IMAGE}, ["value"]) as draw:
        GL.glBindSampler(0, sampler)
        read = draw.read()["value"][:, 0]
        GL.glDeleteSamplers(1, [sampler])
    return read


def assert_reads(actual, *settings):
    np.testing.assert_allclose(actual, natively(*settings), atol=0.01)


BORDER = "BorderColor = float4(0.5, 0.25, 1, 0);"
EDGE = "CLAMP_TO_EDGE"


@pytest.mark.parametrize(
    ("state", "settings"),
    [
        ("", ("LINEAR", "REPEAT", "REPEAT")),
        ("{ Filter = ANISOTROPIC; MaxAnisotropy = 4; }", ("LINEAR", EDGE, EDGE)),
        (
            "{ Filter = MIN_MAG_MIP_POINT; AddressU = Wrap; AddressV = Mirror; }",
            ("NEAREST", "REPEAT", "MIRRORED_REPEAT"),
        ),
        ("{ Filter = MIN_MAG_LINEAR_MIP_POINT; AddressV = MIRROR_ONCE; }", ("LINEAR", EDGE, "MIRROR_CLAMP_TO_EDGE")),
        (f"{{ AddressU = Border; AddressV = Border; {BORDER} }}", ("LINEAR", "CLAMP_TO_BORDER", "CLAMP_TO_BORDER")),
        (f"{{ Filter = MIN_MAG_MIP_POINT; AddressU = Border; {BORDER} }}", ("NEAREST", "CLAMP_TO_BORDER", EDGE)),
    ],
)
def test_a_state_block_decides(state, settings):
    assert_reads(values(f"Texture2D t; SamplerState s {state};"), *settings)


POINT_CLAMP = "{ Filter = MIN_MAG_MIP_POINT; }"
HELPER = "float4 read(Texture2D image, sampler how, float2 at) { return image.SampleLevel(how, at, 0); }"


@pytest.mark.parametrize(
    ("declarations", "expression", "key"),
    [
        (f"Texture2D t; sampler s {POINT_CLAMP};", READ, "t"),
        (f"Texture2D t; SamplerState s {POINT_CLAMP}; {HELPER}", "read(t, s, p.xy)", "t"),
        (f"Texture2D t[2]; SamplerState s {POINT_CLAMP};", "t[1].SampleLevel(s, p.xy, 0)", "t[1]"),
        ('#include "UnityCG.cginc"\nTexture2D t; SamplerState my_PointClamp;', "t.Sample(my_PointClamp, p.xy)", "t"),
        (
            "texture t; sampler s = sampler_state { Texture = <t>; MinFilter = Point; MagFilter = Point; "
            "MipFilter = None; AddressU = Clamp; AddressV = 3; };"
            "float4 read(sampler2D r, float2 at) { return tex2D(r, at); }",
            "read(s, p.xy)",
            "t",
        ),
        (
            "sampler2D s = sampler_state { minFilter = NearestMipmapNearest; magFilter = Nearest; "
            "WrapS = ClampToEdge; WrapT = ClampToEdge; };",
            "tex2D(s, p.xy)",
            "s",
        ),
    ],
)
def test_each_way_to_give_a_state(declarations, expression, key):
    assert_reads(values(declarations, expression, {key: IMAGE}), "NEAREST", EDGE, EDGE)


def test_one_texture_is_read_in_two_ways_and_follows_its_value():
    vertex = f"""Texture2D t; SamplerState s {POINT_CLAMP}; SamplerState plain; {HELPER}
        float4 main(float3 p : POSITION) : SV_Position {{ return read(t, s, p.xy) - read(t, plain, p.xy); }}"""
    effect = gsnb.Effect(gsnb.Program(vertex=vertex), POINTS, {"t": 0 * IMAGE})
    assert list(effect.program.uniforms) == ["t"] and not effect.output.positions.any()
    effect.uniforms["t"] = IMAGE
    assert_reads(effect.output["gl_Position"] + natively("LINEAR", "REPEAT", "REPEAT"), "NEAREST", EDGE, EDGE)


def test_what_a_texture_is_told_wins():
    declarations = f"Texture2D t; SamplerState s {POINT_CLAMP};"
    assert_reads(values(declarations, uniforms={"t": gsnb.Texture(IMAGE, filter="linear")}), "LINEAR", EDGE, EDGE)
    repeating = gsnb.Texture(IMAGE, wrap="repeat")
    assert_reads(values(declarations, uniforms={"t": repeating}), "NEAREST", "REPEAT", "REPEAT")


@pytest.mark.parametrize(
    ("function", "passes"),
    [
        ("LESS", [1, 0, 0, 1]),
        ("LESS_EQUAL", [1, 1, 0, 1]),
        ("EQUAL", [0, 1, 0, 0]),
        ("GREATER", [0, 0, 1, 0]),
        ("GREATER_EQUAL", [0, 1, 1, 0]),
        ("NOT_EQUAL", [1, 0, 1, 1]),
        ("ALWAYS", [1, 1, 1, 1]),
    ],
)
def test_comparisons(function, passes):
    """The last read falls on the border."""
    declarations = f"""Texture2D<float> t; SamplerComparisonState s {{
        Filter = COMPARISON_MIN_MAG_LINEAR_MIP_POINT; AddressU = BORDER; BorderColor = float4(1, 1, 1, 1);
        ComparisonFunc = {function}; }};"""
    places = [[0.5, 0.5, 0.25], [0.5, 0.5, 0.5], [0.5, 0.5, 0.75], [2, 0.5, 0.75]]
    data = gsnb.Primitives({"positions": places}, topology="points")
    read = values(declarations, "t.SampleCmpLevelZero(s, p.xy, p.z)", {"t": np.full((2, 2), 0.5)}, data)
    assert read[:, 0].tolist() == passes


@pytest.mark.parametrize("state", ["MipLODBias = 1;", "Filter = MINIMUM_MIN_MAG_MIP_POINT;", "AddressU = Clump;"])
def test_a_state_that_cannot_be_followed_is_refused_if_it_is_used(state):
    assert_reads(values(f"Texture2D t; SamplerState s; SamplerState r {{ {state} }};"), "LINEAR", "REPEAT", "REPEAT")
    with pytest.raises(gsnb.ShaderError, match=f"line 2: gsnb cannot follow '{state.split()[0]}'"):
        values(f"Texture2D t; SamplerState s {{\n{state} }};")


@pytest.mark.parametrize(
    ("before", "qualifier", "order"),
    [("", "", "F"), ("", "row_major", "C"), ("#pragma pack_matrix(row_major)\n", "", "C")],
)
def test_raw_matrices_in_a_buffer_lie_as_declared(before, qualifier, order):
    declarations = f"{before}struct Item {{ float k; {qualifier} float2x3 m; }}; StructuredBuffer<Item> items;"
    matrix = np.arange(6, dtype=np.float32).reshape(2, 3)
    raw = np.concatenate([np.zeros(7, np.float32), np.float32([9]), matrix.ravel(order)])
    for given in (raw, raw.tobytes(), [{"k": 0, "m": 0 * matrix}, {"k": 9, "m": matrix}]):
        assert values(declarations, "float4(items[1].m[1], items[1].k)", {"items": given})[0].tolist() == [3, 4, 5, 9]


def test_stages_beside_a_cg_program_are_cg_too():
    geometry = "POINT void main(AttribArray<float4> p : POSITION) { emitVertex(p[0] : POSITION); }"
    vertex = "float4 main(float4 p : POSITION) : POSITION { return sign(p.w) / 2; }"
    assert gsnb.Program(geometry, vertex=vertex).run(POINTS).positions[0].tolist() == [0.5] * 3
