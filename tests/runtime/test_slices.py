"""No dispatch holds more work than its budget, whatever the data does, and slicing changes no result."""

import numpy as np
import pytest

import gsnb
from gsnb.runtime.expansion.interpreter import Interpreter
from gsnb.runtime.expansion.runner import Expansion
from gsnb.runtime.expansion.slices import Slicer
from gsnb.runtime.expansion.tuning import CPU_TUNING, GPU_TUNING
from tests.runtime.variants import tuned

CHEAP, COSTLY, TURNS = 200_000, 6000, 3000
LATE_WORK = f"""layout(points) in; layout(points, max_vertices = 1) out; uniform int n; out float turns;
void main() {{
    turns = 0.0;
    for (int i = 0; i < BOUND; i++) {{ if (i >= (gl_PrimitiveIDIn < {CHEAP} ? 1 : n)) break; turns += 1.0; }}
    if (EMITS) EmitVertex();
}}"""


@pytest.fixture
def slices(monkeypatch):
    """The items of each dispatch that ran to its end."""
    ranges, submit = [], Interpreter._submit

    def recording(interpreter, workspace, steps, first_thread, threads, fuel):
        submit(interpreter, workspace, steps, first_thread, threads, fuel)
        if steps[0].cost:
            ranges.append(workspace.numbers["first_item"] + first_thread + np.array([0, threads]))

    monkeypatch.setattr(Interpreter, "_submit", recording)
    return ranges


@pytest.mark.parametrize("bound", ["n", TURNS], ids=["guarded", "bounded"])
@pytest.mark.parametrize("emits", ["true", "turns > 0.0"], ids=["fixed", "data"])
def test_costly_primitives_after_cheap_ones_come_in_small_slices(bound, emits, slices):
    budget = 1 << 25
    tuning = tuned(CPU_TUNING, items_per_thread=1, first_slice=budget // 4, largest_slice=budget)
    program = gsnb.Program(LATE_WORK, vertex="void main() {}", defines={"BOUND": bound, "EMITS": emits})
    expansion = Expansion(program.compiled, tuning=tuning)
    data = gsnb.Primitives({}, topology="points", count=CHEAP + COSTLY)
    output = expansion.run(expansion.prepare(data, {"n": TURNS}, 1))
    np.testing.assert_array_equal(output["turns"], np.repeat([1, TURNS], [CHEAP, COSTLY]))
    costly = [np.diff(np.clip(items, CHEAP, CHEAP + COSTLY))[0] for items in slices]
    # A turn is at least four operations.
    assert 0 < max(costly) * TURNS * 4 <= budget
    if bound == "n":
        assert np.diff(slices).max() > 10 * max(costly), "cheap primitives should not pay for costly ones"


def test_a_gpu_starts_with_a_slice_that_windows_would_not_reset():
    program = gsnb.Program(LATE_WORK, vertex="void main() {}", defines={"BOUND": "n", "EMITS": "true"})
    expansion = Expansion(program.compiled, tuning=GPU_TUNING)
    job = expansion.prepare(gsnb.Primitives({}, topology="points", count=1 << 26), {"n": 1}, 1)
    launch = expansion.launches(job)["0"]
    cost = next(step.cost for step in launch.section.steps if step.pass_name == "write")
    slicer = Slicer(cost, 1, GPU_TUNING)
    sizes = []
    for _ in range(40):
        part = slicer.next(1 << 26)
        sizes.append(part.threads * cost.total(part.fuel))
        slicer.finished(seconds=0)
    assert sizes[0] <= 1 << 32 and sizes[0] < sizes[1] <= 2.1 * sizes[0] and max(sizes) <= 1 << 36


def test_the_turns_of_an_unrolled_loop_are_not_charged_twice():
    source = """layout(points) in; layout(points, max_vertices = 1) out; out float total;
        void main() {
            total = 0.0;
            for (int i = 0; i < 100; i++) for (int j = 0; j < 20; j++) total += sin(float(i * j + gl_PrimitiveIDIn));
            EmitVertex();
        }"""
    expansion = Expansion(gsnb.Program(source, vertex="void main() {}").compiled)
    run = expansion.prepare(gsnb.Primitives({}, topology="points", count=1), {}, 1)
    assert 100 <= expansion.launches(run)["0"].section.first_dispatches["write"].cost.turns < 110
