"""What the language's constructs compute, beside the native driver. Each case leaves its result in `r`."""

import numpy as np
import pytest

from tests.compiler import probes

SHARED = """
uniform int one = 1;
int counter = 10;
int next() { return ++counter; }
int later();
void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
void two(out int a, out int b) { a = 1; b = 2; }
void move(inout int index, out float value) { index += 1; value = 7.0; }
void narrow(out int value) { value = 3; }
int digits(int a, int b, int c) { return a * 10000 + b * 100 + c; }
int pick(int x) { return 1; }
int pick(float x) { return 2; }
int pick(vec2 x) { return 3; }
int pick(uint x, float y) { return 4; }
float widened() { return 5; }
float min(float a, float b, float c) { return a + b + c; }
int spoil(int values[2]) { values[0] = 9; return values[0] + values[1]; }
struct Inner { ivec2 v; float f[2]; };
struct Outer { Inner inner[2]; bool flag; };
Inner make(int x) { return Inner(ivec2(x, x + 1), float[](1.5, 2.5)); }
const int PRIMES[] = int[](2, 3, 5, 7, 11, 13);
const Inner FIXED = {{4, 5}, {6.0, 7.0}};
int derived = one * 3 + 1;
int later() { return counter *= 2; }
"""

CASES = {
    "operands from left to right": "r.x = digits(next(), next(), next()); r.y = next() - next() * next();",
    "increments": "int i = id; r.x = i++; r.y = ++i; r.z = i--; r.w = --i;",
    "increments of floats and matrices": "vec2 v = vec2(id); mat2 m = mat2(id); v++; --m; r = ivec4(v, m[1]);",
    "an index is evaluated once": (
        "int a[3] = int[](1, 2, 3), i = 0; a[i++] += 10; a[++i]++; r = ivec4(a[0], a[1], a[2], i);"
    ),
    "assignments are values": "int a, b; r.x = (a = b = id + 2) * 2; r.y = (a += 3); r.z = b;",
    "commas": "int a = id; r.x = (a++, a++, a * 2); for (int i = 0, j = 9; i < j; i++, j--) r.y += j;",
    "and stops early": "bool b = id > 1 && next() > 0; r = ivec4(b, counter, 0, 0);",
    "or stops early": "bool b = id > 1 || next() < 0 || next() > 0; r = ivec4(b, counter, id > 0 ^^ id > 2, 0);",
    "constant conditions stop early": "bool b = false && next() > 0; r = ivec4(b, true ? 1 : next(), counter, 0);",
    "only one side of a choice runs": "r.x = id == 1 ? next() : id == 2 ? later() : -1; r.y = counter;",
    "a choice converts": "r.x = int(10 * (id > 1 ? 1 : 2.5)); r.yz = (id > 0 ? make(1) : make(5)).v;",
    "a choice of no value": "int a = 1, b = 5; id > 1 ? swap(a, b) : two(a, b); r.xy = ivec2(a, b);",
    "precedence": "r = ivec4(1 + id * 3 << 1 | 1, id & 3 ^ 5 - 2 - 1, 20 / 2 / (id + 1) % 3, id < 2 == id > 0);",
    "unary operators": "r = ivec4(-id, ~id, +id - -id, !(id > 1));",
    "compound operators": "r = ivec4(40 + id); r.x %= 7; r.y <<= 2; r.z ^= 5; r.w /= 3; r.xy |= 64; r >>= 1u;",
    "out arguments in parts": "ivec3 v = ivec3(1, 2, 3); swap(v.x, v[id % 2 + 1]); r.xyz = v;",
    "an out index is fixed at the call": (
        "float a[3] = float[](0, 0, 0); int i = 0; move(i, a[i]); r = ivec4(a[0], a[1], i, 0);"
    ),
    "out arguments convert": "vec2 v = vec2(0); narrow(v[id % 2]); r.xy = ivec2(v);",
    "out arguments that are globals": "swap(counter, derived); r.xy = ivec2(counter, derived);",
    "arrays pass by value": "int a[2] = int[](id, 4); r.x = spoil(a); r.y = a[0];",
    "overloads": "r = ivec4(pick(id), pick(1.0), pick(ivec2(1)), pick(1, 2));",
    "an overload of a built-in": "r.x = int(min(5.0, float(id), 2.0)); r.y = int(widened());",
    "built-ins with out parameters": (
        "float w, x = id + 0.75; x = modf(x, w); int e; frexp(w + 8.0, e); r.xyz = ivec3(x * 4, w, e);"
    ),
    "swizzles of swizzles": "r = ivec4(1, 2, 3, 4); r.wzy.xy = r.xy; r.zx[id % 2] += 10;",
    "swizzles of scalars": "r.xyz = id.xxx; r.w = int((2.0).x);",
    "vectors from mixed parts": "r = ivec4(vec2(id + 0.5, -1.5), true, uvec3(7, 8, 9));",
    "vectors from matrices": "mat2 m = mat2(id, 2, 3, 4); r = ivec4(m) + ivec4(ivec3(m), int(m));",
    "matrices from pieces": "mat2x3 m = mat2x3(vec2(id, 2), vec3(3, 4, 5), 6); r = ivec4(m[0].xz, m[1].xz);",
    "matrices resized": (
        "mat4 m = mat4(mat2(id + 2)); mat3x2 n = mat3x2(m); r = ivec4(m[1][1], m[3][3], n[0].x, n[2].x);"
    ),
    "matrix algebra in place": (
        "vec2 v = vec2(id, 1); mat2 m = mat2(1, 2, 3, 4); v *= m; m *= m; r = ivec4(v, m[0] / 2);"
    ),
    "bools from numbers": "r = ivec4(bvec4(id, 0.5, 0u, -0.0));",
    "whole values compare": "r = ivec4(make(id) == make(1), int[](1, id) != int[](1, 2), vec2(id) == ivec2(2), 0);",
    "nested structs": (
        "Outer o = Outer(Inner[](make(1), make(3)), true); o.inner[id % 2].f[1] += 4; r.xy = o.inner[1].v; "
        "r.z = int(o.inner[1].f[1]);"
    ),
    "arrays of arrays": (
        "int[2] a[3] = {{1, 2}, {3, 4}, {5, 6},}; r = ivec4(a[id % 3][1], a.length(), a[0].length(), int[][](a[1], "
        "a[0])[1][0]);"
    ),
    "constant tables": "r = ivec4(PRIMES[id], PRIMES[PRIMES[1]], FIXED.v[id % 2], FIXED.f[1]);",
    "lengths": "mat3x2 m; r = ivec4(m.length(), m[0].length(), PRIMES.length(), gl_in.length());",
    "an array sized by its uses": "int a[]; a[3] = id; a[0] = 2; r.x = a[3] * a[0];",
    "constants that are only read-only": "const int k = id * 2; r.x = k + derived;",
    "scopes": "int x = id; { int x = x + 1; r.x = x; { float x = 2.5; r.y = int(x * 2); } } r.z = x;",
    "names that hide others": (
        "int Inner = 2; float mix = mix(0.0, 8.0, 0.5); int loop = 3, fn = 4; r = ivec4(Inner, mix, loop, fn);"
    ),
    "locals start afresh in each turn": "for (int i = 0; i < 3; i++) { int t = 1; t += i; r.x += t; }",
    "continue runs the step": (
        "for (int i = 0; i < 6; i += id > 1 ? next() % 2 + 1 : 1) { if (i == id) continue; r.x += i; }"
    ),
    "do runs once": "do r.x++; while (r.x < id);",
    "continue in a do tests the condition": (
        "int i = 0; do { if (i == 1) continue; r.x += 10; } while (++i < id); r.y = i;"
    ),
    "a condition with effects": "int i = id; while (i-- > 0) r.x += 2; r.y = i;",
    "a condition that declares": "int i = 0; while (bool more = i < id) { r.x += int(more); i++; }",
    "a step that reads what the condition declares": "for (int i = 0; bool more = i < id; i += int(more)) r.x++;",
    "switches fall through": (
        "switch (id) { case 0: r.x += 1; case 1: r.x += 10; break; default: r.x += 100; case 3: r.x += 1000; }"
    ),
    "labels share a body": (
        "switch (uint(id)) { case 0u: case 1u + 1u: r.x = 1; break; case 3u: if (one == 1) break; r.x = 2; "
        "default: r.y = 3; }"
    ),
    "a switch in a loop": (
        "for (int i = 0; i < 4; i++) { switch (i + id) { case 1: continue; case 2: break; default: r.y++; } r.x++; }"
    ),
    "a local shared by cases": "switch (id) { case 0: int t = 5; r.y = t; case 1: t = 2; r.x = t; }",
    "a case that changes the selector": (
        "int s = id; switch (s) { case 0: s = 1; if (one == 1) break; case 1: r.x = 7; }"
    ),
    "a long else-if chain": "for (int k = 0; k < 2; k++) { "
    + "".join(f"if (id * 7 + k == {i}) {{ r[k] = {i * i}; {'break;' * (i == 14)} }} else " for i in range(30))
    + "r[k] = -1; }",
    "a long sum": "r.x = " + " + ".join(f"id * {i} - one" for i in range(400)) + ";",
    "a deep index is still a place": "int a[2] = int[](0, 0); a["
    + "a[" * 30
    + "0"
    + "]" * 30
    + "] = id + 1; r.x = a[0];",
    "literals": "r = ivec4(0x1F + 017 + 0XaU, 1e2 + .5e1 + 5.f, 0xFFFFFFFF, -2147483648);",
}


def source(body):
    return probes.shader(["ivec4 r = ivec4(0);", f"{{ {body} }}", "bits = uvec4(r); EmitVertex();"], SHARED)


@pytest.mark.parametrize("name", CASES)
def test_matches_the_native_driver(name):
    text = source(CASES[name])
    np.testing.assert_array_equal(probes.ours(text, count=6).view("i4"), probes.native(text, count=6).view("i4"))


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("int i = 3; r.x = digits(i, i++, i);", 3_03_04),
        ("r.x = digits(counter, next(), counter);", 10_11_11),
        ("r.x = digits(counter, later(), counter);", 10_20_20),
        ("int a = 1; r.x = a + (a = 5);", 6),
        ("int b[2] = int[](0, 7); r.x = (b[b[0]] = 1);", 1),
    ],
)
def test_an_operand_is_read_before_a_later_one_changes_it(statements, expected):
    # The specification evaluates arguments from left to right. Mesa reads a plain variable last, so it is no oracle.
    assert probes.ours(source(statements))[0, 0, 0] == expected
