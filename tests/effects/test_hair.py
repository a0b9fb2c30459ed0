import numpy as np
import pytest

import gsnb
from gsnb import effects, shapes
from tests.effects.on_driver import assert_same_geometry
from tests.effects.small import HILLS
from tests.scene.studio import covered


def blades_of(effect):
    """With no camera, each blade has nine vertices: four pairs and the tip."""
    return effect.output.positions.reshape(-1, 9, 3)


@pytest.mark.parametrize("segments", [1, 8, 120])
def test_grass_is_sown_by_area_however_the_ground_is_cut(segments):
    roots = blades_of(effects.grass(shapes.plane(2, segments), density=2000))[:, :2].mean(axis=1)
    assert len(roots) == pytest.approx(8000, rel=0.03)
    assert np.abs(roots[:, 1]).max() < 1e-6
    counts = np.histogram2d(roots[:, 0], roots[:, 2], 4, [(-1, 1)] * 2)[0]
    assert counts.sum() == len(roots)
    assert np.abs(counts - 500).max() < 90


def test_one_triangle_takes_as_many_blades_as_the_manual_says():
    half = gsnb.Primitives({"positions": np.array([[0, 0, 0], [2, 0, 0], [0, 1, 0]], float)})
    assert len(effects.grass(half, 58_240).output) == 7 * 58_240
    with pytest.raises(gsnb.DataError, match="58,240"):
        effects.grass(half, 58_241)


def test_blades_stand_along_the_normal_with_their_height_and_width():
    blades = blades_of(effects.grass(shapes.sphere(2), 20, 0.5, width=0.04, bend=0, wind=0))
    roots = blades[:, :2].mean(axis=1)
    rises = blades[:, -1] - roots
    heights = np.linalg.norm(rises, axis=1)
    assert 0.15 < heights.min() < 0.4 < heights.max() <= 0.5
    np.testing.assert_allclose(rises / heights[:, None], roots / np.linalg.norm(roots, axis=1)[:, None], atol=0.01)
    np.testing.assert_allclose(np.linalg.norm(blades[:, 0] - blades[:, 1], axis=1), 0.04, rtol=1e-3)


def test_wind_moves_tips_and_neither_moves_roots_nor_stretches():
    effect = effects.grass(shapes.plane(), 200)
    effect.time = 0
    before = blades_of(effect)
    effect.time = 1
    after = blades_of(effect)
    roots = before[:, :2].mean(axis=1)
    np.testing.assert_allclose(after[:, :2].mean(axis=1), roots, atol=1e-6)
    np.testing.assert_allclose(*(np.linalg.norm(each[:, -1] - roots, axis=1) for each in (before, after)), atol=1e-5)
    assert np.linalg.norm(after[:, -1] - before[:, -1], axis=1).mean() > 0.02
    assert effect.animated
    assert not effects.grass(shapes.plane(), wind=0).animated


@pytest.mark.parametrize(("distance", "triangles"), [(1.5, 7), (4, 5), (7, 3), (20, 0.5), (500, 0.125)])
def test_far_grass_has_fewer_segments_and_then_fewer_blades(studio, distance, triangles):
    effect = effects.grass(shapes.plane(0.5, 1), density=16_000, height=0.25, detail=40)
    studio.look_from((0, distance, 0.01))
    studio.draw(effect)
    assert len(effect.output) == pytest.approx(4000 * triangles, rel=0.1 if triangles < 1 else 0)


def test_a_chain_stays_on_the_gpu_and_shows_all_its_controls(monkeypatch):
    monkeypatch.setattr(gsnb.Output, "to_primitives", lambda _: pytest.fail("the geometry was read back"))
    hills = effects.displace(shapes.sphere(), 2)
    meadow = effects.grass(hills)
    assert len(meadow.output) / 7 == pytest.approx(9000, rel=0.25)
    viewer = gsnb.show(meadow, size=(64, 48))
    assert {"level", "amplitude", "density", "height", "wind"} <= viewer.controls.knobs.keys()
    viewer.controls.knobs["amplitude"].value = 0.0
    viewer.snapshot()
    assert np.linalg.norm(meadow.output.positions, axis=1).min() == pytest.approx(0.99, abs=0.01)
    viewer.close()


