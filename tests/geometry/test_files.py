import json
import re

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gsnb import DataError, Primitives, load, shapes
from gsnb.geometry import files
from gsnb.geometry.convert import to_trimesh
from gsnb.geometry.files import save

FORMATS = ["obj", "stl", "ply", "glb", "gltf"]
RICH_FORMATS = ["obj", "ply", "glb", "gltf"]

OBJ = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\n# one quad\nf 1 2 3 4\n"
PLY = (
    "ply\nformat ascii 1.0\ncomment one quad\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n2 0 0\n2 1 0\n0 1 0\n4 0 1 2 3\n"
)


def corners(data, name="positions"):
    return data.attributes[name][data.assemble(data.primitive)]


@pytest.mark.parametrize("ending", FORMATS)
@pytest.mark.parametrize("shape", [shapes.cube, shapes.sphere, shapes.torus])
def test_a_closed_shape_with_seams_is_saved_watertight(shape, ending, tmp_path):
    path = tmp_path / f"my shape.{ending.upper()}"
    save(shape(), path)
    assert trimesh.load_mesh(path, file_type=ending).is_volume
    np.testing.assert_array_equal(corners(load(path)), corners(shape()))


@pytest.mark.parametrize("ending", RICH_FORMATS)
def test_without_welding_all_shading_survives(ending, tmp_path):
    cube = shapes.cube()
    cube = cube.with_attributes(colors=np.column_stack([cube.positions + 0.5, np.ones(24)]))
    save(cube, tmp_path / f"a.{ending}", weld=False)
    loaded = load(tmp_path / f"a.{ending}")
    assert loaded.attributes.keys() == cube.attributes.keys()
    for name in cube.attributes:
        np.testing.assert_allclose(corners(loaded, name)[..., :3], corners(cube, name)[..., :3], atol=1e-6)


@pytest.mark.parametrize("ending", RICH_FORMATS)
def test_points(ending, tmp_path):
    cloud = shapes.point_cloud(20).with_attributes(normals=[[1.0, 0, 0]] * 20)
    save(cloud, tmp_path / f"a.{ending}")
    loaded = load(tmp_path / f"a.{ending}")
    np.testing.assert_array_equal(corners(loaded), corners(cloud))
    np.testing.assert_allclose(loaded.attributes["colors"][:, :3], cloud.attributes["colors"], atol=1 / 255)
    assert ending != "ply" or loaded.attributes["normals"].tolist() == [[1, 0, 0]] * 20


def test_lines(tmp_path):
    line = shapes.polyline([[0, 0], [1, 0], [1, 0.5]])
    for ending in ("obj", "ply", "gltf"):
        save(line, tmp_path / f"a.{ending}")
    assert (tmp_path / "a.obj").read_text() == "v 0 0 0\nv 1 0 0\nv 1 0.5 0\nl 1 2\nl 2 3\n"
    assert np.frombuffer((tmp_path / "a.ply").read_bytes()[-16:], "<i4").tolist() == [0, 1, 1, 2]
    document = json.loads((tmp_path / "a.gltf").read_text())
    assert (document["meshes"][0]["primitives"][0]["mode"], document["accessors"][-1]["count"]) == (1, 4)
    with pytest.raises(DataError, match="only triangles"):
        save(line, tmp_path / "a.stl")
    with pytest.raises(DataError, match="has only lines"):
        load(tmp_path / "a.gltf")


@settings(max_examples=25)
@given(st.sampled_from(FORMATS), arrays("f4", 3, elements=st.floats(-(2.0**100), 2.0**100, width=32)))
def test_coordinates_survive_exactly(tmp_path_factory, ending, point):
    path = tmp_path_factory.mktemp("exact") / f"a.{ending}"
    data = Primitives({"positions": [point, 2 * abs(point) + 1, -3 * abs(point) - 1]})
    save(data, path)
    np.testing.assert_array_equal(corners(load(path)), corners(data))


