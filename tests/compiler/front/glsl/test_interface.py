"""The variables that GLSL's declarations and built-in names become."""

import numpy as np
import pytest

import gsnb
from gsnb.compiler.front import SourceOptions, compile_stages
from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import Emit, EndStrip, Storage
from gsnb.schedule.stages import Conventions
from gsnb.schedule.vertex_layout import Varying
from tests import oracle
from tests.compiler.front.snippets import constant, lower, lower_snippet, variables


def types(shader, storage=None):
    return {v.name: str(v.type) for v in shader.variables if storage in (None, v.storage)}


def test_blocks_are_flattened_and_named_as_opengl_names_them():
    found = variables(
        lower_snippet(
            "c = inputs[1].n[0].x + camera.zoom + scale + lights[1].power;",
            """layout(location = 2) in Data { mat2 n; flat float id; layout(location = 9) vec2 uv; } inputs[];
            noperspective out Result { float c; };
            layout(std140, set = 0, binding = 1) uniform Camera { float zoom; } camera;
            layout(push_constant) uniform Settings { float scale; };
            uniform Light { float power; } lights[2];""",
        )
    )
    assert {name: (str(v.type), v.aliases) for name, v in found.items()} == {
        "Data.n": ("mat2[3]", ("inputs.n",)),
        "Data.id": ("float[3]", ("inputs.id",)),
        "Data.uv": ("vec2[3]", ("inputs.uv",)),
        "c": ("float", ("Result.c",)),
        "Camera.zoom": ("float", ("camera.zoom",)),
        "scale": ("float", ("Settings.scale",)),
        "Light": ("Light[2]", ("lights",)),
    }
    assert found["Data.id"].varying == Varying("Data.id", location=4, interpolation="flat")
    assert found["Data.uv"].varying.location == 9
    assert found["c"].varying == Varying("Result.c", interpolation="noperspective")


def test_inputs_are_sized_by_a_layout_that_comes_after_them():
    shader = lower("in vec2 uv[]; in float w[][2]; layout(lines_adjacency) in; layout(points) out; void main() {}")
    assert types(shader) == {"uv": "vec2[4]", "w": "float[4][2]"}


def test_the_legacy_and_the_modern_name_of_an_input_are_one_variable():
    shader = lower_snippet("gl_Position = gl_PositionIn[gl_VerticesIn - 1] + gl_in[0].gl_Position;")
    assert [(v.name, v.storage) for v in shader.variables] == [
        ("gl_Position", Storage.OUTPUT),
        ("gl_Position", Storage.INPUT),
    ]


@pytest.mark.parametrize(
    ("declarations", "body", "inputs", "outputs"),
    [
        ("", "gl_TexCoord[1] = gl_TexCoordIn[0][2];", {"gl_TexCoord": "vec4[3][3]"}, {"gl_TexCoord": "vec4[2]"}),
        ("", "gl_TexCoord[gl_PrimitiveIDIn] = vec4(0);", {"gl_PrimitiveIDIn": "int"}, {"gl_TexCoord": "vec4[8]"}),
        ("varying out vec4 gl_TexCoord[4];", "gl_TexCoord[0] = vec4(0);", {}, {"gl_TexCoord": "vec4[4]"}),
        ("out B { float a[]; } b;", "b.a[4] = 1.0;", {}, {"B.a": "float[5]"}),
        ("out float a[]; out float a[6];", "a[1] = float(a.length());", {}, {"a": "float[6]"}),
        ("varying vec2 uv[]; varying float w;", "", {"uv": "vec2[3]"}, {"w": "float"}),
        (
            "in gl_PerVertex { float gl_ClipDistance[2]; } gl_in[];"
            "out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[2]; };",
            "gl_ClipDistance = gl_in[1].gl_ClipDistance;",
            {"gl_ClipDistance": "float[3][2]"},
            {"gl_ClipDistance": "float[2]"},
        ),
    ],
)
def test_arrays_get_their_sizes(declarations, body, inputs, outputs):
    shader = lower_snippet(body, declarations)
    assert (types(shader, Storage.INPUT), types(shader, Storage.OUTPUT)) == (inputs, outputs)
    parts = [part for s in shader.entry.body for part in walk.subexpressions(s.target, s.value)]
    assert not [part for part in parts if "[]" in str(part.type)]


def test_streams_and_invocations():
    shader = lower_snippet(
        "EmitStreamVertex(TWO); EndStreamPrimitive(1);",
        """const int TWO = 2; layout(invocations = TWO * 3) in;
        out float a; layout(stream = 1) out; out float b; layout(stream = TWO) out float c;""",
    )
    assert [variable.varying.stream for variable in shader.variables] == [0, 1, 2]
    assert [(type(s), s.stream) for s in shader.entry.body] == [(Emit, 2), (EndStrip, 1)]
    assert shader.layout.invocations == 6


def test_a_uniform_keeps_the_comment_that_follows_it():
    found = variables(
        lower_snippet(
            declarations="""// not this
            uniform float a = 0.5; // [0, 1] Height
            uniform float b; uniform float c; /* [1, 2]
                                                 Width */
            uniform Block { float d; //< Depth
            };"""
        )
    )
    assert [found[name].comment for name in "abcd"] == ["[0, 1] Height", "", "[1, 2] Width", "Depth"]


def test_buffers():
    shader = lower_snippet(
        "int n = items.length() + int(named.x);",
        "layout(std140) readonly buffer A { int count; vec3 items[]; }; buffer B { float x; } named;",
    )
    assert [(v.name, v.storage, v.packing) for v in shader.variables] == [
        ("A", Storage.BUFFER, "std140"),
        ("B", Storage.BUFFER, "std430"),
    ]


