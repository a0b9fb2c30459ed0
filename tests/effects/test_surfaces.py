import numpy as np
import pygfx
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb import effects, shapes
from tests.effects.meshes import agreement, face_normals, is_closed, open_edges, triangles, volume
from tests.effects.on_driver import assert_same_geometry

ROUGH = np.random.default_rng(0).random((9, 13)).astype(np.float32)
WAVES = np.sin(np.arange(65)[:, None] / 9) * np.cos(np.arange(97) / 7)
SOLIDS = {
    "sphere": lambda: shapes.sphere(1, 12, 6),
    "cube": shapes.cube,
    "collapsed poles": lambda: pygfx.sphere_geometry(1, 8, 5),
    "no normals": lambda: gsnb.Primitives({"positions": trimesh.creation.box().vertices}, trimesh.creation.box().faces),
}


@pytest.mark.parametrize("level", [1, 2, 7, 64])
def test_level_squared_triangles_that_tile_the_input(level):
    effect = effects.displace(shapes.plane(2, 2), level=level, amplitude=0)
    assert len(effect.output) == 8 * level**2
    assert effect.output.vertex_count == 8 * (level + 1) * (level + 2) // 2
    np.testing.assert_allclose(face_normals(effect.output), [(0, 0.5 / level**2, 0)] * 8 * level**2, atol=1e-6)
    assert {"level", "amplitude"} <= effect.tunable.keys()


@pytest.mark.parametrize("solid", SOLIDS)
@pytest.mark.parametrize("heightmap", [None, ROUGH], ids=["noise", "map"])
def test_a_solid_stays_closed_to_the_bit(solid, heightmap):
    output = effects.displace(SOLIDS[solid](), level=7, heightmap=heightmap).output
    assert is_closed(output) and volume(output) > 0


@settings(max_examples=12, deadline=None)
@given(level=st.integers(1, 12), seed=st.integers(0, 1000))
def test_no_cracks_whatever_the_order_of_corners(level, seed):
    generator, ball = np.random.default_rng(seed), shapes.icosphere(1, 1)
    faces = ball.assemble("triangles")
    faces = np.take_along_axis(faces, (np.arange(3) + generator.integers(3, size=(len(faces), 1))) % 3, axis=1)
    mesh = gsnb.Primitives({"positions": ball.positions * generator.uniform(1, 9, 3) + 17}, faces)
    assert is_closed(effects.displace(effects.npatch(mesh, 2), level, seed=seed).output)


def test_a_chain_from_a_cube_saves_watertight(tmp_path):
    rough = effects.displace(effects.npatch(shapes.cube(), 3), 3, 0.05)
    effects.displace(rough, 2, 0.02).output.save(tmp_path / "cube.stl")
    mesh = trimesh.load(tmp_path / "cube.stl")
    assert mesh.is_watertight and mesh.is_winding_consistent and mesh.volume == pytest.approx(1, rel=0.2)


def test_a_height_map_lifts_by_its_values():
    ramp = np.tile((np.arange(64) + 0.5) / 64, (4, 1))
    output = effects.displace(shapes.plane(2, 2), 4, 0.5, heightmap=ramp).output
    x, y, _ = output.positions.T
    np.testing.assert_allclose(y, 0.25 * (x + 1), atol=0.005)
    inner = output["normal"][np.abs(x) < 0.8]
    np.testing.assert_allclose(inner, [np.array([-0.25, 1, 0]) / np.hypot(0.25, 1)] * len(inner), atol=2e-3)


@pytest.mark.parametrize("heightmap", [None, WAVES], ids=["noise", "map"])
def test_normals_follow_the_surface(heightmap):
    output = effects.displace(shapes.plane(2, 4), 40, 0.25, heightmap=heightmap).output
    assert output["normal"][:, 1].min() < 0.7 and np.quantile(agreement(output), 0.05) > 0.99


