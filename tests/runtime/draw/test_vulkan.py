"""GLSL for Vulkan, against an OpenGL driver that is set up to follow Vulkan's rules."""

import contextlib

import numpy as np
import pytest

import gsnb
from tests import oracle
from tests.runtime.draw.pictures import BACKGROUND, SIZE, VERSION, assert_alike, native, scatter

VERTEX = """in vec4 position; in vec4 color; out vec4 tint; flat out vec4 one;
void main() { gl_Position = position; gl_PointSize = 7.0; tint = one = color; }"""
STRIP = """layout(triangles) in; layout(triangle_strip, max_vertices = 4) out;
in vec4 tint[]; flat out vec4 shade;
void main() {
    for (int i = 0; i < 4; i++) {
        gl_Position = i < 3 ? gl_in[i].gl_Position : gl_in[1].gl_Position + gl_in[2].gl_Position;
        shade = tint[i % 3].gbra * (1.0 - 0.2 * i);
        EmitVertex();
    }
}"""


def shading(expression):
    return f"in vec4 tint; flat in vec4 one; out vec4 result; void main() {{ result = {expression}; }}"


def as_vulkan(data, *, cull=False, **stages):
    """OpenGL's rows run up where Vulkan's run down, so the same rows are read in the other order."""
    oracle.context()
    from tests.native.context import GL

    def configure(_):
        GL.glClipControl(GL.GL_LOWER_LEFT, GL.GL_ZERO_TO_ONE)
        GL.glProvokingVertex(GL.GL_FIRST_VERTEX_CONVENTION)
        GL.glPointParameteri(GL.GL_POINT_SPRITE_COORD_ORIGIN, GL.GL_LOWER_LEFT)
        GL.glFrontFace(GL.GL_CW)
        (GL.glEnable if cull else GL.glDisable)(GL.GL_CULL_FACE)

    try:
        return native(data, configure=configure, **stages)[::-1]
    finally:
        GL.glClipControl(GL.GL_LOWER_LEFT, GL.GL_NEGATIVE_ONE_TO_ONE)
        GL.glProvokingVertex(GL.GL_LAST_VERTEX_CONVENTION)
        GL.glPointParameteri(GL.GL_POINT_SPRITE_COORD_ORIGIN, GL.GL_UPPER_LEFT)


@pytest.mark.parametrize(
    ("topology", "fragment", "geometry", "cull"),
    [
        ("triangles", shading("tint"), None, False),
        ("triangles", shading("one"), None, True),
        ("triangles", shading("gl_FrontFacing ? tint : one.bgra"), None, False),
        ("triangles", shading("gl_FragCoord / vec4(64, 48, 1, 2)"), None, False),
        ("triangles", shading("vec4(0.5 + 8.0 * vec2(dFdx(tint.r), dFdy(tint.r)), 0, 1)"), None, False),
        ("triangles", "flat in vec4 shade; out vec4 result; void main() { result = shade; }", STRIP, True),
        ("triangle_strip", shading("one"), None, True),
        ("triangle_fan", shading("one"), None, False),
        ("lines", shading("one"), None, False),
        ("points", shading("vec4(gl_PointCoord, tint.ba)"), None, False),
    ],
)
def test_the_picture_is_vulkans(topology, fragment, geometry, cull):
    data = scatter(48, topology, seed=3)
    program = gsnb.Program(geometry, vertex=VERTEX, fragment=fragment, language="vulkan")
    expected = as_vulkan(data, cull=cull, geometry=geometry, vertex=VERTEX, fragment=fragment)
    assert_alike(program.render(data, size=SIZE, background=BACKGROUND, cull=cull), expected, stray=0.03)


@pytest.mark.parametrize(
    "declaration",
    [
        "",
        "layout(binding = 0) uniform Block { float k; };",
        "layout(set = 0, binding = 0) uniform Block { float k; };",
        "layout(set = 1, binding = 0) uniform sampler2D picture;",
        "layout(push_constant) uniform Block { float k; };",
        "layout(constant_id = 0) const int COUNT = 2;",
        "uniform texture2D picture;",
        "uniform sampler how;",
        "int number() { return gl_VertexIndex; }",
        "int number() { return gl_InstanceIndex; }",
        "#define gl_VertexIndex gl_VertexID\nint number() { return gl_VertexIndex; }",
        "#ifdef VULKAN\nlayout(push_constant)\n#endif\nuniform Block { float set; }; // layout(set = 0)",
        "uniform sampler2D picture; vec4 texel() { return texture2D(picture, vec2(0)); }",
        "#extension GL_KHR_vulkan_glsl : enable",
    ],
)
def test_a_text_is_for_vulkan_if_opengl_refuses_it(declaration):
    vertex = f"{VERSION}{declaration}\nvoid main() {{ gl_Position = gl_Vertex; }}"
    oracle.context()
    from tests.native.program import NativeCompileError

    is_refused = True
    with contextlib.suppress(NativeCompileError), oracle.prepare(None, vertex, gsnb.shapes.triangle()):
        is_refused = False
    assert gsnb.Program(vertex=vertex).interface.conventions.clip_y_down is is_refused