def test_broken_triangles_are_left_out(tmp_path):
    data = Primitives({"positions": [[0, 0], [1, 0], [0, 1], [np.nan, 0], [1, 0]]}, [[0, 1, 3], [0, 1, 4], [0, 4, 2]])
    save(data, tmp_path / "a.obj")
    assert (tmp_path / "a.obj").read_text() == "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def test_gltf_with_its_buffers_beside_it_and_no_material(tmp_path):
    written = to_trimesh(shapes.cube(), weld=False).export(file_type="gltf")
    document = json.loads(written["model.gltf"])
    del document["materials"], document["meshes"][0]["primitives"][0]["material"]
    for name, content in (written | {"model.gltf": json.dumps(document).encode()}).items():
        (tmp_path / name).write_bytes(content)
    np.testing.assert_allclose(corners(load(tmp_path / "model.gltf"), "texcoords"), corners(shapes.cube(), "texcoords"))


def test_parts_are_moved_to_their_places(tmp_path):
    box = trimesh.creation.box()
    red = trimesh.creation.box()
    red.visual.vertex_colors = [255, 0, 0, 255]
    scene = trimesh.Scene()
    scene.add_geometry(box, transform=np.diag([-2.0, 1, 1, 1]))
    scene.add_geometry(red, transform=trimesh.transformations.translation_matrix([5, 0, 0]))
    scene.export(tmp_path / "a.glb")
    data = load(tmp_path / "a.glb")
    assert data.bounds[:, 0].tolist() == [-1, 5.5]
    assert trimesh.Trimesh(data.positions, data.indices).volume == pytest.approx(3)
    is_red = data.positions[:, 0] > 4
    assert (data.attributes["colors"][:, 1] == ~is_red).all()
    assert (np.sign(data.attributes["normals"]) == np.sign(data.positions - np.outer(is_red, [5, 0, 0]))).all()


@pytest.mark.parametrize(
    ("ending", "content"),
    [
        ("obj", OBJ.encode("utf-8-sig")),
        ("obj", OBJ.replace("\n", "\r").encode()),
        ("obj", OBJ.replace(" ", "\t").encode()),
        ("obj", OBJ.replace("\n", " # note\n  ").encode()),
        ("obj", OBJ.replace("one", "é").encode("latin-1")),
        ("obj", ("mtllib absent.mtl\nusemtl steel\n" + OBJ.replace("1 2 3 4", "-4 -3 -2 -1")).encode()),
        ("ply", PLY.replace("\n", "\r\n").encode("utf-8-sig")),
        ("ply", PLY.replace("one", "é").encode("latin-1")),
    ],
)
def test_text_as_people_save_it(ending, content, tmp_path):
    (tmp_path / f"a.{ending}").write_bytes(content)
    data = load(str(tmp_path / f"a.{ending}"))
    assert (len(data), trimesh.Trimesh(data.positions, data.indices).area) == (2, 2)
    assert data.attributes["normals"].tolist() == [[0, 0, 1]] * 4
    np.testing.assert_array_equal(data.attributes["texcoords"], data.positions[:, :2] / [2, 1])


@pytest.mark.parametrize("ending", FORMATS)
@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", bytes(range(256))])
def test_a_file_that_is_no_mesh_is_refused(ending, content, tmp_path):
    (tmp_path / f"a.{ending}").write_bytes(content)
    with pytest.raises(DataError, match=f"a.{ending}"):
        load(tmp_path / f"a.{ending}")


@pytest.mark.parametrize("ending", ["stl", "ply", "glb", "gltf"])
def test_a_file_cut_short_is_refused(ending, tmp_path):
    path = tmp_path / f"a.{ending}"
    save(shapes.sphere(), path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(DataError, match=path.name):
        load(path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ply", PLY.replace("face 1", "face 2"), "promises 2 rows of 'face', but it has 1"),
        ("a.ply", PLY.replace("2 3\n", "2 9\n"), "out of range"),
        ("a.obj", OBJ.replace("3 4", "3 9"), "cannot be read as OBJ"),
        ("a.gltf", '{"extensionsRequired": ["KHR_draco_mesh_compression"]}', "without compression"),
        ("a.fbx", "", "must end in one of .obj"),
    ],
)
def test_faults_are_named(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=re.escape(message)):
        load(tmp_path / name)


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(DataError, match="there is no file"):
        load(tmp_path / "a.obj")
    with pytest.raises(DataError, match="cannot be written"):
        save(shapes.cube(), tmp_path / "absent" / "a.obj")


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def disk_fills_up(mesh):
        yield b"v 0 0"
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.obj"
    path.write_text(OBJ)
    monkeypatch.setitem(files.WRITERS, "obj", disk_fills_up)
    with pytest.raises(DataError, match="No space left"):
        save(shapes.cube(), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == (OBJ, [path])
