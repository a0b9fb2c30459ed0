"""`Program.export`, used from JavaScript as docs/export.md says."""

import base64
import io
import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

import gsnb
from gsnb.cli import main
from gsnb.effects.programs import shader_path
from tests.scene.studio import BARE, MVP, PUSH, SPIKES, TINT, ball
from tests.tessellation import workloads as tessellation
from tests.tessellation.patches import SPINES
from tests.workloads import WORKLOADS

APPLICATION = Path(__file__).with_name("application.js").read_text()


@pytest.fixture
def run_exported(new_page, served, tmp_path):
    def run(program, data, uniforms, changes=({},), stream=0):
        program.export(tmp_path, data, uniforms)
        page = new_page()
        page.goto(f"{served}/blank.html")
        return page.evaluate(APPLICATION, {"changes": list(changes), "stream": stream})

    (tmp_path / "blank.html").touch()
    return run


def assert_same_buffers(result, output):
    def words(text):
        return np.frombuffer(base64.b64decode(text), np.uint32)

    assert result["drawn"] == [output.indices.size, 1, 0, 0, 0] and result["vertexCount"] == output.vertex_count
    np.testing.assert_array_equal(words(result["indices"])[: output.indices.size], output.indices.ravel())
    stride = output.layout.stride
    rows = words(result["vertices"])[: stride * output.vertex_count].reshape(-1, stride)
    for field in output.layout.fields:
        expected = output[field.name].reshape(output.vertex_count, field.words)
        got = rows[:, field.offset : field.offset + field.words].view(expected.dtype)
        # SwiftShader's sines and cosines are no closer.
        np.testing.assert_allclose(got, expected, atol=2e-3)


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_the_browsers_buffers_equal_pythons(run_exported, workload):
    case = workload.make(700)
    program, change = case.program(), {case.varied: 1.5 * case.uniforms[case.varied]}
    change |= {"level": 3} if isinstance(case.uniforms.get("level"), int) else {}
    first, second = run_exported(program, case.data, case.uniforms, [{}, change])
    assert first["drawn"][0] > 0
    assert_same_buffers(first, program.run(case.data, case.uniforms))
    assert_same_buffers(second, program.run(case.data, case.uniforms | change))


@pytest.mark.parametrize("workload", tessellation.WORKLOADS[1::2], ids=lambda workload: workload.name)
def test_the_browser_tessellates_as_python_does(run_exported, workload):
    geometry = SPINES if workload.domain == "quads" else None
    program, data = gsnb.Program(geometry, **workload.stages), workload.data(9)
    changes = [{}, {"level": 21.3}, {"height": 0.3}, {"level": 0.0}, {"level": 2.2}]
    uniforms = dict(workload.uniforms)
    for change, result in zip(changes, run_exported(program, data, uniforms, changes), strict=True):
        uniforms |= change
        assert_same_buffers(result, program.run(data, uniforms))


def test_an_output_that_overflows_draws_nothing_and_then_has_room(run_exported):
    program, data = gsnb.Program(PUSH), gsnb.shapes.sphere(1, 64, 32)
    results = run_exported(program, data, None, [{"count": count} for count in (30, 3000, 0, 20)])
    assert [result["tries"] for result in results] == [1, 2, 1, 1]
    assert_same_buffers(results[1], program.run(data, {"count": 3000}))
    assert_same_buffers(results[3], program.run(data, {"count": 20}))


def test_other_streams_and_the_parts_of_uniforms(run_exported):
    program = gsnb.Program("""#version 400
        layout(points) in; layout(points, max_vertices = 2) out;
        struct Push { mat2 turn; int times; }; uniform Push pushes[2];
        layout(stream = 1) out vec2 moved;
        void main() {
            gl_Position = gl_in[0].gl_Position; EmitStreamVertex(0);
            moved = pushes[1].turn * gl_in[0].gl_Position.xy * pushes[1].times; EmitStreamVertex(1);
        }""")
    change = {"pushes[1].turn": [1, 2, 3, 4], "pushes[1].times": -2}
    (result,) = run_exported(program, ball().points(), None, [change], stream=1)
    expected = program.run(ball().points(), change | {"pushes[1].turn": np.array([[1, 3], [2, 4]])})
    assert_same_buffers(result, expected.stream(1))


