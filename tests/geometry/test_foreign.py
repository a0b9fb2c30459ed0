import numpy as np
import pygfx
import pytest
import trimesh
from PIL import Image

from gsnb import DataError, effects, load, shapes
from gsnb.geometry.convert import to_pygfx, to_trimesh
from gsnb.geometry.files import save
from gsnb.geometry.primitives import as_primitives
from tests.effects.small import picture, viewer_of

SQUARE = np.float32([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])


def test_pygfx_quads_get_normals():
    data = as_primitives(pygfx.Geometry(positions=SQUARE, indices=np.int32([[0, 1, 2, 3]]), sizes=SQUARE[:, 0].copy()))
    assert (data.topology, len(data), data.attributes["sizes"].tolist()) == ("quads", 2, [0, 1, 1, 0])
    assert data.attributes["normals"].tolist() == [[0, 0, 1]] * 4


def test_pygfx_shapes_and_points():
    geometry = pygfx.sphere_geometry()
    data = as_primitives(geometry)
    np.testing.assert_array_equal(data.attributes["texcoords"], geometry.texcoords.data)
    np.testing.assert_array_equal(data.assemble("triangles"), geometry.indices.data)
    assert as_primitives(pygfx.Geometry(positions=SQUARE)).topology == "points"


@pytest.mark.parametrize(
    "geometry", [pygfx.sphere_geometry(), pygfx.sphere_geometry(70), pygfx.cylinder_geometry(), pygfx.cone_geometry()]
)
def test_the_float32_seams_of_pygfx_shapes_close(geometry):
    assert to_trimesh(as_primitives(geometry)).is_watertight


@pytest.mark.parametrize("kind", ["vertex_colors", "face_colors"])
def test_trimesh_colours_are_normalised(kind):
    mesh = trimesh.creation.box()
    setattr(mesh.visual, kind, [255, 0, 51, 255])
    data = as_primitives(mesh)
    np.testing.assert_allclose(data.attributes["colors"], [[1, 0, 0.2, 1]] * 8)
    np.testing.assert_allclose(data.attributes["normals"], mesh.vertices / np.sqrt(0.75), atol=1e-6)


def test_face_colours_do_not_bleed_into_or_out_of_trimesh():
    mesh = trimesh.creation.box()
    mesh.visual.face_colors = colors = np.column_stack([abs(mesh.face_normals), np.ones(12)]).astype(np.uint8) * 255
    data = as_primitives(mesh)
    np.testing.assert_array_equal(data.attributes["colors"][data.indices] * 255, colors[:, None].repeat(3, axis=1))
    assert to_trimesh(data).is_watertight
    np.testing.assert_array_equal(to_trimesh(data).visual.face_colors, colors)


def test_a_trimeshs_own_normals_are_kept():
    mesh = trimesh.Trimesh(SQUARE, [[0, 1, 2]], vertex_normals=[[1, 0, 0]] * 4, process=False)
    assert as_primitives(mesh).attributes["normals"].tolist() == [[1, 0, 0]] * 4


def test_empty_and_pointwise_trimesh_objects():
    assert len(as_primitives(trimesh.Trimesh())) == 0
    assert repr(as_primitives(trimesh.PointCloud(SQUARE))) == "<Primitives: 4 points on 4 vertices; positions>"


@pytest.mark.parametrize("data", [SQUARE, "bunny.obj", None, pygfx.Geometry()])
def test_anything_else_is_refused(data):
    with pytest.raises(DataError, match=r"^data "):
        as_primitives(data)


def test_to_trimesh():
    assert to_trimesh(shapes.cube(2)).volume == pytest.approx(8)
    assert to_trimesh(shapes.cube(), weld=False).visual.uv.shape == (24, 2)
    assert to_trimesh(shapes.circle(1, 256)).length == pytest.approx(2 * np.pi, rel=1e-3)
    assert to_trimesh(shapes.point_cloud(7)).colors.shape == (7, 4)


