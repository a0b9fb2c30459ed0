import numpy as np
import pygfx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb import effects, shapes
from tests.effects.meshes import agreement, is_closed, volume
from tests.effects.on_driver import assert_same_geometry, assert_same_picture, teams

CONTROLS = np.array([(0, 0, 0), (0, 1, 0), (1, 1, 1), (2, 1, 0), (3, 1, -1), (3, 0, 0), (2, -1, 0)], float)


def polygon_area(radius, sides):
    return sides / 2 * radius**2 * np.sin(2 * np.pi / sides)


def seen(effect):
    """Draws the effect once, so that it has a camera, and gives that."""
    viewer = gsnb.show(effect, size=(96, 64), view=(0.2, 0.1, 1), play=False)
    camera = viewer.camera
    viewer.close()
    return camera


@settings(max_examples=15, deadline=None)
@given(steps=st.integers(1, 300), bolts=st.integers(1, 5), seed=st.integers(0, 1000))
def test_bolts_are_strips_with_fixed_ends(steps, bolts, seed):
    starts, ends = np.random.default_rng(seed).normal(size=(2, bolts, 3)).astype(np.float32)
    output = effects.lightning(starts, ends, steps, 0.3, seed=seed).output
    lines = output.positions[output.indices].reshape(bolts, steps, 2, 3)
    assert (lines[:, 0, 0] == starts).all() and (lines[:, -1, 1] == ends).all()
    assert (lines[:, 1:, 0] == lines[:, :-1, 1]).all()
    straight = starts[:, None] + np.arange(steps)[:, None] / steps * (ends - starts)[:, None]
    assert np.linalg.norm(lines[:, :, 0] - straight, axis=2).max() <= 0.3001


def test_bolts_differ_and_calm_toward_the_target():
    effect = effects.lightning(np.zeros((200, 3)), (0, -1, 0), steps=40)
    first = effect.output.positions
    stray = np.linalg.norm(first[:, ::2], axis=1).reshape(200, 41)
    assert len(np.unique(stray[:, 10])) > 100 and (np.diff(stray.mean(axis=0)[[8, 28, 34, 38]]) < 0).all()
    effect.uniforms["seed"] = 1
    assert not np.allclose(effect.output.positions, first)


def test_forks_leave_from_the_bolt_and_only_flicker_animates():
    effect = effects.lightning((0, 1, 0), (0, -1, 0), steps=30, branches=5, flicker=3)
    forks = teams(effect)[1]
    roots = forks.output.positions.reshape(5, -1, 3)[:, 0]
    assert np.linalg.norm(roots[:, None] - effect.output.positions, axis=2).min(axis=1).max() < 1e-6
    first, effect.time = effect.output.positions, 1.0
    assert effect.animated and not np.allclose(effect.output.positions, first)
    assert not effects.lightning((0, 1, 0), (0, -1, 0)).animated


@pytest.mark.parametrize("tolerance", [0.1, 0.01, 0.0005])
def test_bezier_stays_within_its_tolerance(tolerance):
    output = effects.bezier(CONTROLS[:4], tolerance).output

    def curve(t):
        return np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1) @ CONTROLS[:4]

    shares = np.linspace(0, 1, 2 * len(output) + 1)
    np.testing.assert_allclose(output.positions, curve(shares[::2]), atol=1e-5)
    error = np.linalg.norm(output.positions[output.indices].mean(axis=1) - curve(shares[1::2]), axis=1).max()
    assert tolerance / 3 < error <= tolerance


def test_a_straight_bezier_is_one_segment():
    assert len(effects.bezier(np.arange(4)[:, None] * (1, 2, 3)).output) == 1


@pytest.mark.parametrize("sides", [3, 8, 64])
def test_a_mitred_tube_has_the_volume_of_a_straight_one(sides):
    output = effects.tubes([(0, 0, 0), (2, 0, 0), (2, 3, 0)], 0.1, sides).output
    assert len(output) == 4 * sides + 2 * (sides - 2) and is_closed(output)
    assert volume(output) == pytest.approx(5 * polygon_area(0.1, sides), rel=1e-3)


@pytest.mark.parametrize("line", [shapes.torus_knot, shapes.helix])
def test_tubes_are_closed_and_hardly_twist(line):
    output = effects.tubes(line(), 0.03, 9).output
    length = np.linalg.norm(np.diff(line().positions[line().assemble("lines")], axis=1), axis=2).sum()
    assert is_closed(output) and agreement(output).min() > 0.9
    assert volume(output) == pytest.approx(length * polygon_area(0.03, 9), rel=0.02)