def test_a_wrong_name_or_version_is_refused(run_exported, monkeypatch):
    with pytest.raises(Exception, match='no numeric uniform "constructor"'):
        run_exported(gsnb.Program(BARE), ball(), None, [{"constructor": 1}])
    monkeypatch.setattr("gsnb.web.portable.VERSION", 2)
    with pytest.raises(Exception, match="has version 2, but this host reads 1"):
        run_exported(gsnb.Program(BARE), ball(), None)


def test_meshes_stay_apart_and_mistakes_are_named(new_page, served, tmp_path):
    gsnb.Program(BARE.replace("void main", "uniform int n; uniform vec2 pairs[3]; void main")).export(tmp_path)
    (tmp_path / "blank.html").touch()
    page = new_page()
    page.goto(f"{served}/blank.html")
    firsts, messages = page.evaluate(Path(__file__).with_name("mistakes.js").read_text())
    assert firsts == [1, 2]
    expected = "components", "STORAGE", "multiples of 4", "past the end", "format", "past the end", "vertexCount"
    expected += "takes numbers", "whole numbers", "takes 3 numbers", "takes 6 numbers", "no error", "stream 1"
    for words, message in zip(expected, messages, strict=True):
        assert words in message


TEXTURED = "uniform sampler2D image; in vec2 uv; out vec4 color; void main() { color = texture(image, uv); }"


@pytest.mark.parametrize(
    "stages",
    [
        {"geometry": PUSH, "fragment": TEXTURED},
        {"geometry": BARE, "vertex": MVP, "fragment": TINT},
        {"geometry": SPIKES},
        {"geometry": shader_path("displace.geom").read_text()},
    ],
    ids=["an unset texture", "clip space", "lines", "object space"],
)
def test_the_command_writes_an_example_that_draws(new_page, served, tmp_path, stages):
    words = []
    for stage, text in stages.items():
        (tmp_path / f"{stage}.glsl").write_text(text)
        words += [f"--{stage}"] * (stage != "geometry") + [str(tmp_path / f"{stage}.glsl")]
    assert main(["export", *words, "-o", str(tmp_path / "out")]) == 0
    schedule = json.loads((tmp_path / "out" / "schedule.json").read_text())
    modules = {f"{name}.wgsl" for name in (*schedule["modules"], "draw")}
    assert schedule["version"] == 1 and {path.name for path in tmp_path.glob("out/*.wgsl")} == modules
    page, logged = new_page(), []
    page.on("console", lambda message: logged.append(message.text) if "404" not in message.text else None)
    page.goto(f"{served}/out/example.html")
    page.get_by_text("primitives").wait_for()
    picture = np.asarray(PIL.Image.open(io.BytesIO(page.locator("canvas").screenshot())))
    assert not logged and (picture != picture[0, 0]).any(axis=-1).sum() > 300


def test_the_example_has_a_slider_for_each_level_with_no_control_stage(new_page, served, tmp_path):
    lines = "layout(isolines) in; void main() { gl_Position = vec4(gl_TessCoord, 1.0); }"
    gsnb.Program(tess_evaluation=lines).export(tmp_path, gsnb.shapes.point_cloud(1), {"gl_TessLevelOuter": (3, 1)})
    page = new_page()
    page.goto(f"{served}/example.html")
    page.get_by_text("6 vertices, 3 primitives").wait_for()
    page.get_by_label("gl_TessLevelOuter.y").fill("5")
    page.get_by_text("18 vertices, 15 primitives").wait_for()


