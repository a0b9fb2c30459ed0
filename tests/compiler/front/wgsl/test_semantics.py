"""The standard parts of the language mean what they mean to naga."""

import re
from pathlib import Path

import numpy as np
import pytest
import wgpu
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb.compiler.front.wgsl.builtin_functions import functions
from gsnb.runtime.device import get_device
from tests.compiler.front.wgsl.naga import ARGUMENTS, by_gsnb, disagreements
from tests.devices import is_swiftshader

SEMANTICS = (Path(__file__).parent / "semantics.wgsl").read_text(encoding="utf-8")
# Folds all 32 bits into numbers that a float holds exactly.
BITS = "fn bits(u: vec4u) -> vec4f { return vec4f(u % 4093); }"
MATRIX = "mat3x3(x.xyz, x.wzy, vec3f(n.xyz))"

ON_ANY_FLOAT = """
    abs asinh atan ceil cos cosh degrees exp exp2 floor fract normalize radians round saturate sign sin sinh tan tanh
    trunc
"""
COUNTS = "abs countLeadingZeros countOneBits countTrailingZeros firstLeadingBit firstTrailingBit"
ON_FLOATS = [
    *(f"{name}(x)" for name in ON_ANY_FLOAT.split()),
    *(f"{name}(x / 3)" for name in ("acos", "asin", "atanh")),
    *(f"{name}(x + 4)" for name in ("acosh", "inverseSqrt", "log", "log2", "sqrt")),
    *(f"{name}(x, x.wzxy)" for name in ("atan2", "max", "min", "step", "reflect")),
    *(f"{name}(x, x.wzxy, x.yxwz)" for name in ("fma", "mix", "faceForward")),
    *("pow(abs(x), x.yzwx)", "mix(x, vec4(1), x.y)", "clamp(x, vec4(-1), vec4(0.5))", "ldexp(x, n)"),
    *("smoothstep(vec4(-1), vec4(2), x)", "refract(normalize(x), normalize(x.wxyz), 0.8)", "round(vec4f(n) + 0.5)"),
    "vec4(cross(x.xyz, x.wzx), dot(x, x.yzwx))",
    "vec4(length(x), length(x.x), distance(x.xy, x.zw), f32(dot(n, n.yzwx)))",
    f"vec4(transpose({MATRIX})[1], determinant({MATRIX}))",
    "vec4(modf(x.xy).fract, modf(x.z).whole, modf(x.w).fract)",
    "vec4(frexp(x.xy).fract, vec2f(frexp(x.zw).exp))",
    *("select(x, -x, n > vec4(2))", "select(x, vec4(1), n.x > 2)", "vec4(select(1, 2.5, n.x > 2))"),
    "vec4f(vec4(all(x > vec4(-2)), any(x > vec4(2)), all(x.x > 0), any(x.x > 0)))",
    "vec4(max(1, 2.5), pow(2, 3), f32(u.x % max(2, 3)), f32(u.y % abs(-5)))",
]
ON_BITS = [
    *(text for name in COUNTS.split() for text in (f"bits({name}(u))", f"vec4f({name}(n))")),
    *("bits(reverseBits(u))", "vec4f(sign(n))", "bits(clamp(u, vec4(9), vec4(99999)))", "bits(vec4(dot(u, u.yzwx)))"),
    *("bits(extractBits(u, u.x % 40, u.y % 40))", "vec4f(extractBits(n, 1, 3))"),
    "bits(insertBits(u, u.wzyx, u.x % 32, u.y % 8))",
    *("bits(bitcast<vec4u>(x))", "bits(bitcast<vec4<u32>>(n))", "vec4f(bitcast<vec4i>(u) % 1000)"),
    "vec4(bitcast<f32>(0x40490fdbu), bitcast<f32>(n.x + 0x3f800000), bitcast<f32>(x.x), 0)",
    "bits(vec4(pack4x8snorm(x), pack4x8unorm(x), pack2x16snorm(x.xy / 2), pack2x16unorm(x.xy / 2)))",
    *("unpack4x8snorm(u.x)", "unpack4x8unorm(u.x)", "vec4(unpack2x16snorm(u.x), unpack2x16unorm(u.y))"),
    "bits(vec4(pack4xI8(n * 50), pack4xI8Clamp(n * 50), pack4xU8(u), pack4xU8Clamp(u)))",
    *("vec4f(unpack4xI8(u.x))", "vec4f(unpack4xU8(u.x))"),
    "vec4(f32(dot4I8Packed(u.x, u.y)), f32(dot4U8Packed(u.x, u.y)), 0, 0)",
]
OPERATORS = [
    *("x % 0.7", "2.5 % x", "x % x.yzwx", "vec4f(n / 3)", "vec4f(n % 3)", "vec4f(n / n.yzwx)", "bits(u % u.yzwx)"),
    *(
        "bits(u << (u.yzwx % 32))",
        "vec4f(n >> vec4(1))",
        "bits(~u & u.yzwx)",
        "bits(u * 3 - 7)",
        "vec4(f32(1 << (u.x % 9)))",
    ),
    *(f"vec4f(n {operator} n.yzwx)" for operator in ("<", "<=", "> ", ">=", "==", "!=")),
    *(f"vec4f(!(x < vec4()) {operator} (n > vec4(3)))" for operator in ("&", "|", "==", "!=")),
    *(f"vec4({MATRIX} * x.xyz, 1)", f"vec4(x.xyz * {MATRIX}, 1)", f"vec4(({MATRIX} * {MATRIX} * 2 - {MATRIX})[2], 1)"),
    *("mat2x4(x, x.wzyx) * vec2(1, 2)", "mat2x2f(x.x, x.y, x.z, x.w)[u.x % 2].xyxy", "mat4x4<f32>()[1]", "x.abgr"),
    *(
        "vec4f(vec4i(x))",
        "vec4f(vec4u(abs(x)))",
        "vec4f(vec4<bool>(n))",
        "bits(vec4u(n))",
        "vec4(vec2(1, 2.5).yx, x.xy)",
    ),
]


