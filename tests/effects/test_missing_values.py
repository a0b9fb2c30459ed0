"""Masked and NaN values leave holes and gaps, and count in no range."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import gsnb
from gsnb import effects, shapes
from tests.effects.meshes import agreement, face_normals, is_closed, triangles
from tests.effects.on_driver import assert_same_geometry
from tests.effects.small import BALL, HILLS, coil


def masked(values, is_missing):
    return np.ma.array(np.where(is_missing, -9999, values), mask=np.broadcast_to(is_missing, np.shape(values)))


def as_nan(values, is_missing):
    return np.where(is_missing, np.nan, values)


each_way = pytest.mark.parametrize("hide", [masked, as_nan])


def is_finite(output):
    return all(np.isfinite(output[name]).all() for name in output)


@settings(max_examples=10, deadline=None)
@given(shape=st.tuples(st.integers(3, 70), st.integers(3, 70)), seed=st.integers(0, 1000))
def test_terrain_has_just_the_cells_with_four_heights(shape, seed):
    generator = np.random.default_rng(seed)
    heights, is_missing = generator.integers(100, 200, shape), generator.random(shape) < 0.1
    is_missing[:2, :2], heights[0, :2] = False, (100, 200)
    output = effects.terrain(masked(heights, is_missing), max(shape) - 1, 100).output
    x, y, z = (output.positions + (np.array([shape[1], 201, shape[0]]) - 1) / 2).T
    np.testing.assert_allclose(
        y, as_nan(heights, is_missing)[np.rint(z).astype(int), np.rint(x).astype(int)], atol=1e-3
    )
    assert len(output) == 2 * (~sliding_window_view(is_missing, (2, 2)).any(axis=(2, 3))).sum()
    assert face_normals(output)[:, 1].min() > 0.49 and is_finite(output) and not output.stranded


def test_the_rim_of_a_hole_is_lit_as_the_slope_is():
    ramp = np.indices((40, 40))[1]
    output = effects.terrain(as_nan(ramp, np.hypot(*(np.indices((40, 40)) - 20)) < 7), height=2).output
    np.testing.assert_allclose(output["normal"], [(-(0.5**0.5), 0.5**0.5, 0)] * output.vertex_count, atol=1e-5)


@each_way
def test_an_isosurface_loses_just_the_cells_with_a_missing_corner(hide):
    is_missing = np.random.default_rng(0).random(BALL.shape) < 0.02
    is_missing[:5] = True
    whole, effect = effects.isosurface(BALL, 5).output, effects.isosurface(hide(BALL, is_missing), 5)
    cells = triangles(whole).mean(axis=1).astype(int)
    is_kept = ~sliding_window_view(is_missing, (2, 2, 2)).any(axis=(3, 4, 5))[tuple(cells.T)]
    np.testing.assert_allclose(triangles(effect.output), triangles(whole)[is_kept], atol=1e-5)
    assert agreement(effect.output).min() > 0.9
    assert effect.tunable["level"].control.range == (BALL[~is_missing].min(), BALL[~is_missing].max())


@each_way
def test_a_relief_has_holes_and_keeps_its_colours(hide):
    heights = np.tile(np.linspace(1, 2, 32), (32, 1))
    is_missing = np.zeros((32, 32), bool)
    is_missing[8:24, 8:24] = True
    whole, holed = (
        effects.displace(shapes.plane(2, 1), 32, 1, heightmap=h) for h in (heights, hide(heights, is_missing))
    )
    assert face_normals(holed.output)[:, 1].sum() == pytest.approx(4 - (18 / 16) ** 2, abs=0.02)
    assert np.abs(holed.output.positions[:, ::2]).max(axis=1).min() > 0.5 and agreement(holed.output).min() > 0.95
    rows = [np.hstack([effect.output.positions, effect.output["color"]]) for effect in (holed, whole)]
    assert np.abs(rows[0][::7, None] - rows[1]).max(axis=2).min(axis=1).max() < 1e-5


def test_nothing_but_missing_values_gives_nothing():
    assert len(effects.terrain(HILLS * np.nan).output) == len(effects.isosurface(BALL * np.nan).output) == 0
    assert len(effects.tubes(coil() * np.nan).output) == len(effects.sprites(coil() * np.nan).output) == 0


@each_way
@pytest.mark.parametrize("name", ["tubes", "ribbons", "lightning"])
def test_a_missing_point_leaves_a_gap_in_a_line(name, hide):
    def make(data):
        return getattr(effects, name)(data, **{"tubes": {"radius": 0.1}}.get(name, {})).output

    output, pieces = make(hide(coil(), np.arange(25)[:, None] == 10)), make([coil()[:10], coil()[11:]])
    np.testing.assert_allclose(output.positions, pieces.positions, atol=1e-6)
    assert is_finite(output) and (name != "tubes" or is_closed(output))


def test_gaps_come_from_sizes_control_points_meshes_and_upstream():
    is_missing = np.arange(25) == 10
    pieces = effects.tubes([coil()[:10], coil()[11:]], 0.1, color="red").output
    upstream = effects.tubes(gsnb.Effect(gsnb.Program(), shapes.polyline(as_nan(coil(), is_missing[:, None]))), 0.1)
    for output in (effects.tubes(coil(), masked(np.full(25, 0.1), is_missing)).output, upstream.output):
        np.testing.assert_allclose(output.positions, pieces.positions, atol=1e-6)
    assert len(effects.sprites(coil(), as_nan(np.ones(25), is_missing)).output) == 2 * 24
    curves = effects.bezier(as_nan(coil(), is_missing[:, None])).output
    assert is_finite(curves) and len(set(curves.source)) == 7
    ball = shapes.icosphere(1, 0)
    holed = ball.with_attributes(positions=as_nan(ball.positions, (ball.welded == 3)[:, None]))
    assert is_finite(rough := effects.displace(holed, 2).output) and len(rough) == 4 * 15


@each_way
def test_a_missing_value_is_grey_and_out_of_the_colour_range(hide):
    values = hide(np.array([10, 0, 20, 15, 12]), np.arange(5) == 1)
    paint = effects.sprites(coil()[:5], color=values, colormap=["black", "red"]).output["paint"][::4, :3]
    np.testing.assert_allclose(paint, [(0, 0, 0), (0.5, 0.5, 0.5), (1, 0, 0), (0.5, 0, 0), (0.2, 0, 0)], atol=1e-6)


def test_holes_agree_with_the_native_driver():
    heights = as_nan(HILLS, HILLS > 0.8)
    assert_same_geometry(effects.terrain(heights), atol=1e-4)
    assert_same_geometry(effects.isosurface(as_nan(BALL, np.indices(BALL.shape).sum(axis=0) % 17 == 0), 5))
    assert_same_geometry(effects.displace(shapes.plane(2, 2), 4, heightmap=heights), atol=1e-4)


@pytest.mark.parametrize("make", [effects.sprites, effects.tubes, effects.bezier])
def test_timestamps_keep_their_detail_beside_a_missing_point(make):
    places, times = as_nan(coil()[:7], np.arange(7)[:, None] == 5), 1.7e9 + np.arange(7)
    track = gsnb.Primitives({"positions": places, "time": times}, topology="line_strip")
    assert make(track, color="time").clim == (1.7e9, 1.7e9 + 6)


@pytest.mark.parametrize("make", [effects.terrain, lambda heights: effects.displace(shapes.plane(), heightmap=heights)])
@pytest.mark.parametrize("has_hole", [False, True])
def test_a_flipped_height_map_is_laid_on_upside_down(make, has_hole):
    heights = np.arange(30.0).reshape(6, 5)
    heights[1, 2] = np.nan if has_hole else 0
    flipped, expected = make(gsnb.Texture(heights, flip=True)), make(gsnb.Texture(heights[::-1]))
    np.testing.assert_array_equal(flipped.output.positions, expected.output.positions)


def test_quads_with_restarts_leave_out_a_missing_corner():
    places = as_nan(coil()[:9], np.arange(9)[:, None] == 0)
    quads = gsnb.Primitives({"positions": places}, [0, 1, 2, 3, 4, -1, 5, 6, 7, 8], "quads")
    assert effects.explode(quads).data.indices.tolist() == [[5, 6, 7, 8]]