def test_defaults_follow_the_size_and_place_of_the_data():
    ball = shapes.icosphere(1, 1)
    near, far = effects.displace(ball), effects.displace(ball.with_attributes(positions=ball.positions * 500 + 9000))
    np.testing.assert_allclose((far.output.positions - 9000) / 500, near.output.positions, atol=1e-4)
    assert far.tunable["amplitude"].control.range[1] == pytest.approx(500 * near.tunable["amplitude"].control.range[1])


def test_colours_go_by_height_unless_there_is_a_material():
    output = effects.displace(shapes.plane(), amplitude=1, colormap=["black", "red"]).output
    np.testing.assert_allclose(output["color"][:, 0], np.clip(output.positions[:, 1] / 1.3 + 0.5, 0, 1), atol=1e-4)
    assert "color" not in effects.displace(shapes.plane(), material=pygfx.MeshPhongMaterial()).program.outputs


def test_npatch_is_the_published_cubic():
    mesh = shapes.icosphere(1, 0)
    corners = mesh.positions[mesh.assemble("triangles")[0]].astype(float)
    edge = sum(
        (2 * p + q - np.dot(q - p, p) * p) / 3 for i, p in enumerate(corners) for q in np.delete(corners, i, axis=0)
    )
    middle = edge / 4 - corners.sum(axis=0) / 6
    center = (corners.sum(axis=0) + 3 * edge + 6 * middle) / 27
    assert np.linalg.norm(effects.npatch(mesh, 3).output.positions - center, axis=1).min() < 1e-6


def test_npatch_rounds_a_ball_and_leaves_a_cube():
    ball = effects.npatch(shapes.icosphere(1, 1), 8).output
    assert is_closed(ball) and volume(ball) == pytest.approx(4 / 3 * np.pi, rel=0.02)
    cube = effects.npatch(shapes.cube(), 5).output
    assert is_closed(cube) and volume(cube) == pytest.approx(1)


def test_terrain_passes_through_its_heights():
    heights = np.random.default_rng(1).random((17, 33)) * 900 + 200
    x, y, z = effects.terrain(heights, size=32, height=5, detail=1e6).output.positions.T
    expected = 5 * (heights - heights.min()) / np.ptp(heights)
    np.testing.assert_allclose(y, expected[np.rint(z + 8).astype(int), np.rint(x + 16).astype(int)], atol=0.03)


@settings(max_examples=12, deadline=None)
@given(eye=st.tuples(st.floats(-1, 1), st.floats(0.2, 0.5), st.floats(-1, 1)), side=st.integers(238, 270))
def test_terrain_has_no_cracks_or_folds_between_levels(eye, side):
    output = effects.terrain(
        np.kron(ROUGH[:, :9], np.ones((30, 30)))[:side, :side], height=0.1, detail=40, eye=eye
    ).output
    assert len(set(np.bincount(output.source))) > 1
    assert (np.abs(open_edges(output)[..., ::2]).max(axis=2) == 1).all()
    areas = face_normals(output)[:, 1]
    assert areas.min() >= 0 and areas.sum() == pytest.approx(4)
    distance = np.linalg.norm(triangles(output).mean(axis=1) - eye, axis=1)
    assert areas[distance < np.median(distance)].mean() < areas[distance > np.median(distance)].mean()


@pytest.mark.parametrize(
    "make",
    [
        lambda: effects.displace(shapes.icosphere(1, 1), 5, seed=3),
        lambda: effects.displace(shapes.cube(), 4, heightmap=WAVES),
        lambda: effects.displace(shapes.triangle(), 3),
        lambda: effects.npatch(shapes.torus(segments=5, rings=4)),
        lambda: effects.npatch(shapes.cube(), 2),
        lambda: effects.terrain(WAVES[:60, :50], detail=40, eye=(0.3, 0.5, 0.1)),
    ],
)
def test_agrees_with_the_native_driver(make):
    assert_same_geometry(make(), atol=1e-4)
