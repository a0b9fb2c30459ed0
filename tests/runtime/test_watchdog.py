"""A loop gives the right answer or a LoopError at its line, and never hangs or is cut short."""

import contextlib

import numpy as np
import pytest

import gsnb
from gsnb.errors import LoopError
from tests.compiler import probes

# The state never repeats within any budget, and no compiler can skip ahead in it.
STIR = "state = state * 1664525u + 1013904223u;"


def stirred(turns):
    state = 0
    for _ in range(turns):
        state = (state * 1664525 + 1013904223) % 2**32
    return state


def geometry(*lines, declarations=""):
    body = ["uint state = 0u;", *lines, "bits = uvec4(state); EmitVertex();"]
    return probes.shader(body, "uniform int n;" + declarations)


def marked_line(source):
    return next(number for number, line in enumerate(source.splitlines(), 1) if "// here" in line)


RUNAWAYS = {
    "plain": [f"while (n > 0) {{ {STIR} }} // here"],
    "inner": ["for (int i = 0; i < n; i++) {", f"while (n > 0) {{ {STIR} }} // here", "}"],
    "outer": ["while (n > 0) { // here", f"for (int i = 0; i < n; i++) {{ {STIR} }}", "}"],
    "after a long one": [f"for (int i = 0; i < n * 7000; i++) {{ {STIR} }}", f"do {{ {STIR} }} while (n > 0); // here"],
    "before another": [f"while (n > 0) {{ {STIR} }} // here", f"for (int i = 0; i < n; i++) {{ {STIR} }}"],
    "unsigned countdown": [f"for (uint i = 3u; i >= 0u; i--) {{ {STIR} }} // here"],
    "counter put back": [f"for (int i = 0; i < 4; i++) {{ {STIR} i -= n / 5; }} // here"],
    "step skipped": [f"int i = 0; while (i < 4) {{ {STIR} if (n > 0) continue; i++; }} // here"],
    "one primitive": [f"while (id == 77) {{ {STIR} }} // here"],
    "emitting": ["while (n > 0) { bits = uvec4(1u); EmitVertex(); state++; } // here"],
}


@pytest.mark.parametrize("case", RUNAWAYS)
def test_a_runaway_loop_is_named(case):
    source = geometry(*RUNAWAYS[case])
    with pytest.raises(LoopError) as caught:
        probes.ours(source, {"n": 5}, 100)
    assert (caught.value.stage, caught.value.line) == ("geometry", marked_line(source))


def test_a_million_runaways_end_and_the_next_run_works():
    program = gsnb.Program(geometry(f"for (int i = 0; i != n; i += 2) {{ {STIR} }}"))
    with pytest.raises(LoopError):
        program.run(probes.points(1_000_000), {"n": 1}).wait()
    assert program.run(probes.points(3), {"n": 20})["bits"][:, 0].tolist() == [stirred(10)] * 3


@pytest.mark.parametrize("turns", [1000, 20_000, 50_000])
def test_a_long_loop_within_the_budget_is_right(turns):
    source = geometry(f"for (int i = 0; i < n; i++) {{ {STIR} }}")
    assert set(probes.ours(source, {"n": turns}, 70).ravel()) == {stirred(turns)}


@pytest.mark.parametrize(
    ("loops", "turns"),
    [
        (f"for (int i = 0; i < 70000; i++) {{ {STIR} }}", 70_000),
        (f"for (int i = 0; i < 300; i++) for (int j = 0; j < 300; j++) {{ {STIR} }}", 90_000),
        (f"for (int i = 0; i < 7000; i++) {{ {STIR} }}" * 10, 70_000),
    ],
    ids=["long", "nested", "many"],
)
def test_a_finite_loop_is_never_cut_short(loops, turns):
    with contextlib.suppress(LoopError):
        assert set(probes.ours(geometry(loops), {"n": turns}, 70).ravel()) == {stirred(turns)}


