"""Each plan against the native driver's transform feedback."""

import numpy as np
import pytest
import wgpu
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb.runtime.device import get_device
from gsnb.runtime.expansion.inputs import output_inputs
from gsnb.runtime.expansion.runner import Expansion
from gsnb.runtime.expansion.tuning import CPU_TUNING, GPU_TUNING
from gsnb.runtime.staging import Staging
from tests import oracle
from tests.devices import sine_tolerance
from tests.runtime.variants import VARIANTS, runner, tuned
from tests.workloads import WORKLOADS

POINT_VERTEX = "#version 330\nin vec3 position;\nvoid main() { gl_Position = vec4(position, 1.0); }"
BY_NAME = {workload.name: workload for workload in WORKLOADS}


def points(count):
    return gsnb.Primitives({"positions": np.random.default_rng(0).random((count, 3))}, topology="points")


def shader(body, output="triangle_strip", most=16, declarations="", layout="points"):
    return (
        f"#version 400\nlayout({layout}) in;\nlayout({output}, max_vertices = {most}) out;\n{declarations}\n"
        f"void at(float x) {{ gl_Position = gl_in[0].gl_Position + vec4(x, x * x, 0, 0); EmitVertex(); }}\n"
        f"void main() {{ {body} }}"
    )


def check(source, data, uniforms):
    output = gsnb.Program(source, vertex=POINT_VERTEX).run(data, uniforms)
    oracle.assert_same(output, oracle.capture(source, POINT_VERTEX, data, uniforms))
    assert len(np.unique(output.indices)) == output.vertex_count, "a stored vertex is in no primitive"


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_workloads_match_native_and_get_their_plan(workload):
    case = workload.make(700)
    program = case.program()
    output = program.run(case.data, case.uniforms)
    assert program.plan.kind == workload.kind
    assert len(output) > 0
    expected = oracle.capture(case.geometry, case.vertex, case.data, case.uniforms, output.keys(), **case.options)
    oracle.assert_same(output, expected, atol=1e-3)


@pytest.mark.parametrize("variant", list(VARIANTS)[1:])
@pytest.mark.parametrize("name", ["tessellation, uniform level 6", "six invocations", "blades of 2 to 16 triangles"])
def test_every_way_of_running_gives_the_same(name, variant):
    case = BY_NAME[name].make(700)
    program = case.program()
    expected, output = program.run(case.data, case.uniforms), runner(program, variant)(case.data, case.uniforms)
    oracle.assert_same(output, {key: expected[key][expected.indices] for key in expected})
    np.testing.assert_array_equal(output.source, expected.source)
    assert (len(output.parts) > 1) == ("small parts" in variant)


@settings(max_examples=12)
@given(
    events=st.text("vvve", max_size=14),
    output=st.sampled_from(["points", "line_strip", "triangle_strip"]),
    most=st.integers(1, 12),
)
def test_any_order_of_emits_and_strip_ends(events, output, most):
    """max_vertices is applied here, since drivers differ on emits past it."""
    lines = [f"at({index}.0);" if event == "v" else "EndPrimitive();" for index, event in enumerate(events)]
    cut = next((index for index in range(len(events)) if events[: index + 1].count("v") > most), len(events))
    program = gsnb.Program(shader("".join(lines), output, most), vertex=POINT_VERTEX)
    data = points(5)
    expected = oracle.capture(shader("".join(lines[:cut]), output, most), POINT_VERTEX, data) if "v" in events else None
    for variant in ("default", "counted", "counted, own indices, GPU shape"):
        result = runner(program, variant)(data)
        assert result.dropped == 5 * max(events.count("v") - most, 0)
        assert result.stranded + result.vertex_count == 5 * min(events.count("v"), most)
        if expected:
            oracle.assert_same(result, expected)


