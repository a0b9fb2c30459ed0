"""What expressions and intrinsics give, on the GPU, against numpy."""

import numpy as np
import pytest

import gsnb
from gsnb.compiler.front.hlsl.intrinsics import INTRINSICS

a, b, c = np.array([0.3, -1.5, 2.5, 0.75]), np.array([0.8, 0.4, -2.0, 1.25]), np.array([0.25, 0.5, 0.9, 0.6])
n, u = np.array([-7, 3, 12, 1]), np.array([1, 6, 0xF0, 0x3C00])
M = np.array([[2.0, 3, 5, 1], [7, 1, 4, 0], [6, 8, 9, 2], [1, 0, 3, 5]])
N = np.arange(12.0).reshape(3, 4) - 4
UNIFORMS = {"a": a, "b": b, "c": c, "n": n, "u": u, "M": M, "N": N}
DECLARATIONS = """
float4 a, b, c; int4 n; uint4 u; matrix M; row_major float3x4 N;
typedef vector<half, 3> Color;
typedef struct { float x; int2 y; } Pair;
struct Nest { Pair pair; float z[2]; };
struct Counter {
    float total;
    void add(float step = 1) { total += step; }
    float twice() { add(total); return this.total; }
};
struct Named : Counter { int name; };
static const float TABLE[][2] = {1, 2, {3, 4}, float2(5, 6)};
static float calls = a.x;
float pick(float x) { return 1; }
float pick(int x) { return 2; }
float pick(float3 x) { return 3; }
half pick(half x) { return 1; }
float scaled(float x, float by = 2, float plus = 0.5);
float scaled(float x, float by, float plus) { return x * by + plus; }
float saturate(float x) { return 7; }
bool bump() { calls += 1; return true; }
int next() { static int count = 4; return count++; }
void fill(out float4 row, inout float2 pair) { row = float4(1, 2, 3, 4); pair = pair.yx; }
"""


def unit(v):
    return v / np.linalg.norm(v)


def refracted(i, normal, eta):
    return eta * i - (eta * (normal @ i) + np.sqrt(1 - eta**2 * (1 - (normal @ i) ** 2))) * normal


def bits(values):
    return values.astype(np.float32).view(np.uint32)


