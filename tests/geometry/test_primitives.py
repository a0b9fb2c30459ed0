import copy
import pickle
import re
import weakref

import numpy as np
import pytest

from gsnb import DataError, LimitError, Primitives, shapes

XYZ = np.arange(12.0).reshape(4, 3)
MESH = {"positions": XYZ}


@pytest.mark.parametrize(
    "given",
    [
        XYZ.tolist(),
        XYZ.astype(">f8"),
        XYZ.astype(np.float16),
        XYZ.astype(np.int64),
        XYZ.astype(np.uint8),
        np.asfortranarray(XYZ),
        np.repeat(XYZ, 2, axis=1)[:, ::2],
        XYZ[::-1].copy()[::-1],
        np.frombuffer(XYZ.tobytes()).reshape(4, 3),
    ],
)
def test_any_numeric_array_is_captured(given):
    array = Primitives({"positions": given}).attributes["positions"]
    assert array.tolist() == XYZ.tolist()
    assert array.dtype in (np.float32, np.int32, np.uint32)
    assert array.flags.c_contiguous
    assert not array.flags.writeable


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "f4", "f8", ">i4"])
def test_indices_of_any_dtype_restart_at_minus_one(dtype):
    data = Primitives(MESH, np.array([0, 1, -1, 2, 3], dtype), "line_strip")
    assert data.assemble("lines").tolist() == [[0, 1], [2, 3]]
    assert data.indices.tolist() == Primitives(MESH, [0, 1, 0xFFFFFFFF, 2, 3], "line_strip").indices.tolist()


def test_integers_stay_exact_and_byte_colours_are_normalised():
    data = Primitives({"id": [2**32 - 1], "step": [-(2**31)], "on": [True], "colors": np.uint8([[255, 0, 51]])})
    assert [data.attributes[name].item() for name in ("id", "step", "on")] == [2**32 - 1, -(2**31), 1]
    np.testing.assert_allclose(data.attributes["colors"], [[1, 0, 0.2]])


def test_later_changes_do_not_reach_it():
    positions, indices = XYZ.astype(np.float32), np.uint32([0, 1, 2])
    data = Primitives({"positions": positions}, indices)
    positions[:], indices[:] = 0, 0
    assert data.positions[data.assemble("triangles")].tolist() == [XYZ[:3].tolist()]
    with pytest.raises(AttributeError, match="never change"):
        data.topology = "lines"
    with pytest.raises(TypeError):
        data.attributes["more"] = XYZ


def test_it_can_be_a_weak_key_and_be_copied():
    data = Primitives(MESH, [[0, 1], [2, 3]], "line_strip", per_instance={"shift": [1, 2]})
    assert weakref.WeakKeyDictionary({data: 1})[data] == 1
    for twin in (copy.deepcopy(data), pickle.loads(pickle.dumps(data))):
        assert repr(twin) == "<Primitives: 2 lines on 4 vertices; positions, shift (per instance)>"