@pytest.mark.parametrize(
    ("body", "form"),
    [
        ("at(0); at(1); at(2); EndPrimitive(); at(2); at(1); at(3);", "straight"),
        ("for (int i = 0; i < n; i++) at(i); EndPrimitive(); at(9);", "table"),
        (
            "float x = gl_in[0].gl_Position.z; for (int i = 0; i < n; i++) at(x *= 1.5); EndPrimitive(); at(9);",
            "sequence",
        ),
        ("for (int i = 0; i < n; i++) { if (gl_in[0].gl_Position[i % 3] < 0.3) EndPrimitive(); at(i); }", "counted"),
        ("for (int i = 0; i < n; i++) { if (i == 4) return; if (i == 1) continue; at(i); }", "table"),
        ("switch (n) { case 6: at(0); at(5); default: at(1); at(2); break; case 2: at(3); }", "table"),
    ],
)
def test_forms(body, form):
    source = shader(body, declarations="uniform int n;")
    assert gsnb.Program(source).plan.form == form
    for n in (0, 2, 6):
        check(source, points(40), {"n": n})


def test_equal_emits_are_stored_once():
    for name, level in (("tessellation, fixed level 4", 4), ("tessellation, uniform level 6", 6)):
        case = BY_NAME[name].make(100)
        output = case.program().run(case.data, case.uniforms)
        assert output.vertex_count == len(case.data) * (level + 1) * (level + 2) // 2


def test_no_slider_builds_a_pipeline(monkeypatch):
    cases = [BY_NAME[name].make(300) for name in ("tessellation, uniform level 6", "blades of 2 to 16 triangles")]
    programs = [case.program() for case in cases]
    for program, case in zip(programs, cases, strict=True):
        program.run(case.data, case.uniforms)
    monkeypatch.setattr(type(get_device()), "create_shader_module", lambda *_, **__: pytest.fail("compiled"))
    counts = [len(programs[0].run(cases[0].data, cases[0].uniforms | {"level": level})) for level in (1, 2, 5)]
    assert counts == [len(cases[0].data) * level**2 for level in (1, 2, 5)]
    assert len(programs[1].run(cases[1].data, cases[1].uniforms | {"cut": 0.0})) == 2 * 300


def test_counts_follow_their_uniforms_through_good_and_bad_guesses():
    case = BY_NAME["points culled to 50%"].make(30_000)
    program, xs = case.program(), case.data.positions[:, 0]
    for cut, k in [(0.5, 0), (0.5, 1), (0.505, 1), (0.9, 1), (0.1, 1), (0, 1), (0, 2), (0.3, 2), (0.301, 3)]:
        output = program.run(case.data, case.uniforms | {"cut": cut, "k": k})
        kept = np.flatnonzero(xs < np.float32(cut))
        np.testing.assert_array_equal(output.source, kept)
        np.testing.assert_allclose(output.positions[:, 1], case.data.positions[kept, 1] / 2 + k, rtol=1e-6)


@pytest.mark.parametrize("variant", ["default", "counted, own indices, GPU shape", "small parts"])
def test_indices_are_shared_only_while_the_counts_stay(variant):
    case = BY_NAME["blades of 2 to 16 triangles"].make(700)
    run, uniforms = runner(case.program(), variant), dict(case.uniforms)
    last = run(case.data, uniforms)
    for name in ("k", "k", "cut", "k", "cut", "cut", "k"):
        uniforms[name] *= 0.99
        output = run(case.data, uniforms)
        assert (output.parts[0].indices is last.parts[0].indices) == (name == "k")
        oracle.assert_same(output, oracle.capture(case.geometry, case.vertex, case.data, uniforms), atol=2e-3)
        last = output


@pytest.mark.parametrize("output", ["line_strip", "triangle_strip"])
@pytest.mark.parametrize("length", ["clamp(int(share * longest), 0, 9)", "int(share * longest)"])
def test_strips_of_any_length_from_loops(output, length):
    """A CPU stores these indices at each strip's end, in vectors that reach into the next strip."""
    strip = f"for (int i = 0; i < {length}; i++) at(i); EndPrimitive();"
    body = "".join(f"{{ float share = gl_in[0].gl_Position.{axis}; {strip} }}" for axis in "xyz")
    source, data = shader(body, output, 27, "uniform float longest;"), points(3000)
    program = gsnb.Program(source, vertex=POINT_VERTEX)
    tunings = [tuned(CPU_TUNING, busy_threads=50, part_bytes=size) for size in (1 << 26, 1 << 16)]
    by_strip = [Expansion(program.compiled, tuning) for tuning in tunings]
    by_vertex = Expansion(program.compiled, tuned(GPU_TUNING, part_bytes=1 << 26))
    for uniforms in ({"longest": longest} for longest in (3.2, 5, 9.9)):
        expected = oracle.capture(source, POINT_VERTEX, data, uniforms)
        turned = by_vertex.run(by_vertex.prepare(data, uniforms, 1, provoking="first")).indices
        for expansion in by_strip:
            oracle.assert_same(expansion.run(expansion.prepare(data, uniforms, 1)), expected)
            first = expansion.run(expansion.prepare(data, uniforms, 1, provoking="first"))
            np.testing.assert_array_equal(first.indices, turned)


