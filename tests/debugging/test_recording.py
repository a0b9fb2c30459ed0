from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gsnb
from gsnb.lang import emit, vec3
from gsnb.schedule.debugging import MOST_STEPS
from tests.fuzz.generator import generate

POINTS = "layout(points) in; layout(points, max_vertices = 4) out;\n"
# Point n is at (n, 1, 2).
ROW = gsnb.Primitives({"positions": np.arange(6.0)[:, None] * (1, 0, 0) + (0, 1, 2)}, topology="points")


def main(body, top=""):
    return gsnb.Program(f"{POINTS}{top}\nvoid main() {{ {body} }}")


def test_a_step_follows_each_simple_statement_and_condition():
    program = gsnb.Program(
        POINTS
        + """float twice(float x) {
            float unused = x - 1.0;
            return 2.0 * x;
        }
        void main() {
            float sum = 0.0;
            for (int i = 0; i < 2; i++) {
                if (i == 0)
                    continue;
                sum += twice(gl_in[0].gl_Position.x);
            }
        }"""
    )
    trace = program.trace(ROW, primitive=3)
    steps = trace.steps
    assert not len(trace) and {step.stage for step in steps} == {"geometry"}
    assert [step.line for step in steps] == [7, 8, 8, 9, 10, 8, 8, 9, 3, 4, 11, 8, 8]
    assert [step.result for step in steps if step.line == 9] == [True, False]
    inner = steps[9]
    assert (inner.stack, inner.result) == (("main", "twice"), 6)
    assert (inner.variables["x"], inner.variables["unused"], "sum" in inner.variables) == (3, 2, False)
    assert (inner.frames[0].span.line, inner.frames[0].variables["i"]) == (11, 1)
    assert [step.variables["sum"] for step in steps if len(step.stack) == 1] == [0] * 8 + [6] * 3
    assert "i" not in steps[0].variables


def test_every_kind_of_name_in_both_stages():
    vertex = """in vec3 position; out Data { vec3 p; float unread; } data; float count;
        void main() { count += 1.0; data.p = position; data.unread = 7.0; gl_Position = vec4(position, 1); }"""
    geometry = """layout(triangles, invocations = 2) in; layout(points, max_vertices = 1) out;
        in Data { vec3 p; float unread; } data[]; uniform mat2 m; uniform sampler2D unbound; const int K = 3;
        struct S { int a; vec2 b[2]; }; void set(out S s) { s.a = 5; s.b[1].y = 2.0; }
        void main() { float x = 1.0; { bool x = true; } S s; set(s);
            gl_Position = gl_in[1].gl_Position; EmitVertex(); }"""
    data = gsnb.Primitives({"positions": np.arange(18.0).reshape(6, 3)})
    steps = gsnb.Program(geometry, vertex=vertex).trace(data, {"m": [[1, 2], [3, 4]]}, 1).steps
    assert [(step.stage, step.run) for step in steps] == [
        *(("vertex", corner) for corner in range(3) for _ in range(4)),
        *(("geometry", invocation) for invocation in range(2) for _ in range(8)),
    ]
    assert steps[8].variables["count"] == 1 and steps[8].variables["data"]["unread"] == 0
    assert_allclose(steps[9].variables["data"]["p"], (15, 16, 17))
    assert steps[13].variables["x"] is True
    last = steps[-1].variables
    assert (last["x"], last["K"], last["s"]["a"], last["unbound"]) == (1, 3, 5, "a texture")
    assert_allclose(last["s"]["b"], [(0, 0), (0, 2)])
    assert_allclose(last["m"], [[1, 2], [3, 4]])
    assert_allclose([each["unread"] for each in last["data"]], [7, 7, 7])
    assert_allclose([last["gl_Position"], last["gl_in"][1]["gl_Position"]], [(12, 13, 14, 1)] * 2)
    assert [step.emits for step in steps[18:21]] == [0, 1, 1]


def test_an_unread_input_that_does_not_fit_is_left_out():
    program = gsnb.Program(
        POINTS + "in int c[]; void main() { float x = 1.0; }", vertex="out vec3 c; void main() { c = vec3(1); }"
    )
    assert program.trace(ROW).steps[-1].variables == {"x": 1}


