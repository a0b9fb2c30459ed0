import gc

import numpy as np
import pytest

import gsnb

RICH = """#version 330
layout(points) in;
layout(line_strip, max_vertices = 2) out;
struct Light { vec3 color; int kind; };
out Light light;
out mat2x3 frame;
out float weights[3];
out Block { flat uvec2 cell; } block;
void main() {
    light = Light(vec3(1, 2, 3), -4);
    frame = mat2x3(1, 2, 3, 4, 5, 6);
    weights = float[](7, 8, 9);
    block.cell = uvec2(10, 4000000000u);
    for (int i = 0; i < 2; i++) { gl_Position = gl_in[0].gl_Position * vec4(1 + i, 1, 1, 2); EmitVertex(); }
}"""
POSITIONS = [[1, 2, 3], [np.nan, 0, 0], [-4, 5, np.inf], [-1, -2, 0.5]]


@pytest.fixture(scope="module")
def rich():
    return gsnb.Program(RICH).run(gsnb.Primitives({"positions": POSITIONS}, topology="points"))


def test_values_keep_their_types_and_shapes(rich):
    assert (rich.topology, len(rich), rich.indices.shape, rich.indices.dtype) == ("lines", 4, (4, 2), np.uint32)
    assert rich["frame"][0].tolist() == [[1, 4], [2, 5], [3, 6]]
    assert rich["light"]["color"][0].tolist() == rich["light.color"][7].tolist() == [1, 2, 3]
    assert rich["light.kind"].tolist() == [-4] * 8
    assert rich["weights"][0].tolist() == [7, 8, 9]
    assert rich["weights[2]"].tolist() == [9] * 8
    assert rich["Block.cell"][0].tolist() == rich["block.cell"][0].tolist() == rich["cell"][0].tolist() == [10, 4e9]
    assert rich.positions[:2].tolist() == [[1, 2, 3], [2, 2, 3]]


def test_arrays_cannot_be_changed(rich):
    for array in (rich["frame"], rich.indices, rich.positions):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_an_unknown_name_is_a_key_error_with_a_suggestion(rich):
    with pytest.raises(gsnb.Error, match="Did you mean 'weights'") as caught:
        rich["wieghts"]
    assert isinstance(caught.value, KeyError)
    assert "frame" in rich
    assert "wieghts" not in rich


def test_bounds_leave_out_what_is_not_finite(rich):
    assert rich.bounds.tolist() == [[-2, -2, 0.5], [2, 2, 3]]


def test_vertex_buffer_layout_describes_the_buffer(rich):
    from gsnb.runtime.device import get_device

    layout = rich.vertex_buffer_layout("cell", "gl_Position")
    assert [attribute["format"] for attribute in layout["attributes"]] == ["uint32x2", "float32x4"]
    stored = get_device().queue.read_buffer(rich.wait().buffers["vertices"])
    second = np.frombuffer(stored, "f4", 4, layout["array_stride"] + layout["attributes"][1]["offset"])
    assert second.tolist() == [2, 2, 3, 2]


def test_points_are_every_vertex(rich):
    cloud = rich.points()
    assert (cloud.topology, cloud.indices.ravel().tolist()) == ("points", list(range(8)))
    np.testing.assert_array_equal(gsnb.Program(None).run(cloud).positions, rich.positions)


def test_saving_and_converting(tmp_path):
    output = gsnb.Program(None).run(gsnb.shapes.cube(2))
    output.save(tmp_path / "cube.stl")
    assert len(gsnb.load(tmp_path / "cube.stl")) == len(output)
    assert output.to_trimesh().volume == pytest.approx(8)
    assert output.to_pygfx().indices.nitems == len(output)


def test_buffers_of_an_output_that_died_in_a_cycle_serve_again():
    program, sphere = gsnb.Program(None), gsnb.shapes.sphere()
    gc.collect()  # or the garbage of earlier tests would come back to the pool with it
    cycle = [program.run(sphere)]
    buffer_id, expected = id(cycle[0].parts[0].vertices), cycle[0].positions
    cycle.append(cycle)
    del cycle
    gc.collect()
    again = program.run(sphere)
    assert id(again.parts[0].vertices) == buffer_id
    np.testing.assert_array_equal(again.positions, expected)


