"""Float64 far from zero keeps its detail."""

import numpy as np
import pygfx
import pytest

import gsnb
from gsnb import effects, shapes
from tests.effects.small import BALL, coil, differing, drawn, picture, placed, small, viewer_of
from tests.scene.studio import BARE

MAP = np.array([500_000.3, 5_400_000.7, 300.1])
CLOCK = np.array([1.7e9, 0, 0])


def orbited(*objects):
    viewer = viewer_of(*objects)
    viewer._navigator.turn(0.4, 0.2)
    image = picture(viewer)
    viewer.close()
    return image


@pytest.mark.parametrize("name", effects.__all__)
def test_each_effect_gives_the_same_picture_and_output(name):
    near, far = small(name), small(name, MAP)
    expected = orbited(near)
    assert drawn(expected).mean() > 0.02 and differing(orbited(far), expected) < 0.01
    if far.space == "object" and name != "shadow_volume":
        np.testing.assert_allclose(far.output.bounds - MAP, near.output.bounds, atol=1e-3)


@pytest.mark.parametrize("place", [MAP, CLOCK])
def test_chains_plain_data_and_pygfx_materials_share_a_figure(place):
    def scene(at):
        chain = effects.displace(effects.tubes(effects.bezier(coil(at)[::2]), 0.2), 2, 0.02)
        stock = effects.npatch(placed(shapes.cube(), at + np.array([1.3, 0, 0])), material=pygfx.MeshNormalMaterial())
        return chain, stock, coil(at - np.array([1.4, 0, 0])), shapes.polyline(coil(at + np.array([0, 0, 1])))

    assert differing(orbited(*scene(place)), orbited(*scene(np.zeros(3)))) < 0.005


def test_points_given_as_arguments_or_uniforms_are_true_coordinates():
    def scene(at):
        ring = placed(shapes.torus(1, 0.4, 12, 8), at)
        culled, shadow = effects.cull(ring, "back", viewpoint=at), effects.shadow_volume(ring, at + 2.1, surface=False)
        culled.uniforms["viewpoint"] = point = at + np.array([3.1, 0.2, 0])
        assert (culled.uniforms["viewpoint"] == point).all()
        return culled, shadow

    assert differing(orbited(*scene(MAP)), orbited(*scene(np.zeros(3)))) < 0.005


def test_new_data_brings_its_own_origin():
    tube = effects.tubes(coil(), 0.1, color="red")
    rough = effects.displace(tube, 1, 0)
    expected = rough.output.bounds
    for place in (MAP, CLOCK, np.zeros(3)):
        tube.data = shapes.polyline(coil(place))
        np.testing.assert_allclose(rough.output.bounds - place, expected, atol=1e-5)


def test_project_and_ray_agree_far_from_zero():
    points = coil(CLOCK)
    viewer = viewer_of(points, size=(640, 480))
    for point, pixel in zip(points, viewer.project(points), strict=True):
        start, direction = viewer.ray(*pixel)
        assert np.linalg.norm(np.cross(point - start, direction)) < 1e-5
    viewer.close()


@pytest.mark.parametrize("offset", [1e9, -3e12, 10**12])
def test_a_volume_keeps_its_detail_under_an_offset_and_a_wild_value(offset):
    values = np.rint(8 * BALL).astype(type(offset))
    near, far = effects.isosurface(values, 30.5), values + offset
    far[0, 0, 0] = values[0, 0, 0] + 2 * abs(offset)
    effect = effects.isosurface(far, offset + 20, inside="below")
    effect.uniforms["level"] = offset + 30.5
    assert effect.uniforms["level"] == offset + 30.5
    np.testing.assert_allclose(effect.output.positions, near.output.positions, atol=1e-4)
    effect.uniforms.update(volume=values, level=30.5, origin=MAP)
    np.testing.assert_allclose(effect.output.positions - MAP, near.output.positions, atol=1e-4)


@pytest.mark.parametrize("start", [1.7e9, 1_700_000_000, np.datetime64("2024-05-01T12:00:00")])
def test_timestamps_run_through_the_colour_map(start):
    expected = effects.tubes(coil(), color=np.arange(25)).output["color"]
    np.testing.assert_allclose(effects.tubes(coil(), color=start + np.arange(25)).output["color"], expected, atol=1e-6)


def test_a_users_shader_after_a_far_effect_is_told_what_to_do():
    tube, copy = effects.tubes(coil(MAP)), gsnb.Program(BARE)
    with pytest.raises(gsnb.DataError, match=r"data.centered\(\), origin=data.origin"):
        gsnb.Effect(copy, tube)
    effect = gsnb.Effect(copy, tube.centered(), origin=tube.origin)
    np.testing.assert_array_equal(effect.output.bounds, tube.output.bounds)
