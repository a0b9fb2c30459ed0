from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsnb import Primitives, shapes
from gsnb.geometry.adjacency import line_adjacency

SPOTS = np.random.default_rng(0).random((7, 3))


def neighbours_one_by_one(triangles):
    """The documented rule, written with loops."""
    result, edges = [], defaultdict(list)
    for t, corners in enumerate(triangles):
        result.append([corners[k] for k in (0, 2, 1, 0, 2, 1)])
        for k in range(3) if len(set(corners)) == 3 else ():
            start, end, far = np.roll(corners, -k).tolist()
            edges[frozenset((start, end))].append((start < end, t, k, far))
    for sharing in edges.values():
        forward, backward = ([edge for edge in sharing if edge[0] == way] for way in (True, False))
        for one, other in [sharing] if len(sharing) == 2 else zip(forward, backward, strict=False):
            result[one[1]][2 * one[2] + 1], result[other[1]][2 * other[2] + 1] = other[3], one[3]
    return result


@given(st.lists(st.lists(st.integers(0, 6), min_size=3, max_size=3), min_size=1, max_size=25))
def test_any_triangles_follow_the_rule_whether_or_not_they_share_vertices(triangles):
    expected = neighbours_one_by_one(triangles)
    assert Primitives({"positions": SPOTS}, triangles).assemble("triangles_adjacency").tolist() == expected
    spot = np.ravel(triangles)
    assert spot[Primitives({"positions": SPOTS[spot]}).assemble("triangles_adjacency")].tolist() == expected


@pytest.mark.parametrize("shape", [shapes.sphere, shapes.torus, shapes.cube, shapes.icosphere])
def test_each_neighbour_on_a_closed_shape_is_one_of_its_triangles(shape):
    data = shape()
    rows = data.welded[data.assemble("triangles_adjacency")]
    faces = {tuple(np.roll(face, k)) for face in rows[:, ::2] for k in range(3)}
    assert {tuple(face) for face in rows[:, [0, 1, 2, 2, 3, 4, 4, 5, 0]].reshape(-1, 3)} <= faces


def test_a_seam_that_differs_only_by_rounding_is_welded():
    angle = np.linspace(0, 2 * np.pi, 9)
    ring = np.column_stack([np.cos(angle), np.sin(angle), -0.0 * np.cos(angle / 2)])
    for positions in (ring, ring * 1e-9, ring * 1e9, np.vstack([ring, [[1e30, 0, 0]]])):
        assert Primitives({"positions": positions}).welded[:9].tolist() == [*range(8), 0]


def test_nan_welds_with_nothing():
    positions = [[0, 0], [np.nan, 0], [0, 1], [np.nan, 0], [0, 0], [1, 1]]
    rows = Primitives({"positions": positions}).assemble("triangles_adjacency")
    assert rows.tolist() == [[0, 2, 1, 0, 2, 1], [3, 5, 4, 3, 5, 4]]


@pytest.mark.parametrize(
    ("topology", "indices", "expected"),
    [
        ("line_strip", [0, 1, 2], ["0012", "0122"]),
        ("line_loop", [0, 1, 2], ["2012", "0120", "1201"]),
        ("line_strip", [0, 1, 2, 0], ["2012", "0120", "1201"]),
        ("line_strip", [0, 1, 1, 2], ["0012", "1111", "0122"]),
        ("line_strip", [0, 1, 2, -1, 3, 1, 4], ["0012", "0122", "3314", "3144"]),
        ("line_loop", [0, 1, 2, -1, 3, 4, 0], ["2012", "0120", "1201", "0340", "3403", "4034"]),
        ("lines", [2, 3, 0, 1, 2, 1], ["1233", "0012", "3210"]),
        ("lines", [0, 1, 0, 2, 0, 3], ["0011", "0022", "0033"]),
    ],
)
def test_lines(topology, indices, expected):
    rows = Primitives({"positions": SPOTS}, indices, topology).assemble("lines_adjacency")
    assert ["".join(map(str, row)) for row in rows] == expected


@given(st.lists(st.integers(0, 6), min_size=2, max_size=30))
def test_a_lines_neighbours_are_segments_of_the_data(spots):
    data = Primitives({"positions": SPOTS[spots]}, topology="lines")
    rows = np.array(spots)[data.assemble("lines_adjacency")]
    segments = {frozenset(pair) for pair in rows[:, 1:3].tolist()}
    assert rows[:, 1:3].ravel().tolist() == spots[: len(spots) // 2 * 2]
    assert all(a == b or {a, b} in segments for a, b in rows.reshape(-1, 2).tolist())


NEAR_SPOTS = np.vstack([SPOTS[:4], SPOTS[:2], [(0, 1, 1), (1e-9, 1, 1), (np.nan, 0, 0), (np.inf, 0, 0)]])


@given(st.lists(st.integers(-1, 9), max_size=20), st.sampled_from(["lines", "line_strip", "line_loop"]))
def test_lines_have_the_neighbours_that_welding_every_vertex_gives(indices, topology):
    data = Primitives({"positions": NEAR_SPOTS}, indices, topology)
    assert np.array_equal(data.assemble("lines_adjacency"), line_adjacency(data.assemble("lines"), data.welded))