@pytest.mark.parametrize("seed", range(2))
def test_a_long_array_has_its_value_at_every_step_in_any_order(seed):
    random = np.random.default_rng(seed)
    places = random.integers(0, 50, 30)
    body = "vec2 a[50]; for (int i = 0; i < 30; i++) {\na[places[i]].y += float(i); }"
    steps = [s for s in main(body, "uniform int places[30];").trace(ROW, {"places": places}).steps if s.line == 4]
    for turn in random.permutation(30):
        expected = np.bincount(places[: turn + 1], np.arange(turn + 1), 50)
        assert_allclose(steps[turn].variables["a"], expected[:, None] * (0, 1))


def test_switch_do_and_while():
    body = """int n = 0;
        do { n++; if (n < 2) continue; }
        while (n < 2);
        switch (n) { case 1: int k = 4;
        case 2: k = 5;
        default: break; }
        while (n > 1) n--;"""
    steps = main(body).trace(ROW).steps
    assert [step.line for step in steps] == [3, 4, 4, 4, 5, 4, 4, 5, 6, 7, 8, 9, 9, 9]
    assert steps[9].variables["k"] == 5


LANGUAGES = {
    "hlsl": """struct V { float4 p : SV_Position; };
        float twice(float x) { return 2 * x; }
        [maxvertexcount(1)] void main(point V v[1], inout PointStream<V> s) { V o = v[0];
            float y = twice(o.p.x);
            PRINT
            s.Append(o); }""",
    "cg": """// Cg
        float twice(float x) { return 2 * x; }
        POINT POINT_OUT void main(AttribArray<float4> p : POSITION) { float4 o = p[0];
            float y = twice(o.x);
            PRINT
            emitVertex(o : POSITION); }""",
    "wgsl": """struct V { @builtin(position) p: vec4f }
        fn twice(x: f32) -> f32 { return 2 * x; }
        @geometry(points, points) @max_vertices(1) fn main(v: array<V, 1>) { let o = v[0];
            let y = twice(o.p.x);
            PRINT
            emit(o); }""",
    "glsl": POINTS
    + """float twice(float x) { return 2.0 * x; }
        void main() { gl_Position = gl_in[0].gl_Position;
            float y = twice(gl_Position.x);
            PRINT
            EmitVertex(); }""",
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_steps_and_prints_and_a_run_pays_nothing(language):
    printing = 'if (sin(y) < 2) { printf("y is %.1f // %d%%\\n", y * y + 0.5, 3); }'
    program, plain = (gsnb.Program(LANGUAGES[language].replace("PRINT", t), language=language) for t in (printing, ""))
    trace = program.trace(ROW, primitive=2)
    assert [step.line for step in trace.steps] == [3, 2, 4, 5, 5, 6]
    assert [step.stack for step in trace.steps[:3]] == [("main",), ("main", "twice"), ("main",)]
    assert (trace.steps[1].variables["x"], trace.steps[-1].variables["y"]) == (2, 4)
    assert trace.printed == ["y is 16.5 // 3%"]
    assert program.wgsl_passes == plain.wgsl_passes


def test_formats():
    body = r"""debugPrintfEXT("%v3f|%5.1e|%x|%u|%03d|%d", gl_in[0].gl_Position.xyz, 1500.0, -1, 7u, true, 0.5);
        printf("\"a\"\tb\n%g", mat2(1, 2, 3, 4)); int i = 0; printf("%d %i", i++, i); printf("%d", i);"""
    assert main(body, "#extension GL_EXT_debug_printf : require").trace(ROW).printed == [
        "0.000000, 1.000000, 2.000000|1.5e+03|ffffffff|7|001|0.5",
        '"a"\tb',
        "(1, 3), (2, 4)",
        "0 1",
        "1",
    ]


def test_a_run_keeps_the_effects_of_what_is_printed():
    body = 'float x = 1.0; printf("%f", x++); gl_Position = vec4(x); EmitVertex();'
    assert main(body).run(ROW)["gl_Position"][0, 0] == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('printf("%f %f", 1.0)', "a place for 2 value"),
        ('printf("%s", 1.0)', "'%s' prints nothing"),
        ("printf(1.0)", "takes a string and then values"),
        ('printf("%f", y)', "'y' is not declared"),
        ('sin("a")', "no strings"),
    ],
)
def test_a_wrong_printf_is_reported_when_compiling(call, message):
    with pytest.raises(gsnb.ShaderError, match=message):
        main(f"{call};")


@dataclass
class Range:
    low: float
    high: float


def widened(span, by):
    span.high += by
    return span.high - span.low


