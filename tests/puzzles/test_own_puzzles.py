"""Puzzles that a lecturer makes."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gsnb
from gsnb.lang import emit
from gsnb.puzzles import Puzzle, check
from gsnb.puzzles.covering import differing
from tests.notebook.samples import CONTROL, EVALUATION

START = """
layout(triangles) in; layout(triangle_strip, max_vertices = 12) out;
in vec3 vColor[]; out vec3 color;
void at(vec3 w) {
    gl_Position = w.x * gl_in[0].gl_Position + w.y * gl_in[1].gl_Position + w.z * gl_in[2].gl_Position;
    color = w.x * vColor[0] + w.y * vColor[1] + w.z * vColor[2];
    EmitVertex();
}
const vec3 A = vec3(1, 0, 0), B = vec3(0, 1, 0), C = vec3(0, 0, 1), M = vec3(0, 0.5, 0.5);
"""
WHOLE, HALVES = START + "void main() { at(A); at(B); at(C); }", START + "void main() { at(B); at(M); at(A); at(C); }"
BRIGHT_MIDDLE = HALVES.replace("EmitVertex", "if (w == vec3(0, 0.5, 0.5)) color += 0.1; EmitVertex")


def test_the_example_in_the_docs():
    page = (Path(__file__).parents[2] / "docs" / "puzzles.md").read_text("utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    puzzle = names["heat"]
    assert check(puzzle, puzzle.solution)
    assert check(puzzle, puzzle.stub).fault.kind == "output"


def test_an_output_may_be_a_struct():
    declared = WHOLE.replace("out vec3 color;", "out vec3 color; struct Tag { vec2 a; int b; }; flat out Tag tag;")
    tagged = declared.replace("EmitVertex", "tag = Tag(vec2(1), 2); EmitVertex")
    puzzle = Puzzle("Tag.", "", tagged)
    assert check(puzzle, tagged) and check(Puzzle("Copy.", "", WHOLE), tagged)
    assert check(puzzle, tagged.replace("(1), 2", "(1), 3")).fault.kind == "output"


def test_outputs_are_compared_wherever_either_shape_has_a_vertex():
    whole = Puzzle("Copy.", "", WHOLE)
    assert check(whole, HALVES) and check(Puzzle("Halve.", "", HALVES), WHOLE)
    result = check(whole, BRIGHT_MIDDLE)
    assert (result.fault.kind, result.fault.yours) == ("output", (1,))
    result = check(Puzzle("Brighten.", "", BRIGHT_MIDDLE), WHOLE)
    assert (result.fault.kind, result.fault.goal) == ("output", (1,))
    assert check(Puzzle("Copy.", "", WHOLE, outputs=[]), BRIGHT_MIDDLE)
    assert "no output color" in check(whole, WHOLE.replace("color", "paint")).message
    result.show().close()


def test_a_value_must_be_on_its_own_triangle_and_not_on_a_neighbour():
    numbered = WHOLE.replace("EmitVertex", "color = vec3(gl_PrimitiveIDIn); EmitVertex")
    puzzle = Puzzle("Number.", "", numbered, gsnb.shapes.plane(segments=1).with_attributes(colors=np.ones((4, 3))))
    assert check(puzzle, numbered)
    assert check(puzzle, numbered.replace("(gl_Prim", "(1 - gl_Prim")).fault.kind == "output"


def test_a_flat_output_counts_only_at_the_provoking_vertex():
    flat = WHOLE.replace("out vec3 color", "flat out vec3 color")
    puzzle = Puzzle("Paint.", "", flat)
    assert check(puzzle, flat.replace("EmitVertex", "color = vColor[2]; EmitVertex"))
    assert not check(puzzle, flat.replace("at(A); at(B); at(C);", "at(B); at(C); at(A);"))


def test_an_output_is_found_in_any_language():
    def copy(triangle):
        for corner in triangle:
            emit(corner.position, color=corner.color)

    hlsl = """struct V { float4 p : SV_Position; float4 c : COLOR0; }; [maxvertexcount(3)]
        void main(triangle V v[3], inout TriangleStream<V> s) { s.Append(v[0]); s.Append(v[1]); s.Append(v[2]); }"""
    solutions = [WHOLE, hlsl, gsnb.geometry_shader(copy)]
    for solution in solutions:
        puzzle = Puzzle("Copy.", "", solution)
        assert all(check(puzzle, answer) for answer in [*solutions, copy]) and not check(puzzle, BRIGHT_MIDDLE)


def test_exact_asks_for_the_same_primitives():
    puzzle = Puzzle("Halve.", "", HALVES, exact=True)
    assert check(puzzle, HALVES.replace("at(B); at(M); at(A); at(C);", "at(C); at(A); at(M); at(B);"))
    assert check(puzzle, WHOLE).fault.kind == "cut"


@pytest.mark.parametrize("size", [1e-4, 1e4])
def test_the_tolerance_follows_the_size_of_the_data(size):
    puzzle = Puzzle("Copy.", "", WHOLE, gsnb.shapes.triangle(size))
    assert check(puzzle, HALVES) and not check(puzzle, WHOLE.replace("A = vec3(1, 0, 0)", "A = vec3(0.99, 0.01, 0)"))


@pytest.mark.parametrize("layout", ["points", "lines", "lines_adjacency", "triangles_adjacency"])
def test_the_default_data_suits_the_input(layout):
    text = f"layout({layout}) in; layout(points, max_vertices = 1) out; "
    text += "void main() { gl_Position = gl_in[0].gl_Position; EmitVertex(); }"
    puzzle = Puzzle("First.", "", text)
    assert check(puzzle, text) and not check(puzzle, text.replace("Position;", "Position.yxzw;"))


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"solution": lambda triangle: None}, gsnb.DataError, "@gsnb.geometry_shader"),
        ({"solution": "void main() { oops }"}, gsnb.ShaderError, "line 1"),
        ({"solution": START + "void main() {}"}, gsnb.DataError, "emits no primitive"),
        ({"solution": "uniform float k = 1;" + WHOLE.replace("at(A)", "at(k * A)")}, gsnb.DataError, "uniform 'k'"),
        ({"trials": {"k": 1}}, gsnb.DataError, "list of dicts"),
        ({"trials": [{"k": 1}]}, gsnb.DataError, "'k'"),
        ({"outputs": "color"}, gsnb.DataError, "list of the names"),
        ({"outputs": ["colour"]}, gsnb.DataError, "Did you mean 'color'"),
        ({"data": gsnb.shapes.icosphere(subdivisions=4)}, gsnb.LimitError, "5,120"),
    ],
)
def test_a_fault_in_the_puzzle_is_raised_and_not_put_down_to_the_answer(arguments, error, words):
    with pytest.raises(error, match=words):
        check(Puzzle(**{"task": "", "stub": "", "solution": WHOLE} | arguments), WHOLE)


@given(st.randoms(use_true_random=False))
def test_any_two_cuts_of_a_triangle_cover_alike_until_a_piece_is_lost_or_doubled(random):
    places = [np.array(corner, float) for corner in [(0, 0, 1, 1), (3, 1, 0, 1), (1, 2, 2, 1)]]

    def cut():
        pieces = [(0, 1, 2)]
        for _ in range(random.randrange(6)):
            a, b, c = np.roll(pieces.pop(random.randrange(len(pieces))), random.randrange(3))
            places.append(places[a] + random.choice([0.5, 0.25]) * (places[b] - places[a]))
            new = next(number for number, place in enumerate(places) if np.array_equal(place, places[-1]))
            pieces += [(a, new, c), (new, b, c)]
        return np.array(pieces)

    first, second = cut(), cut()
    assert not differing(np.array(places), first, second, 1e-6)[2]
    for changed in (first[1:], np.vstack([first, first[:1]])):
        assert differing(np.array(places), changed, second, 1e-6)[2]


def test_a_trial_may_ask_for_nothing():
    text = "uniform bool shown;" + WHOLE.replace("at(A);", "if (!shown) return; at(A);")
    puzzle = Puzzle("Hide.", "", text, trials=[{"shown": True}, {"shown": False}])
    assert check(puzzle, text) and check(puzzle, WHOLE).fault.kind == "extra"


def test_the_tessellation_stages_can_be_asked_for():
    ball = gsnb.Program(tess_control=CONTROL, tess_evaluation=EVALUATION)
    puzzle = Puzzle("Round it.", "", ball, trials=[{"level": 2}, {"level": 3}])
    assert check(puzzle, ball)
    result = check(puzzle, ball.replace(tess_evaluation=EVALUATION.replace("normalize", "")))
    assert result.fault.kind == "vertex"
    result.show().close()