def test_tubes_take_many_lines_and_a_radius_for_each_vertex():
    lines = [[(0, 0, 0), (0, 1, 0)], [(5, 0, 0), (5, 1, 0), (5, 2, 0)]]
    output = effects.tubes(lines, [0.1, 0.1, 0.3, 0.3, 0.3], 6).output
    assert volume(output) == pytest.approx(polygon_area(0.1, 6) + 2 * polygon_area(0.3, 6), rel=1e-4)


@pytest.mark.parametrize("shape", [(4, 3), (3, 4), (4, 9, 3)])
def test_values_may_come_line_by_line_as_the_points_do(shape):
    generator = np.random.default_rng(0)
    lines, colors, radii = generator.random((*shape[:2], 3)), generator.random(shape), generator.random(shape[:2])
    expected = effects.tubes(lines, radii.ravel(), color=colors.reshape(-1, *shape[2:])).output
    for given_as in (np.asarray, list):
        output = effects.tubes(given_as(lines), given_as(radii), color=given_as(colors)).output
        assert (output["color"] == expected["color"]).all() and (output.positions == expected.positions).all()
    with pytest.raises(gsnb.DataError, match="color has the shape"):
        effects.tubes(lines, color=colors.swapaxes(0, 1))


def test_lines_of_different_lengths_take_values_of_those_lengths():
    output = effects.tubes([CONTROLS[:2], CONTROLS[2:5]], color=[[0, 0], [1, 1, 1]], colormap=["red", "blue"]).output
    assert (output["color"][output.indices][..., 2] == (output.source > 0)[:, None]).all()
    assert len(effects.bezier(CONTROLS[None, :4], color=np.arange(4)[None]).output)


def test_a_colour_map_keeps_all_its_colours():
    stripes = np.tile([(0, 0, 0), (1.0, 1, 1)], (20, 1))
    paint = effects.sprites(np.random.default_rng(0).random((40, 3)), colormap=stripes).output["paint"]
    np.testing.assert_allclose(paint[::4, :3], stripes, atol=1e-5)


@pytest.mark.parametrize(
    "make", [lambda: effects.bezier(CONTROLS, 0.01), lambda: effects.lightning((0, 1, 0), (0, 0, 0), amplitude=0.02)]
)
def test_tubes_follow_an_effect_without_reading_it_back(make, monkeypatch):
    monkeypatch.setattr(gsnb.Output, "to_primitives", None)
    assert is_closed(effects.tubes(make(), 0.002).output)


def test_ribbons_are_mitred_and_as_wide_at_any_depth():
    effect = effects.ribbons([(-1, 0, -2), (0, 0, -2), (0, 4, -8)], width=10)
    projection = pygfx.PerspectiveCamera(90).projection_matrix
    effect.uniforms.update(modelViewProjection=projection, viewport=(200, 200))
    clip = effect.output["gl_Position"]
    pixels = (clip[:, :2] / clip[:, 3:] * 100).reshape(4, 2, 2)
    np.testing.assert_allclose(pixels[:, 0] - pixels[:, 1], [(0, 10), (-10, 10), (-10, 10), (-10, 0)], atol=1e-3)


def test_a_sharp_joint_is_bevelled():
    clip = (effect := effects.ribbons([(-0.5, 0.01, 0), (0, 0, 0), (-0.5, -0.01, 0)], width=10)).output["gl_Position"]
    assert len(effect.output) == 5 and 0 < clip[:, 0].max() * 320 < 5


@pytest.mark.parametrize(
    "make",
    [
        lambda: effects.lightning([(0, 1, 0), (1, 1, 0)], (0, -1, 0), steps=30, flicker=2),
        lambda: effects.bezier(CONTROLS, 0.01),
        lambda: effects.tubes(shapes.helix(segments=24), np.linspace(0.05, 0.1, 25)),
        lambda: effects.tubes(effects.bezier(CONTROLS, 0.01), caps=False),
        lambda: effects.ribbons(shapes.polyline(), 5, miter_limit=2),
    ],
)
def test_agrees_with_the_native_driver(make):
    camera = seen(effect := make())
    for member in teams(effect):
        assert_same_geometry(member, atol=1e-3)
        if "fragment" in member.program.sources:
            assert_same_picture(member, camera)