def test_to_pygfx():
    cube, line = shapes.cube(), shapes.polyline([[0, 0], [1, 0], [2, 0]])
    np.testing.assert_array_equal(as_primitives(to_pygfx(cube)).attributes["normals"], cube.attributes["normals"])
    assert to_pygfx(line).positions.data[:, 0].tolist() == [0, 1, 1, 2]


def test_trimeshs_private_cache_still_gives_normals_or_none():
    mesh = trimesh.Trimesh(np.eye(3), [[0, 1, 2]])
    assert mesh._cache["vertex_normals"] is None
    mesh.vertex_normals = np.eye(3)
    assert np.array_equal(mesh._cache["vertex_normals"], np.eye(3))


def test_a_pygfx_mesh_brings_its_world_transform():
    mesh, parent = pygfx.Mesh(pygfx.sphere_geometry(1, 64, 32)), pygfx.Group()
    parent.add(mesh)
    mesh.local.scale, parent.local.position = (-2, 1, 1), (5_400_000.25, 0, 0)
    data = as_primitives(mesh)
    np.testing.assert_allclose(data.bounds - parent.local.position, [[-2, -1, -1], [2, 1, 1]], atol=0.01)
    assert to_trimesh(data.centered()).volume == pytest.approx(8 * np.pi / 3, rel=0.01)
    gradients = (data.positions - parent.local.position) / (4, 1, 1)
    expected = gradients / np.linalg.norm(gradients, axis=1, keepdims=True)
    np.testing.assert_allclose(data.attributes["normals"], expected, atol=1e-5)


def test_an_instanced_mesh_gives_every_instance():
    mesh = pygfx.InstancedMesh(pygfx.box_geometry(), pygfx.MeshBasicMaterial(), 2)
    mesh.set_matrix_at(1, [[-1, 0, 0, 5], [0, 2, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    assert to_trimesh(as_primitives(mesh)).volume == pytest.approx(3)
    assert as_primitives(mesh).bounds[:, 0].tolist() == [-0.5, 5.5]


@pytest.mark.parametrize(
    ("kind", "material", "expected"),
    [
        (pygfx.Line, pygfx.LineMaterial(), "01 12 45"),
        (pygfx.Line, pygfx.LineMaterial(loop=True), "01 12 20 45 54"),
        (pygfx.Line, pygfx.LineSegmentMaterial(), "01 23 45"),
        (pygfx.Points, pygfx.PointsMaterial(), "0 1 2 3 4 5"),
    ],
)
def test_pygfx_lines_and_points_are_taken_as_drawn(kind, material, expected):
    positions = np.vstack([SQUARE[:3], np.full((1, 3), np.nan, "f4"), SQUARE[2:]])
    thing = kind(pygfx.Geometry(positions=positions), material)
    thing.local.z = 2
    data = as_primitives(thing)
    assert " ".join("".join(map(str, row)) for row in data.assemble(data.primitive)) == expected
    assert data.bounds[:, 2].tolist() == [2, 2]


@pytest.mark.parametrize("factor", [None, (255, 128, 64, 255)])
def test_a_textured_trimesh_looks_as_its_file_does(factor, tmp_path):
    mesh = to_trimesh(shapes.cube(), weld=False)
    assert as_primitives(mesh).images is None
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8))
    pbr = trimesh.visual.material.PBRMaterial(baseColorTexture=image, baseColorFactor=factor)
    mesh.visual.material = pbr
    mesh.export(tmp_path / "cube.glb", include_normals=True)
    if factor is None:
        mesh.visual.material = trimesh.visual.material.SimpleMaterial(image)
    model = load(tmp_path / "cube.glb")
    for make in (lambda data: data, effects.explode):
        expected = picture(viewer_of(make(model)))
        assert np.abs(expected - picture(viewer_of(make(model.with_images(None))))).max() > 50
        for twin in (mesh, to_trimesh(model, weld=False)):
            np.testing.assert_allclose(picture(viewer_of(make(twin))), expected, atol=2)


TEXELS = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8)