t = np.clip((c - 0.3) / 0.5, 0, 1)
INTRINSIC_CASES = {
    **{f"{name}(a)": getattr(np, name)(a) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "exp2")},
    **{f"{name}(a)": getattr(np, name)(a) for name in ("floor", "ceil", "trunc", "round", "abs", "radians", "degrees")},
    **{f"{name}(c)": getattr(np, name)(c) for name in ("log", "log2", "log10", "sqrt")},
    **{f"a{name}(c)": getattr(np, f"arc{name}")(c) for name in ("sin", "cos", "tan")},
    "frac(a)": a % 1,
    "rsqrt(c)": c**-0.5,
    "rcp(a)": 1 / a,
    "sign(a) / 2 + sign(n)": np.sign(n),
    "abs(n) + abs(u)": abs(n) + u,
    "saturate(a)": a.clip(0, 1),
    "pow(c, a)": c**a,
    "step(a, 0.5)": a <= 0.5,
    "fmod(a, b)": np.fmod(a, b),
    "atan2(a, b)": np.arctan2(a, b),
    "smoothstep(0.3, 0.8, c)": t * t * (3 - 2 * t),
    "smoothstep(0.8, 0.3, c)": 1 - t * t * (3 - 2 * t),
    "lerp(1, a, c)": 1 + (a - 1) * c,
    "fma(a, b, c) + mad(n, 2, 1)": a * b + c + 2 * n + 1,
    "min(a, n) + max(n, 2)": np.minimum(a, n) + np.maximum(n, 2),
    "clamp(n, -1, 2.5)": n.clip(-1, 2.5),
    "ldexp(a, n)": np.ldexp(a, n),
    "countbits(u)": [1, 2, 4, 4],
    "reversebits(u) >> 24": [128, 96, 15, 0],
    "firstbithigh(u)": [0, 2, 7, 13],
    "firstbitlow(u)": [0, 1, 4, 10],
    "isnan(asfloat(uint4(0x7fc00000, u.yzw)))": [1, 0, 0, 0],
    "isinf(asfloat(uint4(0x7f800000, u.yzw)))": [1, 0, 0, 0],
    "isfinite(asfloat(uint4(0x7f800000, 0x7fc00000, u.zw)))": [0, 0, 1, 1],
    "asuint(a) >> 20": bits(a) >> 20,
    "asint(a) >> 20u": bits(a).view(np.int32) >> 20,
    "f32tof16(b.zw).xyxy": [0xC000, 0x3D00] * 2,
    "f16tof32(u.w)": 1,
    "D3DCOLORtoUBYTE4(c)": [229, 127, 63, 153],
    "float4(length(a), distance(a, b), dot(a, b.xy), dot(n, n))": [
        *map(np.linalg.norm, (a, a - b)),
        a[:2] @ b[:2],
        n @ n,
    ],
    "normalize(a)": unit(a),
    "float4(cross(a, b), 0)": [*np.cross(a[:3], b[:3]), 0],
    "reflect(a, b)": a - 2 * (a @ b) * b,
    "refract(normalize(a), normalize(b), 0.5)": refracted(unit(a), unit(b), 0.5),
    "faceforward(c, a, b)": c * -np.sign(a @ b),
    "float4(any(a > 2), all(a > 0), any(M), all(M))": [1, 0, 1, 0],
    "select(and(a > 0, or(b > 1, c > 0.8)), a, 9)": [9, 9, 2.5, 0.75],
    "lit(a.x, c.y, 3) + lit(a.y, c.y, 3)": [2, 0.3, 0.125, 2],
    "dst(a, b)": [1, a[1] * b[1], a[2], b[3]],
    "float4 s, k; sincos(a, s, k); s + 10 * k": np.sin(a) + 10 * np.cos(a),
    "float4 whole; float4 part = modf(a, whole); part + 10 * whole": np.modf(a)[0] + 10 * np.trunc(a),
    "float4 power; float4 part = frexp(a, power); part + 10 * power": np.frexp(a)[0] + 10 * np.frexp(a)[1],
    "transpose(M)[1]": M[:, 1],
    "determinant((float3x3)M)": np.linalg.det(M[:3, :3]),
    "inverse(M)[2]": np.linalg.inv(M)[2],
    "mul(M, a)": M @ a,
    "mul(a, M)": a @ M,
    "mul(a.xyz, N)": a[:3] @ N,
    "mul(N, a).xyzz": (N @ a)[[0, 1, 2, 2]],
    "mul(N, M)[2]": (N @ M)[2],
    "mul(M, a.xyz)": M[:, :3] @ a[:3],
    "mul(a, b) + mul(2, a) + mul(M, 3)[0]": a @ b + 2 * a + 3 * M[0],
}
OPERATOR_CASES = {
    "a % b": np.fmod(a, b),
    "n % 5 + n / 2": np.fmod(n, 5) + np.trunc(n / 2),
    "(a > b) + (a == a.x) * 2 + !n.x": (a > b) + (a == a[0]) * 2,
    "a > 0 && b > 0 || n == 3": [1, 1, 0, 1],
    "a > b ? a : 0": np.where(a > b, a, 0),
    "n.x ? 1 : b": 1,
    "(a + b.xy).xyxy": np.tile((a + b)[:2], 2),
    "1.xxxx + 2.5h.xxxx + a.x.xxxx + 1L": 4.8,
    "(int4)a + (bool)a.x - (float)-n.y": np.trunc(a) + 4,
    "float const texture = 2; (texture) - (const float)1 + (float) - 3": -2,
    "(a.x) - 1": -0.7,
    "~n & 0xF | 1 << u.x": ~n & 15 | 2,
    "float x = a; int i = 7; i *= 0.5; Color rgb = b; float4(x, i, rgb.gb)": [0.3, 3, 0.4, -2],
    "unsigned int i = n.y; min16float f = i; fixed2 v = f; v.xyxy": 3,
    "calls = 0; bool no = n.x > 0 && bump(); calls": 1,
    "next(); next(); next()": 6,
    "float4(pick(a.x), pick(n.x), pick(a.xyz), pick(a))": [1, 2, 3, 3],
    "float4(scaled(3), scaled(3, 4), scaled(3, 4, 1), saturate(a.x))": [6.5, 12.5, 13, 7],
    "for (int k = 0; k < n.y; k++) {} int last = k; for (k = 0; k < 2; k++) {} last * 10 + k": 32,
    "c.x = 5; c": [5, *c[1:]],
    "float4(TABLE[a.z][0], TABLE[1][1], TABLE.length, 0)": [5, 4, 3, 0],
    "Nest s = (Nest)a.z; float4(s.pair.x, s.pair.y.y, s.z[1], ((Nest)0).z[0])": [2.5, 2, 2.5, 0],
    "Nest s = {a, 9}; float4(s.pair.y, s.z[0], s.z[1])": [-1, 2, 0.75, 9],
    "float list[4] = (float[4])a; (float4)list": a,
    "float s[2] = {0, 0}, k[2] = s; int i = 0; sincos(1, s[i], k[i++]); float4(s, k)": [np.sin(1), 0, np.cos(1), 0],
    "int i = 1; float k[2] = {0, 0}; sincos(0, i, k[i]); float4(i, k, 0)": [0, 0, 1, 0],
    "Named s = (Named)0; s.add(); s.add(a.z); float d = s.twice(); d + s.total": 14,
}
MATRIX_CASES = {
    "M[1]": M[1],
    "N[n.w]": N[1],
    "float4(M[0][2], M[n.w][n.y - 1], M[2].y, N._m13)": [5, 4, 8, N[1, 3]],
    "M._m01_m10_m23_m32 + M._11_22_33_41": [5, 8, 11, 4],
    "(M * M + 1)[2]": M[2] ** 2 + 1,
    "(-M / 2 % 3)[2] + abs(N)[0]": np.fmod(-M[2] / 2, 3) + abs(N[0]),
    "float2x2 m = float2x2(1, 2, 3, 4); float4(m[0], mul(m, a.xy))": [1, 2, -2.7, -5.1],
    "float3x4 m = {a, b, c}; m[1] + mul(m, a).z": b + c @ a,
    "float4x4(a, b, c.xy, n.xyz, u.xyz)[2]": [*c[:2], -7, 3],
    "(float4)(float2x2)M + ((float2x2)a)[1].xyxy": [4.5, 3.75, 9.5, 1.75],
    "float3x3 m = M; float4x4 k = 2; m[2].xyzz + k[1]": [8, 10, 11, 11],
    "matrix m = M; m[1] = a; m[n.y].zx += 10; m[0][n.w] = -1; mul(m, 1..xxxx)": [7, a.sum(), 25, 29],
    "matrix m = M; m._m03_m13_m23 = a; m._44++; m[0] = m[2] = m[1]; mul(float4(1, 0, 1, 1), m)": [15, 2, 11, 3],
    "matrix<float, 4, 4> m = M; fill(m[n.w], m._11_12); m[1] + m[0]": [4, 4, 8, 5],
    "float1x4 row = a; float4x1 column = b; mul(row, column) + column[1][0]": a @ b + b[1],
}


