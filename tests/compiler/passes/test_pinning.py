"""One expression has one value, in every pass, corner and stream that it is compiled for."""

import numpy as np
import pytest

import gsnb
from tests.compiler import probes
from tests.runtime.variants import VARIANTS, runner

# Mesa regroups `spread * 78.233` with the product inside `spread`, but only where nothing else reads `spread`.
HASH = "float spread = (p.x + p.y) / 3.0 * gain; float h = fract(sin(spread * 78.233) * 43758.5453);"
SPHERE = gsnb.shapes.icosphere(1, 3)


def geometry(body, layout="layout(points, max_vertices = 1) out;", takes="points"):
    head = f"layout({takes}) in; {layout} uniform float gain = 1.37;"
    return f"{head} void main() {{ vec3 p = gl_in[0].gl_Position.xyz; {body} }}"


def values_per_place(output, name):
    """The most different values that the copies of one input position have."""
    rows = np.unique(np.column_stack([output["place"], output[name]]), axis=0)
    return np.unique(rows[:, :3], axis=0, return_counts=True)[1].max()


@pytest.mark.parametrize("variant", VARIANTS)
def test_what_is_emitted_passed_its_test(variant):
    source = geometry(f"{HASH} gl_Position = vec4(h, spread, 0, 1); if (h < 0.5) EmitVertex();")
    emitted = runner(gsnb.Program(source), variant)(SPHERE.points())["gl_Position"]
    assert len(emitted) > 200 and (emitted[:, 0] < 0.5).all() and (emitted[:, 3] == 1).all()


@pytest.mark.parametrize("variant", ["default", "no unrolling", "in sequence"])
def test_a_count_from_uniforms_is_the_one_that_the_vertices_saw(variant):
    body = f"""p = vec3(gain * 0.3, 0.7, 0); {HASH} int count = 1 + int(40.0 * h);
        for (int i = 0; i < count; i++) {{
            gl_Position = vec4(count, spread, i, 1) * gl_in[0].gl_Position.w; EmitVertex(); }}"""
    run = runner(gsnb.Program(geometry(body, "layout(points, max_vertices = 41) out;")), variant)
    for gain in np.linspace(1, 9, 40):
        counts = run(probes.points(1), {"gain": gain}).positions[:, 0]
        assert (counts == len(counts)).all()


def test_a_vertex_shader_gives_every_corner_the_same():
    vertex = f"""in vec3 position; uniform float gain = 1.37; out float vSpread, vHash;
        void main() {{ vec3 p = position; {HASH} vSpread = spread; vHash = h; gl_Position = vec4(p, 1); }}"""
    body = """for (int i = 0; i < 3; i++) {
        place = gl_in[i].gl_Position.xyz; hash = vHash[i]; first = vSpread[0]; EmitVertex(); }"""
    ports = "in float vSpread[], vHash[]; out vec3 place; out float hash, first;"
    source = geometry(body, f"layout(triangle_strip, max_vertices = 3) out; {ports}", "triangles")
    assert values_per_place(gsnb.Program(source, vertex=vertex).run(SPHERE), "hash") == 1


def test_each_turn_of_an_unrolled_loop_hashes_alike():
    body = f"""for (int i = 0; i < 3; i++) {{
        p = gl_in[i].gl_Position.xyz; {HASH} place = p; hash = h; if (i == 0) first = spread; EmitVertex(); }}"""
    layout = "layout(triangle_strip, max_vertices = 3) out; out vec3 place; out float hash, first;"
    assert values_per_place(gsnb.Program(geometry(body, layout, "triangles")).run(SPHERE), "hash") == 1


def test_streams_share_out_what_one_test_divides():
    layout = "layout(points, max_vertices = 1) out; out vec2 low; layout(stream = 1) out float high;"
    body = f"{HASH} low = vec2(h, spread); high = h; if (h < 0.5) EmitStreamVertex(0); else EmitStreamVertex(1);"
    output = gsnb.Program(geometry(body, layout)).run(SPHERE.points())
    assert sorted([*output.source, *output.stream(1).source]) == list(range(SPHERE.vertex_count))
    assert output["low"][:, 0].max() < 0.5 <= output.stream(1)["high"].min()


def test_a_trace_shows_the_run():
    body = f"""for (int i = 0; i < 4; i++) {{ {HASH} float k = fract(sin(float(i) * 12.9898) * 43758.5453);
        p += 0.1; gl_Position = vec4(h, k, 0, 1); if (h < k) EmitVertex(); }}"""
    program, data = gsnb.Program(geometry(body, "layout(points, max_vertices = 4) out;")), SPHERE.points()
    output = program.run(data)
    for primitive in range(12):
        emitted = output["gl_Position"][output.source == primitive]
        np.testing.assert_array_equal(program.trace(data, primitive=primitive).outputs["gl_Position"], emitted)


@pytest.mark.parametrize("qualifier", ["precise", "invariant"])
def test_precise_arithmetic_is_done_as_written(qualifier):
    layout = f"layout(points, max_vertices = 1) out; {qualifier} out float sum;"
    output = gsnb.Program(geometry("sum = (p.x + 4096.0) - 4096.0; EmitVertex();", layout)).run(SPHERE.points())
    np.testing.assert_array_equal(output["sum"], (SPHERE.positions[:, 0] + np.float32(4096)) - np.float32(4096))


def test_an_invariant_output_is_the_same_in_another_program():
    layout = "layout(points, max_vertices = 1) out; invariant out float wave; out float other;"
    body = "float spread = (p.x + p.y) / 3.0 * gain; wave = sin(spread * 78233.0); other = OTHER; EmitVertex();"
    waves = [
        gsnb.Program(geometry(body, layout), defines={"OTHER": other}).run(SPHERE.points())["wave"]
        for other in ("0.0", "spread")
    ]
    np.testing.assert_array_equal(*waves)


def test_what_a_driver_would_fold_stays_exact():
    source = probes.shader(
        [
            "for (int i = 0; i < 5; i++) {",
            "bits = uvec4(power(i), pow(ten, 3.0), pow(-1.5, 2.0) * 4.0, 0);",
            "EmitVertex(); }",
        ],
        "float ten = 10.0; float power(int i) { return pow(10.0, float(i)); }",
    )
    assert probes.ours(source)[0].tolist() == [[10**i, 1000, 9, 0] for i in range(5)]


def test_smooth_arithmetic_pays_nothing():
    assert "gsnb_pin" not in gsnb.Program(geometry("gl_Position = vec4(sin(p * gain), 1); EmitVertex();")).wgsl
