import pytest

import gsnb
from gsnb.cli import copy_tutorials, main
from gsnb.runtime.device import get_device

SHADER = """#version 330
layout(points) in; layout(points, max_vertices = 1) out;
uniform float lift;
void main() { gl_Position = gl_in[0].gl_Position + lift; EmitVertex(); }
"""


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    (folder / "data").mkdir(parents=True)
    for name in ("a.ipynb", "b.ipynb", "data/c.txt", "__init__.py"):
        (folder / name).write_text("first")
    return folder


def contents(folder):
    return {path.name: path.read_text() for path in folder.rglob("[!.]*") if path.is_file()}


def test_an_edited_tutorial_is_kept_and_the_others_follow_an_upgrade(source, tmp_path):
    folder = tmp_path / "my tutorials"
    assert copy_tutorials(source, folder) == []
    (folder / "a.ipynb").write_text("mine")
    (folder / "data/c.txt").unlink()
    for name in ("a.ipynb", "b.ipynb"):
        (source / name).write_text("second")
    for _ in range(2):
        assert copy_tutorials(source, folder) == ["a.ipynb"]
        assert contents(folder) == {"a.ipynb": "mine", "b.ipynb": "second", "c.txt": "first"}


def test_without_a_sound_record_nothing_is_overwritten(source, tmp_path):
    folder = tmp_path / "copies"
    copy_tutorials(source, folder)
    next(folder.glob(".*")).write_text("{broken")
    (source / "a.ipynb").write_text("second")
    assert copy_tutorials(source, folder) == ["a.ipynb"]
    assert (folder / "a.ipynb").read_text() == "first"


def test_a_folder_that_cannot_be_made_is_reported(tmp_path, capsys):
    (tmp_path / "taken").touch()
    assert main(["lab", "--copy-only", str(tmp_path / "taken")]) == 1
    assert "taken" in capsys.readouterr().err


def test_info_names_the_adapter(capsys):
    assert main(["info"]) == 0
    assert get_device().adapter.info["device"] in capsys.readouterr().out


def test_check_prints_the_plan(tmp_path, capsys):
    (tmp_path / "a.geom").write_text(SHADER)
    assert main(["check", str(tmp_path / "a.geom"), "--wgsl"]) == 0
    printed = capsys.readouterr().out
    assert "Uniforms: lift" in printed
    assert "Plan: fixed" in printed
    assert "@compute" in printed


def test_check_prints_the_faulty_line(tmp_path, capsys):
    (tmp_path / "a.geom").write_text(SHADER.replace("+ lift", "+ lyft"))
    assert main(["check", str(tmp_path / "a.geom")]) == 1
    printed = capsys.readouterr().err
    assert "line 4" in printed
    assert "^^^^" in printed


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("layout(quads) in; void main() { gl_Position = vec4(gl_TessCoord, 1); }", "as --tess-evaluation."),
        ("void main() { gl_Position = gl_PositionIn[0]; EmitVertex(); }", "or pass --input triangles."),
        ("float4 vert(float4 p : POSITION) : SV_POSITION { return p; }", "no FILE, and this text as --vertex and"),
    ],
)
def test_check_advises_its_own_options(tmp_path, capsys, text, advice):
    (tmp_path / "a.txt").write_text(text)
    assert main(["check", str(tmp_path / "a.txt")]) == 1
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize("command", ["check", "export"])
def test_a_vertex_shader_needs_no_geometry_shader(tmp_path, command):
    (tmp_path / "a.vert").write_text("in vec4 position; void main() { gl_Position = position; }")
    folder = ["-o", str(tmp_path)] if command == "export" else []
    assert main([command, "--vertex", str(tmp_path / "a.vert"), *folder]) == 0


def test_check_names_a_missing_file(tmp_path, capsys):
    assert main(["check", str(tmp_path / "absent.geom")]) == 1
    assert "absent.geom" in capsys.readouterr().err


def test_only_the_first_visit_opens_the_tour(tmp_path, monkeypatch):
    launches = []
    monkeypatch.setattr(pytest.importorskip("jupyterlab.labapp").LabApp, "launch_instance", launches.append)
    monkeypatch.setattr("sys.argv", ["gsnb"])
    monkeypatch.chdir(tmp_path)
    assert [main(["lab", str(tmp_path)]) for _ in range(2)] == [0, 0]
    assert ["--LabApp.default_url=/lab/tree/01_tour.ipynb" in options for options in launches] == [True, False]


def test_the_package_knows_its_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"gsnb {gsnb.__version__}\n"