def test_storing_indices_takes_none_of_a_shaders_turns():
    body = "for (int i = 0; i < int(gl_in[0].gl_Position.x); i++) if (i % 4 == 0) at(i);"
    data = gsnb.Primitives({"positions": [(59_000, 0, 0)] * 2}, topology="points")
    output = gsnb.Program(shader(body, most=16_000)).run(data)
    np.testing.assert_array_equal(output.indices[:, 2], np.arange(2 * 14_750).reshape(2, -1)[:, 2:].ravel())


@pytest.mark.parametrize("most", [2047, 2048])
def test_the_longest_short_record_and_the_shortest_long_one(most):
    source = shader(f"for (int i = gl_PrimitiveIDIn; i < {most}; i++) at(i);", "points", most)
    output = gsnb.Program(source).run(points(3))
    assert np.bincount(output.source).tolist() == [most, most - 1, most - 2]
    np.testing.assert_allclose(output.positions[-1, 0], points(3).positions[2, 0] + most - 1, rtol=1e-6)


@pytest.mark.parametrize("name", ["sprites", "tessellation, uniform level 6", "blades of 2 to 16 triangles"])
def test_a_later_run_never_changes_an_earlier_output(name):
    case = BY_NAME[name].make(200)
    program = case.program()
    first, buffers = program.run(case.data, case.uniforms), program.run(case.data, case.uniforms).buffers
    for k in (1.0, 2.0, 3.0):
        program.run(case.data, case.uniforms | {"k": k})
    expected = oracle.capture(case.geometry, case.vertex, case.data, case.uniforms, **case.options)
    oracle.assert_same(first, expected)
    size = 4 * first.vertex_count * first.layout.stride
    read = get_device().queue.read_buffer
    assert read(buffers["vertices"], 0, size) == read(first.buffers["vertices"], 0, size)
    assert buffers["vertices"].usage & wgpu.BufferUsage.VERTEX
    assert buffers["indices"].usage & wgpu.BufferUsage.INDEX


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_memory_follows_the_real_output(workload):
    case = workload.make(60_000 if "5%" in workload.name else 6000)
    output = case.program().run(case.data, case.uniforms)
    exact = 4 * output.vertex_count * sum(field.words for field in output.layout.fields) + output.indices.nbytes
    assert sum(buffer.size for buffer in output.buffers.values()) <= 1.5 * exact + 8192


def test_instances_and_primitive_numbers():
    vertex = """#version 330
        in vec3 position; in float lift; flat out ivec2 ids;
        void main() { gl_Position = vec4(position, lift); ids = ivec2(gl_VertexID, gl_InstanceID); }"""
    source = shader(
        "id = ivec4(ids[1], gl_PrimitiveIDIn, gl_InvocationID); if (gl_PrimitiveIDIn != 1) at(0);",
        "points",
        1,
        "flat in ivec2 ids[]; flat out ivec4 id;",
        "lines, invocations = 2",
    )
    data = gsnb.Primitives(points(6).attributes, [5, 3, 1, 0], "line_strip", per_instance={"lift": [1.0, 2.0, 3.0]})
    output = gsnb.Program(source, vertex=vertex).run(data, instances=3)
    assert output["id"].tolist() == [
        [corner, instance, primitive, invocation]
        for instance in range(3)
        for primitive, corner in ((0, 3), (2, 0))
        for invocation in range(2)
    ]
    assert output["gl_Position"][:, 3].tolist() == [1] * 4 + [2] * 4 + [3] * 4
    np.testing.assert_array_equal(output.source, output["id"][:, 2])
    np.testing.assert_array_equal(output.source_instance, output["id"][:, 1])