RUNAWAY = """layout(points) in; layout(points, max_vertices = 1) out;
    uniform float step = 1.0; // [0, 1]
    void main() {
        int e = 0; vec4 p = gl_in[0].gl_Position;
        while (p[e] < 9.0) p[e] += step;
        gl_Position = p; EmitVertex();
    }"""


def test_the_example_shows_the_line_of_a_loop_that_a_slider_makes_run_away(new_page, served, tmp_path):
    gsnb.Program(RUNAWAY).export(tmp_path, gsnb.shapes.point_cloud(1))
    page = new_page()
    page.goto(f"{served}/example.html")
    page.get_by_text("1 primitives").wait_for()
    page.get_by_label("step").fill("0")
    expect(page.get_by_role("status")).to_contain_text("while (p[e] < 9.0)", timeout=90_000)


def test_the_example_says_that_a_browser_lacks_webgpu(new_page, served, tmp_path):
    gsnb.Program(BARE).export(tmp_path)
    page = new_page()
    page.add_init_script("delete Navigator.prototype.gpu")
    page.goto(f"{served}/example.html")
    expect(page.get_by_role("status")).to_contain_text("has no WebGPU", timeout=90_000)


@pytest.mark.parametrize(("primitive", "corners"), [("points", 4), ("lines", 10), ("lines_adjacency", 20)])
def test_the_command_gives_a_shader_the_vertices_or_edges_of_a_mesh(tmp_path, primitive, corners):
    shader, mesh = tmp_path / "a.geom", tmp_path / "square.obj"
    shader.write_text(RUNAWAY.replace("(points) in", f"({primitive}) in"))
    mesh.write_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n")
    assert main(["export", str(shader), "--data", str(mesh), "-o", str(tmp_path)]) == 0
    assert len(base64.b64decode(json.loads((tmp_path / "example.json").read_text())["indices"])) == 4 * corners


def test_the_examples_camera_is_finite_for_data_of_any_size(tmp_path):
    gsnb.Program(RUNAWAY).export(tmp_path, gsnb.Primitives({"positions": 1e20 * np.eye(3)}, topology="points"))
    assert np.isfinite(json.loads((tmp_path / "example.json").read_text())["transform"]).all()


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(gsnb.DataError, match="cannot be made"):
        gsnb.Program(BARE).export(tmp_path / "file")


@pytest.mark.parametrize("count", [0, 1])
def test_the_example_gives_a_buffer_the_length_of_its_array(new_page, served, tmp_path, count):
    program = gsnb.Program("""#version 430
        layout(points) in; layout(points, max_vertices = 4) out; buffer B { float items[]; };
        void main() { for (int i = 0; i <= items.length(); i++) { gl_Position = vec4(1); EmitVertex(); } }""")
    program.export(tmp_path, gsnb.shapes.point_cloud(1), {"items": np.ones(count)})
    page = new_page()
    page.goto(f"{served}/example.html")
    expect(page.get_by_role("status")).to_contain_text("primitives", timeout=90_000)
    assert page.get_by_role("status").inner_text() == f"{count + 1} vertices, {count + 1} primitives"
    # An application that binds a buffer of its own starts from these words.
    uniforms = json.loads((tmp_path / "schedule.json").read_text())["uniforms"]
    (name,) = uniforms["bindings"]
    assert uniforms["words"][uniforms["places"][f"{name}.empty"]["words"][0]] == 0


@pytest.mark.parametrize(("domain", "corners"), [("triangles", 3), ("quads", 4)])
def test_the_examples_patches_suit_the_domain(tmp_path, domain, corners):
    evaluation = f"layout({domain}) in; void main() {{ gl_Position = gl_TessCoord.xyzz; }}"
    gsnb.Program(tess_evaluation=evaluation).export(tmp_path)
    assert json.loads((tmp_path / "schedule.json").read_text())["input"]["corners"] == corners