def test_language():
    cases = [f"{name}(x, n, u)" for name in re.findall(r"fn (case_\w+)", SEMANTICS)]
    assert len(cases) > 10
    assert disagreements(SEMANTICS, cases) == {}


@pytest.mark.parametrize("expressions", [ON_FLOATS, ON_BITS, OPERATORS], ids=["floats", "bits", "operators"])
def test_values(expressions):
    assert disagreements(BITS, expressions) == {}


def test_half_floats():
    # wgpu has these on some adapters only, so numpy is the reference.
    rounded = by_gsnb("", ["quantizeToF16(x)", "unpack2x16float(pack2x16float(x.xy)).xyxy"])
    expected = ARGUMENTS["x"].astype(np.float16)
    np.testing.assert_array_equal(rounded, [expected, expected[:, [0, 1, 0, 1]]])


def test_every_function_is_tried():
    tried = set(re.findall(r"(\w+)\(", " ".join(ON_FLOATS + ON_BITS)))
    untried = {name for name in functions().keys() - tried if not re.match("dpd|fwidth", name)}
    assert untried == {"quantizeToF16", "pack2x16float", "unpack2x16float"}


def whole_numbers(variable):
    def combine(parts):
        return st.builds("({} {} {})".format, parts, st.sampled_from("+-*&|^"), parts) | st.builds(
            "{}({}, {})".format, st.sampled_from(["min", "max"]), parts, parts
        )

    constants = st.recursive(st.integers(0, 40).map(str), combine, max_leaves=4).map("abs({})".format)
    return st.recursive(constants | st.sampled_from("xyzw").map(f"{variable}.{{}}".format), combine, max_leaves=6)


@settings(max_examples=3)
@given(st.lists(whole_numbers("n") | whole_numbers("u"), min_size=25, max_size=25))
def test_abstract_and_concrete_integers_mix(texts):
    assert disagreements("", [f"vec4(f32({text} % 1021), vec3(f32(n.x)))" for text in texts]) == {}


def test_storage_layout():
    declarations = """
        struct Inner { a: f32, @align(16) b: vec2f, @size(20) c: f32, d: f32 }
        struct Item { e: vec3f, f: f32, turn: mat2x3f, inner: Inner, g: array<vec3f, 2>, h: vec2f }
        struct Items { count: f32, items: array<Item> }
        @group(0) @binding(0) var<storage, read> all_items: Items;
        @group(0) @binding(1) var<storage> spots: array<vec3f>;"""
    item = "all_items.items[u.x % 3]"
    expressions = [
        f"vec4({item}.e, {item}.f)",
        f"vec4({item}.turn[1], {item}.inner.a)",
        f"vec4({item}.inner.b, {item}.inner.c, {item}.inner.d)",
        f"vec4({item}.g[u.y % 2].yz, {item}.h)",
        "vec4(f32(arrayLength(&all_items.items)), f32(arrayLength(&spots)), spots[u.x % 9].xz)",
    ]
    contents = np.arange(400, dtype=np.float32).tobytes()
    buffer = get_device().create_buffer_with_data(data=contents, usage=wgpu.BufferUsage.STORAGE)
    assert disagreements(declarations, expressions, {"all_items": contents, "spots": contents}, [buffer, buffer]) == {}