def test_streams():
    source = """#version 400
        layout(points) in; layout(points, max_vertices = 2) out;
        layout(stream = 0) out float low; layout(stream = 1) out vec2 high;
        void main() {
            vec4 p = gl_in[0].gl_Position;
            low = p.y; high = p.yz;
            if (p.x < 0.4) EmitStreamVertex(0); else EmitStreamVertex(1);
        }"""
    data = points(50)
    output = gsnb.Program(source, vertex=POINT_VERTEX).run(data)
    oracle.assert_same(output, oracle.capture(source, POINT_VERTEX, data, names=("low",)))
    oracle.assert_same(output.stream(1), oracle.capture(source, POINT_VERTEX, data, names=("high",), stream=1))
    with pytest.raises(gsnb.Error, match="no stream 2"):
        output.stream(2)


@pytest.mark.parametrize("variant", ["default", "small parts"])
def test_an_output_feeds_the_next_run_without_being_read(variant, monkeypatch):
    first = BY_NAME["sprites"].make(2000)
    sprites = runner(first.program(), variant)(first.data, first.uniforms)
    source = shader(
        "for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; id = gl_PrimitiveIDIn; EmitVertex(); }",
        declarations="flat out int id;",
        layout="triangles",
    )
    with monkeypatch.context() as patch:
        patch.setattr(Staging, "read", lambda *_: pytest.fail("read back"))
        copied = gsnb.Program(source).run(sprites)
    np.testing.assert_array_equal(copied.positions[copied.indices], sprites.positions[sprites.indices])
    np.testing.assert_array_equal(copied["id"][copied.indices[:, 0]], np.arange(4000))


def test_stream_out_frame_after_frame():
    source = shader(
        "gl_Position = gl_in[0].gl_Position + vec4(0.125, 0, 0, 0); if (gl_Position.x < 1.0) EmitVertex();", "points", 1
    )
    program, state = gsnb.Program(source), points(500)
    xs = state.positions[:, 0]
    for _ in range(9):
        state, xs = program.run(state), xs + np.float32(0.125)
        xs = xs[xs < 1]
        np.testing.assert_array_equal(state.positions[:, 0], xs)
    assert len(state) == 0


def test_one_primitive_can_emit_thousands_of_vertices():
    source = shader("for (int i = 0; i < n; i++) at(i);", "line_strip", 16000, "uniform int n;")
    data = points(2)
    output = gsnb.Program(source).run(data, {"n": 16000})
    expected = data.positions[:, :1] + np.arange(16000, dtype="f4")
    np.testing.assert_array_equal(output.positions[:, 0], expected.ravel())


@pytest.mark.parametrize("body", ["at(0); at(1); at(2);", "if (gl_in[0].gl_Position.x > 0.5) { at(0); at(1); at(2); }"])
def test_empty_input_gives_empty_output(body):
    program = gsnb.Program(shader(body))
    for output in (program.run(points(0)), program.run(points(3), instances=0), program.run(points(0)).points()):
        assert (len(output), output.bounds, output.buffers) == (0, None, {})
        assert output.positions.shape == (0, 3)
        assert output.source.shape == (0,)


@pytest.mark.parametrize(
    "body",
    [
        "if (n > 0) EndPrimitive();",
        "for (int i = 0; i < n; i++) { gl_Position = vec4(i); EndPrimitive(); }",
        "const bool shows = false; for (int i = 0; i < n; i++) { if (shows) at(i); EndPrimitive(); }",
        "for (int i = 0; i < n; i++) { gl_Position = vec4(i); EmitStreamVertex(1); EndPrimitive(); }",
    ],
)
def test_strips_that_end_but_never_get_a_vertex(body):
    program = gsnb.Program(shader(body, "points" if "Stream" in body else "line_strip", declarations="uniform int n;"))
    for variant in ("default", "no unrolling", "counted"):
        output = runner(program, variant)(points(3), {"n": 2})
        assert output.positions.shape == (0, 3)
        assert "Stream" not in body or len(output.stream(1)) == 6


