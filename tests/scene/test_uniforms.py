import numpy as np
import pytest

import gsnb
from tests.scene.studio import program

SOURCE = """
layout(points) in; layout(points, max_vertices = 1) out;
struct Lamp { vec3 color; bool on; };
uniform Lamp lamps[2];
uniform float weights[3] = float[](1.0, 2.0, 3.0);
uniform mat2x3 frame;
uniform sampler2D heights;
void main() {
    gl_Position = vec4(weights[1], lamps[1].color.x + frame[0][1], texture(heights, vec2(0.5)).r, 1.0);
    EmitVertex();
}
"""


@pytest.fixture
def effect():
    data = gsnb.Primitives({}, topology="points", count=1)
    return gsnb.Effect(program(SOURCE), data, {"heights": np.ones((2, 2), np.float32)})


def test_parts_and_wholes_read_back_as_the_shader_sees_them(effect):
    uniforms = effect.uniforms
    assert (uniforms["weights"], uniforms["weights[2]"]) == ((1, 2, 3), 3)
    uniforms["weights[1]"] = 5
    uniforms["weights[0]"] = 4
    assert list(uniforms["weights"]) == [4, 5, 3]
    uniforms["weights"] = [7, 8, 9]
    uniforms["lamps"] = [{}, {"color": (1, 2, 3), "on": True}]
    uniforms["frame"] = [[0, 0], [10, 0], [0, 0]]
    assert (uniforms["weights[1]"], uniforms["lamps[1].on"], uniforms["lamps"][0]["on"]) == (8, True, False)
    assert effect.output.positions.tolist() == [[8, 11, 1]]
    uniforms.clear()
    assert (list(uniforms), uniforms["weights"]) == (["lamps", "weights", "frame"], (1, 2, 3))


def test_values_are_copied_when_they_are_set(effect):
    heights, weights = np.full((2, 2), 2, np.float32), [0, 4, 0]
    effect.uniforms.update(heights=heights, weights=weights)
    heights[:], weights[1] = 3, 6
    assert effect.output.positions.tolist() == [[4, 0, 2]]
    effect.uniforms["heights"] = heights
    assert effect.output.positions.tolist() == [[4, 0, 3]]
    effect.uniforms["heights"] = heights.copy()
    assert (len(effect.output), effect.runs) == (1, 2)
    assert np.array_equal(effect.uniforms["heights"], heights)


def test_a_refused_value_changes_nothing_and_tells_no_observer(effect):
    seen = []
    effect.uniforms.observe(callback := lambda name, value: seen.append((name, value)))
    with pytest.raises(gsnb.DataError, match="color"):
        effect.uniforms["lamps[0]"] = {"on": True, "color": (1, 2)}
    assert effect.uniforms["lamps[0].on"] is False
    effect.uniforms["weights[0]"] = 2
    effect.uniforms.unobserve(callback)
    effect.uniforms["weights[0]"] = 3
    assert seen == [("weights[0]", 2)]


def test_an_unknown_name_is_a_key_error_with_a_suggestion(effect):
    assert "wieghts" not in effect.uniforms
    with pytest.raises(gsnb.DataError, match="Did you mean 'weights'"):
        effect.uniforms["wieghts"]


def test_a_texture_that_differs_only_in_bits_is_a_new_one():
    vertex = "uniform sampler1D t; out uint bits; void main() { bits = floatBitsToUint(texelFetch(t, 0, 0).x); }"
    effect = gsnb.Effect(gsnb.Program(vertex=vertex), gsnb.shapes.triangle(), {"t": np.float32([0.0])})
    effect.uniforms["t"] = np.float32([-0.0])
    assert effect.output["bits"][0] == 1 << 31
