import numpy as np
import pytest

from tests.geometry.formats.samples import corners, loaded

VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\n"
RED, BLUE, WHITE = [1, 0, 0, 1], [0, 0, 1, 0.5], [1, 1, 1, 1]
LIBRARY = "newmtl Material #1\n\tKd 1 0 0 # red\nnewmtl Material #2\nKd 0 0 1\nd 0.5\n"
ONE_FACE = VERTICES + "usemtl a\nf 1 2 3\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("listing", ["my model.mtl", "absent.mtl parts\\b.mtl"])
def test_each_face_has_the_colour_of_its_material(tmp_path, encoding, listing):
    (tmp_path / "parts").mkdir()
    for name in ("my model.mtl", "parts/b.mtl"):
        (tmp_path / name).write_text(LIBRARY, encoding, newline="\r\n")
    faces = "f 1 2 3\nusemtl Material #1\n# usemtl Material #2\nf 1 2 \\\n4 3\n usemtl Material #2\nf 2 4 3\nl 1 2\n"
    text = f"mtllib {listing}\n{VERTICES}{faces}usemtl unknown\nf 1 4 3\n"
    colors = corners(loaded(tmp_path / "a.obj", text, "triangles"), "colors")
    assert colors.tolist() == [[color] * 3 for color in (WHITE, RED, RED, BLUE, WHITE)]
    assert corners(loaded(tmp_path / "a.obj", text, "lines"), "colors").tolist() == [[BLUE] * 2]


@pytest.mark.parametrize(
    ("library", "expected"),
    [
        ("# Blender 4.2.0 MTL File: 'None'\nnewmtl a\nKd 0.214 1 0\nd 1.0", [0.5, 1, 0, 1]),
        ("newmtl a\nKd 0.5", [0.5, 0.5, 0.5, 1]),
        ("newmtl a\nKd 255 51 0\nd -halo 0.5", [1, 0.2, 0, 0.5]),
        ("newmtl a\nKd 1 0 0\nd 0", RED),
    ],
)
def test_colours_as_exporters_write_them(tmp_path, library, expected):
    (tmp_path / "a.mtl").write_text(library)
    colors = loaded(tmp_path / "a.obj", "mtllib a.mtl\n" + ONE_FACE).attributes["colors"]
    np.testing.assert_allclose(colors, [expected] * 3, atol=1e-3)


@pytest.mark.parametrize("body", ["Kd 0 0 0\nmap_Kd wood.png", "Kd spectral a.rfl", "Kd", "Ks 1 1 1"])
def test_a_material_without_a_plain_colour_gives_none(tmp_path, body):
    (tmp_path / "a.mtl").write_text("newmtl a\n" + body)
    assert loaded(tmp_path / "a.obj", "mtllib a.mtl\n" + ONE_FACE).find("colors") is None


def test_vertex_colours_win(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 0 1 0")
    text = "mtllib a.mtl\n" + ONE_FACE.replace(" 0\n", " 0 1 0 0\n")
    assert loaded(tmp_path / "a.obj", text).attributes["colors"].tolist() == [RED] * 3


def test_a_library_outside_the_folder_is_not_read(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 1 0 0")
    (tmp_path / "model").mkdir()
    for name in ("../a.mtl", tmp_path / "a.mtl", "x" * 5000):
        assert loaded(tmp_path / "model/a.obj", f"mtllib {name}\n{ONE_FACE}").find("colors") is None
