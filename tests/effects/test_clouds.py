import numpy as np
import pytest

import gsnb
from gsnb import effects, shapes
from tests.devices import sine_tolerance
from tests.effects.on_driver import assert_same_geometry, assert_same_picture, teams
from tests.effects.small import picture, viewer_of
from tests.effects.test_lines import seen


def flying(effect):
    output = effect.output
    alive = output["age"] >= 0
    return output.positions[alive], output["velocity"][alive], output["age"][alive]


def test_sprites_face_the_camera_with_their_own_size_and_colour():
    points, sizes, colors = np.array([(0, 0, 0), (1, 2, 3)]), np.array([0.5, 2]), np.eye(3)[:2]
    effect = effects.sprites(points, sizes, colors)
    turn = np.eye(4)[[1, 2, 0, 3]]
    effect.uniforms["modelView"] = turn
    square = np.array([(-1, 1, 0), (-1, -1, 0), (1, 1, 0), (1, -1, 0)]) / 2
    expected = (points @ turn[:3, :3].T)[:, None] + sizes[:, None, None] * square
    np.testing.assert_allclose(effect.output.positions.reshape(2, 4, 3), expected, atol=1e-6)
    np.testing.assert_array_equal(effect.output["paint"][::4, :3], colors)


def test_an_image_stands_upright():
    image = np.array([[(255, 0, 0)] * 4] * 2 + [[(0, 0, 255)] * 4] * 2, np.uint8)
    effect = effects.sprites([(0, 0, 0)], 2, texture=image)
    picture = effect.program.render(effect.data, effect.values, size=(8, 8))
    assert picture[0, 4, :3].tolist() == [255, 0, 0] and picture[-1, 4, :3].tolist() == [0, 0, 255]


@pytest.mark.parametrize("softness", ["image", "new image", "colours", "material"])
def test_soft_sprites_blend_furthest_first_from_either_side(studio, softness):
    half, colors = np.full((4, 4), 0.5), np.array([(1, 0, 0, 1), (0, 0, 1, 1), (0, 1, 0, 1)], float)
    points = [(0, 0, 0), (0, 0, 0.5), (0, 0, -0.5)]
    if softness == "colours":
        effect = effects.sprites(points, 1, colors * (1, 1, 1, 0.5), np.ones((4, 4)))
    else:
        options = {"blend": "additive"} if softness == "material" else {}
        effect = effects.sprites(points, 1, colors, np.ones((4, 4)) if softness == "new image" else half, **options)
    studio.look_from((0, 0, 4))
    studio.draw(effect)
    if softness == "new image":
        effect.uniforms["image"] = half
    if softness == "material":
        effect.material.set(blend="alpha")
    for z, expected in ((4, (64, 32, 128)), (-4, (64, 128, 32))):
        studio.look_from((0, 0, z))
        np.testing.assert_allclose(studio.draw(effect)[32, 48, :3], expected, atol=2)


def test_particles_keep_their_count_and_fly_in_parabolas():
    effect = effects.particles((1, 2, 3), 500, gravity=3, lifetime=2)
    identities = []
    for effect.time in (0, 0.1, 0.7, 1.9, 30):
        positions, velocities, ages = flying(effect)
        seconds = 2 * ages[:, None]
        assert abs(len(ages) - 500) <= 1 and ages.max() < 1
        np.testing.assert_allclose(positions, (1, 2, 3) + seconds * velocities + seconds**2 * (0, 1.5, 0), atol=1e-3)
        identities.append(set(effect.output["memory"][effect.output["age"] >= 0, 0]))
    assert [len(identities[0] & later) for later in identities[1:]] == pytest.approx([475, 325, 25, 0], abs=2)


def test_particles_carry_their_state_from_step_to_step():
    effect = effects.particles(count=200, lifetime=2)
    effect.time = 0
    before = flying(effect)[2]
    effect.time = 1
    effect.uniforms["count"] = 0
    np.testing.assert_allclose(np.sort(flying(effect)[2]), np.sort(before[before < 0.5]) + 0.5, atol=1e-6)


def test_particles_leave_a_mesh_along_its_normals():
    positions, velocities, _ = flying(effects.particles(shapes.sphere(), 300, spread=0, gravity=0))
    assert abs(len(positions) - 300) <= 1 and np.abs(np.cross(positions, velocities)).max() < 1e-4


@pytest.mark.parametrize(
    "make",
    [
        lambda: effects.sprites(shapes.point_cloud(30), np.linspace(0.2, 0.5, 30)),
        lambda: effects.sprites(shapes.point_cloud(9), 0.7, "gold", gsnb.Texture(np.ones((4, 4, 4)) * 0.8)),
        lambda: effects.particles(count=60, size=0.2),
    ],
)
def test_agrees_with_the_native_driver(make):
    effect = make()
    effect.time = 0
    camera = seen(effect)
    for member in teams(effect):
        assert_same_geometry(member, atol=sine_tolerance(1e-4))
        if "fragment" in member.program.sources:
            assert_same_picture(member, camera)


def test_a_flipped_texture_of_opacities_is_turned_over():
    upper_half = np.repeat([1.0, 0.0], 32).reshape(8, 8)
    flipped, upright, turned = (
        picture(viewer_of(effects.sprites([(0, 0, 0)], 1, texture=each)))
        for each in (gsnb.Texture(upper_half, flip=True), upper_half, upper_half[::-1])
    )
    assert np.array_equal(flipped, turned) and not np.array_equal(flipped, upright)
