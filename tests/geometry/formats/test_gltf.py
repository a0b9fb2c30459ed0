import base64
import copy
import json
import re

import numpy as np
import pytest
import trimesh

from gsnb import DataError, Error, LimitError, load
from tests.geometry.formats.samples import corners, loaded

TRIANGLE = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]  # about z


class Sample:
    """A document with one node, one mesh and one primitive."""

    def __init__(self, path):
        self.path, self.data = path, b""
        self.node, self.primitive = {"mesh": 0}, {"attributes": {}}
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [self.node]}
        self.json |= {"meshes": [{"primitives": [self.primitive]}], "accessors": [], "bufferViews": []}
        self.set(POSITION=TRIANGLE)

    def view(self, array, **more):
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes, **more})
        self.data += array.tobytes() + bytes(-array.nbytes % 4)
        return len(self.json["bufferViews"]) - 1

    def accessor(self, array, **more):
        kind = "SCALAR" if array.ndim == 1 else "MAT4" if array.ndim == 3 else f"VEC{array.shape[1]}"
        described = {"componentType": COMPONENTS[array.dtype.name], "count": len(array), "type": kind}
        self.json["accessors"].append({"bufferView": self.view(array), **described, **more})
        return len(self.json["accessors"]) - 1

    def set(self, normalized=False, **arrays):
        for name, array in arrays.items():
            self.primitive["attributes"][name] = self.accessor(array, normalized=normalized)

    def text(self, uri=None):
        uri = uri or "data:application/gltf-buffer;base64," + base64.b64encode(self.data).decode()
        return json.dumps(self.json | {"buffers": [{"byteLength": len(self.data), "uri": uri}]})

    def load(self, uri=None):
        return loaded(self.path, self.text(uri))


@pytest.fixture
def gltf(tmp_path):
    return Sample(tmp_path / "a.gltf")


def test_normalised_and_quantised_accessors(gltf):
    gltf.json["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_texture_transform", "KHR_materials_unlit"]
    gltf.set(POSITION=np.uint16(TRIANGLE * 1000))
    gltf.set(True, NORMAL=np.int8([[0, -128, 0]] * 3), TEXCOORD_0=np.uint16([[13107, 13107]] * 3))
    gltf.node["scale"] = [0.001] * 3
    texture = {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 1], "offset": [1, 0]}}}
    gltf.json["materials"], gltf.primitive["material"] = [{"pbrMetallicRoughness": {"baseColorTexture": texture}}], 0
    data = gltf.load()
    np.testing.assert_allclose(data.positions, TRIANGLE)
    np.testing.assert_allclose(data.attributes["texcoords"], [[1.4, 0.8]] * 3, atol=1e-6)
    assert data.attributes["normals"].tolist() == [[0, -1, 0]] * 3


def test_interleaved_arrays(gltf):
    view = gltf.view(np.hstack([np.float32([[1, 0, 0]] * 3), TRIANGLE]), byteStride=24)
    gltf.primitive["attributes"] = {
        "NORMAL": gltf.accessor(TRIANGLE, bufferView=view),
        "POSITION": gltf.accessor(TRIANGLE, bufferView=view, byteOffset=12),
    }
    data = gltf.load()
    assert (data.positions.tolist(), data.attributes["normals"].tolist()) == (TRIANGLE.tolist(), [[1, 0, 0]] * 3)


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_accessors(gltf, has_base):
    indices = {"bufferView": gltf.view(np.uint8([9, 2])), "byteOffset": 1, "componentType": 5121}
    values = {"bufferView": gltf.view(np.float32([0, 4, 0]))}
    gltf.json["accessors"][0]["sparse"] = {"count": 1, "indices": indices, "values": values}
    if not has_base:
        del gltf.json["accessors"][0]["bufferView"]
    assert gltf.load().positions.tolist() == [[0, 0, 0], [has_base, 0, 0], [0, 4, 0]]


@pytest.mark.parametrize("colors", [np.float32([[0.214, 1, 0]]), np.uint16([[14025, 65535, 0, 65535]]), None])
def test_colours_are_linear_and_tinted_by_the_material(gltf, colors):
    factor = [0.214, 0.214, 0, 1] if colors is None else [1, 0.214, 1, 1]
    gltf.json["materials"], gltf.primitive["material"] = [{"pbrMetallicRoughness": {"baseColorFactor": factor}}], 0
    if colors is not None:
        gltf.set(colors.dtype != np.float32, COLOR_0=colors.repeat(3, axis=0))
    np.testing.assert_allclose(gltf.load().attributes["colors"], [[0.5, 0.5, 0, 1]] * 3, atol=1e-3)


