"""The graph of passes by itself: no scene, no camera object and no material."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb.graph.matrices import translation
from gsnb.graph.node import PassNode
from gsnb.graph.role_values import Viewpoint

POINT = gsnb.Primitives({"positions": [[0.0, 0.0, 0.0]]}, topology="points")


def moving(declarations, distance):
    return gsnb.Program(f"""layout(points) in; layout(points, max_vertices = 1) out; {declarations}
        void main() {{ gl_Position = gl_in[0].gl_Position + vec4({distance}, 0, 0, 0); EmitVertex(); }}""")


SHIFT = moving("uniform float shift = 1.0; uniform float unread;", "shift")
DRIFT = moving("uniform float deltaTime;", "deltaTime")


def connected(program, source=POINT, uniforms=None, **options):
    node = PassNode(program, uniforms, **options)
    node.connect(source)
    return node


def x_of(node):
    return float(node.output.positions[0, 0])


def test_it_runs_without_the_scene_package():
    """pygfx is imported only on the first run, for the device that the two share."""
    code = """import sys, gsnb, gsnb.graph.node
print("pygfx" in sys.modules)
node = gsnb.graph.node.PassNode(gsnb.Program())
node.connect(gsnb.shapes.cube())
print(len(node.output), "gsnb.scene" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "12", "False"]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(["shift", "unread"]), st.integers(0, 2)), max_size=8))
def test_a_chain_runs_again_from_the_node_whose_reads_changed(changes):
    nodes = connected(SHIFT, connected(SHIFT, connected(SHIFT))).chain
    shifts, runs = [1, 1, 1], np.ones(3, int)
    assert x_of(nodes[-1]) == 3
    for index, name, value in changes:
        nodes[index].uniforms[name] = value
        if name == "shift" and value != shifts[index]:
            shifts[index] = value
            runs[index:] += 1
        assert x_of(nodes[-1]) == sum(shifts)
        assert [node.runs for node in nodes] == runs.tolist()


def test_a_cycle_is_refused_also_through_a_pass():
    first, extra = connected(SHIFT), connected(SHIFT)
    first.add_pass(extra, shares_source=True)
    for upstream in (first, extra):
        with pytest.raises(gsnb.DataError, match="made from itself"):
            first.connect(connected(SHIFT, upstream))
    assert first.source is extra.source is POINT


def test_feedback_steps_with_the_time_and_is_restored():
    node = connected(SHIFT, drifting := connected(DRIFT, feedback=True))

    def x_at(seconds):
        node.set_time(seconds)
        return x_of(node) - 1

    assert node.animated
    assert [x_at(0), x_at(1), x_at(3)] == [0, 1, 3]
    with node.restoring():
        assert [x_at(2), x_at(7)] == [0, 5]
    assert (drifting.clock.seconds, x_at(4)) == (3, 4)
    node.reset_feedback()
    assert x_at(5) == 0


def test_a_pass_shares_uniforms_time_controls_and_data():
    node, extra = connected(SHIFT), connected(moving("uniform float shift, time, gain = 1.0;", "shift + gain * time"))
    node.add_pass(extra, shares_source=True)
    node.uniforms["shift"] = 2
    node.set_time(10)
    node.connect(connected(SHIFT, uniforms={"shift": 100}))
    assert (x_of(node), x_of(extra)) == (102, 112)
    assert (list(node.tunable), extra.tunable) == (["shift", "gain"], {})


def test_the_camera_and_the_transform_reach_upstream():
    first = connected(moving("uniform vec3 eye;", "eye.x"))
    second, camera = connected(SHIFT, first), Viewpoint(translation((-5, 0, 0)), np.eye(4), (64, 64), 1)
    second.place({second: translation((2, 0, 0))}, camera)
    assert x_of(second) == 5 - 2 + 1
    second.place({first: np.eye(4)})
    assert (x_of(second), first.runs) == (5 + 1, 2)


def test_a_program_takes_a_node_as_data_but_not_just_anything_with_an_output():
    assert SHIFT.run(connected(SHIFT)).positions[0, 0] == 2
    with pytest.raises(gsnb.DataError):
        SHIFT.run(type("Lookalike", (), {"output": SHIFT.run(POINT)})())
