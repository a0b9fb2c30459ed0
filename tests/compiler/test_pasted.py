"""Habits of programs that were written for other hosts."""

import numpy as np
import pytest

import gsnb
from gsnb.geometry import shapes
from tests.runtime.draw import pictures

VERTEX = "in vec3 position; out vec3 place; void main() { place = position; }"
GEOMETRY = """layout(triangles) in; layout(points, max_vertices = 1) out; in vec3 place[];
    uniform float lift = 2.0; // [0, 4]
    void main() { gl_Position = vec4(place[0], lift); EmitVertex(); }"""
FRAGMENT = "uniform vec4 ink; out vec4 color; void main() { color = ink; }"


@pytest.mark.parametrize(
    "template",
    [
        "#version 330\n{0}\n#version 330\n{1}\n#version 330\n{2}",
        "// vertex\n#version 330\n{0}\n/* #version 100 */\n#version 330\n{2}\n#version 330\n{1}",
        "#region Vertex\n{0}\n#endregion\n#region Geometry\n{1}\n#region Fragment\n{2}",
        "-- Vertex\n{0}\n-- Geometry // the only one\n{1}\n/*\n-- Vertex\n*/\n-- Fragment\n{2}",
        "#[vertex]\n{0}\n[Geometry Shader]\n{1}\n#type frag\n{2}",
        "##GL_VERTEX_SHADER\n{0}\n~~~ GeometryShader ~~~\n{1}\n---fragment\n{2}",
        "#if defined(VS_BUILD)\n{0}\n#elif defined(GS_BUILD)\n{1}\n#elif defined(FS_BUILD)\n{2}\n#endif",
        '// for C++\nR"glsl(#version 330\n{0}\n#version 330\n{1}\n#version 330\n{2})glsl"\n',
    ],
)
def test_ways_to_keep_stages_in_one_text(template):
    text = template.format(VERTEX, GEOMETRY, FRAGMENT)
    program = gsnb.Program(text)
    assert {name: u.stages for name, u in program.uniforms.items()} == {"lift": ("geometry",), "ink": ("fragment",)}
    assert list(program.inputs) == ["position"]
    assert program.uniforms["lift"].control.range == (0, 4)
    with pytest.raises(gsnb.ShaderError) as raised:
        gsnb.Program(text.replace("= ink", "= inky"))
    assert "= ink" in text.splitlines()[raised.value.line - 1]


def test_a_version_for_each_platform_does_not_cut_the_text():
    text = f"#ifdef GL_ES\n#version 320 es\n#else\n#version 330\n#endif\n{GEOMETRY}"
    assert list(gsnb.Program(text).sources) == ["geometry"]


def test_an_empty_argument_pastes_nothing():
    text = "#define NAMED(a, b, c) uniform float a##b##c end\n#define end ;\nNAMED(, x, ) NAMED(y, , z) void main() {}"
    assert list(gsnb.Program(None, vertex=text).uniforms) == ["x", "yz"]


def test_a_macro_in_a_condition_can_ask_what_is_defined():
    text = (
        "#define X\n#define HAS(a) a && defined(X) && !defined Y\n#if HAS( 1 )\nuniform int k;\n#endif\nvoid main() {}"
    )
    assert list(gsnb.Program(None, vertex=text).uniforms) == ["k"]


def test_line_directive_sets_the_file_number():
    program = gsnb.Program(None, vertex="#line 20 3\nuniform ivec2 at = ivec2(__LINE__, __FILE__); void main() {}")
    assert program.uniforms["at"].default == (20, 3)


CAMERA = "struct Lens { mat4 projection; float gain; }; struct Camera { mat4 view; Lens lens; };"


def test_camera_matrices_inside_structs_have_roles_and_are_set_as_before():
    vertex = f"""{CAMERA} uniform Camera camera; uniform Camera light; in vec4 position; in vec4 color; out vec4 tint;
        vec4 seen(Camera by) {{ return by.lens.projection * by.view * position; }}
        void main() {{ gl_Position = seen(camera); tint = color; }}"""
    fragment = (
        f"{CAMERA} uniform Camera camera; in vec4 tint; void main() {{ gl_FragColor = tint * camera.lens.gain; }}"
    )
    roles = {name: u.role for name, u in pictures.program(None, vertex, fragment).uniforms.items() if u.role}
    assert roles == {"camera.view": "view", "camera.lens.projection": "projection"}
    camera = {"view": np.diag([0.5, 1, 1, 1]), "lens": {"projection": np.eye(4)[[1, 0, 2, 3]], "gain": 0.5}}
    pictures.compare(pictures.scatter(9), {"camera": camera}, vertex=vertex, fragment=fragment)