@pytest.mark.parametrize(
    ("mode", "expected"), list(enumerate(["0 1 2 3", "01 23", "01 12 23 30", "01 12 23", "012", "012 213", "012 023"]))
)
def test_every_mode(gltf, mode, expected):
    gltf.set(POSITION=np.float32([[3, 0, 0], [2, 1, 0], [1, 4, 0], [0, 9, 0]]))
    gltf.primitive |= {"mode": mode, "indices": gltf.accessor(np.uint8([3, 2, 1, 0]))}
    assert " ".join("".join(f"{x:g}" for x in row) for row in corners(gltf.load())[..., 0]) == expected


def test_only_what_the_default_scene_shows_is_loaded_each_in_its_place(gltf):
    gltf.node |= {"translation": [1, 0, 0], "rotation": QUARTER_TURN, "scale": [2, 3, 1]}
    parent = {"children": [0, 3], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5_400_000.25, 1]}
    hidden = {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": False}}}
    gltf.json["nodes"] += [parent, {"mesh": 0}, hidden]
    gltf.json |= {"scenes": [{"nodes": [2]}, {"nodes": [1]}], "scene": 1}
    expected = np.add([[1, 0, 0], [1, 2, 0], [-2, 0, 0]], [0, 0, 5_400_000.25])
    np.testing.assert_allclose(gltf.load().positions, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("lacking", [["scenes"], ["scenes", "nodes"]])
def test_meshes_outside_any_scene(gltf, lacking):
    gltf.json = {name: value for name, value in gltf.json.items() if name not in lacking}
    assert gltf.load().positions.tolist() == TRIANGLE.tolist()


def test_instances_are_placed_within_their_node(gltf):
    given = {"TRANSLATION": [[0, 0, 0], [5, 0, 0]], "ROTATION": [QUARTER_TURN, [0, 0, 0, 1]], "SCALE": [[1] * 3] * 2}
    accessors = {name: gltf.accessor(np.float32(rows)) for name, rows in given.items()}
    gltf.node |= {"scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": accessors}}}
    np.testing.assert_allclose(corners(gltf.load())[:, 1], [[0, 2, 0], [12, 0, 0]], atol=1e-6)


def test_too_many_copies_are_refused_before_they_are_made(gltf):
    gltf.primitive["indices"] = gltf.accessor(np.tile(np.uint8([0, 1, 2]), 10_000))
    accessors = {"TRANSLATION": gltf.accessor(np.zeros((10_000, 3), np.int8))}
    gltf.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": accessors}}
    with pytest.raises(LimitError, match="299,970,000 corners"):
        gltf.load()


def test_default_morph_weights(gltf):
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(np.float32([[0, 0, 4]] * 3))}]
    gltf.json["meshes"][0]["weights"] = [0.5]
    assert gltf.load().positions[:, 2].tolist() == [2] * 3
    gltf.node["weights"] = [1]
    assert gltf.load().positions[:, 2].tolist() == [4] * 3


def test_a_skin_follows_its_joints_and_not_its_node(gltf):
    gltf.set(JOINTS_0=np.uint8([[0, 1, 0, 0]] * 3), NORMAL=np.float32([[1, 0, 0]] * 3))
    gltf.set(WEIGHTS_0=np.float32([[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.5, 0, 0]]))
    unbind = np.float32([np.eye(4), np.eye(4)])
    unbind[1, 3, 0] = -1
    gltf.json["skins"] = [{"joints": [1, 2], "inverseBindMatrices": gltf.accessor(unbind)}]
    gltf.json["nodes"] += [{}, {"translation": [1, 0, 2], "rotation": QUARTER_TURN}]
    gltf.node |= {"skin": 0, "scale": [9, 9, 9]}
    data = gltf.load()
    np.testing.assert_allclose(data.positions, [[0, 0, 0], [1, 0, 2], [0, 0, 1]], atol=1e-6)
    np.testing.assert_allclose(data.attributes["normals"][1], [0, 1, 0], atol=1e-6)


