import numpy as np
import pytest
import trimesh

from gsnb import DataError, Primitives, shapes
from gsnb.geometry.surface import completed, default_texcoords, smooth_normals


@pytest.mark.parametrize(
    ("data", "volume"),
    [
        (shapes.sphere(2, 96, 48), 32 / 3 * np.pi),
        (shapes.icosphere(2, 4), 32 / 3 * np.pi),
        (shapes.torus(2, 0.5, 96, 48), np.pi**2),
        (shapes.cube(3, 7), 27),
    ],
)
def test_closed_shapes_are_watertight_to_the_bit_and_face_outward(data, volume):
    spots, spot = np.unique(data.positions.view(np.uint32), axis=0, return_inverse=True)
    mesh = trimesh.Trimesh(spots.view(np.float32), spot.ravel()[data.indices], process=False)
    assert mesh.is_volume
    assert mesh.volume == pytest.approx(volume, rel=0.005)
    assert np.einsum("ij,ikj->ik", mesh.face_normals, data.attributes["normals"][data.indices]).min() > 0.99


@pytest.mark.parametrize("shape", [shapes.sphere, shapes.icosphere, shapes.torus])
def test_seams_share_their_normals_and_no_triangle_spans_the_texture(shape):
    data = shape()
    normals = data.attributes["normals"]
    assert normals.tobytes() == normals[data.welded].tobytes()
    assert np.ptp(data.attributes["texcoords"][data.indices], axis=1).max() <= 0.5


@pytest.mark.parametrize("shape", [shapes.sphere, shapes.torus, shapes.cube, shapes.plane, shapes.triangle])
def test_textures_are_not_mirrored(shape):
    data = shape()
    corners = data.attributes["texcoords"][data.indices]
    assert (np.linalg.det(corners[:, 1:] - corners[:, :1]) > 0).all()


def test_counts():
    assert shapes.sphere(1, 64, 32, topology="quads").indices.shape == (2048, 4)
    expected = {"sphere": 960, "icosphere": 320, "plane": 512, "circle": 64, "helix": 128, "point_cloud": 500}
    assert {name: len(getattr(shapes, name)()) for name in expected} == expected
    assert shapes.plane(4).bounds.tolist() == [[-2, 0, -2], [2, 0, 2]]


def test_a_polylines_u_follows_its_length():
    line = shapes.polyline([[0, 0], [1, 0], [1, 3]])
    assert line.attributes["texcoords"][:, 0].tolist() == [0, 0.25, 1]
    assert len(shapes.polyline([])) == len(shapes.polyline([[1, 2, 3]])) == len(shapes.point_cloud(0)) == 0


def test_a_point_cloud_follows_its_seed_and_fills_its_ball():
    first, again, other = (shapes.point_cloud(2000, 3, seed=seed).positions for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).all()
    assert (np.linalg.norm(first, axis=1) < 1.5).mean() == pytest.approx(1 / 8, abs=0.02)


@pytest.mark.parametrize(
    ("shape", "argument", "value"),
    [
        (shapes.sphere, "radius", "big"),
        (shapes.sphere, "segments", 2),
        (shapes.plane, "segments", 10**6),
        (shapes.cube, "size", np.nan),
        (shapes.torus, "topology", "lines"),
        (shapes.icosphere, "subdivisions", 30),
        (shapes.polyline, "points", [1, 2, 3]),
    ],
)
def test_bad_arguments_are_named(shape, argument, value):
    with pytest.raises(DataError, match=f"^{argument} must"):
        shape(**{argument: value})


def test_smooth_normals_point_through_a_cubes_corners():
    cube = shapes.cube(2)
    np.testing.assert_allclose(smooth_normals(cube), cube.positions / np.sqrt(3), atol=1e-6)


@pytest.mark.parametrize("shape", [shapes.cube, shapes.icosphere])
def test_made_up_normals_keep_creases_and_smooth_the_rest(shape):
    data = shape()
    soup = completed(Primitives({"positions": data.positions[data.indices.ravel()]}))
    np.testing.assert_allclose(soup.attributes["normals"], data.attributes["normals"][data.indices.ravel()], atol=0.03)


@pytest.mark.filterwarnings("error")
def test_broken_triangles_get_finite_shading_and_spoil_no_other():
    positions = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [np.nan, 0, 0], [np.inf, 1, 2]]
    data = completed(Primitives({"positions": positions}, [[0, 1, 2], [0, 1, 3], [1, 1, 2], [4, 1, 2]]))
    assert data.attributes["normals"][:3].tolist() == [[0, 0, 1]] * 3
    assert np.isfinite(np.hstack([data.attributes["normals"], data.attributes["texcoords"]])).all()


def test_default_texcoords_match_those_of_the_shapes():
    plane, sphere = shapes.plane(), shapes.sphere()
    np.testing.assert_allclose(default_texcoords(plane), plane.attributes["texcoords"], atol=1e-6)
    inside = (sphere.attributes["texcoords"] % 1 > 0).all(axis=1)
    np.testing.assert_allclose(default_texcoords(sphere)[inside], sphere.attributes["texcoords"][inside], atol=1e-5)
