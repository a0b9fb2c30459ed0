import re

import numpy as np
import pytest

from gsnb import DataError
from tests.geometry.formats.samples import L_SHAPE, area, corners, loaded

QUAD = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\n# one quad\nf 1 2 3 4\n"
THREE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


@pytest.fixture
def obj(tmp_path):
    return lambda content: loaded(tmp_path / "a.obj", content)


@pytest.mark.parametrize(
    "content",
    [
        QUAD.encode("utf-8-sig"),
        QUAD.encode("utf-16"),
        QUAD.replace("one", "é").encode("latin-1"),
        QUAD.replace("\n", "\r"),
        QUAD.replace("\n", " \r\n\r\n") + "\x1a",
        QUAD.replace(" ", "\t"),
        QUAD.replace("\n", " # note\n  ").strip(),
        QUAD.replace("2 3 4", "\\\n 2 \\ \n3 4").replace("2 1 0", "2 1\\\n0"),
        QUAD.replace("2 1 0", "+2.e0 1.000000E+000 -.0"),
        QUAD.replace("2 1 0", "2 1 0 0.5"),
        QUAD.replace("1 2 3 4", "-4 -3 -2 -1"),
        QUAD.replace("1 2 3 4", "1/ 2// 3/1/1 4"),
        QUAD.replace("f ", "g C:\\parts\\\nf "),
        "mtllib my absent.mtl\no Cube.001\ng\nusemtl steel\ns off\nvp 0.5\nvc 1 1 1\n" + QUAD,
        "f 1 2 3 4\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nv 9 9 9\n",
        QUAD.replace("f 1 2 3 4", "vn 0 0 0\nf 1//1 2//1 3//1 4//1"),
        QUAD.replace("f 1 2 3 4", "vn -1.#IND00 -nan(ind) 1.#QNAN\nf 1//1 2//1 3//1 4//1"),
    ],
)
def test_the_same_quad_as_programs_and_people_write_it(content, obj):
    data = obj(content)
    assert (len(data), area(data)) == (2, 2)
    assert data.attributes["normals"].tolist() == [[0, 0, 1]] * 4
    np.testing.assert_array_equal(data.attributes["texcoords"], data.positions[:, :2] / [2, 1])


def test_relative_indices_count_back_from_their_own_line(obj):
    one = "v {0} 0 0\nv {0} 1 0\nv {0} 0 1\nvt {0} 0\nvn 0 {0} 1\nf -3/-1/-1 -2/-1/-1 -1/-1/-1\n"
    data = obj("".join(one.format(x) for x in range(3)))
    expected = [[x] * 3 for x in range(3)]
    assert corners(data)[..., 0].tolist() == corners(data, "texcoords")[..., 0].tolist() == expected
    np.testing.assert_allclose(corners(data, "normals")[1], [[0, 0.5**0.5, 0.5**0.5]] * 3)


def test_concave_polygons_among_faces_of_other_forms(obj):
    places = "".join(f"v {x} {y} {z}\n" for x, y, z in L_SHAPE)
    data = obj(places + "vt 0.25\nvn 1 0 0\nf 1/1/1 2/1/1 3/1/1\nf 1 2 3 4 5 6\n")
    assert area(data) == 3.5
    assert corners(data, "normals")[:, 0].tolist() == [[1, 0, 0]] + [[0, 0, 1]] * 4
    assert corners(data, "texcoords")[0].tolist() == [[0.25, 0]] * 3


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("1 0.5 0", (1, 0.5, 0, 1)),
        ("255 51 0", (1, 0.2, 0, 1)),
        ("1 0.5 0 0.25", (1, 0.5, 0, 0.25)),
        ("255 51 0 51", (1, 0.2, 0, 0.2)),
        ("1.001 0.5 0", (1.001, 0.5, 0, 1)),
    ],
)
def test_vertex_colours(after, expected, obj):
    data = obj(f"v 0 0 0 {after}\nv 1 0 0 {after}\nv 0 1 0\nf 1 2 3\n")
    np.testing.assert_allclose(data.attributes["colors"], [expected, expected, (1, 1, 1, 1)], atol=1e-6)


def test_zbrush_colours(obj):
    data = obj(THREE + "#MRGB ffff0000ff00ff00\n#MRGB ff0000ff\nf 1 2 3\n")
    assert data.attributes["colors"][:, :3].tolist() == np.eye(3).tolist()


def test_polylines_points_and_clouds(obj):
    assert obj(THREE + "l 1 2 3 1\nl -1 -2\n").indices.tolist() == [[0, 1], [1, 2], [2, 0], [2, 1]]
    assert obj(THREE + "f 1 2\nf 3 2\n").indices.tolist() == [[0, 1], [2, 1]]
    assert corners(obj(THREE + "p 3 2\n")).tolist() == [[[0, 1, 0]], [[1, 0, 0]]]
    cloud = obj("vn 1 0 0\nv 0 0 0\nvn 0 0 2\nv 1 0 0\n")
    assert (cloud.topology, cloud.attributes["normals"].tolist()) == ("points", [[1, 0, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("f 1 2 4", "line 4 names v number 4, which is out of range"),
        ("f 1 2 3\nf 1", "line 5 has too few vertices"),
        ("f 0 1 2", "line 4 names v number 0"),
        ("f -1 -2 -4\nv 1 1 1", "line 4 names v number -4"),
        ("vn 0 0 1\nf 1//1 2//1 3//2", "line 5 names vn number 2"),
        ("f 1 2 3.5", "line 4 has '3.5' where a whole number belongs"),
        ("f 1 2 /3", "line 4 has a corner that is not"),
        ("f 1 \\\n2 3\nv 1 2", "line 6 has 2 numbers, but needs 3"),
        ("v 0,5 1 2", "line 4 has '0,5' where a number belongs. Numbers need a decimal point"),
        ("v 1 2 3x", "line 4 has '3x'"),
        ("v 1-2 3 4", "line 4 has '1-2'"),
        ("F 1 2 3", "line 4 starts with 'F'"),
        ("f 1 2\n3", "line 5 starts with '3'"),
        ("call more.obj", "line 4 starts with 'call'"),
        ("cstype bspline\ndeg 1 1\nsurf 0 1 0 1 1 2 3", "line 6 has a free-form curve or surface ('surf')"),
    ],
)
def test_faults_are_named_with_their_line(last, message, obj):
    with pytest.raises(DataError, match=re.escape(f"a.obj cannot be read as OBJ: {message}")):
        obj(THREE + last)
