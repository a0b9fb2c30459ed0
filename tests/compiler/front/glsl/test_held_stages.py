"""Every stage in a GLSL text is either compiled or refused, at its line."""

import pytest

import gsnb
from tests.compiler.front.snippets import LAYOUT

PARTS = {
    "vertex": "in vec4 position; void main() { gl_Position = position; }",
    "geometry": LAYOUT + " void main() { gl_Position = gl_in[0].gl_Position; EmitVertex(); }",
    "fragment": "out vec4 color; void main() { color = vec4(1); }",
    "control": "layout(vertices = 3) out; void main() { gl_TessLevelInner[0] = 2.0; }",
    "evaluation": "layout(triangles) in; void main() { gl_Position = gl_TessCoord.xyzz; }",
    "compute": "layout(local_size_x = 8) in; void main() {}",
    "bare": "void main() {}",
    "layout": LAYOUT,
}
BY_MACRO = "#ifdef VERTEX_SHADER\n{vertex}\n#endif\n#ifdef GEOMETRY_SHADER\n{geometry}\n#endif\n"


def filled(template):
    return template.format(**PARTS)


@pytest.mark.parametrize(
    ("template", "line", "stage"),
    [
        (BY_MACRO + "#ifdef TESS_CONTROL_SHADER\n{control}\n#endif", 7, "tessellation control"),
        (BY_MACRO + "#if defined(_TESS_EVAL_)\n{evaluation}\n#endif", 7, "tessellation evaluation"),
        (BY_MACRO + "#if COMPILING_HS\n{bare}\n#endif", 7, "tessellation control"),
        (BY_MACRO + "#ifdef SECOND_STEP\n#if 1\n#endif\n{evaluation}\n#endif", 7, "tessellation evaluation"),
        (BY_MACRO + "#ifdef COMPUTE_SHADER\n{compute}\n#endif", 7, "compute"),
        ("#ifdef TCS\n{control}\n#else\n{geometry}\n#endif", 1, "tessellation control"),
        ("{geometry}\n#ifdef TESS_EVALUATION_SHADER\n{bare}\n#endif", 2, "tessellation evaluation"),
        ("#if TESC\nlayout(vertices = 3) out;\n#else\n{layout}\n#endif\n{bare}", 1, "tessellation control"),
        ("#shader vertex\n{vertex}\n#shader tess_control\n{bare}\n#shader geometry\n{geometry}", 3, "control"),
        ("-- Geometry\n{geometry}\n-- TessEval\n{evaluation}", 3, "tessellation evaluation"),
        ("#pragma stage geometry\n{geometry}\n#pragma stage hull\n{bare}", 3, "tessellation control"),
        ("#region Geometry\n{geometry}\n#region Tessellation Control\n{control}", 3, "tessellation control"),
        ("#[geometry]\n{geometry}\n#[compute]\n{compute}", 3, "compute"),
        ("#version 400\n{evaluation}\n#version 400\n{geometry}", 1, "tessellation evaluation"),
        (
            "#version 400\n{vertex}\n#version 400\n{control}\n#version 400\n{evaluation}\n#version 400\n{geometry}",
            3,
            "",
        ),
    ],
)
@pytest.mark.parametrize("others", [{}, {"vertex": PARTS["vertex"], "fragment": PARTS["fragment"]}])
def test_a_stage_that_cannot_run_is_refused(template, line, stage, others):
    with pytest.raises(gsnb.ShaderError, match=f"{stage} shader, and .* not supported. Take it out") as raised:
        gsnb.Program(filled(template), **others)
    assert raised.value.line == line


def test_a_text_that_is_given_for_another_stage_is_checked_too():
    with pytest.raises(gsnb.ShaderError, match="'TES' is a tessellation evaluation shader"):
        gsnb.Program(vertex=filled(BY_MACRO + "#ifdef TES\n{evaluation}\n#endif"))


def test_stages_are_found_through_includes(tmp_path):
    (tmp_path / "all.glsl").write_text(filled(BY_MACRO))
    (tmp_path / "control.glsl").write_text(PARTS["control"])
    text = '#include "all.glsl"\n'
    assert list(gsnb.Program(text, include_dirs=[tmp_path]).sources) == ["vertex", "geometry"]
    with pytest.raises(gsnb.ShaderError, match=r"line 2: .* tessellation control"):
        gsnb.Program(text + '#ifdef HULL\n#include "control.glsl"\n#endif', include_dirs=[tmp_path])


@pytest.mark.parametrize(
    ("template", "stages"),
    [
        ("#ifdef GEOMETRY_SHADER\n{geometry}\n#else\n{vertex}\n#endif", "vertex geometry"),
        ("#ifdef GEOMETRY_SHADER\n{geometry}\n#else\n{fragment}\n#endif", "geometry fragment"),
        (
            "#if VSHADER\n{vertex}\n#elif GSHADER\n{geometry}\n#elif FSHADER\n{fragment}\n#endif",
            "vertex geometry fragment",
        ),
        (BY_MACRO + "#if 0\n{control}\n#endif\n/* #ifdef TCS\n{control}\n#endif */", "vertex geometry"),
        (BY_MACRO + "#if SMOOTH && defined(TCS)\n{control}\n#endif", "vertex geometry"),
        ("#ifdef TESS_EVALUATION_SHADER\nvec3 weights() {{ return gl_TessCoord; }}\n#endif\n{geometry}", "geometry"),
        ("#ifdef DS\n{geometry}\n#else\n{geometry}\n#endif", "geometry"),
        ("#region Compute normals\nvoid helper() {{}}\n#endregion\n{geometry}", "geometry"),
        ("#ifdef VERTEX\nvoid helper() {{}}\n#endif\n{geometry}", "geometry"),
    ],
)
def test_the_stages_that_a_text_holds(template, stages):
    assert list(gsnb.Program(filled(template)).sources) == stages.split()


@pytest.mark.parametrize(
    ("template", "options", "message"),
    [
        (
            "#if FIRST\n{vertex}\n#elif SECOND\n{geometry}\n#endif",
            {"defines": {"SECOND": 1}},
            "'FIRST' seems to be a vertex",
        ),
        (
            "{geometry}\n#ifdef SHADING\n{fragment}\n#endif",
            {},
            "behind the macro FRAGMENT_SHADER, or pass that code as",
        ),
        (
            "#if STAGE == 0\n{vertex}\n#elif STAGE == 1\n{geometry}\n#endif",
            {"defines": {"STAGE": 1}},
            "'STAGE == 0' seems to be a vertex",
        ),
        (
            "#define GS 1\n#define TES 2\n#if STAGE == GS\n{geometry}\n#elif STAGE == TES\n{evaluation}\n#endif",
            {"defines": {"STAGE": 1}},
            "'STAGE == TES' is a tessellation evaluation shader",
        ),
        ("-- Vertex\nvoid place() {{}}\n-- Geometry\n{geometry}", {}, "vertex shader: there is no function 'main'"),
        ("void emit() {{ EmitVertex(); }}\n" + BY_MACRO, {}, "vertex shader, line 1: 'EmitVertex' works only in a"),
    ],
)
def test_a_stage_that_cannot_be_taken_as_it_stands_is_explained(template, options, message):
    with pytest.raises(gsnb.ShaderError, match=message):
        gsnb.Program(filled(template), **options)
