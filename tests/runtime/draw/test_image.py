"""Layers, viewports, pictures that stay on the GPU, the default shading, and what `render` refuses."""

import dataclasses

import numpy as np
import pytest

import gsnb
from gsnb.errors import LoopError
from gsnb.runtime.expansion import runner
from tests.runtime.draw import pictures
from tests.runtime.draw.pictures import assert_alike, scatter, screen


def sending(target, *, bins=3, only=None, output="triangle_strip"):
    """Sends each primitive to a bin, of which only its last vertex is told; or draws just what goes to one bin."""
    return f"""
        layout(triangles) in; layout({output}, max_vertices = 3) out;
        in vec4 tint[]; flat out vec4 shade;
        void main() {{
            int bin = gl_PrimitiveIDIn * 7 % {bins};
            {"" if only is None else f"if (bin != {only}) return;"}
            for (int i = 0; i < 3; i++) {{
                gl_Position = gl_in[i].gl_Position;
                shade = tint[i];
                {f"{target} = bin;" if target else ""}
                EmitVertex();
            }}
        }}"""


SHADE = "flat in vec4 shade; out vec4 result; void main() { result = shade; }"


@pytest.mark.parametrize("output", ["triangle_strip", "line_strip", "points"])
def test_each_layer_holds_its_primitives_in_order(output):
    data, stages = scatter(900), {"fragment": SHADE, "depth_test": False}
    layers = pictures.render(data, geometry=sending("gl_Layer", output=output), layers=4, **stages)
    assert layers.shape == (4, 48, 64, 4)
    for layer in range(3):
        expected = pictures.native(data, geometry=sending(None, only=layer, output=output), **stages)
        assert_alike(layers[layer], expected)
    assert (layers[3] == layers[3, 0, 0]).all()


def test_without_layers_gl_layer_is_only_a_value():
    fragment = "out vec4 result; void main() { result = vec4(gl_Layer / 2.0, 0, 0, 1); }"
    expected = pictures.native(
        scatter(30),
        geometry=sending("shade.r").replace("= bin;", "= bin / 2.0; shade.gba = vec3(0, 0, 1);"),
        fragment=SHADE,
    )
    assert_alike(pictures.render(scatter(30), geometry=sending("gl_Layer"), fragment=fragment), expected)


@pytest.mark.parametrize("samples", [1, 4])
def test_without_gl_layer_all_goes_to_the_first(samples):
    first, second = pictures.render(scatter(12), layers=2, samples=samples)
    assert_alike(first, pictures.render(scatter(12), samples=samples))
    assert (second == second[0, 0]).all()


@pytest.mark.parametrize("output", ["triangle_strip", "line_strip"])
def test_an_output_in_several_parts_is_drawn_in_order(monkeypatch, output):
    drawing = {"geometry": sending("gl_Layer", output=output), "fragment": SHADE, "depth_test": False, "layers": 3}
    whole = pictures.render(scatter(900), **drawing)
    small_parts = dataclasses.replace(runner.device_tuning(), part_bytes=1 << 15)
    monkeypatch.setattr(runner, "device_tuning", lambda: small_parts)
    assert len(pictures.program(drawing["geometry"], fragment=SHADE).run(scatter(900)).parts) > 1
    np.testing.assert_array_equal(pictures.render(scatter(900), **drawing), whole)


def test_viewports():
    rectangles = [(0, 0, 32, 24), (32, 24, 32, 24), (20, 10, 30, 20)]

    def configure(_):
        from tests.native.context import GL

        for index, rectangle in enumerate(rectangles):
            GL.glViewportIndexedf(index, *rectangle)

    fragment = SHADE.replace("= shade", "= vec4(shade.r, gl_FragCoord.xy / 64, gl_ViewportIndex / 2.0)")
    geometry = sending("gl_ViewportIndex")
    pictures.compare(scatter(60), geometry=geometry, fragment=fragment, viewports=rectangles, configure=configure)


