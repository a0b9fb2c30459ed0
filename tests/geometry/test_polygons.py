import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gsnb.geometry.polygons import segments, triangulate


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.integers(3, 14), min_size=1, max_size=6), st.integers(0, 10**6))
def test_the_triangles_of_any_polygon_cover_it_once_and_face_its_way(sizes, seed):
    random, rings, expected = np.random.default_rng(seed), [], []
    for size in sizes:
        angles = (np.arange(size) + 0.4 * random.random(size)) * 2 * np.pi / size
        star = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.05, 1, (size, 1))
        axes = np.linalg.qr(random.normal(size=(3, 2)))[0].T
        rings.append(star @ axes + 10 ** random.uniform(0, 5))
        expected.append(np.cross(star @ axes, np.roll(star, -1, axis=0) @ axes).sum(axis=0))
    positions = np.vstack(rings)
    triangles = triangulate(positions, np.arange(len(positions)), np.array(sizes))
    owners = np.searchsorted(np.cumsum(sizes), triangles, "right")
    assert owners.tolist() == [[number] * 3 for number, size in enumerate(sizes) for _ in range(size - 2)]
    a, b, c = positions[triangles.T]
    for number, normal in enumerate(expected):
        areas = np.cross(b - a, c - a)[owners[:, 0] == number] @ normal / (normal @ normal)
        assert areas.min() > -1e-7
        np.testing.assert_allclose(areas.sum(), 1, atol=1e-6)


def test_corners_on_a_straight_side_stay_in_use():
    positions = np.array([[0, 0, 0], [1, 0, 0], [2, 0, 0], [2, 1, 0], [2, 2, 0], [0, 2, 0]], float)
    triangles = triangulate(positions, np.arange(6), np.array([6]))
    a, b, c = positions[triangles.T]
    assert set(triangles.ravel()) == set(range(6))
    assert (np.cross(b - a, c - a)[:, 2] > 0).all()


def test_a_polygon_that_is_cut_open_to_its_hole():
    outer, hole = [[0, 0], [3, 0], [3, 3], [0, 3]], [[1, 1], [1, 2], [2, 2], [2, 1]]
    positions = np.pad(np.array(outer + hole, float), ((0, 0), (0, 1)))
    vertices = np.array([0, 1, 2, 3, 0, 4, 5, 6, 7, 4])
    a, b, c = positions[vertices[triangulate(positions, vertices, np.array([10]))].T]
    assert abs(np.cross(b - a, c - a)).sum() / 2 == 8


def test_runs_that_are_too_short_give_nothing():
    assert triangulate(np.eye(3), np.array([0, 1, 0, 1, 2]), np.array([2, 0, 3])).tolist() == [[2, 3, 4]]
    assert segments(np.array([1, 3, 0, 2])).tolist() == [[1, 2], [2, 3], [4, 5]]