def test_a_costly_vertex_stage_runs_once_for_each_vertex_and_only_when_it_must():
    vertex = """#version 330
        in vec3 position; in vec3 normal; out vec3 vNormal; uniform float twist;
        void main() {
            vec3 p = position;
            for (int i = 0; i < 40; i++) p.xz = mat2(cos(p.y), sin(p.y), -sin(p.y), cos(p.y)) * p.xz * twist;
            gl_Position = vec4(p, gl_VertexID); vNormal = normal;
        }"""
    case = BY_NAME["back faces culled"].make(3000)
    program = gsnb.Program(case.geometry, vertex=vertex)
    run = runner(program, "vertex pass")
    for twist, k in ((1.0, 0.1), (1.0, 0.3), (0.99, 0.3)):
        uniforms = {"twist": twist, "k": k, "cut": 0.001}
        expected = oracle.capture(case.geometry, vertex, case.data, uniforms, ("gl_Position", "normal"))
        oracle.assert_same(run(case.data, uniforms), expected, atol=40 * sine_tolerance(2.5e-5))
    assert "vertex" in program.profile(BY_NAME["back faces culled"].make(400_000).data, uniforms)
    assert "vertex" not in program.profile(gsnb.shapes.triangle(), uniforms)


@pytest.mark.parametrize(
    ("body", "emits"),
    [
        ("int i = 1; while (i-- > 0) { if (i > 0) break; at(i); }", 1),
        ("int i = 2; while (i-- > 0) { if (i > 1) return; at(i); }", 2),
        ("int i = 0; while (true) { i++; if (i < 1) break; at(i); if (i > 2) break; }", 3),
        ("for (int i = 0; i < 3; i++) { if (i + 1 < 1) break; at(i); }", 3),
    ],
)
def test_an_exit_that_would_hold_for_a_counters_first_value(body, emits):
    """Mesa 22 miscompiles these, in its own geometry stage too, so the counts are worked out here."""
    assert len(gsnb.Program(shader(body, "points")).run(points(1))) == emits


@pytest.mark.parametrize("variant", ["default", "in sequence"])
@pytest.mark.parametrize("words", [1, 2, 4, 8, 12])
def test_every_bit_of_a_vertex_is_stored_whatever_its_size(words, variant):
    source = f"""#version 330
        layout(points) in; layout(points, max_vertices = 2) out; flat out uint bits[{words}];
        void main() {{
            for (int k = 0; k < 2; k++) {{
                int first = (gl_PrimitiveIDIn * 2 + k) * {words};
                for (int n = 0; n < {words}; n++) bits[n] = uint(first + n) * 0x9e3779b1u;
                EmitVertex();
            }}
        }}"""
    output = runner(gsnb.Program(source), variant)(gsnb.Primitives({}, topology="points", count=50))
    np.testing.assert_array_equal(output["bits"].ravel(), np.arange(100 * words, dtype=np.uint32) * 0x9E3779B1)


def test_a_recycled_table_shows_only_its_present_data():
    """A saved page holds what `read` gives."""
    first, second = gsnb.Program(shader("at(1);", "points", 1)), gsnb.Program(shader("at(2);", "points", 1))
    for count in (60, 50, 55):
        given = first.run(points(count))
        (chunk,) = output_inputs(given, given.layout).chunks
        np.testing.assert_array_equal(chunk.tables[0].read().view("f4"), given["gl_Position"])
        np.testing.assert_allclose(second.run(given).positions, given.positions + np.array([2, 4, 0]), rtol=1e-6)
        del given, chunk


@pytest.mark.parametrize("workgroups", [15, 16, 31, 32, 47, 83])
def test_dealt_workgroups_take_every_item_once(workgroups):
    program = gsnb.Program(shader("if (gl_PrimitiveIDIn % 3 > 0) at(0);", "points", 1))
    expansion, data = Expansion(program.compiled, tuned(CPU_TUNING, items_per_thread=1)), points(16 * workgroups - 5)
    output = expansion.run(expansion.prepare(data, {}, 1))
    np.testing.assert_array_equal(output.positions, data.positions[np.arange(len(data)) % 3 > 0])