@pytest.mark.parametrize(
    ("names", "position", "roles"),
    [
        ("model, projection", "p * model * projection", ["model_transpose", "projection_transpose"]),
        ("model, projection", "projection * (p * model)", ["model", "projection"]),
        ("view", "p * view", ["view"]),
        ("mvpTranspose", "p * mvpTranspose", ["model_view_projection_transpose"]),
        ("frg_ModelMatrix, frg_Projection, old_ViewMatrix", "p", ["model", "projection", None]),
        ("view, hud_view", "p", ["view", None]),
    ],
)
def test_roles_of_row_vectors_and_prefixed_names(names, position, roles):
    vertex = f"uniform mat4 {names}; in vec4 p; void main() {{ gl_Position = {position}; }}"
    assert [uniform.role for uniform in gsnb.Program(None, vertex=vertex).uniforms.values()] == roles


def test_location_0_holds_positions_unless_another_input_does():
    vertex = "layout(location = 0) in vec3 a; in vec3 {0}; void main() {{ gl_Position = vec4(a + {0}, 1); }}"
    match = gsnb.Program(None, vertex=vertex.format("normal")).match(shapes.triangle())
    assert match == {"a": "positions", "normal": "normals"}
    with pytest.raises(gsnb.DataError, match="input 'a'"):
        gsnb.Program(None, vertex=vertex.format("position")).match(shapes.triangle())


def test_an_attribute_that_leads_nowhere_needs_no_data():
    vertex = "in vec3 position, tangent; out vec3 place, along; void main() { along = tangent; place = position; }"
    output = gsnb.Program(GEOMETRY, vertex=vertex).run(shapes.triangle())
    np.testing.assert_array_equal(output.positions, shapes.triangle().attributes["positions"][:1])
    with pytest.raises(gsnb.DataError, match="input 'tangent'"):
        gsnb.Program(GEOMETRY, vertex=vertex.replace("= position", "= along")).run(shapes.triangle())


def test_an_input_that_leads_nowhere_needs_no_output():
    fragment = "in vec4 tint, normal; void main() { vec4 n = normalize(normal), m = n; gl_FragColor = tint; }"
    data = pictures.scatter(9)
    pictures.assert_alike(pictures.render(data, fragment=fragment), pictures.native(data))
    with pytest.raises(gsnb.ShaderError, match="the input 'normal' is read"):
        pictures.program(fragment=fragment.replace("= tint", "= m"))


def test_values_that_share_a_location_meet_by_component():
    pair = "layout(location = 0, component = 2) {0} vec2 {1}; layout(location = 0) {0} vec2 {2};"
    vertex = pair.format("out", "a", "b") + "in vec4 position, color;"
    vertex += "void main() { gl_Position = position; a = color.xy; b = color.zw; }"
    fragment = pair.format("in", "b", "c") + pair.format("out", "ba", "rg") + "void main() { rg = b; ba = c; }"
    pictures.compare(pictures.scatter(9), vertex=vertex, fragment=fragment)


def test_link_errors_name_types_as_the_language_does():
    vertex = "float3 ink; float4 main(float4 p : POSITION) : SV_Position { return p * ink.x; }"
    with pytest.raises(gsnb.ShaderError, match="declared as float4 here, but as float3"):
        gsnb.Program(None, vertex=vertex, fragment="float4 ink; float4 main() : SV_Target { return ink; }")


def test_buffer_members_lie_where_their_layout_says():
    fragment = """layout(std430) buffer Data { layout(offset = 8) float r; layout(align = 32) vec2 gb; float a; };
        void main() { gl_FragColor = vec4(r, gb, a); }"""
    pictures.compare(pictures.screen(), {"Data": np.linspace(0, 1, 16)}, fragment=fragment)
    pictures.compare(pictures.screen(), {"r": 0.1, "gb": (0.5, 0.7), "a": 0.9}, fragment=fragment)


def test_cg_knows_the_names_of_glsl_vectors():
    text = "POINT void main(AttribArray<vec3> p : POSITION) { emitVertex(p[0] + vec3(1, 2, 3) : POSITION); }"
    output = gsnb.Program(text).run(gsnb.Primitives({"positions": [[1, 1, 1]]}, topology="points"))
    assert output.positions.tolist() == [[2, 3, 4]]
