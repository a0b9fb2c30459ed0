"""What a driver would get wrong or take minutes over is refused, and what is just inside the limits is right."""

import bisect

import numpy as np
import pytest

import gsnb
from gsnb.compiler.front import limits
from tests.compiler import probes
from tests.devices import is_swiftshader
from tests.runtime.variants import runner

# A texture keeps a driver from turning branches into selects.
SAME = "uniform sampler2D black; int same(int k) { return k + int(texelFetch(black, ivec2(k & 1), 0).x); }\n"
BLACK = {"black": np.zeros((2, 2), "f4")}
LEVELS = {
    "branches": "if (n > {0}) {{ r = same({0}) + 1; INNER }}",
    "loops": "for (int i = 0; i < min(n - {0}, 1); i++) {{ r = same({0}) + 1; INNER }}",
    "returns": "if (n <= {0}) return; r = same({0}) + 1; INNER",
    "switches": "switch (int(n > {0})) {{ case 0: break; default: r = same({0}) + 1; INNER }}",
}


def skip_on_swiftshader():
    if is_swiftshader():
        pytest.skip("SwiftShader takes too long to compile a kernel with this many loops")


def nested(kind, levels):
    """Declares `level0(n)`, which sets `r` to min(n, levels). Each function holds three levels, and calls the next."""
    functions = [f"void level{levels}(int n) {{}}"]
    for first in reversed(range(0, levels, 3)):
        last = min(first + 3, levels)
        body = f"level{last}(n);"
        for level in reversed(range(first, last)):
            body = LEVELS[kind].format(level).replace("INNER", body)
        functions.append(f"void level{first}(int n) {{ {body} }}")
    return SAME + "int r;\n" + "\n".join(functions)


def fragment(declarations, body):
    return f"{declarations}\nout vec4 c; void main() {{ int id = int(gl_FragCoord.x); {body} c = vec4(r) / 255.0; }}"


def drawn(source, count, uniforms=None):
    return gsnb.Program(None, fragment=source).render(probes.SCREEN, uniforms, size=(count, 1))[0, :, 0].tolist()


def deepest(kind):
    def is_refused(levels):
        try:
            gsnb.Program(None, fragment=fragment(nested(kind, levels), "level0(id);"))
        except gsnb.ShaderError as error:
            assert "counted through the calls" in error.message and error.span.line_text.startswith("void level")
            return True
        return False

    levels = bisect.bisect_left(range(100), True, key=is_refused) - 1
    assert 12 <= levels <= limits.BRANCH_NESTING
    return levels


@pytest.mark.parametrize("kind", LEVELS)
def test_the_deepest_nesting_that_is_accepted_is_right(kind):
    levels = deepest(kind)
    declarations, expected = nested(kind, levels), [*range(levels + 1), levels]
    assert drawn(fragment(declarations, "level0(id);"), len(expected), BLACK) == expected

    if kind == "loops":
        skip_on_swiftshader()
    # The emit lies deepest, and the loop over invocations adds to the kernel's own levels.
    declarations = declarations.replace("(int n) {}", "(int n) { bits = uvec4(r); EmitVertex(); }")
    source = probes.shader(["level0(id);"], declarations).replace("(points) in", "(points, invocations = 40) in")
    output = gsnb.Program(source).run(probes.points(len(expected)), BLACK)
    assert output["bits"][:, 0].tolist() == [levels] * 80


def doubling(body, times):
    steps = "".join(f"void f{k + 1}() {{ f{k}(); f{k}(); }}\n" for k in range(times))
    return f"uniform int n; float x; void f0() {{ {body} }}\n{steps}", f"f{times}();"