def test_vulkan_glsl():
    shader = lower(
        """#version 450
        layout(constant_id = 0) const int COUNT = 2;
        layout(set = 0, binding = 0) uniform texture2D picture;
        layout(set = 0, binding = 1) uniform sampler settings;
        layout(location = 0) out vec4 colors[COUNT];
        void main() {
            [[unroll]] for (int i = 0; i < COUNT; i++)
                colors[i] = texture(sampler2D(picture, settings), vec2(gl_VertexIndex, gl_VertexID));
        }""",
        "vertex",
    )
    assert types(shader) == {"picture": "sampler2D", "colors": "vec4[2]", "gl_VertexID": "int"}


def test_gl_frag_coord_sets_the_conventions():
    text = "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord; void main() {}"
    assert lower(text, "fragment").conventions == Conventions(origin_upper_left=True, pixel_center_integer=True)


def test_qualifiers_of_later_versions_are_free_as_names():
    assert constant("sample + buffer + patch", "const int sample = 1, buffer = 2; const int patch = 4;") == 7


def test_a_function_with_a_built_in_name_comes_first():
    shader = lower_snippet("float x = abs(-1.0); vec2 y = abs(vec2(-1));", "float abs(float x) { return 7.0; }")
    assert [function.name for function in walk.reachable_functions(shader.entry)] == ["abs", "main"]
    assert shader.entry.body[-1].value.value == (1.0, 1.0)


LEGACY_STATE = [
    "ftransform()",
    "vec4(gl_NormalScale)",
    "gl_TextureMatrix[1] * gl_ModelViewMatrixInverseTranspose * gl_Vertex",
    "gl_LightSource[0].diffuse + 2.0 * gl_LightSource[1].specular + gl_LightSource[2].position",
    "vec4(gl_LightSource[0].spotDirection, gl_LightSource[0].spotCutoff + gl_LightSource[0].constantAttenuation)",
    "gl_FrontMaterial.diffuse + gl_BackMaterial.ambient * gl_LightModel.ambient",
    "vec4(gl_FrontLightProduct[0].diffuse.rgb + gl_FrontLightModelProduct.sceneColor.rgb, gl_Fog.density)",
    "vec4(gl_DepthRange.near, gl_DepthRange.far, gl_DepthRange.diff, gl_Point.size)",
    "gl_EyePlaneT[0] + gl_ObjectPlaneS[1] + gl_ClipPlane[2] + gl_TextureEnvColor[0]",
    "texture2D(image, gl_Vertex.xy) + texture2DProj(image, gl_Vertex.xyz) + texture2DLod(image, gl_Vertex.yx, 0.0)",
]


def test_the_fixed_function_state_starts_as_in_opengl():
    count = len(LEGACY_STATE)
    assignments = "".join(f"state[{i}] = {text};" for i, text in enumerate(LEGACY_STATE))
    vertex = f"#version 120\nuniform sampler2D image; varying vec4 state[{count}];\nvoid main() {{ {assignments} }}"
    geometry = f"""#version 430 compatibility
        layout(points) in; layout(points, max_vertices = {count}) out; in vec4 state[][{count}]; out vec4 value;
        void main() {{ for (int i = 0; i < {count}; i++) {{ value = state[0][i]; EmitVertex(); }} }}"""
    data = gsnb.Primitives({"positions": [[0.25, 0.5, 2.0]]}, topology="points")
    uniforms = {"image": np.random.default_rng(0).random((4, 4, 4), "f4")}
    output = gsnb.Program(geometry, vertex=vertex).run(data, uniforms)
    oracle.assert_same(output, oracle.capture(geometry, vertex, data, uniforms, ["value"]), atol=1e-2)


def test_old_and_empty_declarations():
    assert types(lower_snippet("int;", "const float; flat varying out unsigned int id;")) == {"id": "uint"}


def test_interpolation_away_from_the_centre_of_a_pixel():
    vertex = """#version 400
        in vec3 positions; out vec2 uv;
        void main() { uv = positions.xy; gl_Position = vec4(positions, 1); }"""
    fragment = """#version 400
        in vec2 uv; out vec4 color;
        void main() { color = vec4(interpolateAtOffset(uv, vec2(.25, -.375)), interpolateAtCentroid(uv)) / 2 + .5; }"""
    data = gsnb.Primitives({"positions": [[-1, -1, 0], [3, -1, 0], [-1, 3, 0]]})
    settings = {"size": (4, 4), "background": (0, 0, 0, 0)}
    picture = gsnb.Program(None, vertex=vertex, fragment=fragment).render(data, **settings)
    np.testing.assert_allclose(picture, oracle.render(None, vertex, fragment, data, **settings).astype(int), atol=1)


@pytest.mark.parametrize("given_as", ["geometry", "tess_evaluation"])
def test_one_stage_makes_all_of_a_file_that_tessellates_vulkan(given_as):
    text = """#ifdef VERTEX_SHADER
        void main() { gl_Position = vec4(gl_VertexIndex); }
        #elif defined TESS_EVALUATION_SHADER
        layout(triangles, cw) in;
        void main() { gl_Position = vec4(gl_TessCoord, 1); }
        #endif"""
    stages = compile_stages({given_as: text}, SourceOptions())
    assert [shader.conventions.clip_y_down for shader in stages.values()] == [True, True]
    assert stages["tess_evaluation"].tessellation.winding == "ccw"
