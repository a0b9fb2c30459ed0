"""GLSL that WGSL would refuse or misread if it were translated word for word."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb.compiler.back.names import Names
from tests.compiler import probes

PRELUDE = """
uniform int two = 2;
uniform float half_ = 0.5;
void show(ivec4 value) { bits = uvec4(value); EmitVertex(); }
void show(vec4 value) { show(ivec4(round(value * 64.0))); }
void show(int value) { show(ivec4(value)); }
void show(float value) { show(vec4(value)); }
void show(bool value) { show(int(value)); }
"""
TABLE = ", ".join(str(number * number % 23) for number in range(40))

# Each is some declarations, and the body of main.
DEFINED = {
    "reserved words": (
        "struct loop { int fn; int let; }; int var(int ref) { return ref + 1; } int f32 = 3; int gsnb_fuel = 4;",
        "loop target = loop(id, two); int _ = 5, vec3f = 6, self = 7; show(var(target.let) + f32 + _ + vec3f + self);"
        "int a__b = 1, __c = 2; show(a__b + __c + gsnb_fuel + target.fn);",
    ),
    "names that hide built-ins": (
        "float select(float x) { return x * 2.0; } float saturate = 0.25; struct a { float b; }; uniform a c[2];",
        "float min = half_, bitcast = 3.0, array = 1.0; show(clamp(select(min), saturate, bitcast) + array);"
        "show(id > 0 ? min : c[id & 1].b); a d = c[1]; show(d == c[0]);",
    ),
    "names of texel formats": (
        "float rgba16uint = 1.0, rgba32uint; float r32uint(float read) { return 2.0 * read; }",
        "rgba32uint = id; show(rgba16uint + r32uint(rgba32uint));",
    ),
    "shadowing": (
        "int x = 1; int get() { return x; }",
        "int y = x; { int x = y + 1; { int y = x + id; int x = y * 2; show(x + get()); } show(x); } show(x);",
    ),
    "constant overflow": (
        "",
        "show(2147483647 + 1 + id); show(int(0u - 1u)); show(-2147483647 - 1 + id); show(int(-uint(id)));"
        "show(1 << 31); show(isinf(1.0 / 0.0 + half_)); show(isinf(3e38 * 10.0)); show(3.4028235e38 > half_);",
    ),
    "brackets": (
        "bool both(bool p, bool q) { return p && q; }",
        "int n = id + 3; show(both(id < n, two > id)); show(bvec2(id < two, n > two).y); show(- -n - -two);"
        "show(n & two | id ^ 1); show(n << 1 + id >> 1); show(id < n >> 1); show(id < 1 == two > n);"
        "show(id == 0 || id == 1 && two == 3); show(n - (two - id)); show(n * (n / two)); show(!!(id < two));",
    ),
    "select and equality on composites": (
        "struct S { vec2 v; int n[2]; mat2 m; };",
        "S p = S(vec2(id), int[](1, 2), mat2(1.0)), q = S(vec2(1), int[](1, two), mat2(1.0)); show(p == q);"
        "show((id > 0 ? p : q).v.x); show((id > 1 ? p.m : q.m * 2.0)[1].y); show(p.n != q.n); show(p.v != q.v);",
    ),
    "swizzle assignment": (
        "",
        "vec4 v = vec4(1, 2, 3, id); v.zx = v.xz; show(v); v.yz += v.xy; show(v); v.wzyx = v; show(v);"
        "vec2 w[2] = vec2[](vec2(0, 1), vec2(5)); w[int(w[0].x)].yx = vec2(7, 1); show(vec4(w[0], w[1]));"
        "mat3 m = mat3(1.0); m[id].xz *= 3.0; show(vec4(m * v.xyz, 0)); v[id] = 9.0; v.xy *= mat2(m); show(v);",
    ),
    "parameters": (
        "void bump(inout int n) { n++; } void twice(inout int n) { bump(n); bump(n); n *= n; }"
        "int sum(int values[3], int n) { values[n] = 0; n = 1; return values[0] + values[n] + values[2]; }"
        "void set(out vec2 v, inout mat2 m) { v = m[1]; v.yx = v; m[0].x = 4.0; }",
        "int a[3] = int[](1, 2, 3); twice(a[id]); show(sum(a, id)); show(a[id]);"
        "vec4 v = vec4(0); mat2 m = mat2(1, 2, 3, 4); set(v.wy, m); show(v + m[0].x);",
    ),
    "indexing values": (
        "const vec2 corners[3] = vec2[](vec2(1, 2), vec2(3, 4), vec2(5, 6)); uniform mat3 turn = mat3(2.0);",
        "show(corners[id].y); show(int[](4, 5, two)[id]); show((turn * turn)[id][id]); show(turn[id][id]);"
        "show(vec3(1, 2, half_).zyx[id]); show(bvec3(true, false, id > 1)[id]); show(mat3(3.0)[id].y);",
    ),
    "tables": (
        f"const int named[40] = int[]({TABLE}); int bare[40] = int[]({TABLE}); int edited[40] = int[]({TABLE});"
        "int at(int values[40], int n) { return values[n]; }",
        f"int local[40] = int[]({TABLE}); edited[id] = -1; show(named[id * 7] + bare[id + 9] + local[id + 30]);"
        "show(edited[1] + edited[id + 1] + bare[5] + at(named, id + 4) + at(bare, id + 5));",
    ),
    "jumps": (
        "int find(int n) { for (int i = 0; ; i++) { if (i * i >= n) return i; } }"
        "int sign_of(int n) { if (n > 0) { return 1; n++; } else return -1; return 7; }",
        "show(find(id * 9) + sign_of(id)); int total = 0;"
        "for (int i = 0; i < 20; i++) { switch (i % 4) { case 0: continue; case 1: total += i; case 2: break;"
        "default: total *= two; } if (i > 10 + id) break; int fresh; fresh = i; total += fresh; } show(total);"
        "int k = 0; do { k++; if (k == 2) continue; total--; } while (k < id + 2); while (k < id) k += 9;"
        "for (float t = 0.0; t < half_ * id; t += 0.25) total++; show(total + k);",
    ),
    "long chains": ("", f"show(id{' + two - id' * 400});"),
    "deep nesting": ("", f"show({'abs(1 - ' * 35}id{')' * 35}); {'if (id > 0) { ' * 19}show(1);{' }' * 19} "),
}

# GLSL leaves these results open. They must compile, and leave the value that is shown last alone.
UNDEFINED = {
    "division by zero": "int zero = 0; show(id / 0 + id % 0 + 1 / zero + 1 / 0);show(ivec4(id) / ivec4(1, 0, 2, two));",
    "no number": "show(sqrt(-1.0) + log(0.0) + 0.0 / 0.0 + half_); show(vec4(normalize(vec3(0.0)), pow(-1.0, 0.5)));"
    "show(inverse(mat2(0.0))[id & 1].x); const float wild[2] = float[](1.0 / 0.0, 1.0); show(wild[id & 1]);",
    "wide shifts": "uint far = 40u; int back = -1; show((id << far) + (id >> back) + (id << 33));"
    "show(ivec4(id) << uvec4(far, 50u, id, 0u));",
    "fields": "show(bitfieldExtract(id, 30, 9) + bitfieldInsert(id, 1, -1, 40)); show(ldexp(half_, 500));",
    "conversions": "show(int(1e30) + int(uint(-1.0)) + int(half_ * 1e30));",
    "indices": "int a[2] = int[](1, 2); int far = 9, back = -1, same = far; a[far] = a[back] + a[same]; a[id - 5] = 3;"
    "vec2 v = vec2(1); v[far] = v[id + 7]; mat2 m = mat2(1); m[id * 99][back] = 2.0; show(v.x + m[far].x + a[0]);",
    "missing return": "show(sometimes(id));",
}


@pytest.mark.parametrize("case", DEFINED)
def test_matches_the_native_driver(case):
    declarations, body = DEFINED[case]
    source = probes.shader([body], PRELUDE + declarations)
    for point in range(3):
        # The cases emit different counts for different points.
        single = source.replace("gl_PrimitiveIDIn", "gl_PrimitiveIDIn + first").replace(
            "flat out", "uniform int first;\nflat out"
        )
        np.testing.assert_array_equal(probes.ours(single, {"first": point}), probes.native(single, {"first": point}))


@pytest.mark.parametrize("case", UNDEFINED)
def test_undefined_results_are_harmless(case):
    declarations = PRELUDE + "int sometimes(int n) { if (n > 0) return n; }"
    source = probes.shader(["int kept = 40 + id; {", UNDEFINED[case], "} show(kept);"], declarations)
    assert probes.ours(source, count=3)[:, -1, 0].tolist() == [40, 41, 42]


MANY = range(100)
# The native driver gets these wrong: it too ignores conditions more than 80 deep.
MANY_JUMPS = {
    "else if": " else ".join(f"if (n == {k}) r = same({k});" for k in MANY),
    "return": "".join(f"int k{k} = same({k}); if (n == k{k}) return k{max(k - 1, 0)} + {min(k, 1)};" for k in MANY),
    "switch and break": "switch (n) {" + "".join(f"case {k}: r = same({k}); break;" for k in MANY) + "}",
    "switch and return": f"switch (n) {{ {''.join(f'case {k}: return {k};' for k in MANY)} }}",
    "continue": "for (int i = 0; i <= n / 999; i++) {"
    + "".join(f"if (n == {k}) {{ r = {k}; continue; }}" for k in MANY)
    + "r = 0; }",
}


@pytest.mark.parametrize("case", MANY_JUMPS)
def test_many_jumps_in_a_row(case):
    functions = f"""
        uniform sampler2D black;
        int same(int k) {{ return k + int(texelFetch(black, ivec2(k & 1), 0).x); }}
        int find(int n) {{ int r = -1; {MANY_JUMPS[case]} return r + same(0); }}"""
    uniforms = {"black": np.zeros((2, 2), "f4")}
    source = probes.shader(["bits = uvec4(find(id)); EmitVertex();"], functions)
    assert probes.ours(source, uniforms, len(MANY))[:, 0, 0].tolist() == list(MANY)
    fragment = f"#version 330\n{functions} out vec4 c; void main() {{ c = vec4(find(int(gl_FragCoord.x))) / 255.0; }}"
    picture = gsnb.Program(None, fragment=fragment).render(
        probes.SCREEN, uniforms, size=(len(MANY), 1), background=(0,) * 4
    )
    assert picture[0, :, 0].tolist() == list(MANY)


def test_an_index_past_a_uniform_array_stays_inside_it():
    source = probes.shader(
        ["show(near[id * 1000 - 1000]);"], PRELUDE + "uniform int before = 7, near[2] = int[](1, 1), after = 7;"
    )
    assert probes.ours(source, count=3)[:, 0, 0].tolist() == [1, 1, 1]


def test_uniform_layout():
    declarations = """
        struct Light { bool on; mat3x2 frame; uvec3 ids[2]; float power; };
        uniform Light lights[3]; uniform float grid[2][3]; uniform bvec2 flags;
        float total(Light light) { return light.on ? light.power + light.frame[2].y + light.ids[1].z : -1.0; }
    """
    body = "show(total(lights[id])); show(lights[id].frame[id][1]); show(int(lights[2].ids[id & 1][id]));"
    source = probes.shader([body, "show(grid[id & 1][id]); show(flags[id & 1]);"], PRELUDE + declarations)
    random = np.random.default_rng(0)
    lights = [
        {"on": on, "frame": random.random((2, 3)), "ids": random.integers(0, 99, (2, 3)), "power": random.random()}
        for on in (True, False, True)
    ]
    uniforms = {"lights": lights, "grid": random.random((2, 3)), "flags": (False, True)}
    np.testing.assert_array_equal(probes.ours(source, uniforms, 3), probes.native(source, uniforms, 3))


@pytest.mark.parametrize("packing", ["std430", "std140"])
def test_buffer_layout(packing):
    declarations = f"""
        struct Item {{ float a; vec3 b; float c; vec2 d[2]; mat2 e; mat3 f; float g[3]; }};
        layout({packing}, binding = 0) readonly buffer Store {{ float first; vec2 second; Item items[]; }};
        float total(Item item) {{ return item.a + item.d[1].y + item.f[2].z + item.g[2]; }}
    """
    reads = ["first", "second.y", "items[id].b[id]", "items[id].c", "items[1].e[id & 1].y", "items[id].g[id]"]
    lines = [f"show({read});" for read in [*reads, "total(items[id])", "items.length()"]]
    source = probes.shader(lines, PRELUDE + declarations)
    uniforms = {"Store": np.arange(4 + 4 * {"std430": 32, "std140": 48}[packing], dtype="f4")}
    np.testing.assert_array_equal(probes.ours(source, uniforms, 3), probes.native(source, uniforms, 3))


def test_large_tables_are_not_copied():
    declarations, body = DEFINED["tables"]
    declarations = re.sub(r"int edited.*", "", declarations)
    program = gsnb.Program(
        probes.shader([body.partition("edited")[0], "show(named[id] + bare[id] + local[id]);"], PRELUDE + declarations)
    )
    assert "array<i32, 40>" not in str(program.wgsl)


@settings(max_examples=50)
@given(
    st.lists(st.text(max_size=4) | st.sampled_from(["fn", "fn_", "x", "x_2", "gsnb_x", "__x", "vec2f"]), max_size=12)
)
def test_names_are_valid_and_distinct(wanted):
    names = Names()
    given_names = [(names.new_local if number % 2 else names.new_global)(name) for number, name in enumerate(wanted)]
    assert len(set(given_names)) == len(wanted)
    assert all(re.fullmatch(r"(?!gsnb|fn$|vec2f$)[A-Za-z][A-Za-z0-9_]*", name) for name in given_names)


def test_many_emits_after_loops_share_their_stores():
    """Five words a vertex, so that a store holds parts of two emits."""
    source = """layout(points) in; layout(points, max_vertices = 16) out; uniform int n = 3;
    void main() { for (int j = 0; j < 16; j++) {
        float sum = 0.0;
        for (int i = 0; i < n; i++) sum += float(i + j);
        gl_Position = vec4(j); gl_PointSize = sum; EmitVertex(); } }"""
    assert gsnb.Program(source).run(probes.points(2))["gl_PointSize"].tolist() == [3 * j + 3 for j in range(16)] * 2
