import numpy as np
import pygfx
import pytest
import trimesh

import gsnb
from gsnb import effects, shapes
from tests.devices import sine_tolerance
from tests.scene.studio import covered


def corners(data):
    return data.positions[data.indices if isinstance(data, gsnb.Output) else data.assemble("triangles")]


def areas(data):
    return trimesh.triangles.area(corners(data))


def test_each_vertex_gets_one_line_along_its_normal():
    mesh = shapes.sphere(2)
    lines = corners(effects.normals(mesh, 0.5).output)
    np.testing.assert_allclose(lines, mesh.positions[:, None] * [[1], [1.25]], atol=1e-6)


def test_face_normals_start_in_the_middle_and_follow_the_winding():
    mesh = trimesh.creation.torus(1, 0.3, 9, 5)
    lines = corners(effects.normals(mesh, 0.25, faces=True).output)
    np.testing.assert_allclose(lines[:, 0], mesh.triangles_center, atol=1e-6)
    np.testing.assert_allclose(lines[:, 1] - lines[:, 0], 0.25 * mesh.face_normals, atol=1e-6)


def test_a_point_cloud_shows_its_normals():
    cloud = gsnb.Primitives({"positions": np.zeros((3, 3)), "normals": 5 * np.eye(3)}, None, "points")
    np.testing.assert_allclose(corners(effects.normals(cloud, 2).output)[:, 1], 2 * np.eye(3), atol=1e-6)


def face_on(studio, effect):
    """32 pixels to a unit."""
    studio.camera = pygfx.OrthographicCamera(3, 2, depth_range=(-5, 5))
    return studio.draw(effect)


def two_quads(topology="quads"):
    points = [[x, y, 0] for y in (-0.75, 0.75) for x in (-1, 0.01, 1)]
    quads = gsnb.Primitives({"positions": np.array(points)}, [[0, 1, 4, 3], [1, 2, 5, 4]], "quads")
    return quads if topology == "quads" else gsnb.Primitives(quads.attributes, quads.assemble("triangles"))


@pytest.mark.parametrize("width", [0.5, 1.5, 4])
def test_a_wire_is_as_many_pixels_wide_as_asked_and_a_quad_has_no_diagonal(studio, width):
    image = face_on(studio, effects.wireframe(two_quads(), width, color="#fff", fill="#000"))[..., 0]
    full = face_on(studio, effects.wireframe(two_quads(), 200, color="#fff"))[32, 48, 0]
    coverage = image[20:44, 22:74] / full
    np.testing.assert_allclose(coverage.sum(axis=1), width, atol=0.15)
    assert ((coverage > 0.1) & (coverage < 0.9)).any()
    diagonals = face_on(studio, effects.wireframe(two_quads("triangles"), width, color="#fff", fill="#000"))
    assert diagonals[20:44, 22:74, 0].sum() > 2 * image[20:44, 22:74].sum()


def test_a_wireframe_keeps_its_triangles_and_runs_once_while_the_camera_moves(studio):
    effect = effects.wireframe(mesh := shapes.torus())
    filled = covered(studio.draw(effect)).sum()
    studio.look_from((1, 1.5, 4.01))
    studio.draw(effect)
    assert effect.runs == 1
    np.testing.assert_array_equal(corners(effect.output), corners(mesh))
    assert 0 < (studio.draw(effects.wireframe(shapes.cube(), fill=False))[..., 3] > 0).sum() < filled / 2


def test_explode_moves_each_triangle_along_its_normal_and_keeps_its_shape():
    mesh = trimesh.creation.icosphere(2)
    output = effects.explode(mesh, 0.7, scatter=0, spin=1, shrink=0.5).output
    np.testing.assert_allclose(corners(output).mean(axis=1), mesh.triangles_center + 0.7 * mesh.face_normals, atol=1e-5)
    np.testing.assert_allclose(areas(output), mesh.area_faces / 4, rtol=sine_tolerance(1e-4))
    normals = trimesh.triangles.normals(corners(output))[0]
    np.testing.assert_allclose(output["normal"][output.indices[:, 0]], normals, atol=sine_tolerance(1e-4))
    np.testing.assert_allclose(corners(effects.explode(mesh, 0).output), mesh.triangles, atol=1e-6)


def test_a_plane_cuts_a_cap_of_known_area_off_a_sphere():
    mesh = shapes.icosphere(1, 5)
    effect = effects.cull(mesh.with_attributes(positions=mesh.positions + 5), direction=(0, 3, 4), offset=0.5)
    assert areas(effect.output).sum() == pytest.approx(2 * np.pi * 1.5, rel=0.005)
    effect.uniforms["offset"] = -0.5
    ghost = next(child for child in effect.children if child.name == "ghost")
    assert len(effect.output) + len(ghost.output) == len(mesh)
    assert areas(ghost.output).sum() == pytest.approx(2 * np.pi * 1.5, rel=0.005)


def test_culling_by_facing_follows_the_camera_or_stays_at_a_viewpoint(studio):
    mesh = shapes.icosphere(1, 4)
    back, front, frozen = (
        effects.cull(mesh, "back"),
        effects.cull(mesh, "front"),
        effects.cull(mesh, "back", viewpoint=(2, 0, 0)),
    )
    studio.look_from((0, 0, 4))
    studio.draw(back, front, frozen)
    assert areas(back.output).sum() == pytest.approx(2 * np.pi * (1 - 1 / 4), rel=0.02)
    assert areas(frozen.output).sum() == pytest.approx(2 * np.pi * (1 - 1 / 2), rel=0.02)
    assert len(back.output) + len(front.output) == len(mesh)
    assert back.output.positions[:, 2].min() > 0
    face_on(studio, back)
    assert areas(back.output).sum() == pytest.approx(2 * np.pi, rel=0.03)


def test_culling_by_area_keeps_the_large_triangles_unchanged():
    mesh = shapes.sphere()
    output = effects.cull(mesh, "area", area=0.01).output
    is_large = areas(mesh) >= 0.01
    assert 0 < is_large.sum() < len(mesh)
    np.testing.assert_array_equal(corners(output), corners(mesh)[is_large])
    expected = mesh.attributes["texcoords"][mesh.assemble("triangles")[is_large]]
    np.testing.assert_array_equal(output["texcoord"][output.indices], expected)