@pytest.mark.parametrize("indices", [None, [], np.zeros((0, 3)), np.zeros((0, 0), int)])
@pytest.mark.parametrize("topology", ["triangles", "triangle_strip", "quads", "line_loop"])
def test_empty_input_is_empty(indices, topology):
    data = Primitives({"positions": []}, indices, topology)
    assert (
        len(data) == len(data.points()) == len(data.edges()) == len(data.assemble(data.primitive + "_adjacency")) == 0
    )
    assert data.bounds is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"attributes": XYZ}, "attributes must map names to arrays"),
        ({"attributes": {0: XYZ}}, "must be a str"),
        ({"attributes": {"a": [[1, 2], [3]]}}, "attributes['a'] must be an array of numbers with rows of equal"),
        ({"attributes": {"a": ["x"]}}, "attributes['a'] must hold real numbers"),
        ({"attributes": {"a": [1j]}}, "complex128"),
        ({"attributes": {"a": None}}, "NoneType"),
        ({"attributes": {"a": 1.0}}, "its shape is ()"),
        ({"attributes": {"a": [1e300]}}, "too large for a 32-bit float"),
        ({"attributes": {"a": [2**40]}}, "do not fit in 32 bits"),
        ({"attributes": {"positions": np.zeros((3, 10))}}, "its shape is (3, 10)"),
        ({"attributes": {"positions": np.zeros((5, 5, 3))}}, "its shape is (5, 5, 3)"),
        ({"attributes": {"positions": np.zeros(9)}}, "its shape is (9,)"),
        ({"attributes": {"a": [1], "b": [1, 2]}}, "'a' has 1, 'b' has 2"),
        ({"attributes": {}}, "count="),
        ({"count": 3}, "attributes have 4 rows"),
        ({"count": -1}, "count must be a whole number"),
        ({"count": 4.5}, "count must be a whole number"),
        ({"topology": "triangle"}, "Did you mean 'triangles'?"),
        ({"topology": 4}, "topology must be one of"),
        ({"indices": [[0, 1, 2], [1, 4, 2]]}, "indices[1, 1] is 4, which is out of range for 4 vertices"),
        ({"indices": [0, -2, 1]}, "indices[1] is -2"),
        ({"indices": [0, 2**32, 1]}, "indices[1] is 4294967296"),
        ({"indices": [0, np.inf, 1]}, "indices[1] is inf"),
        ({"indices": [0, 0.5, np.nan]}, "indices must be whole numbers"),
        ({"indices": [True, False, True]}, "indices must be whole numbers"),
        ({"indices": [[0, 1, 2, 3]]}, "Did you mean topology='quads'"),
        ({"indices": "triangles"}, "indices must hold real numbers"),
        ({"indices": [[[0, 1, 2]]]}, "their shape is (1, 1, 3)"),
        ({"per_instance": {"positions": XYZ}}, "in both attributes and per_instance"),
        ({"per_instance": [1]}, "per_instance must map names"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(DataError, match=re.escape(message)):
        Primitives(**{"attributes": MESH, **arguments})


@pytest.mark.parametrize(
    ("topology", "wanted", "fix"),
    [
        ("triangles", "points", "data.points()"),
        ("quads", "lines_adjacency", "data.edges()"),
        ("points", "lines", "topology"),
    ],
)
def test_the_wrong_primitive_names_the_fix(topology, wanted, fix):
    with pytest.raises(DataError, match=re.escape(fix)):
        Primitives(MESH, topology=topology).assemble(wanted)


def test_a_huge_bare_count_is_refused_before_it_takes_memory():
    data = Primitives({}, count=3 * 10**9)
    assert len(data) == 10**9
    with pytest.raises(LimitError, match="count is 3,000,000,000"):
        data.assemble("triangles")


def test_points_and_edges():
    assert len(shapes.cube().points()) == 24
    assert len(shapes.cube().edges()) == 18
    outline = shapes.cube(2, topology="quads").edges()
    assert np.linalg.norm(np.diff(outline.positions[outline.indices], axis=1), axis=2).tolist() == [[2]] * 12


@pytest.mark.parametrize(
    ("topology", "expected"),
    [("quad_strip", "01 13 32 20 35 54 42"), ("polygon", "01 12 23 34 45 50"), ("triangles_adjacency", "02 24 40")],
)
def test_edges_are_outlines(topology, expected):
    assert " ".join(f"{a}{b}" for a, b in Primitives({}, None, topology, count=6).edges().indices) == expected


def test_bounds_ignore_what_is_not_finite():
    data = Primitives({"aPos": [[1, 5], [np.nan, 9], [3, -1], [np.inf, 0]]})
    assert data.bounds.tolist() == [[1, -1, 0], [3, 5, 0]]
    assert Primitives({}, count=3).bounds is None


def test_with_attributes_keeps_the_rest():
    data = Primitives(MESH, [[0, 1, 2], [3, 2, 1]], "line_strip")
    more = data.with_attributes({"a": [1, 2, 3, 4]}, positions=-XYZ)
    assert (list(more.attributes), more.positions.min(), data.positions.min()) == (["positions", "a"], -11, 0)
    assert more.assemble("lines").tolist() == data.assemble("lines").tolist()