def saved_and_loaded(output, path):
    output.save(path)
    return gsnb.load(path)


@pytest.mark.parametrize(("w", "size"), [(2, 0.25), (0, 0.5)])
def test_saved_positions_are_divided_by_w_as_drawn_ones_are(w, size, tmp_path):
    program = gsnb.Program(vertex=f"in vec3 position; void main() {{ gl_Position = vec4(position, {w}); }}")
    output = program.run(gsnb.shapes.cube())
    assert saved_and_loaded(output, tmp_path / "a.ply").bounds.max() == output.to_trimesh().bounds.max() == size


def test_a_flat_colour_is_saved_flat(tmp_path):
    source = "in vec3 p; flat out vec3 color; void main() { gl_Position = vec4(p, 1); color = p; }"
    square = gsnb.Primitives({"p": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]}, None, "triangle_strip")
    data = saved_and_loaded(gsnb.Program(vertex=source).run(square), tmp_path / "a.ply")
    assert data.attributes["colors"][data.indices].tolist() == [[[0, 1, 0, 1]] * 3, [[1, 1, 0, 1]] * 3]


@pytest.mark.parametrize("ending", ["obj", "ply", "glb"])
def test_a_constant_colour_is_saved_and_zero_normals_are_not(ending, tmp_path):
    source = """in vec3 position; out vec3 normal, color;
        void main() { gl_Position = vec4(position, 1); normal = vec3(0); color = vec3(1, 0.2, 0); }"""
    data = saved_and_loaded(gsnb.Program(vertex=source).run(gsnb.shapes.triangle()), tmp_path / f"a.{ending}")
    np.testing.assert_allclose(data.attributes["colors"], [[1, 0.2, 0, 1]] * 3, atol=1e-6)
    assert data.attributes["normals"].tolist() == [[0, 0, 1]] * 3


@pytest.mark.parametrize(
    "source",
    [
        "in vec3 position; uniform mat4 mvp; void main() { gl_Position = mvp * vec4(position, 1); }",
        """in vec3 position; uniform mat4 projection; vec4 onScreen(vec3 p) { return projection * vec4(p, 1); }
        void main() { vec4 p = onScreen(position); gl_Position = p; }""",
        "#version 120\nvoid main() { gl_Position = ftransform(); }",
    ],
)
def test_clip_space_is_not_saved(source, tmp_path):
    output = gsnb.Program(vertex=source).run(gsnb.shapes.cube())
    for later in (output, output.points(), gsnb.Program().run(output), output.moved((1, 0, 0))):
        with pytest.raises(gsnb.DataError, match="in clip space"):
            later.save(tmp_path / "a.ply")
    assert not list(tmp_path.iterdir())


def test_a_perspective_without_a_matrix_is_not_saved(tmp_path):
    vertex = "in vec3 position; void main() { gl_Position = vec4(position, 3.0 - position.z); }"
    program = gsnb.Program(vertex=vertex, fragment="out vec4 c; void main() { c = vec4(1); }")
    with pytest.raises(gsnb.DataError, match="in clip space"):
        program.run(gsnb.shapes.cube()).save(tmp_path / "a.ply")


@pytest.mark.parametrize(
    ("body", "options"),
    [
        ("gl_Position = mvp * p;", {"bind": {"mvp": None}}),
        ("gl_Position = p * mvp[3][3];", {}),
        ("gl_Position = (mvp * p).w > 0.0 ? p : -p;", {}),
        ("if ((mvp * p).w > 0.0) gl_Position = p;", {}),
        ("gl_Position = p; seen = mvp * p;", {"fragment": "in vec4 seen; out vec4 c; void main() { c = seen; }"}),
    ],
)
def test_positions_that_no_camera_moves_are_saved(body, options, tmp_path):
    source = f"in vec4 position; out vec4 seen; uniform mat4 mvp; void main() {{ vec4 p = position; {body} }}"
    output = gsnb.Program(vertex=source, **options).run(gsnb.shapes.cube(), {"mvp": np.eye(4)})
    assert saved_and_loaded(output, tmp_path / "a.stl").bounds.max() == 0.5
