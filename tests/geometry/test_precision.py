import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gsnb import DataError, Primitives, Program, shapes
from gsnb.geometry.checks import numeric
from gsnb.geometry.surface import completed

FAR = np.array([500_000.25, 5_400_000.5, 300])
SPHERE = shapes.sphere()
COPY = "in vec3 position; void main() { gl_Position = vec4(position, 1); }"
TIMED = "in vec3 position; in %s time; void main() { gl_Position = vec4(position, time); }"


def far_sphere():
    return SPHERE.with_attributes(positions=SPHERE.positions + FAR)


def assert_is_far_sphere(data):
    assert data.origin.any()
    assert data.positions.dtype == data.bounds.dtype == np.float64
    np.testing.assert_allclose(data.bounds - FAR, SPHERE.bounds, atol=1e-6)
    np.testing.assert_array_equal(data.centered().positions + data.origin, data.positions)
    assert not data.centered().origin.any()


@settings(max_examples=60, derandomize=True)
@given(st.integers(-6, 6), st.integers(0, 10), st.integers(2, 3000), st.integers(0, 99))
def test_positions_keep_their_detail_at_any_distance(size_digits, distance_digits, count, seed):
    random, size = np.random.default_rng(seed), 10.0**size_digits
    points = (random.random((count, 3)) + random.normal(size=3) * 10.0**distance_digits) * size
    data = Primitives({"positions": points}, None, "points")
    assert data.attributes["positions"].dtype == np.float32
    assert np.abs(data.positions - points).max() < size * 1e-4


@pytest.mark.parametrize(
    "points",
    [
        SPHERE.positions + np.full(3, 1000.0),
        (SPHERE.positions + FAR).astype(np.float32),
        SPHERE.positions * np.full(3, 1e9),
        [[1.1, 2.2, 3.3]],
        [[0.1 + 0.2, 1, 1], [0.3, 1, 1]],
        np.full((4, 3), np.nan),
    ],
)
def test_what_float32_holds_well_enough_has_no_origin(points):
    data = Primitives({"positions": points}, None, "points")
    assert not data.origin.any()
    assert data.centered() is data


@pytest.mark.parametrize(
    "points",
    [
        [FAR],
        [[2**40, 0], [2**40 + 3, 1]],
        np.int32([[2**30, 0, 0], [2**30 + 3, 1, 0]]),
        [FAR + 0.01, FAR + 30_000.01],
        [[8.5401, 47.3701], [8.5402, 47.3703]],
        np.vstack([SPHERE.positions + FAR, [0, 0, 0], [np.nan] * 3]),
    ],
)
def test_far_positions_of_any_kind_get_an_origin(points):
    data = Primitives({"aPos": points}, None, "points")
    assert data.origin.any()
    np.testing.assert_allclose(data.positions[:, : len(points[0])], points, rtol=0, atol=2e-3)


def test_the_origin_survives():
    data = far_sphere()
    twins = data.points(), data.edges(), data.with_attributes(a=data.positions[:, 2]), pickle.loads(pickle.dumps(data))
    for twin in (data, *twins, data.centered().moved(data.origin)):
        assert_is_far_sphere(twin)
    assert len(data.edges()) == len(SPHERE.edges())
    assert not data.with_attributes(positions=SPHERE.positions).origin.any()
    bare = completed(Primitives({"positions": data.positions}, data.indices))
    np.testing.assert_allclose(bare.attributes["normals"], SPHERE.attributes["normals"], atol=0.02)


def test_an_output_carries_its_origin():
    data = far_sphere()
    centered = Program(vertex=COPY).run(data.centered())
    assert centered.moved(data.origin).centered() is centered
    for out in (centered.moved(data.origin), Program().run(data)):
        for twin in (out, out.points(), out.edges(), out.to_primitives(), Program().run(out)):
            assert_is_far_sphere(twin)
        np.testing.assert_allclose(out.to_trimesh().bounds - FAR, SPHERE.bounds, atol=1e-6)


@pytest.mark.parametrize("call", ["run", "render", "check", "trace", "profile", "footprint"])
def test_a_users_shader_refuses_far_positions(call):
    for data in (far_sphere(), Program().run(far_sphere())):
        with pytest.raises(DataError, match=r"steps of 0\.5\. .*data\.centered\(\)"):
            getattr(Program(vertex=COPY), call)(data)


@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_timestamps_are_refused_only_where_a_shader_reads_them_as_floats(dtype):
    times = (1_700_000_000 + np.arange(SPHERE.vertex_count)).astype(dtype)
    data = SPHERE.with_attributes(time=times).with_attributes(more=times - times[0]).points()
    assert list(data.unrounded) == ["time"]
    assert len(Program(vertex=COPY).run(data)) == len(times)
    with pytest.raises(DataError, match=r"'time', which runs from 1700000000 .* steps of 128"):
        Program(vertex=TIMED % "float").run(data)
    if dtype == np.int64:
        assert len(Program(vertex=TIMED % "int").run(data)) == len(times)


def test_masked_values_are_nan():
    masked = np.ma.masked_equal([[1, 2, -9], [4, 5, 6]], -9)
    for value in (masked, list(masked)):
        np.testing.assert_array_equal(numeric(value, "a"), [[1, 2, np.nan], [4, 5, 6]])
    data = Primitives({"positions": masked, "colors": np.ma.masked_equal(np.uint8([[255, 0, 9]] * 2), 9)})
    assert data.bounds.tolist() == [[4, 5, 6]] * 2
    np.testing.assert_array_equal(data.attributes["colors"][0], [1, 0, np.nan])
    assert numeric(np.ma.array([1, 2]), "a").dtype.kind == "i"


@pytest.mark.parametrize(
    ("corner", "size", "is_far"),
    [
        ((151.2, -33.87, 0), (2e-4, 2e-4, 30), True),
        ((151.2, -33.87, 500), (1e-5, 0, 3000), True),
        ((3.4, 6.5, 0), (2e-4, 2e-4, 30), True),
        ((2_460_000.5, 0, 0), (1, 1e6, 1e6), True),
        ((2024.5, 0, 0), (0.01, 100, 100), True),
        ((0, 0, 300), (10, 10, 1e-12), False),
        ((0, 0, 300), (10, 10, 3e-5), False),
        ((0, 0, 300), (100, 100, 0.2), False),
        ((0, 0, 1), (1, 1, 1e-5), False),
        ((5, 5, 0), (1e-9, 1e-9, 10), False),
        ((0.5, 0.5, 0), (1e-4, 1e-4, 10), False),
    ],
)
def test_each_axis_is_judged(corner, size, is_far):
    points = corner + np.random.default_rng(0).random((3000, 3)) * size
    data = Primitives({"positions": points}, None, "points")
    assert data.origin.any() == is_far
    if is_far:
        assert (np.abs(data.positions - points) <= np.multiply(size, 1e-6) + 1e-12).all()


def test_a_thin_plate_has_no_origin():
    assert not Primitives({"positions": shapes.cube().positions * [10, 10, 0.003] + [0, 0, 300]}).origin.any()
