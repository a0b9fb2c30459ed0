import signal

import numpy as np
import pytest

import gsnb
from gsnb.runtime import staging
from gsnb.runtime.expansion import resources

FAN = """#version 330
layout(points) in;
layout(triangle_strip, max_vertices = 52) out;
flat in int number[];
flat out int mark;
void main() {
    if (CULLED) return;
    for (int i = 0; i < 52; i++) { mark = number[0] * 64 + i; EmitVertex(); }
}"""
NUMBERED = "#version 330\nflat out int number;\nvoid main() { number = gl_VertexID; }"
PLANS = pytest.mark.parametrize("culled", ["false", "number[0] < 0"], ids=["fixed", "data"])


def fan(culled):
    return gsnb.Program(FAN, vertex=NUMBERED, defines={"CULLED": culled})


def counted_points(count):
    return gsnb.Primitives({}, topology="points", count=count)


@pytest.fixture
def small_limit():
    before = gsnb.set_memory_limit(1 << 20)
    yield
    gsnb.set_memory_limit(before)


@PLANS
def test_twenty_million_triangles_in_order(culled):
    output = fan(culled).run(counted_points(400_000))
    assert len(output) == 20_000_000
    last_corners = output["mark"][output.indices[:, 2]].reshape(-1, 50)
    assert (last_corners == np.arange(400_000, dtype="i4")[:, None] * 64 + np.arange(2, 52, dtype="i4")).all()


def test_an_input_larger_than_a_storage_binding():
    source = """#version 330
        layout(points) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position; if (gl_Position.x > 0.0) EmitVertex(); }"""
    positions = np.zeros((9_000_000, 4), "f4")
    marked = [0, 8_388_607, 8_388_608, 8_999_999]
    positions[marked, 0] = [1, 2, 3, 4]
    output = gsnb.Program(source).run(gsnb.Primitives({"positions": positions}, topology="points"))
    assert (output.source.tolist(), output.positions[:, 0].tolist()) == (marked, [1, 2, 3, 4])


@PLANS
def test_past_the_limit_nothing_is_allocated_and_the_next_run_works(culled, small_limit, monkeypatch):
    program, sizes, create = fan(culled), [0], resources.create_buffer
    monkeypatch.setattr(resources, "create_buffer", lambda size, usage: sizes.append(size) or create(size, usage))
    with pytest.raises(gsnb.LimitError, match=r"needs 7\.7 MiB for 500,000 triangles .* limit is 1\.0 MiB"):
        program.run(counted_points(10_000))
    assert max(sizes) < 1 << 20
    assert len(program.run(counted_points(10))) == 500


@PLANS
def test_absurd_work_is_refused(culled):
    with pytest.raises(gsnb.LimitError, match="set_memory_limit"):
        fan(culled).run(counted_points(1000), instances=4_000_000_000)


def test_an_interrupt_stops_a_long_run_between_slices(monkeypatch):
    source = """#version 330
        layout(points) in; layout(points, max_vertices = 1) out; uniform int turns; out float sum;
        void main() { sum = gl_PrimitiveIDIn; for (int i = 0; i < turns; i++) sum += 1.0; EmitVertex(); }"""
    program, data = gsnb.Program(source), counted_points(8_000_000)

    def interrupt():
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(staging, "wait", interrupt)
        with pytest.raises(KeyboardInterrupt):
            program.run(data, {"turns": 100})
    np.testing.assert_array_equal(program.run(data, {"turns": 2})["sum"], np.arange(2, 8_000_002))


def test_a_signal_during_a_read_is_not_lost():
    """Python runs a signal's handler at its next instruction, which is inside wgpu's callback."""
    source = """#version 330
        layout(points) in; layout(points, max_vertices = 1) out; uniform int turns; out float sum;
        void main() { sum = gl_PrimitiveIDIn; for (int i = 0; i < turns; i++) sum = sqrt(sum + 2.0); EmitVertex(); }"""
    program, data = gsnb.Program(source), counted_points(2000)
    program.run(data, {"turns": 1})
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            for _ in range(1000):
                program.run(data, {"turns": 20_000})
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    np.testing.assert_allclose(program.run(data, {"turns": 50})["sum"], 2, rtol=1e-5)
