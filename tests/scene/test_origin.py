"""Effects whose data lies far from zero, in a plain pygfx scene."""

import numpy as np
import pygfx
import pytest

import gsnb
from tests.scene.studio import PUSH, TINT, assert_alike, ball, placing, program, square

FAR = np.array([500_000.3, 5_400_000.7, 300.1])
LOOKS = {"normals": [(0, 0, 1.0)] * 4, "texcoords": np.zeros((4, 2))}
APART = placing("uniform mat4 model, view, projection;", "projection * view * model")


def move_camera(studio, offset):
    studio.camera.local.position = studio.camera.local.position + offset


@pytest.mark.parametrize(
    "make",
    [
        lambda **options: gsnb.Effect(program(PUSH), ball(), {"push": 0.2}, **options),
        lambda **options: gsnb.Effect(program(PUSH), ball(), material=pygfx.MeshNormalMaterial(), **options),
        lambda **options: gsnb.Effect(program(None, APART, TINT), ball(), **options),
    ],
)
def test_an_origin_places_the_effect_and_a_group_can_bring_it_home(studio, make):
    expected, effect = studio.draw(make()), make(origin=FAR)
    group = pygfx.Group().add(effect)
    group.local.position = -FAR
    assert_alike(studio.draw(group), expected)
    move_camera(studio, FAR)
    assert_alike(studio.draw(effect), expected)
    np.testing.assert_allclose(effect.get_world_bounding_box().mean(axis=0), FAR, rtol=0, atol=1e-5)


def test_the_output_and_the_passes_have_the_origin_and_a_run_repeats():
    effect = gsnb.Effect(program(PUSH), ball(), origin=FAR)
    for each in (effect, effect.add_pass(program(PUSH)), effect.add_pass(program(PUSH), effect), effect.edges()):
        np.testing.assert_allclose(each.output.bounds - FAR, ball().bounds, atol=1e-6)
    run = effect.present_run()
    np.testing.assert_array_equal(run.program.run(run.data, run.values).positions, run.output.positions)
    np.testing.assert_array_equal(run.to_world[:3, 3], FAR)


def test_far_data_is_refused_unless_the_origin_follows_it():
    far = ball().moved(FAR)
    with pytest.raises(gsnb.DataError, match="too far from zero"):
        gsnb.Effect(program(PUSH), far)
    assert (gsnb.Effect(program(PUSH), far, origin="auto").output.origin == FAR).all()
    for origin in ("far", (1, 2), (0, np.nan, 0)):
        with pytest.raises(gsnb.DataError, match="origin must be"):
            gsnb.Effect(program(PUSH), ball(), origin=origin)


@pytest.mark.parametrize("kind", [pygfx.DirectionalLight, pygfx.PointLight, pygfx.SpotLight])
def test_lights_shadows_and_clipping_planes_reach_pygfx_objects_beside_it(studio, kind):
    def scene(place):
        light = kind(intensity=3, cast_shadow=True)
        light.local.position = place + np.array([0.6, 0.7, 4])
        light.target = wall = pygfx.Mesh(pygfx.plane_geometry(4, 4), pygfx.MeshPhongMaterial())
        if kind is pygfx.DirectionalLight:
            light.shadow.camera.width = light.shadow.camera.height = 6
        wall.local.position, wall.receive_shadow = place, True
        wall.material.clipping_planes = [(0, 0, 0, -1), (1, 0, 0, place[0] - 1.5)]
        return (
            light,
            wall,
            gsnb.Effect(program(PUSH), square(1.0, 0.4).with_attributes(LOOKS), origin=place, cast_shadow=True),
        )

    studio.scene.remove(studio.sun)
    place = np.array([500_000, 5_400_000.7, 300.1])
    expected, objects = studio.draw(*scene(np.zeros(3))), scene(place)
    move_camera(studio, place)
    assert_alike(studio.draw(*objects), expected, pixels=20)
    assert objects[1].material.clipping_planes[1][3] == place[0] - 1.5