def evaluate(texts, language="hlsl"):
    """Each text is statements, and then an expression."""
    functions, calls = [], []
    for number, text in enumerate(texts):
        statements, mark, value = text.rpartition("; ")
        if "} " in value:
            statements, mark, value = text.rpartition("} ")
        functions.append(f"float4 case{number}() {{ {statements}{mark} return {value}; }}")
        calls.append(f"v.value = case{number}(); s.Append(v);")
    source = f"""{DECLARATIONS} struct V {{ float4 value : VALUE; }}; {chr(10).join(functions)}
        [maxvertexcount({len(calls)})] void main(point V p[1], inout PointStream<V> s) {{ V v; {" ".join(calls)} }}"""
    output = gsnb.Program(source, language=language).run(gsnb.Primitives({}, topology="points", count=1), UNIFORMS)
    return output["value"][output.indices[:, 0]]


@pytest.mark.parametrize(
    "cases", [INTRINSIC_CASES, OPERATOR_CASES, MATRIX_CASES], ids=["intrinsic", "operator", "matrix"]
)
def test_values(cases):
    results = dict(zip(cases, evaluate(cases), strict=True))
    wrong = {text: got for text, got in results.items() if not np.allclose(got, cases[text], rtol=1e-3, atol=1e-4)}
    assert not wrong


@pytest.mark.parametrize(
    ("declarations", "expression"),
    [
        ("float f(float x) { return 1; } static float k = f(0); float f(float2 x) { return 2; }", "k * 10 + f(0..xx)"),
        (
            "struct A { float x; float f() { return 1; } float g() { return f() * 4 + this.f() * 6; } };"
            "struct B : A { float f() { return 2; } };",
            "((B)0).g() + ((B)0).f()",
        ),
    ],
    ids=["an overload after a static's call", "a method that hides its base's"],
)
def test_a_call_finds_its_function(declarations, expression):
    program = gsnb.Program(None, vertex=f"{declarations} float4 main() : SV_Position {{ return {expression}; }}")
    assert program.run(gsnb.Primitives({}, topology="points", count=1)).positions[0, 0] == 12


def test_sign_is_a_float_in_cg():
    np.testing.assert_array_equal(evaluate(["sign(a) / 2"], "cg")[0], np.sign(a) / 2)


FRAGMENT_CASES = {
    **{f"ddx{kind}(p.x * 0.5 + p.y)": 0.5 for kind in ("", "_fine", "_coarse")},
    **{f"ddy{kind}(p.x + p.y * 0.25)": 0.25 for kind in ("", "_fine", "_coarse")},
    "fwidth(p.x * 0.25 - p.y * 0.5)": 0.75,
    "(clip(float2(1, -p.x)), 1)": 0,
    "(clip(float2(0, p.x)), 1)": 1,
}


@pytest.mark.parametrize("text", FRAGMENT_CASES)
def test_fragment_intrinsics(text):
    cover = gsnb.Primitives({"positions": [[-1, -1, 0], [3, -1, 0], [-1, 3, 0]]})
    program = gsnb.Program(None, fragment=f"float4 main(float4 p : SV_Position) : SV_Target {{ return {text}; }}")
    picture = program.render(cover, size=(4, 4), background=(0, 0, 0, 0))
    np.testing.assert_allclose(picture, 255 * FRAGMENT_CASES[text], atol=1)


def test_every_intrinsic_has_a_case():
    texts = " ".join([*INTRINSIC_CASES, *FRAGMENT_CASES]).replace("(", "( ")
    assert [name for name in INTRINSICS if f" {name}(" not in f" {texts}"] == []