def native_texture(texels, dimension, view, pixel_format="rgba8unorm"):
    device, size = get_device(), texels.shape[2::-1]
    usage = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST
    texture = device.create_texture(size=size, dimension=dimension, format=pixel_format, usage=usage)
    layout = {"bytes_per_row": texels[0, 0].nbytes, "rows_per_image": size[1]}
    device.queue.write_texture({"texture": texture}, texels, layout, size)
    return texture.create_view(dimension=view)


def test_textures():
    texels = np.random.default_rng(0).integers(0, 256, (6, 4, 4, 4), np.uint8)
    flat = texels[:1, :3]
    declarations = """
        @group(0) @binding(0) var flat: texture_2d<f32>;
        @group(0) @binding(1) var layers: texture_2d_array<f32>;
        @group(0) @binding(2) var volume: texture_3d<f32>;
        @group(0) @binding(3) var sky: texture_cube<f32>;
        @group(0) @binding(4) var whole: texture_2d<u32>;
        @group(0) @binding(5) var line: texture_1d<f32>;
        @group(0) @binding(6) var how: sampler;
        fn look(picture: texture_2d<f32>, way: sampler, at: vec2f) -> vec4f {
            let same: texture_2d<f32> = picture;
            return textureSampleLevel(same, way, at, 0);
        }"""
    expressions = [
        *("look(flat, how, x.xy)", "textureSampleLevel(flat, how, x.xy, 0, vec2(1, -1))"),
        *(
            "textureSampleGrad(flat, how, x.xy, vec2(0.01), vec2(0.01))",
            "textureSampleBaseClampToEdge(flat, how, x.xy / 2)",
        ),
        *("textureSampleLevel(layers, how, x.xy, u.x % 6, 0)", "textureSampleLevel(volume, how, x.xyz, 0)"),
        *("textureSampleLevel(sky, how, x.xyz, 0)", "textureGather(1, flat, how, x.xy)"),
        *("textureGather(2u, layers, how, x.xy, 3, vec2(1, 0))", "textureLoad(flat, u.xy % 3, 0)"),
        *("textureLoad(layers, n.xy & vec2(3), 2u, 0)", "textureLoad(volume, vec3(1, 2, 5), 0u)"),
        *("vec4f(textureLoad(whole, u.xy % 3, 0))", "textureLoad(line, u.x % 4, 0)"),
        "vec4f(vec4(textureDimensions(flat), textureDimensions(layers, 0)))",
        "vec4f(vec4(textureDimensions(volume), textureDimensions(line)))",
        "vec4f(vec4(textureDimensions(sky), textureNumLayers(layers), textureNumLevels(flat)))",
    ]
    if is_swiftshader():  # It filters wrongly across the edges of a cube map, in plain wgpu too.
        expressions.remove("textureSampleLevel(sky, how, x.xyz, 0)")
    wrap = {f"address_mode_{axis}": "repeat" for axis in "uvw"}
    resources = [
        *(native_texture(flat, "2d", "2d"), native_texture(texels, "2d", "2d-array")),
        *(native_texture(texels, "3d", "3d"), native_texture(texels, "2d", "cube")),
        *(native_texture(flat, "2d", "2d", "rgba8uint"), native_texture(texels[:1, :1], "1d", "1d")),
        get_device().create_sampler(mag_filter="linear", min_filter="linear", **wrap),
    ]
    uniforms = {"flat": gsnb.Texture(flat[0]), "whole": flat[0], "line": texels[0, 0]} | dict.fromkeys(
        ("layers", "volume", "sky"), texels
    )
    assert disagreements(declarations, expressions, uniforms, resources, tolerance=0.01) == {}


def test_depth_comparison():
    declarations = "var depths: texture_depth_2d; var test: sampler_comparison;"
    expressions = [
        "vec4(textureSampleCompareLevel(depths, test, vec2(0.25), x.x))",
        "textureGatherCompare(depths, test, vec2(0.5), x.x)",
    ]
    depths = np.array([[0.2, 0.4], [0.6, 0.8]], np.float32)
    one, four = by_gsnb(declarations, expressions, {"depths": gsnb.Texture(depths, filter="nearest")})
    np.testing.assert_array_equal(one[:, 0], ARGUMENTS["x"][:, 0] <= 0.2)
    np.testing.assert_array_equal(four, ARGUMENTS["x"][:, :1] <= [0.6, 0.8, 0.4, 0.2])