def test_parts_with_unlike_attributes_and_a_mirrored_one(tmp_path):
    red, scene = trimesh.creation.box(), trimesh.Scene()
    red.visual.vertex_colors = [255, 0, 0, 255]
    scene.add_geometry(trimesh.creation.box(), transform=np.diag([-2.0, 1, 1, 1]))
    scene.add_geometry(red, transform=trimesh.transformations.translation_matrix([5, 0, 0]))
    scene.export(tmp_path / "a.glb")
    data = load(tmp_path / "a.glb")
    assert data.bounds[:, 0].tolist() == [-1, 5.5]
    assert trimesh.Trimesh(data.positions, data.indices).volume == pytest.approx(3)
    is_red = data.positions[:, 0] > 4
    assert (data.attributes["colors"][:, 1] == ~is_red).all()
    assert (np.sign(data.attributes["normals"]) == np.sign(data.positions - np.outer(is_red, [5, 0, 0]))).all()


def test_buffers_are_read_only_from_the_files_own_folder(gltf, tmp_path):
    gltf.set(_HEAT=np.float32([1, 2, 3]))
    (tmp_path / "my data.bin").write_bytes(gltf.data)
    assert gltf.load("my%20data.bin").attributes["_HEAT"].tolist() == [1, 2, 3]
    with pytest.raises(DataError, match=r"'absent\.bin' is not beside it"):
        gltf.load("absent.bin")
    (tmp_path / "inner").mkdir()
    gltf.path = tmp_path / "inner" / "a.gltf"
    for uri in ("../my data.bin", "%2e%2e/my data.bin", str(tmp_path / "my data.bin"), tmp_path.as_uri()):
        with pytest.raises(DataError, match="outside its folder"):
            gltf.load(uri)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "compressed with KHR_draco_mesh_compression"),
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "without compression"),
        ({"extensionsRequired": ["ACME_voxels"]}, "needs the extension ACME_voxels"),
        ({"asset": {"version": "1.0"}}, "it is glTF 1.0"),
        ({"nodes": [{"mesh": -1}]}, "refers to meshes[-1]"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "nodes[0] is in a loop"),
        ({"nodes": [{"children": [1, 1]}, {"mesh": 0}]}, "nodes[1] has more than one parent"),
        ({"nodes": [{"camera": 0}]}, "holds no triangles"),
        ({"bufferViews": [{"buffer": 0, "byteLength": 35}]}, "accessors[0] does not fit"),
        ({"accessors": [{"type": "VEC3", "componentType": 5126, "count": 10**10}]}, "promises 10,000,000,000 rows"),
        ({"accessors": [{"type": "VEC3", "componentType": 5126}]}, "lacks 'count'"),
    ],
)
def test_faults_are_named(gltf, changes, message):
    gltf.json |= changes
    with pytest.raises(DataError, match=re.escape(message)):
        gltf.load()


def test_any_wrong_value_anywhere_loads_or_gives_a_gsnb_error(gltf):
    def places(value, path=()):
        yield path
        if isinstance(value, dict | list):
            for key in value if isinstance(value, dict) else range(len(value)):
                yield from places(value[key], (*path, key))

    gltf.primitive["indices"] = gltf.accessor(np.uint8([0, 1, 2]))
    whole, refused = json.loads(gltf.text()), 0
    for *path, last in filter(None, places(whole)):
        for wrong in (None, -1, 0, 1.5, 10**30, "x", [], {}):
            inner = document = copy.deepcopy(whole)
            for key in path:
                inner = inner[key]
            inner[last] = wrong
            try:
                loaded(gltf.path, json.dumps(document))
            except Error:
                refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        ({}, [1, 1, 1]),
        ({"alphaMode": "OPAQUE"}, [1, 1, 1]),
        ({"alphaMode": "MASK"}, [0, 0, 1]),
        ({"alphaMode": "MASK", "alphaCutoff": 0.25}, [0, 1, 1]),
        ({"alphaMode": "BLEND"}, [0, 0.25, 0.5]),
    ],
)
def test_the_alpha_mode_decides_what_alpha_means(gltf, material, expected):
    gltf.json["materials"] = [material | {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.5]}}]
    gltf.primitive["material"] = 0
    np.testing.assert_array_equal(gltf.load().attributes["colors"], [[1, 0, 0, expected[2]]] * 3)
    gltf.set(COLOR_0=np.float32([[1, 1, 1, 0], [1, 1, 1, 0.5], [1, 1, 1, 1]]))
    assert gltf.load().attributes["colors"][:, 3].tolist() == expected


def test_a_diffuse_factor_is_the_base_colour(gltf):
    extensions = {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [1, 0.214, 0, 1]}}
    gltf.json["materials"], gltf.primitive["material"] = [{"extensions": extensions}], 0
    np.testing.assert_allclose(gltf.load().attributes["colors"], [[1, 0.5, 0, 1]] * 3, atol=1e-3)