@pytest.mark.parametrize(
    ("sampler", "layers", "place"),
    [
        ("sampler2D", None, "tint.xy"),
        ("sampler2DArray", 3, "vec3(tint.xy, 2 * tint.z)"),
        ("samplerCube", 6, "vec3(tint.x - 0.3, tint.y - 0.3, 0.2)"),
    ],
)
def test_a_rendered_texture_is_sampled_like_its_picture(sampler, layers, place):
    drawing = {"geometry": sending("gl_Layer", bins=6), "fragment": SHADE, "size": (16, 16), "layers": layers}
    texture = pictures.render(scatter(90), as_texture=True, **drawing)
    upright = pictures.render(scatter(90), **drawing)
    fragment = f"uniform {sampler} image; " + pictures.FRAGMENT.replace("= tint", f"= texture(image, {place})")
    expected = pictures.render(screen(), {"image": gsnb.Texture(upright, flip=True, wrap="clamp")}, fragment=fragment)
    assert_alike(pictures.render(screen(), {"image": texture}, fragment=fragment), expected, stray=0)
    np.testing.assert_array_equal(texture.data, upright[..., ::-1, :, :])
    with pytest.raises(gsnb.DataError, match="cannot take a rendered picture"):
        pictures.render(
            screen(), {"image": texture}, fragment=fragment.replace(sampler, "sampler3D").replace(place, "tint.xyz")
        )


def test_the_default_shading_shows_colour_and_shape():
    sphere = gsnb.shapes.sphere(0.9)
    for data in (sphere, gsnb.Primitives({"positions": sphere.positions}, sphere.indices)):
        red = data.with_attributes(colors=np.tile([1.0, 0, 0], (data.vertex_count, 1)))
        picture = gsnb.Program(None).render(red, size=(64, 64), background=(0, 0, 0))
        assert (picture[..., 1:3] == 0).all()
        assert picture[32, 32, 0] > 245 > picture[32, 16, 0] > picture[32, 5, 0] > 60


def test_an_empty_output_gives_the_background():
    silent = "layout(triangles) in; layout(points, max_vertices = 1) out; out vec4 tint; void main() {}"
    picture = pictures.render(scatter(3), geometry=silent)
    assert (picture == np.round(255 * np.array(pictures.BACKGROUND))).all()


def test_an_earlier_picture_is_not_changed_by_a_later_one():
    first = pictures.render(scatter(12, seed=1))
    kept = first.copy()
    pictures.render(scatter(12, seed=2))
    np.testing.assert_array_equal(first, kept)


def test_an_output_with_no_position_cannot_be_drawn():
    with pytest.raises(gsnb.ShaderError, match="never writes gl_Position"):
        pictures.render(scatter(3), vertex=pictures.VERTEX.replace("gl_Position = position;", ""))


def test_a_runaway_fragment_loop_is_named_and_the_next_picture_is_right():
    fragment = """uniform float step; out vec4 result;
        void main() {
            for (result = vec4(0); result.r < 1; result += step) {}
        }"""
    program = pictures.program(fragment=fragment)
    with pytest.raises(LoopError) as raised:
        program.render(screen(), {"step": 0.0}, size=(8, 8), background=(0, 0, 0, 0))
    assert (raised.value.stage, raised.value.line) == ("fragment", 4)
    assert (program.render(screen(), {"step": 0.25}, size=(8, 8), background=(0, 0, 0, 0)) == 255).all()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"size": 64}, r"size must be \(width, height\)"),
        ({"size": (0, 4)}, "Each side of size"),
        ({"size": (1 << 20, 4)}, "this device allows at most"),
        ({"size": (8192, 8192), "layers": 200}, "MiB"),
        ({"layers": 0}, "layers must be"),
        ({"samples": 3}, "samples must be 1 or 4"),
        ({"viewports": [1, 2, 3, 4]}, "viewports must be a list"),
        ({"viewports": [(0, 0, -1, 4)]}, "widths and heights above 0"),
    ],
)
def test_a_bad_argument_is_named(keywords, message):
    with pytest.raises(gsnb.DataError, match=message):
        pictures.render(screen(), **keywords)
