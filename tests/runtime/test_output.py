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
    cycle = [program.run(sphere)]
    buffer_id, expected = id(cycle[0].parts[0].vertices), cycle[0].positions
    cycle.append(cycle)
    del cycle
    gc.collect()
    again = program.run(sphere)
    assert id(again.parts[0].vertices) == buffer_id
    np.testing.assert_array_equal(again.positions, expected)