def test_shells_are_evenly_spaced_copies():
    output = effects.fur(shapes.triangle(), 0.5, 4, droop=0, ruffle=0).output
    shells = output.positions[output.indices]
    np.testing.assert_allclose(shells[..., 2], np.repeat([[0.4], [0.3], [0.2], [0.1], [0]], 3, axis=1), atol=1e-6)
    np.testing.assert_allclose(shells[..., :2], np.tile(shapes.triangle().positions[:, :2], (5, 1, 1)), atol=1e-6)


def test_fins_stand_only_along_the_outline_and_fill_it(studio):
    effect = effects.fur(shapes.sphere(), 0.4, 2, droop=0, ruffle=0, thickness=0.1)
    studio.look_from((0, 0, 5))
    with_fins, output = covered(studio.draw(effect)).sum(), effect.output
    heights = output["hair"][output.indices][..., 2]
    fins = output.positions[output.indices[np.ptp(heights, axis=1) > 0]]
    directions = fins / np.linalg.norm(fins, axis=-1, keepdims=True)
    assert np.abs(directions[..., 2] - 0.3).max() < 0.5  # from 5 away, the outline is at z = 0.2
    assert len(np.unique(np.sort(fins.round(5), axis=1), axis=0)) == len(fins) > 0
    effect.uniforms["fins"] = False
    assert covered(studio.draw(effect)).sum() < with_fins
    assert len(effect.output) == len(output) - len(fins)


def test_fur_has_no_parting_along_a_hard_edge():
    output = effects.fur(shapes.cube(), 0.2, 1).output
    tips = output.positions[output["hair"][:, 2] == 0.5]
    assert len(np.unique(tips, axis=0)) <= 8 < len(tips)


def roots_seen_from(studio, effect, place):
    studio.look_from(place)
    studio.draw(effect)
    return blades_of(effect)[:, :2].mean(axis=1)


@pytest.mark.parametrize("between", [lambda land: land, lambda land: effects.displace(land, 1, 0.01)])
def test_grass_on_terrain_stays_put_while_the_terrain_is_refined(studio, between):
    land = effects.terrain(np.kron(HILLS, np.ones((5, 5))), detail=30)
    effect = effects.grass(between(land), 300, detail=1e6)
    before, coarse = roots_seen_from(studio, effect, (3, 2, 1)), len(land.output)
    np.testing.assert_array_equal(roots_seen_from(studio, effect, (0.4, 0.6, 0.1)), before)
    assert len(land.output) > 2 * coarse and len(before) > 1000


def test_grass_stands_on_the_finest_terrain_and_not_in_its_holes():
    x, z = np.meshgrid(*[np.linspace(-1, 1, 129)] * 2)
    heights = np.where(np.hypot(x, z) < 0.3, np.nan, np.sin(9 * x))
    land = effects.terrain(heights, height=0.2, detail=10)
    effect = effects.grass(land, 500)
    for height in (0.2, 0.1):
        land.uniforms["height"] = height
        x, y, z = blades_of(effect)[:, :2].mean(axis=1).T
        np.testing.assert_allclose(y, height * (np.sin(9 * x) + 1) / 2, atol=5e-4)
        assert 0.29 < np.hypot(x, z).min() < 0.4


def test_grass_stays_put_on_the_triangles_that_a_camera_keeps(studio):
    effect = effects.grass(effects.cull(shapes.icosphere(1, 2), "back"), 100, detail=1e6)
    first, second = (roots_seen_from(studio, effect, place) for place in ((0, 0, 5), (1, 0, 5)))
    assert len(set(map(tuple, first)) & set(map(tuple, second))) > 0.8 * len(first) > 300


def test_grass_on_terrain_agrees_with_the_native_driver():
    assert_same_geometry(effects.grass(effects.terrain(np.ma.masked_greater(HILLS, 0.8)), 100, wind=0), atol=2e-4)