def test_python():
    @gsnb.vertex_shader
    def lifted(vertex):
        print("vertex", vertex.index)
        return vertex.position + vec3(0, 0, 1)

    @gsnb.geometry_shader(input="points", output="points")
    def stepping(point, by=0.1):
        span, sizes, best = Range(0, point.position.x), [1, 2.5], None
        for turn in range(2):
            sizes[turn] = widened(span, by)
            if sizes[turn] > 3.15:
                best = turn
        print(f"{best=} of {sizes[0]:.2f}", by, sep="; ", end=" ")
        print(point.position, (1, True, "a"))

    trace = gsnb.Program(stepping, vertex=lifted).trace(ROW, primitive=3)
    assert trace.printed == ["vertex 3", "best=1 of 3.10; 0.1 [3.0, 1.0, 3.0] (1, True, 'a')"]
    words = [step.span.line_text.split()[0] for step in trace.steps]
    turn = ["for", "span.high", "return", "sizes[turn]", "if"]
    assert words[1:-2] == ["return", "span,", *turn, *turn, "best"]
    assert trace.steps[4].stack == ("stepping", "widened") and trace.steps[4].frames[0].variables["turn"] == 0
    first, last = trace.steps[2].variables, trace.steps[-1].variables
    assert (first["span"], first["sizes"], first["best"]) == ({"low": 0, "high": 3}, [1, 2.5], None)
    assert list(last) == ["point", "by", "span", "sizes", "best", "turn"] and last["best"] == 1
    assert_allclose([*last["sizes"], *last["point"][0]["position"]], [3.1, 3.2, 3, 1, 3], rtol=1e-6)


def test_print_in_python_costs_a_run_nothing():
    def shader(is_loud):
        @gsnb.geometry_shader(input="points", output="points")
        def quiet(point):
            if is_loud and point.position.x > 1:
                print(f"{point.position.y * 2}", point.normal)
            emit(point.position)

        return quiet

    assert shader(True).wgsl_passes == shader(False).wgsl_passes


def test_a_recording_stops_at_its_bound_and_printing_goes_on():
    trace = main('float x = 0.0; for (int i = 0; i < 30000; i++) x += 1.0; printf("%g", x);').trace(ROW)
    assert MOST_STEPS - 3 < len(trace.steps) <= MOST_STEPS
    assert (trace.recording.is_complete, trace.printed) == (False, ["30000"])
    assert trace.steps[-1].variables["x"] == len(trace.steps) // 3


def test_steps_have_the_uniforms_as_they_were_when_the_trace_was_made():
    given = {"v": np.ones(2)}
    trace = main("vec2 w = v;", "uniform vec2 v;").trace(ROW, given)
    given["v"][:] = 5
    assert_allclose(trace.steps[0].variables["w"], (1, 1))


def test_steps_have_the_arrays_in_a_tuple_as_they_were_too():
    given = {"v": (np.ones(2), np.ones(2))}
    trace = main("vec2 w = v[1];", "uniform vec2 v[2];").trace(ROW, given)
    given["v"][1][:] = 5
    assert_allclose(trace.steps[0].variables["w"], (1, 1))


def test_a_step_says_what_went_wrong_in_it():
    steps = main("float a, b = 0.0;\nif (a > 0.0) b = 1.0;\nb = b / b;").trace(ROW).steps
    assert [[each.kind for each in step.findings] for step in steps] == [[], ["unset"], ["nan"]]
    assert [binding.name for binding in steps[0].frames[0].bindings() if binding.is_unset] == ["a"]


def test_bundled_includes_are_stepped_over_and_the_users_own_into(tmp_path):
    (tmp_path / "own.glsl").write_text('#include "hash.glsl"\nfloat own(uint n) { return random(n); }')
    text = POINTS + '#include "own.glsl"\nvoid main() { float x = own(1u); }'
    steps = gsnb.Program(text, include_dirs=[tmp_path]).trace(ROW).steps
    assert [(step.span.file, step.line) for step in steps] == [("own.glsl", 2), (None, 3)]
    assert 0 < steps[0].result == steps[1].variables["x"] < 1


@pytest.mark.parametrize("seed", (0, 2, 3))
def test_the_steps_of_a_random_shader_have_the_values_that_it_emits(seed):
    sample = generate(seed)
    trace = gsnb.Program(sample.geometry, vertex=sample.vertex).trace(sample.data, sample.uniforms[0], 1)
    emitting = [after for before, after in pairwise(trace.steps) if after.emits > before.emits]
    assert len(emitting) == len(trace)
    for name, values in trace.outputs.items():
        assert [np.asarray(step.variables[name]).tolist() for step in emitting] == values.tolist()