@pytest.mark.parametrize(
    ("declarations", "body", "message"),
    [
        (*doubling("", 30), "operations"),
        (*doubling("for (int i = 0; i < n; i++) x += x;", 8), "loops"),
        (*doubling("EmitVertex();" * 40, 5), "places that emit"),
        (*doubling("float a[100]; a[n] = x; x = a[1];", 5), "numbers in arrays"),
        ("", "float a[3000]; a[id] = 1.0;", "numbers in arrays"),
        ("vec4 a[600];", "a[id].x = 1.0;", "numbers in arrays"),
        ("uniform float u[3000];", "float a[3000] = u; a[id] = 1.0;", "numbers in arrays"),
    ],
)
def test_what_would_take_minutes_is_refused_at_a_line(declarations, body, message):
    with pytest.raises(gsnb.ShaderError, match=message) as caught:
        gsnb.Program(probes.shader([body], declarations))
    assert caught.value.line


def test_arrays_that_never_change_are_not_held_to_the_limit():
    count = limits.ARRAY_SCALARS + 1
    declarations = f"""
        uniform int given[{count}]; int table[] = int[]({", ".join(map(str, range(count)))});
        int pick(int values[{count}], int k) {{ return values[k]; }}"""
    source = probes.shader(
        [f"int copy[{count}] = given; bits.x = pick(copy, id) + table[id]; EmitVertex();"], declarations
    )
    assert probes.ours(source, {"given": np.arange(count) * 10}, 3)[:, 0, 0].tolist() == [0, 11, 22]


def test_many_loops_in_a_row_compile():
    """Without `Writer.shielded`, lavapipe would take days over these."""
    declarations = "uniform int n = 2; int more(int r) { for (int i = 0; i < n; i++) r += i; return r; }"
    body = "int r = n;" + "r = more(r);" * 32
    assert drawn(fragment(declarations, body), 1) == [34]
    skip_on_swiftshader()
    assert probes.ours(probes.shader([body, "bits.x = r; EmitVertex();"], declarations))[0, 0, 0] == 34


@pytest.mark.parametrize("variant", ["default", "counted"])
def test_a_large_array_is_zero_for_every_primitive_and_turn(variant):
    body = """
        seen[id % 3] += 1;
        for (int turn = 0; turn < n; turn++) { int fresh[260]; fresh[id % 5] += 1; bits.y += fresh[id % 5]; }
        bits.x = seen[0] + seen[1] + seen[2];
        EmitVertex();"""
    program = gsnb.Program(probes.shader([body], "uniform int n = 3; int seen[260];"))
    assert np.unique(runner(program, variant)(probes.points(3000))["bits"][:, :2], axis=0).tolist() == [[1, 3]]


def test_an_array_that_a_function_only_reads_is_not_copied_and_one_that_changes_is():
    declarations = """
        int shared_[4];
        int at(int a[4], int k) { return a[k]; }
        int through(int a[4], int k) { return at(a, k); }
        int spoil(int a[4], int k) { a[k] = 0; return a[0]; }
        int after(int a[4], int k) { shared_[k] = 0; return a[k]; }
        int both(int a[4], inout int b[4], int k) { b[k] = 0; return a[k]; }"""
    body = """
        int own[4]; own[id] = 1; shared_[id] = 2;
        int r = spoil(own, id); r += through(own, id); r += through(shared_, id); r += 10 * after(shared_, id);
        r += 100 * both(own, own, id);"""
    source = fragment(declarations, body)
    assert drawn(source, 4) == [123] * 4
    assert "(a: ptr<function" in gsnb.Program(None, fragment=source).wgsl_passes["draw"]


@pytest.mark.parametrize("index", ["id * 100000 + 4", "-1 - id", "int(0x7fffffff) - id"])
def test_an_index_out_of_range_touches_no_other_variable_or_primitive(index):
    body = f"""
        int before = id, list[4], after = id; ivec3 v; mat2 m; int k = id % 2 == 1 ? {index} : 0;
        list[k] = 7; v[k] = 7; m[k][k] = 7.0; wide[k] = 7; gl_Position = gl_in[k].gl_Position;
        bits = uvec4(before, after, list[0] + v.x + wide[0] + int(m[0][0]), id);
        EmitVertex();"""
    bits = probes.ours(probes.shader([body], "flat out int wide[2];"), count=2000)[:, 0]
    assert (bits[:, [0, 1, 3]] == np.arange(2000)[:, None]).all()
    assert (bits[::2, 2] == 28).all()
