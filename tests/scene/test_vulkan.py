"""GLSL for Vulkan in a scene: upright, lit and culled as its twin for OpenGL is."""

import pygfx
import pytest

import gsnb
from tests.runtime.draw import test_vulkan as drawing
from tests.runtime.draw.pictures import scatter
from tests.scene.studio import SIZE, assert_alike, ball, covered, square

VERTEX = """{layout} uniform Camera {{ mat4 model, view, projection; }};
in vec3 position, normal; out vec3 n, place;
void main() {{
    n = mat3(model) * normal;
    place = (model * vec4(position, 1)).xyz;
    gl_Position = projection * view * vec4(place, 1);
    {after}
}}"""
FRAGMENT = """in vec3 n, place; out vec4 color;
void main() {{
    vec3 facet = normalize(cross({derivatives}));
    color = vec4(0.5 + 0.5 * normalize(n).y, 0.5 + 0.5 * facet.y, gl_FrontFacing, 1);
}}"""
OPENGL = {"layout": "", "after": "", "derivatives": "dFdx(place), dFdy(place)"}
VULKAN = {"layout": "layout(set = 0, binding = 0)", "after": "", "derivatives": "dFdy(place), dFdx(place)"}


def picture(studio, words, **options):
    program = gsnb.Program(vertex=VERTEX.format(**words), fragment=FRAGMENT.format(**words))
    effect = gsnb.Effect(program, ball(), cast_shadow=True, **options)
    effect.local.position = (0.3, 0.5, 0)
    floor = pygfx.Mesh(pygfx.box_geometry(4, 0.1, 4), pygfx.MeshPhongMaterial())
    floor.receive_shadow = studio.sun.cast_shadow = True
    studio.sun.shadow.camera.width = studio.sun.shadow.camera.height = 8
    return studio.draw(effect, floor)


@pytest.mark.parametrize("cull", [None, "back", "front"])
@pytest.mark.parametrize("after", ["", "gl_Position.y = -gl_Position.y;"])
def test_the_picture_is_that_of_the_same_program_for_opengl(studio, after, cull):
    assert_alike(picture(studio, VULKAN | {"after": after}, cull=cull), picture(studio, OPENGL, cull=cull))


def test_object_space_is_the_same_for_both(studio):
    fragment = "out vec4 color; void main() { color = vec4(gl_FrontFacing, 1, 0, 1); }"
    programs = (gsnb.Program(fragment=fragment, language=language) for language in ("vulkan", "opengl"))
    assert_alike(*(studio.draw(gsnb.Effect(program, square(), space="object")) for program in programs))


def test_a_program_with_no_camera_looks_as_it_renders(studio):
    fragment = "flat in vec4 shade; out vec4 result; void main() { result = vec4(shade.rgb, 1); }"
    program = gsnb.Program(drawing.STRIP, vertex=drawing.VERTEX, fragment=fragment, language="vulkan")
    data = scatter(12, seed=3)
    expected = program.render(data, size=SIZE, background=(0, 0, 0, 0), cull="back")
    assert_alike(studio.draw(gsnb.Effect(program, data, cull="back")), expected.astype(int))


# Each puts the triangle in the upper half of the screen, and its third corner in front of the near plane.
CLIP_SPACES = {
    "opengl": """in vec3 position; flat out vec4 color; void main() {
        gl_Position = vec4(position.xy, 2 * position.z - 1, 1);
        color = vec4(1, position.x < 0, 0, 1);
    }""",
    "vulkan": """in vec3 position; flat out vec4 color; void main() {
        gl_Position = vec4(position * vec3(1, -1, 1), 1);
        color = vec4(1, position.x < 0, 0, 1);
    }""",
    "hlsl": """float4 main(float3 p : POSITION, out nointerpolation float4 c : COLOR) : SV_Position {
        c = float4(1, p.x < 0, 0, 1);
        return float4(p, 1);
    }""",
}


@pytest.mark.parametrize("language", ["vulkan", "hlsl"])
@pytest.mark.parametrize("view", ["points", "edges"])
def test_points_and_edges_keep_the_clip_space_of_their_effect(studio, language, view):
    data = gsnb.Primitives({"positions": [[-0.8, 0.2, 0.5], [0.8, 0.2, 0.5], [0.1, 0.9, -0.5]]})

    def picture(language):
        effect = gsnb.Effect(gsnb.Program(vertex=CLIP_SPACES[language], language=language), data, space="clip")
        return studio.draw(getattr(effect, view)())

    image, expected = picture(language), picture("opengl")
    assert covered(expected)[: SIZE[1] // 2].sum() == covered(expected).sum() >= 2
    assert (covered(image) == covered(expected)).all()
    if view == "edges":  # the level edge takes its flat colour from its first end, and in OpenGL from its last
        assert (image[25, 48, 1], expected[25, 48, 1]) == (255, 0)