WITHIN_THE_LIMIT = {
    "to the last turn": (f"for (int i = 0; i < n; i++) {{ {STIR} }}", 60_000),
    "neighbours in different loops": (
        "".join(f"for (int i = 0; i < (id % 4 == {k} ? n : 0); i++) {{ {STIR} }}" for k in range(4)),
        59_000,
    ),
    "an inner loop that ends early": (
        f"for (int i = 0; i < n / 2; i++) for (int j = 0; j < 900; j++) {{ {STIR} if (j == n / 30000) break; }}",
        30_000,
    ),
    "an inner loop that seldom runs": (
        f"for (int i = 0; i < n - 900; i++) {{ {STIR} if (i == 7) for (int j = 0; j < 900; j++) {{ {STIR} }} }}",
        25_000,
    ),
}


@pytest.mark.parametrize("case", WITHIN_THE_LIMIT)
def test_the_stated_number_of_turns_is_allowed(case):
    loops, turns = WITHIN_THE_LIMIT[case]
    assert set(probes.ours(geometry(loops), {"n": turns}, 70).ravel()) == {stirred(turns)}


@pytest.mark.parametrize("emits", ["true", "gl_InvocationID != id"], ids=["fixed", "data"])
def test_each_invocation_has_its_own_turns(emits):
    source = geometry(
        f"for (int i = 0; i < n + gl_InvocationID; i++) {{ {STIR} }}",
        f"if (!({emits})) return;",
        declarations="layout(invocations = 12) in;",
    )
    output = gsnb.Program(source).run(probes.points(3), {"n": 25_000}, instances=2)
    states = [stirred(25_000 + invocation) for invocation in range(12)]
    kept = [(point, states[k]) for point in range(3) for k in range(12) if emits == "true" or k != point] * 2
    assert list(zip(output.source, output["bits"][:, 0], strict=True)) == kept
    assert output.input_count == 6 and output.source_instance.tolist() == sorted([0, 1] * (len(kept) // 2))


def test_each_corner_has_its_own_turns():
    vertex = f"""in vec3 positions; uniform int n; flat out uint bits;
        void main() {{ uint state = 0u; for (int i = 0; i < n + gl_VertexID; i++) {{ {STIR} }} bits = state; }}"""
    output = gsnb.Program(None, vertex=vertex).run(probes.SCREEN, {"n": 50_000})
    assert output["bits"][output.indices].tolist() == [[stirred(50_000 + corner) for corner in range(3)]]


def test_a_runaway_in_a_vertex_shader_helper():
    vertex = f"""#version 330
        in vec3 positions; uniform int n;
        float spin() {{ uint state = 0u;
            while (n == 0) {{ {STIR} }} // here
            return float(state); }}
        void main() {{ gl_Position = vec4(positions, spin()); }}"""
    with pytest.raises(LoopError) as caught:
        gsnb.Program(None, vertex=vertex).run(probes.SCREEN).wait()
    assert (caught.value.stage, caught.value.line) == ("vertex", marked_line(vertex))


@pytest.mark.parametrize("ending", ["", "if (state != 1u && n == 0) discard;"])
def test_a_runaway_in_a_fragment_shader(ending):
    fragment = f"""#version 330
        uniform int n; out vec4 color;
        void main() {{ uint state = uint(gl_FragCoord.x);
            while (n == 0) {{ {STIR} }} // here
            {ending} color = vec4(1.0, float(state > 9999u), 0.0, 1.0); }}"""
    program = gsnb.Program(None, fragment=fragment)
    with pytest.raises(LoopError) as caught:
        program.render(probes.SCREEN, size=(1000, 1000), background=(0, 0, 0, 0))
    assert (caught.value.stage, caught.value.line) == ("fragment", marked_line(fragment))
    picture = program.render(probes.SCREEN, {"n": 1}, size=(4, 4), background=(0, 0, 0, 0))
    np.testing.assert_array_equal(picture, np.broadcast_to([255, 0, 0, 255], (4, 4, 4)))


def test_small_known_loops_pay_nothing():
    program = gsnb.Program(geometry(f"for (int i = 0; i < 500; i++) {{ {STIR} }}"))
    assert "gsnb_fuel" not in str(program.wgsl)
    assert set(program.run(probes.points(2000))["bits"].ravel()) == {stirred(500)}