def mapped_plane(texels, **settings):
    texture_map = pygfx.TextureMap(pygfx.Texture(texels, dim=2), filter="nearest", **settings)
    geometry = pygfx.plane_geometry()
    geometry.texcoords.data[:] *= 1.5
    return pygfx.Mesh(geometry, pygfx.MeshPhongMaterial(map=texture_map))


@pytest.mark.parametrize(
    ("texels", "wrap"), [(TEXELS, "repeat"), (np.float32(TEXELS / 255), "clamp"), (TEXELS[..., 0].copy(), "mirror")]
)
def test_a_pygfx_mesh_keeps_its_map(texels, wrap):
    mesh = mapped_plane(texels, wrap=wrap)
    unmapped = effects.explode(as_primitives(mesh).with_images(None), 0, material=mesh.material)
    expected, seen = (picture(viewer_of(each)) for each in (unmapped, effects.explode(mesh, 0)))
    assert np.abs(expected - seen).max() < 20  # the two materials differ in their highlights
    assert np.abs(expected - picture(viewer_of(effects.explode(unmapped.data, 0)))).max() > 80


def test_a_moved_map_lies_where_pygfx_lays_it(tmp_path):
    mesh, unmoved = mapped_plane(TEXELS), mapped_plane(TEXELS)
    mesh.material.map.update_matrix_components(offset=(0.3, -0.1), scale=(0.5, 0.8), rotation=0.7)
    np.testing.assert_array_equal(as_primitives(mesh).attributes["texcoords"], mesh.geometry.texcoords.data)
    by_pygfx = viewer_of(effects.explode(mesh, 0, material=mesh.material))
    by_pygfx.save(tmp_path / "figure.glb")
    save(mesh, tmp_path / "data.glb")
    twins = [mesh, load(tmp_path / "figure.glb"), load(tmp_path / "data.glb")]
    shown = [effects.explode(twin, 0) for twin in twins] + [effects.explode(mesh, 0)]
    shown[-1].material.alpha_test = 0.1  # which only pygfx's shaders have

    def unlike(one, other):
        return (np.abs(picture(one) - picture(other)).max(axis=-1) > 20).mean()

    assert unlike(by_pygfx, viewer_of(effects.explode(unmoved, 0))) > 0.1
    np.testing.assert_array_less([unlike(by_pygfx, viewer_of(effect)) for effect in shown], 0.03)
    np.testing.assert_allclose(to_trimesh(mesh, weld=False).visual.uv, twins[2].attributes["texcoords"], atol=1e-6)
    by_shader = [viewer_of(effects.wireframe(each)) for each in (mesh, twins[2], unmoved)]
    assert unlike(*by_shader[:2]) < 0.01 < 0.1 < unlike(*by_shader[1:])


def test_a_map_that_would_lie_wrongly_is_left_out():
    bare = mapped_plane(TEXELS)
    bare.geometry = pygfx.Geometry(positions=bare.geometry.positions, indices=bare.geometry.indices)
    for mesh in (bare, mapped_plane(TEXELS, uv_channel=1)):
        data = as_primitives(mesh)
        assert data.images is None and "colors" not in data.attributes


@pytest.mark.parametrize("library", ["trimesh", "pygfx"])
def test_a_foreign_image_is_saved_as_a_png(library, tmp_path):
    mesh = mapped_plane(TEXELS[::-1].copy())
    if library == "trimesh":
        mesh = to_trimesh(shapes.cube(), weld=False)
        mesh.visual.material = trimesh.visual.material.SimpleMaterial(Image.fromarray(TEXELS))
    save(mesh, tmp_path / "data.glb")
    viewer_of(mesh).save(tmp_path / "figure.glb")
    for name in ("data.glb", "figure.glb"):
        model = load(tmp_path / name)
        (image,) = model.images.images
        assert image.opened().format == "PNG"
        np.testing.assert_array_equal(image.pixels(), TEXELS)
        np.testing.assert_allclose(picture(viewer_of(model)), picture(viewer_of(as_primitives(mesh))), atol=2)