def test_one_stage_tells_for_all_unless_the_host_says_otherwise():
    vertex = """in vec4 position;
    void main() {
        gl_Position = position;
    #if VULKAN == 100
        gl_Position.x = -gl_Position.x;
    #endif
    }"""
    fragment = "layout(push_constant) uniform Ink { vec4 ink; }; out vec4 result; void main() { result = ink; }"
    corner = gsnb.Primitives({"position": [[0.5, 0.5, 0.5, 1]]}, topology="points")
    for language, pixel in ((None, [1, 0]), ("glsl", [1, 0]), ("opengl", [0, 1])):
        picture = gsnb.Program(vertex=vertex, fragment=fragment, language=language).render(
            corner, {"ink": (1, 1, 1, 1)}, size=(2, 2)
        )
        assert np.argwhere(picture[..., 0]).tolist() == [pixel]


@pytest.mark.parametrize(
    ("body", "negates"),
    [
        ("gl_Position = mvp * p;", False),
        ("gl_Position = mvp * p; gl_Position.y = -gl_Position.y;", True),
        ("gl_Position = mvp * p; gl_Position.y *= -1.0;", True),
        ("gl_Position = mvp * p; gl_Position[1] *= -1;", True),
        ("gl_Position = mvp * p * vec4(1, -1, 1, 1);", True),
        ("gl_Position = mvp * p; gl_Position.x = -gl_Position.x;", False),
        ("gl_Position = p; gl_Position.y = -gl_Position.y;", False),
        ("vec4 q = mvp * p; q.y = -q.y; gl_Position = q;", True),
        ("vec4 q = mvp * p; gl_Position = vec4(q.x, 0.0 - q.y, q.zw);", True),
        ("vec4 q = mvp * p; gl_Position = vec4(q.xyz / q.w * vec3(1, -1, 1), 1);", True),
        ("const mat4 fix = mat4(1,0,0,0, 0,-1,0,0, 0,0,0.5,0, 0,0,0.5,1); gl_Position = fix * mvp * p;", True),
        ("mat4 m = mvp; m[1] *= -1.0; gl_Position = m * p;", False),
        ("mat4 m = mvp; m[1][1] *= -1.0; gl_Position = m * p;", True),
        ("gl_Position = turned(mvp * p);", True),
        ("gl_Position = turned(turned(mvp * p));", False),
        ("gl_Position = mvp * turned(p);", False),
        ("gl_Position = turned(mvp * turned(p + texture(heights, p.xy)));", True),
    ],
)
def test_a_program_that_turns_y_itself_is_noticed(body, negates):
    vertex = f"""layout(push_constant) uniform Camera {{ mat4 mvp; }}; uniform sampler2D heights; in vec4 p;
    vec4 turned(vec4 q) {{ q.y = -q.y; return q; }}
    void main() {{ {body} }}"""
    assert gsnb.Program(vertex=vertex).interface.conventions.negates_y is negates


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("test", ["<", ">"])
def test_y_may_be_turned_in_a_geometry_stage_that_culls(sign, test):
    vertex = """layout(push_constant) uniform Camera { mat4 mvp; }; in vec3 p; out vec4 clip;
    void main() { clip = mvp * vec4(p, 1); gl_Position = vec4(p, 1); }"""
    geometry = f"""layout(triangles) in; layout(points, max_vertices = 3) out; in vec4 clip[];
    void main() {{
        if (gl_in[0].gl_Position.x {test} 0.0) {{
            for (int i = 0; i < 3; i++) {{ gl_Position = clip[i] * vec4(1, {sign}, 1, 1); EmitVertex(); }}
        }}
    }}"""
    assert gsnb.Program(geometry, vertex=vertex).interface.conventions.negates_y is (sign < 0)
